"""Draws every chart, on screen and for `pictures`."""

import html

import numpy as np
import pyqtgraph as pg
import PySide6  # noqa: F401  # pyqtgraph uses whichever Qt binding is already imported.
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QColor, QFont, QFontMetrics, QHelpEvent, QWheelEvent
from PySide6.QtWidgets import QToolTip

from engine import words
from engine.report.blocks import Bars, Chart, Line, Plot
from gui import theme
from gui.chart_styles import LineStyle, legend_entries, line_style
from gui.widgets import tooltip

# Sizes in pixels.
_PLOT_HEIGHT = 300
_TITLE_HEIGHT = 46
_LEGEND_HEIGHT = 24
_LEGEND_FONT_SIZE = 11
_BAR_HEIGHT = 18
_CATEGORY_GAP = 8
_TEXT_PADDING = 12
_Y_AXIS_WIDTH = 54
_RIGHT_MARGIN = 14
_TICK_LENGTH = 5

_CATEGORY_FILL = 0.76  # The share of a category's height that its bars take together.
_BAR_FILL = 0.92  # Leaves a thin gap between the bars of one category.
_MIN_BAR_AREA = 0.2  # The share of the width that the bars keep, however long their labels.
_MIN_LABEL_ROOM = 0.85  # In lines of text. With less for each bar, the labels would overlap.
_CATEGORY_NAME_LENGTH = 22


def natural_height(chart: Chart) -> int:
    if isinstance(chart, Plot):
        return _PLOT_HEIGHT
    legend_height = _LEGEND_HEIGHT if legend_entries(chart) else 0
    category_height = _CATEGORY_GAP + _BAR_HEIGHT * len(chart.series)
    return _TITLE_HEIGHT + legend_height + len(chart.categories) * category_height


def _line_options(style: LineStyle, pixel_ratio: float) -> dict[str, object]:
    """As pyqtgraph's keywords. Its pens do not grow with a screen's sharpness by themselves."""
    pen = pg.mkPen(style.colour, width=style.width * pixel_ratio, style=style.dashes) if style.width else None
    if not style.symbol:
        return {"pen": pen}
    return {
        "pen": pen,
        "symbol": style.symbol,
        "symbolSize": style.symbol_size,
        "symbolPen": None,
        "symbolBrush": style.colour,
    }


def _describe_category(chart: Bars, point: QPointF) -> str:
    index = round(-point.y())
    if not 0 <= index < len(chart.categories):
        return ""
    figures = [f"{series.name}: {series.labels[index]}" for series in chart.series]
    return "\n".join([chart.categories[index], *figures])


def _describe_nearest_point(chart: Plot, point: QPointF, pixel_width: float, pixel_height: float) -> str:
    """Nearest on screen. A pixel's width and height are given in the units of the axes."""

    def squared_distance(candidate: tuple[str, float, float]) -> float:
        _, x, y = candidate
        return ((x - point.x()) / pixel_width) ** 2 + ((y - point.y()) / pixel_height) ** 2

    candidates = [(line.name, x, y) for line in chart.lines for x, y in zip(line.x, line.y, strict=True)]
    name, x, y = min(candidates, key=squared_distance)
    if chart.bare:
        return name
    x_text = dict(chart.x_ticks).get(x, f"{x:,.4g}")
    return f"{name}\n{chart.x_label or 'Value'}: {x_text}\n{chart.y_label}: {y:,.3f}"


class _Legend(pg.LabelItem):
    def updateMin(self) -> None:
        """Never holds the chart wider than its widget, as pyqtgraph's labels do."""
        super().updateMin()
        self.setMinimumWidth(0)


class Canvas(pg.PlotWidget):
    def __init__(self, picture_font: QFont | None = None) -> None:
        """Given a font that is sized in pixels, it draws for a picture: on white, whatever the screen."""
        self.chart: Chart | None = None
        super().__init__(enableMenu=False)
        self._for_picture = picture_font is not None
        if picture_font is not None:
            self.setFont(picture_font)
        legend_size = picture_font.pixelSize() if picture_font is not None else _LEGEND_FONT_SIZE
        self._title_size = f"{legend_size + 1}px"
        self._lines: list[pg.PlotDataItem] = []
        self._bar_labels: list[pg.TextItem] = []
        self.setMouseEnabled(False, False)
        self.hideButtons()
        self.setAntialiasing(True)
        self.setFocusPolicy(Qt.FocusPolicy.NoFocus)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.NoContextMenu)
        plot = self.getPlotItem()
        plot.layout.setContentsMargins(4, 2, _RIGHT_MARGIN, 4)
        self._legend = _Legend(size=f"{legend_size}px")
        plot.layout.addItem(self._legend, 4, 0, 1, 3)  # In a row below the bottom axis, across all columns.
        for side in ("left", "bottom"):
            # Only before the axis has a title: after that, this very call scales 0.2 to 200.
            plot.getAxis(side).enableAutoSIPrefix(False)
        if picture_font is not None:
            self._set_label_fonts(picture_font)
        self._legend_room = 0
        plot.geometryChanged.connect(self._fit_legend)
        plot.getViewBox().sigResized.connect(self._fit_bar_labels)
        plot.getViewBox().sigResized.connect(self._fit_ticks)
        self.setBackground(self._colours()["base"])

    def _set_label_fonts(self, font: QFont) -> None:
        plot = self.getPlotItem()
        plot.titleLabel.item.setFont(font)
        self._legend.item.setFont(font)
        for side in ("left", "bottom"):
            plot.getAxis(side).setTickFont(font)
            plot.getAxis(side).label.setFont(font)

    def _colours(self) -> dict[str, str]:
        return theme.LIGHT if self._for_picture else theme.colours()

    def show_chart(self, chart: Chart) -> None:
        self.chart = chart
        colours = self._colours()
        self.setBackground(colours["base"])
        plot = self.getPlotItem()
        plot.clear()
        self._bar_labels = []
        plot.setTitle(html.escape(chart.title), color=colours["text"], size=self._title_size, bold=True)
        plot.titleLabel.setMinimumWidth(0)
        tick_colour = colours["text"] if isinstance(chart, Bars) else colours["muted"]
        for side in ("left", "bottom"):
            axis = plot.getAxis(side)
            axis.setPen(pg.mkPen(colours["line"], cosmetic=not self._for_picture))
            axis.setTextPen(tick_colour)
            axis.setTicks(None)
            axis.setLabel(None)
        if isinstance(chart, Bars):
            self._draw_bars(chart, colours)
            self._set_category_axis(chart)
            self._fit_bar_labels()
        else:
            self._draw_lines(chart, colours)
            self._set_plot_axes(chart, colours)
        self._draw_legend()

    def _draw_legend(self) -> None:
        """On as many lines as it needs."""
        if self.chart is None:
            return
        colours = self._colours()
        entries = [
            f'<span style="color:{colours[colour_role]}">{sign}</span>&nbsp;{html.escape(name)}'
            for name, sign, colour_role in legend_entries(self.chart)
        ]
        self._legend_room = self.width()
        self._legend.setText("")
        lines: list[str] = []
        for entries_a_line in range(len(entries), 0, -1):
            starts = range(0, len(entries), entries_a_line)
            lines = [" &nbsp; &nbsp; ".join(entries[start : start + entries_a_line]) for start in starts]
            self._legend.setText("<br>".join(lines), color=colours["text"])
            if self._legend.itemRect().width() <= self._legend_room - _TEXT_PADDING:
                break
        self._legend.setMaximumHeight(_LEGEND_HEIGHT * len(lines))

    def _fit_legend(self) -> None:
        if self.width() != self._legend_room:
            self._draw_legend()

    def _draw_bars(self, chart: Bars, colours: dict[str, str]) -> None:
        """The categories run downwards: the one with index i is centred on y = -i."""
        plot = self.getPlotItem()
        indices = np.arange(len(chart.categories))
        tops = -indices + _CATEGORY_FILL / 2
        thickness = _CATEGORY_FILL / len(chart.series)
        for series_index, series in enumerate(chart.series):
            centres = tops - thickness * (series_index + 0.5)
            colour_roles = ["rare" if index == chart.highlight else series.colour_role for index in indices]
            bars = pg.BarGraphItem(
                x0=0,
                width=series.values,
                y=centres,
                height=_BAR_FILL * thickness,
                brushes=[colours[colour_role] for colour_role in colour_roles],
                pen=pg.mkPen(None),
            )
            plot.addItem(bars)
            for value, centre, text in zip(series.values, centres, series.labels, strict=True):
                bar_label = pg.TextItem(str(text), colours["text"], anchor=(0, 0.5))
                bar_label.setFont(self.font())
                bar_label.setPos(value, centre)
                plot.addItem(bar_label, ignoreBounds=True)
                self._bar_labels.append(bar_label)

    def _text_width(self, texts: list[str]) -> int:
        """The room that the widest of the texts needs."""
        metrics = QFontMetrics(self.font())
        return _TEXT_PADDING + max((metrics.horizontalAdvance(text) for text in texts), default=0)

    def _set_category_axis(self, chart: Bars) -> None:
        plot = self.getPlotItem()
        names = [words.shorten(name, _CATEGORY_NAME_LENGTH) for name in chart.categories]
        axis = plot.getAxis("left")
        axis.setTicks([[(-index, name) for index, name in enumerate(names)]])
        # The limit is out of reach, so that no name is dropped however crowded the axis.
        axis.setStyle(tickLength=0, hideOverlappingLabels=False, textFillLimits=[(0, 9)])
        axis.setWidth(self._text_width(names))
        left_only = (True, False, False, False)
        plot.showAxes(left_only, showValues=left_only)
        plot.showGrid(x=False, y=False)
        plot.setYRange(0.5 - len(names), 0.5, padding=0)

    def _fit_bar_labels(self) -> None:
        chart = self.chart
        if not isinstance(chart, Bars) or not chart.categories:
            return
        view_box = self.getPlotItem().getViewBox()
        # Where figures would overlap, they are left to the hover text.
        needed_height = len(self._bar_labels) * _MIN_LABEL_ROOM * QFontMetrics(self.font()).height()
        for bar_label in self._bar_labels:
            bar_label.setVisible(view_box.height() >= needed_height)

        # The axis runs past the longest bar, to leave room for its label.
        label_width = self._text_width([str(text) for series in chart.series for text in series.labels])
        bar_area = max(_MIN_BAR_AREA, 1 - label_width / max(view_box.width(), 1))
        longest_bar = chart.full_length or max(max(series.values) for series in chart.series) or 1
        view_box.setXRange(0, longest_bar / bar_area, padding=0)

    def _draw_lines(self, chart: Plot, colours: dict[str, str]) -> None:
        plot = self.getPlotItem()
        self._lines = []
        for line in chart.lines:
            style = line_style(line, QColor(colours[line.colour_role]))
            options = _line_options(style, 1 if self._for_picture else self.devicePixelRatio())
            self._lines.append(plot.plot(np.array(line.x), np.array(line.y), antialias=True, **options))

    def _set_plot_axes(self, chart: Plot, colours: dict[str, str]) -> None:
        plot = self.getPlotItem()
        has_axes = not chart.bare
        left_and_bottom = (True, False, False, True)
        plot.showAxes(left_and_bottom if has_axes else False, showValues=left_and_bottom)
        # On an axis with grid lines, pyqtgraph drops any label that reaches past its ends.
        plot.showGrid(x=has_axes and not chart.x_ticks, y=has_axes, alpha=0.25)
        for side, title, tick_density in (("left", chart.y_label, 1.6), ("bottom", chart.x_label, 1.2)):
            axis = plot.getAxis(side)
            axis.setStyle(maxTickLevel=0, tickLength=0)
            axis.setTickDensity(tick_density)
            if title:
                axis.setLabel(html.escape(title), color=colours["muted"])
        plot.getAxis("left").setWidth(_Y_AXIS_WIDTH if has_axes else None)
        # Ticks with their own labels need more room at the ends.
        plot.getViewBox().autoRange(padding=0.08 if chart.x_ticks else 0.03)
        self._fit_ticks()
        if has_axes:
            # From zero, or a small difference would look like a large one.
            heights = [0, *(y for line in chart.lines for y in line.y)]
            plot.setYRange(min(heights), max(heights) or 1, padding=0.05)

    def _fit_ticks(self) -> None:
        """pyqtgraph draws every label that it is given, so those that would overlap are left out."""
        if not isinstance(self.chart, Plot) or not self.chart.x_ticks:
            return
        view_box = self.getPlotItem().getViewBox()
        low, high = view_box.viewRange()[0]
        ticks, free_from = [], -np.inf
        for x, text in sorted(self.chart.x_ticks):
            centre = view_box.width() * (x - low) / (high - low)
            half_width = self._text_width([text]) / 2
            is_cut_off = centre + half_width > view_box.width() + _RIGHT_MARGIN + _TEXT_PADDING / 2
            if centre - half_width >= free_from and not is_cut_off:
                ticks.append((x, text))
                free_from = centre + half_width
        axis = self.getPlotItem().getAxis("bottom")
        overhang = _Y_AXIS_WIDTH
        axis.setStyle(hideOverlappingLabels=overhang, tickLength=-_TICK_LENGTH)
        axis.setTicks([ticks])

    def move_last_line(self, chart: Plot) -> None:
        """Shows a chart that differs from the present one only in its last line, without redrawing all."""
        self.chart = chart
        line = chart.lines[-1]
        self._lines[-1].setData(np.array(line.x), np.array(line.y))

    def hide_lines(self) -> None:
        """The axes keep their ranges."""
        self.getPlotItem().getViewBox().disableAutoRange()
        for item in self._lines:
            item.hide()

    def positions(self, line: Line) -> list[QPointF]:
        """Where the line's points are in the scene."""
        view_box = self.getPlotItem().getViewBox()
        return [view_box.mapViewToScene(QPointF(x, y)) for x, y in zip(line.x, line.y, strict=True)]

    def value_at(self, position: QPointF) -> str:
        """The hover text for a position in the scene."""
        view_box = self.getPlotItem().getViewBox()
        point = view_box.mapSceneToView(position)
        if isinstance(self.chart, Bars):
            return _describe_category(self.chart, point)
        if isinstance(self.chart, Plot):
            return _describe_nearest_point(self.chart, point, *view_box.viewPixelSize())
        return ""

    def viewportEvent(self, event: QEvent) -> bool:
        if isinstance(event, QHelpEvent):
            text = self.value_at(self.mapToScene(event.pos()))
            QToolTip.showText(event.globalPos(), tooltip(text) if text else "", self)
            return True
        return super().viewportEvent(event)

    def wheelEvent(self, event: QWheelEvent) -> None:
        event.ignore()  # The page scrolls, rather than the chart zooming.
