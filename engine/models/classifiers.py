"""How each model is set up and fitted. Long fits are taken in steps, so that they can be cancelled."""

import warnings
from collections.abc import Callable
from typing import Any

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier
from sklearn.tree import DecisionTreeClassifier

from ..arrays import Floats, Ints, rows_by_class
from ..progress import Progress
from ..recipe import Bagging, Recipe

# A fit that stops at its step limit is still scored on unseen rows, like any other.
warnings.filterwarnings("ignore", category=ConvergenceWarning)

_TREES = 100
_ROWS_A_TREE = 15_000


def fit_estimator(
    model: str, points: Floats, labels: Ints, weights: Floats | None, recipe: Recipe, progress: Progress
) -> Any:
    seed = recipe.seed
    if labels.min() == labels.max() or not np.ptp(points, axis=0).any():
        return DummyClassifier().fit(points, labels, weights)
    if model in ("random-forest", "balanced-forest"):
        return _grow_forest(model, points, labels, weights, seed, progress)
    if model == "rusboost":
        return _rusboost(points, labels, weights, seed, progress)
    makers: dict[str, Callable[[], Any]] = {
        "logistic": _logistic,
        "naive-bayes": lambda: GaussianNB(var_smoothing=1e-3),
        "tree": lambda: _pruned_tree(len(labels), seed),
        "boosting": lambda: _boosting(labels, seed, progress),
        "balanced-bagging": lambda: BalancedBagging(
            _BAGGED[recipe.bagging.base], recipe.bagging, seed, progress
        ),
        "easy-ensemble": lambda: BalancedBagging(
            lambda seed: _stumps(seed, progress), Bagging(), seed, progress
        ),
    }
    return _fit_or_guess(makers[model](), points, labels, weights)


def _fit_or_guess(estimator: Any, points: Floats, labels: Ints, weights: Floats | None) -> Any:
    """AdaBoost refuses to start when its first tree is no better than chance, which leaves guessing."""
    try:
        return estimator.fit(points, labels, sample_weight=weights)
    except ValueError as error:
        if "worse than random" not in str(error):
            raise
        return DummyClassifier().fit(points, labels, weights)


def _logistic(_seed: int = 0) -> Any:
    return LogisticRegression(C=0.5, max_iter=200, tol=1e-4)


def _pruned_tree(rows: int, seed: int) -> Any:
    leaves = int(np.clip(np.sqrt(rows) / 3, 4, 64))
    return DecisionTreeClassifier(
        criterion="entropy", max_leaf_nodes=leaves, min_samples_leaf=min(5, 1 + rows // 40), random_state=seed
    )


def _stoppable(estimator_type: Any, progress: Progress) -> Any:
    """Boosters look up their learning rate every round, and offer no other place to stop."""

    def read(estimator: Any) -> float:
        progress.check()
        return vars(estimator)["rate"]

    rate = property(read, lambda estimator, value: setattr(estimator, "rate", value))
    return type(estimator_type.__name__, (estimator_type,), {"learning_rate": rate})


def _boosting(labels: Ints, seed: int, progress: Progress) -> Any:
    rows, classes = len(labels), len(np.unique(labels))
    rounds = 100 if classes == 2 else max(15, 180 // classes)
    return _stoppable(HistGradientBoostingClassifier, progress)(
        learning_rate=min(0.25, 8 / rounds),
        max_iter=rounds,
        max_leaf_nodes=int(np.clip(np.sqrt(rows) / 6, 4, 31)),
        min_samples_leaf=min(10, 1 + rows // 40),
        l2_regularization=1.0,
        early_stopping=False,
        random_state=seed,
    )


def _stumps(seed: int, progress: Progress) -> Any:
    return _stoppable(AdaBoostClassifier, progress)(n_estimators=25, random_state=seed)


def _rusboost(points: Floats, labels: Ints, weights: Floats | None, seed: int, progress: Progress) -> Any:
    from imblearn.ensemble import RUSBoostClassifier

    booster = _stoppable(RUSBoostClassifier, progress)(
        DecisionTreeClassifier(max_depth=3), n_estimators=50, learning_rate=0.1, random_state=seed
    )
    return _fit_or_guess(booster, points, labels, weights)


def _grow_forest(
    model: str, points: Floats, labels: Ints, weights: Floats | None, seed: int, progress: Progress
) -> Any:
    if model == "balanced-forest":
        from imblearn.ensemble import BalancedRandomForestClassifier

        forest = BalancedRandomForestClassifier(warm_start=True, random_state=seed)
    else:
        most = _ROWS_A_TREE if len(labels) > _ROWS_A_TREE else None
        forest = RandomForestClassifier(
            min_samples_leaf=2, max_samples=most, warm_start=True, random_state=seed
        )
    for trees in range(0, _TREES, step := 50 if points.size < 100_000 else 5):
        progress.check()
        forest.set_params(n_estimators=trees + step).fit(points, labels, sample_weight=weights)
    return forest


_BAGGED: dict[str, Callable[[int], Any]] = {
    "tree": lambda seed: DecisionTreeClassifier(min_samples_leaf=2, random_state=seed),
    "linear": _logistic,
    "neural": lambda seed: MLPClassifier(
        (16,), alpha=0.1, learning_rate_init=0.02, max_iter=30, random_state=seed
    ),
}


class BalancedBagging:
    """Members that each learn from a balanced sample.

    imbalanced-learn's bagging takes no row weights, and cannot be told to vote.
    """

    def __init__(
        self, member: Callable[[int], Any], settings: Bagging, seed: int, progress: Progress
    ) -> None:
        self.member, self.settings, self.progress = member, settings, progress
        self.random = np.random.default_rng(seed)

    def fit(self, points: Floats, labels: Ints, sample_weight: Floats | None) -> "BalancedBagging":
        self.classes_ = np.unique(labels)
        classes = [rows for rows in rows_by_class(labels) if len(rows)]
        size = min(_ROWS_A_TREE, (min if self.settings.sampling == "under" else max)(map(len, classes)))
        with_replacement = self.settings.replacement or self.settings.sampling == "over"
        self.members = []
        for _ in range(self.settings.members):
            self.progress.check()
            rows = np.concatenate(
                [self.random.choice(rows, size, replace=with_replacement) for rows in classes]
            )
            member = self.member(int(self.random.integers(2**31)))
            weights = None if sample_weight is None else sample_weight[rows]
            self.members.append(_fit_or_guess(member, points[rows], labels[rows], weights))
        return self

    def predict_proba(self, points: Floats) -> Floats:
        opinions = np.array([member.predict_proba(points) for member in self.members])
        if self.settings.voting:
            opinions = np.eye(len(self.classes_))[opinions.argmax(axis=2)]
        return opinions.mean(axis=0)
