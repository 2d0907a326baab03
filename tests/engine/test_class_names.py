"""Reports call a class by its display name, and everything that a program reads keeps the label."""

from pathlib import Path

import pandas as pd
import pytest

from engine.errors import UserError
from engine.recipe import Recipe, load_recipe
from engine.steps import Condition, TargetFromRule, TargetFromShare
from engine.table.class_names import display_names
from tests.tables import mixed, numeric, opened


@pytest.mark.parametrize(
    ("labels", "given", "names"),
    [
        (["0", "1"], {}, ("Churn = 0", "Churn = 1")),
        (["No", "YES"], {}, ("Churn = No", "Churn = YES")),
        (["B", "2.5", "stayed"], {}, ("Churn = B", "Churn = 2.5", "stayed")),
        (["'0'", "'1'"], {"1": " Left ", "0": ""}, ("Churn = '0'", "Left")),
        (["not 1", "1"], {}, ("Churn ≠ 1", "Churn = 1")),
        (["not 1", "1"], {"1": "Fraud", "2": "Fraud"}, ("not Fraud", "Fraud")),
        (["not 1", "1"], {"not 1": "Honest"}, ("Honest", "Churn = 1")),
    ],
)
def test_a_bare_label_is_shown_with_its_column_unless_it_is_named(labels, given, names):
    assert display_names("Churn", labels, given) == names


@pytest.mark.parametrize("given", [{"left": "Gone", "stayed": "gone"}, {"left": "Stayed"}])
def test_two_classes_cannot_share_a_name(given):
    with pytest.raises(UserError, match="would both be called"):
        display_names("Churn", ["stayed", "left"], given)


@pytest.mark.parametrize(
    ("step", "names"),
    [
        (TargetFromRule("age > 70", Condition("age", ">", ("70",))), ("age ≤ 70", "age > 70")),
        (TargetFromRule("plan = pro", Condition("plan", "=", ("pro",))), ("plan ≠ pro", "plan = pro")),
        (TargetFromRule("age is blank", Condition("age", "is blank")), ("age is not blank", "age is blank")),
        (TargetFromShare("Top 10% of age", "age", 10), ("Bottom 90% of age", "Top 10% of age")),
        (TargetFromRule("Old", Condition("age", ">", ("70",))), ("Old = no", "Old = yes")),
    ],
)
def test_the_classes_of_a_rule_are_called_by_what_holds_in_them(step, names):
    classes = opened(mixed(), target=None, steps=(step,))[0].classes
    assert (classes.labels, classes.names) == (("no", "yes"), names)


def test_names_go_with_their_target_and_their_class():
    assert Recipe(target="a", class_names={"1": "Fraud"}).edited(target="b").class_names == {}
    names = {"yes": "Fraud", "maybe": "Suspect"}
    _, recipe = opened(numeric(), class_names=names, seen_classes=("no", "yes", "maybe"))
    assert recipe.class_names == {"yes": "Fraud"}


def test_the_report_has_the_names_and_the_files_have_the_labels(cli, folder):
    numeric(**{"0": 200, "1": 40}).to_csv("in.csv", index=False)
    options = ["--class-name", "1 = Fraud", "--class-name", "0=Honest", "--model", "logistic"]
    answer = cli("balance", "in.csv", "-o", "out.csv", *options)
    report = Path("out.report.html").read_text(encoding="utf-8")
    assert "“Fraud”" in answer["verdict"]
    assert "Honest" in report
    assert not [bare for bare in ("“1”", "“0”", "class = ") if bare in report]
    assert set(answer["before"]) == {"0", "1"}
    assert set(pd.read_csv("out.csv")["class"]) == {0, 1}
    assert load_recipe(Path("out.recipe.json")).class_names == {"1": "Fraud", "0": "Honest"}
    cli("score", "in.csv", "--train", "in.csv", "-o", "scored.csv", *options)
    assert list(pd.read_csv("scored.csv"))[-2:] == ["probability 0", "probability 1"]


@pytest.mark.parametrize("command", ["inspect", "compare"])
def test_a_name_for_a_class_that_is_not_there_is_a_mistake(cli, folder, command):
    numeric().to_csv("in.csv", index=False)
    assert "There is no class “1”" in cli(command, "in.csv", "--class-name", "1 = Fraud", status=2)
