"""The column list, in which kinds and roles are changed, and the choice of target."""

from typing import Any

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QModelIndex, Qt, QTimer
from PySide6.QtGui import QColor
from PySide6.QtWidgets import QComboBox, QStyledItemDelegate, QTableView, QWidget

from engine import words
from engine.arrays import subsample_by_class
from engine.recipe import KINDS
from engine.report.charts import column_by_class
from engine.table.roles import ColumnRole
from gui import theme
from gui.chart_view import ChartView
from gui.draft import Draft
from gui.row_table import ALIGNMENT, DISPLAY, HORIZONTAL, LEFT, RIGHT, ROOT, TOOLTIP, Index
from gui.widgets import Choice, button, column, label, panel, row, say, tooltip
from gui.wizards.classes import ClassesDialog

ROLES = {
    "predictor": "Predictor",
    "identifier": "Identifier",
    "ignored": "Carried along",
    "set-aside": "Set aside",
    "target": "Target",
}
_MEANINGS = {
    "predictor": "Used to find similar rows and to predict the class.",
    "identifier": "Names a row. Not used, and moved to the lineage when rows are made.",
    "ignored": "Exported, but not used.",
    "set-aside": "Gives the class away. Not used, and moved to the lineage.",
    "target": "The column of classes.",
}
_HEADER = ("Column", "Kind", "Role", "Blanks", "Distinct", "Why")
KIND, ROLE = 1, 2
_OPTIONS: dict[int, dict[str, str]] = {KIND: {kind: kind.capitalize() for kind in KINDS}, ROLE: ROLES}


class ColumnModel(QAbstractTableModel):
    def __init__(self, parent: QWidget, draft: Draft) -> None:
        super().__init__(parent)
        self.draft = draft
        self.column_roles: tuple[ColumnRole, ...] = ()

    def refresh(self) -> None:
        column_roles = self.draft.state.column_roles
        if len(column_roles) == len(self.column_roles):
            self.column_roles = column_roles
            self.dataChanged.emit(self.index(0, 0), self.index(len(column_roles) - 1, len(_HEADER) - 1))
        else:
            self.beginResetModel()
            self.column_roles = column_roles
            self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.column_roles)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(_HEADER)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        if orientation == HORIZONTAL and role in (DISPLAY, ALIGNMENT):
            return _HEADER[section] if role == DISPLAY else RIGHT if section in (3, 4) else LEFT
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        editable = index.column() == KIND or (
            index.column() == ROLE and self.column_roles[index.row()].role != "target"
        )
        return super().flags(index) | (Qt.ItemFlag.ItemIsEditable if editable else Qt.ItemFlag.NoItemFlags)

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        column_role, place = self.column_roles[index.row()], index.column()
        if role in (DISPLAY, TOOLTIP):
            texts = (
                column_role.name,
                f"{column_role.column.kind.capitalize()}  ▾",
                ROLES[column_role.choice] + "  ▾" * (column_role.role != "target"),
                f"{column_role.column.blanks:,}",
                f"{column_role.column.distinct:,}",
                column_role.suspicion or column_role.reason,
            )
            return (
                texts[place]
                if role == DISPLAY
                else tooltip(_MEANINGS[column_role.choice] if place == ROLE else texts[place].rstrip(" ▾"))
            )
        if role == Qt.ItemDataRole.EditRole:
            return column_role.column.kind if place == KIND else column_role.choice
        if role == Qt.ItemDataRole.ForegroundRole:
            return QColor(
                theme.colours()[
                    "bad"
                    if column_role.suspicion
                    else "link"
                    if column_role.role == "target"
                    else "text"
                    if column_role.role == "predictor"
                    else "muted"
                ]
            )
        return self.headerData(place, HORIZONTAL, role) if role == ALIGNMENT else None

    def setData(self, index: Index, value: Any, role: int = DISPLAY) -> bool:
        name, recipe = self.column_roles[index.row()].name, self.draft.recipe
        if value == self.data(index, Qt.ItemDataRole.EditRole):
            return False
        if index.column() == KIND:
            self.draft.edit(kinds=recipe.kinds | {name: value})
        elif value == "target":
            self.draft.edit(target=name)
        else:
            self.draft.edit(roles=recipe.roles | {name: value})
        return True


class _ChoiceDelegate(QStyledItemDelegate):
    def createEditor(self, parent: QWidget, option: Any, index: Index) -> QWidget:
        def chosen(_: str) -> None:
            self.commitData.emit(editor)
            self.closeEditor.emit(editor)

        editor = Choice(_HEADER[index.column()], chosen, _OPTIONS[index.column()])
        editor.setParent(parent)
        QTimer.singleShot(0, editor, editor.showPopup)
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, Choice):
            editor.select(index.data(Qt.ItemDataRole.EditRole))

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, Choice):
            model.setData(index, editor.value)


class ColumnList(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft, self.model = draft, ColumnModel(self, draft)
        self.view = QTableView()
        self.view.setShowGrid(False)
        self.view.setAlternatingRowColors(True)
        self.view.setWordWrap(False)
        self.view.setTabKeyNavigation(False)
        self.view.setAccessibleName("Columns")
        self.view.setModel(self.model)
        self.view.setItemDelegate(_ChoiceDelegate(self))
        self.view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.view.setSelectionMode(QTableView.SelectionMode.SingleSelection)
        self.view.verticalHeader().hide()
        self.view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + 11)
        self.view.horizontalHeader().setStretchLastSection(True)
        self.view.horizontalHeader().setHighlightSections(False)
        for place, letters in enumerate((22, 14, 17, 10, 10)):
            self.view.setColumnWidth(place, letters * self.fontMetrics().horizontalAdvance("n"))
        self.view.clicked.connect(self._edit)
        self.view.selectionModel().currentRowChanged.connect(self._describe)
        self.chart, self.about = ChartView(), label()
        self.about.setAlignment(Qt.AlignmentFlag.AlignTop)
        self.about.setFixedWidth(240)
        detail = panel(row(self.about, self.chart, margin=8, stretch=self.chart), "card")
        detail.setFixedHeight(190)
        self.setLayout(column(self.view, detail, stretch=self.view))
        draft.changed.connect(self.refresh)
        self.refresh()

    def refresh(self) -> None:
        if self.model.column_roles is not self.draft.state.column_roles:
            self.model.refresh()
            if not self.view.currentIndex().isValid():
                first = next(
                    (
                        place
                        for place, column_role in enumerate(self.model.column_roles)
                        if column_role.role == "predictor"
                    ),
                    0,
                )
                self.view.setCurrentIndex(self.model.index(first, 0))
            else:
                self._describe(self.view.currentIndex())

    def _edit(self, index: QModelIndex) -> None:
        if index.flags() & Qt.ItemFlag.ItemIsEditable and not self.view.findChildren(QComboBox):
            self.view.edit(index)

    def _describe(self, index: QModelIndex) -> None:
        if not index.isValid():
            return
        column_role, dataset = self.model.column_roles[index.row()], self.draft.dataset
        self.about.setText(
            f"{words.shorten(column_role.name)}\n\n"
            f"{column_role.suspicion or column_role.reason} {_MEANINGS[column_role.choice]}".replace(
                "\n ", "\n"
            )
        )
        self.chart.hide()
        if dataset and column_role.column.kind != "text" and column_role.role != "identifier":
            classes = dataset.classes
            self.draft.runner.start(
                lambda _: column_by_class(
                    column_role.column,
                    classes,
                    classes.rows[subsample_by_class(classes.of_row[classes.rows], 20_000)],
                ),
                self._draw,
                lane=self,
            )

    def _draw(self, chart: Any) -> None:
        self.chart.show_chart(chart)
        self.chart.show()


class TargetPicker(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft, self.problem = draft, label(tone="problem")
        self.choice = Choice("Target column", lambda name: draft.edit(target=name))
        self.classes_button = button("Classes…", lambda: ClassesDialog(self, draft).open())
        self.classes_button.setToolTip("Choose the class of interest, merge classes, or leave one out")
        self.setLayout(
            column(
                row(
                    label("Target", "strong", wrap=False),
                    self.choice,
                    self.classes_button,
                    stretch=self.choice,
                ),
                self.problem,
            )
        )
        self.setToolTip("The target is the column that holds the classes, such as fraud or not")
        self._uses: tuple[ColumnRole, ...] = ()
        draft.changed.connect(self.refresh)
        draft.refused.connect(self._refuse)
        self.refresh()

    def _refuse(self, reason: str) -> None:
        if self.draft.dataset:
            say(self.problem, reason)

    def refresh(self) -> None:
        if self._uses is not self.draft.state.column_roles:
            self._uses = self.draft.state.column_roles
            self.choice.offer({column_role.name: column_role.name for column_role in self._uses})
        self.choice.select(self.draft.recipe.target)
        self.classes_button.setEnabled(self.draft.dataset is not None)
        say(self.problem, "" if self.draft.dataset else self.draft.problem)
