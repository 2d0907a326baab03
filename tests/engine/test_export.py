"""Cells survive, rows reconcile, and files appear whole or not at all."""

import errno
import io
import os
import re
import tempfile
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from engine import limits
from engine.errors import Cancelled, UserError
from engine.export.destination import Destination
from engine.export.writing import export_run
from engine.progress import Progress
from tests.tables import balanced, mixed, read, texts


def export(origin, path, progress=None, overwrite=False, **settings):
    return export_run(
        balanced(origin, **settings), Destination(Path(path), overwrite, report=False), progress or Progress()
    )


def pass_through(origin, path, **settings):
    export(origin, path, strategy="none", test_share=0, **settings)
    return Path(path)


def as_csv(columns):
    rows = len(next(iter(columns.values())))
    return pd.DataFrame(columns | {"class": np.resize(["a", "a", "b"], rows)}).to_csv(index=False)


def sheet_cells(path, name="Balanced"):
    sheet = openpyxl.load_workbook(path)[name]
    return {heading.value: cells for heading, *cells in sheet.iter_cols()}


AWKWARD = [
    "007",
    "12345678901234567",
    "NA",
    "1e5",
    " padded ",
    "a,b",
    'say "hi"',
    "two\nlines",
    "=1+1",
    "<b>&amp;",
    "_x000D_",
    "é😀",
    "TRUE",
    "",
]
CELL = st.one_of(
    st.sampled_from(AWKWARD),
    st.text(st.characters(codec="utf-8", exclude_characters="\x00"), max_size=8),
    st.integers().map(str),
)


@given(st.lists(CELL, min_size=3, max_size=12), st.sampled_from([".csv", ".xlsx", ".parquet"]))
def test_read_export_read_keeps_every_text_cell(cells, suffix):
    cells = ["some", "words", "first", *cells]
    with tempfile.TemporaryDirectory() as folder:
        settings = {"guard_formulas": False, "kinds": {"v": "text"}, "keep": ("v",)}
        path = pass_through(
            as_csv({"n": range(len(cells)), "v": cells}), Path(folder) / f"out{suffix}", **settings
        )
        assert texts(read(path, header_row=1, encoding="utf-8"))["v"] == cells


TYPED_CELL = st.one_of(
    st.floats(-1e308, 1e308),  # openpyxl rounds the very largest up, to infinity.
    st.integers(-(10**15), 10**15),
    st.booleans(),
    st.none(),
    st.dates(date(1900, 3, 1)),
    st.datetimes(datetime(1900, 3, 1), datetime(2200, 1, 1)).map(
        lambda moment: moment.replace(microsecond=0)
    ),
    st.sampled_from(["#N/A", "#DIV/0!", "text", "007", time(8, 5), timedelta(hours=30)]),
)


@given(st.lists(TYPED_CELL, min_size=3, max_size=12))
def test_read_export_read_keeps_every_workbook_cell(cells):
    book = openpyxl.Workbook()
    book.active.append(["n", "v", "class"])
    for number, cell in enumerate(cells):
        book.active.append([number, cell, "aab"[number % 3]])
    with tempfile.TemporaryDirectory() as folder:
        book.save(source := Path(folder) / "in.xlsx")
        before, after = (
            read(path, header_row=1).columns[1].cells
            for path in (source, pass_through(source, Path(folder) / "out.xlsx", keep=("v",)))
        )
        assert before.by_row().to_pylist() == after.by_row().to_pylist()
        assert before.tags[before.codes].tolist() == after.tags[after.codes].tolist()


def test_from_csv_numbers_and_dates_become_real_and_codes_stay_text(folder):
    columns = {
        "code": ["007", "120", "031"],
        "card": ["12345678901234567"] * 2 + ["1"],
        "fee": ["$1,200.50", "N/A", "($3.00)"],
        "share": ["12.5%", "", "7.0%"],
        "day": ["31/01/2024", "01/02/2024", "01/01/1850"],
        "note": ["=1+1", "@x", "y"],
    }
    cells = sheet_cells(pass_through(as_csv(columns), "out.xlsx"))
    values = {name: [cell.value for cell in column] for name, column in cells.items()}
    assert [values[name] for name in ("code", "card", "note")] == [
        columns[name] for name in ("code", "card", "note")
    ]
    assert cells["note"][0].data_type == "s"
    assert (values["fee"], values["share"]) == ([1200.5, "N/A", -3], [0.125, None, 0.07])
    assert values["day"] == [datetime(2024, 1, 31), datetime(2024, 2, 1), "01/01/1850"]
    assert [cells[name][0].number_format for name in ("fee", "share", "day")] == [
        '"$"#,##0.00;("$"#,##0.00)',
        "0.0%",
        r"dd\/mm\/yyyy",
    ]


def test_a_workbook_looks_the_same_in_real_and_made_rows(folder):
    looks = {"amount": '"£"#,##0.00', "joined": "d mmm yy", "age": "0.0%"}
    with pd.ExcelWriter("in.xlsx", engine="openpyxl") as writer:
        mixed().to_excel(writer, index=False, startrow=2, startcol=1)
        for heading, *cells in writer.book.active.iter_cols(min_row=3):
            for cell in cells:
                cell.number_format = looks.get(heading.value, "General")
    export(Path("in.xlsx"), "out.xlsx")
    cells = sheet_cells("out.xlsx")
    assert {
        name: {cell.number_format for cell in cells[name] if cell.value is not None} for name in looks
    } == {name: {look} for name, look in looks.items()}
    assert openpyxl.load_workbook("out.xlsx").sheetnames == ["Balanced", "Test", "Lineage", "Read me"]


def test_parquet_keeps_its_types(folder):
    table = pa.table(
        {
            "small": pa.array([1, None, 3], pa.int16()),
            "big": [2**62 + 1, 5, 6],
            "real": pa.array([0.1, 2.5, None], pa.float32()),
            "money": [Decimal("1.10"), Decimal("2.00"), None],
            "flag": [True, None, False],
            "text": ["", None, "007"],
            "when": pa.array([datetime(2024, 1, 2, 3, 4, 5, 6), datetime(2024, 1, 3), None]),
            "day": [date(2024, 1, 2), None, date(1800, 1, 1)],
            "zoned": pa.array([0, 3600, None], pa.timestamp("ms", "UTC")),
            "clock": [time(8, 5), None, time(23)],
            "class": ["a", "a", "b"],
        }
    )
    pq.write_table(table, "in.parquet")
    written = pq.read_table(pass_through(Path("in.parquet"), "out.parquet"))
    assert (written.schema.types, written.to_pydict()) == (table.schema.types, table.to_pydict())
    assert sheet_cells(pass_through(Path("in.parquet"), "sheet.xlsx"))["big"][0].value == str(2**62 + 1)


def test_an_error_that_excel_does_not_know_is_written_as_text(folder):
    errors = ["#N/A", "#DIV/0!", "#ERROR!", "#SPILL!"]
    book = openpyxl.Workbook()
    book.active.append(["n", "v", "class"])
    for number, error in enumerate(errors):
        book.active.append([number, error, "aab"[number % 3]])
        book.active.cell(number + 2, 2).data_type = "e"
    book.save("in.xlsx")
    cells = sheet_cells(pass_through(Path("in.xlsx"), "out.xlsx", keep=("v",)))["v"]
    assert [(cell.value, cell.data_type) for cell in cells] == list(zip(errors, "eess", strict=True))


def test_a_recipe_beside_its_export_repeats_the_job_however_it_is_spelled(cli, folder):
    mixed().to_csv("in.csv", index=False)
    cli("balance", "in.csv", "--no-report", "-o", "out.csv")
    recipe = Path("out.recipe.json")
    # As an earlier release wrote it: without the newer settings.
    recipe.write_text(re.sub(r'\s*"fill_blanks": false,', "", recipe.read_text()))
    before = recipe.read_bytes()
    cli("balance", "in.csv", "--no-report", "-o", "out.csv", "--recipe", recipe, "--overwrite")
    assert recipe.read_bytes() == before


def test_csv_guards_formulas_and_only_formulas(folder):
    risky, harmless = (
        ["=1+1", "+SUM(A1)", "-2+3+cmd|' /C calc'!A0", "@SUM(A1)", "\t=A1"],
        ["-5", "-ve", "+44 20 7946", "+44 (0)20 7946", "a=b", "@home"],
    )
    notes = export(as_csv({"=head": risky + harmless}), "out.csv", strategy="none", test_share=0).notes
    assert texts(read(Path("out.csv"), header_row=1))["'=head"] == [f"'{text}" for text in risky] + harmless
    assert "apostrophe" in notes[0]


def test_csv_keeps_the_separator_and_the_decimal_mark(folder):
    export(mixed().to_csv(index=False, sep=";", decimal=","), "out.csv")
    assert Path("out.csv").read_bytes().startswith(b"\xef\xbb\xbfamount;age;")
    assert pd.read_csv("out.csv", sep=";", decimal=",").amount.dtype == float


@pytest.mark.parametrize(
    "strategy", ["smote", "random-over", "random-under", "pair-average", "smote-enn", "class-weights"]
)
def test_every_source_row_is_accounted_for(folder, strategy):
    frame = mixed().assign(reason=lambda rows: np.where(rows["class"] == "yes", "moved away", ""))
    frame.loc[[3, 4], "class"] = ""
    export(frame, "out.csv", strategy=strategy)
    source = pd.read_csv(io.StringIO(frame.to_csv(index=False)), dtype=str, keep_default_na=False)
    rows, test, lineage = (
        pd.read_csv(f"out{part}.csv", dtype=str, keep_default_na=False) for part in ("", ".test", ".lineage")
    )
    places, real = lineage.source_row.astype(int) - 2, lineage.origin == "real"
    assert sorted(places[real]) == list(range(500))
    assert places[lineage.reason == "no class"].tolist() == [3, 4]
    assert places[: len(rows)].is_monotonic_increasing
    assert ((lineage.other_parents != "") == (lineage.origin == "made")).all()
    assert (lineage.reason_2 == source.reason[places].to_numpy()).all()
    assert list(rows) == list(test)
    assert ("customer_id" in rows, "reason" in rows) == ("made" not in set(lineage.origin), False)
    exported = pd.concat([rows, test], ignore_index=True).drop(columns="sample_weight", errors="ignore")
    unmade = exported.index[lineage.origin[: len(exported)] != "made"]
    assert (exported.loc[unmade].to_numpy() == source.loc[places[unmade], exported.columns].to_numpy()).all()


def test_kept_and_ignored_columns_follow_the_first_parent(folder):
    frame = mixed()
    export(frame, "out.csv", keep=("customer_id",), roles={"amount": "ignored"}, shuffle=True)
    rows, places = pd.read_csv("out.csv"), pd.read_csv("out.lineage.csv").source_row[:736] - 2
    assert not places.is_monotonic_increasing
    assert (
        rows[["customer_id", "amount"]].to_numpy().tolist()
        == frame.loc[places, ["customer_id", "amount"]].to_numpy().tolist()
    )


def test_an_export_with_more_labels_than_classes_says_how_to_get_one_each(cli, folder):
    frame = mixed()
    frame.loc[frame.index[frame["class"] == "yes"][:12], "class"] = ["YES", "Y"] * 6
    frame.to_csv("in.csv", index=False)
    balance = ["balance", "in.csv", "--no-report", "--overwrite", "-o", "out.csv"]
    notes = cli(*balance, "--merge", "Y=yes")["notes"]
    assert "4 labels for its 2 classes" in notes[-1]
    assert notes[-1] in Path("out.readme.txt").read_text(encoding="utf-8")
    assert "3 labels for its" in cli(*balance, "--merge", "Y=yes", "-o", "out.arff")["notes"][-1]
    assert "labels for its" not in str(cli(*balance, "--recode", 'class: "Y" or "yes" = yes')["notes"])
    assert set(pd.read_csv("out.csv")["class"]) == {"yes", "no"}


def test_the_read_me_names_every_stacked_file(cli, folder):
    mixed(0).to_csv("jan.csv", index=False)
    mixed(1).to_csv("feb.csv", index=False)
    cli("balance", "jan.csv", "--append", "feb.csv", "--no-report", "-o", "out.csv")
    assert "Rows from “jan.csv” and “feb.csv”" in Path("out.readme.txt").read_text(encoding="utf-8")


def test_a_side_file_needs_consent_and_an_input_is_never_replaced(folder):
    mixed().to_csv("in.test.csv", index=False)
    Path("out.readme.txt").write_text("mine")
    with pytest.raises(UserError, match=re.escape("“out.readme.txt” already exists")):
        export(Path("in.test.csv"), "out.csv")
    os.link("in.test.csv", "twin.csv")
    for name in ("in.test.csv", "in.csv", "twin.csv"):
        with pytest.raises(UserError, match="never replaced"):
            export(Path("in.test.csv"), name, overwrite=True)


@pytest.mark.parametrize("mishap", ["full disk", "locked", "cancel"])
def test_a_failed_export_leaves_the_earlier_files_intact(folder, monkeypatch, mishap):
    export(mixed(), "out.csv")
    before = {path: path.read_bytes() for path in folder.iterdir()}

    def listen(step, _):
        if "lineage" in step and mishap == "cancel":
            progress.cancel()
        elif "lineage" in step and mishap == "full disk":
            monkeypatch.setattr(os, "fsync", lambda _: (_ for _ in ()).throw(OSError(errno.ENOSPC, "full")))

    def replace(path, target, real=Path.replace):
        if mishap == "locked" and path.name == "out.lineage.csv":
            raise PermissionError
        return real(path, target)

    monkeypatch.setattr(Path, "replace", replace)
    with pytest.raises(
        (UserError, Cancelled),
        match={"full disk": "disk is full", "locked": "another program", "cancel": "^$"}[mishap],
    ):
        export(mixed(), "out.csv", progress := Progress(listen), overwrite=True, seed=1)
    assert {path: path.read_bytes() for path in folder.iterdir()} == before


def test_too_many_rows_for_a_sheet_is_said_before_the_work(cli, folder, monkeypatch):
    mixed().to_csv("in.csv", index=False)
    monkeypatch.setattr(limits, "SHEET_ROWS", 600)
    monkeypatch.setattr("engine.jobs.balance", None)
    assert "CSV or Parquet" in cli("balance", "in.csv", "-o", "out.xlsx", status=2)
