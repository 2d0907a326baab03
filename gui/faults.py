"""What happens when EvenSheet itself is at fault."""

import platform
import traceback
from contextlib import suppress
from datetime import datetime
from pathlib import Path

from PySide6.QtCore import QStandardPaths, Qt
from PySide6.QtWidgets import QApplication, QDialog, QPlainTextEdit, QWidget

from engine import VERSION
from gui.widgets import button, column, label, row


def log_path() -> Path:
    return (
        Path(QStandardPaths.writableLocation(QStandardPaths.StandardLocation.AppLocalDataLocation))
        / "faults.log"
    )


def describe(error: BaseException) -> str:
    """Where it happened. The error's own message is left out, since it may quote a cell."""
    frames = traceback.extract_tb(error.__traceback__)
    places = [
        f"  {'/'.join(Path(frame.filename).parts[-3:])}:{frame.lineno} in {frame.name}" for frame in frames
    ]
    heading = (
        f"{datetime.now():%Y-%m-%d %H:%M:%S}  EvenSheet {VERSION}, Python {platform.python_version()}, "
        f"{platform.platform()}"
    )
    return "\n".join([heading, type(error).__name__, *places, ""])


class FaultDialog(QDialog):
    def __init__(self, parent: QWidget, error: BaseException) -> None:
        super().__init__(parent)
        self.setWindowTitle("Something went wrong")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        details, saved = describe(error), ""
        with suppress(OSError):
            log_path().parent.mkdir(parents=True, exist_ok=True)
            with log_path().open("a", encoding="utf-8") as log:
                log.write(details + "\n")
            saved = f" They are also saved in {log_path()}."
        self.details = QPlainTextEdit(details)
        self.details.setReadOnly(True)
        self.details.setAccessibleName("Details")
        copy = button("Copy details", lambda: QApplication.clipboard().setText(details))
        self.setLayout(
            column(
                label("That step did not work, and the fault is ours.", "heading"),
                label("Your file is unchanged, and your work is still open. You can carry on."),
                label(f"These details hold none of your data.{saved}", "aside"),
                self.details,
                row(copy, None, button("Carry on", self.accept, primary=True)),
                margin=16,
            )
        )
        self.resize(620, 380)
