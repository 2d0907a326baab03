"""Work that is done once for each column."""

from collections.abc import Callable, Sequence
from typing import TypeVar

from ..progress import Progress, in_parallel

Result = TypeVar("Result")

_FEWEST_ROWS_FOR_THREADS = 2_000
"""A shorter column's work is nearly all Python's, so threads would only wait for each other."""


def for_each_column(
    work: Callable[[int], Result], columns: Sequence[int], n_rows: int, progress: Progress
) -> list[Result]:
    if n_rows >= _FEWEST_ROWS_FOR_THREADS:
        return list(in_parallel(work, columns, progress))
    results = []
    for done, column in enumerate(columns):
        progress.advance(done / len(columns))
        results.append(work(column))
    return results
