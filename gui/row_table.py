"""A view of rows, with search, filters, sorting and copying."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
from PySide6.QtCore import QModelIndex, Qt, Signal
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QHeaderView, QLineEdit, QWidget

from engine import words
from engine.arrays import NO_ROWS, Ints
from engine.export.browsing import Arrangement, Browsable, arrange, rows_as_clipboard_text
from engine.export.rows import COPY, MADE, REAL, ExportRows
from gui.csv_menu import local_style
from gui.row_view import RowView, column_names
from gui.tasks import TaskRunner
from gui.widgets import Choice, column, label, row

_ORIGINS = {None: "Real and new rows", REAL: "Real rows", COPY: "Copies", MADE: "New rows"}
_SUBSET_TITLE_LENGTH = 18
_UNSORTED = -1  # What Qt gives in place of a column.


class RowTable(QWidget):
    row_chosen = Signal(int)

    def __init__(self, runner: TaskRunner, name: str, header: QHeaderView | None = None) -> None:
        super().__init__()
        self._runner = runner
        self._table: Browsable | None = None
        self._arrangement = Arrangement()

        self.view = RowView(name, header)
        self.count = label(tone="aside", wrap=False)
        self.search = QLineEdit()
        self.search.setPlaceholderText("Search")
        self.search.setMaximumWidth(240)
        self.search.setAccessibleName(f"Search {name}")
        self.search.textChanged.connect(lambda text: self._rearrange(search=text))
        self.class_filter = Choice("Show one class", lambda chosen: self._rearrange(label=chosen))
        self.origin_filter = Choice(
            "Show one origin", lambda chosen: self._rearrange(origin=chosen), _ORIGINS
        )
        self.subset_filter = Choice("Show some rows", lambda chosen: self._rearrange(subset=chosen))
        self.subset_filter.setMinimumContentsLength(_SUBSET_TITLE_LENGTH)
        filters = [self.class_filter, self.origin_filter, self.subset_filter]
        self.controls = row(self.search, *filters, None, self.count)
        self.body = column(self.controls, self.view, stretch=self.view)
        self.setLayout(self.body)

        header = self.view.horizontalHeader()
        header.setSortIndicatorShown(True)
        header.setSortIndicatorClearable(True)
        header.sortIndicatorChanged.connect(self._sort)
        self.view.selectionModel().currentRowChanged.connect(self._choose)
        self._add_context_menu()

    def _add_context_menu(self) -> None:
        self.view.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        for title, keys, slot in (
            ("Copy", QKeySequence(QKeySequence.StandardKey.Copy), self.copy),
            ("Sort by this column", QKeySequence("Alt+Down"), self._sort_by_current_column),
            ("Search", QKeySequence(QKeySequence.StandardKey.Find), self.search.setFocus),
        ):
            self.add_command(title, keys, slot)

    def add_command(self, title: str, keys: QKeySequence, slot: Callable[[], object]) -> None:
        action = self.view.addAction(title, keys, slot)
        action.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)

    def show_table(self, table: Browsable) -> None:
        self._runner.cancel(self)
        self._table = None  # Resetting the controls must not start a search.
        self.search.clear()
        self.view.horizontalHeader().setSortIndicator(_UNSORTED, Qt.SortOrder.AscendingOrder)
        self._offer_filters(table)
        self.origin_filter.select(None)
        self.origin_filter.setVisible(isinstance(table.rows, ExportRows))

        self._table = table
        self._arrangement = Arrangement()
        self._show(np.arange(len(table.rows)))

    def update_table(self, table: Browsable) -> None:
        """Like `show_table`, but while the columns stay the same the user's search, order and position do too."""
        before = self._arrangement
        current = self.view.currentIndex()
        row, column_index = current.row(), current.column()
        scrolled = self.view.verticalScrollBar().value()
        if self._table is None or column_names(self._table) != column_names(table):
            self.show_table(table)
            return
        has_as_many_rows = len(self._table.rows) == len(table.rows)

        def show(shown: Ints) -> None:
            self._show(shown)
            if has_as_many_rows:
                self.view.setCurrentIndex(self.view.rows.index(row, column_index))
                self.view.verticalScrollBar().setValue(scrolled)

        self._table = table
        self._arrangement = replace(before, label=None, subset=None)
        self._offer_filters(table)
        if self._arrangement == Arrangement():
            self._runner.cancel(self)
            show(np.arange(len(table.rows)))
        else:
            self.view.show_rows(table, NO_ROWS)
            self.count.setText("Working…")
            self._runner.start(partial(arrange, table, self._arrangement), show, lane=self)

    def _offer_filters(self, table: Browsable) -> None:
        class_names = table.classes.names if table.classes else ()
        self.class_filter.offer({None: "All classes", **dict(enumerate(class_names))})
        self.class_filter.setVisible(bool(class_names))
        subsets = {name: f"{name} ({mask.sum():,})" for name, mask in table.subsets.items()}
        self.subset_filter.offer({None: "All rows", **subsets})
        self.subset_filter.setVisible(bool(subsets))

    def _show(self, shown: Ints) -> None:
        if table := self._table:
            self.view.show_rows(table, shown)
            total = self._total(table)
            self.count.setText(total if len(shown) == len(table.rows) else f"{len(shown):,} of {total}")

    def _total(self, table: Browsable) -> str:
        return words.count(len(table.rows))

    def _rearrange(self, **changes: Any) -> None:
        if table := self._table:
            self._arrangement = replace(self._arrangement, **changes)
            self.count.setText("Working…")
            self._runner.start(partial(arrange, table, self._arrangement), self._show, lane=self)

    def _sort(self, column_index: int, order: Qt.SortOrder) -> None:
        sort_by = None if column_index == _UNSORTED else column_index
        self._rearrange(sort_by=sort_by, descending=order == Qt.SortOrder.DescendingOrder)

    def _sort_by_current_column(self) -> None:
        """Ascending, or descending if it is ascending already."""
        column_index = self.view.currentIndex().column()
        ascending_now = self._arrangement.sort_by == column_index and not self._arrangement.descending
        order = Qt.SortOrder.DescendingOrder if ascending_now else Qt.SortOrder.AscendingOrder
        self.view.horizontalHeader().setSortIndicator(column_index, order)

    def _choose(self, index: QModelIndex) -> None:
        if index.isValid():
            self.row_chosen.emit(int(self.view.rows.shown[index.row()]))

    def copy(self) -> None:
        """Copies where the rows and the columns of the selection cross."""
        selection = self.view.selectionModel().selection()
        if selection.isEmpty() or not self._table:
            return
        shown = self.view.rows.shown
        is_selected = np.zeros(len(shown), dtype=bool)
        column_indices: set[int] = set()
        for index in range(selection.count()):
            block = selection.at(index)
            is_selected[block.top() : block.bottom() + 1] = True
            column_indices.update(range(block.left(), block.right() + 1))
        work = partial(
            rows_as_clipboard_text,
            self._table,
            shown[is_selected],
            sorted(column_indices),
            local_style().decimal,
        )
        self._runner.start(work, QApplication.clipboard().setText, lane="copy")
