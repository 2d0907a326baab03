"""Fills in the report's "In another tool", in a lane of its own, so that the window stays usable."""

import threading
from collections.abc import Callable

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
_SECONDS_BETWEEN_CANCEL_CHECKS = 0.05


class UsualModelsJob(QObject):
    """Starts by itself whenever the result on screen awaits the usual models, and no main job is running."""

    def __init__(self, page: ResultsPage, runner: TaskRunner) -> None:
        super().__init__(page)
        self._page = page
        self._runner = runner
        self._working_on: ExportRows | None = None
        """The rows stand for their result, which a new threshold replaces."""
        self._ended = threading.Event()
        page.selected.connect(self._start_if_idle)
        runner.busy_changed.connect(self._start_if_idle)

    def postpone(self) -> None:
        """Leaves the cores to a main job that has just started."""
        self._runner.cancel(self)

    def when_complete(self, then: Callable[[Result], None]) -> None:
        """Calls `then` with the result on screen. Any wait has the progress bar, and can be cancelled."""
        result = self._page.current
        if not result.run.awaits_usual_models:
            then(result)
            return
        self._start()
        ended = self._ended

        def wait(progress: Progress) -> None:
            progress.step("Finishing the report first")
            while not ended.wait(_SECONDS_BETWEEN_CANCEL_CHECKS):
                progress.check()

        def done(_: None) -> None:
            if not result.run.awaits_usual_models:
                then(result)

        self._runner.start(wait, done)

    def _start_if_idle(self) -> None:
        if not self._runner.busy and self._page.results and self._page.current.run.awaits_usual_models:
            self._start()

    def _start(self) -> None:
        run, export_rows = self._page.current.run, self._page.current.export_rows
        if self._working_on is export_rows:
            return
        ended = threading.Event()

        def end() -> None:
            # A job for other rows may have taken this one's lane already.
            if self._ended is ended:
                self._working_on = None
            ended.set()

        def done(tried: Run) -> None:
            self._page.add_usual_models(export_rows, tried.usual_models or _FAILED)
            end()

        def failed(error: BaseException) -> None:
            self._page.add_usual_models(export_rows, _FAILED)
            self._runner.failed.emit(error)

        self._working_on = export_rows
        self._ended = ended
        self._runner.start(
            lambda progress: jobs.try_usual_models(run, progress), done, lane=self, failed=failed, stopped=end
        )
