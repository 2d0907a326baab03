"""Tells whether two columns measure the same sort of thing, so that an order between them means something."""

import numpy as np

from ..arrays import Floats
from ..table import naming
from ..table.column import Column

_DIMENSIONS = (
    {"age", "year", "years", "yrs", "month", "months", "weeks", "days", "hours", "minutes", "tenure",
     "duration", "experience"},
    {"num", "count", "qty", "quantity", "visits", "children", "calls"},
    {"amount", "amt", "mnt", "price", "income", "salary", "balance", "cost", "revenue", "spend", "charges",
     "fee", "debt", "loan", "paid", "billed", "premium"},
    {"rate", "ratio", "percent", "pct", "share", "score", "rating"},
)  # fmt: skip
"""Words for times, counts, money and proportions."""
_CLOSEST_QUANTILE = 0.95
_MIN_CLOSENESS = 0.3
"""Where names do not tell, the lower column must reach this share of the upper in its closest rows."""


def measure_alike(lower: Column, upper: Column, lower_values: Floats, upper_values: Floats) -> bool:
    """The values have no blanks."""
    if lower.kind == "date":
        return True
    lower_dimensions, upper_dimensions = _dimensions(lower), _dimensions(upper)
    if lower_dimensions and upper_dimensions:
        return not lower_dimensions.isdisjoint(upper_dimensions)
    if lower_values.min() < 0 <= upper_values.min() and (lower_dimensions or upper_dimensions):
        return False
    is_positive = upper_values > 0
    if not is_positive.any():
        return True
    shares = lower_values[is_positive] / upper_values[is_positive]
    return bool(np.quantile(shares, _CLOSEST_QUANTILE) >= _MIN_CLOSENESS)


def _dimensions(column: Column) -> set[int]:
    return {index for index, vocabulary in enumerate(_DIMENSIONS) if naming.mentions(column.name, vocabulary)}
