"""What the user's own test rows share with their training rows."""

import numpy as np

from .. import words
from ..arrays import Ints, Mask
from ..table.dataset import Dataset
from .grouping import duplicate_groups


def _in_test_too(keys: Ints, training: Ints, test: Ints) -> Mask:
    return np.isin(keys[training], keys[test])


def find_overlap(
    dataset: Dataset, training: Ints, test: Ints, group_by: str | None
) -> tuple[Mask, list[str]]:
    """Which training rows must be left out, since they would give test rows away, and notes on them."""
    overlaps = _in_test_too(duplicate_groups(dataset), training, test)
    notes = []
    if overlaps.any():
        rows = words.count(overlaps.sum(), "training row")
        notes.append(
            f"Duplicates in both the training and the test rows would inflate the scores, so we left out {rows} "
            "with the same value in every predictor as a test row."
        )
    if group_by:
        column = dataset.column(group_by)
        shares_group = np.isin(column.values(training), column.values(test)) & ~overlaps
        if shares_group.any():
            rows = words.count(shares_group.sum(), "training row")
            notes.append(f"We left out {rows} with the same {words.quoted(column.name)} as a test row.")
        overlaps |= shares_group
    return overlaps, notes


def chance_duplicate_notes(dataset: Dataset, training: Ints, test: Ints) -> list[str]:
    """For the equal rows that remain once the overlap is left out."""
    if not dataset.predictors:
        return []
    equal = np.count_nonzero(_in_test_too(dataset.first_duplicate, training, test))
    if not equal:
        return []
    return [
        f"We kept {words.count(equal, 'training row')} with the same value in every predictor as a test row, "
        "since such rows are too common to be true duplicates."
    ]


def shared_identifier_warnings(dataset: Dataset, training: Ints, test: Ints) -> list[str]:
    """Such rows stay, because testing on the same customers' later rows can be just what is meant."""
    warnings = []
    for column in (each.column for each in dataset.column_roles if each.links_rows):
        shared = np.count_nonzero(np.isin(column.values(test), column.values(training)))
        if shared:
            name = words.quoted(column.name)
            warnings.append(
                f"The training and the test rows overlap: the {name} of {words.count(shared, 'test row')} is in "
                f"both. The scores may be too high for a {name} that the model has never seen."
            )
    return warnings
