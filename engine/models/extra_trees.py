"""Extremely randomised trees that each learn from the rare rows and a fresh sample of the common ones.

scikit-learn's forest can only sample all classes alike, which leaves a tree few rare rows. It also spends as
long on cloning and checking each tree as a small tree takes to grow.
"""

from dataclasses import dataclass

import numpy as np
from sklearn.tree import ExtraTreeClassifier

from ..arrays import Floats, Ints, rows_by_class
from .design_matrix import DesignMatrix, FitSettings
from .fast_trees import SortedForest

_ROWS_A_TREE = 12_000
"""With more, large tables were ranked no better."""


@dataclass(eq=False)
class ExtraTrees:
    classes_: Ints
    forest: SortedForest
    prior_shift: Floats
    """For each class, the rows that one row of a tree's sample stands for."""

    @staticmethod
    def fit(matrix: DesignMatrix, settings: FitSettings, n_trees: int) -> "ExtraTrees":
        classes, labels = np.unique(matrix.labels, return_inverse=True)
        class_rows = rows_by_class(labels)
        sizes = _sample_sizes(np.bincount(labels))
        is_sampled = sizes.sum() < len(labels)
        random = np.random.default_rng(settings.seed)
        tree_random = np.random.RandomState(settings.seed)  # Seeding one for each tree would be slow.
        trees = []
        for _ in range(n_trees):
            settings.progress.check()
            tree = ExtraTreeClassifier(criterion="entropy", random_state=tree_random)
            if is_sampled:
                drawn = zip(class_rows, sizes, strict=True)
                sample = np.concatenate([random.choice(rows, size, replace=False) for rows, size in drawn])
                tree.fit(matrix.points[sample], labels[sample], check_input=False)
            else:
                tree.fit(matrix.points, labels, matrix.weights, check_input=False)
            trees.append(tree)
        prior_shift = np.bincount(labels, matrix.weights) / sizes if is_sampled else np.ones(len(classes))
        return ExtraTrees(classes, SortedForest(classes, trees), prior_shift)

    def predict_proba(self, points: Floats) -> Floats:
        odds = self.forest.predict_proba(points) * self.prior_shift
        return odds / odds.sum(axis=1, keepdims=True)


def _sample_sizes(counts: Ints) -> Ints:
    """Small classes stay whole, and the others share what is left equally."""
    sizes, room = counts.copy(), _ROWS_A_TREE
    for done, label in enumerate(np.argsort(counts)):
        sizes[label] = min(counts[label], room // (len(counts) - done))
        room -= sizes[label]
    return sizes
