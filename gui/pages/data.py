"""The open file: its rows, its columns, its class balance and our advice."""

from collections.abc import Callable, Sequence

import numpy as np
from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QTabWidget, QWidget

from engine import words
from engine.export.browsing import Browsable, RealRows
from engine.files.delimited import SEPARATORS
from engine.report.charts import class_balance
from engine.sampling.advice import advise
from engine.table.dataset import Dataset
from engine.table.notices import Alternative, Notice, target_notice
from engine.table.roles import ColumnRole
from engine.table.table import Table
from engine.table.target import looks_like_an_outcome
from gui.chart_view import ChartView
from gui.draft import Draft
from gui.large_files import FirstRowsBanner, PassProgress
from gui.notices import NoticeList, suspects_notice, weak_guess_notice
from gui.pages.columns import ColumnList
from gui.pages.target import TargetPicker
from gui.plotting import natural_height
from gui.state import State, changes_the_table
from gui.steps.grid import PreparedRows
from gui.steps.panel import StepList, prepare_button
from gui.widgets import REPAINT_PAUSE_MS, bullets, button, clear, column, label, panel, row, scrolling

_ROWS_TAB, _COLUMNS_TAB, _NOTES_TAB = range(3)
_MAX_NOTES_SHOWN = 200


def what_was_read(table: Table) -> str:
    reading = table.source.reading
    rows = words.count(len(table))
    if table.is_head:
        rows = f"The first {rows}"
    elif table.sample:
        rows = f"A sample of {len(table):,} of {words.count(table.whole_rows)}"
    parts = [f"{rows}, {words.count(len(table.columns), 'column')}"]
    if reading.sheet:
        parts.append(f"sheet {words.quoted(reading.sheet)}")
    if reading.header_row is not None:
        parts.append(f"header in row {reading.header_row}" if reading.header_row else "no header")
    if reading.separator:
        separator_name = SEPARATORS.get(reading.separator, reading.separator)
        parts += [f"{separator_name}-separated", str(reading.encoding)]
    return " · ".join(parts)


def _notices(state: State) -> Sequence[Notice]:
    """A doubtful target matters most. Then a suspect column in use, unless the user has just asked for it."""
    if state.dataset is None:
        return state.table.notices
    suspects = [each.name for each in state.dataset.suspects if each.name not in state.recipe.roles]
    notices = [suspects_notice(suspects)] if suspects else []
    target = state.dataset.target.name
    is_made = target in state.table.preparation.made_from
    notices += state.dataset.notices
    if not state.is_target_a_guess or is_made or looks_like_an_outcome(target, state.column_roles):
        return notices
    # It takes the place of the question about a close call, and its buttons.
    close_call = target_notice(target, state.dataset.runners_up)
    others = [notice for notice in notices if notice.text != close_call.text]
    return [weak_guess_notice(target, close_call.alternatives), *others]


class DataPage(QWidget):
    def __init__(
        self,
        draft: Draft,
        rebalance: Callable[[], None],
        compare: Callable[[], None],
        reimport: Callable[[], None],
    ) -> None:
        super().__init__()
        self.draft = draft
        self._shown_roles: tuple[ColumnRole, ...] = ()
        self.columns: ColumnList | None = None
        """Built when its tab is first opened."""

        side = self._build_side(rebalance, compare)
        self.steps = StepList(draft)
        self.prepare_button = prepare_button(self, draft)
        self.tabs = self._build_tabs()
        self.summary = label(tone="aside")
        footer = row(self.summary, button("Import options…", reimport), stretch=self.summary)
        self.notices = NoticeList(self._choose)
        self.first_rows = FirstRowsBanner(draft)
        main = column(
            self.first_rows, self.notices, self.tabs, footer, PassProgress(draft), stretch=self.tabs
        )
        self.setLayout(row(side, main, margin=10, stretch=main))

        self.first_rows.refresh()
        draft.changed.connect(self.refresh)
        # Building and filling the page at once would stall the window.
        QTimer.singleShot(REPAINT_PAUSE_MS, self, self.refresh)

    def _build_side(self, rebalance: Callable[[], None], compare: Callable[[], None]) -> QWidget:
        self.target = TargetPicker(self.draft)
        self.severity = label(tone="strong")
        self.chart = ChartView()
        self.names_button = button("Name the classes…", self.target.classes_button.click)
        self.names_button.setToolTip("Say what reports call each class, such as Fraud for 1")
        self._advice = column()
        self.rebalance_button = button("Rebalance…", rebalance, primary=True)
        self.compare_button = button("Find the best for me…", compare)
        balance = scrolling(
            panel(
                column(self.severity, self.chart, row(self.names_button, None), self._advice, None), "paper"
            )
        )
        buttons = row(self.rebalance_button, self.compare_button, stretch=self.rebalance_button)
        side = panel(column(self.target, balance, buttons, margin=12, stretch=balance), "card")
        side.setFixedWidth(400)
        return side

    def _build_tabs(self) -> QTabWidget:
        self.rows = PreparedRows(self.draft, self.steps)
        self._columns = column(margin=8)
        self._notes = column(margin=12)
        tabs = QTabWidget()
        tabs.insertTab(_ROWS_TAB, panel(row(self.rows, self.steps, margin=8, stretch=self.rows)), "Rows")
        tabs.insertTab(_COLUMNS_TAB, panel(self._columns), "Columns")
        tabs.insertTab(_NOTES_TAB, scrolling(panel(column(self._notes, None), "paper")), "Notes")
        tabs.setCornerWidget(self.prepare_button)
        tabs.currentChanged.connect(self._fill_tab)
        return tabs

    def _choose(self, alternative: Alternative) -> None:
        recipe = alternative.edit(self.draft.recipe)
        if changes_the_table(self.draft.recipe, recipe):
            self.tabs.setCurrentIndex(_ROWS_TAB)
            self.steps.adopt(recipe)
        else:
            self.draft.adopt(recipe)

    def _fill_tab(self, tab: int) -> None:
        if tab == _COLUMNS_TAB and self.columns is None:
            self.columns = ColumnList(self.draft)
            self._columns.addWidget(self.columns)

    def refresh(self) -> None:
        state = self.draft.state
        if state.column_roles is self._shown_roles:
            return
        self._shown_roles = state.column_roles
        table, dataset = state.table, state.dataset

        all_rows = RealRows(np.arange(len(table)))
        columns = [column_role.column for column_role in state.column_roles]
        classes = dataset.classes if dataset else None
        self.rows.update_table(Browsable(all_rows, columns, table, classes))
        self.rows.mark_filters()
        self.steps.refresh()
        self.summary.setText(what_was_read(table))
        self.tabs.setTabText(_COLUMNS_TAB, f"Columns ({len(columns):,})")
        self._show_notes(dataset.notes if dataset else (*table.doubts, *table.notes))
        self.notices.show_notices(_notices(state))
        self._show_balance(dataset)

    def _show_notes(self, notes: Sequence[str]) -> None:
        self.tabs.setTabText(_NOTES_TAB, f"Notes ({len(notes):,})")
        shown = notes[:_MAX_NOTES_SHOWN] or ["The file was read with nothing to remark on."]
        clear(self._notes)
        self._notes.addLayout(bullets(shown))

    def _show_balance(self, dataset: Dataset | None) -> None:
        clear(self._advice)
        self.chart.setVisible(dataset is not None)
        self.names_button.setVisible(dataset is not None)
        self.severity.clear()
        if self.draft.state.table.is_head:
            self._advice.addWidget(
                label("The classes appear here once the whole file has been read.", "aside")
            )
        if dataset is None:
            return
        chart = class_balance(dataset.classes)
        self.chart.show_chart(chart)
        self.chart.setFixedHeight(natural_height(chart) + 14)
        advice = advise(dataset)
        self.severity.setText(advice.severity)
        self._advice.addLayout(bullets(advice.reasons))
