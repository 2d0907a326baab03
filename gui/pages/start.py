"""The first thing that a user sees."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLabel, QWidget

from engine import SAMPLE, words
from gui import dialogs, theme
from gui.widgets import button, column, label, no_mnemonic, panel, row, tooltip


def _centred(text: str, tone: str = "plain") -> QLabel:
    made = label(text, tone)
    made.setAlignment(Qt.AlignmentFlag.AlignCenter)
    return made


class StartPage(QWidget):
    def __init__(
        self, browse: Callable[[], None], paste: Callable[[], None], open_file: Callable[[Path], None]
    ) -> None:
        super().__init__()
        logo, picture = QLabel(), theme.app_picture(128)
        picture.setDevicePixelRatio(2)
        logo.setPixmap(picture)
        self.open_button = button("Open…", browse, primary=True)
        self.sample_button = button("Try the sample", partial(open_file, SAMPLE))
        drop = panel(
            column(
                _centred("Drop a spreadsheet here", "lead"),
                _centred(
                    "Excel, CSV, OpenDocument or Parquet. It never leaves this computer, and is never "
                    "changed.",
                    "aside",
                ),
                row(
                    None, self.open_button, button("Paste cells", paste), self.sample_button, None, margin=12
                ),
                _centred("The sample is 3,000 invented insurance claims, a few of them fraud.", "aside"),
                margin=36,
            ),
            "drop",
        )
        drop.setFixedWidth(680)
        recent = []
        for path in dialogs.recent_files()[:3]:
            recent.append(button(no_mnemonic(words.shorten(path.name, 28)), partial(open_file, path)))
            recent[-1].setToolTip(tooltip(str(path)))
        self.setLayout(
            column(
                None,
                row(None, logo, label("EvenSheet", "title", wrap=False), None),
                _centred(
                    "Rebalance a spreadsheet that has a rare class, such as fraud, churn or illness, and "
                    "see whether it helped."
                ),
                row(None, drop, None, margin=20),
                row(None, *([label("Recent:", "aside", wrap=False)] if recent else []), *recent, None),
                None,
                margin=16,
            )
        )
