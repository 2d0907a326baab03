"""Tells which files are too large to hold, and opens those for reading a block at a time."""

import gzip
import zlib
from pathlib import Path

from .. import disk, limits
from ..errors import UserError
from ..progress import Progress
from ..recipe import Reading
from . import formats
from .arff import is_arff
from .decoding import Decoder
from .delimited import find_dialect
from .large_text import LargeText
from .opening import naming_failure
from .streaming import LargeFile

_MOST_GZIP_RATIO = 1032
"""What deflate can reach."""


def is_large(path: Path, asked: Reading) -> bool:
    """By the file alone, and not by the free memory, so that results repeat on any computer."""
    if asked.sample is False:
        return False
    try:
        size = _streamed_size(path, asked)
    except (UserError, OSError, EOFError, zlib.error, UnicodeError):
        # Whichever reader gets it names the cause.
        return path.is_file() and path.stat().st_size > limits.LARGE_FILE_BYTES
    if size is None:
        return False
    unpacked_bytes, cells = size
    return bool(asked.sample) or unpacked_bytes > limits.LARGE_FILE_BYTES or cells > limits.LARGE_FILE_CELLS


def open_large(path: Path, asked: Reading, progress: Progress) -> LargeFile:
    """Reads only the head."""
    progress.step(f"Reading {path.name}")
    with naming_failure(path.name):
        if _format_of(path) != "parquet":
            return LargeText(path, asked, progress)
        from .large_parquet import LargeParquet

        return LargeParquet(path, asked, progress)


def _format_of(path: Path) -> formats.Format:
    with disk.open_input(path) as stream:
        return formats.format_of(stream.read(formats.HEAD_BYTES))


def _streamed_size(path: Path, asked: Reading) -> tuple[float, float] | None:
    """Its unpacked bytes and its cells, for text as the head suggests. None if it cannot be large."""
    file_format, size = _format_of(path), path.stat().st_size
    if file_format == "parquet":
        from .large_parquet import parquet_size

        return parquet_size(path)
    most_bytes = size * _MOST_GZIP_RATIO if file_format == "gzip" else size
    may_be_large = asked.sample or most_bytes > min(limits.LARGE_FILE_BYTES, limits.LARGE_FILE_CELLS)
    if file_format not in ("text", "gzip") or not may_be_large:
        return None
    with disk.open_input(path) as file:
        stream = gzip.GzipFile(fileobj=file) if file_format == "gzip" else file
        head = stream.read(limits.HEAD_BYTES) + stream.readline(limits.HEAD_BYTES)
        heads_in_file = size / max(file.tell(), 1)
    if formats.format_of(head) != "text":
        return None
    text = Decoder(asked.encoding).as_utf8(head)
    lines = max(text.count(b"\n"), text.count(b"\r"))
    if not lines or text.isspace() or is_arff(text) or formats.markup_of(text):
        return None
    return heads_in_file * len(head), heads_in_file * lines * find_dialect(text, asked).width
