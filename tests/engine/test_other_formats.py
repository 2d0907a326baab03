"""Files of statistics programs, markup, archives, and what is refused by name."""

import datetime
import gzip
import io
import zipfile
from decimal import Decimal

import pandas as pd
import pyreadstat
import pytest

from engine import limits
from engine.errors import UserError
from engine.files import workbook
from tests.tables import mixed, read, texts

CSV = b"amount,fraud\n1.5,no\n2.5,yes\n3.5,no\n"


@pytest.fixture
def opened(folder):
    """Under a name that says nothing of the format."""

    def open_content(content, **reading):
        path = folder / "table.xls"
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return read(path, **reading)

    return open_content


def zipped(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()


def written(folder, writer, frame, **options):
    getattr(pyreadstat, f"write_{writer}")(frame, str(folder / "written"), **options)
    return (folder / "written").read_bytes()


@pytest.mark.parametrize(
    ("writer", "options"),
    [
        ("sav", {}),
        ("sav", {"compress": True}),
        ("por", {}),
        ("dta", {}),
        ("dta", {"version": 10}),
        ("xport", {"file_format_version": 5}),
        ("xport", {"file_format_version": 8}),
    ],
)
def test_a_statistics_file_keeps_numbers_dates_and_blanks(folder, opened, writer, options):
    days = [datetime.date(1957, 3, day) for day in (1, 2, 3)]
    frame = pd.DataFrame({"AMOUNT": [1.5, None, 3], "BORN": days, "CODE": ["007", "a", "b"]})
    content = written(folder, writer, frame, **options)
    table = opened(content)
    assert texts(table) == {
        "AMOUNT": ["1.5", "", "3"],
        "BORN": list(map(str, days)),
        "CODE": ["007", "a", "b"],
    }
    assert [column.kind for column in table.columns] == ["number", "date", "category"]
    with pytest.raises(UserError, match=r"damaged|no rows"):
        opened(content[: len(content) * 2 // 3])


def test_labels_replace_codes_and_missing_codes_are_blank(folder, opened):
    frame = pd.DataFrame({"age": [30, 999, 41], "fraud": [0, 1, 9], "scale": [1, 2, 3], "area": [1, 2, 3]})
    labels = {
        "fraud": {0: "No", 1: "Yes", 9: "Refused"},
        "scale": {1: "Low", 3: "High"},
        "area": {1: "Other", 2: "Other", 3: "North"},
    }
    missing = {"age": [{"lo": 900, "hi": 999}], "fraud": [9]}
    table = opened(written(folder, "sav", frame, variable_value_labels=labels, missing_ranges=missing))
    assert texts(table) == {
        "age": ["30", "", "41"],
        "fraud": ["No", "Yes", ""],
        "scale": ["1", "2", "3"],
        "area": ["Other (1)", "Other (2)", "North"],
    }
    assert "calls missing are blanks in “age” and “fraud”" in " ".join(table.notes)


def test_statas_short_floats_gain_no_digits(opened):
    stream = io.BytesIO()
    frame = pd.DataFrame({"x": pd.Series([1.1, 2.2], dtype="float32"), "y": pd.Categorical(["no", "yes"])})
    frame.to_stata(stream, write_index=False)
    assert texts(opened(stream.getvalue())) == {"x": ["1.1", "2.2"], "y": ["no", "yes"]}


def test_parquets_small_decimals_are_written_in_full(opened):
    amounts = ["0.0000000000", "0.0000000010", "-5.0000000000"]
    assert texts(opened(pd.DataFrame({"a": list(map(Decimal, amounts))}).to_parquet())) == {"a": amounts}


ARFF = """% About it, at length
@RELATION 'a b'
@ATTRIBUTE 'the grade'\t{2, 1}
@attribute seen date "yyyy-MM-dd"
@attribute note string
@attribute size numeric
@attribute late {no,yes}
@data
"""


def test_arff_declares_its_categories_and_class(opened):
    table = opened(ARFF + "1,2024-01-31,'it\\'s, so',1.50,no\r\n% a remark\n2, ?, \"b\", ?, yes, {3}\n")
    assert texts(table) == {
        "the grade": ["1", "2"],
        "seen": ["2024-01-31", ""],
        "note": ["it's, so", "b"],
        "size": ["1.50", ""],
        "late": ["no", "yes"],
    }
    assert [column.kind for column in table.columns] == ["category", "date", "category", "number", "category"]
    assert table.declared_target == "late"
    with pytest.raises(UserError, match="Line 10 "):
        opened(ARFF + "1,?,a,1,no\n1,?\n")


def test_a_sparse_row_leaves_out_zeros_and_first_values(opened):
    cells = texts(opened(ARFF + "2,?,a,5,yes\n{0 1, 3 ?}\n{}\n"))
    assert cells["the grade"] == ["2", "1", "2"]
    assert (cells["size"], cells["late"]) == (["5", "", "0"], ["yes", "no", "no"])


@pytest.mark.parametrize(
    ("line", "note"),
    [
        ("1\t?\ta\t5 no", "a"),
        ("1,?,5%,5,no % a remark, isn't it", "5%"),
        ("1,,'<null> {3}',5,no", "<null> {3}"),
        ("1, , '?', 5, no", "?"),
        (r"1,?,'a\nb\\n\u001E',5,no", "a\nb\\n\x1e"),
        ("{0 1, 3 5}, {2}", ""),
    ],
)
def test_arff_values_as_weka_reads_them(opened, line, note):
    assert [cells[0] for cells in texts(opened(ARFF + line)).values()] == ["1", "", note, "5", "no"]


@pytest.mark.parametrize("line", ["{5 a}", "{0 1, 3}", "{a b}", "{0 1", "1,?,two words,5,no"])
def test_a_damaged_arff_row_is_named(opened, line):
    with pytest.raises(UserError, match="Line 9 "):
        opened(ARFF + line)


@pytest.mark.parametrize(("date_format", "days"), [("dd/MM/yyyy", 31), ("MM/dd/yyyy", 1)])
def test_arff_declares_its_day_order(opened, date_format, days):
    table = opened(ARFF.replace("yyyy-MM-dd", date_format) + "1,01/02/1970,a,5,no\n")
    assert (table.columns[1].values().tolist(), table.doubts) == ([days], ())


def test_keel_names_its_output(opened):
    header = "@relation k\n@attribute y{a, b}\n@attribute x real[0.0, 1.0]\n@inputs x\n@outputs y\n@data\n"
    table = opened(header + "a, 0.5\nb, <null>\n")
    assert (texts(table), table.declared_target) == ({"y": ["a", "b"], "x": ["0.5", ""]}, "y")


@pytest.mark.parametrize("header", ["y\tx\tname\n0 1\tc\tstring\nclass\t\tmeta\n", "cD#y\tC#x\tmS#name\n"])
def test_oranges_header_is_no_data(opened, header):
    table = opened(header + "0\t1.5\ta\n1\t?\tb\n0\t2\tc\n\n")
    assert texts(table) == {"y": ["0", "1", "0"], "x": ["1.5", "", "2"], "name": ["a", "b", "c"]}
    assert [column.kind for column in table.columns] == ["category", "number", "text"]
    assert table.declared_target == "y"


@pytest.mark.parametrize(
    "header", ["C#,Java", "<DATE>,<OPEN>", "BMI,MZ", "PAR1,PAR2", "[a],[b]", "@user,@when"]
)
def test_a_header_that_resembles_another_format_is_a_header(opened, header):
    assert list(texts(opened(header + "\n1,2\n3,4\n5,6\n7,8\n"))) == header.split(",")


def test_the_largest_table_of_a_web_page_is_read(opened):
    page = """<meta charset="windows-1250"><table><tr><td>Menu<td><table><tr><th>town<th>size<th>note
        <tr><td rowspan=2>Łódź<td>1<td>a<br>b<tr><td> 2&nbsp;<td><b>c</b> &amp; d<script>e</script>
        <tr><td>Brno<td>3<td></table></table>"""
    table = opened(page.encode("cp1250"))
    assert texts(table) == {
        "town": ["Łódź", "Łódź", "Brno"],
        "size": ["1", "2", "3"],
        "note": ["a\nb", "c & d", ""],
    }
    assert table.source.sheets == ("Table 1", "Table 2")


def xml_workbook(rows, preamble=""):
    namespace = '"urn:schemas-microsoft-com:office:spreadsheet"'
    return (
        f'<?xml version="1.0"?>{preamble}<Workbook xmlns={namespace} xmlns:ss={namespace}>'
        f'<Worksheet ss:Name="Claims"><Table>{"".join(f"<Row>{row}</Row>" for row in rows)}</Table></Worksheet>'
        "</Workbook>"
    )


def xml_cell(value, stated_type="String", attributes=""):
    return f'<Cell {attributes}><Data ss:Type="{stated_type}">{value}</Data></Cell>'


def test_an_xml_workbook_keeps_types_and_gaps(opened):
    day = xml_cell("2024-01-31T00:00:00.000", "DateTime")
    rows = [
        xml_cell("day") + xml_cell("size") + xml_cell("late"),
        day + xml_cell("0.10000000000000001", "Number") + xml_cell(1, "Boolean"),
        day + xml_cell(0, "Boolean", 'ss:Index="3"'),
        day + xml_cell(2, "Number") + xml_cell(0, "Boolean"),
    ]
    assert texts(opened(xml_workbook(rows))) == {
        "day": ["2024-01-31"] * 3,
        "size": ["0.1", "", "2"],
        "late": ["TRUE", "FALSE", "FALSE"],
    }


@pytest.mark.parametrize(
    "content",
    [gzip.compress(CSV), zipped({"data/a.csv": CSV, "__MACOSX/._a.csv": "x", "README.txt": "About it"})],
    ids=["gzip", "zip"],
)
def test_an_archive_of_one_table_opens_within_the_limits(opened, monkeypatch, content):
    assert texts(opened(content)) == texts(opened(CSV))
    monkeypatch.setattr(limits, "unpacked_bytes_allowed", lambda _: len(CSV) - 1)
    with pytest.raises(UserError, match="unpacks to"):
        opened(content)


def test_a_zipped_workbook_opens(opened):
    stream = io.BytesIO()
    mixed(no=20, yes=5).to_excel(stream, index=False)
    assert texts(opened(zipped({"a.xlsx": stream.getvalue()}))) == texts(opened(stream.getvalue()))


REFUSED = {
    "Word": zipped({"word/document.xml": "", "[Content_Types].xml": ""}),
    "OpenDocument text": zipped({"mimetype": "application/vnd.oasis.opendocument.text", "content.xml": ""}),
    "image": b"GIF89a\x01\x00",
    "SQLite": b"SQLite format 3\x00",
    "JSON": '[\n  {\n    "a": 1,\n    "b": 2\n  }\n]'.encode("utf-16"),
    "R data": gzip.compress(b"X\n\x00\x00\x00\x03"),
    "SQL script": b"-- A dump\nCREATE TABLE a (b, c);\n",
    "LIBSVM": b"+1 1:0.5 3:1 4:2\n-1 1:0.1 2:1 4:1\n",
    "2 files": zipped({"a.csv": CSV, "b.csv": CSV}),
    "within an archive": gzip.compress(gzip.compress(CSV)),
    "cut-short archive": gzip.compress(CSV)[:-12],
    "XML, but neither": b"<rows>\n<row><a>1</a></row>\n</rows>\n",
    "no table": b"<!DOCTYPE html><p>Please sign in, first",
    "entities": xml_workbook([xml_cell("&a;")], '<!DOCTYPE Workbook [<!ENTITY a "b">]>'),
    "stray cell": xml_workbook([xml_cell("a", attributes='ss:Index="999999999"')]),
}


@pytest.mark.parametrize("name", REFUSED)
def test_any_other_file_is_refused_by_name(opened, name):
    with pytest.raises(UserError, match=name):
        opened(REFUSED[name])


def test_a_panic_in_a_reader_is_a_refusal(opened, monkeypatch):
    def panic(*_):
        raise type("PanicException", (BaseException,), {})

    monkeypatch.setattr(workbook.calamine, "CalamineWorkbook", type("Book", (), {"from_filelike": panic}))
    with pytest.raises(UserError, match="reader cannot get past"):
        opened(zipped({"xl/workbook.xml": ""}))


def test_a_file_that_crashes_its_reader_is_refused(tmp_path):
    path = tmp_path / "damaged.sav"
    pyreadstat.write_sav(pd.DataFrame({"a": [1.0, 2.0], "b": ["x", "y"]}), path)
    data = bytearray(path.read_bytes())
    data[180] = 0xFF  # The first variable's type.
    path.write_bytes(data)
    with pytest.raises(UserError, match="damaged"):
        read(path)
