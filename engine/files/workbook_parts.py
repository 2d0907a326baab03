"""What calamine does not tell about a workbook: its size, number formats and unsaved formulas."""

import io
import posixpath
import re
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Iterator
from xml.etree import ElementTree

from .. import limits, words
from ..errors import UserError
from ..progress import Progress

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError, ElementTree.ParseError)
_ROWS_FOR_FORMATS = 60
_LARGE_AREA = 20_000_000
_LARGE_BYTES = 200_000_000
_PLAUSIBLE_SHRINKING = 100
_FORMULA = re.compile(
    rb"<f\b[^>]*?(?:/>|>[^<]*</f>)(?:(?P<none>(?:<v ?/>|<v></v>)?</c>)|(?P<zero><v>0</v>))?"
)


def _archive(data: bytes) -> zipfile.ZipFile | None:
    return zipfile.ZipFile(io.BytesIO(data)) if data.startswith(b"PK") else None


def is_ods(data: bytes) -> bool:
    return (archive := _archive(data)) is not None and "content.xml" in archive.namelist()


def is_encrypted(data: bytes) -> bool:
    if data.startswith(b"PK"):
        return zipfile.is_zipfile(io.BytesIO(data)) and _declares_encryption(data)
    if "EncryptedPackage".encode("utf-16-le") in data:
        return True
    import xlrd

    try:
        xlrd.open_workbook(file_contents=data, on_demand=True, logfile=io.StringIO())
    except Exception as error:
        return "encrypted" in str(error)
    return False


def _declares_encryption(data: bytes) -> bool:
    try:
        return b"encryption-data" in zipfile.ZipFile(io.BytesIO(data)).read("META-INF/manifest.xml")
    except DAMAGE:
        return False


def check_unpacked_size(data: bytes) -> None:
    size = sum(part.file_size for part in archive.infolist()) if (archive := _archive(data)) else len(data)
    if size > limits.FILE_BYTES or size > max(_LARGE_BYTES, _PLAUSIBLE_SHRINKING * len(data)):
        raise UserError(
            f"It unpacks to {size / 1e9:.1f} GB, which is more than EvenSheet reads from a workbook of its "
            "size. Save the table alone as a CSV file, and open that."
        )
    limits.check_memory(3 * size, "Opening it", "Save the table as a CSV file, which takes less.")


def stray_cell(place: str = "") -> UserError:
    return UserError(
        f"A stray cell far from the table makes the sheet enormous{place and f': it reaches {place}'}. "
        "In Excel, press Ctrl+End to find it, delete it and save, or copy the table to a new workbook."
    )


def _sheet_part(data: bytes, sheet: str) -> tuple[zipfile.ZipFile, str] | None:
    """Where an xlsx or xlsm file keeps that sheet."""
    archive = _archive(data)
    if archive is None or not {"xl/workbook.xml", "xl/_rels/workbook.xml.rels"} <= set(archive.namelist()):
        return None
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): posixpath.join("xl", link.get("Target", "")).lstrip("/") for link in links}
    for entry in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet"):
        link = next((value for key, value in entry.items() if key.endswith("}id")), None)
        if entry.get("name") == sheet and targets.get(link) in archive.namelist():
            return archive, targets[link]
    return None


def _column_number(letters: str) -> int:
    return sum((ord(letter) - 64) * 26**power for power, letter in enumerate(reversed(letters)))


def check_extent(data: bytes, sheet: str | None = None) -> None:
    """calamine sets memory aside for every cell up to the last, and aborts if it cannot. So look first.

    It reads an ods whole on opening, so that is checked with no sheet named.
    """
    archive, part = (_sheet_part(data, sheet) or (None, "")) if sheet else (_archive(data), "content.xml")
    if archive is None or part not in archive.namelist():
        return
    size = archive.getinfo(part).file_size
    extents = _xlsx_extents(archive, part, size) if sheet else _ods_extents(archive)
    for rows, columns in extents:
        if rows * columns > max(_LARGE_AREA, size):
            raise stray_cell(f"row {rows:,} and column {columns:,}")


def _xlsx_extents(archive: zipfile.ZipFile, part: str, size: int) -> Iterator[tuple[int, int]]:
    with archive.open(part) as stream:
        corner = re.search(r'<dimension ref="\w+:([A-Z]+)(\d+)"', stream.read(4096).decode(errors="ignore"))
    # The stated extent also counts cells that are only formatted, so it can only clear a sheet.
    if _column_number(corner[1]) * int(corner[2]) <= _LARGE_AREA if corner else size > _LARGE_AREA:
        return
    width = 0
    for rows in _row_blocks(archive, part):
        if cells := re.findall(rb'<c r="([A-Z]+)(\d+)"[^>]*(?<!/)>', rows):
            width = max(width, *(_column_number(letters.decode()) for letters in {cell[0] for cell in cells}))
            yield int(cells[-1][1]), width


def _ods_extents(archive: zipfile.ZipFile) -> Iterator[tuple[int, int]]:
    """In ods, one short tag can stand for a million repeated rows."""
    height = width = 0
    for rows in _row_blocks(archive, "content.xml", b"</table:table-row>"):
        for row in rows.split(b"</table:table-row>"):
            if b"<table:table " in row:
                height = width = 0
            height += sum(map(int, re.findall(rb'rows-repeated="(\d+)"', row))) or 1
            filled, found, _ = row.rpartition(b"office:value-type")
            if found:
                repeats = re.findall(rb'columns-repeated="(\d+)"', filled)
                width = max(width, filled.count(b"<table:table-cell") + sum(map(int, repeats)) - len(repeats))
                yield height, width


def _row_blocks(archive: zipfile.ZipFile, part: str, row_end: bytes = b"</row>") -> Iterator[bytes]:
    rest = b""
    with archive.open(part) as stream:
        while block := stream.read(1 << 20):
            rows, end, rest = (rest + block).rpartition(row_end)
            yield rows + end


def unsaved_formulas(data: bytes, sheet: str, progress: Progress) -> list[str]:
    """A note on formulas that were never calculated, as in workbooks that a script wrote."""
    found = _sheet_part(data, sheet)
    empty: list[str] = []
    formulas = zeros = 0
    for rows in _row_blocks(*found) if found else ():
        progress.check()
        for formula in _FORMULA.finditer(rows) if b"<f" in rows else ():
            formulas += 1
            zeros += bool(formula["zero"])
            if formula["none"]:
                opening = rows[rows.rfind(b"<c ", 0, formula.start()) : formula.start()].decode()
                if 't="str"' not in opening or b"<v" not in formula["none"]:
                    empty += re.findall(r' r="(\w+)"', opening) or ["?"]
    remedy = "Open the file in Excel and save it, so that they are calculated."
    if empty:
        cells = words.listing(empty, 4)
        return [
            f"{words.count(len(empty), 'formula')} had no saved value and read as blank ({cells}). {remedy}"
        ]
    if found and zeros == formulas > 0 and b"fullCalcOnLoad" in found[0].read("xl/workbook.xml"):
        return [f"Every formula has the saved value 0, so they may never have been calculated. {remedy}"]
    return []


def number_formats(data: bytes, sheet: str, first_row: int) -> dict[int, str]:
    """The usual number format of each column of the sheet, judged from its first data rows."""
    found = _sheet_part(data, sheet)
    if found:
        cells = _xlsx_formats(*found, first_row)
    else:
        cells = iter(()) if data.startswith(b"PK") else _xls_formats(data, sheet, first_row)
    tallies: dict[int, Counter[str]] = defaultdict(Counter)
    for column, look in cells:
        tallies[column][look] += 1
    usual = {column: tally.most_common(1)[0][0] for column, tally in tallies.items()}
    return {column: look for column, look in usual.items() if look.lower() not in ("general", "@")}


def _xlsx_formats(archive: zipfile.ZipFile, part: str, first_row: int) -> Iterator[tuple[int, str]]:
    if "xl/styles.xml" not in archive.namelist():
        return
    from openpyxl.styles.numbers import BUILTIN_FORMATS

    styles = ElementTree.fromstring(archive.read("xl/styles.xml"))
    looks = {str(number): look for number, look in BUILTIN_FORMATS.items()}
    looks |= {look.get("numFmtId", ""): look.get("formatCode") for look in styles.iterfind("{*}numFmts/*")}
    by_style = {
        str(place): looks.get(style.get("numFmtId", "0")) or "General"
        for place, style in enumerate(styles.iterfind("{*}cellXfs/*"))
    }
    if set(by_style.values()) <= {"General"}:
        return
    row_number = 0
    with archive.open(part) as stream:
        for _, row in ElementTree.iterparse(stream):
            if not row.tag.endswith("}row"):
                continue
            row_number = int(row.get("r", row_number + 1))
            if row_number > first_row + _ROWS_FOR_FORMATS * (5 if len(row) < 100 else 1):
                return
            column = 0
            for cell in row if row_number >= first_row else ():
                column = _column_number(cell.get("r", "").rstrip("0123456789")) or column + 1
                if cell.get("t", "n") in ("n", "d"):
                    look = by_style.get(cell.get("s", "0"), "General")
                    if len(cell) or look != "General":
                        yield column - 1, look


def _xls_formats(data: bytes, name: str, first_row: int) -> Iterator[tuple[int, str]]:
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO()
        )
        sheet = book.sheet_by_name(name)
    except Exception:
        return  # The values are read already; only their look is lost.
    for row in range(first_row - 1, min(sheet.nrows, first_row + _ROWS_FOR_FORMATS)):
        for column, cell in enumerate(sheet.row(row)):
            if cell.ctype in (xlrd.XL_CELL_NUMBER, xlrd.XL_CELL_DATE):
                yield column, book.format_map[book.xf_list[cell.xf_index].format_key].format_str or "General"
