"""A column's values with their counts, to tick or to rename. It stays quick with a million of them."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QAbstractTableModel, Qt, Signal
from PySide6.QtGui import QColor, QKeyEvent
from PySide6.QtWidgets import QHeaderView, QLineEdit, QTableView, QWidget

from engine.arrays import NO_ROWS, Ints, Mask
from engine.prepare.offers import ValueCounts, count_values
from engine.progress import Progress
from engine.table.column import Column
from gui import theme
from gui.item_models import (
    ALIGNMENT,
    DISPLAY,
    EDIT,
    FOREGROUND,
    HORIZONTAL,
    LEFT,
    RIGHT,
    ROOT,
    Index,
    ignore_selection,
    selected_rows,
)
from gui.tasks import TaskRunner
from gui.widgets import ENTER_KEYS, button, column, row

VALUE, ROWS, BECOMES = range(3)
_CHECK = Qt.ItemDataRole.CheckStateRole.value
_BLANKS = "(blanks)"
_MAX_TEXT_LENGTH = 200
_ROW_PADDING = 9
_COUNT_WIDTH = 90


class _ValueModel(QAbstractTableModel):
    HEADER: tuple[str, ...] = ("Value", "Rows")
    edited = Signal()

    def __init__(self) -> None:
        super().__init__()
        self.values: ValueCounts | None = None
        self.shown: Ints = NO_ROWS
        """For each position in the view, the index of its value."""

    def show(self, values: ValueCounts | None, shown: Ints) -> None:
        self.beginResetModel()
        self.values = values
        self.shown = shown
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.shown)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.HEADER)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> object:
        if orientation == HORIZONTAL and role == DISPLAY:
            return self.HEADER[section]
        if role == ALIGNMENT:
            return RIGHT if section == ROWS else LEFT
        return None

    def text(self, position: int) -> str:
        return self.values.texts[int(self.shown[position])].as_py() if self.values else ""

    def data(self, index: Index, role: int = DISPLAY) -> object:
        if role == DISPLAY and index.column() == VALUE:
            return self.text(index.row())[:_MAX_TEXT_LENGTH] or _BLANKS
        if role == DISPLAY and index.column() == ROWS and self.values:
            return f"{self.values.counts[self.shown[index.row()]]:,}"
        if role == ALIGNMENT:
            return RIGHT if index.column() == ROWS else LEFT
        return None


class _TickModel(_ValueModel):
    def __init__(self) -> None:
        super().__init__()
        self.ticked: Mask = np.zeros(0, dtype=bool)

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsUserCheckable if index.column() == VALUE else flags

    def data(self, index: Index, role: int = DISPLAY) -> object:
        if role == _CHECK and index.column() == VALUE:
            return Qt.CheckState.Checked if self.ticked[self.shown[index.row()]] else Qt.CheckState.Unchecked
        return super().data(index, role)

    def setData(self, index: Index, value: object, role: int = EDIT) -> bool:
        self.ticked[self.shown[index.row()]] = Qt.CheckState(value) == Qt.CheckState.Checked
        self.dataChanged.emit(index, index)
        self.edited.emit()
        return True


class _RecodeModel(_ValueModel):
    HEADER = ("Value", "Rows", "Becomes")

    def __init__(self) -> None:
        super().__init__()
        self.replacements: dict[str, str] = {}

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        return flags | Qt.ItemFlag.ItemIsEditable if index.column() == BECOMES else flags

    def data(self, index: Index, role: int = DISPLAY) -> object:
        if index.column() != BECOMES:
            return super().data(index, role)
        text = self.text(index.row())
        is_replaced = text in self.replacements
        if role == EDIT:
            return self.replacements.get(text, text)
        if role == DISPLAY and is_replaced:
            return self.replacements[text] or _BLANKS
        if role == DISPLAY and self.values:
            spellings = self.values.spellings[self.shown[index.row()]]
            return f"unchanged, in {spellings} spellings" if spellings > 1 else "unchanged"
        if role == FOREGROUND:
            return QColor(theme.colours()["link" if is_replaced else "faint"])
        return None

    def setData(self, index: Index, value: object, role: int = EDIT) -> bool:
        self.replace([index.row()], str(value))
        return True

    def replace(self, positions: list[int], new: str) -> None:
        """A value that becomes itself is left alone, unless it has other spellings to lose."""
        if self.values is None:
            return
        chosen = self.shown[positions]
        for old, spellings in zip(
            self.values.texts.take(chosen).to_pylist(), self.values.spellings[chosen], strict=True
        ):
            if new.strip() == old and spellings == 1:
                self.replacements.pop(old, None)
            else:
                self.replacements[old] = new.strip()
        self._show_replacements()

    def spell_each_one_way(self) -> None:
        if self.values:
            for text in self.values.texts.filter(self.values.spellings > 1).to_pylist():
                self.replacements.setdefault(text, text)
            self._show_replacements()

    def _show_replacements(self) -> None:
        self.dataChanged.emit(self.index(0, BECOMES), self.index(len(self.shown) - 1, BECOMES))
        self.edited.emit()


class _ValueList(QWidget):
    def __init__(self, runner: TaskRunner, model: _ValueModel, changed: Callable[[], object]) -> None:
        super().__init__()
        self._runner = runner
        self._model = model
        model.setParent(self)
        model.edited.connect(changed)
        self.search = QLineEdit()
        self.search.setPlaceholderText("Search")
        self.search.setAccessibleName("Search the values")
        self.search.textChanged.connect(self._search)
        self.view = view = QTableView()
        view.setAccessibleName("Values")
        view.setModel(model)
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setShowGrid(False)
        view.setWordWrap(False)
        view.setTabKeyNavigation(False)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + _ROW_PADDING)
        header = view.horizontalHeader()
        ignore_selection(header)
        header.setSectionsClickable(False)
        header.setSectionResizeMode(QHeaderView.ResizeMode.Stretch)
        header.setSectionResizeMode(ROWS, QHeaderView.ResizeMode.Fixed)
        view.setColumnWidth(ROWS, _COUNT_WIDTH)

    def keyPressEvent(self, event: QKeyEvent) -> None:
        """Enter in the search must not confirm the dialog, whose list may still be that of an earlier search."""
        event.setAccepted(event.key() in ENTER_KEYS and self.search.hasFocus())

    def _count(
        self, listed: Column, marked: tuple[str, ...], done: Callable[[ValueCounts, Mask], None]
    ) -> None:
        """`done` gets the values, and which of them are among `marked`."""

        def work(_: Progress) -> tuple[ValueCounts, Mask]:
            values = count_values(listed)
            return values, values.among(marked)

        def show(counted: tuple[ValueCounts, Mask]) -> None:
            done(*counted)
            self.search.setEnabled(True)
            self._model.show(counted[0], np.arange(len(counted[0])))
            self._model.edited.emit()

        self._model.show(None, NO_ROWS)
        self.search.clear()
        self.search.setEnabled(False)
        self._runner.start(work, show, lane=self)

    def _search(self, text: str) -> None:
        if values := self._model.values:
            self._runner.start(lambda _: values.containing(text), self._show_matches, lane=self)

    def _show_matches(self, matches: Mask) -> None:
        self._model.show(self._model.values, np.flatnonzero(matches))


class ValueTicks(_ValueList):
    """As in Excel, a search ticks what it finds, and clearing it brings the earlier ticks back."""

    def __init__(self, runner: TaskRunner, changed: Callable[[], object]) -> None:
        self.model = _TickModel()
        super().__init__(runner, self.model, changed)
        self._ticked_before_search: Mask | None = None
        tick = button("Tick all", lambda: self._tick_shown(True))
        untick = button("Untick all", lambda: self._tick_shown(False))
        # A selected row's colour would hide its tick.
        self.view.setSelectionMode(QTableView.SelectionMode.NoSelection)
        self.setLayout(column(row(self.search, tick, untick, stretch=self.search), self.view))

    def show_column(self, listed: Column, values: tuple[str, ...], are_ticked: bool) -> None:
        """`values` are ticked and the rest are not, or the other way round."""

        def tick(_: ValueCounts, is_named: Mask) -> None:
            self._ticked_before_search = None
            self.model.ticked = is_named if are_ticked else ~is_named

        self._count(listed, values, tick)

    def _show_matches(self, matches: Mask) -> None:
        earlier = self.model.ticked if self._ticked_before_search is None else self._ticked_before_search
        is_searching = bool(self.search.text())
        self._ticked_before_search = earlier if is_searching else None
        self.model.ticked = matches if is_searching else earlier
        super()._show_matches(matches)
        self.model.edited.emit()

    def _tick_shown(self, ticked: bool) -> None:
        self.model.ticked[self.model.shown] = ticked
        self.view.viewport().update()
        self.model.edited.emit()


class ValueRecoder(_ValueList):
    def __init__(self, runner: TaskRunner, changed: Callable[[], object]) -> None:
        self.model = _RecodeModel()
        super().__init__(runner, self.model, changed)
        self.view.clicked.connect(self._edit)
        self.merged = QLineEdit()
        self.merged.setPlaceholderText("Their new value, or else the commonest")
        self.merged.setAccessibleName("What the selected values become")
        merging = row(self.merged, button("Merge the selected", self._merge), stretch=self.merged)
        self.one_spelling = button("Spell each value one way", self.model.spell_each_one_way)
        self.setLayout(column(row(self.search, self.one_spelling, stretch=self.search), self.view, merging))

    def show_column(self, listed: Column, replacements: dict[str, str]) -> None:
        self.model.replacements = dict(replacements)
        self.one_spelling.hide()
        self._count(
            listed, (), lambda values, _: self.one_spelling.setVisible(bool((values.spellings > 1).any()))
        )

    def keyPressEvent(self, event: QKeyEvent) -> None:
        if event.key() in ENTER_KEYS and self.merged.hasFocus():
            self._merge()
        else:
            super().keyPressEvent(event)

    def _edit(self, index: Index) -> None:
        if index.column() == BECOMES:
            self.view.edit(index)

    def _merge(self) -> None:
        """With nothing typed, they take the commonest one's value."""
        values, positions = self.model.values, selected_rows(self.view)
        if values and positions:
            commonest = positions[np.argmax(values.counts[self.model.shown[positions]])]
            self.model.replace(positions, self.merged.text() or self.model.text(commonest))
