"""Stratified draws that keep groups whole.

scikit-learn's StratifiedGroupKFold loops over the groups in Python, and here most rows are a group of one.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask, Random, count_distinct, rows_by_class


@dataclass(frozen=True, eq=False)
class _Strata:
    """Each group counts for the rarest class that it has a row of. Classes are numbered largest first."""

    group_of_row: Ints
    """Numbered from 0, with no gaps."""
    class_of_group: Ints
    sizes: Ints
    """Each group's rows of that class."""

    @staticmethod
    def of(labels: Ints, groups: Ints) -> "_Strata":
        is_used = np.zeros(groups.max() + 1, dtype=bool)
        is_used[groups] = True
        group_of_row = (np.cumsum(is_used) - 1)[groups]
        class_of_group = np.zeros(is_used.sum(), dtype=labels.dtype)
        np.maximum.at(class_of_group, group_of_row, labels)
        sizes = np.bincount(group_of_row[labels == class_of_group[group_of_row]])
        return _Strata(group_of_row, class_of_group, sizes)


def groups_by_class(labels: Ints, groups: Ints, n_classes: int) -> Ints:
    """How many separate groups have a row of each class."""
    return np.array([count_distinct(groups[rows]) for rows in rows_by_class(labels, n_classes)])


def draw_share(labels: Ints, groups: Ints, share: float, random: Random) -> Mask:
    """That share of each class, in whole groups, and exactly so wherever the groups allow."""
    strata = _Strata.of(labels, groups)
    groups_of_class = rows_by_class(strata.class_of_group)
    is_drawn = np.zeros(len(strata.sizes), dtype=bool)
    # Rare classes first, since their groups bring rows of commoner classes with them.
    for label in reversed(range(len(groups_of_class))):
        group_of_member = strata.group_of_row[labels == label]
        missing = int(share * len(group_of_member) + 0.5) - int(np.count_nonzero(is_drawn[group_of_member]))
        candidates = random.permutation(groups_of_class[label])[1:]  # One group always stays.
        is_drawn[_groups_adding_up(candidates, strata.sizes, missing)] = True
    return is_drawn[strata.group_of_row]


def thin_classes(labels: Ints, groups: Ints, shares: Floats, random: Random) -> Mask:
    """The rows to keep: about each class's share of it, and a group's rows of one class all or none.

    Each class is drawn by itself. If a rare row brought its group's common rows along, those would be too many.
    """
    is_kept = np.ones(len(labels), dtype=bool)
    for rows, share in zip(rows_by_class(labels, len(shares)), shares, strict=True):
        if len(rows) and share < 1:
            # Drawing what is left out, since a draw always leaves a group behind.
            is_kept[rows] = ~draw_share(np.zeros(len(rows), dtype=np.int8), groups[rows], 1 - share, random)
    return is_kept


def _groups_adding_up(candidates: Ints, sizes: Ints, missing: int) -> Ints:
    """The first candidates whose sizes come as near as they can to `missing` rows."""
    chosen = [candidates[:0]]
    while missing > 0:
        # A group of twice the missing rows would overshoot by more than leaving it out falls short.
        candidates = candidates[sizes[candidates] < 2 * missing]
        if not len(candidates):
            break
        fitting = int(np.searchsorted(np.cumsum(sizes[candidates]), missing, side="right"))
        fits = sizes[candidates] <= missing
        if not fitting and fits.any():
            candidates = candidates[fits]
            continue
        taken, candidates = np.split(candidates, [max(fitting, 1)])
        chosen.append(taken)
        missing -= sizes[taken].sum()
    return np.concatenate(chosen)


def draw_folds(labels: Ints, groups: Ints, n_folds: int, random: Random) -> Ints:
    """A fold for each row, in whole groups, with each class spread evenly."""
    strata = _Strata.of(labels, groups)
    shuffled = random.permutation(len(strata.sizes))
    # Groups are dealt out in turn, class by class and the larger first, so that the folds come out alike.
    size_band = np.log2(strata.sizes[shuffled]).astype(int)
    dealt = shuffled[np.lexsort((-size_band, strata.class_of_group[shuffled]))]
    fold_of_group = np.empty(len(dealt), dtype=np.int8)
    fold_of_group[dealt] = np.arange(len(dealt)) % n_folds
    return fold_of_group[strata.group_of_row]
