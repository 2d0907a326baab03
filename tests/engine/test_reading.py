"""Finding the table and reading its values, in files as people save them."""

import io
import re
import zipfile
from datetime import date

import numpy as np
import openpyxl
import pytest
import xlsxwriter

from engine import RESOURCES
from engine.errors import UserError
from tests.tables import mixed, read, texts

FRAME = mixed(no=50, yes=10)
CLEAN = FRAME.to_csv(index=False, lineterminator="\n")
HEADER, *BODY = CLEAN.splitlines()
WAYS_TO_SAVE = {
    "title": f"Customers, by plan\n\n{CLEAN}",
    "export notes": f"Exported by,Finance\nRows,60\nDate,2024-01-31\n\n{CLEAN}",
    "padded title": f"Customers,,,,,,\n,,,,,,\n{CLEAN}",
    "group names": f"Who,Figures,,,Account,,\n{CLEAN}",
    "units": "\n".join([HEADER, ",EUR,years,,,,", *BODY]),
    "repeated header": "\n".join([HEADER, *BODY[:30], HEADER, *BODY[30:]]),
    "empty rows": "\n".join([HEADER, "", *BODY[:9], ",,,,,,", "  ", *BODY[9:], "", ""]),
    "starts at B3": "\n\n" + "\n".join(f",{line}" for line in [HEADER, *BODY]),
    "empty column": "\n".join(line.replace(",", ",,", 1) for line in [HEADER, *BODY]),
    "total": f"{CLEAN}Total,{FRAME.amount.sum():.2f},,,,,\n",
    "bare total": f"{CLEAN},{FRAME.amount.sum():.2f},,,,{FRAME.flag.sum()},\n",
    "footnotes": f"{CLEAN}\nSource: our books\nPrinted on Monday\n",
    "closing rule": f"{CLEAN}=====\n",
    "semicolons": CLEAN.replace(",", ";"),
    "tabs": CLEAN.replace(",", "\t"),
    "bars": CLEAN.replace(",", "|"),
    "sep line": "sep=:\n" + CLEAN.replace(",", ":"),
    "spaced": CLEAN.replace(",", ", "),
    "quoted": FRAME.to_csv(index=False, quoting=1),
    "old Mac": CLEAN.replace("\n", "\r"),
    "end-of-file mark": CLEAN + "\x1a",
    "Windows": CLEAN.replace("\n", "\r\n"),
}


def save(folder, content, name="table.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def workbook(folder, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return book, folder / "book.xlsx"


def read_book(book, path, **reading):
    book.save(path)
    return read(path, **reading)


def column_of(*cells, **reading):
    return read("x\tk\n" + "".join(f"{cell}\ta\n" for cell in cells), header_row=1, **reading).columns[0]


@pytest.mark.parametrize("way", WAYS_TO_SAVE)
def test_the_same_table_saved_another_way_has_the_same_cells(folder, way):
    assert texts(read(save(folder, WAYS_TO_SAVE[way]))) == texts(read(CLEAN))


@pytest.mark.parametrize(
    "way",
    ["title", "group names", "units", "repeated header", "empty rows", "total", "footnotes", "empty column"],
)
def test_what_is_passed_over_is_named(way):
    assert any("Passed over" in note for note in read(WAYS_TO_SAVE[way]).notes)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-32", "cp1252"])
def test_usual_encodings(folder, encoding):
    assert "£ née" in texts(read(save(folder, CLEAN.replace("plus", "£ née").encode(encoding))))["plan"]


def test_rows_are_numbered_as_in_excel():
    table = read('Title\n\na,b\n1,"two\nlines"\n\n2,y\n3,z\n')
    assert (table.source.reading.header_row, table.row_numbers.tolist()) == (3, [4, 6, 7])


def test_with_no_header_the_first_row_is_data():
    table = read("\n".join(BODY))
    assert (len(table), table.columns[0].name) == (60, "Column 1")


def test_a_header_of_years_or_indices_is_a_header():
    for header in ("0,1,2,3", "2020,2021,2022,2023"):
        assert len(read(f"{header}\n" + "5,7,2.5,1\n8,3,1.5,0\n" * 9)) == 18


def test_a_header_of_wavelengths_is_a_header():
    table = read("400,402.5,410,450,class\n" + "0.5,0.7,0.25,0.1,a\n0.8,0.3,0.15,0.2,b\n" * 9)
    assert (len(table), table.columns[1].name) == (18, "402.5")


def test_a_last_row_that_starts_like_a_total_is_still_data():
    assert len(read(f"{CLEAN}Total Foods,12.5,,2020-01-01,basic,1,no\n")) == 61


def test_one_leading_zero_makes_no_code():
    assert column_of(*range(5, 60), "07").kind == "number"
    assert column_of(*range(10_000, 10_060), "02134").kind == "category"


def test_a_two_row_header_names_its_columns_in_full():
    table = read(
        "id,Sales,,Costs,,class\n,Q1,Q2,Q1,Q2,\n" + "".join(f"{n},1,2,3,4,{'ab'[n % 2]}\n" for n in range(20))
    )
    assert list(texts(table)) == ["id", "Sales Q1", "Sales Q2", "Costs Q1", "Costs Q2", "class"]
    assert len(table) == 20


def test_blank_and_repeated_names():
    assert list(texts(read(",a,A,b\n" + "1,2,3,4\n" * 3))) == ["Column 1", "a", "A_2", "b"]


def test_ragged_rows_are_kept_and_named():
    table = read("\n".join([HEADER, *BODY[:5], "C9,1.5", BODY[5] + ",extra", *BODY[6:]]))
    assert len(table) == 61
    assert texts(table)["Column 8"][6] == "extra"
    assert "rows 7 and 8" in " ".join(table.notes)


def test_an_unclosed_quote_is_refused_rather_than_swallowing_rows():
    with pytest.raises(UserError, match=r"row 7 is never closed"):
        read("\n".join([HEADER, *BODY[:5], BODY[5].replace(",", ',"', 1), *BODY[6:]]))


@pytest.mark.parametrize(
    ("cells", "numbers"),
    [
        (["1,5", "1.234,56", "-2"], [1.5, 1234.56, -2]),
        (["1,234.5", "12,34,567", "1e3"], [1234.5, 1234567, 1000]),
        (["1\u202f234,5", "1'000", "7"], [1234.5, 1000, 7]),
        (["$1,200.00", "($5.50)", "-$3", "4.5 €"], [1200, -5.5, -3, 4.5]),
        (["12.3%", "7 %", "−2%"], [0.123, 0.07, -0.02]),
        (["5-", " 6 ", "+7", "1.797e308"], [-5, 6, 7, np.nan]),
        (["1", " ", "?", "N/A", "#DIV/0!", "2", "3", "oops"], [1, *[np.nan] * 4, 2, 3, np.nan]),
    ],
)
def test_numbers_as_people_write_them(cells, numbers):
    column = column_of(*cells)
    assert column.kind == "number"
    np.testing.assert_array_equal(column.values(), numbers)


@pytest.mark.parametrize(
    "cell",
    [
        "1.234,50 €",
        "$1,234.50",
        "($1,234.50)",
        "12.5%",
        "0.50",
        "1 234,5",
        "31/01/2024",
        "1/31/2024",
        "31-JAN-24",
        "January 31, 2024",
        "2024-01-31T08:05:00",
        "31.01.2024 08:05",
        "08:05",
    ],
)
def test_new_values_are_spelled_like_the_real_ones(cell):
    column = column_of(cell, cell)
    assert column.measured
    assert column.write(column.values()).at([0]) == [cell]


@pytest.mark.parametrize(
    "cells",
    [
        ["02/03/2024", "31/12/2024"],
        ["03/02/24", "12/31/24"],
        ["2 Mar 2024", "2024-12-31"],
        ["2024/3/2", "2024/12/31"],
    ],
)
def test_day_or_month_first_is_decided_for_the_whole_column(cells):
    assert column_of(*cells).values().tolist() == [
        (day - date(1970, 1, 1)).days for day in (date(2024, 3, 2), date(2024, 12, 31))
    ]


def test_only_a_real_ambiguity_is_a_doubt():
    vague = "when;sum\n01/02/2024;1,234\n03/04/2024;2,345\n"
    assert len(read(vague).doubts) == 2
    assert not read(vague + "13/04/2024;2,5\n").doubts
    chosen = read(vague, day_first=False, decimal=".")
    assert not chosen.doubts
    assert [column.values()[0] for column in chosen.columns] == [
        (date(2024, 1, 2) - date(1970, 1, 1)).days,
        1234,
    ]


def test_na_and_none_are_values_in_a_category():
    column = column_of(*["NA", "None", "EU", ""] * 3)
    assert (column.kind, column.distinct, column.blanks) == ("category", 3, 3)


def test_the_data_sheet_is_found_behind_a_cover_and_a_dictionary(folder):
    dictionary = [["Field", "Meaning"], *([name, f"All about {name}"] for name in FRAME)]
    rows = [line.split(",") for line in CLEAN.splitlines()]
    book, path = workbook(folder, Front=[["Our study"]], Fields=dictionary, Rows=rows)
    assert read_book(book, path).source.reading.sheet == "Rows"
    assert len(read(path, sheet=" fields")) == 7
    with pytest.raises(UserError, match="Its sheets are"):
        read(path, sheet="Nope")


def test_a_value_merged_down_a_column_belongs_to_each_row(folder):
    book, path = workbook(folder, S=[["site", "x"], ["North", 1], [None, 2], ["South", 3], [None, 4]])
    book["S"].merge_cells("A2:A3")
    book["S"].merge_cells("A4:A5")
    assert texts(read_book(book, path))["site"] == ["North", "North", "South", "South"]


def test_formulas_with_no_saved_value_are_reported(folder):
    table = read_book(*workbook(folder, S=[["a", "b"], [1, "=A2*2"], [2, "=A3*2"]]))
    assert "2 formulas had no saved value and read as blank (B2 and B3)" in table.notes[0]
    with xlsxwriter.Workbook(folder / "zeros.xlsx") as book:
        sheet = book.add_worksheet()
        for index, row in enumerate([["a", "b"], [1, "=A2*2"], [2, "=A3*2"]]):
            sheet.write_row(index, 0, row)
    assert "never have been calculated" in read(folder / "zeros.xlsx").notes[0]


def test_sheets_whose_names_differ_by_a_space_are_told_apart(folder):
    book, path = workbook(folder, **{"May": [["a"], [1]], "May ": [["b"], [2]]})
    assert texts(read_book(book, path, sheet="May ")) == {"b": ["2"]}


def test_a_number_too_large_for_its_duration_format_is_named(folder):
    book, path = workbook(folder, S=[["a"], [1e12]])
    book["S"]["A2"].number_format = "[h]:mm:ss"
    with pytest.raises(UserError, match="formatted as a duration"):
        read_book(book, path)


def test_a_sheet_with_prefixed_tags_tells_its_hidden_rows_formulas_and_formats(folder):
    book, path = workbook(folder, S=[["a", "b"], [1, 0.5], [2, 0.25], [3, "=A2"], [4, 0.1]])
    book["S"].row_dimensions[3].hidden = True
    book["S"]["B2"].number_format = "0%"
    plain = read_book(book, path)
    with zipfile.ZipFile(path) as source, zipfile.ZipFile("prefixed.xlsx", "w") as prefixed:
        for part in source.namelist():
            xml = source.read(part)
            if "worksheets/" in part:
                xml = re.sub(rb"(</?)(?=\w)", rb"\1x:", xml).replace(b"xmlns=", b"xmlns:x=")
            prefixed.writestr(part, xml)
    table = read(folder / "prefixed.xlsx")
    assert len(table.notes) == 2
    assert table.notes == plain.notes
    formats, codes = table.columns[1].sheet_format.at(table.row_numbers)
    assert [formats[code] for code in codes] == ["0%", "General", "General", "General"]


def test_content_decides_the_format(folder):
    book, path = workbook(folder, S=[["a"], [1]])
    book.save(path)
    assert len(read(save(folder, path.read_bytes(), "really_a_workbook.csv"))) == 1
    assert len(read(save(folder, CLEAN, "really_text.xlsx"))) == 60


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"", "empty"),
        (b",,\n,,\n", "empty"),
        (b"PK\x03\x04 cut", "damaged"),
        (b"\xd0\xcf\x11\xe0 cut", "damaged"),
        (b"PAR1 cut", "damaged"),
        (b"%PDF-1.4", "PDF"),
        (bytes(range(256)) * 9, "neither"),
        (b"<html><table>", "web page"),
        (b"," * 20_000 + b"a\n", "columns"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_an_unusable_file_is_refused_with_its_cause(folder, content, cause):
    with pytest.raises(UserError, match=cause):
        read(save(folder, content, "bad.xlsx"))


def test_an_ods_sheet_of_endless_repeats_is_refused(folder):
    repeats = (
        b'<table:table-row table:number-rows-repeated="1000000"><table:table-cell '
        b'table:number-columns-repeated="90" office:value-type="float" office:value="1"/></table:table-row>'
    )
    with (
        zipfile.ZipFile(RESOURCES / "formats" / "check.ods") as small,
        zipfile.ZipFile("big.ods", "w") as big,
    ):
        for part in small.namelist():
            big.writestr(part, small.read(part).replace(b"</table:table>", repeats + b"</table:table>"))
    with pytest.raises(UserError, match="row 1,000,004 and column 90"):
        read(folder / "big.ods")


@pytest.mark.parametrize(
    ("cell", "position"), [("XFD1048576", "row 1,048,576 and column 16,384"), ("CA1000000", "column 79")]
)
def test_a_stray_cell_is_refused_by_its_position(folder, cell, position):
    book, path = workbook(folder, S=[["a"], [1]])
    book["S"][cell] = "x"
    with pytest.raises(UserError, match=f"the sheet “S” .*{position}"):
        read_book(book, path)


def test_a_small_workbook_that_unpacks_to_a_huge_one_is_refused(folder):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", bytes(210_000_000))
    with pytest.raises(UserError, match="unpacks"):
        read(save(folder, packed.getvalue(), "bomb.xlsx"))
