"""A chart in the window: drawn in its own turn of the event loop, and ready to be copied or saved."""

import time
from functools import partial

from PySide6.QtCore import QEvent, Qt, QTimer
from PySide6.QtGui import QContextMenuEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QMenu, QSizePolicy, QWidget

from engine.export.browsing import as_clipboard_text
from engine.report.blocks import Bars, Chart, Plot
from gui import dialogs
from gui.plotting import Canvas, picture
from gui.widgets import REPAINT_PAUSE_MS, column

# A chart takes tens of milliseconds, so a page of them drawn at once would stall the window.
_SECONDS_BETWEEN_CHARTS = 0.05
_COPIED_PICTURE_WIDTH = 700


def _number_text(value: float) -> str:
    return f"{value:.10g}"


def _bars_as_table(chart: Bars) -> list[list[str]]:
    table = [["", *(series.name for series in chart.series)]]
    for index, category in enumerate(chart.categories):
        table.append([category, *(_number_text(series.values[index]) for series in chart.series)])
    return table


def _plot_as_table(chart: Plot) -> list[list[str]]:
    table = [["", chart.x_label, chart.y_label]]
    for line in chart.lines:
        table += [[line.name, _number_text(x), _number_text(y)] for x, y in zip(line.x, line.y, strict=True)]
    return table


class ChartView(QWidget):
    _next_turn = 0.0
    """Shared by all views: the earliest time at which another chart may be drawn."""

    def __init__(self, chart: Chart | None = None) -> None:
        super().__init__()
        self.chart: Chart | None = None
        self.canvas: Canvas | None = None
        self._stale = False
        self._box = column()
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
        self.chart = chart
        self._stale = True
        self.setAccessibleName(chart.title)
        self._draw_soon()

    def move_last_line(self, chart: Plot) -> None:
        self.chart = chart
        if self.canvas and not self._stale:
            self.canvas.move_last_line(chart)

    def _draw_soon(self) -> None:
        if not self._stale or not self.isVisible() or self._timer.isActive():
            return
        now = time.monotonic()
        turn = max(now, ChartView._next_turn)
        ChartView._next_turn = turn + _SECONDS_BETWEEN_CHARTS
        wait_ms = round(1000 * (turn - now))
        self._timer.start(REPAINT_PAUSE_MS + wait_ms)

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
            return as_clipboard_text(_bars_as_table(self.chart))
        if isinstance(self.chart, Plot):
            return as_clipboard_text(_plot_as_table(self.chart))
        return ""

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.chart is None:
            return
        draw = partial(picture, self.chart, _COPIED_PICTURE_WIDTH)
        clipboard = QApplication.clipboard()
        menu = QMenu(self)
        menu.addAction("Copy picture", lambda: clipboard.setImage(draw()))
        menu.addAction("Copy values", lambda: clipboard.setText(self.as_text()))
        menu.addAction("Save picture…", lambda: dialogs.save_picture(self, draw()))
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        menu.popup(event.globalPos())
