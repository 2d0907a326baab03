"""Filled blanks, chosen columns, tints and filters."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from engine import jobs
from engine.export.destination import Destination
from engine.progress import Progress
from engine.recipe import Reading, load_recipe
from tests.tables import balanced, mixed


def export(run, name):
    return jobs.export_run(run, Destination(Path(name), overwrite=True, report=False), Progress())


def as_text(name):
    return pd.read_csv(name, dtype=str, keep_default_na=False)


def test_blanks_are_filled_from_training_rows_and_spelled_like_the_column(folder):
    frame = mixed().assign(fee="")
    split = balanced(frame, test_share=60).plan.split
    frame.loc[split.training, "fee"] = np.resize(["£5.00", "£7.50", "£9.00", "n/a"], len(split.training))
    frame.loc[split.test, "fee"] = np.resize(["£90.00", "£91.00", "£92.00", ""], len(split.test))
    frame.loc[split.test, "plan"] = np.resize(["pro", "pro", "pro", ""], len(split.test))
    run = balanced(frame, test_share=60, fill_blanks=True)
    assert run.plan.split.test.tolist() == split.test.tolist()
    export(run, "out.csv")

    test, source = as_text("out.test.csv"), frame.iloc[split.test].reset_index()
    assert test.fee.tolist() == source.fee.replace("", "£7.50").tolist()
    assert test.plan.tolist() == source.plan.replace("", "basic").tolist()
    assert not as_text("out.csv").isin(["", "n/a"]).any().any()
    assert "“fee” is filled with “£7.50”." in Path("out.readme.txt").read_text(encoding="utf-8")
    assert load_recipe(Path("out.recipe.json")).fill_blanks


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".parquet", ".arff"])
def test_a_filled_export_with_fewer_columns_is_recognised(folder, suffix):
    run = balanced(mixed(), fill_blanks=True, drop=("joined",), shuffle=True)
    export(run, f"out{suffix}")
    table = jobs.open_table(Path(f"out{suffix}"), Reading(), Progress())
    assert len(table) == len(run.plan.split.training)
    assert table.find("joined") is None
    assert not any(column.blanks for column in table.columns)
    assert "added or changed" not in " ".join(table.reopened.notes)


def test_a_word_for_a_blank_leaves_a_filled_parquet_column_numeric(folder):
    frame = mixed()
    frame["age"] = frame.age.astype(object).fillna("unknown")
    export(balanced(frame, fill_blanks=True), "out.parquet")
    assert pd.read_parquet("out.parquet").age.dtype.kind == "i"


def test_the_command_line_fills_and_drops(folder, cli):
    mixed().to_csv("in.csv", index=False)
    cli("balance", "in.csv", "-o", "out.csv", "--no-report", "--fill-blanks", "--drop", "Flag")
    rows = pd.read_csv("out.csv")
    assert not rows.isna().any().any()
    assert "flag" not in rows
    assert "flag" in pd.read_csv("out.lineage.csv")
    assert "“flag” was moved there on request" in Path("out.readme.txt").read_text(encoding="utf-8")


def test_a_workbook_tints_every_cell_of_a_made_row_and_has_filters(folder):
    export(balanced(mixed()), "out.xlsx")
    book = openpyxl.load_workbook("out.xlsx")
    origins = pd.read_excel("out.xlsx", "Lineage", engine="openpyxl").query("part == 'balanced'").origin
    fills = [{cell.fill.fill_type for cell in cells} for cells in book["Balanced"].iter_rows(min_row=2)]
    assert fills == [{None} if origin == "real" else {"solid"} for origin in origins]
    for name in ("Balanced", "Test", "Lineage"):
        assert book[name].auto_filter.ref == book[name].dimensions
