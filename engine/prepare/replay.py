"""Applies the steps in order."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ..errors import UserError
from ..progress import Progress
from ..steps import AllSheets, Append, LookUp, OwnTestFile, OwnTestRows, Step
from ..table.preparation import AppliedStep
from ..table.table import Table
from . import lookup, own_test, stacking
from .sources import Sources

Applier = Callable[[Any, Table, Sources, Progress], tuple[Table, AppliedStep]]
"""Takes a step of its own kind. It raises UserError if the step cannot be applied."""

_APPLIERS: dict[type, Applier] = {
    Append: stacking.append,
    AllSheets: stacking.all_sheets,
    LookUp: lookup.look_up,
    OwnTestFile: own_test.mark_file,
    OwnTestRows: own_test.mark_rows,
}


class StepError(UserError):
    def __init__(self, reason: str, step: Step) -> None:
        super().__init__(reason)
        self.step = step


def apply_steps(sources: Sources, steps: Sequence[Step], progress: Progress) -> Table:
    table = sources.main
    for step in steps:
        try:
            table = apply_step(step, table, sources, progress)
        except UserError as error:
            raise StepError(str(error), step) from error
    return table


def apply_step(step: Step, table: Table, sources: Sources, progress: Progress) -> Table:
    progress.check()
    table, applied = _APPLIERS[type(step)](step, table, sources, progress)
    preparation = replace(table.preparation, applied=(*table.preparation.applied, applied))
    return replace(table, preparation=preparation)
