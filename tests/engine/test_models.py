"""The encoder, the blend, and that both sides of a verdict differ only in their rows."""

import pickle
import re

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from engine import jobs
from engine.arrays import NO_ROWS
from engine.errors import Cancelled
from engine.models.calibration import Calibration, fit_member_weights
from engine.models.catalogue import MODELS
from engine.models.features import Combination, DatePart, Inputs, Number, TargetEncoding
from engine.models.metrics import goal_title
from engine.models.training import fit_pipeline
from engine.progress import Progress
from engine.recipe import Goal
from engine.report.verdict import verdict_on
from engine.table.rows import Rows
from tests.tables import SHARED, balanced, evaluated, mixed, needs_shared, numeric, opened


def with_class(frame, is_case):
    return frame.assign(**{"class": np.where(is_case, "yes", "no")})


def towns(n_towns=60, rows=4000, seed=0):
    """The risky towns are the small ones, which only rebalancing would make common."""
    random = np.random.default_rng(seed)
    sizes = np.where(np.arange(n_towns) < n_towns // 5, 1, 3)
    town = random.choice(n_towns, rows, p=sizes / sizes.sum())
    names = [f"{chr(65 + number % 26)}{chr(97 + number // 26)}ville" for number in town]
    frame = pd.DataFrame({"amount": random.gamma(4, 50, rows).round(2), "town": names})
    return with_class(frame, random.random(rows) < np.where(town < n_towns // 5, 0.85, 0.01))


def training_set(frame, **settings):
    return jobs.plan_run(*opened(frame, strategy="none", test_share=0, **settings)).training_set()


def settings_of(estimator):
    """Without the address of its random generator."""
    return re.sub(r" at 0x\w+", "", repr(estimator))


def f1_scores(run):
    return [run.scored.scores[name].overall["f1"].value for name in ("original_tuned", "balanced_tuned")]


@pytest.mark.parametrize("model", ["auto", "logistic", "tree", "boosting"])
def test_small_risky_categories_are_seen_with_and_without_rebalancing(model):
    run = evaluated(towns(), model=model)
    assert min(f1_scores(run)) > 0.75
    assert verdict_on(run).effect != "helped"


@needs_shared
@pytest.mark.parametrize("name", ["town.csv", "state.csv"])
def test_the_shared_cases_of_small_categories(name):
    run = evaluated(SHARED / "cases" / name, target="churn")
    assert f1_scores(run) == pytest.approx([0.76, 0.76], abs=0.05)
    assert verdict_on(run).effect == "unclear"


@pytest.mark.parametrize("model", ["blend", "tree"])
def test_both_sides_share_their_encoders_and_model_size(model):
    scored = evaluated(numeric(no=1900, yes=100), model=model).scored
    for original, rebalanced in zip(
        scored.original.model.pipelines, scored.balanced.model.pipelines, strict=True
    ):
        assert original.encoder is rebalanced.encoder
        for one, other in zip(original.members, rebalanced.members, strict=True):
            assert settings_of(one.estimator) == settings_of(other.estimator)


@pytest.mark.parametrize("strategy", ["none", "smote", "random-over"])
def test_a_rows_own_label_never_reaches_its_target_encoding(strategy):
    random = np.random.default_rng(0)
    frame = numeric(distance=0, no=2700, yes=300).assign(
        shop=[f"shop {n}" for n in random.integers(0, 900, 3000)]
    )
    run = balanced(frame, strategy=strategy, kinds={"shop": "category"}, roles={"shop": "predictor"})
    encoder, resampled = run.plan.training_set().plain_encoder, run.resampled
    (encoding,) = [feature for feature in encoder.features if isinstance(feature, TargetEncoding)]
    cross_fitted = encoding.compute(encoder.inputs(resampled.rows, resampled.first_parents))
    in_sample = encoding.compute(encoder.inputs(resampled.rows))
    assert roc_auc_score(resampled.rows.labels, cross_fitted) == pytest.approx(0.5, abs=0.06)
    assert roc_auc_score(resampled.rows.labels, in_sample) > 0.85


def test_a_model_learns_from_the_cross_fitted_encoding():
    """Otherwise the tree would split on the shops, which tell nothing, and never reach the real signal."""
    shops = np.random.default_rng(0).integers(0, 1500, 3000)
    frame = numeric(distance=1, no=2700, yes=300).assign(shop=[f"shop {n}" for n in shops])
    scored = evaluated(frame, model="tree", kinds={"shop": "category"}, roles={"shop": "predictor"}).scored
    assert min(scored.scores[name].overall["roc_auc"].value for name in ("original", "balanced")) > 0.72


def orders(rows=3000):
    random = np.random.default_rng(0)
    ordered = pd.Timestamp("2019-01-01") + pd.to_timedelta(random.integers(0, 1500 * 24, rows), "h")
    return pd.DataFrame(
        {
            "ordered": ordered,
            "paid": ordered.floor("D") + pd.to_timedelta(random.integers(1, 60, rows), "D"),
            "debt": random.lognormal(8, 1, rows).round(2),
            "income": random.lognormal(10, 1, rows).round(2),
        }
    )


@pytest.mark.parametrize(
    ("is_case", "feature"),
    [
        (lambda frame: frame.ordered.dt.day_of_week == 6, DatePart(0, "weekday")),
        (lambda frame: frame.ordered.dt.month == 2, DatePart(0, "month")),
        (lambda frame: frame.ordered.dt.day > 28, DatePart(0, "day")),
        (lambda frame: frame.ordered.dt.hour < 3, DatePart(0, "hour")),
        (lambda frame: (frame.paid - frame.ordered).dt.days > 52, Combination(0, 1, np.subtract)),
        (lambda frame: frame.debt / frame.income > 0.8, Combination(2, 3, np.divide)),
    ],
)
def test_the_blend_finds_parts_of_dates_gaps_and_ratios(is_case, feature):
    frame = orders()
    run = evaluated(with_class(frame, is_case(frame)), strategy="none")
    assert feature in run.scored.original.model.pipelines[0].encoder.features
    assert run.scored.scores["original"].overall["pr_auc"].value > 0.97


def test_nothing_is_derived_from_noise():
    frame = orders()
    training = training_set(with_class(frame, np.random.default_rng(1).random(len(frame)) < 0.1))
    assert {type(feature) for feature in training.deriving_encoder.features} == {Number}


@pytest.mark.parametrize(
    "risk",
    [
        lambda age: 0.06 + 0.08 * age,
        lambda age: np.where(abs(age - 0.5) < 0.05, 0.25, 0.08),
    ],
    ids=["steadily", "in one period"],
)
def test_the_blend_keeps_a_date_with_which_the_risk_changes(risk):
    frame = orders().drop(columns="paid")
    is_case = np.random.default_rng(1).random(len(frame)) < risk(frame.ordered.rank(pct=True))
    assert Number(0) in training_set(with_class(frame, is_case)).deriving_encoder.features


def test_a_named_model_keeps_two_dates_whose_gap_tells():
    frame = orders()
    run = evaluated(
        with_class(frame, (frame.paid - frame.ordered).dt.days > 52), strategy="none", model="logistic"
    )
    assert {Number(0), Number(1)} <= set(run.scored.original.model.pipelines[0].encoder.features)


@pytest.mark.parametrize("name", ["auto", "random-forest", "logistic"])
def test_a_date_that_tells_nothing_does_not_move_the_scores_of_later_rows(name):
    frame = orders().drop(columns="paid")
    is_case = np.random.default_rng(1).random(len(frame)) < np.where(frame.debt > 8_000, 0.4, 0.05)
    run = evaluated(with_class(frame, is_case), strategy="none", model=name)
    model, rows = run.scored.original.model, run.dataset.rows(run.plan.split.test)
    later = Rows(rows.columns, rows.labels, NO_ROWS, rows.matrix() + np.array([[2_000], [0], [0]]))
    np.testing.assert_allclose(model.probabilities(later, Progress()), model.probabilities(rows, Progress()))


def test_parts_of_dates_equal_pandas():
    moments = pd.DatetimeIndex(["1969-12-31 23:00", "2024-02-29 06:30", "2023-01-01 00:00", None])
    inputs = Inputs({0: ((moments - pd.Timestamp(0)) / pd.Timedelta(days=1)).to_numpy()}, len(moments))
    expected = {
        "weekday": moments.day_of_week,
        "day": moments.day,
        "month": moments.month,
        "hour": moments.hour + moments.minute / 60,
    }
    for part, values in expected.items():
        np.testing.assert_allclose(DatePart(0, part).compute(inputs), values, atol=1e-6)


@pytest.mark.parametrize("counts", [{"no": 1350, "yes": 150}, {"a": 300, "b": 100, "c": 50, "d": 2}])
def test_auto_is_the_blend_and_its_probabilities_are_calibrated(counts):
    scored = evaluated(mixed(**counts), strategy="none").scored
    fit = scored.original
    assert (fit.model.name, len(fit.model.pipelines)) == ("blend", 5)
    assert fit.out_of_fold.mean(axis=0) == pytest.approx(np.bincount(fit.labels) / len(fit.labels), abs=0.002)
    assert scored.scores["original"].overall["roc_auc"].value > 0.7


def test_a_member_that_knows_gets_the_weight():
    random = np.random.default_rng(0)
    log_odds = random.normal(-2, 2, (2, 5000))
    labels = (random.random(5000) < 1 / (1 + np.exp(-log_odds[0]))).astype(int)
    log_probabilities = np.stack([-np.logaddexp(0, log_odds), -np.logaddexp(0, -log_odds)], axis=-1)
    assert fit_member_weights(log_probabilities, labels) == pytest.approx([1, 0], abs=0.05)

    overstated = np.exp(log_probabilities[0]) * [1, 9]
    overstated /= overstated.sum(axis=1, keepdims=True)
    corrected = Calibration.fit(overstated, labels).apply(overstated)
    assert np.abs(corrected - np.exp(log_probabilities[0])).max() < 0.05


@pytest.mark.parametrize("model", MODELS)
def test_a_fitted_model_is_plain_data_and_scores_each_row_alone(model):
    """Pickling fails on closures, and on classes made at run time."""
    run = evaluated(mixed(no=250, yes=50), model=model, strategy="none")
    fitted, test = run.scored.original.model, run.dataset.rows(run.plan.split.test)
    together = run.scored.predictions["original_tuned"].probabilities
    copy = pickle.loads(pickle.dumps(fitted))
    assert copy.probabilities(test.take(slice(3, 4)), Progress()) == pytest.approx(together[3:4], abs=1e-5)


class CancelledAfter(Progress):
    def __init__(self, checks):
        super().__init__()
        self.checks = checks

    def check(self):
        self.checks -= 1
        if self.checks < 0:
            raise Cancelled


@pytest.mark.parametrize("model", ["boosting", "easy-ensemble", "rusboost", "balanced-bagging"])
def test_a_long_fit_stops_in_its_middle(model):
    dataset, recipe = opened(numeric(distance=2), strategy="none")
    with pytest.raises(Cancelled):
        fit_pipeline(model, jobs.plan_run(dataset, recipe).training_set(), None, recipe, CancelledAfter(8))


@pytest.mark.parametrize(("required", "written"), [(0.9, "90%"), (0.995, "99.5%"), (0.875, "87.5%")])
def test_a_goal_is_named_with_the_share_that_was_asked_for(required, written):
    assert goal_title(Goal("recall", required=required)) == f"recall at {written} precision"
