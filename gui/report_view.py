"""Shows a report's blocks as widgets."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from typing import Any

from PySide6.QtCore import QAbstractTableModel, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtWidgets import QApplication, QFrame, QHeaderView, QScrollArea, QTableView, QVBoxLayout, QWidget

from engine.export.browsing import as_clipboard_text
from engine.report.blocks import Block, Bullets, Chart, Listing, Section, Text, TextTable
from gui.chart_view import ChartView
from gui.plotting import natural_height
from gui.row_table import ALIGNMENT, DISPLAY, HORIZONTAL, LEFT, RIGHT, ROOT, TOOLTIP, Index
from gui.widgets import bullets, button, column, label, panel, row, tooltip

_WIDEST = 1_040


class GridModel(QAbstractTableModel):
    grid = TextTable([], [])

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.grid.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.grid.header)

    def _about(self, text: str, place: int, role: int) -> Any:
        if role == ALIGNMENT:
            return LEFT if place < self.grid.text_columns else RIGHT
        return text if role == DISPLAY else tooltip(text) if role == TOOLTIP and len(text) > 24 else None

    def data(self, index: Index, role: int = DISPLAY) -> Any:
        return self._about(self.grid.rows[index.row()][index.column()], index.column(), role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> Any:
        return self._about(self.grid.header[section], section, role) if orientation == HORIZONTAL else None


class GridView(QTableView):
    """A small table of texts. If `whole`, it is as tall as its rows and leaves scrolling to the page."""

    def __init__(self, name: str, whole: bool = True) -> None:
        super().__init__()
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self._whole, self._model = whole, GridModel(self)
        self.setAccessibleName(name)
        self.setModel(self._model)
        self.setSelectionBehavior(QTableView.SelectionBehavior.SelectRows)
        self.verticalHeader().hide()
        self.horizontalHeader().setHighlightSections(False)
        self.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
        copy = self.addAction("Copy table", QKeySequence.StandardKey.Copy, self.copy)
        copy.setShortcutContext(Qt.ShortcutContext.WidgetShortcut)
        if whole:
            self.setVerticalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)

    @property
    def grid(self) -> TextTable:
        return self._model.grid

    def show_grid(self, grid: TextTable) -> None:
        self._model.beginResetModel()
        self._model.grid = grid
        self._model.endResetModel()
        lines = 1 + any("\n" in cell for cells in grid.rows for cell in cells)
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(lines * self.fontMetrics().height() + 9)
        self._fit()

    def _fit(self) -> None:
        """Figures get the room that they need, and words share what is left."""
        grid, metrics = self.grid, self.fontMetrics()
        texts = zip(grid.header, *grid.rows, strict=True)
        needs = [
            26 + metrics.horizontalAdvance(max("\n".join(cells).split("\n"), key=len)) for cells in texts
        ]
        spare, widest = (
            self.viewport().width() - sum(needs),
            max(range(grid.text_columns), key=needs.__getitem__, default=0) if needs else 0,
        )
        for place, need in enumerate(needs):
            extra = spare // len(needs) if spare > 0 else max(spare, min(0, 110 - need)) * (place == widest)
            self.setColumnWidth(place, need + extra)
        if self._whole:
            overflows = self.horizontalHeader().length() > self.viewport().width()
            rows = self.verticalHeader().length() + self.horizontalHeader().sizeHint().height()
            self.setFixedHeight(rows + 4 + overflows * self.horizontalScrollBar().sizeHint().height())

    def resizeEvent(self, event: Any) -> None:
        super().resizeEvent(event)
        self._fit()

    def copy(self) -> None:
        QApplication.clipboard().setText(as_clipboard_text([self.grid.header, *self.grid.rows]))


def _widget(block: Block) -> QWidget:
    if isinstance(block, Text):
        return label(block.text, block.tone)
    if isinstance(block, Bullets):
        return panel(bullets(block.items))
    if isinstance(block, Listing):
        return label(block.text, "code")
    if isinstance(block, TextTable):
        view = GridView(block.title or "Table")
        view.show_grid(block)
        return panel(column(label(block.title, "strong"), view)) if block.title else view
    chart = ChartView(block)
    chart.setFixedHeight(natural_height(block))
    chart.setMaximumWidth(_WIDEST * 2 // 3)
    return chart


class ReportView(QScrollArea):
    """Builds one block in each turn of the event loop, so that a long report never stalls the window."""

    def __init__(self) -> None:
        super().__init__()
        self.setWidgetResizable(True)
        self.setFrameShape(QFrame.Shape.NoFrame)
        self.setAccessibleName("Report")
        self._steps: Iterator[None] = iter(())
        self._timer = QTimer(self)
        self._timer.setInterval(1)
        self._timer.timeout.connect(self._step)

    @property
    def building(self) -> bool:
        return self._timer.isActive()

    def show_sections(self, sections: Sequence[Section]) -> None:
        page = column(margin=16)
        content = panel(page)
        content.setMaximumWidth(_WIDEST)
        self.setWidget(panel(column(row(content), None), "paper"))
        self._build(
            self._add(
                page,
                [section for section in sections if not section.detail],
                [s for s in sections if s.detail],
            )
        )

    def _build(self, steps: Iterator[None]) -> None:
        self._steps = steps
        self._timer.start()

    def _step(self) -> None:
        if next(self._steps, "done") == "done":
            self._timer.stop()

    def _add(self, page: QVBoxLayout, sections: list[Section], details: list[Section]) -> Iterator[None]:
        for section in sections:
            if page.count():
                page.addSpacing(12)
                page.addWidget(label(section.title, "heading"))
            for are_charts, blocks in groupby(section.blocks, lambda block: isinstance(block, Chart)):
                line = row() if are_charts else column()
                page.addLayout(line)
                for block in blocks:
                    line.addWidget(_widget(block))
                    yield
        if details:

            def unfold() -> None:
                more.hide()
                self._build(self._add(page, details, []))

            more = button(f"Show details: {', '.join(section.title.lower() for section in details)}", unfold)
            page.addLayout(row(more, None))
