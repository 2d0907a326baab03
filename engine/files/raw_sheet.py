"""Everything on a sheet or in a text file, before the table is found in it."""

from dataclasses import dataclass, field, replace
from typing import NamedTuple

import numpy as np

from ..arrays import Ints
from ..caching import cached_property
from ..table.cells import Cells
from .hidden import Hidden


class Merge(NamedTuple):
    """A block of merged cells, by its first and last row and column in the raw sheet."""

    top: int
    bottom: int
    left: int
    right: int

    def covers_row(self, row: int) -> bool:
        return self.top <= row <= self.bottom


@dataclass(frozen=True, eq=False)
class RawSheet:
    columns: list[Cells]
    first_column: int = 0
    """How many empty columns of a workbook's sheet stand before `columns`."""
    merges: list[Merge] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    body_notes: list[str] = field(default_factory=list)
    """Those on single rows of data."""
    ragged_rows: list[int] = field(default_factory=list)
    """For a text file, the rows that have more or fewer fields than most."""
    hidden: Hidden = field(default_factory=Hidden)
    other_sheets: dict[str, list[list[str]]] = field(default_factory=dict)
    """The top rows of each sheet that was passed over."""

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0

    @cached_property
    def filled_counts(self) -> Ints:
        """The number of filled cells in each row."""
        counts = np.zeros(self.height, dtype=np.int32)
        for cells in self.columns:
            counts += ~cells.empty[cells.codes] if cells.empty.any() else 1
        return counts

    @cached_property
    def used_columns(self) -> list[int]:
        return [index for index, cells in enumerate(self.columns) if not cells.empty.all()]

    @cached_property
    def used_rows(self) -> Ints:
        """The rows with a filled cell, and those that are merged with such a row above."""
        used = self.filled_counts > 0
        for merge in self.merges:
            if merge.top < self.height and used[merge.top]:
                used[merge.top : merge.bottom + 1] = True
        return np.flatnonzero(used)

    def texts_in(self, row: int) -> list[str]:
        return [cells.texts[int(cells.codes[row])].as_py().strip() for cells in self.columns]

    def narrowed(self, columns: range) -> "RawSheet":
        """The sheet with only those columns."""
        if len(columns) == len(self.columns):
            return self
        start = columns.start
        merges = [
            merge._replace(left=merge.left - start, right=merge.right - start)
            for merge in self.merges
            if merge.left in columns
        ]
        kept = self.columns[start : columns.stop]
        return replace(
            self, columns=kept, first_column=self.first_column + start, merges=merges, ragged_rows=[]
        )
