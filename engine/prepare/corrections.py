"""Corrects single cells.

A row is known by its cells as its file has them, so other steps can come and go without losing it.
"""

import hashlib
from collections.abc import Sequence
from weakref import WeakKeyDictionary

import numpy as np
import pyarrow as pa
from msgspec import structs

from .. import words
from ..arrays import NO_ROWS, Ints, batches
from ..errors import UserError
from ..progress import Progress
from ..steps import CorrectCell, Step
from ..table import naming
from ..table.cells import join
from ..table.preparation import AppliedStep
from ..table.table import Table
from .conditions import describe_value, unquoted
from .recoding import split_at_equals, with_texts
from .sources import Sources

UNPINNED = ""
"""The fingerprint of a correction that names its row by number alone, as the command line does."""
_DIGEST_BYTES = 8
_BETWEEN_CELLS = "\x1f"
_ROWS_A_BATCH = 50_000
_FINGERPRINTS: WeakKeyDictionary[Table, Ints] = WeakKeyDictionary()
"""Of all the rows of a table, for as long as it is open: every correction searches the same ones."""


def correction_of(sources: Sources, table: Table, row: int, column: str, value: str) -> CorrectCell:
    """The step that puts `value` in one cell. `row` is an index in `table`, which `sources` gave."""
    step = CorrectCell(column, value, int(table.row_numbers[row]), UNPINNED, int(table.source_indices[row]))
    return _pinned(step, _tables_read(sources, table)[step.source_index])


def parse_correction(text: str) -> CorrectCell:
    """Reads "17: Age = 45", for the row that has that number in the opened file."""
    number, _, rest = text.partition(":")
    number = number.strip().lower().removeprefix("row").strip()
    sides = split_at_equals(rest)
    if sides is None or not number.isdecimal():
        raise UserError(
            f"{words.quoted(text)} is not a usable correction. Write the row's number, a colon, the column, "
            "= and the new value, such as “17: Age = 45”."
        )
    column, value = map(unquoted, sides)
    return CorrectCell(column, value, int(number), UNPINNED)


def pin_corrections(steps: Sequence[Step], opened: Table) -> tuple[Step, ...]:
    """Gives a fingerprint to the corrections that have only a row's number in the opened file."""
    return tuple(
        _pinned(step, opened) if isinstance(step, CorrectCell) and step.row_fingerprint == UNPINNED else step
        for step in steps
    )


def _pinned(step: CorrectCell, as_read: Table) -> CorrectCell:
    rows = np.flatnonzero(as_read.row_numbers == step.row_number)
    if not len(rows):
        raise UserError(
            f"{words.quoted(as_read.source.name)} has no data in row {step.row_number}. "
            "Use the row's number as Excel shows it."
        )
    return structs.replace(step, row_fingerprint=_as_text(_fingerprints(as_read, rows)[0]))


def correct_cell(
    step: CorrectCell, table: Table, sources: Sources, progress: Progress
) -> tuple[Table, AppliedStep]:
    index = table.index_of(step.column)
    if step.row_fingerprint == UNPINNED:
        step = _pinned(step, sources.main)
    located = _locate(step, _tables_read(sources, table), progress)
    row_number = step.row_number
    rows = NO_ROWS
    if len(located) == 1:
        source_index, row_number = located[0]
        rows = np.flatnonzero((table.row_numbers == row_number) & (table.source_indices == source_index))

    name = words.quoted(table.columns[index].name)
    sentence = f"In row {row_number}, set {name} to {describe_value(step.value)}"
    if not len(rows):
        if not located:
            reason = "no row has the cells that it was made for"
        elif len(located) > 1:
            reason = "several rows have the cells that it was made for"
        else:
            reason = "an earlier step removes that row"
        note = f"The correction of {name} in row {row_number} was not made: {reason}."
        return table, AppliedStep(sentence, "0 rows changed", (note,))
    table, changed, notes = with_texts(table, index, rows, [step.value], np.zeros(len(rows), dtype=int))
    if row_number != step.row_number:
        notes = (
            f"The row in which {name} is corrected has moved from {step.row_number} to {row_number}.",
            *notes,
        )
    return table, AppliedStep(sentence, f"{words.count(changed)} changed", notes)


def _tables_read(sources: Sources, table: Table) -> list[Table]:
    """One for each of the table's `row_sources`."""
    by_source = {other.row_sources[0]: other for other in sources.others.values()}
    return [sources.main, *(by_source[source] for source in table.preparation.stacked)]


def _locate(step: CorrectCell, tables: list[Table], progress: Progress) -> list[tuple[int, int]]:
    """The source index and number of the row where it was, or else of every row that has its cells."""
    if 0 <= step.source_index < len(tables):
        expected = tables[step.source_index]
        there = _fingerprints(expected, np.flatnonzero(expected.row_numbers == step.row_number))
        if step.row_fingerprint in map(_as_text, there):
            return [(step.source_index, step.row_number)]
    wanted = np.uint64(int(step.row_fingerprint, 16))
    return [
        (source_index, row_number)
        for source_index, table in enumerate(tables)
        for row_number in table.row_numbers[_all_fingerprints(table, progress) == wanted].tolist()
    ]


def _all_fingerprints(table: Table, progress: Progress) -> Ints:
    if table not in _FINGERPRINTS:
        fingerprints = np.zeros(len(table), dtype=np.uint64)
        for batch in batches(len(table), _ROWS_A_BATCH):
            progress.check()
            fingerprints[batch] = _fingerprints(table, np.arange(batch.start, batch.stop))
        _FINGERPRINTS[table] = fingerprints
    return _FINGERPRINTS[table]


def _fingerprints(table: Table, rows: Ints) -> Ints:
    """Of the exact texts, in any order of columns. Those of the lineage round, so two rows could share one."""
    columns = sorted(table.columns, key=lambda column: naming.key_of(column.name))
    texts = [column.cells.texts.take(column.cells.codes[rows]) for column in columns]
    joined = pa.array(join(*texts, separator=_BETWEEN_CELLS)).cast(pa.binary())
    digests = [hashlib.blake2b(row, digest_size=_DIGEST_BYTES).digest() for row in joined.to_pylist()]
    return np.frombuffer(b"".join(digests), dtype=">u8")


def _as_text(fingerprint: np.integer) -> str:
    return f"{int(fingerprint):016x}"
