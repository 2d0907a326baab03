"""A header with a filter button in each column, as in Excel."""

from PySide6.QtCore import QPoint, QPointF, QRect, Qt, Signal
from PySide6.QtGui import QColor, QMouseEvent, QPainter
from PySide6.QtWidgets import QHeaderView

from gui import theme

BUTTON_WIDTH = 22
_RESIZE_GRIP = 4
"""The pixels at a column's edge, which drag its width."""
_FUNNEL = ((-5, -4), (5, -4), (1, 0.5), (1, 5), (-1, 4), (-1, 0.5))
"""Its corners, in pixels from its centre."""


class FilterHeader(QHeaderView):
    filter_clicked = Signal(int)

    def __init__(self) -> None:
        super().__init__(Qt.Orientation.Horizontal)
        self.setSectionsClickable(True)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.CustomContextMenu)
        self.filtered: set[int] = set()

    def mark(self, filtered: set[int]) -> None:
        self.filtered = filtered
        self.viewport().update()

    def button_rect(self, section: int) -> QRect:
        right = self.sectionViewportPosition(section) + self.sectionSize(section)
        return QRect(right - BUTTON_WIDTH, 0, BUTTON_WIDTH - _RESIZE_GRIP, self.height())

    def paintSection(self, painter: QPainter, rect: QRect, section: int) -> None:
        colours = theme.colours()
        is_filtered = section in self.filtered
        painter.save()
        painter.fillRect(rect, QColor(colours["window"]))
        painter.fillRect(rect.left(), rect.bottom(), rect.width(), 1, QColor(colours["line"]))
        super().paintSection(painter, rect.adjusted(0, 0, -BUTTON_WIDTH, 0), section)
        painter.restore()

        button = self.button_rect(section)
        centre = button.toRectF().center()
        painter.save()
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        painter.setPen(Qt.PenStyle.NoPen)
        if is_filtered:
            painter.setBrush(QColor(colours["accent"]))
            painter.drawRoundedRect(button.adjusted(0, _RESIZE_GRIP, 0, -_RESIZE_GRIP), 3, 3)
        painter.setBrush(QColor("white" if is_filtered else colours["faint"]))
        painter.drawPolygon([centre + QPointF(x, y) for x, y in _FUNNEL])
        painter.restore()

    def _button_at(self, point: QPoint) -> int | None:
        section = self.logicalIndexAt(point)
        return section if section >= 0 and self.button_rect(section).contains(point) else None

    def mousePressEvent(self, event: QMouseEvent) -> None:
        section = self._button_at(event.position().toPoint())
        if section is not None and event.button() == Qt.MouseButton.LeftButton:
            self.filter_clicked.emit(section)
        else:
            super().mousePressEvent(event)
