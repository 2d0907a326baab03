"""Applies steps to one block of a large file, where a step may well meet no row that it is about."""

from collections.abc import Sequence
from dataclasses import replace

from ..progress import Progress
from ..steps import Filter, OwnTestRows, Step, TargetFromRule
from ..table.preparation import AppliedStep
from ..table.table import Table
from .conditions import rows_meeting, without_absent_words
from .replay import apply_step, apply_steps
from .rows import keep_rows
from .sources import Sources
from .targets import rule_outcomes, with_yes_or_no


def apply_to_block(block: Table, steps: Sequence[Step], sources: Sources, progress: Progress) -> Table:
    return apply_steps(replace(sources, main=block), steps, progress, apply_step_to_block)


def apply_step_to_block(step: Step, table: Table, sources: Sources, progress: Progress) -> Table:
    """Like `apply_step`, but it may leave no row, and marks no test rows."""
    if not len(table):
        return table
    if isinstance(step, Filter):
        is_kept = rows_meeting(without_absent_words(step.keep, table), table)
        # With no row left, there would be no cells to tell a column's kind by.
        table = keep_rows(table if is_kept.any() else replace(table, columns=()), is_kept)
    elif isinstance(step, TargetFromRule):
        table, _ = with_yes_or_no(table, step, *rule_outcomes(without_absent_words(step.rule, table), table))
    elif isinstance(step, OwnTestRows):
        markers = (*table.preparation.test_markers, table.columns[table.index_of(step.where.column)].name)
        table = replace(table, preparation=replace(table.preparation, test_markers=markers))
    else:
        return apply_step(step, table, sources, progress)
    applied = (*table.preparation.applied, AppliedStep("", ""))
    return replace(table, preparation=replace(table.preparation, applied=applied))
