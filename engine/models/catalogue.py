"""The models on offer. scikit-learn takes a second to import, so `estimators` is only loaded to fit one."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from .. import words
from ..arrays import Floats, Ints, batches
from ..errors import UserError
from ..progress import Progress
from ..recipe import Recipe
from ..table.distances import View, model_view
from ..table.rows import Rows

MODELS = {
    "auto": "Choose for me",
    "logistic": "Logistic regression",
    "naive-bayes": "Naive Bayes",
    "tree": "Decision tree",
    "random-forest": "Random forest",
    "boosting": "Gradient boosting",
    "balanced-bagging": "Balanced bagging",
    "balanced-forest": "Balanced random forest",
    "easy-ensemble": "EasyEnsemble",
    "rusboost": "RUSBoost",
}
FAST_MODELS = ("logistic", "tree", "boosting")
BALANCED_ENSEMBLES = ("balanced-bagging", "balanced-forest", "easy-ensemble", "rusboost")
_MOST_AXES = 300


def check_model(name: str) -> None:
    if name not in MODELS:
        raise UserError(f"There is no model {words.quoted(name)}. Choose from {', '.join(MODELS)}.")


@dataclass(frozen=True, eq=False)
class DesignMatrix:
    """Rows encoded for learning. Several models can share one."""

    view: View
    axes: Ints
    points: Floats
    labels: Ints
    weights: Floats | None

    @staticmethod
    def of(rows: Rows, class_weights: Floats | None = None) -> "DesignMatrix":
        view = model_view(rows)
        points = view.points(rows)
        axes = np.arange(points.shape[1])
        if len(axes) > _MOST_AXES:
            axes = np.sort(np.argsort(-class_separation(points, rows.labels), kind="stable")[:_MOST_AXES])
            points = points.take(axes, axis=1)
        return DesignMatrix(
            view, axes, points, rows.labels, None if class_weights is None else class_weights[rows.labels]
        )


def class_separation(points: Floats, labels: Ints) -> Floats:
    """For each axis, the share of its variance that lies between the classes."""
    mean = points.mean(axis=0)
    between = sum(
        (labels == label).mean() * (points[labels == label].mean(axis=0) - mean) ** 2
        for label in np.unique(labels)
    )
    return between / (points.var(axis=0) + 1e-12)


@dataclass(frozen=True, eq=False)
class Fitted:
    view: View
    axes: Ints
    estimator: Any
    classes: int

    def points(self, rows: Rows) -> Floats:
        return self.view.points(rows).take(self.axes, axis=1)

    def probabilities_at(self, points: Floats) -> Floats:
        shares = np.zeros((len(points), self.classes))
        shares[:, self.estimator.classes_] = self.estimator.predict_proba(points)
        return shares

    def probabilities(self, rows: Rows, progress: Progress) -> Floats:
        shares = np.empty((len(rows), self.classes))
        for part in batches(len(rows), max(1_000, min(20_000, 4_000_000 // max(self.view.width, 1)))):
            progress.check()
            shares[part] = self.probabilities_at(self.points(rows.take(part)))
        return shares


def fit(model: str, lesson: DesignMatrix, classes: int, recipe: Recipe, progress: Progress) -> Fitted:
    from .classifiers import fit_estimator

    progress.check()
    estimator = fit_estimator(model, lesson.points, lesson.labels, lesson.weights, recipe, progress)
    return Fitted(lesson.view, lesson.axes, estimator, classes)
