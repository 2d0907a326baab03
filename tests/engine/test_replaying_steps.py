"""Steps from a saved recipe, on next month's file and on rows that are scored."""

import json
from pathlib import Path

import pandas as pd
import pytest

from engine import jobs
from engine.prepare.conditions import parse_condition
from engine.progress import Progress
from engine.recipe import Recipe
from engine.steps import Filter, LookUp, Recode, RemoveDuplicates, TargetFromShare
from tests.tables import mixed, texts

ROWS_ONLY = ["--strategy", "none", "--test-share", 0, "--no-report"]


def test_a_recipe_replays_and_an_option_overrules_its_target(cli, folder):
    mixed().to_csv("may.csv", index=False)
    june = mixed(1)
    june.to_csv("june.csv", index=False)
    steps = ["--correct", "2: plan = gold", "--where", "flag = 1", "--target-rule", "amount > 300"]
    cli("balance", "may.csv", *steps, "--target", "large", *ROWS_ONLY, "-o", "out.csv")
    recipe = ["--recipe", "out.recipe.json"]

    answer = cli("inspect", "june.csv", *recipe)
    assert answer["target"] == "large"
    assert answer["classes"]["yes"] == ((june.flag == 1) & (june.amount > 300)).sum()
    assert any("was not made" in note for note in answer["notes"])
    answer = cli("inspect", "june.csv", *recipe, "--target-share", "top 10% of amount")
    assert answer["target"] == "Top 10% of amount"
    june.drop(columns="flag").to_csv("june.csv", index=False)
    assert "Step 2 (filter) cannot be applied" in cli("inspect", "june.csv", *recipe, status=2)


@pytest.mark.parametrize(
    ("steps", "message"),
    [
        ([{"step": "target-from-share", "name": "t", "column": "age", "percent": 1e300}], "below 100"),
        ([{"step": "remove-duplicates"}] * 5000, "5,000 steps"),
        ([{"step": "run", "code": "1"}], "damaged"),
        ([{"step": "filter", "keep": {"column": "age", "comparison": "<"}}], "exactly one value"),
        (
            [{"step": "correct-cell", "column": "age", "value": "", "row_number": 2, "row_fingerprint": ""}],
            "no fingerprint",
        ),
    ],
)
def test_absurd_steps_are_refused(cli, folder, steps, message):
    mixed().to_csv("in.csv", index=False)
    Path("r.json").write_text(json.dumps({"format": 1, "steps": steps}))
    assert message in cli("inspect", "in.csv", "--recipe", "r.json", status=2)


def to_score(new, *steps, training=Path("train.csv"), target="class"):
    mixed().to_csv("train.csv", index=False)
    new.to_csv("new.csv", index=False)
    dataset, recipe = jobs.open_dataset(training, Recipe(target=target, steps=steps), Progress())
    return jobs.open_for_scoring(Path("new.csv"), dataset, recipe, Progress())


def test_scored_rows_are_recoded_and_filtered_rows_are_counted(folder):
    new = mixed(1).drop(columns="class")
    steps = (
        Recode("plan", {"pro": "plus"}),
        Recode("class", {"yes": "y"}),
        Filter(parse_condition("flag = 1")),
    )
    scored = to_score(new, *steps)
    assert texts(scored.table)["plan"] == new.plan[new.flag == 1].replace("pro", "plus").tolist()
    assert any("Not scored" in note and f"{(new.flag == 0).sum()} rows" in note for note in scored.notes)


@pytest.mark.parametrize(
    ("step", "change"),
    [
        (
            Filter(parse_condition("class is not blank")),
            lambda new: new.assign(**{"class": ["no", *[""] * 499]}),
        ),
        (Filter(parse_condition("customer_id != C00001")), lambda new: new.drop(columns="customer_id")),
        (Filter(parse_condition("joined < 2022-01-01")), lambda new: new.assign(joined="2024-01-01")),
        (RemoveDuplicates(), lambda new: new.drop(columns="customer_id").iloc[[0] * 500]),
    ],
)
def test_steps_that_make_no_sense_for_scored_rows_remove_none(folder, step, change):
    scored = to_score(change(mixed(1)), step)
    assert len(scored.table) == 500
    assert any("skip step 1" in note for note in scored.notes)


def test_scored_rows_are_looked_up_in_the_training_workbook_and_get_no_target(folder):
    fees = pd.DataFrame({"plan": ["basic", "plus", "pro"], "fee": [0, 5, 9]})
    with pd.ExcelWriter("train.xlsx") as book:
        mixed().to_excel(book, sheet_name="Data", index=False)
        fees.to_excel(book, sheet_name="Fees", index=False)
    new = mixed(1).drop(columns="amount")
    steps = LookUp("plan", sheet="Fees"), TargetFromShare("large", "amount", 10)
    table = to_score(new, *steps, training=Path("train.xlsx"), target="large").table
    assert texts(table)["fee"] == new.plan.map({"basic": "0", "plus": "5", "pro": "9", "": ""}).tolist()
    assert table.find("large") is None
