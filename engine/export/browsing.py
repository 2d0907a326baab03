"""Sorting, searching and copying rows, for the window's tables."""

import io
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import words
from ..arrays import Floats, Ints, Mask, batches
from ..errors import UserError
from ..files.sheet import OutputColumn, Sheet
from ..files.write_csv import write_csv
from ..progress import Progress
from ..recipe import DecimalMark
from ..table.cells import Cells, Tag, matches, replace_where, to_mask
from ..table.classes import Classes
from ..table.column import Column
from ..table.table import Table
from .csv_style import with_decimal_mark, with_numbers_marked
from .rows import ExportRows, RealRows

__all__ = ["Arrangement", "Browsable", "RealRows", "arrange", "as_clipboard_text", "rows_as_clipboard_text"]

_MAX_CELLS_COPIED = 1_000_000
"""The clipboard's text is held whole in memory."""
_FIGURE = r"^[-+−]?[\d,]+(\.\d+)?(e[-+]\d+)?%?$"
_ROWS_SEARCHED_AT_ONCE = 50_000
"""A search can be cancelled between batches."""


@dataclass(frozen=True, eq=False)
class Browsable:
    rows: RealRows | ExportRows
    columns: Sequence[Column]
    prepared: Table
    """It knows where each row came from."""
    classes: Classes | None = None
    subsets: Mapping[str, Mask] = field(default_factory=dict)
    """Named sets of its rows that can be shown alone."""


@dataclass(frozen=True)
class Arrangement:
    """Which rows to show, and in what order. None leaves a filter or the sorting off."""

    search: str = ""
    label: int | None = None
    origin: int | None = None
    subset: str | None = None
    sort_by: int | None = None
    descending: bool = False


def arrange(table: Browsable, wanted: Arrangement, progress: Progress) -> Ints:
    """The rows to show, in order. Blanks sort last."""
    rows = table.rows
    shown = np.arange(len(rows))
    if wanted.label is not None and table.classes:
        labels = rows.labels if isinstance(rows, ExportRows) else table.classes.of_row[rows.sources]
        shown = shown[labels == wanted.label]
    if wanted.origin is not None and isinstance(rows, ExportRows):
        shown = shown[rows.origins[shown] == wanted.origin]
    if wanted.subset is not None:
        shown = shown[table.subsets[wanted.subset][shown]]
    if wanted.search:
        is_found = np.zeros(len(shown), dtype=bool)
        for batch in batches(len(shown), _ROWS_SEARCHED_AT_ONCE):
            progress.check()
            is_found[batch] = _contains(table, shown[batch], wanted.search)
        shown = shown[is_found]
    if wanted.sort_by is None:
        return shown
    keys = _sort_keys(table, shown, table.columns[wanted.sort_by])
    return shown[np.argsort(-keys if wanted.descending else keys, kind="stable")]


def _contains(table: Browsable, rows: Ints, text: str) -> Mask:
    """Which of the rows have the text in any cell, in upper or lower case."""
    has_digits = any(character.isdigit() for character in text)
    is_found = np.zeros(len(rows), dtype=bool)
    for column in table.columns:
        # Made numbers are slow to spell out, and a search with no digit does not need them.
        if column.kind == "number" and not has_digits:
            cells = table.rows.source_cells(column, rows)
        else:
            cells = table.rows.cells(column, rows)
        level_matches = to_mask(pc.match_substring(cells.texts, text, ignore_case=True))
        is_found |= level_matches[cells.codes]
    return is_found


def _sort_keys(table: Browsable, rows: Ints, column: Column) -> Floats:
    values = table.rows.values(column, rows)
    if column.kind != "text":
        return values
    # The values of free text are not in alphabetical order.
    cells = table.rows.cells(column, rows)
    level_ranks = pc.rank(pc.utf8_lower(cells.texts), tiebreaker="dense").to_numpy()
    return np.where(np.isnan(values), np.nan, level_ranks[cells.codes])


def rows_as_clipboard_text(
    table: Browsable, rows: Ints, column_indices: Sequence[int], decimal: DecimalMark, progress: Progress
) -> str:
    """Under the column names, for an Excel with that decimal mark. German Excel would make a date of 1.5."""
    if len(rows) * len(column_indices) > _MAX_CELLS_COPIED:
        limit = words.count(_MAX_CELLS_COPIED, "cell")
        raise UserError(f"That is more than the {limit} that can be copied. Export the rows instead.")

    def output(column: Column) -> OutputColumn:
        as_shown = OutputColumn(
            column.name,
            lambda batch, _: table.rows.cells(column, rows[batch]),
            source=column,
            values=lambda batch: table.rows.values(column, rows[batch]),
        )
        return with_numbers_marked(as_shown, decimal)

    outputs = [output(table.columns[index]) for index in column_indices]
    return _tab_separated(Sheet("", outputs, len(rows)), progress)


def as_clipboard_text(rows: Iterable[Sequence[str]], decimal: DecimalMark) -> str:
    """The same for a small table of texts, whose first row is its header."""

    def output(name: str, texts: Sequence[str]) -> OutputColumn:
        cells = pa.array(texts, pa.string())
        if decimal != ".":
            is_figure = matches(cells, _FIGURE)
            cells = replace_where(cells, is_figure, with_decimal_mark(cells.filter(is_figure), ".", decimal))
        return OutputColumn(name, lambda batch, _: Cells.each(cells[batch], Tag.TEXT))

    columns = list(zip(*rows, strict=True))
    outputs = [output(column[0], column[1:]) for column in columns]
    return _tab_separated(Sheet("", outputs, len(columns[0]) - 1), Progress())


def _tab_separated(sheet: Sheet, progress: Progress) -> str:
    stream = io.BytesIO()
    write_csv(stream, sheet, separator="\t", guard_formulas=True, progress=progress)
    return stream.getvalue().decode("utf-8-sig")
