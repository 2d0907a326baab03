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


@dataclass(frozen=True, eq=False)
class _NumberAxes:
    """One for each of some columns. The other fields are laid out as (columns, 1)."""

    columns: Ints
    means: Floats
    deviations: Floats
    fills: Floats
    """What a blank counts as."""

    @property
    def width(self) -> int:
        return len(self.columns)

    def encode(self, values: Floats) -> Floats:
        filled = np.where(np.isnan(values), self.fills, values)
        return ((filled - self.means) / self.deviations).clip(-_FARTHEST, _FARTHEST).T


@dataclass(frozen=True, eq=False)
class _BlankAxes:
    """For columns whose rows differ only in being filled or not."""

    columns: Ints

    @property
    def width(self) -> int:
        return len(self.columns)

    def encode(self, values: Floats) -> Floats:
        return np.isnan(values).astype(float).T


@dataclass(frozen=True, eq=False)
class _CategoryAxes:
    """For columns that have equally many categories."""

    columns: Ints
    point_indices: Ints
    """As (columns, category indices): each category's line of `points`."""
    points: Floats
    """The last is the origin, where unseen categories lie."""

    @property
    def width(self) -> int:
        return len(self.columns) * self.points.shape[1]

    def encode(self, values: Floats) -> Floats:
        categories = np.minimum(category_indices(values), self.point_indices.shape[1] - 1)
        point_indices = np.take_along_axis(self.point_indices, categories, axis=1)
        return self.points.take(point_indices.T, axis=0).reshape(values.shape[1], self.width)


_Axes = _NumberAxes | _BlankAxes | _CategoryAxes


@dataclass(frozen=True, eq=False)
class DistanceEncoder:
    axes: Sequence[_Axes]

    def points(self, rows: Rows) -> Floats:
        width = max(sum(axes.width for axes in self.axes), 1)
        points = np.zeros((len(rows), width), dtype=np.float32)
        for batch in batches(len(rows), max(_FEWEST_ROWS_A_BATCH, _CELLS_A_BATCH // width)):
            batch_rows, start = rows.take(batch), 0
            for axes in self.axes:
                points[batch, start : start + axes.width] = axes.encode(
                    batch_rows.matrix(axes.columns.tolist())
                )
                start += axes.width
        return points


def fit_distance_encoder(rows: Rows) -> DistanceEncoder:
    sample = rows.take(subsample(len(rows), _ROWS_FOR_SCALE))
    is_measured = np.array([column.measured for column in rows.columns], dtype=bool)
    axes: list[_Axes] = []
    for columns, block in sample.blocks(np.flatnonzero(is_measured)):
        axes += _fit_numbers(columns, block)
    for columns, block in sample.blocks(np.flatnonzero(~is_measured)):
        axes += _fit_categories(columns, block)
    return DistanceEncoder([each for each in axes if each.width])


def distance_width(columns: Sequence[Column]) -> int:
    """About how many axes the points will have, for judging time and memory beforehand."""
    return sum(1 if column.measured else min(column.distinct, _AXES_A_CATEGORY) for column in columns)


def category_indices(values: Floats) -> Ints:
    """A category column's values as array indices, with blank as the category 0."""
    return np.fmax(values, -1).astype(np.int64) + 1


def _fit_numbers(columns: Ints, values: Floats) -> list[_Axes]:
    lows, highs = np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    has_blanks = np.isnan(values.min(axis=1))
    blank_axes = _BlankAxes(columns[(lows == highs) & has_blanks])
    varies = lows < highs
    values, has_blanks = values[varies], has_blanks[varies]

    sizes = np.maximum(-lows, highs)[varies, None]  # Dividing by them first keeps the squares in range.
    is_filled = ~np.isnan(values)
    means = (values / sizes).mean(axis=1, where=is_filled, keepdims=True) * sizes
    deviations = (values / sizes).std(axis=1, where=is_filled, keepdims=True) * sizes
    # Blanks sort last, so the median is the mean of these two places.
    counts = is_filled[has_blanks].sum(axis=1, keepdims=True)
    middles = np.take_along_axis(np.sort(values[has_blanks]), np.hstack([counts - 1, counts]) // 2, axis=1)
    fills = means.copy()
    fills[has_blanks] = middles.mean(axis=1, keepdims=True)
    return [_NumberAxes(columns[varies], means, deviations, fills), blank_axes]


def _fit_categories(columns: Ints, values: Floats) -> list[_Axes]:
    categories = category_indices(values)
    is_seen = np.zeros((len(columns), categories.max() + 2), dtype=bool)
    np.put_along_axis(is_seen, categories, True, axis=1)
    counts = is_seen.sum(axis=1)
    point_indices = np.where(is_seen, is_seen.cumsum(axis=1) - 1, counts[:, None])
    axes: list[_Axes] = []
    for count in np.unique(counts[counts > 1]).tolist():
        points = np.pad(_points_one_apart(count), [(0, 1), (0, 0)]).astype(np.float32)
        axes.append(_CategoryAxes(columns[counts == count], point_indices[counts == count], points))
    return axes


def _points_one_apart(count: int) -> Floats:
    """Many categories get random corners of a cube, which are nearly so."""
    if count == 2:
        return np.array([[-0.5], [0.5]])
    if count <= _AXES_A_CATEGORY:
        return np.eye(count) / np.sqrt(2)
    corners = np.random.default_rng(0).choice([-1, 1], (count, _AXES_A_CATEGORY))
    return corners / np.sqrt(2 * _AXES_A_CATEGORY)
