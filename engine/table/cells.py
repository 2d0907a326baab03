"""One column's cells, exactly as the file had them."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from functools import lru_cache
from typing import Protocol, overload

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints, Mask
from ..caching import cached_property

_MAX_WHOLE_IN_FULL = 1e18
"""Whole numbers are written in full while they fit in 64 bits."""
_ARROW_PLAIN_RANGE = (1e-6, 1e10)
"""Outside these sizes, Arrow writes a number with an exponent."""
_PLAIN_RANGE = (1e-12, 1e16)
"""Outside these, so do we."""


class TextScalar(Protocol):
    def as_py(self) -> str: ...


class Texts(Protocol):
    """A pyarrow array of strings. pyarrow ships no types, so this states the part of it that we use."""

    @property
    def offset(self) -> int: ...

    def __len__(self) -> int: ...

    @overload
    def __getitem__(self, index: int, /) -> TextScalar: ...

    @overload
    def __getitem__(self, index: slice, /) -> "Texts": ...

    def take(self, indices: Ints | Sequence[int], /) -> "Texts": ...

    def filter(self, mask: Mask, /) -> "Texts": ...

    def cast(self, string_type: pa.DataType, /) -> "Texts": ...

    def to_pylist(self) -> list[str]: ...

    def buffers(self) -> list[pa.Buffer]: ...


class Tag(IntEnum):
    """What the file said a cell is. Every cell of a text file is TEXT."""

    TEXT = 0
    EMPTY = 1
    NUMBER = 2
    BOOLEAN = 3
    DATE = 4
    TIME = 5
    DURATION = 6
    ERROR = 7


@dataclass(frozen=True, eq=False)
class Cells:
    """Each different cell (a *level*) is stored once, so all parsing is done once a level.

    Typed cells are held as text that loses nothing: the shortest exact form of a number, ISO
    dates, TRUE and FALSE.
    """

    texts: Texts
    """The text of each level."""
    tags: Ints
    """The `Tag` of each level."""
    codes: Ints
    """The level of each row."""

    @staticmethod
    def of(texts: Texts, tags: Ints | Tag = Tag.TEXT) -> "Cells":
        """Cells from one text a row, with one tag a row or one for all."""
        encoded = pc.dictionary_encode(texts)
        if isinstance(encoded, pa.ChunkedArray):
            encoded = encoded.combine_chunks()
        levels = encoded.dictionary
        codes = encoded.indices.to_numpy()
        if isinstance(tags, Tag):
            return Cells(levels, np.full(len(levels), tags, dtype=np.uint8), codes)
        level_tags = np.zeros(len(levels), dtype=np.uint8)
        level_tags[codes] = tags
        if np.array_equal(level_tags[codes], tags):
            return Cells(levels, level_tags, codes)
        # Some text has two tags, like the number 1 and the text "1". Each pair is a level of its own.
        pairs, codes = np.unique(codes.astype(np.int64) * len(Tag) + tags, return_inverse=True)
        pair_levels, pair_tags = np.divmod(pairs, len(Tag))
        return Cells(levels.take(pair_levels), pair_tags.astype(np.uint8), codes)

    @staticmethod
    def of_words(words: Sequence[str], codes: Ints) -> "Cells":
        return Cells(pa.array(words, pa.string()), np.zeros(len(words), dtype=np.uint8), codes)

    @staticmethod
    def each(texts: Texts, tag: Tag) -> "Cells":
        """Cells that are about to be written, and not worth searching for repeats."""
        return Cells(texts, np.full(len(texts), tag, dtype=np.uint8), np.arange(len(texts)))

    @staticmethod
    def blanks(rows: int) -> "Cells":
        return Cells(pa.array([""]), np.array([Tag.EMPTY], np.uint8), np.zeros(rows, dtype=np.int32))

    def __len__(self) -> int:
        return len(self.codes)

    @cached_property
    def empty(self) -> Mask:
        """Levels that hold nothing but white space."""
        return (pc.binary_length(self.texts).to_numpy() == 0) | to_mask(pc.utf8_is_space(self.texts))

    def counts(self) -> Ints:
        """How many rows have each level."""
        return np.bincount(self.codes, minlength=len(self.texts))

    def take(self, rows: Ints | slice) -> "Cells":
        """Those rows, with no level that they do not use."""
        codes = self.codes[rows]
        if len(codes) < len(self.texts) // 2:
            return self._level_for_each(codes).merged()
        used = np.zeros(len(self.texts), dtype=bool)
        used[codes] = True
        smallest_signed_type = np.min_scalar_type(-len(used) - 1)
        renumbered = (np.cumsum(used) - 1).astype(smallest_signed_type)
        return Cells(self.texts.filter(used), self.tags[used], renumbered[codes])

    def pick(self, rows: Ints) -> "Cells":
        """Those rows, as cheaply as possible. Levels may repeat."""
        codes = self.codes[rows]
        if len(self.texts) <= len(codes):
            return Cells(self.texts, self.tags, codes)
        return self._level_for_each(codes)

    def _level_for_each(self, codes: Ints) -> "Cells":
        return Cells(self.texts.take(codes), self.tags[codes], np.arange(len(codes)))

    def merged(self) -> "Cells":
        """The same rows, with each level once."""
        return Cells.of(self.by_row(), self.tags[self.codes])

    def with_rows(self, rows: Ints | Mask, others: "Cells") -> "Cells":
        """A copy in which `others` stand in those rows."""
        codes = self.codes.astype(np.int32)
        codes[rows] = others.codes.astype(np.int32) + len(self.texts)
        return Cells(pa.concat_arrays([self.texts, others.texts]), np.append(self.tags, others.tags), codes)

    def by_row(self) -> Texts:
        return self.texts.take(self.codes)

    def at(self, rows: Ints | Sequence[int]) -> list[str]:
        return self.texts.take(self.codes[rows]).to_pylist()


def to_mask(booleans: pa.BooleanArray) -> Mask:
    return booleans.to_numpy(zero_copy_only=False)


def matches(texts: Texts, pattern: str) -> Mask:
    return to_mask(pc.match_substring_regex(texts, pattern))


def join(*parts: Texts | str, separator: str = "") -> Texts:
    """Joins the parts row by row. A str is the same in every row."""
    arguments = [_scalar(part) if isinstance(part, str) else part for part in (*parts, separator)]
    return pc.binary_join_element_wise(*arguments)


@lru_cache
def _scalar(text: str) -> pa.Scalar:
    """Making one takes longer than joining a short column does."""
    return pa.scalar(text, pa.string())


def replace_where(texts: Texts, where: Mask, replacements: Texts | Sequence[str]) -> Texts:
    """`replacements` has one text for each true entry of `where`."""
    if not where.any():
        return texts
    if where.all():
        return pa.array(replacements, pa.string())
    return pc.replace_with_mask(texts, pa.array(where), pa.array(replacements, pa.string()))


def raw_bytes(texts: Texts) -> memoryview:
    """All the texts end to end, without copying."""
    _, offsets, data = texts.buffers()
    if not len(texts) or data is None:
        return memoryview(b"")
    ends = np.frombuffer(offsets, dtype=np.int32)
    return memoryview(data)[ends[texts.offset] : ends[texts.offset + len(texts)]]


def containing(texts: Texts, characters: str) -> Mask:
    """Which texts hold any of these ASCII characters. Most columns hold none, which is quick to see."""
    data = raw_bytes(texts).tobytes()
    present = [character for character in characters if character.encode() in data]
    if not present:
        return np.zeros(len(texts), dtype=bool)
    escaped = "".join(f"\\x{ord(character):02x}" for character in present)
    return matches(texts, f"[{escaped}]")


def number_texts(numbers: Floats) -> Texts:
    """The shortest text that reads back as the same number, with no exponent at everyday sizes."""
    texts = pc.cast(pa.array(numbers), pa.string())
    size = np.abs(numbers)
    large = size >= _ARROW_PLAIN_RANGE[1]
    small = (size > 0) & (size < _ARROW_PLAIN_RANGE[0])
    if not (large | small).any():
        return texts

    whole = large & (size < _MAX_WHOLE_IN_FULL) & (numbers == np.floor(numbers))
    whole_texts = pc.cast(pa.array(numbers[whole].astype(np.int64)), pa.string())
    texts = replace_where(texts, whole, whole_texts)

    fractional = (large | small) & ~whole & (size > _PLAIN_RANGE[0]) & (size < _PLAIN_RANGE[1])
    fractional_texts = [np.format_float_positional(number) for number in numbers[fractional]]
    return replace_where(texts, fractional, fractional_texts)
