"""The choices that are kept in case of a crash. They lie outside the user's own files, so they hold no rows."""

from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import msgspec

from .. import limits
from ..recipe import Recipe
from ..steps import Condition, CorrectCell, Filter, OwnTestRows, Recode, Step, TargetFromRule

if TYPE_CHECKING:
    from ..table.roles import ColumnRole


class Recovery(msgspec.Struct, frozen=True):
    path: str
    """Of the source, or of the project that was open."""
    settings: Recipe
    """Without its steps."""
    steps: tuple[Step | int, ...]
    """A number stands for the step at that index in the project."""
    steps_left_out: int

    def recipe(self, saved_steps: Sequence[Step] = ()) -> Recipe:
        saved = dict(enumerate(saved_steps))
        steps = [saved.get(step) if isinstance(step, int) else step for step in self.steps]
        return replace(self.settings, steps=tuple(step for step in steps if step is not None))


def _column_of_named_cells(step: Step) -> str | None:
    """A limit, as in "Age > 60", names no cell."""
    condition: Condition
    match step:
        case Recode():
            return step.column
        case Filter(keep=condition) | TargetFromRule(rule=condition) | OwnTestRows(where=condition):
            if condition.comparison in ("=", "!="):
                return condition.column
    return None


def recovery_of(
    path: str, recipe: Recipe, column_roles: Sequence["ColumnRole"], saved_steps: Sequence[Step] = ()
) -> Recovery:
    """Leaves out corrected cells, and steps that name values which could single out a row."""
    named = set(map(_column_of_named_cells, recipe.steps))
    categories = {
        each.name
        for each in column_roles
        if each.name in named
        and each.role != "identifier"
        and each.column.kind != "text"
        and each.column.distinct <= limits.CLASSES
    }
    steps: list[Step | int] = []
    for step in recipe.steps:
        column = _column_of_named_cells(step)
        if step in saved_steps:
            steps.append(saved_steps.index(step))
        elif not isinstance(step, CorrectCell) and (column is None or column in categories):
            steps.append(step)
    settings = replace(recipe, steps=(), seen_classes=())
    return Recovery(path, settings, tuple(steps), len(recipe.steps) - len(steps))
