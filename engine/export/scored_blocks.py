"""Writes every row of a large file as it is scored."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..files.saving import save_all
from ..files.sheet import Form, OutputColumn, Sheet, StoredType, check_fits_a_sheet
from ..progress import Progress
from ..recipe import Goal, Recipe
from ..scoring.large_rows import LargeRows
from ..scoring.model import ScoringModel
from ..scoring.scores import Scoring
from ..scoring.streaming import Pass, StreamedScoring, check_can_hold
from ..table.cells import Cells, Tag
from ..table.schema import NewRows
from .column_output import ColumnOutput
from .destination import Destination, Exported
from .rows import RealRows
from .scored import scored_sheet
from .writing import export_held_rows, write_styled_csv

_STREAMED = (".csv", ".parquet")
"""A workbook or an ARFF file states its extent or its categories first, so its rows are held."""


def check_fits(rows: int, new: NewRows, suffix: str) -> None:
    if suffix == ".xlsx":
        check_fits_a_sheet(rows)
    if isinstance(new, LargeRows) and suffix not in _STREAMED:
        check_can_hold(rows, new)


def check_all_fit(new: NewRows, suffix: str) -> None:
    """As far as that is known before they are scored. How many rows of a large file are picked is not."""
    if not isinstance(new, LargeRows):
        check_fits(len(new.table), new, suffix)
    elif not new.picks:
        check_fits(new.n_rows, new, suffix)


def export_large(
    model: ScoringModel, large: LargeRows, destination: Destination, chosen: Recipe, progress: Progress
) -> tuple[Scoring, Exported]:
    """In the file's order."""
    suffix = destination.suffix
    check_all_fit(large, suffix)
    streamed = StreamedScoring(model, large, 1 if suffix in _STREAMED else large.n_rows, Goal())
    if suffix not in _STREAMED:
        rows = 0
        for part in streamed.parts(progress):
            rows += part.n_rows
            check_fits(rows, large, suffix)
        scoring = streamed.result(progress)
        return scoring, export_held_rows(scoring, destination, chosen, progress)

    notes: list[str] = []
    results: list[Scoring] = []

    def write(stream: BinaryIO) -> None:
        sheets = (scored_sheet(part, np.arange(part.n_rows), False) for part in streamed.parts(progress))
        if suffix == ".parquet":
            _write_parquet(stream, sheets, _stored_types(model, large, progress), progress.quiet())
        else:
            write_styled_csv(stream, sheets, large.table.source, chosen, notes, progress.quiet())
        # Before the file is put in place, so that nothing can fail or be cancelled after that.
        results.append(streamed.result(progress))

    inputs = [*large.table.input_paths, *model.dataset.table.input_paths, *destination.inputs]
    save_all({destination.path: write}, inputs, destination.overwrite, progress)
    return results[0], Exported({"rows": destination.path}, notes)


def _stored_types(model: ScoringModel, large: LargeRows, progress: Progress) -> list[StoredType]:
    """A Parquet column has one type, and one word far into the file makes it text. So this takes a pass."""
    from ..files.write_parquet import common_type

    def of_part(new: NewRows) -> list[StoredType | None]:
        rows = RealRows(np.arange(len(new.table)))
        return [
            ColumnOutput(column, new.table).of(rows).stored_type()
            if column.stored_type or pc.any(pc.not_equal(column.cells.texts, "")).as_py()
            else None
            for column in new.table.columns
        ]

    progress.step("Finding each column's type")
    by_part = [types for _, types in Pass(large, model.dataset.target.name).map(of_part, progress)]
    return [common_type(list(filter(None, types))) for types in zip(*by_part, strict=True)]


def _write_parquet(
    stream: BinaryIO, sheets: Iterator[Sheet], types: Sequence[StoredType], progress: Progress
) -> None:
    from ..files.write_parquet import write_parquet

    def typed(sheet: Sheet) -> Sheet:
        """The file's columns come first. The added ones have the same type in every block."""
        return replace(sheet, fields=[*map(_stored_as, sheet.fields, types), *sheet.fields[len(types) :]])

    write_parquet(stream, map(typed, sheets), progress)


def _stored_as(field: OutputColumn, stored: StoredType) -> OutputColumn:
    """In a column of text, cells stay as they were written, even where this block's are all numbers."""

    def as_written(rows: slice, _: Form) -> Cells:
        cells = field.cells(rows, "text")
        is_empty = pc.binary_length(cells.texts).to_numpy() == 0
        return replace(cells, tags=np.where(is_empty, Tag.EMPTY, cells.tags))

    return replace(
        field,
        cells=as_written if stored.field.type == pa.string() else field.cells,
        stored_type=lambda: stored,
    )
