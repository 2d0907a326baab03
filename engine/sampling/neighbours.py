"""Exact nearest-neighbour search that is quick, small in memory and can be cancelled.

Candidates come from single-precision matrix products, a block at a time, with a margin for their
rounding. Only the few that are left are measured exactly. Ties go to the earlier row.
"""

import numpy as np

from ..arrays import Floats, Ints, Mask, batches, fingerprint, rank_within_key, subsample
from ..progress import Progress, in_parallel

_QUERIES_A_BLOCK = 192
_ROWS_A_BLOCK = 2_048
_ROUNDING = 4e-6
_TREE_WORTHWHILE = 2e8
"""Pairs below which a k-d tree is not worth building."""
_TREE_AXES = 6
_TREE_REACH = 0.8
"""On more axes, a tree only wins for neighbours within this distance."""
_LOCAL_ROWS = 4_096


def nearest(
    points: Floats,
    queries: Floats,
    k: int,
    progress: Progress,
    own: Ints | None = None,
    farthest: bool = False,
) -> tuple[Ints, Floats]:
    """For each query, the `k` nearest points (fewer if there are fewer) and their distances.

    `own` gives each query's own place among the points, which is then not its neighbour.
    """
    wanted = min(k + (own is not None), len(points))
    large = len(points) * len(queries) > _TREE_WORTHWHILE
    usable = _without_surplus_twins(points, wanted) if len(points) > _LOCAL_ROWS else np.arange(len(points))
    points = points[usable] if len(usable) < len(points) else points
    found: Ints = np.zeros((len(queries), wanted), dtype=np.int64)
    distances = np.zeros((len(queries), wanted))
    rest: Ints = np.arange(len(queries))
    if large and not farthest:
        rest = _search_tree(points, queries, found, distances, progress)
    _search_blocks(points, queries, rest, found, distances, farthest, progress)
    found = usable[found]
    if own is None:
        return found, distances
    others = np.argsort(found == own[:, None], axis=1, kind="stable")[:, : wanted - 1]
    return np.take_along_axis(found, others, 1), np.take_along_axis(distances, others, 1)


def _without_surplus_twins(points: Floats, wanted: int) -> Ints:
    """No query needs more than `wanted` of any identical points, and thousands would slow it badly."""
    profile = points[subsample(len(points), 2_000)]
    if len(np.unique(fingerprint(profile.T, len(profile)))) > 0.99 * len(profile):
        return np.arange(len(points))
    prints = fingerprint(points.T, len(points))
    order = np.argsort(prints, kind="stable")
    return np.sort(order[rank_within_key(prints[order]) < wanted])


def _search_tree(points: Floats, queries: Floats, found: Ints, distances: Floats, progress: Progress) -> Ints:
    """Answers the queries that a k-d tree is quick for, and returns the others."""
    every, k = np.arange(len(queries)), found.shape[1]
    reach = np.inf if points.shape[1] <= _TREE_AXES else _TREE_REACH
    if reach < np.inf:
        trial = subsample(len(queries), 64)
        _search_blocks(points, queries, trial, found, distances, False, progress.quiet())
        if np.median(distances[trial, -1]) > reach or len(points) < 20_000:
            return every
    from scipy.spatial import KDTree

    tree = KDTree(points, leafsize=24, balanced_tree=False)

    def search(part: slice) -> None:
        distances[part], found[part] = tree.query(
            queries[part], list(range(1, k + 1)), distance_upper_bound=reach
        )

    list(in_parallel(search, batches(len(queries), 1_000), progress))
    return every[np.isinf(distances[:, -1])]


def _search_blocks(
    points: Floats,
    queries: Floats,
    which: Ints,
    found: Ints,
    distances: Floats,
    farthest: bool,
    progress: Progress,
) -> None:
    k, sign = found.shape[1], np.float32(-1 if farthest else 1)
    lengths = np.einsum("ij,ij->i", points, points)
    # With the squared length as one more axis, a single product ranks the points for each query.
    blocks = [
        (part.start, np.ascontiguousarray(np.c_[-2 * points[part], lengths[part]].T * sign, dtype=np.float32))
        for part in batches(len(points), max(_ROWS_A_BLOCK, k))
    ]
    rounding = _ROUNDING * max(1.0, points.shape[1] / 30)

    def search(part: slice) -> None:
        mine = queries[which[part]]
        lifted = np.column_stack([mine, np.ones(len(mine))]).astype(np.float32)
        own_lengths = np.einsum("ij,ij->i", mine, mine)

        def with_margin(scores: Floats) -> Floats:
            return np.asarray(scores + rounding * (3 * own_lengths + np.abs(scores)), dtype=np.float32)

        hits: list[tuple[Ints, Ints, Floats]] = []
        waiting = 0
        bound: Floats = np.zeros(0)
        for start, block in blocks:
            scores = lifted @ block
            if not start:
                bound = with_margin(np.partition(scores, k - 1)[:, k - 1] if k > 1 else scores.min(axis=1))
            cells = np.flatnonzero(scores <= bound[:, None])
            hits.append((cells // block.shape[1], cells % block.shape[1] + start, scores.ravel()[cells]))
            waiting += len(cells)
            if start and (waiting > 4 * k * len(mine) or start == blocks[-1][0]):
                progress.check()
                asker, point, score = map(np.concatenate, zip(*hits, strict=True))
                bound = with_margin(score[_best(asker, score, k)[:, -1]])
                close = score <= bound[asker]
                hits, waiting = [(asker[close], point[close], score[close])], 0
        asker, point, _ = hits[0]
        gaps = points[point].astype(np.float64) - mine[asker]
        squares = np.einsum("ij,ij->i", gaps, gaps)
        best = _best(asker, squares * sign, k)
        found[which[part]], distances[which[part]] = point[best], np.sqrt(squares[best])

    size = _QUERIES_A_BLOCK * max(1, _ROWS_A_BLOCK // max(len(points), 256))
    list(in_parallel(search, batches(len(which), size), progress))


def _best(asker: Ints, scores: Floats, k: int) -> Ints:
    """The places of each asker's `k` lowest scores, lowest first."""
    order = np.argsort(scores, kind="stable")
    order = order[np.argsort(asker[order].astype(np.int16), kind="stable")]
    counts = np.bincount(asker)
    return order[(np.cumsum(counts) - counts)[:, None] + np.arange(k)]


def neighbourhoods(points: Floats, most: int, progress: Progress, seed: int = 0) -> list[Ints]:
    """Cuts the points into groups of at most `most` near ones, by halving along their widest direction."""
    random = np.random.default_rng(seed)
    done: list[Ints] = []
    waiting = [np.arange(len(points))]
    while waiting:
        progress.check()
        rows = waiting.pop()
        if len(rows) <= most:
            done.append(np.sort(rows))
            continue
        sample = points[rows[:: 1 + len(rows) // 256]]
        sample = sample - sample.mean(axis=0)
        direction = random.standard_normal(sample[0].shape, dtype=np.float32)
        for _ in range(2):
            direction = sample.T @ (sample @ direction)
            direction /= np.abs(direction).max() + 1e-30
        half = len(rows) // 4 * 2  # Even, so that every point can have a partner.
        order = rows[np.argpartition(points[rows] @ direction, half)]
        waiting += [order[:half], order[half:]]
    return done


def has_stranger_near(points: Floats, labels: Ints, label: int, k: int, progress: Progress) -> Mask:
    """For each row of the class, whether a row of another class is among its `k` nearest."""
    members, strangers = np.flatnonzero(labels == label), np.flatnonzero(labels != label)
    own = points[members]
    if len(members) < max(3 * len(strangers), k + 1):
        return (labels[nearest(points, own, k, progress, members)[0]] != label).any(axis=1)
    # A row is safe once k of its class are seen nearer than the nearest stranger. For most rows
    # a look around their own neighbourhood shows that, and only the rest need a full search.
    reach = nearest(points[strangers], own, 1, progress)[1][:, 0]
    unsettled = np.ones(len(members), dtype=bool)

    def settle(rows: Ints, watcher: Progress) -> None:
        asking = np.flatnonzero(unsettled[rows])
        if len(asking) and len(rows) > k:
            distances = nearest(own[rows], own[rows[asking]], k, watcher, asking)[1]
            unsettled[rows[asking]] = distances[:, -1] > reach[rows[asking]]

    for seed, most in enumerate((_LOCAL_ROWS // 2, _LOCAL_ROWS, 4 * _LOCAL_ROWS)):
        if len(members) > 4 * most:
            groups = neighbourhoods(own, most, progress, seed)
            list(in_parallel(lambda rows: settle(rows, progress.quiet()), groups, progress))
    settle(np.arange(len(members)), progress)
    return unsettled
