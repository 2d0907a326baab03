"""Rows as points: scaled, encoded and with blanks filled. Nothing exported is ever rebuilt from this."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, batches, subsample
from .column import Column
from .rows import Rows

_ROWS_FOR_SCALE = 200_000
_AXES_A_CATEGORY = 12
_CATEGORIES_FOR_MODELS = 24
_FEWEST_FOR_MODELS = 5
_FARTHEST = 1e4
"""In standard deviations. An absurd value in a new row must not overflow anything."""


@dataclass(frozen=True, eq=False)
class Part:
    place: int
    width: int
    encode: Callable[[Floats], Floats]


@dataclass(frozen=True, eq=False)
class View:
    parts: list[Part]

    @property
    def width(self) -> int:
        return sum(part.width for part in self.parts)

    @property
    def owners(self) -> Floats:
        """The column that each axis comes from."""
        return np.repeat([part.place for part in self.parts], [part.width for part in self.parts])

    def points(self, rows: Rows) -> Floats:
        points = np.zeros((len(rows), max(self.width, 1)), dtype=np.float32)
        for piece in batches(len(rows), max(2_000, 1_000_000 // points.shape[1])):
            some, start = rows.take(piece), 0
            for part in self.parts:
                points[piece, start : start + part.width] = part.encode(some.values(part.place))
                start += part.width
        return points


def distance_view(rows: Rows) -> View:
    """One standard deviation counts as much as a change of category, whatever the units."""
    return _fit(rows, mark_blanks=False, category_axes=_distance_axes)


def distance_width(columns: Sequence[Column]) -> int:
    """About how many axes the distance view will have, for judging time and memory beforehand."""
    return sum(1 if column.measured else min(column.distinct, _AXES_A_CATEGORY) for column in columns)


def model_view(rows: Rows) -> View:
    return _fit(rows, mark_blanks=True, category_axes=_model_axes)


def _fit(rows: Rows, mark_blanks: bool, category_axes: Callable[[Ints], Floats]) -> View:
    rows = rows.take(subsample(len(rows), _ROWS_FOR_SCALE))
    parts = []
    for place, column in enumerate(rows.columns):
        values = rows.values(place)
        if column.measured:
            parts += _number_parts(place, values, mark_blanks)
        else:
            known, counts = np.unique(np.nan_to_num(values, nan=-1), return_counts=True)
            if len(known) > 1 and (axes := category_axes(counts)).shape[1]:
                parts.append(_category_part(place, known, axes))
    return View(parts)


def _number_parts(place: int, values: Floats, mark_blanks: bool) -> list[Part]:
    filled = values[~np.isnan(values)]
    parts = []
    if len(filled) and filled.min() < filled.max():
        size = np.abs(filled).max()
        mean, deviation = (filled / size).mean() * size, (filled / size).std() * size
        usual = np.median(filled) if len(filled) < len(values) else mean

        def scaled(values: Floats) -> Floats:
            return ((np.where(np.isnan(values), usual, values) - mean) / deviation).clip(
                -_FARTHEST, _FARTHEST
            )[:, None]

        parts.append(Part(place, 1, scaled))
    if 0 < len(filled) < len(values) and (mark_blanks or not parts):
        parts.append(Part(place, 1, lambda values: np.isnan(values)[:, None]))
    return parts


def _category_part(place: int, known: Floats, axes: Floats) -> Part:
    # Categories are whole numbers from -1 (blank) up. The last entry stands for every unseen one.
    lookup = np.full(int(known.max()) + 3, len(known))
    lookup[known.astype(int) + 1] = np.arange(len(known))
    axes = np.vstack([axes, np.zeros(axes.shape[1])]).astype(np.float32)

    def encode(values: Floats) -> Floats:
        return axes[lookup[np.minimum(np.nan_to_num(values, nan=-1).astype(int) + 1, len(lookup) - 1)]]

    return Part(place, axes.shape[1], encode)


def _distance_axes(counts: Ints) -> Floats:
    """Points one apart, a point a category. Many categories get random corners, which are nearly so."""
    if len(counts) == 2:
        return np.array([[-0.5], [0.5]])
    if len(counts) <= _AXES_A_CATEGORY:
        return np.eye(len(counts)) / np.sqrt(2)
    corners = np.random.default_rng(0).choice([-1, 1], (len(counts), _AXES_A_CATEGORY))
    return corners / np.sqrt(2 * _AXES_A_CATEGORY)


def _model_axes(counts: Ints) -> Floats:
    """A 0/1 axis for each frequent category. The infrequent ones share the origin."""
    frequent = np.argsort(-counts, kind="stable")[:_CATEGORIES_FOR_MODELS]
    frequent = frequent[counts[frequent] >= min(_FEWEST_FOR_MODELS, counts.sum() / 20)]
    frequent = frequent[:1] if len(counts) == 2 else frequent
    axes = np.zeros((len(counts), len(frequent)))
    axes[frequent, np.arange(len(frequent))] = 1
    return axes


def category_indices(values: Floats) -> Ints:
    """A category column's values as array indices, with blank as the category 0."""
    return np.nan_to_num(values, nan=-1).astype(np.int64) + 1
