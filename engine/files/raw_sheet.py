"""Everything on a sheet or in a text file, before the table is found in it."""

from dataclasses import dataclass, field

from ..table.cells import Cells

Merge = tuple[tuple[int, int], tuple[int, int]]
"""The first and last (row, column) of merged cells, within the grid."""


@dataclass(frozen=True, eq=False)
class RawSheet:
    columns: list[Cells]
    first_column: int = 0
    merges: list[Merge] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    ragged_rows: list[int] = field(default_factory=list)
    """For a text file, the rows that have more or fewer fields than most."""

    @property
    def height(self) -> int:
        return len(self.columns[0]) if self.columns else 0
