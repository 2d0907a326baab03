"""A recipe that is being edited, with what follows from it. Pages show it, and widgets only call `edit`."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any

from PySide6.QtCore import QObject, Signal
from PySide6.QtGui import QUndoStack

from engine import jobs
from engine.errors import UserError
from engine.evaluation.split import Split
from engine.prepare.replay import StepError
from engine.prepare.sources import Sources
from engine.progress import Progress
from engine.recipe import Recipe
from engine.runs import RunPlan
from engine.steps import LookUp, MakeTarget
from engine.table.dataset import Dataset
from engine.table.roles import ColumnRole
from engine.table.table import Table
from gui.history import RecipeChange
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
# Those that can call for more of a large file's rows than its sample holds.
_SAMPLE_FIELDS = ("strategy", "settings", "ratio", "counts")

Answer = Callable[[str], object]
"""Is told why an edit was refused, or an empty text if it was not."""


@dataclass(frozen=True, eq=False)
class State:
    """A recipe and what it reads, with as much as could be worked out from them."""

    sources: Sources
    table: Table
    """After the recipe's steps."""
    recipe: Recipe
    column_roles: tuple[ColumnRole, ...]
    dataset: Dataset | None = None
    split: Split | None = None
    problem: str = ""
    """Why there is no dataset, or no split."""

    @staticmethod
    def of(sources: Sources, recipe: Recipe, progress: Progress) -> "State":
        """Raises UserError only for a step that cannot be applied, or a sample that cannot be drawn."""
        if sources.main.source.is_large and not _may_have_target(sources.main, recipe):
            recipe = recipe.edited(target=None)
        sources = jobs.draw_sample(sources, recipe, progress)
        table = jobs.apply_steps(sources, recipe.steps, progress)
        if recipe.target and table.find(recipe.target) is None:
            recipe = recipe.edited(target=None)
        return State.for_table(sources, table, recipe, progress)

    @staticmethod
    def for_table(sources: Sources, table: Table, recipe: Recipe, progress: Progress) -> "State":
        """A table with no usable target still opens, so that the user can see what was read and mend it."""
        if table.is_head:
            return State(sources, table, recipe, tuple(jobs.guess_roles(table, recipe, progress)))
        try:
            dataset, recipe = jobs.apply_recipe(table, recipe, progress)
        except UserError as error:
            kinds = {name: kind for name, kind in recipe.kinds.items() if table.find(name) is not None}
            roles = {name: role for name, role in recipe.roles.items() if table.find(name) is not None}
            recipe = recipe.edited(target=None, kinds=kinds, roles=roles, keep=(), drop=())
            column_roles = tuple(jobs.guess_roles(table, recipe, progress))
            return State(sources, table, recipe, column_roles, problem=str(error))
        return State.for_dataset(sources, dataset, recipe)

    @staticmethod
    def for_dataset(sources: Sources, dataset: Dataset, recipe: Recipe) -> "State":
        dataset.notes  # noqa: B018  # Counts the duplicates here, rather than on the main thread.
        state = State(sources, dataset.table, recipe, dataset.column_roles, dataset)
        try:
            return replace(state, split=jobs.split_rows(dataset, recipe))
        except UserError as error:
            return replace(state, problem=str(error))

    def following(self, recipe: Recipe, progress: Progress) -> "State":
        """For an edited recipe. Only what the edit touches is worked out again."""
        if recipe.steps != self.recipe.steps or jobs.needs_drawing(self.sources, recipe):
            try:
                state = State.of(self.sources, recipe, progress)
            except StepError as error:
                raise UserError(self._explain(error)) from error
            if state.dataset and state.dataset.changes:
                # Columns and classes that the user's own step added or removed are no news.
                return State.for_dataset(state.sources, replace(state.dataset, changes=()), state.recipe)
            return state
        if self.dataset is None or _differ(recipe, self.recipe, _DATASET_FIELDS):
            return State.for_table(self.sources, self.table, recipe, progress)
        if _differ(recipe, self.recipe, _SPLIT_FIELDS):
            return State.for_dataset(self.sources, self.dataset, recipe)
        return replace(self, recipe=recipe)

    def _explain(self, error: StepError) -> str:
        """Names the step, if it is one that worked before the edit."""
        for index, step in enumerate(self.recipe.steps):
            if step is error.step:
                sentence = self.table.preparation.applied[index].sentence
                return f"Step {index + 1} ({sentence}) would then fail. {error.reason} Edit or remove that step first."
        return error.reason


def _may_have_target(as_read: Table, recipe: Recipe) -> bool:
    """Whether the steps can leave a column of that name. A large file cannot be prepared first to find out."""
    made = [step.name for step in recipe.steps if isinstance(step, MakeTarget)]
    looks_up = any(isinstance(step, LookUp) for step in recipe.steps)
    return looks_up or recipe.target in made or as_read.find(recipe.target or "") is not None


def _differ(one: Recipe, other: Recipe, names: tuple[str, ...]) -> bool:
    return any(getattr(one, name) != getattr(other, name) for name in names)


def changes_the_data(before: Recipe, after: Recipe) -> bool:
    """Display names aside, which a finished run can take on."""
    return _differ(before, replace(after, class_names=before.class_names), ("steps", *_DATASET_FIELDS))


class Draft(QObject):
    """`recipe` follows each edit at once. `state` catches up on a worker, and then the draft is `settled`."""

    changed = Signal()
    refused = Signal(str)
    """Why the last edit was refused, or an empty text if it was not."""
    progressed = Signal(str, float)
    """The step and the share done, while the state catches up."""
    first_drawn = Signal()
    """A large file has been read to its end, which is no edit."""

    def __init__(self, parent: QObject, runner: TaskRunner, state: State) -> None:
        super().__init__(parent)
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
        old = self.state
        fields = ("steps", *_DATASET_FIELDS, *_SPLIT_FIELDS, *(_SAMPLE_FIELDS if old.table.sample else ()))
        if _differ(recipe, old.recipe, fields):
            self._catch_up(recipe, done, answer)
        else:
            done(replace(old, recipe=recipe))

    def _catch_up(self, recipe: Recipe, done: Callable[[State], None], answer: Answer) -> None:
        self.runner.cancel(self)  # First, since it goes back to the last state.
        self.recipe = recipe
        self.settled = False
        self.runner.start(
            partial(self.state.following, recipe),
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
        """A choice that leaves no usable target is refused. A step may, since the next can make one."""
        loses_target = state.dataset is None and self.dataset is not None
        if loses_target and state.recipe.steps == self.state.recipe.steps:
            self._refuse(answer, UserError(state.problem))
        else:
            self.take(state)
            answer("")
