"""The shortcuts that the blend takes on many rows leave what it learns as it was."""

import numpy as np
import pytest
from sklearn.metrics import roc_auc_score

from engine import jobs
from engine.evaluation import evaluate, other_tool
from engine.models import extra_trees
from engine.models.design_matrix import DesignMatrix, FitSettings
from engine.progress import Progress
from engine.recipe import Bagging
from engine.sampling import config, teacher
from engine.sampling.task import NeighbourCache
from tests.tables import balanced, evaluated, numeric, opened


def overlapping(rows, seed=0):
    random = np.random.default_rng(seed)
    labels = (random.random(rows) < 0.05).astype(int)
    points = random.standard_normal((rows, 3)) + 1.2 * labels[:, None]
    return DesignMatrix(points.astype(np.float32), labels)


def test_the_rows_left_after_the_easy_ones_stand_for_all():
    matrix = overlapping(40_000)
    case = 1 / (1 + np.exp(5.1 - 1.2 * matrix.points.sum(axis=1)))
    kept = matrix.without_easy_rows(np.c_[1 - case, case], seed=0)

    assert len(kept.labels) < 0.5 * len(matrix.labels)
    assert kept.labels.sum() > 0.95 * matrix.labels.sum()
    assert np.bincount(kept.labels, kept.weights) == pytest.approx(np.bincount(matrix.labels), rel=0.03)
    means = np.average(kept.points, axis=0, weights=kept.weights)
    assert means == pytest.approx(matrix.points.mean(axis=0), abs=0.03)


def test_a_class_that_is_always_easy_keeps_a_row():
    labels = np.r_[np.zeros(500, dtype=int), 2, 5]
    probabilities = np.r_[np.full((500, 3), 1 / 3), np.eye(3)[1:]]
    kept = DesignMatrix(np.zeros((502, 1)), labels).without_easy_rows(probabilities, seed=0)
    assert set(kept.labels) == {0, 2, 5}


def test_extra_trees_on_samples_keep_every_rare_row_and_the_real_shares(monkeypatch):
    monkeypatch.setattr(extra_trees, "_ROWS_A_TREE", 1_000)
    matrix, fresh = overlapping(6_000), overlapping(6_000, seed=1)
    model = extra_trees.ExtraTrees.fit(matrix, FitSettings(6_000, 0, Bagging(), Progress()), n_trees=30)

    for tree in model.forest.trees:
        assert tree.tree_.value[0, 0] * 1_000 == pytest.approx(
            [1_000 - matrix.labels.sum(), matrix.labels.sum()]
        )
    probabilities = model.predict_proba(fresh.points)[:, 1]
    assert probabilities.mean() == pytest.approx(0.05, abs=0.015)
    assert roc_auc_score(fresh.labels, probabilities) > 0.85


@pytest.mark.parametrize(("strategy", "keeps_rare_rows"), [("smote", True), ("enn", False)])
def test_a_sample_keeps_every_rare_row_unless_the_strategy_goes_by_density(
    monkeypatch, strategy, keeps_rare_rows
):
    frame = numeric(no=24_000, yes=1_000, distance=1.2)
    on_all_rows = evaluated(frame, strategy=strategy, model="logistic").scored
    monkeypatch.setattr(evaluate, "MOST_TRAINING_ROWS", 5_000)
    on_a_sample = evaluated(frame, strategy=strategy, model="logistic").scored

    assert len(on_a_sample.model.labels) < 16_000
    assert (on_a_sample.model.labels.sum() == 800) == keeps_rare_rows
    for result in ("original", "original_tuned", "balanced", "balanced_tuned"):
        for metric in ("f1", "brier"):
            expected = on_all_rows.scores[result].overall[metric].value
            assert on_a_sample.scores[result].overall[metric].value == pytest.approx(expected, rel=0.1)


def test_the_teacher_of_guided_rows_learns_from_every_rare_row(monkeypatch):
    monkeypatch.setattr(teacher, "_MOST_ROWS", 1_500)
    plan = jobs.plan_run(*opened(numeric(no=14_500, yes=500), strategy="guided"))
    training = teacher.Teacher.learn(plan.training_set(), plan.recipe, Progress()).training
    assert training.counts.tolist() == [5_600, 400]


@pytest.mark.parametrize(("cases", "rows_scored"), [(3_000, "5,000"), (300, "10,000"), (60, "30,000")])
def test_the_rarer_the_cases_the_more_test_rows_the_usual_models_get(monkeypatch, cases, rows_scored):
    monkeypatch.setattr(other_tool, "_MOST_ROWS", 1_000)
    run = balanced(numeric(no=60_000 - cases, yes=cases), strategy="random-under", test_share=50)
    test = run.plan.set_of(run.plan.split.test)
    scores = other_tool.score_usual_models(
        run.plan.training_set(), test, run.plan.sampler, run.resampled, Progress()
    )
    assert scores.method == f"on {rows_scored} untouched test rows"


def test_a_fold_with_fewer_added_rows_gives_the_same_scores(monkeypatch):
    frame = numeric(a=2_400, b=200, c=200, d=200)
    in_full = evaluated(frame).scored
    monkeypatch.setattr(config, "_ADDED_ROWS_TIMES_CLASSES", 3_600)
    run = evaluated(frame)

    fold = run.plan.training_set().folds(0)[0].training
    assert run.plan.sampler.resample(NeighbourCache(fold), Progress()).counts(4).tolist() == [
        1_536,
        428,
        428,
        428,
    ]
    assert run.after.tolist() == [1_920] * 4
    as_trained = [
        scored.predictions["balanced"].probabilities.mean(axis=0) for scored in (run.scored, in_full)
    ]
    assert as_trained[0] == pytest.approx(as_trained[1], abs=0.06)
