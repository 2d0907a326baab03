"""X and y as a dataset, read by their dtypes or by a recipe, and the way back to a DataFrame."""

from collections.abc import Hashable, Mapping
from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np
import pandas as pd

from . import jobs, words
from .arrays import Ints
from .errors import UserError
from .progress import Progress
from .recipe import ChosenRole, Kind, Recipe
from .runs import Run
from .table import frames, naming
from .table.classes import find_classes
from .table.column import Column
from .table.dataset import Dataset
from .table.frames import FrameColumn

Counts = Mapping[Hashable, int]

_UNIQUE_SHARE = 0.95
"""With more categories a row than this, a column names its rows, and cannot tell which are alike."""


@dataclass(frozen=True, eq=False)
class FrameDataset:
    """X and y, and the dataset that they were read as. Its columns are those of X, and then y."""

    frame: pd.DataFrame
    labels: pd.Series
    features: list[FrameColumn]
    dataset: Dataset

    def first_rows(self) -> Ints:
        """The first row of each class."""
        classes = self.dataset.classes
        return classes.rows[np.unique(classes.of_row[classes.rows], return_index=True)[1]]

    def rows_with_classes(self, labels: Ints, parents: Ints) -> Ints:
        """The row of y that labels each new row: its first parent, unless that is of another class."""
        return np.where(self.dataset.classes.of_row[parents] == labels, parents, self.first_rows()[labels])

    def by_class(self, counts: Counts) -> dict[str, int]:
        """Counts by the labels of y, as counts by the engine's name for each class."""
        classes = self.dataset.classes
        if not counts:
            return {}
        if not all(isinstance(rows, Integral) for rows in counts.values()):
            raise UserError("Each count must be a whole number of rows.")
        class_of = dict(zip(self.labels.iloc[classes.rows], classes.of_row[classes.rows], strict=True))
        # A class that a recipe has merged goes by a name that y does not hold.
        class_of = {name: index for index, name in enumerate(classes.labels)} | class_of
        if unknown := [label for label in counts if label not in class_of]:
            raise UserError(f"y has no class {unknown[0]!r}. The classes are {words.names(classes.labels)}.")
        return {classes.labels[class_of[label]]: int(rows) for label, rows in counts.items()}

    def resampled_frame(self, run: Run, rows: Ints) -> pd.DataFrame:
        """A column that is no predictor gives each made row its first parent's cell."""
        made = dict(zip(self.dataset.predictors, run.resampled.made.values, strict=True))
        columns = []
        for feature in self.features:
            column = self.dataset.column(feature.name)
            columns.append(
                feature.take_with_made(rows, column, made[column]) if column in made else feature.take(rows)
            )
        frame = pd.concat(columns, axis=1, ignore_index=True)
        frame.columns = self.frame.columns.copy()
        frame.attrs = self.frame.attrs
        return frame


def read_by_dtypes(frame: pd.DataFrame, labels: pd.Series, recipe: Recipe) -> tuple[FrameDataset, Recipe]:
    """Every kind and role is stated, which leaves the engine nothing to guess."""
    target = FrameColumn.of(naming.unused("y", {naming.key_of(str(name)) for name in frame.columns}), labels)
    features = frames.frame_columns(frame, target.name)
    table = frames.table_by_dtypes(features, target)
    kinds = {column.name: column.kind for column in table.columns}
    roles = {column.name: _role_of(column) for column in table.columns}
    stated = replace(recipe, target=target.name, kinds=kinds, roles=roles)
    # A program's labels are what it means them to be.
    stated = replace(stated, keep_classes=tuple(find_classes(table.columns[-1], Recipe()).counts_in_file))
    dataset, recipe = jobs.apply_recipe(table, stated, Progress())
    if ignored := [name for name, role in roles.items() if role == "ignored" and name != target.name]:
        note = (
            f"Nearly every row has its own value of {words.names(ignored)}, so that plays no part in finding "
            "similar rows. A new row repeats its first parent's."
        )
        dataset = replace(dataset, changes=(note,))
    return FrameDataset(frame, labels, features, dataset), recipe


def _role_of(column: Column) -> ChosenRole:
    names_rows = not column.measured and column.distinct > _UNIQUE_SHARE * len(column.cells)
    return "ignored" if names_rows else "predictor"


def read_by_recipe(frame: pd.DataFrame, labels: pd.Series, recipe: Recipe) -> tuple[FrameDataset, Recipe]:
    target = FrameColumn.of(recipe.target or "y", labels)
    if recipe.target and naming.key_of(target.name) in {naming.key_of(str(name)) for name in frame.columns}:
        raise UserError(
            f"X holds the recipe's target, {words.quoted(target.name)}. Drop it, and pass it as y."
        )
    features = frames.frame_columns(frame, target.name)
    table = frames.table_as_from_a_file([*features, target], recipe.reading, Progress())

    kinds: dict[str, Kind] = {naming.key_of(name): kind for name, kind in recipe.kinds.items()}
    for feature, column in zip(features, table.columns, strict=False):
        key = naming.key_of(column.name)
        if kinds.get(key, column.kind) in ("number", "date") and not feature.converter.can_write():
            kinds[key] = "category"
    has_groups = recipe.group_by and table.find(recipe.group_by) is not None
    fitted = replace(
        recipe, target=target.name, kinds=kinds, group_by=recipe.group_by if has_groups else None
    )
    dataset, recipe = jobs.apply_recipe(table, fitted, Progress())
    return FrameDataset(frame, labels, features, dataset), recipe
