"""Rows to be written. Writers ask for them a batch at a time, so no whole copy is ever held."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pyarrow as pa

from .. import limits, words
from ..arrays import Floats, Ints, Mask, batches
from ..errors import UserError
from ..progress import Progress, in_parallel
from ..table.cells import Cells, Texts, raw_bytes
from ..table.column import Column
from .number_formats import GENERAL

_CELLS_A_BATCH = 500_000
_COLUMNS_A_STEP = 125
"""Each column of a batch has a fixed cost, so a batch grows by _CELLS_A_BATCH for every so many columns."""
_MAX_CELLS_A_BATCH = 8_000_000


Form = Literal["text", "sheet", "stored"]
"""How a writer wants cells: as the file had them, as a workbook holds them, or in one type a column."""


@dataclass(frozen=True, eq=False)
class FormattedCells(Cells):
    formats: Sequence[str]
    """Excel's number formats."""
    format_codes: Ints
    """For each level, the index of its format."""

    @staticmethod
    def by_rows(cells: Cells, formats: Sequence[str], codes: Ints) -> "FormattedCells":
        """`codes` has one entry a row. A level that rows show in two formats becomes two."""
        by_level = np.zeros(len(cells.texts), dtype=np.int32)
        by_level[cells.codes] = codes
        if np.array_equal(by_level[cells.codes], codes):
            return FormattedCells(cells.texts, cells.tags, cells.codes, formats, by_level)
        return FormattedCells(cells.by_row(), cells.tags[cells.codes], np.arange(len(cells)), formats, codes)


@dataclass(frozen=True, eq=False)
class StyledCells(FormattedCells):
    tinted: Mask
    """For each level."""

    @staticmethod
    def in_rows(cells: Cells, tinted_rows: Mask | None) -> "StyledCells":
        """A level that stands in both tinted and plain rows becomes two."""
        count = len(cells.texts)
        if isinstance(cells, FormattedCells):
            formats, format_codes = cells.formats, cells.format_codes
        else:
            formats, format_codes = [GENERAL], np.zeros(count, dtype=np.int32)
        if tinted_rows is None:
            tinted = np.zeros(count, dtype=bool)
            return StyledCells(cells.texts, cells.tags, cells.codes, formats, format_codes, tinted)

        codes = cells.codes.astype(np.intp)
        is_used = np.zeros(2 * count, dtype=bool)
        pairs = codes + count * tinted_rows  # Plain levels, and then the same levels tinted.
        is_used[pairs] = True
        used = np.flatnonzero(is_used)
        levels = used % count
        new_codes = (np.cumsum(is_used) - 1)[pairs]
        return StyledCells(
            cells.texts.take(levels),
            cells.tags[levels],
            new_codes,
            formats,
            format_codes[levels],
            used >= count,
        )


@dataclass(frozen=True, eq=False)
class StoredType:
    """A column's type in a Parquet file."""

    field: pa.Field
    categories: pa.Array | None = None
    """Those of a dictionary, in their order."""
    pandas_entry: Mapping[str, object] | None = None
    """What pandas noted about the column, such as that its integers may be missing."""

    @staticmethod
    def of(arrow_type: pa.DataType) -> "StoredType":
        return StoredType(pa.field("", arrow_type))

    @property
    def is_exact(self) -> bool:
        """Whether its numbers or times may have more digits than a sheet keeps."""
        kinds = (pa.types.is_integer, pa.types.is_decimal, pa.types.is_temporal)
        return any(is_kind(self.field.type) for is_kind in kinds)


@dataclass(frozen=True)
class OutputColumn:
    name: str
    cells: Callable[[slice, Form], Cells]
    """The cells of some rows."""
    stored_type: Callable[[], StoredType] = lambda: StoredType.of(pa.string())
    holds_labels: bool = False
    holds_weights: bool = False
    source: Column | None = None
    """The file's column, unless this is one that EvenSheet adds."""
    values: Callable[[slice], Floats] | None = None
    """What the cells of some rows stand for in `source`."""


@dataclass(frozen=True)
class Sheet:
    name: str
    fields: list[OutputColumn]
    rows: int
    tinted: Mask | None = None
    """The rows that a workbook marks as not real."""

    def encoded_rows(
        self,
        encode_levels: Callable[[int, Cells], Texts],
        join_cells: Callable[[slice, list[Texts]], Texts],
        form: Form,
        progress: Progress,
    ) -> Iterator[memoryview]:
        """The bytes of all rows, a batch at a time.

        `encode_levels` gets a column's index and cells, and spells each level. `join_cells` gets a batch's
        rows and its spelled columns, and makes one text a row.
        """

        def encode_column(index: int, rows: slice) -> Texts:
            progress.check()
            cells = self.fields[index].cells(rows, form)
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
