"""Setting the test rows aside."""

from dataclasses import dataclass, replace

import numpy as np

from .. import words
from ..arrays import Ints, Mask
from ..errors import UserError
from ..models.folds import draw_share
from ..recipe import Recipe
from ..table.dataset import Dataset
from . import own_split
from .grouping import find_groups

_SPLIT_STREAM = 1
"""Added to the seed, so that the split's random numbers are not also a sampler's."""


@dataclass(frozen=True, eq=False)
class Split:
    training: Ints
    test: Ints
    groups: Ints
    """For every row of the table, the first row of those that it must stay with."""
    notes: tuple[str, ...]


def split_rows(dataset: Dataset, recipe: Recipe) -> Split:
    """The user's own test rows overrule the recipe's share."""
    is_test = dataset.table.preparation.is_test
    return _drawn_split(dataset, recipe) if is_test is None else _own_split(dataset, recipe, is_test)


def without_test_rows(dataset: Dataset, recipe: Recipe) -> Split:
    """Every row that has a class is a training row."""
    return _drawn_split(dataset, replace(recipe, test_share=0))


def _own_split(dataset: Dataset, recipe: Recipe, is_test: Mask) -> Split:
    groups, _ = find_groups(dataset, recipe.group_by)
    rows = dataset.classes.rows
    training, test = rows[~is_test[rows]], rows[is_test[rows]]
    if not len(test):
        raise UserError(
            f"None of your own test rows is left with a class in {words.quoted(dataset.target.name)}, so they "
            "cannot be tested on. Check the steps, or score the rows instead."
        )
    overlaps, notes = own_split.find_overlap(dataset, training, test, recipe.group_by)
    training = training[~overlaps]
    notes += own_split.chance_duplicate_notes(dataset, training, test)
    notes += own_split.shared_identifier_warnings(dataset, training, test)
    if not len(training):
        raise UserError("Every training row is among the test rows too. Choose test rows that are different.")
    return _checked(dataset, training, test, groups, notes)


def _drawn_split(dataset: Dataset, recipe: Recipe) -> Split:
    groups, notes = find_groups(dataset, recipe.group_by)
    classes = dataset.classes
    rows = classes.rows
    share = recipe.test_share / 100
    if recipe.test_latest and share:
        is_test = _latest(dataset, recipe.test_latest, groups[rows], share, notes)
    else:
        random = np.random.default_rng([recipe.seed, _SPLIT_STREAM])
        is_test = draw_share(classes.of_row[rows], groups[rows], share, random)
    return _checked(dataset, rows[~is_test], rows[is_test], groups, notes)


def _checked(dataset: Dataset, training: Ints, test: Ints, groups: Ints, notes: list[str]) -> Split:
    classes = dataset.classes
    training_counts = classes.count(training)
    if np.count_nonzero(training_counts) < 2:
        raise UserError(
            "Fewer than two classes are left for training. Set fewer rows aside, or split another way."
        )
    absent = [label for label, count in classes.by_name(training_counts).items() if not count]
    if absent:
        notes.append(
            f"Every row of {words.names(absent)} is among the test rows, so it cannot be learned or grown."
        )
    return Split(training, test, groups, tuple(notes))


def _latest(dataset: Dataset, column_name: str, groups: Ints, share: float, notes: list[str]) -> Mask:
    """The groups whose last row is among about this share of the latest."""
    column = dataset.column(column_name)
    name = words.quoted(column.name)
    if not column.measured:
        raise UserError(
            f"{name} holds no dates or numbers, so its latest rows cannot be found. Choose a date column."
        )
    dates = np.nan_to_num(column.values(dataset.classes.rows), nan=-np.inf)
    last_date_of_group = np.full(groups.max() + 1, -np.inf)
    np.maximum.at(last_date_of_group, groups, dates)
    last_dates = last_date_of_group[groups]
    distinct_dates, counts = np.unique(last_dates, return_counts=True)
    if len(distinct_dates) < 2:
        raise UserError(f"{name} does not tell earlier rows from later ones. Choose another column.")

    share_after = 1 - np.cumsum(counts)[:-1] / len(dates)
    first_test_date = distinct_dates[1 + np.argmin(np.abs(share_after - share))]
    is_test = last_dates >= first_test_date
    notes.append(f"The test rows are the latest by {name}, from {column.label(first_test_date)} on.")
    n_earlier = np.count_nonzero(dates[is_test] < first_test_date)
    if n_earlier:
        earlier_rows = words.count(n_earlier, "earlier row")
        notes.append(f"{earlier_rows} went with them, to stay with their identifier or duplicate.")
    return is_test
