"""A strategy with its counts, which carries over to any part of the training rows."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Ints
from ..models.training_set import TrainingSet
from ..progress import Progress
from ..recipe import Recipe
from ..synthesis.resampled import ResampledRows
from .counts import scaled_counts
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

    def resample(self, cache: NeighbourCache, progress: Progress) -> ResampledRows | None:
        """Changes each class of these rows by the same factor. None if there is nothing to do."""
        if self.recipe.strategy == "none" or np.count_nonzero(cache.counts) < 2:
            return None
        wanted = scaled_counts(self.wanted, self.before, cache.counts)
        return resample(cache, wanted, self.recipe, progress.quiet())
