"""Stacking, looking up, the user's own test rows, and the lineage of all three."""

import datetime
import json
import shutil
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pytest

from engine import jobs
from engine.errors import UserError
from engine.files import workbook
from engine.prepare.sources import Sources
from engine.progress import Progress
from engine.recipe import Reading
from engine.steps import AllSheets, Append, LookUp
from engine.table.table import Table

pytestmark = pytest.mark.usefixtures("folder")
ENGLISH = 'amount,day,class\n"1,234.50",03/25/2024,no\n2.5,03/01/2024,yes\n'
GERMAN = "amount;day;class\n1.234;02.03.2024;no\n7,25;26.03.2024;yes\n"


def written(name: str, text: str) -> str:
    Path(name).write_text(text, encoding="utf-8")
    return name


def prepared(name: str, *steps, sheet=None) -> Table:
    main = jobs.open_table(Path(name), Reading(sheet=sheet), Progress())
    return jobs.apply_steps(Sources(main), steps, Progress())


def texts(table: Table, name: str) -> list[str]:
    return table.columns[table.index_of(name)].cells.by_row().to_pylist()


def values(table: Table, name: str) -> list[float]:
    return table.columns[table.index_of(name)].values().tolist()


def days(*dates: str) -> list[float]:
    return np.array(dates, "datetime64[D]").astype(float).tolist()


def claims(rows: int, seed: int) -> pd.DataFrame:
    random = np.random.default_rng(seed)
    amount = random.gamma(2, 50, rows).round(2)
    return pd.DataFrame(
        {
            "amount": amount,
            "age": random.integers(18, 90, rows),
            "branch": random.choice(["A", "B", "C", "D"], rows),
            "fraud": np.where(amount + random.normal(0, 70, rows) > 200, "yes", "no"),
        }
    )


def save_sheets(name: str, **frames: pd.DataFrame) -> None:
    with pd.ExcelWriter(name) as writer:
        for sheet, frame in frames.items():
            frame.to_excel(writer, sheet_name=sheet, index=False)


@pytest.mark.parametrize("seed", range(4))
def test_stacking_and_looking_up_agree_with_pandas(seed):
    random = np.random.default_rng(seed)
    frames = [claims(int(random.integers(20, 60)), 10 * seed + part) for part in range(3)]
    frames[1] = frames[1].drop(columns="age").assign(bonus=random.integers(0, 99, len(frames[1])))
    frames[2] = frames[2][random.permutation(frames[2].columns)]
    branches = pd.DataFrame({"branch": ["C", "A", "D", "A", "Z"], "rate": [0.5, 1.25, 3, 1.25, 9]})
    save = {
        "csv": lambda frame, name: frame.to_csv(name, index=False),
        "txt": lambda frame, name: frame.to_csv(name, index=False, sep=";", decimal=","),
        "xlsx": lambda frame, name: frame.to_excel(name, index=False),
        "parquet": lambda frame, name: frame.to_parquet(name),
    }
    suffixes = np.roll(list(save), seed)
    names = [f"{number}.{suffix}" for number, suffix in enumerate(suffixes)]
    for frame, suffix, name in zip([*frames, branches], suffixes, names, strict=True):
        save[suffix](frame, name)

    table = prepared(names[0], Append(names[1]), Append(names[2]), LookUp("branch", names[3]))
    expected = pd.concat(frames).merge(branches.drop_duplicates(), how="left", on="branch")
    assert [column.name for column in table.columns] == list(expected)
    for name in ("amount", "age", "bonus", "rate"):
        np.testing.assert_array_equal(values(table, name), expected[name])
    assert texts(table, "fraud") == expected["fraud"].tolist()
    assert table.preparation.applied[2].effect.endswith(f"{expected['rate'].isna().sum()} unmatched")
    assert "missing, and are left blank: “age”" in " ".join(table.notes)
    assert "new, and are blank in the other rows: “bonus”" in " ".join(table.notes)


def test_each_file_keeps_its_decimal_mark_and_day_order():
    written("en.csv", ENGLISH), written("de.csv", GERMAN)
    table = prepared("en.csv", Append("de.csv"))
    assert values(table, "amount") == [1234.5, 2.5, 1234, 7.25]
    assert values(table, "day") == days("2024-03-25", "2024-03-01", "2024-03-02", "2024-03-26")
    assert texts(table, "amount") == ["1,234.50", "2.5", "1,234", "7.25"]
    assert texts(table, "day")[2:] == ["03/02/2024", "03/26/2024"]
    assert texts(prepared("de.csv", Append("en.csv")), "amount")[2:] == ["1.234,50", "2,5"]


def test_a_workbooks_numbers_keep_their_size_among_written_percentages():
    written("a.csv", "rate,box\n1.2%,01234\n2.5%,04455\n")
    pd.DataFrame({"rate": [1.5, 0.02], "box": [1234, 55555]}).to_excel("b.xlsx", index=False)
    table = prepared("a.csv", Append("b.xlsx"))
    assert values(table, "rate") == [0.012, 0.025, 1.5, 0.02]
    assert "leading zeros" in " ".join(table.notes)


def test_a_guess_follows_a_sibling_and_changes_no_cell():
    written("early.csv", "day,class\n01/02/2024,no\n03/02/2024,yes\n")
    written("late.csv", "day,class\n25/02/2024,no\n05/03/2024,yes\n")
    table = prepared("early.csv", Append("late.csv"))
    assert texts(table, "day") == ["01/02/2024", "03/02/2024", "25/02/2024", "05/03/2024"]
    assert values(table, "day") == days("2024-02-01", "2024-02-03", "2024-02-25", "2024-03-05")
    assert not table.doubts

    written("en.csv", ENGLISH), written("vague.csv", "amount;class\n1,234;no\n2,345;yes\n")
    with pytest.raises(UserError, match="decimals or thousands"):
        prepared("en.csv", Append("vague.csv"))


def test_text_under_a_workbook_becomes_typed_cells_with_their_own_formats(cli):
    book = openpyxl.Workbook()
    book.active.append(["amount", "day", "class"])
    for number in range(12):
        book.active.append([number + 0.5, datetime.date(2024, 1, number + 1), "no" if number % 3 else "yes"])
        book.active.cell(number + 2, 1).number_format = "0.000"
    book.save("en.xlsx")
    options = ["--target", "class", "--strategy", "none", "--test-share", 0, "--no-report"]
    cli("balance", "en.xlsx", "--append", written("de.csv", GERMAN), *options, "-o", "out.xlsx")
    rows = list(openpyxl.load_workbook("out.xlsx")["Balanced"].iter_rows(min_row=2))
    assert [(row[0].value, row[0].number_format) for row in (rows[0], *rows[-2:])] == [
        (0.5, "0.000"),
        (1234, "#,##0"),
        (7.25, "0.00"),
    ]
    assert rows[-2][1].value == datetime.datetime(2024, 3, 2)


def test_all_sheets_opens_the_workbook_once_and_skips_other_tables(monkeypatch):
    save_sheets(
        "in.xlsx", Jan=claims(40, 1), Notes=pd.DataFrame({"a": [1]}), Feb=claims(30, 2), Mar=claims(20, 3)
    )
    openings = []
    open_book = workbook._open_book
    monkeypatch.setattr(workbook, "_open_book", lambda data: openings.append(1) or open_book(data))
    table = prepared("in.xlsx", AllSheets(), sheet="Feb")
    assert [source.sheet for source in table.row_sources] == ["Feb", "Jan", "Mar"]
    assert (len(table), len(openings)) == (90, 2)
    assert "passed over" not in " ".join(prepared("in.xlsx", AllSheets()).notes)


def test_rows_are_not_stacked_twice_unnoticed():
    claims(30, 1).to_csv("a.csv", index=False)
    shutil.copy("a.csv", "copy.csv")
    with pytest.raises(UserError, match="would count twice"):
        prepared("a.csv", Append("copy.csv"))
    claims(30, 1).to_excel("a.xlsx", index=False)
    assert "repeat a row above them: 30 of 30" in " ".join(prepared("a.csv", Append("a.xlsx")).notes)


@pytest.mark.parametrize(
    ("ours", "theirs", "expected"),
    [
        (["north ", "NEW  york", "", "West"], ["North", "New York", ""], ["0", "1", "", ""]),
        (["007", "012", "300"], ["7", "12", "300"], ["0", "1", "2"]),
        (["7", "12.0", "5"], ["007", "12", "x"], ["0", "1", ""]),
        (["007", "7", "08"], ["7", "008", "9"], ["", "0", ""]),
        (["7", "8", "9"], ["07", "007", "9"], ["", "", "2"]),
        (["007", "7", "9"], ["007", "8", "9"], ["0", "", "2"]),
        (["25/03/2024", "01/04/2024"], ["2024-04-01", "2024-03-25"], ["1", "0"]),
    ],
)
def test_keys_match_as_people_expect(ours, theirs, expected):
    pd.DataFrame({"key": ours, "size": range(len(ours))}).to_csv("a.csv", index=False)
    pd.DataFrame({"key": theirs, "size": range(len(theirs))}).to_csv("b.csv", index=False)
    assert texts(prepared("a.csv", LookUp("key", "b.csv")), "size (looked up)") == expected


def test_a_key_with_different_rows_is_refused():
    written("a.csv", "key,size\nA,1\nB,2\n"), written("b.csv", "key,rate,zone\nA,1,5\na,2,5\nB,3,6\n")
    with pytest.raises(UserError, match="repeat 1 key, such as “A”"):
        prepared("a.csv", LookUp("key", "b.csv"))
    assert values(prepared("a.csv", LookUp("key", "b.csv", columns=("zone",))), "zone") == [5, 6]


def test_the_lineage_accounts_for_every_row_and_the_export_reopens(cli):
    months = {"Jan": claims(120, 1), "Feb": claims(110, 2)}
    save_sheets("in.xlsx", **months)
    options = ["--all-sheets", "--where", "age >= 30", "--target", "fraud", "--no-report"]
    cli("balance", "in.xlsx", *options, "-o", "out.csv")
    lineage, balanced = pd.read_csv("out.lineage.csv"), pd.read_csv("out.csv")
    real = lineage[lineage.origin == "real"]
    source = pd.concat({sheet: frame.set_axis(frame.index + 2) for sheet, frame in months.items()})
    named = source.loc[list(zip(real.source_sheet, real.source_row, strict=True))]
    assert sorted(named.index) == sorted(source.index)
    assert real.reason.fillna("").str.startswith("step 2: ").tolist() == (named.age < 30).tolist()
    is_balanced = (real.part == "balanced").to_numpy()
    assert balanced.amount[real.index[is_balanced]].tolist() == named.amount[is_balanced].tolist()
    parents = lineage.other_parents.dropna().str.extract(r"(\d+)@(\d)").astype(int)
    assert {source.fraud[list(months)[number - 1], row] for row, number in parents.to_numpy()} == {"yes"}
    read_me = Path("out.readme.txt").read_text(encoding="utf-8")
    assert "230 rows read" in read_me
    assert f"{(source.age < 30).sum()} removed by steps" in read_me
    reopened = cli("inspect", "out.csv")
    assert (reopened["rows"], len(reopened["columns"])) == (is_balanced.sum(), 4)
    assert "real rows removed" not in " ".join(reopened["notes"])


def test_a_recipe_replays_from_another_folder_on_next_months_file(cli, folder, monkeypatch):
    for name, seed, zone in (("jan.xlsx", 1, "Old"), ("feb.xlsx", 2, "New")):
        save_sheets(name, Data=claims(90, seed), Zones=pd.DataFrame({"branch": list("AB"), "zone": zone}))
    claims(50, 3).to_csv("extra.csv", index=False)
    steps = ["--append", "extra.csv", "--join", "jan.xlsx", "--join-sheet", "Zones", "--on", "branch"]
    options = ["--target", "fraud", "--no-report", "--overwrite"]
    assert "is an input" in cli("balance", "jan.xlsx", *steps, *options, "-o", "extra.csv", status=2)
    cli("balance", "jan.xlsx", *steps, *options, "-o", "out.csv")

    (folder / "elsewhere").mkdir()
    monkeypatch.chdir("elsewhere")
    replay = ["balance", "../feb.xlsx", "--recipe", "../out.recipe.json", *options, "-o", "next.csv"]
    cli(*replay)
    assert set(pd.read_csv("next.csv").zone.dropna()) == {"New"}
    recipe = json.loads((folder / "out.recipe.json").read_text())
    recipe["steps"][0]["file"] = "gone.csv"
    (folder / "out.recipe.json").write_text(json.dumps(recipe))
    assert f"{folder / 'gone.csv'} is missing" in cli(*replay, status=2)


def test_marked_test_rows_are_used_exactly(cli):
    frame = claims(200, 1).assign(split=["train", "train", "train", "test"] * 50)
    frame.to_csv("in.csv", index=False)
    options = ["--test-where", "split = test", "--target", "fraud"]
    cli("balance", "in.csv", *options, "--test-share", 0, "--no-report", "-o", "out.csv")
    assert pd.read_csv("out.test.csv").amount.tolist() == frame.amount[frame.split == "test"].tolist()
    assert cli("inspect", "in.csv", *options)["columns"][-1]["role"] == "ignored"
    assert "source_file" not in pd.read_csv("out.lineage.csv")
    assert "none to test on" in cli("inspect", "in.csv", "--test-where", "split = tset", status=2)


def test_a_small_test_file_is_scored_on_without_its_duplicates_in_training(cli):
    training = claims(200, 1).assign(customer_id=[f"C{number // 2:04}" for number in range(200)])
    test = pd.concat(
        [claims(25, 2).assign(customer_id=[f"C{number:04}" for number in range(98, 123)]), training[:3]]
    )
    training.to_csv("in.csv", index=False), test.to_csv("test.csv", index=False)
    options = ["--test-file", "test.csv", "--target", "fraud", "--model", "logistic", "--strategy", "none"]
    answer = cli("balance", "in.csv", *options, "-o", "out.csv")
    assert sum(answer["before"].values()) == 197
    assert np.sum(answer["metrics"]["original"]["confusion"]) == 28
    for warning in ("left out 3 rows found in both", "“customer_id” of 3 test rows", "hold only"):
        assert warning in answer["verdict"]
    lineage = pd.read_csv("out.lineage.csv")
    assert lineage.source_row[lineage.reason == "also among the test rows"].tolist() == [2, 3, 4]
    assert "predefined test set of 28 rows" in Path("out.report.html").read_text(encoding="utf-8")


def test_a_key_with_a_thousands_point_is_not_taken_for_a_smaller_one():
    written("main.csv", "key;x\n1;1,5\n1.000;2,5\n2.000;3,5\n")
    other = written("other.csv", "key,name\n1,one\n2,two\n1000,thousand\n")
    assert texts(prepared("main.csv", LookUp("key", other)), "name") == ["one", "thousand", ""]


@pytest.mark.parametrize("encoding", ["cp1250", "utf-8"])
def test_a_chosen_code_page_holds_for_a_stacked_file_that_is_not_unicode(encoding):
    Path("jan.csv").write_text("town,x\nŁódź,1\nGdańsk,2\n", encoding="cp1250")
    Path("feb.csv").write_text("town,x\nŁódź,3\nGdańsk,4\n", encoding=encoding)
    january = jobs.open_table(Path("jan.csv"), Reading(encoding="cp1250"), Progress())
    stacked = jobs.apply_steps(Sources(january), [Append("feb.csv")], Progress())
    assert texts(stacked, "town") == ["Łódź", "Gdańsk"] * 2
