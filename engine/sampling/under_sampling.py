"""Strategies that bring the common classes down to a count."""

import numpy as np

from ..arrays import Floats, Ints, Random
from ..progress import Progress, in_parallel
from ..synthesis.plan import Parentage
from .neighbours import nearest, neighbourhoods
from .task import SamplingTask, apportion, smallest_class

_PAIRED_AMONG = 256
_CLUSTERED_AMONG = 4_096
_KMEANS_ROUNDS = 8
_HARDNESS_TREES = 40
_HARDNESS_ROWS = 20_000


def _keep_lowest(task: SamplingTask, label: int, wanted: int, *scores: Floats) -> None:
    """Later scores settle ties in earlier ones."""
    task.plan.removed.append(task.ground.members[label][np.lexsort(scores[::-1])[wanted:]])


def random_under(task: SamplingTask) -> None:
    for label, wanted in task.to_shrink():
        task.plan.removed.append(task.random.permutation(task.ground.members[label])[wanted:])


def _distance_to_rare(task: SamplingTask, label: int, farthest: bool = False) -> Floats:
    ground = task.ground
    rare = ground.points_of(smallest_class(ground.labels))
    return nearest(rare, ground.points_of(label), task.whole("neighbours"), task.progress, farthest=farthest)[
        1
    ].sum(axis=1)


def nearmiss_1(task: SamplingTask) -> None:
    for label, wanted in task.to_shrink():
        _keep_lowest(task, label, wanted, _distance_to_rare(task, label))


def nearmiss_2(task: SamplingTask) -> None:
    for label, wanted in task.to_shrink():
        _keep_lowest(task, label, wanted, _distance_to_rare(task, label, farthest=True))


def nearmiss_3(task: SamplingTask) -> None:
    ground = task.ground
    rare = ground.points_of(smallest_class(ground.labels))
    for label, wanted in task.to_shrink():
        distances = _distance_to_rare(task, label)
        listed = np.zeros(len(distances), dtype=bool)
        listed[nearest(ground.points_of(label), rare, task.whole("shortlist"), task.progress)[0]] = True
        if listed.sum() < wanted:
            task.note(label, "NearMiss-3 shortlisted too few rows of {}, so the next nearest were added.")
        _keep_lowest(task, label, wanted, ~listed, np.where(listed, -distances, distances))


def instance_hardness(task: SamplingTask) -> None:
    from sklearn.tree import DecisionTreeClassifier

    points, labels = task.ground.points, task.ground.labels

    def judge(random: Random) -> Floats:
        """How sure one tree is of each row's true class; NaN for the rows that it learned from."""
        seen = random.integers(len(labels), size=min(len(labels), _HARDNESS_ROWS))
        tree = DecisionTreeClassifier(
            max_features="sqrt", min_samples_leaf=2, random_state=int(random.integers(2**31))
        )
        shares = np.zeros(
            (tree.fit(points[seen], labels[seen]).tree_.node_count, labels.max() + 1), dtype=np.float32
        )
        shares[:, tree.classes_] = tree.tree_.value[:, 0]
        right = shares[tree.apply(points, check_input=False), labels]
        right[seen] = np.nan
        return right

    right, votes = np.zeros(len(labels)), np.zeros(len(labels))
    for verdicts in in_parallel(judge, task.random.spawn(_HARDNESS_TREES), task.progress):
        right += np.nan_to_num(verdicts)
        votes += ~np.isnan(verdicts)
    for label, wanted in task.to_shrink():
        members = task.ground.members[label]
        _keep_lowest(
            task,
            label,
            wanted,
            -right[members] / np.maximum(votes[members], 1),
            task.random.random(len(members)),
        )


def _replace_by_averages(task: SamplingTask, label: int, groups: Ints, weights: Floats) -> None:
    """A row that is alone in its group stays as it is."""
    merged = np.bincount(groups)[groups] > 1
    members = task.ground.members[label][merged]
    task.plan.removed.append(members)
    task.plan.parentage.append(
        Parentage.averages(
            members,
            groups[merged],
            weights[merged],
            task.random,
            label=label,
            training_size=len(task.ground.rows),
        )
    )


def pair_average(task: SamplingTask) -> None:
    for label, wanted in task.to_shrink():
        points = task.ground.points_of(label).copy()
        groups, weights = np.arange(len(points)), np.ones(len(points))
        while len(points) > wanted:
            left, right = _near_pairs(points, task.progress)
            closest = np.argsort(((points[left] - points[right]) ** 2).sum(axis=1), kind="stable")[
                : len(points) - wanted
            ]
            left, right = left[closest], right[closest]
            points[left] = (points[left] + points[right]) / 2
            halved, kept_mask = np.ones(len(points)), np.ones(len(points), dtype=bool)
            halved[np.r_[left, right]], kept_mask[right] = 0.5, False
            renumbered = np.cumsum(kept_mask) - 1
            renumbered[right] = renumbered[left]
            points, weights, groups = points[kept_mask], weights * halved[groups], renumbered[groups]
        _replace_by_averages(task, label, groups, weights)


def _near_pairs(points: Floats, progress: Progress) -> tuple[Ints, Ints]:
    """Pairs up all the points (but one), closest pairs first, within small neighbourhoods."""
    noise = np.random.default_rng(0).random((_PAIRED_AMONG, _PAIRED_AMONG)) * 1e-7
    noise += noise.T  # Settles ties, which would otherwise be paired one at a time.
    lefts, rights = [], []
    groups = neighbourhoods(points, _PAIRED_AMONG, progress)
    for done, rows in enumerate(groups):
        progress.advance(done / len(groups))
        near = points[rows].astype(float)
        lengths = (near**2).sum(axis=1)
        squares = np.add.outer(lengths, lengths) - 2 * near @ near.T + noise[: len(rows), : len(rows)]
        squares = np.maximum(squares, squares.T)
        np.fill_diagonal(squares, np.inf)
        while len(rows) > 1:
            choice, places = squares.argmin(axis=1), np.arange(len(rows))
            mutual = choice[choice] == places
            lefts.append(rows[mutual & (places < choice)])
            rights.append(rows[choice[mutual & (places < choice)]])
            rows, squares = rows[~mutual], squares[~mutual][:, ~mutual]
    return np.concatenate(lefts), np.concatenate(rights)


def cluster_centroids(task: SamplingTask) -> None:
    for label, wanted in task.to_shrink():
        points = task.ground.points_of(label)
        # k-means on everything takes rows × clusters. Within neighbourhoods it grows only with the rows.
        parts = neighbourhoods(points, max(_CLUSTERED_AMONG, 64 * len(points) // wanted), task.progress)
        sizes = np.array([len(rows) for rows in parts])
        shares = 1 + apportion(wanted - len(parts), sizes - 1)
        jobs = list(zip((points[rows] for rows in parts), shares, task.random.spawn(len(parts)), strict=True))
        found = in_parallel(lambda job: _kmeans(*job, task.progress.quiet()), jobs, task.progress)
        groups = np.empty(len(points), dtype=np.int64)
        for rows, first, clusters in zip(parts, np.cumsum(shares) - shares, found, strict=True):
            groups[rows] = first + clusters
        _replace_by_averages(task, label, groups, np.ones(len(points)))


def _kmeans(points: Floats, clusters: int, random: Random, progress: Progress) -> Ints:
    """Lloyd's rounds, in which each cluster holds on to one row so that none can end up empty."""
    anchors = random.choice(len(points), clusters, replace=False)
    centres = points[anchors]
    groups: Ints = np.zeros(len(points), dtype=np.int64)
    for _ in range(_KMEANS_ROUNDS):
        found, distances = nearest(centres, points, 1, progress)
        groups = found[:, 0]
        groups[anchors] = np.arange(clusters)
        order, sizes = np.lexsort((distances[:, 0], groups)), np.bincount(groups)
        starts = np.cumsum(sizes) - sizes
        anchors, centres = (
            order[starts],
            (np.add.reduceat(points[order], starts) / sizes[:, None]).astype(np.float32),
        )
    return groups
