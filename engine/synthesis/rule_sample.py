"""The rows in which rules are sought, and the test of whether a pattern in them counts as a rule."""

import math
from dataclasses import dataclass

import numpy as np
from scipy.special import rel_entr

from ..arrays import Floats, Ints, Mask
from ..caching import cached_property

_EXCEPTION_SHARE = 0.003
"""Of all rows. Real sheets have typing errors, which must not hide a rule."""
_EXCEPTION_SHARE_OF_A_PART = 0.02
_EXCEPTIONS_IN_ANY_PART = 2
"""Of the rows that a rule applies to, or of those in one class: that share, or else this many."""
_MIN_TRIALS = 8
"""A pattern seen in fewer rows is no rule."""
_MIN_GAIN_OVER_CHANCE = 4
"""A rule is broken this many times less often than chance would break it."""
_MIN_SURPRISE = 11.5
"""Minus the log of about one in 100,000, before allowing for the number of patterns tried."""
_ALMOST_CERTAIN = 1 - 1e-9
"""Caps a probability, so that its complement has a logarithm."""


@dataclass(frozen=True, eq=False)
class RuleSample:
    values: Floats
    """Distinct training rows in random order, as (columns, rows). Sentinels are blanked."""
    labels: Ints

    def __len__(self) -> int:
        return len(self.labels)

    @property
    def exceptions_allowed(self) -> int:
        return int(_EXCEPTION_SHARE * len(self) + 0.5)

    @cached_property
    def surprise_needed(self) -> float:
        """Minus the log of the p-value that a rule needs, with Bonferroni's correction for pairs of columns."""
        column_count = max(len(self.values), 1)
        return _MIN_SURPRISE + 2 * math.log(column_count)

    def supports(
        self, applies: Mask, broken: Mask, chance_of_breaking: float, trials: int | None = None
    ) -> bool:
        """Whether a rule holds, by more than chance, and in every class.

        `trials` is the number of rows that could have broken it, if that is not all that it applies to.
        """
        if trials is None:
            trials = int(applies.sum())
        exceptions = int(broken.sum())
        allowed_here = max(_EXCEPTIONS_IN_ANY_PART, _EXCEPTION_SHARE_OF_A_PART * trials)
        if trials < _MIN_TRIALS or exceptions > min(self.exceptions_allowed, allowed_here):
            return False
        if exceptions and self._exceptions_gather_in_a_class(applies, broken):
            return False
        observed = exceptions / trials
        expected = min(chance_of_breaking, _ALMOST_CERTAIN)
        if observed >= expected / _MIN_GAIN_OVER_CHANCE:
            return False
        # Chernoff's bound: so few exceptions come by chance with a probability below exp(-trials × divergence).
        divergence = rel_entr(observed, expected) + rel_entr(1 - observed, 1 - expected)
        return bool(trials * divergence > self.surprise_needed)

    def _exceptions_gather_in_a_class(self, applies: Mask, broken: Mask) -> bool:
        """Then they may be the very sign of that class, which new rows must keep."""
        sizes = np.bincount(self.labels[applies], minlength=self.labels.max() + 1)
        exceptions = np.bincount(self.labels[broken], minlength=len(sizes))
        allowed = np.maximum(_EXCEPTIONS_IN_ANY_PART, _EXCEPTION_SHARE_OF_A_PART * sizes)
        return bool((exceptions > np.minimum(allowed, sizes / 2)).any())
