"""The manual, read from the app's own copy of docs/."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from engine import RESOURCES
from gui.screen import resize_within_screen
from gui.widgets import row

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

        contents = QListWidget()
        contents.setAccessibleName("Contents")
        contents.setMaximumWidth(190)
        contents.setSpacing(3)
        contents.addItems(list(PAGES))
        contents.currentTextChanged.connect(self._show_page)
        contents.setCurrentRow(0)

        self.setLayout(row(contents, self.browser, margin=8))
        resize_within_screen(self, 1000, 660)

    def _show_page(self, title: str) -> None:
        self.browser.setSource(QUrl.fromLocalFile(DOCS / PAGES[title]))
