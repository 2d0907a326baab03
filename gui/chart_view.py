"""A chart in the window: drawn in its own turn of the event loop, and ready to be copied or saved."""

import time

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QMenu, QSizePolicy, QWidget

from engine.export.browsing import as_clipboard_text
from engine.report.blocks import Bars, Chart, Plot
from gui import dialogs
from gui.plotting import Canvas, picture
from gui.widgets import column

_SECONDS_A_TURN = 0.05


class ChartView(QWidget):
    _next_turn = 0.0

    def __init__(self, chart: Chart | None = None) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.canvas: Canvas | None = None
        self._box, self._stale = column(), False
        self.setLayout(self._box)
        self.setMinimumSize(220, 110)
        self.setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Expanding)
        self.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._draw)
        if chart:
            self.show_chart(chart)

    def show_chart(self, chart: Chart) -> None:
        self.chart, self._stale = chart, True
        self.setAccessibleName(chart.title)
        self._draw_soon()

    def move_last_line(self, chart: Plot) -> None:
        self.chart = chart
        if self.canvas and not self._stale:
            self.canvas.move_last_line(chart)

    def _draw_soon(self) -> None:
        """A chart takes tens of milliseconds, so a page of them drawn at once would stall the window."""
        if self._stale and self.isVisible() and not self._timer.isActive():
            now = time.monotonic()
            turn, ChartView._next_turn = (
                max(now, ChartView._next_turn),
                max(now, ChartView._next_turn) + _SECONDS_A_TURN,
            )
            self._timer.start(10 + round(1000 * (turn - now)))

    def _draw(self) -> None:
        if self.canvas is None:
            self.canvas = Canvas()
            self.canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
            self._box.addWidget(self.canvas)
        if self.chart:
            self.canvas.show_chart(self.chart)
        self._stale = False

    def showEvent(self, event: QShowEvent) -> None:
        self._draw_soon()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.canvas and self.chart:
            self.show_chart(self.chart)

    def as_text(self) -> str:
        if isinstance(self.chart, Bars):
            columns = [
                self.chart.categories,
                *([f"{value:.10g}" for value in series.values] for series in self.chart.series),
            ]
            return as_clipboard_text(
                [["", *(series.name for series in self.chart.series)], *zip(*columns, strict=True)]
            )
        if self.chart is None:
            return ""
        points = (
            [line.name, f"{x:.10g}", f"{y:.10g}"]
            for line in self.chart.lines
            for x, y in zip(line.x, line.y, strict=True)
        )
        return as_clipboard_text([["", self.chart.x_label, self.chart.y_label], *points])

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if chart := self.chart:
            menu, clipboard = QMenu(self), QApplication.clipboard()
            menu.addAction("Copy picture", lambda: clipboard.setImage(picture(chart, 700)))
            menu.addAction("Copy values", lambda: clipboard.setText(self.as_text()))
            menu.addAction("Save picture…", lambda: dialogs.save_picture(self, picture(chart, 700)))
            menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
            menu.popup(event.globalPos())
