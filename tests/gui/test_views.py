"""Tables, charts, importing and the manual."""

import re
from pathlib import Path

import numpy as np
import pytest
from PySide6.QtCore import QMimeData, QPointF, Qt, QUrl
from PySide6.QtGui import QColor, QDropEvent
from PySide6.QtWidgets import (
    QAbstractItemView,
    QAbstractSlider,
    QAbstractSpinBox,
    QApplication,
    QComboBox,
    QHeaderView,
    QLabel,
    QScrollBar,
)

from engine.report.blocks import Bars, BarSeries, Line, Plot
from gui import dialogs, theme
from gui.chart_view import ChartView
from gui.manual import DOCS, PAGES, Manual
from gui.pages.results import NEW, REPORT, ROWS, THRESHOLD
from gui.pictures import picture
from gui.wizards.importing import ImportDialog
from tests.gui.driver import click, pause, pick, visible_text
from tests.tables import mixed

IN = Path("in.csv")
BARS = Bars("Rows", ["no", "=yes"], [BarSeries("Rows", [90, 10], ["90", "10"], "common")], highlight=1)


def shown_cells(table, column):
    model = table.view.rows
    return [model.index(row, column).data() for row in range(model.rowCount())]


def test_rows_sort_search_filter_and_copy(app):
    app.open(IN)
    table = app.work.data.rows
    table.view.horizontalHeader().setSortIndicator(1, Qt.SortOrder.DescendingOrder)
    pick(table.class_filter, "class = yes")
    table.search.setText("PRO")
    app.settle()
    frame = (
        mixed(no=700, yes=100)
        .query("`class` == 'yes' and plan == 'pro'")
        .sort_values("amount", ascending=False)
    )
    assert shown_cells(table, 0) == frame.customer_id.tolist()
    table.view.selectAll()
    table.copy()
    app.settle()
    assert QApplication.clipboard().text().splitlines() == frame.to_csv(index=False, sep="\t").splitlines()


def test_balanced_rows_filter_by_origin(app):
    app.open(IN)
    app.rebalance()
    table = app.show_tab(ROWS).rows
    pick(table.origin_filter, "New rows")
    app.settle()
    assert shown_cells(table, 5) == ["yes"] * 480


def test_pasting_dropping_and_recent_files(app):
    QApplication.clipboard().setText(mixed().to_csv(index=False, sep="\t"))
    app.window.commands["paste"].trigger()
    app.settle()
    assert "500 rows" in visible_text(app.window)
    dropped = QMimeData()
    dropped.setUrls([QUrl.fromLocalFile(IN.resolve())])
    app.window.dropEvent(
        QDropEvent(
            QPointF(),
            Qt.DropAction.CopyAction,
            dropped,
            Qt.MouseButton.LeftButton,
            Qt.KeyboardModifier.NoModifier,
        )
    )
    app.settle()
    assert "800 rows" in visible_text(app.window)
    assert dialogs.recent_files() == [IN.resolve()]


def test_the_import_page_comes_up_only_for_a_real_ambiguity(app):
    app.open(IN)
    assert not app.window.findChild(ImportDialog)
    mixed().assign(joined=np.resize(["01/02/2024", "03/04/2024"], 500)).to_csv("vague.csv", index=False)
    app.open(Path("vague.csv"))
    dialog = app.window.findChild(ImportDialog)
    assert "02 January 2024" in visible_text(dialog)
    pick(dialog.choices["day_first"], "Day first")
    app.settle()
    assert "01 February 2024" in visible_text(dialog)
    click(dialog.use_button)
    app.settle()
    assert app.work.draft.recipe.reading.day_first


def test_no_label_shows_markup_and_every_control_has_a_name(app):
    mixed().rename(columns={"class": "<b>churn</b>"}).replace({"yes": "<i>yes</i>"}).to_csv(IN, index=False)
    app.open(IN)
    app.rebalance()
    for tab in (REPORT, ROWS, NEW, THRESHOLD):
        app.show_tab(tab)
    app.start_wizard()
    for _ in range(3):
        app.next()
    marked_up = [label for label in app.window.findChildren(QLabel) if "<i>" in label.text()]
    assert {label.textFormat() for label in marked_up} == {Qt.TextFormat.PlainText}
    for control_type in (QAbstractItemView, QAbstractSlider, QAbstractSpinBox, QComboBox):
        for control in app.window.findChildren(control_type):
            part_of_another = (
                isinstance(control, QHeaderView | QScrollBar)
                or control.window().windowType() == Qt.WindowType.Popup
            )
            assert part_of_another or control.accessibleName(), control


def has_colour(image, name):
    wanted = QColor(name).rgb()
    return any(image.pixel(x, y) == wanted for x in range(0, image.width(), 3) for y in range(image.height()))


@pytest.mark.parametrize("chart", [BARS, Plot("Curve", "x", "y", [Line("a", [0, 1], [0, 1], "rare")])])
def test_charts_really_paint(chart):
    assert has_colour(picture(chart), theme.LIGHT["rare"])


def test_a_chart_gives_its_values_and_follows_the_theme(qtbot, qapp):
    view = ChartView(BARS)
    qtbot.addWidget(view)
    view.show()
    pause(0.5)
    on_second_bar = view.canvas.getPlotItem().getViewBox().mapViewToScene(QPointF(5, -1))
    assert view.canvas.value_at(on_second_bar) == "=yes\nRows: 10"
    assert view.as_text().splitlines() == ["\tRows", "no\t90", "'=yes\t10"]
    theme.apply(qapp, dark=True)
    pause(0.5)
    image = view.grab().toImage()
    theme.apply(qapp, dark=False)
    assert has_colour(image, theme.DARK["common"])


def test_the_manual_opens_offline_and_its_links_lead_somewhere(app):
    app.window.commands["help"].trigger()
    assert "Rebalance" in app.window.findChild(Manual).browser.toPlainText()
    for page in PAGES.values():
        for link in re.findall(r"\]\(([^)#]+)", (DOCS / page).read_text(encoding="utf-8")):
            assert (DOCS / link).exists(), link


def test_decimal_marks_line_up_and_the_cells_stay_as_they_are(app, folder):
    amounts = ["2215.6", "408.29", "17"]
    mixed(no=240, yes=60).assign(amount=amounts * 100).to_csv("money.csv", index=False)
    app.open(folder / "money.csv")
    model = app.work.data.rows.view.rows
    column = [each.name for each in model.table.columns].index("amount")
    cells = [model.index(row, column) for row in range(3)]
    assert [cell.data() for cell in cells] == amounts
    assert [model.missing_decimals(cell) for cell in cells] == ["0", "", ".00"]
