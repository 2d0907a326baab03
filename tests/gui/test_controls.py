"""Keys, the wheel and titles do what they seem to."""

from collections import Counter

from PySide6.QtCore import QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QAction, QWheelEvent
from PySide6.QtWidgets import QApplication, QPushButton

from gui.manual import Manual
from gui.widgets import Banner, button, tick_box
from tests.gui.driver import pause


def turn_wheel(widget):
    buttons, keys = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier
    point, phase = QPointF(5, 5), Qt.ScrollPhase.NoScrollPhase
    event = QWheelEvent(point, point, QPoint(), QPoint(0, -120), buttons, keys, phase, False)
    QApplication.sendEvent(widget, event)


def test_scrolling_a_page_changes_no_choice(app, folder):
    app.open(folder / "in.csv")
    wizard = app.start_wizard()
    for _ in range(3):
        page = app.next()
    before = wizard.draft.recipe
    turn_wheel(page.goal.choice)
    turn_wheel(page.share)
    assert wizard.draft.recipe == before
    wizard.reject()


def test_no_two_commands_of_the_data_page_share_keys(app, folder):
    app.open(folder / "in.csv")
    actions = app.window.findChildren(QAction)
    uses = Counter(keys.toString() for action in actions for keys in action.shortcuts())
    assert [keys for keys, count in uses.items() if count > 1] == []


def test_an_ampersand_in_a_title_is_no_shortcut(app):
    banner = Banner(closable=False)
    banner.tell("Text", actions=[("Predict R&D", print)])
    widgets = [button("R&D", print), tick_box("R&D", print), banner.findChild(QPushButton)]
    assert all(widget.shortcut().isEmpty() for widget in widgets)


def test_a_long_run_title_is_shown_whole(app, folder):
    app.open(folder / "in.csv")
    app.work.draft.edit(model="logistic", target="plan", strategy="random-under", ratio=0.99)
    app.settle()
    app.work.run(app.work.draft.state)
    app.settle()
    choice = app.work.results.choice
    assert "a smallest class 99% of the largest" in choice.currentText()
    assert choice.width() > choice.fontMetrics().horizontalAdvance(choice.currentText()) + 20


def test_a_quick_move_to_a_column_with_no_chart_shows_none(app, folder):
    app.open(folder / "in.csv")
    app.work.data.tabs.setCurrentIndex(1)
    columns = app.work.data.columns
    names = [each.name for each in columns.model.column_roles]
    for name in ("age", "customer_id"):
        columns.view.selectRow(names.index(name))
    app.settle()
    pause(0.02)
    assert columns.chart.isHidden()


def test_the_manual_is_searched_and_its_links_reach_their_headings(app):
    manual = Manual(app.window)
    manual.show()
    manual.search.setText("--no-stream")
    manual.search.returnPressed.emit()
    assert manual.browser.textCursor().selectedText() == "--no-stream"
    assert manual.contents.currentRow() > 0
    manual.browser.setSource(QUrl("files.md#projects"))
    assert manual.contents.currentItem().text() == "Files and limits"
    assert manual.browser.textCursor().block().text() == "Projects"
