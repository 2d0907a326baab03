"""The tables of an export: balanced rows, test rows and lineage."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Ints, Numbers
from ..files import lineage
from ..files.lineage_search import BALANCED_SHEET, LINEAGE_SHEET, TEST_SHEET
from ..files.number_formats import GENERAL
from ..files.sheet import Form, FormattedCells, OutputColumn, Sheet, StoredType
from ..runs import Run
from ..table import naming
from ..table.cells import Cells, Tag, join, number_texts
from ..table.column import Column
from ..table.fingerprints import row_fingerprints
from ..table.reopened import ORIGINS, REAL
from ..table.roles import ColumnRole
from ..table.table import Table
from .column_output import ColumnOutput, Rows
from .filling import filler_rows
from .labelling import is_relabelled, relabel
from .lineage_rows import all_lines, left_out_rows, reason_texts, source_files, undrawn_reasons
from .rows import ExportRows, RealRows


def moved_columns(run: Run) -> list[ColumnRole]:
    """The columns that go to the lineage instead of the data."""
    return run.dataset.moved(run.recipe.keep, len(run.resampled.made) > 0, run.recipe.drop)


def data_columns(run: Run) -> list[Column]:
    moved = moved_columns(run)
    return [column_role.column for column_role in run.dataset.column_roles if column_role not in moved]


def weight_name(run: Run) -> str:
    taken = {naming.key_of(column_role.name) for column_role in run.dataset.column_roles}
    return naming.unused(lineage.WEIGHT, taken)


@dataclass(frozen=True, eq=False)
class RunOutputs:
    """What the tables of one export share."""

    rows: ExportRows
    columns: list[ColumnOutput]
    row_of_class: Ints | None = None
    """With one label a class, the row of the table that has each class's."""

    @staticmethod
    def of(run: Run, class_last: bool) -> "RunOutputs":
        dataset = run.dataset
        exported = data_columns(run)
        fillers = filler_rows(run, exported)
        columns = [
            ColumnOutput(column, dataset.table, column is dataset.target, fillers.get(column))
            for column in exported
        ]
        row_of_class = None
        if is_relabelled(run):
            target, row_of_class = relabel(dataset)
            columns[exported.index(dataset.target)] = ColumnOutput(target, dataset.table, holds_labels=True)
        if class_last:
            columns.sort(key=lambda output: output.holds_labels)
        return RunOutputs(ExportRows.of(run), columns, row_of_class)

    def rows_for(self, output: ColumnOutput, rows: Rows) -> Rows:
        """Those that the output takes its cells from, for rows that all have a class."""
        if self.row_of_class is None or not output.holds_labels:
            return rows
        of_row = self.rows.run.dataset.classes.of_row
        labels = rows.labels if isinstance(rows, ExportRows) else of_row[rows.sources]
        return RealRows(self.row_of_class[labels])


def word_output(name: str, words: Sequence[str], codes: Ints, holds_labels: bool = False) -> OutputColumn:
    return OutputColumn(name, lambda batch, _: Cells.of_words(words, codes[batch]), holds_labels=holds_labels)


def number_output(name: str, numbers: Numbers, sheet_format: str = GENERAL) -> OutputColumn:
    def cells_of(batch: slice, _: Form) -> Cells:
        if numbers.dtype.kind == "f":
            texts = number_texts(numbers[batch].astype(float))
        else:
            texts = pc.cast(pa.array(numbers[batch]), pa.string())
        if sheet_format == GENERAL:
            return Cells.each(texts, Tag.NUMBER)
        return FormattedCells.by_rows(
            Cells.each(texts, Tag.NUMBER), [sheet_format], np.zeros(len(texts), int)
        )

    return OutputColumn(name, cells_of, lambda: StoredType.of(pa.from_numpy_dtype(numbers.dtype)))


def _weight_output(run: Run, weights: Numbers) -> OutputColumn:
    return replace(number_output(weight_name(run), weights), holds_weights=True)


def _data_outputs(shared: RunOutputs, rows: Rows) -> list[OutputColumn]:
    """The target is described without its left-out classes, which a file's header must not declare."""
    dataset = shared.rows.run.dataset
    target = next(output.column for output in shared.columns if output.holds_labels)
    is_exported = np.isin(target.by_level, target.values(dataset.classes.rows))
    exported_target = replace(target, by_level=np.where(is_exported, target.by_level, np.nan))
    outputs = [column.of(shared.rows_for(column, rows)) for column in shared.columns]
    return [replace(output, source=exported_target) if output.holds_labels else output for output in outputs]


def balanced_sheet(shared: RunOutputs) -> Sheet:
    rows = shared.rows
    outputs = _data_outputs(shared, rows)
    class_weights = rows.run.resampled.class_weights
    if class_weights is not None:
        outputs.append(_weight_output(rows.run, class_weights[rows.labels]))
    return Sheet(BALANCED_SHEET, outputs, len(rows), tinted=rows.origins != REAL)


def held_out_sheet(shared: RunOutputs) -> Sheet:
    run = shared.rows.run
    rows = RealRows(run.plan.split.test)
    outputs = _data_outputs(shared, rows)
    classes = run.dataset.classes
    if run.resampled.class_weights is not None or any(classes.undrawn):
        # Without them, the sampled test rows of a large file would flatter any model.
        outputs.append(_weight_output(run, classes.stands_for[classes.of_row[run.plan.split.test]]))
    return Sheet(TEST_SHEET, outputs, len(rows))


def lineage_sheet(shared: RunOutputs) -> Sheet:
    """A row for each balanced row, then for each test row, then for each row of the file that is in neither."""
    export_rows = shared.rows
    run = export_rows.run
    table, classes = run.dataset.table, run.dataset.classes
    test = run.plan.split.test
    left_out, left_out_reasons = left_out_rows(run)
    unbalanced = np.r_[test, left_out]
    rows = RealRows(np.r_[export_rows.sources, unbalanced])

    # The lines after `rows` are for rows that are not in the table, so they have no cells.
    lines = all_lines(export_rows, unbalanced, left_out_reasons)
    sizes = [len(export_rows), len(test), len(lines.origins) - len(export_rows) - len(test)]
    parts = np.repeat(np.arange(len(lineage.PARTS), dtype=np.int8), sizes)
    numbered_lines = len(parts) - len(undrawn_reasons(run))
    outputs = [
        word_output("part", lineage.PARTS, parts),
        word_output("origin", ORIGINS, lines.origins),
        _blank_from(numbered_lines, number_output("source_row", lines.row_numbers)),
        _other_parents_output(export_rows),
        word_output("reason", reason_texts(run), lines.reasons),
        *_source_outputs(table, lines.source_indices),
    ]
    about_cells = []
    if classes.grouping:
        labels = np.r_[export_rows.labels, classes.of_row[unbalanced]]
        # A row in no class has a negative label, and gets the empty word.
        about_cells.append(
            word_output(
                lineage.COUNTED_AS, ["", *classes.labels], np.maximum(labels + 1, 0), holds_labels=True
            )
        )
    if shared.row_of_class is not None:
        as_found = ColumnOutput(run.dataset.target, table, holds_labels=True)
        about_cells.append(as_found.of(rows, lineage.SOURCE_LABEL))
    taken = {lineage.FINGERPRINT, *(naming.key_of(output.name) for output in [*outputs, *about_cells])}
    for column_role in moved_columns(run):
        name = naming.unused(column_role.name, taken)
        about_cells.append(ColumnOutput(column_role.column, table).of(rows, name))
    if (export_rows.origins != REAL).any():
        about_cells.append(_fingerprint_output(shared, RealRows(unbalanced)))
    outputs += [_blank_from(len(rows), output) for output in about_cells]
    return Sheet(LINEAGE_SHEET, outputs, len(parts))


def _blank_from(first_blank: int, output: OutputColumn) -> OutputColumn:
    def cells_of(batch: slice, form: Form) -> Cells:
        if batch.stop <= first_blank:
            return output.cells(batch, form)
        blanks = Cells.blanks(batch.stop - batch.start)
        if batch.start >= first_blank:
            return blanks
        filled = output.cells(slice(batch.start, first_blank), form)
        cells = blanks.with_rows(np.arange(len(filled)), filled)
        if not isinstance(filled, FormattedCells):
            return cells
        return FormattedCells(
            cells.texts, cells.tags, cells.codes, filled.formats, np.r_[0, filled.format_codes]
        )

    return replace(output, cells=cells_of)


def _fingerprint_output(shared: RunOutputs, unbalanced: RealRows) -> OutputColumn:
    """By these the rows are known again, however they have been sorted or filtered."""
    export_rows = shared.rows
    columns = [output.column for output in shared.columns]
    every_row = slice(None)
    values = (
        np.r_[
            output.values(shared.rows_for(output, export_rows), every_row),
            output.values(unbalanced, every_row),
        ]
        for output in shared.columns
    )
    fingerprints = row_fingerprints(columns, values)

    def cells_of(batch: slice, _: Form) -> Cells:
        digits = pc.cast(pa.array(fingerprints[batch]), pa.string())
        return Cells.each(join(lineage.FINGERPRINT_PREFIX, digits), Tag.TEXT)

    return OutputColumn(lineage.FINGERPRINT, cells_of)


def _source_outputs(table: Table, source_indices: Ints) -> list[OutputColumn]:
    """None for a table from one source."""
    if not table.preparation.stacked:
        return []
    file, sheet, number = lineage.SOURCE_HEADER
    return [
        word_output(file, source_files(table), source_indices),
        word_output(sheet, [source.sheet or "" for source in table.row_sources], source_indices),
        number_output(number, source_indices + 1),
    ]


def _other_parents_output(export_rows: ExportRows) -> OutputColumn:
    """Empty for the rows of the lineage that follow the balanced ones."""

    def cells_of(batch: slice, _: Form) -> Cells:
        texts = export_rows.other_parents(batch)
        padding = pa.repeat("", batch.stop - batch.start - len(texts))
        return Cells.each(pa.concat_arrays([texts, padding]), Tag.TEXT)

    return OutputColumn("other_parents", cells_of)
