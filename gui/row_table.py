"""A table of rows, real or balanced, that stays quick at millions of them."""

from dataclasses import replace
from typing import Any

import numpy as np
from PySide6.QtCore import (
    QAbstractTableModel,
    QItemSelectionModel,
    QModelIndex,
    QPersistentModelIndex,
    Qt,
    Signal,
)
from PySide6.QtGui import QColor, QKeySequence, QPainter
from PySide6.QtWidgets import (
    QApplication,
    QHeaderView,
    QLineEdit,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from engine import words
from engine.arrays import NO_ROWS, Ints
from engine.export.browsing import Arrangement, Browsable, arrange, rows_as_clipboard_text
from engine.export.rows import COPY, MADE, REAL, ExportRows
from gui import theme
from gui.tasks import TaskRunner
from gui.widgets import Choice, column, label, row, tooltip

Index = QModelIndex | QPersistentModelIndex
ROOT = QModelIndex()
# Looking a Qt enum up costs microseconds, and a repaint asks thousands of times.
DISPLAY, TOOLTIP = Qt.ItemDataRole.DisplayRole.value, Qt.ItemDataRole.ToolTipRole.value
ALIGNMENT, BACKGROUND = Qt.ItemDataRole.TextAlignmentRole.value, Qt.ItemDataRole.BackgroundRole.value
HORIZONTAL = Qt.Orientation.Horizontal
LEFT = Qt.AlignmentFlag.AlignLeft | Qt.AlignmentFlag.AlignVCenter
RIGHT = Qt.AlignmentFlag.AlignRight | Qt.AlignmentFlag.AlignVCenter
_SELECTED, _ELIDE = QStyle.StateFlag.State_Selected, Qt.TextElideMode.ElideRight
_PAGE = 128
_PAGES_KEPT = 400
_LONGEST_SHOWN = 200


class RowModel(QAbstractTableModel):
    """Fetches a page of a column at a time, and only when it is looked at."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table: Browsable | None = None
        self.shown: Ints = NO_ROWS
        self.export_rows: ExportRows | None = None
        self._pages: dict[tuple[int, int], list[str]] = {}
        self._alignments: list[Qt.AlignmentFlag] = []
        self.tint = QColor()

    def show(self, table: Browsable, shown: Ints) -> None:
        self.beginResetModel()
        self.table, self.shown, self._pages = table, shown, {}
        self.export_rows = table.rows if isinstance(table.rows, ExportRows) else None
        self._alignments = [RIGHT if found.kind == "number" else LEFT for found in table.columns]
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.shown)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._alignments)

    def page(self, number: int, place: int) -> list[str]:
        if (number, place) not in self._pages and self.table:
            if len(self._pages) > _PAGES_KEPT:
                self._pages.clear()
            cells = self.table.rows.cells(
                self.table.columns[place], self.shown[number * _PAGE : (number + 1) * _PAGE]
            )
            self._pages[number, place] = [text[:_LONGEST_SHOWN] for text in cells.by_row().to_pylist()]
        return self._pages[number, place]

    def _origin(self, line: int) -> int:
        return int(self.export_rows.origins[self.shown[line]]) if self.export_rows else REAL

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        if role == DISPLAY:
            number, line = divmod(index.row(), _PAGE)
            return self.page(number, index.column())[line]
        if role == ALIGNMENT:
            return self._alignments[index.column()]
        if role == BACKGROUND and self.export_rows:
            return self.tint if self._origin(index.row()) else None
        if role == TOOLTIP and self.export_rows and self.table and (origin := self._origin(index.row())):
            parents = words.row_list(
                self.table.row_numbers[self.export_rows.parents(self.shown[index.row()])].tolist()
            )
            return f"A copy of {parents}" if origin == COPY else f"A new row, made from {parents}"
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if self.table is None or role not in (DISPLAY, TOOLTIP, ALIGNMENT):
            return None
        if orientation == HORIZONTAL:
            name = self.table.columns[section].name
            return (
                self._alignments[section]
                if role == ALIGNMENT
                else tooltip(name)
                if role == TOOLTIP
                else words.shorten(name)
            )
        if role != DISPLAY:
            return RIGHT if role == ALIGNMENT else "The row's number in the file"
        return ("", "copy", "new")[self._origin(section)] or str(
            self.table.row_numbers[self.table.rows.sources[self.shown[section]]]
        )


class _CellPainter(QStyledItemDelegate):
    """Qt's own painter calls into Python seven times a cell, and waits for a busy worker each time."""

    def __init__(self, view: "RowView") -> None:
        super().__init__(view)
        self._rows = view.rows
        self.follow_theme()

    def follow_theme(self) -> None:
        colours = theme.colours()
        self._text, self._chosen, self._chosen_text = (
            QColor(colours["text"]),
            QColor(colours["accent"]),
            QColor("white"),
        )
        self._rows.tint = QColor(colours["new_row"])

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        rows, box, selected = self._rows, option.rect, bool(option.state & _SELECTED)
        if fill := self._chosen if selected else rows.data(index, BACKGROUND):
            painter.fillRect(box, fill)
        painter.setPen(self._chosen_text if selected else self._text)
        text = option.fontMetrics.elidedText(rows.data(index).replace("\n", " "), _ELIDE, box.width() - 16)
        painter.drawText(box.adjusted(8, 0, -8, 0), rows.data(index, ALIGNMENT), text)


class RowView(QTableView):
    def __init__(self, name: str) -> None:
        super().__init__()
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.rows = RowModel(self)
        self.setModel(self.rows)
        self._painter = _CellPainter(self)
        self.setItemDelegate(self._painter)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setTextElideMode(Qt.TextElideMode.ElideRight)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 9)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            # A header that knows the selection checks every selected cell on each repaint.
            header.setSelectionModel(QItemSelectionModel(self.rows, self))

    def show_rows(self, table: Browsable, shown: Ints) -> None:
        fresh = self.rows.table is None or [c.name for c in table.columns] != [
            c.name for c in self.rows.table.columns
        ]
        self.rows.show(table, shown)
        metrics = self.fontMetrics()
        self.verticalHeader().setFixedWidth(
            metrics.horizontalAdvance(f"{table.row_numbers.max(initial=9999)}") + 22
        )
        for place, found in enumerate(table.columns if fresh else ()):
            texts = found.cells.at(np.arange(min(20, len(found.cells)))) if place < 60 else []
            longest = max([found.name + "xx", *texts], key=len)[:40]
            self.setColumnWidth(place, min(260, metrics.horizontalAdvance(longest) + 30))

    def paintEvent(self, event: Any) -> None:
        self._painter.follow_theme()
        super().paintEvent(event)


class RowTable(QWidget):
    """The view, with search, filters, sorting and copying."""

    row_chosen = Signal(int)

    def __init__(self, runner: TaskRunner, name: str) -> None:
        super().__init__()
        self._runner, self._wanted = runner, Arrangement()
        self._table: Browsable | None = None
        self.view, self.count = RowView(name), label(tone="aside", wrap=False)
        self.search = QLineEdit()
        self.search.setPlaceholderText("Search")
        self.search.setMaximumWidth(240)
        self.search.setAccessibleName(f"Search {name}")
        self.search.textChanged.connect(lambda text: self._rearrange(search=text))
        self.class_filter = Choice("Show one class", lambda chosen: self._rearrange(label=chosen))
        origins = {None: "Real and new rows", REAL: "Real rows", COPY: "Copies", MADE: "New rows"}
        self.origin_filter = Choice("Show one origin", lambda chosen: self._rearrange(origin=chosen), origins)
        self.setLayout(
            column(row(self.search, self.class_filter, self.origin_filter, None, self.count), self.view)
        )

        header = self.view.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)
        self.view.selectionModel().currentRowChanged.connect(self._choose)
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for title, keys, action in (
            ("Copy", QKeySequence(QKeySequence.StandardKey.Copy), self.copy),
            ("Sort by this column", QKeySequence("Alt+Down"), self._sort_current),
            ("Search", QKeySequence(QKeySequence.StandardKey.Find), self.search.setFocus),
        ):
            self.view.addAction(title, keys, action).setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

    def show_table(self, table: Browsable) -> None:
        self._runner.cancel(self)
        self._table = None  # Resetting the controls must not start a search.
        self.search.clear()
        self.view.horizontalHeader().setSortIndicator(-1, Qt.SortOrder.AscendingOrder)
        self.class_filter.offer(
            {None: "All classes", **dict(enumerate(table.classes.labels if table.classes else ()))}
        )
        self.origin_filter.select(None)
        self.origin_filter.setVisible(isinstance(table.rows, ExportRows))
        self._table, self._wanted = table, Arrangement()
        self._show(np.arange(len(table.rows)))

    def _show(self, shown: Ints) -> None:
        if table := self._table:
            self.view.show_rows(table, shown)
            whole = words.count(len(table.rows))
            self.count.setText(whole if len(shown) == len(table.rows) else f"{len(shown):,} of {whole}")

    def _rearrange(self, **changes: Any) -> None:
        if table := self._table:
            wanted = self._wanted = replace(self._wanted, **changes)
            self.count.setText("Working…")
            self._runner.start(lambda progress: arrange(table, wanted, progress), self._show, lane=self)

    def _sort(self, place: int, order: Qt.SortOrder) -> None:
        self._rearrange(
            sort_by=place if place >= 0 else None, descending=order == Qt.SortOrder.DescendingOrder
        )

    def _sort_current(self) -> None:
        place = self.view.currentIndex().column()
        again = self._wanted.sort_by == place and not self._wanted.descending
        self.view.horizontalHeader().setSortIndicator(
            place, Qt.SortOrder.DescendingOrder if again else Qt.SortOrder.AscendingOrder
        )

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.row_chosen.emit(int(self.view.rows.shown[index.row()]))

    def copy(self) -> None:
        selection, table = self.view.selectionModel().selection(), self._table
        ranges = [selection.at(place) for place in range(selection.count())]
        if ranges and table:
            selected = np.zeros(len(self.view.rows.shown), dtype=bool)
            for part in ranges:
                selected[part.top() : part.bottom() + 1] = True
            rows = self.view.rows.shown[selected]
            places = sorted({place for part in ranges for place in range(part.left(), part.right() + 1)})
            self._runner.start(
                lambda progress: rows_as_clipboard_text(table, rows, places, progress),
                QApplication.clipboard().setText,
                "copy",
            )
