"""Brings cells from several files under one decimal mark and one day order, so that each keeps its value.

A column's texts must settle its values by themselves, since later steps and reopened exports read them again.
Cells whose meaning was only guessed are never rewritten.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow.compute as pc

from .. import words
from ..arrays import Floats, Ints, Mask
from ..caching import cached_property
from ..errors import UserError
from ..files.typed_cells import as_typed_cells, meaning_is_sure
from ..table import dates, kinds
from ..table.cells import Cells, Tag, Texts, replace_where
from ..table.column import CellFormats, Column
from ..table.dates import DateSpelling
from ..table.kinds import Locale
from ..table.numbers import NumberSpelling
from ..table.table import Table
from .formats import BorrowedFormats, ListedFormats

_CONTINENTAL_SEPARATOR = ";"
_PLACEHOLDER = "\x00"
"""Holds a comma's position while the points become commas."""
_FINEST_MOMENT = DateSpelling(f"{dates.ISO_MOMENT}.%f")


@dataclass(frozen=True, eq=False)
class Part:
    """One table's share of a combined column."""

    table: Table
    column: Column

    @cached_property
    def _votes(self) -> Counter[str]:
        profile = kinds.profile_column(self.column.cells)
        if isinstance(self.column.spelling, NumberSpelling):
            return profile.marks
        return profile.orders if self.column.kind == "date" else Counter()

    @property
    def depends_on_locale(self) -> bool:
        """Whether it has texts like 1,5 or 01/02/2024."""
        return self.column.measured and self._votes.total() > 0

    @property
    def is_guessed(self) -> bool:
        """Whether it is in doubt, and its own cells do not settle that."""
        proven = set(+self._votes) - {"?"}
        return self.is_in_doubt and len(proven) != 1

    @property
    def is_in_doubt(self) -> bool:
        return self.depends_on_locale and self.column.name in self.table.doubtful_columns

    @property
    def is_undecided(self) -> bool:
        """Whether every cell could be read either way."""
        return set(+self._votes) == {"?"}

    @property
    def locale(self) -> Locale:
        return self.table.locale_of(self.column)

    def is_written_in(self, locale: Locale) -> bool:
        if not self.depends_on_locale:
            return True
        if self.column.kind == "date":
            return self.locale.day_first == locale.day_first
        return self.locale.decimal == locale.decimal

    def is_sibling_of(self, other: "Part") -> bool:
        """Files of one format and separator are taken to come from one system."""
        own, theirs = self.table.source, other.table.source
        return (own.format, own.reading.separator) == (theirs.format, theirs.reading.separator)


@dataclass(frozen=True)
class Convention:
    locale: Locale
    date_spelling: DateSpelling | None
    """For dates that must be rewritten."""
    percent_spelling: NumberSpelling | None
    """For a workbook's numbers among written percentages, where a bare 1.5 could be 1.5% or 150%."""
    is_guessed: bool
    """Whether some cells are read in this locale with no evidence."""


def shared_convention(host: Table, parts: Sequence[Part]) -> Convention:
    """That of the first part which has one. A part that only guessed at its own follows a sibling that knows."""
    dependent = [part for part in parts if part.depends_on_locale]
    guessed = [part for part in dependent if part.is_guessed]
    proven = [part for part in dependent if not part.is_guessed]
    leader = dependent[0] if dependent else parts[0]
    if leader.is_guessed:
        leader = next((part for part in proven if part.is_sibling_of(leader)), leader)
    locale = leader.locale
    host_decides = not dependent or (not guessed and _shows_its_decimal_mark(host))
    if host_decides and leader.table is not host:
        locale = replace(locale, decimal=host.source.reading.decimal or ".")

    unsettled = [part for part in guessed if leader.is_guessed or not part.is_sibling_of(leader)]
    for part in unsettled:
        is_continental = part.table.source.reading.separator == _CONTINENTAL_SEPARATOR
        if is_continental and not part.is_written_in(locale):
            raise _undecidable(part)
    spelling = leader.column.spelling
    date_spelling = spelling if isinstance(spelling, DateSpelling) and not leader.is_guessed else None
    keeps_a_doubt = any(part.is_in_doubt and not part.is_undecided for part in parts)
    return Convention(
        locale, date_spelling, _percent_spelling(parts, locale), bool(unsettled) or keeps_a_doubt
    )


def _percent_spelling(parts: Sequence[Part], locale: Locale) -> NumberSpelling | None:
    for part in parts:
        spelling = part.column.spelling
        if isinstance(spelling, NumberSpelling) and spelling.percent:
            return NumberSpelling(locale.decimal, suffix=spelling.suffix)
    return None


def _shows_its_decimal_mark(table: Table) -> bool:
    return table.source.reading.separator == "," or any(column.has_fractions for column in table.columns)


def _undecidable(part: Part) -> UserError:
    column, file = words.quoted(part.column.name), words.quoted(part.table.source.name)
    if part.column.kind == "date":
        return UserError(
            f"Nothing in {file} tells whether the dates in {column} have the day or the month first, and it is "
            "written differently from the other rows. Save it as a workbook, or with dates like 2024-02-01."
        )
    return UserError(
        f"Nothing in {file} tells whether numbers like 1,234 in {column} have decimals or thousands, and it is "
        "written differently from the other rows. Save it as a workbook."
    )


@dataclass(frozen=True, eq=False)
class Adapted:
    """A part's cells as the combined table holds them."""

    cells: Cells
    formats: CellFormats | None
    format_keys: Ints
    """What `formats` calls each row."""

    def lend_formats(self, row_keys: Ints, rows: Ints | slice = slice(None)) -> BorrowedFormats | None:
        """The formats of these rows, for the rows of the combined table that have `row_keys`."""
        return BorrowedFormats(row_keys, self.formats, self.format_keys[rows]) if self.formats else None


def adapt(part: Part, host: Table, convention: Convention) -> Adapted:
    """Under a text file every cell becomes text. Under any other, text becomes real numbers and dates."""
    column, cells = part.column, part.column.cells
    formats, format_keys = column.sheet_format, part.table.row_keys
    host_is_text = host.source.format == "text"
    if part.table.source.format == "text" and not host_is_text:
        is_sure = not part.is_guessed and meaning_is_sure(column)
        typed = as_typed_cells(column, cells, column.values() if is_sure else np.full(len(cells), np.nan))
        cells = Cells(typed.texts, typed.tags, typed.codes)
        formats = ListedFormats(list(typed.formats), typed.format_codes[typed.codes])
        format_keys = np.arange(len(cells))

    is_foreign = not part.is_guessed and not part.is_written_in(convention.locale)
    rewritten = (cells.tags == Tag.TEXT) & is_foreign
    if host_is_text and column.kind == "date":
        rewritten |= (cells.tags == Tag.DATE) & (convention.date_spelling is not None)
    elif host_is_text and isinstance(column.spelling, NumberSpelling):
        rewritten |= (cells.tags == Tag.NUMBER) & (convention.locale.decimal == ",")
    texts = _rewrite(column, cells.texts, rewritten & ~np.isnan(column.by_level), convention)
    tags = cells.tags
    if host_is_text and convention.percent_spelling:
        is_typed = (tags == Tag.NUMBER) & ~np.isnan(column.by_level)
        texts = replace_where(texts, is_typed, convention.percent_spelling.write(column.by_level[is_typed]))
    if host_is_text:
        tags = np.where(tags == Tag.ERROR, Tag.ERROR, Tag.TEXT).astype(np.uint8)
    return Adapted(Cells(texts, tags, cells.codes), formats, format_keys)


def _rewrite(column: Column, texts: Texts, levels: Mask, convention: Convention) -> Texts:
    if not levels.any():
        return texts
    if column.kind == "date":
        return replace_where(texts, levels, _date_texts(column.by_level[levels], convention.date_spelling))
    return replace_where(texts, levels, _with_marks_swapped(texts.filter(levels)))


def _with_marks_swapped(texts: Texts) -> Texts:
    """Only marks before a digit, so that a currency like "kr." stays."""
    texts = pc.replace_substring_regex(texts, r",(\d)", rf"{_PLACEHOLDER}\1")
    texts = pc.replace_substring_regex(texts, r"\.(\d)", r",\1")
    return pc.replace_substring(texts, _PLACEHOLDER, ".")


def _date_texts(days: Floats, preferred: DateSpelling | None) -> Texts:
    """In the first spelling that loses nothing."""
    for spelling in filter(None, [preferred, DateSpelling(), DateSpelling(dates.ISO_MOMENT)]):
        texts = spelling.write(days)
        if np.array_equal(dates.read_dates(Cells.each(texts, Tag.TEXT), spelling), days):
            return texts
    return _FINEST_MOMENT.write(days)


def read_like(model: Column, cells: Cells, convention: Convention) -> Column:
    """Numbers, dates and codes stay what `model` is. Words may be of another kind among more rows."""
    profile = kinds.profile_column(cells, model.name)
    if model.code:
        return replace(kinds.read_column(model.name, cells, profile, Locale(), "category"), code=True)
    kind = model.kind if model.measured else None
    return kinds.read_column(model.name, cells, profile, convention.locale, kind)
