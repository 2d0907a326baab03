"""Finds a text file's encoding, and turns its bytes into UTF-8."""

import codecs
import locale
import sys

import chardet

from ..arrays import batches
from ..errors import NeedsImportOptions, UserError

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_CODE_PAGE = locale.getencoding() if sys.platform == "win32" else "cp1252"
_BATCH_BYTES = 2 * 2**20
"""Decoding holds the GIL, so it is done a batch at a time."""


def as_utf8(data: bytes, asked_encoding: str | None) -> tuple[bytes, str]:
    """The text as UTF-8 with no byte-order mark, and the encoding that it was read in."""
    parts = batches(len(data), _BATCH_BYTES)
    # Only a batch that goes beyond ASCII says anything about the encoding.
    first_beyond_ascii = next((part for part in parts if not data[part].isascii()), None)
    encoding = asked_encoding or _detect(data, first_beyond_ascii or parts[0])
    if first_beyond_ascii is None and encoding in ("utf-8", _CODE_PAGE):
        return data, "utf-8"
    try:
        texts = codecs.iterdecode((data[part] for part in parts), encoding)
        first_text = next(texts, "").removeprefix("\ufeff")
        return b"".join([first_text.encode(), *map(str.encode, texts)]), encoding
    except (LookupError, UnicodeError, TypeError):
        raise NeedsImportOptions(
            f"It cannot be read as {encoding} text. Choose its encoding in the import options (--encoding)."
        ) from None


def _detect(data: bytes, telling_part: slice) -> str:
    guess = chardet.detect(
        data,
        max_bytes=telling_part.stop + _BATCH_BYTES,
        include_encodings=[*_UNICODE, _CODE_PAGE],
        compat_names=False,
    )
    if guess["encoding"] is None:
        raise UserError("It is neither a workbook nor text. Save the table as .xlsx or .csv, and open that.")
    return guess["encoding"]
