"""The steps that remove rows: filters, and duplicates."""

from collections.abc import Iterator, Sequence

import numpy as np

from .. import words
from ..arrays import Floats, Mask, fingerprint
from ..errors import UserError
from ..progress import Progress
from ..steps import Filter, RemoveDuplicates
from ..table import kinds, number_reading
from ..table.cells import Cells, Tag
from ..table.column import Column, read_categories
from ..table.preparation import AppliedStep
from ..table.table import Table
from .conditions import condition_notes, describe, rows_meeting
from .rows import keep_rows
from .sources import Sources


def filter_rows(step: Filter, table: Table, _: Sources, progress: Progress) -> tuple[Table, AppliedStep]:
    is_kept = rows_meeting(step.keep, table)
    notes = condition_notes(step.keep, table)
    if not is_kept.any():
        raise UserError(" ".join([f"There is no row where {describe(step.keep)}.", *notes]))
    sentence = f"Keep the rows where {describe(step.keep)}"
    return keep_rows(table, is_kept), AppliedStep(sentence, _removal(is_kept), notes)


def remove_duplicates(
    step: RemoveDuplicates, table: Table, _: Sources, progress: Progress
) -> tuple[Table, AppliedStep]:
    """The first of equal rows stays. The user's own test rows are compared only with each other."""
    columns = [table.columns[table.index_of(name)] for name in step.columns] or table.columns
    is_kept = ~_repeats_an_earlier_row(table, columns, progress)
    if step.columns:
        sentence = f"Remove the rows that repeat an earlier row's {words.names(step.columns)}"
    else:
        sentence = "Remove duplicate rows"
    return keep_rows(table, is_kept), AppliedStep(sentence, _removal(is_kept))


def _removal(is_kept: Mask) -> str:
    return f"{words.count(np.count_nonzero(~is_kept))} removed"


def _repeats_an_earlier_row(table: Table, columns: Sequence[Column], progress: Progress) -> Mask:
    import pandas as pd

    def compared_values() -> Iterator[Floats]:
        if table.preparation.is_test is not None:
            yield table.preparation.is_test.astype(float)
        for column in columns:
            progress.check()
            yield from _telling_values(column)

    # Fingerprints are quick, and leave few rows to compare in full.
    fingerprints = pd.Series(fingerprint(compared_values(), len(table)))
    candidates = np.flatnonzero(fingerprints.duplicated(keep=False))
    repeats = np.zeros(len(table), dtype=bool)
    if len(candidates):
        frame = pd.DataFrame(dict(enumerate(values[candidates] for values in compared_values())))
        repeats[candidates] = frame.duplicated()
    return repeats


def _telling_values(column: Column) -> Iterator[Floats]:
    """The values, and what sets apart cells of one value: $5 and €5, <5 and 5, or two unreadable words."""
    yield column.values()
    if not column.measured:
        return
    cells = column.cells
    currencies = column.currencies(np.arange(len(cells)))
    if currencies.any():
        yield currencies.astype(float)
    is_worded = number_reading.limit_levels(cells, column.by_level)
    is_worded[kinds.stray_levels(cells, column.by_level)] = True
    if is_worded.any():
        wording = np.full(len(is_worded), np.nan)
        wording[is_worded] = read_categories(
            Cells.each(cells.texts.filter(is_worded), Tag.TEXT), ordered=False
        )
        yield wording[cells.codes]
