"""A report's blocks as the strips of printed pages. Sizes are in the pixels of CSS."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import accumulate, groupby, zip_longest
from typing import assert_never

from PySide6.QtCore import QRectF

from engine import words
from engine.report.blocks import Bullets, Cell, Chart, Figure, Listing, Report, Section, Text, TextTable, Tone
from engine.report.html import Pictures
from gui.pictures import REPORT_WIDTH, report_size
from gui.strips import (
    PAGE_HEIGHT,
    PAGE_WIDTH,
    Drawing,
    Shade,
    Strip,
    Style,
    TextLine,
    height_of,
    leading,
    padded,
    paragraph,
    together,
    wrap,
)

_TITLE = Style(22, "accent", bold=True)
_HEADING = Style(17, "accent", bold=True)
_TABLE_TITLE = Style(12, bold=True)
_TABLE_HEADER = Style(11, bold=True)
_CELL = Style(11)
_SMALL = Style(10, "muted")
_TONES: dict[Tone, Style] = {
    "plain": Style(13),
    "lead": Style(16, bold=True),
    "strong": Style(13, bold=True),
    "aside": Style(11, "muted"),
    "good": Style(16, "good", bold=True),
    "bad": Style(16, "bad", bold=True),
    "warning": Style(12),
}

_BLOCK_GAP = Strip(9)
_SECTION_GAP = Strip(12)
_LINE_GAP = Strip(4)
_BOX_PADDING = 7
_BULLET_INDENT = 14
_CELL_PADDING = 6
_ROW_PADDING = 3
_CHART_GAP = 10
_LONE_CHART_SCALE = 0.85  # Its letters are then about as large as a table's.
_OWN_PAGE_CHART_SCALE = 1.2
_MIN_SECTION_OPENING = 80
_MAX_CHART_HEIGHT = (
    0.8 * PAGE_HEIGHT
)  # Very many bars shrink to this, which leaves room for a heading and text.
_MAX_UNBROKEN_WORD = 130  # A wider word, such as a checksum, may be broken to make its table fit.
_MAX_UNBROKEN_TABLE = PAGE_HEIGHT / 3  # Moving a taller one whole would leave too much of a page empty.
_MAX_COLUMNS_UNSTRETCHED = 3  # Stretched across the page, so few would be hard to read along.
_FOOTER_TITLE_LENGTH = 80


def report_strips(report: Report, pictures: Pictures) -> list[Strip]:
    strips = [*paragraph(report.title, _TITLE), *paragraph(report.subtitle, _TONES["aside"])]
    starts_page = False
    for section in report.sections:
        first, *others = leading([*paragraph(section.title, _HEADING), _LINE_GAP])
        strips += [_SECTION_GAP, replace(first, starts_page=starts_page), *others]
        strips += _with_whole_opening(_section_body(section, pictures))
        starts_page = section.ends_page
    return strips


def footer(title: str, page: int, pages: int) -> Strip:
    name = wrap(words.shorten(title, _FOOTER_TITLE_LENGTH), _SMALL, 0, PAGE_WIDTH)
    number = wrap(f"Page {page} of {pages}", _SMALL, 0, PAGE_WIDTH, to_right=True)
    return Strip(_SMALL.line_height, [*name[:1], *number])


def _with_whole_opening(body: list[Strip]) -> list[Strip]:
    """So that a page does not end on a heading and a line or two."""
    bottoms = accumulate(strip.height for strip in body[:-1])
    opening = sum(bottom <= _MIN_SECTION_OPENING for bottom in bottoms)
    return [*leading(body[:opening]), *body[opening:]]


def _section_body(section: Section, pictures: Pictures) -> list[Strip]:
    lone_scale = _OWN_PAGE_CHART_SCALE if section.ends_page else _LONE_CHART_SCALE
    strips: list[Strip] = []
    for _, group in groupby(section.blocks, lambda block: isinstance(block, Chart)):
        charts = []
        for block in group:
            if isinstance(block, Chart):
                charts.append(block)
            else:
                if isinstance(block, Text) and block.tone == "aside":
                    strips[-2:] = leading(strips[-2:])  # It stays with the last line and gap before it.
                strips += [*_written_block(block), _BLOCK_GAP]
        strips += _chart_rows([chart for chart in charts if chart in pictures], pictures, lone_scale)
    return strips


def _written_block(block: Text | Bullets | Listing | TextTable) -> list[Strip]:
    match block:
        case Text(text, "warning"):
            return padded(paragraph(text, _TONES["warning"], _BOX_PADDING), _BOX_PADDING, Shade("warning"))
        case Text():
            return paragraph(block.text, _TONES[block.tone])
        case Listing():
            return padded(paragraph(block.text, _SMALL, _BOX_PADDING), _BOX_PADDING, Shade("window"))
        case Bullets():
            return [strip for item in block.items for strip in _bullet(item)]
        case TextTable():
            return _table(block)
        case _:
            assert_never(block)


def _bullet(text: str) -> list[Strip]:
    style = _TONES["plain"]
    sign = wrap("•", style, 0, _BULLET_INDENT)
    lines = wrap(text, style, _BULLET_INDENT, PAGE_WIDTH - _BULLET_INDENT)
    return [*together(_side_by_side([sign, lines], style)), _LINE_GAP]


def _side_by_side(columns: Sequence[list[TextLine]], style: Style) -> list[Strip]:
    return [Strip(style.line_height, [line for line in lines if line]) for lines in zip_longest(*columns)]


def _chart_rows(charts: Sequence[Chart], pictures: Pictures, lone_scale: float) -> list[Strip]:
    """Neighbouring charts stand in pairs."""
    paired_scale = (PAGE_WIDTH - _CHART_GAP) / 2 / REPORT_WIDTH
    strips = []
    for first in range(0, len(charts), 2):
        neighbours = charts[first : first + 2]
        tallest = max(report_size(chart).height() for chart in neighbours)
        usual_scale = lone_scale if len(neighbours) == 1 else paired_scale
        scale = min(usual_scale, _MAX_CHART_HEIGHT / tallest)
        drawings = []
        for index, chart in enumerate(neighbours):
            size = report_size(chart).toSizeF() * scale
            left = index * (size.width() + _CHART_GAP)
            drawings.append(Drawing(pictures[chart], QRectF(left, 0, size.width(), size.height())))
        strips += [Strip(tallest * scale, drawings), _BLOCK_GAP]
    return strips


def _cell_parts(cell: Cell) -> list[tuple[str, Style]]:
    if isinstance(cell, Figure) and cell.interval:
        return [(cell.text, _CELL), (str(cell.interval), _SMALL)]
    return [(str(cell), _CELL)]


def _width_range(table: TextTable, column: int) -> tuple[float, float]:
    """The column's width if all words wrap, and if none do. Figures never wrap."""
    heading = table.header[column]
    whole = [_TABLE_HEADER.width_of(heading)]
    unbroken = [_TABLE_HEADER.width_of(word) for word in heading.split()]
    for row in table.rows:
        for text, style in _cell_parts(row[column]):
            whole.append(style.width_of(text))
            pieces = text.split() if isinstance(row[column], str) else [text]
            unbroken += map(style.width_of, pieces)
    narrowest = min(max(unbroken, default=0), _MAX_UNBROKEN_WORD)
    widest = min(max(whole), PAGE_WIDTH)
    # The extra pixel keeps rounding from wrapping a text that just fits.
    return narrowest + 2 * _CELL_PADDING + 1, widest + 2 * _CELL_PADDING + 1


def _column_widths(ranges: Sequence[tuple[float, float]]) -> list[float]:
    """Columns that wrap share the room that is left, the more the longer their texts."""
    least = sum(narrowest for narrowest, _ in ranges)
    natural = sum(widest for _, widest in ranges)
    if natural <= PAGE_WIDTH:
        stretch = (PAGE_WIDTH - natural) / len(ranges)
        if len(ranges) <= _MAX_COLUMNS_UNSTRETCHED:
            stretch = min(stretch, 2 * _CELL_PADDING)
        return [widest + stretch for _, widest in ranges]
    granted = (PAGE_WIDTH - least) / (natural - least)
    return [narrowest + granted * (widest - narrowest) for narrowest, widest in ranges]


def _column_groups(ranges: Sequence[tuple[float, float]]) -> list[list[int]]:
    """A table that is too wide is printed in even parts, each of which repeats the first column."""
    others = list(range(1, len(ranges)))
    for parts in range(1, len(others)):
        size = math.ceil(len(others) / parts)
        groups = [[0, *others[start : start + size]] for start in range(0, len(others), size)]
        if all(sum(ranges[column][0] for column in group) <= PAGE_WIDTH for group in groups):
            return groups
    return [[0, column] for column in others] or [[0]]


def _table(table: TextTable) -> list[Strip]:
    ranges = [_width_range(table, column) for column in range(len(table.header))]
    strips: list[Strip] = []
    for columns in _column_groups(ranges):
        if strips:
            strips.append(_BLOCK_GAP)
        widths = _column_widths([ranges[column] for column in columns])
        strips += _table_part(table, dict(zip(columns, widths, strict=True)))
    return strips


def _table_part(table: TextTable, widths: dict[int, float]) -> list[Strip]:
    """`widths` has the columns to print."""
    *lefts, full_width = accumulate(widths.values(), initial=0.0)

    def row_strips(cells: Sequence[list[tuple[str, Style]]], colour: str) -> list[Strip]:
        columns = []
        for left, (column, width) in zip(lefts, widths.items(), strict=True):
            room = left + _CELL_PADDING, width - 2 * _CELL_PADDING
            to_right = column >= table.text_columns
            columns.append([line for part in cells[column] for line in wrap(*part, *room, to_right)])
        return padded(_side_by_side(columns, _CELL), _ROW_PADDING, Shade(colour, full_width))

    title = [*paragraph(table.title, _TABLE_TITLE), _LINE_GAP] if table.title else []
    headings = row_strips([[(heading, _TABLE_HEADER)] for heading in table.header], "tint")
    header = leading([*title, *headings])
    rule = Strip(1, [Shade("line", full_width)])
    body = []
    for row in table.rows:
        body += together([*row_strips([_cell_parts(cell) for cell in row], "base"), rule])
    strips = [*header, *(replace(strip, header=header) for strip in body)]
    return together(strips) if height_of(strips) <= _MAX_UNBROKEN_TABLE else strips
