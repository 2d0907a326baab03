"""An export with one label a class."""

from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest
from scipy.io import arff

from engine import jobs
from engine.export.destination import Destination
from engine.progress import Progress
from engine.recipe import Reading, load_recipe
from tests.tables import balanced, mixed, texts

FORMATS = [".csv", ".xlsx", ".parquet", ".arff"]


def labelled(*labels):
    """The first is the commonest."""
    counts = {f"c{index}": rows for index, rows in enumerate([300, 50, 30, 20][: len(labels)])}
    frame = mixed(**counts)
    return frame.assign(**{"class": frame["class"].map(dict(zip(counts, labels, strict=True)))})


def export(origin, name, **settings):
    run = balanced(origin, **{"one_label_a_class": True} | settings)
    jobs.export_run(run, Destination(Path(name), overwrite=True, report=False), Progress())
    return run


def labels_in(suffix):
    """Of the balanced and of the test rows, as another tool reads them."""
    if suffix == ".xlsx":
        return [
            pd.read_excel("out.xlsx", sheet, dtype=object, engine="openpyxl")["class"]
            for sheet in ("Balanced", "Test")
        ]
    paths = [f"out{suffix}", f"out.test{suffix}"]
    if suffix == ".arff":
        return [pd.Series(arff.loadarff(path)[0]["class"].astype(str)) for path in paths]
    return [(pd.read_csv if suffix == ".csv" else pd.read_parquet)(path)["class"] for path in paths]


@pytest.mark.parametrize("suffix", FORMATS)
@pytest.mark.parametrize(
    ("found", "settings", "wanted"),
    [
        (("No", "Yes", "yes ", "Y"), {}, ["No", "Yes"]),
        (("ok", "theft", "fake"), {"merge": {"theft": "fraud", "fake": "fraud"}}, ["ok", "fraud"]),
        (("ok", "theft", "fake"), {"against_rest": True, "positive": "fake"}, ["not fake", "fake"]),
        (("a", "b", "B", "c"), {"leave_out": ("c",), "strategy": "random-over"}, ["a", "b"]),
    ],
)
def test_each_class_has_one_label_and_the_real_rows_are_found_again(folder, suffix, found, settings, wanted):
    run = export(labelled(*found), f"out{suffix}", shuffle=True, **settings)
    rows, test = labels_in(suffix)
    classes, split = run.dataset.classes, run.plan.split
    assert rows.value_counts().to_dict() == dict.fromkeys(wanted, len(rows) // 2)
    assert list(test) == [wanted[label] for label in classes.of_row[split.test]]
    if suffix == ".arff":
        assert sorted(arff.loadarff("out.arff")[1]["class"][1]) == sorted(wanted)

    reopened = jobs.open_table(Path(f"out{suffix}"), Reading(), Progress())
    assert sorted(texts(reopened)["class"]) == sorted(np.take(wanted, classes.of_row[split.training]))
    assert reopened.find("source_label") is None


@pytest.mark.parametrize(
    ("found", "settings"),
    [
        (("No", "Yes", "yes", "Y"), {}),
        (("0", "1", "yes", "1.0"), {"merge": {"yes": "1"}}),
        ((0, 1, 2), {"against_rest": True, "positive": "2"}),
        ((0, 1, 2, 3), {"merge": {"2": "2+", "3": "2+"}}),
        ((0, 1, 2, 3), {"merge": {"2": ">1", "3": ">1"}}),
        ((0, 1, 2, 3), {"merge": {"2": "many", "3": "many"}, "ratio": 0.2}),
    ],
)
def test_fingerprints_find_the_real_rows_after_sorting(folder, found, settings):
    run = export(labelled(*found), "out.csv", **settings)
    rows = pd.read_csv("out.csv", dtype=str, keep_default_na=False)
    assert rows["class"].nunique() == len(run.dataset.classes.labels)
    rows.sort_values("amount").to_csv("out.csv", index=False)
    reopened = jobs.open_table(Path("out.csv"), Reading(), Progress())
    assert (reopened.reopened.problem, len(reopened)) == ("", len(run.plan.split.training))


def test_the_lineage_keeps_each_rows_own_label_and_the_read_me_says_so(folder, cli):
    frame = labelled("No", "Yes", "yes", "Y")
    frame.loc[0, "class"] = ""
    frame.to_csv("in.csv", index=False)
    balance = ["balance", "in.csv", "--target", "class", "--no-report", "--overwrite", "-o", "out.csv"]
    assert "--one-label-a-class" in cli(*balance)["notes"][-1]
    assert set(pd.read_csv("out.csv")["class"]) == {"No", "Yes", "yes", "Y"}
    assert "source_label" not in pd.read_csv("out.lineage.csv")

    assert "labels for its" not in str(cli(*balance, "--one-label-a-class")["notes"])
    assert set(pd.read_csv("out.csv")["class"]) == {"No", "Yes"}
    real = pd.read_csv("out.lineage.csv", keep_default_na=False).query("origin == 'real'")
    assert list(real.sort_values("source_row").source_label) == list(frame["class"])
    read_me = Path("out.readme.txt").read_text(encoding="utf-8")
    assert "kept in out.lineage.csv, as “source_label”" in read_me
    assert "unchanged" not in read_me
    assert load_recipe(Path("out.recipe.json")).one_label_a_class


def test_a_clean_target_is_exported_as_without_the_option(folder):
    export(mixed(), "on.csv")
    export(mixed(), "off.csv", one_label_a_class=False)
    for part in (".csv", ".test.csv", ".lineage.csv"):
        assert Path(f"on{part}").read_bytes() == Path(f"off{part}").read_bytes()


@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
@pytest.mark.parametrize(
    ("found", "merge", "wanted"),
    [
        ((0, 1, "1", "yes"), {"yes": "1"}, {0, 1}),
        ((False, True, "TRUE"), {}, {False, True}),
        ((0, 1, 2), {"1": "9", "2": "9"}, {0, 9}),
    ],
)
def test_a_label_has_its_commonest_type(folder, suffix, found, merge, wanted):
    frame = labelled(*range(len(found)))
    frame["class"] = pd.Series([found[index] for index in frame["class"]], dtype=object)
    frame.to_excel("in.xlsx", index=False)
    export(Path("in.xlsx"), f"out{suffix}", merge=merge)
    for labels in labels_in(suffix):
        assert set(map(repr, labels.tolist())) == set(map(repr, wanted))


def test_a_label_has_one_number_format(folder):
    labelled(0, 1, 2).to_excel("in.xlsx", index=False)
    book = openpyxl.load_workbook("in.xlsx")
    for cell in book.active["G"]:
        cell.number_format = "0.00" if cell.value == 2 else "0"
    book.save("in.xlsx")
    export(Path("in.xlsx"), "out.xlsx", merge={"2": "1"})
    cells = openpyxl.load_workbook("out.xlsx")["Balanced"]["F"][1:]
    assert {(cell.value, cell.number_format) for cell in cells} == {(0, "0"), (1, "0")}


def test_a_parquet_source_keeps_its_type_without_the_lost_categories(folder):
    labelled("No", "Yes", "Y").astype({"class": "category"}).to_parquet("in.parquet")
    export(Path("in.parquet"), "out.parquet")
    assert [list(labels.cat.categories) for labels in labels_in(".parquet")] == [["No", "Yes"]] * 2

    labelled(0, 1, 2).astype({"class": "int8"}).to_parquet("in.parquet")
    export(Path("in.parquet"), "out.parquet", merge={"2": "1"})
    assert labels_in(".parquet")[0].dtype == "int8"
    export(Path("in.parquet"), "out.parquet", against_rest=True)
    assert set(labels_in(".parquet")[1]) == {"2", "not 2"}


def test_a_synonym_is_noted_once(folder, cli):
    frame = mixed()
    frame.loc[frame.index[frame["class"] == "yes"][:4], "class"] = "Y"
    frame.to_csv("in.csv", index=False)
    notes = cli("balance", "in.csv", "--no-report", "-o", "out.csv")["notes"]
    about_it = [note for note in notes if "“Y”" in note and "Cells are exported" not in note]
    assert len(about_it) == 1
    assert about_it[0].startswith("Counted as “yes”: 4 rows")


def test_an_export_with_two_spellings_of_a_category_says_how_to_get_one(folder, cli):
    frame = mixed()
    frame.assign(Channel=np.resize(["Phone", "Web", "Phone", "phone "], len(frame))).to_csv(
        "in.csv", index=False
    )
    balance = ["balance", "in.csv", "--no-report", "--overwrite", "-o", "out.csv"]
    note = cli(*balance)["notes"][-1]
    assert "“Channel” are spelled in several ways" in note
    assert note in Path("out.readme.txt").read_text(encoding="utf-8")
    assert "several ways" not in str(cli(*balance, "-o", "out.arff")["notes"])
    assert "several ways" not in str(cli(*balance, "--recode", "Channel: Phone = Phone")["notes"])
    assert set(pd.read_csv("out.csv").Channel) == {"Phone", "Web"}
