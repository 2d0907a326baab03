"""Measures of how far two samples, or two names, are apart."""

from difflib import SequenceMatcher

import numpy as np
from scipy.special import betainc, kolmogorov

from ..arrays import Floats, Numbers, subsample, subsample_in_real_shares
from ..table import naming
from ..table.column import Column
from ..table.dataset import Dataset

FALSE_ALARMS = 0.005
"""The chance allowed to each sort of check, over all columns together, in a file like the training file."""
_MOST_ROWS = 20_000
"""Enough to place any share within a percentage point."""


def typical_predictors(dataset: Dataset) -> list[Column]:
    """With the classes in their real shares, which a large file's sample lacks."""
    classes = dataset.classes
    if not any(classes.undrawn):
        return dataset.predictors
    rows = classes.rows[subsample_in_real_shares(classes.of_row[classes.rows], classes.stands_for)]
    return [column.take(rows) for column in dataset.predictors]


def sampled_values(column: Column) -> Floats:
    """Without the blanks."""
    values = column.values(subsample(len(column.cells), _MOST_ROWS))
    return values[~np.isnan(values)]


def ks_distance(first: Floats, second: Floats) -> float:
    """Kolmogorov and Smirnov's: 0 for equal distributions, and 1 for ranges that do not overlap."""
    first, second = np.sort(first), np.sort(second)
    points = np.r_[first, second]
    first_shares = np.searchsorted(first, points, side="right") / len(first)
    second_shares = np.searchsorted(second, points, side="right") / len(second)
    return float(np.abs(first_shares - second_shares).max())


def are_apart(first: Floats, second: Floats, least_distance: float, level: float) -> bool:
    """Whether their KS distance is at least so large, and has a chance under `level` in like samples."""
    distance = ks_distance(first, second)
    effective_rows = len(first) * len(second) / (len(first) + len(second))
    return bool(distance >= least_distance and kolmogorov(np.sqrt(effective_rows) * distance) < level)


def count_p_values(
    new_counts: Numbers, new_rows: int, training_counts: Numbers, training_rows: int
) -> Floats:
    """The chance of so uneven a split of each count between two like files (two-sided binomial test)."""
    share = new_rows / (new_rows + training_rows)
    at_least = betainc(new_counts, training_counts + 1.0, share)
    at_most = betainc(training_counts, new_counts + 1.0, 1 - share)
    return 2 * np.minimum(np.where(new_counts > 0, at_least, 1), np.where(training_counts > 0, at_most, 1))


def name_likeness(first: str, second: str) -> float:
    """From 0 to 1, whatever the case, the separators and the order of the words."""
    spellings = [(naming.key_of(name), " ".join(sorted(naming.words_of(name)))) for name in (first, second)]
    return max(
        (SequenceMatcher(None, one, other).ratio() for one, other in zip(*spellings, strict=True) if one),
        default=0.0,
    )


def best_pairs(likeness: dict[tuple[str, str], float], at_least: float) -> dict[str, str]:
    """The likeliest pairs first, with each name of either side in one pair at most."""
    pairs: dict[str, str] = {}
    for (first, second), value in sorted(likeness.items(), key=lambda item: -item[1]):
        if value >= at_least and first not in pairs and second not in pairs.values():
            pairs[first] = second
    return pairs
