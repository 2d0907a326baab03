"""Decides whether a column holds numbers, dates, categories or text, and reads it that way."""

import re
from collections import Counter
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints, subsample
from ..recipe import Kind
from . import dates, durations, naming, number_reading, numbers
from .cells import Cells, Tag, matches, to_mask
from .column import Column, read_categories
from .date_patterns import COMPACT, pattern_of

BLANK_WORDS = frozenset(
    ["", "?", "-", "--", "—", "–", ".", "na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil", "missing",
     "unknown", "\\n", "<na>", "inf", "-inf", "infinity", "(blank)", "#n/a", "#value!", "#div/0!", "#ref!",
     "#name?", "#num!", "#null!"]
)  # fmt: skip
_SAMPLED_ROWS = 200
_SAMPLED_LEVELS = 50
_MIN_SHARE_TO_PARSE = 0.5
"""A column is tried as dates, or as numbers, when this much of its sample looks that way."""
_COMPACT_DATE = re.compile(r"(19|20)\d\d[01]\d[0-3]\d")
_STARTS_LIKE_A_NUMBER = re.compile(r"\D{0,5}\d")
_DURATION_WORDS = {"duration", "length", "elapsed", "runtime", "pace", "lap", "dauer", "durée", "duración"}
_HOUR_WORDS = {"hours", "hrs", "hh", "shift", "sleep", "flight"}
"""Under such a name, a duration like 7:30 is hours and minutes."""
_MIN_DURATIONS = 6
"""A handful of texts like 1:20 and 1:40 are better left as categories."""
_VERSION_WORDS = {"version", "ver", "release", "build", "firmware"}
_VERSION_SHAPE = re.compile(r"\d\d?\.\d\d?\.\d\d?")
_DATE_AMONG_VERSIONS = re.compile(r"^\d\d\.\d\d\.\d\d$|^\d\d?\.\d\d?\.(19|20)\d\d$|:")
"""These are dates even under a name like "release"."""
_MIN_LEVELS_TO_SHOW_A_LATE_DAY = 12
"""Among this many real dates, some day would come after the 12th."""

# How many stray words a number or date column may hold. One with few values may hold fewer.
_FEW_VALUES = 12
_MAX_STRAY_RATIO = 0.2
_MAX_FREQUENT_STRAYS = 2
"""This many different words may stand in any number of rows."""
_MAX_STRAY_RATIO_AMONG_FEW = 0.02
_MAX_ROWS_OF_A_STRAY_AMONG_FEW = 5
_MIN_READ_ROWS_AMONG_FEW = 3

# Digits that are a code.
_CODE_SHAPE = r"^\s*(0\d+|\d{16,}|\+\d{8,})\s*$"
"""A leading zero, more digits than Excel keeps, or a telephone number."""
_MIN_CODE_SHARE = 0.1
_MIN_ONE_LENGTH_SHARE = 0.95
_MIN_CODE_LENGTH = 3

# Words that are free text: more levels than _MANY_LEVELS that seldom repeat, or very many long ones.
_MANY_LEVELS = 20
_TEXT_VARIETY = 0.6
_VERY_MANY_LEVELS = 100
_LONG_TEXT = 60


@dataclass(frozen=True)
class Locale:
    """How the file writes numbers and dates, for columns whose own cells do not tell."""

    decimal: str = "."
    day_first: bool = False
    order_is_settled: bool = False
    """By the user, or by an earlier reading. It then also holds for a column that has both orders."""


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    """What a sample of a column's filled cells shows, before any is parsed."""

    sample: list[str]
    written: list[str]
    """The part of the sample that the file stores as text."""
    date_share: float
    number_share: float
    marks: Counter[str]
    """Votes for the decimal mark, from `numbers.decimal_votes`."""
    orders: Counter[str]
    """Votes for the day order, from `dates.order_votes`."""
    duration_share: float = 0
    holds_versions: bool = False

    @property
    def mixes_orders(self) -> bool:
        return bool(self.orders["day"] and self.orders["month"])

    def decimal(self, otherwise: str) -> str:
        points, commas = self.marks["."], self.marks[","]
        if points == commas:
            return otherwise
        return "." if points > commas else ","

    def day_first(self, otherwise: bool) -> bool:
        day, month = self.orders["day"], self.orders["month"]
        return otherwise if day == month else day > month


def means_blank(text: str) -> bool:
    return text.strip().lower() in BLANK_WORDS


def profile_column(cells: Cells, name: str = "") -> ColumnProfile:
    levels = _sample_levels(cells)
    texts, tags = cells.texts.take(levels).to_pylist(), cells.tags[levels].tolist()
    text_tag = Tag.TEXT.value  # Far quicker to compare than the enum's member.
    # Most columns are bare numbers, which need none of the patterns.
    bare = [text for text in texts if text]
    if bare and numbers.are_bare(bare) and not naming.ends_in(name, _VERSION_WORDS):
        written = [text for text, tag in zip(texts, tags, strict=True) if text and tag == text_tag]
        return ColumnProfile(bare, written, 0, 1, numbers.decimal_votes(written), Counter())

    filled = [(text, tag) for text, tag in zip(texts, tags, strict=True) if not means_blank(text)]
    sample = [text for text, _ in filled]
    written = [text for text, tag in filled if tag == text_tag]
    if not sample:
        return ColumnProfile([], [], 0, 0, Counter(), Counter())

    if _holds_versions(name, cells, written):
        return ColumnProfile(sample, written, 0, 0, Counter(), Counter(), holds_versions=True)

    # Plain numbers are quick to tell, which spares most columns the patterns.
    others = [text for text in sample if not _is_plain_number(text)]
    date_like = [text for text in others if pattern_of(text, day_first=True) is not None]
    not_number_like = [text for text in others if not _STARTS_LIKE_A_NUMBER.match(text.strip())]
    date_share = len(date_like) / len(sample)
    number_share = 1 - len(not_number_like) / len(sample)

    marks: Counter[str] = Counter()
    orders: Counter[str] = Counter()
    if date_share >= _MIN_SHARE_TO_PARSE:
        orders = dates.order_votes(cells)
    elif number_share >= _MIN_SHARE_TO_PARSE:
        marks = numbers.decimal_votes(written)
    duration_share = sum(map(durations.looks_like_duration, others)) / len(sample)
    return ColumnProfile(sample, written, date_share, number_share, marks, orders, duration_share)


def _holds_versions(name: str, cells: Cells, written: list[str]) -> bool:
    """Whether texts like 2.6.15 are version numbers, though they have the shape of dates."""
    dotted = [text.strip() for text in written if "." in text]
    if not dotted or naming.mentions(name, naming.WHEN):
        return False
    if naming.ends_in(name, _VERSION_WORDS):
        return not all(_DATE_AMONG_VERSIONS.search(text) for text in dotted)
    shaped = [text for text in dotted if _VERSION_SHAPE.fullmatch(text)]
    if len(shaped) < _MIN_SHARE_TO_PARSE * len(written) or any(re.search(r"\b0\d", text) for text in shaped):
        return False
    has_no_year_or_month = any(re.search(r"\.\d$|\b0\.", text) for text in shaped)
    has_late_day = dates.order_votes(cells)["day"] > 0
    return has_no_year_or_month or (not has_late_day and len(shaped) >= _MIN_LEVELS_TO_SHOW_A_LATE_DAY)


_sample = lru_cache(subsample)
"""Thousands of columns may ask for the same positions."""


def _sample_levels(cells: Cells) -> Ints:
    """Drawn from levels as well as rows, or a column that is mostly "N/A" or 0 would show nothing else."""
    filled_codes = cells.codes[~cells.empty[cells.codes]] if cells.empty.any() else cells.codes
    from_rows = filled_codes[_sample(len(filled_codes), _SAMPLED_ROWS)]
    from_levels = _sample(len(cells.texts), _SAMPLED_LEVELS)
    levels = np.sort(np.concatenate([from_rows, from_levels]))
    return levels[np.append(levels[:-1] != levels[1:], True)] if len(levels) else levels


def _is_plain_number(text: str) -> bool:
    return text.replace(".", "", 1).lstrip("-").isdigit()


def read_column(
    name: str, cells: Cells, profile: ColumnProfile, locale: Locale, wanted: Kind | None = None
) -> Column:
    """Reads the column as the kind `wanted`, or else as the kind that fits it."""
    if wanted is None:
        return _read_as_fitting_kind(name, cells, profile, locale)
    if wanted == "date":
        return _read_as_dates(name, cells, profile, locale)
    if wanted == "number" and _holds_durations(name, cells, profile):
        return _read_as_durations(name, cells, profile)
    if wanted == "number":
        return _read_as_numbers(name, cells, profile, locale)
    return _read_as_words(name, cells, wanted, code=naming.names_a_code(name))


def _read_as_fitting_kind(name: str, cells: Cells, profile: ColumnProfile, locale: Locale) -> Column:
    if profile.holds_versions:
        return _read_as_words(name, cells, "category", code=True)
    has_many_levels = len(cells.texts) >= _MIN_DURATIONS or (cells.tags == Tag.DURATION).any()
    if has_many_levels and _holds_durations(name, cells, profile):
        column = _read_as_durations(name, cells, profile)
        if _strays_are_few(cells, column.by_level):
            return column
    compact_dates = _holds_compact_dates(name, profile)
    if profile.date_share >= _MIN_SHARE_TO_PARSE or compact_dates:
        column = _read_as_dates(name, cells, profile, locale)
        if _strays_are_few(cells, column.by_level):
            return column
    if profile.number_share >= _MIN_SHARE_TO_PARSE:
        column = _read_as_numbers(name, cells, profile, locale)
        if _strays_are_few(cells, _without_open_bands(column)):
            if compact_dates or _is_code(name, cells, column.by_level):
                return _read_as_words(name, cells, "category", code=True)
            return column
    if naming.names_a_code(name):
        return _read_as_words(name, cells, "category", code=True)
    kind: Kind = "text" if _is_free_text(cells, profile) else "category"
    return _read_as_words(name, cells, kind, code=False)


def _read_as_dates(name: str, cells: Cells, profile: ColumnProfile, locale: Locale) -> Column:
    day_first = profile.day_first(locale.day_first)
    if profile.mixes_orders and locale.order_is_settled:
        day_first = locale.day_first
    spelling = dates.find_spelling(profile.sample, day_first) or dates.DateSpelling(COMPACT, day_first)
    days, spelling = dates.fit_dates(name, cells, spelling)
    return Column(name, cells, "date", days, spelling)


def _read_as_numbers(name: str, cells: Cells, profile: ColumnProfile, locale: Locale) -> Column:
    spelling = numbers.find_spelling(profile.written, profile.decimal(locale.decimal))
    values = number_reading.read_numbers(cells, spelling)
    if spelling.percent:
        typical = number_reading.typical_size(values[~number_reading.bare_levels(cells, values)])
        values = number_reading.with_bare_percentages(cells, values, typical)
    return Column(name, cells, "number", values, spelling)


def _without_open_bands(column: Column) -> Floats:
    """Among 1, 2, 3 and 4, ">4" is no measurement at its limit but one more category."""
    limits = number_reading.limit_levels(column.cells, column.by_level)
    if not limits.any() or column.distinct > _FEW_VALUES or column.has_fractions:
        return column.by_level
    return np.where(limits, np.nan, column.by_level)


def _holds_durations(name: str, cells: Cells, profile: ColumnProfile) -> bool:
    has_typed_times = (cells.tags == Tag.TIME).any()
    if profile.duration_share < _MIN_SHARE_TO_PARSE and not has_typed_times:
        return False
    has_written_clocks = any(":" in text for text in profile.written)
    if has_written_clocks and naming.mentions(name, _DURATION_WORDS):
        return True
    return durations.cannot_be_anything_else(cells, profile.sample)


def _read_as_durations(name: str, cells: Cells, profile: ColumnProfile) -> Column:
    spelling = durations.find_spelling(profile.sample, counts_hours=naming.mentions(name, _HOUR_WORDS))
    return Column(name, cells, "number", durations.read_durations(cells, spelling), spelling)


def _read_as_words(name: str, cells: Cells, kind: Kind, code: bool) -> Column:
    return Column(name, cells, kind, read_categories(cells, ordered=kind == "category"), code=code)


def stray_levels(cells: Cells, values: Floats) -> list[int]:
    """Levels that hold a word, other than a usual way to say "blank", where a value was expected."""
    unread = np.flatnonzero(np.isnan(values) & ~cells.empty & (cells.tags != Tag.ERROR))
    if not len(unread):
        return []
    keys = pc.utf8_lower(pc.utf8_trim_whitespace(cells.texts.take(unread)))
    is_blank_word = to_mask(pc.is_in(keys, pa.array(BLANK_WORDS, keys.type)))
    return unread[~is_blank_word].tolist()


def _holds_compact_dates(name: str, profile: ColumnProfile) -> bool:
    """Digits like 20240131 are dates only under a name that says so."""
    if not profile.sample or not naming.mentions(name, naming.WHEN):
        return False
    return all(_COMPACT_DATE.fullmatch(text.strip()) for text in profile.sample)


def _strays_are_few(cells: Cells, values: Floats) -> bool:
    """Whether the cells that did not parse are few enough to count as blanks."""
    read = ~np.isnan(values)
    if not read.any():
        return False
    strays = stray_levels(cells, values)
    if not strays:
        return True
    counts = cells.counts()
    stray_rows, read_rows = counts[strays].sum(), counts[read].sum()
    read_levels = np.count_nonzero(read)
    if read_levels > _FEW_VALUES:
        return bool(stray_rows <= _MAX_STRAY_RATIO * read_rows or len(strays) <= _MAX_FREQUENT_STRAYS)
    # Among 1, 2, 3 and 4, a frequent "5+" is one more category.
    return bool(
        read_levels > 1
        and read_rows >= _MIN_READ_ROWS_AMONG_FEW
        and stray_rows <= max(1, _MAX_STRAY_RATIO_AMONG_FEW * read_rows)
        and counts[strays].max() <= _MAX_ROWS_OF_A_STRAY_AMONG_FEW
    )


def _is_code(name: str, cells: Cells, values: Floats) -> bool:
    read = ~np.isnan(values)
    read_values = values[read]
    if (read_values != np.floor(read_values)).any() or (read_values < 0).any():
        return False
    if naming.names_a_code(name):
        return True
    # One age typed as "07" makes no code; a good share of such values, or one length for all, does.
    code_shaped = matches(cells.texts, _CODE_SHAPE)[read]
    if not code_shaped.any():
        return False
    if code_shaped.mean() >= _MIN_CODE_SHARE:
        return True
    lengths = pc.utf8_length(cells.texts).to_numpy()[read]
    one_length = np.mean(lengths == np.median(lengths)) > _MIN_ONE_LENGTH_SHARE
    return bool(one_length and lengths.max() >= _MIN_CODE_LENGTH)


def _is_free_text(cells: Cells, profile: ColumnProfile) -> bool:
    levels = int(np.count_nonzero(~cells.empty))
    if levels <= _MANY_LEVELS:
        return False
    filled_rows = int(cells.counts()[~cells.empty].sum())
    if levels > _TEXT_VARIETY * filled_rows:
        return True
    mean_length = np.mean([len(text) for text in profile.sample] or [0])
    return levels > _VERY_MANY_LEVELS and bool(mean_length > _LONG_TEXT)
