"""Keeps a bounded number of a large file's rows as they stream by: the highest, or a fair sample."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..arrays import Floats, Ints
from ..files.streaming import Block, LargeFile, table_like
from ..progress import Progress
from ..table.cells import Cells
from ..table.table import Table


class Highest:
    """The `limit` rows with the highest keys. Of equal ones the earlier stay, so offer them in the file's order."""

    def __init__(self, limit: int) -> None:
        self._limit = limit
        self._keys: list[Floats] = []
        self._pieces: list[pa.Table] = []
        self._cut_off = -np.inf

    def offer(self, keys: Floats, take: Callable[[Ints], pa.Table], positions: Ints) -> None:
        """Offers a block's rows at `positions`, each with its key. `take` is asked for those that may stay."""
        may_stay = keys > self._cut_off
        keys, positions = keys[may_stay], positions[may_stay]
        if not len(positions):
            return
        self._keys.append(keys)
        self._pieces.append(take(positions))
        # Letting twice as many gather makes the sorting rare.
        if sum(map(len, self._keys)) >= 2 * self._limit:
            self._trim()

    def rows(self) -> pa.Table:
        """In the file's order. Some must have been offered."""
        self._trim()
        return self._pieces[0]

    def _trim(self) -> None:
        keys, rows = np.concatenate(self._keys), pa.concat_tables(self._pieces)
        if len(keys) > self._limit:
            kept = np.sort(np.argsort(-keys, kind="stable")[: self._limit])
            keys, rows = keys[kept], rows.take(kept)
            self._cut_off = keys.min()
        self._keys, self._pieces = [keys], [rows]


def random_keys(row_numbers: Ints) -> Floats:
    """The highest of these are a fair sample, and the same one every time."""
    return np.random.default_rng(int(row_numbers[0])).random(len(row_numbers))


def numbered_records(block: Block, rows: Ints) -> pa.Table:
    """Some of a block's rows as the file stores them, with their numbers in a last column."""
    return block.records.take(rows).append_column("row number", pa.array(block.row_numbers[rows]))


def table_of(file: LargeFile, records: pa.Table, progress: Progress, like: Table | None = None) -> Table:
    """From `numbered_records`. The columns are read as those of `like` are, or else understood afresh."""
    last = records.num_columns - 1
    table = file.table_of(records.remove_column(last), records[last].to_numpy(), progress)
    if like is None:
        return table
    return _read_like(like, dict(enumerate(column.cells for column in table.columns)), table.row_numbers)


def block_table(block: Block, like: Table) -> Table:
    return _read_like(like, block.decoded, block.row_numbers)


def _read_like(like: Table, cells: dict[int, Cells], row_numbers: Ints) -> Table:
    """It keeps the doubts of `like`, which decide whether a workbook stores a text as a value."""
    return replace(like, columns=table_like(like, cells, row_numbers).columns, row_numbers=row_numbers)
