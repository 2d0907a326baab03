"""A chart in the window: drawn in its own turn of the event loop, and ready to be copied or saved."""

import re
import time

from PySide6.QtCore import QEvent, QTimer
from PySide6.QtGui import QContextMenuEvent, QShowEvent
from PySide6.QtWidgets import QApplication, QMenu, QSizePolicy, QToolButton, QWidget

from engine.export.browsing import as_clipboard_text
from engine.files.saving import save_all
from engine.progress import Progress
from engine.report.blocks import Bars, Chart, Plot
from gui import dialogs, pictures, theme
from gui.csv_menu import local_style
from gui.plotting import Canvas
from gui.tasks import priority
from gui.widgets import REPAINT_PAUSE_MS, column

_FORMATS = {".png": "PNG picture at 300 dpi", ".svg": "SVG drawing"}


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
        self.menu = self._make_menu()
        self.menu_button = self._make_menu_button()
        self._timer = QTimer(self)
        self._timer.setSingleShot(True)
        self._timer.timeout.connect(self._take_turn)
        if chart:
            self.show_chart(chart)

    def _make_menu(self) -> QMenu:
        menu = QMenu(self)
        menu.addAction("Save as PNG (300 dpi)…", lambda: self.save(".png"))
        menu.addAction("Save as SVG…", lambda: self.save(".svg"))
        menu.addSeparator()
        menu.addAction("Copy picture", self.copy_picture)
        menu.addAction("Copy values", lambda: QApplication.clipboard().setText(self.as_text()))
        return menu

    def _make_menu_button(self) -> QToolButton:
        """It floats over the chart's top left corner, above the axis, which a title does not reach."""
        menu_button = QToolButton(self)
        menu_button.setObjectName("chart_menu")
        menu_button.setIcon(theme.icon("export"))
        menu_button.setAutoRaise(True)
        menu_button.setToolTip("Save or copy this chart")
        menu_button.setAccessibleName("Save or copy this chart")
        menu_button.setMenu(self.menu)
        menu_button.setPopupMode(QToolButton.ToolButtonPopupMode.InstantPopup)
        menu_button.hide()
        return menu_button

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
        if self._stale and self.isVisible() and not self._timer.isActive():
            self._timer.start(REPAINT_PAUSE_MS)

    def _take_turn(self) -> None:
        """A canvas takes tens of milliseconds and so does a chart, so a page of them would stall the window."""
        if time.monotonic() >= ChartView._next_turn:
            priority.claim()
            if self.canvas is None:
                self._add_canvas()
            elif self.chart:
                self.canvas.show_chart(self.chart)
                self.canvas.show()
                self._stale = False
            ChartView._next_turn = time.monotonic() + REPAINT_PAUSE_MS / 1000
        self._draw_soon()

    def _add_canvas(self) -> None:
        self.canvas = Canvas()
        self.canvas.setSizePolicy(QSizePolicy.Policy.Ignored, QSizePolicy.Policy.Ignored)
        self.canvas.hide()  # Until it has a chart.
        self._box.addWidget(self.canvas)
        self.menu_button.raise_()
        self.menu_button.show()

    def showEvent(self, event: QShowEvent) -> None:
        self._draw_soon()

    def changeEvent(self, event: QEvent) -> None:
        if event.type() == QEvent.Type.PaletteChange and self.canvas and self.chart:
            self.show_chart(self.chart)

    def as_text(self) -> str:
        if isinstance(self.chart, Bars):
            return as_clipboard_text(_bars_as_table(self.chart), local_style().decimal)
        if isinstance(self.chart, Plot):
            return as_clipboard_text(_plot_as_table(self.chart), local_style().decimal)
        return ""

    def copy_picture(self) -> None:
        if self.chart:
            QApplication.clipboard().setImage(pictures.picture(self.chart))

    def save(self, suffix: str) -> None:
        """`suffix` is only suggested: the name that the user chooses decides the format."""
        chart = self.chart
        if chart is None:
            return
        formats = {suffix: _FORMATS[suffix]} | _FORMATS
        stem = " ".join(re.findall(r"\w+", chart.title)) or "chart"
        path = dialogs.ask_to_save(self, "Save the chart", stem, formats)
        if path and dialogs.may_replace(self, [path]):
            content = pictures.svg(chart) if path.suffix.lower() == ".svg" else pictures.png(chart)
            save_all({path: lambda stream: stream.write(content)}, [], overwrite=True, progress=Progress())

    def contextMenuEvent(self, event: QContextMenuEvent) -> None:
        if self.chart:
            self.menu.popup(event.globalPos())
