"""Applies the steps to rows that are to be scored, as far as they make sense there."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field

from .. import words
from ..arrays import Ints
from ..errors import UserError
from ..progress import Progress
from ..steps import CorrectCell, Filter, LookUp, Recode, RemoveDuplicates, Step
from ..table.dataset import Dataset
from ..table.table import Table
from .blocks import apply_step_to_block
from .conditions import describe, without_absent_words
from .corrections import UNPINNED
from .replay import StepError, apply_step, naming_step
from .sources import Sources

_ROWS_NAMED = 6


@dataclass(frozen=True)
class LeftOut:
    """The rows that a step removes."""

    count: int
    first_numbers: tuple[int, ...]

    @staticmethod
    def of(numbers: Ints) -> "LeftOut":
        return LeftOut(len(numbers), tuple(numbers[:_ROWS_NAMED].tolist()))

    def __add__(self, later: "LeftOut") -> "LeftOut":
        return LeftOut(self.count + later.count, (*self.first_numbers, *later.first_numbers)[:_ROWS_NAMED])

    def note(self, label: str) -> str:
        listed = words.row_list(self.first_numbers)
        if self.count > _ROWS_NAMED:
            named = self.first_numbers[:-1]
            listed = f"rows {words.listing([*named, f'{self.count - len(named):,} more'])}"
        return f"Not scored, because of {label}: {words.count(self.count)} ({listed})."


@dataclass(frozen=True)
class Findings:
    """What the steps do to the whole of a large file, by their indices. Its sample could not show that."""

    failures: Mapping[int, str] = field(default_factory=dict)
    """Why a step cannot be applied."""
    left_out: Mapping[int, LeftOut] = field(default_factory=dict)


def prepare_for_scoring(
    new: Table,
    steps: Sequence[Step],
    trained_on: Dataset,
    training_sources: Sources,
    progress: Progress,
    findings: Findings | None = None,
) -> tuple[Table, list[str]]:
    """The new rows as the model expects them, and notes on what was done. No row goes unmentioned.

    `findings` are given if `new` is a sample of a large file.
    """
    sources = Sources(new)
    table = new
    notes = []
    failed_look_ups = []
    for index, step in enumerate(steps):
        sentence = trained_on.table.preparation.applied[index].sentence
        label = f"step {index + 1} ({sentence})"
        if not _bears_on(step, table):
            continue
        if reason := _why_no_rows_go(step, table, trained_on) or (findings and _why_not_in_blocks(step)):
            notes.append(f"The scored rows skip {label}. {reason}")
            continue
        before = table
        try:
            if findings and index in findings.failures:
                raise UserError(findings.failures[index])
            if isinstance(step, LookUp):
                _provide_table(step, sources, training_sources, progress)
            table = apply_step(
                _for_new_rows(_as_in_training(step, table, trained_on), table), table, sources, progress
            )
        except UserError as error:
            notes.append(f"The scored rows skip {label}. {error}")
            if isinstance(step, LookUp):
                failed_look_ups.append(StepError(str(error), step, index))
            continue
        if findings and index in findings.left_out:
            notes.append(findings.left_out[index].note(label))
        notes += _effect_notes(step, label, before, table)
    if failed_look_ups and any(table.find(column.name) is None for column in trained_on.predictors):
        raise failed_look_ups[0]
    return table, notes


def prepare_block(
    block: Table,
    steps: Sequence[Step],
    trained_on: Dataset,
    training_sources: Sources,
    skipped: Collection[int],
    progress: Progress,
) -> tuple[Table | None, dict[int, LeftOut]]:
    """The same for a block of a large file, of which no row need be left. A step that fails raises StepError."""
    sources = Sources(block)
    table = block
    left_out: dict[int, LeftOut] = {}
    for index, step in enumerate(steps):
        is_due = _bears_on(step, table) and not _why_no_rows_go(step, table, trained_on)
        if not is_due or _why_not_in_blocks(step) or index in skipped:
            continue
        rows_before = len(table)
        with naming_step(step, index):
            if isinstance(step, LookUp):
                _provide_table(step, sources, training_sources, progress)
            table = apply_step_to_block(_as_in_training(step, table, trained_on), table, sources, progress)
        if len(table) < rows_before:
            left_out[index] = LeftOut.of(table.preparation.removed[-1].row_numbers)
        if not len(table):
            return None, left_out
    return table, left_out


def no_row_passes(steps: Sequence[Step], index: int) -> StepError:
    step = steps[index]
    assert isinstance(step, Filter), "No other step removes rows of a block."
    return StepError(f"There is no row where {describe(step.keep)}.", step, index)


def _as_in_training(step: Step, table: Table, trained_on: Dataset) -> Step:
    """With its numbers and dates as the training file read them. Words are matched as they were typed."""
    if isinstance(step, Filter | Recode):
        name = step.keep.column if isinstance(step, Filter) else step.column
        is_matched = isinstance(step, Recode) or step.keep.comparison in ("=", "!=")
        if is_matched and not table.columns[table.index_of(name)].measured:
            return step
    return trained_on.table.preparation.plain(step)


def _for_new_rows(step: Step, table: Table) -> Step:
    """A filter may name a word among numbers that only the training file has."""
    if not isinstance(step, Filter):
        return step
    keep = without_absent_words(step.keep, table)
    return step if keep.comparison == "=" and not keep.values else Filter(keep)


def _why_not_in_blocks(step: Step) -> str:
    if isinstance(step, RemoveDuplicates | CorrectCell):
        return "It needs all the rows at once, and the file is read a part at a time (unless --no-stream)."
    return ""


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
        return [LeftOut.of(after.preparation.removed[-1].row_numbers).note(label)]
    if isinstance(step, LookUp):
        return [f"In the scored rows, {label}: {applied.effect}.", *applied.notes]
    if isinstance(step, Recode | CorrectCell) and after.columns != before.columns:
        return [f"In the scored rows, {applied.effect} by {label}."]
    return []
