"""Fits a saved recipe to another file, and says what is different."""

from dataclasses import replace

from .. import words
from ..recipe import Recipe
from . import naming
from .classes import find_classes
from .column import category_key
from .dataset import chosen_kinds, guess_column
from .table import Table


def fit_recipe(table: Table, recipe: Recipe) -> tuple[Recipe, tuple[str, ...]]:
    """Drops settings for columns and classes that the recipe knew and this file lacks."""
    changes = []
    gone = [name for name in recipe.seen_columns if table.find(name) is None]
    known = {naming.key_of(name) for name in recipe.seen_columns}
    new = [column.name for column in table.columns if known and naming.key_of(column.name) not in known]
    if gone:
        changes.append(f"Columns that the recipe knew and this file lacks: {words.names(gone, 20)}.")
    if new:
        changes.append(f"Columns that are new since the recipe was saved: {words.names(new, 20)}.")
    lost = {naming.key_of(name) for name in gone}
    recipe = replace(
        recipe,
        kinds={name: kind for name, kind in recipe.kinds.items() if naming.key_of(name) not in lost},
        roles={name: role for name, role in recipe.roles.items() if naming.key_of(name) not in lost},
        keep=tuple(name for name in recipe.keep if naming.key_of(name) not in lost),
    )
    if not (recipe.target and recipe.seen_classes):
        return recipe, tuple(changes)

    target = guess_column(table, chosen_kinds(table, recipe), table.index_of(recipe.target)).column
    found = {category_key(label): label for label in find_classes(target, Recipe()).found}
    seen = {category_key(label): label for label in recipe.seen_classes}
    gone = [label for key, label in seen.items() if key not in found]
    if gone:
        changes.append(f"Classes that the recipe knew and this file lacks: {words.names(gone, 20)}.")
    if new := [label for key, label in found.items() if key not in seen]:
        changes.append(f"Classes that are new since the recipe was saved: {words.names(new, 20)}.")
    recipe = replace(
        recipe.untuned() if gone or new else recipe,
        merge={label: into for label, into in recipe.merge.items() if label not in gone},
        leave_out=tuple(label for label in recipe.leave_out if label not in gone),
        counts={label: rows for label, rows in recipe.counts.items() if label not in gone},
    )
    return recipe, tuple(changes)
