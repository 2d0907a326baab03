"""Tells what one row of a raw sheet is (data, names, units or a note) by comparing it with the rest."""

import re
import string
from collections import Counter
from dataclasses import dataclass, field

import numpy as np
import pyarrow.compute as pc

from ..arrays import Ints, Mask, subsample
from ..caching import cached_property
from ..table import kinds, numbers
from ..table.cells import Cells, Tag, Texts, to_mask
from ..table.date_patterns import pattern_of
from .raw_sheet import RawSheet

# A wide sheet is judged by its first columns, and by its last, since the classes usually stand there.
_FIRST_COLUMNS_JUDGED = 50
_LAST_COLUMNS_JUDGED = 10
_TOP_SHARE = 0.25
"""The share of rows that says nothing of the table's width, since titles and notes may stand there."""
_FULL_ROW_SHARE = 0.75
_SPARSE_ROW_SHARE = 0.5
"""Both are shares of the usual width."""

# What a column holds.
_BODY_ROWS_SAMPLED = 40
_MIN_VALUE_SHARE = 0.7
_MIN_BODY_ROWS_FOR_CATEGORIES = 8
_MIN_ROWS_PER_CATEGORY = 3
_RARE_WORD_ROWS = 2
_RARE_WORD_ONE_IN = 50
"""A usual word of a column stands in more rows than either of these allows."""

# A header of consecutive numbers.
_MIN_NUMBERED_NAMES = 3
_MIN_NAMES_FROM_ONE = 6
"""A shorter 1, 2, 3 may well be data."""
_NUMBERED_NAMES_CHECKED = 30
_YEARS = range(1901, 2100)

# A row under the header.
_MAX_UNIT_LENGTH = 14
_MIN_LONG_SUBHEADINGS = 3

# A note.
_NOTE_MARK = re.compile(r"^[*#(©†]|:( |$)|^\W{3,}$")
_LETTER_OR_RULE = re.compile(r"[^\W\d]|^\W{3,}$")
"""A note has a letter, or is a rule such as "-----". Anything else may be a value, such as "<1"."""
_EXTRA_WORDS_OF_PROSE = 2
"""A note has this many more words than the longest of its column's sampled cells."""


@dataclass
class RowProfile:
    """How the filled cells of one row compare with their columns."""

    texts: list[str] = field(default_factory=list)
    possible_names: set[str] = field(default_factory=set)
    typical: int = 0
    """Cells that are like the rest of their column."""
    usual_words: list[str] = field(default_factory=list)
    """Those of them that are a frequent category."""
    atypical: int = 0
    """Words that stand out: among numbers or dates, or as the only one of their kind among categories."""
    words_among_values: int = 0
    """Those of them that stand among numbers or dates."""


@dataclass(frozen=True, eq=False)
class JudgedColumn:
    cells: Cells
    holds_values: bool
    """Numbers or dates, as opposed to words."""
    holds_categories: bool
    sample: list[str]

    @cached_property
    def level_counts(self) -> Ints:
        return self.cells.counts()


class RowJudge:
    def __init__(self, sheet: RawSheet, used_rows: Ints) -> None:
        """`used_rows` are the filled rows of one table, with its titles and notes."""
        self.sheet = sheet
        self.filled_counts = sheet.filled_counts
        self.used_rows = used_rows
        lower_rows = self.used_rows[int(_TOP_SHARE * len(self.used_rows)) :]
        self.usual_width = float(np.median(self.filled_counts[lower_rows])) if len(lower_rows) else 0.0

        full_rows = self.used_rows[self.filled_counts[self.used_rows] >= _FULL_ROW_SHARE * self.usual_width]
        body = full_rows[1:]  # The first may be the header.
        body_sample = body[subsample(len(body), _BODY_ROWS_SAMPLED)]
        self.columns = [self._judge_column(cells, body_sample) for cells in judged_columns(sheet)]
        self._profiles: dict[int, RowProfile] = {}

    def _judge_column(self, cells: Cells, body_sample: Ints) -> JudgedColumn:
        texts = [text for text in cells.at(body_sample) if not kinds.means_blank(text)]
        value_count = sum(count for text, count in Counter(texts).items() if is_value(text))
        holds_values = bool(texts) and value_count >= _MIN_VALUE_SHARE * len(texts)
        repeats = len(cells.texts) * _MIN_ROWS_PER_CATEGORY <= len(self.used_rows)
        holds_categories = repeats and len(body_sample) >= _MIN_BODY_ROWS_FOR_CATEGORIES
        return JudgedColumn(cells, holds_values, holds_categories, texts)

    def profile(self, row: int) -> RowProfile:
        if row not in self._profiles:
            self._profiles[row] = RowProfile()
            for column in self.columns:
                self._add_cell(self._profiles[row], column, int(column.cells.codes[row]))
        return self._profiles[row]

    def _add_cell(self, profile: RowProfile, column: JudgedColumn, level: int) -> None:
        text = column.cells.texts[level].as_py().strip()
        if not text:
            return
        profile.texts.append(text)
        is_word = column.cells.tags[level] == Tag.TEXT and not is_value(text)
        if column.holds_values:
            if not is_word:
                profile.typical += 1
            elif not kinds.means_blank(text):
                profile.possible_names.add(text)
                profile.atypical += 1
                profile.words_among_values += 1
        elif column.holds_categories and column.level_counts[level] > rare_limit(len(self.used_rows)):
            profile.typical += 1
            profile.usual_words.append(text)
        elif is_word:
            profile.possible_names.add(text)
            if column.holds_categories and column.level_counts[level] == 1:
                profile.atypical += 1

    def is_sparse(self, row: int) -> bool:
        return bool(self.filled_counts[row] <= _SPARSE_ROW_SHARE * self.usual_width)

    def follows_empty_row(self, row: int) -> bool:
        return row > 0 and not self.filled_counts[row - 1]

    def is_numbered_header(self, row: int) -> bool:
        """Whether the row's numbers are names: 0, 1, 2… or a run of years."""
        profile = self.profile(row)
        others = [text for text in profile.texts if text not in profile.possible_names]
        if len(others) < _MIN_NUMBERED_NAMES or not all(text.isdecimal() for text in others):
            return False
        run = [int(text) for text in others[:_NUMBERED_NAMES_CHECKED]]
        first = run[0]
        if run != list(range(first, first + len(run))):
            return False
        if first == 1:
            return profile.atypical > 0 or len(run) >= _MIN_NAMES_FROM_ONE
        return first == 0 or first in _YEARS

    def is_data(self, row: int) -> bool:
        if self.filled_counts[row] < _FULL_ROW_SHARE * self.usual_width or self.is_numbered_header(row):
            return False
        profile = self.profile(row)
        if not profile.possible_names:
            return True
        # Names can be numbers, as wavelengths are. Then the odd word over the classes gives the header away.
        return profile.typical > profile.atypical and (bool(profile.usual_words) or not profile.atypical)

    def name_count(self, row: int) -> int:
        """How many columns the row would name, were it the header."""
        profile = self.profile(row)
        return len(profile.texts) if self.is_numbered_header(row) else len(profile.possible_names)

    def is_under_header(self, row: int) -> bool:
        """A row of units, or the lower half of a two-row header."""
        profile = self.profile(row)
        if profile.typical or not profile.words_among_values:
            return False
        all_short = all(len(text) <= _MAX_UNIT_LENGTH for text in profile.texts)
        return all_short or profile.words_among_values >= _MIN_LONG_SUBHEADINGS

    def is_note(self, row: int, set_apart: bool) -> bool:
        """A sparse row is data, unless it starts with words that cannot be its column's.

        `set_apart` says that an empty row parts it from the table, or that it heads other notes.
        """
        profile = self.profile(row)
        if not self.is_sparse(row) or not profile.possible_names:
            return False
        column = next(column for column in self.columns if column.cells.at([row])[0].strip())
        text = profile.texts[0]
        if text not in profile.possible_names or profile.usual_words or not _LETTER_OR_RULE.search(text):
            return False
        if column.holds_values:
            return profile.atypical >= profile.typical
        longest = max((len(cell.split()) for cell in column.sample), default=0)
        is_prose = len(text.split()) >= longest + _EXTRA_WORDS_OF_PROSE
        is_marked = _NOTE_MARK.search(text) is not None and not any(map(_NOTE_MARK.search, column.sample))
        # Beside a figure, as in "Customers, 300", the word must also be unlike the column's codes.
        lacks_digits = not re.search(r"\d", text) and all(re.search(r"\d", cell) for cell in column.sample)
        starts_margin = set_apart and column is self.columns[0] and (lacks_digits or not profile.typical)
        return is_prose or is_marked or starts_margin or profile.words_among_values > profile.typical


def is_value(text: str) -> bool:
    return numbers.looks_numeric(text) or pattern_of(text, day_first=True) is not None


def has_letters(texts: Texts) -> Mask:
    return to_mask(pc.not_equal(pc.ascii_ltrim(texts, string.digits + string.punctuation + " "), ""))


def used_levels(codes: Ints) -> Ints:
    is_used = np.zeros(int(codes.max(initial=0)) + 1, dtype=bool)
    is_used[codes] = True
    return np.flatnonzero(is_used)


def rare_limit(row_count: int) -> int:
    """In how many rows of a column a word may stand without being one of its usual words."""
    return max(_RARE_WORD_ROWS, row_count // _RARE_WORD_ONE_IN)


def judged_columns(sheet: RawSheet) -> list[Cells]:
    used = sheet.used_columns
    judged = {*used[:_FIRST_COLUMNS_JUDGED], *used[-_LAST_COLUMNS_JUDGED:]}
    return [sheet.columns[index] for index in sorted(judged)]
