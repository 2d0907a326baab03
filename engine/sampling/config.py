"""A strategy with its counts, which carries over to any part of the training rows."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Ints
from ..models.training_set import TrainingSet
from ..progress import Progress
from ..recipe import Recipe
from ..synthesis.resampled import ResampledRows
from .counts import scaled_counts, thinned_counts
from .registry import strategy_named
from .resample import resample
from .task import NeighbourCache


def neighbour_cache(training: TrainingSet) -> NeighbourCache:
    return NeighbourCache(training)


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
        if cache.training.thinned_by is None:
            wanted = scaled_counts(self.wanted, self.before, cache.counts)
            return resample(cache, wanted, self.recipe, progress.quiet())
        if strategy_named(self.recipe.strategy).aim == "weigh":
            return resample(cache, self.wanted * (cache.counts > 0), self.recipe, progress.quiet())
        wanted = thinned_counts(self.wanted, self.before, cache.counts)
        resampled = resample(cache, wanted, self.recipe, progress.quiet())
        return replace(resampled, stands_for=np.maximum(self.wanted, 1) / np.maximum(wanted, 1))
