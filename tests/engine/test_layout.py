"""Totals, repeated headers, other tables and hidden cells, wherever they stand in a sheet."""

import zipfile

import openpyxl
import pytest

from engine import RESOURCES
from engine.recipe import Recipe
from tests.tables import mixed, read, texts

FRAME = mixed(no=50, yes=10)[["flag", "amount", "plan", "class"]].replace("", "basic").sort_values("plan")
FRAME["amount"] = (
    FRAME.amount.round() + 0.25
)  # A whole number would be spelled 5.0 in text, and 5 in a sheet.
HEADER = list(FRAME)
ROWS = FRAME.to_numpy().tolist()
SUMMARY = [["Plan", "Customers", "Mean amount"], ["basic", 30, 1.5], ["plus", 20, 2.5], ["pro", 10, 3.5]]


def csv(*rows):
    return "".join(",".join(map(str, [*row, *[""] * (len(HEADER) - len(row))])) + "\n" for row in rows)


CLEAN = texts(read(csv(HEADER, *ROWS)))


def with_subtotals(total_of):
    rows = [HEADER]
    for plan, group in FRAME.groupby("plan"):
        rows += [*group.to_numpy().tolist(), total_of(plan, group)]
    return csv(*rows)


def book_of(*rows):
    book = openpyxl.Workbook()
    for row in rows:
        book.active.append(row)
    return book


def saved(book, folder):
    book.save(folder / "book.xlsx")
    return folder / "book.xlsx"


def overruled(origin, alternative=0):
    (notice,) = read(origin).notices
    return read(origin, **vars(notice.alternatives[alternative].edit(Recipe()).reading))


SUBTOTALS = {
    "sum": lambda plan, group: ["", group.amount.sum(), f"{plan} Total"],
    "count": lambda plan, group: ["", "", f"{plan} Count", len(group)],
    "never calculated": lambda plan, group: ["", "", f"{plan} Ergebnis"],
    "unlisted language": lambda plan, group: ["", group.amount.mean(), f"{plan} Keskiarvo"],
    "maximum": lambda plan, group: ["", group.amount.max(), f"{plan} Max"],
    "bare": lambda plan, group: ["", round(group.amount.sum(), 2)],
    "label among numbers": lambda plan, group: ["Subtotal", group.amount.sum(), plan],
    "no gaps": lambda plan, group: [group.flag.sum(), group.amount.sum(), "Total", len(group)],
}


@pytest.mark.parametrize("sort", SUBTOTALS)
def test_subtotals_are_passed_over_until_the_user_objects(sort):
    text = with_subtotals(SUBTOTALS[sort])
    assert texts(read(text)) == CLEAN
    assert len(overruled(text)) == len(ROWS) + 3


@pytest.mark.parametrize(
    "row",
    [
        ["", "", "gold"],
        ["", 12.5],
        ["", 12.5, "Total Foods"],
        [1, 12.5, "Total", "no"],
        [1, 12.5, "Total"],
        ["", 12.5, "Average", "no"],
        ["refused", "absent", "pro", "no"],
        ["", "", "pro plus"],
    ],
    ids=str,
)
@pytest.mark.parametrize("gap", [[], [[]]], ids=["", "after an empty row"])
def test_an_odd_row_of_data_is_kept(row, gap):
    table = read(csv(HEADER, *ROWS[:30], *gap, row, *ROWS[30:], *gap, row))
    assert (len(table), table.notices) == (len(ROWS) + 2, ())


@pytest.mark.parametrize("spell", [str.upper, lambda name: name.replace("flag", '\ufeff"flag"')])
def test_a_repeated_header_is_known_in_another_spelling(spell):
    assert texts(read(csv(HEADER, *ROWS[:30], list(map(spell, HEADER)), *ROWS[30:]))) == CLEAN


@pytest.mark.parametrize("gap", [[], [[]]])
def test_rows_under_a_reordered_header_are_matched_by_name(gap):
    backwards = [row[::-1] for row in [HEADER, *ROWS[5:]]]
    assert texts(read(csv(HEADER, *ROWS[:5], *gap, *backwards))) == CLEAN


def test_a_name_that_a_repeated_header_adds_gets_a_column(folder):
    wider = [["shop", *HEADER], *(["A", *row] for row in ROWS[30:])]
    table = read(saved(book_of(HEADER, *ROWS[:30], *wider), folder))
    assert texts(table) == CLEAN | {"shop": [""] * 30 + ["A"] * 30}


@pytest.mark.parametrize("between", [[], [[]], [[], [], ["By plan"]]], ids=len)
def test_a_table_below_is_passed_over_and_can_be_opened(between):
    text = csv(HEADER, *ROWS, *between, *SUMMARY)
    assert texts(read(text)) == CLEAN
    assert texts(overruled(text))["Customers"] == ["30", "20", "10"]
    assert len(overruled(text, 1)) >= len(ROWS) + len(SUMMARY)


def test_a_summary_above_the_data_is_passed_over():
    assert texts(read(csv(*SUMMARY, [], HEADER, *ROWS))) == CLEAN


@pytest.mark.parametrize("beside", [[HEADER, *ROWS[::-1]], SUMMARY], ids=["same names", "shorter"])
def test_a_table_beside_is_passed_over_until_the_user_objects(folder, beside):
    padded = beside + [[]] * len(ROWS)
    path = saved(book_of(*([*a, None, *b] for a, b in zip([HEADER, *ROWS], padded, strict=False))), folder)
    assert texts(read(path)) == CLEAN
    assert len(overruled(path).columns) == len(HEADER) + len(beside[0])


@pytest.mark.parametrize(
    "codes", [["X1", "X2", "X3", "Y"], ["", "V1", "V2", "V3"], ["Q1", "Q2a", "Q2b", "Q3"]]
)
def test_the_names_under_a_row_of_codes_are_taken(codes):
    text = csv(codes, HEADER, *ROWS)
    assert texts(read(text)) == CLEAN
    assert codes[1] in texts(overruled(text))
    assert codes[1] in texts(read(csv(codes, ["(kg)", "EUR", "m", "%"], *ROWS)))


def test_hidden_rows_are_read_and_can_be_left_out(folder):
    book = book_of(HEADER, *ROWS)
    book.active.row_dimensions.group(3, 5, hidden=True)
    path = saved(book, folder)
    assert texts(read(path)) == CLEAN
    assert overruled(path).row_numbers[:2].tolist() == [2, 6]


def test_hidden_columns_are_read_and_can_be_left_out(folder):
    book = book_of(*([None, *row] for row in [HEADER, *ROWS]))
    book.active.column_dimensions.group("C", "D", hidden=True)
    path = saved(book, folder)
    assert texts(read(path)) == CLEAN
    assert list(texts(overruled(path))) == ["flag", "class"]


def test_an_ods_tells_its_filtered_rows(folder):
    source = RESOURCES / "formats" / "check.ods"
    with zipfile.ZipFile(source) as shown, zipfile.ZipFile("filtered.ods", "w") as filtered:
        for part in shown.namelist():
            pieces = shown.read(part).split(b"<table:table-row", 2)
            if len(pieces) > 2:
                pieces[2] = b' table:visibility="filter"' + pieces[2]
            filtered.writestr(part, b"<table:table-row".join(pieces))
    assert overruled(folder / "filtered.ods").row_numbers.tolist() == read(source).row_numbers[1:].tolist()


def test_only_sheets_with_the_same_columns_are_offered(folder):
    book = book_of(HEADER, *ROWS)
    for name, rows in {"Plans": SUMMARY, "May": [["In May"], HEADER[::-1], ROWS[0][::-1]]}.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    path = saved(book, folder)
    assert read(path).source.like_sheets == ("May",)
    assert overruled(path, alternative=1).source.reading.sheet == "May"


def test_notes_about_one_row_or_formula_are_singular(folder):
    assert "It was kept" in read(csv(HEADER, *ROWS) + "1,2.5,pro\n").notes[0]
    assert "so that it is calculated" in read(saved(book_of(["a", "b"], [1, "=A2"], [2, 3]), folder)).notes[0]
