"""Cuts the table out of a raw sheet, and names its columns."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np

from .. import words
from ..arrays import Ints
from ..errors import UserError
from ..progress import Progress
from ..recipe import NO_HEADER, Reading
from ..table import naming
from ..table.by_column import for_each_column
from ..table.cells import Cells
from ..table.notices import Notice
from ..table.table import Source, Table, understand
from . import layout_notices
from .headers import has_header, name_key, name_keys
from .layout import Layout, find_layout
from .raw_sheet import Merge, RawSheet


def extract_table(sheet: RawSheet, source: Source, progress: Progress) -> tuple[Table, list[int]]:
    """The table, and where each of its columns stands in the sheet. To save memory, it uses the sheet up."""
    progress.step("Finding the table")
    asked = source.reading
    layout = find_layout(sheet, asked)
    columns_before = layout.sheet.first_column - sheet.first_column
    sheet = layout.sheet
    header_names = _header_names(sheet, layout)
    notes, notices = [*sheet.notes, *layout.notes], list(layout.notices)
    # Of a large file this is only the head. Its odd rows are told once all of it has been read.
    if not source.is_large:
        notes += [*sheet.body_notes, *layout.body_notes, *_ragged_notes(sheet, layout)]
        if layout.totals_and_notes:
            notices.append(layout_notices.totals_notice(sheet, layout.totals_and_notes))
    notes += _fill_merged(sheet, layout)
    source = replace(source, like_sheets=_like_sheets(sheet, layout))
    notes += _match_by_name(sheet, layout, header_names)
    rows, hidden_row_notices = _shown_rows(sheet, layout.rows, asked)

    def cut_to_body(index: int) -> Cells:
        sheet.columns[index] = sheet.columns[index].take(rows)
        return sheet.columns[index]

    cells = for_each_column(cut_to_body, range(len(header_names)), sheet.height, progress)
    name_of, column_notes = _name_columns(sheet, header_names, layout, source)
    name_of, hidden_column_notices = _shown_columns(sheet, name_of, asked)

    progress.step("Understanding the columns")
    header_row = NO_HEADER if layout.header is None else layout.header + 1
    source = replace(source, reading=replace(source.reading, header_row=header_row))
    table = understand(
        source, list(name_of.values()), [cells[index] for index in name_of], rows + 1, progress
    )
    table = replace(
        table,
        layout_notes=(*notes, *column_notes),
        layout_notices=(*notices, *hidden_row_notices, *hidden_column_notices),
    )
    return table, [columns_before + index for index in name_of]


def _name_columns(
    body: RawSheet, header_names: list[str], layout: Layout, source: Source
) -> tuple[dict[int, str], list[str]]:
    """The name of each column to read, by its index; and notes."""
    notes = []
    kept = [index for index, name in enumerate(header_names) if name or not body.columns[index].empty.all()]
    last_column = len(header_names) - 1
    if source.format == "text" and not body.ragged_rows and kept and kept[-1] == last_column - 1:
        kept.append(last_column)  # Every line ends in a separator, and so will the export's.
    empty_columns = kept[-1] - kept[0] + 1 - len(kept) if kept else 0
    if empty_columns:
        notes.append(f"Passed over {words.count(empty_columns, 'empty column')} with no name.")

    name_of = dict(zip(kept, unique_names([header_names[index] for index in kept]), strict=True))
    renamed = [name for index, name in name_of.items() if name != header_names[index]]
    if renamed and layout.header is not None:
        notes.append(f"Columns with a blank or repeated name are called {words.names(renamed)}.")
    return name_of, notes


def _shown_columns(
    sheet: RawSheet, name_of: dict[int, str], asked: Reading
) -> tuple[dict[int, str], list[Notice]]:
    """The columns to read, and a notice if any are hidden."""
    hidden = {column - sheet.first_column for column in sheet.hidden.columns}
    hidden_names = [name for index, name in name_of.items() if index in hidden]
    if not hidden_names:
        return name_of, []
    if asked.skip_hidden_columns:
        name_of = {index: name for index, name in name_of.items() if index not in hidden}
        if not name_of:
            raise UserError("All its columns are hidden. Read the hidden columns too.")
    return name_of, [layout_notices.hidden_columns_notice(hidden_names, bool(asked.skip_hidden_columns))]


def _shown_rows(sheet: RawSheet, rows: Ints, asked: Reading) -> tuple[Ints, list[Notice]]:
    """The rows to read, and a notice if any are hidden."""
    is_hidden = np.isin(rows, sheet.hidden.rows)
    if not is_hidden.any():
        return rows, []
    notice = layout_notices.hidden_rows_notice(int(is_hidden.sum()), bool(asked.skip_hidden_rows))
    return rows[~is_hidden] if asked.skip_hidden_rows else rows, [notice]


def _like_sheets(sheet: RawSheet, layout: Layout) -> tuple[str, ...]:
    if layout.header is None or not sheet.other_sheets:
        return ()
    names = set(name_keys(sheet.texts_in(layout.header)))
    return tuple(name for name, top_rows in sheet.other_sheets.items() if has_header(top_rows, names))


def _match_by_name(sheet: RawSheet, layout: Layout, header_names: list[str]) -> list[str]:
    """Moves the cells under each repeated header to the columns of their names. A new name adds a column."""
    if layout.header is None or not layout.repeated_headers:
        return []
    first_keys = _numbered_keys(sheet.texts_in(layout.header))
    keys = list(first_keys)
    originals = list(sheet.columns)
    blank = Cells.of_words([""], np.zeros(sheet.height, dtype=np.int8))
    parts = [
        (top, bottom, sheet.texts_in(top))
        for top, bottom in pairwise([*layout.repeated_headers, sheet.height])
    ]
    reordered = []
    for top, bottom, texts in parts:
        part_keys = _numbered_keys(texts)
        if part_keys == first_keys:
            continue
        reordered.append(top + 1)
        rows = np.arange(top, bottom)
        cells_of = {key: cells.take(rows) for key, cells in zip(part_keys, originals, strict=True)}
        for key, text in zip(part_keys, texts, strict=True):
            if key not in keys and (text or not cells_of[key].empty.all()):
                keys.append(key)
                header_names.append(text)
                sheet.columns.append(blank)
        for index, key in enumerate(keys):
            moved = cells_of[key] if key in cells_of else blank.take(rows)
            sheet.columns[index] = sheet.columns[index].with_rows(rows, moved)
    if not reordered:
        return []
    sheet.columns[:] = [cells.merged() for cells in sheet.columns]
    return [f"The columns change at {words.row_list(reordered)}, so the cells below were matched by name."]


def _numbered_keys(texts: list[str]) -> list[tuple[str, int]]:
    """Each name with the number of times that it came before, which tells blank and repeated names apart."""
    seen: Counter[str] = Counter()
    keys = []
    for key in map(name_key, texts):
        keys.append((key, seen[key]))
        seen[key] += 1
    return keys


def unique_names(names: list[str]) -> list[str]:
    taken: set[str] = set()
    return [naming.unused(name.strip() or f"Column {number}", taken) for number, name in enumerate(names, 1)]


def _header_names(sheet: RawSheet, layout: Layout) -> list[str]:
    """The header's own names, helped by the rows around it where one is blank or repeated."""
    if layout.header is None:
        return [""] * len(sheet.columns)
    headings = [[text.strip() for text in cells.at(layout.header_band)] for cells in sheet.columns]
    _spread_group_names(headings)
    header_depth = layout.header_band.index(layout.header)
    occurrences = Counter(heading[header_depth] for heading in headings)
    names = []
    for heading in headings:
        own_name = heading[header_depth]
        if own_name and occurrences[own_name] == 1:
            names.append(own_name)
        else:
            different_parts = dict.fromkeys(part for part in heading if part)
            names.append(" ".join(different_parts))
    return names


def _spread_group_names(headings: list[list[str]]) -> None:
    """A group's name is written once, over the first of its columns. This copies it to the others."""
    for left, heading in pairwise(headings):
        for depth in range(len(heading) - 1):
            both_continue_below = any(heading[depth + 1 :]) and any(left[depth + 1 :])
            if not heading[depth] and both_continue_below:
                heading[depth] = left[depth]


def _ragged_notes(sheet: RawSheet, layout: Layout) -> list[str]:
    ragged = layout.rows[np.isin(layout.rows, sheet.ragged_rows)].tolist()
    if not ragged:
        return []
    row_numbers = words.row_list(row + 1 for row in ragged)
    if len(ragged) == 1:
        return [
            f"1 row had more or fewer fields than the rest ({row_numbers}). "
            "It was kept: missing fields are blank, and extra ones are in columns of their own. "
            "Check that its values are in the right columns."
        ]
    return [
        f"{words.count(len(ragged))} had more or fewer fields than the rest ({row_numbers}). "
        "They were kept: missing fields are blank, and extra ones are in columns of their own. "
        "Check that their values are in the right columns."
    ]


def _fill_merged(sheet: RawSheet, layout: Layout) -> list[str]:
    """A value merged down one column belongs to each of those rows. Wider blocks are only decoration."""
    if not len(layout.rows):
        return []
    merges = [merge for merge in sheet.merges if layout.rows[0] <= merge.top <= layout.rows[-1]]
    if not merges:
        return []
    blocks = words.count(len(merges), "block")
    if any(merge.left != merge.right for merge in merges):
        return [
            f"The table has {blocks} of merged cells. Each value stays in its first cell; the rest are blank."
        ]
    _fill_down(sheet, merges)
    return [f"The table has {blocks} of cells merged down a column. Each of those rows was given the value."]


def _fill_down(sheet: RawSheet, merges: list[Merge]) -> None:
    merged_columns = {merge.left for merge in merges if 0 <= merge.left < len(sheet.columns)}
    codes_by_column = {index: sheet.columns[index].codes.copy() for index in merged_columns}
    for merge in merges:
        if merge.left in merged_columns:
            codes = codes_by_column[merge.left]
            codes[merge.top : merge.bottom + 1] = codes[merge.top]
    for index, codes in codes_by_column.items():
        sheet.columns[index] = replace(sheet.columns[index], codes=codes)
