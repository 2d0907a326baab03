"""The model that was signed off scores, flatters no row, and lists the highest rows with reasons."""

from dataclasses import replace
from datetime import date

import numpy as np
import openpyxl
import pandas as pd
import pytest

from engine import jobs
from engine.models.reasons import explain
from engine.prepare.sources import Sources
from engine.progress import Progress
from engine.project.contents import Project
from engine.report.doubts import scoring_doubt
from engine.scoring import model as scoring_model
from engine.scoring.learned import NOT_LEARNED
from tests.tables import evaluated, mixed

CUSTOMERS = mixed(no=400, yes=100)


@pytest.fixture(scope="module")
def run():
    return evaluated(CUSTOMERS, model="random-forest")


@pytest.fixture
def project(folder, run):
    CUSTOMERS.to_csv("train.csv", index=False)
    mixed(seed=1, no=80, yes=20).drop(columns="class").to_csv("new.csv", index=False)
    save(run, folder / "p.evensheet")
    return ["--project", "p.evensheet", "--overwrite"]


def save(run, path):
    jobs.save_project(Project.of_run(run, Sources(run.dataset.table)), path, True, Progress())


def score_open_file(run, which="all", **options):
    return jobs.score_rows(run, jobs.rows_of_open_file(run, which, Progress()), Progress(), **options)


def score_frame(run, frame, folder):
    frame.to_csv(folder / "other.csv", index=False)
    new = jobs.open_for_scoring(folder / "other.csv", run.dataset, run.recipe, Progress())
    return jobs.score_rows(run, new, Progress())


def test_test_rows_keep_the_reports_scores_and_learned_rows_are_scored_out_of_fold(run):
    scoring, split = score_open_file(run), run.plan.split
    reported = run.scored.predictions["balanced_tuned"]
    np.testing.assert_allclose(scoring.probabilities[split.test], reported.probabilities)
    np.testing.assert_array_equal(scoring.predicted[split.test], reported.predicted)
    np.testing.assert_array_equal(scoring.probabilities[split.training], run.scored.model.out_of_fold)
    assert "learned from 400 of these rows" in scoring.notes[-1]


def test_learned_rows_are_recognised_in_another_file_without_identifiers_or_outcomes(run, folder):
    shuffled = CUSTOMERS.sample(frac=1, random_state=0)
    scoring = score_frame(run, shuffled.drop(columns=["customer_id", "class"]), folder)
    np.testing.assert_allclose(scoring.probabilities, score_open_file(run).probabilities[shuffled.index])


def test_rows_that_are_equal_by_chance_are_learned_only_with_the_same_identifier(folder):
    coarse = CUSTOMERS[["customer_id", "plan", "flag", "class"]]
    run = evaluated(coarse, model="logistic", strategy="none")
    assert score_frame(run, coarse[::-1], folder).n_learned == 400
    assert score_frame(run, coarse.assign(customer_id="N" + coarse.customer_id), folder).n_learned == 0


def test_rows_left_out_of_a_sample_are_scored_by_the_whole_model(run, monkeypatch):
    monkeypatch.setattr("engine.models.training_set._RARE_ROWS_WANTED", 1)
    monkeypatch.setattr("engine.evaluation.evaluate.MOST_TRAINING_ROWS", 200)
    monkeypatch.setattr(scoring_model, "MOST_TRAINING_ROWS", 200)
    sampled = evaluated(CUSTOMERS, model="logistic")
    scoring = score_open_file(sampled)
    is_learned = scoring.learned != NOT_LEARNED
    assert scoring.n_learned == 200
    np.testing.assert_array_equal(scoring.probabilities[is_learned], sampled.scored.model.out_of_fold)


def test_a_learned_rows_reasons_come_from_the_fold_that_did_not_see_it(run):
    scoring, fold_fit = score_open_file(run), run.scored.balanced.fold_fits[2]
    rows = fold_fit.fold.held_out.take(slice(3))
    fold_model = replace(scoring.model, pipelines=[fold_fit.pipeline])
    expected = explain(fold_model, rows, scoring.scored_by.training, Progress())
    np.testing.assert_allclose(jobs.explain_rows(scoring, rows.real, Progress()).pushes, expected.pushes)


@pytest.mark.parametrize("settings", [{"model": "blend"}, {"model": "random-forest", "test_share": 0}])
def test_a_reopened_project_gives_the_same_scores(folder, settings):
    run = evaluated(mixed(no=200, yes=60), **settings)
    save(run, folder / "p.evensheet")
    reopened = jobs.open_project(folder / "p.evensheet", Progress()).chosen_run
    before, after = (score_frame(each, mixed(seed=1), folder) for each in (run, reopened))
    np.testing.assert_allclose(after.probabilities, before.probabilities, atol=1e-9)
    assert after.model.rule.threshold == run.scored.rule.threshold
    assert not after.scored_by.mismatch


def test_a_project_whose_model_comes_out_differently_says_so(run):
    summary = replace(run.scored.model, out_of_fold=run.scored.model.out_of_fold[::-1])
    evaluation = replace(run.scored, model=summary, balanced=None)
    older = replace(run, evaluation=evaluation, versions=run.versions | {"scikit-learn": "0.9"})
    doubt = scoring_doubt(score_open_file(older))
    assert "not quite the model that the report describes" in doubt
    assert "scikit-learn 0.9" in doubt


def test_a_project_scores_at_its_threshold_and_training_on_all_rows_is_a_named_choice(cli, run, project):
    answer = cli("score", *project, "-o", "out.csv")
    assert (answer["model"], answer["threshold"]) == ("random-forest", run.scored.rule.threshold)
    assert (answer["as_reported"], answer["learned_rows"]) == (True, 400)
    assert list(pd.read_csv("out.csv")) == [*CUSTOMERS, "predicted", "probability no", "probability yes"]

    again = cli("score", *project, "--on-all-rows", "-o", "out.csv")
    assert (again["as_reported"], again["learned_rows"]) == (False, 500)
    assert again["threshold"] == answer["threshold"]
    assert cli("score", "new.csv", *project, "--threshold", 0, "-o", "out.csv")["predicted"]["yes"] == 100


def test_scoring_the_training_file_shows_the_honest_recall(cli, project):
    answer = cli("score", "train.csv", "--train", "train.csv", "--model", "random-forest", "-o", "out.csv")
    scored = pd.read_csv("out.csv")
    assert (scored.predicted[scored["class"] == "yes"] == "yes").mean() < 0.85
    assert answer["learned_rows"] == 500
    assert any("trained on all rows" in note for note in answer["notes"])


@pytest.mark.parametrize("option", [["--model", "logistic"], ["--where", "flag = 1"], ["--ignore", "age"]])
def test_an_option_that_would_change_a_projects_model_is_refused(cli, project, option):
    assert "used as it is" in cli("score", "new.csv", *project, *option, "-o", "out.csv", status=2)


def test_the_rows_with_no_outcome_can_be_scored(cli, folder):
    CUSTOMERS.assign(**{"class": CUSTOMERS["class"].mask(CUSTOMERS.index >= 470)}).to_csv(
        "a.csv", index=False
    )
    common = ["--train", "a.csv", "--target", "class", "--model", "logistic", "--no-outcome"]
    assert cli("score", *common, "-o", "open.csv")["learned_rows"] == 0
    cli("score", "a.csv", *common, "-o", "named.csv")
    assert list(pd.read_csv("open.csv").customer_id) == list(CUSTOMERS.customer_id[470:])
    pd.testing.assert_frame_equal(pd.read_csv("named.csv"), pd.read_csv("open.csv"))
    assert "no row to score" in cli("score", *common, "--score-where", "age > 500", "-o", "x.csv", status=2)


def test_the_top_current_customers_are_a_workbook_with_reasons_and_a_record(cli, run, project):
    cli("score", *project, "--score-where", "class = no", "-o", "all.csv")
    answer = cli("score", *project, "--score-where", "class = no", "--top", 10, "-o", "top.xlsx")
    every, top = pd.read_csv("all.csv"), pd.read_excel("top.xlsx", engine="openpyxl")
    assert len(every) == 400
    reasons = ["reason 1", "reason 2", "reason 3"]
    leading = ["rank", "customer_id", "probability yes", *reasons, "predicted"]
    assert list(top) == [*leading, *(name for name in every if name not in leading)]
    cli("score", *project, "--score-where", "class = no", "--top", 10, "-o", "top.csv")
    assert list(pd.read_csv("top.csv")) == [*every, "rank", *reasons]
    assert list(top.customer_id) == list(every.nlargest(10, "probability yes").customer_id)
    assert list(top["rank"]) == list(range(1, 11))
    assert top["reason 1"].str.match("amount is |age is |joined is |plan is |flag is ").all()

    about = openpyxl.load_workbook("top.xlsx")["About"]
    text = " | ".join(str(cell) for row in about.values for cell in row if cell)
    assert f"Threshold | {run.scored.rule.threshold:.3g}" in text
    assert f"Date | {date.today()}" in text
    assert "not causes" in text
    assert f"probably {answer['promise']['low']} to {answer['promise']['high']}" in text


def test_with_amounts_the_list_is_ranked_by_expected_saving(run):
    scoring = score_open_file(run)
    goal = replace(run.recipe.goal, miss_cost_column="amount", alarm_cost=30)
    ranked = jobs.ranked_list(scoring, 5, Progress(), goal)
    chance = scoring.probabilities[:, 1]
    savings = chance * CUSTOMERS.amount - (1 - chance) * 30
    assert list(ranked.rows) == list(savings.nlargest(5).index)
    np.testing.assert_allclose(ranked.expected_savings, savings.nlargest(5))


def test_several_classes_are_ranked_by_the_class_of_interest(cli, folder):
    mixed(a=200, b=80, c=40).to_csv("a.csv", index=False)
    options = ["--train", "a.csv", "--target", "class", "--model", "logistic", "--positive", "b"]
    assert cli("score", *options, "--top", 20, "-o", "top.csv")["threshold"] is None
    assert pd.read_csv("top.csv")["probability b"].is_monotonic_decreasing


def test_the_list_of_another_file_records_what_has_moved(cli, folder):
    mixed().to_csv("in.csv", index=False)
    new = mixed(seed=1).drop(columns="class")
    new.assign(age=new.age + 30).to_csv("older.csv", index=False)
    cli("score", "older.csv", "--train", "in.csv", "--model", "logistic", "--top", "5", "-o", "top.xlsx")
    lines = [str(cell) for row in openpyxl.load_workbook("top.xlsx")["About"].values for cell in row if cell]
    assert "“age”" in lines[lines.index("What has moved") + 1]
