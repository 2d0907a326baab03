"""A recipe that is being edited, with what follows from it. Pages show it, and widgets only call `edit`."""

from dataclasses import dataclass, replace
from typing import Any

from PySide6.QtCore import QObject, Signal

from engine import jobs
from engine.errors import UserError
from engine.evaluation.split import Split
from engine.progress import Progress
from engine.recipe import Recipe
from engine.runs import RunPlan
from engine.table.dataset import Dataset
from engine.table.roles import ColumnRole
from engine.table.table import Table
from gui.tasks import TaskRunner

_ABOUT_COLUMNS = ("target", "kinds", "roles", "positive", "against_rest", "merge", "leave_out")
_ABOUT_THE_SPLIT = ("test_share", "group_by", "test_latest", "seed")


@dataclass(frozen=True, eq=False)
class State:
    table: Table
    recipe: Recipe
    column_roles: tuple[ColumnRole, ...]
    dataset: Dataset | None = None
    split: Split | None = None
    problem: str = ""
    """Why there is no dataset, or no split."""

    @staticmethod
    def of(table: Table, recipe: Recipe, progress: Progress, dataset: Dataset | None = None) -> "State":
        """A table with no usable target still opens, so that the user can see what was read and mend it."""
        if dataset is None:
            try:
                dataset, recipe = jobs.apply_recipe(table, recipe, progress)
            except UserError as error:
                recipe = recipe.edited(target=None, kinds={}, roles={}, keep=())
                return State(
                    table, recipe, tuple(jobs.guess_roles(table, recipe, progress)), problem=str(error)
                )
            dataset.notes  # noqa: B018  # Counts the duplicates here, rather than on the main thread.
        try:
            return State(table, recipe, dataset.column_roles, dataset, jobs.split_rows(dataset, recipe))
        except UserError as error:
            return State(table, recipe, dataset.column_roles, dataset, problem=str(error))


def _differ(one: Recipe, other: Recipe, names: tuple[str, ...]) -> bool:
    return any(getattr(one, name) != getattr(other, name) for name in names)


class Draft(QObject):
    changed = Signal()
    refused = Signal(str)

    def __init__(self, parent: QObject, runner: TaskRunner, state: State) -> None:
        super().__init__(parent)
        self.runner = runner
        self.take(state)

    def take(self, state: State) -> None:
        self.runner.cancel(self)
        self.state, self.recipe, self.settled = state, state.recipe, True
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

    def adopt(self, recipe: Recipe) -> None:
        old = self.state
        if not _differ(recipe, old.recipe, _ABOUT_COLUMNS + _ABOUT_THE_SPLIT):
            self.take(replace(old, recipe=recipe))
            return
        reusable = None if _differ(recipe, old.recipe, _ABOUT_COLUMNS) else old.dataset
        self.runner.start(
            lambda progress: State.of(old.table, recipe, progress, reusable),
            self._settle,
            self,
            stopped=self._go_back,
        )
        self.recipe, self.settled = recipe, False
        self.changed.emit()

    def _go_back(self) -> None:
        self.recipe, self.settled = self.state.recipe, True

    def _settle(self, state: State) -> None:
        """A choice that leaves no usable target is refused, and the last good state stays."""
        unusable = state.dataset is None and self.dataset is not None
        self.take(self.state if unusable else state)
        self.refused.emit(state.problem if unusable else "")
