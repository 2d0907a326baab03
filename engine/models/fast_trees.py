"""Gives the predictions of scikit-learn's boosters and forests, faster.

Walking down a tree is slow, since the processor cannot guess the turns.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, softmax
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression

from ..arrays import Floats, Ints, batches
from .encoder import Form
from .estimators import Estimator

_MOST_LEAVES = 32
"""The bits of a word."""
_ALL_LEAVES = np.uint32(2**_MOST_LEAVES - 1)
_MOST_FEATURES = 120
"""Each costs a look-up for every tree, so with many more it is faster to walk."""
_WORDS_A_BLOCK = 80_000
"""Rows times trees. A block stays in the processor's cache while every feature is applied to it."""


def fastest_predictor(estimator: Estimator, form: Form) -> Estimator:
    """Something that predicts as `estimator` does, to rounding. It may be the estimator itself."""
    if isinstance(estimator, LogisticRegression):
        return InDoublePrecision(estimator.classes_, estimator)
    if isinstance(estimator, RandomForestClassifier):
        return SortedForest(estimator.classes_, estimator.estimators_)
    if isinstance(estimator, HistGradientBoostingClassifier) and form == "binned":
        fits_in_a_word = (estimator.max_leaf_nodes or np.inf) <= _MOST_LEAVES
        if fits_in_a_word and estimator.n_features_in_ <= _MOST_FEATURES:
            return BoosterTables.of(estimator)
    return estimator


@dataclass(eq=False)
class InDoublePrecision:
    """In single precision a row's last digits depend on its place in the batch, and equal rows would not tie."""

    classes_: Ints
    estimator: Estimator

    def predict_proba(self, points: Floats) -> Floats:
        return self.estimator.predict_proba(points.astype(float))


@dataclass(eq=False)
class SortedForest:
    """Puts rows in the order of the first tree's leaves, so that each mostly turns as the one before it did."""

    classes_: Ints
    trees: Sequence[Any]

    def predict_proba(self, points: Floats) -> Floats:
        points = points.astype(np.float32, copy=False)
        order = np.argsort(self.trees[0].tree_.apply(points))
        ordered = points[order]
        total = np.zeros((len(points), len(self.classes_)))
        for tree in self.trees:
            total += tree.tree_.value[:, 0].take(tree.tree_.apply(ordered), axis=0)
        probabilities = np.empty_like(total)
        probabilities[order] = total / len(self.trees)
        return probabilities


@dataclass(eq=False)
class BoosterTables:
    """A booster's trees as look-up tables (QuickScorer; Lucchese and others, 2015).

    Each tree gets a word with a bit for each leaf, from left to right. A split that would send a row right
    clears the leaves on its left, and the first leaf that no split clears is the one that a walk would reach.
    The features are bins, so what a bin clears, in all trees at once, is one row of a table.
    """

    classes_: Ints
    features: Ints
    """Those that some tree splits on."""
    leaves_left: Sequence[Ints]
    """For each of them, as (bins, trees). The last bin also stands for all higher ones."""
    leaf_values: Floats
    """As (trees, leaves). With more than two classes, each class's trees come together."""
    baseline: Floats

    @staticmethod
    def of(booster: Any) -> "BoosterTables":
        """For a `HistGradientBoostingClassifier` that learned from whole numbers from 0 up.

        scikit-learn has no public view of its trees, so a test compares the predictions.
        """
        trees = [tree.nodes for of_class in zip(*booster._predictors, strict=True) for tree in of_class]
        sizes = [len(nodes) for nodes in trees]
        nodes = np.concatenate(trees, dtype=trees[0].dtype)
        tree_of = np.repeat(np.arange(len(trees)), sizes)
        root_of = (np.cumsum(sizes) - sizes)[tree_of]

        # Nodes are stored depth first, so a split's left leaves are those between it and its right child.
        is_leaf = nodes["is_leaf"].astype(bool)
        leaves_before = np.cumsum(is_leaf) - is_leaf
        first_leaf = leaves_before - leaves_before[root_of]
        leaf_values = np.zeros((len(trees), _MOST_LEAVES))
        leaf_values[tree_of[is_leaf], first_leaf[is_leaf]] = nodes["value"][is_leaf]

        splits = np.flatnonzero(~is_leaf)
        right_children = root_of[splits] + nodes["right"][splits]
        on_the_left = (1 << first_leaf[right_children]) - (1 << first_leaf[splits])
        first_bin_right = np.floor(nodes["num_threshold"][splits]).astype(np.intp) + 1
        feature_of = nodes["feature_idx"][splits]
        features = np.unique(feature_of)
        tables = [
            _table(first_bin_right[on], tree_of[splits[on]], on_the_left[on], len(trees))
            for on in feature_of == features[:, None]
        ]
        return BoosterTables(booster.classes_, features, tables, leaf_values, booster._baseline_prediction[0])

    def predict_proba(self, points: Floats) -> Floats:
        bins = points.T[self.features].astype(np.intp)
        blocks = batches(len(points), _WORDS_A_BLOCK // len(self.leaf_values))
        scores = np.vstack([self._scores(bins[:, block]) for block in blocks])
        if len(self.classes_) > 2:
            return softmax(scores, axis=1)
        return expit(scores * [-1, 1])

    def _scores(self, bins: Ints) -> Floats:
        """In log-odds, as (rows, classes), with a single column for two classes."""
        n_rows, n_trees = bins.shape[1], len(self.leaf_values)
        leaves_left = np.full((n_rows, n_trees), _ALL_LEAVES)
        of_feature = np.empty_like(leaves_left)
        for table, feature_bins in zip(self.leaves_left, bins, strict=True):
            leaves_left &= table.take(feature_bins, axis=0, out=of_feature, mode="clip")
        # Subtracting 1 sets the bits below the lowest one that is set, and their count is its position.
        leaves = np.bitwise_count(~leaves_left & (leaves_left - np.uint32(1)))
        values = self.leaf_values.take(leaves + np.arange(n_trees) * _MOST_LEAVES)
        return self.baseline + values.reshape(n_rows, len(self.baseline), -1).sum(axis=2)


def _table(first_bins: Ints, trees: Ints, cleared: Ints, n_trees: int) -> Ints:
    """From the splits on one feature: each clears some leaves of its tree, from its first bin up."""
    table = np.full((first_bins.max() + 1, n_trees), _ALL_LEAVES)
    np.bitwise_and.at(table, (first_bins, trees), ~cleared.astype(np.uint32))
    return np.bitwise_and.accumulate(table, axis=0)
