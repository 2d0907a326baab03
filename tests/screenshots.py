"""Takes the manual's pictures from the sample: uv run python -m tests.screenshots"""

# ruff: noqa: E402
from main import prepare_process

prepare_process()  # Before numpy is imported, or its threads fight the engine's.

import tempfile

from PySide6.QtCore import QRect, QSettings
from PySide6.QtWidgets import QApplication

from engine import SAMPLE
from gui import theme
from gui.manual import DOCS
from gui.pages.results import REPORT, ROWS, THRESHOLD
from gui.responsiveness import keep_window_responsive
from gui.window import MainWindow
from tests.gui.driver import Driver, click, pause

_ABOVE_THE_SENTENCES = 386  # The README's picture is short, so that its commands fit on the first screen.


def save(name, widget, height=None):
    pause(0.4)
    (DOCS / "images").mkdir(exist_ok=True)
    widget.grab(QRect(0, 0, widget.width(), height or widget.height())).save(
        str(DOCS / "images" / f"{name}.png")
    )


def main(settings):
    qt = QApplication([])
    QSettings.setDefaultFormat(QSettings.Format.IniFormat)
    QSettings.setPath(QSettings.Format.IniFormat, QSettings.Scope.UserScope, settings)
    theme.follow_system(qt)
    theme.apply(qt, dark=False)
    keep_window_responsive(qt)
    app = Driver(window := MainWindow())
    window.resize(1200, 700)
    window.show()
    app.open(SAMPLE)
    save("data", window)
    app.start_wizard()
    for _ in range(3):
        app.next()
    save("review", app.wizard)
    app.finish()
    app.show_tab(REPORT)
    save("report", window)
    save("verdict", window, height=_ABOVE_THE_SENTENCES)
    app.show_tab(ROWS).rows.view.selectRow(int(app.work.result.export_rows.origins.argmax()))
    save("rows", window)
    app.show_tab(THRESHOLD)
    save("threshold", window)
    dialog = app.ask_which_rows()
    click(dialog.every_row)
    click(dialog.confirm)
    app.settle()
    save("list", window)
    app.work.setCurrentIndex(0)
    click(app.work.data.compare_button)
    app.finish()
    save("comparison", window)
    window.runner.shut_down()
    window.projects.close()


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        main(folder)
