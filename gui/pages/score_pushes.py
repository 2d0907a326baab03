"""What pushes one row's score up and down, as a small chart."""

from collections.abc import Sequence

from PySide6.QtCore import QRectF, QSize, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import QWidget

from gui import theme
from gui.item_models import LEFT, RIGHT
from gui.widgets import tooltip

MOST_PUSHES = 8
"""What fits beside the list on a small screen."""

# In pixels.
_BAR_HEIGHT = 8
_GAP = 8
_UNDER_TEXT = 2
_SHORTEST_BAR = 2


class PushChart(QWidget):
    """A sentence for each column, over a bar that runs right if it raises the score, and left if it lowers it."""

    def __init__(self) -> None:
        super().__init__()
        self.pushes: Sequence[tuple[str, float]] = ()
        self.setAccessibleName("Reasons for the score")

    def show_pushes(self, pushes: Sequence[tuple[str, float]]) -> None:
        self.pushes = pushes
        described = [f"Raises: {text}" if push > 0 else f"Lowers: {text}" for text, push in pushes]
        self.setAccessibleDescription("\n".join(described))
        self.setToolTip(tooltip(self.accessibleDescription()))
        self.updateGeometry()
        self.update()

    @property
    def _pitch(self) -> int:
        return self.fontMetrics().height() + _BAR_HEIGHT + _GAP + _UNDER_TEXT

    def minimumSizeHint(self) -> QSize:
        heading_height = self.fontMetrics().height() + _GAP
        return QSize(0, heading_height + self._pitch * len(self.pushes))

    def paintEvent(self, event: QPaintEvent) -> None:
        if not self.pushes:
            return
        colours, metrics = theme.colours(), self.fontMetrics()
        width, line_height = self.width(), metrics.height()
        middle = width / 2
        largest = max(abs(push) for _, push in self.pushes)
        with QPainter(self) as painter:
            painter.setPen(QColor(colours["muted"]))
            painter.drawText(QRectF(0, 0, middle - _GAP, line_height), RIGHT, "← Lowers it")
            painter.drawText(QRectF(middle + _GAP, 0, middle, line_height), LEFT, "Raises it →")
            painter.setPen(QColor(colours["text"]))
            for index, (sentence, push) in enumerate(self.pushes):
                top = line_height + _GAP + index * self._pitch
                text = metrics.elidedText(sentence, Qt.TextElideMode.ElideRight, width)
                painter.drawText(QRectF(0, top, width, line_height), LEFT, text)

                bar_top = top + line_height + _UNDER_TEXT
                length = max(middle * abs(push) / largest, _SHORTEST_BAR)
                left, ink = (middle, "rare") if push > 0 else (middle - length, "common")
                painter.fillRect(QRectF(0, bar_top, width, _BAR_HEIGHT), QColor(colours["window"]))
                painter.fillRect(QRectF(left, bar_top, length, _BAR_HEIGHT), QColor(colours[ink]))
