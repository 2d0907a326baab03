"""The lines of a lineage: which row of which source each stands for, and why it was left out."""

from collections import Counter
from dataclasses import dataclass
from enum import IntEnum

import numpy as np

from .. import words
from ..arrays import Ints
from ..files import lineage
from ..runs import Run
from ..table.classes import LEFT_OUT, NO_CLASS
from ..table.reopened import REAL
from ..table.table import Table
from .rows import ExportRows


class _Reason(IntEnum):
    """Why a row of the file is in neither the balanced nor the test rows. The steps' numbers follow these."""

    NONE = 0
    NO_CLASS = 1
    CLASS_LEFT_OUT = 2
    REMOVED = 3
    AVERAGED = 4
    NOT_REAL = 5
    OVERLAPS_TEST = 6


@dataclass(frozen=True, eq=False)
class Lines:
    """Each array has an entry for each line."""

    origins: Ints
    row_numbers: Ints
    source_indices: Ints
    reasons: Ints
    """Indices into `reason_texts`."""


def left_out_rows(run: Run) -> tuple[Ints, Ints]:
    """The rows of the table that are neither balanced nor test rows, and the reason for each."""
    labels, split = run.dataset.classes.of_row, run.plan.split
    reasons = np.full(len(labels), _Reason.OVERLAPS_TEST, dtype=np.int16)
    reasons[split.training] = reasons[split.test] = _Reason.NONE
    reasons[labels == NO_CLASS] = _Reason.NO_CLASS
    reasons[labels == LEFT_OUT] = _Reason.CLASS_LEFT_OUT
    averaged = run.plan.strategy.aim == "shrink" and len(run.resampled.made) > 0
    reasons[split.training[~run.resampled.kept_mask]] = _Reason.AVERAGED if averaged else _Reason.REMOVED
    rows = np.flatnonzero(reasons != _Reason.NONE)
    return rows, reasons[rows]


def all_lines(export_rows: ExportRows, unbalanced: Ints, left_out_reasons: Ints) -> Lines:
    """`unbalanced` has the test rows and then those left out. The rows that the table has lost come last."""
    table = export_rows.run.dataset.table
    rows = np.r_[export_rows.sources, unbalanced]
    in_table = Lines(
        np.r_[export_rows.origins, np.full(len(unbalanced), REAL, np.int8)],
        table.row_numbers[rows],
        table.source_indices[rows],
        np.r_[np.full(len(rows) - len(left_out_reasons), _Reason.NONE, np.int16), left_out_reasons],
    )
    blocks = [in_table, *_lost_lines(table), _undrawn_lines(export_rows.run)]
    return Lines(
        np.concatenate([block.origins for block in blocks]),
        np.concatenate([block.row_numbers for block in blocks]),
        np.concatenate([block.source_indices for block in blocks]),
        np.concatenate([block.reasons for block in blocks]),
    )


def _lost_lines(table: Table) -> list[Lines]:
    """Those that steps removed, and those of a reopened export that were not real."""
    blocks = []
    for removed in table.preparation.removed:
        count = len(removed.row_numbers)
        origins = np.full(count, REAL, np.int8) if removed.origins is None else removed.origins
        reason = len(_Reason) + removed.step if removed.origins is None else _Reason.NOT_REAL
        blocks.append(
            Lines(origins, removed.row_numbers, removed.source_indices, np.full(count, reason, np.int16))
        )
    numbers, origins = table.reopened.left_out_numbers, table.reopened.left_out_origins
    not_real = np.full(len(numbers), _Reason.NOT_REAL, np.int16)
    return [*blocks, Lines(origins, numbers, np.zeros(len(numbers), np.int32), not_real)]


def reason_texts(run: Run) -> list[str]:
    table = run.dataset.table
    texts = {
        _Reason.NONE: lineage.FROM_UNDERSAMPLED if table.reopened.undersampled else "",
        _Reason.NO_CLASS: "no class",
        _Reason.CLASS_LEFT_OUT: "class left out",
        _Reason.REMOVED: f"{lineage.REMOVED} {run.recipe.strategy}",
        _Reason.AVERAGED: lineage.AVERAGED,
        _Reason.NOT_REAL: "no real row of the earlier export",
        _Reason.OVERLAPS_TEST: "also among the test rows",
    }
    steps = [f"step {number}: {step.sentence}" for number, step in enumerate(table.preparation.applied, 1)]
    return [*(texts[reason] for reason in _Reason), *steps, *undrawn_reasons(run)]


def undrawn_reasons(run: Run) -> list[str]:
    """The rows of a large file that were not drawn are counted, in the lineage's last lines."""
    table, classes = run.dataset.table, run.dataset.classes
    if table.sample is None:
        return []
    passing = table.whole_rows - len(table)
    counts = {f"of class {label}": rows for label, rows in zip(classes.labels, classes.undrawn, strict=True)}
    counts["with no class, or of one left out"] = passing - sum(classes.undrawn)
    counts["that the steps remove"] = table.sample.undrawn - passing
    return [f"{lineage.NOT_DRAWN}: {words.count(rows)} {which}" for which, rows in counts.items() if rows]


def _undrawn_lines(run: Run) -> Lines:
    count = len(undrawn_reasons(run))
    reasons = len(reason_texts(run)) - count + np.arange(count, dtype=np.int16)
    zeros = np.zeros(count, dtype=np.int32)
    return Lines(np.full(count, REAL, np.int8), zeros, zeros, reasons)


def source_files(table: Table) -> list[str]:
    """Each source's file name, or its whole path where two different files have one name."""
    sources = table.row_sources
    files_named = Counter(name for name, _ in {(source.file, source.path) for source in sources})
    return [str(source.path) if files_named[source.file] > 1 else source.file for source in sources]
