"""The open file's rows, from whose header and cells steps can be added."""

from functools import partial

from PySide6.QtCore import QPoint, Qt
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QMenu

from engine.export.browsing import Browsable
from engine.prepare.corrections import correction_of
from engine.steps import Filter
from gui.draft import Draft
from gui.row_table import RowTable
from gui.steps.header import BUTTON_WIDTH, FilterHeader
from gui.steps.opening import add_step, edit_step
from gui.steps.panel import StepList
from gui.steps.rows import CellDialog, FilterDialog, RecodeDialog
from gui.steps.target import TargetDialog


class PreparedRows(RowTable):
    def __init__(self, draft: Draft, steps: StepList) -> None:
        self.header = FilterHeader()
        super().__init__(draft.runner, "rows of the file", self.header)
        self.draft = draft
        self._steps = steps
        self.view.header_button_width = BUTTON_WIDTH
        self.header.filter_clicked.connect(self._filter)
        self.header.customContextMenuRequested.connect(self._show_column_menu)
        self.view.doubleClicked.connect(lambda _: self._correct_cell())
        self.add_command("Filter by this column…", QKeySequence("Ctrl+Shift+F"), self._filter_current)
        self.add_command("Correct this cell…", QKeySequence("F2"), self._correct_cell)
        draft.changed.connect(self.mark_filters)

    def _total(self, table: Browsable) -> str:
        total = super()._total(table)
        if table.prepared.is_head:
            return f"{total} so far"
        return f"{total} in the sample" if table.prepared.sample else total

    def _filters_of(self, column_index: int) -> list[int]:
        """Their positions among the steps."""
        state = self.draft.state
        return [
            position
            for position, step in enumerate(state.recipe.steps)
            if isinstance(step, Filter) and state.table.find(step.keep.column) == column_index
        ]

    def mark_filters(self) -> None:
        state = self.draft.state
        filtered = (
            state.table.find(step.keep.column) for step in state.recipe.steps if isinstance(step, Filter)
        )
        self.header.mark({index for index in filtered if index is not None})

    def _name(self, column_index: int) -> str:
        return self.draft.state.table.columns[column_index].name

    def _filter(self, column_index: int) -> None:
        """A filtered column shows its filter again, with the values that it drops."""
        if positions := self._filters_of(column_index):
            edit_step(self, self.draft, positions[-1])
        else:
            add_step(self, self.draft, partial(FilterDialog, name=self._name(column_index)))

    def _filter_current(self) -> None:
        self._filter(max(self.view.currentIndex().column(), 0))

    def _clear_filters(self, column_index: int) -> None:
        recipe, cleared = self.draft.state.recipe, self._filters_of(column_index)
        kept = tuple(step for position, step in enumerate(recipe.steps) if position not in cleared)
        self._steps.adopt(recipe.edited(steps=kept))

    def _show_column_menu(self, point: QPoint) -> None:
        index = self.header.logicalIndexAt(point)
        if index < 0:
            return
        menu = QMenu(self)
        menu.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)

        def offer(title: str, dialog: type[FilterDialog | RecodeDialog | TargetDialog]) -> None:
            menu.addAction(
                title, partial(add_step, self, self.draft, partial(dialog, name=self._name(index)))
            )

        sort = partial(self.header.setSortIndicator, index)
        menu.addAction("Sort ascending", partial(sort, Qt.SortOrder.AscendingOrder))
        menu.addAction("Sort descending", partial(sort, Qt.SortOrder.DescendingOrder))
        menu.addSeparator()
        menu.addAction("Filter…", partial(self._filter, index))
        if self._filters_of(index):
            offer("Add another filter…", FilterDialog)
            menu.addAction("Clear the filter", partial(self._clear_filters, index))
        menu.addSeparator()
        offer("Recode or merge values…", RecodeDialog)
        offer("Make a target from this column…", TargetDialog)
        menu.popup(self.header.viewport().mapToGlobal(point))

    def _correct_cell(self) -> None:
        index = self.view.currentIndex()
        if not index.isValid():
            return
        state = self.draft.state
        row = int(self.view.rows.shown[index.row()])
        corrected = state.table.columns[index.column()]
        value = corrected.cells.at([row])[0]
        self.draft.runner.start(
            lambda _: correction_of(state.sources, state.table, row, corrected.name, value),
            lambda unchanged: add_step(self, self.draft, partial(CellDialog, start=unchanged)),
            lane=self.view,
        )
