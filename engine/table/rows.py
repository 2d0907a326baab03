"""Some rows of a table as values, which is all that samplers and models see."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from .column import Column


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
        return real_values if self.made is None else np.r_[real_values, self.made[column]]

    def matrix(self) -> Floats:
        """All values, as (columns, rows)."""
        values = np.empty((len(self.columns), len(self)))
        for column in range(len(self.columns)):
            values[column] = self.values(column)
        return values

    def take(self, rows: Ints | slice) -> "Rows":
        """With made rows, `rows` must be in ascending order."""
        if self.made is None:
            return Rows(self.columns, self.labels[rows], self.real[rows])
        indices = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        is_real = indices < len(self.real)
        made = self.made[:, indices[~is_real] - len(self.real)]
        return Rows(self.columns, self.labels[indices], self.real[indices[is_real]], made)
