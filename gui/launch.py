"""Starts Qt, with the window or without."""

import sys
from pathlib import Path

from engine import VERSION
from engine.errors import UserError
from gui.system import check_qt


def start_without_window() -> None:
    """For drawing charts and PDFs from the command line."""
    check_qt(needs_screen=False)
    from PySide6.QtGui import QFontDatabase
    from PySide6.QtWidgets import QApplication

    if not QApplication.instance():
        # Elsewhere the usual platform needs no display, and the offscreen one finds no fonts.
        QApplication(["evensheet", *(["-platform", "offscreen"] if sys.platform == "linux" else [])])
    if not QFontDatabase.families():
        raise UserError("This computer has no fonts. Install one, such as the package fonts-dejavu-core.")


def open_window(path: Path | None) -> int:
    try:
        check_qt(needs_screen=True)
    except UserError as error:
        print(error, file=sys.stderr)
        return 2
    from PySide6.QtCore import QTimer
    from PySide6.QtWidgets import QApplication

    from gui import theme
    from gui.tasks import keep_window_responsive
    from gui.window import MainWindow

    app = QApplication(["evensheet"])
    app.setOrganizationName("EvenSheet")
    app.setApplicationName("EvenSheet")
    app.setApplicationVersion(VERSION)
    app.setDesktopFileName("evensheet")
    theme.follow_system(app)
    keep_window_responsive(app)
    window = MainWindow()
    sys.excepthook = lambda _, error, __: window.show_error(error)
    if sys.platform == "darwin":
        app.installEventFilter(window)  # The Finder hands over files as events, not as arguments.
    window.show()
    QTimer.singleShot(30, window, lambda: window.open(path) if path else window.warm_up())
    return app.exec()
