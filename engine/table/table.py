"""A table as it was found in a file, with what was assumed in reading it."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from pathlib import Path
from typing import Literal

import numpy as np

from .. import words
from ..arrays import Ints
from ..caching import cached_property
from ..errors import UserError
from ..progress import Progress, in_parallel
from ..recipe import Kind, Reading
from . import kinds, naming
from .cells import Cells, Tag
from .column import Column
from .kinds import ColumnProfile, Locale


@dataclass(frozen=True)
class Source:
    name: str
    path: Path | None
    sha256: str
    format: Literal["text", "workbook", "parquet"]
    reading: Reading
    """The settings that were used, whether chosen or guessed."""
    sheets: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Table:
    source: Source
    columns: tuple[Column, ...]
    row_numbers: Ints
    """Each row's number in the file, as Excel shows it."""
    notes: tuple[str, ...] = ()
    doubts: tuple[str, ...] = ()
    """Assumptions that the file gave no evidence for."""
    _reread: dict[tuple[str, Kind], Column] = field(default_factory=dict)

    def __len__(self) -> int:
        return len(self.row_numbers)

    @cached_property
    def _places(self) -> dict[str, int]:
        return {naming.key_of(column.name): place for place, column in enumerate(self.columns)}

    def find(self, name: str) -> int | None:
        return self._places.get(naming.key_of(name))

    def index_of(self, name: str) -> int:
        place = self.find(name)
        if place is None:
            close = get_close_matches(naming.key_of(name), self._places, 1)
            hint = (
                f"Did you mean {words.quoted(self.columns[self._places[close[0]]].name)}?"
                if close
                else f"Its columns are {words.names((column.name for column in self.columns), 12)}."
            )
            raise UserError(f"{words.quoted(self.source.name)} has no column {words.quoted(name)}. {hint}")
        return place

    def read_as(self, place: int, kind: Kind) -> Column:
        column = self.columns[place]
        if column.kind != kind and (column.name, kind) not in self._reread:
            reading = self.source.reading
            locale = Locale(reading.decimal or ".", bool(reading.day_first))
            again = kinds.read_column(
                column.name, column.cells, kinds.profile_column(column.cells), locale, kind
            )
            self._reread[column.name, kind] = replace(
                again, sheet_format=column.sheet_format, stored_type=column.stored_type
            )
        return self._reread.get((column.name, kind), column)


def understand(
    source: Source, names: Sequence[str], cells: Sequence[Cells], rows: Ints, progress: Progress
) -> Table:
    """Reads every column, settling the decimal mark and the day order for the whole file first."""
    profiles = list(in_parallel(kinds.profile_column, cells, progress.quiet()))
    asked = source.reading
    marks = sum((profile.marks for profile in profiles), Counter[str]())
    orders = sum((profile.orders for profile in profiles), Counter[str]())
    whole = ColumnProfile([], [], 0, 0, marks, orders)
    continental = asked.separator == ";"
    dotted = any("." in profile.sample[0] for profile in profiles if profile.orders)
    commas = any("," in text for profile in profiles if profile.marks["?"] for text in profile.written)
    decimal = asked.decimal or whole.decimal("," if continental and commas else ".")
    locale = Locale(
        decimal, whole.day_first(continental or dotted) if asked.day_first is None else asked.day_first
    )

    def read(place: int) -> Column:
        return kinds.read_column(names[place], cells[place], profiles[place], locale)

    columns = tuple(in_parallel(read, range(len(names)), progress))
    pairs = list(zip(columns, profiles, strict=True))
    doubts = []
    vague = [column.name for column, profile in pairs if column.kind == "number" and profile.marks["?"]]
    if vague and not (asked.decimal or marks["."] or marks[","] or asked.separator == ","):
        doubts.append(
            f"Numbers like 1,234 or 1.234 in {words.names(vague)} could have a decimal mark or a thousands "
            f"mark. The {'comma' if decimal == ',' else 'point'} was taken as the decimal mark."
        )
    vague = [column.name for column, profile in pairs if column.kind == "date" and profile.orders["?"]]
    if vague and asked.day_first is None and not (orders["day"] or orders["month"] or dotted):
        doubts.append(
            f"Dates like 01/02/2024 in {words.names(vague)} could have the day or the month first. "
            f"The {'day' if locale.day_first else 'month'} was taken to be first."
        )
    used = replace(asked, decimal="," if decimal == "," else ".", day_first=locale.day_first)
    notes = tuple(note for column in columns if (note := _strays_note(column)))
    return Table(replace(source, reading=used), columns, rows, notes, tuple(doubts))


def _strays_note(column: Column) -> str:
    strays = kinds.stray_levels(column.cells, column.by_level) if column.measured else []
    if not strays:
        return ""
    cells = words.count(column.cells.counts()[strays].sum(), "cell")
    examples = words.names(column.cells.texts.take(strays[:3]).to_pylist())
    return (
        f"{words.quoted(column.name)} has {cells} with no readable {column.kind}, such as {examples}. "
        "They count as blanks, and are exported as they are."
    )


def readings_of(table: Table) -> list[str]:
    """One date and one number as written and as understood, so that a wrong assumption shows."""
    found: dict[str, str] = {}
    for column in table.columns[:200]:
        levels = np.flatnonzero(~np.isnan(column.by_level[:50]) & (column.cells.tags[:50] == Tag.TEXT))
        for level in levels if column.measured and column.kind not in found else ():
            text, value = column.cells.texts[level].as_py().strip(), column.by_level[level]
            if column.kind == "date" and abs(value) > 1:
                found["date"] = (
                    f"{words.quoted(text)} is read as {np.datetime64(int(value), 'D').item():%d %B %Y}."
                )
            elif column.kind == "number" and ("," in text or "." in text):
                found["number"] = f"{words.quoted(text)} is read as the number {value:.15g}."
            if column.kind in found:
                break
    return list(found.values())
