"""Workbooks.

openpyxl makes the workbook, its styles and its small sheets. The data rows are spliced into it as
XML, because the libraries that write cells either take many times longer, hold the GIL, or cannot
write error cells and every digit of a number.
"""

import io
import re
import zipfile
from typing import Any, BinaryIO

import numpy as np
import openpyxl
import pyarrow as pa
import pyarrow.compute as pc
from openpyxl.styles import Alignment, Font, PatternFill
from openpyxl.utils import get_column_letter

from .. import limits, words
from ..errors import UserError
from ..progress import Progress
from ..table.cells import (
    Cells,
    Tag,
    Texts,
    containing,
    flags,
    join,
    matches,
    number_texts,
    replace_where,
)
from .sheet import PageLine, Sheet, check_fits_a_sheet

_EPOCH = 25_569
"""Excel's number for 1970-01-01."""
_FIRST_SOUND_DAY = 61
"""Excel believes in 1900-02-29, so its numbers before this one are a day off."""
_CONTROLS = "".join(chr(code) for code in range(32) if chr(code) not in "\t\n")
_UNWRITABLE = re.compile(f"[{_CONTROLS}\ufffe\uffff]|_(?=x[0-9A-Fa-f]{{4}}_)")
_LOOKS = {"date": "yyyy-mm-dd", "moment": "yyyy-mm-dd hh:mm:ss", "time": "hh:mm:ss", "duration": "[h]:mm:ss"}
_HEADING = Font(bold=True), PatternFill("solid", fgColor="E6EEF5")
_PAGE_WIDTHS = (34, *[16] * 8)


def write_xlsx(
    stream: BinaryIO, sheets: list[Sheet], pages: dict[str, list[PageLine]], progress: Progress
) -> None:
    book = openpyxl.Workbook()
    book.remove(book.active)
    book.properties.creator = "EvenSheet"
    styles = [_start_sheet(book, sheet) for sheet in sheets]
    for name, lines in pages.items():
        _write_page(book.create_sheet(name), lines)
    book.save(skeleton := io.BytesIO())

    data_parts = {f"xl/worksheets/sheet{place + 1}.xml": place for place in range(len(sheets))}
    with (
        zipfile.ZipFile(skeleton) as parts,
        zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
    ):
        for part in parts.namelist():
            if part not in data_parts:
                archive.writestr(part, parts.read(part))
                continue
            sheet = sheets[data_parts[part]]
            opening, end, closing = parts.read(part).partition(b"</sheetData>")
            extent = f'<dimension ref="A1:{get_column_letter(len(sheet.fields))}{sheet.rows + 1}"'
            with archive.open(part, "w", force_zip64=sheet.rows * len(sheet.fields) > 15_000_000) as target:
                target.write(re.sub(rb'<dimension ref="[^"]*"', extent.encode(), opening))
                _write_rows(target, sheet, styles[data_parts[part]], progress)
                target.write(end + closing)


def _escaped(text: str) -> str:
    return _UNWRITABLE.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _put_text(page: Any, row: int, column: int, text: str) -> Any:
    cell = page.cell(row, column, _escaped(text))
    cell.data_type = "s"  # Or openpyxl would make a formula of "=…".
    return cell


def _start_sheet(book: Any, sheet: Sheet) -> list[dict[str, int]]:
    """Writes the header, and returns each column's style for each sort of cell."""
    check_fits_a_sheet(sheet.rows, len(sheet.fields))
    page = book.create_sheet(sheet.name)
    page.freeze_panes = "A2"
    known: dict[str, int] = {}

    def style(look: str) -> int:
        if look not in known:
            cell = openpyxl.cell.Cell(page)
            cell.number_format = look
            known[look] = cell.style_id
        return known[look]

    styles = []
    for place, field in enumerate(sheet.fields, 1):
        cell = _put_text(page, 1, place, field.name)
        cell.font, cell.fill = _HEADING
        shown = field.cells(slice(0, min(sheet.rows, 50)), False).by_row().to_pylist()
        width = max(len(text) for text in [field.name, *shown]) + (6 if field.sheet_format else 3)
        page.column_dimensions[get_column_letter(place)].width = min(max(width, 9), 45)
        looks = {"number": "General", **_LOOKS}
        if look := field.sheet_format:
            if not openpyxl.styles.numbers.is_date_format(look):
                looks["number"] = look
            elif openpyxl.styles.numbers.is_timedelta_format(look):
                looks["duration"] = look
            else:
                looks |= dict.fromkeys(
                    ("date", "moment") if re.search("[dy]", look.lower()) else ("time",), look
                )
        styles.append({sort: style(look) for sort, look in looks.items()})
    return styles


def _write_rows(target: Any, sheet: Sheet, styles: list[dict[str, int]], progress: Progress) -> None:
    def encode(place: int, cells: Cells) -> Texts:
        return _cell_xml(cells, styles[place], sheet.fields[place].name)

    def finish(rows: slice, columns: list[Texts]) -> Texts:
        numbers = pc.cast(pa.array(np.arange(rows.start, rows.stop) + 2), pa.string())
        return join('<row r="', numbers, '">', *columns, "</row>")

    for lines in sheet.lines(encode, finish, True, progress):
        target.write(lines)


def _cell_xml(cells: Cells, styles: dict[str, int], name: str) -> Texts:
    xml = pa.repeat("<c/>", len(cells.texts))
    as_text = cells.tags == Tag.TEXT
    for tag in set(np.unique(cells.tags).tolist()) - {Tag.TEXT, Tag.EMPTY}:
        mine = np.flatnonzero(cells.tags == tag)
        opening, values, sound = _values(Tag(tag), cells.texts.take(mine), styles)
        as_text[mine[~sound]] = True
        xml = replace_where(xml, cells.tags == tag, join(opening, values, "</v></c>"))
    as_text &= flags(pc.not_equal(cells.texts, ""))
    texts = cells.texts.filter(as_text)
    if (pc.max(pc.utf8_length(texts)).as_py() or 0) > limits.SHEET_CELL_CHARACTERS:
        raise UserError(
            f"A cell in {words.quoted(name)} is longer than the {limits.SHEET_CELL_CHARACTERS:,} characters "
            "that Excel holds. Export as CSV or Parquet."
        )
    if containing(texts, "&<>").any():
        for plain, entity in (("&", "&amp;"), ("<", "&lt;"), (">", "&gt;")):
            texts = pc.replace_substring(texts, plain, entity)
    odd = matches(texts, r"[\x00-\x08\x0b-\x1f\x{fffe}\x{ffff}]|_x[0-9A-Fa-f]{4}_")
    spelled = [_escaped(text.replace("\r", "&#13;")) for text in texts.filter(odd).to_pylist()]
    opening = pc.if_else(
        matches(texts, r"^\s|\s$|\n"),
        '<c t="inlineStr"><is><t xml:space="preserve">',
        '<c t="inlineStr"><is><t>',
    )
    return replace_where(xml, as_text, join(opening, replace_where(texts, odd, spelled), "</t></is></c>"))


def _values(tag: Tag, texts: Texts, styles: dict[str, int]) -> tuple[Texts | str, Texts, Any]:
    """The opening XML and stored value of typed cells, and which of them Excel can hold as such."""

    def styled(sort: str) -> str:
        return f'<c s="{styles[sort]}"><v>' if styles[sort] else "<c><v>"

    every = np.ones(len(texts), dtype=bool)
    if tag == Tag.BOOLEAN:
        return '<c t="b"><v>', pc.if_else(pc.equal(texts, "TRUE"), "1", "0"), every
    if tag == Tag.ERROR:
        return '<c t="e"><v>', texts, matches(texts, r"^#[A-Z/0_]+[!?]?$")
    if tag == Tag.NUMBER:
        long = np.flatnonzero(pc.binary_length(texts).to_numpy() > 15)
        whole = long[matches(texts.take(long), r"^-?\d+$")]
        every[whole] = [int(float(text)) == int(text) for text in texts.take(whole).to_pylist()]
        return styled("number"), texts, every & ~containing(texts, "n")
    if tag == Tag.DATE:
        to_microseconds = pc.utf8_slice_codeunits(texts, 0, 26)
        days = pc.cast(to_microseconds, pa.timestamp("us")).to_numpy().astype(np.int64) / 86_400e6 + _EPOCH
        opening = pc.if_else(days % 1 == 0, styled("date"), styled("moment"))
        return opening, number_texts(days - (days < _FIRST_SOUND_DAY)), days >= 2
    clocks = [[abs(float(part)) for part in text.split(":")] for text in texts.to_pylist()]
    days = np.array(clocks) @ [1 / 24, 1 / 1440, 1 / 86_400] * np.where(matches(texts, "^-"), -1, 1)
    return styled("time" if tag == Tag.TIME else "duration"), number_texts(days), every


def _write_page(page: Any, lines: list[PageLine]) -> None:
    page.sheet_view.showGridLines = False
    page.page_setup.orientation, page.page_setup.fitToHeight = "landscape", 0
    page.sheet_properties.pageSetUpPr = openpyxl.worksheet.properties.PageSetupProperties(fitToPage=True)
    for place, width in enumerate(_PAGE_WIDTHS, 1):
        page.column_dimensions[get_column_letter(place)].width = width
    wrapped = Alignment(wrap_text=True, vertical="top")
    for row, line in enumerate(lines, 1):
        for column, text in enumerate(line.cells, 1):
            cell = _put_text(page, row, column, text[: limits.SHEET_CELL_CHARACTERS // 2])
            cell.alignment = wrapped
            if line.bold:
                cell.font, cell.fill = _HEADING
        if len(line.cells) == 1:
            # Excel does not fit a row's height to merged cells.
            page.merge_cells(start_row=row, end_row=row, start_column=1, end_column=len(_PAGE_WIDTHS))
            page.row_dimensions[row].height = min(400, 15 * (1 + len(line.cells[0]) // sum(_PAGE_WIDTHS)))
