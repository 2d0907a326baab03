"""Finds the derived features that tell more than the columns do: parts of dates, and pairs of columns.

A rough additive model is fitted to the columns themselves. Candidates that explain much of what it leaves
are then added to it, one at a time. A candidate that explains nothing would only give the models noise.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import get_args

import numpy as np
from scipy.special import expit, logit

from ..arrays import Floats, Ints, subsample
from ..table.column import Column
from .features import Combination, DatePart, DatePartName, Feature, Inputs, Number, columns_of

_QUANTILES = np.array([0.5, 1, 2, 5, 10, 20, 35, 50, 65, 80, 90, 95, 98, 99, 99.5]) / 100
"""Bins narrow towards the ends, where a rare class often lives."""
_BLANK_BIN = len(_QUANTILES) + 1
_LEAST_GAIN = 40
"""In deviance. With 17 bins, chance gives this about once in a thousand candidates."""
_FEWEST_VALUES = 10
"""A column with no more values is a rating or a count, which trees combine well enough."""
_COLUMNS_PAIRED = 12
_DATES_PAIRED = 8
"""These two keep the candidates to a few hundred."""
_MOST_FEATURES = 8
_SHORTLIST = 60
"""Only the best candidates of one round can plausibly win the next."""
_MOST_CLASSES = 5
"""Each class is searched for separately, so only the largest few are."""
_CASES_SEARCHED = 3_000
_OTHERS_SEARCHED = 10_000
"""Sampling the two sides separately shifts all log-odds alike, and so changes no choice."""
_SHRINKAGE = 2
_LONGEST_STEP = 2
"""These two keep a bin of a few rows from reaching certainty."""
_OPERATIONS = (np.subtract, np.divide, np.multiply, np.add)


def find_derived_features(columns: Sequence[Column], inputs: Inputs, labels: Ints) -> list[Feature]:
    """`inputs` holds the number and date columns worth looking at."""
    features: list[Feature] = []
    # Classes are numbered from the largest down, and the largest is what the others are told from.
    for label in np.unique(labels)[1 : 1 + _MOST_CLASSES]:
        cases, others = np.flatnonzero(labels == label), np.flatnonzero(labels != label)
        rows = np.r_[
            cases[subsample(len(cases), _CASES_SEARCHED)], others[subsample(len(others), _OTHERS_SEARCHED)]
        ]
        sample = Inputs({column: values[rows] for column, values in inputs.values.items()}, len(rows))
        features += _select(columns, sample, (labels[rows] == label).astype(float))
    return list(dict.fromkeys(features))


def _select(columns: Sequence[Column], inputs: Inputs, is_case: Floats) -> list[Feature]:
    model = _AdditiveModel(is_case)
    column_bins = {column: _bins(Number(column).compute(inputs)) for column in inputs.values}
    strongest_first = sorted(column_bins, key=lambda column: -model.gain(column_bins[column]))
    for column in strongest_first[:_COLUMNS_PAIRED]:
        model.add(column_bins[column])

    candidates = _candidates(columns, inputs, strongest_first)
    bins = {candidate: _bins(candidate.compute(inputs)) for candidate in candidates}
    chosen: list[Feature] = []
    while candidates and len(chosen) < _MOST_FEATURES:
        gains = {candidate: model.gain(bins[candidate]) for candidate in candidates}
        best, *rest = sorted(candidates, key=lambda candidate: -gains[candidate])
        if gains[best] < _LEAST_GAIN:
            break
        chosen.append(best)
        model.add(bins[best])
        # One way of combining a pair is enough, but a date may have several telling parts.
        candidates = [
            candidate
            for candidate in rest[:_SHORTLIST]
            if isinstance(candidate, DatePart) or columns_of(candidate) != columns_of(best)
        ]
    return chosen


def _candidates(columns: Sequence[Column], inputs: Inputs, strongest_first: list[int]) -> list[Feature]:
    dates = [column for column in strongest_first if columns[column].kind == "date"][:_DATES_PAIRED]
    numbers = [
        column
        for column in strongest_first
        if columns[column].kind == "number" and len(np.unique(inputs.values[column])) > _FEWEST_VALUES
    ][:_COLUMNS_PAIRED]
    candidates: list[Feature] = [DatePart(date, part) for date in dates for part in get_args(DatePartName)]
    candidates += [Combination(one, other, np.subtract) for one, other in combinations(sorted(dates), 2)]
    for one, other in combinations(sorted(numbers), 2):
        candidates += [Combination(one, other, operation) for operation in _OPERATIONS]
    return candidates


def _bins(values: Floats) -> Ints:
    is_blank = np.isnan(values)
    ordered = np.sort(values[~is_blank])
    bins = np.zeros(len(values), dtype=np.int8)
    if len(ordered):
        # For so few edges, counting those below is several times faster than a binary search.
        for edge in ordered[(_QUANTILES * len(ordered)).astype(int)]:
            bins += values > edge
    bins[is_blank] = _BLANK_BIN
    return bins.astype(np.intp)


class _AdditiveModel:
    """Logistic regression on binned features, fitted one feature at a time."""

    def __init__(self, is_case: Floats) -> None:
        self._is_case = is_case
        self._cases = np.flatnonzero(is_case)
        self._log_odds = np.full(len(is_case), logit(is_case.mean()))
        self._probabilities = expit(self._log_odds)

    def gain(self, bins: Ints) -> float:
        """About how far the deviance would fall with this feature: the G statistic of its bins."""
        rows = np.bincount(bins)
        observed = np.bincount(bins[self._cases], minlength=len(rows))
        expected = np.bincount(bins, self._probabilities)
        # Half a row more in every cell keeps the logarithms finite.
        from_cases = observed * np.log((observed + 0.5) / (expected + 0.5))
        from_others = (rows - observed) * np.log((rows - observed + 0.5) / (rows - expected + 0.5))
        return float(2 * (from_cases + from_others).sum())

    def add(self, bins: Ints) -> None:
        """Two steps of Newton's method, for each bin on its own."""
        for _ in range(2):
            gradient = np.bincount(bins, self._is_case - self._probabilities)
            hessian = np.bincount(bins, self._probabilities * (1 - self._probabilities))
            step = (gradient / (hessian + _SHRINKAGE)).clip(-_LONGEST_STEP, _LONGEST_STEP)
            self._log_odds += step[bins]
            self._probabilities = expit(self._log_odds)
