"""The runs on the open file: each one's report, rows and threshold."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from PySide6.QtCore import QTimer
from PySide6.QtWidgets import QTabWidget, QWidget

from engine import jobs
from engine.export.browsing import Browsable, RealRows
from engine.export.rows import ExportRows
from engine.export.sheets import data_columns
from engine.recipe import Recipe
from engine.report.blocks import Report
from engine.report.tables import runs_side_by_side
from engine.report.verdict import reconciliation, run_title
from engine.runs import Run
from gui.pages.rows import BalancedRows, NewRows
from gui.pages.threshold import threshold_page
from gui.report_view import GridView, ReportView
from gui.row_table import RowTable
from gui.tasks import TaskRunner
from gui.widgets import Banner, Choice, button, clear, column, label, panel, row

REPORT, ROWS, TEST, NEW, THRESHOLD, RUNS = range(6)
_TABS = ("Report", "Balanced rows", "Test rows", "Real against new", "Threshold", "All runs")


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
        return Result(
            run, export_rows or ExportRows.of(run), jobs.build_report(run) if run.evaluation else None
        )


class ResultsPage(QWidget):
    def __init__(
        self,
        runner: TaskRunner,
        export: Callable[[], None],
        evaluate: Callable[[], None],
        retune: Callable[[Recipe], None],
    ) -> None:
        super().__init__()
        self.runner, self._evaluate, self._retune = runner, evaluate, retune
        self.results: list[Result] = []
        self.place = -1
        self.choice, self.summary = Choice("Run", self.select), label(tone="aside")
        self.choice.setMinimumContentsLength(30)
        self.export_button, self.status = button("Export…", export, primary=True), Banner(closable=False)
        self.tabs, self._slots = (
            QTabWidget(),
            [column(margin=0 if tab == REPORT else 8) for tab in range(len(_TABS))],
        )
        for title, slot in zip(_TABS, self._slots, strict=True):
            self.tabs.addTab(panel(slot), title)
        self.pages: dict[int, QWidget] = {}
        self._browsed = False
        self.tabs.currentChanged.connect(self._fill_tab)
        self.tabs.tabBarClicked.connect(lambda: setattr(self, "_browsed", True))
        self.setLayout(
            column(
                row(self.choice, self.summary, self.export_button, stretch=self.summary),
                self.status,
                self.tabs,
                margin=10,
                stretch=self.tabs,
            )
        )
        runner.busy_changed.connect(self._show_status)

    @property
    def current(self) -> Result:
        return self.results[self.place]

    def add(self, result: Result) -> None:
        self.results.append(result)
        self._browsed = False
        self.select(len(self.results) - 1, REPORT if result.report else ROWS)

    def update_result(self, old: Result, new: Result) -> None:
        """The same rows with new scores. A user who is looking at the rows is left to it."""
        place = self.results.index(old)
        self.results[place] = new
        if place == self.place:
            browsing = self._browsed and self.tabs.currentIndex() in (ROWS, TEST)
            self.select(place, self.tabs.currentIndex() if browsing else REPORT, same_rows=True)

    def select(self, place: int, tab: int | None = None, same_rows: bool = False) -> None:
        self.place, result = place, self.results[place]
        run = result.run
        self.choice.offer(
            {number: f"Run {number + 1}: {run_title(known.run)}" for number, known in enumerate(self.results)}
        )
        self.choice.select(place)
        self.summary.setText(reconciliation(run))
        for built in [built for built in self.pages if not (same_rows and built in (ROWS, TEST))]:
            clear(self._slots[built])
            del self.pages[built]
        changed = bool(len(run.resampled.made)) or not run.resampled.kept_mask.all()
        usable = (
            result.report,
            True,
            len(run.plan.split.test),
            run.quality and changed and run.dataset.predictors,
            run.scored,
            len(self.results) > 1,
        )
        tab = self.tabs.currentIndex() if tab is None else tab
        self.tabs.blockSignals(True)
        for number, enabled in enumerate(usable):
            self.tabs.setTabEnabled(number, bool(enabled))
        self.tabs.setCurrentIndex(tab if usable[tab] else ROWS)
        self.tabs.blockSignals(False)
        self._show_status()
        QTimer.singleShot(10, self, lambda: self._fill_tab(self.tabs.currentIndex()))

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
            self.pages[tab] = self._page(tab, self.current)
            self._slots[tab].addWidget(self.pages[tab])

    def _page(self, tab: int, result: Result) -> QWidget:
        run = result.run
        browsable = partial(
            Browsable,
            columns=data_columns(run),
            row_numbers=run.dataset.table.row_numbers,
            classes=run.dataset.classes,
        )
        if tab == REPORT and result.report:
            report = ReportView()
            report.show_sections(result.report.sections)
            return report
        if tab == TEST:
            table = RowTable(self.runner, "test rows")
            table.show_table(browsable(RealRows(run.plan.split.test)))
            return table
        if tab == NEW and run.quality:
            return NewRows(run, run.quality)
        if tab == THRESHOLD and run.scored:
            return threshold_page(run, run.scored, self.runner, self._retune)
        if tab == RUNS:
            grid = GridView("All runs", whole=False)
            grid.show_grid(runs_side_by_side([known.run for known in self.results]))
            grid.activated.connect(lambda index: self.select(index.row(), REPORT))
            caution = (
                "Double-click a run to return to it. Picking among many runs by these test scores flatters "
                "the winner; “Find the best for me” picks fairly."
            )
            return panel(column(grid, label(caution, "aside")))
        return BalancedRows(self.runner, browsable(result.export_rows), result.export_rows)
