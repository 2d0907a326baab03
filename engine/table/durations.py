"""Lengths of time: 21:23, 26:10:00, 1h 20m, 0 days 01:02:03 and PT1H20M.

Each is some terms, like "2 days", and then perhaps a clock. Its value counts the column's smallest unit.
"""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Mask
from .cells import Cells, Tag, Texts, matches, to_mask
from .units import TIME_UNITS

_SECONDS = {unit: size for unit, (size, _) in TIME_UNITS.items()}
_AMOUNT = r"\d+(?:[.,]\d+)?"


def _term_pattern(unit: str, abbreviations: str) -> str:
    # One letter has no plural: ms is not minutes.
    names = "|".join(name if len(name) == 1 else f"{name}s?" for name in [unit, *abbreviations.split()])
    return rf"(?:(?P<{unit}>{_AMOUNT})(?P<{unit}_label> ?(?:{names})\.?)(?P<{unit}_gap>(?:,| and)? ?))?"


_TERMS = "".join(_term_pattern(unit, abbreviations) for unit, (_, abbreviations) in TIME_UNITS.items())
_CLOCK = r"(?P<plus>\+?)(?P<lead>\d+):(?:(?P<middle>[0-5]\d):)?(?P<last>[0-5]\d(?:[.,]\d+)?)"
_DURATION = re.compile(rf"(?i)^(?P<minus>-?){_TERMS}(?:{_CLOCK})?$")
_ISO = re.compile(r"^-?PT?\d")
_ISO_TO_TERMS = [(r"^(-?P[^T]*\d)M", r"\1mo"), (r"^(-?)P([^T]*)T?", r"\1\2")]
"""Before the T, an M is a month."""
_SHEET_OVERFLOW = r"^1900-01-(\d\d)"
"""A workbook gives 36 hours, in a cell that is formatted as a time of day, as noon on 1 January 1900."""
_BEYOND_A_DAY = r"^\s*(?:-\d+|2[5-9]|[3-9]\d|\d{3,}):[0-5]\d|^\s*24:(?:0[1-9]|[1-5]\d)"
_MAX_DECIMALS = 6


@dataclass(frozen=True)
class Term:
    unit: str
    singular: str
    plural: str
    """What follows the amount, such as " days"."""
    width: int = 1


@dataclass(frozen=True)
class DurationSpelling:
    terms: tuple[Term, ...] = ()
    gap: str = " "
    clock: tuple[str, ...] = ("hour", "minute", "second")
    """The units of the clock's numbers."""
    clock_width: int = 1
    """The least digits in the clock's first number."""
    skips_zeros: bool = False
    """Whether a term like "0 days", or the hours of a clock, is left out."""
    decimals: int = 0
    iso: bool = False

    @property
    def unit(self) -> str:
        """What the values count."""
        return self.clock[-1] if self.clock else self.terms[-1].unit

    def write(self, values: Floats) -> Texts:
        distinct_values, codes = np.unique(values, return_inverse=True)
        texts = ["" if np.isnan(value) else self._write_one(value) for value in distinct_values.tolist()]
        return pa.array(texts, pa.string()).take(codes)

    def _write_one(self, value: float) -> str:
        units = [*(term.unit for term in self.terms), *self.clock]
        rest = round(abs(value), self.decimals)
        amounts = []
        for unit in units[:-1]:
            amount, rest = divmod(rest, _SECONDS[unit] / _SECONDS[self.unit])
            amounts.append(amount)
        amounts.append(round(rest, self.decimals))
        sign = "-" if value < 0 else ""
        terms = list(zip(self.terms, amounts, strict=False))
        if self.skips_zeros:
            terms = [(term, amount) for term, amount in terms if amount]
        if not terms and not self.clock:
            terms = [(self.terms[-1], 0.0)]
        if self.iso:
            return sign + _iso_text(terms)
        pieces = [_term_text(term, amount) for term, amount in terms]
        if self.clock:
            pieces.append(self._clock_text(amounts[len(self.terms) :]))
        return sign + self.gap.join(pieces)

    def _clock_text(self, amounts: list[float]) -> str:
        *larger, last = amounts
        if self.skips_zeros and not self.terms and len(larger) > 1 and not larger[0]:
            del larger[0]
        lead, *middle = map(int, larger)
        last_width = len("00.") + self.decimals if self.decimals else len("00")
        numbers = [f"{lead:0{self.clock_width}}", *(f"{number:02}" for number in middle)]
        return ":".join([*numbers, f"{last:0{last_width}.{self.decimals}f}"])

    def in_sheet_terms(self, values: Floats) -> Texts:
        """As a workbook's cells are held."""
        seconds = values * _SECONDS[self.unit]
        return pc.replace_substring(DurationSpelling(decimals=_MAX_DECIMALS).write(seconds), ".000000", "")

    def sheet_format(self) -> str:
        """The Excel number format that looks most like this spelling."""
        units = self.clock if self.clock and not self.terms else DurationSpelling().clock
        lead, *others = (unit[0] for unit in units)
        fraction = ".000"[: self.decimals + 1] if self.decimals and units[-1] == "second" else ""
        return ":".join([f"[{lead * self.clock_width}]", *(letter * 2 for letter in others)]) + fraction


def _term_text(term: Term, amount: float) -> str:
    return f"{amount:0{term.width}.15g}{term.singular if amount == 1 else term.plural}"


def _iso_text(terms: list[tuple[Term, float]]) -> str:
    days, time = "", ""
    for term, amount in terms:
        text = f"{amount:.15g}{term.unit[0].upper()}"
        if _SECONDS[term.unit] >= _SECONDS["day"]:
            days += text
        else:
            time += text
    return f"P{days}T{time}" if time else f"P{days}"


def _match(text: str) -> re.Match[str] | None:
    text = text.strip()
    if _ISO.match(text):
        for pattern, replacement in _ISO_TO_TERMS:
            text = re.sub(pattern, replacement, text)
    return _DURATION.match(text) if text.strip("-") else None


def looks_like_duration(text: str) -> bool:
    return _match(text) is not None


def cannot_be_anything_else(cells: Cells, sample: list[str]) -> bool:
    """Whether some cell is neither a time of day nor, like "3 days", a number with a unit."""
    if (cells.tags == Tag.DURATION).any() or matches(cells.texts, _BEYOND_A_DAY).any():
        return True
    if (cells.tags == Tag.TIME).any():
        return bool(matches(cells.texts, _SHEET_OVERFLOW).any())
    for match in filter(None, map(_match, sample)):
        part_count = sum(1 for part in (*TIME_UNITS, "lead") if match[part])
        is_lap_time = match["last"] and not match["middle"] and not match["last"].isdigit()
        if part_count > 1 or is_lap_time:
            return True
    return any(_ISO.match(text.strip()) for text in sample)


def find_spelling(sample: list[str], counts_hours: bool) -> DurationSpelling:
    """`counts_hours` says that 21:23 is hours and minutes, where the texts do not show it."""
    parsed = list(filter(None, map(_match, sample)))
    clocks = [match for match in parsed if match["lead"]]
    terms = tuple(_usual_term(unit, parsed) for unit in TIME_UNITS if any(match[unit] for match in parsed))
    if not terms and not clocks:
        return DurationSpelling()
    clock: tuple[str, ...] = ()
    if any(match["middle"] for match in clocks):
        clock = ("hour", "minute", "second")
    elif clocks:
        clock = ("hour", "minute") if counts_hours or terms else ("minute", "second")
    if clock:
        terms = tuple(term for term in terms if _SECONDS[term.unit] > _SECONDS[clock[0]])
    gaps = Counter(match[f"{term.unit}_gap"] for match in parsed for term in terms if match[term.unit])
    del gaps[""]
    smallest_amounts = [match["last" if clock else terms[-1].unit] or "" for match in parsed]
    decimals = max(len(amount.replace(",", ".").partition(".")[2]) for amount in smallest_amounts)
    lacks_a_term = any(not match[term.unit] for match in parsed for term in terms)
    return DurationSpelling(
        terms=terms,
        gap=gaps.most_common(1)[0][0] if gaps else "",
        clock=clock,
        clock_width=min([2, *(len(match["lead"]) for match in clocks)]) if clocks else 1,
        skips_zeros=lacks_a_term or any(not match["middle"] for match in clocks),
        decimals=min(decimals, _MAX_DECIMALS),
        iso=any(_ISO.match(text.strip()) for text in sample),
    )


def _usual_term(unit: str, parsed: list[re.Match[str]]) -> Term:
    written = [(match[unit], match[f"{unit}_label"]) for match in parsed if match[unit]]
    singulars = Counter(label for amount, label in written if amount == "1")
    plurals = Counter(label for amount, label in written if amount != "1")
    return Term(
        unit,
        singular=(singulars or plurals).most_common(1)[0][0],
        plural=(plurals or singulars).most_common(1)[0][0],
        width=2 if any(re.match(r"0\d", amount) for amount, _ in written) else 1,
    )


def read_durations(cells: Cells, spelling: DurationSpelling) -> Floats:
    """The duration in each level, in the spelling's unit, or NaN."""
    texts = pc.utf8_trim_whitespace(cells.texts)
    for pattern, replacement in [*_ISO_TO_TERMS, (_SHEET_OVERFLOW, r"\1 days")]:
        texts = pc.replace_substring_regex(texts, pattern, replacement)
    is_read = matches(texts, _DURATION.pattern) & matches(texts, r"\d")
    texts = texts.filter(is_read)
    # Each group makes the search slower, and most columns are clocks alone.
    has_terms = matches(texts, r"\pL").any()
    parts = pc.extract_regex(texts, _DURATION.pattern if has_terms else f"^(?P<minus>-?){_CLOCK}$")

    def has(group: str) -> Mask:
        return to_mask(pc.not_equal(pc.struct_field(parts, group), ""))

    def amounts(group: str) -> Floats:
        digits = pc.replace_substring(pc.struct_field(parts, group), ",", ".")
        return pc.cast(pc.ascii_lpad(digits, 1, "0"), pa.float64()).to_numpy()

    in_terms = sum(amounts(unit) * size for unit, size in _SECONDS.items()) if has_terms else 0.0
    with_three_numbers = amounts("lead") * 3600 + amounts("middle") * 60 + amounts("last")
    last_unit = "minute" if spelling.clock == ("hour", "minute") else "second"
    with_two_numbers = (amounts("lead") * 60 + amounts("last")) * _SECONDS[last_unit]
    on_clock = np.where(has("middle"), with_three_numbers, with_two_numbers)
    signs = np.where(has("minus"), -1, 1)
    # pandas writes minus one hour as "-1 days +23:00:00".
    seconds = signs * in_terms + np.where(has("plus"), 1, signs) * on_clock
    values = np.full(len(is_read), np.nan)
    values[is_read] = np.round(seconds / _SECONDS[spelling.unit], _MAX_DECIMALS)
    return values
