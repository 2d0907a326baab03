"""The tables of an export: balanced rows, test rows, lineage, and scored rows."""

import re
from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints, Numbers
from ..files.sheet import OutputColumn, Sheet
from ..runs import Run, Scoring
from ..table import naming
from ..table.cells import Cells, Tag, number_texts
from ..table.classes import LEFT_OUT, NO_CLASS
from ..table.column import Column
from ..table.roles import ColumnRole
from ..table.table import Source
from .rows import ORIGINS, REAL, ExportRows


def moved_columns(run: Run) -> list[ColumnRole]:
    return run.dataset.moved(run.recipe.keep, makes_rows=len(run.resampled.made) > 0)


def data_columns(run: Run) -> list[Column]:
    moved = moved_columns(run)
    return [column_role.column for column_role in run.dataset.column_roles if column_role not in moved]


def weight_name(run: Run) -> str:
    return naming.unused(
        "sample_weight", {naming.key_of(column_role.name) for column_role in run.dataset.column_roles}
    )


def _field(
    column: Column,
    source: Source,
    cells: Callable[[slice], Cells],
    values: Callable[[slice], Floats],
    name: str = "",
) -> OutputColumn:
    def fetch(rows: slice, typed: bool) -> Cells:
        return column.typed(cells(rows), values(rows)) if typed and source.format == "text" else cells(rows)

    return OutputColumn(name or column.name, fetch, column.look(), column.stored_type)


def _real_field(column: Column, source: Source, places: Ints, name: str = "") -> OutputColumn:
    return _field(
        column,
        source,
        lambda rows: column.cells.pick(places[rows]),
        lambda rows: column.values(places[rows]),
        name,
    )


def _word_field(name: str, words: Sequence[str], codes: Ints) -> OutputColumn:
    return OutputColumn(name, lambda rows, _: Cells.of_words(words, codes[rows]))


def _number_field(
    name: str, numbers: Numbers, source: Source, sheet_format: str | None = None
) -> OutputColumn:
    def fetch(rows: slice, typed: bool) -> Cells:
        texts = (
            number_texts(numbers[rows].astype(float))
            if numbers.dtype.kind == "f"
            else pc.cast(pa.array(numbers[rows]), pa.string())
        )
        if not typed and source.format == "text" and source.reading.decimal == ",":
            texts = pc.replace_substring(texts, ".", ",")
        return Cells.each(texts, Tag.NUMBER)

    return OutputColumn(name, fetch, sheet_format, pa.from_numpy_dtype(numbers.dtype))


def balanced_sheet(export_rows: ExportRows) -> Sheet:
    run, source = export_rows.run, export_rows.run.dataset.table.source

    def field(column: Column) -> OutputColumn:
        return _field(
            column,
            source,
            lambda rows: export_rows.cells(column, rows),
            lambda rows: export_rows.values(column, rows),
        )

    fields = [field(column) for column in data_columns(run)]
    if (weights := run.resampled.class_weights) is not None:
        fields.append(_number_field(weight_name(run), weights[export_rows.labels], source))
    return Sheet("Balanced", fields, len(export_rows))


def held_out_sheet(run: Run) -> Sheet:
    source, places = run.dataset.table.source, run.plan.split.test
    fields = [_real_field(column, source, places) for column in data_columns(run)]
    if run.resampled.class_weights is not None:
        fields.append(_number_field(weight_name(run), np.ones(len(places)), source))
    return Sheet("Test", fields, len(places))


def lineage_sheet(export_rows: ExportRows) -> Sheet:
    run = export_rows.run
    table, classes, split, balanced = run.dataset.table, run.dataset.classes, run.plan.split, run.resampled
    reasons = [
        "",
        "no class",
        "class left out",
        f"removed by {run.recipe.strategy}",
        "averaged into a made row",
    ]
    reason_of = (classes.of_row == NO_CLASS) + 2 * (classes.of_row == LEFT_OUT).astype(np.int8)
    reason_of[split.training[~balanced.kept_mask]] = (
        4 if run.plan.strategy.aim == "shrink" and len(balanced.made) else 3
    )
    left_out = np.flatnonzero(reason_of)
    places, sizes = (
        np.r_[export_rows.sources, split.test, left_out],
        [len(export_rows), len(split.test), len(left_out)],
    )
    parts = np.repeat(np.arange(3, dtype=np.int8), sizes)

    def other_parents(rows: slice, _: bool) -> Cells:
        texts = export_rows.other_parents(
            slice(min(rows.start, len(export_rows)), min(rows.stop, len(export_rows)))
        )
        return Cells.each(
            pa.concat_arrays([texts, pa.repeat("", rows.stop - rows.start - len(texts))]), Tag.TEXT
        )

    fields = [
        _word_field("part", ["balanced", "test", "left out"], parts),
        _word_field(
            "origin",
            ORIGINS,
            np.r_[export_rows.origins, np.full(len(places) - len(export_rows), REAL, np.int8)],
        ),
        _number_field("source_row", table.row_numbers[places], table.source),
        OutputColumn("other_parents", other_parents),
        _word_field("reason", reasons, np.where(parts == 2, reason_of[places], 0)),
    ]
    if classes.grouping:
        labels = np.r_[export_rows.labels, classes.of_row[split.test], classes.of_row[left_out]]
        fields.append(_word_field("counted_as", ["", "", *classes.labels], labels - LEFT_OUT))
    taken = {naming.key_of(field.name) for field in fields}
    fields += [
        _real_field(column_role.column, table.source, places, naming.unused(column_role.name, taken))
        for column_role in moved_columns(run)
    ]
    return Sheet("Lineage", fields, len(places))


def scored_sheet(scoring: Scoring) -> Sheet:
    table, labels = scoring.table, scoring.trained_on.classes.labels
    fields = [_real_field(column, table.source, np.arange(len(table))) for column in table.columns]
    taken = {naming.key_of(field.name) for field in fields}
    name = naming.unused("predicted", taken)
    if all(re.fullmatch(r"0|-?[1-9]\d{0,8}", label) for label in labels):
        fields.append(
            _number_field(name, np.array([int(label) for label in labels])[scoring.predicted], table.source)
        )
    else:
        fields.append(_word_field(name, labels, scoring.predicted))
    for label, shares in zip(labels, scoring.probabilities.T, strict=True):
        fields.append(
            _number_field(
                naming.unused(f"probability {label}", taken), np.round(shares, 9), table.source, "0.0%"
            )
        )
    return Sheet("Scored", fields, len(table))
