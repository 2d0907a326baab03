"""Whether rebalancing helped: the paired difference on the goal, and what it allows us to say."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats, Ints
from ..recipe import Goal
from .intervals import BootstrapScore, Estimate
from .scorer import Baseline, Scorer

Effect = Literal["helped", "hurt", "unclear"]

_SMALLEST_DIFFERENCE = 0.01
"""With enough test rows any difference is sure, but a smaller one is not worth acting on. For costs, a share."""
_CONFIDENCE = 0.95
_ROUNDING = 1e-9


@dataclass(frozen=True, eq=False)
class Predictions:
    probabilities: Floats
    predicted: Ints


@dataclass(frozen=True, eq=False)
class Difference:
    """Balanced minus original, on the goal, where higher is better."""

    original: float
    balanced: float
    gain: Estimate
    effect: Effect

    @property
    def is_identical(self) -> bool:
        """Whether the two scores are the same, however the rows are resampled."""
        return max(abs(self.gain.low), abs(self.gain.high)) < _ROUNDING

    @staticmethod
    def between(original: Predictions, balanced: Predictions, scorer: Scorer, goal: Goal) -> "Difference":
        before = scorer.goal(goal, original.probabilities, original.predicted)
        after = scorer.goal(goal, balanced.probabilities, balanced.predicted)
        if goal.judges_ranking:
            return Difference.of(before, after, goal)
        # Resampling alone is sure of a winner when the models differ in just four rows, all one way.
        gaps = scorer.gaps_by_luck(goal, original.predicted, balanced.predicted)
        return Difference.of(before, after, goal, float(np.quantile(gaps, _CONFIDENCE, method="higher")))

    @staticmethod
    def of(before: BootstrapScore, after: BootstrapScore, goal: Goal, luck: float = 0.0) -> "Difference":
        """The interval reaches at least `luck` towards zero: the gap that equally good models could show."""
        change = after - before
        is_just_luck = math.isclose(abs(change.value), luck)
        less_luck = 0.0 if is_just_luck else change.value - math.copysign(luck, change.value)
        gain = Estimate.of(change.value, change.resampled, (less_luck, less_luck))
        smallest = _SMALLEST_DIFFERENCE * abs(before.value) if goal.metric == "cost" else _SMALLEST_DIFFERENCE
        effect: Effect = "unclear"
        if gain.low > 0 and gain.value >= smallest:
            effect = "helped"
        elif gain.high < 0 and gain.value <= -smallest:
            effect = "hurt"
        return Difference(before.value, after.value, gain, effect)


def unbeaten_baseline(score: BootstrapScore, baselines: list[Baseline], goal: Goal) -> Baseline | None:
    """The first of them that the score does not clearly beat."""
    for baseline in baselines:
        if Difference.of(baseline.score, score, goal).effect != "helped":
            return baseline
    return None
