"""The steps that `window` times."""

import sys
import threading
import time
from contextlib import contextmanager
from itertools import pairwise
from pathlib import Path

from PySide6.QtCore import QSettings, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox

from gui import dialogs, theme
from gui.pages.results import NEW, REPORT, ROWS, TEST, THRESHOLD
from gui.tasks import keep_window_responsive
from gui.window import MainWindow
from main import prepare_process
from tests.gui.driver import Driver, click, pause, wait_until


@contextmanager
def timed(title):
    ticks, timer = [time.perf_counter()], QTimer(timerType=Qt.TimerType.PreciseTimer)
    timer.timeout.connect(lambda: ticks.append(time.perf_counter()))
    timer.start(2)
    yield
    taken = time.perf_counter() - ticks[0]
    pause(0.05)
    timer.stop()
    stall = max(later - earlier for earlier, later in pairwise(ticks))
    print(f"| {title} | {taken:.2f} s | {1000 * stall:.0f} ms |", flush=True)


def run_job(app, name):
    with timed(f"{name}: the wizard"):
        app.start_wizard()
        while app.wizard.nextId() >= 0:
            pause(0.02)
            app.next()
    with timed(f"{name}: Run to rows"):
        app.finish(wait=False)
        wait_until(lambda: app.work.results and app.work.results.pages)
    with timed(f"{name}: rows to report, scrolling meanwhile"):
        bar = app.work.results.pages[ROWS].rows.view.verticalScrollBar()
        while app.window.runner.busy:
            bar.setValue((bar.value() + 997) % bar.maximum())
            pause(0.25)
        app.settle()
        app.show_tab(REPORT)


def browse(app):
    with timed("1,000,000 rows: each result page"):
        for tab in (NEW, THRESHOLD, TEST, ROWS):
            page = app.show_tab(tab)
            pause(0.05)
    view = page.rows.view
    with timed("1,000,000 rows: scroll to 40 places"):
        for step in range(40):
            view.verticalScrollBar().setValue(step * 37_001)
            pause(0.01)
    with timed("1,000,000 rows: sort"):
        view.horizontalHeader().setSortIndicator(0, Qt.SortOrder.DescendingOrder)
        app.settle()
    with timed("1,000,000 rows: select all"):
        view.selectAll()
        pause(0.01)
    with timed("1,000,000 rows: search"):
        page.rows.search.setText("type 19")
        app.settle()


def export(app, title, path):
    dialogs.ask_to_save = lambda *_: path
    with timed(title):
        click(app.work.results.export_button)
        app.settle()


def main(large, workbook, everyday, folder):
    prepare_process()
    qt = QApplication([])
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, str(folder))
    theme.follow_system(qt)
    keep_window_responsive(qt)
    dialogs.may_replace = lambda *_: True
    QMessageBox.exec = lambda box: (box.button(box.StandardButton.Discard) or box.buttons()[0]).click()
    app = Driver(MainWindow())
    app.window.show()
    pause(0.1)
    with timed("Loading the libraries, after launch"):
        app.window.warm_up()
        app.settle()
    if everyday.exists():
        with timed(f"{everyday.name}: open"):
            app.open(everyday)
        run_job(app, everyday.name)
        export(app, f"{everyday.name}: export", folder / "window.xlsx")
    with timed("100,000-row workbook: open"):
        app.open(workbook)
    with timed("1,000,000 rows: open"):
        app.open(large)
    run_job(app, "1,000,000 rows")
    browse(app)
    export(app, "1,000,000 rows: export", folder / "window.csv")
    app.work.compare()
    app.next()
    with timed("1,000,000 rows: compare"):
        app.finish()
    for strategy, wait in (("smote", 1), ("smote", 6), ("enn", 6)):
        app.work.draft.edit(strategy=strategy, model="auto")
        app.rebalance(wait=False, strategy=None)
        pause(wait)
        with timed(f"1,000,000 rows: cancel {strategy} after {wait} s, until the work stops"):
            click(app.window.cancel_button)
            wait_until(lambda: threading.active_count() == 1)
    app.window.close()


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
