"""Tells apart the tables that share a sheet, one below or beside another."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from ..arrays import Ints, Mask
from ..table import kinds
from ..table.cells import Cells
from .headers import are_alike, name_keys
from .raw_sheet import RawSheet
from .row_judge import has_letters, is_value, judged_columns, rare_limit

_MIN_NAMES = 2
"""One cell alone is a title or a note."""
_MIN_MAIN_ROWS = 10
_DWARFING_RATIO = 5
"""The first table is the main one, unless it has fewer rows than _MIN_MAIN_ROWS or is dwarfed by another."""

# Tables one below another.
_MIN_ROWS_ABOVE = 4
"""Fewer rows at the top of a sheet are its title rather than a table."""
_MAX_TITLE_ROWS = 3
_GAPS_SEARCHED = 10
"""The rows after this many of the last gaps may be a header even if some of its names are numbers."""
_HEADERS_TRIED = 100
_TOP_ROWS_COMPARED = 30
_ROWS_COMPARED = 8
"""On either side of a header."""
_CLEAR_SHARE = 0.75
"""A column holds values, words or nothing when this share of those rows does."""

# Tables side by side.
_MAX_SHARED_HEIGHT = 0.8
"""Columns that reach further down their neighbours belong to the same rows."""
_MIN_SOLID_SHARE = 0.9
"""A table fills the rows that it spans. Columns that are only seldom filled do not."""


@dataclass(frozen=True, eq=False)
class StackedTable:
    header: int | None
    """None for the topmost, whose header is yet to be found."""
    rows: Ints
    """Its filled rows, with its titles."""


def main_index(heights: list[int], cell_counts: list[int]) -> int:
    """Which of several tables is the one to read."""
    largest = max(cell_counts)
    return next(
        index
        for index, cells in enumerate(cell_counts)
        if cells == largest or (heights[index] >= _MIN_MAIN_ROWS and _DWARFING_RATIO * cells >= largest)
    )


def stacked_tables(sheet: RawSheet) -> list[StackedTable]:
    """A table starts at each row of new names. Under names that were seen before, that table goes on."""
    rows = sheet.used_rows
    columns = judged_columns(sheet)
    headers: list[int | None] = [None]
    table_of_row = np.zeros(len(rows), dtype=np.int16)
    names_seen: list[tuple[set[str], int]] = []
    block_top = 0
    for position in _possible_headers(columns, rows):
        above = rows[max(block_top, position - _ROWS_COMPARED - _MAX_TITLE_ROWS) : position]
        title_count = _count_titles(sheet, above, int(rows[position]))
        top = position - title_count
        above = above[: len(above) - title_count]
        follows_gap = rows[top] - rows[top - 1] > 1
        below = rows[position + 1 : position + 1 + _ROWS_COMPARED]
        if not _is_header(columns, int(rows[position]), above, below, follows_gap):
            continue
        if not names_seen:
            top_rows = rows[: min(top, _TOP_ROWS_COMPARED)].tolist()
            names_seen = [(set(name_keys(sheet.texts_in(row))), 0) for row in top_rows]
        names = set(name_keys(sheet.texts_in(int(rows[position]))))
        table = next((table for seen, table in names_seen if are_alike(names, seen)), len(headers))
        if table == len(headers):
            headers.append(int(rows[position]))
            names_seen.append((names, table))
        table_of_row[top:] = table
        block_top = position + 1
    return [StackedTable(header, rows[table_of_row == table]) for table, header in enumerate(headers)]


def _possible_headers(columns: list[Cells], rows: Ints) -> list[int]:
    """Positions in `rows`: where every filled cell is a rare word, and just after the last gaps."""
    positions = np.arange(len(rows))
    word_counts = np.zeros(len(rows), dtype=np.int16)
    # The columns with the fewest levels rule out nearly every row, at little cost.
    for cells in sorted(columns, key=lambda cells: len(cells.texts)):
        if not len(positions):
            break
        codes = cells.codes[rows[positions]]
        counts = np.bincount(codes, minlength=len(cells.texts))
        rare_levels = np.flatnonzero((counts > 0) & (counts <= rare_limit(len(rows))))
        is_name = np.zeros(len(counts), dtype=bool)
        is_name[rare_levels] = has_letters(cells.texts.take(rare_levels))
        word_counts[positions] += is_name[codes]
        positions = positions[(is_name | cells.empty)[codes]]
    all_words = positions[word_counts[positions] >= _MIN_NAMES][:_HEADERS_TRIED]
    after_gaps = np.flatnonzero(np.diff(rows) > 1)[-_GAPS_SEARCHED:] + 1
    possible = np.union1d(all_words, np.r_[after_gaps, after_gaps + 1])
    return [position for position in possible.tolist() if _MIN_ROWS_ABOVE <= position < len(rows) - 1]


def _count_titles(sheet: RawSheet, above: Ints, header: int) -> int:
    """How many of the last rows above a header are its titles: those after a gap that are narrower."""
    titles = 0
    for count in range(1, min(_MAX_TITLE_ROWS + 1, len(above))):
        if sheet.filled_counts[above[-count]] >= sheet.filled_counts[header]:
            break
        if above[-count] - above[-count - 1] > 1:
            titles = count
    return titles


def _is_header(columns: list[Cells], row: int, above: Ints, below: Ints, follows_gap: bool) -> bool:
    texts = [cells.at([row])[0].strip() for cells in columns]
    filled = [text for text in texts if text]
    named = [index for index, text in enumerate(texts) if _content([text]) == "words"]
    if len(named) < max(_MIN_NAMES, len(filled) / 2) or not len(above):
        return False
    # A word that recurs in its column is a category.
    if any(texts[index] in columns[index].at(np.r_[above, below]) for index in named):
        return False
    upper = [_content(cells.at(above)) for cells in columns]
    lower = [_content(cells.at(below)) for cells in columns]
    word_among_values = any("values" in (upper[index], lower[index]) for index in named)
    if not word_among_values or ("values" not in upper and len(above) < _ROWS_COMPARED):
        return False
    changes = [pair for pair in zip(upper, lower, strict=True) if "mixed" not in pair and pair[0] != pair[1]]
    # The first column often has no name.
    names_all = all(text or content == "nothing" for text, content in zip(texts[1:], lower[1:], strict=True))
    only_words = len(named) == len(filled) == len(set(filled))
    signs = [follows_gap, bool(changes), only_words]
    return names_all and signs.count(True) >= 2


def _content(texts: list[str]) -> str:
    """What some cells of a column hold: "values", "words", "nothing", or "mixed"."""
    filled = [text for text in texts if not kinds.means_blank(text)]
    value_count = sum(map(is_value, filled))
    if not filled:
        return "nothing"
    if value_count >= _CLEAR_SHARE * len(texts):
        return "values"
    if len(filled) - value_count >= _CLEAR_SHARE * len(texts):
        return "words"
    return "mixed"


def main_columns(sheet: RawSheet) -> range:
    """All the columns, unless empty ones part tables that plainly have rows of their own."""
    everything = range(len(sheet.columns))
    used = sheet.used_columns
    edges = [0, *(np.flatnonzero(np.diff(used) > 1) + 1).tolist(), len(used)]
    groups = [range(used[start], used[stop - 1] + 1) for start, stop in pairwise(edges)] if used else []
    if len(groups) < 2:
        return everything
    filled = [_rows_filled(sheet, group) for group in groups]
    heights = [int(np.count_nonzero(rows)) for rows in filled]
    main = main_index(heights, [height * len(group) for height, group in zip(heights, groups, strict=True)])
    apart = [
        index
        for index, group in enumerate(groups)
        if min(len(group), len(groups[main])) >= _MIN_NAMES and _end_apart(filled[index], filled[main])
    ]
    start = max((groups[index + 1].start for index in apart if index < main), default=0)
    stop = min((groups[index - 1].stop for index in apart if index > main), default=everything.stop)
    return range(start, stop)


def _rows_filled(sheet: RawSheet, columns: range) -> Mask:
    """The rows in which those columns hold more than a title or a note."""
    counts = np.zeros(sheet.height, dtype=np.int16)
    for cells in sheet.columns[columns.start : columns.stop]:
        counts += ~cells.empty[cells.codes]
    return counts >= min(_MIN_NAMES, len(columns))


def _end_apart(one: Mask, other: Mask) -> bool:
    """Whether one group of columns is a solid block that is much shorter than the other."""
    shorter, longer = sorted([np.flatnonzero(one), np.flatnonzero(other)], key=len)
    if len(shorter) < 2 or len(shorter) > _MAX_SHARED_HEIGHT * len(longer):
        return False
    spanned = np.count_nonzero((one | other)[shorter[0] : shorter[-1] + 1])
    return bool(len(shorter) >= _MIN_SOLID_SHARE * spanned)
