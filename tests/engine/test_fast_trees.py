"""scikit-learn is the oracle. These also notice if it stores its boosters' trees in another way."""

import numpy as np
import pytest
from imblearn.ensemble import BalancedRandomForestClassifier
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier

from engine.models.fast_trees import BoosterTables, SortedForest, fastest_predictor
from engine.models.scaling import Scale


def binned_rows(n_classes):
    """Points, labels with a gap in their numbers, and new points that go beyond the bins seen."""
    random = np.random.default_rng(n_classes)
    points = random.integers(0, [2, 2, 9, 97, 97, 1], (1_500, 6)).astype(np.float32)
    points[:, 2] *= 3
    signal = points[:, 3] / 30 + points[:, 0] * points[:, 2] / 9 + random.normal(size=len(points))
    labels = 2 * np.digitize(signal, np.quantile(signal, np.linspace(0, 1, n_classes + 1)[1:-1]))
    return points, labels, np.vstack([points, random.integers(0, 120, (9_000, 6))], dtype=np.float32)


@pytest.mark.parametrize("n_classes", [2, 4])
@pytest.mark.parametrize(
    "settings",
    [
        {"max_leaf_nodes": 32, "min_samples_leaf": 2},
        {"max_leaf_nodes": 4, "max_features": 0.25, "early_stopping": True},
        {"min_samples_leaf": 1_000},  # No tree splits.
    ],
)
def test_tables_predict_as_the_booster_does(n_classes, settings):
    points, labels, new = binned_rows(n_classes)
    booster = HistGradientBoostingClassifier(max_iter=12, random_state=0, **settings).fit(points, labels)
    tables = fastest_predictor(booster, "binned")
    assert isinstance(tables, BoosterTables)
    np.testing.assert_allclose(tables.predict_proba(new), booster.predict_proba(new), rtol=1e-12)


@pytest.mark.parametrize(("leaves", "form"), [(33, "binned"), (None, "binned"), (8, "standardised")])
def test_other_boosters_predict_for_themselves(leaves, form):
    points, labels, _ = binned_rows(2)
    booster = HistGradientBoostingClassifier(max_iter=2, max_leaf_nodes=leaves).fit(points, labels)
    assert fastest_predictor(booster, form) is booster


@pytest.mark.parametrize("kind", [RandomForestClassifier, BalancedRandomForestClassifier])
def test_a_sorted_forest_predicts_as_the_forest_does(kind):
    points, labels, new = binned_rows(3)
    forest = kind(5, min_samples_leaf=3, random_state=0).fit(points, labels, 1.0 + labels)
    predictor = fastest_predictor(forest, "standardised")
    assert isinstance(predictor, SortedForest)
    np.testing.assert_allclose(predictor.predict_proba(new), forest.predict_proba(new), rtol=1e-12)


@pytest.mark.parametrize("decimals", [-2, 0, 1, 6])
def test_bins_are_those_of_a_binary_search(decimals):
    values = np.random.default_rng(0).normal(0, 9, 25_000).round(decimals)
    scale = Scale.fit(np.r_[values, np.nan])
    values = np.r_[values, scale.edges, np.inf, -np.inf]
    assert scale.bins(np.r_[values, np.nan]).tolist() == [*np.searchsorted(scale.edges, values) + 1, 0]
