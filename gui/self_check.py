"""The window's part of the self-check. It shows nothing, and leaves the user's settings as they are."""

import gc
import re
import sys
from collections.abc import Iterator
from pathlib import Path

from PySide6.QtCore import QEventLoop, QLoggingCategory, Qt, QTimer
from PySide6.QtGui import QImage
from PySide6.QtWidgets import QApplication, QWidget

from engine.progress import Progress
from gui import theme
from gui.manual import DOCS, PAGES, Manual
from gui.plotting import Canvas
from gui.snapshots import OpenedProject
from gui.window import MainWindow
from gui.wizards.rebalance import RebalanceWizard
from gui.workspace import Workspace

_PAUSE_MS = 100  # Charts are drawn in turns of the event loop of their own.
_PICTURE_LINK = re.compile(r"!\[.*?\]\((.+?)\)")


def check_window(project: Path) -> list[tuple[str, bool]]:
    """Each part that was tried, and whether it worked."""
    app = QApplication.instance()
    assert isinstance(app, QApplication)
    theme.follow_system(app)
    QLoggingCategory.setFilterRules("default.warning=false")  # With no screen, Qt warns of every resize.
    gc.disable()  # Collecting on a worker could destroy widgets there.

    # Qt hands an error in a slot to this hook, and carries on.
    faults: list[BaseException] = []
    usual_hook, sys.excepthook = sys.excepthook, lambda _type, error, _traceback: faults.append(error)
    window = MainWindow()
    window.runner.failed.disconnect()
    window.runner.failed.connect(faults.append)
    try:
        checks = [*_check_pages(window, project), *_check_manual(window)]
    finally:
        window.runner.shut_down()
        sys.excepthook = usual_hook
    if faults:
        raise faults[0]
    return [("icon", not app.windowIcon().isNull()), *checks]


def _paints(widget: QWidget, window: MainWindow) -> bool:
    """Once the work that showing it starts is done."""
    widget.setAttribute(Qt.WidgetAttribute.WA_DontShowOnScreen)
    widget.show()
    while True:
        loop = QEventLoop()
        QTimer.singleShot(_PAUSE_MS, loop.quit)
        loop.exec()
        if window.runner.idle:
            return not widget.grab().isNull()


def _check_pages(window: MainWindow, project: Path) -> Iterator[tuple[str, bool]]:
    yield "start page", _paints(window, window)

    # Not through the window's own `open`, which would add to the recent files.
    opened = OpenedProject.read(project, Progress())
    workspace = Workspace(window.runner, window.banner, project, opened.state)
    window.pages.setCurrentIndex(window.pages.addWidget(workspace))
    yield "data page", _paints(window, window)

    opened.show_in(workspace)
    assert workspace.results
    tabs = workspace.results.tabs
    for tab in filter(tabs.isTabEnabled, range(tabs.count())):
        tabs.setCurrentIndex(tab)
        yield f"results: {tabs.tabText(tab).lower()}", _paints(window, window)
    yield "charts", bool(window.findChildren(Canvas))

    wizard = RebalanceWizard(workspace, window.runner, opened.state, preselect=True)
    while _paints(wizard, window) and wizard.nextId() >= 0:
        wizard.next()
    yield "wizard", wizard.nextId() < 0


def _check_manual(window: MainWindow) -> Iterator[tuple[str, bool]]:
    texts = [(DOCS / name).read_text(encoding="utf-8") for name in PAGES.values()]
    yield "manual", _paints(Manual(window), window)
    pictures = [QImage(DOCS / link) for text in texts for link in _PICTURE_LINK.findall(text)]
    yield "manual's pictures", bool(pictures) and not any(picture.isNull() for picture in pictures)
