"""The public tables and reader test files, where they are at hand."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import roc_auc_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from engine import jobs
from engine.errors import UserError
from engine.progress import Progress
from engine.sampling.registry import STRATEGIES
from engine.table.cells import Tag
from tests.tables import SHARED, balanced, needs_shared, opened, read, rows_of, shared

pytestmark = needs_shared
TABLES = SHARED / "tables"


def open_shared(entry):
    return opened(TABLES / entry["file"], target=entry["target"] or f"Column {entry['target_index'] + 1}")


@pytest.mark.parametrize("entry", shared("tables.json"))
def test_a_table_opens_as_listed_given_only_its_target(entry):
    dataset, _ = open_shared(entry)
    table, reading = dataset.table, dataset.table.source.reading
    assert (reading.sheet, reading.header_row or None) == (entry["sheet"], entry["header_row"])
    assert (len(table), len(table.columns)) == (entry["rows"], entry["columns"])
    assert dataset.classes.named(dataset.classes.counts) == entry["class_counts"]
    for name in entry["identifier_columns"] + entry["constant_columns"]:
        assert (
            dataset.column_roles[name if isinstance(name, int) else table.index_of(name)].role != "predictor"
        )


@pytest.mark.parametrize("entry", shared("tables.json"))
def test_every_strategy_runs_on_a_table(entry):
    dataset, recipe = open_shared(entry)
    for name, strategy in STRATEGIES.items():
        run = jobs.balance(
            jobs.plan_run(dataset, replace(recipe, strategy=name, settings={"both_sides": 0})), Progress()
        )
        assert run.after.all()
        if strategy.aim in ("grow", "shrink", "meet") and not strategy.cleaner:
            assert run.after.tolist() == run.plan.wanted.tolist(), name


def stored_value(column, row):
    text, tag = column.cells.at([row])[0], column.cells.tags[column.cells.codes[row]]
    if tag == Tag.DURATION:
        return f"duration {np.dot([float(part) for part in text.split(':')], [3600, 60, 1]):.0f} s"
    convert = {Tag.NUMBER: float, Tag.BOOLEAN: "TRUE".__eq__, Tag.DATE: lambda text: text.replace(" ", "T")}
    return convert.get(tag, str)(text) if text else None


@pytest.mark.parametrize("entry", shared("formats.json"))
def test_a_format_file_gives_its_cells_or_its_refusal(entry):
    expected, path = entry["expected"], SHARED / "formats" / entry["file"]
    if "error" in expected:
        with pytest.raises(UserError, match=expected["error"]):
            read(path)
        return
    table = read(path)
    assert (table.source.reading.sheet, len(table), len(table.columns)) == (
        expected.get("sheet"),
        expected["rows"],
        expected["columns"],
    )
    for row, cells in enumerate(expected.get("first_rows_as_text", [])):
        assert [column.cells.at([row])[0] for column in table.columns][: len(cells)] == cells
    places = {cell: re.fullmatch(r"([A-Z])(\d+)", cell).groups() for cell in expected.get("cells", {})}
    left = min((letter for letter, _ in places.values()), default="A")
    for cell, (letter, number) in places.items():
        row = table.row_numbers.tolist().index(int(number))
        assert stored_value(table.columns[ord(letter) - ord(left)], row) == expected["cells"][cell], cell


def test_leaky_columns_are_set_aside_or_flagged():
    dataset, _ = opened(TABLES / "telco_churn_ibm.xlsx", target="churn label")
    assert [column_role.name for column_role in dataset.moved((), makes_rows=False)] == [
        "Churn Value",
        "Churn Reason",
    ]
    assert [column_role.name for column_role in dataset.suspects] == ["Churn Score"]
    assert "TWF" in [
        column_role.name
        for column_role in opened(TABLES / "ai4i2020.csv", target="Machine failure")[0].suspects
    ]


@pytest.mark.parametrize("strategy", [name for name, strategy in STRATEGIES.items() if strategy.makes_rows])
def test_a_claim_is_the_sum_of_its_parts(strategy):
    made = rows_of(
        balanced(TABLES / "insurance_claims.csv", target="fraud_reported", strategy=strategy), True
    )
    assert len(made)
    assert (made.total_claim_amount == made.injury_claim + made.property_claim + made.vehicle_claim).all()


def test_a_model_on_every_exported_column_scores_as_the_report_says(cli, folder):
    answer = cli("balance", TABLES / "stroke.csv", "--target", "stroke", "-o", "out.csv")
    training, test = pd.read_csv("out.csv"), pd.read_csv("out.test.csv")
    assert (training.age[training.age > 2] % 1 == 0).all()
    both = pd.get_dummies(pd.concat([training, test]).drop(columns="stroke"))
    both = both.assign(no_bmi=both.bmi.isna()).fillna(both.bmi.median())
    model = make_pipeline(StandardScaler(), LogisticRegression()).fit(both[: len(training)], training.stroke)
    own = roc_auc_score(test.stroke, model.predict_proba(both[len(training) :])[:, 1])
    assert own == pytest.approx(answer["metrics"]["balanced"]["roc_auc"], abs=0.03)


@pytest.mark.parametrize("entry", shared("more-tables.json"))
def test_a_table_of_another_format_opens_as_listed(entry):
    dataset, _ = opened(SHARED / "more-tables" / entry["file"], target=entry["target"])
    table, reading = dataset.table, dataset.table.source.reading
    assert (reading.sheet, reading.header_row) == (entry["sheet"], entry["header_row"])
    assert (len(table), len(table.columns)) == (entry["rows"], entry["columns"])
    # The list spells SAS's whole numbers as pandas does.
    counts = {label.removesuffix(".0"): count for label, count in entry["class_counts"].items()}
    assert dataset.classes.named(dataset.classes.counts) == counts
    assert table.declared_target in (None, entry["target"])
    for name in entry["identifier_columns"]:
        assert dataset.column_roles[table.index_of(name)].role == "identifier"
