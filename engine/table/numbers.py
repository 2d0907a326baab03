"""Numbers as people write them: finding their spelling, and writing new ones the same way."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from ..arrays import Floats, Ints
from . import units
from .cells import (
    Texts,
    containing,
    join,
    matches,
    number_texts,
    raw_bytes,
    replace_where,
)

_SPACES = " \u00a0\u202f\u2009"
MINUS = "-−–"
_CURRENCY = (
    "(?:US|R|A|C|AU|CA|NZ|HK)?[$€£¥₹₩₽₺₪₫฿₦₱]|USD|EUR|GBP|CHF|JPY|CNY|INR|CAD|AUD|SEK|NOK|DKK|PLN|BRL"
    r"|kr\.?|zł|Kč|Rs\.?"
)
BEFORE_DIGITS = f"(?:[{MINUS}+({_SPACES}]|{_CURRENCY})*"
AFTER_DIGITS = f"(?:[{MINUS}%){_SPACES}]|{_CURRENCY})*"
_SHAPE = re.compile(
    f"(?P<before>{BEFORE_DIGITS})(?P<digits>[.,]?\\d(?:[\\d.,'’{_SPACES}]*\\d)?\\.?)"
    f"(?P<power>[eE][-+]?\\d+)?(?P<after>{AFTER_DIGITS})(?P<unit>[^\\d]{{0,10}})"
)
LIMIT_SIGNS = "<>≤≥⩽⩾＜＞"
_NAME = re.compile(r"[A-Z][a-z]+\.? [A-Z]")
"""Two words with capitals, as in 12 High St, are no unit."""
_BARE_LINES = re.compile(r"(?:-?\d++(?:\.\d++)?+\n)*+")
_BARE_WITH_EITHER_MARK = re.compile(r"\n-?[1-9]\d{0,2}+\.\d{3}(?=\n)")
_SIGNS = re.compile(f"[{MINUS}+()]")
_EITHER_MARK = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
"""Like 1,234, where the mark may stand for decimals or for thousands."""
_GROUPED = re.compile(r"\d{1,3}([.,]\d{2,3})*[.,]\d{3}")
"""Like 1,234,567, or 12,34,567 as written in India."""
OTHER_MARK = {".": ",", ",": "."}
_PLAIN_NEGATIVE = "-{}"
_PERCENT_DECIMALS = 10
"""Rounding to this many removes the error of multiplying by 100."""
_VALUES_FOR_A_UNIT = 20
"""With this many values, "12 kg" is a measurement. A handful like "36 months" are better left as categories."""
_VALUES_FOR_A_KNOWN_UNIT = 6
_TEXTS_SAMPLED = 500
"""This many texts show whether a column has currencies, and how each is written."""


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
    return _SHAPE.fullmatch(text.strip().lstrip(LIMIT_SIGNS + "= "))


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
        return OTHER_MARK[last_mark]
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
        if re.search(f"[{MINUS}(]", shape["before"] + shape["after"]):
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
