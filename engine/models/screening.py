"""How well single features separate the classes. It reads labels, so it is done on each fold's own rows."""

import numpy as np
from scipy.special import chdtrc

from ..arrays import Floats, Ints, safe_divide
from ..table.rows import Rows

_FALSE_DISCOVERY_RATE = 0.5
"""High, since many weak features tell much together, and a model can bear as many that tell nothing."""
_PERIODS = 10
_LEVEL_FOR_A_DATE = 0.01
"""A date is cut into this many periods of equally many rows. Each of its two tests is at this level."""


def class_separations(values: Floats, labels: Ints) -> Floats:
    """For each line of `values`, laid out as (features, rows): the share of its variance that lies between
    the classes, in the values or in their being blank.
    """
    is_member = (labels[:, None] == np.unique(labels)).astype(float)
    is_blank = np.isnan(values)
    is_filled = ~is_blank
    counts = is_filled @ is_member
    # Starting from one of the values leaves a constant feature at exactly 0.
    shifted = np.where(is_blank, 0, values - np.fmin.reduce(values, axis=1, keepdims=True))
    means = safe_divide(shifted.sum(axis=1), counts.sum(axis=1))
    centred = (shifted - means[:, None]) * is_filled
    between = safe_divide((centred @ is_member) ** 2, counts).sum(axis=1)
    in_values = safe_divide(between, np.einsum("ij,ij->i", centred, centred))
    return np.maximum(in_values, _of_indicators(is_member.sum(axis=0) - counts, is_member.sum(axis=0)))


def _of_indicators(counts: Floats, class_sizes: Floats) -> Floats:
    """The same for features that are 0 or 1. `counts` are their ones, as (features, classes)."""
    shares = counts.sum(axis=1) / class_sizes.sum()
    between = ((counts - shares[:, None] * class_sizes) ** 2 / class_sizes).sum(axis=1)
    return safe_divide(between, class_sizes.sum() * shares * (1 - shares))


def _ranks(values: Floats) -> Floats:
    """Along each line, from 0 to 1. Blanks stay blank."""
    from scipy.stats import rankdata

    is_blank = np.isnan(values)
    ranks = rankdata(np.where(is_blank, np.inf, values), axis=1)
    return np.where(is_blank, np.nan, ranks / (1 + (~is_blank).sum(axis=1, keepdims=True)))


def _p_values(separations: Floats, labels: Ints) -> Floats:
    degrees_of_freedom = max(len(np.unique(labels)) - 1, 1)
    return chdtrc(degrees_of_freedom, len(labels) * separations)


def count_discoveries(separations: Floats, labels: Ints, n_tried: float) -> int:
    """How many of the best features beat chance, by Benjamini and Hochberg's rule."""
    p_values = np.sort(_p_values(separations, labels))
    ranks = np.arange(1, len(p_values) + 1)
    return int(ranks[p_values <= _FALSE_DISCOVERY_RATE * ranks / n_tried].max(initial=0))


def changes_over_time(days: Floats, labels: Ints) -> bool:
    """Whether the class shares do beyond chance: steadily, or in some period, or where the date is blank."""
    from scipy.stats import chi2_contingency
    from scipy.stats.contingency import crosstab

    ranks = _ranks(days[None])
    periods = np.nan_to_num(ranks[0] * _PERIODS, nan=-1).astype(int)
    by_period = chi2_contingency(crosstab(periods, labels).count).pvalue
    (steadily,) = _p_values(class_separations(ranks, labels), labels)
    return bool(min(steadily, by_period) < _LEVEL_FOR_A_DATE)


def strongest_columns(rows: Rows, count: int, most_categories: int, bends: bool = False) -> list[int]:
    """In their order: the `count` columns with the best number or indicator, and all with more categories.

    With `bends`, a number also counts by its ranks, and by how far those are from the middle.
    """
    if len(rows.columns) <= count:
        return list(range(len(rows.columns)))
    is_measured = np.array([column.measured for column in rows.columns])
    separations = np.zeros(len(rows.columns))
    for columns, block in rows.blocks(np.flatnonzero(is_measured)):
        views = [block]
        if bends:
            ranks = _ranks(block)
            views += [ranks, np.abs(ranks - 0.5)]
        separations[columns] = np.max([class_separations(view, rows.labels) for view in views], axis=0)

    has_many = np.zeros(len(rows.columns), dtype=bool)
    is_member = (rows.labels[:, None] == np.unique(rows.labels)).astype(float)
    for columns, block in rows.blocks(np.flatnonzero(~is_measured)):
        # Each turn takes every column's lowest category that is left. Blanks are one, below the others.
        left = np.where(np.isnan(block), -1, block)
        for _ in range(most_categories):
            lowest = left.min(axis=1, keepdims=True)
            if np.isinf(lowest).all():
                break
            is_lowest = (left == lowest) & np.isfinite(lowest)
            of_category = _of_indicators(is_lowest @ is_member, is_member.sum(axis=0))
            separations[columns] = np.maximum(separations[columns], of_category)
            left[is_lowest] = np.inf
        has_many[columns] = np.isfinite(left).any(axis=1)
    strongest = np.argsort(-separations, kind="stable")[:count]
    return np.union1d(strongest, np.flatnonzero(has_many)).tolist()
