"""A large file's sample gives the report, the money and the promises that the whole file would."""

from pathlib import Path

import numpy as np
import openpyxl
import pytest

from engine import jobs, limits
from engine.cli.facts import score_facts
from engine.evaluation.promise import promise_for_share
from engine.evaluation.scorer import Scorer
from engine.evaluation.search import Search
from engine.evaluation.verdict import Difference, Predictions
from engine.export.cost_sheet import write_costs
from engine.models.metrics import Averaging
from engine.progress import Progress
from engine.recipe import Goal
from engine.report.html import render_html
from engine.report.verdict import verdict_on
from tests.tables import drawn, evaluated, numeric, opened

WHOLE = numeric(no=60_000, yes=1_000, distance=1.3)
KEPT = {"no": 6_000}
SETTINGS = {"model": "logistic", "strategy": "random-under", "test_share": 50}


def evaluated_sample(frame=WHOLE, kept=KEPT, **settings):
    plan = jobs.plan_run(*drawn(frame, kept, **SETTINGS | settings))
    return jobs.evaluate(jobs.balance(plan, Progress()), Progress())


@pytest.fixture(scope="module")
def whole():
    return evaluated(WHOLE, **SETTINGS)


@pytest.fixture(scope="module")
def sample():
    return evaluated_sample()


@pytest.mark.parametrize(
    "result", ["always_rare", "original", "original_tuned", "balanced", "balanced_tuned"]
)
def test_a_sample_has_the_whole_files_scores(whole, sample, result):
    expected, found = whole.scored.scores[result], sample.scored.scores[result]
    assert found.confusion.sum(axis=1) == pytest.approx([30_000, 500])
    for metric, estimate in expected.overall.items():
        assert found.overall[metric].low <= estimate.high + 1e-9, metric
        assert found.overall[metric].high >= estimate.low - 1e-9, metric
    assert found.overall["f1"].value == pytest.approx(expected.overall["f1"].value, abs=0.06)


def test_a_sample_has_the_whole_files_threshold_probabilities_and_baselines(whole, sample):
    assert sample.scored.rule.threshold == pytest.approx(whole.scored.rule.threshold, abs=0.05)
    facts = score_facts(sample, sample.scored)
    assert facts["mean_probability"]["corrected"]["yes"] == pytest.approx(1 / 61, rel=0.08)
    assert facts["stands_for"] == {"no": 10, "yes": 1}
    baselines = [[baseline.score.value for baseline in run.scored.baselines] for run in (whole, sample)]
    assert baselines[1] == pytest.approx(baselines[0])


def test_the_report_gives_the_real_shares_and_says_that_counts_are_scaled(sample):
    verdict = verdict_on(sample).text
    assert "1,000 of the 61,000 rows: 1.6%" in verdict
    assert "on 3,500 untouched test rows, with 500 real cases" in verdict
    assert verdict.count("scaled") == 1
    assert "stands for 30,500 rows" in verdict
    assert "counts as 10." in verdict
    page = render_html(jobs.build_report(sample), {})
    assert "is really 1.6% of" in page
    assert "The data were 61,000 rows" in page


def test_the_report_of_a_whole_file_speaks_of_no_scaling(whole):
    assert "scaled" not in render_html(jobs.build_report(whole), {})


def test_segments_and_directions_have_the_whole_files_rates(sample):
    (profile,) = sample.profiles.by_class

    def real_rate(conditions):
        inside = [condition.holds(WHOLE[condition.column.name].to_numpy()) for condition in conditions]
        return (WHOLE["class"] == "yes")[np.all(inside, axis=0)].mean()

    segment, direction = profile.segments[0], profile.directions[0]
    assert segment.overall_rate == pytest.approx(1 / 61)
    assert segment.rate.low < real_rate(segment.conditions) < segment.rate.high
    assert direction.rate == pytest.approx(real_rate(direction.conditions), rel=0.15)


def test_several_classes_may_each_be_thinned_by_their_own_factor():
    frame = numeric(a=40_000, b=6_000, c=400)
    settings = {"strategy": "none", "goal": Goal("balanced_accuracy")}
    sample = evaluated_sample(frame, {"a": 2_000, "b": 1_500}, **settings)
    whole = evaluated(frame, **SETTINGS | settings)
    assert sample.scored.tuned.original == pytest.approx(whole.scored.tuned.original, abs=0.03)
    means = score_facts(sample, sample.scored)["mean_probability"]["corrected"]
    assert list(means.values()) == pytest.approx(np.array([40_000, 6_000, 400]) / 46_400, rel=0.2)
    direction = sample.profiles.by_class[0].directions[0]
    inside = direction.conditions[0].holds(frame[direction.column_name].to_numpy())
    assert direction.rate == pytest.approx((frame["class"] == "c")[inside].mean(), rel=0.2)


def test_costs_and_cost_weights_are_for_the_whole_file():
    settings = {"strategy": "class-weights", "goal": Goal("cost", miss_cost=20)}
    sample, whole = evaluated_sample(**settings), evaluated(WHOLE, **SETTINGS | settings)
    assert sample.scored.tuned.balanced == pytest.approx(whole.scored.tuned.balanced, rel=0.12)
    weighted = sample.resampled.class_weights * sample.after
    assert weighted[0] / weighted[1] == pytest.approx(60_000 / (20 * 1_000))
    sheet = openpyxl.Workbook().active
    write_costs(sample.scored.model, sample.recipe.goal, sheet)
    assert [cell.value for cell in sheet[sheet.max_row][1:4]] == pytest.approx([30_500, 500, 30_000])
    assert "scaled up to the 30,500 rows" in sheet["A2"].value


def test_no_false_alarm_in_a_sample_is_no_proof_of_precision():
    labels = np.repeat([0, 1], [1_000, 100])
    probabilities = np.eye(2)[labels] * 0.8 + 0.1
    as_they_are, thinned = (
        Scorer(labels, np.arange(1_100), Averaging(2, 1, (), stands_for)).score(probabilities, labels).overall
        for stands_for in ((), (100.0, 1.0))
    )
    assert thinned["recall"] == as_they_are["recall"]
    for metric in ("precision", "pr_auc"):
        assert as_they_are[metric].low > 0.95
        assert 0.2 < thinned[metric].low < 0.4


def test_page_one_warns_when_a_few_false_alarms_stand_for_many(sample):
    warning = "may be too high"
    assert warning in verdict_on(evaluated_sample(numeric(no=30_000, yes=100, distance=2), {"no": 600})).text
    assert warning not in verdict_on(sample).text


def test_a_promise_from_a_sample_holds_for_the_real_rows():
    random, hits = np.random.default_rng(0), []
    for _ in range(60):
        held_out, new = 1 / (1 + np.exp(6 - 2 * random.standard_normal((2, 50_000))))
        is_case = random.random(50_000) < held_out
        is_drawn = is_case | (random.random(50_000) < 1 / 20)
        weights = np.where(is_case, 1.0, 20.0)[is_drawn]
        promise = promise_for_share(500, 0.01, held_out[is_drawn], is_case[is_drawn], weights)
        hits.append(promise.low <= random.binomial(1, np.sort(new)[-500:]).sum() <= promise.high)
        assert promise.high - promise.low < 250
    assert np.mean(hits) >= 0.88


def test_a_file_like_the_whole_has_not_moved_from_its_sample(folder):
    def with_kind(frame):
        return frame.assign(kind=np.where(frame.x0 > 3.3, "odd", np.where(frame.x1 > 1, "high", "low")))

    dataset, recipe = drawn(with_kind(numeric(no=40_000, yes=800, distance=2)), {"no": 1_500}, **SETTINGS)
    new = Path("new.csv")
    with_kind(numeric(seed=1, no=5_000, yes=100, distance=2)).to_csv(new, index=False)
    model = jobs.model_on_all_rows(dataset, recipe, Progress())
    scoring = jobs.score_by(model, jobs.open_for_scoring(new, dataset, recipe, Progress()), Progress())
    assert scoring.shifts == ()
    assert scoring.outcomes.scores.confusion.sum() == 5_100


def test_the_usual_models_learn_as_from_the_whole_file(whole, sample):
    of_whole, of_sample = (jobs.try_usual_models(run, Progress()).usual_models for run in (whole, sample))
    for side in ("original", "balanced"):
        expected = getattr(of_whole.by_model["logistic"], side)
        assert getattr(of_sample.by_model["logistic"], side) == pytest.approx(expected, abs=0.08)
    assert of_sample.confusions[0].sum() == pytest.approx(5 * 30_500)


def test_guided_rows_teach_the_border_of_the_real_shares():
    """In the sample's own shares, the border would lie far nearer to the common class."""
    frame, settings = numeric(no=12_000, yes=200, distance=1.5), {"strategy": "guided", "test_share": 0}
    nearest = []
    for dataset, recipe in (opened(frame, **settings), drawn(frame, {"no": 1_000}, **settings)):
        made = jobs.balance(jobs.plan_run(dataset, recipe), Progress()).resampled.made
        nearest.append(np.quantile(made.values[:2, made.labels == 1].sum(axis=0), 0.1))
    assert nearest[1] == pytest.approx(nearest[0], abs=0.4)


def test_a_large_file_is_scored_for_its_own_shares_and_capacity(cli, folder, monkeypatch):
    monkeypatch.setattr(limits, "SAMPLE_ROWS", 20_000)
    WHOLE.to_csv("large.csv", index=False)
    options = (
        "--target class --sample --model logistic --strategy smote --capacity 500 --save-project p.evensheet"
    )
    answer = cli("balance", "large.csv", "-o", "out.csv", *options.split())
    assert answer["stands_for"]["no"] > 2
    assert answer["mean_probability"]["corrected"]["yes"] == pytest.approx(1 / 61, rel=0.15)
    run = jobs.open_project(Path("p.evensheet"), Progress()).chosen_run
    assert run.recipe.goal.capacity_of == 61_000
    assert run.scored.goal_score("balanced_tuned", run.recipe.goal) == run.scored.tuned.balanced
    assert run.scored.model.curve().confusions(0).sum() == pytest.approx(0.8 * 61_000, rel=0.01)


def test_a_bolder_model_does_not_win_just_because_none_of_its_false_alarms_was_drawn():
    labels = np.repeat([0, 1], [1_000, 100])
    shy, bold = (Predictions(np.eye(2)[labels], labels * (np.arange(1_100) < end)) for end in (1_050, 1_080))

    def between(one, other, stands_for):
        scorer = Scorer(labels, np.arange(1_100), Averaging(2, 1, (), stands_for))
        return Difference.between(one, other, scorer, Goal("f1"))

    assert between(shy, bold, ()).effect == "helped"
    assert between(shy, bold, (500.0, 1.0)).effect == "unclear"
    assert between(bold, bold, (500.0, 1.0)).is_identical


def test_cross_validation_and_a_search_are_for_the_real_shares_too():
    dataset, recipe = drawn(numeric(no=12_000, yes=90), {"no": 600}, model="logistic", test_share=0)
    plan = jobs.plan_run(dataset, recipe)
    scores = jobs.judge(jobs.balance(plan, Progress()), Progress()).scored.scores["balanced_tuned"]
    assert scores.confusion.sum(axis=1) == pytest.approx([12_000, 90])
    leaderboard = Search(
        plan.training_set(), plan.recipe, "quick", True, False, Progress(), lambda _: None
    ).run()
    assert leaderboard.baselines[0].score.value == pytest.approx(2 * 90 / (12_090 + 90))
    assert leaderboard.recommended.score.value == pytest.approx(scores.overall["f1"].value, abs=0.08)
