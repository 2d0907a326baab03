"""Works the window as a user would. The tests, the benchmark and the screenshots all use it."""

import time

import pandas as pd
from PySide6.QtCore import QEvent, QEventLoop, QPoint, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QAbstractButton, QApplication, QLabel, QWizard


def wait_until(condition, seconds=120):
    """Runs the real event loop, which lets worker threads run, unlike QTest's own waiting."""
    loop, timer, deadline = QEventLoop(), QTimer(), time.monotonic() + seconds
    timer.timeout.connect(lambda: loop.quit() if condition() or time.monotonic() > deadline else None)
    timer.start(5)
    loop.exec()
    timer.stop()
    QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)
    assert condition(), "timed out"


def pause(seconds):
    end = time.monotonic() + seconds
    wait_until(lambda: time.monotonic() > end)


def click(button):
    assert button.isVisible()
    assert button.isEnabled()
    QTest.mouseClick(button, Qt.MouseButton.LeftButton, pos=QPoint(9, button.height() // 2))


def button_named(parent, text):
    return next(
        found
        for found in parent.findChildren(QAbstractButton)
        if found.text().startswith(text) and found.isVisible()
    )


def pick(choice, text):
    place = choice.findText(text, Qt.MatchFlag.MatchStartsWith)
    assert place >= 0, text
    choice.setCurrentIndex(place)
    choice.activated.emit(place)


def visible_text(widget):
    return "\n".join(found.text() for found in widget.findChildren(QLabel) if found.isVisible())


def shown_rows(view):
    model = view.model()
    columns = range(model.columnCount())
    cells = [[model.index(row, column).data() for column in columns] for row in range(model.rowCount())]
    names = [model.headerData(column, Qt.Orientation.Horizontal) for column in columns]
    return pd.DataFrame(cells, columns=names)


class Driver:
    def __init__(self, window):
        self.window = window

    @property
    def work(self):
        return self.window.workspace

    @property
    def wizard(self):
        return next(found for found in self.window.findChildren(QWizard) if found.isVisible())

    def settle(self):
        wait_until(lambda: self.window.runner.idle, 600)
        pause(0.02)

    def open(self, path):
        self.window.open(path)
        self.settle()

    def start_wizard(self):
        self.work.setCurrentIndex(0)
        click(self.work.data.rebalance_button)
        return self.wizard

    def next(self):
        click(self.wizard.button(QWizard.WizardButton.NextButton))
        self.settle()
        return self.wizard.currentPage()

    def finish(self, wait=True):
        while self.wizard.nextId() >= 0:
            self.next()
        click(self.wizard.button(QWizard.WizardButton.FinishButton))
        if wait:
            self.settle()

    def rebalance(self, wait=True, strategy="smote"):
        """With None, the strategy is left as the wizard offers it."""
        self.start_wizard()
        options = self.next().options
        if strategy:
            options[strategy].click()
            wait_until(lambda: self.wizard.draft.settled)
        self.finish(wait)

    def ask_which_rows(self):
        self.work.setCurrentIndex(3)
        click(button_named(self.work, "Rows of this file" if self.work.scoring.page else "Choose the rows"))
        self.settle()
        return QApplication.activeModalWidget()

    def show_tab(self, tab):
        results = self.work.results
        bar = results.tabs.tabBar()
        QTest.mouseClick(bar, Qt.MouseButton.LeftButton, pos=bar.tabRect(tab).center())
        wait_until(lambda: tab in results.pages and not getattr(results.pages[tab], "building", False))
        return results.pages[tab]
