"""What a printed page is stacked from: strips as wide as the page, none of which is ever cut."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from PySide6.QtCore import QByteArray, QPointF, QRectF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetricsF, QPainter, QTextLayout, QTextOption
from PySide6.QtSvg import QSvgRenderer

from gui import theme
from gui.pictures import paper_font

# The room between the margins of A4, in the pixels of CSS.
PAGE_WIDTH = 674
PAGE_HEIGHT = 1_000
_LINE_SPACING = 1.4
_LINE_SEPARATOR = "\u2028"  # QTextLayout breaks a line at this, and not at a newline.


class Style(NamedTuple):
    size: int
    colour: str = "text"
    """Its name in the theme."""
    bold: bool = False

    @property
    def font(self) -> QFont:
        return paper_font(self.size, self.bold)

    @property
    def line_height(self) -> float:
        return self.size * _LINE_SPACING

    def width_of(self, text: str) -> float:
        return QFontMetricsF(self.font).horizontalAdvance(text)


class TextLine(NamedTuple):
    layout: QTextLayout
    number: int
    style: Style
    left: float

    def paint(self, painter: QPainter, top: float, height: float) -> None:
        line = self.layout.lineAt(self.number)
        painter.setPen(QColor(theme.LIGHT[self.style.colour]))
        # By the baseline, so that a taller script does not push its line out of step.
        line.draw(painter, QPointF(self.left, top + self.style.size - line.ascent()))


class Shade(NamedTuple):
    """A colour behind the strip, from its left edge."""

    colour: str
    width: float = PAGE_WIDTH

    def paint(self, painter: QPainter, top: float, height: float) -> None:
        # Whole pixels, or viewers show a seam between neighbouring strips.
        area = QRectF(0, round(top), self.width, round(top + height) - round(top))
        painter.fillRect(area, QColor(theme.LIGHT[self.colour]))


class Drawing(NamedTuple):
    svg: bytes
    area: QRectF

    def paint(self, painter: QPainter, top: float, height: float) -> None:
        # In a PDF, Qt outlines shapes whose stroke is "none". It does respect a transparent one.
        svg = self.svg.replace(b'stroke="none" transform', b'stroke="white" stroke-opacity="0" transform')
        painter.save()
        QSvgRenderer(QByteArray(svg)).render(painter, self.area.translated(0, top))
        painter.restore()


@dataclass(frozen=True)
class Strip:
    height: float
    contents: Sequence[Shade | TextLine | Drawing] = ()
    keep_with_next: bool = False
    starts_page: bool = False
    header: Sequence["Strip"] = field(default=(), repr=False)
    """What is put above this strip if it is the first on its page."""

    @property
    def is_gap(self) -> bool:
        return not self.contents

    def paint(self, painter: QPainter, top: float) -> None:
        for content in self.contents:
            content.paint(painter, top, self.height)


def height_of(strips: Sequence[Strip]) -> float:
    return sum(strip.height for strip in strips)


def leading(strips: Sequence[Strip]) -> list[Strip]:
    """The strips, kept on one page with each other and with whatever follows."""
    return [replace(strip, keep_with_next=True) for strip in strips]


def together(strips: Sequence[Strip]) -> list[Strip]:
    return [*leading(strips[:-1]), *strips[-1:]]


def wrap(text: str, style: Style, left: float, width: float, to_right: bool = False) -> list[TextLine]:
    side = Qt.AlignmentFlag.AlignRight if to_right else Qt.AlignmentFlag.AlignLeft
    option = QTextOption(side | Qt.AlignmentFlag.AlignAbsolute)
    option.setWrapMode(QTextOption.WrapMode.WrapAtWordBoundaryOrAnywhere)
    option.setTextDirection(Qt.LayoutDirection.LeftToRight)
    option.setUseDesignMetrics(True)
    layout = QTextLayout(_LINE_SEPARATOR.join(text.splitlines()), style.font)
    layout.setTextOption(option)
    layout.setCacheEnabled(True)
    layout.beginLayout()
    while (line := layout.createLine()).isValid():
        line.setLineWidth(width)
    layout.endLayout()
    return [TextLine(layout, number, style, left) for number in range(layout.lineCount())]


def paragraph(text: str, style: Style, indent: float = 0) -> list[Strip]:
    lines = wrap(text, style, indent, PAGE_WIDTH - 2 * indent)
    return together([Strip(style.line_height, [line]) for line in lines])


def padded(strips: Sequence[Strip], padding: float, shade: Shade) -> list[Strip]:
    """On a shade, which runs on above and below them."""
    margin = Strip(padding)
    return together(
        [replace(strip, contents=[shade, *strip.contents]) for strip in (margin, *strips, margin)]
    )
