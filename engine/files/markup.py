"""Tables in web pages and in Excel 2003's XML, which many systems export under the name .xls."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
import pyarrow as pa
from lxml import etree

from .. import limits, words
from ..errors import UserError
from ..progress import Progress
from ..table.cells import Cells, Tag
from .raw_sheet import Merge, RawSheet
from .workbook import match_sheet
from .workbook_checks import stray_cell_error

_SPREADSHEET = "{urn:schemas-microsoft-com:office:spreadsheet}"
_TAGS = {"Number": Tag.NUMBER, "Boolean": Tag.BOOLEAN, "DateTime": Tag.DATE, "Error": Tag.ERROR}
_DAY_OF_TIMES = "1899-12-31"
"""A time of day is stored as a moment of this day."""
_LINE_BREAK = "\ue000"
"""Stands for <br> while the white space of a cell is collapsed."""
_MEMORY_PER_BYTE = 15
"""About what lxml's tree takes."""
_MAX_SPARE_CELLS = 5_000_000
"""How far spans and jumps may take a table beyond the cells that the file spells out."""


class Cell(NamedTuple):
    row: int
    column: int
    text: str
    tag: Tag
    height: int
    width: int


def read_markup(
    utf8: bytes, is_xml: bool, asked_sheet: str | None, progress: Progress
) -> tuple[RawSheet, str, tuple[str, ...]]:
    """The cells of the largest table, its name, and the names of all."""
    limits.check_memory(_MEMORY_PER_BYTE * len(utf8), "Opening it", "Save the table as a CSV file.")
    tables = _xml_sheets(utf8) if is_xml else _html_tables(utf8)
    sizes = {name: sum(map(len, rows)) for name, rows in tables.items()}
    if not any(sizes.values()):
        raise UserError("It is a web page or XML with no table in it. Save the table as .xlsx or .csv.")
    name = match_sheet(asked_sheet, tuple(tables)) if asked_sheet else max(sizes, key=sizes.__getitem__)
    cells = _xml_cells(tables[name]) if is_xml else _html_cells(tables[name])
    sheet = _raw_sheet(cells, progress)
    others = [other for other, size in sizes.items() if size and other != name]
    if others and not asked_sheet:
        sheet.notes.append(f"Read {words.quoted(name)}, and passed over {words.names(others)}.")
    return sheet, name, tuple(tables)


def _html_tables(utf8: bytes) -> dict[str, list[etree._Element]]:
    """The rows of each table. HTML's parser knows only the standard entities, and fetches nothing."""
    parser = etree.HTMLParser(encoding="utf-8", no_network=True, remove_comments=True, huge_tree=True)
    page = etree.fromstring(utf8, parser)
    if parser.error_log.filter_from_fatals():
        raise UserError(
            "It is a web page that cannot be read to its end. Open it in Excel and save it as .xlsx."
        )
    if page is None:
        return {}
    etree.strip_elements(page, "script", "style", with_tail=False)
    for line_break in page.iter("br", "p", "div"):
        line_break.tail = _LINE_BREAK + (line_break.tail or "")
    rows_by_table: dict[etree._Element, list[etree._Element]] = {}
    for row in page.iter("tr"):
        rows_by_table.setdefault(next(row.iterancestors("table"), page), []).append(row)
    return {f"Table {number}": rows for number, rows in enumerate(rows_by_table.values(), 1)}


def _html_cells(rows: list[etree._Element]) -> Iterator[Cell]:
    first_free_row: dict[int, int] = {}
    for row, element in enumerate(rows):
        column = 0
        for cell in element.iter("td", "th"):
            if next(cell.iterancestors("tr")) is not element:
                continue
            while first_free_row.get(column, 0) > row:
                column += 1
            height = min(_whole(cell.get("rowspan"), 1), len(rows) - row)
            width = _whole(cell.get("colspan"), 1)
            limits.check_size(0, column + width)
            if height > 1:
                first_free_row.update(dict.fromkeys(range(column, column + width), row + height))
            lines = " ".join("".join(cell.itertext()).split()).split(_LINE_BREAK)
            yield Cell(row, column, "\n".join(map(str.strip, lines)).strip(), Tag.TEXT, height, width)
            column += width


def _xml_sheets(utf8: bytes) -> dict[str, list[etree._Element]]:
    """The rows of each sheet."""
    if b"<!ENTITY" in utf8:
        raise UserError(
            "It is XML that defines entities, which EvenSheet does not expand. Save the table as .xlsx or .csv."
        )
    parser = etree.XMLParser(encoding="utf-8", resolve_entities=False, load_dtd=False, no_network=True)
    try:
        workbook = etree.fromstring(utf8.lstrip(), parser)
    except etree.XMLSyntaxError as error:
        raise UserError(
            f"It is an XML workbook that is damaged or cut short at line {error.lineno:,}. Get a fresh copy."
        ) from None
    return {
        _attribute(sheet, "Name") or f"Sheet {number}": list(sheet.iter(f"{_SPREADSHEET}Row"))
        for number, sheet in enumerate(workbook.iter(f"{_SPREADSHEET}Worksheet"), 1)
    }


def _xml_cells(rows: list[etree._Element]) -> Iterator[Cell]:
    """Empty rows and cells are left out of the file, and the next one then states its number."""
    row_number = 0
    for element in rows:
        row_number = _whole(_attribute(element, "Index"), row_number + 1)
        column_number = 0
        for cell in element.iterchildren(f"{_SPREADSHEET}Cell"):
            column_number = _whole(_attribute(cell, "Index"), column_number + 1)
            height = 1 + _whole(_attribute(cell, "MergeDown"), 0)
            width = 1 + _whole(_attribute(cell, "MergeAcross"), 0)
            for data in cell.iterchildren(f"{_SPREADSHEET}Data"):
                text, tag = _typed_value("".join(data.itertext()), _attribute(data, "Type") or "")
                yield Cell(row_number - 1, column_number - 1, text, tag, height, width)
            column_number += width - 1
        row_number += _whole(_attribute(element, "Span"), 0)


def _typed_value(text: str, stated_type: str) -> tuple[str, Tag]:
    tag = _TAGS.get(stated_type, Tag.TEXT)
    if not text.strip():
        return "", Tag.EMPTY
    if tag == Tag.BOOLEAN:
        return "TRUE" if text.strip().lower() in ("1", "true") else "FALSE", tag
    if tag == Tag.DATE:
        day, _, time = text.strip().removesuffix(".000").partition("T")
        if day == _DAY_OF_TIMES:
            return time, Tag.TIME
        return f"{day} {time}".removesuffix("00:00:00").strip(), tag
    if tag == Tag.NUMBER:
        try:
            # Excel writes 17 digits here, as in 0.10000000000000001.
            return (text.strip() if text.strip().isdecimal() else repr(float(text)).removesuffix(".0")), tag
        except ValueError:
            return text, Tag.TEXT
    return text, tag


def _attribute(element: etree._Element, name: str) -> str | None:
    return element.get(_SPREADSHEET + name) or element.get(name)


def _whole(text: str | None, otherwise: int) -> int:
    """A count or a position above 0."""
    digits = (text or "").strip()
    is_number = digits.isdecimal() and len(digits) <= limits.SHEET_DIGITS
    return (int(digits) or otherwise) if is_number else otherwise


def _raw_sheet(cells: Iterable[Cell], progress: Progress) -> RawSheet:
    cells_by_column: dict[int, list[Cell]] = {}
    merges = []
    height = 0
    for cell in cells:
        progress.check()
        cells_by_column.setdefault(cell.column, []).append(cell)
        height = max(height, cell.row + 1)
        if cell.height > 1 or cell.width > 1:
            merges.append(
                Merge(cell.row, cell.row + cell.height - 1, cell.column, cell.column + cell.width - 1)
            )
    width = max(cells_by_column, default=-1) + 1
    if height * width > sum(map(len, cells_by_column.values())) + _MAX_SPARE_CELLS:
        raise stray_cell_error(extent=(height, width))
    limits.check_size(height, width)
    return RawSheet(
        [_column(cells_by_column.get(index, []), height) for index in range(width)], merges=merges
    )


def _column(cells: list[Cell], height: int) -> Cells:
    texts = [""] * height
    tags = np.full(height, Tag.EMPTY, dtype=np.uint8)
    for cell in cells:
        if cell.text:
            texts[cell.row] = cell.text
            tags[cell.row] = cell.tag
    return Cells.of(pa.array(texts, pa.string()), tags)
