"""Reading a block at a time. The limits are lowered, and the results compared with reading the file whole."""

import gzip
import hashlib
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from engine import jobs, limits
from engine.errors import Cancelled, UserError
from engine.files.large import is_large, open_large
from engine.files.streaming import Block
from engine.progress import Progress
from engine.recipe import Reading, Recipe

ROWS = 3_000


@pytest.fixture(autouse=True)
def small_blocks(folder, monkeypatch):
    monkeypatch.setattr(limits, "HEAD_BYTES", 8_000)
    monkeypatch.setattr(limits, "BLOCK_BYTES", 15_000)


def lines(separator=",", remark=lambda row: f"note {row % 7}"):
    random = np.random.default_rng(0)
    rows = [
        [f"K{row:05}", f"{random.normal(50, 9):.2f}", remark(row), "yes" if row % 40 == 9 else "no"]
        for row in range(ROWS)
    ]
    return [separator.join(row) for row in [["key", "amount", "remark", "class"], *rows]]


def text(rows, end="\n"):
    return end.join(rows) + end


def inserted(at, *extra):
    rows = lines()
    return text([*rows[:at], *extra, *rows[at:]])


def with_subtotals():
    header, *rows = lines()
    parts = [rows[start : start + 50] for start in range(0, ROWS, 50)]
    total = lambda part: f"Total,{sum(float(row.split(',')[1]) for row in part):.2f},,"  # noqa: E731
    return text([header, *(row for part in parts for row in [*part, total(part)])])


def late_accent(row):
    return "Café Müller" if row > 2_000 else "plain"


SAVED_AS = {
    "plain": lambda: text(lines()).encode(),
    "no last line end": lambda: text(lines()).strip().encode(),
    "crlf": lambda: text(lines(), "\r\n").encode(),
    "cr": lambda: text(lines(), "\r").encode(),
    "bom": lambda: text(lines(remark=late_accent)).encode("utf-8-sig"),
    "utf-16": lambda: text(lines("\t", late_accent), "\r\n").encode("utf-16"),
    "utf-16-be": lambda: text(lines("\t", late_accent)).encode("utf-16-be"),
    "late cp1252": lambda: text(lines(remark=late_accent)).encode("cp1252"),
    "shift-jis": lambda: text(lines(remark=lambda row: "東京都の支店")).encode("cp932"),
    "gzip": lambda: gzip.compress(text(lines()).encode()),
    "two gzip members": lambda: b"".join(
        gzip.compress(text(part).encode()) for part in (lines()[:900], lines()[900:])
    ),
    "continental": lambda: text(lines(";")).replace(".", ",").encode(),
    "sep line": lambda: text(["sep=;", *lines(";")]).encode(),
    "padded": lambda: text(lines(", ", lambda row: '"a,\nb"')).encode(),
    "quoted breaks": lambda: text(lines(remark=lambda row: f'"say ""{row}""\r\nand,\nmore"')).encode(),
    "inch marks": lambda: text(lines(remark=lambda row: '5" pipe' if row % 3 else '"a\nb"')).encode(),
    "titles": lambda: text(["Claims by month", "", *lines()]).encode(),
    "no header": lambda: text(lines()[1:]).encode(),
    "r row names": lambda: text(["amount,remark,class", *lines()[1:]]).encode(),
    "total and note": lambda: text([*lines(), "Total,150000.00,,", "", "Source: our ledger", ""]).encode(),
    "total above empty rows": lambda: text([*lines(), "Total,150000.00,,", *[",,,"] * 150]).encode(),
    "subtotals": lambda: with_subtotals().encode(),
    "empty lines": lambda: inserted(2_000, "", ",,,", "  ").encode(),
    "joined": lambda: inserted(2_000, "\ufeffkey,amount,remark,class").encode(),
    "joined by Windows' copy": lambda: inserted(2_000, lines()[0]).encode() + b"\x1a",
    "short row": lambda: inserted(2_500, "K99999,4.5").encode(),
}


def cells_of(tables):
    return [
        row
        for table in tables
        for row in zip(
            table.row_numbers.tolist(),
            *(column.cells.by_row().to_pylist() for column in table.columns),
            strict=True,
        )
    ]


def streamed(data, name="in.csv"):
    Path(name).write_bytes(data)
    assert is_large(Path(name), Reading(sample=True))
    file = open_large(Path(name), Reading(), Progress())
    return file, list(file.map(Block.table, Progress()))


@pytest.mark.parametrize("saved_as", SAVED_AS)
def test_blocks_hold_the_rows_of_the_whole_file(saved_as):
    data = SAVED_AS[saved_as]()
    file, tables = streamed(data)
    whole = jobs.open_table(Path("in.csv"), Reading(), Progress())
    assert len(whole) >= ROWS
    assert len(tables) > 1 or saved_as == "cr"
    assert cells_of(tables) == cells_of([whole])
    assert [column.name for column in file.head.columns] == [column.name for column in whole.columns]
    amounts = np.concatenate([table.columns[1].values() for table in tables])
    np.testing.assert_array_equal(amounts, whole.columns[1].values())
    assert file.sha256 == whole.source.sha256 == hashlib.sha256(data).hexdigest()


def test_parquet_row_groups_and_types():
    frame = pd.DataFrame(
        {
            "count": pd.array([None if row % 9 == 0 else row % 5 for row in range(ROWS)], "Int64"),
            "day": pd.date_range("2020-01-01", periods=ROWS),
            "kind": pd.Categorical(["a", "b", "c"] * (ROWS // 3)),
            "word": [None, "", "x"] * (ROWS // 3),
            "flag": np.arange(ROWS) % 50 == 0,
        }
    )
    file, tables = streamed(frame.to_parquet(row_group_size=700), "in.parquet")
    whole = jobs.open_table(Path("in.parquet"), Reading(), Progress())
    assert len(tables) > 1
    assert cells_of(tables) == cells_of([whole])
    assert file.sha256 == whole.source.sha256


def test_a_large_file_opens_as_its_head(monkeypatch):
    path = Path("in.csv")
    path.write_text(text(lines()))
    assert not is_large(path, Reading())
    monkeypatch.setattr(limits, "LARGE_FILE_CELLS", 3 * ROWS)
    head = jobs.open_table(path, Reading(), Progress())
    assert head.is_head
    assert 200 <= len(head) < ROWS / 2
    with pytest.raises(UserError, match="Only the first rows"):
        jobs.apply_recipe(head, Recipe(), Progress())
    assert len(jobs.open_table(path, Reading(sample=False), Progress())) == ROWS


def test_a_gzip_file_is_large_by_what_it_unpacks_to(monkeypatch):
    data = text(lines()).encode()
    Path("in.gz").write_bytes(gzip.compress(data))
    monkeypatch.setattr(limits, "HEAD_BYTES", len(data))
    for limit, expected in ((len(data) // 2, True), (len(data) * 2, False)):
        monkeypatch.setattr(limits, "LARGE_FILE_BYTES", limit)
        assert is_large(Path("in.gz"), Reading()) == expected


def test_odd_rows_are_named_once_for_the_whole_file():
    header, *rows = lines()
    odd = [header, "", "K99999,4.5"]
    file, _ = streamed(
        text(["Claims", header, *rows[:50], *odd, *rows[50:2_500], *odd, *rows[2_500:]]).encode()
    )
    first, *_ = file.map(lambda block: block, Progress())
    title, repeated, ragged = file.table_of(first.records, first.row_numbers, Progress()).layout_notes
    assert title.startswith("Passed over row 1 above the table")
    assert repeated == "Passed over rows 53 and 2,506, where the header is repeated."
    assert ragged.startswith("2 rows had more or fewer fields than the rest (rows 55 and 2,508)")


@pytest.mark.parametrize(
    ("header", "again"),
    [
        (",amount,remark,class", ",amount,remark,class"),
        ("№ (a+b) #,amount,remark,Größe [%]", "№ (a+b) #,amount,remark,Größe [%]"),
        ("key,amount,remark,class", "KEY,AMOUNT,REMARK,CLASS"),
        ('"key","amount","remark","class"', '\ufeff"key","amount","remark","class"'),
    ],
)
@pytest.mark.parametrize("columns", [[], [0], None], ids=str)
def test_a_repeated_header_is_passed_over_whichever_columns_are_read(header, again, columns):
    _, *rows = lines()
    Path("in.csv").write_bytes(text([header, *rows[:2_000], again, *rows[2_000:]]).encode())
    file = open_large(Path("in.csv"), Reading(), Progress())
    assert sum(file.map(lambda block: len(block.row_numbers), Progress(), columns)) == ROWS


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (lambda: inserted(2_500, 'K99999,4.5,"open,no').encode(), "in row 2,501 is never closed"),
        (
            lambda: inserted(2_500, 'K1,4.5,"open,no', *lines()[1:9], 'K2,4.5,"shut",no').encode(),
            "in row 2,501 is never closed",
        ),
        (
            lambda: inserted(2_500, "K9,4.5,?,no").replace("note", "Zoë").encode().replace(b"?", b"\xff"),
            "Row 2,501 cannot be read as utf-8",
        ),
        (lambda: inserted(2_500, "?").encode().replace(b"?", b"\0\xfe\x81" * 50), "Row 2,501 cannot be read"),
        (lambda: gzip.compress(text(lines()).encode())[:-600], r"cut-short archive.* row 2,\d\d\d"),
        (lambda: inserted(2_500, "key,class,remark,amount").encode(), "columns change at row 2,501"),
    ],
)
def test_damage_is_named_by_its_row(data, message):
    with pytest.raises(UserError, match=f"“in.csv” cannot be opened.*{message}"):
        streamed(data())


def test_damage_in_a_late_row_group_is_named():
    amounts = pd.DataFrame({"amount": np.random.default_rng(0).random(20_000)})
    data = bytearray(amounts.to_parquet(row_group_size=5_000))
    start = pq.ParquetFile(pa.BufferReader(data)).metadata.row_group(3).column(0).dictionary_page_offset
    data[start : start + 50] = b"\xff" * 50
    with pytest.raises(UserError, match=r"damaged in row 1[345],\d\d\d or soon after"):
        streamed(data, "in.parquet")


def test_the_pass_reports_progress_and_can_be_cancelled():
    file, _ = streamed(text(lines()).encode())
    shares = []

    def listen(step, share):
        shares.append(share)
        if len(shares) == 3:
            progress.cancel()

    progress = Progress(listen)
    with pytest.raises(Cancelled):
        list(file.map(Block.table, progress))
    assert len(shares) == 3
    assert shares == sorted(shares)
    assert shares[0] > 0


def test_a_file_that_changes_meanwhile_is_refused():
    file, _ = streamed(text(lines()).encode())
    tables = file.map(Block.table, Progress())
    next(tables)
    with Path("in.csv").open("a") as stream:
        stream.write("K1,1,x,no\n")
    with pytest.raises(UserError, match="changed while"):
        list(tables)
