"""Fills in a report after its verdict, in a lane of its own, so that the window stays usable."""

from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import replace

from PySide6.QtCore import QObject

from engine import jobs
from engine.evaluation.evaluate import NoScores
from engine.export.rows import ExportRows
from engine.progress import Progress
from engine.runs import Run
from gui.pages.results import Result, ResultsPage
from gui.tasks import TaskRunner

_FAILED = NoScores(
    "The usual models could not be trained, so what this file does in another tool is unknown."
)


class FillInJob(QObject):
    """Starts by itself whenever the report on screen lacks a part, and no main job is running.

    A result's rows stand for it here, since a new threshold replaces the result itself.
    """

    def __init__(self, page: ResultsPage, runner: TaskRunner) -> None:
        super().__init__(page)
        self._page = page
        self._runner = runner
        self._working_on: ExportRows | None = None
        self._ended: Future[bool] = Future()
        """Whether the part in hand was worked out."""
        self._fullest: dict[ExportRows, Run] = {}
        """Its parts are not worked out again for a result whose threshold was changed meanwhile."""
        page.selected.connect(self._start_if_idle)
        runner.busy_changed.connect(self._start_if_idle)

    def postpone(self) -> None:
        """Leaves the cores to a main job that has just started."""
        self._runner.cancel(self)

    def when_complete(self, result: Result, then: Callable[[Result], None]) -> None:
        """Any wait has the progress bar, and can be cancelled."""
        if not result.run.awaits_more:
            then(result)
            return
        self._start(result)
        ended = self._ended

        def wait(progress: Progress) -> bool:
            progress.step("Finishing the report first")
            return progress.wait_for(ended)

        def done(worked_out: bool) -> None:
            if worked_out:
                self.when_complete(result, then)

        self._runner.start(wait, done)

    def _start_if_idle(self) -> None:
        if not self._runner.busy and self._page.results and self._page.current.run.awaits_more:
            self._start(self._page.current)

    def _start(self, result: Result) -> None:
        run, rows = result.run, result.export_rows
        if self._working_on is rows:
            return
        earlier = self._fullest.get(rows)
        ended: Future[bool] = Future()

        def work(progress: Progress) -> Result:
            return Result.of(jobs.fill_in(run, progress, earlier), rows)

        def end(worked_out: bool = False) -> None:
            # A job for other rows may have taken this one's lane already.
            if self._ended is ended:
                self._working_on = None
            ended.set_result(worked_out)

        def done(filled: Result) -> None:
            self._fullest[rows] = filled.run
            self._page.fill_in(run, filled)
            end(worked_out=True)

        def failed(error: BaseException) -> None:
            if run.awaits_details or (earlier and earlier.usual_models):
                self._page.withdraw_scores(rows)
            else:
                self._fullest[rows] = replace(run, usual_models=_FAILED)
            self._runner.failed.emit(error)

        self._working_on = rows
        self._ended = ended
        self._runner.start(work, done, lane=self, failed=failed, stopped=end)
