"""Rows to be written. Writers ask for them a piece at a time, so no whole copy is ever held."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass

from .. import limits, words
from ..arrays import batches
from ..errors import UserError
from ..progress import Progress, in_parallel
from ..table.cells import Cells, Texts, raw_bytes

_CELLS_A_PIECE = 500_000
_MOST_CELLS_A_PIECE = 8_000_000


@dataclass(frozen=True)
class OutputColumn:
    name: str
    cells: Callable[[slice, bool], Cells]
    """The cells of some rows. The flag asks for real numbers and dates in place of their text."""
    sheet_format: str | None = None
    stored_type: object = None


@dataclass(frozen=True)
class Sheet:
    name: str
    fields: list[OutputColumn]
    rows: int

    def lines(
        self, encode: Callable[[int, Cells], Texts], finish: Callable[[slice, list[Texts]], Texts],
        typed: bool, progress: Progress,
    ) -> Iterator[memoryview]:  # fmt: skip
        """The bytes of all rows: `encode` spells a column's levels, and `finish` joins a row's cells."""

        def spelled(place: int, rows: slice) -> Texts:
            progress.check()
            cells = self.fields[place].cells(rows, typed)
            return encode(place, cells).take(cells.codes)

        def piece(rows: slice) -> memoryview:
            return raw_bytes(finish(rows, [spelled(place, rows) for place in range(len(self.fields))]))

        # Each column of a piece has a fixed cost, so a wide table takes larger pieces.
        size = _CELLS_A_PIECE * (1 + len(self.fields) // 125) // len(self.fields)
        return in_parallel(
            piece, batches(self.rows, min(size, _MOST_CELLS_A_PIECE // len(self.fields))), progress
        )


@dataclass(frozen=True)
class PageLine:
    """A row of a sheet that is meant for reading. A single cell is a paragraph."""

    cells: Sequence[str]
    bold: bool = False


def check_fits_a_sheet(rows: int, columns: int = 0) -> None:
    if rows > limits.SHEET_ROWS or columns > limits.COLUMNS:
        raise UserError(
            f"The export needs a sheet of {words.count(rows)}, and Excel holds {limits.SHEET_ROWS:,} rows of "
            f"{limits.COLUMNS:,} columns. Export as CSV or Parquet, which have no such limit."
        )
