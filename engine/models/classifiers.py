"""How each named model is set up and fitted. Long fits are taken in steps, so that they can be cancelled."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

from ..arrays import Floats, Ints
from ..progress import Progress
from ..recipe import Bagging
from .design_matrix import DesignMatrix, FitSettings
from .encoder import Form
from .estimators import AdaBoost, BalancedBagging, Estimator, GradientBoosting

ROWS_A_TREE = 15_000
"""A forest's trees each see at most this many, which bounds its time and its size."""
_FOREST_TREES = 100
_CELLS_A_STEP = 5_000_000
"""Trees times cells between two checks for cancelling: about a second."""
_ROWS_A_LEAF_ROW = 40
"""A leaf's least size grows by one for this many rows, so that a tiny table can still be split."""
_BOOSTING_ROUNDS = 45
_BOOSTED_TREES = 180
"""With several classes a round has a tree for each, so the rounds are shared out…"""
_FEWEST_ROUNDS = 15
_TOTAL_RATE = 7
"""…and the learning rate rises to make up for them."""
_HIGHEST_RATE = 0.25


@dataclass(frozen=True)
class ClassifierSpec:
    form: Form
    fit: Callable[[DesignMatrix, FitSettings], Estimator]
    resolution: float = 1e-15
    """Added to its probabilities before their logarithm is taken."""
    skips_easy_rows: bool = False
    """Whether, in a large table, it learns mostly from the rows that the blend's first member finds hard."""


def _fit_logistic(matrix: DesignMatrix, settings: FitSettings) -> Estimator:
    return _logistic().fit(matrix.points, matrix.labels, matrix.weights)


def _logistic() -> Any:
    return LogisticRegression(C=0.5, max_iter=200)


def _fit_naive_bayes(matrix: DesignMatrix, settings: FitSettings) -> Estimator:
    # An indicator that a class never has would otherwise have no variance, and decide alone.
    return GaussianNB(var_smoothing=1e-3).fit(matrix.points, matrix.labels, matrix.weights)


def _fit_tree(matrix: DesignMatrix, settings: FitSettings) -> Estimator:
    tree = DecisionTreeClassifier(
        criterion="entropy",
        max_leaf_nodes=int(np.clip(np.sqrt(settings.original_rows) / 3, 4, 64)),
        min_samples_leaf=min_samples_leaf(settings, at_most=5),
        random_state=settings.seed,
    )
    return tree.fit(matrix.points, matrix.labels, matrix.weights)


def min_samples_leaf(settings: FitSettings, at_most: int) -> int:
    return min(at_most, 1 + settings.original_rows // _ROWS_A_LEAF_ROW)


def _fit_boosting(matrix: DesignMatrix, settings: FitSettings) -> Estimator:
    n_classes = len(np.unique(matrix.labels))
    rounds = (
        _BOOSTING_ROUNDS
        if n_classes == 2
        else int(np.clip(_BOOSTED_TREES // n_classes, _FEWEST_ROUNDS, _BOOSTING_ROUNDS))
    )
    booster = GradientBoosting(
        learning_rate=min(_HIGHEST_RATE, _TOTAL_RATE / rounds),
        max_iter=rounds,
        max_leaf_nodes=int(np.clip(np.sqrt(settings.original_rows) / 6, 4, 31)),
        min_samples_leaf=min_samples_leaf(settings, at_most=10),
        max_features=0.5,
        l2_regularization=1.0,
        early_stopping=False,
        random_state=settings.seed,
    )
    return booster.fit_cancellably(
        settings.progress, matrix.points, matrix.labels, sample_weight=matrix.weights
    )


def grow_forest(forest: Any, n_trees: int, matrix: DesignMatrix, progress: Progress) -> Estimator:
    step = max(1, _CELLS_A_STEP // matrix.points[:ROWS_A_TREE].size)
    for grown in range(0, n_trees, step):
        progress.check()
        forest.set_params(n_estimators=min(grown + step, n_trees), warm_start=True)
        forest.fit(matrix.points, matrix.labels, sample_weight=matrix.weights)
    return forest


def _fit_random_forest(matrix: DesignMatrix, settings: FitSettings) -> Estimator:
    max_samples = ROWS_A_TREE if len(matrix.labels) > ROWS_A_TREE else None
    forest = RandomForestClassifier(min_samples_leaf=2, max_samples=max_samples, random_state=settings.seed)
    return grow_forest(forest, _FOREST_TREES, matrix, settings.progress)


def _fit_balanced_forest(matrix: DesignMatrix, settings: FitSettings) -> Estimator:
    from imblearn.ensemble import BalancedRandomForestClassifier

    forest = BalancedRandomForestClassifier(random_state=settings.seed)
    return grow_forest(forest, _FOREST_TREES, matrix, settings.progress)


def _fit_balanced_bagging(matrix: DesignMatrix, settings: FitSettings) -> Estimator:
    def fit_member(points: Floats, labels: Ints, weights: Floats | None, seed: int) -> Estimator:
        settings.progress.check()
        if settings.bagging.base == "tree":
            member = DecisionTreeClassifier(min_samples_leaf=2, random_state=seed)
        elif settings.bagging.base == "linear":
            member = _logistic()
        else:
            member = MLPClassifier((16,), alpha=0.1, learning_rate_init=0.02, max_iter=30, random_state=seed)
        return member.fit(points, labels, sample_weight=weights)

    bagging = BalancedBagging(settings.bagging, ROWS_A_TREE, settings.seed)
    return bagging.fit(matrix.points, matrix.labels, matrix.weights, fit_member)


def _fit_easy_ensemble(matrix: DesignMatrix, settings: FitSettings) -> Estimator:
    def fit_member(points: Floats, labels: Ints, weights: Floats | None, seed: int) -> Estimator:
        booster = AdaBoost(n_estimators=25, random_state=seed)
        return booster.fit_cancellably(settings.progress, points, labels, sample_weight=weights)

    bagging = BalancedBagging(Bagging(), ROWS_A_TREE, settings.seed)
    return bagging.fit(matrix.points, matrix.labels, matrix.weights, fit_member)


def _fit_rusboost(matrix: DesignMatrix, settings: FitSettings) -> Estimator:
    from .rusboost import RUSBoost

    tree = DecisionTreeClassifier(max_depth=3)
    booster = RUSBoost(tree, n_estimators=50, learning_rate=0.1, random_state=settings.seed)
    return booster.fit_cancellably(
        settings.progress, matrix.points, matrix.labels, sample_weight=matrix.weights
    )


CLASSIFIERS = {
    "logistic": ClassifierSpec("standardised", _fit_logistic),
    "naive-bayes": ClassifierSpec("standardised", _fit_naive_bayes),
    "tree": ClassifierSpec("standardised", _fit_tree),
    "random-forest": ClassifierSpec("standardised", _fit_random_forest),
    "boosting": ClassifierSpec("binned", _fit_boosting),
    "balanced-bagging": ClassifierSpec("standardised", _fit_balanced_bagging),
    "balanced-forest": ClassifierSpec("standardised", _fit_balanced_forest),
    "easy-ensemble": ClassifierSpec("standardised", _fit_easy_ensemble),
    "rusboost": ClassifierSpec("standardised", _fit_rusboost),
}
