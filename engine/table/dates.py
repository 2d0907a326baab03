"""Dates as people write them. Their numeric value is days since 1970, on the clock as written."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, batches
from .cells import Cells, Tag, Texts, flags

SECONDS_A_DAY = 86_400
ISO_DATE = "%Y-%m-%d"
ISO_MOMENT = "%Y-%m-%d %H:%M:%S"
COMPACT = "%Y%m%d"

_MONTH = r"(?P<month>(?i:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[A-Za-z]*)"
_YEAR = r"(?P<year>\d{4}|\d\d)"
_NUMERIC = re.compile(rf"(?P<one>\d\d?)(?P<gap>[-/.]|\. )(?P<two>\d\d?)(?P=gap){_YEAR}")
_DAYS = [
    (re.compile(r"\d{4}(?P<gap>[-/.])\d\d?(?P=gap)\d\d?"), "%Y{gap}%m{gap}%d"),
    (_NUMERIC, "{first}{gap}{second}{gap}{year}"),
    (re.compile(rf"\d\d?(?P<gap>[-/ ]?){_MONTH}(?P<end>,? |[-/]?){_YEAR}"), "%d{gap}{month}{end}{year}"),
    (re.compile(rf"{_MONTH}(?P<gap>[- ])\d\d?(?P<end>,? |-){_YEAR}"), "{month}{gap}%d{end}{year}"),
    (re.compile(rf"{_MONTH}(?P<gap>[- ]){_YEAR}"), "{month}{gap}{year}"),
    (re.compile(r"(19|20)\d\d-(0[1-9]|1[0-2])"), "%Y-%m"),
    (re.compile(r"\d{4}年\d\d?月\d\d?日"), "%Y年%m月%d日"),
    (re.compile(""), ""),
]
_ZONE = r"(?P<zone>Z| ?UTC| ?[-+]\d\d:?\d\d)?"
_CLOCK = re.compile(
    rf"(?P<gap>^|,? |T)\d\d?:\d\d(?P<seconds>:\d\d(?P<fraction>\.\d+)?)?(?P<half> ?[AaPp][Mm])?{_ZONE}$"
)
_LEFTOVERS_TRIED = 300
_PIECE = 10_000


@dataclass(frozen=True)
class DateSpelling:
    pattern: str = ISO_DATE
    padded: bool = True
    capitals: bool = False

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

        different, codes = np.unique(days, return_inverse=True)
        moments = np.round(different * SECONDS_A_DAY).astype("datetime64[s]")
        written = [
            pd.DatetimeIndex(moments[part]).strftime(self.pattern) for part in batches(len(moments), _PIECE)
        ]
        texts = pa.array([text for part in written for text in part.tolist()], pa.string())
        if not self.padded:
            texts = pc.replace_substring_regex(texts, r"(^|[-/. ])0(\d[^\d])", r"\1\2")
            texts = pc.replace_substring_regex(texts, r"^(\d\d?[-/.])0(\d[^\d])", r"\1\2")
        return (pc.utf8_upper(texts) if self.capitals else texts).take(codes)

    def sheet_format(self) -> str:
        codes = {"Y": "yyyy", "y": "yy", "m": "mm", "d": "dd", "b": "mmm", "B": "mmmm", "H": "hh", "I": "h",
                 "M": "mm", "S": "ss", "f": "000", "p": "AM/PM"}  # fmt: skip
        if not self.padded:
            codes |= {"m": "m", "d": "d"}
        return re.sub(r"%(.)|([^-:. ,])", lambda found: codes.get(found[1]) or "\\" + found[0], self.pattern)


def pattern_of(text: str, day_first: bool) -> str | None:
    """The strptime pattern that this text has the shape of."""
    text, clock_pattern = text.strip(), ""
    if not 4 <= len(text) <= 40:
        return None
    if clock := _CLOCK.search(text):
        text = text[: clock.start()]
        half = (clock["half"] or "")[:-2] + "%p" if clock["half"] else ""
        seconds = (":%S" if clock["seconds"] else "") + (".%f" if clock["fraction"] else "")
        clock_pattern = f"{clock['gap']}{'%I' if half else '%H'}:%M{seconds}{half}{clock['zone'] or ''}"
    for shape, template in _DAYS:
        if found := shape.fullmatch(text):
            parts = found.groupdict()
            parts["year"] = "%Y" if len(parts.get("year", "")) == 4 else "%y"
            parts["month"] = "%b" if len(parts.get("month", "")) == 3 else "%B"
            parts["first"], parts["second"] = ("%d", "%m") if day_first else ("%m", "%d")
            return template.format(**parts) + clock_pattern
    return None


def order_votes(cells: Cells) -> Counter[str]:
    """Counts the levels that prove "day" or "month" to come first, and ("?") those that could be either."""
    texts = cells.texts.filter(cells.tags == Tag.TEXT)
    found = pc.extract_regex(texts, r"^\s*(?P<one>\d\d?)[-/.] ?(?P<two>\d\d?)[-/.] ?\d\d").drop_null()
    one, two = (pc.cast(pc.struct_field(found, part), pa.int8()).to_numpy() for part in ("one", "two"))
    day, month = (one > 12) & (two <= 12), (two > 12) & (one <= 12)
    either = (one != two) & (one <= 12) & (two <= 12)
    return Counter(day=int(day.sum()), month=int(month.sum())) + Counter({"?": int(either.sum())})


def find_spelling(sample: list[str], day_first: bool) -> DateSpelling | None:
    patterns = Counter(pattern_of(text, day_first) for text in sample)
    del patterns[None]
    if not patterns:
        return None
    # A workbook gives midnight as a bare date, and "May" is both a short and a full month name.
    pattern = patterns.most_common(1)[0][0] or ISO_DATE
    if pattern == ISO_DATE and ISO_MOMENT in patterns:
        pattern = ISO_MOMENT
    elif pattern.replace("%b", "%B") in patterns:
        pattern = pattern.replace("%b", "%B")
    return DateSpelling(
        pattern,
        padded=not any(re.search(r"(^|[-/. ])\d[-/. ,]", text) for text in sample),
        capitals="%b" in pattern.lower() and all(text == text.upper() for text in sample),
    )


def read_dates(cells: Cells, spelling: DateSpelling, day_first: bool) -> Floats:
    """The date in each level, or NaN. One column may mix spellings, but not day orders."""
    days = np.full(len(cells.texts), np.nan)
    texts = pc.utf8_trim_whitespace(cells.texts)
    unread = np.flatnonzero(~cells.empty)
    waiting, tried = [spelling.pattern], {None, spelling.pattern}
    while waiting and len(unread):
        days[unread] = _parse(texts.take(unread), waiting.pop())
        unread = unread[np.isnan(days[unread])]
        for text in texts.take(unread[:: 1 + len(unread) // _LEFTOVERS_TRIED]).to_pylist():
            pattern = pattern_of(text, day_first)
            if pattern and pattern not in tried and DateSpelling(pattern).dayless == spelling.dayless:
                tried.add(pattern)
                waiting.append(pattern)
    return days


def _parse(texts: Texts, pattern: str) -> Floats:
    if pattern in (ISO_DATE, ISO_MOMENT) and flags(pc.equal(pc.binary_length(texts), len(pattern) + 2)).all():
        try:
            return pc.cast(texts, pa.timestamp("s")).to_numpy().astype(np.int64) / SECONDS_A_DAY
        except pa.ArrowInvalid:
            pass
    import pandas as pd

    days = np.empty(len(texts))
    for part in batches(len(texts), _PIECE):
        moments = pd.to_datetime(texts[part].to_pylist(), format=pattern, errors="coerce").as_unit("us")
        days[part] = np.where(moments.isna(), np.nan, moments.asi8 / 1e6 / SECONDS_A_DAY)
    return days % 1 if DateSpelling(pattern).dayless else days


@lru_cache
def canonical(spelling: DateSpelling) -> tuple[DateSpelling, Tag]:
    """How a workbook's cell of this sort is held."""
    if spelling.dayless:
        return DateSpelling("%H:%M:%S"), Tag.TIME
    return DateSpelling(ISO_DATE if spelling.timeless else ISO_MOMENT), Tag.DATE
