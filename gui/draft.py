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

# The fields of a recipe whose change needs a new dataset, or a new split.
_DATASET_FIELDS = (
    "target",
    "kinds",
    "roles",
    "positive",
    "against_rest",
    "merge",
    "leave_out",
    "keep_classes",
    "class_names",
)
_SPLIT_FIELDS = ("test_share", "group_by", "test_latest", "seed")


@dataclass(frozen=True, eq=False)
class State:
    """A table and a recipe, with as much as could be worked out from them."""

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
                column_roles = tuple(jobs.guess_roles(table, recipe, progress))
                return State(table, recipe, column_roles, problem=str(error))
            dataset.notes  # noqa: B018  # Counts the duplicates here, rather than on the main thread.
        try:
            split = jobs.split_rows(dataset, recipe)
        except UserError as error:
            return State(table, recipe, dataset.column_roles, dataset, problem=str(error))
        return State(table, recipe, dataset.column_roles, dataset, split)


def _differ(one: Recipe, other: Recipe, names: tuple[str, ...]) -> bool:
    return any(getattr(one, name) != getattr(other, name) for name in names)


class Draft(QObject):
    """`recipe` follows each edit at once. `state` catches up on a worker, and then the draft is `settled`."""

    changed = Signal()
    refused = Signal(str)
    """Why the last edit was refused, or an empty text if it was not."""

    def __init__(self, parent: QObject, runner: TaskRunner, state: State) -> None:
        super().__init__(parent)
        self.runner = runner
        self.take(state)

    def take(self, state: State) -> None:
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

    def adopt(self, recipe: Recipe) -> None:
        old = self.state
        if not _differ(recipe, old.recipe, _DATASET_FIELDS + _SPLIT_FIELDS):
            self.take(replace(old, recipe=recipe))
            return
        reusable_dataset = None if _differ(recipe, old.recipe, _DATASET_FIELDS) else old.dataset
        self.runner.start(
            lambda progress: State.of(old.table, recipe, progress, reusable_dataset),
            self._settle,
            lane=self,
            stopped=self._go_back,
        )
        self.recipe = recipe
        self.settled = False
        self.changed.emit()

    def _go_back(self) -> None:
        self.recipe = self.state.recipe
        self.settled = True

    def _settle(self, state: State) -> None:
        """A choice that leaves no usable target is refused, and the last good state stays."""
        if state.dataset is None and self.dataset is not None:
            self.take(self.state)
            self.refused.emit(state.problem)
        else:
            self.take(state)
            self.refused.emit("")
