"""The parts of an exported report that need Qt: its pictures, and its PDF.

The pages are laid out here, because QTextDocument cuts rows in two and, once a page break is put after
a table, silently drops what follows.
"""

from collections.abc import Iterator, Sequence

from PySide6.QtCore import QMarginsF
from PySide6.QtGui import QPageLayout, QPageSize, QPainter, QPdfWriter

from engine.report.blocks import Report
from engine.report.html import Pictures
from gui import typesetting
from gui.pictures import PIXELS_AN_INCH, memory_file, report_picture
from gui.strips import PAGE_HEIGHT, PAGE_WIDTH, Strip, height_of

_TOP_MARGIN = 56
_FOOTER_GAP = 20


def pictures(report: Report) -> Pictures:
    return {chart: report_picture(chart) for chart in report.charts()}


def _kept_together(strips: Sequence[Strip]) -> Iterator[list[Strip]]:
    group: list[Strip] = []
    for strip in strips:
        group.append(strip)
        if not strip.keep_with_next:
            yield group
            group = []
    if group:
        yield group


def paginate(strips: Sequence[Strip]) -> list[list[Strip]]:
    """Strips that are to be kept together are parted only if no page could hold them."""
    pages: list[list[Strip]] = [[]]
    for group in _kept_together(strips):
        for strip in group:
            needed = height_of(group) if strip is group[0] else strip.height
            is_full = height_of(pages[-1]) + needed > PAGE_HEIGHT
            if pages[-1] and (is_full or strip.starts_page) and not strip.is_gap:
                pages.append(list(strip.header))
            pages[-1].append(strip)
    return pages


def pdf(report: Report, pictures: Pictures) -> bytes:
    """Needs no widget, so it may run on any thread."""
    pages = paginate(typesetting.report_strips(report, pictures))
    buffer = memory_file()
    writer = QPdfWriter(buffer)
    writer.setCreator("EvenSheet")
    writer.setTitle(report.title)
    writer.setResolution(PIXELS_AN_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(), QPageLayout.Unit.Millimeter)
    with QPainter(writer) as painter:
        painter.translate((writer.width() - PAGE_WIDTH) / 2, _TOP_MARGIN)
        for number, page in enumerate(pages, 1):
            if number > 1:
                writer.newPage()
            top = 0.0
            for strip in page:
                strip.paint(painter, top)
                top += strip.height
            typesetting.footer(report.title, number, len(pages)).paint(painter, PAGE_HEIGHT + _FOOTER_GAP)
    return bytes(buffer.data().data())
