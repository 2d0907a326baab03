"""Numbers as people write them: reading them, and writing new ones the same way."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints, Mask
from . import units
from .cells import (
    Cells,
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

_SPACES = " \u00a0\u202f\u2009"
_MINUS = "-−–"
_CURRENCY = (
    "(?:US|R|A|C|AU|CA|NZ|HK)?[$€£¥₹₩₽₺₪₫฿₦₱]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL"
    r"|kr\.?|zł|Kč|Rs\.?"
)
_BEFORE = f"(?:[{_MINUS}+({_SPACES}]|{_CURRENCY})*"
_AFTER = f"(?:[{_MINUS}%){_SPACES}]|{_CURRENCY})*"
_SHAPE = re.compile(
    f"(?P<before>{_BEFORE})(?P<digits>[.,]?\\d(?:[\\d.,'’{_SPACES}]*\\d)?\\.?)"
    f"(?P<power>[eE][-+]?\\d+)?(?P<after>{_AFTER})(?P<unit>[^\\d]{{0,10}})"
)
_LIMITS = "<>≤≥⩽⩾＜＞"
_LIMIT_SIGN = rf"^\s*[{_LIMITS}]=?\s*"
"""As in a laboratory's <1.0."""
_WITH_UNIT = r"^(?P<amount>.*\d)\s*(?P<unit>\pL[\pL/.]*)$"
_NAME = re.compile(r"[A-Z][a-z]+\.? [A-Z]")
"""Two words with capitals, as in 12 High St, are no unit."""
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_BARE_LINES = re.compile(r"(?:-?\d++(?:\.\d++)?+\n)*+")
_BARE_WITH_EITHER_MARK = re.compile(r"\n-?[1-9]\d{0,2}+\.\d{3}(?=\n)")
_SIGNS = re.compile(f"[{_MINUS}+()]")
_EITHER_MARK = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
"""Like 1,234, where the mark may stand for decimals or for thousands."""
_GROUPED = re.compile(r"\d{1,3}([.,]\d{2,3})*[.,]\d{3}")
"""Like 1,234,567, or 12,34,567 as written in India."""
_OTHER_MARK = {".": ",", ",": "."}
_PLAIN_NEGATIVE = "-{}"
_PERCENT_DECIMALS = 10
"""Rounding to this many removes the error of multiplying by 100."""
_VALUES_FOR_A_UNIT = 20
"""With this many values, "12 kg" is a measurement. A handful like "36 months" are better left as categories."""
_VALUES_FOR_A_KNOWN_UNIT = 6
_TEXTS_SAMPLED = 500
"""This many texts show whether a column has currencies, and how each is written."""
_LARGEST = 1e100
"""Beyond this, a number stands for infinity, and its square would overflow."""


@dataclass(frozen=True)
class NumberSpelling:
    decimal: str = "."
    thousands: str = ""
    prefix: str = ""
    suffix: str = ""
    negative: str = _PLAIN_NEGATIVE
    """What stands around a negative number, such as "({})"."""
    least_decimals: int = 0

    @property
    def percent(self) -> bool:
        return "%" in self.suffix

    @property
    def _decorated(self) -> bool:
        return bool(self.prefix or self.suffix or self.thousands) or self.negative != _PLAIN_NEGATIVE

    def write(self, numbers: Floats) -> Texts:
        # Adding 0.0 turns -0.0 into 0.0.
        shown = np.round(numbers * 100, _PERCENT_DECIMALS) if self.percent else numbers + 0.0
        if not self._decorated:
            return self._digits(shown)
        digits = pc.replace_substring(self._digits(np.abs(shown)), "_", self.thousands)
        texts = join(self.prefix, digits, self.suffix)
        opening, closing = self.negative.split("{}")
        is_negative = shown < 0
        return replace_where(texts, is_negative, join(opening, texts.filter(is_negative), closing))

    def _digits(self, numbers: Floats) -> Texts:
        """With the decimal mark, and with "_" between the thousands."""
        texts = number_texts(numbers)
        # Taking a text apart is slow, and most need neither padding nor thousands marks.
        needs_work = np.zeros(len(numbers), dtype=bool)
        if self.thousands:
            needs_work |= np.abs(numbers) >= 1000
        if self.least_decimals:
            needs_work |= np.round(numbers, self.least_decimals - 1) == numbers
        needs_work &= ~containing(texts, "e")
        if needs_work.any():
            texts = replace_where(texts, needs_work, self._grouped_and_padded(texts.filter(needs_work)))
        if self.decimal != ".":
            texts = pc.replace_substring(texts, ".", self.decimal)
        return texts

    def _grouped_and_padded(self, texts: Texts) -> Texts:
        # The added point gives whole numbers an empty fraction.
        parts = pc.split_pattern(join(texts, "."), ".")
        whole, fraction = pc.list_element(parts, 0), pc.list_element(parts, 1)
        if self.thousands:
            backwards = pc.replace_substring_regex(pc.ascii_reverse(whole), r"(\d{3})", r"\1_")
            whole = pc.ascii_reverse(pc.ascii_rtrim(backwards, "_"))
        fraction = pc.ascii_rpad(fraction, self.least_decimals, "0")
        return pc.ascii_rtrim(join(whole, ".", fraction), ".")

    def sheet_format(self) -> str:
        """The Excel number format that looks like this spelling."""
        if self.least_decimals or self.thousands or self.percent:
            digits = "#,##0" if self.thousands else "0"
        else:
            digits = "General"
        if self.least_decimals:
            digits += "." + "0" * self.least_decimals
        suffix = "%" if self.percent else _literal(self.suffix)
        positive = _literal(self.prefix) + digits + suffix
        return f"{positive};({positive})" if "(" in self.negative else positive


def _literal(text: str) -> str:
    """The text as a fixed part of an Excel number format."""
    return '"' + text.replace('"', "") + '"' if text else ""


def looks_numeric(text: str) -> bool:
    shape = _SHAPE.fullmatch(text.strip())
    return shape is not None and not shape["unit"]


def _shape_of(text: str) -> re.Match[str] | None:
    return _SHAPE.fullmatch(text.strip().lstrip(_LIMITS + "= "))


def are_bare(sample: list[str]) -> bool:
    """Whether all have nothing but a minus, digits and a point, as most columns do. That is quick to see."""
    lines = "\n".join([*sample, ""])
    return lines.count("\n") == len(sample) and _BARE_LINES.fullmatch(lines) is not None


def decimal_votes(sample: list[str]) -> Counter[str]:
    """Counts the texts that prove "." or "," to be the decimal mark, and ("?") those like 1,234."""
    if are_bare(sample):
        lines = "\n".join(["", *sample, ""])
        vague = len(_BARE_WITH_EITHER_MARK.findall(lines))
        return +Counter({"?": vague, ".": lines.count(".") - vague})
    votes = (_decimal_vote(text) for text in sample if "," in text or "." in text)
    return Counter(vote for vote in votes if vote)


def _decimal_vote(text: str) -> str | None:
    shape = _shape_of(text)
    if shape is None:
        return None
    digits = shape["digits"]
    marks = re.findall("[.,]", digits)
    if not marks:
        return None
    if _EITHER_MARK.fullmatch(digits):
        return "?"
    last_mark = marks[-1]
    if marks.count(last_mark) == 1:
        return last_mark
    if _GROUPED.fullmatch(digits):
        return _OTHER_MARK[last_mark]
    return None


def find_spelling(sample: list[str], decimal: str) -> NumberSpelling:
    """The commonest way in which these texts write a number."""
    if decimal == "." and are_bare(sample):
        return NumberSpelling(least_decimals=min([len(text.partition(".")[2]) for text in sample], default=0))
    shapes = list(filter(None, map(_shape_of, sample)))
    if not shapes:
        return NumberSpelling(decimal)
    prefix, suffix = _usual_affixes(shapes)
    decimals = [len(shape["digits"].partition(decimal)[2]) for shape in shapes if not shape["power"]]
    return NumberSpelling(
        decimal=decimal,
        thousands=_usual_thousands_mark(shapes, decimal),
        prefix=prefix if prefix.strip() else "",
        suffix=suffix if suffix.strip() else "",
        negative=_usual_negative(shapes),
        least_decimals=min(decimals, default=0),
    )


def _usual_affixes(shapes: list[re.Match[str]]) -> tuple[str, str]:
    """What stands before and after the digits, signs apart."""
    affixes = Counter(
        (_SIGNS.sub("", shape["before"]), _SIGNS.sub("", shape["after"]), shape["unit"]) for shape in shapes
    )
    prefix, suffix, unit = affixes.most_common(1)[0][0]
    value_count = len({shape["digits"] for shape in shapes})
    is_known_unit = units.is_known(unit) and value_count >= _VALUES_FOR_A_KNOWN_UNIT
    # Any other letter straight after the digits, as in 12B, is not taken for a unit.
    may_be_unit = bool(suffix or len(unit) > 1) and value_count >= _VALUES_FOR_A_UNIT
    if is_known_unit or (may_be_unit and not _NAME.search(unit)):
        suffix += unit
    return prefix, suffix


def _usual_thousands_mark(shapes: list[re.Match[str]], decimal: str) -> str:
    marks = Counter(mark for shape in shapes for mark in re.findall(r"\D", shape["digits"]))
    del marks[decimal]
    return marks.most_common(1)[0][0] if marks else ""


def _usual_negative(shapes: list[re.Match[str]]) -> str:
    templates: Counter[str] = Counter()
    for shape in shapes:
        if re.search(f"[{_MINUS}(]", shape["before"] + shape["after"]):
            opening = "".join(_SIGNS.findall(shape["before"]))
            closing = "".join(_SIGNS.findall(shape["after"]))
            templates[opening + "{}" + closing] += 1
    return templates.most_common(1)[0][0] if templates else _PLAIN_NEGATIVE


def currency_spellings(texts: Texts, spelling: NumberSpelling) -> tuple[list[NumberSpelling], Ints]:
    """A spelling for each currency in a column of numbers, and the index of each text's."""
    if not spelling.prefix and not spelling.suffix and not _shows_a_currency(texts[:_TEXTS_SAMPLED]):
        return [spelling], np.zeros(len(texts), dtype=np.int8)
    extracted = pc.extract_regex(texts, f"(?P<currency>{_CURRENCY})")
    encoded = pc.dictionary_encode(pc.struct_field(extracted, "currency").fill_null(""))
    indices: Ints = encoded.indices.to_numpy()
    is_number = matches(texts, r"\d")
    if len(np.unique(indices[is_number])) < 2:
        return [spelling], np.zeros(len(texts), dtype=np.int8)
    samples = (np.flatnonzero(indices == index)[:_TEXTS_SAMPLED] for index in range(len(encoded.dictionary)))
    return [find_spelling(texts.take(sample).to_pylist(), spelling.decimal) for sample in samples], indices


def _shows_a_currency(texts: Texts) -> bool:
    """The pattern is slow to set up, and most columns have nothing that it could match."""
    has_other_characters = raw_bytes(texts).tobytes().translate(None, b"0123456789.,-")
    return bool(has_other_characters and matches(texts, _CURRENCY).any())


def read_numbers(cells: Cells, spelling: NumberSpelling) -> Floats:
    """The number in each level, or NaN. <1.0 counts as 1, and 2 kg among grams as 2000."""
    numbers = _read_as_spelled(cells, spelling)
    unread = np.flatnonzero(np.isnan(numbers) & ~cells.empty & (cells.tags == Tag.TEXT))
    if len(unread):
        texts = pc.replace_substring_regex(cells.texts.take(unread), _LIMIT_SIGN, "")
        numbers[unread] = _read_in_any_unit(pc.utf8_trim_whitespace(texts), spelling)
    return numbers


def limit_levels(cells: Cells, values: Floats) -> Mask:
    """The levels, like <1.0, that were counted at their limit."""
    data = raw_bytes(cells.texts).tobytes()
    if data.isascii() and b"<" not in data and b">" not in data:
        return np.zeros(len(values), dtype=bool)
    return matches(cells.texts, _LIMIT_SIGN) & ~np.isnan(values)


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
    numbers[np.abs(numbers) > _LARGEST] = np.nan
    return numbers


def _cast(texts: Texts) -> Floats:
    return pc.cast(texts, pa.float64()).to_numpy(zero_copy_only=False)


def _digits_pattern(decimal: str, thousands_mark: str) -> str:
    """A number without its sign, currency or unit."""
    point, other_mark = re.escape(decimal), re.escape(_OTHER_MARK[decimal])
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
    thousands_mark = f"[{_OTHER_MARK[spelling.decimal]}'’ ]"
    digits = _digits_pattern(spelling.decimal, thousands_mark)
    unit = unicodedata.normalize("NFKC", spelling.suffix).strip()
    escaped_unit = "".join(f"\\x{{{ord(letter):x}}}" for letter in unit)
    valid = matches(texts, f"^{_BEFORE}{digits}{_AFTER}(?:{escaped_unit})?$")
    texts = texts.filter(valid)

    bare = pc.struct_field(pc.extract_regex(texts, f"^{_BEFORE}(?P<digits>{digits})"), "digits")
    if spelling.thousands or matches(bare, thousands_mark).any():
        bare = pc.replace_substring_regex(bare, thousands_mark, "")
    bare = pc.replace_substring(bare, ",", ".")
    # Moving the point in the text keeps 12.3% at exactly 0.123, which dividing by 100 would not.
    is_percent = to_mask(pc.match_substring(texts, "%")) & ~matches(bare, "[eE]")
    magnitudes = _cast(replace_where(bare, is_percent, join(bare.filter(is_percent), "e-2")))

    is_negative = matches(texts, rf"^[^\d]*[{_MINUS}(]|[{_MINUS}]$")
    numbers = np.full(len(valid), np.nan)
    numbers[valid] = np.where(is_negative, -magnitudes, magnitudes)
    return numbers
