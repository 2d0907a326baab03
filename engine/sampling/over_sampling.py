"""Strategies that add rows to the rare classes."""

import numpy as np

from ..arrays import Floats, Ints, Mask, subsample, subsample_by_class
from ..synthesis.plan import Parentage
from .neighbours import closest, nearest_others
from .task import SamplingTask, apportion, draw_seed

_FALLBACK_NOISE = 0.25
"""For a class with nothing to interpolate. It is the default of the strategy "noisy-over"."""
_DANGER_SHARE = 0.5
"""A row is on the border if at least this share of its neighbours are of other classes."""
_OUTWARD_STEP = 0.5
"""How far SVM-SMOTE may step away from a neighbour, as a share of the distance to it."""
_MIN_FAVOURED_ROWS = 2
"""With fewer rows to start from, a variant of SMOTE gives way to the plain one."""

# An SVM's time grows with the square of its rows, and it cannot be stopped while it runs. So it learns
# from a sample of the class, smaller for a wide table, and from twice as many other rows.
_SVM_MIN_ROWS = 200
_SVM_MAX_ROWS = 1_500
_SVM_MAX_CELLS = 100_000

# Nor can k-means be stopped, so it too learns from a sample, for a few rounds.
_KMEANS_MIN_ROWS = 1_000
_KMEANS_MAX_ROWS = 20_000
_KMEANS_MAX_CELLS = 2_000_000
_KMEANS_ROUNDS = 15
_ROWS_PER_CLUSTER = 10
"""A small table gets fewer clusters than were asked for, so that they average this many rows."""
_MIN_CLASS_ROWS_IN_CLUSTER = 3
"""A cluster with fewer rows of the class gets no new ones."""
_MIN_SPARSITY = 1e-9
"""Clusters of identical rows still need weights that add up to something."""


def random_over(task: SamplingTask) -> None:
    for label, count in task.to_grow():
        task.plan.copies.append(_members_in_turn(task, label, count))


def noisy_over(task: SamplingTask) -> None:
    for label, count in task.to_grow():
        _add_noisy_copies(task, label, count, task.settings["noise"])


def smote(task: SamplingTask) -> None:
    for label, count in task.to_grow():
        _interpolate(task, label, count)


def borderline_smote(task: SamplingTask) -> None:
    """Starts only from rows in danger: on the border, but not wholly surrounded, which would be noise."""
    k = task.int_setting("border_neighbours")
    for label, count in task.to_grow():
        other_share = task.cache.other_class_share(label, k, task.progress)
        in_danger = (other_share >= _DANGER_SHARE) & (other_share < 1)
        if np.count_nonzero(in_danger) >= _MIN_FAVOURED_ROWS:
            _interpolate(task, label, count, weights=in_danger)
        else:
            _fall_back_to_smote(task, label, count, "has hardly any rows on a border with other classes")


def adasyn(task: SamplingTask) -> None:
    """Starts from each row in proportion to its neighbours of other classes."""
    k = task.int_setting("neighbours")
    for label, count in task.to_grow():
        other_share = task.cache.other_class_share(label, k, task.progress)
        if np.count_nonzero(other_share) >= _MIN_FAVOURED_ROWS:
            _interpolate(task, label, count, weights=other_share)
        else:
            _fall_back_to_smote(task, label, count, "has hardly any rows near other classes")


def svm_smote(task: SamplingTask) -> None:
    """Starts from support vectors that are not noise. Those in safe areas step outward."""
    k = task.int_setting("border_neighbours")
    for label, count in task.to_grow():
        other_share = task.cache.other_class_share(label, k, task.progress)
        usable = _is_support_vector(task, label) & (other_share < 1)
        if np.count_nonzero(usable) >= _MIN_FAVOURED_ROWS:
            _interpolate(task, label, count, weights=usable, outward=other_share < _DANGER_SHARE)
        else:
            _fall_back_to_smote(task, label, count, "has no usable support vectors")


def kmeans_smote(task: SamplingTask) -> None:
    """Interpolates within the clusters in which the class is concentrated."""
    cluster_of_row = _cluster_rows(task)
    for label, count in task.to_grow():
        if groups := _concentrations(task.cache.members[label], cluster_of_row):
            _interpolate_within(task, label, count, groups)
        else:
            _fall_back_to_smote(task, label, count, "has no cluster in which it is concentrated")


def _fall_back_to_smote(task: SamplingTask, label: int, count: int, reason: str) -> None:
    task.note(f"{task.quoted_name(label)} {reason}, so plain SMOTE was used for it.")
    _interpolate(task, label, count)


def _take_turns(task: SamplingTask, count: int, weights: Floats | Mask) -> Ints:
    """`count` indices into `weights`. They take turns, where free draws would overuse some by chance."""
    return np.repeat(np.arange(len(weights)), apportion(count, weights, task.random))


def _members_in_turn(task: SamplingTask, label: int, count: int) -> Ints:
    members = task.cache.members[label]
    return members[_take_turns(task, count, np.ones(len(members)))]


def _add_noisy_copies(task: SamplingTask, label: int, count: int, noise: float) -> None:
    parents = _members_in_turn(task, label, count)
    if any(column.measured and column.distinct > 2 for column in task.cache.rows.columns):
        task.plan.parentage.append(
            Parentage.around(parents, noise, label=label, training_size=task.training_size)
        )
    else:
        name = task.quoted_name(label)
        task.note(f"There is no measurement or date to add noise to, so rows of {name} were copied.")
        task.plan.copies.append(parents)


def _interpolate(
    task: SamplingTask,
    label: int,
    count: int,
    weights: Floats | Mask | None = None,
    outward: Mask | None = None,
) -> None:
    """SMOTE's step. `weights` favours some rows of the class; `outward` ones step away from their neighbour."""
    members = task.cache.members[label]
    name = task.quoted_name(label)
    k = task.int_setting("neighbours")
    all_identical = not np.ptp(task.cache.points_of(label), axis=0).any()
    if all_identical:
        rows = "one row" if len(members) == 1 else "identical rows"
        task.note(f"{name} has only {rows}, so there was nothing to blend. It falls back to noisy copies.")
        _add_noisy_copies(task, label, count, _FALLBACK_NOISE)
        return
    if len(members) <= k:
        task.note(f"{name} has only {len(members)} rows, so each was blended with all the others.")
    neighbours = task.cache.neighbours_in_class(label, k, task.progress)
    _add_between_neighbours(task, label, count, members, neighbours, weights, outward)


def _add_between_neighbours(
    task: SamplingTask,
    label: int,
    count: int,
    rows: Ints,
    neighbours: Ints,
    weights: Floats | Mask | None = None,
    outward: Mask | None = None,
) -> None:
    """Plans `count` rows, each at a random point between one of `rows` and one of its `neighbours`."""
    starts = _take_turns(task, count, np.ones(len(rows)) if weights is None else weights)
    ends = neighbours[starts, task.random.integers(neighbours.shape[1], size=count)]
    gaps = task.random.random(count)
    if outward is not None:
        gaps[outward[starts]] *= -_OUTWARD_STEP
    task.plan.parentage.append(
        Parentage.between(rows[starts], ends, gaps, label=label, training_size=task.training_size)
    )


def _is_support_vector(task: SamplingTask, label: int) -> Mask:
    """For each row of the class, in an SVM of the class against the rest."""
    from sklearn.svm import SVC

    points, labels = task.cache.points, task.cache.labels
    members = task.cache.members[label]
    others = np.flatnonzero(labels != label)
    max_rows = int(np.clip(_SVM_MAX_CELLS // points.shape[1], _SVM_MIN_ROWS, _SVM_MAX_ROWS))
    sampled_members = members[subsample(len(members), max_rows)]
    sample = np.r_[sampled_members, others[subsample(len(others), 2 * max_rows)]]

    task.progress.check()
    svm = SVC().fit(points[sample], labels[sample] == label)
    if len(members) <= max_rows:
        return np.isin(members, sample[svm.support_])
    # A row counts as a support vector if the nearest row of its class that the SVM saw is one.
    nearest_sampled, _ = closest(points[sampled_members], points[members], task.progress)
    return np.isin(nearest_sampled, svm.support_)


def _cluster_rows(task: SamplingTask) -> Ints:
    """The k-means cluster of each training row."""
    from sklearn.cluster import KMeans

    points = task.cache.points
    max_rows = int(np.clip(_KMEANS_MAX_CELLS // points.shape[1], _KMEANS_MIN_ROWS, _KMEANS_MAX_ROWS))
    sample = points[subsample_by_class(task.cache.labels, max_rows)]
    clusters = min(task.int_setting("clusters"), max(1, len(sample) // _ROWS_PER_CLUSTER))
    kmeans = KMeans(
        clusters, init="random", n_init=1, max_iter=_KMEANS_ROUNDS, random_state=draw_seed(task.random)
    )
    cluster_of_row, _ = closest(kmeans.fit(sample).cluster_centers_, points, task.progress)
    return cluster_of_row


def _concentrations(members: Ints, cluster_of_row: Ints) -> list[Ints]:
    """The class's rows in each cluster where it is twice as frequent as overall, or is half of the rows."""
    cluster_of_member = cluster_of_row[members]
    sizes = np.bincount(cluster_of_row)
    class_sizes = np.bincount(cluster_of_member, minlength=len(sizes))
    min_share = min(0.5, 2 * len(members) / len(cluster_of_row))
    concentrated = (class_sizes >= _MIN_CLASS_ROWS_IN_CLUSTER) & (class_sizes >= sizes * min_share)
    return [members[cluster_of_member == cluster] for cluster in np.flatnonzero(concentrated)]


def _interpolate_within(task: SamplingTask, label: int, count: int, groups: list[Ints]) -> None:
    """SMOTE in each group on its own. Sparse groups get more new rows for each real one."""
    k = task.int_setting("neighbours")
    searches = [nearest_others(task.cache.points[rows], k, task.progress) for rows in groups]
    sparsity = np.array([search.distances.mean(axis=1).sum() + _MIN_SPARSITY for search in searches])
    for rows, search, group_count in zip(groups, searches, apportion(count, sparsity), strict=True):
        _add_between_neighbours(task, label, group_count, rows, rows[search.indices])
