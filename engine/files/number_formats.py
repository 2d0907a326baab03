"""The number format of each cell of a sheet, which calamine does not tell. Only an export asks for them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple
from xml.etree import ElementTree

import numpy as np

from ..arrays import Ints, Mask
from ..caching import cached_property
from . import workbook_parts
from .workbook_parts import Part

GENERAL = "General"
_XLSX_STYLES = "xl/styles.xml"
_NO_FORMAT = ("", "general", "@")
_BUILT_IN_DATE_IDS = range(14, 23)
"""Excel shows these as the reader's country writes dates, so long as they keep their ids."""
_LONGEST_ADDRESS = len("XFD1048576")
_LETTERS = 26


class _StyledCells(NamedTuple):
    """Rows and columns are counted from 1."""

    rows: Ints
    columns: Ints
    styles: Ints


@dataclass(frozen=True, eq=False)
class SheetFormats:
    data: bytes
    sheet_name: str

    @cached_property
    def _by_cell(self) -> tuple[list[str], Ints]:
        """The formats, and the index of each cell's by row and column. One index alone stands for all cells."""
        try:
            format_of_style, blocks = self._read()
            names = list(dict.fromkeys([GENERAL, *format_of_style]))
            if _is_one_date_format(names[1:]):
                return names, np.array([[len(names) - 1]])
            code_of_style = np.array([*map(names.index, format_of_style), 0], np.min_scalar_type(len(names)))
            return names, _grid(blocks, code_of_style)
        except workbook_parts.DAMAGE:
            return [GENERAL], np.array([[0]])  # The values are read already; only their formats are lost.

    def _read(self) -> tuple[list[str], Iterator[_StyledCells]]:
        if part := workbook_parts.xlsx_sheet(self.data, self.sheet_name):
            formats, blocks = _xlsx_styles(part), _xlsx_cells(part)
        elif workbook_parts.is_zipped(self.data):
            return [], iter([])  # Those of xlsb and ods are not read.
        else:
            formats, blocks = _read_xls(self.data, self.sheet_name)
        return [GENERAL if code.lower() in _NO_FORMAT else code for code in formats], blocks

    def at(self, row_numbers: Ints, column_index: int) -> tuple[list[str], Ints]:
        names, grid = self._by_cell
        last_row, last_column = np.array(grid.shape) - 1
        return names, grid[np.minimum(row_numbers, last_row), min(column_index + 1, last_column)]


@dataclass(frozen=True, eq=False)
class ColumnFormats:
    sheet: SheetFormats
    column_index: int

    def at(self, row_numbers: Ints) -> tuple[list[str], Ints]:
        return self.sheet.at(row_numbers, self.column_index)


def _is_one_date_format(formats: list[str]) -> bool:
    """Or none. Then every date has it and no number does, so the cells need not be searched."""
    from openpyxl.styles.numbers import is_date_format

    return len(formats) <= 1 and all(map(is_date_format, formats))


def _grid(blocks: Iterator[_StyledCells], code_of_style: Ints) -> Ints:
    """It ends in a row and a column with no format, which stand for all beyond them."""
    formatted = []
    for rows, columns, styles in blocks:
        codes = code_of_style.take(styles, mode="clip")
        has_format = codes > 0
        formatted.append((rows[has_format], columns[has_format], codes[has_format]))
    height = max((rows.max(initial=0) for rows, _, _ in formatted), default=0) + 2
    width = max((columns.max(initial=0) for _, columns, _ in formatted), default=0) + 2
    grid = np.zeros((height, width), code_of_style.dtype)
    for rows, columns, codes in formatted:
        grid[rows, columns] = codes
    return grid


def _xlsx_styles(part: Part) -> list[str]:
    """The number format of each style."""
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    styles = ElementTree.fromstring(part.archive.read(_XLSX_STYLES))
    format_of_id = {str(format_id): code for format_id, code in BUILTIN_FORMATS.items()}
    for custom in styles.iterfind("{*}numFmts/*"):
        format_of_id[custom.get("numFmtId", "")] = custom.get("formatCode", "")
    return [format_of_id.get(style.get("numFmtId", "0"), "") for style in styles.iterfind("{*}cellXfs/*")]


def _xlsx_cells(part: Part) -> Iterator[_StyledCells]:
    """The cells that hold something. The XML is searched as an array, many times faster than it is parsed."""
    last_row = 0
    for block in filter(None, part.row_blocks()):
        xml = np.frombuffer(block + bytes(_LONGEST_ADDRESS), np.uint8)
        tags = np.flatnonzero(xml == ord("<"))
        equals = np.flatnonzero(xml == ord("="))
        rows, cells = _named(xml, tags, b"row"), _named(xml, tags, b"c")
        if not len(rows):
            continue
        letters, digits = _attribute(xml, tags, equals, "r")
        _, styles = _attribute(xml, tags, equals, "s")
        row_of_cell = np.searchsorted(rows, cells) - 1
        row_numbers = _count_on(digits[rows], np.arange(len(rows)) == 0, last_row + 1)
        columns = _count_on(letters[cells], np.diff(row_of_cell, prepend=-1) > 0, 1)
        last_row = int(row_numbers[-1])
        first_child = xml[tags[cells + 1] + 1]
        is_filled = (first_child == ord("v")) | (first_child == ord("f"))
        yield _StyledCells(row_numbers[row_of_cell][is_filled], columns[is_filled], styles[cells][is_filled])


def _named(xml: Ints, tags: Ints, name: bytes) -> Ints:
    """The indices in `tags` of those that open an element of this name."""
    indices = np.flatnonzero(xml[tags + 1] == name[0])
    for offset, letter in enumerate(name[1:], 2):
        indices = indices[xml[tags[indices] + offset] == letter]
    return indices[xml[tags[indices] + len(name) + 1] < ord("A")]


def _attribute(xml: Ints, tags: Ints, equals: Ints, name: str) -> tuple[Ints, Ints]:
    """For each tag, the letters and the digits of a value like B12 as two numbers, or 0 for none."""
    equals = equals[xml[equals - 1] == ord(name)]
    equals = equals[xml[equals - 2] <= ord(" ")]
    letters, digits = np.zeros((2, len(equals)), np.int32)
    in_value = np.ones(len(equals), dtype=bool)
    for offset in range(len('="'), _LONGEST_ADDRESS + len('="')):
        characters = xml[equals + offset]
        in_value &= characters >= ord("0")
        if not in_value.any():
            break
        is_letter = characters >= ord("A")
        letters = np.where(in_value & is_letter, _LETTERS * letters + characters - (ord("A") - 1), letters)
        digits = np.where(in_value & ~is_letter, 10 * digits + characters - ord("0"), digits)
    by_tag = np.zeros((2, len(tags)), np.int32)
    by_tag[:, np.searchsorted(tags, equals) - 1] = letters, digits
    return by_tag[0], by_tag[1]


def _count_on(numbers: Ints, is_first: Mask, first_number: int) -> Ints:
    """A row or a cell that states no number follows the one before it."""
    numbers = np.where(is_first & (numbers == 0), first_number, numbers)
    positions = np.arange(len(numbers))
    last_stated = np.maximum.accumulate(np.where(numbers > 0, positions, 0))
    return (numbers[last_stated] + positions - last_stated).astype(np.int32)


def _read_xls(data: bytes, sheet_name: str) -> tuple[list[str], Iterator[_StyledCells]]:
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    sheet = workbook_parts.xls_sheet(data, sheet_name)
    workbook_parts.xls_sheet.cache_clear()  # Formats are the last thing read from it.
    if sheet is None:
        return [], iter([])
    book = sheet.book
    format_of_id = {format_id: stored.format_str or "" for format_id, stored in book.format_map.items()}
    format_of_id |= {format_id: BUILTIN_FORMATS[format_id] for format_id in _BUILT_IN_DATE_IDS}

    def cells_of(column: int) -> _StyledCells:
        styles = np.array([sheet.cell_xf_index(row, column) for row in range(sheet.nrows)])
        return _StyledCells(np.arange(sheet.nrows) + 1, np.full(sheet.nrows, column + 1), styles)

    formats = [format_of_id.get(style.format_key, "") for style in book.xf_list]
    return formats, map(cells_of, range(sheet.ncols))
