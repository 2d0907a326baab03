"""A CSV export's separator and decimal mark: Excel splits it into columns, and EvenSheet reads it back the same."""

import csv
import sys
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from engine.cli import output_options
from engine.export.browsing import Browsable, RealRows, as_clipboard_text, rows_as_clipboard_text
from engine.export.csv_style import computer_style
from engine.export.destination import Destination
from engine.export.shown_columns import ShownColumns
from engine.export.writing import export_run
from engine.progress import Progress
from engine.recipe import load_recipe
from tests.tables import balanced, mixed, read, texts

GERMAN = {"csv_separator": ";", "csv_decimal": ","}
ENGLISH = {"csv_separator": ",", "csv_decimal": "."}
OUT = Path("out.csv")
BALANCE = ["--no-report", "--target", "class", "-o", OUT]


def export(origin, **settings):
    return export_run(balanced(origin, **settings), Destination(OUT, True, report=False), Progress())


def pass_through(cells, separator, **settings):
    """The exported texts of one column, once it is sure that they read back as the source's values."""
    frame = pd.DataFrame({"v": cells, "class": np.resize(["a", "a", "b"], len(cells))})
    source = frame.to_csv(index=False, sep=separator)
    export(source, strategy="none", test_share=0, keep=("v",), **settings)
    np.testing.assert_array_equal(read(OUT).columns[0].values(), read(source).columns[0].values())
    return texts(read(OUT))["v"]


def cells_of(path, separator):
    with Path(path).open(encoding="utf-8-sig", newline="") as file:
        return pd.DataFrame(csv.DictReader(file, delimiter=separator))


def save(frame, name):
    if name.endswith(".xlsx"):
        frame.to_excel(name, index=False, engine="openpyxl")  # It makes an error cell of "#N/A".
    elif name.endswith(".parquet"):
        frame.to_parquet(name)
    else:
        frame.to_csv(name, index=False, **({"sep": ";", "decimal": ","} if "german" in name else {}))


@pytest.mark.parametrize(
    ("own", "decimal", "written"),
    [("\t", ".", ","), ("\t", ",", ";"), (" ", ".", ","), (";", ",", ";"), (";", ".", ";"), ("|", ".", "|")],
)
def test_the_separator_is_the_sources_but_never_a_tab_or_space(folder, own, decimal, written):
    frame = mixed()[["customer_id", "amount", "flag", "class"]]
    export(frame.to_csv(index=False, sep=own, decimal=decimal), strategy="class-weights")
    assert pd.read_csv(OUT, sep=written, decimal=decimal).sample_weight.dtype == float
    assert set(pd.read_csv("out.test.csv", sep=written, decimal=decimal).amount) < set(frame.amount)
    assert "origin" in cells_of("out.lineage.csv", written)


@pytest.mark.parametrize("name", ["in.xlsx", "in.parquet", "in.csv", "german.csv"])
@pytest.mark.parametrize(("separator", "decimal"), [(";", ","), (",", "."), (";", "."), (",", ",")])
def test_any_source_in_any_style_reads_back_as_its_real_rows(folder, cli, name, separator, decimal):
    frame = mixed()
    if not name.endswith((".csv", ".parquet")):
        frame["size"] = np.resize(np.array([1.5, "small", "large", "huge", "#N/A"], object), len(frame))
    save(frame, name)
    cli("balance", name, *BALANCE, "--csv-separator", separator, "--csv-decimal", decimal, "--drop", "flag")
    rows = pd.read_csv(OUT, sep=separator, decimal=decimal)
    is_real = cells_of("out.lineage.csv", separator).origin[: len(rows)] == "real"
    assert set(rows.amount[is_real]) < set(frame.amount)
    np.testing.assert_array_equal(read(OUT).columns[0].values(), rows.amount)

    # Once shuffled, the rows can be told by their fingerprints alone.
    cells_of(OUT, separator).sample(frac=1, random_state=0).to_csv(OUT, sep=separator, index=False)
    assert cli("inspect", OUT)["rows"] == is_real.sum() == 400


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["1.5", "-0.25", "3", "1.5e-7", ".5", ""], ["1,5", "-0,25", "3", "1,5e-7", ",5", ""]),
        (["1,234", "12,000", "1,234,567", "5"], ["1234", "12000", "1234567", "5"]),
        (["1.234", "2.500", "3.125"], ["1,234", "2,500", "3,125"]),
        (["$1,200.50", "($3.00)", "$12,34,567.00", "N/A"], ["$1200,50", "($3,00)", "$1234567,00", "N/A"]),
        (["12.5%", "7.0%", "1'200.125%"], ["12,5%", "7,0%", "1200,125%"]),
        (["kr. 1.50", "kr. 2,000.25", "kr. 7.75"], ["kr. 1,50", "kr. 2000,25", "kr. 7,75"]),
        (["<1.0", "2.5", "3.75", "see 1.2", "4.5"], ["<1,0", "2,5", "3,75", "see 1.2", "4,5"]),
        (["１，２００．５", "2.5", "3.5"], ["1200,5", "2,5", "3,5"]),
        (["v1.2", "1.2.3.4", "a.b"], ["v1.2", "1.2.3.4", "a.b"]),
        (["01/02/2024", "03/04/2024", "05/04/2024"], ["2024-01-02", "2024-03-04", "2024-05-04"]),
        (["31.01.2024", "01.02.2024", "02.02.2024"], ["31.01.2024", "01.02.2024", "02.02.2024"]),
    ],
)
def test_numbers_get_a_decimal_comma_and_text_stays_text(folder, cells, expected):
    assert pass_through(cells, ",", **GERMAN) == expected


def test_the_other_way_round(folder):
    cells = ["1.234,5 €", "1 000,25 €", "2.000 €", "0,5 €"]
    assert pass_through(cells, ";", **ENGLISH) == ["1234.5 €", "1000.25 €", "2000 €", "0.5 €"]
    assert pass_through(cells, ";", csv_separator=",")[0] == "1234.5 €"
    assert pass_through(cells, ";") == pass_through(cells, "\t") == cells
    assert pass_through(["01/02/2024", "03/04/2024", "05/04/2024"], ";", **ENGLISH)[0] == "2024-02-01"


def test_a_workbooks_typed_and_written_numbers_get_one_mark(folder):
    save(pd.DataFrame({"v": [1.5, 2.25, "3,5", "4,75", 6.5, 7], "class": [*"aabaab"]}), "in.xlsx")
    export(Path("in.xlsx"), strategy="none", test_share=0)
    assert pd.read_csv(OUT).v.tolist() == [1.5, 2.25, 3.5, 4.75, 6.5, 7]


@pytest.mark.parametrize(
    ("cell", "style"), [("a;b;c", ENGLISH), ("a\tb\tc", GERMAN), ("a,b,c,d,e,f", GERMAN)]
)
def test_a_cell_full_of_another_separator_does_not_split_the_file(folder, cell, style):
    save(pd.DataFrame({"v": [cell, cell.upper()] * 30, "class": [*"aab"] * 20}), "in.xlsx")
    export(Path("in.xlsx"), strategy="none", test_share=0, **style)
    assert texts(read(OUT))["v"] == [cell, cell.upper()] * 30


@pytest.mark.parametrize("options", [[], ["--stream"], ["--top", "500"]])
def test_scored_rows_take_the_style(folder, cli, options):
    frame = mixed()
    save(frame, "in.csv")
    save(frame.assign(amount=["12,5", *frame.amount[1:]]), "new.csv")
    style = ["--csv-separator", "semicolon", "--csv-decimal", "comma"]
    answer = cli("score", "new.csv", "--train", "in.csv", "--model", "logistic", "-o", OUT, *style, *options)
    rows = pd.read_csv(OUT, sep=";", decimal=",")
    assert sorted(rows.amount) == sorted([12.5, *frame.amount[1:]])
    assert rows["probability yes"].between(0, 1).all()
    assert answer["notes"].count("CSV is written with semicolons between cells, and numbers like 1,5.") == 1


def test_the_recipe_stores_what_local_meant(folder, cli, monkeypatch):
    monkeypatch.setattr(
        output_options, "computer_style", lambda _: computer_style(",")._replace(separator=";")
    )
    save(mixed(), "in.xlsx")
    cli("balance", "in.xlsx", *BALANCE)
    assert OUT.read_text(encoding="utf-8-sig").startswith("amount,age,")
    cli("balance", "in.xlsx", *BALANCE, "--csv-local", "--overwrite")
    recipe = load_recipe(Path("out.recipe.json"))
    assert (recipe.csv_separator, recipe.csv_decimal) == (";", ",")
    assert "semicolons between cells" in Path("out.readme.txt").read_text(encoding="utf-8")


def test_copied_numbers_have_the_computers_decimal_mark():
    table, rows = read('v,version\n"1,200.5",v1.2\n2.25,v1.3\n'), np.arange(2)
    shares = ShownColumns(2, rows).probabilities("p", np.array([0.125, 0.5]))
    shown = Browsable(RealRows(rows), [*table.columns, shares], table)

    def first_row(decimal):
        return rows_as_clipboard_text(shown, rows, range(3), decimal, Progress()).splitlines()[1].split("\t")

    assert first_row(".") == ["1,200.5", "v1.2", "12.5%"]
    assert first_row(",") == ["1200,5", "v1.2", "12,5%"]
    figures = [["", "Rows", "F1"], ["Top 1.5%, or more", "1,234", "0.53"]]
    assert as_clipboard_text(figures, ",").splitlines()[1] == "Top 1.5%, or more\t1234\t0,53"


def test_a_tab_cannot_be_asked_for(folder, cli):
    assert "invalid choice" in cli("balance", "in.csv", *BALANCE, "--csv-separator", "\t", status=2)


@pytest.mark.skipif(sys.platform != "win32", reason="only Windows has a list separator")
@pytest.mark.parametrize(
    ("listed", "decimal", "used"), [(";", ".", ";"), (",", ".", ","), (",", ",", ";"), ("\t", ".", ",")]
)
def test_windows_names_the_list_separator(monkeypatch, listed, decimal, used):
    monkeypatch.setattr("winreg.QueryValueEx", lambda _, name: ({"sList": listed}[name], 1))
    assert computer_style(decimal) == (used, decimal)
