"""Test rows and folds. Rows that belong together never end up on both sides."""

from dataclasses import dataclass

import numpy as np

from .. import words
from ..arrays import (
    Floats,
    Ints,
    Mask,
    Random,
    count_distinct,
    fingerprint,
    rows_by_class,
    subsample,
)
from ..errors import UserError
from ..recipe import Recipe
from ..table.dataset import Dataset

_LARGEST_BLOCK = 0.1
"""As a share of the rows."""
_FEW_DISTINCT = 50


@dataclass(frozen=True, eq=False)
class Split:
    training: Ints
    test: Ints
    groups: Ints
    """For every row of the table, the first row of those that it must stay with."""
    notes: tuple[str, ...]


def split_rows(dataset: Dataset, recipe: Recipe) -> Split:
    groups, notes = _find_groups(dataset, recipe)
    classes = dataset.classes
    rows, share = classes.rows, recipe.test_share / 100
    if recipe.test_latest and share:
        held = _latest(dataset, recipe.test_latest, groups[rows], share, notes)
    else:
        held = draw_share(classes.of_row[rows], groups[rows], share, np.random.default_rng([recipe.seed, 1]))
    trained = classes.count(rows[~held])
    if np.count_nonzero(trained) < 2:
        raise UserError(
            "Fewer than two classes are left for training. Set fewer rows aside, or split another way."
        )
    if absent := [label for label, count in zip(classes.labels, trained, strict=True) if not count]:
        notes.append(
            f"Every row of {words.names(absent)} is among the test rows, so it cannot be learned or grown."
        )
    return Split(rows[~held], rows[held], groups, tuple(notes))


def _bundles(labels: Ints, groups: Ints) -> tuple[Ints, Ints, Ints]:
    """Each row's group (numbered from 0), and each group's rarest class and its rows of that class."""
    present = np.zeros(groups.max() + 1, dtype=bool)
    present[groups] = True
    group_of = (np.cumsum(present) - 1)[groups]
    rarest = np.zeros(present.sum(), dtype=labels.dtype)
    np.maximum.at(rarest, group_of, labels)
    return group_of, rarest, np.bincount(group_of[labels == rarest[group_of]])


def groups_by_class(labels: Ints, groups: Ints, classes: int) -> Ints:
    """How many separate groups have a row of each class."""
    return np.array([count_distinct(groups[rows]) for rows in rows_by_class(labels, classes)])


def draw_share(labels: Ints, groups: Ints, share: float, random: Random) -> Mask:
    """That share of each class, in whole groups, and exactly so wherever the groups allow."""
    group_of, rarest, sizes = _bundles(labels, groups)
    taken = np.zeros(len(rarest), dtype=bool)
    # Rare classes first, since their groups bring rows of commoner classes with them.
    for label, candidates in reversed(list(enumerate(rows_by_class(rarest)))):
        members = group_of[labels == label]
        missing = int(share * len(members) + 0.5) - np.count_nonzero(taken[members])
        candidates = random.permutation(candidates)[1:]  # One group always stays.
        while missing > 0 and len(candidates := candidates[sizes[candidates] < 2 * missing]):
            fitting = int(np.searchsorted(np.cumsum(sizes[candidates]), missing, side="right"))
            if not fitting and (sizes[candidates] <= missing).any():
                candidates = candidates[sizes[candidates] <= missing]
                continue
            chosen, candidates = np.split(candidates, [max(fitting, 1)])
            taken[chosen] = True
            missing -= sizes[chosen].sum()
    return taken[group_of]


def draw_folds(labels: Ints, groups: Ints, folds: int, random: Random) -> Ints:
    """A fold for each row, in whole groups, with each class spread evenly."""
    group_of, rarest, sizes = _bundles(labels, groups)
    order = random.permutation(len(rarest))
    order = order[np.lexsort((-np.log2(sizes[order]).astype(int), rarest[order]))]
    fold_of = np.empty(len(order), dtype=np.int8)
    fold_of[order] = np.arange(len(order)) % folds
    return fold_of[group_of]


def _latest(dataset: Dataset, name: str, groups: Ints, share: float, notes: list[str]) -> Mask:
    column = dataset.column(name)
    if not column.measured:
        raise UserError(
            f"{words.quoted(column.name)} holds no dates or numbers, so its latest rows cannot be found. "
            "Choose a date column."
        )
    dates = np.nan_to_num(column.values(dataset.classes.rows), nan=-np.inf)
    last = np.full(groups.max() + 1, -np.inf)
    np.maximum.at(last, groups, dates)
    moments, counts = np.unique(last[groups], return_counts=True)
    if len(moments) < 2:
        raise UserError(
            f"{words.quoted(column.name)} does not tell earlier rows from later ones. Choose another column."
        )
    start = moments[1 + np.argmin(np.abs(1 - np.cumsum(counts)[:-1] / len(dates) - share))]
    held = last[groups] >= start
    notes.append(
        f"The test rows are the latest by {words.quoted(column.name)}, from {column.label(start)} on."
    )
    if earlier := np.count_nonzero(dates[held] < start):
        notes.append(
            f"{words.count(earlier, 'earlier row')} went with them, to stay with their identifier or "
            "duplicate."
        )
    return held


def _first_with_same(values: Floats) -> Ints:
    """For each row, the first row with its value. Blanks match nothing."""
    _, first, which = np.unique(values, return_index=True, return_inverse=True)
    return np.where(np.isnan(values), np.arange(len(values)), first[which])


def _joined(groups: Ints, others: Ints) -> Ints:
    rows = np.arange(len(groups))
    if (groups == rows).all() or (others == rows).all():
        return np.minimum(groups, others)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    links = coo_array(
        (np.ones(2 * len(rows), dtype=bool), (np.r_[rows, rows], np.r_[groups, others])), (len(rows),) * 2
    )
    return _first_with_same(connected_components(links, directed=False)[1])


def _find_groups(dataset: Dataset, recipe: Recipe) -> tuple[Ints, list[str]]:
    rows = np.arange(len(dataset.table))
    groups: Ints = rows
    notes: list[str] = []
    if recipe.group_by:
        column = dataset.column(recipe.group_by)
        if column is dataset.target or column.distinct < 2:
            raise UserError(
                f"Rows cannot be split by {words.quoted(column.name)}. Choose a column such as a customer "
                "or a site."
            )
        groups = _first_with_same(column.values())
        notes.append(f"Rows with the same {words.quoted(column.name)} stay on the same side of every split.")

    def join(others: Ints, who: str) -> None:
        """Keeps these groups too, except any block so large that it would be a split in itself."""
        nonlocal groups
        most = max(20, _LARGEST_BLOCK * len(rows), np.bincount(groups).max())
        large = np.bincount(others)[others] > most
        if large.any() and _enough_without(dataset, others, large):
            notes.append(
                f"{words.count(large.sum())} {who}, in blocks too large to keep whole. They are split row "
                "by row."
            )
            others = np.where(large, rows, others)
        joined = _joined(groups, others)
        if np.bincount(joined).max() > max(0.5 * len(rows), most, np.bincount(others).max()):
            notes.append(
                f"Rows that {who} link most of the table together, so they may fall on both sides of a split."
            )
        elif (joined != groups).any():
            groups = joined
            notes.append(f"Rows that {who} stay on the same side of every split.")

    keys = [column_role.column for column_role in dataset.column_roles if column_role.links_rows]
    for column in sorted(keys, key=lambda column: -column.distinct):
        join(_first_with_same(column.values()), f"have the same {words.quoted(column.name)}")
    if dataset.predictors and (dataset.first_duplicate != rows).any():
        if _equal_by_chance(dataset):
            notes.append(
                "The predictors allow few different rows, so equal rows are no true duplicates. They are "
                "split row by row."
            )
        else:
            join(dataset.first_duplicate, "are equal on every predictor")
    return groups, notes


def _enough_without(dataset: Dataset, groups: Ints, large: Mask) -> bool:
    """A class made of a few large blocks is a few rows copied many times. Splitting those would leak."""
    classes = dataset.classes
    rows = classes.rows
    separate = groups_by_class(classes.of_row[rows], groups[rows], len(classes.labels))
    return bool((separate[classes.count(rows[large[rows]]) > 0] >= 20).all())


def _equal_by_chance(dataset: Dataset) -> bool:
    """Whether shuffling each column within its class leaves about as many equal rows as there are now."""
    first_duplicate, classes = dataset.first_duplicate, dataset.classes
    if np.count_nonzero(first_duplicate != np.arange(len(first_duplicate))) < 0.2 * len(first_duplicate):
        return False
    random = np.random.default_rng(0)
    repeats = repeats_by_chance = 0
    for members in rows_by_class(classes.of_row):
        members = members[subsample(len(members), 20_000)]
        shuffled = fingerprint(
            (random.permutation(column.values(members)) for column in dataset.predictors), len(members)
        )
        different, by_chance = count_distinct(first_duplicate[members]), count_distinct(shuffled)
        if different < 0.6 * by_chance and count_distinct(first_duplicate) > _FEW_DISTINCT:
            return False
        repeats += len(members) - different
        repeats_by_chance += len(members) - by_chance
    return repeats_by_chance >= 0.5 * repeats
