"""The parts of an exported report that need Qt: its pictures, and its PDF."""

from PySide6.QtCore import QBuffer, QMarginsF, QSizeF
from PySide6.QtGui import QPageLayout, QPageSize, QPdfWriter, QTextCursor, QTextDocument, QTextFormat

from engine.report.blocks import Report
from engine.report.html import Pictures
from gui.dialogs import png
from gui.plotting import picture

_DOTS_AN_INCH = 96


def pictures(report: Report) -> Pictures:
    return {chart: png(picture(chart)) for chart in report.charts()}


def _keep_headings_with_their_text(document: QTextDocument) -> None:
    height, block = document.pageSize().height(), document.begin()
    while block.isValid():
        look = block.blockFormat()
        if (
            look.headingLevel()
            and document.documentLayout().blockBoundingRect(block).top() % height > 0.85 * height
        ):
            look.setPageBreakPolicy(QTextFormat.PageBreakFlag.PageBreak_AlwaysBefore)
            QTextCursor(block).setBlockFormat(look)
        block = block.next()


def pdf(html: str) -> bytes:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    writer = QPdfWriter(buffer)
    writer.setCreator("EvenSheet")
    writer.setResolution(_DOTS_AN_INCH)
    writer.setPageSize(QPageSize(QPageSize.PageSizeId.A4))
    writer.setPageMargins(QMarginsF(16, 16, 16, 16), QPageLayout.Unit.Millimeter)
    document = QTextDocument()
    document.documentLayout().setPaintDevice(writer)
    document.setHtml(html)
    document.setPageSize(QSizeF(writer.width(), writer.height()))
    _keep_headings_with_their_text(document)
    document.print_(writer)
    return bytes(buffer.data().data())
