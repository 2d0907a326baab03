"""Which rows must stay on one side of every split: those that share an identifier, or are duplicates.

A grouping gives each row the first row of its group.
"""

import numpy as np

from .. import words
from ..arrays import Ints, Mask, Numbers, count_distinct, fingerprint, rows_by_class, subsample
from ..errors import UserError
from ..models.folds import groups_by_class
from ..table.dataset import Dataset

_LARGEST_GROUP_SHARE = 0.1
"""A group with more of the rows than this would be a split in itself."""
_ALWAYS_WHOLE = 20
"""A group of up to this many rows is kept whole, however small the table."""
_LARGEST_CHAIN_SHARE = 0.5
"""Groupings that together chain up more of the rows than this leave no usable split."""
_ENOUGH_GROUPS = 20
"""A class with fewer groups is a few rows copied many times."""
_MANY_DUPLICATES = 0.2
"""Below this share of the rows, duplicates are kept together whether or not chance explains them."""
_ROWS_SHUFFLED = 20_000
_FEW_DISTINCT = 50
"""With no more different rows than this, the predictors are too coarse for equal rows to be copies."""
_COPIED_BELOW = 0.6
"""A class with under this share of the different rows that chance gives has been oversampled."""
_EXPLAINED_BY_CHANCE = 0.5
"""Shuffling also breaks real links between columns, so it need only explain this share of the duplicates."""


def find_groups(dataset: Dataset, group_by: str | None) -> tuple[Ints, list[str]]:
    """The grouping, and notes on it."""
    rows = np.arange(len(dataset.table))
    groups: Ints = rows
    notes = []
    if group_by:
        column = dataset.column(group_by)
        name = words.quoted(column.name)
        if column is dataset.target or column.distinct < 2:
            raise UserError(f"Rows cannot be split by {name}. Choose a column such as a customer or a site.")
        groups = _first_with_same(column.values())
        notes.append(f"Rows with the same {name} stay on the same side of every split.")

    keys = [column_role.column for column_role in dataset.column_roles if column_role.links_rows]
    for key in sorted(keys, key=lambda column: -column.distinct):
        same_key = _first_with_same(key.values())
        groups = _add_grouping(dataset, groups, same_key, f"the same {words.quoted(key.name)}", notes)

    if dataset.predictors and (dataset.first_duplicate != rows).any():
        if equal_by_chance(dataset):
            notes.append(
                "The predictors allow few different rows, so equal rows are no true duplicates. "
                "They are split row by row."
            )
        else:
            groups = _add_grouping(
                dataset, groups, dataset.first_duplicate, "the same value in every predictor", notes
            )
    return groups, notes


def duplicate_groups(dataset: Dataset) -> Ints:
    """The grouping by duplicates alone. Rows that are only equal by chance stay apart."""
    rows = np.arange(len(dataset.table))
    if not dataset.predictors or equal_by_chance(dataset):
        return rows
    return _add_grouping(dataset, rows, dataset.first_duplicate, in_common="", notes=[])


def _add_grouping(dataset: Dataset, groups: Ints, others: Ints, in_common: str, notes: list[str]) -> Ints:
    """Groups that keep `others` whole too, as far as a split allows. `in_common` is what their rows share."""
    n_rows = len(groups)
    largest_allowed = max(_ALWAYS_WHOLE, _LARGEST_GROUP_SHARE * n_rows, np.bincount(groups).max())
    too_large = np.bincount(others)[others] > largest_allowed
    if too_large.any() and _can_be_split(dataset, others, too_large):
        rows = words.count(too_large.sum())
        notes.append(
            f"{rows} have {in_common}, in blocks too large to keep whole. They are split row by row."
        )
        others = np.where(too_large, np.arange(n_rows), others)

    merged = _merge(groups, others)
    longest_chain = max(_LARGEST_CHAIN_SHARE * n_rows, largest_allowed, np.bincount(others).max())
    if np.bincount(merged).max() > longest_chain:
        notes.append(
            f"Rows that have {in_common} link most of the table together, "
            "so they may fall on both sides of a split."
        )
        return groups
    if (merged != groups).any():
        notes.append(f"Rows that have {in_common} stay on the same side of every split.")
    return merged


def _first_with_same(values: Numbers) -> Ints:
    """For each row, the first row with its value. Blanks match nothing."""
    _, first_rows, value_of_row = np.unique(values, return_index=True, return_inverse=True)
    return np.where(np.isnan(values), np.arange(len(values)), first_rows[value_of_row])


def _merge(groups: Ints, others: Ints) -> Ints:
    """The grouping in which rows are together if a chain through either grouping links them."""
    rows = np.arange(len(groups))
    if (groups == rows).all() or (others == rows).all():
        return np.minimum(groups, others)
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    starts, ends = np.r_[rows, rows], np.r_[groups, others]
    links = coo_array((np.ones(len(starts), dtype=bool), (starts, ends)), shape=(len(rows), len(rows)))
    _, component_of_row = connected_components(links, directed=False)
    return _first_with_same(component_of_row)


def _can_be_split(dataset: Dataset, groups: Ints, too_large: Mask) -> bool:
    """Splitting the large groups of a class that has hardly any others would leak."""
    classes = dataset.classes
    rows = classes.rows
    n_groups = groups_by_class(classes.of_row[rows], groups[rows], len(classes.labels))
    has_large_group = classes.count(rows[too_large[rows]]) > 0
    return bool((n_groups[has_large_group] >= _ENOUGH_GROUPS).all())


def equal_by_chance(dataset: Dataset) -> bool:
    """Whether shuffling each column within its class leaves about as many equal rows as there are now."""
    first_duplicate = dataset.first_duplicate
    if np.mean(first_duplicate != np.arange(len(first_duplicate))) < _MANY_DUPLICATES:
        return False
    is_coarse = count_distinct(first_duplicate) <= _FEW_DISTINCT
    random = np.random.default_rng(0)
    duplicates = duplicates_by_chance = 0
    for members in rows_by_class(dataset.classes.of_row):
        members = members[subsample(len(members), _ROWS_SHUFFLED)]
        shuffled_columns = (random.permutation(column.values(members)) for column in dataset.predictors)
        distinct_by_chance = count_distinct(fingerprint(shuffled_columns, len(members)))
        distinct = count_distinct(first_duplicate[members])
        if distinct < _COPIED_BELOW * distinct_by_chance and not is_coarse:
            return False
        duplicates += len(members) - distinct
        duplicates_by_chance += len(members) - distinct_by_chance
    return duplicates_by_chance >= _EXPLAINED_BY_CHANCE * duplicates
