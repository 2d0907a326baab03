"""Names for the arrays that the engine passes around, and helpers that numpy lacks."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.floating[Any]]
Ints = NDArray[np.integer[Any]]
Numbers = Floats | Ints
Mask = NDArray[np.bool_]
Random = np.random.Generator

NO_ROWS: Ints = np.zeros(0, dtype=np.int64)


def subsample(count: int, most: int) -> Ints:
    """At most `most` positions below `count`, in order, and the same ones every time."""
    if count <= most:
        return np.arange(count)
    return np.sort(np.random.default_rng(0).choice(count, most, replace=False))


def subsample_by_class(labels: Ints, most: int) -> Ints:
    """About `most` positions, with an equal allowance for each class, so rare ones are kept whole."""
    if len(labels) <= most:
        return np.arange(len(labels))
    members = [rows for rows in rows_by_class(labels) if len(rows)]
    return np.sort(np.concatenate([rows[subsample(len(rows), most // len(members))] for rows in members]))


def rows_by_class(labels: Ints, classes: int = 0) -> list[Ints]:
    return [np.flatnonzero(labels == label) for label in range(max(classes, labels.max(initial=-1) + 1))]


def count_distinct(values: Numbers) -> int:
    """By sorting, which lets other threads run. np.unique hashes whole numbers, which does not."""
    ordered = np.sort(values)
    return int(np.count_nonzero(ordered[1:] != ordered[:-1])) + bool(len(values))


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
    places = np.arange(len(ordered))
    starts = np.r_[True, ordered[1:] != ordered[:-1]][: len(ordered)]
    return places - np.maximum.accumulate(np.where(starts, places, 0))


def extend_fingerprints(fingerprints: Ints, values: Floats) -> Ints:
    """Adds one column to 64-bit fingerprints of rows. Equal rows get equal fingerprints."""
    bits = np.where(np.isnan(values), np.inf, values + 0.0).astype(np.float64, copy=False).view(np.uint64)
    mixed = (fingerprints ^ bits ^ (bits >> np.uint64(32))) * np.uint64(0x9E3779B97F4A7C15)
    return (mixed ^ (mixed >> np.uint64(29))) + np.uint64(1)


def fingerprint(columns: Any, rows: int) -> Ints:
    """One number a row, from any iterable of columns."""
    prints: Ints = np.zeros(rows, dtype=np.uint64)
    for values in columns:
        prints = extend_fingerprints(prints, values)
    return prints
