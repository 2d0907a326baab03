"""Removes rows, and keeps account of them."""

from dataclasses import replace

import numpy as np

from ..arrays import Ints, Mask
from ..table import kinds
from ..table.cells import Cells
from ..table.column import Column, read_categories
from ..table.preparation import RemovedRows
from ..table.table import Table


def keep_rows(table: Table, rows: Mask | Ints) -> Table:
    """Those rows, in the table's order. The others are recorded against the step that is being applied."""
    is_kept = np.zeros(len(table), dtype=bool)
    is_kept[rows] = True
    if is_kept.all():
        return table
    kept = np.flatnonzero(is_kept)
    before = table.preparation
    removed = RemovedRows(len(before.applied), table.row_numbers[~is_kept], table.source_indices[~is_kept])
    preparation = replace(
        before,
        source_indices=None if before.source_indices is None else before.source_indices[kept],
        is_test=None if before.is_test is None else before.is_test[kept],
        removed=(*before.removed, removed),
    )
    columns = tuple(_take(table, column, kept) for column in table.columns)
    return replace(table, columns=columns, row_numbers=table.row_numbers[kept], preparation=preparation)


def _take(table: Table, column: Column, rows: Ints) -> Column:
    """Numbers, dates and codes keep their meaning. A column with words is read again: its kind may change."""
    taken = column.take(rows)
    cells = taken.cells
    if column.code:
        return replace(taken, by_level=read_categories(cells, ordered=True))
    if column.measured and taken.filled and not kinds.stray_levels(cells, taken.by_level):
        return taken
    return read_afresh(table, column, cells)


def read_afresh(table: Table, column: Column, cells: Cells) -> Column:
    """The column with other cells, as the kind that fits them. Labels that the file declared stay labels."""
    fresh = table.read_cells(column, cells)
    if column.measured or fresh.kind == column.kind:
        return fresh
    was_declared = table.read_cells(column, column.cells).kind != column.kind
    return table.read_cells(column, cells, column.kind) if was_declared else fresh
