"""The features that an encoder makes of the predictors. Each gives one number a row, with NaN for a blank."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import logit

from ..arrays import Floats, Ints, Mask, safe_divide
from ..synthesis import calendar
from ..table.distances import category_indices

DatePartName = Literal["weekday", "day", "month", "hour"]
_CALENDAR_PARTS = {"weekday": calendar.weekday, "day": calendar.day_of_month, "month": calendar.month}


@dataclass(frozen=True, eq=False)
class Inputs:
    """What features are computed from."""

    values: dict[int, Floats]
    """By the index of the predictor."""
    n_rows: int
    folds: Ints | None = None
    """For rows that a model will learn from, each one's fold of the cross-fitting. None for new rows."""


@dataclass(frozen=True)
class Number:
    column: int

    def compute(self, inputs: Inputs) -> Floats:
        return inputs.values[self.column]


@dataclass(frozen=True)
class Indicator:
    """One column of a one-hot encoding."""

    column: int
    value: float
    """NaN marks the blanks."""

    def compute(self, inputs: Inputs) -> Floats:
        values = inputs.values[self.column]
        matches: Mask = np.isnan(values) if np.isnan(self.value) else values == self.value
        return matches.astype(float)


@dataclass(frozen=True, eq=False)
class TargetEncoding:
    """How much likelier one class is in a row's category than overall, in log-odds.

    A training row's own label must not reach its feature, or the model would trust the feature too far. So
    it takes the value learned without its fold, and a row made from it takes the same.
    """

    column: int
    log_odds: Floats
    """As (folds + 1, categories + 1). The last row is from all folds, and the last column is for the unseen."""

    def compute(self, inputs: Inputs) -> Floats:
        categories = np.minimum(category_indices(inputs.values[self.column]), self.log_odds.shape[1] - 1)
        return self.log_odds[-1 if inputs.folds is None else inputs.folds, categories]


@dataclass(frozen=True)
class DatePart:
    column: int
    part: DatePartName

    def compute(self, inputs: Inputs) -> Floats:
        days = inputs.values[self.column]
        if self.part == "hour":
            return days % 1 * 24
        return _CALENDAR_PARTS[self.part](days)


@dataclass(frozen=True)
class Combination:
    """The difference, ratio, product or sum of two columns, which trees can only approach in many steps."""

    column: int
    other: int
    operation: np.ufunc

    def compute(self, inputs: Inputs) -> Floats:
        # Dividing by zero gives an infinity, which has a rank like any number, or else a blank.
        with np.errstate(all="ignore"):
            return self.operation(inputs.values[self.column], inputs.values[self.other])


Feature = Number | Indicator | TargetEncoding | DatePart | Combination


def commonest_values(values: Floats, limit: int) -> Floats:
    """The commonest first. Blanks count as one value."""
    distinct, counts = np.unique(values, return_counts=True)
    return distinct[np.argsort(-counts, kind="stable")[:limit]]


def columns_of(feature: Feature) -> tuple[int, ...]:
    return (feature.column, feature.other) if isinstance(feature, Combination) else (feature.column,)


def fit_target_encodings(
    column: int, values: Floats, labels: Ints, folds: Ints, smoothing: float
) -> list[TargetEncoding]:
    """One for each class, or a single one for two classes."""
    categories = category_indices(values)
    classes, class_of_row = np.unique(labels, return_inverse=True)
    shape = (folds.max() + 1, categories.max() + 2, len(classes))
    cells = np.ravel_multi_index((folds, categories, class_of_row), shape)
    in_fold = np.bincount(cells, minlength=np.prod(shape)).reshape(shape)
    # Rows by category and class: without each fold in turn, and then with all.
    counts = in_fold.sum(axis=0) - np.concatenate([in_fold, np.zeros_like(in_fold[:1])])

    class_sizes = counts.sum(axis=1, keepdims=True)
    shares = safe_divide(class_sizes, class_sizes.sum(axis=2, keepdims=True))
    overall = shares[-1]
    smoothed = (counts + smoothing * shares) / (counts.sum(axis=2, keepdims=True) + smoothing)
    rates = np.where((shares > 0) & (shares < 1), smoothed, overall)
    log_odds = logit(rates) - logit(overall)
    encoded = [1] if len(classes) == 2 else range(len(classes))
    return [TargetEncoding(column, log_odds[:, :, index].copy()) for index in encoded]
