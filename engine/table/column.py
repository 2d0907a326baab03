"""A column: its cells, and the value that each one stands for."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints, count_distinct
from ..caching import cached_property
from ..recipe import Kind
from . import dates
from .cells import Cells, Tag, Texts, matches, number_texts, replace_where
from .dates import DateSpelling
from .numbers import NumberSpelling

_SHEET_DIGITS = 15


@dataclass(frozen=True, eq=False)
class Column:
    name: str
    cells: Cells
    kind: Kind
    by_level: Floats
    """A number, days since 1970 or the index of a category; NaN for a blank."""
    spelling: NumberSpelling | DateSpelling | None = None
    code: bool = False
    """Written in digits, but a label: a postcode, an account number."""
    sheet_format: str | None = None
    stored_type: object = None
    """The column's type in a Parquet source."""

    @property
    def measured(self) -> bool:
        return self.kind in ("number", "date")

    def values(self, rows: Ints | slice = slice(None)) -> Floats:
        return self.by_level[self.cells.codes[rows]]

    @cached_property
    def blanks(self) -> int:
        blank = np.isnan(self.by_level)
        return int(blank[self.cells.codes].sum()) if blank.any() else 0

    @cached_property
    def distinct(self) -> int:
        return count_distinct(self.by_level[~np.isnan(self.by_level)])

    @cached_property
    def _usual_levels(self) -> tuple[Floats, Ints]:
        order = np.lexsort((-self.cells.counts(), self.by_level))
        values, first = np.unique(self.by_level[order], return_index=True)
        return values, order[first]

    def usual_cells(self, values: Floats) -> Cells:
        """The commonest way that the column writes each of these values, which it must hold."""
        known, levels = self._usual_levels
        return Cells(self.cells.texts, self.cells.tags, levels).pick(np.searchsorted(known, values))

    def label(self, value: float) -> str:
        return "blank" if np.isnan(value) else self.usual_cells(np.array([value])).at([0])[0].strip()

    @cached_property
    def _typed(self) -> bool:
        """Whether the file stores most of these values as real numbers or dates, not as text."""
        tags = self.cells.tags[~np.isnan(self.by_level)]
        return bool(2 * np.count_nonzero(tags != Tag.TEXT) > len(tags))

    def write(self, values: Floats) -> Cells:
        """Cells for new values, spelled like the real ones."""
        if self.spelling is None:
            return self.usual_cells(values)
        if self._typed:
            return self._stored(values)
        return Cells.each(self.spelling.write(values), Tag.TEXT)

    def _stored(self, values: Floats) -> Cells:
        if isinstance(self.spelling, DateSpelling):
            spelling, tag = dates.canonical(self.spelling)
            if tag == Tag.DATE and (values % 1).any():
                spelling = DateSpelling(dates.ISO_MOMENT)
            return Cells.each(spelling.write(values), tag)
        return Cells.each(number_texts(values + 0.0), Tag.NUMBER)

    def typed(self, cells: Cells, values: Floats) -> Cells:
        """Text cells as real numbers and dates, for a workbook. `values` has one entry a row."""
        by_level = np.full(len(cells.texts), np.nan)
        by_level[cells.codes] = values
        tags = np.where(pc.binary_length(cells.texts).to_numpy() == 0, Tag.EMPTY, cells.tags).astype(np.uint8)
        if self.spelling is None or self._loses_detail:
            return Cells(cells.texts, tags, cells.codes)
        convert = np.abs(by_level) < 10.0**_SHEET_DIGITS
        if self.kind == "number":
            convert |= ~np.isnan(by_level) & (pc.utf8_length(cells.texts).to_numpy() <= _SHEET_DIGITS)
            convert &= ~matches(cells.texts, r"^\s*0\d")
        stored = self._stored(by_level[convert])
        tags[convert] = stored.tags
        return Cells(replace_where(cells.texts, convert, stored.texts), tags, cells.codes)

    @property
    def _loses_detail(self) -> bool:
        return isinstance(self.spelling, DateSpelling) and (
            self.spelling.zoned or "%f" in self.spelling.pattern
        )

    def look(self) -> str | None:
        """The Excel number format for the export."""
        if self.sheet_format or self.spelling is None or self._typed:
            return self.sheet_format
        return self.spelling.sheet_format()


def category_keys(texts: Texts) -> Texts:
    """Texts reduced so that `Yes`, `yes ` and `YES.` are equal, and so are `1` and `1.0`."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFKC")
    keys = pc.utf8_lower(pc.utf8_trim(pc.utf8_trim_whitespace(texts), "\x00\u200b\ufeff"))
    if pc.any(pc.match_substring(keys, ".")).as_py():
        keys = pc.replace_substring_regex(keys, r"^(-?\d+)\.0+$|^([^.]*\pL)\.$", r"\1\2")
    return keys


def category_key(text: str) -> str:
    return category_keys(pa.array([text], pa.string()))[0].as_py()


def read_categories(cells: Cells, ordered: bool) -> Floats:
    """A category for each level. When `ordered`, their order does not depend on the order of rows."""
    keys = category_keys(cells.texts)
    indices = pc.rank(keys, tiebreaker="dense") if ordered else pc.dictionary_encode(keys).indices
    return np.where(cells.empty | (cells.tags == Tag.ERROR), np.nan, indices.to_numpy().astype(float))
