"""Finds a text file's encoding, and turns its bytes into UTF-8."""

import codecs
import locale
import re
import sys
from typing import NamedTuple

import chardet

from .. import words
from ..arrays import batches
from ..errors import NeedsImportOptions

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_WESTERN = "cp1252"
_CODE_PAGE = locale.getencoding() if sys.platform == "win32" else _WESTERN
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp932", "gb18030", "cp949", "big5hkscs"]
"""These can be told from Western text. Other Latin code pages cannot, nor can these from any other."""
_ASCII_AS_IS = ["utf-8", _CODE_PAGE, *_OTHER_SCRIPTS]
_MIN_CONFIDENCE = 0.05
"""In another script. A Western word or two can resemble one, but with less confidence than this."""
_MIN_TELLING_BYTES = 4
"""A lone è or à is also a whole word in Cyrillic."""
_BATCH_BYTES = 2 * 2**20
"""Decoding holds the GIL, so it is done a batch at a time."""
_EVIDENCE_BYTES = 2**16
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")
_FIELD_ENDS = re.compile(rb'[\r\n\t,;"<>]')
"""None of these is ever part of a character of several bytes."""
_FIELDS_SHOWN = 3


class Decoded(NamedTuple):
    data: bytes
    """UTF-8, with no byte-order mark."""
    encoding: str
    notes: list[str]


def as_utf8(data: bytes, asked_encoding: str | None) -> Decoded:
    if asked_encoding:
        check_encoding(asked_encoding)
    parts = batches(len(data), _BATCH_BYTES)
    first_beyond_ascii = next((part for part in parts if not data[part].isascii()), None)
    evidence = _evidence(data, first_beyond_ascii)
    encoding = asked_encoding or _detect(evidence)
    if first_beyond_ascii is None and encoding in _ASCII_AS_IS:
        return Decoded(data, asked_encoding or "utf-8", [])
    try:
        texts = codecs.iterdecode((data[part] for part in parts), encoding)
        first_text = next(texts, "").removeprefix("\ufeff")
        utf8 = b"".join([first_text.encode(), *map(str.encode, texts)])
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError) and b"\0" not in evidence:
            line_start = error.object.rfind(b"\n", 0, error.start) + 1
            evidence = _evidence(error.object[line_start:], parts[0])
        raise NeedsImportOptions(
            f"It cannot be read as {encoding} text, which gives {_sample(evidence, encoding)}. "
            "Choose its encoding in the import options (--encoding)."
        ) from None
    return Decoded(utf8, encoding, [] if asked_encoding else _notes_on_guess(evidence, encoding))


class StreamDecoder:
    """The same for a file that comes in pieces. The first that goes beyond ASCII decides the encoding."""

    def __init__(self, asked_encoding: str | None) -> None:
        if asked_encoding:
            check_encoding(asked_encoding)
        self.encoding = asked_encoding or "utf-8"
        self.notes: list[str] = []
        self._decoder = codecs.getincrementaldecoder(asked_encoding)() if asked_encoding else None
        self._at_start = True

    def as_utf8(self, piece: bytes) -> bytes:
        """An empty piece ends the file. Raises UnicodeError."""
        at_start, self._at_start = self._at_start, False
        is_wide = at_start and b"\0" in piece[:_EVIDENCE_BYTES]
        is_mid_character = self._decoder is not None and self._decoder.getstate()[0]
        if self.encoding in _ASCII_AS_IS and not is_wide and not is_mid_character and piece.isascii():
            return piece
        if self._decoder is None:
            evidence = _evidence(piece, slice(0, len(piece)))
            # Text does not turn binary halfway, so that is damage, which UTF-8 will locate.
            is_damage = not at_start and b"\0" in piece
            self.encoding = "utf-8" if is_damage else _detect(evidence)
            self.notes = _notes_on_guess(evidence, self.encoding)
            self._decoder = codecs.getincrementaldecoder(self.encoding)()
        text = self._decoder.decode(piece, final=not piece)
        return (text.removeprefix("\ufeff") if at_start else text).encode()


def _notes_on_guess(evidence: bytes, encoding: str) -> list[str]:
    if encoding in _UNICODE:
        return []
    note = (
        f"The text was taken to be {encoding}, which gives {_sample(evidence, encoding)}. "
        "If that is garbled, choose another encoding in the import options (--encoding)."
    )
    return [note]


def check_encoding(name: str) -> None:
    """Python also has codecs, such as hex and zlib, that have nothing to do with letters."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise NeedsImportOptions(
            f"{words.quoted(name)} is not a text encoding. "
            "Choose one such as utf-8 or cp1252 in the import options (--encoding)."
        ) from None


def _evidence(data: bytes, first_beyond_ascii: slice | None) -> bytes:
    """The fields that go beyond ASCII, each once. Digits and repeats only mislead the detector."""
    head = data[:_EVIDENCE_BYTES]
    is_wide_or_binary = b"\0" in head
    first_byte = first_beyond_ascii and _BEYOND_ASCII.search(data, first_beyond_ascii.start)
    if is_wide_or_binary or not first_byte:
        return head
    start = max(data.rfind(b"\n", 0, first_byte.start()), first_byte.start() - _EVIDENCE_BYTES // 2, 0)
    fields = _FIELD_ENDS.split(data[start : start + _EVIDENCE_BYTES])
    if start + _EVIDENCE_BYTES < len(data) and len(fields) > 1:
        fields.pop()  # It may end in half a character.
    return b"".join(field + b"\n" for field in dict.fromkeys(fields) if not field.isascii()) or head


def _detect(evidence: bytes) -> str:
    can_tell_script = _CODE_PAGE == _WESTERN and len(_BEYOND_ASCII.findall(evidence)) >= _MIN_TELLING_BYTES
    other_scripts = _OTHER_SCRIPTS if can_tell_script else []
    guess = chardet.detect(
        evidence,
        include_encodings=[*_UNICODE, _CODE_PAGE, *other_scripts],
        no_match_encoding=_CODE_PAGE,
        compat_names=False,
    )
    if guess["encoding"] is None:
        raise NeedsImportOptions(
            "It is neither a table in a format that EvenSheet knows, nor text. Save the table as .xlsx "
            "or .csv. If it is text after all, choose its encoding in the import options (--encoding)."
        )
    is_far_fetched = guess["encoding"] in other_scripts and guess["confidence"] < _MIN_CONFIDENCE
    return _CODE_PAGE if is_far_fetched else guess["encoding"]


def _sample(evidence: bytes, encoding: str) -> str:
    """A few fields as they read in that encoding, for the user to judge."""
    codec = codecs.lookup(encoding)
    try:
        text, _ = codec.decode(evidence, "replace")
    except UnicodeError:
        return "no text at all"
    return words.names(field.strip() for field in text.splitlines()[:_FIELDS_SHOWN])
