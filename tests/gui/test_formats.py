"""The window, the web page, the PDF and the workbook each hold the whole report."""

import html
import io
import re
import shutil
import subprocess
import unicodedata
from base64 import b64decode
from dataclasses import replace
from functools import partial
from itertools import pairwise
from typing import get_args

import openpyxl
import pytest
from PySide6.QtWidgets import QLabel, QPushButton

from engine import jobs
from engine.export.report_sheet import write_report
from engine.files.write_xlsx import write_xlsx
from engine.progress import Progress
from engine.report import figures
from engine.report.blocks import (
    Bars,
    BarSeries,
    Block,
    Bullets,
    Figure,
    Interval,
    Line,
    Listing,
    Plot,
    Report,
    Section,
    Text,
    TextTable,
    Tone,
)
from engine.report.html import render_html
from gui import printing
from gui.chart_view import ChartView
from gui.report_view import ReportView, TextTableView
from tests.tables import evaluated, mixed

needs_poppler = pytest.mark.skipif(not shutil.which("pdftotext"), reason="Poppler's tools are absent")


@pytest.fixture(scope="module")
def report(qapp):
    run = evaluated(mixed(no=600, yes=150), model="logistic")
    return jobs.build_report(jobs.try_usual_models(run, Progress()))


def report_of(*blocks):
    return Report("Title", "Subtitle", [Section("Heading", blocks)])


def blocks_of(report):
    return [block for section in report.sections for block in section.blocks]


def squeezed(text):
    """Formats wrap lines in different places, and a PDF joins letters such as f and i."""
    return "".join(unicodedata.normalize("NFKC", text).split())


def pdf_of(report):
    return printing.pdf(report, printing.pictures(report))


def poppler(*command, pdf):
    return subprocess.run(command, input=pdf, capture_output=True, check=True).stdout.decode()


def pdf_pages(report, order="-raw"):
    return poppler("pdftotext", order, "-", "-", pdf=pdf_of(report)).split("\f")[:-1]


def sheet_of(report):
    stream = io.BytesIO()
    write_xlsx(stream, [], {"Report": partial(write_report, report)}, Progress())
    return openpyxl.load_workbook(stream)["Report"]


def filled_cells(sheet):
    return [cell for row in sheet.iter_rows() for cell in row if cell.value is not None]


def shown(cell):
    """As a spreadsheet would show it."""
    if cell.data_type != "n":
        return cell.value
    sign, decimals, percent = re.match(r"(\+?)#,##0\.?(0*)(%?)", cell.number_format).groups()
    return Figure(cell.value, len(decimals), bool(percent), bool(sign)).text


def window_text(report, qtbot):
    view = ReportView()
    qtbot.addWidget(view)
    view.show_sections(report.sections)
    qtbot.waitUntil(lambda: not view.building)
    for unfold in view.findChildren(QPushButton):
        unfold.click()
    qtbot.waitUntil(lambda: not view.building)
    texts = [report.sections[0].title]  # Its tab stands in for this heading.
    texts += [label.text() for label in view.findChildren(QLabel)]
    texts += [chart.chart.title for chart in view.findChildren(ChartView)]
    for table in view.findChildren(TextTableView):
        model = table.model()
        texts += table.grid.header
        texts += [
            model.index(row, column).data()
            for row in range(model.rowCount())
            for column in range(model.columnCount())
        ]
    return " ".join(texts)


def html_text(report, _):
    page = render_html(report, printing.pictures(report))
    drawings = [b64decode(drawing).decode() for drawing in re.findall(r'base64,([^"]+)', page)]
    return html.unescape(re.sub(r"<[^>]*>", "", " ".join([page, *drawings])))


def pdf_text(report, _):
    return "".join(pdf_pages(report))


def sheet_text(report, _):
    sheet = sheet_of(report)
    titles = [chart.title.tx.rich.p[0].r[0].t for chart in sheet._charts]
    return " ".join([*map(shown, filled_cells(sheet)), *titles])


def cell_texts(cell):
    if isinstance(cell, Interval):
        return [cell.low.text, cell.high.text]
    if isinstance(cell, Figure):
        return [cell.text, *cell_texts(cell.interval or "")]
    return cell.split()  # Word by word, since a PDF gives wrapped cells across the row.


def table_texts(table):
    return [
        table.title,
        *(text for row in [table.header, *table.rows] for cell in row for text in cell_texts(cell)),
    ]


TEXTS_OF_KIND = {
    Text: lambda block: [block.text],
    Bullets: lambda block: block.items,
    Listing: lambda block: [block.text],
    TextTable: table_texts,
    Bars: lambda block: [block.title],
    Plot: lambda block: [block.title],
}


def test_the_report_under_test_has_every_kind_of_block(report):
    assert {type(block) for block in blocks_of(report)} == set(get_args(Block)) == set(TEXTS_OF_KIND)


@pytest.mark.parametrize(
    "read", [window_text, html_text, pytest.param(pdf_text, marks=needs_poppler), sheet_text]
)
def test_every_block_is_in_every_format(report, read, qtbot):
    tones = Section("Tones", [Text(f"A text that is {tone}.", tone) for tone in get_args(Tone)])
    report = replace(report, sections=[*report.sections, tones])
    wanted = [section.title for section in report.sections]
    for block in blocks_of(report):
        is_replaced = read is sheet_text and isinstance(block, Listing)
        wanted += table_texts(block.readable) if is_replaced else TEXTS_OF_KIND[type(block)](block)
    text = squeezed(read(report, qtbot))
    assert [part for part in wanted if squeezed(part) not in text] == []


def long_table(rows):
    body = [[f"start{row} {'word ' * 40} end{row}", figures.count(row)] for row in range(rows)]
    return TextTable(["Name", "Amount"], body)


@needs_poppler
def test_a_long_table_keeps_rows_whole_and_repeats_its_header_on_numbered_pages():
    pages = pdf_pages(report_of(long_table(70)))
    assert len(pages) > 2
    for number, page in enumerate(pages, 1):
        assert "Name Amount" in page
        assert f"Page {number} of {len(pages)}" in page
        assert re.findall(r"start(\d+)", page) == re.findall(r"end(\d+)", page)
    assert re.findall(r"start(\d+)", "".join(pages)) == [str(row) for row in range(70)]


@needs_poppler
def test_a_heading_after_a_table_is_kept_with_its_text_wherever_the_page_ends():
    sections = []
    for rows in range(18, 28):
        blocks = [Text("One line."), Text(f"Warning{rows}", "warning")]
        after = Section(f"Heading{rows}", blocks, ends_page=True)
        sections += [Section("Table", [long_table(rows)]), after]
    pages = pdf_pages(Report("Title", "", sections))
    for page in pages:
        assert re.findall(r"Heading(\d+)", page) == re.findall(r"Warning(\d+)", page)
    assert len(re.findall("Warning", "".join(pages))) == 10


@needs_poppler
def test_a_section_can_end_its_page():
    report = Report("Title", "", [Section("One", [Text("a")], ends_page=True), Section("Two", [Text("b")])])
    assert ["Two" in page for page in pdf_pages(report)] == [False, True]
    assert re.search(r'One.*class="page-end".*Two', render_html(report, {}), re.DOTALL)
    assert len(sheet_of(report).row_breaks) == 1


@needs_poppler
def test_a_table_wider_than_the_page_and_a_text_longer_than_it_lose_nothing():
    amounts = [figures.count(1_000_000 + column) for column in range(30)]
    wide = TextTable(["Класс", *(f"c{column}" for column in range(30))], [["редкий", *amounts]])
    words = [f"w{number}" for number in range(2_000)]
    printed = " ".join(pdf_pages(report_of(wide, Text(" ".join(words))))).split()
    assert {"редкий", *map(str, amounts), *words} <= set(printed)


@needs_poppler
def test_the_charts_in_a_pdf_are_drawings_with_no_stray_outlines(report, tmp_path):
    assert poppler("pdfimages", "-list", "-", pdf=pdf_of(report)).splitlines()[2:] == []
    bars = Bars("Shares", ["a", "b"], [BarSeries("Share", [0.01, 0.02], ["1%", "2%"], "after")])
    poppler(
        "pdftoppm", "-r", "20", "-gray", "-singlefile", "-", tmp_path / "page", pdf=pdf_of(report_of(bars))
    )
    greys = (tmp_path / "page.pgm").read_bytes()
    assert 0.002 < sum(grey < 128 for grey in greys) / len(greys) < 0.02


def test_the_sheet_has_real_numbers_and_no_json(report):
    cells = filled_cells(sheet_of(report))
    numbers = [cell.value for cell in cells if cell.data_type == "n"]
    tables = [block for block in blocks_of(report) if isinstance(block, TextTable)]
    scores = [
        cell for table in tables for row in table.rows for cell in row if getattr(cell, "interval", None)
    ]
    assert scores
    for figure in (figure for score in scores for figure in (score, score.interval.low, score.interval.high)):
        assert pytest.approx(figure.value) in numbers
    texts = [cell.value for cell in cells if cell.data_type == "s"]
    assert not [text for text in texts if re.fullmatch(r"[-+]?[\d,]*\.\d+%?", text) or '{"' in text]
    assert texts[texts.index("Strategy") + 1] == "SMOTE"


def test_the_sheet_gives_the_figures_of_the_columns_that_matter(report):
    bars = next(chart for chart in report.charts() if "shuffled" in chart.title)
    values = [cell.value for cell in filled_cells(sheet_of(report))]
    for name, loss in zip(bars.categories, bars.series[0].values, strict=True):
        assert (name, pytest.approx(loss)) in pairwise(values)


def test_bars_get_no_second_table_of_the_same_figures():
    bars = Bars("Rows", ["no"], [BarSeries("Before", [7], ["7 (70%)"], "before")])
    table = TextTable(["Class", "Rows"], [["no", figures.count(7)]])
    assert [cell.value for cell in filled_cells(sheet_of(report_of(table, bars)))].count(7) == 1


def test_the_sheet_clips_nothing():
    sentence = "A sentence that runs on. " * 400
    table = TextTable(["Name", "Cost"], [["名" * 300, figures.count(1e15)]])
    sheet = sheet_of(report_of(Text(sentence), table))
    cells = filled_cells(sheet)
    assert squeezed(sentence) in squeezed("".join(map(shown, cells)))
    page_width = sum(dimension.width for dimension in sheet.column_dimensions.values())
    for cell in cells:
        height = sheet.row_dimensions[cell.row].height
        assert len(shown(cell)) / page_width * cell.font.size <= height <= 409
    assert sheet.column_dimensions[cells[-1].column_letter].width > len("1,000,000,000,000,000")


def test_users_text_stays_text_in_the_sheet_and_its_charts():
    formula = "=1+1"
    bars = Bars(formula, [formula, "a\x01"], [BarSeries(formula, [1, 2], ["1", "2"], "after")])
    book = sheet_of(report_of(Text(formula), TextTable([formula], [[formula]]), bars)).parent
    types = [cell.data_type for sheet in book for cell in filled_cells(sheet) if cell.value == formula]
    assert len(types) > 5
    assert set(types) == {"s"}


def test_the_sheet_keeps_what_the_label_of_a_bar_says():
    bars = Bars("Cases", ["Flagged"], [BarSeries("Cases", [56.2], ["56, catching 72% of all"], "after")])
    texts = [shown(cell) for cell in filled_cells(sheet_of(report_of(bars)))]
    assert texts[-3:] == ["Flagged", "56", "56, catching 72% of all"]


def test_a_chart_in_the_sheet_has_the_labels_of_its_axis():
    line = Line("SMOTE", [0.1, 0.5], [0.4, 0.6], "after")
    sheet = sheet_of(report_of(Plot("Score", "Ratio", "F1", [line], [(0.1, "as is"), (0.5, "50:50")])))
    data = sheet.parent["Chart data"]
    labelled = [series for series in sheet._charts[0].series if series.dLbls and series.dLbls.showSerName]
    name_cells = [series.tx.strRef.f.partition("!")[2].replace("$", "") for series in labelled]
    assert [data[cell].value for cell in name_cells] == ["as is", "50:50"]
