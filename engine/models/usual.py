"""The usual models: five of scikit-learn's at their defaults, which stand for an analyst's own tool."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

import numpy as np

from ..arrays import Floats, count_distinct, subsample
from ..progress import Progress, in_parallel
from ..synthesis.resampled import ResampledRows
from .catalogue import USUAL_MODELS
from .design_matrix import DesignMatrix
from .fitted import FittedMember, FittedPipeline
from .training import prior_shift
from .training_set import TrainingSet

if TYPE_CHECKING:
    from .estimators import Estimator

MOST_ROWS = 100_000
"""A single tree cannot be cancelled, and more rows would keep it busy for many seconds."""
_SLOWEST_FIRST = ("boosting", "forest", "tree", "logistic", "neighbours")
"""Fitted in this order, the cores finish together."""
_NEIGHBOURS = 5
_BOOSTING_BINS = 255
"""Both are scikit-learn's defaults."""
_RESOLUTION = 1e-15
"""Added to probabilities before their logarithm is taken."""
_BOOSTED_TREES_A_ROUND = 3
"""With several classes a round has a tree for each. Beyond this many classes, the rounds are shared out…"""
_FEWEST_ROUNDS = 10
"""…down to this many."""


@dataclass(frozen=True)
class UsualSettings:
    """The defaults are scikit-learn's. Anything else is chosen to save time."""

    trees: int = 100
    rounds: int = 100
    learning_rate: float = 0.1

    def for_classes(self, n_classes: int) -> "UsualSettings":
        shared_out = max(_FEWEST_ROUNDS, self.rounds * _BOOSTED_TREES_A_ROUND // n_classes)
        return replace(self, rounds=min(self.rounds, shared_out))


def fit_usual_models(
    training: TrainingSet,
    sides: Sequence[ResampledRows | None],
    settings: UsualSettings,
    seed: int,
    progress: Progress,
) -> list[FittedPipeline]:
    """A pipeline for each side, where None is the original rows. Its members are in the order of USUAL_MODELS.

    The encoder comes from the original rows, so it is the same with and without rebalancing.
    """
    matrices = [_design_matrix(training, side) for side in sides]
    tasks = [(name, side) for name in _SLOWEST_FIRST for side in range(len(sides))]

    def fit(task: tuple[str, int]) -> FittedMember:
        name, side = task
        return FittedMember(_fit(name, matrices[side], settings, seed, progress), "standardised", _RESOLUTION)

    members = dict(zip(tasks, in_parallel(fit, tasks, progress.quiet()), strict=True))
    return [
        FittedPipeline(
            training.usual_encoder,
            [members[name, side] for name in USUAL_MODELS],
            training.averaging.n_classes,
            prior_shift(training, resampled),
        )
        for side, resampled in enumerate(sides)
    ]


def _design_matrix(training: TrainingSet, resampled: ResampledRows | None) -> DesignMatrix:
    encoder = training.usual_encoder
    rows = resampled.rows if resampled else training.rows
    rows = rows.take(subsample(len(rows), MOST_ROWS))
    class_weights = resampled.class_weights if resampled else None
    weights = None if class_weights is None else class_weights[rows.labels]
    points = encoder.transform(encoder.inputs(rows), ["standardised"])["standardised"]
    return DesignMatrix(points, rows.labels, weights)


def _fit(
    name: str, matrix: DesignMatrix, settings: UsualSettings, seed: int, progress: Progress
) -> "Estimator":
    from sklearn.dummy import DummyClassifier
    from sklearn.ensemble import RandomForestClassifier
    from sklearn.linear_model import LogisticRegression
    from sklearn.neighbors import KNeighborsClassifier
    from sklearn.tree import DecisionTreeClassifier

    from .classifiers import grow_forest
    from .estimators import GradientBoosting

    points, labels, weights = matrix.points, matrix.labels, matrix.weights
    if matrix.has_nothing_to_learn:
        return DummyClassifier().fit(points, labels, weights)
    if name == "logistic":
        return LogisticRegression().fit(points, labels, weights)
    if name == "tree":
        return DecisionTreeClassifier(random_state=seed).fit(points, labels, weights)
    if name == "neighbours":
        # It takes no weights. Brute force finds the same neighbours as a tree, in a time that can be foreseen.
        return KNeighborsClassifier(min(_NEIGHBOURS, len(labels)), algorithm="brute").fit(points, labels)
    if name == "forest":
        return grow_forest(RandomForestClassifier(random_state=seed), settings.trees, matrix, progress)
    _, class_sizes = np.unique(labels, return_counts=True)
    booster = GradientBoosting(
        learning_rate=settings.learning_rate,
        max_iter=settings.rounds,
        # Stopping early sets rows of every class aside, which fails for a class of one row.
        early_stopping="auto" if class_sizes.min() > 1 else False,
        random_state=seed,
    )
    if weights is not None:
        points = np.apply_along_axis(_snapped_to_bins, 0, points)
    return booster.fit_cancellably(progress, points, labels, sample_weight=weights)


def _snapped_to_bins(values: Floats) -> Floats:
    """Each value as the middle one of its bin.

    Given weights and more values than it has bins, the booster sorts a feature once for every bin edge,
    which takes longer than the whole fit and cannot be cancelled.
    """
    if count_distinct(values) <= _BOOSTING_BINS:
        return values
    edges_and_middles = np.quantile(values, np.linspace(0, 1, 2 * _BOOSTING_BINS + 1))
    inner_edges, middles = edges_and_middles[2:-1:2], edges_and_middles[1::2]
    return middles[np.searchsorted(inner_edges, values)]
