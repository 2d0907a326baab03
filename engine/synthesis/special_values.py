"""Finds the values of a column that must not be interpolated, such as 999 for "never" or a great many zeros."""

import re

import numpy as np

from ..arrays import Floats, Ints, Mask

_USUAL_SENTINEL = re.compile(r"-1|-?9+[789]?|-?88+|-?77+")
_ANY_SENTINEL_FROM = -99
"""This value and all below it look like sentinels, whatever their digits."""
_MAX_OUTLYING = 3
"""At one end of a column, such as 997, 998 and 999."""
_MIN_OTHER_VALUES = 3
"""With fewer, there is nothing to stand apart from."""
_MIN_REPEATS = 3
_MIN_REPEATED_SHARE = 0.005
"""A value counts as repeated from this many rows, and this share of them."""
_VALUES_TO_TRUST_THE_SIGN = 20
"""Beside more values than this, none of them negative, even a single -1 is a sentinel."""
_GAP_OVER_WIDEST = 2
"""A gap that sets values apart is more than this many times the widest among the others."""
_GAP_SHARE_IF_EXPECTED = 0.1
_VALUES_TO_TRUST_THE_SPAN = 10
"""For 0 or a usual sentinel, it is this share of the others' span. Else it is the whole span, of this many."""

_MIN_VALUES_FOR_HEAPS = 10
_MIN_HEAP_ROWS = 5
_MIN_HEAP_SHARE = 0.03
_HEAP_OVER_ADJACENT = 8
"""A heap has that many rows, that share of all, and this many times the rows of the values next to it."""


def find_outlying_ends(distinct: Floats, counts: Ints, is_date: bool) -> Mask:
    """Marks the few values at either end that stand apart from all the others. `distinct` is sorted."""
    is_outlying = np.zeros(len(distinct), dtype=bool)
    ascending = np.arange(len(distinct))
    for inward in (ascending, ascending[::-1]):
        if counts[inward[0]] < _MIN_REPEATS and not _looks_like_a_sentinel(distinct[inward[0]]):
            continue
        for size in range(_MAX_OUTLYING, 0, -1):
            ends = inward[:size]
            others = inward[~is_outlying[inward]][size:]
            if len(others) < _MIN_OTHER_VALUES or is_outlying[ends].any():
                continue
            repeated = counts[ends].min() >= max(_MIN_REPEATS, _MIN_REPEATED_SHARE * counts.sum())
            if _stand_apart(distinct[ends], distinct[others], repeated, is_date):
                is_outlying[ends] = True
                break
    return is_outlying


def _stand_apart(ends: Floats, others: Floats, repeated: bool, is_date: bool) -> bool:
    """Both `ends` and `others` run from the outside inward."""
    like_sentinels = not is_date and all(map(_looks_like_a_sentinel, ends))
    only_negatives = (ends < 0).all() and others.min() >= 0
    if like_sentinels and only_negatives and (repeated or len(others) > _VALUES_TO_TRUST_THE_SIGN):
        return True

    gap = abs(others[0] - ends[-1])
    span = abs(others[-1] - others[0])
    if not gap > _GAP_OVER_WIDEST * np.abs(np.diff(others)).max():
        return False
    if like_sentinels and gap > span:
        return True
    if like_sentinels or (ends == 0).all():
        return repeated and gap > _GAP_SHARE_IF_EXPECTED * span
    return repeated and gap > span and len(others) >= _VALUES_TO_TRUST_THE_SPAN


def _looks_like_a_sentinel(value: float) -> bool:
    return value <= _ANY_SENTINEL_FROM or _USUAL_SENTINEL.fullmatch(f"{value:.15g}") is not None


def find_heaps(counts: Ints) -> Mask:
    """Marks the values that far more rows have than the values next to them. `counts` is in order of value."""
    if len(counts) < _MIN_VALUES_FOR_HEAPS:
        return np.zeros(len(counts), dtype=bool)
    padded = np.concatenate([[0], counts, [0]])
    adjacent_counts = np.maximum(padded[:-2], padded[2:])
    is_frequent = counts >= max(_MIN_HEAP_ROWS, _MIN_HEAP_SHARE * counts.sum())
    return is_frequent & (counts >= _HEAP_OVER_ADJACENT * adjacent_counts)
