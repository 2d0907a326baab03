"""The one way to run work off the main thread."""

import threading
import time
from collections.abc import Callable
from concurrent.futures import Future
from dataclasses import dataclass
from functools import partial
from typing import TypeVar

from PySide6.QtCore import QObject, Qt, Signal
from shiboken6 import isValid

from engine.errors import UserError
from engine.progress import Progress

Result = TypeVar("Result")
MAIN = "main"
"""The lane that has the progress bar. Other lanes are for previews, sorting and the like."""
_SECONDS_BETWEEN_REPORTS = 0.05  # Within one step, so that progress does not flood the main thread.

_SECONDS_OF_PRIORITY = 0.06  # Enough to build a chart or a page, and to paint it.


class _Priority:
    """Python's lock is shared evenly, so beside two busy workers the window would take three times as long."""

    _until = 0.0

    def claim(self) -> None:
        """From the main thread, before it builds something slow: every job waits at its next check."""
        self._until = time.monotonic() + _SECONDS_OF_PRIORITY

    def give_way(self) -> None:
        while (seconds_left := self._until - time.monotonic()) > 0:
            time.sleep(seconds_left)


priority = _Priority()


@dataclass(eq=False)
class _Task:
    progress: Progress
    stopped: Callable[[], None] | None


class TaskRunner(QObject):
    """Callbacks run on the main thread. A new task cancels its lane's old one, whose late result is dropped."""

    progressed = Signal(str, float)
    busy_changed = Signal()
    failed = Signal(object)
    _posted = Signal(object)

    def __init__(self, parent: QObject | None = None) -> None:
        super().__init__(parent)
        self._tasks: dict[object, _Task] = {}
        self._threads: list[threading.Thread] = []
        self._posted.connect(self._call, Qt.ConnectionType.QueuedConnection)

    def _call(self, callback: Callable[[], None]) -> None:
        callback()

    @property
    def busy(self) -> bool:
        return MAIN in self._tasks

    @property
    def idle(self) -> bool:
        return not self._tasks

    def start(
        self,
        work: Callable[[Progress], Result],
        done: Callable[[Result], None],
        lane: object = MAIN,
        failed: Callable[[BaseException], None] | None = None,
        refused: Callable[[str], object] | None = None,
        stopped: Callable[[], None] | None = None,
        progressed: Callable[[str, float], None] | None = None,
    ) -> None:
        """`stopped` is called when the task is cancelled or fails.

        `refused` shows a UserError's message in place. Any other error goes to `failed`, or else to the window.
        `progressed` is for a task that is not in the main lane, but shows its progress somewhere.
        """
        self.cancel(lane)
        report = self.progressed.emit if lane == MAIN else progressed
        last_step = ""
        last_time = 0.0

        def listen(step: str, share: float) -> None:
            nonlocal last_step, last_time
            if report and (step != last_step or time.monotonic() - last_time > _SECONDS_BETWEEN_REPORTS):
                last_step = step
                last_time = time.monotonic()
                self.post(task.progress, partial(report, step, share))

        def finish(outcome: Callable[[], None]) -> None:
            del self._tasks[lane]
            try:
                if isValid(lane):  # A widget that is its own lane may be gone by now.
                    outcome()
            finally:
                self.busy_changed.emit()

        def fail(error: BaseException) -> None:
            if stopped:
                stopped()
            if refused and isinstance(error, UserError):
                refused(str(error))
            elif failed:
                failed(error)
            else:
                self.failed.emit(error)

        def run() -> None:
            try:
                result = work(task.progress)
            except BaseException as error:
                # Not only an Exception: a panic in a native library is none. A cancelled task posts nothing.
                self.post(task.progress, partial(finish, partial(fail, error)))
            else:
                self.post(task.progress, partial(finish, partial(done, result)))

        task = _Task(Progress(listen, give_way=priority.give_way), stopped)
        self._tasks[lane] = task
        self._start_thread(run)
        if lane == MAIN:
            self.progressed.emit("Starting", 0.0)
        self.busy_changed.emit()

    def _start_thread(self, run: Callable[[], None]) -> None:
        self._threads = [thread for thread in self._threads if thread.is_alive()]
        thread = threading.Thread(target=run, name="evensheet-task")
        self._threads.append(thread)
        thread.start()

    def post(self, progress: Progress, callback: Callable[[], object]) -> None:
        """From a task: has the main thread run the callback, unless the task is over by then."""

        def call_if_running() -> None:
            if any(task.progress is progress for task in self._tasks.values()):
                callback()

        if not progress.cancelled:
            self._posted.emit(call_if_running)

    def on_main_thread(self, progress: Progress, work: Callable[[], Result]) -> Result:
        """From a task: waits for something that needs widgets, such as drawing a chart."""
        future: Future[Result] = Future()

        def call() -> None:
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

        self.post(progress, call)
        return progress.wait_for(future)

    def cancel(self, lane: object = MAIN) -> None:
        """Returns at once. The thread stops at its next check."""
        if task := self._tasks.pop(lane, None):
            task.progress.cancel()
            if task.stopped:
                task.stopped()
            self.busy_changed.emit()

    def cancel_all(self) -> None:
        """For when whatever awaited the results is going away, so no callback is run."""
        for task in self._tasks.values():
            task.progress.cancel()
        self._tasks.clear()

    def shut_down(self) -> None:
        """Waits for the threads, so that an export can clear up its unfinished files."""
        self.cancel_all()
        for thread in self._threads:
            thread.join()
