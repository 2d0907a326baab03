"""Exact nearest-neighbour search that is quick, small in memory and can be cancelled.

Candidates come from single-precision matrix products, a block at a time, with a margin for their
rounding. Only the few that are left are measured exactly. Ties go to the earlier row.
"""

from typing import NamedTuple

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, fingerprint, rank_within_key, subsample
from ..progress import Progress, in_parallel

_QUERIES_PER_BLOCK = 192
_POINTS_PER_BLOCK = 2_048
"""With the above, the size of one matrix of scores: 1.5 MB."""
_SMALLEST_BLOCK = 256
"""Fewer points allow more queries at once, but no more than this many points would."""
_ROUNDING = 4e-6
_ROUNDING_AXES = 30
"""The relative error allowed for in a score. Beyond this many axes it grows in proportion."""
_CANDIDATES_PER_NEIGHBOUR = 4
"""Candidates are thinned out again once this many new ones have gathered for each neighbour wanted."""
_CELLS_MEASURED_AT_ONCE = 100_000
"""On thousands of axes, all candidates at once would take gigabytes."""

_TREE_MIN_PAIRS = 2e8
"""Pairs of a query and a point below which a k-d tree is not worth building."""
_TREE_MAX_AXES = 6
"""Up to this many axes, a tree is used for all queries."""
_TREE_RADIUS = 0.8
_TREE_MIN_POINTS = 20_000
"""On more axes, a tree only wins for neighbours within this radius, and among this many points."""
_TREE_TRIAL_QUERIES = 64
"""These show how far away neighbours usually are."""
_TREE_LEAF_SIZE = 24
_TREE_QUERIES_PER_BATCH = 1_000
"""The search can be cancelled between batches."""

_DUPLICATES_MIN_POINTS = 4_096
_DUPLICATES_SAMPLE = 2_000
_NEARLY_ALL_DISTINCT = 0.99
"""Duplicates are dropped only among this many points, and only if a sample of them is less distinct."""

_DIRECTION_SAMPLE = 256
_DIRECTION_ROUNDS = 2
"""About this many points, and rounds of power iteration, find a group's widest direction."""
_TINY = 1e-30
"""Keeps identical points, which have no direction, from dividing by zero."""
_LOCAL_SEARCH_SIZES = (2_048, 4_096, 16_384)
_LOCAL_SEARCH_MIN_GROUPS = 4
"""Neighbourhoods of each size are searched in turn, if the class fills more than this many."""
_LOCAL_SEARCH_MIN_RATIO = 3
"""A class is searched by neighbourhoods only if it outnumbers all the others this many times."""


class Neighbours(NamedTuple):
    """Both as (queries, k), the nearest first."""

    indices: Ints
    distances: Floats


def nearest(
    points: Floats,
    queries: Floats,
    k: int,
    progress: Progress,
    own_indices: Ints | None = None,
    farthest: bool = False,
) -> Neighbours:
    """For each query, the `k` nearest points (fewer if there are fewer).

    `own_indices` gives each query's own index among the points, which is then not its neighbour.
    """
    wanted = min(k if own_indices is None else k + 1, len(points))
    try_tree = len(points) * len(queries) > _TREE_MIN_PAIRS and not farthest
    usable = _without_surplus_duplicates(points, wanted)
    if len(usable) < len(points):
        points = points[usable]

    shape = (len(queries), wanted)
    result = Neighbours(np.zeros(shape, dtype=np.int64), np.zeros(shape))
    unanswered: Ints = np.arange(len(queries))
    if try_tree:
        unanswered = _search_tree(points, queries, result, progress)
    _BlockSearch(points, wanted, farthest).answer(queries, unanswered, result, progress)

    indices = usable[result.indices]
    if own_indices is None:
        return Neighbours(indices, result.distances)
    # Among duplicates a query need not come first, nor be there at all. Then the farthest is dropped.
    others = np.argsort(indices == own_indices[:, None], axis=1, kind="stable")[:, : wanted - 1]
    return Neighbours(np.take_along_axis(indices, others, 1), np.take_along_axis(result.distances, others, 1))


def nearest_others(points: Floats, k: int, progress: Progress) -> Neighbours:
    """For each point, the `k` nearest of the other points."""
    return nearest(points, points, k, progress, own_indices=np.arange(len(points)))


def closest(points: Floats, queries: Floats, progress: Progress) -> tuple[Ints, Floats]:
    """For each query, the one nearest point and the distance to it."""
    indices, distances = nearest(points, queries, 1, progress)
    return indices[:, 0], distances[:, 0]


def squared_distances(points: Floats) -> Floats:
    """Between all pairs of a few points, in double precision."""
    points = points.astype(float)
    squared_norms = (points**2).sum(axis=1)
    return np.add.outer(squared_norms, squared_norms) - 2 * points @ points.T


def _without_surplus_duplicates(points: Floats, wanted: int) -> Ints:
    """No query needs more than `wanted` of any identical points, and thousands would slow it badly."""
    if len(points) <= _DUPLICATES_MIN_POINTS:
        return np.arange(len(points))
    sample = points[subsample(len(points), _DUPLICATES_SAMPLE)]
    distinct = len(np.unique(fingerprint(sample.T, len(sample))))
    if distinct > _NEARLY_ALL_DISTINCT * len(sample):
        return np.arange(len(points))
    fingerprints = fingerprint(points.T, len(points))
    order = np.argsort(fingerprints, kind="stable")
    return np.sort(order[rank_within_key(fingerprints[order]) < wanted])


def _search_tree(points: Floats, queries: Floats, result: Neighbours, progress: Progress) -> Ints:
    """Fills in `result` for the queries that a k-d tree is quick for, and returns the others."""
    k = result.indices.shape[1]
    radius = np.inf
    if points.shape[1] > _TREE_MAX_AXES:
        radius = _TREE_RADIUS
        trial = subsample(len(queries), _TREE_TRIAL_QUERIES)
        _BlockSearch(points, k, farthest=False).answer(queries, trial, result, progress.quiet())
        if np.median(result.distances[trial, -1]) > radius or len(points) < _TREE_MIN_POINTS:
            return np.arange(len(queries))
    from scipy.spatial import KDTree

    tree = KDTree(points, leafsize=_TREE_LEAF_SIZE, balanced_tree=False)
    ranks = list(range(1, k + 1))

    def search(batch: slice) -> None:
        distances, indices = tree.query(queries[batch], ranks, distance_upper_bound=radius)
        result.indices[batch] = indices
        result.distances[batch] = distances

    list(in_parallel(search, batches(len(queries), _TREE_QUERIES_PER_BATCH), progress))
    return np.flatnonzero(np.isinf(result.distances[:, -1]))


class _Candidates(NamedTuple):
    """Pairs of a query and a point that may be among its neighbours."""

    queries: Ints
    points: Ints
    scores: Floats


class _BlockSearch:
    """Brute force. A point's score for a query is |p|² - 2 p·q, which ranks the points as distance does."""

    def __init__(self, points: Floats, k: int, farthest: bool) -> None:
        self.points = points
        self.k = k
        self.sign = np.float32(-1 if farthest else 1)
        self.rounding = _ROUNDING * max(1.0, points.shape[1] / _ROUNDING_AXES)
        # With the squared norm as one more axis, a single product gives the scores.
        squared_norms = np.einsum("ij,ij->i", points, points)
        self.blocks: list[tuple[int, Floats]] = []
        for batch in batches(len(points), max(_POINTS_PER_BLOCK, k)):
            block = np.c_[-2 * points[batch], squared_norms[batch]].T * self.sign
            self.blocks.append((batch.start, np.ascontiguousarray(block, dtype=np.float32)))

    def answer(self, queries: Floats, which: Ints, result: Neighbours, progress: Progress) -> None:
        """Fills in `result` for the queries at the indices `which`."""

        def search(batch: slice) -> None:
            rows = which[batch]
            result.indices[rows], result.distances[rows] = self._nearest(queries[rows], progress)

        scale = max(1, _POINTS_PER_BLOCK // max(len(self.points), _SMALLEST_BLOCK))
        list(in_parallel(search, batches(len(which), _QUERIES_PER_BLOCK * scale), progress))

    def _nearest(self, queries: Floats, progress: Progress) -> Neighbours:
        candidates = self._candidates(queries, progress)
        squares = np.empty(len(candidates.points))
        for batch in batches(len(squares), _CELLS_MEASURED_AT_ONCE // self.points.shape[1]):
            progress.check()
            differences = self.points[candidates.points[batch]].astype(np.float64)
            differences -= queries[candidates.queries[batch]]
            squares[batch] = np.einsum("ij,ij->i", differences, differences)
        best = _lowest_per_query(candidates.queries, squares * self.sign, self.k)
        return Neighbours(candidates.points[best], np.sqrt(squares[best]))

    def _candidates(self, queries: Floats, progress: Progress) -> _Candidates:
        """Every pair whose score is within rounding of the query's `k`th lowest."""
        k = self.k
        extended = np.column_stack([queries, np.ones(len(queries))]).astype(np.float32)
        squared_norms = np.einsum("ij,ij->i", queries, queries)

        def with_margin(scores: Floats) -> Floats:
            # A score's error grows with the two norms, and the query's norm and the score bound both.
            return np.asarray(scores + self.rounding * (3 * squared_norms + np.abs(scores)), dtype=np.float32)

        gathered: list[_Candidates] = []
        new_count = 0
        bounds: Floats = np.zeros(0)
        last_start = self.blocks[-1][0]
        for start, block in self.blocks:
            scores = extended @ block
            if start == 0:
                kth_lowest = np.partition(scores, k - 1)[:, k - 1] if k > 1 else scores.min(axis=1)
                bounds = with_margin(kth_lowest)
            hits = np.flatnonzero(scores <= bounds[:, None])
            width = block.shape[1]
            gathered.append(_Candidates(hits // width, hits % width + start, scores.ravel()[hits]))
            new_count += len(hits)

            too_many = new_count > _CANDIDATES_PER_NEIGHBOUR * k * len(queries)
            if start > 0 and (too_many or start == last_start):
                progress.check()
                joined = _Candidates(*map(np.concatenate, zip(*gathered, strict=True)))
                lowest = _lowest_per_query(joined.queries, joined.scores, k)
                bounds = with_margin(joined.scores[lowest[:, -1]])
                close = joined.scores <= bounds[joined.queries]
                gathered = [_Candidates(joined.queries[close], joined.points[close], joined.scores[close])]
                new_count = 0
        return gathered[0]


def _lowest_per_query(queries: Ints, scores: Floats, k: int) -> Ints:
    """The positions of each query's `k` lowest scores, lowest first."""
    order = np.argsort(scores, kind="stable")
    # A batch's queries fit in 16 bits, for which numpy's stable sort is a quick radix sort.
    order = order[np.argsort(queries[order].astype(np.int16), kind="stable")]
    counts = np.bincount(queries)
    starts = np.cumsum(counts) - counts
    return order[starts[:, None] + np.arange(k)]


def neighbourhoods(points: Floats, max_size: int, progress: Progress, seed: int = 0) -> list[Ints]:
    """Cuts the points into groups of at most `max_size` near ones, by halving along their widest direction."""
    random = np.random.default_rng(seed)
    groups: list[Ints] = []
    to_split = [np.arange(len(points))]
    while to_split:
        progress.check()
        rows = to_split.pop()
        if len(rows) <= max_size:
            groups.append(np.sort(rows))
            continue
        sample = points[rows[:: 1 + len(rows) // _DIRECTION_SAMPLE]]
        sample = sample - sample.mean(axis=0)
        direction = random.standard_normal(sample[0].shape, dtype=np.float32)
        for _ in range(_DIRECTION_ROUNDS):
            direction = sample.T @ (sample @ direction)
            direction /= np.abs(direction).max() + _TINY
        half = len(rows) // 4 * 2  # Even, so that every point can have a partner.
        ordered = rows[np.argpartition(points[rows] @ direction, half)]
        to_split += [ordered[:half], ordered[half:]]
    return groups


def has_other_class_near(points: Floats, labels: Ints, label: int, k: int, progress: Progress) -> Mask:
    """For each row of the class, whether a row of another class is among its `k` nearest."""
    members = np.flatnonzero(labels == label)
    others = np.flatnonzero(labels != label)
    class_points = points[members]
    if len(members) < max(_LOCAL_SEARCH_MIN_RATIO * len(others), k + 1):
        neighbours = nearest(points, class_points, k, progress, own_indices=members).indices
        return (labels[neighbours] != label).any(axis=1)

    # A row is safe once k of its class are seen nearer than any row of another class. For most rows
    # a look around their own neighbourhood shows that, and only the rest need a full search.
    _, distance_to_others = closest(points[others], class_points, progress)
    in_doubt = np.ones(len(members), dtype=bool)

    def search_among(rows: Ints, progress: Progress) -> None:
        positions = np.flatnonzero(in_doubt[rows])
        if len(positions) and len(rows) > k:
            queries = rows[positions]
            neighbours = nearest(
                class_points[rows], class_points[queries], k, progress, own_indices=positions
            )
            in_doubt[queries] = neighbours.distances[:, -1] > distance_to_others[queries]

    for seed, size in enumerate(_LOCAL_SEARCH_SIZES):
        if len(members) > _LOCAL_SEARCH_MIN_GROUPS * size:
            groups = neighbourhoods(class_points, size, progress, seed)
            list(in_parallel(lambda rows: search_among(rows, progress.quiet()), groups, progress))
    search_among(np.arange(len(members)), progress)
    return in_doubt
