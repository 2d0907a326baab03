"""One of the file's columns, in each form that a writer asks for."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..caching import cached_property
from ..files.cell_xml import FIRST_DATE
from ..files.sheet import Form, FormattedCells, OutputColumn, StoredType
from ..files.typed_cells import as_typed_cells, meaning_is_sure, with_long_values_as_text
from ..table.cells import Cells, Tag
from ..table.column import Column
from ..table.table import Table
from .rows import ExportRows, RealRows

Rows = RealRows | ExportRows


@dataclass(frozen=True, eq=False)
class ColumnOutput:
    """Whatever is decided here is decided from the whole column, so all the tables of an export agree."""

    column: Column
    table: Table
    holds_labels: bool = False
    filler_row: int | None = None
    """The row of the table whose cell stands in for every blank, if blanks are filled."""

    def of(self, rows: Rows, name: str = "") -> OutputColumn:
        """Under the column's own name unless another is given."""
        return OutputColumn(
            name or self.column.name,
            lambda batch, form: self._cells(rows, batch, form),
            stored_type=lambda: self._stored_type,
            holds_labels=self.holds_labels,
            source=self.column,
            values=lambda batch: self.values(rows, batch),
        )

    def values(self, rows: Rows, batch: slice) -> Floats:
        values = rows.values(self.column, batch)
        if self.filler_row is None:
            return values
        return np.where(np.isnan(values), self.column.values(np.array([self.filler_row])), values)

    def _filled_cells(self, rows: Rows, batch: slice) -> tuple[Cells, Ints]:
        """With the row of the table that each takes its format from. A made row has its first parent's."""
        cells, sources = rows.cells(self.column, batch), rows.sources[batch]
        if self.filler_row is None:
            return cells, sources
        is_blank = np.isnan(rows.values(self.column, batch))
        sources = np.where(is_blank, self.filler_row, sources)
        return cells.with_rows(is_blank, self.column.cells.pick(sources[is_blank])), sources

    def _whole_column(self) -> tuple[Cells, Floats]:
        """Its cells and values once filled: a word that stood for a blank no longer makes it text."""
        cells, values = self.column.cells, self.column.values()
        if self.filler_row is None:
            return cells, values
        rows = np.where(np.isnan(values), self.filler_row, np.arange(len(values)))
        return cells.take(rows), values[rows]

    def _cells(self, rows: Rows, batch: slice, form: Form) -> Cells:
        column = self.column
        cells, sources = self._filled_cells(rows, batch)
        if form == "text":
            return cells
        if self.table.source.format == "text":
            values = self.values(rows, batch)
            if form == "stored":
                return self._stored_cells(cells, values)
            if column.kind == "date":
                values[values < FIRST_DATE] = np.nan
            return self._typed(cells, values, self._is_sure)
        if form == "stored":
            return cells
        if column.sheet_format:
            formats, codes = column.sheet_format.at(self.table.row_keys[sources])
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
        if not self._is_sure or self._mixes_currencies:
            return None
        typed = as_typed_cells(self.column, *self._whole_column())
        stays_text = (typed.tags == Tag.TEXT) & (typed.counts() > 0)
        return None if stays_text.any() else typed

    @cached_property
    def _stored_type(self) -> StoredType:
        from ..files.write_parquet import type_holding

        if isinstance(self.column.stored_type, StoredType):
            return self.column.stored_type
        cells, _ = self._whole_column()
        if self.table.source.format == "text":
            return type_holding(self._all_typed or cells)
        return type_holding(cells)

    @property
    def _mixes_currencies(self) -> bool:
        currencies = self.column.currencies(np.flatnonzero(~np.isnan(self.column.values())))
        return bool((currencies != currencies[:1]).any())
