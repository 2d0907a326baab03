"""The verdict cannot mislead: doubts come first, baselines are beaten, and the numbers add up."""

import json
from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from engine import jobs
from engine.evaluation.intervals import Estimate
from engine.evaluation.leaderboard import Candidate, Entry, Leaderboard
from engine.models.metrics import whole_counts
from engine.progress import Progress
from engine.recipe import Goal
from engine.report.blocks import Bars, Text
from engine.report.evidence import lead_tables
from engine.report.other_tool import other_tool_table
from engine.report.recommendation import recommendation
from engine.report.tables import leaderboard_table, outcomes_table
from engine.report.verdict import page_one, verdict_on
from tests.tables import evaluated, numeric, opened

HONEST = numeric(distance=1.2, no=800, yes=200)
RARE = (HONEST["class"] == "yes").to_numpy()
RANDOM = np.random.default_rng(5)
NOISE = numeric(distance=0, no=800, yes=200)
BILLED = RANDOM.gamma(9, 100, 1000).round()
# Neither column tells anything alone, but their difference is the class.
JOINT_LEAK = NOISE.assign(billed=BILLED, paid=BILLED - np.where(NOISE["class"] == "yes", 40, 0))
SUSPICIOUS = HONEST.assign(hint=RANDOM.standard_normal(1000) + 2.4 * RARE)
DEAR_MISSES = Goal("cost", miss_cost=60_000, alarm_cost=20)
WEAK = numeric(distance=0.5, no=800, yes=200)


@cache
def honest_run():
    return jobs.try_usual_models(evaluated(HONEST, model="logistic"), Progress())


def compared(frame, **settings):
    dataset, recipe = opened(frame, **settings)
    leaderboard = jobs.compare(dataset, recipe, "quick", True, Progress())
    run = jobs.run_candidate(dataset, recipe, leaderboard.recommended.candidate, leaderboard, Progress())
    return leaderboard, run, recommendation(leaderboard, recipe.goal, run)


def test_noise_leads_with_that_and_claims_no_catch():
    run = evaluated(NOISE)
    verdict = verdict_on(run)
    assert run.scored.signal == "none"
    assert verdict.text.startswith("These columns predict nothing")
    assert "caught" not in verdict.text
    assert verdict.sentences[-1].startswith("What to do: do not act")


def test_columns_that_leak_together_are_named_first():
    run = evaluated(JOINT_LEAK)
    headline = verdict_on(run).lead[0].text
    assert run.scored.signal == "too-good"
    assert "too good to be true" in headline
    assert [name for name in JOINT_LEAK if f"“{name}”" in headline] == ["billed", "paid"]


@pytest.mark.parametrize("test_share", [20, 0])
def test_scores_are_given_without_the_suspicious_columns_too(test_share):
    run = evaluated(SUSPICIOUS, model="logistic", test_share=test_share)
    without = evaluated(HONEST, model="logistic", test_share=test_share)
    assert run.scored.without_suspects.score == pytest.approx(without.scored.tuned.original)
    assert run.scored.without_suspects.score < run.scored.tuned.original - 0.05
    assert "Without “hint”" in verdict_on(run).warnings[0]
    assert "“hint”" in verdict_on(run).next_step

    no_worse = replace(run.scored.without_suspects, score=run.scored.tuned.original)
    cleared = verdict_on(replace(run, evaluation=replace(run.scored, without_suspects=no_worse)))
    assert "the scores do not rest on “hint”" in cleared.warnings[0]
    assert "“hint”" not in cleared.next_step


def test_the_folds_stay_the_same_when_a_suspicious_column_is_what_makes_a_table_wide():
    frame = numeric(width=100, distance=0, no=160, yes=40)
    frame["hint"] = np.random.default_rng(0).standard_normal(200) + 2.4 * (frame["class"] == "yes")
    scored = evaluated(frame, model="naive-bayes", strategy="none", test_share=0).scored
    assert scored.without_suspects.confusion.sum(axis=1).tolist() == [160, 40]


def test_flagging_every_row_is_a_result_and_can_win():
    run = evaluated(WEAK, model="logistic", goal=DEAR_MISSES)
    verdict = verdict_on(run)
    assert run.scored.signal == "some"
    assert run.scored.scores["always_rare"].confusion.tolist() == [[0, 160], [0, 40]]
    assert verdict.text.startswith("No model clearly beats flagging every row, which costs 16.00 a row.")
    assert "check every row" in verdict.next_step


def test_flagging_no_row_can_win():
    run = evaluated(WEAK, model="logistic", goal=Goal("cost", miss_cost=1, alarm_cost=500))
    assert verdict_on(run).text.startswith("No model clearly beats flagging no row")


def test_a_search_recommends_no_model_that_a_baseline_beats():
    leaderboard, run, sentences = compared(WEAK, model="tree", goal=DEAR_MISSES)
    assert sentences[0].startswith("No model clearly beats flagging every row")
    assert (run.recipe.threshold, run.scored.tuned.balanced) == (0, pytest.approx(-16))
    titles = [row[0] for row in leaderboard_table(leaderboard, DEAR_MISSES).rows]
    assert titles[0] == "No model: flagging every row"
    assert "No model: flagging no row" in titles


@pytest.mark.parametrize(
    ("frame", "signal", "opening"),
    [(NOISE, "none", "These columns predict nothing"), (JOINT_LEAK, "too-good", "The scores are too good")],
    ids=["noise", "leak"],
)
def test_compare_and_score_have_the_same_doubts(cli, folder, frame, signal, opening):
    frame.to_csv("train.csv", index=False)
    frame.head(20).to_csv("new.csv", index=False)
    common = ["--target", "class"]
    compared = cli("compare", "train.csv", *common, "--effort", "quick")
    assert (compared["signal"], compared["verdict"][: len(opening)]) == (signal, opening)
    scored = cli("score", "new.csv", "--train", "train.csv", *common, "-o", "scored.csv")
    assert (scored["signal"], scored["notes"][0][: len(opening)]) == (signal, opening)
    assert ("“paid”" in json.dumps([compared["verdict"], scored["notes"]], ensure_ascii=False)) == (
        signal == "too-good"
    )


def test_page_one_stands_alone_and_names_no_metric():
    run = honest_run()
    page = page_one(run)
    text = " ".join(block.text for block in page.blocks if isinstance(block, Text))
    (_, false_alarms), (missed, caught) = run.scored.scores["balanced_tuned"].confusion
    assert page.ends_page
    assert [type(block) for block in page.blocks[:3]] == [Text, Text, Bars]
    assert not any(metric in text for metric in ("F1", "AUC", "recall", "precision"))
    assert "200 of the 1,000 rows: 20.0%" in text
    assert f"flags, {100 * caught / (caught + false_alarms):.0f} would be real cases" in text
    assert f"catch {caught / (caught + missed):.0%} of all" in text
    assert "What to do:" in text


def test_every_verdict_ends_with_what_to_do():
    unscored = evaluated(numeric(no=50, yes=4))
    for run in (honest_run(), unscored, evaluated(HONEST, model="logistic", strategy="none")):
        assert verdict_on(run).sentences[-1].startswith("What to do: ")


def test_several_classes_get_a_line_each_that_adds_up():
    run = evaluated(numeric(a=500, b=100, c=60), model="logistic")
    by_class, _, means = lead_tables(run, run.scored)
    assert [row[0] for row in by_class.rows] == list(run.dataset.classes.names)
    for _, rows, caught, missed, _, recall, *_ in by_class.rows:
        assert caught.value + missed.value == rows.value
        assert recall.value == pytest.approx(caught.value / rows.value)
    assert "Caught" not in means.header
    assert "a blind guess would get 15 right at best" in verdict_on(run).text


@pytest.mark.parametrize(("positive", "label", "rows"), [("b", 1, 100), ("c", 2, 60)])
def test_page_one_names_the_classes_that_it_counts_and_the_one_of_interest(positive, label, rows):
    run = evaluated(numeric(a=500, b=100, c=60), model="logistic", positive=positive)
    text = " ".join(verdict_on(run).summary).replace("class = ", "")
    caught = run.scored.scores["balanced_tuned"].confusion[label, label]
    assert "all classes but “a”, counted together: “b” and “c”. They are 160 of the 660 rows" in text
    assert (
        f"interest, “{positive}”, has {rows} rows. Scoring here finds {caught:.0f} of the {rows // 5} "
        in text
    )


@pytest.mark.parametrize("seed", range(4))
def test_repeated_cross_validation_accounts_for_every_case(seed):
    run = evaluated(numeric(seed, no=200, yes=23), model="logistic", test_share=0)
    assert run.scored.scorer.repeats == 2
    for _, caught, missed, *_ in outcomes_table(run, run.scored).texts():
        assert int(caught) + int(missed) == 23


def test_whole_counts_keep_each_class_total():
    assert whole_counts(np.array([[1.5, 1.5, 0], [0.5, 2, 0.5], [0, 0, 4]])).sum(axis=1).tolist() == [3, 3, 4]


def test_identical_results_are_called_identical():
    run = honest_run()
    counts = run.dataset.classes.named(run.plan.before)
    unchanged = jobs.evaluate(
        jobs.balance(jobs.plan_run(run.dataset, replace(run.recipe, counts=counts)), Progress()), Progress()
    )
    unchanged = jobs.try_usual_models(unchanged, Progress())
    text = verdict_on(unchanged).text
    assert "the results are identical" in text
    assert "+0.000" not in text
    assert other_tool_table(unchanged.usual_models, run.recipe.goal).rows[0][-1] == "identical"


def test_a_dropped_candidate_with_a_higher_score_is_marked_as_not_comparable():
    best = Entry(Candidate("none", None, "tree"), Estimate(0.4, 0.3, 0.5), folds=5, complete=True)
    dropped = Entry(Candidate("smote", 1.0, "tree"), Estimate(0.6, 0.2, 0.9), folds=1, complete=False)
    leaderboard = Leaderboard((best, dropped), threshold_movable=True, rows=100, finished=True)
    standings = [row[2] for row in leaderboard_table(leaderboard, Goal()).rows]
    assert standings == ["Recommended", "Not comparable: 1 fold"]
