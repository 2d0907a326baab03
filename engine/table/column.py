"""A column: its cells, and the value that each one stands for."""

from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints, count_distinct
from ..caching import cached_property
from ..recipe import Kind
from . import dates
from .cells import Cells, Tag, Texts, number_texts, replace_where
from .date_patterns import COMPACT
from .dates import DateSpelling
from .durations import DurationSpelling
from .numbers import NumberSpelling, currency_spellings

Spelling = NumberSpelling | DateSpelling | DurationSpelling

_INVISIBLE = "\x00\u200b\ufeff"
_MAX_NUMBERS_SEARCHED = 100_000
"""With more different cells, finding a number among them costs more than its own text is worth."""


class CellFormats(Protocol):
    def at(self, row_keys: Ints, /) -> tuple[list[str], Ints]:
        """Some number formats, and for each of these rows, given by `Table.row_keys`, the index of its own."""


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Cells
    kind: Kind
    by_level: Floats
    """A number, days since 1970 or the index of a category; NaN for a blank."""
    spelling: Spelling | None = None
    code: bool = False
    """Written in digits, but a label: a postcode, an account number."""
    sheet_format: CellFormats | None = None
    """Its cells' number formats in a workbook source."""
    stored_type: object = None
    """The column's type in a Parquet source."""

    @property
    def measured(self) -> bool:
        return self.kind in ("number", "date")

    def values(self, rows: Ints | slice = slice(None)) -> Floats:
        return self.by_level.take(self.cells.codes[rows])

    def take(self, rows: Ints) -> "Column":
        """Those rows, with the values that they have now."""
        cells = self.cells.take(rows)
        by_level = np.empty(len(cells.texts))
        by_level[cells.codes] = self.values(rows)
        return replace(self, cells=cells, by_level=by_level)

    @cached_property
    def blanks(self) -> int:
        blank = np.isnan(self.by_level)
        return int(blank[self.cells.codes].sum()) if blank.any() else 0

    @property
    def filled(self) -> int:
        return len(self.cells) - self.blanks

    @property
    def has_fractions(self) -> bool:
        return self.kind == "number" and bool((self.by_level % 1 > 0).any())

    @cached_property
    def distinct(self) -> int:
        return count_distinct(self.by_level[~np.isnan(self.by_level)])

    @cached_property
    def _usual_levels(self) -> tuple[Floats, Ints]:
        """The different values in ascending order, and the commonest level of each."""
        order = np.lexsort((-self.cells.counts(), self.by_level))
        values, first = np.unique(self.by_level[order], return_index=True)
        return values, order[first]

    def usual_cells(self, values: Floats) -> Cells:
        """The commonest way that the column writes each of these values, which it must hold."""
        distinct_values, levels = self._usual_levels
        cell_of_value = Cells(self.cells.texts, self.cells.tags, levels)
        return cell_of_value.pick(np.searchsorted(distinct_values, values))

    def label(self, value: float) -> str:
        if np.isnan(value):
            return "blank"
        cell = self.usual_cells(np.array([value]))
        return cell.at([0])[0].strip()

    def spell(self, value: float) -> str:
        """Like `label`, for a number or date that the column need not hold."""
        return self.write(np.array([value])).at([0])[0].strip()

    @cached_property
    def source_is_typed(self) -> bool:
        """Whether the file stores most of these values as real numbers or dates, not as text."""
        tags = self.cells.tags[~np.isnan(self.by_level)]
        return bool(2 * np.count_nonzero(tags != Tag.TEXT) > len(tags))

    @cached_property
    def _currency_spellings(self) -> tuple[list[NumberSpelling], Ints] | None:
        """If the column mixes currencies: a spelling for each, and the currency of each level."""
        if not isinstance(self.spelling, NumberSpelling) or self.source_is_typed:
            return None
        spellings, by_level = currency_spellings(self.cells.texts, self.spelling)
        return (spellings, by_level) if len(spellings) > 1 else None

    def currencies(self, rows: Ints) -> Ints:
        """A number for each row's currency, which is 0 throughout unless the column mixes them."""
        if self._currency_spellings is None:
            return np.zeros(len(rows), dtype=np.int8)
        _, by_level = self._currency_spellings
        return by_level[self.cells.codes[rows]]

    def write(self, values: Floats, like_rows: Ints | None = None) -> Cells:
        """Cells for new values, each in the currency of its row in `like_rows`.

        A value that the column holds gets that real cell. Any other is spelled like the real ones.
        """
        if self.spelling is None:
            return self.usual_cells(values)
        if like_rows is not None and self._currency_spellings:
            spellings, _ = self._currency_spellings
            currencies = self.currencies(like_rows)
            texts: Texts = pa.repeat("", len(values))
            for currency, spelling in enumerate(spellings):
                rows = currencies == currency
                texts = replace_where(texts, rows, spelling.write(values[rows]))
            return Cells.each(texts, Tag.TEXT)
        if self.kind == "number" and len(self.by_level) > _MAX_NUMBERS_SEARCHED:
            return self._spelled(values, self.spelling)

        distinct_values, levels = self._usual_levels
        positions = np.searchsorted(distinct_values, values).clip(0, len(levels) - 1)
        is_new = distinct_values[positions] != values
        real_cells = Cells(self.cells.texts, self.cells.tags, levels).pick(positions)
        if not is_new.any():
            return real_cells
        return real_cells.with_rows(is_new, self._spelled(values[is_new], self.spelling))

    def _spelled(self, values: Floats, spelling: Spelling) -> Cells:
        if self.source_is_typed:
            return self.typed_cells(values)
        return Cells.each(spelling.write(values), Tag.TEXT)

    def typed_cells(self, values: Floats) -> Cells:
        """New values as a workbook holds them. Dates among numbers like 20240131 are such numbers too."""
        if isinstance(self.spelling, DateSpelling):
            if self.spelling.pattern == COMPACT and (self.cells.tags == Tag.NUMBER).any():
                return Cells.each(self.spelling.write(values), Tag.NUMBER)
            spelling, tag = dates.canonical(self.spelling)
            if tag == Tag.DATE and (values % 1).any():
                spelling = DateSpelling(dates.ISO_MOMENT)
            return Cells.each(spelling.write(values), tag)
        if isinstance(self.spelling, DurationSpelling):
            return Cells.each(self.spelling.in_sheet_terms(values), Tag.DURATION)
        # Adding 0.0 turns -0.0 into 0.0.
        return Cells.each(number_texts(values + 0.0), Tag.NUMBER)


def category_keys(texts: Texts) -> Texts:
    """Texts reduced so that `Yes`, `yes ` and `YES.` are equal, and so are `1` and `1.0`."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFKC")
    keys = pc.utf8_lower(pc.utf8_trim(pc.utf8_trim_whitespace(texts), _INVISIBLE))
    if pc.any(pc.match_substring(keys, ".")).as_py():
        whole_number_with_zeros = r"^(-?\d+)\.0+$"
        word_with_full_stop = r"^([^.]*\pL)\.$"
        keys = pc.replace_substring_regex(keys, f"{whole_number_with_zeros}|{word_with_full_stop}", r"\1\2")
    return keys


def category_key(text: str) -> str:
    return category_keys(pa.array([text], pa.string()))[0].as_py()


def read_categories(cells: Cells, ordered: bool) -> Floats:
    """A category for each level. When `ordered`, their order does not depend on the order of rows."""
    keys = category_keys(cells.texts)
    indices = pc.rank(keys, tiebreaker="dense") if ordered else pc.dictionary_encode(keys).indices
    blank = cells.empty | (cells.tags == Tag.ERROR)
    return np.where(blank, np.nan, indices.to_numpy().astype(float))
