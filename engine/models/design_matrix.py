"""What a classifier is given to learn from."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, safe_divide, subsample_by_class
from ..progress import Progress
from ..recipe import Bagging

_LEAST_CHANCE = 0.15
"""The first model may be wrong about what is easy, so no row weighs more than about seven."""
_EASY_ROWS_STREAM = 6
"""Added to the seed, so that this draw shares no random numbers with another."""


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    points: Floats
    labels: Ints
    weights: Floats | None = None

    @property
    def has_nothing_to_learn(self) -> bool:
        """With one class, or with rows that are all alike, some classifiers refuse to start."""
        return bool((self.labels == self.labels[0]).all() or (self.points == self.points[0]).all())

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

    def without_easy_rows(self, probabilities: Floats, seed: int) -> "DesignMatrix":
        """Keeps each row with a chance in proportion to a first model's error on it, and weighs it to make up.

        The loss stays the same on average, and a row that is plainly of its class adds little to it.
        """
        _, first_of_class, column_of_label = np.unique(self.labels, return_index=True, return_inverse=True)
        errors = 1 - probabilities[np.arange(len(self.labels)), column_of_label]
        chances = np.clip(safe_divide(errors, errors.mean()), _LEAST_CHANCE, 1)
        is_kept = np.random.default_rng([seed, _EASY_ROWS_STREAM]).random(len(chances)) < chances
        weights = 1 / chances if self.weights is None else self.weights / chances
        # One row of every class stays, so that the classifier knows of it.
        is_kept[first_of_class] = True
        return DesignMatrix(self.points[is_kept], self.labels[is_kept], weights[is_kept])


@dataclass(frozen=True, eq=False)
class FitSettings:
    original_rows: int
    """Before any resampling. It decides a model's size, since copies and made rows justify no larger one."""
    seed: int
    bagging: Bagging
    progress: Progress
    validation: DesignMatrix | None = None
    """Real rows that the classifier does not learn from, for stopping early."""
