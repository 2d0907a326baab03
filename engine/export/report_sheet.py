"""The sheets that are meant for reading: the report and the read-me.

Excel fits no row to merged cells, so every row's height is worked out here.
Widths are in characters, and heights in points.
"""

import math
import statistics
import textwrap
import unicodedata
from collections.abc import Iterator, Sequence
from typing import assert_never

from openpyxl.chart import BarChart, ScatterChart
from openpyxl.styles import Alignment, Border, Font, PatternFill, Side
from openpyxl.utils import get_column_letter
from openpyxl.worksheet.page import PageMargins
from openpyxl.worksheet.pagebreak import Break
from openpyxl.worksheet.properties import PageSetupProperties
from openpyxl.worksheet.worksheet import Worksheet

from ..files.write_xlsx import put_text
from ..report.blocks import (
    Bars,
    Block,
    Bullets,
    Cell,
    Figure,
    Interval,
    Listing,
    Plot,
    Report,
    Section,
    Text,
    TextTable,
    Tone,
)
from .sheet_charts import bar_chart, bar_figures, line_chart, put_figure

_FIRST_COLUMN_WIDTH = 34
_COLUMN_WIDTH = 15
_COLUMNS = 8
"""Paragraphs run across this many. A table may have more."""
_CELL_PADDING = 2
_BODY_SIZE = 11
# Of a digit, which is what Excel measures widths in. Each is on the generous side for Calibri.
_SMALL_LETTER_WIDTH = 0.9
_CAPITAL_WIDTH = 1.3
_EAST_ASIAN_WIDTH = 2.2
_BOLD_WIDENING = 1.1
_LINE_SPACING = 1.36
_ROW_PADDING = 3
_MAX_ROW_HEIGHT = 409  # Excel's limit.
_PRINTED_HEIGHT = 1_080  # What a page of A4 holds, once the usual columns are shrunk to its width.
_MARGIN_INCHES = 0.6
_POINTS_A_CM = 72 / 2.54
_CHART_WIDTH_CM = 18
_PLOT_HEIGHT = 270
_BARS_FRAME_HEIGHT = 80
_BAR_HEIGHT = 17
_BLANK_HEIGHT = 9


def _font(size: int = _BODY_SIZE, colour: str = "1C2530", bold: bool = False) -> Font:
    return Font(name="Calibri", size=size, color=colour, bold=bold)


_TITLE = _font(16, "0B5C94", bold=True)
_HEADING = _font(14, "0B5C94", bold=True)
_BOLD = _font(bold=True)
_TONES: dict[Tone, Font] = {
    "plain": _font(),
    "lead": _font(13, bold=True),
    "strong": _BOLD,
    "aside": _font(10, "566372"),
    "good": _font(13, "00694C", bold=True),
    "bad": _font(13, "A63C00", bold=True),
    "warning": _font(),
}
_WARNING_FILL = PatternFill("solid", fgColor="FDF3D7")
_HEADER_FILL = PatternFill("solid", fgColor="E6EEF5")
_RULE = Border(top=Side("thin", color="D5DDE5"))


def _letter_width(letter: str) -> float:
    if unicodedata.east_asian_width(letter) in ("W", "F"):
        return _EAST_ASIAN_WIDTH
    if letter.isupper():
        return _CAPITAL_WIDTH
    return _SMALL_LETTER_WIDTH if letter.isascii() and not letter.isdigit() else 1


def _wrapped(text: str, width: float, font: Font) -> list[str]:
    """About the lines that a spreadsheet will make of the text, and rather more than fewer.

    Joined, they are the text again.
    """
    font_width = font.size / _BODY_SIZE * (_BOLD_WIDENING if font.bold else 1)
    lines = []
    for paragraph in text.splitlines(keepends=True):
        letter_width = font_width * statistics.fmean(map(_letter_width, paragraph))
        letters_a_line = max(1, int(width / letter_width))
        wrapper = textwrap.TextWrapper(
            letters_a_line, expand_tabs=False, replace_whitespace=False, drop_whitespace=False
        )
        lines += wrapper.wrap(paragraph)
    return lines


def _without_interval_cells(table: TextTable) -> TextTable:
    """A column of intervals becomes two, one for each end."""
    columns: list[tuple[str, Sequence[Cell]]] = []
    for index, heading in enumerate(table.header):
        cells = [row[index] for row in table.rows]
        if any(isinstance(cell, Interval) for cell in cells):
            columns.append(
                (f"{heading}\nlow", [cell.low if isinstance(cell, Interval) else cell for cell in cells])
            )
            columns.append(
                (f"{heading}\nhigh", [cell.high if isinstance(cell, Interval) else "" for cell in cells])
            )
        else:
            columns.append((heading, cells))
    rows = list(zip(*(cells for _, cells in columns), strict=True))
    return TextTable([heading for heading, _ in columns], rows, table.title, table.text_columns)


def _interval_rows(row: Sequence[Cell]) -> list[list[Cell]]:
    """The rows that go under one whose figures have intervals, one for each end."""
    intervals = [cell.interval if isinstance(cell, Figure) else None for cell in row[1:]]
    if not any(intervals):
        return []
    return [
        ["    95% interval: low", *(interval.low if interval else "" for interval in intervals)],
        ["    95% interval: high", *(interval.high if interval else "" for interval in intervals)],
    ]


def _spans(table: TextTable) -> list[int]:
    """How many of the sheet's columns each column takes. Spare ones go to the longest texts."""
    lengths = [max(map(len, texts)) for texts in zip(table.header, *table.texts(), strict=True)]
    spans = [1] * len(lengths)
    for _ in range(_COLUMNS - len(spans)):
        rooms = [span * _COLUMN_WIDTH for span in spans]
        rooms[0] += _FIRST_COLUMN_WIDTH - _COLUMN_WIDTH
        crowding = {column: lengths[column] / rooms[column] for column in range(table.text_columns)}
        crowded = [column for column, ratio in crowding.items() if ratio > 1]
        if not crowded:
            break
        spans[max(crowded, key=crowding.__getitem__)] += 1
    return spans


def _bars_table(bars: Bars) -> TextTable:
    header = [""]
    columns: list[Sequence[Cell]] = [bars.categories]
    for series in bars.series:
        lengths = bar_figures(series)
        header.append(series.name)
        columns.append(lengths)
        labels_say_more = list(map(str, series.labels)) != list(map(str, lengths))
        if labels_say_more:
            header.append("In words")
            columns.append([str(label) for label in series.labels])
    return TextTable(header, list(zip(*columns, strict=True)), bars.title)


def _with_figures_of_bars(blocks: Sequence[Block]) -> Iterator[Block]:
    """Bars get a table, unless the section has their figures in one already."""
    rows = [row for block in blocks if isinstance(block, TextTable) for row in block.rows]
    tabled = {(row[0], cell.value) for row in rows for cell in row if isinstance(cell, Figure)}
    for block in blocks:
        if isinstance(block, Bars):
            table = _bars_table(block)
            drawn = {(row[0], cell.value) for row in table.rows for cell in row if isinstance(cell, Figure)}
            if not drawn <= tabled:
                yield table
        yield block


class _Page:
    """Fills a sheet from the top down."""

    def __init__(self, worksheet: Worksheet) -> None:
        self.worksheet = worksheet
        self.row = 1
        self._page_top = 1
        """The first row of the printed page."""
        worksheet.sheet_view.showGridLines = False
        # Printed one page wide, and as long as it takes.
        worksheet.page_setup.paperSize = worksheet.PAPERSIZE_A4
        worksheet.page_setup.fitToHeight = 0
        worksheet.sheet_properties.pageSetUpPr = PageSetupProperties(fitToPage=True)
        worksheet.page_margins = PageMargins(_MARGIN_INCHES, _MARGIN_INCHES, _MARGIN_INCHES)
        worksheet.oddFooter.right.text = "Page &P of &N"
        self._widen(1, _FIRST_COLUMN_WIDTH)
        for column in range(2, _COLUMNS + 1):
            self._widen(column, _COLUMN_WIDTH)

    def _width(self, column: int) -> float:
        return self.worksheet.column_dimensions[get_column_letter(column)].width

    def _widen(self, column: int, width: float) -> None:
        self.worksheet.column_dimensions[get_column_letter(column)].width = max(width, self._width(column))

    def _end_row(self, height: float) -> None:
        self.worksheet.row_dimensions[self.row].height = height
        self.row += 1

    def _break_page(self, before_row: int) -> None:
        self.worksheet.row_breaks.append(Break(before_row - 1))
        self._page_top = before_row

    def _keep_on_one_page(self, first_row: int) -> None:
        """The rows from this one to the last so far, so that printing cuts no chart in two."""
        heights = [self.worksheet.row_dimensions[row].height for row in range(self._page_top, self.row)]
        if sum(heights) > _PRINTED_HEIGHT and first_row > self._page_top:
            self._break_page(first_row)

    def _cells(self, cells: Sequence[Cell], spans: Sequence[int], text_columns: int, font: Font) -> None:
        """Writes one row. Text that is too long for a row of Excel's runs on into the next."""
        overflow: list[Cell] = [""] * len(cells)
        line_height = font.size * _LINE_SPACING
        max_lines = int((_MAX_ROW_HEIGHT - _ROW_PADDING) / line_height)
        line_count = 1
        column = 1
        for index, (content, span) in enumerate(zip(cells, spans, strict=True)):
            if isinstance(content, Figure):
                cell = put_figure(self.worksheet, self.row, column, content)
                self._widen(column, len(content.text) + _CELL_PADDING)
            else:
                text = str(content)
                lines = _wrapped(text, sum(map(self._width, range(column, column + span))), font)
                if len(lines) > max_lines:
                    text = "".join(lines[:max_lines])
                    overflow[index] = "".join(lines[max_lines:])
                line_count = max(line_count, min(len(lines), max_lines))
                cell = (
                    put_text(self.worksheet, self.row, column, text)
                    if text
                    else self.worksheet.cell(self.row, column)
                )
            cell.font = font
            cell.alignment = Alignment("left" if index < text_columns else "right", "top", wrap_text=True)
            if span > 1:
                self.worksheet.merge_cells(None, self.row, column, self.row, column + span - 1)
            column += span
        self._end_row(line_count * line_height + _ROW_PADDING)
        if any(overflow):
            self._cells(overflow, spans, text_columns, font)

    def paragraph(self, text: str, font: Font, fill: PatternFill | None = None) -> None:
        first_row = self.row
        self._cells([text], [_COLUMNS], 1, font)
        if fill:
            for row in range(first_row, self.row):
                self.worksheet.cell(row, 1).fill = fill

    def _table(self, table: TextTable, spans: Sequence[int]) -> None:
        columns = range(1, sum(spans) + 1)
        header_row = self.row
        self._cells(table.header, spans, table.text_columns, _BOLD)
        for column in columns:
            self.worksheet.cell(header_row, column).fill = _HEADER_FILL
        for cells in table.rows:
            row = self.row
            self._cells(cells, spans, table.text_columns, _TONES["plain"])
            for column in columns:
                self.worksheet.cell(row, column).border = _RULE
            for ends in _interval_rows(cells):
                self._cells(ends, spans, table.text_columns, _TONES["aside"])
        self._end_row(_BLANK_HEIGHT)

    def _chart(self, chart: BarChart | ScatterChart, height: float) -> None:
        chart.width = _CHART_WIDTH_CM
        chart.height = height / _POINTS_A_CM
        self.worksheet.add_chart(chart, f"A{self.row}")
        for _ in range(math.ceil(height / _BAR_HEIGHT) + 1):
            self._end_row(_BAR_HEIGHT)

    def _block(self, block: Block) -> None:
        match block:
            case Text():
                self.paragraph(
                    block.text, _TONES[block.tone], _WARNING_FILL if block.tone == "warning" else None
                )
            case Bullets():
                for item in block.items:
                    self.paragraph(f"• {item}", _TONES["plain"])
            case Listing():
                self._block(block.readable)
            case TextTable():
                if block.title:
                    self.paragraph(block.title, _BOLD)
                table = _without_interval_cells(block)
                self._table(table, _spans(table))
            case Bars():
                bar_count = len(block.categories) * len(block.series)
                self._chart(bar_chart(block, self.worksheet), _BARS_FRAME_HEIGHT + bar_count * _BAR_HEIGHT)
            case Plot():
                self._chart(line_chart(block, self.worksheet), _PLOT_HEIGHT)
            case _:
                assert_never(block)

    def section(self, section: Section) -> None:
        first_row = self.row
        self.paragraph(section.title, _HEADING)
        for index, block in enumerate(_with_figures_of_bars(section.blocks)):
            self._block(block)
            self._keep_on_one_page(first_row)
            introduces_next = index == 0 and isinstance(block, Text)
            if not introduces_next:
                first_row = self.row
        self._end_row(_BLANK_HEIGHT)
        if section.ends_page:
            self._break_page(self.row)


def write_read_me(sections: Sequence[Section], worksheet: Worksheet) -> None:
    page = _Page(worksheet)
    for section in sections:
        page.section(section)


def write_report(report: Report, worksheet: Worksheet) -> None:
    page = _Page(worksheet)
    page.paragraph(report.title, _TITLE)
    page.paragraph(report.subtitle, _TONES["aside"])
    page.paragraph("", _TONES["aside"])
    for section in report.sections:
        page.section(section)
