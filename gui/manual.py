"""The manual, read from the app's own copy of docs/."""

from PySide6.QtCore import Qt, QUrl
from PySide6.QtGui import QImage, QTextDocument
from PySide6.QtWidgets import QDialog, QListWidget, QTextBrowser, QWidget

from engine import RESOURCES
from gui.widgets import row

DOCS = RESOURCES.parent / "docs"
PAGES = {
    "Walk-through": "walkthrough.md",
    "Choosing a strategy": "strategies.md",
    "Reading the report": "report.md",
    "Files and limits": "files.md",
    "The command line": "command-line.md",
}
_PICTURE_WIDTH = 720


class _Browser(QTextBrowser):
    def loadResource(self, sort: int, name: QUrl | str) -> object:
        if sort != QTextDocument.ResourceType.ImageResource.value:
            return super().loadResource(sort, name)
        image, sharpness = QImage(str(DOCS / "images" / QUrl(name).fileName())), self.devicePixelRatio()
        image = image.scaledToWidth(
            round(_PICTURE_WIDTH * sharpness), Qt.TransformationMode.SmoothTransformation
        )
        image.setDevicePixelRatio(sharpness)
        return image


class Manual(QDialog):
    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.setWindowTitle("EvenSheet manual")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.browser, contents = (_Browser(), QListWidget())
        contents.setMaximumWidth(190)
        contents.setSpacing(3)
        self.browser.document().setDocumentMargin(16)
        self.browser.setAccessibleName("Manual page")
        contents.setAccessibleName("Contents")
        contents.addItems(list(PAGES))
        contents.currentTextChanged.connect(
            lambda title: self.browser.setSource(QUrl.fromLocalFile(DOCS / PAGES[title]))
        )
        contents.setCurrentRow(0)
        self.setLayout(row(contents, self.browser, margin=8))
        self.resize(1000, 660)
