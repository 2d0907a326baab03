"""How one column of the training file is written, and how to read other cells the same way."""

from collections import Counter
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, equal_nan
from ..recipe import Kind
from . import dates, durations, kinds, number_reading, numbers, units
from .cells import Cells, Tag, Texts
from .column import Column, category_keys
from .dates import DateSpelling
from .durations import DurationSpelling
from .numbers import OTHER_MARK, NumberSpelling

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
    divides_bare: bool | None = None
    """Among percentages, whether a bare 5 is 5%. None leaves it to the cells that are read together."""

    def locale_votes(self, cells: Cells, decimal: str) -> LocaleVotes:
        profile = kinds.profile_column(cells)
        votes = LocaleVotes(expected=profile.marks[decimal], contrary=profile.marks[OTHER_MARK[decimal]])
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
        values = number_reading.read_numbers(cells, spelling)
        unread = np.flatnonzero(np.isnan(values) & ~cells.empty)
        if len(unread):
            values[unread] = self._read_loosely(cells.texts.take(unread), spelling)
        if self.divides_bare:
            values = np.where(number_reading.bare_levels(cells, values), units.convert(values, 0.01), values)
        elif self.divides_bare is None and spelling.percent:
            has_sign = ~number_reading.bare_levels(cells, values) & (np.abs(values) > 0)
            # With no percent sign at all, the column may be on another scale, which is for the user to decide.
            if has_sign.any():
                values = number_reading.with_bare_percentages(cells, values, self.typical_size)
        return Column(self.name, cells, "number", values, spelling)

    def settled_by(self, sample: Cells, decimal: str) -> "NumberField":
        """Reads bare numbers in any other cells as it reads those of the sample."""
        if not self.spelling.percent:
            return self
        as_written = replace(self, divides_bare=False).read(sample, decimal).by_level
        if not number_reading.bare_levels(sample, as_written).any():
            return self
        return replace(
            self, divides_bare=not equal_nan(self.read(sample, decimal).by_level, as_written).all()
        )

    def _read_loosely(self, texts: Texts, spelling: NumberSpelling) -> Floats:
        """Cells that can only mean one number, although the training file would not write it so."""
        texts = _booleans_as_digits(pc.utf8_trim_whitespace(texts))
        # Where training had a unit, another one would be another scale.
        if not spelling.suffix:
            texts = pc.replace_substring_regex(texts, _TRAILING_UNIT, r"\1")
        cells = Cells.each(texts, Tag.TEXT)
        values = number_reading.read_numbers(cells, spelling)
        with_other_mark = number_reading.read_numbers(
            cells, replace(spelling, decimal=OTHER_MARK[spelling.decimal])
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


def fit_field(column: Column) -> Field:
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
    return NumberField(
        column.name, spelling, decimal, ambiguous_marks, number_reading.typical_size(column.by_level)
    )


def _ambiguous_marks(texts: list[str]) -> Counter[str]:
    """How many texts like 1,234 or 1.234 have each mark."""
    counts = {mark: numbers.decimal_votes([text for text in texts if mark in text])["?"] for mark in ".,"}
    return +Counter(counts)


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
