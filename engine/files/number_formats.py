"""The number formats of a sheet's columns, which calamine does not tell."""

import io
import string
from collections import Counter, defaultdict
from collections.abc import Iterator
from xml.etree import ElementTree

from . import workbook_parts
from .workbook_parts import Part

_XLSX_STYLES = "xl/styles.xml"
_ROWS_SAMPLED = 60
_NARROW_WIDTH = 100
_NARROW_ROWS_SAMPLED = 300
"""Rows of an xlsx with fewer cells than _NARROW_WIDTH are quick to read, so more are."""
_NO_FORMAT = ("general", "@")
_NUMBER_AND_DATE_TYPES = ("n", "d")


def read_number_formats(data: bytes, sheet_name: str, first_row: int) -> dict[int, str]:
    """The usual format by column index, judged from the rows from `first_row` on, as Excel numbers them."""
    if part := workbook_parts.xlsx_sheet(data, sheet_name):
        cell_formats = _xlsx_formats(part, first_row)
    elif workbook_parts.is_zipped(data):
        return {}  # Those of xlsb and ods are not read.
    else:
        cell_formats = _xls_formats(data, sheet_name, first_row)
    counts_by_column: dict[int, Counter[str]] = defaultdict(Counter)
    for column, number_format in cell_formats:
        counts_by_column[column][number_format] += 1
    usual = {column: counts.most_common(1)[0][0] for column, counts in counts_by_column.items()}
    return {column: code for column, code in usual.items() if code.lower() not in _NO_FORMAT}


def _xlsx_formats(part: Part, first_row: int) -> Iterator[tuple[int, str]]:
    format_of_style = _xlsx_styles(part)
    if set(format_of_style.values()) <= {"General"}:
        return
    for row in _sampled_rows(part, first_row):
        column_number = 0
        for cell in row:
            # A cell with no address follows the one before it.
            letters = cell.get("r", "").rstrip(string.digits)
            column_number = workbook_parts.column_number(letters) or column_number + 1
            if cell.get("t", "n") not in _NUMBER_AND_DATE_TYPES:
                continue
            number_format = format_of_style.get(cell.get("s", "0"), "General")
            has_value = len(cell) > 0
            if has_value or number_format != "General":
                yield column_number - 1, number_format


def _xlsx_styles(part: Part) -> dict[str, str]:
    """The number format of each style, by the index with which cells refer to it."""
    if _XLSX_STYLES not in part.archive.namelist():
        return {}
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    styles = ElementTree.fromstring(part.archive.read(_XLSX_STYLES))
    format_of_id = {str(format_id): code for format_id, code in BUILTIN_FORMATS.items()}
    for custom in styles.iterfind("{*}numFmts/*"):
        format_of_id[custom.get("numFmtId", "")] = custom.get("formatCode")
    return {
        str(index): format_of_id.get(style.get("numFmtId", "0")) or "General"
        for index, style in enumerate(styles.iterfind("{*}cellXfs/*"))
    }


def _sampled_rows(part: Part, first_row: int) -> Iterator[ElementTree.Element]:
    row_number = 0
    with part.open() as stream:
        for _, element in ElementTree.iterparse(stream):
            if not element.tag.endswith("}row"):
                continue
            row_number = int(element.get("r", row_number + 1))
            rows_sampled = _NARROW_ROWS_SAMPLED if len(element) < _NARROW_WIDTH else _ROWS_SAMPLED
            if row_number > first_row + rows_sampled:
                return
            if row_number >= first_row:
                yield element


def _xls_formats(data: bytes, sheet_name: str, first_row: int) -> Iterator[tuple[int, str]]:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO()
        )
        sheet = book.sheet_by_name(sheet_name)
    except Exception:
        return  # The values are read already; only their formats are lost.
    for row in range(first_row - 1, min(sheet.nrows, first_row + _ROWS_SAMPLED)):
        for column, cell in enumerate(sheet.row(row)):
            if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                format_key = book.xf_list[cell.xf_index].format_key
                yield column, book.format_map[format_key].format_str or "General"
