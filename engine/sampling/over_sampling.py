"""Strategies that add rows to the rare classes."""

import numpy as np

from ..arrays import Floats, Ints, Mask, subsample, subsample_by_class
from ..synthesis.plan import Parentage
from .neighbours import nearest
from .task import SamplingTask, apportion

_LITTLE_NOISE = 0.25
_SVM_ROWS = 1_500
_CLUSTERED_ROWS = 20_000


def _turns(task: SamplingTask, more: int, weights: Floats | Mask) -> Ints:
    """Which row starts each new one. Rows take turns, where drawing freely would overuse some by luck."""
    return np.repeat(np.arange(len(weights)), apportion(more, weights, task.random))


def _evenly(task: SamplingTask, label: int, more: int) -> Ints:
    members = task.ground.members[label]
    return members[_turns(task, more, np.ones(len(members)))]


def random_over(task: SamplingTask) -> None:
    for label, more in task.to_grow():
        task.plan.copies.append(_evenly(task, label, more))


def noisy_over(task: SamplingTask) -> None:
    for label, more in task.to_grow():
        _add_noisy(task, label, more, task.settings["noise"])


def _add_noisy(task: SamplingTask, label: int, more: int, noise: float) -> None:
    if any(column.measured and column.distinct > 2 for column in task.ground.rows.columns):
        task.plan.parentage.append(
            Parentage.around(
                _evenly(task, label, more), noise, label=label, training_size=len(task.ground.rows)
            )
        )
    else:
        task.note(label, "There is no measurement or date to add noise to, so rows of {} were copied.")
        task.plan.copies.append(_evenly(task, label, more))


def _interpolate(
    task: SamplingTask,
    label: int,
    more: int,
    weights: Floats | Mask | None = None,
    outward: Mask | None = None,
) -> None:
    """SMOTE's step. `weights` favours some rows of the class; `outward` ones step away from their neighbour."""
    ground, k = task.ground, task.whole("neighbours")
    members = ground.members[label]
    if not np.ptp(ground.points_of(label), axis=0).any():
        cause = "has only one row" if len(members) == 1 else "has only identical rows"
        task.note(label, f"{{}} {cause}, so there was nothing to blend. It falls back to noisy copies.")
        _add_noisy(task, label, more, _LITTLE_NOISE)
        return
    if len(members) <= k:
        task.note(label, f"{{}} has only {len(members)} rows, so each was blended with all the others.")
    kin = ground.kin(label, k, task.progress)
    starts = _turns(task, more, np.ones(len(members)) if weights is None else weights)
    ends = kin[starts, task.random.integers(kin.shape[1], size=more)]
    gaps = task.random.random(more)
    if outward is not None:
        gaps[outward[starts]] *= -0.5
    task.plan.parentage.append(
        Parentage.between(members[starts], ends, gaps, label=label, training_size=len(ground.rows))
    )


def _favouring(
    task: SamplingTask, label: int, more: int, weights: Floats | Mask, lack: str, outward: Mask | None = None
) -> None:
    if np.count_nonzero(weights) >= 2:
        _interpolate(task, label, more, weights, outward)
    else:
        task.note(label, f"{{}} has {lack}, so plain SMOTE was used for it.")
        _interpolate(task, label, more)


def smote(task: SamplingTask) -> None:
    for label, more in task.to_grow():
        _interpolate(task, label, more)


def borderline_smote(task: SamplingTask) -> None:
    for label, more in task.to_grow():
        strangers = task.ground.stranger_share(label, task.whole("border_neighbours"), task.progress)
        _favouring(
            task,
            label,
            more,
            (strangers >= 0.5) & (strangers < 1),
            "hardly any rows on a border with other classes",
        )


def adasyn(task: SamplingTask) -> None:
    for label, more in task.to_grow():
        strangers = task.ground.stranger_share(label, task.whole("neighbours"), task.progress)
        _favouring(task, label, more, strangers, "hardly any rows near other classes")


def svm_smote(task: SamplingTask) -> None:
    from sklearn.svm import SVC

    ground = task.ground
    for label, more in task.to_grow():
        members, others = ground.members[label], np.flatnonzero(ground.labels != label)
        strangers = ground.stranger_share(label, task.whole("border_neighbours"), task.progress)
        # An SVM's time grows with the square of its rows, and it cannot be stopped while it runs.
        most = max(200, min(_SVM_ROWS, 100_000 // ground.points.shape[1]))
        sample = np.r_[members[subsample(len(members), most)], others[subsample(len(others), 2 * most)]]
        machine = SVC().fit(ground.points[sample], ground.labels[sample] == label)
        supporting = np.isin(members, sample[machine.support_])
        if len(members) > most:
            stand_in = nearest(ground.points[sample[:most]], ground.points[members], 1, task.progress)[0][
                :, 0
            ]
            supporting = np.isin(stand_in, machine.support_)
        _favouring(
            task, label, more, supporting & (strangers < 1), "no usable support vectors", strangers < 0.5
        )


def kmeans_smote(task: SamplingTask) -> None:
    from sklearn.cluster import KMeans

    ground = task.ground
    most = max(1_000, min(_CLUSTERED_ROWS, 2_000_000 // ground.points.shape[1]))
    sample = ground.points[subsample_by_class(ground.labels, most)]
    clusters = min(task.whole("clusters"), max(1, len(sample) // 10))
    model = KMeans(
        clusters, init="random", n_init=1, max_iter=15, random_state=int(task.random.integers(2**31))
    )
    cluster_of = nearest(model.fit(sample).cluster_centers_, ground.points, 1, task.progress)[0][:, 0]
    sizes = np.bincount(cluster_of, minlength=clusters)
    for label, more in task.to_grow():
        members = ground.members[label]
        own = np.bincount(cluster_of[members], minlength=clusters)
        at_home = np.flatnonzero((own >= 3) & (own >= sizes * min(0.5, 2 * len(members) / len(ground.rows))))
        if not len(at_home):
            _favouring(task, label, more, np.zeros(1), "no cluster in which it is concentrated")
            continue
        groups = [members[cluster_of[members] == cluster] for cluster in at_home]
        searches = [
            nearest(
                points := ground.points[rows],
                points,
                task.whole("neighbours"),
                task.progress,
                np.arange(len(rows)),
            )
            for rows in groups
        ]
        # Sparse clusters get more new rows for each real one.
        room = np.array([distances.mean(axis=1).sum() + 1e-9 for _, distances in searches])
        for rows, (kin, _), share in zip(groups, searches, apportion(more, room), strict=True):
            starts = _turns(task, share, np.ones(len(rows)))
            ends = kin[starts, task.random.integers(kin.shape[1], size=share)]
            task.plan.parentage.append(
                Parentage.between(
                    rows[starts],
                    rows[ends],
                    task.random.random(share),
                    label=label,
                    training_size=len(ground.rows),
                )
            )
