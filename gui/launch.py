"""Starts Qt, with the window or without."""

import signal
import sys
from pathlib import Path

from engine import VERSION
from engine.errors import UserError
from gui.system import check_qt

_FIRST_PAINT_MS = 30  # The window gets this long to appear before any loading starts.
_EXIT_CANNOT_START = 2


def start_without_window() -> None:
    """For drawing charts and PDFs from the command line."""
    check_qt(needs_screen=False)
    from PySide6.QtGui import QFontDatabase
    from PySide6.QtWidgets import QApplication

    if not QApplication.instance():
        arguments = ["evensheet"]
        if sys.platform == "linux":
            # Elsewhere the usual platform needs no display, and the offscreen one finds no fonts.
            arguments += ["-platform", "offscreen"]
        QApplication(arguments)
    if not QFontDatabase.families():
        raise UserError("This computer has no fonts. Install one, such as the package fonts-dejavu-core.")


def open_window(path: Path | None) -> int:
    try:
        check_qt(needs_screen=True)
    except UserError as error:
        print(error, file=sys.stderr)
        return _EXIT_CANNOT_START
    from PySide6.QtCore import QTimer

    from gui import theme
    from gui.application import Application
    from gui.responsiveness import keep_window_responsive
    from gui.window import MainWindow

    app = Application()
    app.setOrganizationName("EvenSheet")
    app.setApplicationName("EvenSheet")
    app.setApplicationVersion(VERSION)
    app.setDesktopFileName("evensheet")
    theme.follow_system(app)
    keep_window_responsive(app)
    window = MainWindow()
    sys.excepthook = lambda _type, error, _traceback: window.show_error(error)
    app.files_opened.connect(window.open_several)

    def terminate(number: int, _frame: object) -> None:
        """Ends as the signal asks, once an export has cleared up its drafts."""
        window.runner.shut_down()
        signal.signal(number, signal.SIG_DFL)
        signal.raise_signal(number)

    signal.signal(signal.SIGTERM, terminate)
    window.show()
    if path:
        QTimer.singleShot(_FIRST_PAINT_MS, window, lambda: window.open(path))
    else:
        QTimer.singleShot(_FIRST_PAINT_MS, window, window.warm_up)
    return app.exec()
