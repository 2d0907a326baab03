"""Cuts the table out of a raw sheet, and names its columns."""

from collections import Counter
from dataclasses import replace
from itertools import pairwise

import numpy as np

from .. import words
from ..progress import Progress, in_parallel
from ..recipe import NO_HEADER
from ..table import naming
from ..table.cells import Cells
from ..table.table import Source, Table, understand
from .layout import Layout, find_layout
from .raw_sheet import Merge, RawSheet


def extract_table(sheet: RawSheet, source: Source, progress: Progress) -> tuple[Table, list[int]]:
    """The table, and where each of its columns stands in the sheet. To save memory, it uses the sheet up."""
    progress.step("Finding the table")
    layout = find_layout(sheet, source.reading.header_row)
    header_names = _header_names(sheet, layout)
    merge_notes = _fill_merged(sheet, layout)
    notes = [*sheet.notes, *layout.notes, *_ragged_notes(sheet, layout), *merge_notes]

    def cut_to_body(index: int) -> Cells:
        sheet.columns[index] = sheet.columns[index].take(layout.rows)
        return sheet.columns[index]

    cells = list(in_parallel(cut_to_body, range(len(header_names)), progress))
    kept = [index for index, name in enumerate(header_names) if name or not cells[index].empty.all()]
    last_column = len(header_names) - 1
    if source.format == "text" and not sheet.ragged_rows and kept and kept[-1] == last_column - 1:
        kept.append(last_column)  # Every line ends in a separator, and so will the export's.
    empty_columns = kept[-1] - kept[0] + 1 - len(kept) if kept else 0
    if empty_columns:
        notes.append(f"Passed over {words.count(empty_columns, 'empty column')} with no name.")

    written_names = [header_names[index] for index in kept]
    names = unique_names(written_names)
    renamed = [name for written, name in zip(written_names, names, strict=True) if written != name]
    if renamed and layout.header is not None:
        notes.append(f"Columns with a blank or repeated name are called {words.names(renamed)}.")

    progress.step("Understanding the columns")
    header_row = NO_HEADER if layout.header is None else layout.header + 1
    source = replace(source, reading=replace(source.reading, header_row=header_row))
    table = understand(source, names, [cells[index] for index in kept], layout.rows + 1, progress)
    return replace(table, layout_notes=tuple(notes)), kept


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
