"""A stored step means the same number or date on every file, however that file writes them."""

from pathlib import Path

import pandas as pd
import pytest

from engine.recipe import load_recipe
from tests.tables import claims

ENGLISH = {"date_format": "%m/%d/%Y"}
GERMAN = {"sep": ";", "decimal": ",", "date_format": "%d/%m/%Y"}
CONDITIONS = [
    (GERMAN, ENGLISH, "amount < 1.200", "amount < 1200"),
    (ENGLISH, GERMAN, "amount < 1,200", "amount < 1200"),
    (ENGLISH, GERMAN, "amount > 200.125", "amount > 200.125"),
    (GERMAN, ENGLISH, "amount > 200,5", "amount > 200.5"),
    (GERMAN, ENGLISH, "filed >= 03/08/2023", "filed >= '2023-08-03'"),
]


def score(cli, *options):
    arguments = "score new.csv --train train.csv --target fraud --model logistic -o out.csv"
    cli(*arguments.split(), *options)
    return pd.read_csv("out.csv", sep=None, engine="python", dtype=str)


@pytest.mark.parametrize("options", [[], ["--stream"]])
@pytest.mark.parametrize(("trained", "scored", "typed", "meant"), CONDITIONS)
def test_a_filter_keeps_its_meaning_in_a_scored_file(cli, folder, trained, scored, typed, meant, options):
    claims(600).to_csv("train.csv", index=False, **trained)
    new = claims(200, seed=1)
    new.to_csv("new.csv", index=False, **scored)
    assert score(cli, "--where", typed, *options).age.astype(int).tolist() == new.query(meant).age.tolist()


@pytest.mark.parametrize(("first", "second", "typed", "meant"), CONDITIONS)
def test_a_filter_keeps_its_meaning_in_a_saved_recipe(cli, folder, first, second, typed, meant):
    frame = claims(600)
    frame.to_csv("jan.csv", index=False, **first)
    frame.to_csv("feb.csv", index=False, **second)
    common = ["--strategy", "none", "--test-share", "0", "--model", "logistic", "--target", "fraud"]
    cli("balance", "jan.csv", *common, "--where", typed, "--no-report", "-o", "a.csv")
    cli("balance", "feb.csv", "--recipe", "a.recipe.json", "-o", "b.csv")
    assert len(pd.read_csv("b.csv", sep=None, engine="python")) == len(frame.query(meant))


def test_recodings_and_target_rules_are_saved_in_plain_form(cli, folder):
    claims(600).drop(columns="fraud").to_csv("jan.csv", index=False, **GERMAN)
    steps = ["--recode", "amount: 9.999 = 1,125", "--target-rule", "amount > 1.200", "--target", "large"]
    cli("balance", "jan.csv", *steps, "--model", "logistic", "--no-report", "-o", "a.csv")
    recode, target = load_recipe(Path("a.recipe.json")).steps
    assert recode.replacements == {"9999": "1.1250"}
    assert target.rule.values == ("1200",)
