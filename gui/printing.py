"""The parts of an exported report that need Qt: its pictures, and its PDF."""

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF
from PySide6.QtGui import QPageLayout, QPageSize, QPdfWriter, QTextCursor, QTextDocument, QTextFormat

from engine.report.blocks import Report
from engine.report.html import Pictures
from gui.dialogs import png
from gui.plotting import picture

_DOTS_AN_INCH = 96  # As in CSS, so that the template's pixel sizes hold on paper.
_MARGIN_MM = 16
_LOWEST_HEADING = 0.85  # A heading further down the page than this share starts the next page.


def pictures(report: Report) -> Pictures:
    return {chart: png(picture(chart)) for chart in report.charts()}


def _keep_headings_with_their_text(document: QTextDocument) -> None:
    page_height = document.pageSize().height()
    block = document.begin()
    while block.isValid():
        block_format = block.blockFormat()
        if block_format.headingLevel():
            top = document.documentLayout().blockBoundingRect(block).top() % page_height
            if top > _LOWEST_HEADING * page_height:
                block_format.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
                QTextCursor(block).setBlockFormat(block_format)
        block = block.next()


def pdf(html: str) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setCreator("EvenSheet")
    writer.setResolution(_DOTS_AN_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    margins = QMarginsF(_MARGIN_MM, _MARGIN_MM, _MARGIN_MM, _MARGIN_MM)
    writer.setPageMargins(margins, QPageLayout.Unit.Millimeter)
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setHtml(html)
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    _keep_headings_with_their_text(document)
    document.print_(writer)
    return bytes(buffer.data().data())
