"""A view of rows, real or balanced, that stays quick at millions of them."""

import re
from collections.abc import Sequence
from pathlib import Path

from PySide6.QtCore import QAbstractTableModel, Qt
from PySide6.QtGui import QColor, QPainter, QPaintEvent
from PySide6.QtWidgets import (
    QHeaderView,
    QStyle,
    QStyledItemDelegate,
    QStyleOptionViewItem,
    QTableView,
    QWidget,
)

from engine import words
from engine.arrays import NO_ROWS, Ints
from engine.export.browsing import Browsable
from engine.export.rows import COPY, MADE, REAL, ExportRows
from engine.table.preparation import RowSource
from gui import theme
from gui.item_models import (
    ALIGNMENT,
    BACKGROUND,
    DISPLAY,
    HORIZONTAL,
    LEFT,
    RIGHT,
    ROOT,
    TOOLTIP,
    Index,
    ignore_selection,
)
from gui.widgets import tooltip

_SELECTED = QStyle.StateFlag.State_Selected
_ELIDE = Qt.TextElideMode.ElideRight
_ORIGIN_HEADERS = {COPY: "copy", MADE: "new"}

_PLAIN_NUMBER = re.compile(r"-?\d+([.,]\d+)?")
_MOST_DECIMALS_LINED_UP = 4

_ROWS_A_PAGE = 128
_MAX_CACHED_PAGES = 400
_SOURCE_NAME_LENGTH = 14
_MAX_CELL_LENGTH = 200  # Any more characters are never shown.

# Widths are measured on a corner of the table, so that a large one opens at once.
_ROWS_MEASURED = 20
_COLUMNS_MEASURED = 60
_CHARACTERS_MEASURED = 40
_SORT_ARROW_ROOM = "xx"
_MIN_ROW_NUMBER_MEASURED = 9999  # Leaves room for the word "copy".

# Sizes in pixels.
_MAX_COLUMN_WIDTH = 260
_COLUMN_PADDING = 30
_ROW_HEADER_PADDING = 22
_ROW_PADDING = 9
_CELL_MARGIN = 8


def _row_prefixes(sources: Sequence[RowSource]) -> list[str]:
    """What goes before the row numbers of each, since they start again in every stacked sheet or file."""
    if len(sources) == 1:
        return [""]
    files = [source.file for source in sources]
    names = [
        source.sheet if source.sheet and files.count(source.file) > 1 else Path(source.file).stem
        for source in sources
    ]
    return [f"{words.shorten(name, _SOURCE_NAME_LENGTH)} · " for name in names]


class RowModel(QAbstractTableModel):
    """Fetches a page of a column at a time, and only when it is looked at."""

    def __init__(self, parent: QWidget) -> None:
        super().__init__(parent)
        self.table: Browsable | None = None
        self.shown: Ints = NO_ROWS
        """For each position in the view, its row in the table."""
        self.export_rows: ExportRows | None = None
        self.tint = QColor()
        self.row_prefixes = [""]
        self._pages: dict[tuple[int, int], list[str]] = {}
        self._decimal_widths: dict[int, int] = {}
        self._alignments: list[Qt.AlignmentFlag] = []

    def show(self, table: Browsable, shown: Ints) -> None:
        self.beginResetModel()
        self.table = table
        self.shown = shown
        self.export_rows = table.rows if isinstance(table.rows, ExportRows) else None
        self.row_prefixes = _row_prefixes(table.prepared.row_sources)
        self._pages = {}
        self._decimal_widths = {}
        self._alignments = [RIGHT if column.kind == "number" else LEFT for column in table.columns]
        self.endResetModel()

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.shown)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self._alignments)

    def text(self, index: Index) -> str:
        page, offset = divmod(index.row(), _ROWS_A_PAGE)
        column_index = index.column()
        if (page, column_index) not in self._pages and self.table:
            if len(self._pages) > _MAX_CACHED_PAGES:
                self._pages.clear()
            rows = self.shown[page * _ROWS_A_PAGE : (page + 1) * _ROWS_A_PAGE]
            cells = self.table.rows.cells(self.table.columns[column_index], rows)
            self._pages[page, column_index] = [text[:_MAX_CELL_LENGTH] for text in cells.by_row().to_pylist()]
        return self._pages[page, column_index][offset]

    def missing_decimals(self, index: Index) -> str:
        """What 2215.6 lacks beside 408.29. Room is left for it, so that the decimal marks line up."""
        column_index = index.column()
        number = _PLAIN_NUMBER.fullmatch(self.text(index))
        if not number or self._alignments[column_index] != RIGHT:
            return ""
        if column_index not in self._decimal_widths:
            first_page = (
                self.text(self.index(row, column_index)) for row in range(min(_ROWS_A_PAGE, len(self.shown)))
            )
            numbers = filter(None, map(_PLAIN_NUMBER.fullmatch, first_page))
            self._decimal_widths[column_index] = max((len(each[1] or "") for each in numbers), default=0)
        longest = ("." + "0" * _MOST_DECIMALS_LINED_UP)[: self._decimal_widths[column_index]]
        return longest[len(number[1] or "") :]

    def alignment(self, index: Index) -> Qt.AlignmentFlag:
        return self._alignments[index.column()]

    def background(self, index: Index) -> QColor | None:
        if self.export_rows and self._origin(index.row()) != REAL:
            return self.tint
        return None

    def _origin(self, position: int) -> int:
        return int(self.export_rows.origins[self.shown[position]]) if self.export_rows else REAL

    def _describe_origin(self, position: int) -> str | None:
        origin = self._origin(position)
        if origin == REAL or self.export_rows is None or self.table is None:
            return None
        parent_rows = self.export_rows.parents(self.shown[position])
        parents = self.table.prepared.rows_in_words(parent_rows)
        return tooltip(f"A copy of {parents}" if origin == COPY else f"A new row, made from {parents}")

    def data(self, index: Index, role: int = DISPLAY) -> object:
        if role == DISPLAY:
            return self.text(index)
        if role == ALIGNMENT:
            return self.alignment(index)
        if role == BACKGROUND:
            return self.background(index)
        if role == TOOLTIP:
            return self._describe_origin(index.row())
        return None

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> object:
        if self.table is None or role not in (DISPLAY, TOOLTIP, ALIGNMENT):
            return None
        if orientation == HORIZONTAL:
            return self._column_header(self.table, section, role)
        return self._row_header(self.table, section, role)

    def _column_header(self, table: Browsable, column_index: int, role: int) -> object:
        if role == ALIGNMENT:
            return self._alignments[column_index]
        name = table.columns[column_index].name
        return tooltip(name) if role == TOOLTIP else words.shorten(name)

    def _row_header(self, table: Browsable, position: int, role: int) -> object:
        if role == ALIGNMENT:
            return RIGHT
        origin = self._origin(position)
        source_rows = table.rows.sources[self.shown[[position]]]
        if role == TOOLTIP and origin == REAL and table.prepared.preparation.stacked:
            return tooltip(words.capital(table.prepared.rows_in_words(source_rows)))
        if role == TOOLTIP:
            return "The row's number in the file"
        if origin != REAL:
            return _ORIGIN_HEADERS[origin]
        source_index = table.prepared.source_indices[source_rows[0]]
        return f"{self.row_prefixes[source_index]}{table.prepared.row_numbers[source_rows[0]]}"


class _CellPainter(QStyledItemDelegate):
    """Qt's own painter calls into Python seven times a cell, and waits for a busy worker each time."""

    def __init__(self, view: "RowView") -> None:
        super().__init__(view)
        self._rows = view.rows
        self.follow_theme()

    def follow_theme(self) -> None:
        colours = theme.colours()
        self._text_colour = QColor(colours["text"])
        self._selected_fill = QColor(colours["accent"])
        self._selected_text_colour = QColor("white")
        self._rows.tint = QColor(colours["new_row"])

    def paint(self, painter: QPainter, option: QStyleOptionViewItem, index: Index) -> None:
        cell = option.rect
        selected = bool(option.state & _SELECTED)
        fill = self._selected_fill if selected else self._rows.background(index)
        if fill:
            painter.fillRect(cell, fill)
        painter.setPen(self._selected_text_colour if selected else self._text_colour)
        text_area = cell.adjusted(_CELL_MARGIN, 0, -_CELL_MARGIN, 0)
        one_line = self._rows.text(index).replace("\n", " ")
        text = option.fontMetrics.elidedText(one_line, _ELIDE, text_area.width())
        if missing := self._rows.missing_decimals(index):
            width = option.fontMetrics.horizontalAdvance
            text_area.adjust(0, 0, -min(width(missing), text_area.width() - width(text)), 0)
        painter.drawText(text_area, self._rows.alignment(index), text)


def column_names(table: Browsable) -> list[str]:
    return [column.name for column in table.columns]


class RowView(QTableView):
    def __init__(self, name: str, column_header: QHeaderView | None = None) -> None:
        super().__init__()
        if column_header:
            self.setHorizontalHeader(column_header)
        self.header_button_width = 0
        """Room to leave beside each column's name."""
        self.setWordWrap(False)
        self.setTabKeyNavigation(False)
        self.setAccessibleName(name)
        self.rows = RowModel(self)
        self.setModel(self.rows)
        self._painter = _CellPainter(self)
        self.setItemDelegate(self._painter)
        self.setHorizontalScrollMode(QTableView.ScrollMode.ScrollPerPixel)
        self.horizontalHeader().setTextElideMode(_ELIDE)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(self.fontMetrics().height() + _ROW_PADDING)
        for header in (self.horizontalHeader(), self.verticalHeader()):
            ignore_selection(header)

    def show_rows(self, table: Browsable, shown: Ints) -> None:
        """While the columns stay the same, they keep their widths."""
        previous = self.rows.table
        if len(shown) < len(self.rows.shown):
            self.scrollToTop()  # Or Qt walks back from the old place, a row at a time.
        self.rows.show(table, shown)
        highest_number = table.prepared.row_numbers.max(initial=_MIN_ROW_NUMBER_MEASURED)
        widest = [f"{prefix}{highest_number}" for prefix in self.rows.row_prefixes]
        number_width = max(map(self.fontMetrics().horizontalAdvance, widest))
        self.verticalHeader().setFixedWidth(number_width + _ROW_HEADER_PADDING)
        if previous is None or column_names(previous) != column_names(table):
            self._fit_columns(table)

    def _fit_columns(self, table: Browsable) -> None:
        """The columns beyond those that are measured all get the room of the longest name among them."""
        if later_names := column_names(table)[_COLUMNS_MEASURED:]:
            self.horizontalHeader().setDefaultSectionSize(self._width_for(max(later_names, key=len), []))
        measured_rows = table.rows.sources[:_ROWS_MEASURED]
        for column_index, column in enumerate(table.columns[:_COLUMNS_MEASURED]):
            self.setColumnWidth(column_index, self._width_for(column.name, column.cells.at(measured_rows)))

    def _width_for(self, name: str, cells: list[str]) -> int:
        metrics = self.fontMetrics()
        title = (name + _SORT_ARROW_ROOM)[:_CHARACTERS_MEASURED]
        longest_cell = max(cells, key=len, default="")[:_CHARACTERS_MEASURED]
        title_width = metrics.horizontalAdvance(title) + self.header_button_width
        width = max(metrics.horizontalAdvance(longest_cell), title_width) + _COLUMN_PADDING
        return min(width, _MAX_COLUMN_WIDTH)

    def paintEvent(self, event: QPaintEvent) -> None:
        self._painter.follow_theme()
        super().paintEvent(event)
