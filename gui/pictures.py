"""A chart as a picture: on white, in a fixed shape, and the same whatever the screen and the theme."""

import re

import pyqtgraph as pg
from PySide6.QtCore import QBuffer, QPointF, QRect, QRectF, QSize, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QImage,
    QImageWriter,
    QPaintDevice,
    QPainter,
    QPen,
    QPicture,
    QTransform,
)
from PySide6.QtSvg import QSvgGenerator

from engine.report.blocks import Chart, Line, Plot
from gui import theme
from gui.chart_styles import line_style
from gui.plotting import Canvas, natural_height

# Sizes are in the pixels of CSS.
PIXELS_AN_INCH = 96
REPORT_WIDTH = 470
"""Two such charts stand side by side on a web page."""
_SAVED_WIDTH = 576  # Six inches, which fits between the margins of A4 and of Letter.
_SAVED_PLOT_HEIGHT = 384
_TEXT_SIZE = 12
_PNG_DOTS_AN_INCH = 300
_METRES_AN_INCH = 0.0254
_NOT_IN_XML = re.compile(rb"[\x00-\x08\x0b\x0c\x0e-\x1f]")  # A name may have these, and Qt lets them through.


def paper_font(pixel_size: int, bold: bool = False) -> QFont:
    """Arial, or a twin with its widths, is on nearly every computer that may show the file."""
    font = QFont("Arial")
    font.setStyleHint(QFont.StyleHint.SansSerif)
    font.setPixelSize(pixel_size)
    font.setBold(bold)
    # Letters that are fitted to whole pixels are unevenly spaced once enlarged.
    font.setHintingPreference(QFont.HintingPreference.PreferNoHinting)
    return font


def report_size(chart: Chart) -> QSize:
    return QSize(REPORT_WIDTH, natural_height(chart))


def saved_size(chart: Chart) -> QSize:
    height = _SAVED_PLOT_HEIGHT if isinstance(chart, Plot) else natural_height(chart)
    return QSize(_SAVED_WIDTH, height)


def _paint_line(painter: QPainter, line: Line, points: list[QPointF]) -> None:
    style = line_style(line, QColor(theme.LIGHT[line.colour_role]))
    if style.width:
        pen = QPen(style.colour, style.width, style.dashes)
        pen.setJoinStyle(Qt.PenJoinStyle.RoundJoin)
        painter.setPen(pen)
        painter.drawPolyline(points)
    if style.symbol:
        unit_symbol = pg.graphicsItems.ScatterPlotItem.Symbols[style.symbol]
        symbol = QTransform.fromScale(style.symbol_size, style.symbol_size).map(unit_symbol)
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(style.colour)
        for point in points:
            painter.drawPath(symbol.translated(point))


def _paint(chart: Chart, size: QSize, device: QPaintDevice) -> None:
    canvas = Canvas(paper_font(_TEXT_SIZE))
    canvas.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    canvas.resize(size)
    canvas.show_chart(chart)
    canvas.show()
    canvas.getPlotItem().layout.activate()
    with QPainter(device) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        # pyqtgraph's pens do not grow with a picture and its dots are bitmaps, so lines are painted here.
        canvas.hide_lines()
        canvas.render(painter, QRectF(canvas.rect()), canvas.rect())
        if isinstance(chart, Plot):
            for line in chart.lines:
                _paint_line(painter, line, canvas.positions(line))
    canvas.close()
    canvas.deleteLater()


def picture(chart: Chart) -> QImage:
    """At 300 dots an inch."""
    size = saved_size(chart)
    pixel_ratio = _PNG_DOTS_AN_INCH / PIXELS_AN_INCH
    image = QImage(size * pixel_ratio, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(pixel_ratio)
    image.fill(Qt.GlobalColor.white)
    _paint(chart, size, image)
    # Only now, or Qt would enlarge the axes by this as well.
    dots_a_metre = round(_PNG_DOTS_AN_INCH / _METRES_AN_INCH)
    image.setDotsPerMeterX(dots_a_metre)
    image.setDotsPerMeterY(dots_a_metre)
    image.setDevicePixelRatio(1)
    return image


def memory_file() -> QBuffer:
    buffer = QBuffer()
    buffer.open(QBuffer.OpenModeFlag.WriteOnly)
    return buffer


def png(chart: Chart) -> bytes:
    buffer = memory_file()
    QImageWriter(buffer, b"png").write(picture(chart))
    return bytes(buffer.data().data())


def svg(chart: Chart, size: QSize | None = None) -> bytes:
    size = size or saved_size(chart)
    buffer = memory_file()
    generator = QSvgGenerator()
    generator.setOutputDevice(buffer)
    # pyqtgraph records its axes at the screen's resolution, and Qt would rescale them for any other.
    screen_resolution = QPicture().logicalDpiX()
    generator.setResolution(screen_resolution)
    generator.setSize(size * (screen_resolution / PIXELS_AN_INCH))
    generator.setViewBox(QRect(0, 0, size.width(), size.height()))
    generator.setTitle(chart.title)
    generator.setDescription("A chart from EvenSheet")
    _paint(chart, size, generator)
    return _NOT_IN_XML.sub(b" ", buffer.data().data())


def report_picture(chart: Chart) -> bytes:
    return svg(chart, report_size(chart))
