"""Dates as people write them. Their numeric value is days since 1970, on the clock as written."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints, Mask
from . import centuries, date_words
from .cells import Cells, Tag, Texts, join, to_mask
from .date_patterns import PIECE, expression_for, pattern_of
from .date_words import Names

SECONDS_A_DAY = 86_400
ISO_DATE = "%Y-%m-%d"
ISO_MOMENT = "%Y-%m-%d %H:%M:%S"

_MONTHS = 12
_HALF_DAY = 12
_EPOCH_YEAR = 1970
_EPOCH_WEEKDAY = 3
"""1 January 1970 was a Thursday."""
_POSIX_LAST_YEAR = 2068
"""Two-digit years are read up to this one until their column's century is chosen."""
_MICROSECOND_DECIMALS = 6
_UNREAD_SAMPLED = 300
"""About this many of the texts that a pattern could not read are searched for another pattern."""
_ORDINAL_ENDINGS = [date_words.ordinal_ending(day) for day in range(32)]
_SHEET_CODES = {
    "Y": "yyyy", "y": "yy", "m": "mm", "d": "dd", "b": "mmm", "a": "ddd", "o": "",
    "H": "hh", "I": "hh", "M": "mm", "S": "ss", "f": "000", "p": "AM/PM",
}  # fmt: skip
"""Excel's code for each directive."""


@dataclass(frozen=True)
class DateSpelling:
    pattern: str = ISO_DATE
    """See `date_patterns`."""
    day_first: bool = False
    """How 01/02/2024 is read."""
    padded: bool = True
    """Days and months have a leading zero."""
    padded_hours: bool = True
    months: Names = date_words.MONTHS[0]
    weekdays: Names = date_words.WEEKDAYS[0]
    halves: Names = ("AM", "PM")
    second_decimals: int = _MICROSECOND_DECIMALS
    """Where the pattern has fractions of a second."""
    last_year: int | None = None
    """The last of the hundred years that two digits stand for. None if the column has no such years."""

    @property
    def zoned(self) -> bool:
        return bool(re.search(r"%[MSfp] ?(?:[A-Z]+\b|[-+]\d)", self.pattern))

    @property
    def timeless(self) -> bool:
        return "%M" not in self.pattern

    @property
    def dayless(self) -> bool:
        return "%y" not in self.pattern.lower()

    @property
    def shows_order(self) -> bool:
        """Whether it has the day and the month in digits, before the year."""
        return bool(re.search(r"%[dm]\W+%[dm]\W+%[Yy]", self.pattern))

    @property
    def _unpadded(self) -> list[str]:
        """The letters of the directives that have no leading zero."""
        letters = [] if self.padded else ["d", "m"]
        return letters if self.padded_hours else [*letters, "H", "I"]

    def write(self, days: Floats) -> Texts:
        distinct_days, codes = np.unique(days, return_inverse=True)
        is_blank = np.isnan(distinct_days)
        decimals = self.second_decimals if "%f" in self.pattern else 0
        ticks = np.round(np.nan_to_num(distinct_days) * SECONDS_A_DAY * 10**decimals).astype(np.int64)
        numbers = _calendar_numbers(ticks, 10**decimals)
        pieces = [
            self._write_part(piece[1], numbers) if piece.startswith("%") else piece
            for piece in PIECE.findall(self.pattern)
        ]
        return pc.if_else(is_blank, "", join(*pieces)).take(codes)

    def _write_part(self, letter: str, numbers: dict[str, Ints]) -> Texts:
        names: dict[str, Sequence[str]] = {
            "b": self.months,
            "a": self.weekdays,
            "p": self.halves,
            "o": _ORDINAL_ENDINGS,
        }
        if letter in names:
            return pa.array(names[letter], pa.string()).take(numbers[letter])
        digits = pc.cast(pa.array(numbers[letter]), pa.string())
        if letter in self._unpadded:
            return digits
        return pc.ascii_lpad(digits, {"Y": 4, "f": self.second_decimals}.get(letter, 2), "0")

    def sheet_format(self) -> str:
        """The Excel number format that looks like this spelling."""
        codes = _SHEET_CODES | {letter: letter.lower() for letter in self._unpadded}
        if len(self.months[0]) > len("janv."):
            codes["b"] = "mmmm"
        if len(self.weekdays[0]) > len("Mon."):
            codes["a"] = "dddd"

        def translate(match: re.Match[str]) -> str:
            """A directive becomes its code, and any other character is escaped."""
            return codes.get(match["directive"], "\\" + match[0])

        return re.sub(r"%(?P<directive>.)|[^-:. ,]", translate, self.pattern)


def _calendar_numbers(ticks: Ints, ticks_a_second: int) -> dict[str, Ints]:
    """For each directive's letter, its number or the index of its name."""
    seconds, fractions = np.divmod(ticks, ticks_a_second)
    days, seconds = np.divmod(seconds, SECONDS_A_DAY)
    months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
    years, month_indices = np.divmod(months + _EPOCH_YEAR * _MONTHS, _MONTHS)
    days_of_month = days - _first_days(months) + 1
    hours = seconds // 3600
    return {
        "Y": years,
        "y": years % centuries.CENTURY,
        "m": month_indices + 1,
        "b": month_indices,
        "d": days_of_month,
        "o": days_of_month,
        "a": (days + _EPOCH_WEEKDAY) % 7,
        "H": hours,
        "I": (hours - 1) % _HALF_DAY + 1,
        "p": hours // _HALF_DAY,
        "M": seconds // 60 % 60,
        "S": seconds % 60,
        "f": fractions,
    }


def _first_days(months: Ints) -> Ints:
    """Both are counted from 1970."""
    return months.astype("datetime64[M]").astype("datetime64[D]").astype(np.int64)


def years_of(days: Floats) -> Ints:
    """The year of each value that is not blank."""
    whole_days = np.floor(days[~np.isnan(days)]).astype(np.int64)
    return whole_days.astype("datetime64[D]").astype("datetime64[Y]").astype(np.int64) + _EPOCH_YEAR


def in_words(day: float) -> str:
    """Like 31 January 2024."""
    spelling = DateSpelling("%d %b %Y", months=date_words.ENGLISH_MONTHS)
    return spelling.write(np.array([day]))[0].as_py()


def order_votes(cells: Cells) -> Counter[str]:
    """Counts the levels that prove "day" or "month" to come first, and ("?") those that could be either."""
    texts = cells.texts.filter(cells.tags == Tag.TEXT)
    shape = r"^\s*(?:\pL+\.?,? )?(?P<first>\d\d?)[-/.] ?(?P<second>\d\d?)[-/.] ?\d\d"
    parts = pc.extract_regex(texts, shape).drop_null()
    first: Ints = pc.cast(pc.struct_field(parts, "first"), pa.int8()).to_numpy()
    second: Ints = pc.cast(pc.struct_field(parts, "second"), pa.int8()).to_numpy()
    is_possible = (np.minimum(first, second) > 0) & (np.maximum(first, second) <= 31)
    first_may_be_month = is_possible & (first <= _MONTHS)
    second_may_be_month = is_possible & (second <= _MONTHS)
    voters = {
        "day": second_may_be_month & ~first_may_be_month,
        "month": first_may_be_month & ~second_may_be_month,
        "?": first_may_be_month & second_may_be_month & (first != second),
    }
    return Counter({order: int(levels.sum()) for order, levels in voters.items() if levels.any()})


def find_spelling(sample: list[str], day_first: bool) -> DateSpelling | None:
    """The commonest spelling among these texts, or None if none is a date."""
    patterns = Counter(filter(None, (pattern_of(text, day_first) for text in sample)))
    if not patterns:
        return None
    pattern = patterns.most_common(1)[0][0]
    if pattern == ISO_DATE and ISO_MOMENT in patterns:
        pattern = ISO_MOMENT  # A workbook gives midnight as a bare date.
    parts: defaultdict[str, list[str]] = defaultdict(list)
    expression = re.compile(expression_for(pattern))
    for match in filter(None, (expression.match(text.strip()) for text in sample)):
        for letter, part in match.groupdict().items():
            parts[letter].append(part)
    second_decimals = max(map(len, parts["f"]), default=_MICROSECOND_DECIMALS)
    return DateSpelling(
        pattern,
        day_first,
        padded=all(len(part) > 1 for part in parts["d"] + parts["m"]),
        padded_hours=all(len(part) > 1 for part in parts["H"] + parts["I"]),
        months=date_words.names_like(parts["b"], date_words.MONTHS, date_words.MONTH_INDEX),
        weekdays=date_words.names_like(parts["a"], date_words.WEEKDAYS, date_words.WEEKDAY_INDEX),
        halves=_halves_like(parts["p"][0] if parts["p"] else "AM"),
        second_decimals=min(second_decimals, _MICROSECOND_DECIMALS),
    )


def _halves_like(half: str) -> Names:
    letters = "AP" if half[0].isupper() else "ap"
    return tuple(letter + half[1:] for letter in letters)


def fit_dates(name: str, cells: Cells, spelling: DateSpelling) -> tuple[Floats, DateSpelling]:
    """The date in each level, and the spelling with the century that suits the column."""
    days, has_short_year = _read(cells, spelling)
    if not has_short_year.any():
        return days, spelling
    spelling = with_century(spelling, name, days)
    days[has_short_year] = read_dates(Cells.each(cells.texts.filter(has_short_year), Tag.TEXT), spelling)
    return days, spelling


def with_century(spelling: DateSpelling, name: str, days: Floats) -> DateSpelling:
    years = years_of(days)
    if spelling.last_year or not len(years):
        return spelling
    return replace(spelling, last_year=centuries.choose_last_year(name, years))


def read_dates(cells: Cells, spelling: DateSpelling) -> Floats:
    """The date in each level, or NaN. A column may mix spellings, and 25/01/2024 is read in any column."""
    days, _ = _read(cells, spelling)
    return days


def _read(cells: Cells, spelling: DateSpelling) -> tuple[Floats, Mask]:
    """Also tells which levels have a two-digit year."""
    days = np.full(len(cells.texts), np.nan)
    has_short_year = np.zeros(len(days), dtype=bool)
    texts = pc.utf8_trim_whitespace(cells.texts)
    unread = np.flatnonzero(~cells.empty)
    untried = [spelling.pattern]
    seen = {spelling.pattern}
    while untried and len(unread):
        pattern = untried.pop(0)
        days[unread] = _parse(texts.take(unread), pattern, spelling.last_year or _POSIX_LAST_YEAR)
        has_short_year[unread] = "%y" in pattern
        unread = unread[np.isnan(days[unread])]
        if untried:
            continue
        sample = texts.take(unread[:: 1 + len(unread) // _UNREAD_SAMPLED]).to_pylist()
        # The other day order comes second, so it gets only what the column's own order cannot read.
        for day_first in (spelling.day_first, not spelling.day_first):
            for other in filter(None, (pattern_of(text, day_first) for text in sample)):
                if other not in seen and DateSpelling(other).dayless == spelling.dayless:
                    seen.add(other)
                    untried.append(other)
    return days, has_short_year & ~np.isnan(days)


def _parse(texts: Texts, pattern: str, last_year: int) -> Floats:
    if pattern in (ISO_DATE, ISO_MOMENT):
        days = _parse_iso(texts, pattern)
        if days is not None:
            return days
    extracted = pc.extract_regex(texts, expression_for(pattern))
    matched = extracted.drop_null()
    parts = {field.name: pc.struct_field(matched, field.name) for field in matched.type}
    days = np.full(len(texts), np.nan)
    seconds = _whole_days(parts, last_year) * SECONDS_A_DAY + _seconds_of_day(parts)
    days[to_mask(extracted.is_valid())] = seconds / SECONDS_A_DAY
    return days


def _number(parts: dict[str, Texts], letter: str, default: int) -> Ints:
    return pc.cast(parts[letter], pa.int64()).to_numpy() if letter in parts else np.array([default])


def _whole_days(parts: dict[str, Texts], last_year: int) -> Floats:
    """NaN for a day that the calendar does not have."""
    years = _number(parts, "Y", _EPOCH_YEAR)
    if "y" in parts:
        years = centuries.full_years(_number(parts, "y", 0), last_year)
    month_indices = _number(parts, "m", 1) - 1
    if "b" in parts:
        names = pc.dictionary_encode(parts["b"])
        keys = map(date_words.key_of, names.dictionary.to_pylist())
        index_of_name = np.array([date_words.MONTH_INDEX.get(key, -1) for key in keys], dtype=np.int64)
        month_indices = index_of_name[names.indices.to_numpy()]
    months = (years - _EPOCH_YEAR) * _MONTHS + month_indices
    first_days = _first_days(months)
    days = first_days + _number(parts, "d", 1) - 1
    is_month = (years > 0) & (month_indices >= 0) & (month_indices < _MONTHS)
    return np.where(is_month & (days >= first_days) & (days < _first_days(months + 1)), days, np.nan)


def _seconds_of_day(parts: dict[str, Texts]) -> Floats:
    """NaN for a time that the clock does not have."""
    hours = _number(parts, "H", 0)
    if "I" in parts:
        shown = _number(parts, "I", 0)
        is_afternoon = to_mask(pc.starts_with(pc.ascii_lower(parts["p"]), "p"))
        hours = np.where(shown > _HALF_DAY, shown, shown % _HALF_DAY + np.where(is_afternoon, _HALF_DAY, 0))
    minutes = _number(parts, "M", 0)
    seconds = _number(parts, "S", 0).astype(float)
    if "f" in parts:
        seconds += pc.cast(join("0.", parts["f"]), pa.float64()).to_numpy()
    seconds_of_day = hours * 3600 + minutes * 60 + seconds
    is_time = (seconds_of_day <= SECONDS_A_DAY) & (minutes < 60) & (seconds < 60)
    return np.where(is_time, seconds_of_day, np.nan)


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
