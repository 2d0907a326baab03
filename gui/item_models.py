"""Short names for what Qt's table models are asked, and what they answer."""

from PySide6.QtCore import QItemSelectionModel, QModelIndex, QPersistentModelIndex, Qt
from PySide6.QtWidgets import QAbstractItemView, QHeaderView

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()

# Looking a Qt enum up costs microseconds, and a repaint asks thousands of times.
DISPLAY = Qt.ItemDataRole.DisplayRole.value
EDIT = Qt.ItemDataRole.EditRole.value
TOOLTIP = Qt.ItemDataRole.ToolTipRole.value
ALIGNMENT = Qt.ItemDataRole.TextAlignmentRole.value
FOREGROUND = Qt.ItemDataRole.ForegroundRole.value
BACKGROUND = Qt.ItemDataRole.BackgroundRole.value
HORIZONTAL = Qt.Orientation.Horizontal
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter


def ignore_selection(header: QHeaderView) -> None:
    """A header that knows the selection checks every selected cell on each repaint."""
    header.setSelectionModel(QItemSelectionModel(header.model(), header))


def selected_rows(view: QAbstractItemView) -> list[int]:
    """In order. Qt's own `selectedRows` asks the model about every cell."""
    selection = view.selectionModel().selection()
    blocks = [selection.at(index) for index in range(selection.count())]
    return sorted({row for block in blocks for row in range(block.top(), block.bottom() + 1)})
