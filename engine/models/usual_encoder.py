"""The columns of the usual models.

They are prepared as an analyst's own tool would: one-hot categories, and numbers standardised, with the
median in blanks. There is no target encoding, no derived feature and no tuning.
"""

from collections.abc import Sequence
from dataclasses import replace

from ..arrays import NO_ROWS
from ..table.rows import Rows, is_wide
from .encoder import Encoder
from .features import Indicator, Number, commonest_values
from .scaling import Scale

MOST_CATEGORIES = 60
"""Of one column. Rarer ones get no feature, so that a column of names cannot make thousands."""
_MOST_FEATURES = 300
"""A wider table keeps the columns that separate the classes best, which bounds the time of every fit."""
_MOST_FEATURES_WHEN_WIDE = 100
"""Trees take several times longer over hundreds of measurements than over as many indicators."""


def fit_usual_encoder(rows: Rows, ranked_columns: Sequence[int]) -> Encoder:
    features: list[Number | Indicator] = []
    columns = []
    most_features = _MOST_FEATURES_WHEN_WIDE if is_wide(rows.columns) else _MOST_FEATURES
    for column in ranked_columns:
        of_column = _column_features(rows, column)
        if len(features) + len(of_column) > most_features:
            break
        features += of_column
        columns.append(column)
    scales = [_scale(rows, feature) for feature in features]
    return Encoder(features, scales, frozenset(), NO_ROWS, columns)


def _column_features(rows: Rows, column: int) -> list[Number | Indicator]:
    if rows.columns[column].measured:
        return [Number(column)]
    commonest = commonest_values(rows.values(column), MOST_CATEGORIES)
    return [Indicator(column, float(category)) for category in commonest]


def _scale(rows: Rows, feature: Number | Indicator) -> Scale | None:
    if isinstance(feature, Indicator):
        return None
    # A blank is filled, and gets no feature that marks it.
    return replace(Scale.fit(rows.values(feature.column)), has_blanks=False)
