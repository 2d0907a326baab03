"""Sorting, searching and copying rows, for the window's tables."""

import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import words
from ..arrays import Floats, Ints, batches
from ..errors import UserError
from ..files.sheet import OutputColumn, Sheet
from ..files.write_csv import write_csv
from ..progress import Progress
from ..table.cells import Cells, Tag, flags
from ..table.classes import Classes
from ..table.column import Column
from .rows import ExportRows, Selection

_MOST_CELLS_COPIED = 1_000_000


@dataclass(frozen=True, eq=False)
class RealRows:
    """Rows of the file, offered the way that a Lineup offers balanced ones."""

    sources: Ints

    def __len__(self) -> int:
        return len(self.sources)

    def values(self, column: Column, rows: Selection) -> Floats:
        return column.values(self.sources[rows])

    def cells(self, column: Column, rows: Selection) -> Cells:
        return column.cells.pick(self.sources[rows])

    def source_cells(self, column: Column, rows: Selection) -> Cells:
        return self.cells(column, rows)


@dataclass(frozen=True, eq=False)
class Browsable:
    rows: RealRows | ExportRows
    columns: Sequence[Column]
    row_numbers: Ints
    classes: Classes | None = None


@dataclass(frozen=True)
class Arrangement:
    search: str = ""
    label: int | None = None
    origin: int | None = None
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

    def matching(part: slice) -> Ints:
        progress.check()
        found = np.zeros(part.stop - part.start, dtype=bool)
        for column in table.columns:
            # Made numbers are slow to spell out, and a search with no digit does not need them.
            by_parent = column.kind == "number" and not any(map(str.isdigit, wanted.search))
            cells = rows.source_cells(column, shown[part]) if by_parent else rows.cells(column, shown[part])
            found |= flags(pc.match_substring(cells.texts, wanted.search, ignore_case=True))[cells.codes]
        return shown[part][found]

    if wanted.search:
        shown = np.concatenate([shown[:0], *map(matching, batches(len(shown), 50_000))])
    if wanted.sort_by is None:
        return shown
    column = table.columns[wanted.sort_by]
    keys = rows.values(column, shown)
    if column.kind == "text":
        cells = rows.cells(column, shown)
        keys = np.where(
            np.isnan(keys),
            np.nan,
            pc.rank(pc.utf8_lower(cells.texts), tiebreaker="dense").to_numpy()[cells.codes],
        )
    return shown[np.argsort(-keys if wanted.descending else keys, kind="stable")]


def _tabbed(sheet: Sheet, progress: Progress) -> str:
    write_csv(stream := io.BytesIO(), sheet, "\t", True, progress)
    return stream.getvalue().decode("utf-8-sig")


def rows_as_clipboard_text(table: Browsable, rows: Ints, places: Sequence[int], progress: Progress) -> str:
    """As Excel pastes it, under the column names."""
    if len(rows) * len(places) > _MOST_CELLS_COPIED:
        raise UserError(
            f"That is more than the {words.count(_MOST_CELLS_COPIED, 'cell')} that can be copied. Export "
            "the rows instead."
        )

    def field(column: Column) -> OutputColumn:
        return OutputColumn(column.name, lambda part, _: table.rows.cells(column, rows[part]))

    return _tabbed(Sheet("", [field(table.columns[place]) for place in places], len(rows)), progress)


def as_clipboard_text(lines: Iterable[Sequence[str]]) -> str:
    """The same for a small table of texts, whose first line is its header."""

    def field(texts: Sequence[str]) -> OutputColumn:
        return OutputColumn(
            texts[0], lambda part, _: Cells.each(pa.array(texts[1:][part], pa.string()), Tag.TEXT)
        )

    columns = list(zip(*lines, strict=True))
    return _tabbed(Sheet("", [field(texts) for texts in columns], len(columns[0]) - 1), Progress())
