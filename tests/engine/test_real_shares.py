"""Scores, thresholds and probabilities are for the real class shares, though the rows are a sample."""

import numpy as np
import pytest
from scipy.special import softmax
from scipy.stats import norm
from sklearn import metrics as oracle

from engine import jobs
from engine.evaluation.predicting import fit_balanced
from engine.evaluation.scorer import Scorer
from engine.models.calibration import Calibration
from engine.models.folds import thin_classes
from engine.models.metrics import Averaging
from engine.models.threshold import tune
from engine.models.training import cross_fit
from engine.progress import Progress
from engine.recipe import Goal
from engine.sampling.counts import thinned_counts
from tests.tables import numeric, opened

WHOLE = numeric(no=30_000, yes=600, distance=1.2)


def plan_of(frame, **settings):
    return jobs.plan_run(*opened(frame, **settings))


@pytest.mark.parametrize("stands_for", [(40.0, 1.0), (25.0, 3.0, 1.0)])
def test_weighted_metrics_equal_the_libraries(stands_for):
    random, n_classes = np.random.default_rng(0), len(stands_for)
    truth = random.integers(n_classes, size=900)
    shares = random.dirichlet(np.ones(n_classes), 900) + np.eye(n_classes)[truth] / 3
    shares /= shares.sum(axis=1, keepdims=True)
    said, binary = shares.argmax(axis=1), n_classes == 2
    scores = Scorer(truth, np.arange(900), Averaging(n_classes, 1, (), stands_for)).score(shares, said)

    weighted = {"sample_weight": np.array(stands_for)[truth]}
    averaged = weighted | {"average": "binary" if binary else "macro"}
    one_hot, ranked = (truth, shares[:, 1]) if binary else (np.eye(3)[truth], shares)
    expected = {
        "accuracy": oracle.accuracy_score(truth, said, **weighted),
        "balanced_accuracy": oracle.balanced_accuracy_score(truth, said, **weighted),
        "precision": oracle.precision_score(truth, said, **averaged),
        "recall": oracle.recall_score(truth, said, **averaged),
        "f1": oracle.f1_score(truth, said, **averaged),
        "kappa": oracle.cohen_kappa_score(truth, said, **weighted),
        "mcc": oracle.matthews_corrcoef(truth, said, **weighted),
        "roc_auc": oracle.roc_auc_score(one_hot, ranked, **weighted),
        "pr_auc": oracle.average_precision_score(one_hot, ranked, **weighted),
        "brier": oracle.brier_score_loss(truth, ranked, **weighted),
    }
    assert {name: scores.overall[name].value for name in expected} == pytest.approx(expected)
    assert scores.confusion == pytest.approx(oracle.confusion_matrix(truth, said, **weighted))


def test_a_sample_keeps_every_rare_row_and_stands_for_the_rest():
    whole = plan_of(WHOLE).training_set()
    sample = whole.thinned(5_000, seed=0)
    assert sample.counts.tolist() == [5_000 - whole.counts[1], whole.counts[1]]
    assert sample.counts * sample.averaging.class_weights == pytest.approx(whole.counts)
    assert sample.folds(0)[0].training.averaging == sample.averaging
    assert whole.averaging.stands_for == ()


def test_a_sample_keeps_a_gap_to_rebalance_when_rare_rows_are_plenty():
    sample = plan_of(numeric(no=20_000, yes=4_000)).training_set().thinned(6_000, seed=0)
    assert sample.counts.tolist() == [5_000, 1_000]


def test_common_rows_that_share_a_group_with_rare_ones_are_no_likelier_to_be_kept():
    groups = np.repeat(np.arange(4_000), 5)
    labels = ((groups < 1_000) & (np.arange(20_000) % 5 == 0)).astype(np.int8)
    is_kept = thin_classes(labels, groups, np.array([0.2, 1]), np.random.default_rng(0))
    assert is_kept[labels == 1].all()
    assert is_kept[(labels == 0) & (groups < 1_000)].mean() == pytest.approx(0.2, abs=0.03)
    assert set(np.bincount(groups[is_kept & (labels == 0)])) == {0, 4, 5}


@pytest.mark.parametrize(
    ("wanted", "expected"),
    [
        ((90_000, 90_000), (9_000, 9_000)),
        ((2_000, 2_000), (2_000, 2_000)),
        ((90_000, 10_000), (9_000, 2_000)),
        ((45_000, 2_000), (9_000, 2_000)),
        ((13_000, 13_000), (9_000, 9_000)),
    ],
)
def test_a_thinned_sample_is_rebalanced_as_far_as_it_allows(wanted, expected):
    counts = thinned_counts(np.array(wanted), np.array([90_000, 2_000]), np.array([9_000, 2_000]))
    assert tuple(counts) == expected


@pytest.mark.parametrize(
    "goal",
    [Goal("f1"), Goal("cost", miss_cost=20), Goal("capacity", capacity=500), Goal("recall", required=0.4)],
)
def test_a_model_of_a_sample_has_the_whole_tables_probabilities_and_threshold(goal):
    plan = plan_of(WHOLE, goal=goal)
    whole, test = plan.training_set(), plan.dataset.rows(plan.split.test)
    models = [
        cross_fit("logistic", training, training.folds(0), plan.recipe, Progress()).model
        for training in (whole, whole.thinned(5_000, seed=0))
    ]
    for probabilities in ("raw_probabilities", "probabilities"):
        of_whole, of_sample = (getattr(model, probabilities)(test, Progress())[:, 1] for model in models)
        assert of_sample.mean() == pytest.approx(of_whole.mean(), rel=0.08)
    assert models[1].rule.threshold == pytest.approx(models[0].rule.threshold, rel=0.3)


@pytest.mark.parametrize(
    "settings",
    [
        {"strategy": "smote"},
        {"strategy": "smote", "ratio": 0.05},
        {"strategy": "random-under", "ratio": 0.04},
        {"strategy": "class-weights"},
        {"strategy": "class-weights", "goal": Goal("cost", miss_cost=10)},
        {"strategy": "none", "model": "balanced-bagging"},
    ],
    ids=str,
)
def test_a_rebalanced_sample_gives_the_model_that_the_export_would(settings):
    plan = plan_of(WHOLE, **{"model": "logistic"} | settings)
    whole, test = plan.training_set(), plan.dataset.rows(plan.split.test)
    of_whole, of_sample = (
        fit_balanced(training, training.folds(0), plan.sampler, Progress()).model.raw_probabilities(
            test, Progress()
        )
        for training in (whole, whole.thinned(5_000, seed=0))
    )
    assert of_sample[:, 1].mean() == pytest.approx(of_whole[:, 1].mean(), rel=0.15)


def test_a_required_precision_is_about_met_though_few_false_alarms_are_drawn():
    """The classes are normal, so the real precision at any cut is known."""
    random, precisions = np.random.default_rng(0), []
    labels, averaging, distance = np.repeat([0, 1], [8_000, 400]), Averaging(2, 1, (), (500.0, 1.0)), 3.5
    for _ in range(15):
        values = random.standard_normal(len(labels)) + distance * labels
        raw = softmax(np.c_[0 * values, distance * values - 15], axis=1)
        corrected = Calibration.fit(raw, labels, averaging.stands_for).apply(raw)
        rule = tune(corrected, labels, Goal("recall", required=0.7), averaging)
        cut = values[rule.predict(corrected) == 1].min()
        caught, alarms = 400 * norm.sf(cut - distance), 500 * 8_000 * norm.sf(cut)
        precisions.append(caught / (caught + alarms))
    assert np.median(precisions) == pytest.approx(0.7, abs=0.1)
