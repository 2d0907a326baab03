"""Opens an export of ours as its real rows alone.

A made row or a copy must not be tested on, and must not be trained on while its parent is tested on. Leaving
them all out settles both.
"""

import re
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import limits, words
from ..arrays import Ints
from ..progress import Progress
from ..recipe import Reading
from ..table.column import Column
from ..table.reopened import REAL, UNKNOWN, Reopened
from ..table.roles import guess_role
from ..table.table import Table, understand
from .lineage import AVERAGED, FROM_UNDERSAMPLED, NOT_DRAWN, NOT_FOUND, REMOVED, WEIGHT, Lineage
from .lineage_matching import match_rows
from .lineage_search import BALANCED_SHEET, Export, find_export, written_by_us
from .opening import open_table

_WEIGHT_NAME = re.compile(rf"{WEIGHT}(_\d+)?")


def open_real_rows(path: Path, asked: Reading, progress: Progress) -> Table:
    table = open_table(path, asked, progress)
    # After undersampling, the balanced rows can be so few that another sheet is taken for the data.
    passed_over = BALANCED_SHEET in table.source.sheets and table.source.reading.sheet != BALANCED_SHEET
    if passed_over and not asked.sheet and written_by_us(path):
        table = open_table(path, replace(asked, sheet=BALANCED_SHEET), progress)
    export = find_export(table, path, progress) if len(table) else None
    if export is None:
        return table
    # The sheet of test rows has the same columns, but is no more of the same data.
    table = replace(table, source=replace(table.source, like_sheets=()))
    return _real_rows(table, export, progress)


def _real_rows(table: Table, export: Export, progress: Progress) -> Table:
    lineage, lineage_name = export.lineage, words.quoted(export.lineage_name)
    if lineage is None:
        return _refused(
            table,
            f"Its lineage, {lineage_name}, is missing or damaged, so made rows could pass for real ones.",
        )
    if lineage.gives_reason(AVERAGED):
        return _refused(table, "It holds averages in place of real rows, and those cannot be tested on.")

    undersampled = any(map(lineage.gives_reason, (REMOVED, FROM_UNDERSAMPLED, NOT_DRAWN)))
    all_real = lineage.fingerprints is None and (lineage.origins[lineage.balanced] == REAL).all()
    if all_real:
        return replace(
            table, reopened=Reopened(undersampled=undersampled, weight_column=_weight_column(table))
        )

    lines = match_rows(table, lineage)
    if lines is None:
        return _refused(
            table,
            f"Its rows no longer match its lineage, {lineage_name}, so made rows could pass for real ones.",
        )
    origins = np.where(lines == NOT_FOUND, UNKNOWN, lineage.origins[lines])
    origins[origins == NOT_FOUND] = UNKNOWN
    is_real = origins == REAL
    if not is_real.any():
        return _refused(table, "None of its real rows are left, and made rows cannot be tested on.")
    identifiers = _linking_identifiers(table, lineage, lines[is_real], progress)
    reopened = Reopened(
        left_out_numbers=table.row_numbers[~is_real],
        left_out_origins=origins[~is_real],
        undersampled=undersampled,
        restored_columns=tuple(column.name for column in identifiers),
    )
    real = _take_rows(table, np.flatnonzero(is_real), progress)
    return replace(real, columns=(*real.columns, *identifiers), reopened=reopened)


def _refused(table: Table, reason: str) -> Table:
    problem = (
        f"{words.quoted(table.source.name)} is an EvenSheet export that cannot be scored honestly. {reason} "
        "A lineage is an export's record of where each row came from. Open the file that it was made from."
    )
    return replace(table, reopened=Reopened(problem=problem))


def _weight_column(table: Table) -> str | None:
    """Ours comes after any that the source had, and has a value for each class."""
    named = [column for column in table.columns if _WEIGHT_NAME.fullmatch(column.name)]
    return named[-1].name if named and named[-1].distinct <= limits.CLASSES else None


def _linking_identifiers(table: Table, lineage: Lineage, lines: Ints, progress: Progress) -> list[Column]:
    """Columns such as a customer's number. Without them, one customer's rows would be split at random."""
    moved = tuple(column for column in lineage.moved_columns if table.find(column.name) is None)
    of_real_rows = _take_rows(replace(lineage.table, columns=moved), lines, progress)
    return [column for column in of_real_rows.columns if guess_role(column).links_rows]


def _take_rows(table: Table, rows: Ints, progress: Progress) -> Table:
    """The columns are read afresh, so that the other rows have no say in their kinds or spellings."""
    cells = [column.cells.take(rows) for column in table.columns]
    names = [column.name for column in table.columns]
    fresh = understand(table.source, names, cells, table.row_numbers[rows], progress)
    declares_kinds = table.declared_target is not None  # As ARFF does.
    columns = tuple(
        replace(
            fresh.read_as(index, old.kind) if declares_kinds else fresh.columns[index],
            sheet_format=old.sheet_format,
            stored_type=old.stored_type,
        )
        for index, old in enumerate(table.columns)
    )
    return replace(
        fresh,
        columns=columns,
        layout_notes=table.layout_notes,
        layout_notices=table.layout_notices,
        declared_target=table.declared_target,
        doubts=table.doubts,
        doubtful_columns=table.doubtful_columns,
    )
