"""Rows as a design matrix. An encoder is fitted on original rows alone, and then serves any others.

Models with and without rebalancing share one, so that only their rows differ.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats, Ints, batches, subsample, subsample_by_class
from ..table.rows import Rows
from .derived import find_derived_features
from .features import (
    Combination,
    Feature,
    Indicator,
    Inputs,
    Number,
    TargetEncoding,
    columns_of,
    fit_target_encodings,
)
from .folds import draw_folds
from .scaling import Scale
from .screening import changes_over_time, class_separations, count_discoveries, strongest_columns

Form = Literal["standardised", "binned", "normal scores", "splines"]
"""How a classifier takes its features."""

_MOST_INDICATORS = 24
"""For one column. Its other categories reach the model through the target encoding."""
_INDICATORS_FOR_BOOSTING = 12
"""With more categories, one split on their target encoding does what takes many on indicators."""
_CROSS_FITTING_FOLDS = 5
_SMOOTHING = 10.0
"""A category of this many rows is put halfway between its own rate and the overall one."""
_MOST_FEATURES = 300
"""A wider table keeps those that separate the classes best, which bounds the time of every fit."""
_ROWS_A_FEATURE = 3
_FEWEST_FEATURES = 60
"""A short table keeps more than these allow only if they beat chance. Noise would drown the few that count."""
_KEPT_A_DISCOVERY = 2
"""Where many features beat chance, about as many more are real and just fail to."""
_ROWS_FOR_SCREENING = 10_000
_CELLS_SCREENED_AT_ONCE = 100_000
_ROWS_FOR_SCALES = 50_000
"""More rows would hardly move a quantile."""
_ROWS_A_BLOCK = 2_500
"""Turning columns into rows is several times faster in blocks that stay in the processor's cache."""
_KNOTS = (-1.0, 0.0, 1.0)
"""In normal scores. A linear spline may bend at each."""
_FEWEST_EDGES_FOR_KNOTS = 6


@dataclass(frozen=True, eq=False)
class Encoder:
    features: Sequence[Feature]
    scales: Sequence[Scale | None]
    """None for an indicator, which is 0 or 1 in every form."""
    replaced_for_boosting: frozenset[int]
    """The columns whose indicators the binned form leaves out."""
    cross_fitting_folds: Ints
    """Of the rows that it was fitted on."""
    ranked_columns: Sequence[int]
    """The predictors that it uses, those that separate the classes best first."""

    @staticmethod
    def fit(rows: Rows, groups: Ints, derive: bool) -> "Encoder":
        """`derive` adds parts of dates and pairs of columns, where they tell more about the class."""
        folds = draw_folds(rows.labels, groups, _CROSS_FITTING_FOLDS, np.random.default_rng(0))
        features: list[Feature] = []
        screened = subsample_by_class(rows.labels, _ROWS_FOR_SCREENING)
        most_indicators = _INDICATORS_FOR_BOOSTING if derive else _MOST_INDICATORS
        columns = strongest_columns(rows.take(screened), _MOST_FEATURES, most_indicators)
        for column in columns:
            features += _column_features(rows, column, folds, most_indicators)
        # The columns that were dropped would have had about as many features each.
        n_tried = len(features) * len(rows.columns) / max(len(columns), 1)
        features, ranked_columns = _screen(features, rows.take(screened), folds[screened], n_tried, derive)
        if derive:
            features += _derived_features(rows, features)
        features = _without_idle_dates(features, rows.take(screened), derive)

        sample = subsample(len(rows), _ROWS_FOR_SCALES)
        inputs = _inputs(rows.take(sample), features, folds[sample])
        scales = [
            None if isinstance(feature, Indicator) else Scale.fit(feature.compute(inputs))
            for feature in features
        ]
        ranked_columns += [column for column in inputs.values if column not in ranked_columns]
        replaced = frozenset(feature.column for feature in features if isinstance(feature, TargetEncoding))
        return Encoder(features, scales, replaced if derive else frozenset(), folds, ranked_columns)

    def inputs(self, rows: Rows, first_parents: Ints | None = None) -> Inputs:
        """For rows to learn from, `first_parents` says which fitted row each one is, or was made from."""
        folds = None if first_parents is None else self.cross_fitting_folds[first_parents]
        return _inputs(rows, self.features, folds)

    def transform(self, inputs: Inputs, forms: Sequence[Form]) -> dict[Form, Floats]:
        """A matrix of (rows, features) in each form."""
        columns: dict[Form, list[Floats | Ints]] = {form: [] for form in forms}
        for feature, scale in zip(self.features, self.scales, strict=True):
            values = feature.compute(inputs)
            if scale is None:
                for form in forms:
                    if form != "binned" or feature.column not in self.replaced_for_boosting:
                        columns[form].append(values)
                continue
            for form, encoded in _scaled(values, scale, forms).items():
                columns[form] += encoded
        return {form: _as_matrix(columns[form], inputs.n_rows) for form in forms}


def _inputs(rows: Rows, features: Sequence[Feature], folds: Ints | None) -> Inputs:
    used = dict.fromkeys(column for feature in features for column in columns_of(feature))
    return Inputs({column: rows.values(column) for column in used}, len(rows), folds)


def _column_features(rows: Rows, column: int, folds: Ints, most_indicators: int) -> list[Feature]:
    """With more categories than `most_indicators`, the column also gets a target encoding."""
    values = rows.values(column)
    if rows.columns[column].measured:
        is_blank = np.isnan(values)
        is_constant = is_blank.all() or (not is_blank.any() and values.min() == values.max())
        return [] if is_constant else [Number(column)]

    categories, counts = np.unique(values, return_counts=True)
    if len(categories) <= 2:
        return [Indicator(column, float(category)) for category in categories[1:]]
    commonest = categories[np.argsort(-counts, kind="stable")[:_MOST_INDICATORS]]
    features: list[Feature] = [Indicator(column, float(category)) for category in commonest]
    if len(categories) > most_indicators:
        features += fit_target_encodings(column, values, rows.labels, folds, _SMOOTHING)
    return features


def _screen(
    features: list[Feature], rows: Rows, folds: Ints, n_tried: float, derive: bool
) -> tuple[list[Feature], list[int]]:
    """The features that are kept, in their order, and their columns from the strongest down."""
    separations = np.zeros(len(features))
    for batch in batches(len(features), _CELLS_SCREENED_AT_ONCE // len(rows)):
        inputs = _inputs(rows, features[batch], folds)
        values = np.array([feature.compute(inputs) for feature in features[batch]])
        separations[batch] = class_separations(values, rows.labels)
    count = _MOST_FEATURES
    # A named model stands for the user's own, so it loses features only where it must.
    if derive or n_tried > _MOST_FEATURES:
        affordable = max(_FEWEST_FEATURES, len(rows) // _ROWS_A_FEATURE)
        promising = _KEPT_A_DISCOVERY * count_discoveries(separations, rows.labels, n_tried)
        count = min(count, max(affordable, promising))
    strongest = np.argsort(-separations, kind="stable")[:count]
    ranked_columns = list(dict.fromkeys(features[index].column for index in strongest))
    return [features[index] for index in np.sort(strongest)], ranked_columns


def _derived_features(rows: Rows, features: Sequence[Feature]) -> list[Feature]:
    numbers = [feature for feature in features if isinstance(feature, Number)]
    return find_derived_features(rows.columns, _inputs(rows, numbers, None), rows.labels)


def _without_idle_dates(features: list[Feature], rows: Rows, derive: bool) -> list[Feature]:
    """Rows to score are later than all of these, so every one would share the luck of the last few days.

    A date therefore stays only if it tells something. What was derived from it stays in any case.
    """
    dates = [
        each for each in features if isinstance(each, Number) and rows.columns[each.column].kind == "date"
    ]
    idle = {date.column for date in dates if not changes_over_time(rows.values(date.column), rows.labels)}
    if idle and len(dates) > 1 and not derive:
        # A model that is not given a telling gap between two dates needs both to find it.
        gaps = [each for each in _derived_features(rows, dates) if isinstance(each, Combination)]
        idle -= {column for gap in gaps for column in columns_of(gap)}
    return [each for each in features if not (isinstance(each, Number) and each.column in idle)]


def _scaled(values: Floats, scale: Scale, forms: Sequence[Form]) -> dict[Form, list[Floats | Ints]]:
    blank_marks = [np.isnan(values).astype(float)] if scale.has_blanks else []
    encoded: dict[Form, list[Floats | Ints]] = {}
    if "standardised" in forms:
        encoded["standardised"] = [scale.standardised(values), *blank_marks]
    if any(form != "standardised" for form in forms):
        bins = scale.bins(values)
        scores = scale.bin_scores.astype(np.float32)[bins]
        encoded["binned"] = [bins]
        encoded["normal scores"] = [scores, *blank_marks]
        if "splines" in forms:
            knots = _KNOTS if len(scale.edges) >= _FEWEST_EDGES_FOR_KNOTS else ()
            # Each hinge is zero on the side of the median, so that most rows leave it unused.
            hinges = [
                np.minimum(scores - knot, 0) if knot < 0 else np.maximum(scores - knot, 0) for knot in knots
            ]
            encoded["splines"] = [scores, *hinges, *blank_marks]
    return {form: encoded[form] for form in forms}


def _as_matrix(columns: list[Floats | Ints], n_rows: int) -> Floats:
    """With no feature at all there is one column of zeros, since classifiers refuse an empty matrix."""
    if not columns:
        return np.zeros((n_rows, 1), dtype=np.float32)
    matrix = np.empty((n_rows, len(columns)), dtype=np.float32)
    for block in batches(n_rows, _ROWS_A_BLOCK):
        matrix[block] = np.array([column[block] for column in columns], dtype=np.float32).T
    return matrix
