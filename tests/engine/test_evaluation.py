"""Metrics, splits, and that nothing leaks."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from imblearn.metrics import geometric_mean_score, specificity_score
from scipy.special import expit
from sklearn import metrics as oracle

from engine import jobs
from engine.evaluation.intervals import wilson
from engine.evaluation.scorer import Scorer
from engine.evaluation.verdict import Difference, Predictions
from engine.models import metrics
from engine.models.catalogue import MODELS
from engine.models.fitted import member_log_probabilities
from engine.models.metrics import Averaging
from engine.models.threshold import DecisionRule, tune
from engine.models.training import fit_pipeline
from engine.progress import Progress
from engine.recipe import Bagging, Goal
from engine.report.sections import build_report
from engine.report.verdict import verdict_on
from engine.sampling.registry import STRATEGIES
from tests.tables import balanced, evaluated, mixed, numeric, opened, rows_of

RANDOM = np.random.default_rng(0)


def split_of(frame, **settings):
    return jobs.plan_run(*opened(frame, strategy="none", **settings)).split


@pytest.mark.parametrize("counts", [{"no": 900, "yes": 100}, {"a": 600, "b": 200, "c": 80}])
def test_metrics_equal_the_libraries(counts):
    found = evaluated(numeric(**counts), model="tree").scored
    truth, binary = found.labels, len(counts) == 2
    average = "binary" if binary else "macro"
    for name, result in found.predictions.items():
        said, shares = result.predicted, result.probabilities[:, 1] if binary else result.probabilities
        one_hot = truth if binary else np.eye(3)[truth]
        expected = {
            "accuracy": oracle.accuracy_score(truth, said),
            "balanced_accuracy": oracle.balanced_accuracy_score(truth, said),
            "precision": oracle.precision_score(truth, said, average=average, zero_division=0),
            "recall": oracle.recall_score(truth, said, average=average),
            "specificity": specificity_score(truth, said, average=average),
            "f1": oracle.f1_score(truth, said, average=average),
            "kappa": oracle.cohen_kappa_score(truth, said),
            "mcc": oracle.matthews_corrcoef(truth, said),
            "g_mean": geometric_mean_score(truth, said),
            "roc_auc": oracle.roc_auc_score(one_hot, shares),
            "pr_auc": oracle.average_precision_score(one_hot, shares),
            "brier": oracle.brier_score_loss(truth, shares),
        }
        scores = found.scores[name]
        assert {metric: estimate.value for metric, estimate in scores.overall.items()} == pytest.approx(
            expected
        )
        assert all(estimate.low <= estimate.value <= estimate.high for estimate in scores.overall.values())
        assert (scores.confusion == oracle.confusion_matrix(truth, said)).all()


def test_a_class_that_is_only_predicted_does_not_enter_the_average():
    counts = np.array([[90, 9, 1], [5, 15, 0], [0, 0, 0]])
    truth, said = np.divmod(np.repeat(np.arange(9), counts.ravel()), 3)
    expected = oracle.f1_score(truth, said, labels=[0, 1], average="macro")
    assert metrics.count_metrics(counts, Averaging(3, 2))["f1"] == pytest.approx(expected)


def test_wilson_matches_a_worked_example():
    assert wilson(8 / 10, 10) == pytest.approx((0.4902, 0.9433), abs=1e-4)


def test_copies_of_a_row_do_not_narrow_an_interval():
    labels = (RANDOM.random(400) < 0.2).astype(int)
    shares = np.clip(0.3 * labels + 0.6 * RANDOM.random(400), 0, 1)

    def widths(copies):
        rows = np.repeat(np.arange(400), copies)
        scores = Scorer(labels[rows], rows, Averaging(2, 1)).score(
            np.c_[1 - shares, shares][rows], (shares > 0.5)[rows].astype(int)
        )
        return [
            scores.overall[metric].high - scores.overall[metric].low for metric in ("recall", "f1", "roc_auc")
        ]

    assert widths(10) == pytest.approx(widths(1), rel=0.15)


def scored_at_one_half(shares):
    return Predictions(np.c_[1 - shares, shares], (shares > 0.5).astype(int))


@pytest.mark.parametrize(
    "goal", [Goal(), Goal("cost", miss_cost=20), Goal("cost", miss_cost_column="amount")]
)
@pytest.mark.parametrize(("more_caught", "effect"), [(4, "unclear"), (5, "unclear"), (7, "helped")])
def test_a_few_rows_that_fall_one_way_are_no_verdict(goal, more_caught, effect):
    """A coin falls the same way five times in a row once in 16 tries."""
    labels = np.repeat([1, 0], [20, 180])
    scorer = Scorer(
        labels, np.arange(200), Averaging(2, 1), amounts=np.full(200, 9.9) if goal.amount_column else None
    )
    before, after = (scored_at_one_half(1.0 * (np.arange(200) < caught)) for caught in (8, 8 + more_caught))
    difference = Difference.between(before, after, scorer, goal)
    assert difference.effect == effect
    assert (difference.gain.low > 0) == (effect == "helped")


def test_equally_good_models_are_told_apart_no_more_often_than_the_interval_allows():
    random, labels = np.random.default_rng(1), np.repeat([1, 0], [10, 300])
    scorer, verdicts = Scorer(labels, np.arange(310), Averaging(2, 1)), []
    for _ in range(300):
        log_odds = random.normal(2 * labels - 1.7) + random.normal(0, 0.5, (2, 310))
        one, other = map(scored_at_one_half, expit(log_odds))
        verdicts.append(Difference.between(one, other, scorer, Goal("cost", miss_cost=20)).effect)
    assert verdicts.count("unclear") >= 0.95 * len(verdicts)


def test_the_test_rows_are_an_exact_stratified_share():
    run = balanced(mixed(a=1000, b=205, c=13, d=1))
    assert run.dataset.classes.count(run.plan.split.test).tolist() == [200, 41, 3, 0]


NOISE = numeric(distance=0, no=2700, yes=300)


@pytest.mark.parametrize("name", STRATEGIES)
def test_random_labels_score_like_guessing(name):
    found = evaluated(NOISE, strategy=name, model="tree").scored
    assert found.scores["balanced"].overall["roc_auc"].value == pytest.approx(0.5, abs=0.12)


@pytest.mark.parametrize("test_share", [20, 0])
@pytest.mark.parametrize("sort", ["oversampled", "oversampled categories", "several rows a customer"])
def test_repeats_do_not_leak(sort, test_share):
    base = numeric(distance=0, no=1300, yes=200)
    if sort == "several rows a customer":
        frame = base.assign(customer_id=range(1500)).iloc[np.repeat(range(1500), 4)]
        frame = frame.assign(x0=frame.x0 + RANDOM.normal(0, 0.01, 6000))
    else:
        base = (
            base
            if sort == "oversampled"
            else base.assign(**{f"x{n}": RANDOM.choice(list("abcdef"), 1500) for n in range(4)})
        )
        frame = pd.concat([base, *[base[base["class"] == "yes"]] * 4])
    found = evaluated(frame, model="boosting", test_share=test_share).scored
    assert found.scores["balanced"].overall["roc_auc"].value == pytest.approx(0.5, abs=0.13)


def test_rows_equal_by_chance_or_in_a_huge_block_are_split_one_by_one():
    few = pd.DataFrame(
        {"a": RANDOM.integers(0, 3, 1000), "b": RANDOM.integers(0, 2, 1000), "class": NOISE["class"][:1000]}
    )
    block = numeric()
    block.iloc[:400, :4] = 0.0
    for frame in (few, block):
        split = split_of(frame)
        assert len(split.test) == 200
        assert "row by row" in " ".join(split.notes)


def test_groups_and_latest_rows():
    frame = mixed().assign(site=RANDOM.choice(list("abcdefghijkl"), 500))
    grouped, latest = split_of(frame, group_by="site"), split_of(frame, test_latest="joined")
    assert len(grouped.test)
    assert not set(frame.site[grouped.test]) & set(frame.site[grouped.training])
    assert frame.joined[latest.training].max() < frame.joined[latest.test].min()
    assert len(latest.test) == pytest.approx(100, abs=3)


def test_changing_the_test_rows_changes_nothing_that_was_learned():
    frame = mixed(no=900, yes=100)
    first = evaluated(frame)
    test = first.plan.split.test
    frame.loc[test, "amount"] = RANDOM.uniform(-1e5, 1e5, len(test)).round(2)
    frame.loc[test, "plan"] = "a new plan"
    second = evaluated(frame)
    assert rows_of(first).equals(rows_of(second))
    for arm in ("original", "balanced"):
        one, two = getattr(first.scored, arm), getattr(second.scored, arm)
        assert one.model.rule.threshold == two.model.rule.threshold
        np.testing.assert_array_equal(one.model.member_weights, two.model.member_weights)
        np.testing.assert_array_equal(one.out_of_fold, two.out_of_fold)
    assert first.scored.importance == second.scored.importance


def test_few_rare_rows_mean_cross_validation_and_fewer_mean_no_scores():
    few, fewer = evaluated(mixed(no=200, yes=15), model="logistic"), evaluated(mixed(no=200, yes=4))
    assert "repeated cross-validation" in verdict_on(few).text
    assert few.scored.scores["balanced"].confusion.sum() == 172
    assert "Collect more real cases" in verdict_on(fewer).text
    assert fewer.after.tolist() == [160, 160]
    assert build_report(fewer).sections


def test_a_gain_at_one_half_alone_is_a_threshold_effect():
    verdict = verdict_on(evaluated(NOISE, model="logistic"))
    assert verdict.effect == "unclear"
    assert "threshold effect" in verdict.text


def hidden_in_a_difference(seed, rows):
    """The class shows in the small gap between two columns. A few rare rows cannot overcome the penalty that
    keeps logistic regression from using it, and many can.
    """
    random = np.random.default_rng(seed)
    is_case, level = random.random(rows) < 0.02, random.standard_normal(rows)
    gap = 0.004 * (random.standard_normal(rows) + 4 * is_case)
    noise = {f"noise{number}": random.standard_normal(rows) for number in range(4)}
    return pd.DataFrame({"x0": level, "x1": level + gap, **noise, "class": np.where(is_case, "yes", "no")})


def overlapping(seed, rows):
    return numeric(seed, distance=1.5, no=rows * 19 // 20, yes=rows // 20)


@pytest.mark.parametrize(
    ("table", "strategy", "model", "effect", "sign"),
    [
        (hidden_in_a_difference, "smote", "logistic", "helped", 1),
        (overlapping, "nearmiss-1", "boosting", "hurt", -1),
    ],
)
def test_a_real_gain_is_called_help_and_a_real_loss_harm(table, strategy, model, effect, sign):
    run = evaluated(table(0, 10_000), strategy=strategy, model=model)
    verdict = verdict_on(run)
    assert verdict.effect == effect
    assert f"{'helps' if sign > 0 else 'hurts'} here in EvenSheet" in verdict.lead[-1].text

    fresh, _ = opened(table(1, 20_000))
    rows = fresh.rows(fresh.classes.rows)
    before, after = (
        oracle.f1_score(rows.labels, fit.model.rule.predict(fit.model.probabilities(rows, Progress())))
        for fit in (run.scored.original, run.scored.balanced)
    )
    assert sign * (after - before) > 0.05


@pytest.mark.parametrize(
    ("strategy", "model"),
    [
        *(("smote", model) for model in MODELS),
        ("nearmiss-1", "logistic"),
        ("nearmiss-3", "boosting"),
        ("instance-hardness", "tree"),
        ("class-weights", "logistic"),
    ],
)
def test_corrected_probabilities_average_to_the_real_share(strategy, model):
    found = evaluated(numeric(no=2300, yes=200), strategy=strategy, model=model, test_share=50).scored
    assert found.predictions["balanced_tuned"].probabilities[:, 1].mean() == pytest.approx(0.08, rel=0.2)


@pytest.mark.parametrize(
    ("model", "bagging"),
    [
        *((model, Bagging()) for model in MODELS),
        ("balanced-bagging", Bagging("linear", "over", True, True)),
        ("balanced-bagging", Bagging("neural")),
    ],
)
def test_every_model_learns_and_takes_class_weights(model, bagging):
    run = balanced(
        numeric(no=400, yes=100), bagging=bagging, strategy="class-weights", counts={"yes": 800}, test_share=0
    )
    training = run.plan.training_set()
    pipelines = [
        fit_pipeline(model, training, resampled, run.recipe, Progress())
        for resampled in (None, run.resampled)
    ]
    unseen = opened(numeric(seed=1, no=400, yes=100))[0].rows(np.arange(500))
    plain, weighted = (
        member_log_probabilities([pipeline], unseen, Progress())[:, :, 1] for pipeline in pipelines
    )
    for of_member, of_weighted_member in zip(plain, weighted, strict=True):
        assert oracle.roc_auc_score(unseen.labels, of_member) > 0.7
        assert not np.allclose(of_member, of_weighted_member)


@pytest.mark.parametrize(
    "goal",
    [
        Goal(),
        Goal("kappa"),
        Goal("balanced_accuracy"),
        Goal("recall", 0.6),
        Goal("precision", 0.9),
        Goal("cost", miss_cost=9),
    ],
)
def test_the_tuned_threshold_is_the_best_one(goal):
    shares = (RANDOM.random(1000) ** 3).round(2)
    labels = (RANDOM.random(1000) < shares).astype(int)
    averaging, probabilities = Averaging(2, 1), np.c_[1 - shares, shares]
    rule = tune(probabilities, labels, goal, averaging, exact=True)

    def score(threshold):
        return metrics.goal_score(
            metrics.confusion(labels, replace(rule, threshold=threshold).predict(probabilities), 2),
            goal,
            averaging,
            True,
        )

    assert score(rule.threshold) == max(map(score, np.arange(0, 1.01, 0.005)))
    assert score(tune(probabilities, labels, goal, averaging).threshold) == pytest.approx(
        score(rule.threshold), rel=0.15
    )


def test_a_chosen_threshold_is_scored_on_the_test_rows():
    run = evaluated(numeric(), model="logistic")
    assert (
        jobs.with_rule(run, DecisionRule(run.scored.rule.averaging, threshold=0.0))
        .scored.scores["balanced_tuned"]
        .overall["recall"]
        .value
        == 1
    )
