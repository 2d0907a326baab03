"""A report's charts as a workbook's own, which follow their cells and need no Qt."""

import math
from collections.abc import Sequence

from openpyxl.cell import Cell
from openpyxl.chart import BarChart, Reference, ScatterChart, Series
from openpyxl.chart.data_source import AxDataSource, NumFmt, StrRef
from openpyxl.chart.label import DataLabelList
from openpyxl.chart.legend import LegendEntry
from openpyxl.chart.marker import DataPoint, Marker
from openpyxl.chart.series import SeriesLabel
from openpyxl.chart.shapes import GraphicalProperties
from openpyxl.chart.text import RichText, Text
from openpyxl.chart.title import Title
from openpyxl.drawing.line import LineProperties
from openpyxl.drawing.text import CharacterProperties, Paragraph, RegularTextRun
from openpyxl.utils.units import pixels_to_EMU, points_to_pixels
from openpyxl.worksheet.worksheet import Worksheet

from ..files.cell_xml import escape_unwritable
from ..files.write_xlsx import put_text
from ..report import figures
from ..report.blocks import INKS, Bars, BarSeries, ColourRole, Figure, Line, Plot

_DATA_SHEET = "Chart data"
_GRID_COLOUR = "E6EEF5"
_MARKERS = {"removed": "square", "made": "triangle", "rare": "diamond"}
# In points.
_TITLE_SIZE = 11
_AXIS_TITLE_SIZE = 9
_DOT_SIZE = 4
_MARK_SIZE = 6
_LINE_WIDTH = 2

_BAR_GAP_PERCENT = 40
_TICK_MARGIN = 0.08  # Of the axis, at each end, so that the outer labels fit.
_WHOLE_NUMBERS_FROM = 10  # Longer bars are told apart well enough without decimals.


def _ink(colour_role: ColourRole) -> str:
    return INKS[colour_role].removeprefix("#")


def _title(text: str, size: int) -> Title:
    font = CharacterProperties(sz=100 * size, b=size == _TITLE_SIZE)  # In hundredths of a point.
    paragraph = Paragraph(r=[RegularTextRun(font, escape_unwritable(text))])
    return Title(Text(rich=RichText(p=[paragraph])), overlay=False)


def _dress(chart: BarChart | ScatterChart, title: str) -> None:
    chart.title = _title(title, _TITLE_SIZE)
    chart.roundedCorners = False
    chart.varyColors = False
    chart.legend.position = "b"
    chart.legend.overlay = False
    if isinstance(chart, BarChart) and len(chart.series) == 1:
        chart.legend = None


def _data_sheet(worksheet: Worksheet) -> Worksheet:
    """Hidden, so that its thousands of points are never taken for the workbook's table."""
    book = worksheet.parent
    if _DATA_SHEET not in book:
        book.create_sheet(_DATA_SHEET).sheet_state = "hidden"
    return book[_DATA_SHEET]


def _add_column(data: Worksheet, heading: str, cells: Sequence[str | Figure]) -> Reference:
    """Writes the next free column, and returns its cells under the heading."""
    column = data.max_column + 1 if data["A1"].value is not None else 1
    put_text(data, 1, column, heading, heading=True)
    for row, content in enumerate(cells, 2):
        if isinstance(content, str):
            put_text(data, row, column, content)
        else:
            put_figure(data, row, column, content)
    return Reference(data, column, 2, column, len(cells) + 1)


def _series_name(values: Reference) -> SeriesLabel:
    """The heading above the values."""
    heading = Reference(values.worksheet, values.min_col, 1)
    return SeriesLabel(StrRef(str(heading)))


def put_figure(worksheet: Worksheet, row: int, column: int, figure: Figure) -> Cell:
    if not math.isfinite(figure.value):
        return put_text(worksheet, row, column, figure.text)
    digits = f"#,##0.{'0' * figure.decimals}".removesuffix(".")
    if figure.percent:
        digits += "%"
    cell = worksheet.cell(row, column, figure.value)
    cell.number_format = f"+{digits};-{digits}" if figure.signed else digits
    return cell


def bar_figures(series: BarSeries) -> list[Figure]:
    """A bar whose label is no plain figure is given by its length."""
    as_figure = figures.count if max(series.values, default=0) >= _WHOLE_NUMBERS_FROM else figures.number
    return [
        label if isinstance(label, Figure) else as_figure(value)
        for value, label in zip(series.values, series.labels, strict=True)
    ]


def bar_chart(bars: Bars, worksheet: Worksheet) -> BarChart:
    chart = BarChart(barDir="bar", gapWidth=_BAR_GAP_PERCENT)
    data = _data_sheet(worksheet)
    categories = _add_column(data, bars.title, bars.categories)
    for bar_series in bars.series:
        values = _add_column(data, bar_series.name, bar_figures(bar_series))
        series = Series(values)
        series.tx = _series_name(values)
        series.cat = AxDataSource(strRef=StrRef(str(categories)))
        series.graphicalProperties = GraphicalProperties(solidFill=_ink(bar_series.colour_role))
        series.invertIfNegative = False
        if bars.highlight is not None:
            series.dPt = [DataPoint(bars.highlight, spPr=GraphicalProperties(solidFill=_ink("rare")))]
        series.dLbls = _labels("outEnd", names=False)
        chart.series.append(series)
    _dress(chart, bars.title)
    chart.x_axis.delete = False
    chart.x_axis.scaling.orientation = "maxMin"  # The first category at the top.
    chart.x_axis.tickLblPos = "low"
    chart.y_axis.delete = True
    chart.y_axis.majorGridlines = None
    if all(figure.value >= 0 for series in bars.series for figure in bar_figures(series)):
        chart.y_axis.scaling.min = 0
    chart.y_axis.scaling.max = bars.full_length
    return chart


def _line_series(plot: Plot, line: Line, data: Worksheet) -> Series:
    x_values = _add_column(data, plot.title, [figures.number(x) for x in line.x])
    y_values = _add_column(data, line.name, [figures.number(y) for y in line.y])
    series = Series(y_values, x_values)
    series.tx = _series_name(y_values)
    _style_line(series, line)
    return series


def _style_line(series: Series, line: Line) -> None:
    ink = _ink(line.colour_role)
    width = pixels_to_EMU(points_to_pixels(_LINE_WIDTH))
    stroke = LineProperties(solidFill=ink, w=width)
    fill = GraphicalProperties(solidFill=ink, ln=LineProperties(noFill=True))
    series.smooth = False
    series.marker = Marker("none")
    if line.style == "dots":
        stroke = LineProperties(noFill=True)
        series.marker = Marker(_MARKERS.get(line.colour_role, "circle"), _DOT_SIZE, fill)
    elif line.style == "marked":
        series.marker = Marker("circle", _MARK_SIZE, fill)
    elif line.style == "dashed":
        stroke = LineProperties(solidFill=ink, w=width // 2, prstDash="dash")
    series.graphicalProperties = GraphicalProperties(ln=stroke)


def _labels(position: str, names: bool) -> DataLabelList:
    """Each point's value, or its series' name. Excel shows whatever is not turned off."""
    return DataLabelList(
        dLblPos=position,
        showVal=not names,
        showSerName=names,
        showCatName=False,
        showLegendKey=False,
        showPercent=False,
    )


def _label_ticks(chart: ScatterChart, plot: Plot, data: Worksheet) -> None:
    """A workbook's axis shows only numbers, so each label is the name of an unseen point on the axis."""
    chart.x_axis.numFmt = NumFmt('" "', sourceLinked=False)  # Keeps the room, and shows no number.
    chart.x_axis.majorGridlines = None
    positions = [*(x for line in plot.lines for x in line.x), *(x for x, _ in plot.x_ticks)]
    margin = _TICK_MARGIN * (max(positions) - min(positions)) or 1
    chart.x_axis.scaling.min = min(positions) - margin
    chart.x_axis.scaling.max = max(positions) + margin
    chart.y_axis.crosses = "min"
    for position, label in plot.x_ticks:
        series = _line_series(plot, Line(label, [position], [0], "guide"), data)
        series.dLbls = _labels("b", names=True)
        chart.legend.legendEntry = [*chart.legend.legendEntry, LegendEntry(len(chart.series), delete=True)]
        chart.series.append(series)


def line_chart(plot: Plot, worksheet: Worksheet) -> ScatterChart:
    chart = ScatterChart(scatterStyle="lineMarker")
    data = _data_sheet(worksheet)
    for line in plot.lines:
        if len(line.x):
            chart.series.append(_line_series(plot, line, data))
    _dress(chart, plot.title)
    all_x = [x for line in plot.lines for x in line.x]
    all_y = [y for line in plot.lines for y in line.y]
    for axis, title, values in ((chart.x_axis, plot.x_label, all_x), (chart.y_axis, plot.y_label, all_y)):
        axis.delete = plot.bare
        if plot.bare:
            axis.majorGridlines = None
            continue
        axis.majorGridlines.spPr = GraphicalProperties(ln=LineProperties(solidFill=_GRID_COLOUR))
        axis.tickLblPos = "low"
        axis.numFmt = NumFmt("General", sourceLinked=False)
        if title:
            axis.title = _title(title, _AXIS_TITLE_SIZE)
        if max(values, default=0) == 1:
            axis.scaling.max = 1  # Or the axis of a share would run on to 1.2.
    if plot.x_ticks:
        _label_ticks(chart, plot, data)
    if not plot.bare and min(all_y, default=0) >= 0:
        chart.y_axis.scaling.min = 0  # Or a small difference would look like a large one.
    return chart
