"""gzip and zip archives that hold one table."""

import gzip
import io
import re
import zipfile
from typing import IO

from .. import limits, words
from ..errors import UserError
from ..progress import Progress
from . import formats
from .workbook_parts import DAMAGE

_BLOCK_BYTES = 16 * 2**20
_HIDDEN = re.compile(r"(^|/)(__MACOSX/|\.[^./]|thumbs\.db$|desktop\.ini$)", re.IGNORECASE)
"""What systems add to an archive unasked."""
_ABOUT_THE_TABLE = re.compile(r"(^|/)(read_?me|licen[cs]e)(\.txt)?$|\.(md|pdf|docx?|names)$", re.IGNORECASE)
_ENCRYPTED_FLAG = 0x1
_DAMAGED = "It is a damaged or cut-short archive. Get a fresh copy."


def unpacked(data: bytes, progress: Progress) -> tuple[bytes, formats.Format]:
    """The file in an archive, or else the same bytes; and the format. That is "zip" only for a workbook."""
    file_format = formats.format_of(data)
    if not _is_archive(data, file_format):
        return data, file_format
    data = _unpack_gzip(data, progress) if file_format == "gzip" else _unpack_zip(data, progress)
    file_format = formats.format_of(data)
    if _is_archive(data, file_format):
        raise UserError("It is an archive within an archive. Unpack it, and open the table inside.")
    return data, file_format


def _is_archive(data: bytes, file_format: formats.Format) -> bool:
    return file_format == "gzip" or (file_format == "zip" and not _is_workbook(data))


def _is_workbook(data: bytes) -> bool:
    """Of a zip archive. One that is too damaged to tell is most likely a workbook."""
    try:
        archive = zipfile.ZipFile(io.BytesIO(data))
        names = archive.namelist()
        if "mimetype" in names:
            with archive.open("mimetype") as stream:
                return b"spreadsheet" in stream.read(_BLOCK_BYTES)
    except (*DAMAGE, ValueError, RuntimeError):
        return True
    is_ods = "content.xml" in names
    return is_ods or any(name.lower().startswith(("xl/", "xl\\")) for name in names)


def _unpack_gzip(data: bytes, progress: Progress) -> bytes:
    try:
        with gzip.GzipFile(fileobj=io.BytesIO(data)) as stream:
            return _read_within_limits(stream, len(data), progress)
    except (*DAMAGE, OSError):
        raise UserError(_DAMAGED) from None


def _unpack_zip(data: bytes, progress: Progress) -> bytes:
    archive = zipfile.ZipFile(io.BytesIO(data))
    formats.check_zip_is_no_document(archive.namelist())
    member = _only_table(archive)
    if member.flag_bits & _ENCRYPTED_FLAG:
        raise UserError("It is a password-protected zip archive. Unpack it, and open the table inside.")
    if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        # Python unpacks the other methods without a bound on their size, or not at all.
        raise UserError("It is a zip archive packed in an unusual way. Unpack it, and open the table inside.")
    try:
        with archive.open(member) as stream:
            return _read_within_limits(stream, len(data), progress)
    except (*DAMAGE, OSError, ValueError):
        raise UserError(_DAMAGED) from None


def _only_table(archive: zipfile.ZipFile) -> zipfile.ZipInfo:
    files = [file for file in archive.infolist() if not file.is_dir() and not _HIDDEN.search(file.filename)]
    tables = [file for file in files if not _ABOUT_THE_TABLE.search(file.filename)] or files
    if not tables:
        raise UserError("It is an empty zip archive. Choose a file with a table in it.")
    if len(tables) > 1:
        names = words.names(file.filename for file in files)
        raise UserError(
            f"It is a zip archive of {len(files):,} files: {names}. Unpack it, and open the one that you need."
        )
    return tables[0]


def _read_within_limits(stream: IO[bytes] | gzip.GzipFile, packed_bytes: int, progress: Progress) -> bytes:
    """The size that an archive states may be false, so the bytes are counted as they come."""
    allowed_bytes = limits.unpacked_bytes_allowed(packed_bytes)
    unpacked = io.BytesIO()
    while block := stream.read(_BLOCK_BYTES):
        progress.check()
        unpacked.write(block)
        if unpacked.tell() > allowed_bytes:
            raise UserError(
                f"It unpacks to over {allowed_bytes / 1e6:,.0f} MB, which is more than EvenSheet reads "
                "from an archive of its size. Unpack it, and open the table inside."
            )
        limits.check_memory(unpacked.tell(), "Unpacking it", "Close other programs, or split the file.")
    return unpacked.getvalue()
