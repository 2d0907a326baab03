"""Which values of one column, taken alone, go with a class."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Mask
from .conditions import ColumnSplits, Condition, Sample, log_likelihood_ratio

Shape = Literal["higher", "lower", "middle", "ends", "values"]

_LEAST_BEND = 0.2
"""A rate rises and falls only if the weaker slope has this share of the evidence for the best single cut."""
_MOST_VALUES = 3


@dataclass(frozen=True)
class Direction:
    shape: Shape
    conditions: tuple[Condition, ...]
    """Where the class is commoner. In the middle both hold; for any other shape, one of them does."""
    rate: float
    rate_elsewhere: float
    evidence: float

    @property
    def column_name(self) -> str:
        return self.conditions[0].column.name


def find_directions(sample: Sample) -> list[Direction]:
    """Those beyond chance, the clearest first. A number or date can have a second one, for its blanks."""
    needed = sample.evidence_needed()
    directions = []
    for splits in sample.splits:
        if splits.cuts:
            directions.append(_trend(sample, splits, needed))
        if splits.categories:
            directions.append(_values(sample, splits, needed))
    clear = [direction for direction in directions if direction.evidence > needed]
    return sorted(clear, key=lambda direction: -direction.evidence)


def _direction(
    sample: Sample, shape: Shape, conditions: tuple[Condition, ...], inside: Mask, outside: Mask
) -> Direction:
    evidence = sample.evidence(inside, outside)
    return Direction(shape, conditions, sample.rate(inside), sample.rate(outside), evidence)


def _trend(sample: Sample, splits: ColumnSplits, needed: float) -> Direction:
    """Among the rows that are not blank."""
    values, cuts = splits.values, splits.cuts
    is_filled = ~np.isnan(values)
    # Counts are laid out as (cases and others, cuts).
    below = np.array([sample.counts(lower.holds(values)) for lower, _ in cuts]).T
    above = sample.counts(is_filled)[:, None] - below
    if_lower, if_higher = log_likelihood_ratio(*below, *above), log_likelihood_ratio(*above, *below)
    bend_needed = max(needed, _LEAST_BEND * max(if_lower.max(), if_higher.max()))

    firsts, seconds = np.triu_indices(len(cuts), 1)
    low, middle, high = below[:, firsts], below[:, seconds] - below[:, firsts], above[:, seconds]
    if_middle = np.minimum(log_likelihood_ratio(*middle, *low), log_likelihood_ratio(*middle, *high))
    if_ends = np.minimum(log_likelihood_ratio(*low, *middle), log_likelihood_ratio(*high, *middle))
    is_bent = np.maximum(if_middle, if_ends) > bend_needed
    if is_bent.any():
        contrast = log_likelihood_ratio(*middle, *(low + high)) + log_likelihood_ratio(*(low + high), *middle)
        best = np.argmax(np.where(is_bent, contrast, -1))
        (low_end, from_first), (to_second, high_end) = cuts[firsts[best]], cuts[seconds[best]]
        in_middle = from_first.holds(values) & to_second.holds(values)
        at_ends = is_filled & ~in_middle
        if if_middle[best] > if_ends[best]:
            return _direction(sample, "middle", (from_first, to_second), in_middle, at_ends)
        return _direction(sample, "ends", (low_end, high_end), at_ends, in_middle)

    lower, upper = cuts[np.argmax(np.maximum(if_lower, if_higher))]
    if if_lower.max() > if_higher.max():
        return _direction(sample, "lower", (lower,), lower.holds(values), upper.holds(values))
    return _direction(sample, "higher", (upper,), upper.holds(values), lower.holds(values))


def _values(sample: Sample, splits: ColumnSplits, needed: float) -> Direction:
    """The values that each clearly go with the class, or all but one value if that tells more."""

    def any_of(conditions: tuple[Condition, ...]) -> Direction:
        inside = np.logical_or.reduce([condition.holds(splits.values) for condition in conditions])
        return _direction(sample, "values", conditions, inside, ~inside)

    conditions = [condition for pair in splits.categories for condition in pair]
    inside = np.array([sample.counts(condition.holds(splits.values)) for condition in conditions]).T
    everywhere = sample.counts(np.ones(len(splits.values), dtype=bool))
    evidence = log_likelihood_ratio(*inside, *(everywhere[:, None] - inside))
    ranked = np.argsort(-evidence, kind="stable")
    best_single = any_of((conditions[ranked[0]],))
    clear = [conditions[index] for index in ranked if evidence[index] > needed]
    values = [condition for condition in clear if condition.relation == "is"][:_MOST_VALUES]
    values = [condition for condition in values if any_of((condition,)).evidence > needed]
    if not values:
        return best_single
    return max(any_of(tuple(values)), best_single, key=lambda direction: direction.evidence)
