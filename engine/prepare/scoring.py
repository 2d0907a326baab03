"""Applies the steps to rows that are to be scored, as far as they make sense there."""

from collections.abc import Sequence

from .. import words
from ..errors import UserError
from ..progress import Progress
from ..steps import CorrectCell, Filter, LookUp, Recode, RemoveDuplicates, Step
from ..table.dataset import Dataset
from ..table.table import Table
from .corrections import UNPINNED
from .replay import StepError, apply_step
from .sources import Sources


def prepare_for_scoring(
    new: Table, steps: Sequence[Step], trained_on: Dataset, training_sources: Sources, progress: Progress
) -> tuple[Table, list[str]]:
    """The new rows as the model expects them, and notes on what was done. No row goes unmentioned."""
    sources = Sources(new)
    table = new
    notes = []
    failed_look_ups = []
    for index, step in enumerate(steps):
        sentence = trained_on.table.preparation.applied[index].sentence
        label = f"step {index + 1} ({sentence})"
        if not _bears_on(step, table):
            continue
        if reason := _why_no_rows_go(step, table, trained_on):
            notes.append(f"The scored rows skip {label}. {reason}")
            continue
        before = table
        try:
            if isinstance(step, LookUp):
                _provide_table(step, sources, training_sources, progress)
            table = apply_step(step, table, sources, progress)
        except UserError as error:
            notes.append(f"The scored rows skip {label}. {error}")
            if isinstance(step, LookUp):
                failed_look_ups.append(StepError(str(error), step, index))
            continue
        notes += _effect_notes(step, label, before, table)
    if failed_look_ups and any(table.find(column.name) is None for column in trained_on.predictors):
        raise failed_look_ups[0]
    return table, notes


def _bears_on(step: Step, table: Table) -> bool:
    """Stacking, targets and test rows are about the training file alone."""
    if isinstance(step, CorrectCell) and step.row_fingerprint == UNPINNED:
        return False
    if isinstance(step, Recode | CorrectCell):
        return table.find(step.column) is not None
    return isinstance(step, LookUp | Filter | RemoveDuplicates)


def _why_no_rows_go(step: Step, table: Table, trained_on: Dataset) -> str:
    """Why a step that removes rows must leave these alone, or ""."""
    if isinstance(step, Filter):
        tested = [step.keep.column]
    elif isinstance(step, RemoveDuplicates):
        # Without its identifier, one customer would pass for another who has the same values.
        identifiers = [each.name for each in trained_on.column_roles if each.role == "identifier"]
        tested = list(step.columns) or [name for name in identifiers if table.find(name) is None]
    else:
        return ""
    target = trained_on.target.name
    outcomes = {target, *trained_on.table.preparation.relatives_of(target)}
    if any(trained_on.column(name).name in outcomes for name in tested):
        return "It tests the outcome, which is what is being predicted."
    if missing := [name for name in tested if table.find(name) is None]:
        return f"{words.quoted(table.source.name)} lacks {words.names(missing)}."
    return ""


def _provide_table(step: LookUp, sources: Sources, training_sources: Sources, progress: Progress) -> None:
    """A sheet of the training workbook serves, unless the new workbook has one of that name."""
    if step.file or step.sheet not in sources.main.source.sheets:
        sources.others[step.file, step.sheet] = training_sources.table(step.file, step.sheet, progress)


def _effect_notes(step: Step, label: str, before: Table, after: Table) -> list[str]:
    applied = after.preparation.applied[-1]
    if len(after) < len(before):
        left_out = words.row_list(after.preparation.removed[-1].row_numbers.tolist())
        return [f"Not scored, because of {label}: {words.count(len(before) - len(after))} ({left_out})."]
    if isinstance(step, LookUp):
        return [f"In the scored rows, {label}: {applied.effect}.", *applied.notes]
    if isinstance(step, Recode | CorrectCell) and after.columns != before.columns:
        return [f"In the scored rows, {applied.effect} by {label}."]
    return []
