"""Text cells as the real numbers and dates of a workbook or a Parquet file."""

import numpy as np
import pyarrow.compute as pc

from .. import limits
from ..arrays import Floats, Mask
from ..table.cells import Cells, Tag, Texts, matches, replace_where
from ..table.column import Column
from ..table.dates import DateSpelling


def as_typed_cells(column: Column, cells: Cells, values: Floats) -> Cells:
    """Text cells as real numbers and dates, for a workbook. `values` has one entry a row."""
    by_level = np.full(len(cells.texts), np.nan)
    by_level[cells.codes] = values
    no_text = pc.binary_length(cells.texts).to_numpy() == 0
    tags = np.where(no_text, Tag.EMPTY, cells.tags).astype(np.uint8)
    if column.spelling is None or _typing_loses_detail(column):
        return Cells(cells.texts, tags, cells.codes)
    convertible = _convertible(column, cells.texts, by_level)
    converted = column.typed_cells(by_level[convertible])
    tags[convertible] = converted.tags
    return Cells(replace_where(cells.texts, convertible, converted.texts), tags, cells.codes)


def _convertible(column: Column, texts: Texts, values: Floats) -> Mask:
    """The levels that Excel can hold as values without losing a digit."""
    small_enough = np.abs(values) < 10.0**limits.SHEET_DIGITS
    if column.kind != "number":
        return small_enough
    few_digits = ~np.isnan(values) & (pc.utf8_length(texts).to_numpy() <= limits.SHEET_DIGITS)
    leading_zero = matches(texts, r"^\s*0\d")
    return (small_enough | few_digits) & ~leading_zero


def _typing_loses_detail(column: Column) -> bool:
    """Whether these are times with a zone or with fractions of a second."""
    if not isinstance(column.spelling, DateSpelling):
        return False
    return column.spelling.zoned or "%f" in column.spelling.pattern


def export_format(column: Column) -> str | None:
    """The Excel number format for the export."""
    if column.sheet_format or column.spelling is None or column.source_is_typed:
        return column.sheet_format
    return column.spelling.sheet_format()
