"""A strategy with its counts, which carries over to any part of the training rows."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints
from ..models.training_set import TrainingSet
from ..progress import Progress
from ..recipe import Recipe
from ..synthesis.resampled import ResampledRows
from .counts import scaled_counts, thinned_counts, with_fewer_added
from .registry import strategy_named
from .resample import resample
from .task import NeighbourCache

_ADDED_ROWS_TIMES_CLASSES = 900_000
"""At most, in a fold. Many classes call for more rows, each of which costs more, and the models take only a sample."""


@dataclass(frozen=True, eq=False)
class SamplerConfig:
    recipe: Recipe
    before: Ints
    """Rows of each class in the whole training set."""
    wanted: Ints

    def sample(self, whole: TrainingSet, n_rows: int) -> TrainingSet:
        """About `n_rows` to learn from. They hold every rare row that fits, if the strategy allows that."""
        if strategy_named(self.recipe.strategy).suits_thinning:
            return whole.thinned(n_rows, self.recipe.seed)
        return whole.sampled(n_rows, self.recipe.seed)

    def resample(self, cache: NeighbourCache, progress: Progress) -> ResampledRows | None:
        """Does to these rows what the export does to all. None if there is nothing to do."""
        if self.recipe.strategy == "none" or np.count_nonzero(cache.counts) < 2:
            return None
        if strategy_named(self.recipe.strategy).aim == "weigh":
            return resample(cache, self._weighted_totals(cache.training), self.recipe, progress.quiet())
        wanted = self._row_counts(cache.training)
        resampled = resample(cache, wanted, self.recipe, progress.quiet())
        return replace(resampled, stands_for=self._stands_for(cache.training, wanted))

    def _scaled_to(self, part: TrainingSet) -> Ints:
        return scaled_counts(self.wanted, self.before, part.counts)

    def _weighted_totals(self, part: TrainingSet) -> Ints:
        """Weights add no rows, so even a thinned sample can have the export's own shares."""
        return self._scaled_to(part) if part.thinned_by is None else self.wanted * (part.counts > 0)

    def _row_counts(self, part: TrainingSet) -> Ints:
        if part.thinned_by is None:
            wanted = self._scaled_to(part)
        else:
            wanted = thinned_counts(self.wanted, self.before, part.counts)
        if part.is_fold and strategy_named(self.recipe.strategy).suits_thinning:
            return with_fewer_added(wanted, part.counts, _ADDED_ROWS_TIMES_CLASSES // len(wanted))
        return wanted

    def _stands_for(self, part: TrainingSet, wanted: Ints) -> Floats | None:
        """How many exported rows one row of each class stands for. None if the shares are the export's."""
        if part.thinned_by is None and (wanted == self._scaled_to(part)).all():
            return None
        return np.maximum(self.wanted, 1) / np.maximum(wanted, 1)
