"""Cuts a text file, gzipped or not, into runs of whole records. A record is a line, or several inside quotes."""

import gzip
import hashlib
import io
import re
import zlib
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa

from .. import disk
from ..arrays import Ints
from ..errors import NeedsImportOptions, UserError
from .decoding import Decoder
from .delimited import END_OF_FILE, Dialect
from .quoting import never_closed

_GZIP_MARK = b"\x1f\x8b"
_LONGEST_RECORD_BYTES = 4 * 2**20
"""What Arrow parses at once. In practice a longer record is a quotation mark that is never closed."""
_GZIP_STEP_BYTES = 2**20
"""Damage to an archive is located to within this."""
_NEWLINE, _RETURN, _QUOTE = b'\n\r"'


class _HashedFile(io.FileIO):
    def __init__(self, path: Path) -> None:
        super().__init__(disk.input_descriptor(path))
        self.digest = hashlib.sha256()

    def readinto(self, buffer: memoryview) -> int:  # type: ignore[override]
        count = super().readinto(buffer) or 0
        self.digest.update(buffer[:count])
        return count


class _Damage(Exception):
    """Raised where the bytes are read, and completed where the rows are counted."""

    def __init__(self, kind: type[UserError], sentence: str, lines_before: int = 0) -> None:
        self.kind, self.sentence, self.lines_before = kind, sentence, lines_before


@dataclass(frozen=True, eq=False)
class Records:
    data: bytes
    """UTF-8."""
    ends: Ints
    first_row: int
    """The first record's number, as Excel would show it."""
    inner_breaks: Ints
    """The positions of the line ends that stand inside quotes."""

    def __len__(self) -> int:
        return len(self.ends)

    def lines(self) -> pa.Array:
        """Each record with its line end, without a copy."""
        offsets = pa.py_buffer(np.r_[0, self.ends].astype(np.int32))
        return pa.Array.from_buffers(pa.string(), len(self), [None, offsets, pa.py_buffer(self.data)])


class TextReader:
    """One reading of a file from its start. The hash is taken on the way."""

    def __init__(self, path: Path, encoding: str | None) -> None:
        self.decoder = Decoder(encoding)
        self._size = path.stat().st_size
        self._file = _HashedFile(path)
        self._buffered = io.BufferedReader(self._file, 2**16)
        self._is_gzip = self._buffered.peek(len(_GZIP_MARK)).startswith(_GZIP_MARK)
        self._stream = gzip.GzipFile(fileobj=self._buffered) if self._is_gzip else self._buffered

    def close(self) -> None:
        self._buffered.close()

    @property
    def sha256(self) -> str:
        return self._file.digest.hexdigest()

    @property
    def share_read(self) -> float:
        return min(1.0, self._buffered.tell() / max(self._size, 1))

    def read(self, size: int) -> bytes:
        """About that many unpacked bytes, up to a line's end, so that no character is cut in two."""
        if not self._is_gzip:
            return self._stream.read(size) + self._stream.readline(_LONGEST_RECORD_BYTES)
        parts: list[bytes] = []
        try:
            while size > 0 and (part := self._stream.read1(min(size, _GZIP_STEP_BYTES))):
                parts.append(part)
                size -= len(part)
            parts.append(self._stream.readline(_LONGEST_RECORD_BYTES))
        except (EOFError, zlib.error, gzip.BadGzipFile):
            sentence = (
                "It is a damaged or cut-short archive, which breaks off at about row {row}. Get a fresh copy."
            )
            raise _Damage(UserError, sentence, sum(part.count(b"\n") for part in parts)) from None
        return b"".join(parts)

    def _read_utf8(self, size: int) -> bytes:
        piece = self.read(size)
        try:
            return self.decoder.as_utf8(piece)
        except UnicodeError as error:
            encoding = self.decoder.encoding
            sound = error.object[: error.start] if isinstance(error, UnicodeDecodeError) else b""
            sentence = (
                f"Row {{row}} cannot be read as {encoding} text. "
                "Correct that row, or choose the file's encoding in the import options (--encoding)."
            )
            breaks = sound.decode(encoding, "replace").count("\n") if b"\0" in sound else sound.count(b"\n")
            raise _Damage(NeedsImportOptions, sentence, breaks) from None

    def first_text(self, size: int) -> bytes:
        try:
            return self._read_utf8(size)
        except _Damage as damage:
            raise _located(damage, 1) from None

    def records(self, dialect: Dialect, size: int) -> Generator[Records, None, None]:
        """The whole file, about `size` bytes at a time."""
        first_row = 1
        unfinished = b""
        try:
            for piece in self._pieces(size):
                data = unfinished + piece
                ends, inner_breaks = _record_ends(data, dialect)
                cut = int(ends[-1]) if len(ends) else 0
                unfinished = data[cut:]
                if cut:
                    yield Records(data[:cut], ends, first_row, inner_breaks[inner_breaks < cut])
                first_row += len(ends)
                if len(unfinished) > _LONGEST_RECORD_BYTES:
                    break
        except _Damage as damage:
            raise _located(damage, first_row) from None
        if b'"' in unfinished:
            raise never_closed(first_row)
        if unfinished:
            raise UserError(f"Row {first_row:,} runs on for megabytes, so it is damaged. Get a fresh copy.")

    def _pieces(self, size: int) -> Iterator[bytes]:
        """The last ends in a newline."""
        last = b"\n"
        while piece := self._read_utf8(size).removesuffix(END_OF_FILE):
            yield piece
            last = piece
        if not last.endswith(b"\n"):
            yield b"\n"


def _located(damage: _Damage, first_row: int) -> UserError:
    return damage.kind(damage.sentence.format(row=f"{first_row + damage.lines_before:,}"))


def _record_ends(data: bytes, dialect: Dialect) -> tuple[Ints, Ints]:
    """Where each record ends, and the line breaks inside quotes. `data` starts with a record."""
    octets = np.frombuffer(data, dtype=np.uint8)
    breaks = np.flatnonzero(octets == _NEWLINE)
    if b"\r" in data:
        returns = np.flatnonzero(octets[:-1] == _RETURN)
        lone_returns = returns[octets[returns + 1] != _NEWLINE]
        if len(lone_returns):
            breaks = np.sort(np.r_[breaks, lone_returns])
    if b'"' not in data:
        return breaks + 1, breaks[:0]
    is_quoted = np.searchsorted(_true_quotes(data, dialect), breaks) % 2 == 1
    return breaks[~is_quoted] + 1, breaks[is_quoted]


def _true_quotes(data: bytes, dialect: Dialect) -> Ints:
    """The positions of the marks that open and close quoted text, in turn."""
    octets = np.frombuffer(data, dtype=np.uint8)
    marks = np.flatnonzero(octets == _QUOTE)
    before_a_cell = dialect.separator.encode() + b"\r\n"
    may_precede = np.zeros(256, dtype=bool)
    may_precede[list(before_a_cell + b'"')] = True
    openings = marks[::2]
    if not dialect.is_padded and may_precede[octets[openings[openings > 0] - 1]].all():
        return marks
    # A mark inside a cell, as in 5" pipe, opens nothing. Telling those apart is slower.
    padding = b" *" if dialect.is_padded else b""
    quoted = re.compile(rb'(?<![^%b])%b"(?:[^"]++|"")*+("|\Z)' % (re.escape(before_a_cell), padding))
    return np.array([end for cell in quoted.finditer(data) for end in (cell.start(), cell.start(1))])
