"""How the training file's predictors are written, so that another file's rows are read the same way.

Each cell is read on its own. The one exception is a file that plainly comes from another locale, in which
the decimal mark or the day order is swapped for all rows, with a note.
"""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import words
from ..arrays import Floats
from ..errors import UserError
from ..recipe import Kind, Reading
from . import dates, durations, kinds, numbers, value_notes
from .cells import Cells, Tag, Texts
from .column import Column, category_keys
from .dataset import Dataset
from .dates import DateSpelling
from .durations import DurationSpelling
from .numbers import NumberSpelling
from .rows import Rows
from .table import Table

_FEWEST_PROOFS = 3
_CELLS_A_PROOF_SETTLES = 20
"""It takes this many telling cells to change how the ambiguous ones are read. Fewer are taken for slips."""
_TRAILING_UNIT = (
    r"(?i)(\d)\s*(?:[kmµ]g|lbs?|oz|[kcm]m|ft|mi|ml|kwh|mph|km/h|°[cf]|bpm|mmhg|days?|years?|yrs?)$"
)
"""Listed, since any other word might be a multiplier, as in 5k or 2 million."""
_BOOLEANS = {"true": "1", "false": "0"}


@dataclass(frozen=True)
class LocaleVotes:
    """Cells that are written as expected, the other way round, or in a way that could be either."""

    expected: int = 0
    contrary: int = 0
    ambiguous: int = 0

    def __add__(self, other: "LocaleVotes") -> "LocaleVotes":
        return LocaleVotes(
            self.expected + other.expected, self.contrary + other.contrary, self.ambiguous + other.ambiguous
        )

    @property
    def prove_another_locale(self) -> bool:
        many = self.contrary >= max(_FEWEST_PROOFS, self.ambiguous / _CELLS_A_PROOF_SETTLES)
        return self.contrary > self.expected and (many or self.contrary >= self.ambiguous)


@dataclass(frozen=True)
class NumberField:
    name: str
    spelling: NumberSpelling
    decimal: str | None
    """None if the training column does not show one."""
    ambiguous_marks: frozenset[str]
    """The marks that the training column has in cells like 1,234."""
    typical_size: float

    def locale_votes(self, cells: Cells, decimal: str) -> LocaleVotes:
        profile = kinds.profile_column(cells)
        votes = LocaleVotes(expected=profile.marks[decimal], contrary=profile.marks[_other_mark(decimal)])
        for mark, count in _ambiguous_marks(profile.written).items():
            if not self.ambiguous_marks:
                votes += LocaleVotes(ambiguous=count)
            elif mark in self.ambiguous_marks:
                votes += LocaleVotes(expected=count)
            else:
                votes += LocaleVotes(contrary=count)
        return votes

    def read(self, cells: Cells, decimal: str) -> Column:
        spelling = replace(self.spelling, decimal=decimal)
        values = numbers.read_numbers(cells, spelling)
        unread = np.flatnonzero(np.isnan(values) & ~cells.empty)
        if len(unread):
            values[unread] = self._read_loosely(cells.texts.take(unread), spelling)
        if spelling.percent:
            values = numbers.with_bare_percentages(cells, values, self.typical_size)
        return Column(self.name, cells, "number", values, spelling)

    def _read_loosely(self, texts: Texts, spelling: NumberSpelling) -> Floats:
        """Cells that can only mean one number, although the training file would not write it so."""
        texts = _booleans_as_digits(pc.utf8_trim_whitespace(texts))
        # Where training had a unit, another one would be another scale.
        if not spelling.suffix:
            texts = pc.replace_substring_regex(texts, _TRAILING_UNIT, r"\1")
        cells = Cells.each(texts, Tag.TEXT)
        values = numbers.read_numbers(cells, spelling)
        with_other_mark = numbers.read_numbers(
            cells, replace(spelling, decimal=_other_mark(spelling.decimal))
        )
        return np.where(np.isnan(values), with_other_mark, values)


@dataclass(frozen=True)
class DateField:
    name: str
    spelling: DateSpelling
    day_first: bool | None
    """None if the training column does not show an order, as with 2024-02-01."""

    def locale_votes(self, cells: Cells, day_first: bool) -> LocaleVotes:
        votes = dates.order_votes(cells)
        expected, contrary = ("day", "month") if day_first else ("month", "day")
        return LocaleVotes(votes[expected], votes[contrary], votes["?"])

    def read(self, cells: Cells, day_first: bool) -> Column:
        spelling = replace(self.spelling, day_first=day_first)
        if self.day_first is not None and day_first != self.day_first:
            spelling = replace(spelling, pattern=_with_day_and_month_swapped(spelling.pattern))
        return Column(self.name, cells, "date", dates.read_dates(cells, spelling), spelling)


@dataclass(frozen=True)
class DurationField:
    name: str
    spelling: DurationSpelling

    def read(self, cells: Cells) -> Column:
        return Column(
            self.name, cells, "number", durations.read_durations(cells, self.spelling), self.spelling
        )


@dataclass(frozen=True, eq=False)
class CategoryField:
    name: str
    kind: Kind
    keys: Texts
    """The training categories, as `category_keys` reduces them."""
    codes: Floats
    """The value that stands for each key."""

    @staticmethod
    def fit(column: Column) -> "CategoryField":
        codes, levels = np.unique(column.by_level, return_index=True)
        filled = ~np.isnan(codes)
        keys = category_keys(column.cells.texts.take(levels[filled]))
        return CategoryField(column.name, column.kind, keys, codes[filled])

    @property
    def unseen_code(self) -> float:
        return float(self.codes.max(initial=0)) + 1

    def read(self, cells: Cells) -> Column:
        keys = category_keys(cells.texts)
        exact = pc.index_in(keys, value_set=self.keys)
        loose = pc.index_in(_as_excel_saves(keys), value_set=self._distinct_after_excel(), skip_nulls=True)
        indices = pc.coalesce(exact, loose, pa.scalar(len(self.codes), pa.int32())).to_numpy()
        values = np.append(self.codes, self.unseen_code)[indices]
        values[cells.empty | (cells.tags == Tag.ERROR)] = np.nan
        return Column(self.name, cells, self.kind, values)

    def _distinct_after_excel(self) -> Texts:
        """The keys as Excel saves them, with nulls for those, like 07 and 007, that it would make equal."""
        saved = _as_excel_saves(self.keys)
        indices = pc.dictionary_encode(saved).indices.to_numpy()
        is_shared = np.bincount(indices)[indices] > 1
        return pc.if_else(is_shared, pa.scalar(None, pa.string()), saved)


Field = NumberField | DateField | DurationField | CategoryField


@dataclass(frozen=True, eq=False)
class NewRows:
    table: Table
    """With its number and date predictors as the schema read them."""
    rows: Rows
    notes: tuple[str, ...]
    """What was assumed, and what did not fit."""


@dataclass(frozen=True, eq=False)
class Schema:
    fields: tuple[Field, ...]
    reading: Reading
    """The encoding, decimal mark and day order to open a new file with. None where only that file can tell."""

    @staticmethod
    def fit(dataset: Dataset, asked: Reading) -> "Schema":
        """`asked` holds what the user said about the training file, which holds for new ones too."""
        fields = tuple(_fit_field(column) for column in dataset.predictors)
        used = dataset.table.source.reading
        shows_decimal = any(isinstance(field, NumberField) and field.decimal for field in fields)
        shows_order = any(isinstance(field, DateField) and field.day_first is not None for field in fields)
        reading = Reading(
            encoding=asked.encoding,
            decimal=used.decimal if shows_decimal else asked.decimal,
            day_first=used.day_first if shows_order else asked.day_first,
            all_rows=asked.all_rows,
            all_columns=asked.all_columns,
        )
        return Schema(fields, reading)

    def transform(self, table: Table) -> NewRows:
        """All the table's rows, in the training file's terms."""
        self._check_columns(table)
        cells_of = {field.name: table.columns[table.index_of(field.name)].cells for field in self.fields}
        decimals, decimal_notes = self._decimal_marks(table, cells_of)
        day_orders, order_notes = self._day_orders(table, cells_of)

        columns, with_unseen = [], []
        for field in self.fields:
            cells = cells_of[field.name]
            if isinstance(field, NumberField):
                columns.append(field.read(cells, decimals[field.name]))
            elif isinstance(field, DateField):
                columns.append(field.read(cells, day_orders[field.name]))
            else:
                columns.append(field.read(cells))
                if isinstance(field, CategoryField) and (columns[-1].by_level == field.unseen_code).any():
                    with_unseen.append(field.name)

        notes = [
            *table.doubts,
            *(notice.text for notice in table.layout_notices),
            *table.layout_notes,
            *decimal_notes,
            *order_notes,
            *_unreadable_notes(table, columns),
            *_assumption_notes(table, columns),
        ]
        if with_unseen:
            names = words.names(with_unseen)
            notes.append(f"Values that training never saw, in {names}, count as none of the known ones.")
        rows = Rows(columns, np.zeros(len(table), dtype=np.int8), np.arange(len(table)))
        return NewRows(_with_columns_as_read(table, columns), rows, tuple(notes))

    def _check_columns(self, table: Table) -> None:
        file = words.quoted(table.source.name)
        missing = [field.name for field in self.fields if table.find(field.name) is None]
        if missing:
            noun = "column" if len(missing) == 1 else "columns"
            raise UserError(
                f"{file} lacks the {noun} {words.names(missing, 20)}. "
                "Add what is missing, or set it to be ignored in the training file."
            )
        if not len(table):
            raise UserError(f"{file} has no rows to score. Choose a file with data.")

    def _decimal_marks(self, table: Table, cells_of: dict[str, Cells]) -> tuple[dict[str, str], list[str]]:
        reading = table.source.reading
        # A file that is separated by commas seldom has decimal commas, whatever a stray cell suggests.
        usual = self.reading.decimal or ("." if reading.separator == "," else reading.decimal) or "."
        marks, votes = {}, LocaleVotes()
        for field in self.fields:
            if isinstance(field, NumberField):
                marks[field.name] = field.decimal or usual
                votes += field.locale_votes(cells_of[field.name], marks[field.name])
        if not votes.prove_another_locale:
            return marks, []
        note = (
            f"The numbers in {words.quoted(table.source.name)} show another decimal mark than the training "
            "file's, and were read with their own."
        )
        return {name: _other_mark(mark) for name, mark in marks.items()}, [note]

    def _day_orders(self, table: Table, cells_of: dict[str, Cells]) -> tuple[dict[str, bool], list[str]]:
        orders, votes = {}, LocaleVotes()
        for field in self.fields:
            if isinstance(field, DateField):
                day_first = table.source.reading.day_first if field.day_first is None else field.day_first
                orders[field.name] = bool(day_first)
                votes += field.locale_votes(cells_of[field.name], orders[field.name])
        if not votes.prove_another_locale:
            return orders, []
        note = (
            f"The dates in {words.quoted(table.source.name)} have the day and the month the other way round "
            "from the training file's, and were read in their own order."
        )
        return {name: not day_first for name, day_first in orders.items()}, [note]


def _fit_field(column: Column) -> Field:
    if not column.measured:
        return CategoryField.fit(column)
    if isinstance(column.spelling, DurationSpelling):
        return DurationField(column.name, column.spelling)
    profile = kinds.profile_column(column.cells, column.name)
    if isinstance(column.spelling, DateSpelling):
        # A new file may have two-digit years where this one has four.
        dated = dates.with_century(column.spelling, column.name, column.by_level)
        return DateField(column.name, dated, dated.day_first if profile.orders.total() else None)
    spelling = column.spelling or NumberSpelling()
    decimal = spelling.decimal if profile.marks.total() else None
    ambiguous_marks = frozenset(_ambiguous_marks(profile.written))
    return NumberField(column.name, spelling, decimal, ambiguous_marks, numbers.typical_size(column.by_level))


def _ambiguous_marks(texts: list[str]) -> Counter[str]:
    """How many texts like 1,234 or 1.234 have each mark."""
    counts = {mark: numbers.decimal_votes([text for text in texts if mark in text])["?"] for mark in ".,"}
    return +Counter(counts)


def _other_mark(decimal: str) -> str:
    return "," if decimal == "." else "."


def _with_day_and_month_swapped(pattern: str) -> str:
    return "%d".join(part.replace("%d", "%m") for part in pattern.split("%m"))


def _booleans_as_digits(texts: Texts) -> Texts:
    for word, digit in _BOOLEANS.items():
        texts = pc.if_else(pc.equal(pc.utf8_lower(texts), word), digit, texts)
    return texts


def _as_excel_saves(keys: Texts) -> Texts:
    """Keys after a trip through a spreadsheet, which drops the zeros in 007 and 1.50, and may write True as 1."""
    keys = pc.replace_substring_regex(_booleans_as_digits(keys), r"^0+(\d+(\.\d+)?)$", r"\1")
    return pc.replace_substring_regex(keys, r"^(\d+\.\d*[1-9])0+$", r"\1")


def _with_columns_as_read(table: Table, predictors: Sequence[Column]) -> Table:
    """A workbook of scored rows stores text as real numbers and dates, which must be those that were scored."""
    columns = list(table.columns)
    for predictor in predictors:
        if predictor.measured:
            index = table.index_of(predictor.name)
            columns[index] = replace(
                columns[index], kind=predictor.kind, by_level=predictor.by_level, spelling=predictor.spelling
            )
    return replace(table, columns=tuple(columns))


def _assumption_notes(table: Table, columns: Sequence[Column]) -> list[str]:
    file = words.quoted(table.source.name)
    return [f"In {file}, {note}" for column in columns for note in value_notes.assumption_notes(column)]


def _unreadable_notes(table: Table, columns: Sequence[Column]) -> list[str]:
    notes = []
    for column in columns:
        strays = kinds.stray_levels(column.cells, column.by_level) if column.measured else []
        if not column.distinct and not strays:
            notes.append(
                f"In {words.quoted(table.source.name)}, {words.quoted(column.name)} is blank in every row, "
                "so the scores are made without it."
            )
        if strays:
            cells = words.count(column.cells.counts()[strays].sum(), "cell")
            examples = words.names(column.cells.texts.take(strays[:3]).to_pylist())
            notes.append(
                f"In {words.quoted(table.source.name)}, {words.quoted(column.name)} has {cells} with no "
                f"readable {column.kind}, such as {examples}. They were scored as blanks."
            )
    return notes
