"""What follows from a recipe, and how little of it an edit has to work out again."""

from dataclasses import dataclass, replace

from engine import jobs, words
from engine.errors import UserError
from engine.evaluation.split import Split
from engine.prepare.replay import StepError
from engine.prepare.sources import Sources
from engine.progress import Progress
from engine.recipe import Recipe
from engine.steps import LookUp, MakeTarget
from engine.table.dataset import Dataset
from engine.table.roles import ColumnRole
from engine.table.table import Table

# The fields of a recipe whose change needs a new dataset, a new table, or a new split.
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
_TABLE_FIELDS = ("reading", "steps")
_SPLIT_FIELDS = ("test_share", "group_by", "test_latest", "seed")
# Those that can call for more of a large file's rows than its sample holds.
_SAMPLE_FIELDS = ("strategy", "settings", "ratio", "counts")

_DATA_IN_WORDS = {
    "other import options": ("reading",),
    "other steps": ("steps",),
    "another target": ("target",),
    "other kinds or roles of columns": ("kinds", "roles"),
    "other classes": ("positive", "against_rest", "merge", "leave_out", "keep_classes"),
}
"""Display names are not among them, since a finished run can take those on."""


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
    is_target_a_guess: bool = False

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
            dataset, stamped = jobs.apply_recipe(table, recipe, progress)
        except UserError as error:
            kinds = {name: kind for name, kind in recipe.kinds.items() if table.find(name) is not None}
            roles = {name: role for name, role in recipe.roles.items() if table.find(name) is not None}
            recipe = recipe.edited(target=None, kinds=kinds, roles=roles, keep=(), drop=())
            column_roles = tuple(jobs.guess_roles(table, recipe, progress))
            return State(sources, table, recipe, column_roles, problem=str(error))
        return replace(State.for_dataset(sources, dataset, stamped), is_target_a_guess=not recipe.target)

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
            return self.prepared_anew(self.sources, recipe, progress)
        if self.dataset is None or _differ(recipe, self.recipe, _DATASET_FIELDS):
            return State.for_table(self.sources, self.table, recipe, progress)
        if _differ(recipe, self.recipe, _SPLIT_FIELDS):
            return State.for_dataset(self.sources, self.dataset, recipe)
        return replace(self, recipe=recipe)

    def is_outdated_by(self, recipe: Recipe) -> bool:
        """Whether `following` or a new reading has anything to work out."""
        fields = (*_TABLE_FIELDS, *_DATASET_FIELDS, *_SPLIT_FIELDS)
        return _differ(recipe, self.recipe, (*fields, *_SAMPLE_FIELDS) if self.table.sample else fields)

    def prepared_anew(self, sources: Sources, recipe: Recipe, progress: Progress) -> "State":
        try:
            state = State.of(sources, recipe, progress)
        except StepError as error:
            raise UserError(self._explain(error)) from error
        if state.dataset and state.dataset.changes:
            # Columns and classes that the user's own edit added or removed are no news.
            return State.for_dataset(state.sources, replace(state.dataset, changes=()), state.recipe)
        return state

    def _explain(self, error: StepError) -> str:
        """Names the step, if it is one that worked before the edit."""
        for index, step in enumerate(self.recipe.steps):
            if step is error.step:
                sentence = self.table.preparation.applied[index].sentence
                return f"Step {index + 1} ({sentence}) would then fail. {error.reason} Edit or remove that step first."
        return error.reason


def fitting_recipe(as_read: Table, recipe: Recipe) -> Recipe:
    """The user's choices were made for a target, and lapse in a table that lacks it."""
    lacks_target = not recipe.steps and recipe.target and as_read.find(recipe.target) is None
    if lacks_target:
        return Recipe(reading=recipe.reading, one_label_a_class=recipe.one_label_a_class)
    return recipe


def _may_have_target(as_read: Table, recipe: Recipe) -> bool:
    """Whether the steps can leave a column of that name. A large file cannot be prepared first to find out."""
    made = [step.name for step in recipe.steps if isinstance(step, MakeTarget)]
    looks_up = any(isinstance(step, LookUp) for step in recipe.steps)
    return looks_up or recipe.target in made or as_read.find(recipe.target or "") is not None


def _differ(one: Recipe, other: Recipe, names: tuple[str, ...]) -> bool:
    return any(getattr(one, name) != getattr(other, name) for name in names)


def changes_the_table(before: Recipe, after: Recipe) -> bool:
    return _differ(before, after, _TABLE_FIELDS)


def difference_in_data(one: Recipe, other: Recipe) -> str:
    """In words, such as "other steps and another target". Empty if a run of either suits the other's data."""
    return words.listing([what for what, fields in _DATA_IN_WORDS.items() if _differ(one, other, fields)])
