"""The Qt application, which hears of the files that the Finder hands over on macOS."""

import sys
from pathlib import Path

from PySide6.QtCore import QEvent, QTimer, Signal
from PySide6.QtGui import QFileOpenEvent
from PySide6.QtWidgets import QApplication


class Application(QApplication):
    files_opened = Signal(object)
    """With a list of paths. Files that are opened together come together, as in a drop."""

    def __init__(self) -> None:
        # macOS announces every argument as a file to open, main.py too. Qt passes over those that it is given.
        # Elsewhere it has no use for them, and crashes on a name that is not UTF-8.
        super().__init__(sys.argv if sys.platform == "darwin" else ["evensheet"])
        self._arrived: list[Path] = []

    def event(self, event: QEvent) -> bool:
        if not isinstance(event, QFileOpenEvent):
            return super().event(event)
        if not self._arrived:
            QTimer.singleShot(0, self, self._announce_files)
        self._arrived.append(Path(event.file()))
        return True

    def _announce_files(self) -> None:
        paths, self._arrived = self._arrived, []
        self.files_opened.emit(paths)
