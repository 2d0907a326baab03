"""Stacks other sheets and files under a table."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from .. import limits, words
from ..arrays import fingerprint
from ..errors import UserError
from ..progress import Progress
from ..steps import AllSheets, Append
from ..table import naming
from ..table.by_column import for_each_column
from ..table.preparation import AppliedStep, Preparation, RemovedRows, row_keys
from ..table.table import Table
from .sources import Sources, having_read, notes_on_reading
from .stacked_columns import StackedColumn, stack_column

_NAMES_LISTED = 12
_MIN_REPEATED_SHARE = 0.5
"""When this much of a source repeats the rows above it, it may be a copy or a summary of them."""


def append(step: Append, table: Table, sources: Sources, progress: Progress) -> tuple[Table, AppliedStep]:
    other = sources.table(step.file, step.sheet, progress)
    stacked, notes = stack(table, [other], progress)
    sentence = f"Stack {other.title_beside(table)} under the rows"
    notes += _repeat_notes(stacked, [other])
    return stacked, AppliedStep(sentence, f"{words.count(len(other))} added", tuple(notes))


def all_sheets(_: AllSheets, table: Table, sources: Sources, progress: Progress) -> tuple[Table, AppliedStep]:
    others = [other for other in sources.like_sheets(progress) if not _is_among(other, table)]
    if not others:
        note = f"No other sheet of {words.quoted(table.source.name)} has the table's columns."
        return table, AppliedStep("Stack every sheet that has the table's columns", "0 rows added", (note,))
    stacked, notes = stack(table, others, progress)
    notes += _repeat_notes(stacked, others)
    used = {source.sheet for source in stacked.row_sources if source.sha256 == table.source.sha256}
    if unused := [sheet for sheet in table.source.sheets if sheet not in used]:
        notes.append(f"Not stacked, as hidden or with other columns: {words.names(unused, _NAMES_LISTED)}.")
    names = words.names((other.source.reading.sheet or "" for other in others), _NAMES_LISTED)
    sentence = f"Stack every sheet that has the table's columns: {names}"
    return stacked, AppliedStep(sentence, f"{words.count(len(stacked) - len(table))} added", tuple(notes))


def stack(table: Table, others: Sequence[Table], progress: Progress) -> tuple[Table, list[str]]:
    """The table with the rows of the others under its own, and notes on what differs."""
    for other in others:
        _check_fits(table, other)
    tables = [table, *others]
    name_by_key: dict[str, str] = {}
    for column in (column for each in tables for column in each.columns):
        name_by_key.setdefault(naming.key_of(column.name), column.name)
    limits.check_size(sum(map(len, tables)), len(name_by_key))

    progress.step("Stacking the rows")
    preparation = _with_sources(table, others)
    source_indices = range(len(table.row_sources), len(preparation.stacked) + 1)
    keys = [table.row_keys]
    keys += [
        row_keys(np.array(index), other.row_numbers)
        for index, other in zip(source_indices, others, strict=True)
    ]
    names, n_rows = list(name_by_key.values()), sum(map(len, tables))
    columns = for_each_column(
        lambda index: stack_column(names[index], tables, keys), range(len(names)), n_rows, progress
    )
    reopened = replace(
        table.reopened,
        undersampled=any(each.reopened.undersampled for each in tables),
        weight_column=next(filter(None, (each.reopened.weight_column for each in tables)), None),
    )
    stacked = replace(
        table,
        columns=tuple(each.column for each in columns),
        row_numbers=np.concatenate([each.row_numbers for each in tables]),
        reopened=reopened,
        preparation=preparation,
    )
    stacked = stacked.doubting([each.column.name for each in columns if each.is_guessed])
    notes = _difference_notes(tables, columns)
    notes += [note for other in others for note in notes_on_reading(other, table)]
    return having_read(stacked, others), notes


def _is_among(other: Table, table: Table) -> bool:
    return any(source.is_same_as(other.row_sources[0]) for source in table.row_sources)


def _check_fits(table: Table, other: Table) -> None:
    title = other.title_beside(table)
    if other.reopened.problem:
        raise UserError(other.reopened.problem)
    if _is_among(other, table):
        raise UserError(
            f"The rows of {title} are in the table already, and would count twice. Choose another file or sheet."
        )
    if all(table.find(column.name) is None for column in other.columns):
        theirs = words.names(column.name for column in other.columns)
        raise UserError(
            f"None of the table's columns is in {title}, which has {theirs}. "
            "Columns are matched by name, so give them the same names."
        )


def _with_sources(table: Table, others: Sequence[Table]) -> Preparation:
    before = table.preparation
    source_indices, removed = [table.source_indices], list(before.removed)
    for index, other in enumerate(others, len(table.row_sources)):
        source_indices.append(np.full(len(other), index, dtype=np.int32))
        not_real = other.reopened.left_out_numbers
        if len(not_real):
            of_other = np.full(len(not_real), index, dtype=np.int32)
            removed.append(
                RemovedRows(len(before.applied), not_real, of_other, other.reopened.left_out_origins)
            )
    added_rows = sum(map(len, others))
    return replace(
        before,
        stacked=(*before.stacked, *(other.row_sources[0] for other in others)),
        source_indices=np.concatenate(source_indices),
        removed=tuple(removed),
        is_test=None if before.is_test is None else np.pad(before.is_test, (0, added_rows)),
    )


def _difference_notes(tables: Sequence[Table], columns: Sequence[StackedColumn]) -> list[str]:
    """Tables that differ in the same way share a note."""
    titles_by_finding = defaultdict(list)
    for position, table in enumerate(tables):
        names_by_difference = defaultdict(list)
        for stacked in columns:
            if difference := stacked.differences[position]:
                names_by_difference[difference].append(stacked.column.name)
        for difference, names in names_by_difference.items():
            titles_by_finding[difference, words.names(names, _NAMES_LISTED)].append(
                table.title_beside(tables[0])
            )
    return [
        f"In {words.listing(titles)}, {difference}: {names}."
        for (difference, names), titles in titles_by_finding.items()
    ]


def _repeat_notes(stacked: Table, others: Sequence[Table]) -> list[str]:
    """`others` are the tables whose rows end `stacked`."""
    fingerprints = fingerprint((column.values() for column in stacked.columns), len(stacked))
    _, first_rows, group_of_row = np.unique(fingerprints, return_index=True, return_inverse=True)
    first_equal_row = first_rows[group_of_row]
    notes = []
    start = len(stacked) - sum(map(len, others))
    for other in others:
        repeats = np.count_nonzero(first_equal_row[start : start + len(other)] < start)
        if repeats and repeats >= _MIN_REPEATED_SHARE * len(other):
            notes.append(
                f"Rows of {other.title_beside(stacked)} that repeat a row above them: {repeats:,} of "
                f"{len(other):,}. If they are the same records, remove the duplicates."
            )
        start += len(other)
    return notes
