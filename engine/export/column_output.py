"""One of the file's columns, in each form that a writer asks for."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats
from ..caching import cached_property
from ..files.cell_xml import FIRST_DATE
from ..files.sheet import Form, FormattedCells, OutputColumn, StoredType
from ..table.cells import Cells, Tag
from ..table.column import Column
from ..table.table import Table
from .rows import ExportRows, RealRows
from .typed_cells import as_typed_cells, meaning_is_sure, with_long_values_as_text

Rows = RealRows | ExportRows


@dataclass(frozen=True, eq=False)
class ColumnOutput:
    """Whatever is decided here is decided from the whole column, so all the tables of an export agree."""

    column: Column
    table: Table
    holds_labels: bool = False

    def of(self, rows: Rows, name: str = "") -> OutputColumn:
        """Under the column's own name unless another is given."""
        return OutputColumn(
            name or self.column.name,
            lambda batch, form: self._cells(rows, batch, form),
            stored_type=lambda: self._stored_type,
            holds_labels=self.holds_labels,
            source=self.column,
            values=lambda batch: rows.values(self.column, batch),
        )

    def _cells(self, rows: Rows, batch: slice, form: Form) -> Cells:
        column = self.column
        cells = rows.cells(column, batch)
        if form == "text":
            return cells
        if self.table.source.format == "text":
            values = rows.values(column, batch)
            if form == "stored":
                return self._stored_cells(cells, values)
            if column.kind == "date":
                values[values < FIRST_DATE] = np.nan
            return self._typed(cells, values, self._is_sure)
        if form == "stored":
            return cells
        if column.sheet_format:
            # A made row has its first parent's format.
            formats, codes = column.sheet_format.at(self.table.row_numbers[rows.sources[batch]])
            return FormattedCells.by_rows(cells, formats, codes)
        if isinstance(column.stored_type, StoredType) and column.stored_type.is_exact:
            return with_long_values_as_text(cells)
        return cells

    def _typed(self, cells: Cells, values: Floats, wanted: bool) -> Cells:
        return as_typed_cells(self.column, cells, values if wanted else np.full(len(values), np.nan))

    def _stored_cells(self, cells: Cells, values: Floats) -> Cells:
        """A Parquet column has one type, so either all its cells are typed or none is."""
        if self._all_typed is None:
            return self._typed(cells, values, wanted=False)
        by_level = np.full(len(cells.texts), np.nan)
        by_level[cells.codes] = values
        is_filled = ~np.isnan(by_level)
        levels = Cells.blanks(len(by_level)).with_rows(
            is_filled, self.column.typed_cells(by_level[is_filled])
        )
        return Cells(levels.texts, levels.tags, levels.codes[cells.codes])

    @cached_property
    def _is_sure(self) -> bool:
        return self.column.name not in self.table.doubtful_columns and meaning_is_sure(self.column)

    @cached_property
    def _all_typed(self) -> Cells | None:
        """The file's text cells as values, if that loses nothing: no word among them, and no second currency."""
        column = self.column
        if not self._is_sure or self._mixes_currencies:
            return None
        typed = as_typed_cells(column, column.cells, column.values())
        stays_text = (typed.tags == Tag.TEXT) & (typed.counts() > 0)
        return None if stays_text.any() else typed

    @cached_property
    def _stored_type(self) -> StoredType:
        from ..files.parquet import type_holding

        if isinstance(self.column.stored_type, StoredType):
            return self.column.stored_type
        if self.table.source.format == "text":
            return type_holding(self._all_typed or self.column.cells)
        return type_holding(self.column.cells)

    @property
    def _mixes_currencies(self) -> bool:
        currencies = self.column.currencies(np.flatnonzero(~np.isnan(self.column.values())))
        return bool((currencies != currencies[:1]).any())
