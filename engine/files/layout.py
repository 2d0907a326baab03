"""Finds the table in a raw sheet: its header, its rows, and what merely stands around it."""

from dataclasses import dataclass

import numpy as np

from .. import words
from ..arrays import NO_ROWS, Ints
from ..errors import UserError
from ..recipe import NO_HEADER
from .raw_sheet import RawSheet
from .row_judge import RowJudge

_ROWS_SEARCHED = 100
"""For the header from the top, and for notes and totals from the bottom."""
_NARROW_WIDTH = 3
"""In a table no wider, a line like "Rows:, 500" can pass for data."""
_ROWS_LOOKED_AHEAD = 6
_MIN_NAMES_BESIDE_BLANK_CORNER = 3
_MIN_HEADER_SHARE = 0.5
"""Of the usual width. A row with fewer filled cells is a title."""
_MIN_GROUP_NAMES = 2
"""One cell alone above the header is a title."""
_MIN_ROWS_UNDER_HEADER = 4
"""With fewer, the first is never taken for units."""
_ROWS_QUOTED = 5


@dataclass(frozen=True)
class Layout:
    """Rows count from 0 here, and from 1 in recipes and sentences."""

    header: int | None
    header_band: list[int]
    """The header and the rows above or below it that belong to it."""
    rows: Ints
    notes: list[str]


def find_layout(sheet: RawSheet, asked_header: int | None) -> Layout:
    judge = RowJudge(sheet)
    used_rows = judge.used_rows
    if not len(used_rows):
        raise UserError("It is empty. Choose a file with a table in it.")
    header = _find_header(judge) if asked_header is None else _chosen_header(judge, asked_header)
    if header is None:
        band = []
        under_header = []
        table_top = body_top = _first_unheaded_row(judge)
    else:
        band = _header_band(judge, header)
        under_header = [row for row in band if row > header]
        table_top = header
        body_top = band[-1] + 1
    above = used_rows[used_rows < table_top].tolist()
    body, footer = _split_off_footer(judge, used_rows[used_rows >= body_top])
    repeated_headers = NO_ROWS if header is None else _repeated_headers(judge, header, body)

    notes = _passed_over_notes(judge, above, under_header, repeated_headers.tolist(), footer)
    empty_rows = body[-1] - body[0] + 1 - len(body) if len(body) else 0
    if empty_rows:
        notes.append(f"Passed over {words.count(empty_rows, 'empty row')} within the table.")
    if header is None and asked_header is None:
        notes.append("No header row was found, so the columns are called Column 1, Column 2 and so on.")
    if len(repeated_headers):
        body = np.setdiff1d(body, repeated_headers, assume_unique=True)
    return Layout(header, band, body, notes)


def _chosen_header(judge: RowJudge, row_number: int) -> int | None:
    if row_number == NO_HEADER:
        return None
    if row_number - 1 not in judge.used_rows:
        raise UserError(f"Row {row_number:,} is empty, so it cannot be the header. Choose another row.")
    return row_number - 1


def _find_header(judge: RowJudge) -> int | None:
    candidates, data_follows = _rows_before_data(judge)
    best = _rows_with_most_names(judge, candidates)
    if not best:
        return None
    # An empty row tends to part the notes above a table from its header.
    after_gap = [row for row in best if judge.follows_empty_row(row)]
    header = after_gap[-1] if data_follows and after_gap else best[0]
    wide_enough = judge.filled_counts[header] >= _MIN_HEADER_SHARE * judge.usual_width
    # Where names are merged across rows, no one row holds them all.
    merged_down = any(merge.covers_row(header) and merge.top < merge.bottom for merge in judge.sheet.merges)
    return header if wide_enough or merged_down else None


def _rows_before_data(judge: RowJudge) -> tuple[list[int], bool]:
    """The rows that could be the header, and whether a row that is clearly data ends them."""
    is_narrow = judge.usual_width <= _NARROW_WIDTH
    rows: list[int] = []
    for row in judge.used_rows[:_ROWS_SEARCHED].tolist():
        if judge.is_data(row) and not (is_narrow and _header_follows(judge, row)):
            return rows, True
        rows.append(row)
    if len(rows) == len(judge.used_rows):
        only_a_header = len(rows) == 1 and len(judge.profile(rows[0]).possible_names) >= judge.usual_width
        if not only_a_header:
            rows.pop()  # Something must be left for the header to stand over.
    return rows, False


def _header_follows(judge: RowJudge, row: int) -> bool:
    next_rows = judge.used_rows[judge.used_rows > row][:_ROWS_LOOKED_AHEAD].tolist()
    return any(
        judge.follows_empty_row(later)
        and judge.profile(later).atypical > 0
        and judge.name_count(later) >= judge.usual_width
        for later in next_rows
    )


def _rows_with_most_names(judge: RowJudge, rows: list[int]) -> list[int]:
    name_counts = {row: judge.name_count(row) for row in rows}
    highest = max(name_counts.values(), default=0)
    if not highest:
        return []
    if highest >= _MIN_NAMES_BESIDE_BLANK_CORNER:
        # A table's first column often has no name, so a blank there counts as one.
        first_column = judge.columns[0].cells
        for row in rows:
            if first_column.empty[first_column.codes[row]]:
                name_counts[row] += 1
    return [row for row in rows if name_counts[row] >= highest]


def _first_unheaded_row(judge: RowJudge) -> int:
    """Where a table with no header starts."""
    for row in judge.used_rows[:_ROWS_SEARCHED].tolist():
        profile = judge.profile(row)
        is_title = judge.is_sparse(row) and profile.possible_names and not profile.typical
        if not is_title:
            return row
    return int(judge.used_rows[0])


def _header_band(judge: RowJudge, header: int) -> list[int]:
    """The header with the rows merged into it, a row of group names above, and a row of units below."""
    merges = [merge for merge in judge.sheet.merges if merge.covers_row(header)]
    top = min((merge.top for merge in merges), default=header)
    bottom = max((merge.bottom for merge in merges), default=header)
    if top > 0 and judge.filled_counts[top - 1] >= _MIN_GROUP_NAMES:
        top -= 1
    has_body = np.count_nonzero(judge.used_rows > bottom) >= _MIN_ROWS_UNDER_HEADER
    if has_body and bottom + 1 in judge.used_rows and judge.is_under_header(bottom + 1):
        bottom += 1
    return list(range(top, min(bottom + 1, judge.sheet.height)))


def _split_off_footer(judge: RowJudge, rows: Ints) -> tuple[Ints, list[int]]:
    """The rows of data, and the notes and totals under them."""
    earliest_end = max(1, len(rows) - _ROWS_SEARCHED)
    end = len(rows)
    while end > earliest_end and judge.is_footer(int(rows[end - 1]), rows[: end - 1]):
        end -= 1
    return rows[:end], rows[end:].tolist()


def _repeated_headers(judge: RowJudge, header: int, body: Ints) -> Ints:
    """The rows that equal the header, unless data could do so by chance."""
    if len(judge.columns) < 2 or not judge.profile(header).atypical:
        return NO_ROWS
    matching = body
    for column in judge.columns:
        codes = column.cells.codes
        matching = matching[codes[matching] == codes[header]]
    return matching


def _passed_over_notes(
    judge: RowJudge, above: list[int], under_header: list[int], repeated_headers: list[int], footer: list[int]
) -> list[str]:
    sentences = [
        (above, "Passed over {rows} above the table: {cells}."),
        (under_header, "Passed over {rows} under the header, as units or part of the names: {cells}."),
        (repeated_headers, "Passed over {rows} where the header is repeated: {cells}."),
        (footer, "Passed over {rows} under the table, as notes or totals: {cells}."),
    ]
    notes = []
    for rows, sentence in sentences:
        if rows:
            row_numbers = words.row_list(row + 1 for row in rows)
            texts = [text for row in rows[:_ROWS_QUOTED] for text in judge.profile(row).texts]
            notes.append(sentence.format(rows=row_numbers, cells=words.quoted(", ".join(texts))))
    return notes
