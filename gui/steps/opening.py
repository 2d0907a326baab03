"""Opens a step's dialog, on the table as the steps before it leave it."""

from collections.abc import Callable
from itertools import takewhile

from PySide6.QtWidgets import QWidget

from engine import jobs
from engine.steps import (
    AllSheets,
    Append,
    CorrectCell,
    Filter,
    LookUp,
    MakeTarget,
    OwnTestFile,
    OwnTestRows,
    Recode,
    RemoveDuplicates,
    Step,
    TargetFromFlags,
    TargetFromRule,
    TargetFromShare,
)
from engine.table.table import Table
from gui.draft import Draft
from gui.steps.base import Slot, StepDialog
from gui.steps.rows import CellDialog, DuplicatesDialog, FilterDialog, RecodeDialog
from gui.steps.tables import LookUpDialog, StackDialog, TestFileDialog, TestRowsDialog
from gui.steps.target import TargetDialog

Builder = Callable[[QWidget, Slot], StepDialog]

_DIALOG_OF_STEP: dict[type, Builder] = {
    Append: StackDialog,
    AllSheets: StackDialog,
    LookUp: LookUpDialog,
    Filter: FilterDialog,
    RemoveDuplicates: DuplicatesDialog,
    Recode: RecodeDialog,
    CorrectCell: CellDialog,
    TargetFromRule: TargetDialog,
    TargetFromShare: TargetDialog,
    TargetFromFlags: TargetDialog,
    OwnTestFile: TestFileDialog,
    OwnTestRows: TestRowsDialog,
}


def add_step(parent: QWidget, draft: Draft, build: Builder) -> None:
    steps = draft.state.recipe.steps
    if build is TestRowsDialog:
        # Test rows must have no say in where a target's line is drawn.
        steps = tuple(takewhile(lambda step: not isinstance(step, MakeTarget), steps))
    elif build in (StackDialog, TestFileDialog):
        # Added rows go through every other step, as the file's own do.
        steps = tuple(takewhile(lambda step: isinstance(step, Append | AllSheets), steps))
    _open(parent, draft, build, len(steps), None)


def edit_step(parent: QWidget, draft: Draft, position: int) -> None:
    old = draft.state.recipe.steps[position]
    _open(parent, draft, _DIALOG_OF_STEP[type(old)], position, old)


def _open(parent: QWidget, draft: Draft, build: Builder, position: int, old: Step | None) -> None:
    state = draft.state

    def show(table: Table) -> None:
        # The position is that of the steps as they were.
        if draft.recipe.steps == state.recipe.steps:
            build(parent, Slot(draft, position, table, old)).open()

    if position == len(state.recipe.steps):
        show(state.table)
    else:
        earlier = state.recipe.steps[:position]
        draft.runner.start(
            lambda progress: jobs.apply_steps(state.sources, earlier, progress), show, lane=parent
        )
