"""Everything on a sheet or in a text file, before the table is found in it."""

from dataclasses import dataclass, field
from typing import NamedTuple

from ..table.cells import Cells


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
    ragged_rows: list[int] = field(default_factory=list)
    """For a text file, the rows that have more or fewer fields than most."""

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0
