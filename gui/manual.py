"""The manual, read from the app's own copy of docs/."""

import re

from PySide6.QtCore import QSignalBlocker, Qt, QUrl
from PySide6.QtGui import QImage, QKeySequence, QTextCursor, QTextDocument
from PySide6.QtWidgets import QDialog, QLineEdit, QListWidget, QTextBrowser, QWidget

from engine import RESOURCES
from gui.screen import resize_within_screen
from gui.widgets import column, label, panel, row

DOCS = RESOURCES.parent / "docs"
PAGES = {
    "Walk-through": "walkthrough.md",
    "Preparing the data": "preparing.md",
    "Choosing a strategy": "strategies.md",
    "Reading the report": "report.md",
    "Scoring": "scoring.md",
    "Files and limits": "files.md",
    "Large files": "large-files.md",
    "The command line": "command-line.md",
    "From Python": "python.md",
}
_PICTURE_WIDTH = 720
_CONTENTS_WIDTH = 190


class _Browser(QTextBrowser):
    def loadResource(self, resource_type: int, name: QUrl | str) -> object:
        """Scales each picture to the page, at the screen's full sharpness."""
        if resource_type != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(resource_type, name)
        pixel_ratio = self.devicePixelRatio()
        width = round(_PICTURE_WIDTH * pixel_ratio)
        image = QImage(str(DOCS / "images" / QUrl(name).fileName()))
        image = image.scaledToWidth(width, Qt.TransformationMode.SmoothTransformation)
        image.setDevicePixelRatio(pixel_ratio)
        return image


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("EvenSheet manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        self.browser = _Browser()
        self.browser.setAccessibleName("Manual page")
        self.browser.document().setDocumentMargin(16)
        self.browser.sourceChanged.connect(self._follow_link)

        self.contents = QListWidget()
        self.contents.setAccessibleName("Contents")
        self.contents.setSpacing(3)
        self.contents.addItems(list(PAGES))
        self.contents.currentTextChanged.connect(self._show_page)
        self.contents.setCurrentRow(0)

        self.search = QLineEdit()
        self.search.setPlaceholderText("Search, then Enter")
        self.search.setAccessibleName("Search the manual")
        self.search.returnPressed.connect(self._find_next)
        self.addAction("Search", QKeySequence.StandardKey.Find, self.search.setFocus)
        self.not_found = label("Not found.", "problem")
        self.not_found.hide()

        side = panel(column(self.search, self.not_found, self.contents))
        side.setFixedWidth(_CONTENTS_WIDTH)
        self.setLayout(row(side, self.browser, margin=8))
        resize_within_screen(self, 1000, 660)

    def _show_page(self, title: str) -> None:
        self.browser.setSource(QUrl.fromLocalFile(DOCS / PAGES[title]))

    def _follow_link(self, url: QUrl) -> None:
        """Qt gives the headings of Markdown no anchors."""
        files = list(PAGES.values())
        with QSignalBlocker(self.contents):
            self.contents.setCurrentRow(files.index(url.fileName()) if url.fileName() in files else -1)
        document = self.browser.document()
        for block in map(document.findBlockByNumber, range(document.blockCount())):
            anchor = re.sub(r"[^\w -]", "", block.text().lower()).replace(" ", "-")
            if block.blockFormat().headingLevel() and anchor == url.fragment():
                self.browser.moveCursor(
                    QTextCursor.MoveOperation.End
                )  # So that the heading comes in at the top.
                self.browser.setTextCursor(QTextCursor(block))

    def _find_next(self) -> None:
        """On this page, and then on those after it."""
        is_found = self.browser.find(self.search.text())
        for _ in PAGES:
            if is_found:
                break
            self.contents.setCurrentRow((self.contents.currentRow() + 1) % len(PAGES))
            is_found = self.browser.find(self.search.text())
        self.not_found.setVisible(not is_found)
