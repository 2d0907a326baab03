"""Marks the user's own test rows."""

from dataclasses import replace

import numpy as np

from .. import words
from ..arrays import Mask
from ..errors import UserError
from ..progress import Progress
from ..steps import OwnTestFile, OwnTestRows
from ..table.preparation import AppliedStep
from ..table.table import Table
from .conditions import condition_notes, describe, rows_meeting
from .sources import Sources
from .stacking import stack


def mark_file(
    step: OwnTestFile, table: Table, sources: Sources, progress: Progress
) -> tuple[Table, AppliedStep]:
    other = sources.table(step.file, step.sheet, progress)
    title = other.title_beside(table)
    if not len(other):
        raise UserError(f"There are no rows to test on in {title}. Choose a file with data.")
    stacked, notes = stack(table, [other], progress)
    marked = _marked(stacked, np.arange(len(stacked)) >= len(table))
    effect = f"{words.count(len(other), 'test row')} added"
    return marked, AppliedStep(f"Test on the rows of {title}", effect, tuple(notes))


def mark_rows(step: OwnTestRows, table: Table, _: Sources, __: Progress) -> tuple[Table, AppliedStep]:
    is_test = rows_meeting(step.where, table)
    condition, notes = describe(step.where), condition_notes(step.where, table)
    if not is_test.any():
        raise UserError(
            " ".join([f"There is no row where {condition}, so there is none to test on.", *notes])
        )
    if is_test.all():
        raise UserError(f"{condition} in every row, so none is left for training. Choose another condition.")
    marked = _marked(table, is_test)
    marker = table.columns[table.index_of(step.where.column)].name
    preparation = replace(marked.preparation, test_markers=(*marked.preparation.test_markers, marker))
    effect = words.count(np.count_nonzero(is_test), "test row")
    applied = AppliedStep(f"Test on the rows where {condition}", effect, notes)
    return replace(marked, preparation=preparation), applied


def _marked(table: Table, is_test: Mask) -> Table:
    """Rows that an earlier step marked stay marked."""
    before = table.preparation
    if before.is_test is not None:
        is_test = is_test | before.is_test
    return replace(table, preparation=replace(before, is_test=is_test))
