"""Some rows of a table as values, which is all that samplers and models see."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from .column import Column


@dataclass(frozen=True, eq=False)
class Rows:
    """The predictors' values and the classes of some rows, real or made. This is all that learning sees."""

    columns: Sequence[Column]
    labels: Ints
    real: Ints
    """Places in the table. These rows come first."""
    made: Floats | None = None
    """Values of the rows that follow them, as (columns, rows)."""

    def __len__(self) -> int:
        return len(self.labels)

    def values(self, place: int) -> Floats:
        real = self.columns[place].values(self.real)
        return real if self.made is None else np.r_[real, self.made[place]]

    def matrix(self) -> Floats:
        values = np.empty((len(self.columns), len(self)))
        for place in range(len(self.columns)):
            values[place] = self.values(place)
        return values

    def take(self, rows: Ints | slice) -> "Rows":
        """With made rows, `rows` must be in ascending order."""
        if self.made is None:
            return Rows(self.columns, self.labels[rows], self.real[rows])
        places = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        real = places < len(self.real)
        made = self.made[:, places[~real] - len(self.real)]
        return Rows(self.columns, self.labels[places], self.real[places[real]], made)
