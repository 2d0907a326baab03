"""Turns texts into numbers, given their column's spelling."""

import re
import unicodedata

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Mask
from . import units
from .cells import (
    Cells,
    Tag,
    Texts,
    containing,
    join,
    matches,
    raw_bytes,
    replace_where,
    to_mask,
)
from .numbers import AFTER_DIGITS, BEFORE_DIGITS, LIMIT_SIGNS, MINUS, OTHER_MARK, NumberSpelling

_LEADING_LIMIT = rf"^\s*[{LIMIT_SIGNS}]=?\s*"
"""As in a laboratory's <1.0."""
_WITH_UNIT = r"^(?P<amount>.*\d)\s*(?P<unit>\pL[\pL/.]*)$"
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
LARGEST_NUMBER = 1e100
"""Beyond this, a number stands for infinity, and its square would overflow."""


def read_numbers(cells: Cells, spelling: NumberSpelling) -> Floats:
    """The number in each level, or NaN. <1.0 counts as 1, and 2 kg among grams as 2000."""
    numbers = _read_as_spelled(cells, spelling)
    unread = np.flatnonzero(np.isnan(numbers) & ~cells.empty & (cells.tags == Tag.TEXT))
    if len(unread):
        texts = pc.replace_substring_regex(cells.texts.take(unread), _LEADING_LIMIT, "")
        numbers[unread] = _read_in_any_unit(pc.utf8_trim_whitespace(texts), spelling)
    return numbers


def limit_levels(cells: Cells, values: Floats) -> Mask:
    """The levels, like <1.0, that were counted at their limit."""
    data = raw_bytes(cells.texts).tobytes()
    if data.isascii() and b"<" not in data and b">" not in data:
        return np.zeros(len(values), dtype=bool)
    return matches(cells.texts, _LEADING_LIMIT) & ~np.isnan(values)


def _read_in_any_unit(texts: Texts, spelling: NumberSpelling) -> Floats:
    numbers = _read_as_spelled(Cells.each(texts, Tag.TEXT), spelling)
    if not spelling.suffix:
        return numbers
    bare_amounts, factors = _amounts_and_factors(texts, spelling.suffix)
    amounts = _read_as_spelled(Cells.each(bare_amounts, Tag.TEXT), spelling)
    for factor in np.unique(factors[factors > 0]).tolist():
        numbers[factors == factor] = units.convert(amounts[factors == factor], factor)
    return numbers


def _amounts_and_factors(texts: Texts, base_unit: str) -> tuple[Texts, Floats]:
    """Each text without its unit, and how many of the base unit make one of that, or NaN."""
    parts = pc.extract_regex(texts, _WITH_UNIT)
    unit_of_text = pc.dictionary_encode(pc.struct_field(parts, "unit").fill_null(""))
    factors = np.array([units.ratio(unit, base_unit) for unit in unit_of_text.dictionary.to_pylist()])
    return pc.struct_field(parts, "amount").fill_null(""), factors[unit_of_text.indices.to_numpy()]


def converted_levels(cells: Cells, spelling: NumberSpelling) -> Mask:
    """The levels whose unit is another than the column's, and can be converted to it."""
    if not units.is_known(spelling.suffix):
        return np.zeros(len(cells.texts), dtype=bool)
    _, factors = _amounts_and_factors(pc.utf8_trim_whitespace(cells.texts), spelling.suffix)
    return (factors > 0) & (factors != 1)


def bare_levels(cells: Cells, values: Floats) -> Mask:
    """The levels that hold a number other than 0 with no percent sign."""
    return ~containing(cells.texts, "%") & ~matches(cells.texts, "％") & (np.abs(values) > 0)


def typical_size(values: Floats) -> float:
    sizes = np.abs(values[np.abs(values) > 0])
    return float(np.median(sizes)) if len(sizes) else 1.0


def with_bare_percentages(cells: Cells, values: Floats, typical: float) -> Floats:
    """Among percentages, a bare 5 is 5% and a bare 0.05 is too: whichever is nearer the `typical` size."""
    bare = bare_levels(cells, values)
    # Ten times the typical size lies halfway, by ratio, between the two readings.
    if not bare.any() or typical_size(values[bare]) < 10 * typical:
        return values
    values = values.copy()
    values[bare] = units.convert(values[bare], 0.01)
    return values


def _read_as_spelled(cells: Cells, spelling: NumberSpelling) -> Floats:
    numbers = np.full(len(cells.texts), np.nan)
    written = (cells.tags == Tag.TEXT) & ~cells.empty
    # Most columns hold only plain numbers, so Arrow's cast is tried before any pattern.
    plain = cells.tags == Tag.NUMBER
    if spelling.decimal == ".":
        plain |= written
    try:
        numbers[plain] = _cast(cells.texts.filter(plain))
    except pa.ArrowInvalid:
        plain &= matches(cells.texts, _PLAIN)
        numbers[plain] = _cast(cells.texts.filter(plain))
    decorated = written & ~plain
    if decorated.any():
        numbers[decorated] = _read_decorated(cells.texts.filter(decorated), spelling)
    numbers[np.abs(numbers) > LARGEST_NUMBER] = np.nan
    return numbers


def _cast(texts: Texts) -> Floats:
    return pc.cast(texts, pa.float64()).to_numpy(zero_copy_only=False)


def _digits_pattern(decimal: str, thousands_mark: str) -> str:
    """A number without its sign, currency or unit."""
    point, other_mark = re.escape(decimal), re.escape(OTHER_MARK[decimal])
    # No grouped number starts with 0, so 0.125 is never 125.
    in_thousands = rf"[1-9]\d{{0,2}}(?:{thousands_mark}\d{{3}})+"
    in_lakhs = rf"[1-9]\d?(?:{other_mark}\d\d)+{other_mark}\d{{3}}"
    whole = rf"(?:{in_thousands}|{in_lakhs}|\d+)"
    return rf"(?:{whole}(?:{point}\d*)?|{point}\d+)(?:[eE][-+]?\d+)?"


def _read_decorated(texts: Texts, spelling: NumberSpelling) -> Floats:
    """Numbers with a decimal comma, thousands marks, a currency, a unit or brackets."""
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFKC")
    texts = pc.utf8_trim_whitespace(texts)
    thousands_mark = f"[{OTHER_MARK[spelling.decimal]}'’ ]"
    digits = _digits_pattern(spelling.decimal, thousands_mark)
    unit = unicodedata.normalize("NFKC", spelling.suffix).strip()
    escaped_unit = "".join(f"\\x{{{ord(letter):x}}}" for letter in unit)
    valid = matches(texts, f"^{BEFORE_DIGITS}{digits}{AFTER_DIGITS}(?:{escaped_unit})?$")
    texts = texts.filter(valid)

    bare = pc.struct_field(pc.extract_regex(texts, f"^{BEFORE_DIGITS}(?P<digits>{digits})"), "digits")
    if spelling.thousands or matches(bare, thousands_mark).any():
        bare = pc.replace_substring_regex(bare, thousands_mark, "")
    bare = pc.replace_substring(bare, ",", ".")
    # Moving the point in the text keeps 12.3% at exactly 0.123, which dividing by 100 would not.
    is_percent = to_mask(pc.match_substring(texts, "%")) & ~matches(bare, "[eE]")
    magnitudes = _cast(replace_where(bare, is_percent, join(bare.filter(is_percent), "e-2")))

    is_negative = matches(texts, rf"^[^\d]*[{MINUS}(]|[{MINUS}]$")
    numbers = np.full(len(valid), np.nan)
    numbers[valid] = np.where(is_negative, -magnitudes, magnitudes)
    return numbers
