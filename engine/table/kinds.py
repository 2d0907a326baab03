"""Decides whether a column holds numbers, dates, categories or text, and reads it that way."""

import re
from collections import Counter
from dataclasses import dataclass

import numpy as np
import pyarrow.compute as pc

from ..arrays import Floats, subsample
from ..recipe import Kind
from . import dates, naming, numbers
from .cells import Cells, Tag, matches
from .column import Column, read_categories

BLANK_WORDS = frozenset(
    ["", "?", "-", "--", "—", "–", ".", "na", "n/a", "n.a.", "nan", "nat", "null", "none", "nil", "missing",
     "unknown", "\\n", "<na>", "inf", "-inf", "infinity", "(blank)", "#n/a", "#value!", "#div/0!", "#ref!",
     "#name?", "#num!", "#null!"]
)  # fmt: skip
_SAMPLED_ROWS = 200
_FEW_VALUES = 12
_TEXT_SHARE = 0.6


@dataclass(frozen=True)
class Locale:
    """How the file writes numbers and dates, for columns whose own cells do not tell."""

    decimal: str = "."
    day_first: bool = False


@dataclass(frozen=True, eq=False)
class ColumnProfile:
    """What a sample of a column's filled cells shows, before any is parsed."""

    sample: list[str]
    written: list[str]
    """The part of the sample that the file stores as text."""
    date_share: float
    number_share: float
    marks: Counter[str]
    orders: Counter[str]

    def decimal(self, otherwise: str) -> str:
        return otherwise if self.marks["."] == self.marks[","] else max(".,", key=self.marks.__getitem__)

    def day_first(self, otherwise: bool) -> bool:
        day, month = self.orders["day"], self.orders["month"]
        return otherwise if day == month else day > month


def profile_column(cells: Cells) -> ColumnProfile:
    codes = cells.codes[~cells.empty[cells.codes]] if cells.empty.any() else cells.codes
    # Levels as well as rows, or a column that is mostly "N/A" or 0 would show nothing else.
    picked = np.r_[
        codes[subsample(len(codes), _SAMPLED_ROWS)], subsample(len(cells.texts), _SAMPLED_ROWS // 4)
    ]
    picked = np.unique(picked)
    pairs = [
        (text, tag)
        for text, tag in zip(cells.texts.take(picked).to_pylist(), cells.tags[picked].tolist(), strict=True)
        if text.strip().lower() not in BLANK_WORDS
    ]
    written = [text for text, tag in pairs if tag == Tag.TEXT]
    sample = [text for text, _ in pairs]
    size = max(len(sample), 1)
    unplain = [text for text in sample if not text.replace(".", "", 1).lstrip("-").isdigit()]
    date_share = sum(dates.pattern_of(text, True) is not None for text in unplain) / size
    number_share = (
        1 - sum(not re.match(r"\D{0,5}\d", text.strip()) for text in unplain) / size if sample else 0
    )
    dated = date_share >= 0.5
    marks = Counter() if dated or number_share < 0.5 else numbers.decimal_votes(written)
    return ColumnProfile(
        sample, written, date_share, number_share, marks, dates.order_votes(cells) if dated else Counter()
    )


def read_column(
    name: str, cells: Cells, profile: ColumnProfile, locale: Locale, wanted: Kind | None = None
) -> Column:
    """Reads the column as the kind `wanted`, or else as the kind that fits it."""
    compact = naming.mentions(name, naming.WHEN) and _all_match(profile, r"(19|20)\d\d[01]\d[0-3]\d")
    if wanted == "date" or (wanted is None and (compact or profile.date_share >= 0.5)):
        day_first = profile.day_first(locale.day_first)
        found = dates.find_spelling(profile.sample, day_first)
        date_spelling = found or dates.DateSpelling(dates.COMPACT)
        days = dates.read_dates(cells, date_spelling, day_first)
        # Digits stored as numbers must be written back as numbers, so they stay numbers or codes.
        if wanted or (_fits(cells, days) and (found or profile.written)):
            return Column(name, cells, "date", days, date_spelling)
    code = False
    if wanted == "number" or (wanted is None and profile.number_share >= 0.5):
        spelling = numbers.find_spelling(profile.written, profile.decimal(locale.decimal))
        values = numbers.read_numbers(cells, spelling)
        if wanted or _fits(cells, values):
            code = not wanted and (compact or _is_code(name, cells, values))
            if not code:
                return Column(name, cells, "number", values, spelling)
    code = code or naming.names_a_code(name)
    kind = wanted or ("category" if code or not _is_text(cells, profile) else "text")
    return Column(name, cells, kind, read_categories(cells, ordered=kind == "category"), code=code)


def stray_levels(cells: Cells, values: Floats) -> list[int]:
    """Levels that hold a word, other than a usual way to say "blank", where a value was expected."""
    unread = np.flatnonzero(np.isnan(values) & ~cells.empty & (cells.tags != Tag.ERROR))
    texts = cells.texts.take(unread[:1000]).to_pylist()
    usual = [place for place, text in enumerate(texts) if text.strip().lower() in BLANK_WORDS]
    return np.delete(unread, usual).tolist()


def _all_match(profile: ColumnProfile, pattern: str) -> bool:
    return bool(profile.sample) and all(re.fullmatch(pattern, text.strip()) for text in profile.sample)


def _fits(cells: Cells, values: Floats) -> bool:
    """Whether the cells that did not parse are few enough to count as blanks."""
    read = ~np.isnan(values)
    strays = stray_levels(cells, values)
    if not strays or not read.any():
        return bool(read.any())
    counts = cells.counts()
    stray_rows, read_rows, different = counts[strays].sum(), counts[read].sum(), read.sum()
    if different > _FEW_VALUES:
        return bool(stray_rows <= 0.2 * read_rows or len(strays) <= 2)
    # Among 1, 2, 3 and 4, a frequent "5+" is one more category.
    return bool(
        different > 1
        and read_rows >= 3
        and stray_rows <= max(1, 0.02 * read_rows)
        and counts[strays].max() <= 5
    )


def _is_code(name: str, cells: Cells, values: Floats) -> bool:
    filled = values[~np.isnan(values)]
    if (filled != np.floor(filled)).any() or (filled < 0).any():
        return False
    if naming.names_a_code(name):
        return True
    # One age typed as "07" makes no code; a tenth of the values, or one length for all, does.
    coded = matches(cells.texts, r"^\s*(0\d+|\d{16,}|\+\d{8,})\s*$")[~np.isnan(values)]
    lengths = pc.utf8_length(cells.texts).to_numpy()[~np.isnan(values)]
    return bool(
        coded.mean() >= 0.1
        or (coded.any() and np.mean(lengths == np.median(lengths)) > 0.95 and lengths.max() > 2)
    )


def _is_text(cells: Cells, profile: ColumnProfile) -> bool:
    different = int((~cells.empty).sum())
    filled = len(cells) - int(cells.counts()[cells.empty].sum())
    wordy = np.mean([len(text) for text in profile.sample] or [0]) > 60
    return different > 20 and (different > _TEXT_SHARE * filled or bool(wordy and different > 100))
