"""Rows as points for neighbour searches. One standard deviation counts as much as a change of category."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, batches, subsample
from .column import Column
from .rows import Rows

_ROWS_FOR_SCALE = 200_000
"""More rows would hardly change a mean or a standard deviation."""
_AXES_A_CATEGORY = 12
"""Every axis slows the search, so a column with more categories shares this many between them."""
_FARTHEST = 1e4
"""In standard deviations. An absurd value must not overflow a squared distance."""
_CELLS_A_BATCH = 1_000_000
_FEWEST_ROWS_A_BATCH = 2_000
"""Each column of a batch has a fixed cost, which would dominate in a wide table."""


@dataclass(frozen=True)
class _NumberAxis:
    column: int
    mean: float
    deviation: float
    fill: float
    """What a blank counts as."""
    width = 1

    def encode(self, values: Floats) -> Floats:
        filled = np.where(np.isnan(values), self.fill, values)
        return ((filled - self.mean) / self.deviation).clip(-_FARTHEST, _FARTHEST)[:, None]


@dataclass(frozen=True)
class _BlankAxis:
    """For a column whose rows differ only in being filled or not."""

    column: int
    width = 1

    def encode(self, values: Floats) -> Floats:
        return np.isnan(values).astype(float)[:, None]


@dataclass(frozen=True, eq=False)
class _CategoryAxes:
    column: int
    points: Floats
    """A point for each category index. Unseen categories lie at the origin."""

    @property
    def width(self) -> int:
        return int(self.points.shape[1])

    def encode(self, values: Floats) -> Floats:
        return self.points[np.minimum(category_indices(values), len(self.points) - 1)]


@dataclass(frozen=True, eq=False)
class DistanceEncoder:
    axes: Sequence[_NumberAxis | _BlankAxis | _CategoryAxes]

    def points(self, rows: Rows) -> Floats:
        width = max(sum(axis.width for axis in self.axes), 1)
        points = np.zeros((len(rows), width), dtype=np.float32)
        for batch in batches(len(rows), max(_FEWEST_ROWS_A_BATCH, _CELLS_A_BATCH // width)):
            batch_rows, start = rows.take(batch), 0
            for axis in self.axes:
                points[batch, start : start + axis.width] = axis.encode(batch_rows.values(axis.column))
                start += axis.width
        return points


def fit_distance_encoder(rows: Rows) -> DistanceEncoder:
    sample = rows.take(subsample(len(rows), _ROWS_FOR_SCALE))
    axes = []
    for index, column in enumerate(sample.columns):
        values = sample.values(index)
        axis = _fit_number(index, values) if column.measured else _fit_categories(index, values)
        if axis:
            axes.append(axis)
    return DistanceEncoder(axes)


def distance_width(columns: Sequence[Column]) -> int:
    """About how many axes the points will have, for judging time and memory beforehand."""
    return sum(1 if column.measured else min(column.distinct, _AXES_A_CATEGORY) for column in columns)


def category_indices(values: Floats) -> Ints:
    """A category column's values as array indices, with blank as the category 0."""
    return np.nan_to_num(values, nan=-1).astype(np.int64) + 1


def _fit_number(column: int, values: Floats) -> _NumberAxis | _BlankAxis | None:
    filled = values[~np.isnan(values)]
    has_blanks = len(filled) < len(values)
    if not len(filled):
        return None
    if filled.min() == filled.max():
        return _BlankAxis(column) if has_blanks else None
    size = np.abs(filled).max()  # Dividing by it first keeps the squares in range.
    mean, deviation = (filled / size).mean() * size, (filled / size).std() * size
    return _NumberAxis(column, mean, deviation, fill=float(np.median(filled)) if has_blanks else mean)


def _fit_categories(column: int, values: Floats) -> _CategoryAxes | None:
    categories = np.unique(category_indices(values))
    if len(categories) < 2:
        return None
    seen_points = _points_one_apart(len(categories))
    points = np.zeros((categories.max() + 2, seen_points.shape[1]), dtype=np.float32)
    points[categories] = seen_points
    return _CategoryAxes(column, points)


def _points_one_apart(count: int) -> Floats:
    """Many categories get random corners of a cube, which are nearly so."""
    if count == 2:
        return np.array([[-0.5], [0.5]])
    if count <= _AXES_A_CATEGORY:
        return np.eye(count) / np.sqrt(2)
    corners = np.random.default_rng(0).choice([-1, 1], (count, _AXES_A_CATEGORY))
    return corners / np.sqrt(2 * _AXES_A_CATEGORY)
