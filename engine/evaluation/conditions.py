"""Simple conditions on one column, and the test of whether one tells anything about a class."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np
from scipy.special import xlogy

from ..arrays import (
    Floats,
    Ints,
    Mask,
    Numbers,
    equal_nan,
    safe_divide,
    subsample_by_class,
    subsample_in_real_shares,
)
from ..models.screening import strongest_columns
from ..models.training_set import TrainingSet
from ..table.column import Column
from ..table.dates import SECONDS_A_DAY

Relation = Literal["is", "is not", "under", "at least", "over"]

_MOST_ROWS = 20_000
_MOST_CELLS = 3_000_000
_FEWEST_ROWS = 3_000
"""A search looks at a sample, which is smaller in a wide table. Rare rows are the last to be left out."""
_MOST_COLUMNS = 300
"""Of a wider table, only those that separate the class best are searched."""
_LOW_TAIL = np.array([0, 0.004, 0.01, 0.025])
_CUT_WINDOWS = np.r_[_LOW_TAIL, np.linspace(0.05, 0.95, 19), 1 - _LOW_TAIL[::-1]]
"""Quantiles. Each neighbouring pair gives one cut. They narrow at the ends, where a rare class often lives."""
_FEW_VALUES = 40
"""With no more different values than this, there is a cut between every two."""
_HEAP_SHARE = 0.05
"""A smallest value that this share of the rows have, as 0 often is, is cut off by itself."""
_DIGITS = 12
"""Of a cut, at most. Any more would show floating-point error."""
_ROUND_STEPS = np.outer(10.0 ** -np.arange(_DIGITS), [1, 0.5]).ravel()
_DATE_UNITS = ("Y", "M", "D", "h", "m", "s")
_MOST_CATEGORIES = 24
"""Of one column. Those with the most cases are tried."""
_FALSE_ALARM_RATE = 0.02
"""A bound on the chance that a whole search claims anything on noise. The true chance is far lower."""
_LEAST_ODDS_RATIO = 1.3
"""In a large table, a smaller difference can be beyond chance and still not worth a line."""


@dataclass(frozen=True)
class Condition:
    column: Column
    relation: Relation
    value: float
    """NaN stands for a blank."""

    def holds(self, values: Floats) -> Mask:
        """A blank is neither under nor over anything."""
        if self.relation == "is":
            return equal_nan(values, self.value)
        if self.relation == "is not":
            return ~equal_nan(values, self.value)
        if self.relation == "under":
            return values < self.value
        return values > self.value if self.relation == "over" else values >= self.value


@dataclass(frozen=True, eq=False)
class ColumnSplits:
    """The ways to divide rows by one column. Each is a condition and its opposite."""

    column: Column
    values: Floats
    cuts: list[tuple[Condition, Condition]]
    """For numbers and dates: the lower side and the upper side, in rising order."""
    categories: list[tuple[Condition, Condition]]
    """Being a value, and not being it. For numbers and dates, the only such value is a blank."""
    n_possible: int
    """How many conditions there were to choose from."""

    @property
    def conditions(self) -> list[Condition]:
        return [condition for pair in (*self.cuts, *self.categories) for condition in pair]


@dataclass(frozen=True, eq=False)
class Sample:
    """Rows in which to look for what sets one class apart from the rest."""

    splits: list[ColumnSplits]
    is_case: Mask
    group_of_row: Ints
    other_weight: float
    """How many rows each sampled row of the other classes stands for, if a case stands for one."""
    n_searches: int
    """How many classes are searched, each with its own chance of a false alarm."""
    n_possible: float
    """How many conditions there were to choose from."""

    @staticmethod
    def of(training: TrainingSet, label: int, n_searches: int) -> "Sample":
        all_cases = training.labels == label
        n_rows = int(np.clip(_MOST_CELLS // len(training.rows.columns), _FEWEST_ROWS, _MOST_ROWS))
        stands_for = training.averaging.class_weights
        real_counts = training.counts * stands_for
        # The other classes count as one, so they must be in their real shares. Every case can stay.
        stands_for[label] = np.delete(stands_for, label).max()
        usable = subsample_in_real_shares(training.labels, stands_for)
        sampled = usable[subsample_by_class(all_cases[usable].astype(np.int8), n_rows)]
        rows, is_case = training.rows.take(sampled), all_cases[sampled]
        one_against_rest = replace(rows, labels=is_case.astype(np.int8))
        searched = strongest_columns(one_against_rest, _MOST_COLUMNS, _MOST_CATEGORIES, bends=True)
        splits = [_splits(rows.columns[index], rows.values(index), is_case) for index in searched]
        # Leaving a column out was a look at it too.
        n_possible = sum(each.n_possible for each in splits) * len(rows.columns) / len(searched)
        _, group_of_row = np.unique(training.groups[sampled], return_inverse=True)
        other_weight = (is_case.sum() / real_counts[label]) / (
            (~is_case).sum() / np.delete(real_counts, label).sum()
        )
        return Sample(splits, is_case, group_of_row, float(other_weight), n_searches, max(1, n_possible))

    def rates(self, cases: Numbers, others: Numbers) -> Floats:
        """The class's share that these sampled counts stand for."""
        return safe_divide(cases, cases + self.other_weight * others)

    def counts(self, rows: Mask) -> Ints:
        """The cases among these rows, and the other rows."""
        cases = np.count_nonzero(rows & self.is_case)
        return np.array([cases, np.count_nonzero(rows) - cases])

    def rate(self, rows: Mask) -> float:
        return float(self.rates(*self.counts(rows)))

    def evidence_needed(self, n_conditions: int = 1) -> float:
        """Bonferroni's correction, for every combination of this many conditions that could have been tried.

        By chance, a log-likelihood ratio passes x with a probability under exp(-x) (Chernoff's bound).
        """
        return float(n_conditions * np.log(self.n_possible) + np.log(self.n_searches / _FALSE_ALARM_RATE))

    def evidence(self, inside: Mask, outside: Mask) -> float:
        """That the class is commoner inside than outside, allowing for rows that repeat their group."""
        evidence = float(log_likelihood_ratio(*self.counts(inside), *self.counts(outside)))
        has_groups = self.group_of_row.max() + 1 < len(self.group_of_row)
        return evidence / self._design_effect(inside, outside) if evidence and has_groups else evidence

    def _design_effect(self, inside: Mask, outside: Mask) -> float:
        """How many times the groups raise the variance of the difference."""
        compared = inside | outside
        is_inside, is_case = inside[compared], self.is_case[compared]
        products = (is_inside - is_inside.mean()) * (is_case - is_case.mean())
        residuals = products - products.mean()
        by_group = np.bincount(self.group_of_row[compared], residuals)
        return max(1.0, float(safe_divide(by_group @ by_group, residuals @ residuals)))


def is_notably_commoner(
    cases: Numbers, others: Numbers, cases_outside: Numbers, others_outside: Numbers
) -> Mask:
    return cases * others_outside > _LEAST_ODDS_RATIO * others * cases_outside


def log_likelihood_ratio(
    cases: Numbers, others: Numbers, cases_outside: Numbers, others_outside: Numbers
) -> Floats:
    """Of two rates against one (half the G statistic). It is 0 unless the first is notably the higher."""

    def log_likelihood(hits: Numbers, misses: Numbers) -> Floats:
        return xlogy(hits, hits) + xlogy(misses, misses) - xlogy(hits + misses, hits + misses)

    apart = log_likelihood(cases, others) + log_likelihood(cases_outside, others_outside)
    together = log_likelihood(cases + cases_outside, others + others_outside)
    return np.where(is_notably_commoner(cases, others, cases_outside, others_outside), apart - together, 0)


def _splits(column: Column, values: Floats, is_case: Mask) -> ColumnSplits:
    def being(value: float) -> tuple[Condition, Condition]:
        return Condition(column, "is", value), Condition(column, "is not", value)

    ordered = np.sort(values[~np.isnan(values)])
    if column.measured and np.count_nonzero(np.diff(ordered)) > 1:
        cuts = _cuts(column, ordered)
        blanks = [being(np.nan)] if len(ordered) < len(values) else []
        return ColumnSplits(column, values, cuts, blanks, 2 * (len(cuts) + len(blanks)))

    categories, first_rows, category_of_row = np.unique(values, return_index=True, return_inverse=True)
    # Ties go by these rows' order, since a category's number depends on the test rows too.
    most_cases_first = np.lexsort((first_rows, -np.bincount(category_of_row, is_case)))
    tried = categories[most_cases_first[:_MOST_CATEGORIES]].tolist()
    if len(tried) == 2 and len(ordered) == len(values):
        either = Condition(column, "is", tried[0]), Condition(column, "is", tried[1])
        return ColumnSplits(column, values, [], [either], 2)
    return ColumnSplits(column, values, [], [being(value) for value in tried], 2 * len(categories))


def _cuts(column: Column, ordered: Floats) -> list[tuple[Condition, Condition]]:
    edges = np.unique(ordered)
    if len(edges) > _FEW_VALUES:
        edges = np.unique(ordered[np.round(_CUT_WINDOWS * (len(ordered) - 1)).astype(int)])
    lows, highs = edges[:-1], edges[1:]
    roundings = _round_dates(highs) if column.kind == "date" else _round_numbers(highs)
    # The last rounding is the value itself, so every window has one that fits.
    roundings = np.c_[roundings, highs]
    roundest = roundings[np.arange(len(highs)), np.argmax(roundings > lows[:, None], axis=1)]
    values = roundest.tolist()
    if column.kind == "number":
        values = [float(f"{value:.{_DIGITS}g}") for value in values]
    cuts = [(Condition(column, "under", value), Condition(column, "at least", value)) for value in values]

    smallest = float(ordered[0])
    n_smallest = np.searchsorted(ordered, smallest, side="right")
    if n_smallest >= _HEAP_SHARE * len(ordered):
        heap = Condition(column, "is", smallest), Condition(column, "over", smallest)
        return [heap, *(cut for cut in cuts if cut[0].value > ordered[n_smallest])]
    return cuts


def _round_numbers(values: Floats) -> Floats:
    """Each value rounded down in ever finer steps, as (values, steps)."""
    magnitudes = 10.0 ** np.ceil(np.log10(np.where(values == 0, 1, np.abs(values))))
    steps = magnitudes[:, None] * _ROUND_STEPS
    # Without the rounding, 0.3 would hold only two steps of 0.1.
    return np.floor(np.round(values[:, None] / steps, _DIGITS)) * steps


def _round_dates(days: Floats) -> Floats:
    """The start of each date's year, month, day and so on, as (dates, units)."""
    moments = np.floor(days * SECONDS_A_DAY).astype(np.int64).astype("datetime64[s]")
    starts = [moments.astype(f"datetime64[{unit}]").astype("datetime64[s]") for unit in _DATE_UNITS]
    return np.array(starts).astype(np.int64).T / SECONDS_A_DAY
