"""Counts that pick their strategy, and what the ratio is called with several classes."""

import re
from pathlib import Path

import pandas as pd
import pytest

from engine import jobs
from engine.errors import UserError
from engine.progress import Progress
from engine.recipe import load_recipe
from engine.report.html import render_html
from engine.report.run_description import run_title
from tests.tables import balanced, mixed, numeric, opened

FIVE = {"a": 200, "b": 40, "c": 35, "d": 30, "e": 25}


@pytest.mark.parametrize(
    ("no", "yes", "strategy"), [(400, 100, "smote"), (100, 20, "random-under"), (100, 100, "smote-under")]
)
def test_counts_without_a_strategy_pick_one(folder, cli, no, yes, strategy):
    mixed().to_csv("in.csv", index=False)
    cli("balance", "in.csv", "-o", "out.csv", "--no-report", "--count", f"no={no}", "--count", f"yes={yes}")
    assert pd.read_csv("out.csv")["class"].value_counts().to_dict() == {"no": no, "yes": yes}
    assert load_recipe(Path("out.recipe.json")).strategy == strategy


def test_a_named_strategy_that_cannot_meet_a_count_is_refused():
    with pytest.raises(UserError, match="only adds rows"):
        balanced(mixed(), strategy="smote", counts={"no": 100})


def test_no_pair_of_numbers_describes_five_classes():
    dataset, recipe = opened(numeric(**FIVE), model="logistic")
    leaderboard = jobs.compare(dataset, recipe, "quick", True, Progress())
    candidate = leaderboard.best_rebalancing.candidate
    run = jobs.run_candidate(dataset, recipe, candidate, leaderboard, Progress())
    report = jobs.build_report(run)
    assert not re.findall(r"\b(?:50:50|60:40|70:30|80:20)\b", render_html(report, {}) + str(report.charts()))
    assert run_title(balanced(numeric(**FIVE))) == "SMOTE to equal classes"
    assert run_title(balanced(numeric(**FIVE), ratio=0.5)) == "SMOTE to a smallest class 50% of the largest"
