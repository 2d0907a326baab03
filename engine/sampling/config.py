"""A strategy with its counts, which carries over to any part of the training rows."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Ints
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
        strategy, training = strategy_named(self.recipe.strategy), cache.training
        scaled = scaled_counts(self.wanted, self.before, cache.counts)
        wanted = scaled
        if training.thinned_by is not None:
            if strategy.aim == "weigh":
                return resample(cache, self.wanted * (cache.counts > 0), self.recipe, progress.quiet())
            wanted = thinned_counts(self.wanted, self.before, cache.counts)
        if training.is_fold and strategy.suits_thinning and strategy.aim != "weigh":
            wanted = with_fewer_added(wanted, cache.counts, _ADDED_ROWS_TIMES_CLASSES // len(wanted))
        resampled = resample(cache, wanted, self.recipe, progress.quiet())
        if training.thinned_by is None and (wanted == scaled).all():
            return resampled
        return replace(resampled, stands_for=np.maximum(self.wanted, 1) / np.maximum(wanted, 1))
