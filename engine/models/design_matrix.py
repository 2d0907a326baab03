"""What a classifier is given to learn from."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, safe_divide, subsample_by_class
from ..progress import Progress
from ..recipe import Bagging


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    points: Floats
    labels: Ints
    weights: Floats | None = None

    def thinned(self, n_rows: int) -> "DesignMatrix":
        """At most about `n_rows`, with rare classes kept whole, and weights that make up for the rest."""
        if len(self.labels) <= n_rows:
            return self
        sample = subsample_by_class(self.labels, n_rows)
        labels = self.labels[sample]
        weights = safe_divide(np.bincount(self.labels), np.bincount(labels))[labels]
        if self.weights is not None:
            weights *= self.weights[sample]
        return DesignMatrix(self.points[sample], labels, weights)


@dataclass(frozen=True, eq=False)
class FitSettings:
    original_rows: int
    """Before any resampling. It decides a model's size, since copies and made rows justify no larger one."""
    seed: int
    bagging: Bagging
    progress: Progress
    validation: DesignMatrix | None = None
    """Real rows that the classifier does not learn from, for stopping early."""
