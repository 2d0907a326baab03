"""How many real cases the top of a ranked list should hold."""

from dataclasses import dataclass

import numpy as np

from .. import words
from ..arrays import Floats, Mask

_CONFIDENCE = 0.95
_FEWEST_COMPARED = 30
"""Fewer held-out rows say too little about how far the probabilities are off."""
_JEFFREYS_PRIOR = 0.5


@dataclass(frozen=True)
class Promise:
    rows: int
    cases: float
    low: int
    high: int
    """The ends of a 95% prediction interval."""
    at_random: float

    @property
    def sentence(self) -> str:
        return (
            f"The top {words.count(self.rows)} should hold about {words.count(round(self.cases), 'real case')} "
            f"(probably {self.low:,} to {self.high:,}). "
            f"As many picked at random would hold about {self.at_random:,.1f}."
        )


def promise_of(
    listed: Floats, base_rate: float, held_out: Floats, is_case: Mask, weights: Floats | None = None
) -> Promise:
    """`listed` has the top rows' probabilities of being a case, and `base_rate` is the mean of all scored rows'.

    `held_out` has those of rows that the model did not learn from, and `is_case` is the truth about them.
    If they are a sample, `weights` are the real rows that each stands for.
    """
    if not len(listed):
        return Promise(0, 0.0, 0, 0, 0.0)
    weights = np.ones(len(held_out)) if weights is None else weights
    return _promise(len(listed), float(listed.mean()), base_rate, held_out, is_case, weights)


def promise_for_share(rows: int, share: float, held_out: Floats, is_case: Mask, weights: Floats) -> Promise:
    """For `rows` that are the top `share` of a file like the held-out rows."""
    order = np.argsort(-held_out, kind="stable")
    rows_above = np.cumsum(weights[order]) - weights[order]
    # The last row may count only in part, since it can stand for more rows than are checked.
    taken = np.clip(max(1, round(share * weights.sum())) - rows_above, 0, weights[order])
    claimed_rate = float(np.average(held_out[order], weights=taken))
    return _promise(
        rows, claimed_rate, float(np.average(is_case, weights=weights)), held_out, is_case, weights
    )


def _promise(
    rows: int, claimed_rate: float, base_rate: float, held_out: Floats, is_case: Mask, weights: Floats
) -> Promise:
    """The top held-out rows with the same mean probability show how far it is off, and how surely.

    A beta-binomial distribution adds the chance in the new rows to that doubt.
    """
    from scipy.stats import betabinom

    order = np.argsort(-held_out, kind="stable")
    running_mean = np.cumsum((weights * held_out)[order]) / np.cumsum(weights[order])
    compared = order[: max(_FEWEST_COMPARED, int(np.count_nonzero(running_mean >= claimed_rate)))]
    error = np.average(is_case[compared] - held_out[compared], weights=weights[compared])
    rate = float(np.clip(claimed_rate + error, 0, 1))
    # A real share is as sure as one from this many rows, which is all of them where each stands for itself.
    case_weight, other_weight = (weights[side].max(initial=weights.min()) for side in (is_case, ~is_case))
    effective_rows = weights[compared].sum() / ((1 - rate) * case_weight + rate * other_weight)
    cases, others = effective_rows * np.array([rate, 1 - rate]) + _JEFFREYS_PRIOR
    cumulative = np.cumsum(betabinom.pmf(np.arange(rows + 1), rows, cases, others))
    low, high = np.searchsorted(cumulative, [(1 - _CONFIDENCE) / 2, (1 + _CONFIDENCE) / 2])
    expected = rows * rate
    return Promise(
        rows, expected, min(int(low), round(expected)), max(int(high), round(expected)), rows * base_rate
    )
