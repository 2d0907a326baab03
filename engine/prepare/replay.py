"""Applies the steps in order."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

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


class StepError(UserError):
    def __init__(self, reason: str, step: Step, index: int) -> None:
        super().__init__(f"Step {index + 1} ({kind_of(step)}) cannot be applied. {reason}")
        self.reason = reason
        self.step = step


def apply_steps(sources: Sources, steps: Sequence[Step], progress: Progress) -> Table:
    check_steps(steps)
    table = sources.main
    for index, step in enumerate(steps):
        try:
            table = apply_step(step, table, sources, progress)
        except UserError as error:
            raise StepError(str(error), step, index) from error
    return table


def apply_step(step: Step, table: Table, sources: Sources, progress: Progress) -> Table:
    progress.check()
    check_steps([step])
    table, applied = _APPLIERS[type(step)](step, table, sources, progress)
    preparation = replace(table.preparation, applied=(*table.preparation.applied, applied))
    return replace(table, preparation=preparation)
