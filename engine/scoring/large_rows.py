"""The rows to score, when they are in a file too large to hold."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Literal

from ..files.streaming import LargeFile
from ..progress import Progress
from ..steps import Condition
from ..table.schema import NewRows
from ..table.table import Table

WhichRows = Literal["all", "no outcome"] | Condition

_MOST_ROWS_HELD = 100_000
_MOST_CELLS_HELD = 2_000_000
_FEWEST_ROWS_HELD = 1_000


def rows_held(table: Table) -> int:
    """How many rows of a large file with these columns are kept to look at: its sample, or its list."""
    return min(_MOST_ROWS_HELD, max(_FEWEST_ROWS_HELD, _MOST_CELLS_HELD // len(table.columns)))


@dataclass(frozen=True, eq=False, kw_only=True)
class LargeRows(NewRows):
    """`table` and `rows` hold only some of them: a sample before scoring, and the highest after it."""

    file: LargeFile
    as_read: Table
    """Its source and its columns, before the steps, say how every block is read."""
    prepare: Callable[[Table, Progress], NewRows | None]
    """Puts any of the file's rows in the training file's terms. None if the steps leave none of them."""
    rows_after_steps: int
    removed_by_step: Mapping[str, int]
    """How many of the whole file's rows, under each step's sentence."""
    picks: tuple[WhichRows, ...] = ()

    @property
    def n_rows(self) -> int:
        """Before `picks`."""
        return self.rows_after_steps
