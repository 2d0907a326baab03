import json
import os
import re
import signal
import subprocess
import sys
from dataclasses import fields
from pathlib import Path

import openpyxl
import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

import main
from engine.evaluation.evaluate import RESULTS
from engine.models.metrics import METRICS
from engine.recipe import Recipe, load_recipe
from tests.tables import mixed

FORMAT_1 = Path(__file__).with_name("format-1.recipe.json")


@pytest.fixture(autouse=True)
def source(folder):
    mixed(no=700, yes=100).to_csv("in.csv", index=False)


def test_inspect(cli):
    answer = cli("inspect", "in.csv", "--target", " CLASS ")
    assert (answer["sheet"], answer["header_row"], answer["rows"], answer["target"]) == (
        None,
        1,
        800,
        "class",
    )
    assert answer["classes"] == {"no": 700, "yes": 100}
    assert [(column["kind"], column["role"]) for column in answer["columns"]][:4] == [
        ("text", "identifier"),
        ("number", "predictor"),
        ("number", "predictor"),
        ("date", "predictor"),
    ]
    assert "12.5%" in answer["advice"]


def test_balance_with_a_report(cli):
    answer = cli("balance", "in.csv", "--target", "class", "-o", "out.xlsx", "--ratio", "70:30", "--pdf")
    assert (answer["before"], answer["after"], answer["test"]) == (
        {"no": 560, "yes": 80},
        {"no": 560, "yes": 240},
        {"no": 140, "yes": 20},
    )
    assert answer["files"] == ["out.xlsx", "out.report.html", "out.report.pdf", "out.recipe.json"]
    assert all({*METRICS, "confusion"} <= set(answer["metrics"][result]) for result in RESULTS)
    assert answer["metrics"]["always_common"]["confusion"] == [[140, 0], [20, 0]]
    page = Path("out.report.html").read_text(encoding="utf-8")
    assert page.count('src="data:image/svg+xml') >= 6
    assert not re.search(r"https?:|<script", page)
    assert Path("out.report.pdf").read_bytes().startswith(b"%PDF")
    assert openpyxl.load_workbook("out.xlsx").sheetnames == [
        "Balanced",
        "Test",
        "Lineage",
        "Read me",
        "Report",
        "Chart data",
        "Costs",
    ]


def test_names_and_cells_are_never_markup_or_formulas(cli):
    hostile = "<img src=x onerror=alert(1)>"
    mixed().rename(columns={"amount": hostile}).replace({"yes": f"={hostile}"}).to_csv("bad.csv", index=False)
    cli("balance", "bad.csv", "-o", "out.xlsx", "--model", "logistic")
    assert hostile not in Path("out.report.html").read_text(encoding="utf-8")
    cells = [cell for sheet in openpyxl.load_workbook("out.xlsx") for row in sheet for cell in row]
    formulas = [cell for cell in cells if cell.data_type == "f"]
    # The only formulas are our own, which work out the costs.
    assert {cell.parent.title for cell in formulas} == {"Costs"}
    assert not any("img" in str(cell.value) for cell in formulas)


def test_a_recipe_repeats_the_job_and_options_override_it(cli):
    cli(
        "balance",
        "in.csv",
        "-o",
        "a.csv",
        "--no-report",
        "--strategy",
        "adasyn",
        "--seed",
        "5",
        "--ignore",
        "age",
    )
    cli("balance", "in.csv", "-o", "b.csv", "--no-report", "--recipe", "a.recipe.json")
    cli("balance", "in.csv", "-o", "a.csv", "--no-report", "--recipe", "a.recipe.json", "--overwrite")
    assert Path("a.csv").read_bytes() == Path("b.csv").read_bytes()
    assert (
        cli("balance", "in.csv", "-o", "c.csv", "--no-report", "--recipe", "a.recipe.json", "--ratio", "0.5")[
            "after"
        ]["yes"]
        == 280
    )


def test_a_recipe_names_what_changed_in_next_months_file(cli):
    cli("balance", "in.csv", "-o", "a.csv", "--no-report", "--ignore", "age")
    mixed(no=300, yes=50, maybe=20).drop(columns="age").assign(extra=1).to_csv("next.csv", index=False)
    notes = " ".join(
        cli("balance", "next.csv", "-o", "b.csv", "--no-report", "--recipe", "a.recipe.json")["notes"]
    )
    assert all(f"“{name}”" in notes for name in ("age", "extra", "maybe"))


def test_a_stored_recipe_of_format_1_opens_whole(cli):
    stored = json.loads(FORMAT_1.read_text(encoding="utf-8"))
    assert json.loads(load_recipe(FORMAT_1).to_json()).items() >= stored.items()
    assert set(stored) <= {field.name for field in fields(Recipe)}
    assert cli("balance", "in.csv", "-o", "a.csv", "--no-report", "--recipe", FORMAT_1)["after"] == {
        "no": 525,
        "yes": 300,
    }


@pytest.mark.parametrize(
    ("stored", "cause"),
    [
        ("{", "damaged"),
        ("[]", "not an EvenSheet recipe"),
        ('{"format": 2}', "newer"),
        ('{"format": 1, "seed": "x"}', "damaged"),
        ('{"format": 1, "goal": {"sede": 1}}', "unknown setting"),
        ('{"format": 1, "ratio": 7}', "ratio"),
    ],
)
def test_a_bad_recipe_is_explained(cli, stored, cause):
    Path("r.json").write_text(stored)
    assert cause in cli("balance", "in.csv", "-o", "out.csv", "--recipe", "r.json", status=2)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("--ratio 30:70", "larger number first"),
        ("--ratio nan", "not a usable ratio"),
        ("--ratio 1,000:1", "thousands or decimals"),
        ("--test-share 0.2", "write 20"),
        ("--ignore nope", "no column"),
        ("--count yes", "NAME=VALUE"),
        ("-o out.doc", "must end in"),
        ("-o nowhere/out.csv", "does not exist"),
        ("-o in.csv --overwrite", "never replaced"),
    ],
)
def test_a_bad_request_gets_a_sentence_and_writes_nothing(cli, folder, options, cause):
    assert cause in cli("balance", "in.csv", "-o", "out.csv", *options.split(), status=2)
    assert [path.name for path in folder.iterdir()] == ["in.csv"]


def test_compare_then_score(cli):
    answer = cli(
        "compare",
        "in.csv",
        "--effort",
        "quick",
        "--model",
        "logistic",
        "--save-recipe",
        "best.json",
        "--report",
        "best.html",
    )
    assert {"strategy", "ratio", "model", "score", "low", "high"} <= set(answer["ranking"][0])
    assert "Comparison" in Path("best.html").read_text(encoding="utf-8")
    threshold = load_recipe(Path("best.json")).threshold
    assert threshold == answer["recommended"]["threshold"]

    new = (
        mixed(seed=1, no=700, yes=100).rename(columns=str.upper).replace({"pro": "unheard of"}).iloc[:, ::-1]
    )
    new.drop(columns="CLASS").to_csv("new.csv", index=False)
    answer = cli("score", "new.csv", "--train", "in.csv", "--recipe", "best.json", "-o", "scored.csv")
    scored = pd.read_csv("scored.csv")
    assert list(scored) == [*new.columns[1:], "predicted", "probability no", "probability yes"]
    assert ((scored["probability yes"] >= threshold) == (scored.predicted == "yes")).all()
    assert scored["probability yes"].mean() == pytest.approx(0.125, rel=0.2)
    assert roc_auc_score(new.CLASS, scored["probability yes"]) > 0.7
    assert answer["predicted"] == scored.predicted.value_counts().to_dict()


def test_two_outputs_cannot_share_a_name(cli):
    assert "of their own" in cli("compare", "in.csv", "--save-recipe", "best", "--report", "./Best", status=2)


@pytest.mark.parametrize("step", ["--join in.csv --on age", "--test-file in.csv"])
def test_a_projects_model_is_given_no_further_file(cli, step):
    project = Path(__file__).with_name("format-1.evensheet")
    assert "used as it is" in cli("score", "--project", project, "-o", "out.csv", *step.split(), status=2)


def test_score_names_the_missing_columns(cli):
    mixed().drop(columns=["age", "plan"]).to_csv("new.csv", index=False)
    assert "“age” and “plan”" in cli("score", "new.csv", "--train", "in.csv", "-o", "out.csv", status=2)


def start(*arguments):
    environment = {
        name: value
        for name, value in os.environ.items()
        if name not in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM")
    }
    return subprocess.Popen(
        [sys.executable, main.__file__, *arguments],
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
    )


def test_a_report_needs_no_display():
    process = start("balance", "in.csv", "-o", "out.csv", "--model", "logistic")
    assert b"Wrote" in process.communicate()[0]
    assert process.returncode == 0
    assert "image/svg+xml" in Path("out.report.html").read_text(encoding="utf-8")


def test_an_interrupt_exits_with_130_and_writes_nothing(cli, folder, monkeypatch):
    monkeypatch.setattr("engine.export.writing.read_me", lambda *_: signal.raise_signal(signal.SIGINT) or [])
    assert "Interrupted" in cli("balance", "in.csv", "-o", "out.csv", "--no-report", status=130)
    assert [path.name for path in folder.iterdir()] == ["in.csv"]
