"""Shows a report's blocks as widgets."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby

from PySide6.QtCore import QAbstractTableModel, QEvent, Qt, QTimer
from PySide6.QtGui import QKeySequence, QResizeEvent
from PySide6.QtWidgets import (
    QApplication,
    QFrame,
    QHBoxLayout,
    QHeaderView,
    QLayout,
    QScrollArea,
    QTableView,
    QVBoxLayout,
    QWidget,
)

from engine.export.browsing import as_clipboard_text
from engine.report.blocks import Block, Bullets, Chart, Listing, Section, Text, TextTable
from gui.chart_view import ChartView
from gui.csv_menu import local_style
from gui.item_models import ALIGNMENT, DISPLAY, HORIZONTAL, LEFT, RIGHT, ROOT, TOOLTIP, Index
from gui.plotting import natural_height
from gui.tasks import priority
from gui.widgets import bullets, button, clear, column, label, panel, row, tooltip

# Sizes in pixels.
_MAX_PAGE_WIDTH = 1_040
_MAX_CHART_WIDTH = _MAX_PAGE_WIDTH * 2 // 3
_MIN_SQUEEZED_WIDTH = 110
_COLUMN_PADDING = 26
_ROW_PADDING = 9
_FRAME_HEIGHT = 4

_NESTED_LAYOUTS = 4  # A block, the page, its paper and the scroll area: each asks the next to lay out again.
_MAX_LISTING_LENGTH = 5_000  # The recipe of a very wide table names every column.
_MAX_LENGTH_WITHOUT_TOOLTIP = 24  # A longer text may be cut short by its column.


class GridModel(QAbstractTableModel):
    grid = TextTable([], [])

    def rowCount(self, parent: Index = ROOT) -> int:
        return len(self.grid.rows)

    def columnCount(self, parent: Index = ROOT) -> int:
        return len(self.grid.header)

    def _cell_data(self, text: str, column_index: int, role: int) -> object:
        if role == DISPLAY:
            return text
        if role == ALIGNMENT:
            return LEFT if column_index < self.grid.text_columns else RIGHT
        if role == TOOLTIP and len(text) > _MAX_LENGTH_WITHOUT_TOOLTIP:
            return tooltip(text)
        return None

    def data(self, index: Index, role: int = DISPLAY) -> object:
        return self._cell_data(str(self.grid.rows[index.row()][index.column()]), index.column(), role)

    def headerData(self, section: int, orientation: Qt.Orientation, role: int = DISPLAY) -> object:
        if orientation != HORIZONTAL:
            return None
        return self._cell_data(self.grid.header[section], section, role)


class TextTableView(QTableView):
    """A small table of texts. If `whole`, it is as tall as its rows and leaves scrolling to the page."""

    def __init__(self, name: str, whole: bool = True) -> None:
        super().__init__()
        self.setShowGrid(False)
        self.setAlternatingRowColors(True)
        self.setTabKeyNavigation(False)
        self.setWordWrap(False)
        self._whole = whole
        self._model = GridModel(self)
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

    def show_table(self, grid: TextTable) -> None:
        self._model.beginResetModel()
        self._model.grid = grid
        self._model.endResetModel()
        has_line_break = any("\n" in cell for cells in grid.texts() for cell in cells)
        lines_a_row = 2 if has_line_break else 1
        self.verticalHeader().setSectionResizeMode(QHeaderView.ResizeMode.Fixed)
        self.verticalHeader().setDefaultSectionSize(lines_a_row * self.fontMetrics().height() + _ROW_PADDING)
        self._fit()

    def _fit(self) -> None:
        for column_index, width in enumerate(self._column_widths()):
            self.setColumnWidth(column_index, width)
        if self._whole:
            self.setFixedHeight(self._full_height())

    def _natural_width(self, cells: Sequence[str]) -> int:
        longest_line = max((line for cell in cells for line in cell.split("\n")), key=len)
        return self.fontMetrics().horizontalAdvance(longest_line) + _COLUMN_PADDING

    def _column_widths(self) -> list[int]:
        """Spare room is shared evenly. When room is short, only the widest column of words gives way."""
        widths = [
            self._natural_width(cells) for cells in zip(self.grid.header, *self.grid.texts(), strict=True)
        ]
        if not widths:
            return []
        spare = self.viewport().width() - sum(widths)
        if spare > 0:
            return [width + spare // len(widths) for width in widths]
        widest = max(range(self.grid.text_columns), key=lambda index: widths[index], default=0)
        narrowest_allowed = min(widths[widest], _MIN_SQUEEZED_WIDTH)
        widths[widest] = max(widths[widest] + spare, narrowest_allowed)
        return widths

    def _full_height(self) -> int:
        height = self.horizontalHeader().sizeHint().height() + self.verticalHeader().length() + _FRAME_HEIGHT
        if self.horizontalHeader().length() > self.viewport().width():
            height += self.horizontalScrollBar().sizeHint().height()
        return height

    def resizeEvent(self, event: QResizeEvent) -> None:
        super().resizeEvent(event)
        self._fit()

    def copy(self) -> None:
        QApplication.clipboard().setText(
            as_clipboard_text([self.grid.header, *self.grid.texts()], local_style().decimal)
        )


def _with_copy_button(widget: QWidget, title: str, text: str) -> QWidget:
    return panel(column(widget, row(button(title, lambda: QApplication.clipboard().setText(text)), None)))


def _widget(block: Block) -> QWidget:
    if isinstance(block, Text):
        text = label(block.text, block.tone)
        return _with_copy_button(text, "Copy paragraph", block.text) if block.copyable else text
    if isinstance(block, Bullets):
        items = panel(bullets(block.items))
        return _with_copy_button(items, "Copy list", "\n".join(block.items)) if block.copyable else items
    if isinstance(block, Listing):
        if len(block.text) <= _MAX_LISTING_LENGTH:
            return label(block.text, "code")
        start = label(f"{block.text[:_MAX_LISTING_LENGTH]}…", "code")
        return _with_copy_button(start, "Copy all of it", block.text)
    if isinstance(block, TextTable):
        view = TextTableView(block.title or "Table")
        view.show_table(block)
        return panel(column(label(block.title, "strong"), view)) if block.title else view
    chart = ChartView(block)
    chart.setFixedHeight(natural_height(block))
    chart.setMaximumWidth(_MAX_CHART_WIDTH)
    return chart


def _add_shown(layout: QLayout, widget: QWidget) -> None:
    layout.addWidget(widget)
    widget.show()  # Or it takes no room until the next turn of the event loop.


def _centred(charts: QLayout) -> QHBoxLayout:
    """Without room at its sides, Qt would take a chart's greatest width for that of the texts around it."""
    line = row(charts, stretch=charts)
    line.insertStretch(0, 0)
    line.addStretch(0)
    return line


def _add_blocks(body: QVBoxLayout, blocks: Sequence[Block], ready: dict[str, QWidget]) -> Iterator[None]:
    """Yields after each block. Neighbouring charts stand side by side."""
    for are_charts, group in groupby(blocks, lambda block: isinstance(block, Chart)):
        layout = row() if are_charts else column()
        body.addLayout(_centred(layout) if are_charts else layout)
        for block in group:
            widget = ready.pop(repr(block), None) or _widget(block)
            widget.setProperty("block", repr(block))
            _add_shown(layout, widget)
            yield


def _take_widgets(body: QVBoxLayout, blocks: Sequence[Block]) -> dict[str, QWidget]:
    """Those that already show one of the blocks, by its `repr`. Made again, a chart would blink."""
    wanted, taken = set(map(repr, blocks)), {}
    for layout in body.findChildren(QLayout):
        for index in reversed(range(layout.count())):
            item = layout.itemAt(index)
            if item and (widget := item.widget()) and (shown := widget.property("block")) in wanted:
                wanted.remove(shown)
                layout.removeWidget(widget)
                taken[shown] = widget
    return taken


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
        self._bodies: dict[str, QVBoxLayout] = {}
        """What stands under each section's heading, by its title."""

    @property
    def building(self) -> bool:
        return self._timer.isActive()

    def show_sections(self, sections: Sequence[Section]) -> None:
        self._steps = iter(())
        self._bodies = {}
        self._page = column(margin=16)
        content = panel(column(self._page, None))
        content.setMaximumWidth(_MAX_PAGE_WIDTH)
        self.setWidget(panel(column(row(content), None), "paper"))
        self.add_sections(sections)

    def add_sections(self, sections: Sequence[Section]) -> None:
        """Below those that are there."""
        main = [section for section in sections if not section.detail]
        details = [section for section in sections if section.detail]
        self._build(self._add_sections(self._page, main, details))

    def replace_sections(self, sections: Sequence[Section]) -> None:
        """Those with the same titles."""
        self._build(self._replace(sections))

    def _replace(self, sections: Sequence[Section]) -> Iterator[None]:
        for section in sections:
            body = self._bodies[section.title]
            unchanged = _take_widgets(body, section.blocks)
            clear(body)
            # In one turn of the event loop, so that the section is never seen half empty.
            list(_add_blocks(body, section.blocks, unchanged))
            yield

    def _build(self, steps: Iterator[None]) -> None:
        self._steps = chain(self._steps, steps)
        self._timer.start()

    def _step(self) -> None:
        """What the reader has scrolled to stays where it is on screen."""
        priority.claim()
        bar, anchor = self.verticalScrollBar(), self._section_being_read()
        on_screen = anchor.geometry().top() - bar.value() if anchor else 0
        try:
            next(self._steps)
        except StopIteration:
            self._timer.stop()
        self._lay_out_now()
        if anchor:
            bar.setValue(anchor.geometry().top() - on_screen)

    def _section_being_read(self) -> QVBoxLayout | None:
        """The one in the middle of the screen. None at the top of the page, which stays in view."""
        top = self.verticalScrollBar().value()
        middle = top + self.viewport().height() // 2
        begun = [body for body in self._bodies.values() if 0 < body.geometry().top() <= middle]
        return begun[-1] if top and begun else None

    def _lay_out_now(self) -> None:
        """Qt would take several turns of the event loop, and the page would be seen to shrink and grow."""
        for _ in range(_NESTED_LAYOUTS):
            QApplication.sendPostedEvents(None, QEvent.Type.LayoutRequest)

    def _add_sections(
        self, page: QVBoxLayout, sections: list[Section], details: list[Section]
    ) -> Iterator[None]:
        """Yields after each block. The details get only a button that adds them."""
        for section in sections:
            if page.count():  # The first section has no heading.
                page.addSpacing(12)
                _add_shown(page, label(section.title, "heading"))
            body = self._bodies[section.title] = column()
            page.addLayout(body)
            yield from _add_blocks(body, section.blocks, {})
        if details:
            self._add_details_button(page, details)

    def _add_details_button(self, page: QVBoxLayout, details: list[Section]) -> None:
        def unfold() -> None:
            details_button.hide()
            self._build(self._add_sections(page, details, []))

        titles = ", ".join(section.title.lower() for section in details)
        details_button = button(f"Show details: {titles}", unfold)
        page.addLayout(row(details_button, None))
