"""Encodings, quotation marks, and R's short header."""

from types import SimpleNamespace

import pytest

from engine.errors import NeedsImportOptions, UserError
from engine.files import decoding
from tests.tables import read, texts

ROWS = [f"{20 + number},{number}.5,North,{number} High St,no" for number in range(12)]
HEADER = "age,amount,region,address,churn"


def saved(folder, towns, encoding):
    lines = [f"{number},{towns[number % len(towns)]},no" for number in range(200)]
    path = folder / "towns.csv"
    path.write_bytes("\n".join(["size,town,churn", *lines]).encode(encoding))
    return path


@pytest.mark.parametrize(
    ("encoding", "towns"),
    [
        ("cp1251", "Москва Казань Самара"),
        ("cp1253", "Αθήνα Πάτρα"),
        ("gbk", "北京 上海 广州"),
        ("cp932", "東京 大阪 あり なし"),
        ("cp949", "서울 부산"),
        *(
            ("cp1252", towns)
            for towns in ["José", "café", "è", "Bogotá", "Éire", "£5", "José café Gênes Bogotá", "“a”"]
        ),
    ],
)
def test_a_code_page_is_found_and_a_sample_shown(folder, encoding, towns):
    table = read(saved(folder, towns.split(), encoding))
    assert set(texts(table)["town"]) == set(towns.split())
    assert towns.split()[0] in table.notes[0]


@pytest.mark.parametrize(
    ("windows_setting", "encoding", "town"),
    [
        ("cp932", "cp932", "堺"),
        ("cp936", "gbk", "京"),
        ("cp1250", "cp1250", "Łódź"),
        ("cp65001", "cp1252", "Köln"),
    ],
)
def test_one_word_is_enough_in_the_computers_own_code_page(
    folder, monkeypatch, windows_setting, encoding, town
):
    monkeypatch.setattr(decoding, "sys", SimpleNamespace(platform="win32"))
    monkeypatch.setattr(decoding, "locale", SimpleNamespace(getencoding=lambda: windows_setting))
    assert texts(read(saved(folder, ["Leeds"] * 199 + [town], encoding)))["town"][-1] == town


@pytest.mark.parametrize("encoding", ["cp1252", "cp932", "utf-8", "utf-16"])
def test_a_file_of_many_pieces_is_decoded_whole(folder, monkeypatch, encoding):
    monkeypatch.setattr(decoding, "_PIECE_BYTES", 301)
    towns = ["Leeds"] * 100 + ["Málaga" if encoding == "cp1252" else "東京都の支店"] * 100
    assert texts(read(saved(folder, towns, encoding)))["town"] == towns


@pytest.mark.parametrize(
    ("label", "encoding", "cell"),
    [("iso-8859-1", "cp1252", "“€5”"), ("windows-874", "cp874", "ไทย"), ("gb2312", "gbk", "北京镕")],
)
def test_a_web_pages_encoding_is_taken_as_a_browser_takes_it(folder, label, encoding, cell):
    page = f'<html><meta charset="{label}"><table><tr><td>a<td>b<tr><td>{cell}<td>1</table>'
    (folder / "page.xls").write_bytes(page.encode(encoding))
    assert texts(read(folder / "page.xls"))["a"] == [cell]


def test_a_failure_to_decode_shows_what_was_assumed(folder):
    with pytest.raises(NeedsImportOptions, match="utf-8 text, which gives “Jos\ufffd”"):
        read(saved(folder, ["José"], "cp1252"), encoding="utf-8")


def test_the_sample_is_of_the_line_that_failed(folder):
    path = saved(folder, ["Köln", "Malmö", "Århus"], "utf-8")
    path.write_bytes(path.read_bytes() + b"\n1,Leeds,no" * 10_000 + b"\n1,Jos\xe9,no")
    with pytest.raises(NeedsImportOptions, match="which gives “Jos\ufffd”"):
        read(path)


@pytest.mark.parametrize("codec", ["hex", "rot13", "zlib", "base64", "undefined", "nonesuch"])
def test_a_codec_that_is_no_encoding_is_refused(folder, codec):
    with pytest.raises(UserError, match="is not a text encoding"):
        read(saved(folder, ["Leeds"], "ascii"), encoding=codec)


@pytest.mark.parametrize("later_lines", [1, 5])
def test_a_quoted_cell_may_hold_lines_that_look_like_rows(later_lines):
    address = "Acme Ltd" + "\nUnit 4, Mill Lane, Otley, Leeds, LS21" * later_lines
    table = read("\n".join([HEADER, *ROWS[:4], f'54,1.5,East,"{address}",no', *ROWS[4:]]))
    assert (len(table), texts(table)["address"][4], table.notes) == (13, address, ())


@pytest.mark.parametrize(
    "changes",
    [{3: '"North'}, {10: '"North'}, {3: '"North', 4: '"North"'}, {3: '"', 8: '"'}],
    ids=["to the end", "near the end", "up to the next quote", "dittos"],
)
@pytest.mark.parametrize("separator", [",", ", "])
def test_a_quote_that_swallows_rows_is_refused(changes, separator):
    rows = [row.replace("North", changes.get(index, "North")) for index, row in enumerate(ROWS)]
    with pytest.raises(UserError, match=f"row {min(changes) + 2} is never closed"):
        read("\n".join([HEADER, *rows]).replace(",", separator))


def test_pasted_cells_keep_their_quotation_marks():
    cells = ['"Big', "plain", '5"', '"Big" Ltd', '"', '"', '"Best"', "last"]
    lines = [f"{number}\t{cell}\tno" for number, cell in enumerate([*cells, '"two\n""lines"""'])]
    assert texts(read("\n".join(["size\tname\tchurn", *lines])))["name"] == [*cells, 'two\n"lines"']


@pytest.mark.parametrize("separator", ["\t", " ", ","])
@pytest.mark.parametrize("quote", ['"', ""])
def test_rs_header_is_one_name_short(folder, separator, quote):
    town = '"Leeds, UK"' if quote else "Leeds"
    rows = [["'size'", "'town'"], *([f"'{number}'", f"{number}.5", town] for number in range(1, 30))]
    path = folder / "r.txt"
    path.write_text("\n".join(map(separator.join, rows)).replace("'", quote))
    table = read(path)
    first_row = {name: cells[0] for name, cells in texts(table).items()}
    assert first_row == {"Row ID": "1", "size": "1.5", "town": town.strip('"')}
    assert texts(read(path, **vars(table.source.reading))) == texts(table)


@pytest.mark.parametrize(
    "lines", [["a,b", "1,2,", "3,4,", "5,6,"], ["Claims, north", "a,b,c", "1,2,3", "4,5,6", "7,8,9"]]
)
def test_trailing_separators_and_titles_are_not_taken_for_rs_header(lines):
    assert read("\n".join(lines)).columns[0].name == "a"
