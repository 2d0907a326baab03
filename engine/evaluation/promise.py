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


def promise_of(listed: Floats, scored: Floats, held_out: Floats, is_case: Mask) -> Promise:
    """Each array but the last has probabilities of being a case.

    `listed` are the top rows among all those `scored`, however they were ranked. `held_out` are for rows that
    the model did not learn from, and `is_case` is the truth about those.
    """
    if not len(listed):
        return Promise(0, 0.0, 0, 0, 0.0)
    return _promise(len(listed), float(listed.mean()), float(scored.mean()), held_out, is_case)


def promise_for_share(rows: int, share: float, held_out: Floats, is_case: Mask) -> Promise:
    """For `rows` that are the top `share` of a file like the held-out rows."""
    top = np.sort(held_out)[-max(1, round(share * len(held_out))) :]
    return _promise(rows, float(top.mean()), float(is_case.mean()), held_out, is_case)


def _promise(rows: int, claimed_rate: float, base_rate: float, held_out: Floats, is_case: Mask) -> Promise:
    """The top held-out rows with the same mean probability show how far it is off, and how surely.

    A beta-binomial distribution adds the chance in the new rows to that doubt.
    """
    from scipy.stats import betabinom

    order = np.argsort(-held_out, kind="stable")
    running_mean = np.cumsum(held_out[order]) / np.arange(1, len(order) + 1)
    compared = order[: max(_FEWEST_COMPARED, int(np.count_nonzero(running_mean >= claimed_rate)))]
    error = is_case[compared].mean() - held_out[compared].mean()
    rate = float(np.clip(claimed_rate + error, 0, 1))
    cases, others = len(compared) * np.array([rate, 1 - rate]) + _JEFFREYS_PRIOR
    cumulative = np.cumsum(betabinom.pmf(np.arange(rows + 1), rows, cases, others))
    low, high = np.searchsorted(cumulative, [(1 - _CONFIDENCE) / 2, (1 + _CONFIDENCE) / 2])
    expected = rows * rate
    return Promise(
        rows, expected, min(int(low), round(expected)), max(int(high), round(expected)), rows * base_rate
    )
