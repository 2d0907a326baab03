"""Amounts, costly checks and a capacity reach the flags, the scores and the words."""

import shutil
import subprocess
from dataclasses import replace
from functools import cache

import numpy as np
import openpyxl
import pytest

from engine import jobs
from engine.errors import UserError
from engine.evaluation.promise import promise_of
from engine.models.metrics import Averaging
from engine.models.money import expected_saving
from engine.models.threshold import tune
from engine.progress import Progress
from engine.recipe import Goal
from engine.report.tables import outcomes_table
from engine.report.verdict import verdict_on
from engine.scoring.scores import training_amount
from tests.tables import evaluated, numeric

AMOUNTS = np.random.default_rng(1).lognormal(6, 1.2, 1000).round(2)
AMOUNTS[:3] = np.nan, np.nan, -50
CLAIMS = numeric(distance=1.0, no=800, yes=200).assign(amount=AMOUNTS)
BY_AMOUNT = Goal("cost", alarm_cost=5, miss_cost_column="amount", check_cost=60, saved_share=0.7)
OPTIONS = ("--miss-cost-column", "amount", "--check-cost", "60", "--saved-share", "0.7")


@cache
def run_by_amount():
    return evaluated(CLAIMS, model="logistic", goal=BY_AMOUNT, roles={"amount": "ignored"})


def test_costs_and_baselines_sum_the_real_amounts():
    run = run_by_amount()
    scored, split = run.scored, run.plan.split
    if_blank = np.nanmean(AMOUNTS[split.training].clip(0))
    amounts = np.nan_to_num(AMOUNTS.clip(0), nan=if_blank)[split.test]
    is_case = scored.labels == 1

    def cost(flagged):
        lost = is_case * amounts * np.where(flagged, 0.3, 1)
        return np.mean(lost + flagged * np.where(is_case, 60, 65))

    by_model = cost(scored.predictions["balanced_tuned"].predicted == 1)
    assert -scored.tuned.balanced == pytest.approx(by_model)
    assert outcomes_table(run, scored).rows[-1][-1].value == pytest.approx(by_model)
    baselines = {each.kind: -each.score.value for each in scored.baselines}
    assert baselines == pytest.approx({"flag_all": cost(True), "flag_none": cost(False)})
    for said in ("a miss at its row's", "blank in 2 rows", "negative in 1 row"):
        assert said in verdict_on(run).text


def test_flags_go_to_the_rows_that_are_expected_to_save_money():
    random = np.random.default_rng(0)
    chance, amounts = random.beta(1, 5, 20_000), random.lognormal(6, 1.2, 20_000)
    probabilities = np.c_[1 - chance, chance]
    rule = tune(probabilities, random.binomial(1, chance), BY_AMOUNT, Averaging(2, 1), amounts=amounts)
    worth_checking = expected_saving(chance, BY_AMOUNT, amounts) > 0
    assert np.mean(rule.predict(probabilities, amounts) == worth_checking) > 0.97


def test_scoring_flags_the_test_rows_as_the_report_did():
    run = run_by_amount()
    scoring = jobs.score_rows(run, jobs.rows_of_open_file(run, "all", Progress()), Progress())
    reported = run.scored.predictions["balanced_tuned"].predicted
    assert np.array_equal(scoring.predicted[run.plan.split.test], reported)


def test_a_blank_amount_costs_the_same_when_the_model_learns_from_a_sample():
    run = run_by_amount()
    model = jobs.model_for_scoring(run, Progress())
    sampled = replace(model, training=model.training.thinned(300, seed=0))
    expected = np.nanmean(AMOUNTS[run.plan.split.training].clip(0))
    assert training_amount("amount", sampled) == pytest.approx(expected)


def test_several_classes_take_amounts_but_no_capacity():
    frame = numeric(distance=2, no=700, yes=200, maybe=100).assign(amount=AMOUNTS)
    scored = evaluated(frame, model="logistic", goal=BY_AMOUNT).scored
    assert scored.tuned.balanced > max(each.score.value for each in scored.baselines)
    with pytest.raises(UserError, match="needs two classes"):
        evaluated(frame, goal=Goal("capacity"))


def test_a_column_of_words_is_no_cost():
    with pytest.raises(UserError, match="does not hold numbers"):
        evaluated(CLAIMS.assign(amount=["low", "high"] * 500), goal=BY_AMOUNT)


def test_a_capacity_sets_the_threshold_the_score_and_the_promise():
    run = evaluated(CLAIMS, model="logistic", goal=Goal("capacity", capacity=50))
    scored = run.scored
    assert scored.rule.predict(scored.model.out_of_fold).sum() == 40
    top = np.argsort(-scored.predictions["balanced_tuned"].probabilities[:, 1])[:10]
    assert scored.tuned.balanced == pytest.approx(scored.labels[top].mean())
    assert "You can check 50 of every 1,000 rows" in verdict_on(run).text
    assert "at random would hold about 10.0" in verdict_on(run).text


@pytest.mark.parametrize("overstated", [1.0, 1.4])
def test_the_promise_holds_even_if_the_model_is_off(overstated):
    random = np.random.default_rng(0)
    held = []
    for _ in range(200):
        held_out, new = random.beta(1, 8, 600), np.sort(random.beta(1, 8, 3000))
        is_case = random.random(600) < held_out / overstated
        promise = promise_of(new[-300:], new.mean(), held_out, is_case)
        held.append(promise.low <= random.binomial(1, new[-300:] / overstated).sum() <= promise.high)
    assert 0.9 <= np.mean(held) < 1


@pytest.mark.parametrize("goal", [OPTIONS, ("--capacity", "50")])
def test_a_search_takes_the_goal(cli, folder, goal):
    CLAIMS[:400].to_csv("in.csv", index=False)
    answer = cli("compare", "in.csv", "--target", "class", "--model", "logistic", *goal)
    assert answer["recommended"]["score"] > 0


@pytest.mark.skipif(not shutil.which("soffice"), reason="needs LibreOffice")
def test_the_formulas_find_the_best_threshold_for_other_costs(cli, folder):
    CLAIMS.to_csv("in.csv", index=False)
    settings = ("--target", "class", "--model", "logistic", "--ignore", "amount", "--alarm-cost", "5")
    cli("balance", "in.csv", "-o", "out.xlsx", *settings, *OPTIONS)
    book = openpyxl.load_workbook("out.xlsx")
    book["Costs"]["B6"] = 200
    book.save("typed.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    convert = ["soffice", profile, "--headless", "--convert-to", "xlsx", "--outdir", "computed", "typed.xlsx"]
    subprocess.run(convert, check=True, capture_output=True)
    sheet = openpyxl.load_workbook("computed/typed.xlsx", data_only=True)["Costs"]
    curve = run_by_amount().scored.model.curve()
    costs = curve.costs(Goal(**vars(BY_AMOUNT) | {"alarm_cost": 200}))
    expected = [curve.thresholds[costs.argmin()], costs.min(), costs[0], costs[-1]]
    assert [sheet[cell].value for cell in ("B10", "B13", "B14", "B15")] == pytest.approx(expected)
