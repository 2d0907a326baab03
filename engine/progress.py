"""Named steps, cancelling, and the one way that work is spread over cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import closing, contextmanager
from pathlib import Path
from typing import TypeVar

from .errors import Cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")
Listener = Callable[[str, float], None]

_MAX_CORES = 8
_SECONDS_BETWEEN_CANCEL_CHECKS = 0.05


def _usable_cores() -> int:
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


CORES = min(_MAX_CORES, _usable_cores())
_thread = threading.local()


class Progress:
    """Handed to every long function. Each call is also a point at which the job can stop."""

    def __init__(
        self,
        listener: Listener | None = None,
        stop: threading.Event | None = None,
        give_way: Callable[[], None] | None = None,
    ) -> None:
        """`give_way` is called at each check, and may hold the job up for a moment."""
        self._give_way = give_way
        self._listener = listener
        self._stop = stop or threading.Event()
        self._step = ""
        self.saved: list[Path] = []
        """The files that the job has put in place, so that a later failure does not deny them."""

    def step(self, name: str) -> None:
        self._step = name
        self.advance(0.0)

    def advance(self, share_done: float) -> None:
        self.check()
        if self._listener:
            self._listener(self._step, share_done)

    @property
    def cancelled(self) -> bool:
        return self._stop.is_set()

    def check(self) -> None:
        if self._give_way:
            self._give_way()
        if self.cancelled:
            raise Cancelled

    def cancel(self) -> None:
        self._stop.set()

    def wait_for(self, future: Future[Result]) -> Result:
        """Waits for another thread or process, and meanwhile can be cancelled."""
        while not wait([future], _SECONDS_BETWEEN_CANCEL_CHECKS).done:
            self.check()
        return future.result()

    def quiet(self) -> "Progress":
        """For work inside a step: it stops with the job, but reports nothing."""
        return Progress(stop=self._stop, give_way=self._give_way)


@contextmanager
def in_background(work: Callable[[Progress], Result]) -> Iterator[Future[Result]]:
    """Runs `work` beside the block, and stops it when the block is left, as it is when the job is cancelled."""
    own_progress = Progress()

    def run_in_background() -> Result:
        # On two cores, a pool of its own would only queue for Python's lock.
        _thread.is_worker = CORES <= 2
        return work(own_progress)

    with ThreadPoolExecutor(1, thread_name_prefix="evensheet") as executor:
        try:
            yield executor.submit(run_in_background)
        finally:
            own_progress.cancel()


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress
) -> Iterator[Result]:
    """Yields `work(item)` in order, using every core and holding only a few results at a time."""
    if not len(items):
        return
    progress.advance(0.0)
    if len(items) == 1:
        yield work(items[0])
        return
    with closing(streamed_in_parallel(work, items, progress)) as results:
        for done, result in enumerate(results, 1):
            yield result
            if done < len(items):
                progress.advance(done / len(items))


def streamed_in_parallel(
    work: Callable[[Item], Result], items: Iterable[Item], progress: Progress
) -> Generator[Result, None, None]:
    """The same for items that are read as they are needed. Their reader reports the progress."""
    # A call from inside another runs in turn, since the outer one already uses every core.
    if CORES < 2 or getattr(_thread, "is_worker", False):
        yield from map(work, items)
        return

    def run_in_worker(item: Item) -> Result:
        _thread.is_worker = True
        progress.check()
        return work(item)

    executor = ThreadPoolExecutor(CORES, thread_name_prefix="evensheet")
    pending: deque[Future[Result]] = deque()
    try:
        for item in items:
            pending.append(executor.submit(run_in_worker, item))
            if len(pending) == 2 * CORES:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        executor.shutdown(cancel_futures=True)
