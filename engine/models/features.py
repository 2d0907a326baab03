"""The features that an encoder makes of the predictors. Each gives one number a row, with NaN for a blank."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..table.distances import category_indices

DatePartName = Literal["weekday", "day", "month", "hour"]
_THURSDAY = 3
"""The weekday of 1 January 1970, counting from Monday."""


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
        if self.part == "weekday":
            return (np.floor(days) + _THURSDAY) % 7
        dates = np.floor(np.nan_to_num(days)).astype("datetime64[D]")
        months = dates.astype("datetime64[M]")
        counted = months.astype(int) % 12 if self.part == "month" else (dates - months).astype(int)
        return np.where(np.isnan(days), np.nan, counted)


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


def columns_of(feature: Feature) -> tuple[int, ...]:
    return (feature.column, feature.other) if isinstance(feature, Combination) else (feature.column,)


def fit_target_encodings(
    column: int, values: Floats, labels: Ints, folds: Ints, smoothing: float
) -> list[TargetEncoding]:
    """One for each class, or a single one for two classes."""
    from scipy.special import logit
    from sklearn.preprocessing import TargetEncoder

    categories = category_indices(values)
    every_category = np.arange(categories.max() + 2)
    classes = np.unique(labels)
    encodings = []
    for label in classes[1:] if len(classes) == 2 else classes:
        is_member = (labels == label).astype(float)
        overall = is_member.mean()
        # TargetEncoder's own cross-fitting cannot be applied to resampled rows, so there is one a fold.
        subsets = [folds != fold for fold in range(folds.max() + 1)] + [np.ones(len(folds), dtype=bool)]
        rates = np.full((len(subsets), len(every_category)), overall)
        for index, subset in enumerate(subsets):
            if is_member[subset].any() and not is_member[subset].all():
                encoder = TargetEncoder([every_category], target_type="continuous", smooth=smoothing)
                rates[index] = encoder.fit(categories[subset, None], is_member[subset]).encodings_[0]
        encodings.append(TargetEncoding(column, logit(rates) - logit(overall)))
    return encodings
