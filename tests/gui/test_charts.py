"""What a chart's axes say, and saving it."""

from xml.etree import ElementTree

import pytest
from PySide6.QtGui import QImage, QPainter, QPicture

from engine.report.blocks import Bars, BarSeries, Line, Plot
from gui import pictures, theme
from gui.chart_view import ChartView
from gui.plotting import Canvas

SHARES = Plot(
    "Tenure: <a/b>", "Months", "Share of rows", [Line("Real", [0, 0.1, 0.3], [0.1, 0.2, 0], "rare")]
)
SVG = "{http://www.w3.org/2000/svg}"


def test_an_axis_reads_the_same_for_a_second_chart(qtbot):
    canvas = Canvas()
    qtbot.addWidget(canvas)
    canvas.show()
    canvas.show_chart(SHARES)
    first = canvas.grab().toImage()
    canvas.show_chart(SHARES)
    for side in ("left", "bottom"):
        assert canvas.getPlotItem().getAxis(side).autoSIPrefixScale == 1
    assert canvas.grab().toImage() == first


@pytest.fixture
def view(qtbot):
    """Far wider than it is tall."""
    view = ChartView(SHARES)
    qtbot.addWidget(view)
    view.resize(1_400, 150)
    view.show()
    qtbot.waitUntil(view.menu_button.isVisible)
    return view


def choose(view, words):
    next(action for action in view.menu_button.menu().actions() if words in action.text()).trigger()


def test_a_chart_saves_as_a_300_dpi_png_in_its_own_shape(view, answers, folder):
    answers.to_save = folder / "chart"
    choose(view, "PNG")
    image = QImage(str(folder / "chart.png"))
    assert (image.width(), image.height()) == (1_800, 1_200)
    assert round(image.dotsPerMeterX() * 0.0254) == 300


def test_a_chart_saves_as_an_svg_of_lines_and_text(view, answers, folder):
    answers.to_save = folder / "chart"
    choose(view, "SVG")
    drawing = ElementTree.parse(folder / "chart.svg").getroot()
    assert drawing.get("viewBox") == "0 0 576 384"
    assert {SHARES.title, "Share of rows", "0.20"} <= {
        text.text.strip() for text in drawing.iter(f"{SVG}text")
    }
    assert theme.LIGHT["rare"] in {group.get("stroke") for group in drawing.iter(f"{SVG}g")}
    assert not list(drawing.iter(f"{SVG}image"))


def test_a_control_character_in_a_name_does_not_spoil_the_svg():
    bars = Bars("a\x01b", ["c\x02d"], [BarSeries("Rows", [1], ["1"], "after")])
    drawing = ElementTree.fromstring(pictures.svg(bars))
    assert "1" in {text.text for text in drawing.iter(f"{SVG}text")}


def test_a_long_legend_wraps_and_is_not_cut(qtbot):
    lines = [Line(f"A rather long name, number {number}", [0, 1], [0, 1], "rare") for number in range(4)]
    canvas = Canvas()
    qtbot.addWidget(canvas)
    canvas.show_chart(Plot("Curves", "x", "y", lines))
    canvas.resize(pictures.REPORT_WIDTH, 300)
    canvas.show()
    qtbot.waitUntil(lambda: canvas.sceneRect().contains(canvas._legend.item.sceneBoundingRect()))


def test_labels_that_would_overlap_are_left_out(qtbot):
    ticks = [(day, f"2026-01-1{day}") for day in range(4)]
    canvas = Canvas()
    qtbot.addWidget(canvas)
    canvas.show_chart(Plot("Dates", "", "y", [Line("Real", [0, 3], [0, 1], "rare")], x_ticks=ticks))
    canvas.show()
    axis = canvas.getPlotItem().getAxis("bottom")
    for width, shown in ((240, ticks[::2]), (900, ticks)):
        canvas.resize(width, 300)
        qtbot.wait(20)
        picture = QPicture()
        with QPainter(picture) as painter:
            *_, drawn = axis.generateDrawSpecs(painter)
        assert [text for *_, text in drawn] == [text for _, text in shown]
