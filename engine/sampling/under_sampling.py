"""Strategies that bring the common classes down to a count, by choosing rows or by averaging them."""

import numpy as np

from ..arrays import Floats, Ints, Mask, Random
from ..progress import Progress, in_parallel
from ..synthesis.plan import Parentage
from .neighbours import closest, nearest, neighbourhoods, squared_distances
from .task import SamplingTask, apportion, draw_seed

_HARDNESS_TREES = 40
_HARDNESS_MAX_ROWS = 20_000
"""The forest that judges hardness: its trees, and the largest bootstrap sample for one."""

_PAIRING_NEIGHBOURHOOD = 256
"""Rows are paired within groups of this size, in which all distances are measured."""
_TIE_BREAKING_NOISE = 1e-7
"""Added to squared distances. Tied pairs would otherwise be found one at a time."""

_CLUSTERING_NEIGHBOURHOOD = 4_096
_CLUSTERS_PER_NEIGHBOURHOOD = 64
"""Rows are clustered within groups of at most this size, or larger ones that hold this many clusters."""
_KMEANS_ROUNDS = 8


def random_under(task: SamplingTask) -> None:
    for label, wanted in task.to_shrink():
        shuffled = task.random.permutation(task.cache.members[label])
        task.plan.removed.append(shuffled[wanted:])


def nearmiss_1(task: SamplingTask) -> None:
    for label, wanted in task.to_shrink():
        _keep_lowest(task, label, wanted, _distance_to_rare(task, label))


def nearmiss_2(task: SamplingTask) -> None:
    for label, wanted in task.to_shrink():
        _keep_lowest(task, label, wanted, _distance_to_rare(task, label, farthest=True))


def nearmiss_3(task: SamplingTask) -> None:
    """Each rare row shortlists its nearest common rows. Of those, the farthest from rare rows are kept."""
    cache = task.cache
    rare_points = cache.points_of(task.smallest_class(cache.labels))
    for label, wanted in task.to_shrink():
        distances = _distance_to_rare(task, label)
        shortlists = nearest(
            cache.points_of(label), rare_points, task.int_setting("shortlist"), task.progress
        )
        shortlisted = np.zeros(len(distances), dtype=bool)
        shortlisted[shortlists.indices] = True
        if shortlisted.sum() < wanted:
            name = task.quoted_name(label)
            task.note(f"NearMiss-3 shortlisted too few rows of {name}, so the next nearest were added.")
        _keep_lowest(task, label, wanted, ~shortlisted, np.where(shortlisted, -distances, distances))


def instance_hardness(task: SamplingTask) -> None:
    """Keeps the rows whose class a random forest is surest of, out of bag."""
    confidence = _out_of_bag_confidence(task)
    for label, wanted in task.to_shrink():
        members = task.cache.members[label]
        tie_breaker = task.random.random(len(members))
        _keep_lowest(task, label, wanted, -confidence[members], tie_breaker)


def _keep_lowest(task: SamplingTask, label: int, wanted: int, *scores: Floats | Mask) -> None:
    """Keeps the `wanted` rows of the class that score lowest. Later scores settle ties in earlier ones."""
    order = np.lexsort(scores[::-1])
    task.plan.removed.append(task.cache.members[label][order[wanted:]])


def _distance_to_rare(task: SamplingTask, label: int, farthest: bool = False) -> Floats:
    """For each row of the class, the summed distances to its nearest (or farthest) few rare rows."""
    cache = task.cache
    rare_points = cache.points_of(task.smallest_class(cache.labels))
    k = task.int_setting("neighbours")
    neighbours = nearest(rare_points, cache.points_of(label), k, task.progress, farthest=farthest)
    return neighbours.distances.sum(axis=1)


def _out_of_bag_confidence(task: SamplingTask) -> Floats:
    """The mean probability of each row's true class, by the trees that did not learn from the row."""
    from sklearn.tree import DecisionTreeClassifier

    points, labels = task.cache.points, task.cache.labels

    def confidence_of_one_tree(random: Random) -> Floats:
        bag = random.integers(len(labels), size=min(len(labels), _HARDNESS_MAX_ROWS))
        tree = DecisionTreeClassifier(max_features="sqrt", min_samples_leaf=2, random_state=draw_seed(random))
        tree.fit(points[bag], labels[bag])
        # Looking up by leaf needs one number a row, where predict_proba would give one for every class.
        node_probabilities = np.zeros((tree.tree_.node_count, labels.max() + 1), dtype=np.float32)
        node_probabilities[:, tree.classes_] = tree.tree_.value[:, 0]
        confidence = node_probabilities[tree.apply(points, check_input=False), labels]
        confidence[bag] = np.nan
        return confidence

    totals = np.zeros(len(labels))
    votes = np.zeros(len(labels))
    for confidence in in_parallel(confidence_of_one_tree, task.random.spawn(_HARDNESS_TREES), task.progress):
        totals += np.nan_to_num(confidence)
        votes += ~np.isnan(confidence)
    return totals / np.maximum(votes, 1)


def pair_average(task: SamplingTask) -> None:
    """Merges the closest pairs into their midpoints, round after round, until few enough points are left."""
    for label, wanted in task.to_shrink():
        points = task.cache.points_of(label).copy()
        # For each row of the class: the point that it is now part of, and its share of that point.
        groups = np.arange(len(points))
        weights = np.ones(len(points))
        while len(points) > wanted:
            left, right = _near_pairs(points, task.progress)
            squares = ((points[left] - points[right]) ** 2).sum(axis=1)
            merged = np.argsort(squares, kind="stable")[: len(points) - wanted]
            left, right = left[merged], right[merged]
            points[left] = (points[left] + points[right]) / 2

            factors = np.ones(len(points))
            factors[np.r_[left, right]] = 0.5
            weights *= factors[groups]

            remains = np.ones(len(points), dtype=bool)
            remains[right] = False
            new_indices = np.cumsum(remains) - 1
            new_indices[right] = new_indices[left]
            groups = new_indices[groups]
            points = points[remains]
        _replace_by_averages(task, label, groups, weights)


def _near_pairs(points: Floats, progress: Progress) -> tuple[Ints, Ints]:
    """Pairs up all the points (but one), closest pairs first, within small neighbourhoods."""
    noise = np.random.default_rng(0).random((_PAIRING_NEIGHBOURHOOD,) * 2) * _TIE_BREAKING_NOISE
    noise += noise.T
    lefts, rights = [], []
    groups = neighbourhoods(points, _PAIRING_NEIGHBOURHOOD, progress)
    for done, rows in enumerate(groups):
        progress.advance(done / len(groups))
        squares = squared_distances(points[rows]) + noise[: len(rows), : len(rows)]
        # Exact symmetry ensures that some two points are each other's nearest.
        squares = np.maximum(squares, squares.T)
        np.fill_diagonal(squares, np.inf)
        while len(rows) > 1:
            positions = np.arange(len(rows))
            partners = squares.argmin(axis=1)
            mutual = partners[partners] == positions
            is_left = mutual & (positions < partners)
            lefts.append(rows[is_left])
            rights.append(rows[partners[is_left]])
            rows = rows[~mutual]
            squares = squares[~mutual][:, ~mutual]
    return np.concatenate(lefts), np.concatenate(rights)


def cluster_centroids(task: SamplingTask) -> None:
    for label, wanted in task.to_shrink():
        points = task.cache.points_of(label)
        clusters = _cluster_by_neighbourhood(points, wanted, task.random, task.progress)
        _replace_by_averages(task, label, clusters, np.ones(len(points)))


def _cluster_by_neighbourhood(points: Floats, clusters: int, random: Random, progress: Progress) -> Ints:
    """k-means on everything takes rows × clusters. Within neighbourhoods it grows only with the rows."""
    max_size = max(_CLUSTERING_NEIGHBOURHOOD, _CLUSTERS_PER_NEIGHBOURHOOD * len(points) // clusters)
    parts = neighbourhoods(points, max_size, progress)
    sizes = np.array([len(rows) for rows in parts])
    # Each neighbourhood gets at least one cluster, and no more than it has rows.
    cluster_counts = 1 + apportion(clusters - len(parts), sizes - 1)
    first_clusters = np.cumsum(cluster_counts) - cluster_counts
    randoms = random.spawn(len(parts))
    cluster_of_point = np.empty(len(points), dtype=np.int64)

    def cluster_part(part: int) -> None:
        rows = parts[part]
        local_clusters = _kmeans(points[rows], cluster_counts[part], randoms[part], progress.quiet())
        cluster_of_point[rows] = first_clusters[part] + local_clusters

    list(in_parallel(cluster_part, range(len(parts)), progress))
    return cluster_of_point


def _kmeans(points: Floats, clusters: int, random: Random, progress: Progress) -> Ints:
    """Lloyd's rounds, in which each cluster holds on to one row so that none can end up empty."""
    anchors = random.choice(len(points), clusters, replace=False)
    centres = points[anchors]
    cluster_of_point: Ints = np.zeros(len(points), dtype=np.int64)
    for _ in range(_KMEANS_ROUNDS):
        cluster_of_point, distances = closest(centres, points, progress)
        cluster_of_point[anchors] = np.arange(clusters)
        by_cluster_then_distance = np.lexsort((distances, cluster_of_point))
        sizes = np.bincount(cluster_of_point)
        starts = np.cumsum(sizes) - sizes
        anchors = by_cluster_then_distance[starts]
        sums = np.add.reduceat(points[by_cluster_then_distance], starts)
        centres = (sums / sizes[:, None]).astype(np.float32)
    return cluster_of_point


def _replace_by_averages(task: SamplingTask, label: int, groups: Ints, weights: Floats) -> None:
    """A row that is alone in its group stays as it is."""
    merged = np.bincount(groups)[groups] > 1
    members = task.cache.members[label][merged]
    averages = Parentage.averages(
        members, groups[merged], weights[merged], task.random, label=label, training_size=task.training_size
    )
    task.plan.removed.append(members)
    task.plan.parentage.append(averages)
