"""Named steps, cancelling, and the one way that work is spread over cores."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from .errors import Cancelled

Item = TypeVar("Item")
Result = TypeVar("Result")
Listener = Callable[[str, float], None]

CORES = min(8, len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)
_thread = threading.local()


class Progress:
    """Handed to every long function. Each call is also a point at which the job can stop."""

    def __init__(self, listener: Listener | None = None, stop: threading.Event | None = None) -> None:
        self._listener = listener
        self._stop = stop or threading.Event()
        self._step = ""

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
        if self.cancelled:
            raise Cancelled

    def cancel(self) -> None:
        self._stop.set()

    def quiet(self) -> "Progress":
        """For work inside a step: it stops with the job, but reports nothing."""
        return Progress(stop=self._stop)


def in_parallel(
    work: Callable[[Item], Result], items: Sequence[Item], progress: Progress
) -> Iterator[Result]:
    """Yields `work(item)` in order, using every core and holding only a few results at a time."""
    if len(items) < 2 or CORES < 2 or getattr(_thread, "pooled", False):
        for done, item in enumerate(items):
            progress.advance(done / len(items))
            yield work(item)
        return

    def guarded(item: Item) -> Result:
        _thread.pooled = True
        progress.check()
        return work(item)

    pool = ThreadPoolExecutor(CORES, thread_name_prefix="evensheet")
    pending: deque[Future[Result]] = deque()
    try:
        for done in range(len(items)):
            ahead = items[done + len(pending) : done + 2 * CORES]
            pending.extend(pool.submit(guarded, item) for item in ahead)
            progress.advance(done / len(items))
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
