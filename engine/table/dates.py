"""Dates as people write them. Their numeric value is days since 1970, on the clock as written."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints, batches
from .cells import Cells, Tag, Texts, to_mask

SECONDS_A_DAY = 86_400
ISO_DATE = "%Y-%m-%d"
ISO_MOMENT = "%Y-%m-%d %H:%M:%S"
COMPACT = "%Y%m%d"

_MONTH = r"(?P<month>(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*)"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_NUMERIC = re.compile(rf"(?P<one>\d\d?)(?P<gap>[-/.]|\. )(?P<two>\d\d?)(?P=gap){_YEAR}")
_DATE_SHAPES = [
    (re.compile(r"\d{4}(?P<gap>[-/.])\d\d?(?P=gap)\d\d?"), "%Y{gap}%m{gap}%d"),
    (_NUMERIC, "{first}{gap}{second}{gap}{year}"),
    (re.compile(rf"\d\d?(?P<gap>[-/ ]?){_MONTH}(?P<end>,? |[-/]?){_YEAR}"), "%d{gap}{month}{end}{year}"),
    (re.compile(rf"{_MONTH}(?P<gap>[- ])\d\d?(?P<end>,? |-){_YEAR}"), "{month}{gap}%d{end}{year}"),
    (re.compile(rf"{_MONTH}(?P<gap>[- ]){_YEAR}"), "{month}{gap}{year}"),
    (re.compile(r"(19|20)\d\d-(0[1-9]|1[0-2])"), "%Y-%m"),
    (re.compile(r"\d{4}年\d\d?月\d\d?日"), "%Y年%m月%d日"),
    (re.compile(""), ""),  # A time of day with no date.
]
"""Each shape of a date, with a template for its strptime pattern."""
_ZONE = r"(?P<zone>Z| ?UTC| ?[-+]\d\d:?\d\d)?"
_CLOCK = re.compile(
    rf"(?P<gap>^|,? |T)\d\d?:\d\d(?P<seconds>:\d\d(?P<fraction>\.\d+)?)?(?P<half> ?[AaPp][Mm])?{_ZONE}$"
)
_MIN_LENGTH = len("8:05")
_MAX_LENGTH = 40
"""Longer texts are not tried as dates."""
_MONTHS = 12
_MICROSECOND_DECIMALS = 6
"""What strftime writes."""
_UNREAD_SAMPLED = 300
"""About this many of the texts that a pattern could not read are searched for another pattern."""
_BATCH_SIZE = 10_000
"""How many dates pandas reads or writes in one call."""
_SHEET_CODES = {
    "Y": "yyyy", "y": "yy", "m": "mm", "d": "dd", "b": "mmm", "B": "mmmm",
    "H": "hh", "I": "h", "M": "mm", "S": "ss", "f": "000", "p": "AM/PM",
}  # fmt: skip
"""Excel's code for each strptime directive."""


@dataclass(frozen=True)
class DateSpelling:
    pattern: str = ISO_DATE
    padded: bool = True
    """Days and months have a leading zero."""
    capitals: bool = False
    """Months are written like JAN."""
    second_decimals: int = _MICROSECOND_DECIMALS
    """Where the pattern has fractions of a second."""

    @property
    def zoned(self) -> bool:
        return bool(re.search(r"(Z|UTC|[-+]\d\d:?\d\d)$", self.pattern))

    @property
    def timeless(self) -> bool:
        return "%M" not in self.pattern

    @property
    def dayless(self) -> bool:
        return "%y" not in self.pattern.lower()

    def write(self, days: Floats) -> Texts:
        import pandas as pd

        distinct_days, codes = np.unique(days, return_inverse=True)
        decimals = self.second_decimals if "%f" in self.pattern else 0
        seconds = np.round(distinct_days * SECONDS_A_DAY, decimals)
        moments = np.round(seconds * 10**_MICROSECOND_DECIMALS).astype("datetime64[us]")
        written: list[str] = []
        for batch in batches(len(moments), _BATCH_SIZE):
            written += pd.DatetimeIndex(moments[batch]).strftime(self.pattern).tolist()
        texts = pa.array(written, pa.string())
        if decimals:
            texts = pc.replace_substring_regex(texts, rf"(:\d\d\.\d{{{decimals}}})\d*", r"\1")
        if not self.padded:
            texts = pc.replace_substring_regex(texts, r"(^|[-/. ])0(\d[^\d])", r"\1\2")
            # Matches cannot overlap, so in 01/02/2024 the second zero is still there.
            texts = pc.replace_substring_regex(texts, r"^(\d\d?[-/.])0(\d[^\d])", r"\1\2")
        if self.capitals:
            texts = pc.utf8_upper(texts)
        return texts.take(codes)

    def sheet_format(self) -> str:
        """The Excel number format that looks like this spelling."""
        codes = _SHEET_CODES if self.padded else _SHEET_CODES | {"m": "m", "d": "d"}

        def translate(match: re.Match[str]) -> str:
            """A directive becomes its code, and any other character is escaped."""
            return codes.get(match["directive"]) or "\\" + match[0]

        return re.sub(r"%(?P<directive>.)|[^-:. ,]", translate, self.pattern)


def pattern_of(text: str, day_first: bool) -> str | None:
    """The strptime pattern that this text has the shape of."""
    text = text.strip()
    if not _MIN_LENGTH <= len(text) <= _MAX_LENGTH:
        return None
    clock = _CLOCK.search(text)
    if clock is None:
        return _date_pattern(text, day_first)
    date_pattern = _date_pattern(text[: clock.start()], day_first)
    if date_pattern is None:
        return None
    return date_pattern + _clock_pattern(clock)


def _date_pattern(text: str, day_first: bool) -> str | None:
    for shape, template in _DATE_SHAPES:
        if match := shape.fullmatch(text):
            parts = match.groupdict()
            parts["year"] = "%Y" if len(parts.get("year", "")) == len("2024") else "%y"
            parts["month"] = "%b" if len(parts.get("month", "")) == len("Jan") else "%B"
            parts["first"], parts["second"] = ("%d", "%m") if day_first else ("%m", "%d")
            return template.format(**parts)
    return None


def _clock_pattern(clock: re.Match[str]) -> str:
    pattern = "%I:%M" if clock["half"] else "%H:%M"
    if clock["seconds"]:
        pattern += ":%S"
    if clock["fraction"]:
        pattern += ".%f"
    if clock["half"]:
        pattern += " %p" if clock["half"].startswith(" ") else "%p"
    return clock["gap"] + pattern + (clock["zone"] or "")


def order_votes(cells: Cells) -> Counter[str]:
    """Counts the levels that prove "day" or "month" to come first, and ("?") those that could be either."""
    texts = cells.texts.filter(cells.tags == Tag.TEXT)
    parts = pc.extract_regex(texts, r"^\s*(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?\d\d").drop_null()
    first: Ints = pc.cast(pc.struct_field(parts, "first"), pa.int8()).to_numpy()
    second: Ints = pc.cast(pc.struct_field(parts, "second"), pa.int8()).to_numpy()
    first_may_be_month = first <= _MONTHS
    second_may_be_month = second <= _MONTHS
    voters = {
        "day": second_may_be_month & ~first_may_be_month,
        "month": first_may_be_month & ~second_may_be_month,
        "?": first_may_be_month & second_may_be_month & (first != second),
    }
    return Counter({order: int(levels.sum()) for order, levels in voters.items() if levels.any()})


def find_spelling(sample: list[str], day_first: bool) -> DateSpelling | None:
    """The commonest spelling among these texts, or None if none is a date."""
    patterns = Counter(pattern_of(text, day_first) for text in sample)
    del patterns[None]
    if not patterns:
        return None
    pattern = patterns.most_common(1)[0][0] or ISO_DATE
    with_full_month = pattern.replace("%b", "%B")
    if pattern == ISO_DATE and ISO_MOMENT in patterns:
        pattern = ISO_MOMENT  # A workbook gives midnight as a bare date.
    elif with_full_month in patterns:
        pattern = with_full_month  # "May" is both a short and a full name.
    has_single_digit = any(re.search(r"(^|[-/. ])\d[-/. ,]", text) for text in sample)
    names_month = "%b" in pattern.lower()
    capitals = names_month and all(text == text.upper() for text in sample)
    fractions = re.findall(r":\d\d\.(\d+)", " ".join(sample))
    second_decimals = min(max(map(len, fractions), default=_MICROSECOND_DECIMALS), _MICROSECOND_DECIMALS)
    return DateSpelling(
        pattern, padded=not has_single_digit, capitals=capitals, second_decimals=second_decimals
    )


def read_dates(cells: Cells, spelling: DateSpelling, day_first: bool) -> Floats:
    """The date in each level, or NaN. One column may mix spellings, but not day orders."""
    days = np.full(len(cells.texts), np.nan)
    texts = pc.utf8_trim_whitespace(cells.texts)
    unread = np.flatnonzero(~cells.empty)
    untried = [spelling.pattern]
    seen = {spelling.pattern}
    while untried and len(unread):
        days[unread] = _parse(texts.take(unread), untried.pop())
        unread = unread[np.isnan(days[unread])]
        sample = unread[:: 1 + len(unread) // _UNREAD_SAMPLED]
        for text in texts.take(sample).to_pylist():
            pattern = pattern_of(text, day_first)
            if pattern and pattern not in seen and DateSpelling(pattern).dayless == spelling.dayless:
                seen.add(pattern)
                untried.append(pattern)
    return days


def _parse(texts: Texts, pattern: str) -> Floats:
    if pattern in (ISO_DATE, ISO_MOMENT):
        days = _parse_iso(texts, pattern)
        if days is not None:
            return days
    import pandas as pd

    days = np.empty(len(texts))
    for batch in batches(len(texts), _BATCH_SIZE):
        moments = pd.to_datetime(texts[batch].to_pylist(), format=pattern, errors="coerce").as_unit("us")
        days[batch] = np.where(moments.isna(), np.nan, moments.asi8 / 1e6 / SECONDS_A_DAY)
    return days % 1 if DateSpelling(pattern).dayless else days


def _parse_iso(texts: Texts, pattern: str) -> Floats | None:
    """The quick way, which reads all the texts or none."""
    full_length = len(pattern.replace("%Y", "2024"))
    if not to_mask(pc.equal(pc.binary_length(texts), full_length)).all():
        return None
    try:
        moments = pc.cast(texts, pa.timestamp("s"))
    except pa.ArrowInvalid:
        return None
    return moments.to_numpy().astype(np.int64) / SECONDS_A_DAY


@lru_cache
def canonical(spelling: DateSpelling) -> tuple[DateSpelling, Tag]:
    """How a workbook's cell of this sort is held."""
    if spelling.dayless:
        return DateSpelling("%H:%M:%S"), Tag.TIME
    return DateSpelling(ISO_DATE if spelling.timeless else ISO_MOMENT), Tag.DATE
