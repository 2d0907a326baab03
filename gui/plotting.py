"""Draws every chart, on screen and for the report."""

import html
from typing import Any

import numpy as np
import pyqtgraph as pg
import PySide6  # noqa: F401  # pyqtgraph uses whichever Qt binding is already imported.
from PySide6.QtCore import QEvent, QPointF, QRectF, Qt
from PySide6.QtGui import (
    QColor,
    QFont,
    QFontMetrics,
    QHelpEvent,
    QImage,
    QPainter,
    QWheelEvent,
)
from PySide6.QtWidgets import QToolTip

from engine import words
from engine.report.blocks import Bars, Chart, Plot
from gui import theme
from gui.widgets import tooltip

PICTURE_WIDTH = 470
_SHARPNESS = 2
_PLOT_HEIGHT = 300
_LEGEND_HEIGHT = 24
_DOTS = {"removed": ("s", "■"), "common": ("o", "●"), "made": ("t1", "▲"), "rare": ("d", "◆")}


def natural_height(chart: Chart) -> int:
    if isinstance(chart, Plot):
        return _PLOT_HEIGHT
    return (
        46 + _LEGEND_HEIGHT * (len(chart.series) > 1) + len(chart.categories) * (8 + 18 * len(chart.series))
    )


def _keys(chart: Chart) -> list[tuple[str, str, str]]:
    """The legend: each name with its sign and colour."""
    if isinstance(chart, Bars):
        return [(series.name, "■", series.ink) for series in chart.series if len(chart.series) > 1]
    return [
        (
            line.name,
            _DOTS[line.ink][1] if line.style == "dots" else "- - -" if line.style == "dashed" else "▬",
            line.ink,
        )
        for line in chart.lines
        if line.style == "dots" or len(line.x) > 1
    ]


class Canvas(pg.PlotWidget):
    def __init__(self, for_picture: bool = False) -> None:
        self.chart: Chart | None = None
        super().__init__(enableMenu=False)
        self._colours = theme.LIGHT if for_picture else None
        # Pens do not grow with a picture's or a screen's sharpness by themselves.
        self._pen = _SHARPNESS if for_picture else self.devicePixelRatio()
        self._lines: list[Any] = []
        self._values: list[Any] = []
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setAntialiasing(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        plot = self.getPlotItem()
        plot.layout.setContentsMargins(4, 2, 14, 4)
        self._legend = pg.LabelItem(size="8pt")
        plot.layout.addItem(self._legend, 4, 0, 1, 3)
        plot.getViewBox().sigResized.connect(self._fit_bar_labels)
        self.setBackground((self._colours or theme.colours())["base"])

    def show_chart(self, chart: Chart) -> None:
        colours, plot = self._colours or theme.colours(), self.getPlotItem()
        self.chart = chart
        self.setBackground(colours["base"])
        plot.clear()
        self._values = []
        plot.setTitle(html.escape(chart.title), color=colours["text"], size="9pt", bold=True)
        plot.titleLabel.setMinimumWidth(0)
        for side in ("left", "bottom"):
            axis = plot.getAxis(side)
            axis.setPen(colours["line"])
            axis.setTextPen(colours["text" if isinstance(chart, Bars) else "muted"])
            axis.enableAutoSIPrefix(False)
            axis.setTicks(None)
            axis.setLabel(None)
        if isinstance(chart, Bars):
            self._draw_bars(chart, colours)
        else:
            self._draw_plot(chart, colours)
        keys = (
            f'<span style="color:{colours[ink]}">{sign}</span>&nbsp;{html.escape(name)}'
            for name, sign, ink in _keys(chart)
        )
        self._legend.setText(" &nbsp; &nbsp; ".join(keys), color=colours["text"])
        self._legend.setMinimumSize(0, 0)
        self._legend.setMaximumHeight(_LEGEND_HEIGHT if _keys(chart) else 0)

    def _draw_bars(self, chart: Bars, colours: dict[str, str]) -> None:
        plot, places, thickness = (
            self.getPlotItem(),
            np.arange(len(chart.categories)),
            0.76 / len(chart.series),
        )
        for number, series in enumerate(chart.series):
            middles = -places + 0.38 - thickness * (number + 0.5)
            brushes = [colours["rare" if place == chart.highlight else series.ink] for place in places]
            plot.addItem(
                pg.BarGraphItem(
                    x0=0,
                    width=series.values,
                    y=middles,
                    height=0.92 * thickness,
                    brushes=brushes,
                    pen=pg.mkPen(None),
                )
            )
            for value, middle, text in zip(series.values, middles, series.labels, strict=True):
                item = pg.TextItem(text, colours["text"], anchor=(0, 0.5))
                item.setPos(value, middle)
                plot.addItem(item, ignoreBounds=True)
                self._values.append(item)

        names = [words.shorten(name, 22) for name in chart.categories]
        left = plot.getAxis("left")
        left.setTicks([list(zip((-places).tolist(), names, strict=True))])
        left.setStyle(tickLength=0, hideOverlappingLabels=False, textFillLimits=[(0, 9)])
        left.setWidth(
            12 + max((QFontMetrics(self.font()).horizontalAdvance(name) for name in names), default=0)
        )
        plot.showAxes((True, False, False, False), showValues=(True, False, False, False))
        plot.showGrid(False, False)
        plot.setYRange(0.5 - len(places), 0.5, padding=0)
        self._fit_bar_labels()

    def _fit_bar_labels(self) -> None:
        if isinstance(self.chart, Bars) and self.chart.categories:
            metrics, box = QFontMetrics(self.font()), self.getPlotItem().getViewBox()
            longest = max(
                metrics.horizontalAdvance(text) for series in self.chart.series for text in series.labels
            )
            # Where figures would overlap, they are left to the hover text.
            for item in self._values:
                item.setVisible(box.height() / len(self._values) >= 0.85 * metrics.height())
            top = max(max(series.values) for series in self.chart.series) or 1
            box.setXRange(0, top / max(0.2, 1 - (longest + 12) / max(box.width(), 1)), padding=0)

    def _draw_plot(self, chart: Plot, colours: dict[str, str]) -> None:
        plot, self._lines = self.getPlotItem(), []
        for line in chart.lines:
            ink = QColor(colours[line.ink])
            dashes = Qt.PenStyle.DashLine if line.style == "dashed" else Qt.PenStyle.SolidLine
            look: dict[str, Any] = {
                "pen": pg.mkPen(ink, width=self._pen * (1 if line.style == "dashed" else 2), style=dashes)
            }
            if line.style == "dots":
                ink.setAlpha(170)
                look = {
                    "pen": None,
                    "symbol": _DOTS[line.ink][0],
                    "symbolSize": 6,
                    "symbolPen": None,
                    "symbolBrush": ink,
                }
            elif line.style == "marked":
                look |= {
                    "symbol": "o",
                    "symbolSize": 7 if len(line.x) > 1 else 11,
                    "symbolPen": None,
                    "symbolBrush": ink,
                }
            self._lines.append(plot.plot(np.array(line.x), np.array(line.y), antialias=True, **look))
        plot.showAxes((not chart.bare, False, False, not chart.bare), showValues=(True, False, False, True))
        plot.showGrid(not chart.bare, not chart.bare, 0.25)
        for side, title in (("left", chart.y_label), ("bottom", chart.x_label)):
            plot.getAxis(side).setStyle(maxTickLevel=0, tickLength=0)
            plot.getAxis(side).setTickDensity(1.6 if side == "left" else 1.2)
            if title:
                plot.getAxis(side).setLabel(html.escape(title), color=colours["muted"])
        plot.getAxis("left").setWidth(None if chart.bare else 54)
        if chart.x_ticks:
            plot.getAxis("bottom").setTicks([list(chart.x_ticks)])
        plot.getViewBox().autoRange(padding=0.08 if chart.x_ticks else 0.03)
        if not chart.bare:
            # From zero, or a small difference would look like a large one.
            heights = [0, *(y for line in chart.lines for y in line.y)]
            plot.setYRange(min(heights), max(heights) or 1, padding=0.05)

    def move_last_line(self, chart: Plot) -> None:
        """Shows a chart that differs from the present one only in its last line, without redrawing all."""
        self.chart = chart
        self._lines[-1].setData(np.array(chart.lines[-1].x), np.array(chart.lines[-1].y))

    def value_at(self, position: QPointF) -> str:
        point = self.getPlotItem().getViewBox().mapSceneToView(position)
        if isinstance(self.chart, Bars) and 0 <= (place := round(-point.y())) < len(self.chart.categories):
            return "\n".join(
                [
                    self.chart.categories[place],
                    *(f"{series.name}: {series.labels[place]}" for series in self.chart.series),
                ]
            )
        if not isinstance(self.chart, Plot):
            return ""
        wide, high = self.getPlotItem().getViewBox().viewPixelSize()
        points = [(line.name, x, y) for line in self.chart.lines for x, y in zip(line.x, line.y, strict=True)]
        name, x, y = min(
            points, key=lambda at: ((at[1] - point.x()) / wide) ** 2 + ((at[2] - point.y()) / high) ** 2
        )
        across = dict(self.chart.x_ticks).get(x, f"{x:,.4g}")
        return (
            name
            if self.chart.bare
            else f"{name}\n{self.chart.x_label or 'Value'}: {across}\n{self.chart.y_label}: {y:,.3f}"
        )

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            text = self.value_at(self.mapToScene(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip(text) if text else "", self)
            return True
        return super().viewportEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The page scrolls, rather than the chart zooming.


def picture(chart: Chart, width: int = PICTURE_WIDTH) -> QImage:
    """The chart on white, at twice the size so that it prints sharply."""
    view = Canvas(for_picture=True)
    view.setFont(QFont(view.font().family(), 9))
    view.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    view.resize(width, natural_height(chart))
    view.show_chart(chart)
    view.show()
    view.getPlotItem().layout.activate()
    image = QImage(view.size() * _SHARPNESS, QImage.Format.Format_RGB32)
    image.setDevicePixelRatio(_SHARPNESS)
    image.fill(Qt.GlobalColor.white)
    with QPainter(image) as painter:
        painter.setRenderHint(QPainter.RenderHint.Antialiasing)
        view.render(painter, QRectF(view.rect()), view.rect())
    view.close()
    view.deleteLater()
    return image
