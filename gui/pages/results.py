"""The runs on the open file: each one's report, rows and threshold."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from PySide6.QtCore import QTimer, Signal
from PySide6.QtWidgets import QTabWidget, QWidget

from engine import jobs
from engine.arrays import subsample
from engine.export.browsing import Browsable
from engine.export.rows import MADE, ExportRows
from engine.export.sheets import data_columns
from engine.report.blocks import Report
from engine.report.run_description import reconciliation, run_title
from engine.report.tables import runs_side_by_side
from engine.runs import Run
from gui.pages.rows import BalancedRows, HeldOutRows, NewRows
from gui.pages.threshold import ThresholdActions, threshold_page
from gui.report_view import ReportView, TextTableView
from gui.tasks import TaskRunner, priority
from gui.widgets import REPAINT_PAUSE_MS, Banner, Choice, button, clear, column, label, panel, row

REPORT, ROWS, TEST, NEW, THRESHOLD, RUNS = range(6)
_TABS = ("Report", "Balanced rows", "Test rows", "Real against new", "Threshold", "All runs")
_ROW_TABS = (ROWS, TEST)
"""The tabs that stay open when new scores arrive."""
_MADE_ROWS_SPELLED = 100
_COLUMNS_SPELLED = 100  # A wider table is short, and quick to sort.


@dataclass(eq=False)
class Result:
    """A run as the window keeps it. Its parts are made on the worker thread."""

    run: Run
    export_rows: ExportRows
    report: Report | None
    exported: bool = False

    @staticmethod
    def of(run: Run, export_rows: ExportRows | None = None) -> "Result":
        run.after  # noqa: B018  # Counted here, rather than on the main thread.
        if export_rows is None:
            export_rows = ExportRows.of(run)
            _spell_some_made_rows(run, export_rows)
        report = jobs.build_report(run) if run.evaluation else None
        return Result(run, export_rows, report)


def _spell_some_made_rows(run: Run, rows: ExportRows) -> None:
    """To write its first made value, a column sorts all its own. That must not wait for a repaint."""
    made = np.flatnonzero(rows.origins == MADE)
    for predictor in run.dataset.predictors[:_COLUMNS_SPELLED]:
        rows.cells(predictor, made[subsample(len(made), _MADE_ROWS_SPELLED)])


def _browsable(run: Run, rows: ExportRows) -> Browsable:
    return Browsable(rows, data_columns(run), run.dataset.table, run.dataset.classes)


class ResultsPage(QWidget):
    selected = Signal()

    def __init__(
        self,
        runner: TaskRunner,
        export: Callable[[], None],
        evaluate: Callable[[], None],
        threshold_actions: ThresholdActions,
    ) -> None:
        super().__init__()
        self.runner = runner
        self._evaluate = evaluate
        self._threshold_actions = threshold_actions
        self.results: list[Result] = []
        self.current_index = -1
        """The index of the result on screen."""
        self.pages: dict[int, QWidget] = {}
        """The content of each tab, built when the tab is first shown."""
        self._user_chose_tab = False

        self.choice = Choice("Run", self.select)
        self.choice.setSizeAdjustPolicy(Choice.SizeAdjustPolicy.AdjustToContents)
        self.summary = label(tone="aside")
        self.export_button = button("Export…", export, primary=True)
        self.status = Banner(closable=False)
        self.tabs = QTabWidget()
        self._tab_layouts = [column(margin=0 if tab == REPORT else 8) for tab in range(len(_TABS))]
        for title, layout in zip(_TABS, self._tab_layouts, strict=True):
            self.tabs.addTab(panel(layout), title)
        self.beside_export = row()
        header = row(self.choice, None, self.beside_export, self.export_button)
        self.setLayout(column(header, self.summary, self.status, self.tabs, margin=10, stretch=self.tabs))

        self.tabs.currentChanged.connect(self._fill_tab)
        self.tabs.tabBarClicked.connect(self._note_tab_click)
        runner.busy_changed.connect(self._show_status)

    @property
    def current(self) -> Result:
        return self.results[self.current_index]

    def add(self, result: Result) -> None:
        self.results.append(result)
        self._user_chose_tab = False
        self.select(len(self.results) - 1, REPORT if result.report else ROWS)

    def update_result(self, old: Result, new: Result) -> None:
        """The same rows with new scores. A user who is looking at the rows is left to it."""
        index = self.results.index(old)
        self.results[index] = new
        if index == self.current_index:
            tab = self.tabs.currentIndex()
            browsing = self._user_chose_tab and tab in _ROW_TABS
            same_names = old.run.dataset.classes.names == new.run.dataset.classes.names
            self.select(index, tab if browsing else REPORT, same_rows=same_names)

    def fill_in(self, run: Run, filled: Result) -> None:
        """The results that still have this run gain a part. A report on screen gains it where it stands."""
        is_on_screen = self.current.run is run
        for result in self.results:
            if result.run is run:
                result.run, result.report = filled.run, filled.report
        if not is_on_screen:
            return
        self._open_tab(self.tabs.currentIndex())
        view = self.pages.get(REPORT)
        if filled.report and isinstance(view, ReportView):
            sections = filled.report.sections
            if run.awaits_details:
                view.add_sections([section for section in sections if not section.is_opening])
            # Only now, since a page that shrank first would slide under a reader at its end.
            view.replace_sections([section for section in sections if section.is_opening])

    def withdraw_scores(self, export_rows: ExportRows) -> None:
        """The results with these rows have a report that cannot be finished, and can be evaluated again."""
        for result in self.results:
            if result.export_rows is export_rows:
                result.run, result.report = replace(result.run, evaluation=None, quality=None), None
        self.select(self.current_index)

    def _note_tab_click(self) -> None:
        self._user_chose_tab = True

    def select(self, index: int, tab: int | None = None, same_rows: bool = False) -> None:
        """Shows one of the results. With no `tab`, the present one stays open if it can."""
        priority.claim()
        self.current_index = index
        titles = [f"Run {number}: {run_title(result.run)}" for number, result in enumerate(self.results, 1)]
        self.choice.offer(dict(enumerate(titles)))
        self.choice.select(index)
        self.summary.setText(reconciliation(self.current.run))
        self._discard_pages(keep=(ROWS,) if same_rows else ())
        self._open_tab(self.tabs.currentIndex() if tab is None else tab)
        self._show_status()
        QTimer.singleShot(REPAINT_PAUSE_MS, self, lambda: self._fill_tab(self.tabs.currentIndex()))
        self.selected.emit()

    def _discard_pages(self, keep: tuple[int, ...]) -> None:
        for tab in list(self.pages):
            if tab not in keep:
                clear(self._tab_layouts[tab])
                del self.pages[tab]

    def _usable_tabs(self) -> dict[int, bool]:
        run = self.current.run
        rows_changed = len(run.resampled.made) > 0 or not run.resampled.kept_mask.all()
        return {
            REPORT: self.current.report is not None,
            ROWS: True,
            TEST: len(run.plan.split.test) > 0,
            NEW: bool(run.quality and rows_changed and run.dataset.predictors),
            THRESHOLD: run.scored is not None,
            RUNS: len(self.results) > 1,
        }

    def _open_tab(self, wanted: int) -> None:
        usable = self._usable_tabs()
        self.tabs.blockSignals(True)  # Or the tab would be filled at once.
        for tab, is_usable in usable.items():
            self.tabs.setTabEnabled(tab, is_usable)
        self.tabs.setCurrentIndex(wanted if usable[wanted] else ROWS)
        self.tabs.blockSignals(False)

    def _show_status(self) -> None:
        if not self.results or self.current.report:
            self.status.hide()
        elif self.runner.busy:
            self.status.tell("The rows are ready. Checking whether they help a model…")
        else:
            self.status.tell(
                "These rows have not been evaluated, so there is no report.",
                "warning",
                [("Evaluate", self._evaluate)],
            )

    def _fill_tab(self, tab: int) -> None:
        if tab not in self.pages and self.results:
            priority.claim()
            self.pages[tab] = self._build_page(tab, self.current)
            self._tab_layouts[tab].addWidget(self.pages[tab])

    def _build_page(self, tab: int, result: Result) -> QWidget:
        run = result.run
        if tab == REPORT and result.report:
            report = ReportView()
            report.show_sections(result.report.sections)
            return report
        if tab == TEST:
            return HeldOutRows(self.runner, run)
        if tab == NEW and run.quality:
            return NewRows(run, run.quality)
        if tab == THRESHOLD and run.scored:
            return threshold_page(run, run.scored, self.runner, self._threshold_actions)
        if tab == RUNS:
            return self._build_runs_page()
        return BalancedRows(self.runner, _browsable(run, result.export_rows), result.export_rows)

    def _build_runs_page(self) -> QWidget:
        grid = TextTableView("All runs", whole=False)
        grid.show_table(runs_side_by_side([result.run for result in self.results]))
        grid.activated.connect(lambda index: self.select(index.row(), REPORT))
        caution = (
            "Double-click a run to return to it. "
            "Picking among many runs by these test scores flatters the winner; "
            "“Find the best for me” picks fairly."
        )
        return panel(column(grid, label(caution, "aside")))
