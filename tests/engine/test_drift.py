"""Next month's file: renamed columns and categories, other scales, shifts and outcomes."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine import jobs
from engine.errors import UserError
from engine.evaluation.intervals import Estimate
from engine.progress import Progress
from engine.recipe import Matches, Recipe, load_recipe
from engine.report.drift import against_the_report
from engine.steps import Condition, Filter, LookUp, TargetFromRule, TargetFromShare
from tests.tables import claims, numeric

RENAMED = {"severity": {"Major Damage": "Severe Damage"}}


@pytest.fixture
def score(cli, folder):
    claims(600).to_csv("train.csv", index=False)

    def run(new, *options, status=0):
        new.to_csv("new.csv", index=False)
        arguments = "score new.csv --train train.csv --target fraud --model logistic -o out.csv --overwrite"
        return cli(*arguments.split(), *options, status=status)

    return run


@pytest.fixture
def read(folder):
    def run(new, train=None, **settings):
        (claims(600) if train is None else train).to_csv("train.csv", index=False)
        new.to_csv("new.csv", index=False)
        dataset, recipe = jobs.open_dataset(
            Path("train.csv"), Recipe(**{"target": "fraud"} | settings), Progress()
        )
        return jobs.open_for_scoring(Path("new.csv"), dataset, recipe, Progress())

    return run


def probabilities():
    return pd.read_csv("out.csv")["probability yes"].tolist()


def test_the_options_that_are_suggested_restore_the_scores(score):
    new = claims(300, seed=1)
    assert score(new)["drift"] == []
    expected = probabilities()
    changed = new.replace(RENAMED).assign(amount=(new.amount * 100).round())
    changed = changed.rename(columns={"severity": "Harm", "age": "Age (years)"})

    refusal = score(changed, status=2)
    assert '--match "Harm = severity"' in refusal
    assert '--match "Age (years) = age"' in refusal
    options = ["--match", "Harm = severity", "--match", "Age (years) = age"]
    assert '--rescale "amount = 0.01"' in score(changed, *options, status=2)

    options += ["--rescale", "amount = 0.01"]
    worst = score(changed, *options)["drift"][0]
    rows = (changed.Harm == "Severe Damage").sum()
    assert worst["column"] == "severity"
    assert f"“Severe Damage” ({rows} rows)" in worst["sentence"]
    assert '--match-category "severity: Severe Damage = Major Damage"' in worst["sentence"]

    assert (
        score(changed, *options, "--match-category", "severity: Severe Damage = Major Damage")["drift"] == []
    )
    assert probabilities() == pytest.approx(expected)


def test_matches_come_before_the_steps_and_survive_in_a_recipe(read):
    matches = Matches({"Harm": "severity"}, {"severity": {"Severe Damage": "Major Damage"}})
    Path("r.json").write_bytes(Recipe(matches=matches).to_json())
    new = claims(100, seed=1)
    steps = (Filter(Condition("severity", "!=", ("Major Damage",))),)
    changed = new.replace(RENAMED).rename(columns={"severity": "Harm"})
    rows = read(changed, steps=steps, matches=load_recipe(Path("r.json")).matches)
    assert len(rows.table) == (new.severity != "Major Damage").sum()


@pytest.mark.parametrize("rows", [1, 200])
def test_percentages_without_their_sign_stop_the_scoring(read, rows):
    train = claims(600).assign(age=lambda frame: frame.age.map("{}%".format))
    with pytest.raises(UserError, match=r"“age” seems to be on another scale.*age = 0\.01"):
        read(claims(rows, seed=1), train)


def test_a_change_of_scale_is_scored_as_it_is_on_request_and_listed(read):
    new = claims(200, seed=1).assign(amount=lambda frame: frame.amount * 100)
    assert [shift.column for shift in read(new, matches=Matches(scales={"amount": 1})).shifts] == ["amount"]


@pytest.mark.parametrize(
    ("name", "factor", "n_rows"), [("amount", 0.01, 200), ("amount", 0.01, 20), ("age", 2.2, 200)]
)
def test_a_stored_factor_converts_a_file_that_needs_it_and_no_other(read, name, factor, n_rows):
    train, new = claims(600), claims(n_rows, seed=1)
    train.loc[0, "amount"] = 0.5  # One small claim, so that a hundredth of the others is still in range.
    matches, expected = Matches(scales={name: factor}), read(new, train).rows.matrix()
    assert np.array_equal(read(new, train, matches=matches).rows.matrix(), expected)
    in_other_units = new.assign(**{name: new[name] / factor})
    assert read(in_other_units, train, matches=matches).rows.matrix() == pytest.approx(expected)


@pytest.mark.parametrize("rows", [1, 5, 40])
def test_honestly_large_values_and_later_dates_do_not_stop_it(read, rows):
    new = claims(3000, seed=1).nlargest(rows, "amount")
    new["filed"] += pd.Timedelta(days=4000)
    assert {shift.column for shift in read(new).shifts} <= {"amount"}


@pytest.mark.parametrize("options", [[], ["--stream"]])
def test_later_dates_are_a_shift_only_if_the_model_goes_by_them(score, options):
    same_year = claims(300, seed=1)
    later = same_year.assign(filed=same_year.filed + pd.Timedelta(days=400))
    assert score(later, *options)["drift"] == []

    train = claims(600)
    train.loc[train.filed > "2023-11-01", "fraud"] = "yes"
    train.to_csv("train.csv", index=False)
    assert score(same_year, *options)["drift"] == []
    last = score(later, *options)["drift"][-1]
    assert last["column"] == "filed"
    assert "outside the training dates" in last["sentence"]
    assert "in 100" in last["sentence"]


def test_shifts_are_listed_worst_first_with_that_of_the_scores(score):
    new = claims(400, seed=1).assign(severity="Major Damage")
    new["age"] += 12
    new.loc[:59, "amount"] = None
    columns = [shift["column"] for shift in score(new)["drift"]]
    assert "probability yes" in columns
    columns.remove("probability yes")
    assert columns == ["severity", "age", "amount"]


def test_outcomes_are_scored_where_they_are_known(score):
    new = claims(300, seed=1)
    new.loc[:49, "fraud"] = None
    metrics = score(new)["metrics"]
    scored = pd.read_csv("out.csv")[50:]
    predicted = scored.filter(like="predicted").iloc[:, 0]
    assert metrics["confusion"] == pd.crosstab(scored.fraud, predicted).to_numpy().tolist()
    assert "metrics" not in score(new.assign(fraud=None))


@pytest.mark.parametrize(
    ("now", "said"),
    [
        (Estimate(0.45, 0.3, 0.6), "No score is below"),
        (Estimate(0.23, 0.12, 0.38), "could be chance: Precision"),
        (Estimate(0.23, 0.2, 0.26), "clearly worse"),
    ],
)
def test_a_score_that_has_halved_is_never_good_news(now, said):
    assert said in against_the_report({"precision": now}, {"precision": Estimate(0.48, 0.34, 0.62)}).text


def test_the_wrong_file_is_called_that_and_not_a_failed_step(read, folder):
    pd.DataFrame({"severity": claims(50).severity.unique(), "grade": [1, 2, 3]}).to_csv(
        "grades.csv", index=False
    )
    steps = (LookUp("severity", str(folder / "grades.csv")),)
    with pytest.raises(UserError, match="Check that it is the right file"):
        read(numeric().drop(columns="class"), steps=steps)


@pytest.mark.parametrize(("label", "defined"), [("no", "specificity"), ("yes", "recall")])
def test_one_class_gives_only_the_metrics_that_it_can(score, label, defined):
    metrics = score(claims(200, seed=1).query("fraud == @label"))["metrics"]
    assert metrics[defined] == metrics["accuracy"] > 0
    assert metrics["roc_auc"] is None


@pytest.mark.parametrize(
    "step", [TargetFromRule("old", Condition("age", ">=", ("70",))), TargetFromShare("old", "age", 10)]
)
def test_a_made_target_keeps_the_line_of_training(read, step):
    new = claims(3, seed=1).assign(age=[20, 30, None])
    assert read(new, target="old", steps=(step,)).outcomes.tolist() == [0, 0, -1]
    assert read(new.assign(age=[79, 78, 30]), target="old", steps=(step,)).outcomes.tolist() == [1, 1, 0]


def test_merged_classes_count_as_in_training(read):
    train = claims(600)
    train.loc[:19, "fraud"] = "suspected"
    new = claims(4, seed=1).assign(fraud=["suspected", "YES", "no", "pending"])
    rows = read(new, train, merge={"suspected": "yes"})
    assert rows.outcomes.tolist() == [1, 1, 0, -1]
    assert "“pending”" in " ".join(rows.notes)


def test_picked_rows_keep_their_outcomes_and_are_not_drift(score):
    new = claims(400, seed=1)
    answer = score(new, "--score-where", "severity = Major Damage")
    assert answer["drift"] == []
    assert np.sum(answer["metrics"]["confusion"]) == (new.severity == "Major Damage").sum()


def test_a_column_that_was_nearly_always_zero_has_no_scale_to_keep(read):
    train = claims(600).assign(refund=[900, 800, *[0] * 598])
    assert read(claims(2, seed=1).assign(refund=[9, 0]), train).shifts == ()


def test_a_matched_column_wins_over_one_that_has_the_old_name(read):
    new = claims(50, seed=1)
    rows = read(new.assign(years=new.age, age=0), matches=Matches({"years": "age"})).rows
    assert np.array_equal(rows.matrix(), read(new).rows.matrix())
