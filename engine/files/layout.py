"""Finds the table in a raw sheet: its header, its rows, and what merely stands around it."""

from dataclasses import dataclass

import numpy as np

from .. import words
from ..arrays import Ints
from ..errors import UserError
from ..recipe import NO_HEADER, Reading
from ..table.notices import Notice
from . import blocks, headers, layout_notices
from .blocks import StackedTable
from .raw_sheet import RawSheet
from .row_judge import RowJudge
from .totals import find_totals

_ROWS_SEARCHED = 100
"""For the header from the top, and for notes from the bottom."""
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
_MIN_ROWS_OF_PASSAGE = 2
"""A lone word just above this many rows of notes is their heading."""


@dataclass(frozen=True)
class Layout:
    """Rows count from 0 here, and from 1 in recipes and sentences."""

    sheet: RawSheet
    """Without the columns of other tables."""
    header: int | None
    header_band: list[int]
    """The header and the rows above or below it that belong to it."""
    repeated_headers: list[int]
    rows: Ints
    notes: list[str]
    notices: list[Notice]
    body_notes: list[str]
    """On repeated headers and empty rows."""
    totals_and_notes: list[int]
    """The rows that were passed over as such."""


def find_layout(sheet: RawSheet, asked: Reading) -> Layout:
    if not len(sheet.used_rows):
        raise UserError("It is empty. Choose a file with a table in it.")
    if asked.all_columns:
        return _layout_of_rows(sheet, asked)
    columns = blocks.main_columns(sheet)
    layout = _layout_of_rows(sheet.narrowed(columns), asked)
    if layout.header is not None and (
        width := headers.width_before_repeat(layout.sheet.texts_in(layout.header))
    ):
        columns = columns[:width]
        layout = _layout_of_rows(sheet.narrowed(columns), asked)
    if layout.sheet is not sheet:
        layout.notices.append(layout_notices.side_table_notice(sheet, columns))
    return layout


def _layout_of_rows(sheet: RawSheet, asked: Reading) -> Layout:
    own_rows, notices = _own_rows(sheet, asked)
    judge = RowJudge(sheet, own_rows)
    header = _find_header(judge) if asked.header_row is None else _chosen_header(judge, asked.header_row)
    above = sheet.used_rows[sheet.used_rows < (_first_unheaded_row(judge) if header is None else header)]
    if asked.header_row is None and header is not None and headers.has_names_under_codes(judge, header):
        notices.append(layout_notices.codes_notice(sheet, header))
        header += 1

    band = [] if header is None else _header_band(judge, header)
    body = own_rows[own_rows > band[-1]] if band else own_rows[own_rows >= sheet.used_rows[len(above)]]
    under_header = [row for row in band if header is not None and row > header]
    repeated = [] if header is None else headers.repeated_headers(judge, header, body)
    repeated_bands = [] if header is None else _with_their_bands(judge, repeated, header, body)
    rows = _without(body, repeated_bands)
    totals_and_notes = []
    if not asked.all_rows:
        totals = find_totals(judge, rows)
        rows = _without(rows, totals)
        footnotes = _footnotes(judge, rows, repeated)
        rows = _without(rows, footnotes)
        totals_and_notes = sorted(totals + footnotes)

    sentences = [
        (above.tolist(), "Passed over {rows} above the table: {cells}."),
        (under_header, "Passed over {rows} under the header, as units or part of the names: {cells}."),
    ]
    notes = [layout_notices.passed_over(sentence, sheet, passed) for passed, sentence in sentences if passed]
    if header is None and asked.header_row is None:
        notes.append("No header row was found, so the columns are called Column 1, Column 2 and so on.")
    body_notes = _body_notes(sheet, rows, repeated_bands)
    return Layout(sheet, header, band, repeated, rows, notes, notices, body_notes, totals_and_notes)


def _body_notes(sheet: RawSheet, rows: Ints, repeated_bands: list[int]) -> list[str]:
    notes = []
    if repeated_bands:
        sentence = "Passed over {rows} where the header is repeated: {cells}."
        notes.append(layout_notices.passed_over(sentence, sheet, repeated_bands))
    if len(rows) and (empty_rows := _count_empty_rows(sheet, rows)):
        notes.append(f"Passed over {words.count(empty_rows, 'empty row')} within the table.")
    return notes


def _without(rows: Ints, unwanted: list[int]) -> Ints:
    return np.delete(rows, np.searchsorted(rows, unwanted)) if unwanted else rows


def _count_empty_rows(sheet: RawSheet, rows: Ints) -> int:
    first, last = np.searchsorted(sheet.used_rows, [rows[0], rows[-1]])
    return int(rows[-1] - rows[0] - (last - first))


def _own_rows(sheet: RawSheet, asked: Reading) -> tuple[Ints, list[Notice]]:
    """The filled rows of the table to read, and a notice for each other table above or below it."""
    tables = blocks.stacked_tables(sheet)
    if len(tables) == 1:
        return sheet.used_rows, []
    if asked.header_row:
        main = next((table for table in tables if asked.header_row - 1 in table.rows), tables[0])
    else:
        cell_counts = [int(sheet.filled_counts[table.rows].sum()) for table in tables]
        main = tables[blocks.main_index([len(table.rows) for table in tables], cell_counts)]
    if asked.all_rows:
        return sheet.used_rows[sheet.used_rows >= main.rows[0]], []
    return main.rows, [_other_table_notice(sheet, table) for table in tables if table is not main]


def _other_table_notice(sheet: RawSheet, table: StackedTable) -> Notice:
    header = _find_header(RowJudge(sheet, table.rows)) if table.header is None else table.header
    return layout_notices.other_table_notice(sheet, table.rows.tolist(), header or int(table.rows[0]))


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
    header = _first_with_same_names(judge, header)
    wide_enough = judge.filled_counts[header] >= _MIN_HEADER_SHARE * judge.usual_width
    # Where names are merged across rows, no one row holds them all.
    merged_down = any(merge.covers_row(header) and merge.top < merge.bottom for merge in judge.sheet.merges)
    return header if wide_enough or merged_down else None


def _first_with_same_names(judge: RowJudge, header: int) -> int:
    """Above a header in another column order, the rows of data can pass for notes."""
    names = set(headers.name_keys(judge.profile(header).texts))
    for row in judge.used_rows[judge.used_rows < header][:-1].tolist():
        if len(names) > 1 and headers.are_alike(set(headers.name_keys(judge.profile(row).texts)), names):
            return row
    return header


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


def _with_their_bands(judge: RowJudge, repeated: list[int], header: int, body: Ints) -> list[int]:
    """The repeated headers, with the titles and units that are repeated around them."""
    if not repeated:
        return []
    sheet = judge.sheet
    around_header = judge.used_rows[judge.used_rows < body[0]][-_ROWS_LOOKED_AHEAD:].tolist()
    rows = set(repeated)
    for original in around_header:
        copies = np.intersect1d(np.array(repeated) + original - header, body).tolist()
        names = sorted(headers.name_keys(sheet.texts_in(original)))
        rows.update(row for row in copies if sorted(headers.name_keys(sheet.texts_in(row))) == names)
    return sorted(rows)


def _footnotes(judge: RowJudge, rows: Ints, repeated_headers: list[int]) -> list[int]:
    """The notes at the foot of the table, and of each part of it that ends at a repeated header."""
    footnotes: list[int] = []
    for part in np.split(rows, np.searchsorted(rows, repeated_headers)):
        last_rows = part[-_ROWS_SEARCHED:].tolist()
        full_rows = [row for row in last_rows if not judge.is_sparse(row)]
        last_full = max(full_rows, default=-1)
        for notes_below, row in enumerate(reversed(last_rows[1:])):
            heads_notes = notes_below >= _MIN_ROWS_OF_PASSAGE and row + 1 == footnotes[-1]
            set_apart = bool(full_rows) and not judge.filled_counts[last_full:row].all()
            if not judge.is_note(row, set_apart or (heads_notes and judge.filled_counts[row] == 1)):
                break
            footnotes.append(row)
    return sorted(footnotes)
