"""No export changes a real cell: its value, its look or its type."""

import struct
import tempfile
import uuid
from datetime import date, datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.io import arff

from engine import RESOURCES
from engine.files.number_formats import SheetFormats
from tests.engine.test_export import as_csv, export, pass_through, sheet_cells
from tests.tables import mixed, read, texts

AMOUNT = st.tuples(st.sampled_from(["", "$", "£", "€", "<"]), st.integers(1, 10**7), st.integers(0, 3))


@settings(max_examples=15)
@given(st.lists(AMOUNT, min_size=3, max_size=12))
def test_a_sheet_shows_every_amount_as_it_was_written(amounts):
    written = [f"{sign}{number / 10**decimals:.{decimals}f}" for sign, number, decimals in amounts]
    with tempfile.TemporaryDirectory() as folder:
        source = as_csv({"n": range(len(written)), "v": written})
        path = pass_through(source, Path(folder) / "out.xlsx", kinds={"v": "number"}, keep=("v",))
        cells = sheet_cells(path)["v"]

    def shown(cell):
        if cell.data_type == "s":
            return cell.value
        sign, _, digits = cell.number_format.rpartition('"')
        return f"{sign[1:]}{cell.value:.{len(digits.partition('.')[2])}f}"

    assert [shown(cell) for cell in cells] == written
    assert [cell.data_type == "s" for cell in cells] == [text.startswith("<") for text in written]


@pytest.mark.parametrize(
    "written",
    [
        ["2.6.15", "1.1.10", "4.17.12"],
        ["10.11.12", "11.10.10", "12.11.13"],
        ["21:23", "45:10", "3:05"],
        ["Mar-15", "Apr-12", "Jan-03"],
        ["01/02/2024", "03/04/2024", "05/06/2024"],
        ["0.12345678901234567891", "12E3", "0.22345678901234567891"],
    ],
)
@pytest.mark.parametrize("suffix", [".xlsx", ".parquet"])
def test_text_whose_meaning_is_unsure_stays_text(folder, written, suffix):
    path = pass_through(as_csv({"n": [5, 3, 9], "v": written}), f"out{suffix}", keep=("v",))
    assert texts(read(path, header_row=1))["v"] == written


def test_two_digit_births_and_long_durations_reach_a_sheet(folder):
    numbers = range(40, 99, 2)
    columns = {
        "date of birth": [f"20/02/{year}" for year in numbers],
        "wait": [f"{hours}:10:00" for hours in numbers],
    }
    cells = sheet_cells(pass_through(as_csv(columns), "out.xlsx", keep=tuple(columns)))
    assert [cell.value.year for cell in cells["date of birth"]] == [1900 + year for year in numbers]
    assert [cell.value.total_seconds() for cell in cells["wait"]] == [3600 * hours + 600 for hours in numbers]


def test_each_spelling_of_a_date_keeps_its_look(folder):
    written = ["31/01/2024", "1/2/2024", "2024-02-03", "4 Feb 2024"]
    cells = sheet_cells(pass_through(as_csv({"day": written}), "out.xlsx", keep=("day",)))["day"]
    assert [cell.value.day for cell in cells] == [31, 1, 3, 4]
    assert [cell.number_format for cell in cells] == [
        r"dd\/mm\/yyyy",
        r"d\/m\/yyyy",
        "yyyy-mm-dd",
        "d mmm yyyy",
    ]


@pytest.mark.parametrize("source", ["in.csv", "in.xlsx"])
def test_a_made_row_has_its_parents_currency(folder, source):
    frame = mixed(no=150, yes=30)
    signs = np.random.default_rng(0).choice(["$", "£", "€"], len(frame))
    frame.assign(amount=signs + frame.amount.map("{:.2f}".format)).to_csv("in.csv", index=False)
    with pd.ExcelWriter("in.xlsx", engine="openpyxl") as writer:
        frame.to_excel(writer, index=False)
        for cell, sign in zip(writer.book.active["B"][1:], signs, strict=True):
            cell.number_format = f'"{sign}"0.00'
    export(Path(source), "out.xlsx")
    cells = sheet_cells("out.xlsx")["amount"] + sheet_cells("out.xlsx", "Test")["amount"]
    parents = [cell.value - 2 for cell in sheet_cells("out.xlsx", "Lineage")["source_row"]]
    expected = [f'"{sign}"0.00' for sign in signs[parents]]
    assert [cell.number_format for cell in cells] == expected
    assert {cell.data_type for cell in cells} == {"n"}

    # Our own cells have no addresses.
    formats, codes = SheetFormats(Path("out.xlsx").read_bytes(), "Balanced").at(np.arange(100) + 2, 0)
    assert [formats[code] for code in codes] == expected[:100]


def test_the_date_format_of_an_xls_stays_that_of_the_readers_country():
    """Every style of a real file is given the built-in format 14."""
    data = bytearray((RESOURCES / "formats" / "check.xls").read_bytes())
    style_record = struct.pack("<HH", 0xE0, 20)
    start = data.find(style_record)
    while data[start : start + 4] == style_record:
        struct.pack_into("<H", data, start + 6, 14)
        start += 24
    sheet = read(RESOURCES / "formats" / "check.xls").source.reading.sheet
    formats, (code,) = SheetFormats(bytes(data), sheet).at(np.array([2]), 0)
    assert openpyxl.styles.numbers.builtin_format_id(formats[code]) == 14


STORED = {
    pa.int64(): st.integers(-(2**63), 2**63 - 1),
    pa.uint8(): st.integers(0, 255),
    pa.decimal128(30, 4): st.decimals(-(10**20), 10**20, places=4),
    pa.duration("ns"): st.integers(-(10**17), 10**17),
    pa.duration("s"): st.integers(0, 10**7),
    pa.timestamp("us", "Europe/Oslo"): st.integers(0, 2 * 10**15),
    pa.timestamp("ns"): st.integers(0, 2 * 10**18),
    pa.uuid(): st.uuids().map(lambda value: value.bytes),
    pa.large_string(): st.sampled_from(["007", "a", ""]),
    pa.null(): st.none(),
}


@settings(max_examples=15)
@given(st.tuples(*(st.lists(st.none() | values, min_size=6, max_size=6) for values in STORED.values())))
def test_parquet_keeps_every_value_in_every_type(columns):
    arrays = [pa.array(values, arrow_type) for values, arrow_type in zip(columns, STORED, strict=True)]
    names = [f"v{index}" for index in range(len(arrays))]
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "in.parquet"
        pq.write_table(pa.table([*arrays, list("aabaab")], [*names, "class"]), source)
        path = pass_through(source, Path(folder) / "out.parquet", keep=tuple(names))
        assert pq.read_table(path).equals(pq.read_table(source))


def test_parquet_keeps_its_types_in_every_file_with_made_rows(folder, cli):
    frame = mixed(no=150, yes=30)
    frame = frame.assign(
        amount=[Decimal(f"{amount:.2f}") for amount in frame.amount],
        wait=pd.to_timedelta((frame.amount * 997).round(), unit="s"),
        seen=(frame.joined + pd.Timedelta(hours=9)).sample(frac=1, random_state=0).to_numpy(),
        plan=pd.Categorical(frame.plan, ["pro", "plus", "unused", "basic", ""], ordered=True),
    )
    frame["seen"] = frame.seen.dt.tz_localize("Europe/Oslo")
    keys = pa.array([uuid.UUID(int=7919**9 * row).bytes for row in range(len(frame))], pa.uuid())
    pq.write_table(pa.Table.from_pandas(frame).append_column("key", keys), "in.parquet")
    export(Path("in.parquet"), "out.parquet")
    cli("score", "in.parquet", "--train", "in.parquet", "--model", "logistic", "-o", "out.scored.parquet")
    source = pd.read_parquet("in.parquet").dtypes
    for part in ("", ".test", ".lineage", ".scored"):
        schema = pq.read_schema(f"out{part}.parquet")
        names = [name for name in schema.names if name in source]
        assert [schema.field(name).type for name in names] == [
            pq.read_schema("in.parquet").field(name).type for name in names
        ]
        assert pd.read_parquet(f"out{part}.parquet").dtypes[names].to_dict() == source[names].to_dict()
    assert "key" in pq.read_schema("out.lineage.parquet").names


def test_from_csv_every_parquet_file_has_the_same_types(folder):
    frame = mixed().astype({"amount": str})
    frame.loc[0, "amount"] = "N/A"
    export(frame, "out.parquet")
    assert pq.read_schema("out.parquet") == pq.read_schema("out.test.parquet")
    assert pq.read_schema("out.parquet").types[:3] == [pa.string(), pa.int64(), pa.date32()]


def test_long_stored_numbers_reach_a_sheet_whole(folder):
    long = {"whole": [2**60, 10**15 + 2, 5], "exact": [Decimal("1234567890123456.78"), Decimal("1.10"), None]}
    pq.write_table(pa.table(long | {"class": list("aab")}), "in.parquet")
    cells = sheet_cells(pass_through(Path("in.parquet"), "out.xlsx", keep=tuple(long)))
    assert [cell.value for cell in cells["whole"]] == [str(2**60), str(10**15 + 2), 5]
    assert [cell.value for cell in cells["exact"]] == ["1234567890123456.78", 1.1, None]


def test_a_label_is_guarded_only_if_it_could_call_something(folder):
    labels = ["+ve (confirmed)", "-ve", "-2+3", "=", '+HYPERLINK ("x")', "=1+1", "-1+cmd|' /C calc'!A0"]
    notes = ["+A1", "-2+3", "-$B$2*2", "@A1", "-5", "- none", "-1.5e-05"]
    pass_through(pd.DataFrame({"note": notes * 6, "class": labels * 6}), "out.csv", keep=("note",))
    written = pd.read_csv("out.csv").head(7)
    assert list(written["class"]) == labels[:4] + [f"'{label}" for label in labels[4:]]
    assert list(written["note"]) == [f"'{note}" for note in notes[:4]] + notes[4:]


def test_arff_files_have_one_header_and_the_class_last(folder):
    frame = mixed().replace({"plan": {"plus": "plus, 5%", "pro": "?"}}).rename(columns={"age": "age (years)"})
    frame = frame.assign(**{"class": (frame["class"] == "yes").astype(int)})
    frame["seen"] = datetime(2024, 1, 1) + pd.to_timedelta(
        frame.amount.sample(frac=1, random_state=0).to_numpy().round(), "h"
    )
    frame.loc[0, "plan"] = "the only one's"
    export(frame, "out.arff")
    headers = {Path(name).read_text().partition("@data")[0] for name in ("out.arff", "out.test.arff")}
    assert len(headers) == 1
    rows, header = arff.loadarff("out.test.arff")
    assert (header.names()[-1], header["class"]) == ("class", ("nominal", ("0", "1")))
    lineage = pd.read_csv("out.lineage.csv")
    real = frame.loc[lineage.source_row[lineage.part == "test"] - 2]
    np.testing.assert_array_equal(rows["age (years)"], real["age (years)"].astype(float))
    np.testing.assert_array_equal(rows["seen"], real.seen)
    assert rows["joined"].tolist() == [date(*day.timetuple()[:3]) for day in real.joined]
    assert [plan.decode() for plan in rows["plan"]] == [plan or "?" for plan in real.plan]
    assert len(arff.loadarff("out.arff")[0]) == (lineage.part == "balanced").sum()


def test_class_weights_are_no_attribute_of_an_arff_file(folder):
    export(mixed(no=200, yes=40, other=20), "out.arff", strategy="class-weights", leave_out=("other",))
    assert arff.loadarff("out.arff")[1]["class"] == ("nominal", ("no", "yes"))
    assert arff.loadarff("out.arff")[1].names()[-1] == "class"
    assert Path("out.test.arff").read_text().endswith(",{1}\n")
