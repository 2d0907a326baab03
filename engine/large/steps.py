"""Applies a recipe's steps to one block of a large file, where a step may well meet no row that it is about."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from msgspec import structs

from ..errors import UserError
from ..prepare.conditions import rows_meeting
from ..prepare.matching import match_levels, read_values
from ..prepare.replay import StepError, apply_step, check_streams
from ..prepare.rows import keep_rows
from ..prepare.sources import Sources
from ..prepare.targets import rule_outcomes, with_yes_or_no
from ..progress import Progress
from ..steps import (
    Condition,
    Filter,
    LookUp,
    MakeTarget,
    OwnTestRows,
    Recode,
    Step,
    TargetFromFlags,
    TargetFromRule,
)
from ..table.kinds import means_blank
from ..table.naming import key_of
from ..table.preparation import AppliedStep
from ..table.table import Table


def check_all_stream(steps: Sequence[Step]) -> None:
    for index, step in enumerate(steps):
        try:
            check_streams(step)
        except UserError as error:
            raise StepError(str(error), step, index) from None


def deciding_steps(steps: Sequence[Step], target: str | None, as_read: Table) -> tuple[list[int], list[int]]:
    """The indices of the steps that decide whether a row stays and what its class is, and of their columns."""
    own_names = [key_of(column.name) for column in as_read.columns]
    made_names = {key_of(step.name) for step in steps if isinstance(step, MakeTarget)}
    needed = {key_of(target)} if target else set()
    deciding = []
    for index, step in reversed(list(enumerate(steps))):
        match step:
            case Filter():
                inputs = [step.keep.column]
            case Recode() if key_of(step.column) in needed:
                inputs = []
            case TargetFromRule() if key_of(step.name) in needed:
                inputs = [step.rule.column]
            case TargetFromFlags() if key_of(step.name) in needed:
                inputs = list(step.columns)
            case LookUp() if needed - made_names - set(own_names):
                # Its columns are renamed if the table has their names, so those must be there too.
                renamed = [name for name in own_names if any(each.startswith(name) for each in needed)]
                inputs = [step.on, *renamed]
            case _:
                continue
        deciding.append(index)
        needed.update(map(key_of, inputs))
    return deciding[::-1], [index for index, name in enumerate(own_names) if name in needed]


def apply_to_block(table: Table, steps: Sequence[Step], sources: Sources, progress: Progress) -> Table:
    """Like `apply_steps`, but it may leave no row, and marks no test rows."""
    for index, step in enumerate(steps):
        if not len(table):
            break
        try:
            table = _apply(step, table, sources, progress)
        except UserError as error:
            raise StepError(str(error), step, index) from error
    return table


def _apply(step: Step, table: Table, sources: Sources, progress: Progress) -> Table:
    if isinstance(step, Filter):
        is_kept = rows_meeting(_without_absent_words(step.keep, table), table)
        # With no row left, there would be no cells to tell a column's kind by.
        table = keep_rows(table if is_kept.any() else replace(table, columns=()), is_kept)
    elif isinstance(step, TargetFromRule):
        table, _ = with_yes_or_no(table, step, *rule_outcomes(_without_absent_words(step.rule, table), table))
    elif isinstance(step, OwnTestRows):
        markers = (*table.preparation.test_markers, table.columns[table.index_of(step.where.column)].name)
        table = replace(table, preparation=replace(table.preparation, test_markers=markers))
    else:
        return apply_step(step, table, sources, progress)
    applied = (*table.preparation.applied, AppliedStep("", ""))
    return replace(table, preparation=replace(table.preparation, applied=applied))


def _without_absent_words(condition: Condition, table: Table) -> Condition:
    """A word that a column of numbers lacks is a mistake in a whole table, but another block may have it."""
    column = table.columns[table.index_of(condition.column)]
    if not column.measured or condition.comparison not in ("=", "!="):
        return condition
    is_usable = ~np.isnan(read_values(condition.values, column))
    is_usable |= np.isin(np.arange(len(is_usable)), match_levels(condition.values, column))
    pairs = zip(condition.values, is_usable, strict=True)
    return structs.replace(
        condition, values=tuple(text for text, usable in pairs if usable or means_blank(text))
    )
