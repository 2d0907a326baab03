"""Text cells as real numbers and dates, where that changes neither what they show nor what they mean.

Texts are taken by shape, such as £000.00. A cell is typed if some spelling writes its value back as the same
text, and it gets that spelling's format.
"""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import limits
from ..arrays import Floats, Ints, Mask
from ..table import dates, naming, numbers
from ..table.cells import Cells, Tag, Texts, matches, number_texts, raw_bytes, to_mask
from ..table.column import Column, Spelling
from ..table.dates import DateSpelling
from ..table.durations import DurationSpelling
from ..table.kinds import stray_levels
from ..table.numbers import NumberSpelling
from .number_formats import GENERAL
from .sheet import FormattedCells

_DIGITS_TO_ZEROS = bytes.maketrans(b"123456789", b"000000000")
_NUMERAL_SHAPE = re.compile(r"(?P<sign>[-+]?)(?P<whole>0*)(?P<fraction>\.0*)?(?:[eE](?P<power>[-+]?0+))?")
_ISO_FORMATS = {"0000-00-00": "yyyy-mm-dd", "0000-00-00 00:00:00": "yyyy-mm-dd hh:mm:ss"}
_LIMIT_SIGNS = re.compile("[<>≤≥]")
"""A result like <1.0 is counted as 1, but is not 1."""
_THREE_SHORT_NUMBERS = re.compile(r"%[dmy]([-.])%[dmy]\1%[dmy]")
"""Versions and sort codes have this pattern too."""
_FULL_CLOCK = re.compile(r"0+:00:00(\.0{1,3})?")
"""A sheet shows no other duration as it was written, and 21:23 may count hours or minutes."""
_MAX_DECIMALS_SHOWN = 9
"""More are a float's every digit, which no one chose to show."""
_MAX_TEXTS_SAMPLED = 40


class _Typed(NamedTuple):
    """Some levels of a column, as typed cells in one number format."""

    levels: Ints
    texts: Texts
    tag: int
    number_format: str


def meaning_is_sure(column: Column) -> bool:
    """False for what is read as dates, but may as well be something else."""
    if not isinstance(column.spelling, DateSpelling):
        return column.spelling is not None
    pattern = column.spelling.pattern
    if "%y" in pattern and "%d" not in pattern:
        return False  # Mar-15 may be a month or a day.
    if not _THREE_SHORT_NUMBERS.fullmatch(pattern) or naming.mentions(column.name, naming.WHEN):
        return True
    is_padded = matches(column.cells.texts, r"^\s*(\d+[-.])?0\d").any()
    return bool(is_padded) and not stray_levels(column.cells, column.by_level)


def as_typed_cells(column: Column, cells: Cells, values: Floats) -> FormattedCells:
    """`values` has one entry a row, and NaN for a cell that is to stay text."""
    by_level = np.full(len(cells.texts), np.nan)
    by_level[cells.codes] = values
    no_text = pc.binary_length(cells.texts).to_numpy() == 0
    tags = np.where(no_text, Tag.EMPTY, cells.tags).astype(np.uint8)
    formats = [GENERAL]
    format_codes = np.zeros(len(tags), dtype=np.int32)
    pieces = [cells.texts]
    positions = np.arange(len(tags))
    for typed in _typed_levels(column, cells.texts, by_level):
        tags[typed.levels] = typed.tag
        format_codes[typed.levels] = len(formats)
        formats.append(typed.number_format)
        positions[typed.levels] = sum(map(len, pieces)) + np.arange(len(typed.levels))
        pieces.append(typed.texts)
    texts = pa.concat_arrays(pieces).take(positions) if len(pieces) > 1 else cells.texts
    return FormattedCells(texts, tags, cells.codes, formats, format_codes)


def _typed_levels(column: Column, texts: Texts, values: Floats) -> Iterator[_Typed]:
    readable = np.flatnonzero(~np.isnan(values))
    if not len(readable):
        return
    texts = pc.utf8_trim_whitespace(texts)
    shapes = pc.dictionary_encode(_shapes(texts).take(readable))
    shape_codes = shapes.indices.to_numpy()
    for code, shape in enumerate(shapes.dictionary.to_pylist()):
        levels = readable[shape_codes == code]
        for typed in _of_one_shape(column, shape, texts.take(levels), values[levels]):
            if len(typed.levels):
                yield typed._replace(levels=levels[typed.levels])


def _shapes(texts: Texts) -> Texts:
    """The texts with 0 for every digit."""
    offsets = np.r_[0, np.cumsum(pc.binary_length(texts).to_numpy())].astype(np.int32)
    data = raw_bytes(texts).tobytes().translate(_DIGITS_TO_ZEROS)
    return pa.StringArray.from_buffers(len(texts), pa.py_buffer(offsets), pa.py_buffer(data))


def _of_one_shape(column: Column, shape: str, texts: Texts, values: Floats) -> Iterator[_Typed]:
    spelling = column.spelling
    if isinstance(spelling, DateSpelling):
        if shape in _ISO_FORMATS:
            yield _Typed(np.arange(len(texts)), texts, Tag.DATE, _ISO_FORMATS[shape])
        else:
            yield from _written_back(column, texts, values, _date_spellings(spelling, texts))
    elif isinstance(spelling, DurationSpelling):
        if _FULL_CLOCK.fullmatch(shape):
            lead, _, _ = shape.partition(":")
            own = replace(spelling, clock_width=len(lead), decimals=len(shape.partition(".")[2]))
            yield from _written_back(column, texts, values, [spelling, own])
    elif isinstance(spelling, NumberSpelling) and not _LIMIT_SIGNS.search(shape):
        with_point = shape.translate(str.maketrans(",.", ".,")) if spelling.decimal == "," else shape
        if numeral := _NUMERAL_SHAPE.fullmatch(with_point):
            yield _numerals(numeral, texts, values, spelling.decimal)
        else:
            yield from _written_back(column, texts, values, _number_spellings(spelling, texts))


def _numerals(shape: re.Match[str], texts: Texts, values: Floats, decimal: str) -> _Typed:
    """Bare numbers, whose shape is their format. They are most cells, and few need writing back."""
    sign, whole, fraction, power = shape.groups("")
    if decimal != ".":
        texts = pc.replace_substring(texts, decimal, ".")
    is_same = np.ones(len(texts), dtype=bool)
    if len(whole) > 1:
        has_leading_zero = to_mask(pc.starts_with(texts, f"{sign}0"))
        may_be_code = bool(power) or len(whole) > limits.SHEET_DIGITS  # Such as 12E3.
        is_same = ~has_leading_zero & (not may_be_code)
    digits = len(whole) + len(fraction[1:])
    if digits > limits.SHEET_DIGITS:
        is_same &= _keeps_every_digit(texts, values)
    if power or sign == "+" or not whole or fraction == ".":
        texts = number_texts(values + 0.0)

    number_format = ("0" if whole else "#") + fraction
    if len(fraction[1:]) > _MAX_DECIMALS_SHOWN or number_format + power == "0":
        number_format = GENERAL
    elif power:
        number_format += f"E-{power}" if power.isdigit() else f"E+{power[1:]}"
    if sign == "+":
        number_format = f"\\+{number_format};\\-{number_format}"
    return _Typed(np.flatnonzero(is_same), texts.filter(is_same), Tag.NUMBER, number_format)


def _keeps_every_digit(texts: Texts, values: Floats) -> Mask:
    keeps = to_mask(pc.equal(number_texts(values), texts)).copy()
    for index in np.flatnonzero(~keeps).tolist():
        written = Decimal(texts[index].as_py())
        decimals = len(written.as_tuple().digits) - 1
        keeps[index] = written in (Decimal(f"{values[index]:.{decimals}e}"), Decimal(str(values[index])))
    return keeps


def _number_spellings(usual: NumberSpelling, texts: Texts) -> Iterator[NumberSpelling]:
    own = numbers.find_spelling(texts[:_MAX_TEXTS_SAMPLED].to_pylist(), usual.decimal)
    yield replace(usual, least_decimals=own.least_decimals)
    yield own
    yield replace(own, suffix=usual.suffix)


def _date_spellings(usual: DateSpelling, texts: Texts) -> Iterator[DateSpelling]:
    sample = texts[:_MAX_TEXTS_SAMPLED].to_pylist()
    own = (dates.find_spelling(sample, day_first) for day_first in (usual.day_first, not usual.day_first))
    for spelling in chain([usual], own):
        # A sheet has no zones, and rounds fractions of a second.
        if spelling and not spelling.zoned and "%f" not in spelling.pattern:
            yield spelling
            yield replace(spelling, padded=not spelling.padded)


def _written_back(
    column: Column, texts: Texts, values: Floats, spellings: Iterable[Spelling]
) -> Iterator[_Typed]:
    """For each spelling, the texts that it is the first to write again."""
    untyped = np.flatnonzero(np.abs(values) < 10.0**limits.SHEET_DIGITS)
    for spelling in spellings:
        is_same = to_mask(pc.equal(texts.take(untyped), spelling.write(values[untyped])))
        if is_same.any():
            cells = column.typed_cells(values[untyped[is_same]])
            yield _Typed(untyped[is_same], cells.texts, cells.tags[0], spelling.sheet_format())
        untyped = untyped[~is_same]
        if not len(untyped):
            return


def with_long_values_as_text(cells: Cells) -> Cells:
    """For exact numbers and times: those with more digits than a sheet keeps go to it as text."""
    is_number = cells.tags == Tag.NUMBER
    digits = pc.replace_substring_regex(cells.texts.filter(is_number), r"\.0*$|(\.\d*[1-9])0*$", r"\1")
    digits = pc.ascii_ltrim(pc.replace_substring(digits, ".", ""), "-0")
    is_long = ~is_number & matches(cells.texts, r":\d\d\.\d{3}0*[1-9]")
    is_long[is_number] = pc.binary_length(digits).to_numpy() > limits.SHEET_DIGITS
    return replace(cells, tags=np.where(is_long, Tag.TEXT, cells.tags).astype(np.uint8))
