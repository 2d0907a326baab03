"""Cells as the XML of an xlsx sheet."""

import re
from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import limits, words
from ..arrays import Mask
from ..errors import UserError
from ..table.cells import (
    Tag,
    Texts,
    containing,
    join,
    matches,
    number_texts,
    raw_bytes,
    replace_where,
    to_mask,
)
from ..table.dates import SECONDS_A_DAY
from .number_formats import GENERAL
from .sheet import StyledCells

ValueKind = Literal["text", "number", "date", "moment", "time", "duration"]
StyleOf = Callable[[str, ValueKind, bool], int]
"""The workbook's style for a value of some kind in a cell that has some number format, tinted or not."""

_EPOCH = 25_569
"""Excel's number for 1970-01-01."""
_FIRST_SOUND_DAY = 61
"""Excel believes in 1900-02-29, so its numbers before this one are a day off."""
_FIRST_DAY = 2
"""1900-01-01, before that correction. Excel has no earlier dates."""
FIRST_DATE = _FIRST_DAY - _EPOCH
"""The same, in days since 1970."""
_MICROSECOND_LENGTH = len("2024-01-31 08:05:00.000000")
_DAYS_IN_CLOCK_UNITS = (3600 / SECONDS_A_DAY, 60 / SECONDS_A_DAY, 1 / SECONDS_A_DAY)
_EXCEL_ERRORS = ("#NULL!", "#DIV/0!", "#VALUE!", "#REF!", "#NAME?", "#NUM!", "#N/A")
"""Those that the file format allows. Google's #ERROR!, or a newer #SPILL!, is no valid error cell."""

# Characters that XML cannot hold are written like _x0001_, so a text that looks like that is escaped too.
_CONTROLS = r"\x00-\x08\x0b-\x1f"
_UNWRITABLE = re.compile(rf"[{_CONTROLS}\ufffe\uffff]|_(?=x[0-9A-Fa-f]{{4}}_)")
_UNWRITABLE_FOR_ARROW = rf"[{_CONTROLS}\x{{fffe}}\x{{ffff}}]|_x[0-9A-Fa-f]{{4}}_"
_PLAIN_BYTES = bytes(range(ord(" "), ord("~") + 1)).replace(b"_", b"")
"""Texts of these alone need no searching for such characters."""
_ENTITIES = {"&": "&amp;", "<": "&lt;", ">": "&gt;"}


class TypedValues(NamedTuple):
    opening: Texts | str
    """The start of the element, up to its style, for each cell or for all."""
    values: Texts
    storable: Mask
    """Which of them Excel can hold as such. The others are written as text."""
    type_attribute: str = ""


def escape_unwritable(text: str) -> str:
    return _UNWRITABLE.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def cell_xml(cells: StyledCells, style_of: StyleOf, column_name: str) -> Texts:
    """A <c> element for each level."""
    xml = pc.if_else(cells.tinted, f"{_opening(style_of(GENERAL, 'text', True))}/>", "<c/>")
    as_text = cells.tags == Tag.TEXT
    for tag in set(np.unique(cells.tags).tolist()) - {Tag.TEXT, Tag.EMPTY}:
        has_tag = cells.tags == tag
        typed = _typed_values(
            Tag(tag), cells.texts.filter(has_tag), partial(_openings, cells, has_tag, style_of)
        )
        as_text[has_tag] = ~typed.storable
        xml = replace_where(
            xml, has_tag, join(typed.opening, f"{typed.type_attribute}><v>", typed.values, "</v></c>")
        )
    as_text &= to_mask(pc.not_equal(cells.texts, ""))
    if not as_text.any():
        return xml
    opening = _openings(cells, as_text, style_of, "text")
    return replace_where(xml, as_text, _text_xml(cells.texts.filter(as_text), opening, column_name))


def _text_xml(texts: Texts, opening: Texts | str, column_name: str) -> Texts:
    longest = pc.max(pc.utf8_length(texts)).as_py() or 0
    if longest > limits.SHEET_CELL_CHARACTERS:
        name = words.quoted(column_name)
        raise UserError(
            f"A cell in {name} is longer than the {limits.SHEET_CELL_CHARACTERS:,} characters that Excel holds. "
            "Export as CSV or Parquet."
        )
    if containing(texts, "".join(_ENTITIES)).any():
        for character, entity in _ENTITIES.items():
            texts = pc.replace_substring(texts, character, entity)
    if not raw_bytes(texts).tobytes().translate(None, _PLAIN_BYTES) and not _padded(texts).any():
        return join(opening, ' t="inlineStr"><is><t>', texts, "</t></is></c>")
    unwritable = matches(texts, _UNWRITABLE_FOR_ARROW)
    escaped = [
        escape_unwritable(text.replace("\r", "&#13;")) for text in texts.filter(unwritable).to_pylist()
    ]
    before_text = pc.if_else(
        matches(texts, r"^\s|\s$|\n"),
        ' t="inlineStr"><is><t xml:space="preserve">',
        ' t="inlineStr"><is><t>',
    )
    return join(opening, before_text, replace_where(texts, unwritable, escaped), "</t></is></c>")


def _padded(texts: Texts) -> Mask:
    return to_mask(pc.or_(pc.starts_with(texts, " "), pc.ends_with(texts, " ")))


def _typed_values(tag: Tag, texts: Texts, opening: Callable[[ValueKind], Texts | str]) -> TypedValues:
    all_storable = np.ones(len(texts), dtype=bool)
    if tag == Tag.BOOLEAN:
        return TypedValues(
            opening("text"), pc.if_else(pc.equal(texts, "TRUE"), "1", "0"), all_storable, ' t="b"'
        )
    if tag == Tag.ERROR:
        is_known = to_mask(pc.is_in(texts, pa.array(_EXCEL_ERRORS)))
        return TypedValues(opening("text"), texts, is_known, ' t="e"')
    if tag == Tag.NUMBER:
        return TypedValues(opening("number"), texts, _storable_numbers(texts))
    if tag == Tag.DATE:
        return _date_values(texts, opening)
    return TypedValues(opening("time" if tag == Tag.TIME else "duration"), _clock_values(texts), all_storable)


def _openings(cells: StyledCells, levels: Mask, style_of: StyleOf, kind: ValueKind) -> Texts | str:
    styles = 2 * cells.format_codes[levels].astype(np.intp) + cells.tinted[levels]
    counts = np.bincount(styles)
    openings = [""] * len(counts)
    for style in np.flatnonzero(counts).tolist():
        format_code, tinted = divmod(style, 2)
        openings[style] = _opening(style_of(cells.formats[format_code], kind, bool(tinted)))
    if np.count_nonzero(counts) == 1:
        return openings[-1]
    return pa.array(openings).take(styles)


def _opening(style: int) -> str:
    return f'<c s="{style}"' if style else "<c"


def _storable_numbers(texts: Texts) -> Mask:
    """Those that are finite, and lose no digit as floats."""
    long = np.flatnonzero(pc.binary_length(texts).to_numpy() > limits.SHEET_DIGITS)
    long_whole = long[matches(texts.take(long), r"^-?\d+$")]
    exact = np.ones(len(texts), dtype=bool)
    exact[long_whole] = [int(float(text)) == int(text) for text in texts.take(long_whole).to_pylist()]
    inf_or_nan = containing(texts, "n")
    return exact & ~inf_or_nan


def _date_values(texts: Texts, opening: Callable[[ValueKind], Texts | str]) -> TypedValues:
    moments = pc.cast(pc.utf8_slice_codeunits(texts, 0, _MICROSECOND_LENGTH), pa.timestamp("us"))
    days = moments.to_numpy().astype(np.int64) / (SECONDS_A_DAY * 1e6) + _EPOCH
    openings = pc.if_else(days % 1 == 0, opening("date"), opening("moment"))
    excel_days = np.where(days < _FIRST_SOUND_DAY, days - 1, days)
    return TypedValues(openings, number_texts(excel_days), days >= _FIRST_DAY)


def _clock_values(texts: Texts) -> Texts:
    """Times and durations like -26:05:00, as Excel holds them: in days."""
    clocks = np.array([[abs(float(part)) for part in text.split(":")] for text in texts.to_pylist()])
    days = clocks @ _DAYS_IN_CLOCK_UNITS
    return number_texts(np.where(matches(texts, "^-"), -days, days))
