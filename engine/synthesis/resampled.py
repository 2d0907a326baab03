"""What a sampler returns: real rows kept or copied, and made rows with labels of their own."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..caching import cached_property
from ..table.rows import Rows
from .plan import SyntheticRows
from .rules import Rule


@dataclass(frozen=True, eq=False)
class ResampledRows:
    training: Rows
    kept_mask: Mask
    """Which training rows are kept."""
    copies: Ints
    """The training row that each copy repeats."""
    made: SyntheticRows
    class_weights: Floats | None = None
    rules: tuple[Rule, ...] = ()
    """The rules between columns that the made rows keep."""
    before_cleaning: Ints | None = None
    """Rows of each class after growing, for a strategy that then cleans."""
    notes: tuple[str, ...] = ()
    stands_for: Floats | None = None
    """If a thinned sample was resampled: how many exported rows one row of each class stands for."""

    @cached_property
    def _real_rows(self) -> Ints:
        return np.r_[np.flatnonzero(self.kept_mask), self.copies]

    @cached_property
    def first_parents(self) -> Ints:
        """For each of `rows`, the training row that it is, or is a copy of, or takes most after."""
        return np.r_[self._real_rows, self.made.parentage.first]

    @cached_property
    def rows(self) -> Rows:
        """Kept rows, then copies, then made rows."""
        real = self.training.take(self._real_rows)
        labels = np.r_[real.labels, self.made.labels.astype(real.labels.dtype)]
        made_values = self.made.values if len(self.made) else None
        return Rows(real.columns, labels, real.real, made_values)

    def counts(self, classes: int) -> Ints:
        return np.bincount(self.rows.labels, minlength=classes)
