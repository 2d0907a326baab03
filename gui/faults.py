"""What happens when EvenSheet itself is at fault."""

import platform
import traceback
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from engine import VERSION
from gui.screen import resize_within_screen
from gui.widgets import button, column, label, row

_PATH_PARTS_SHOWN = 3  # Enough to tell the module, without the folders above it.


def log_path() -> Path:
    folder = QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation)
    return Path(folder) / "faults.log"


def describe(error: BaseException) -> str:
    """Where it happened. The error's own message is left out, since it may quote a cell."""
    versions = f"EvenSheet {VERSION}, Python {platform.python_version()}, {platform.platform()}"
    lines = [f"{datetime.now():%Y-%m-%d %H:%M:%S}  {versions}", type(error).__name__]
    for frame in traceback.extract_tb(error.__traceback__):
        short_path = "/".join(Path(frame.filename).parts[-_PATH_PARTS_SHOWN:])
        lines.append(f"  {short_path}:{frame.lineno} in {frame.name}")
    return "\n".join(lines) + "\n"


def _append_to_log(details: str) -> bool:
    """Whether the log could be written."""
    try:
        log_path().parent.mkdir(parents=True, exist_ok=True)
        with log_path().open("a", encoding="utf-8") as log:
            log.write(details + "\n")
    except OSError:
        return False
    return True


class FaultDialog(QDialog):
    def __init__(self, parent: QWidget, error: BaseException) -> None:
        super().__init__(parent)
        self.setWindowTitle("Something went wrong")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        details = describe(error)
        if _append_to_log(details):
            about_details = f"These details hold none of your data. They are also saved in {log_path()}."
        else:
            about_details = "These details hold none of your data."
        self.details = QPlainTextEdit(details)
        self.details.setReadOnly(True)
        self.details.setAccessibleName("Details")
        copy = button("Copy details", lambda: QApplication.clipboard().setText(details))
        self.setLayout(
            column(
                label("That step did not work, and the fault is ours.", "heading"),
                label("Your file is unchanged, and your work is still open. You can carry on."),
                label(about_details, "aside"),
                self.details,
                row(copy, None, button("Carry on", self.accept, primary=True)),
                margin=16,
            )
        )
        resize_within_screen(self, 620, 380)
