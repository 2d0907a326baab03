"""The XML inside xlsx, xlsm and ods files, for what calamine does not tell about them."""

import io
import posixpath
import re
import zipfile
import zlib
from collections.abc import Iterator
from functools import lru_cache
from typing import IO, TYPE_CHECKING, NamedTuple
from xml.etree import ElementTree

if TYPE_CHECKING:
    import xlrd

DAMAGE = (zipfile.BadZipFile, zlib.error, EOFError, KeyError, NotImplementedError, ElementTree.ParseError)
"""What reading a damaged archive can raise."""
XLSX_WORKBOOK = "xl/workbook.xml"
_XLSX_LINKS = "xl/_rels/workbook.xml.rels"
_ODS_CONTENT = "content.xml"
ODS_ROW_END = b"</table:table-row>"
_XLSX_PREFIX = re.compile(rb"<(\w+:)worksheet\b")
_BLOCK_BYTES = 2**20


class Part(NamedTuple):
    """One file in a workbook's archive."""

    archive: zipfile.ZipFile
    name: str

    @property
    def size(self) -> int:
        return self.archive.getinfo(self.name).file_size

    def open(self) -> IO[bytes]:
        return self.archive.open(self.name)

    def row_blocks(self, row_end: bytes = b"</row>") -> Iterator[bytes]:
        """The XML in blocks that never cut a row in two. Where .NET's writers put <x:row>, they have <row>."""
        unfinished = b""
        with self.open() as stream:
            block = stream.read(_BLOCK_BYTES)
            root = _XLSX_PREFIX.search(block)
            while block:
                xml = unfinished + block
                if root:
                    xml = xml.replace(b"<" + root[1], b"<").replace(b"</" + root[1], b"</")
                rows, last_row_end, unfinished = xml.rpartition(row_end)
                yield rows + last_row_end
                block = stream.read(_BLOCK_BYTES)


def is_zipped(data: bytes) -> bool:
    """Every workbook but xls is."""
    return data.startswith(b"PK")


def open_archive(data: bytes) -> zipfile.ZipFile | None:
    return zipfile.ZipFile(io.BytesIO(data)) if is_zipped(data) else None


def ods_content(data: bytes) -> Part | None:
    """Where an ods file keeps all its sheets. None for other formats."""
    archive = open_archive(data)
    if archive is None or _ODS_CONTENT not in archive.namelist():
        return None
    return Part(archive, _ODS_CONTENT)


def xlsx_sheet(data: bytes, sheet_name: str) -> Part | None:
    """Where an xlsx or xlsm file keeps that sheet. None for other formats."""
    archive = open_archive(data)
    if archive is None or not {XLSX_WORKBOOK, _XLSX_LINKS} <= set(archive.namelist()):
        return None
    links = ElementTree.fromstring(archive.read(_XLSX_LINKS))
    paths = {link.get("Id"): posixpath.join("xl", link.get("Target", "")).lstrip("/") for link in links}
    workbook = ElementTree.fromstring(archive.read(XLSX_WORKBOOK))
    for sheet in workbook.iterfind(".//{*}sheet"):
        link_id = next((value for key, value in sheet.items() if key.endswith("}id")), None)
        if sheet.get("name") == sheet_name and paths.get(link_id) in archive.namelist():
            return Part(archive, paths[link_id])
    return None


@lru_cache(maxsize=1)
def xls_sheet(data: bytes, sheet_name: str) -> "xlrd.sheet.Sheet | None":
    """That sheet of an xls with its formatting, or None if xlrd cannot read it. Parsing is slow, so it is kept."""
    import xlrd

    try:
        book = xlrd.open_workbook(
            file_contents=data, formatting_info=True, on_demand=True, logfile=io.StringIO()
        )
        return book.sheet_by_name(sheet_name)
    except Exception:
        return None  # The values are read already; only their formatting is lost.


def column_number(letters: str) -> int:
    """1 for A, and 27 for AA. openpyxl has this too, but is slow to import."""
    number = 0
    for letter in letters:
        number = 26 * number + ord(letter) - ord("A") + 1
    return number
