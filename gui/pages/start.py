"""The first thing that a user sees."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QLayout, QWidget

from engine import SAMPLE, words
from gui import dialogs, theme
from gui.widgets import Banner, button, column, label, panel, row, tooltip

_RECENT_FILES_SHOWN = 3
_FILE_NAME_LENGTH = 28

_PURPOSE = (
    "Rebalance a spreadsheet that has a rare class, such as fraud, churn or illness, "
    "and see whether it helped."
)
_ABOUT_FILES = (
    "Excel, CSV, OpenDocument, Parquet, SPSS, Stata, SAS or ARFF, zipped or not.\n"
    "It never leaves this computer, and is never changed."
)
_ABOUT_SAMPLE = "The sample is 3,000 invented insurance claims, a few of them fraud."


def _centred(text: str, tone: str = "plain") -> QLabel:
    widget = label(text, tone)
    widget.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return widget


def _logo() -> QLabel:
    picture = theme.app_picture(128)
    picture.setDevicePixelRatio(2)
    logo = QLabel()
    logo.setPixmap(picture)
    return logo


def _recent_files(open_file: Callable[[Path], None]) -> QLayout:
    paths = dialogs.recent_files()[:_RECENT_FILES_SHOWN]
    widgets: list[QWidget] = []
    if paths:
        widgets.append(label("Recent:", "aside", wrap=False))
    for path in paths:
        file_button = button(words.shorten(path.name, _FILE_NAME_LENGTH), partial(open_file, path))
        file_button.setToolTip(tooltip(str(path)))
        widgets.append(file_button)
    return row(None, *widgets, None)


class StartPage(QWidget):
    def __init__(
        self, browse: Callable[[], None], paste: Callable[[], None], open_file: Callable[[Path], None]
    ) -> None:
        super().__init__()
        self.open_button = button("Open…", browse, primary=True)
        self.sample_button = button("Try the sample", partial(open_file, SAMPLE))
        buttons = row(
            None, self.open_button, button("Paste cells", paste), self.sample_button, None, margin=12
        )
        invitation = column(
            _centred("Drop a spreadsheet here", "lead"),
            _centred(_ABOUT_FILES, "aside"),
            buttons,
            _centred(_ABOUT_SAMPLE, "aside"),
            margin=36,
        )
        drop_area = panel(invitation, "drop")
        drop_area.setFixedWidth(680)
        self.recovery = Banner(closable=False)
        page = column(
            self.recovery,
            None,
            row(None, _logo(), label("EvenSheet", "title", wrap=False), None),
            _centred(_PURPOSE),
            row(None, drop_area, None, margin=20),
            _recent_files(open_file),
            None,
            margin=16,
        )
        self.setLayout(page)
