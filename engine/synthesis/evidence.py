"""When a pattern in the training rows counts as a rule."""

import math
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..caching import cached_property

_STRAY_SHARE = 0.003
_STRAY_SHARE_OF_A_PART = 0.02
_LOG_CHANCE = 11.5
"""About one in 100,000, before allowing for the number of patterns tried."""


@dataclass(frozen=True, eq=False)
class Evidence:
    values: Floats
    """Different training rows in random order, as (columns, rows). Stand-ins are blanked."""
    labels: Ints

    @property
    def rows(self) -> int:
        return len(self.labels)

    @property
    def strays_allowed(self) -> int:
        return int(_STRAY_SHARE * self.rows + 0.5)

    @cached_property
    def surprise_needed(self) -> float:
        return _LOG_CHANCE + 2 * math.log(max(len(self.values), 1))

    def supports(
        self, applies: Mask, broken: Mask, chance_of_breaking: float, trials: int | None = None
    ) -> bool:
        """Whether a rule holds, by more than chance, and in every class.

        Exceptions that gather in one class may be the very sign of it, so they end the rule.
        """
        trials = int(applies.sum()) if trials is None else trials
        strays = int(broken.sum())
        if not trials or strays > min(self.strays_allowed, max(2, _STRAY_SHARE_OF_A_PART * trials)):
            return False
        if strays:
            sizes = np.bincount(self.labels[applies], minlength=self.labels.max() + 1)
            by_class = np.bincount(self.labels[broken], minlength=len(sizes))
            if (by_class > np.minimum(np.maximum(2, _STRAY_SHARE_OF_A_PART * sizes), sizes / 2)).any():
                return False
        seen, chance = strays / trials, min(chance_of_breaking, 1 - 1e-9)
        if seen >= chance / 4:
            return False
        divergence = (1 - seen) * math.log((1 - seen) / (1 - chance)) + (
            seen and seen * math.log(seen / chance)
        )
        return trials >= 8 and trials * divergence > self.surprise_needed
