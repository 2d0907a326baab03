"""Numbers as people write them: reading them, and writing new ones the same way."""

import re
import unicodedata
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats
from .cells import (
    Cells,
    Tag,
    Texts,
    containing,
    flags,
    join,
    matches,
    number_texts,
    replace_where,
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
_PLAIN = r"^[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?$"
_EITHER_MARK = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_VALUES_FOR_A_UNIT = 20
_LARGEST = 1e100
"""Beyond this, a number stands for infinity, and its square would overflow."""


@dataclass(frozen=True)
class NumberSpelling:
    decimal: str = "."
    thousands: str = ""
    prefix: str = ""
    suffix: str = ""
    negative: str = "-{}"
    least_decimals: int = 0

    @property
    def percent(self) -> bool:
        return "%" in self.suffix

    def write(self, numbers: Floats) -> Texts:
        shown = np.round(numbers * 100, 10) if self.percent else numbers + 0.0
        dressed = self.prefix or self.suffix or self.thousands or self.negative != "-{}"
        texts = number_texts(np.abs(shown) if dressed else shown)
        # Taking a text apart is slow, and most need neither padding nor thousands marks.
        apart = np.abs(shown) >= 1000 if self.thousands else np.zeros(len(shown), dtype=bool)
        if self.least_decimals:
            apart |= np.round(shown, self.least_decimals - 1) == shown
        apart &= ~containing(texts, "e")
        texts = replace_where(texts, apart, self._grouped_and_padded(texts.filter(apart)))
        if self.decimal != ".":
            texts = pc.replace_substring(texts, ".", self.decimal)
        if not dressed:
            return texts
        texts = join(self.prefix, pc.replace_substring(texts, "_", self.thousands), self.suffix)
        opening, closing = self.negative.split("{}")
        return replace_where(texts, shown < 0, join(opening, texts.filter(shown < 0), closing))

    def _grouped_and_padded(self, texts: Texts) -> Texts:
        """With "_" between the thousands."""
        split = pc.split_pattern(join(texts, "."), ".")
        whole, fraction = pc.list_element(split, 0), pc.list_element(split, 1)
        if self.thousands:
            backwards = pc.replace_substring_regex(pc.ascii_reverse(whole), r"(\d{3})", r"\1_")
            whole = pc.ascii_reverse(pc.ascii_rtrim(backwards, "_"))
        return pc.ascii_rtrim(join(whole, ".", pc.ascii_rpad(fraction, self.least_decimals, "0")), ".")

    def sheet_format(self) -> str:
        """The Excel number format that looks like this spelling."""
        if not (self.thousands or self.prefix or self.suffix or self.least_decimals or "(" in self.negative):
            return "General"
        digits = ("#,##0" if self.thousands else "0") + ("." + "0" * self.least_decimals).rstrip(".")
        if not (self.least_decimals or self.thousands or self.percent):
            digits = "General"
        suffix = "%" if self.percent else _literal(self.suffix)
        look = _literal(self.prefix) + digits + suffix
        return f"{look};({look})" if "(" in self.negative else look


def _literal(text: str) -> str:
    return '"' + text.replace('"', "") + '"' if text else ""


def looks_numeric(text: str) -> bool:
    found = _SHAPE.fullmatch(text.strip())
    return found is not None and not found["unit"]


def decimal_votes(sample: list[str]) -> Counter[str]:
    """Counts the texts that prove "." or "," to be the decimal mark, and ("?") those like 1,234."""
    votes: Counter[str] = Counter()
    for text in sample:
        if ("," in text or "." in text) and (found := _SHAPE.fullmatch(text.strip())):
            digits = found["digits"]
            mark = digits[max(digits.rfind("."), digits.rfind(","))]
            if _EITHER_MARK.fullmatch(digits):
                votes["?"] += 1
            elif digits.count(mark) == 1 and mark in ".,":
                votes[mark] += 1
            elif mark in ".," and re.fullmatch(r"\d{1,3}([.,]\d{2,3})*[.,]\d{3}", digits):
                votes["," if mark == "." else "."] += 1
    return votes


def find_spelling(sample: list[str], decimal: str) -> NumberSpelling:
    shapes = [found for text in sample if (found := _SHAPE.fullmatch(text.strip()))]
    if not shapes:
        return NumberSpelling(decimal)
    signs = re.compile(f"[{_MINUS}+()]")
    prefix, suffix, unit = Counter(
        (signs.sub("", found["before"]), signs.sub("", found["after"]), found["unit"]) for found in shapes
    ).most_common(1)[0][0]
    # "12 kg" is a measurement, but a handful of values like "36 months" are better left as categories.
    if len({found["digits"] for found in shapes}) >= _VALUES_FOR_A_UNIT and (suffix or len(unit) > 1):
        suffix += unit
    marks = Counter(
        mark for found in shapes for mark in re.findall(r"\D", found["digits"]) if mark != decimal
    )
    negatives = Counter(
        "".join(signs.findall(found["before"])) + "{}" + "".join(signs.findall(found["after"]))
        for found in shapes
        if re.search(f"[{_MINUS}(]", found["before"] + found["after"])
    )
    decimals = [len(found["digits"].partition(decimal)[2]) for found in shapes if not found["power"]]
    return NumberSpelling(
        decimal=decimal,
        thousands=marks.most_common(1)[0][0] if marks else "",
        prefix=prefix if prefix.strip() else "",
        suffix=suffix if suffix.strip() else "",
        negative=negatives.most_common(1)[0][0] if negatives else "-{}",
        least_decimals=min(decimals, default=0),
    )


def read_numbers(cells: Cells, spelling: NumberSpelling) -> Floats:
    """The number in each level, or NaN."""
    numbers = np.full(len(cells.texts), np.nan)
    written = (cells.tags == Tag.TEXT) & ~cells.empty
    plain = (cells.tags == Tag.NUMBER) | (written if spelling.decimal == "." else False)
    try:
        numbers[plain] = _cast(cells.texts.filter(plain))
    except pa.ArrowInvalid:
        plain &= matches(cells.texts, _PLAIN)
        numbers[plain] = _cast(cells.texts.filter(plain))
    if (dressed := written & ~plain).any():
        numbers[dressed] = _read_dressed(cells.texts.filter(dressed), spelling)
    numbers[np.abs(numbers) > _LARGEST] = np.nan
    return numbers


def _cast(texts: Texts) -> Floats:
    return pc.cast(texts, pa.float64()).to_numpy(zero_copy_only=False)


def _read_dressed(texts: Texts, spelling: NumberSpelling) -> Floats:
    if not pc.all(pc.string_is_ascii(texts)).as_py():
        texts = pc.utf8_normalize(texts, "NFKC")
    texts = pc.utf8_trim_whitespace(texts)
    mark, other = (r"\.", ",") if spelling.decimal == "." else (",", ".")
    whole = rf"(?:\d{{1,3}}(?:[{other}'’ ]\d{{3}})+|\d{{1,2}}(?:,\d\d)+,\d{{3}}|\d+)"
    digits = rf"(?:{whole}(?:{mark}\d*)?|{mark}\d+)(?:[eE][-+]?\d+)?"
    unit = "".join(
        f"\\x{{{ord(letter):x}}}" for letter in unicodedata.normalize("NFKC", spelling.suffix).strip()
    )
    valid = matches(texts, f"^{_BEFORE}{digits}{_AFTER}(?:{unit})?$")
    texts = texts.filter(valid)
    bare = pc.struct_field(pc.extract_regex(texts, f"^{_BEFORE}(?P<digits>{digits})"), "digits")
    if spelling.thousands or matches(bare, f"[{other}'’ ]").any():
        bare = pc.replace_substring_regex(bare, f"[{other}'’ ]", "")
    bare = pc.replace_substring(bare, ",", ".")
    # Moving the point in the text keeps 12.3% at exactly 0.123, which dividing by 100 would not.
    shares = flags(pc.match_substring(texts, "%")) & ~matches(bare, "[eE]")
    sizes = _cast(replace_where(bare, shares, join(bare.filter(shares), "e-2")))
    negative = matches(texts, rf"^[^\d]*[{_MINUS}(]|[{_MINUS}]$")
    numbers = np.full(len(valid), np.nan)
    numbers[valid] = np.where(negative, -sizes, sizes)
    return numbers
