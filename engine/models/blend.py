"""The members of the blend: classifiers that go wrong in different ways, so that together they do less often.

Their settings are fixed. They were chosen on public tables, by ranking quality for the time taken.
"""

import numpy as np
from sklearn.linear_model import LogisticRegression
from sklearn.neural_network import MLPClassifier

from .classifiers import ClassifierSpec, min_samples_leaf
from .design_matrix import DesignMatrix, FitSettings
from .estimators import Estimator, GradientBoosting
from .extra_trees import ExtraTrees

_SPLINE_ROWS = 12_000
_NETWORK_ROWS = 8_000
"""The smooth members have few parameters, so beyond these they learn from a weighted sample."""
_BOOSTED_TREES = 300
"""At most. With several classes a round has a tree for each, so the rounds are shared out…"""
_TOTAL_RATE = 10
"""…and the learning rate rises to make up for them."""
_LOWEST_RATE = 0.12
_MOST_BOOSTED_CLASSES = 10
"""With more, too few rounds are left for boosting to earn its time."""
_PATIENCE = 7
_EXTRA_TREES = 30
_SMOOTH_RESOLUTION = 1e-5
"""No one member may be so sure as to overrule all the others."""
_FOREST_RESOLUTION = 0.004
"""A forest says 0 whenever none of its few trees votes for a class."""


def _fit_splines(matrix: DesignMatrix, settings: FitSettings) -> Estimator:
    """Logistic regression in which each number may have a bent effect."""
    matrix = matrix.thinned(_SPLINE_ROWS)
    return LogisticRegression(C=0.2).fit(matrix.points, matrix.labels, matrix.weights)


def _fit_boosting(matrix: DesignMatrix, settings: FitSettings) -> Estimator:
    n_classes = len(np.unique(matrix.labels))
    rounds = _BOOSTED_TREES if n_classes == 2 else _BOOSTED_TREES // n_classes
    validation = settings.validation
    booster = GradientBoosting(
        learning_rate=max(_LOWEST_RATE, _TOTAL_RATE / rounds),
        max_iter=rounds,
        max_leaf_nodes=24,
        max_features=0.25,
        min_samples_leaf=min_samples_leaf(settings, at_most=5),
        l2_regularization=1.0,
        early_stopping=validation is not None,
        n_iter_no_change=_PATIENCE,
        random_state=settings.seed,
    )
    options: dict[str, object] = {"sample_weight": matrix.weights}
    if validation:
        options |= {
            "X_val": validation.points,
            "y_val": validation.labels,
            "sample_weight_val": validation.weights,
        }
    return booster.fit_cancellably(settings.progress, matrix.points, matrix.labels, **options)


def _fit_extra_trees(matrix: DesignMatrix, settings: FitSettings) -> Estimator:
    return ExtraTrees.fit(matrix, settings, _EXTRA_TREES)


def _fit_network(matrix: DesignMatrix, settings: FitSettings) -> Estimator:
    matrix = matrix.thinned(_NETWORK_ROWS)
    network = MLPClassifier((16,), alpha=3, solver="lbfgs", max_iter=50, random_state=settings.seed)
    return network.fit(matrix.points, matrix.labels, sample_weight=matrix.weights)


def blend_members(n_classes: int) -> list[ClassifierSpec]:
    members = [
        ClassifierSpec("splines", _fit_splines, _SMOOTH_RESOLUTION),
        ClassifierSpec("normal scores", _fit_extra_trees, _FOREST_RESOLUTION),
        ClassifierSpec("normal scores", _fit_network, _SMOOTH_RESOLUTION),
    ]
    if n_classes <= _MOST_BOOSTED_CLASSES:
        members.append(ClassifierSpec("binned", _fit_boosting, _SMOOTH_RESOLUTION, skips_easy_rows=True))
    return members
