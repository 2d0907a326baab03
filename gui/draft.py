"""A recipe that is being edited, with what follows from it. Pages show it, and widgets only call `edit`."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from engine import jobs
from engine.errors import UserError
from engine.prepare.sources import Sources
from engine.progress import Progress
from engine.recipe import Reading, Recipe
from engine.runs import RunPlan
from engine.table.dataset import Dataset
from engine.table.table import Table
from gui.history import RecipeChange
from gui.state import State, changes_the_table, fitting_recipe
from gui.tasks import TaskRunner

PASTED_ONCE = "These cells were pasted. To read them another way, paste them again."

Answer = Callable[[str], object]
"""Is told why an edit was refused, or an empty text if it was not."""


class Draft(QObject):
    """`recipe` follows each edit at once. `state` catches up on a worker, and then the draft is `settled`."""

    changed = Signal()
    refused = Signal(str)
    """Why the last edit was refused, or an empty text if it was not."""
    progressed = Signal(str, float)
    """The step and the share done, while the state catches up."""
    first_drawn = Signal()
    """A large file has been read to its end, which is no edit."""

    def __init__(self, parent: QObject, runner: TaskRunner, state: State, origin: Path | str = "") -> None:
        """`origin` is the file or the pasted text, for when it is to be read another way."""
        super().__init__(parent)
        self.origin = origin
        self.runner = runner
        self.history = QUndoStack(self)
        self._recorded = state.recipe
        """Where the history stands."""
        self._show(state)

    def take(self, state: State) -> None:
        """A state that was worked out elsewhere, as one change that can be undone."""
        before = self._recorded
        self._recorded = state.recipe
        if state.recipe != before:
            self.history.push(RecipeChange(before, state.recipe, self._restore))
        self._show(state)

    def _show(self, state: State) -> None:
        self.runner.cancel(self)
        self.state = state
        self.recipe = state.recipe
        self.settled = True
        self.plan: RunPlan | None = None
        self.problem = state.problem
        if state.dataset and state.split:
            try:
                self.plan = jobs.plan_run(state.dataset, state.recipe, state.split)
            except UserError as error:
                self.problem = str(error)
        self.changed.emit()

    @property
    def dataset(self) -> Dataset | None:
        return self.state.dataset

    def edit(self, **changes: Any) -> None:
        self.adopt(self.recipe.edited(**changes))

    def adopt(self, recipe: Recipe, answer: Answer | None = None) -> None:
        """`answer` hears the outcome in place of `refused`, for a widget that shows it itself."""
        answer = answer or self.refused.emit
        self._follow(recipe, partial(self._settle, answer), answer)

    def reread(self, table: Table, reading: Reading, answer: Answer) -> None:
        """Like `adopt`, for import options with which the file has been read already."""
        recipe = self.recipe.edited(reading=reading)
        self._catch_up(recipe, partial(self._settle, answer), answer, table)

    def read(self, reading: Reading, progress: Progress) -> Table:
        if not self.origin:
            raise UserError(PASTED_ONCE)
        return jobs.open_table(self.origin, reading, progress)

    def read_to_the_end(self) -> None:
        """Replaces the first rows of a large file with its sample."""

        def done(state: State) -> None:
            self._recorded = state.recipe
            self._show(state)
            self.first_drawn.emit()

        self._catch_up(self.recipe, done, self.refused.emit)

    def stop(self) -> None:
        """Gives up the edit that is being worked out."""
        self._show(self.state)

    def _restore(self, recipe: Recipe) -> None:
        self._recorded = recipe
        self._follow(recipe, self._show, self.refused.emit)

    def _follow(self, recipe: Recipe, done: Callable[[State], None], answer: Answer) -> None:
        if self.state.is_outdated_by(recipe):
            self._catch_up(recipe, done, answer)
        else:
            done(replace(self.state, recipe=recipe))

    def _catch_up(
        self, recipe: Recipe, done: Callable[[State], None], answer: Answer, table: Table | None = None
    ) -> None:
        old = self.state

        def work(progress: Progress) -> State:
            if recipe.reading == old.recipe.reading:
                return old.following(recipe, progress)
            as_read = table or self.read(recipe.reading, progress)
            return old.prepared_anew(Sources(as_read), fitting_recipe(as_read, recipe), progress)

        self.runner.cancel(self)  # First, since it goes back to the last state.
        self.recipe = recipe
        self.settled = False
        self.runner.start(
            work,
            done,
            lane=self,
            failed=partial(self._refuse, answer),
            stopped=self._go_back,
            progressed=self.progressed.emit,
        )
        self.changed.emit()

    def _go_back(self) -> None:
        self.recipe = self.state.recipe
        self.settled = True

    def _refuse(self, answer: Answer, error: BaseException) -> None:
        """The last good state stays."""
        self._show(self.state)
        if isinstance(error, UserError):
            answer(str(error))
        else:
            self.runner.failed.emit(error)

    def _settle(self, answer: Answer, state: State) -> None:
        """A choice that leaves no usable target is refused. A step or a reading may, since a step can make one."""
        loses_target = state.dataset is None and self.dataset is not None
        if loses_target and not changes_the_table(self.state.recipe, state.recipe):
            self._refuse(answer, UserError(state.problem))
        else:
            self.take(state)
            answer("")
