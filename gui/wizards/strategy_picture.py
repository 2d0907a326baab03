"""What a strategy really did to a tiny table. resources/make_strategy_pictures.py works the points out."""

import math
from functools import cache
from typing import Literal, NamedTuple

import msgspec
from PySide6.QtCore import QPointF, QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent, QPen
from PySide6.QtWidgets import QHBoxLayout, QWidget

from engine import RESOURCES
from gui import theme
from gui.widgets import label, row

Fate = Literal["kept", "removed", "made"]

_SIZE = QSize(150, 66)
_KEY_SIZE = QSize(14, 14)
_MARGIN = 6
_RADIUS = 2.0
_RING_WIDTH = 0.8
_CORNER_RADIUS = 6
_EXTENT = 100
"""The example's coordinates run from 0 to this."""
_DRAWING_ORDER: tuple[Fate, ...] = ("removed", "made", "kept")


class Point(NamedTuple):
    x: float
    y: float
    label: Literal["common", "rare"]
    fate: Fate
    weight: float
    """How many rows it counts for, through copies or a class weight."""


_KEY = {
    "Common": Point(0, 0, "common", "kept", 2),
    "Rare": Point(0, 0, "rare", "kept", 2),
    "New rare": Point(0, 0, "rare", "made", 2),
    "New common": Point(0, 0, "common", "made", 2),
    "Removed": Point(0, 0, "common", "removed", 2),
    "Repeated or weighted": Point(0, 0, "rare", "kept", 8),
}


@cache
def pictures() -> dict[str, list[Point]]:
    stored = (RESOURCES / "strategy_pictures.json").read_bytes()
    return msgspec.json.decode(stored, type=dict[str, list[Point]])


def _draw(painter: QPainter, point: Point, centre: QPointF) -> None:
    colours = theme.colours()
    radius = _RADIUS * math.sqrt(point.weight)
    if point.fate == "removed":
        painter.setPen(QColor(colours["faint"]))
        for diagonal in (QPointF(radius, radius), QPointF(radius, -radius)):
            painter.drawLine(centre - diagonal, centre + diagonal)
        return
    if point.fate == "made" and point.label == "common":
        painter.setPen(QPen(QColor(colours["common"]), _RING_WIDTH))
        painter.setBrush(Qt.BrushStyle.NoBrush)
    else:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours["made" if point.fate == "made" else point.label]))
    painter.drawEllipse(centre, radius, radius)


class StrategyPicture(QWidget):
    def __init__(self, strategy: str) -> None:
        super().__init__()
        self.points = sorted(pictures()[strategy], key=lambda point: _DRAWING_ORDER.index(point.fate))
        self.setFixedSize(_SIZE)
        self.setToolTip("What this strategy does to a small example with two columns")

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect()).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.colours()["window"]))
            painter.drawRoundedRect(self.rect(), _CORNER_RADIUS, _CORNER_RADIUS)
            for point in self.points:
                offset = QPointF(area.width() * point.x / _EXTENT, area.height() * point.y / _EXTENT)
                _draw(painter, point, area.topLeft() + offset)


class _KeyMark(QWidget):
    def __init__(self, point: Point) -> None:
        super().__init__()
        self._point = point
        self.setFixedSize(_KEY_SIZE)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            _draw(painter, self._point, QRectF(self.rect()).center())


def picture_key() -> QHBoxLayout:
    key = row(label("The pictures show one small example:", "aside", wrap=False))
    for title, point in _KEY.items():
        entry = row(_KeyMark(point), label(title, "aside", wrap=False))
        entry.setSpacing(2)
        key.addLayout(entry)
    key.addStretch(1)
    return key
