"""A table as it was found in a file, with what was assumed in reading it."""

import re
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
from ..progress import Progress
from ..recipe import Kind, Reading
from . import kinds, naming, value_notes
from .by_column import for_each_column
from .cells import Cells
from .column import Column
from .dates import DateSpelling
from .kinds import ColumnProfile, Locale
from .notices import Notice, like_sheets_notice
from .numbers import NumberSpelling
from .preparation import Preparation, RowSource, row_keys
from .reopened import Reopened
from .sample import Sample

_COLUMNS_LISTED = 12
_DOTTED_DATE = re.compile(r"^\D*\d\d?\.")
"""The first number is followed by a point. One in the time of day tells nothing."""


@dataclass(frozen=True)
class Source:
    name: str
    path: Path | None
    sha256: str
    format: Literal["text", "workbook", "parquet", "statistical"]
    reading: Reading
    """The settings that were used, whether chosen or guessed."""
    sheets: tuple[str, ...] = ()
    like_sheets: tuple[str, ...] = ()
    """The other sheets that have the table's columns. They are looked for when no sheet was asked for."""
    is_large: bool = False
    """Whether it is read a block at a time. Its `sha256` is empty until all of it has been read."""


@dataclass(frozen=True, eq=False)
class Table:
    source: Source
    columns: tuple[Column, ...]
    row_numbers: Ints
    """Each row's number in the file, as Excel shows it."""
    layout_notes: tuple[str, ...] = ()
    """What was passed over or filled in while the table was found."""
    layout_notices: tuple[Notice, ...] = ()
    """The choices made in finding it that the user may want to change."""
    doubts: tuple[str, ...] = ()
    """Assumptions that the file gave no evidence for."""
    declared_target: str | None = None
    """The column that the file itself calls its class, as ARFF files do."""
    doubtful_columns: tuple[str, ...] = ()
    """Those whose values rest on such an assumption."""
    reopened: Reopened = field(default_factory=Reopened)
    preparation: Preparation = field(default_factory=Preparation)
    sample: Sample | None = None
    """How the rows were drawn from a large file."""
    _reread: dict[tuple[str, Kind], Column] = field(default_factory=dict, init=False)
    """A changed copy of the table starts with none."""

    def __len__(self) -> int:
        return len(self.row_numbers)

    @property
    def is_head(self) -> bool:
        """Whether it holds only a stretch of a large file, such as its first rows, and no fair sample."""
        return self.source.is_large and self.sample is None

    @property
    def whole_rows(self) -> int:
        """With the rows of a large file that pass the filters, but were not drawn."""
        return len(self) + (sum(self.sample.undrawn_by_label.values()) if self.sample else 0)

    @property
    def rows_read(self) -> int:
        """With those of a large file that were not drawn."""
        return self.rows_listed + (self.sample.undrawn if self.sample else 0)

    @property
    def rows_listed(self) -> int:
        """With those that steps removed, and those of a reopened export that were left out."""
        return len(self) + self.preparation.rows_removed + len(self.reopened.left_out_numbers)

    @property
    def row_sources(self) -> tuple[RowSource, ...]:
        source = self.source
        own = RowSource(source.name, source.reading.sheet, source.path, source.sha256)
        return (own, *self.preparation.stacked)

    @cached_property
    def source_indices(self) -> Ints:
        """Each row's index in `row_sources`."""
        indices = self.preparation.source_indices
        return np.zeros(len(self), dtype=np.int32) if indices is None else indices

    @cached_property
    def row_keys(self) -> Ints:
        """In ascending order, and different for each row."""
        return row_keys(self.source_indices, self.row_numbers)

    @property
    def input_paths(self) -> list[Path | None]:
        """Every file that was read for it."""
        return [source.path for source in (*self.row_sources, *self.preparation.looked_up)]

    def title_beside(self, other: "Table") -> str:
        return self.row_sources[0].title_beside(other.row_sources[0])

    def rows_in_words(self, rows: Ints) -> str:
        """Such as "rows 4 and 17". With several sources, each row's is named."""
        if not self.preparation.stacked:
            return words.row_list(self.row_numbers[rows].tolist())
        sources = self.row_sources
        titles = [source.title_beside(sources[0]) for source in sources]
        pairs = zip(self.row_numbers[rows].tolist(), self.source_indices[rows].tolist(), strict=True)
        return words.listing(f"row {number} of {titles[index]}" for number, index in pairs)

    @cached_property
    def _index_by_key(self) -> dict[str, int]:
        return {naming.key_of(column.name): index for index, column in enumerate(self.columns)}

    @cached_property
    def notices(self) -> tuple[Notice, ...]:
        notices = [*map(Notice, self.reopened.notes), *self.layout_notices]
        if self.source.like_sheets:
            notices.append(like_sheets_notice(self.source.like_sheets))
        return tuple(notices)

    @cached_property
    def notes(self) -> tuple[str, ...]:
        announced = [notice.text for notice in self.notices]
        column_notes = []
        for column in self.columns:
            column_notes += [value_notes.spelling_note(column), *value_notes.assumption_notes(column)]
            if unreadable := value_notes.unreadable_note(column):
                column_notes.append(f"{unreadable} They count as blanks, and are exported as they are.")
        return (*announced, *self.layout_notes, *self.preparation.notes, *filter(None, column_notes))

    def find(self, name: str) -> int | None:
        return self._index_by_key.get(naming.key_of(name))

    def index_of(self, name: str) -> int:
        """Like `find`, but a name that the table lacks is the user's mistake."""
        index = self.find(name)
        if index is not None:
            return index
        problem = f"{words.quoted(self.source.name)} has no column {words.quoted(name)}."
        if close_keys := get_close_matches(naming.key_of(name), self._index_by_key, 1):
            closest = self.columns[self._index_by_key[close_keys[0]]]
            raise UserError(f"{problem} Did you mean {words.quoted(closest.name)}?")
        listed = words.names((column.name for column in self.columns), _COLUMNS_LISTED)
        raise UserError(f"{problem} Its columns are {listed}.")

    def read_as(self, index: int, kind: Kind) -> Column:
        """That column, read again if `kind` is not the one that was guessed."""
        column = self.columns[index]
        if column.kind == kind:
            return column
        if (column.name, kind) not in self._reread:
            self._reread[column.name, kind] = self.read_cells(column, column.cells, kind)
        return self._reread[column.name, kind]

    def read_cells(self, column: Column, cells: Cells, kind: Kind | None = None) -> Column:
        """The column with these cells, read as `kind`, or else as the kind that fits them."""
        # A name can tell that texts are versions, which must not overrule the user's choice.
        profile = kinds.profile_column(cells, "" if kind else column.name)
        reread = kinds.read_column(column.name, cells, profile, self.locale_of(column), kind)
        return replace(reread, sheet_format=column.sheet_format, stored_type=column.stored_type)

    def locale_of(self, column: Column) -> Locale:
        """The column's own decimal mark or day order, and otherwise the file's."""
        reading, spelling = self.source.reading, column.spelling
        decimal = spelling.decimal if isinstance(spelling, NumberSpelling) else reading.decimal
        if isinstance(spelling, DateSpelling):
            return Locale(decimal or ".", spelling.day_first, order_is_settled=True)
        return Locale(decimal or ".", bool(reading.day_first))

    def doubting(self, names: Sequence[str]) -> "Table":
        """The table in which just these columns rest on a guess at the decimal mark or the day order."""
        still_doubtful = any(name in self.doubtful_columns for name in names)
        doubts = list(self.doubts) if still_doubtful else []
        for name in (name for name in names if name not in self.doubtful_columns):
            spelling = self.columns[self.index_of(name)].spelling
            if isinstance(spelling, DateSpelling):
                doubts.append(_order_doubt([name], spelling.day_first))
            elif isinstance(spelling, NumberSpelling):
                doubts.append(_decimal_doubt([name], spelling.decimal))
        return replace(self, doubts=tuple(doubts), doubtful_columns=tuple(names))


def understand(
    source: Source, names: Sequence[str], cells: Sequence[Cells], rows: Ints, progress: Progress
) -> Table:
    """Reads every column, settling the decimal mark and the day order for the whole file first."""

    def profile_at(index: int) -> ColumnProfile:
        return kinds.profile_column(cells[index], names[index])

    profiles = for_each_column(profile_at, range(len(names)), len(rows), progress.quiet())
    decimal, decimal_in_doubt = _settle_decimal(source.reading, profiles)
    day_first, order_in_doubt = _settle_day_first(source.reading, profiles)
    locale = Locale(decimal, day_first, order_is_settled=source.reading.day_first is not None)

    def read(index: int) -> Column:
        return kinds.read_column(names[index], cells[index], profiles[index], locale)

    columns = tuple(for_each_column(read, range(len(names)), len(rows), progress))
    profiled = list(zip(columns, profiles, strict=True))
    vague_numbers = [
        column.name for column, profile in profiled if column.kind == "number" and profile.marks["?"]
    ]
    vague_dates = [
        column.name for column, profile in profiled if column.kind == "date" and profile.orders["?"]
    ]
    doubts = []
    doubtful = []
    if decimal_in_doubt and vague_numbers:
        doubts.append(_decimal_doubt(vague_numbers, decimal))
        doubtful += vague_numbers
    if order_in_doubt and vague_dates:
        doubts.append(_order_doubt(vague_dates, day_first))
        doubtful += vague_dates
    mixed_dates = [column for column, profile in profiled if profile.mixes_orders and profile.orders["?"]]
    if not locale.order_is_settled:
        doubts += filter(None, map(_mixed_order_doubt, mixed_dates))
        doubtful += [column.name for column in mixed_dates]
    used = replace(source.reading, decimal="," if decimal == "," else ".", day_first=day_first)
    return Table(
        replace(source, reading=used), columns, rows, doubts=tuple(doubts), doubtful_columns=tuple(doubtful)
    )


def _all_votes(profiles: list[ColumnProfile]) -> ColumnProfile:
    """A profile that holds nothing but the votes of all columns together."""
    marks = sum((profile.marks for profile in profiles), Counter[str]())
    orders = sum((profile.orders for profile in profiles), Counter[str]())
    return ColumnProfile([], [], 0, 0, marks, orders)


def _is_continental(reading: Reading) -> bool:
    """Semicolons separate the fields where the comma is the decimal mark and the day comes first."""
    return reading.separator == ";"


def _settle_decimal(asked: Reading, profiles: list[ColumnProfile]) -> tuple[str, bool]:
    """The file's decimal mark, and whether it was chosen with no evidence."""
    if asked.decimal:
        return asked.decimal, False
    votes = _all_votes(profiles)
    vague_commas = any("," in text for profile in profiles if profile.marks["?"] for text in profile.written)
    likelier = "," if _is_continental(asked) and vague_commas else "."
    has_evidence = votes.marks["."] or votes.marks[","] or asked.separator == ","
    return votes.decimal(likelier), not has_evidence


def _settle_day_first(asked: Reading, profiles: list[ColumnProfile]) -> tuple[bool, bool]:
    """Whether the file's dates have the day first, and whether that was chosen with no evidence."""
    if asked.day_first is not None:
        return asked.day_first, False
    votes = _all_votes(profiles)
    # Those who write 01.02.2024, with points, put the day first.
    dotted = any(_DOTTED_DATE.search(profile.sample[0]) for profile in profiles if profile.orders)
    has_evidence = votes.orders["day"] or votes.orders["month"] or dotted
    return votes.day_first(_is_continental(asked) or dotted), not has_evidence


def _decimal_doubt(names: list[str], decimal: str) -> str:
    doubt = (
        f"Numbers like 1,234 or 1.234 in {words.names(names)} could have a decimal mark or a thousands mark."
    )
    if decimal == ",":
        return f"{doubt} The comma was taken as the decimal mark."
    return f"{doubt} The point was taken as the decimal mark."


def _order_doubt(names: list[str], day_first: bool) -> str:
    doubt = f"Dates like 01/02/2024 in {words.names(names)} could have the day or the month first."
    if day_first:
        return f"{doubt} The day was taken to be first."
    return f"{doubt} The month was taken to be first."


def _mixed_order_doubt(column: Column) -> str:
    if not isinstance(column.spelling, DateSpelling):
        return ""
    doubt = f"{words.quoted(column.name)} has some dates with the day first, and some with the month first."
    if column.spelling.day_first:
        return f"{doubt} In those like 01/02/2024, which could be either, the day was taken to be first."
    return f"{doubt} In those like 01/02/2024, which could be either, the month was taken to be first."
