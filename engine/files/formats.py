"""Tells a file's format by its content, and names the ones that hold no table for us."""

import re
from typing import Literal

from ..errors import UserError

Format = Literal["zip", "gzip", "xls", "parquet", "sav", "por", "dta", "sas7bdat", "xport", "text"]

HEAD_BYTES = 4096
_SIGNATURES: dict[Format, bytes] = {
    "zip": rb"PK(\x03\x04|\x05\x06)",
    "gzip": rb"\x1f\x8b",
    "xls": rb"\xd0\xcf\x11\xe0",
    "parquet": rb"PAR1(?![\w,;\t])",
    "sav": rb"\$FL[23]",
    "por": rb".{0,200}ASCII SPSS PORT FILE|.{400,500}SPSSPORT",
    "dta": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "sas7bdat": rb"\x00{12}\xc2\xea\x81\x60",
    "xport": rb"HEADER RECORD\*{7}LIB",
}

_SAVE_AS = "Save the table as .xlsx or .csv, and open that."
_COPY = "Copy the table's cells and paste them here, or save the table as .xlsx or .csv."
_UNPACK = "Unpack it, and open the table inside."
_OTHER_FILES = [
    (rb"%PDF", f"It is a PDF document. {_COPY}"),
    (rb"\{\\rtf", f"It is a Word document in rich text. {_COPY}"),
    (
        rb"\x89PNG|\xff\xd8\xff|GIF8[79]a|II\*\x00|MM\x00\*|BM.{4}\x00{4}|RIFF.{4}WEBP|.{4}ftyp(hei|avif)",
        f"It is an image. {_SAVE_AS}",
    ),
    (rb"SQLite format 3\x00", f"It is an SQLite database. {_SAVE_AS}"),
    (rb"\x00\x01\x00\x00Standard (Jet|ACE)", f"It is an Access database. {_SAVE_AS}"),
    (rb".{8}DUCK.\x00", f"It is a DuckDB database. {_SAVE_AS}"),
    (
        rb"RD[ABX][23]\n|[BX]\n[\x00\x02\x03]{4}|A\n[23]\n\d{6}\n",
        "It is an R data file. In R, save the table with write.csv(), and open that.",
    ),
    (rb"MATLAB \d\.\d MAT-file", f"It is a MATLAB data file. {_SAVE_AS}"),
    (rb"\x89HDF", f"It is an HDF5 file. {_SAVE_AS}"),
    (rb"\x93NUMPY", f"It is a NumPy array. {_SAVE_AS}"),
    (rb"\x80[\x02-\x05][\x95c\]}(]", f"It is a Python pickle. {_SAVE_AS}"),
    (rb"ARROW1\x00|FEA1\x00", "It is a Feather file. Save the table as Parquet or .csv, and open that."),
    (rb"Obj\x01", "It is an Avro file. Save the table as Parquet or .csv, and open that."),
    (rb"BZh\d1AY", f"It is a bzip2 archive. {_UNPACK}"),
    (rb"\xfd7zXZ", f"It is an xz archive. {_UNPACK}"),
    (rb"7z\xbc\xaf", f"It is a 7-Zip archive. {_UNPACK}"),
    (rb"Rar!\x1a", f"It is a RAR archive. {_UNPACK}"),
    (rb"\x28\xb5\x2f\xfd", f"It is a Zstandard archive. {_UNPACK}"),
    (rb".{257}ustar[\x00 ]", f"It is a tar archive. {_UNPACK}"),
    (rb"\x7fELF|MZ.\x00", "It is a program. Choose a file with a table in it."),
]
_OTHER_TEXTS = [
    (rb'\s*(\[\s*)*\{\s*"[^"\n]*"\s*:|\s*\[\s*(\[|"[^"\n]*"\s*,|-?[\d.]+\s*,)', f"It is JSON. {_SAVE_AS}"),
    (rb"(From: [^\n]*\n.*)?MIME-Version: ", f"It is an email or a web archive. {_SAVE_AS}"),
    (
        rb"(\s|--[^\n]*\n)*(CREATE TABLE|INSERT INTO|DROP TABLE|BEGIN TRANSACTION|PRAGMA |SET \w+ = |/\*!\d)",
        f"It is an SQL script. {_SAVE_AS}",
    ),
    (rb"[-+]?[\d.]+ \d:[-+.\de]+( \d+:[-+.\de]+){2}", f"It is in LIBSVM's sparse format. {_SAVE_AS}"),
    (rb"ID;P[^\n]*\n[A-Z];", f"It is a SYLK file. {_SAVE_AS}"),
    (
        rb"version https://git-lfs",
        "It is a Git LFS pointer, which only stands for the real file. Download that, and open it.",
    ),
]
_XML_WORKBOOK = re.compile(rb"<(\w+:)?Workbook\s[^>]*urn:schemas-microsoft-com:office:spreadsheet")
_HTML_TAG = re.compile(
    rb"<(!doctype html|html|head|meta|body|style|table|div|h[1-6]|p|br|tr)[\s>]", re.IGNORECASE
)
_WORD_STREAM = "WordDocument".encode("utf-16-le")
_WORKBOOK_STREAM = "Workbook".encode("utf-16-le")


def format_of(data: bytes) -> Format:
    """Whatever has no signature is taken for text."""
    head = data[:HEAD_BYTES]
    _refuse_any(_OTHER_FILES, head)
    for file_format, signature in _SIGNATURES.items():
        if re.match(signature, head, re.DOTALL):
            if file_format == "xls" and _WORKBOOK_STREAM not in data and _WORD_STREAM in data:
                raise UserError(f"It is a Word document. {_COPY}")
            return file_format
    return "text"


def check_text_is_a_table(utf8: bytes) -> None:
    _refuse_any(_OTHER_TEXTS, utf8[:HEAD_BYTES])


def check_zip_is_no_document(names: list[str]) -> None:
    """Documents other than workbooks are zip archives too."""
    documents = {
        "word/document.xml": f"It is a Word document. {_COPY}",
        "ppt/presentation.xml": f"It is a PowerPoint presentation. {_COPY}",
        "Index/Document.iwa": f"It is a document from Apple's Numbers, Pages or Keynote. {_SAVE_AS}",
        "content.xml": f"It is an OpenDocument text or presentation. {_COPY}",
    }
    for telling_name, refusal in documents.items():
        if telling_name in names:
            raise UserError(refusal)


def _refuse_any(refusals: list[tuple[bytes, str]], head: bytes) -> None:
    for signature, refusal in refusals:
        if re.match(signature, head, re.DOTALL):
            raise UserError(refusal)


def markup_of(utf8: bytes) -> Literal["html", "xml"] | None:
    """Of XML, only Excel 2003's is read. A header like <DATE>,<OPEN> is no markup."""
    head = utf8[:HEAD_BYTES].lstrip()
    if not head.startswith(b"<"):
        return None
    if _XML_WORKBOOK.search(head):
        return "xml"
    if _HTML_TAG.search(head):
        return "html"
    if head.startswith((b"<?xml", b"<!")) or re.search(rb"</[\w:.-]+>\s*$", utf8[-HEAD_BYTES:]):
        raise UserError(f"It is XML, but neither a workbook nor a web page. {_SAVE_AS}")
    return None
