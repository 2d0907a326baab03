"""Names for the arrays that the engine passes around, and helpers that numpy lacks."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Numbers = Floats | Ints
Mask = NDArray[np.bool_]
Random = np.random.Generator

NO_ROWS: Ints = np.zeros(0, dtype=np.int64)

_HASH_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
"""2**64 divided by the golden ratio, as in Fibonacci hashing."""


def subsample(count: int, limit: int) -> Ints:
    """At most `limit` positions below `count`, in order, and the same ones every time."""
    if count <= limit:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, limit, replace=False))


def subsample_by_class(labels: Ints, limit: int) -> Ints:
    """About `limit` positions, with an equal allowance for each class, so rare ones are kept whole."""
    if len(labels) <= limit:
        return np.arange(len(labels))
    present = [rows for rows in rows_by_class(labels) if len(rows)]
    allowance = limit // len(present)
    chosen = [rows[subsample(len(rows), allowance)] for rows in present]
    return np.sort(np.concatenate(chosen))


def subsample_in_real_shares(labels: Ints, stands_for: Floats) -> Ints:
    """As many positions as can all stand for the same number of rows, if each now `stands_for` its class's."""
    shares = stands_for / stands_for.max()
    chosen = [
        rows[subsample(len(rows), round(share * len(rows)))]
        for rows, share in zip(rows_by_class(labels, len(shares)), shares, strict=True)
    ]
    return np.sort(np.concatenate(chosen))


def rows_by_class(labels: Ints, classes: int = 0) -> list[Ints]:
    """The rows with label 0, those with label 1, and so on, for at least `classes` labels."""
    class_count = max(classes, labels.max(initial=-1) + 1)
    return [np.flatnonzero(labels == label) for label in range(class_count)]


def count_distinct(values: Numbers) -> int:
    """By sorting, which lets other threads run. np.unique hashes whole numbers, which does not."""
    if not len(values):
        return 0
    ordered = np.sort(values)
    return 1 + int(np.count_nonzero(ordered[1:] != ordered[:-1]))


def is_among(values: Ints, others: Ints) -> Mask:
    """Like np.isin, which hashes millions of whole numbers while no other thread can run."""
    ordered = np.sort(others)
    return np.searchsorted(ordered, values, "right") > np.searchsorted(ordered, values)


def batches(count: int, size: int) -> list[slice]:
    size = max(size, 1)
    return [slice(start, min(start + size, count)) for start in range(0, count, size)]


def equal_nan(left: Floats, right: Floats | float) -> Mask:
    """Equality under which two blanks match."""
    return (left == right) | (np.isnan(left) & np.isnan(right))


def safe_divide(top: Numbers, bottom: Numbers) -> Floats:
    """`top / bottom`, and 0 where there is nothing to divide by."""
    top, bottom = np.broadcast_arrays(top, bottom)
    return np.divide(top, bottom, out=np.zeros(top.shape), where=bottom != 0)


def rank_within_key(ordered: Ints) -> Ints:
    """For sorted keys, how many equal keys stand before each."""
    positions = np.arange(len(ordered))
    starts_run = np.ones(len(ordered), dtype=bool)
    starts_run[1:] = ordered[1:] != ordered[:-1]
    run_starts = np.maximum.accumulate(np.where(starts_run, positions, 0))
    return positions - run_starts


def extend_fingerprints(fingerprints: Ints, values: Floats) -> Ints:
    """Adds one column to 64-bit fingerprints of rows. Equal rows get equal fingerprints."""
    # Equal values need equal bits: NaN has many bit patterns, and adding 0.0 turns -0.0 into 0.0.
    canonical = np.where(np.isnan(values), np.inf, values + 0.0)
    bits = canonical.astype(np.float64, copy=False).view(np.uint64)
    # Multiplying carries bits only upwards, so the shifts bring the high bits down.
    mixed = (fingerprints ^ bits ^ (bits >> np.uint64(32))) * _HASH_MULTIPLIER
    return (mixed ^ (mixed >> np.uint64(29))) + np.uint64(1)


def fingerprint(columns: Iterable[Floats], rows: int) -> Ints:
    """One number a row, equal for rows that are equal in all these columns."""
    fingerprints: Ints = np.zeros(rows, dtype=np.uint64)
    for values in columns:
        fingerprints = extend_fingerprints(fingerprints, values)
    return fingerprints
