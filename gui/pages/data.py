"""The open file: its rows, its columns, its class balance and our advice."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QTabWidget, QWidget

from engine import words
from engine.export.browsing import Browsable, RealRows
from engine.files.delimited import SEPARATORS
from engine.report.charts import class_balance
from engine.sampling.advice import advise
from engine.table.roles import ColumnRole
from engine.table.table import Table
from gui.chart_view import ChartView
from gui.draft import Draft
from gui.pages.columns import ColumnList, TargetPicker
from gui.plotting import natural_height
from gui.row_table import RowTable
from gui.widgets import bullets, button, clear, column, label, panel, row, scrolling


def what_was_read(table: Table) -> str:
    reading = table.source.reading
    parts = [f"{words.count(len(table))}, {words.count(len(table.columns), 'column')}"]
    if reading.sheet:
        parts.append(f"sheet {words.quoted(reading.sheet)}")
    parts.append(f"header in row {reading.header_row}" if reading.header_row else "no header")
    if reading.separator:
        parts += [f"{SEPARATORS.get(reading.separator, reading.separator)}-separated", str(reading.encoding)]
    return " · ".join(parts)


class DataPage(QWidget):
    def __init__(
        self,
        draft: Draft,
        rebalance: Callable[[], None],
        compare: Callable[[], None],
        reimport: Callable[[], None],
    ) -> None:
        super().__init__()
        self.draft, self.target = draft, TargetPicker(draft)
        self.chart, self.severity, self._advice = ChartView(), label(tone="strong"), column()
        self.rebalance_button = button("Rebalance…", rebalance, primary=True)
        self.compare_button = button("Find the best for me…", compare)
        self._balance = scrolling(panel(column(self.severity, self.chart, self._advice, None), "paper"))
        buttons = row(self.rebalance_button, self.compare_button, stretch=self.rebalance_button)
        side = panel(column(self.target, self._balance, buttons, margin=12, stretch=self._balance), "card")
        side.setFixedWidth(400)

        self.rows, self.summary, self._notes = (
            RowTable(draft.runner, "rows of the file"),
            label(tone="aside"),
            column(margin=12),
        )
        self._columns = column(margin=8)
        self.columns: ColumnList | None = None
        self.tabs = QTabWidget()
        self.tabs.addTab(panel(column(self.rows, margin=8)), "Rows")
        self.tabs.addTab(panel(self._columns), "Columns")
        self.tabs.addTab(scrolling(panel(column(self._notes, None), "paper")), "Notes")
        self.tabs.currentChanged.connect(self._fill_tab)
        main = column(
            self.tabs,
            row(self.summary, button("Import options…", reimport), stretch=self.summary),
            stretch=self.tabs,
        )
        self.setLayout(row(side, main, margin=10, stretch=main))
        self._uses: tuple[ColumnRole, ...] = ()
        draft.changed.connect(self.refresh)
        QTimer.singleShot(
            10, self, self.refresh
        )  # Building and filling the page at once would stall the window.

    def _fill_tab(self, place: int) -> None:
        if place == 1 and self.columns is None:
            self.columns = ColumnList(self.draft)
            self._columns.addWidget(self.columns)

    def refresh(self) -> None:
        state, dataset = self.draft.state, self.draft.dataset
        if state.column_roles is self._uses:
            return
        self._uses, table = state.column_roles, state.table
        rows = RealRows(np.arange(len(table)))
        self.rows.show_table(
            Browsable(
                rows,
                [column_role.column for column_role in state.column_roles],
                table.row_numbers,
                dataset.classes if dataset else None,
            )
        )
        self.summary.setText(what_was_read(table))
        notes = dataset.notes if dataset else (*table.doubts, *table.notes)
        clear(self._notes)
        self._notes.addLayout(bullets(notes[:200] or ["The file was read with nothing to remark on."]))
        self.tabs.setTabText(1, f"Columns ({len(state.column_roles):,})")
        self.tabs.setTabText(2, f"Notes ({len(notes):,})")
        clear(self._advice)
        self.chart.setVisible(dataset is not None)
        self.severity.clear()
        if dataset:
            advice, chart = advise(dataset), class_balance(dataset.classes)
            self.chart.show_chart(chart)
            self.chart.setFixedHeight(natural_height(chart) + 14)
            self.severity.setText(advice.severity)
            self._advice.addLayout(bullets(advice.reasons))
