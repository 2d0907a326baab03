"""Applies the steps in order."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from typing import Any

from .. import words
from ..errors import UserError
from ..progress import Progress
from ..steps import (
    AllSheets,
    Append,
    CorrectCell,
    Filter,
    LookUp,
    OwnTestFile,
    OwnTestRows,
    Recode,
    RemoveDuplicates,
    Step,
    TargetFromFlags,
    TargetFromRule,
    TargetFromShare,
    check_steps,
    kind_of,
)
from ..table.preparation import AppliedStep
from ..table.table import Table
from . import corrections, filters, lookup, own_test, recoding, stacking, targets
from .plain_form import in_plain_form
from .sources import Sources

Applier = Callable[[Any, Table, Sources, Progress], tuple[Table, AppliedStep]]
"""Takes a step of its own kind. It raises UserError if the step cannot be applied."""

_APPLIERS: dict[type, Applier] = {
    Append: stacking.append,
    AllSheets: stacking.all_sheets,
    LookUp: lookup.look_up,
    OwnTestFile: own_test.mark_file,
    OwnTestRows: own_test.mark_rows,
    Filter: filters.filter_rows,
    RemoveDuplicates: filters.remove_duplicates,
    Recode: recoding.recode,
    CorrectCell: corrections.correct_cell,
    TargetFromRule: targets.target_from_rule,
    TargetFromShare: targets.target_from_share,
    TargetFromFlags: targets.target_from_flags,
}


_NEEDS_THE_WHOLE_FILE: dict[type, str] = {
    Append: "Join the files into one first.",
    OwnTestFile: "Put the test rows in the same file, and mark them in a column.",
    RemoveDuplicates: "Remove them in the source. Duplicates that stay never fall on both sides of a split.",
    CorrectCell: "Recode the value, or correct it in the source.",
    TargetFromShare: "Make the target with a rule, such as “Spend > 900”.",
}
"""The steps that cannot judge each row by itself, and what to do instead."""


class StepError(UserError):
    def __init__(self, reason: str, step: Step, index: int) -> None:
        super().__init__(f"Step {index + 1} ({kind_of(step)}) cannot be applied. {reason}")
        self.reason = reason
        self.step = step
        self.index = index


@contextmanager
def naming_step(step: Step, index: int) -> Iterator[None]:
    """A mistake that is found inside is said to be this step's."""
    try:
        yield
    except UserError as error:
        raise StepError(str(error), step, index) from error


def apply_step(step: Step, table: Table, sources: Sources, progress: Progress) -> Table:
    progress.check()
    check_steps([step])
    if table.source.is_large:
        check_streams(step)
    before = table
    table, applied = _APPLIERS[type(step)](step, before, sources, progress)
    applied = replace(applied, as_typed=step, plain=in_plain_form(step, before))
    if table.source.is_large:
        applied = replace(applied, effect=_effect_on_large_file(step, applied, table))
    preparation = replace(table.preparation, applied=(*table.preparation.applied, applied))
    return replace(table, preparation=preparation)


def apply_steps(
    sources: Sources,
    steps: Sequence[Step],
    progress: Progress,
    apply: Callable[[Step, Table, Sources, Progress], Table] = apply_step,
) -> Table:
    check_steps(steps)
    table = sources.main
    for index, step in enumerate(steps):
        with naming_step(step, index):
            table = apply(step, table, sources, progress)
    return table


def check_streams(step: Step) -> None:
    if remedy := _NEEDS_THE_WHOLE_FILE.get(type(step)):
        raise UserError(
            f"The file is large, so only a sample of it is held, and this step needs every row. {remedy} "
            "If memory allows, the import options can read the whole file (--no-sample)."
        )


def _effect_on_large_file(step: Step, applied: AppliedStep, table: Table) -> str:
    """The rows that a filter removes were counted in the whole file. Other steps count what is held."""
    if table.sample is None:
        return f"{applied.effect} among the first rows"
    removals = table.sample.removals_by(step)
    times_applied = sum(earlier.sentence == applied.sentence for earlier in table.preparation.applied)
    if times_applied < len(removals):
        return f"{words.count(removals[times_applied])} removed"
    return f"{applied.effect} in the sample"
