"""The column list, in which kinds and roles are changed."""

from PySide6.QtCore import QAbstractItemModel, QAbstractTableModel, QModelIndex, Qt, QTimer
from PySide6.QtGui import QColor, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QComboBox,
    QLineEdit,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from engine import words
from engine.arrays import subsample_by_class
from engine.progress import Progress
from engine.recipe import KINDS
from engine.report.blocks import Chart
from engine.report.charts import column_by_class
from engine.table.roles import ColumnRole
from gui import theme
from gui.chart_view import ChartView
from gui.draft import Draft
from gui.item_models import (
    ALIGNMENT,
    DISPLAY,
    EDIT,
    FOREGROUND,
    HORIZONTAL,
    LEFT,
    RIGHT,
    ROOT,
    TOOLTIP,
    Index,
    ignore_selection,
    selected_rows,
)
from gui.large_files import rows_held
from gui.roles import MEANINGS, ROLES
from gui.widgets import Choice, button, column, label, panel, row, tooltip

_HEADER = ("Column", "Kind", "Role", "Blanks", "Distinct", "Why")
NAME, KIND, ROLE, BLANKS, DISTINCT, WHY = range(len(_HEADER))
_WIDTHS_IN_LETTERS = {NAME: 20, KIND: 12, ROLE: 15, BLANKS: 10, DISTINCT: 10}
_OPTIONS: dict[int, dict[str, str]] = {KIND: {kind: kind.capitalize() for kind in KINDS}, ROLE: ROLES}
_ROLES_FOR_MANY = {role: title for role, title in ROLES.items() if role != "target"}
_MIN_WHY_WIDTH = 120
_DETAIL_WIDTH = 260
_CHART_HEIGHT = 300
_ROW_PADDING = 6
_MAX_CHART_ROWS = 20_000  # A sample, so that the chart keeps up with the selection.


def _is_editable(column_role: ColumnRole, field: int) -> bool:
    """The target loses its role only when another column is given it."""
    return field == KIND or (field == ROLE and column_role.role != "target")


def _explanation(column_role: ColumnRole) -> str:
    return column_role.suspicion or column_role.reason


def _field_text(column_role: ColumnRole, field: int) -> str:
    texts = {
        NAME: column_role.name,
        KIND: column_role.column.kind.capitalize(),
        ROLE: ROLES[column_role.choice],
        BLANKS: f"{column_role.column.blanks:,}",
        DISTINCT: f"{column_role.column.distinct:,}",
        WHY: _explanation(column_role),
    }
    return texts[field]


def _alignment(field: int) -> Qt.AlignmentFlag:
    return RIGHT if field in (BLANKS, DISTINCT) else LEFT


def _colour_name(column_role: ColumnRole) -> str:
    if column_role.suspicion:
        return "bad"
    if column_role.role == "target":
        return "link"
    return "text" if column_role.role == "predictor" else "muted"


def _description(column_role: ColumnRole) -> str:
    sentences = [_explanation(column_role), MEANINGS[column_role.choice]]
    return " ".join(filter(None, sentences))


class ColumnModel(QAbstractTableModel):
    """A row for each column of the file. The model's own columns are called fields here."""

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

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> object:
        if orientation == HORIZONTAL and role == DISPLAY:
            return _HEADER[section]
        if orientation == HORIZONTAL and role == ALIGNMENT:
            return _alignment(section)
        return None

    def flags(self, index: Index) -> Qt.ItemFlag:
        flags = super().flags(index)
        if index.isValid() and _is_editable(self.column_roles[index.row()], index.column()):
            flags |= Qt.ItemFlag.ItemIsEditable
        return flags

    def data(self, index: Index, role: int = DISPLAY) -> object:
        column_role = self.column_roles[index.row()]
        field = index.column()
        if role == DISPLAY:
            text = _field_text(column_role, field)
            return f"{text}  ▾" if _is_editable(column_role, field) else text
        if role == TOOLTIP:
            return tooltip(MEANINGS[column_role.choice] if field == ROLE else _field_text(column_role, field))
        if role == EDIT:
            return column_role.column.kind if field == KIND else column_role.choice
        if role == FOREGROUND:
            return QColor(theme.colours()[_colour_name(column_role)])
        if role == ALIGNMENT:
            return _alignment(field)
        return None

    def setData(self, index: Index, value: object, role: int = DISPLAY) -> bool:
        if value == self.data(index, EDIT):
            return False
        name = self.column_roles[index.row()].name
        recipe = self.draft.recipe
        if index.column() == KIND:
            self.draft.edit(kinds=recipe.kinds | {name: value})
        elif value == "target":
            self.draft.edit(target=name)
        else:
            self.draft.edit(roles=recipe.roles | {name: value})
        return True


def _explain_roles(choice: Choice) -> None:
    for index, role in enumerate(list(ROLES)[: choice.count()]):
        choice.setItemData(index, tooltip(MEANINGS[role]), TOOLTIP)


class _ChoiceDelegate(QStyledItemDelegate):
    """Edits a cell with a list that opens at once, and applies the pick at once."""

    def createEditor(self, parent: QWidget, option: QStyleOptionViewItem, index: Index) -> QWidget:
        def chosen(_: str) -> None:
            self.commitData.emit(editor)
            self.closeEditor.emit(editor)

        editor = Choice(_HEADER[index.column()], chosen, _OPTIONS[index.column()])
        editor.setParent(parent)
        if index.column() == ROLE:
            _explain_roles(editor)
        QTimer.singleShot(0, editor, editor.showPopup)
        return editor

    def setEditorData(self, editor: QWidget, index: Index) -> None:
        if isinstance(editor, Choice):
            editor.select(index.data(EDIT))

    def setModelData(self, editor: QWidget, model: QAbstractItemModel, index: Index) -> None:
        if isinstance(editor, Choice):
            model.setData(index, editor.value)


class ColumnList(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft = draft
        self.model = ColumnModel(self, draft)
        self.view = self._build_view()
        self._hidden: set[int] = set()
        """The rows that the search hides."""
        self.model.modelAboutToBeReset.connect(self._show_all)
        self.search = QLineEdit()
        self.search.setPlaceholderText("Search by name, kind or role")
        self.search.setAccessibleName("Search the columns")
        self.search.setClearButtonEnabled(True)
        self.search.textChanged.connect(self._show_matches)
        self.tally = label(tone="aside", wrap=False)
        self.role_for_selected = Choice("Role of the selected columns", self._set_roles, _ROLES_FOR_MANY)
        self.role_for_selected.setMinimumContentsLength(20)
        _explain_roles(self.role_for_selected)
        select_all = button("Select all", self.view.selectAll)
        select_all.setToolTip("All that the search shows. Ctrl or Shift with a click selects several.")
        tools = row(self.search, self.tally, select_all, self.role_for_selected, stretch=self.search)

        self.chart = ChartView()
        self.chart.setMaximumHeight(_CHART_HEIGHT)
        self.name = label(tone="strong")
        self.about = label()
        facts = column(self.name, self.about, self.chart, margin=10, stretch=self.chart)
        facts.addStretch(0)
        detail = panel(facts, "card")
        detail.setFixedWidth(_DETAIL_WIDTH)
        body = row(self.view, detail, stretch=self.view)
        self.setLayout(column(tools, body, stretch=body))
        draft.changed.connect(self.refresh)
        self.refresh()

    def _build_view(self) -> QTableView:
        view = QTableView()
        view.setShowGrid(False)
        view.setAlternatingRowColors(True)
        view.setWordWrap(False)
        view.setTabKeyNavigation(False)
        view.setAccessibleName("Columns")
        view.setModel(self.model)
        view.setItemDelegate(_ChoiceDelegate(self))
        view.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        view.setSelectionMode(QTableView.SelectionMode.ExtendedSelection)
        view.verticalHeader().hide()
        view.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + _ROW_PADDING)
        view.horizontalHeader().setStretchLastSection(True)
        view.horizontalHeader().setHighlightSections(False)
        ignore_selection(view.horizontalHeader())
        letter_width = self.fontMetrics().horizontalAdvance("n")
        for field, letters in _WIDTHS_IN_LETTERS.items():
            view.setColumnWidth(field, letters * letter_width)
        view.clicked.connect(self._edit)
        view.selectionModel().currentRowChanged.connect(self._describe)
        view.selectionModel().selectionChanged.connect(self._offer_roles)
        return view

    def refresh(self) -> None:
        if self.model.column_roles is self.draft.state.column_roles:
            return
        self.model.refresh()
        self._show_matches()
        if self.view.currentIndex().isValid():
            self._describe(self.view.currentIndex())
        else:
            roles = [column_role.role for column_role in self.model.column_roles]
            first_predictor = roles.index("predictor") if "predictor" in roles else 0
            self.view.setCurrentIndex(self.model.index(first_predictor, NAME))

    def resizeEvent(self, event: QResizeEvent) -> None:
        """Where room is short, the reason is only in the details."""
        super().resizeEvent(event)
        needed = sum(_WIDTHS_IN_LETTERS.values()) * self.fontMetrics().horizontalAdvance("n") + _MIN_WHY_WIDTH
        self.view.setColumnHidden(WHY, self.view.width() < needed)

    def _show_all(self) -> None:
        for index in self._hidden:
            self.view.setRowHidden(index, False)
        self._hidden = set()

    def _show_matches(self) -> None:
        """A column matches by its name, its kind or its role."""
        wanted = self.search.text().strip().casefold()
        hidden = set()
        for index, column_role in enumerate(self.model.column_roles):
            searched = f"{column_role.name}\n{column_role.column.kind}\n{ROLES[column_role.choice]}"
            if wanted not in searched.casefold():
                hidden.add(index)
        for index in hidden ^ self._hidden:
            self.view.setRowHidden(index, index in hidden)
        self._hidden = hidden
        matches = len(self.model.column_roles) - len(hidden)
        columns = words.count(len(self.model.column_roles), "column")
        tally = f"{matches:,} of {columns}" if wanted else columns
        held = rows_held(self.draft.state.table)
        self.tally.setText(f"{tally}, as seen in {held}" if held else tally)
        self._offer_roles()

    def _selected_names(self) -> list[str]:
        """Without the target, and without any that the search hides."""
        indices = selected_rows(self.view)
        shown = [self.model.column_roles[index] for index in indices if index not in self._hidden]
        return [column_role.name for column_role in shown if column_role.role != "target"]

    def _offer_roles(self) -> None:
        selected = len(self._selected_names())
        self.role_for_selected.setPlaceholderText(f"Set the role of {words.count(selected, 'column')}")
        self.role_for_selected.select(None)
        self.role_for_selected.setEnabled(selected > 0)
        self.role_for_selected.update()

    def _set_roles(self, role: str) -> None:
        self.draft.edit(roles=self.draft.recipe.roles | dict.fromkeys(self._selected_names(), role))
        self._offer_roles()

    def _edit(self, index: QModelIndex) -> None:
        if QApplication.keyboardModifiers():
            return  # The click extends the selection.
        if index.flags() & Qt.ItemFlag.ItemIsEditable and not self.view.findChildren(QComboBox):
            self.view.edit(index)

    def _describe(self, index: QModelIndex) -> None:
        if not index.isValid():
            return
        column_role = self.model.column_roles[index.row()]
        self.name.setText(words.shorten(column_role.name))
        self.about.setText(_description(column_role))
        self.chart.hide()
        self.draft.runner.cancel(self)  # Or the last column's chart could appear under this one's name.
        dataset = self.draft.dataset
        if dataset is None or column_role.column.kind == "text" or column_role.role == "identifier":
            return
        classes = dataset.classes

        def work(_: Progress) -> Chart:
            sample = subsample_by_class(classes.of_row[classes.rows], _MAX_CHART_ROWS)
            return column_by_class(column_role.column, classes, classes.rows[sample])

        self.draft.runner.start(work, self._draw, lane=self)

    def _draw(self, chart: Chart) -> None:
        self.chart.show_chart(chart)
        self.chart.show()
