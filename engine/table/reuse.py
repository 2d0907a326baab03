"""Fits a saved recipe to another file, and says what is different."""

from dataclasses import replace

from .. import words
from ..recipe import Recipe
from . import naming
from .class_names import label_key
from .classes import find_classes
from .column import category_key
from .dataset import chosen_kinds, guess_column
from .table import Table

_NAMES_LISTED = 20


def fit_recipe(table: Table, recipe: Recipe) -> tuple[Recipe, tuple[str, ...]]:
    """Drops settings for columns and classes that the recipe knew and this file lacks."""
    recipe, column_changes = _fit_columns(table, recipe)
    recipe, class_changes = _fit_classes(table, recipe)
    return recipe, (*column_changes, *class_changes)


def _fit_columns(table: Table, recipe: Recipe) -> tuple[Recipe, list[str]]:
    if not recipe.seen_columns:
        return recipe, []
    seen_keys = {naming.key_of(name) for name in recipe.seen_columns}
    missing = [name for name in recipe.seen_columns if table.find(name) is None]
    new = [column.name for column in table.columns if naming.key_of(column.name) not in seen_keys]
    changes = []
    if missing:
        changes.append(f"Columns that the recipe knew and this file lacks: {_listed(missing)}.")
    if new:
        changes.append(f"Columns that are new since the recipe was saved: {_listed(new)}.")
    missing_keys = {naming.key_of(name) for name in missing}
    recipe = replace(
        recipe,
        kinds={name: kind for name, kind in recipe.kinds.items() if naming.key_of(name) not in missing_keys},
        roles={name: role for name, role in recipe.roles.items() if naming.key_of(name) not in missing_keys},
        keep=tuple(name for name in recipe.keep if naming.key_of(name) not in missing_keys),
        drop=tuple(name for name in recipe.drop if naming.key_of(name) not in missing_keys),
    )
    return recipe, changes


def _fit_classes(table: Table, recipe: Recipe) -> tuple[Recipe, list[str]]:
    if not (recipe.target and recipe.seen_classes):
        return recipe, []
    target = guess_column(table, chosen_kinds(table, recipe), table.index_of(recipe.target)).column
    in_file = {category_key(label): label for label in find_classes(target, Recipe()).counts_in_file}
    in_recipe = {category_key(label): label for label in recipe.seen_classes}
    missing = [label for key, label in in_recipe.items() if key not in in_file]
    new = [label for key, label in in_file.items() if key not in in_recipe]
    changes = []
    if missing:
        changes.append(f"Classes that the recipe knew and this file lacks: {_listed(missing)}.")
    if new:
        changes.append(f"Classes that are new since the recipe was saved: {_listed(new)}.")
    missing_keys = set(map(label_key, missing))

    def remains(label: str) -> bool:
        return label_key(label) not in missing_keys

    recipe = replace(
        recipe.untuned() if changes else recipe,
        merge={label: into for label, into in recipe.merge.items() if remains(label)},
        leave_out=tuple(filter(remains, recipe.leave_out)),
        class_names={label: name for label, name in recipe.class_names.items() if remains(label)},
        keep_classes=tuple(filter(remains, recipe.keep_classes)),
        counts={label: rows for label, rows in recipe.counts.items() if remains(label)},
    )
    return recipe, changes


def _listed(names: list[str]) -> str:
    return words.names(names, _NAMES_LISTED)
