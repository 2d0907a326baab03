"""What is said of all the scored rows together. The totals of a large file's blocks add up."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..table.column import category_key
from ..table.table import Table


@dataclass(frozen=True, eq=False)
class Totals:
    predicted: Ints
    """The rows predicted to be of each class."""
    expected: Floats
    """The sum of each class's probabilities."""
    n_learned: int
    only_outcome: str | None
    """The target's value, if every row has the same one."""

    @property
    def n_rows(self) -> int:
        return int(self.predicted.sum())

    def __add__(self, other: "Totals") -> "Totals":
        return Totals(
            self.predicted + other.predicted,
            self.expected + other.expected,
            self.n_learned + other.n_learned,
            self.only_outcome if self.only_outcome == other.only_outcome else None,
        )


def only_value(table: Table, name: str) -> str | None:
    index = table.find(name)
    if index is None:
        return None
    column = table.columns[index]
    if column.blanks or column.distinct != 1:
        return None
    return category_key(column.label(float(np.nanmax(column.by_level))))
