"""Finds the table in a grid: its header, its rows, and what merely stands around it."""

import re
from dataclasses import dataclass, field
from functools import cache

import numpy as np

from .. import words
from ..arrays import Ints, subsample
from ..errors import UserError
from ..recipe import NO_HEADER
from ..table import dates, kinds, numbers
from ..table.cells import Cells, Tag
from .raw_sheet import RawSheet

_ROWS_SEARCHED = 100
_COLUMNS_JUDGED = 60
_UNIT_LENGTH = 14
_TOTAL = re.compile(
    r"((grand|sub) ?)?(totals?|totale|totaal|sum|summe|gesamt|average|mean|count)\b[^\d]{0,20}", re.IGNORECASE
)


@dataclass(frozen=True)
class Layout:
    header: int | None
    header_band: list[int]
    """The header and the rows above or below it that belong to it."""
    rows: Ints
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class RowLook:
    texts: list[str]
    labels: set[str]
    """Words that could be column names."""
    fitting: int
    """Cells that are like the rest of their column."""
    categories: int
    """Those of them that are a usual word of their column."""
    odd: int
    odd_in_numbers: int


def _is_value(text: str) -> bool:
    return numbers.looks_numeric(text) or dates.pattern_of(text, True) is not None


class _Judge:
    """Compares single rows with what the body of the grid is like."""

    def __init__(self, grid: RawSheet) -> None:
        self.grid = grid
        self.filled = np.zeros(grid.height, dtype=np.int32)
        weights = []
        for cells in grid.columns:
            present = ~cells.empty[cells.codes] if cells.empty.any() else np.ones(grid.height, dtype=bool)
            self.filled += present
            weights.append(present.sum())
        live = self.filled > 0
        for (top, _), (bottom, _) in grid.merges:
            live[top : bottom + 1] |= live[top : top + 1].any()
        self.live = np.flatnonzero(live)
        used = np.flatnonzero(weights)
        # The last columns are judged too, since that is where the classes usually are.
        self.places = np.unique(np.r_[used[: _COLUMNS_JUDGED - 10], used[-10:]]).tolist()
        self.usual = (
            float(np.median(self.filled[self.live[len(self.live) // 4 :]])) if len(self.live) else 0.0
        )
        body = self.live[self.filled[self.live] >= 0.75 * self.usual][1:]
        body = body[subsample(len(body), 40)]
        self.holds_values = [self._holds_values(grid.columns[place], body) for place in self.places]
        self.counts = [grid.columns[place].counts() for place in self.places]
        self.repeats = [len(body) >= 8 and len(counts) <= len(self.live) / 3 for counts in self.counts]
        self.look = cache(self._look)

    @staticmethod
    def _holds_values(cells: Cells, body: Ints) -> bool:
        texts = [text for text in cells.at(body) if text.strip().lower() not in kinds.BLANK_WORDS]
        return bool(texts) and sum(map(_is_value, texts)) >= 0.7 * len(texts)

    def _look(self, row: int) -> RowLook:
        texts, labels, fitting, categories, odd, odd_in_numbers = [], set(), 0, 0, 0, 0
        for judged, place in enumerate(self.places):
            cells = self.grid.columns[place]
            level = cells.codes[row]
            text = cells.texts[level].as_py().strip()
            if not text:
                continue
            texts.append(text)
            word = cells.tags[level] == Tag.TEXT and not _is_value(text)
            if self.holds_values[judged]:
                fitting += not word
                if word and text.lower() not in kinds.BLANK_WORDS:
                    labels.add(text)
                    odd += 1
                    odd_in_numbers += 1
            elif self.repeats[judged] and self.counts[judged][level] > max(2, len(self.live) // 50):
                fitting += 1
                categories += 1
            elif word:
                labels.add(text)
                odd += bool(self.repeats[judged] and self.counts[judged][level] == 1)
        return RowLook(texts, labels, fitting, categories, odd, odd_in_numbers)

    def is_numbered_header(self, row: int) -> bool:
        """Whether the row's numbers are names: 0, 1, 2… or a run of years."""
        look = self.look(row)
        found = [text for text in look.texts if text not in look.labels]
        if len(found) < 3 or not all(text.isdecimal() for text in found):
            return False
        first = int(found[0])
        run = [int(text) for text in found[: _COLUMNS_JUDGED // 2]]
        starts_well = first == 0 or 1900 < first < 2100 or (first == 1 and (look.odd > 0 or len(run) > 5))
        return starts_well and run == list(range(first, first + len(run)))

    def is_data(self, row: int) -> bool:
        look = self.look(row)
        full = self.filled[row] >= 0.75 * self.usual
        # Names can be numbers, as wavelengths are. Then the odd word over the classes gives the header away.
        fits = look.fitting > look.odd and (look.categories > 0 or not look.odd)
        return full and (fits or not look.labels) and not self.is_numbered_header(row)

    def name_count(self, row: int) -> int:
        look = self.look(row)
        return len(look.texts) if self.is_numbered_header(row) else len(look.labels)

    def is_under_header(self, row: int) -> bool:
        """A row of units, or the lower half of a two-row header."""
        look = self.look(row)
        short = all(len(text) <= _UNIT_LENGTH for text in look.texts)
        return look.fitting == 0 and look.odd_in_numbers > 0 and (short or look.odd_in_numbers > 2)

    def is_footer(self, row: int, body: Ints) -> bool:
        look = self.look(row)
        if self.filled[row] <= self.usual / 2 and look.labels and look.odd >= look.fitting:
            return True
        if (
            look.texts
            and look.texts[0] in look.labels
            and not look.categories
            and _TOTAL.fullmatch(look.texts[0])
        ):
            return look.odd > 0 or self.filled[row] < self.usual or len(look.texts[0].split()) == 1
        return len(body) > 3 and self.filled[row] < self.usual and not look.labels and self._sums(row, body)

    def _sums(self, row: int, body: Ints) -> bool:
        """Whether every number in the row is the sum of its column."""
        summed = 0
        for place in self.places:
            cells = self.grid.columns[place]
            if not cells.empty[cells.codes[row]]:
                profile = kinds.profile_column(cells)
                values = numbers.read_numbers(
                    cells, numbers.find_spelling(profile.written, profile.decimal("."))
                )
                above = values[cells.codes[body]]
                if not np.isclose(values[cells.codes[row]], np.nansum(above), rtol=1e-4):
                    return False
                summed += int(np.count_nonzero(np.nan_to_num(above)) > 1)
        return summed > 0


def find_layout(grid: RawSheet, asked_header: int | None) -> Layout:
    judge = _Judge(grid)
    if not len(judge.live):
        raise UserError("It is empty. Choose a file with a table in it.")
    if asked_header and asked_header - 1 not in judge.live:
        raise UserError(f"Row {asked_header:,} is empty, so it cannot be the header. Choose another row.")
    header = None if asked_header == NO_HEADER else asked_header - 1 if asked_header else _find_header(judge)
    if header is None:
        band, start = [], _first_unheaded_row(judge)
    else:
        band = _header_band(judge, header)
        start = band[-1] + 1
    above = judge.live[judge.live < (start if header is None else header)].tolist()
    rows = judge.live[judge.live >= start]

    end = len(rows)
    while end > max(1, len(rows) - _ROWS_SEARCHED) and judge.is_footer(int(rows[end - 1]), rows[: end - 1]):
        end -= 1
    rows, below = rows[:end], rows[end:].tolist()
    repeats = rows if header is not None and len(judge.places) > 1 and judge.look(header).odd else rows[:0]
    for place in judge.places:
        codes = grid.columns[place].codes
        repeats = repeats[codes[repeats] == codes[header or 0]]

    passed_over = {
        "above the table": above,
        "under the header, as units or part of the names": [row for row in band if row > (header or 0)],
        "where the header is repeated": repeats.tolist(),
        "under the table, as notes or totals": below,
    }
    notes = [
        f"Passed over {words.row_list(row + 1 for row in found)} {where}: "
        f"{words.quoted(', '.join(text for row in found[:5] for text in judge.look(row).texts))}."
        for where, found in passed_over.items()
        if found
    ]
    if len(rows) and (gaps := rows[-1] - rows[0] + 1 - len(rows)):
        notes.append(f"Passed over {words.count(gaps, 'empty row')} within the table.")
    if header is None and asked_header is None:
        notes.append("No header row was found, so the columns are called Column 1, Column 2 and so on.")
    return Layout(
        header, band, np.setdiff1d(rows, repeats, assume_unique=True) if len(repeats) else rows, notes
    )


def _find_header(judge: _Judge) -> int | None:
    top = []
    for row in judge.live[:_ROWS_SEARCHED].tolist():
        # One line like "Rows:, 500" can pass for data in a narrow table; the header still follows it.
        if judge.is_data(row) and (judge.usual > 3 or not _header_follows(judge, row)):
            break
        top.append(row)
    saw_data = len(top) < min(len(judge.live), _ROWS_SEARCHED)
    if len(top) == len(judge.live) and (len(top) > 1 or len(judge.look(top[0]).labels) < judge.usual):
        top.pop()  # Something must be left for the header to stand over.
    most = max((judge.name_count(row) for row in top), default=0)
    if not most:
        return None
    # A table's first column often has no name.
    first = judge.grid.columns[judge.places[0]]
    nameless = {row for row in top if most > 2 and first.empty[first.codes[row]]}
    best = [row for row in top if judge.name_count(row) + (row in nameless) >= most]
    after_gap = [row for row in best if saw_data and row and not judge.filled[row - 1]]
    header = after_gap[-1] if after_gap else best[0]
    merged_down = any(first <= header <= last and first < last for (first, _), (last, _) in judge.grid.merges)
    return header if 2 * judge.filled[header] >= judge.usual or merged_down else None


def _header_follows(judge: _Judge, row: int) -> bool:
    later = judge.live[judge.live > row][:6].tolist()
    return any(
        not judge.filled[other - 1] and judge.look(other).odd and judge.name_count(other) >= judge.usual
        for other in later
    )


def _first_unheaded_row(judge: _Judge) -> int:
    for row in judge.live[:_ROWS_SEARCHED].tolist():
        look = judge.look(row)
        if look.fitting or not look.labels or judge.filled[row] > judge.usual / 2:
            return row
    return int(judge.live[0])


def _header_band(judge: _Judge, header: int) -> list[int]:
    top = bottom = header
    for (first, _), (last, _) in judge.grid.merges:
        if first <= header <= last:
            top, bottom = min(top, first), max(bottom, last)
    if top and judge.filled[top - 1] >= 2:
        top -= 1
    has_body = np.count_nonzero(judge.live > bottom) > 3
    if has_body and bottom + 1 in judge.live and judge.is_under_header(bottom + 1):
        bottom += 1
    return list(range(top, min(bottom, judge.grid.height - 1) + 1))
