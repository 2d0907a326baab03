"""Rows to be written. Writers ask for them a batch at a time, so no whole copy is ever held."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass

from .. import limits, words
from ..arrays import batches
from ..errors import UserError
from ..progress import Progress, in_parallel
from ..table.cells import Cells, Texts, raw_bytes

_CELLS_A_BATCH = 500_000
_COLUMNS_A_STEP = 125
"""Each column of a batch has a fixed cost, so a batch grows by _CELLS_A_BATCH for every so many columns."""
_MAX_CELLS_A_BATCH = 8_000_000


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

    def encoded_rows(
        self,
        encode_levels: Callable[[int, Cells], Texts],
        join_cells: Callable[[slice, list[Texts]], Texts],
        typed: bool,
        progress: Progress,
    ) -> Iterator[memoryview]:
        """The bytes of all rows, a batch at a time.

        `encode_levels` gets a column's index and cells, and spells each level. `join_cells` gets a batch's
        rows and its spelled columns, and makes one text a row.
        """

        def encode_column(index: int, rows: slice) -> Texts:
            progress.check()
            cells = self.fields[index].cells(rows, typed)
            return encode_levels(index, cells).take(cells.codes)

        def encode_batch(rows: slice) -> memoryview:
            columns = [encode_column(index, rows) for index in range(len(self.fields))]
            return raw_bytes(join_cells(rows, columns))

        return in_parallel(encode_batch, batches(self.rows, self._rows_a_batch()), progress)

    def _rows_a_batch(self) -> int:
        width = len(self.fields)
        cells = _CELLS_A_BATCH * (1 + width // _COLUMNS_A_STEP)
        return min(cells, _MAX_CELLS_A_BATCH) // width


def check_fits_a_sheet(rows: int, columns: int = 0) -> None:
    if rows > limits.SHEET_ROWS or columns > limits.COLUMNS:
        raise UserError(
            f"The export needs a sheet of {words.count(rows)}, "
            f"and Excel holds {limits.SHEET_ROWS:,} rows of {limits.COLUMNS:,} columns. "
            "Export as CSV or Parquet, which have no such limit."
        )
