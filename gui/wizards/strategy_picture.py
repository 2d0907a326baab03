"""What a strategy really did to a tiny table. resources/make_strategy_pictures.py works the points out."""

import math
from collections.abc import Sequence
from functools import cache
from itertools import groupby
from typing import Literal, NamedTuple

import msgspec
from PySide6.QtCore import QLineF, QPointF, QRectF, QSize, Qt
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


def _draw(painter: QPainter, point: Point, centres: Sequence[QPointF]) -> None:
    """A mark like that of `point` at each centre."""
    colours = theme.colours()
    radius = _RADIUS * math.sqrt(point.weight)
    if point.fate == "removed":
        painter.setPen(QColor(colours["faint"]))
        for diagonal in (QPointF(radius, radius), QPointF(radius, -radius)):
            painter.drawLines([QLineF(centre - diagonal, centre + diagonal) for centre in centres])
        return
    if point.fate == "made" and point.label == "common":
        painter.setPen(QPen(QColor(colours["common"]), _RING_WIDTH))
        painter.setBrush(Qt.BrushStyle.NoBrush)
    else:
        painter.setPen(Qt.PenStyle.NoPen)
        painter.setBrush(QColor(colours["made" if point.fate == "made" else point.label]))
    for centre in centres:
        painter.drawEllipse(centre, radius, radius)


class StrategyPicture(QWidget):
    def __init__(self, strategy: str) -> None:
        super().__init__()
        self.points = sorted(
            pictures()[strategy], key=lambda point: (_DRAWING_ORDER.index(point.fate), point.label)
        )
        self.setFixedSize(_SIZE)
        self.setToolTip("What this strategy does to a small example with two columns")

    def paintEvent(self, event: QPaintEvent) -> None:
        area = QRectF(self.rect()).adjusted(_MARGIN, _MARGIN, -_MARGIN, -_MARGIN)
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            painter.setPen(Qt.PenStyle.NoPen)
            painter.setBrush(QColor(theme.colours()["window"]))
            painter.drawRoundedRect(self.rect(), _CORNER_RADIUS, _CORNER_RADIUS)
            left, top, x_scale, y_scale = (
                area.left(),
                area.top(),
                area.width() / _EXTENT,
                area.height() / _EXTENT,
            )
            for _, group in groupby(self.points, lambda point: (point.fate, point.label, point.weight)):
                alike = list(group)
                centres = [QPointF(left + x_scale * point.x, top + y_scale * point.y) for point in alike]
                _draw(painter, alike[0], centres)


class _KeyMark(QWidget):
    def __init__(self, point: Point) -> None:
        super().__init__()
        self._point = point
        self.setFixedSize(_KEY_SIZE)

    def paintEvent(self, event: QPaintEvent) -> None:
        with QPainter(self) as painter:
            painter.setRenderHint(QPainter.RenderHint.Antialiasing)
            _draw(painter, self._point, [QRectF(self.rect()).center()])


def picture_key() -> QHBoxLayout:
    key = row(label("The pictures show one small example:", "aside", wrap=False))
    for title, point in _KEY.items():
        entry = row(_KeyMark(point), label(title, "aside", wrap=False))
        entry.setSpacing(2)
        key.addLayout(entry)
    key.addStretch(1)
    return key
