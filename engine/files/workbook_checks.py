"""What can be wrong with a workbook: a password, its size, a stray cell, or formulas with no value."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator

from .. import limits, words
from ..errors import UserError
from . import workbook_parts
from .workbook_parts import ODS_ROW_END, Part, column_number

_LARGE_AREA = 20_000_000
"""A sheet that spans more cells needs a byte of XML for each, or it is nearly all empty."""
_DIMENSION = re.compile(r'<(?:\w+:)?dimension ref="\w+:(?P<column>[A-Z]+)(?P<row>\d+)"')
_DIMENSION_WITHIN_BYTES = 4096
_FILLED_CELL = re.compile(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>')
_FORMULA = re.compile(
    rb"<f\b[^>]*?(?:/>|>[^<]*</f>)(?:(?P<no_value>(?:<v ?/>|<v></v>)?</c>)|(?P<zero><v>0</v>))?"
)
_CELLS_LISTED = 4


def is_encrypted(data: bytes) -> bool:
    if workbook_parts.is_zipped(data):
        return _is_encrypted_ods(data)
    # An xlsx with a password is wrapped in the container that xls uses.
    return "EncryptedPackage".encode("utf-16-le") in data or _is_encrypted_xls(data)


def _is_encrypted_ods(data: bytes) -> bool:
    try:
        return b"encryption-data" in zipfile.ZipFile(io.BytesIO(data)).read("META-INF/manifest.xml")
    except workbook_parts.DAMAGE:
        return False


def _is_encrypted_xls(data: bytes) -> bool:
    import xlrd

    try:
        xlrd.open_workbook(file_contents=data, on_demand=True, logfile=io.StringIO())
    except Exception as error:
        return "encrypted" in str(error)
    return False


def check_unpacked_size(data: bytes) -> None:
    archive = workbook_parts.open_archive(data)
    size = sum(part.file_size for part in archive.infolist()) if archive else len(data)
    if size > limits.unpacked_bytes_allowed(len(data)):
        raise UserError(
            f"It unpacks to {size / 1e9:.1f} GB, which is more than EvenSheet reads from a workbook of its size. "
            "Save the table alone as a CSV file, and open that."
        )
    needed_bytes = limits.MEMORY_PER_FILE_BYTE * size
    limits.check_memory(needed_bytes, "Opening it", "Save the table as a CSV file, which takes less.")


def stray_cell_error(sheet_name: str | None = None, extent: tuple[int, int] | None = None) -> UserError:
    sheet = f"the sheet {words.quoted(sheet_name)}" if sheet_name else "a sheet"
    reach = f": it reaches row {extent[0]:,} and column {extent[1]:,}" if extent else ""
    return UserError(
        f"A stray cell far from the table makes {sheet} enormous{reach}. "
        "In Excel, press Ctrl+End to find it, delete it and save, or copy the table to a new workbook."
    )


def check_xlsx_extent(data: bytes, sheet_name: str) -> None:
    """calamine sets memory aside for every cell up to the last, and aborts if it cannot. So look first."""
    part = workbook_parts.xlsx_sheet(data, sheet_name)
    if part and _may_be_nearly_empty(part):
        _check_extents(_xlsx_extents(part), part.size, sheet_name)


def check_ods_extent(data: bytes) -> None:
    """The same for an ods, all of whose sheets calamine reads on opening it."""
    if part := workbook_parts.ods_content(data):
        _check_extents(_ods_extents(part), part.size)


def _check_extents(extents: Iterable[tuple[int, int]], xml_bytes: int, sheet_name: str | None = None) -> None:
    for rows, columns in extents:
        if rows * columns > max(_LARGE_AREA, xml_bytes):
            raise stray_cell_error(sheet_name, (rows, columns))


def _may_be_nearly_empty(part: Part) -> bool:
    """Whether the sheet's cells must be searched for the farthest, which is slow."""
    with part.open() as stream:
        opening = stream.read(_DIMENSION_WITHIN_BYTES).decode(errors="ignore")
    corner = _DIMENSION.search(opening)
    if corner is None:
        return part.size <= _LARGE_AREA
    # The stated extent also counts cells that are only formatted, so it can only clear a sheet.
    return column_number(corner["column"]) * int(corner["row"]) > _LARGE_AREA


def _xlsx_extents(part: Part) -> Iterator[tuple[int, int]]:
    """The rows and columns that the filled cells have reached, as the sheet is read."""
    width = 0
    for block in part.row_blocks():
        if cells := _FILLED_CELL.findall(block):
            column_letters = {letters for letters, _ in cells}
            width = max(width, *(column_number(letters.decode()) for letters in column_letters))
            _, last_row = cells[-1]
            yield int(last_row), width


def _ods_extents(part: Part) -> Iterator[tuple[int, int]]:
    """The same for an ods, where one short tag can stand for a million repeated rows."""
    height = width = 0
    for block in part.row_blocks(ODS_ROW_END):
        for row in block.split(ODS_ROW_END):
            starts_sheet = b"<table:table " in row
            if starts_sheet:
                height = width = 0
            height += sum(map(int, re.findall(rb'rows-repeated="(\d+)"', row))) or 1
            up_to_last_value, has_value, _ = row.rpartition(b"office:value-type")
            if has_value:
                width = max(width, _count_ods_cells(up_to_last_value))
                yield height, width


def _count_ods_cells(xml: bytes) -> int:
    repeats = [int(times) for times in re.findall(rb'columns-repeated="(\d+)"', xml)]
    single_cells = xml.count(b"<table:table-cell") - len(repeats)
    return single_cells + sum(repeats)


class FormulaCheck:
    """Looks for formulas that were never calculated, as in workbooks that a script wrote."""

    def __init__(self) -> None:
        self._unsaved_cells: list[str] = []
        self._formula_count = 0
        self._zero_count = 0

    def add_block(self, xml: bytes) -> None:
        for formula in _FORMULA.finditer(xml):
            self._formula_count += 1
            if formula["zero"]:
                self._zero_count += 1
            elif formula["no_value"]:
                self._unsaved_cells += _address_if_unsaved(formula)

    def notes(self, part: Part) -> list[str]:
        cells = words.listing(self._unsaved_cells, _CELLS_LISTED)
        if len(self._unsaved_cells) == 1:
            return [
                f"1 formula had no saved value and read as blank ({cells}). "
                "Open the file in Excel and save it, so that it is calculated."
            ]
        remedy = "Open the file in Excel and save it, so that they are calculated."
        if self._unsaved_cells:
            formulas = words.count(len(self._unsaved_cells), "formula")
            return [f"{formulas} had no saved value and read as blank ({cells}). {remedy}"]
        all_zero = self._formula_count > 0 and self._zero_count == self._formula_count
        if all_zero and b"fullCalcOnLoad" in part.archive.read(workbook_parts.XLSX_WORKBOOK):
            return [f"Every formula has the saved value 0, so they may never have been calculated. {remedy}"]
        return []


def _address_if_unsaved(formula: re.Match[bytes]) -> list[str]:
    """The cell of a formula that shows no value, unless an empty text is its true result."""
    block = formula.string
    cell_start = block.rfind(b"<c ", 0, formula.start())
    cell_tag = block[cell_start : formula.start()].decode()
    if 't="str"' in cell_tag and b"<v" in formula["no_value"]:
        return []
    return re.findall(r' r="(\w+)"', cell_tag) or ["?"]
