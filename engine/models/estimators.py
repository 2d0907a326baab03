"""Estimators that scikit-learn and imbalanced-learn lack, and a way to stop their boosters."""

from collections.abc import Callable
from typing import Any, Protocol, Self

import numpy as np
from sklearn.dummy import DummyClassifier
from sklearn.ensemble import AdaBoostClassifier, HistGradientBoostingClassifier
from threadpoolctl import ThreadpoolController

from ..arrays import Floats, Ints, rows_by_class
from ..progress import Progress
from ..recipe import Bagging

_NATIVE_POOLS = ThreadpoolController()


class Estimator(Protocol):
    """A fitted classifier."""

    classes_: Ints

    def predict_proba(self, points: Floats, /) -> Floats: ...


class Cancellable:
    """A mixin for boosters. They read their learning rate every round, and offer no other place to stop."""

    _progress: Progress | None = None

    @property
    def learning_rate(self) -> float:
        if self._progress:
            self._progress.check()
        return self._learning_rate

    @learning_rate.setter
    def learning_rate(self, rate: float) -> None:
        self._learning_rate = rate

    def fit_cancellably(
        self: Any, progress: Progress, points: Floats, labels: Ints, **options: Any
    ) -> Estimator:
        self._progress = progress
        try:
            # OpenMP's limit holds for one thread only, and this may be a new one.
            with _NATIVE_POOLS.limit(limits=1, user_api="openmp"):
                return self.fit(points, labels, **options)
        except ValueError as error:
            # AdaBoost refuses to start when its first tree is no better than chance, which leaves guessing.
            if "worse than random" not in str(error):
                raise
            return DummyClassifier().fit(points, labels, options.get("sample_weight"))
        finally:
            self._progress = None


class GradientBoosting(Cancellable, HistGradientBoostingClassifier):
    pass


class AdaBoost(Cancellable, AdaBoostClassifier):
    pass


FitMember = Callable[[Floats, Ints, Floats | None, int], Estimator]
"""From points, labels, row weights and a seed."""


class BalancedBagging:
    """Members that each learn from a balanced sample.

    imbalanced-learn's bagging and EasyEnsemble take no row weights, and cannot be told to vote.
    """

    def __init__(self, settings: Bagging, most_rows_a_class: int, seed: int) -> None:
        self.settings = settings
        self.most_rows_a_class = most_rows_a_class
        self.seed = seed

    def fit(self, points: Floats, labels: Ints, weights: Floats | None, fit_member: FitMember) -> Self:
        self.classes_ = np.unique(labels)
        class_rows = [rows for rows in rows_by_class(labels) if len(rows)]
        sizes = [len(rows) for rows in class_rows]
        oversamples = self.settings.sampling == "over"
        size = min(self.most_rows_a_class, max(sizes) if oversamples else min(sizes))
        with_replacement = oversamples or self.settings.replacement
        random = np.random.default_rng(self.seed)
        self.estimators_ = []
        for _ in range(self.settings.members):
            sample = np.concatenate(
                [random.choice(rows, size, replace=with_replacement) for rows in class_rows]
            )
            sample_weights = None if weights is None else weights[sample]
            member_seed = int(random.integers(2**31))
            self.estimators_.append(fit_member(points[sample], labels[sample], sample_weights, member_seed))
        return self

    def predict_proba(self, points: Floats) -> Floats:
        probabilities = np.array([estimator.predict_proba(points) for estimator in self.estimators_])
        if self.settings.voting:
            probabilities = np.eye(len(self.classes_))[probabilities.argmax(axis=2)]
        return probabilities.mean(axis=0)
