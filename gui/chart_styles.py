"""How a chart's lines and dots look, and what its legend lists."""

from typing import NamedTuple

from PySide6.QtCore import Qt
from PySide6.QtGui import QColor

from engine.report.blocks import Chart, Line, Plot

# Sizes in pixels.
_DOT_SIZE = 6
_MARK_SIZE = 7
_LONE_MARK_SIZE = 11

_DOT_ALPHA = 170  # Of 255, so that dots show through each other.


class _Symbol(NamedTuple):
    code: str
    """Its name in pyqtgraph."""
    legend_sign: str


# Dots differ in shape as well as in colour.
_DOT_SYMBOLS = {
    "removed": _Symbol("s", "■"),
    "common": _Symbol("o", "●"),
    "made": _Symbol("t1", "▲"),
    "rare": _Symbol("d", "◆"),
}


def _legend_sign(line: Line) -> str:
    if line.style == "dots":
        return _DOT_SYMBOLS[line.colour_role].legend_sign
    return "- - -" if line.style == "dashed" else "▬"


def legend_entries(chart: Chart) -> list[tuple[str, str, str]]:
    """Each name with its sign and ink. A lone series of bars needs none, and nor does a lone mark."""
    if isinstance(chart, Plot):
        listed = [line for line in chart.lines if line.style == "dots" or len(line.x) > 1]
        return [(line.name, _legend_sign(line), line.colour_role) for line in listed]
    if len(chart.series) > 1:
        return [(series.name, "■", series.colour_role) for series in chart.series]
    return []


class LineStyle(NamedTuple):
    colour: QColor
    width: int = 0
    """Zero where the points are not joined."""
    dashes: Qt.PenStyle = Qt.PenStyle.SolidLine
    symbol: str | None = None
    symbol_size: int = 0


def line_style(line: Line, colour: QColor) -> LineStyle:
    if line.style == "dots":
        colour.setAlpha(_DOT_ALPHA)
        return LineStyle(colour, symbol=_DOT_SYMBOLS[line.colour_role].code, symbol_size=_DOT_SIZE)
    if line.style == "dashed":
        return LineStyle(colour, width=1, dashes=Qt.PenStyle.DashLine)
    if line.style == "marked":
        size = _MARK_SIZE if len(line.x) > 1 else _LONE_MARK_SIZE
        return LineStyle(colour, width=2, symbol="o", symbol_size=size)
    return LineStyle(colour, width=2)
