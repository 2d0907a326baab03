"""Workbooks.

openpyxl makes the workbook, its styles and its small sheets. The data rows are spliced into it as
XML, because the libraries that write cells either take many times longer, hold the GIL, or cannot
write error cells and every digit of a number.
"""

import io
import re
import threading
import zipfile
from collections.abc import Callable, Mapping
from dataclasses import replace
from functools import cache
from typing import IO, BinaryIO

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.compute as pc
from openpyxl.cell import Cell
from openpyxl.styles import Font, PatternFill
from openpyxl.styles.numbers import is_date_format, is_timedelta_format
from openpyxl.styles.stylesheet import write_stylesheet
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.worksheet import Worksheet
from openpyxl.xml.constants import ARC_STYLE
from openpyxl.xml.functions import tostring

from ..progress import Progress
from ..table.cells import Cells, Texts, join
from .cell_xml import StyleOf, ValueKind, cell_xml, escape_unwritable
from .number_formats import GENERAL
from .sheet import Form, FormattedCells, OutputColumn, Sheet, StyledCells, check_fits_a_sheet

_DEFAULT_FORMATS: dict[ValueKind, str] = {
    "text": GENERAL,
    "number": GENERAL,
    "date": "yyyy-mm-dd",
    "moment": "yyyy-mm-dd hh:mm:ss",
    "time": "hh:mm:ss",
    "duration": "[h]:mm:ss",
}
_HEADING_FONT = Font(bold=True)
_HEADING_FILL = PatternFill("solid", fgColor="E6EEF5")
_TINT = PatternFill("solid", fgColor="E1F4EC")
_ZIP64_CELLS = 15_000_000
"""A larger sheet may outgrow an ordinary zip entry, which must be said before it is written."""

# The width of a column of data, in characters.
_ROWS_MEASURED = 50
_PADDING = 3
_FORMATTED_PADDING = 6
"""A number format can add marks and signs to the text that was measured."""
_FILTER_BUTTON_WIDTH = 2
_MIN_WIDTH = 9
_MAX_WIDTH = 45


def write_xlsx(
    stream: BinaryIO,
    sheets: list[Sheet],
    pages: Mapping[str, Callable[[Worksheet], None]],
    progress: Progress,
) -> None:
    """`pages` has a function that fills each sheet that is meant for reading."""
    book = openpyxl.Workbook()
    book.remove(book.active)
    book.properties.creator = "EvenSheet"
    data_parts: dict[str, Sheet] = {}
    for number, sheet in enumerate(sheets, 1):
        _start_sheet(book, sheet)
        data_parts[f"xl/worksheets/sheet{number}.xml"] = sheet
    for name, fill in pages.items():
        fill(book.create_sheet(name))
    without_rows = io.BytesIO()
    book.save(without_rows)
    style_of = _styles(book)

    with (
        zipfile.ZipFile(without_rows) as skeleton,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for part in skeleton.namelist():
            if part == ARC_STYLE:
                continue
            if part not in data_parts:
                archive.writestr(part, skeleton.read(part))
                continue
            sheet = data_parts[part]
            is_huge = sheet.rows * len(sheet.fields) > _ZIP64_CELLS
            with archive.open(part, "w", force_zip64=is_huge) as target:
                _splice_rows(target, skeleton.read(part), sheet, style_of, progress)
        # Only now are the formats of all the cells known.
        archive.writestr(ARC_STYLE, tostring(write_stylesheet(book)))


def put_text(worksheet: Worksheet, row: int, column: int, text: str, heading: bool = False) -> Cell:
    cell = worksheet.cell(row, column, escape_unwritable(text))
    cell.data_type = "s"  # Or openpyxl would make a formula of "=…".
    if heading:
        cell.font = _HEADING_FONT
        cell.fill = _HEADING_FILL
    return cell


def _extent(sheet: Sheet) -> str:
    return f"A1:{get_column_letter(len(sheet.fields))}{sheet.rows + 1}"


def _start_sheet(book: openpyxl.Workbook, sheet: Sheet) -> None:
    check_fits_a_sheet(sheet.rows, len(sheet.fields))
    worksheet = book.create_sheet(sheet.name)
    worksheet.freeze_panes = "A2"
    worksheet.auto_filter.ref = _extent(sheet)
    for number, field in enumerate(sheet.fields, 1):
        put_text(worksheet, 1, number, field.name, heading=True)
        worksheet.column_dimensions[get_column_letter(number)].width = _column_width(field, sheet.rows)


def _styles(book: openpyxl.Workbook) -> StyleOf:
    """Adds each style to the workbook when a cell first needs it, on whichever thread."""
    lock = threading.Lock()

    @cache
    def style_of(own_format: str, kind: ValueKind, tinted: bool) -> int:
        with lock:
            cell = Cell(book.worksheets[0])
            cell.number_format = _number_formats(own_format)[kind]
            if tinted:
                cell.fill = _TINT
            return cell.style_id

    return style_of


def _column_width(field: OutputColumn, rows: int) -> int:
    first_rows = slice(0, min(rows, _ROWS_MEASURED))
    texts = field.cells(first_rows, "text").by_row().to_pylist()
    longest = max([len(field.name) + _FILTER_BUTTON_WIDTH, *map(len, texts)])
    padding = _FORMATTED_PADDING if _may_grow(field, first_rows) else _PADDING
    return min(max(longest + padding, _MIN_WIDTH), _MAX_WIDTH)


def _may_grow(field: OutputColumn, rows: slice) -> bool:
    """Whether cells may show wider than their text. This also reads a source's formats before the threads do."""
    if field.source is None or field.source.sheet_format is None:
        return field.source is not None and field.source.measured
    cells = field.cells(rows, "sheet")
    return isinstance(cells, FormattedCells) and bool(cells.format_codes.any())


def _number_formats(own_format: str) -> dict[ValueKind, str]:
    """A cell's own format for the kind of value that it suits, and the defaults for the others."""
    formats = dict(_DEFAULT_FORMATS)
    if not is_date_format(own_format):
        formats["number"] = own_format
    elif is_timedelta_format(own_format):
        formats["duration"] = own_format
    elif re.search("[dy]", own_format.lower()):
        formats["date"] = formats["moment"] = own_format
    else:
        formats["time"] = own_format
    return formats


def _splice_rows(
    target: IO[bytes], header_only: bytes, sheet: Sheet, style_of: StyleOf, progress: Progress
) -> None:
    """Writes the sheet's XML as openpyxl made it, with the rows put in after the header."""

    def styled(field: OutputColumn) -> OutputColumn:
        def cells_of(rows: slice, form: Form) -> Cells:
            tinted = None if sheet.tinted is None else sheet.tinted[rows]
            return StyledCells.in_rows(field.cells(rows, form), tinted)

        return replace(field, cells=cells_of)

    def encode_levels(index: int, cells: Cells) -> Texts:
        assert isinstance(cells, StyledCells)
        return cell_xml(cells, style_of, sheet.fields[index].name)

    def join_cells(rows: slice, columns: list[Texts]) -> Texts:
        row_numbers = np.arange(rows.start, rows.stop) + 2  # The header is row 1.
        return join('<row r="', pc.cast(pa.array(row_numbers), pa.string()), '">', *columns, "</row>")

    before_rows, end_of_rows, after_rows = header_only.partition(b"</sheetData>")
    dimension = f'<dimension ref="{_extent(sheet)}"'
    target.write(re.sub(rb'<dimension ref="[^"]*"', dimension.encode(), before_rows))
    styled_sheet = replace(sheet, fields=[styled(field) for field in sheet.fields])
    for batch in styled_sheet.encoded_rows(encode_levels, join_cells, "sheet", progress):
        target.write(batch)
    target.write(end_of_rows + after_rows)
