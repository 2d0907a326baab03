"""A whole confusion matrix, for any number of classes."""

import textwrap
from collections.abc import Sequence

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QTableView, QWidget

from engine import words
from engine.arrays import Ints, Numbers
from engine.export.browsing import as_clipboard_text
from engine.models.metrics import whole_counts
from gui import theme
from gui.csv_menu import local_style
from gui.item_models import ALIGNMENT, BACKGROUND, DISPLAY, FOREGROUND, HORIZONTAL, ROOT, TOOLTIP, Index
from gui.widgets import tooltip

_MAX_NAME_LENGTH = 22
_MAX_HEADER_LINES = 2
_LETTERS_ACROSS = 60
"""About as many as fit in one line above the columns. Longer names give way to numbers."""
_CELL_PADDING = 16
_MAX_OPACITY = 0.55
"""Of a cell that holds all the rows of its class. Its text must stay readable."""
_CENTRE = Qt.AlignmentFlag.AlignCenter


class _MatrixModel(QAbstractTableModel):
    def __init__(self, parent: QWidget, names: Sequence[str]) -> None:
        super().__init__(parent)
        self.names = names
        self.counts: Ints = np.zeros((len(names), len(names)), dtype=np.int64)
        self._letters_a_column = _LETTERS_ACROSS // len(names)
        self._is_numbered = not all(map(self._fits_above_a_column, names))

    def _fits_above_a_column(self, name: str) -> bool:
        lines = self._wrapped(name)
        return len(lines) <= _MAX_HEADER_LINES and all(len(line) <= self._letters_a_column for line in lines)

    def _wrapped(self, name: str) -> list[str]:
        return textwrap.wrap(name, max(1, self._letters_a_column), break_long_words=False)

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.names)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.names)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> object:
        if role == TOOLTIP:
            return tooltip(self.names[section])
        if role != DISPLAY:
            return None
        name = words.shorten(self.names[section], _MAX_NAME_LENGTH)
        if not self._is_numbered:
            return "\n".join(self._wrapped(self.names[section])) if orientation == HORIZONTAL else name
        number = f"({section + 1})"
        return number if orientation == HORIZONTAL else f"{number} {name}"

    def data(self, index: Index, role: int = DISPLAY) -> object:
        actual, predicted = index.row(), index.column()
        count = self.counts[actual, predicted]
        if role == DISPLAY:
            return f"{count:,}"
        if role == ALIGNMENT:
            return _CENTRE
        if role == FOREGROUND and not count:
            return QColor(theme.colours()["faint"])
        if role == BACKGROUND and count:
            colour = QColor(theme.colours()["made" if actual == predicted else "rare"])
            colour.setAlphaF(_MAX_OPACITY * np.sqrt(count / self.counts[actual].sum()))
            return colour
        if role == TOOLTIP:
            really, said = words.quoted(self.names[actual]), words.quoted(self.names[predicted])
            return tooltip(f"Really {really}, said {said}: {words.count(count)}")
        return None


class MatrixView(QTableView):
    """A row for each real class and a column for each predicted one, shaded by the share of the row."""

    def __init__(self, names: Sequence[str]) -> None:
        super().__init__()
        self._model = _MatrixModel(self, names)
        self.setModel(self._model)
        self.setAccessibleName("Confusion matrix")
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
            header.setHighlightSections(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        copy = self.addAction("Copy table", QKeySequence.StandardKey.Copy, self.copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

    def show_counts(self, counts: Numbers) -> None:
        self._model.counts = whole_counts(counts)
        widest = max(f"{self._model.counts.max():,}", f"({len(counts)})", key=len)
        width = self.fontMetrics().horizontalAdvance(widest) + _CELL_PADDING
        self.horizontalHeader().setMinimumSectionSize(width)
        last = len(counts) - 1
        self._model.dataChanged.emit(self._model.index(0, 0), self._model.index(last, last))

    def copy(self) -> None:
        names = self._model.names
        header = ["", *(f"Said {name}" for name in names)]
        rows = [
            [f"Really {name}", *map(str, counts)]
            for name, counts in zip(names, self._model.counts, strict=True)
        ]
        QApplication.clipboard().setText(as_clipboard_text([header, *rows], local_style().decimal))
