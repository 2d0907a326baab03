"""The tables of an export: balanced rows, test rows, lineage, and scored rows."""

import re
from collections.abc import Sequence
from dataclasses import replace
from enum import IntEnum

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Ints, Numbers
from ..files import lineage
from ..files.lineage_search import BALANCED_SHEET, LINEAGE_SHEET, TEST_SHEET
from ..files.sheet import OutputColumn, Sheet
from ..runs import Run, Scoring
from ..table import naming
from ..table.cells import Cells, Tag, join, number_texts
from ..table.classes import LEFT_OUT, NO_CLASS
from ..table.column import Column
from ..table.fingerprints import row_fingerprints
from ..table.reopened import ORIGINS, REAL
from ..table.roles import ColumnRole
from ..table.table import Source
from .rows import ExportRows, RealRows
from .typed_cells import as_typed_cells, export_format

_PLAIN_INTEGER = re.compile(r"0|-?[1-9]\d{0,8}")
"""A class name that loses nothing by being written as a number: no leading zero, and nine digits at most."""
_PROBABILITY_DECIMALS = 9
_PROBABILITY_FORMAT = "0.0%"


class _Reason(IntEnum):
    """Why a row of the file is in neither the balanced nor the test rows."""

    NONE = 0
    NO_CLASS = 1
    CLASS_LEFT_OUT = 2
    REMOVED = 3
    AVERAGED = 4
    NOT_REAL = 5


def moved_columns(run: Run) -> list[ColumnRole]:
    """The columns that go to the lineage instead of the data."""
    return run.dataset.moved(run.recipe.keep, makes_rows=len(run.resampled.made) > 0)


def data_columns(run: Run) -> list[Column]:
    moved = moved_columns(run)
    return [column_role.column for column_role in run.dataset.column_roles if column_role not in moved]


def weight_name(run: Run) -> str:
    taken = {naming.key_of(column_role.name) for column_role in run.dataset.column_roles}
    return naming.unused(lineage.WEIGHT, taken)


def _data_output(column: Column, rows: RealRows | ExportRows, source: Source, name: str = "") -> OutputColumn:
    """One of the file's columns, under its own name unless another is given."""

    def cells_of(batch: slice, typed: bool) -> Cells:
        cells = rows.cells(column, batch)
        if typed and source.format == "text":
            return as_typed_cells(column, cells, rows.values(column, batch))
        return cells

    return OutputColumn(name or column.name, cells_of, export_format(column), column.stored_type)


def _word_output(name: str, words: Sequence[str], codes: Ints) -> OutputColumn:
    return OutputColumn(name, lambda batch, _: Cells.of_words(words, codes[batch]))


def _number_output(
    name: str, numbers: Numbers, source: Source, sheet_format: str | None = None
) -> OutputColumn:
    """Numbers of our own, written as text with the file's decimal mark."""

    def cells_of(batch: slice, typed: bool) -> Cells:
        if numbers.dtype.kind == "f":
            texts = number_texts(numbers[batch].astype(float))
        else:
            texts = pc.cast(pa.array(numbers[batch]), pa.string())
        if not typed and source.format == "text" and source.reading.decimal == ",":
            texts = pc.replace_substring(texts, ".", ",")
        return Cells.each(texts, Tag.NUMBER)

    return OutputColumn(name, cells_of, sheet_format, pa.from_numpy_dtype(numbers.dtype))


def balanced_sheet(export_rows: ExportRows) -> Sheet:
    run = export_rows.run
    source = run.dataset.table.source
    outputs = [_data_output(column, export_rows, source) for column in data_columns(run)]
    class_weights = run.resampled.class_weights
    if class_weights is not None:
        outputs.append(_number_output(weight_name(run), class_weights[export_rows.labels], source))
    return Sheet(BALANCED_SHEET, outputs, len(export_rows))


def held_out_sheet(run: Run) -> Sheet:
    source = run.dataset.table.source
    rows = RealRows(run.plan.split.test)
    outputs = [_data_output(column, rows, source) for column in data_columns(run)]
    if run.resampled.class_weights is not None:
        outputs.append(_number_output(weight_name(run), np.ones(len(rows)), source))
    return Sheet(TEST_SHEET, outputs, len(rows))


def lineage_sheet(export_rows: ExportRows) -> Sheet:
    """A row for each balanced row, then for each test row, then for each row of the file that is in neither."""
    run = export_rows.run
    table, classes, reopened = run.dataset.table, run.dataset.classes, run.dataset.table.reopened
    test = run.plan.split.test
    reason_of_row = _reasons_for_leaving_out(run)
    left_out = np.flatnonzero(reason_of_row != _Reason.NONE)
    unbalanced = np.r_[test, left_out]
    rows = RealRows(np.r_[export_rows.sources, unbalanced])

    # The rows that a reopened export lost come last. They are not in the table, so they have no cells.
    sizes = [len(export_rows), len(test), len(left_out) + len(reopened.left_out_numbers)]
    parts = np.repeat(np.arange(len(lineage.PARTS), dtype=np.int8), sizes)
    origins = np.r_[export_rows.origins, np.full(len(unbalanced), REAL, np.int8), reopened.left_out_origins]
    row_numbers = np.r_[table.row_numbers[rows.sources], reopened.left_out_numbers]
    reasons = np.r_[
        np.full(len(rows) - len(left_out), _Reason.NONE, np.int8),
        reason_of_row[left_out],
        np.full(len(reopened.left_out_numbers), _Reason.NOT_REAL, np.int8),
    ]
    reason_texts = {
        _Reason.NONE: lineage.FROM_UNDERSAMPLED if reopened.undersampled else "",
        _Reason.NO_CLASS: "no class",
        _Reason.CLASS_LEFT_OUT: "class left out",
        _Reason.REMOVED: f"{lineage.REMOVED} {run.recipe.strategy}",
        _Reason.AVERAGED: lineage.AVERAGED,
        _Reason.NOT_REAL: "no real row of the earlier export",
    }
    outputs = [
        _word_output("part", lineage.PARTS, parts),
        _word_output("origin", ORIGINS, origins),
        _number_output("source_row", row_numbers, table.source),
        _other_parents_output(export_rows),
        _word_output("reason", [reason_texts[reason] for reason in _Reason], reasons),
    ]
    about_cells = []
    if classes.grouping:
        labels = np.r_[export_rows.labels, classes.of_row[unbalanced]]
        # A row in no class has a negative label, and gets the empty word.
        about_cells.append(_word_output(lineage.COUNTED_AS, ["", *classes.labels], np.maximum(labels + 1, 0)))
    taken = {lineage.FINGERPRINT, *(naming.key_of(output.name) for output in [*outputs, *about_cells])}
    for column_role in moved_columns(run):
        name = naming.unused(column_role.name, taken)
        about_cells.append(_data_output(column_role.column, rows, table.source, name))
    if (export_rows.origins != REAL).any():
        about_cells.append(_fingerprint_output(export_rows, RealRows(unbalanced)))
    outputs += [_blank_from(len(rows), output) for output in about_cells]
    return Sheet(LINEAGE_SHEET, outputs, len(parts))


def _blank_from(first_blank: int, output: OutputColumn) -> OutputColumn:
    def cells_of(batch: slice, typed: bool) -> Cells:
        if batch.stop <= first_blank:
            return output.cells(batch, typed)
        blanks = Cells(
            pa.array([""]), np.array([Tag.EMPTY], np.uint8), np.zeros(batch.stop - batch.start, int)
        )
        if batch.start >= first_blank:
            return blanks
        filled = output.cells(slice(batch.start, first_blank), typed)
        return blanks.with_rows(np.arange(len(filled)), filled)

    return replace(output, cells=cells_of)


def _fingerprint_output(export_rows: ExportRows, unbalanced: RealRows) -> OutputColumn:
    """By these the rows are known again, however they have been sorted or filtered."""
    columns = data_columns(export_rows.run)
    every_row = slice(None)
    values = (
        np.r_[export_rows.values(column, every_row), unbalanced.values(column, every_row)]
        for column in columns
    )
    fingerprints = row_fingerprints(columns, values)

    def cells_of(batch: slice, _: bool) -> Cells:
        digits = pc.cast(pa.array(fingerprints[batch]), pa.string())
        return Cells.each(join(lineage.FINGERPRINT_PREFIX, digits), Tag.TEXT)

    return OutputColumn(lineage.FINGERPRINT, cells_of)


def _reasons_for_leaving_out(run: Run) -> Ints:
    """A `_Reason` for each row of the file."""
    labels = run.dataset.classes.of_row
    reasons = np.full(len(labels), _Reason.NONE, dtype=np.int8)
    reasons[labels == NO_CLASS] = _Reason.NO_CLASS
    reasons[labels == LEFT_OUT] = _Reason.CLASS_LEFT_OUT
    removed = run.plan.split.training[~run.resampled.kept_mask]
    averaged = run.plan.strategy.aim == "shrink" and len(run.resampled.made) > 0
    reasons[removed] = _Reason.AVERAGED if averaged else _Reason.REMOVED
    return reasons


def _other_parents_output(export_rows: ExportRows) -> OutputColumn:
    """Empty for the rows of the lineage that follow the balanced ones."""

    def cells_of(batch: slice, _: bool) -> Cells:
        texts = export_rows.other_parents(batch)
        padding = pa.repeat("", batch.stop - batch.start - len(texts))
        return Cells.each(pa.concat_arrays([texts, padding]), Tag.TEXT)

    return OutputColumn("other_parents", cells_of)


def scored_sheet(scoring: Scoring) -> Sheet:
    table = scoring.table
    class_names = scoring.trained_on.classes.labels
    rows = RealRows(np.arange(len(table)))
    outputs = [_data_output(column, rows, table.source) for column in table.columns]
    taken = {naming.key_of(output.name) for output in outputs}

    name = naming.unused("predicted", taken)
    if all(_PLAIN_INTEGER.fullmatch(class_name) for class_name in class_names):
        class_numbers = np.array([int(class_name) for class_name in class_names])
        outputs.append(_number_output(name, class_numbers[scoring.predicted], table.source))
    else:
        outputs.append(_word_output(name, class_names, scoring.predicted))

    for class_name, probabilities in zip(class_names, scoring.probabilities.T, strict=True):
        name = naming.unused(f"probability {class_name}", taken)
        rounded = np.round(probabilities, _PROBABILITY_DECIMALS)
        outputs.append(_number_output(name, rounded, table.source, _PROBABILITY_FORMAT))
    return Sheet("Scored", outputs, len(table))
