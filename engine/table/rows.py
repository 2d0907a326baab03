"""Some rows of a table as values, which is all that samplers and models see."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, batches
from ..caching import cached_property
from .column import Column

_CELLS_A_BLOCK = 100_000
"""Enough to hide the cost of a call to numpy, and few enough to stay in the processor's cache."""
_MOST_NARROW_COLUMNS = 100
_MOST_CELLS_HELD = 10_000_000


def is_wide(columns: Sequence[Column]) -> bool:
    """Whether so many that whatever each fold does for each column would take most of a job's time."""
    return len(columns) > _MOST_NARROW_COLUMNS


class WideColumns(list[Column]):
    """Columns that also hold their values as one matrix, from which a fold's rows are quick to take."""

    @cached_property
    def values(self) -> Floats:
        return np.array([column.values() for column in self])

    @staticmethod
    def if_worthwhile(columns: list[Column]) -> list[Column]:
        is_worthwhile = is_wide(columns) and len(columns) * len(columns[0].cells) <= _MOST_CELLS_HELD
        return WideColumns(columns) if is_worthwhile else columns


@dataclass(frozen=True, eq=False)
class Rows:
    """The predictors' values and the classes of some rows, real or made: the field's X and y."""

    columns: Sequence[Column]
    labels: Ints
    real: Ints
    """Row indices in the table. These rows come first."""
    made: Floats | None = None
    """Values of the rows that follow them, as (columns, rows)."""

    def __len__(self) -> int:
        return len(self.labels)

    def values(self, column: int) -> Floats:
        real_values = self.columns[column].values(self.real)
        return real_values if self.made is None else np.concatenate([real_values, self.made[column]])

    def matrix(self, columns: Sequence[int] | None = None) -> Floats:
        """The values of these columns, or of all, as (columns, rows)."""
        columns = range(len(self.columns)) if columns is None else columns
        values = np.empty((len(columns), len(self)))
        if isinstance(self.columns, WideColumns):
            values[:, : len(self.real)] = self.columns.values[columns].take(self.real, axis=1)
        elif len(self.real):
            for real_values, column in zip(values[:, : len(self.real)], columns, strict=True):
                real_values[:] = self.columns[column].values(self.real)
        if self.made is not None:
            values[:, len(self.real) :] = self.made[columns]
        return values

    def blocks(self, columns: Ints) -> Iterator[tuple[Ints, Floats]]:
        """Some of these columns at a time, with their matrix. A short table is slow to work on by column."""
        for batch in batches(len(columns), _CELLS_A_BLOCK // max(len(self), 1)):
            yield columns[batch], self.matrix(columns[batch].tolist())

    def take(self, rows: Ints | slice) -> "Rows":
        """With made rows, `rows` must be in ascending order."""
        if self.made is None:
            return Rows(self.columns, self.labels[rows], self.real[rows])
        indices = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        is_real = indices < len(self.real)
        made = self.made.take(indices[~is_real] - len(self.real), axis=1)
        return Rows(self.columns, self.labels[indices], self.real[indices[is_real]], made)
