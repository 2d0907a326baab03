"""Turns a text file's bytes into UTF-8. chardet names the encoding."""

import codecs
import io
import locale
import re
import sys
from typing import NamedTuple

import chardet

from .. import words
from ..errors import NeedsImportOptions

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_WESTERN = "cp1252"
_OTHER_SCRIPTS = ["cp1251", "cp1253", "cp932", "gb18030", "cp949", "big5hkscs"]
"""These can be told from Western text. Other Latin code pages cannot, nor can these from any other."""
_ASCII_AS_IS = ["utf-8", _WESTERN, *_OTHER_SCRIPTS]
_MIN_CONFIDENCE = 0.05
"""In another script. A Western word or two can resemble one, but with less confidence than this."""
_MIN_TELLING_BYTES = 4
"""A lone è or à is also a whole word in Cyrillic."""
_PIECE_BYTES = 2 * 2**20
"""Decoding holds the GIL, so it is done a piece at a time."""
_EVIDENCE_BYTES = 2**16
_BEYOND_ASCII = re.compile(rb"[\x80-\xff]")
_FIELD_ENDS = re.compile(rb'[\r\n\t,;"<>]')
"""None of these is ever part of a character of several bytes."""
_DECLARATION = re.compile(rb"\s*(?=<).*?<(\?xml|meta)[^>]*(encoding|charset)=", re.IGNORECASE | re.DOTALL)
_DECLARATION_WITHIN_BYTES = 4096
_FIELDS_SHOWN = 3
ENCODING_GUESS_NOTE = "The text was taken to be"


class Decoded(NamedTuple):
    data: bytes
    """UTF-8, with no byte-order mark."""
    encoding: str
    notes: list[str]


class Decoder:
    """For a file that comes in pieces of whole lines. The first that goes beyond ASCII decides the encoding."""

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
        is_wide_or_binary = at_start and b"\0" in piece[:_EVIDENCE_BYTES]
        is_mid_character = self._decoder is not None and self._decoder.getstate()[0]
        if (
            self.encoding in _ASCII_AS_IS
            and not is_wide_or_binary
            and not is_mid_character
            and piece.isascii()
        ):
            return piece
        if self._decoder is None:
            evidence = piece[:_EVIDENCE_BYTES] if is_wide_or_binary else _fields_beyond_ascii(piece)
            # Text does not turn binary halfway. That is damage, which UTF-8 will locate.
            if at_start or b"\0" not in evidence:
                self.encoding = _detect(evidence)
                self.notes = _notes_on_guess(evidence, self.encoding)
            self._decoder = codecs.getincrementaldecoder(self.encoding)()
        text = self._decoder.decode(piece, final=not piece)
        return (text.removeprefix("\ufeff") if at_start else text).encode()


def as_utf8(data: bytes, asked_encoding: str | None) -> Decoded:
    """A whole file."""
    decoder = Decoder(asked_encoding)
    if decoder.encoding in _ASCII_AS_IS and data.isascii() and b"\0" not in data[:_EVIDENCE_BYTES]:
        return Decoded(data, decoder.encoding, [])  # Without a copy.
    if not asked_encoding and (declared := _declared_encoding(data)):
        decoder = Decoder(declared)
        decoder.notes = _notes_on_guess(_fields_beyond_ascii(data), declared)
    source, utf8 = io.BytesIO(data), io.BytesIO()
    try:
        while piece := source.read(_PIECE_BYTES) + source.readline(_PIECE_BYTES):
            utf8.write(decoder.as_utf8(piece))
        utf8.write(decoder.as_utf8(b""))
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError) and b"\0" not in piece:
            line_start = error.object.rfind(b"\n", 0, error.start) + 1
            piece = _fields_beyond_ascii(error.object[line_start:])
        sample = _sample(piece[:_EVIDENCE_BYTES], decoder.encoding)
        raise NeedsImportOptions(
            f"It cannot be read as {decoder.encoding} text, which gives {sample}. "
            "Choose its encoding in the import options (--encoding)."
        ) from None
    return Decoded(utf8.getvalue(), decoder.encoding, decoder.notes)


def check_encoding(name: str) -> None:
    """Python also has codecs, such as hex and zlib, that have nothing to do with letters."""
    try:
        "a".encode(name)
    except (LookupError, ValueError):
        raise NeedsImportOptions(
            f"{words.quoted(name)} is not a text encoding. "
            "Choose one such as utf-8 or cp1252 in the import options (--encoding)."
        ) from None


def _declared_encoding(data: bytes) -> str | None:
    """The one that a web page or XML names for itself, as a browser takes it: iso-8859-1 means cp1252."""
    if not _DECLARATION.match(data[:_DECLARATION_WITHIN_BYTES]):
        return None
    return chardet.detect(data, prefer_superset=True, compat_names=False)["encoding"]


def _fields_beyond_ascii(piece: bytes) -> bytes:
    """The first of them, each once. Digits and repeats only mislead the detector."""
    first_byte = _BEYOND_ASCII.search(piece)
    if first_byte is None:
        return piece[:_EVIDENCE_BYTES]
    start = max(piece.rfind(b"\n", 0, first_byte.start()), first_byte.start() - _EVIDENCE_BYTES // 2, 0)
    fields = _FIELD_ENDS.split(piece[start : start + _EVIDENCE_BYTES])
    if start + _EVIDENCE_BYTES < len(piece) and len(fields) > 1:
        fields.pop()  # It may end in half a character.
    return b"".join(field + b"\n" for field in dict.fromkeys(fields) if not field.isascii())


def _home_code_page() -> str:
    """That of the older programs on this computer. Windows can be set to UTF-8, which says nothing of them."""
    encoding = codecs.lookup(locale.getencoding()).name
    return encoding if sys.platform == "win32" and encoding != "utf-8" else _WESTERN


def _detect(evidence: bytes) -> str:
    home = _home_code_page()
    can_tell_script = home == _WESTERN and len(_BEYOND_ASCII.findall(evidence)) >= _MIN_TELLING_BYTES
    other_scripts = _OTHER_SCRIPTS if can_tell_script else []
    guess = chardet.detect(
        evidence,
        include_encodings=[*_UNICODE, home, *other_scripts],
        no_match_encoding=home,
        compat_names=False,
    )
    if guess["encoding"] is None:
        raise NeedsImportOptions(
            "It is neither a table in a format that EvenSheet knows, nor text. Save the table as .xlsx "
            "or .csv. If it is text after all, choose its encoding in the import options (--encoding)."
        )
    is_far_fetched = guess["encoding"] in other_scripts and guess["confidence"] < _MIN_CONFIDENCE
    return home if is_far_fetched else guess["encoding"]


def is_code_page(encoding: str | None) -> bool:
    """Unlike Unicode, one cannot be told from another for sure."""
    return encoding is not None and codecs.lookup(encoding).name not in _UNICODE


def _notes_on_guess(evidence: bytes, encoding: str) -> list[str]:
    if encoding in _UNICODE:
        return []
    note = (
        f"{ENCODING_GUESS_NOTE} {encoding}, which gives {_sample(evidence, encoding)}. "
        "If that is garbled, choose another encoding in the import options (--encoding)."
    )
    return [note]


def _sample(evidence: bytes, encoding: str) -> str:
    """A few fields as they read in that encoding, for the user to judge."""
    try:
        text = evidence.decode(encoding, "replace")
    except UnicodeError:
        return "no text at all"
    return words.names(field.strip() for field in text.splitlines()[:_FIELDS_SHOWN])
