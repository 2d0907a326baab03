"""A file that is read a block at a time, whatever its format."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TypeVar

import pyarrow as pa

from ..arrays import Ints
from ..errors import UserError
from ..progress import Progress, streamed_in_parallel
from ..table.cells import Cells
from ..table.column import Column
from ..table.table import Table
from .opening import naming_failure

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Block:
    """Successive rows of the table, with no title, total or empty line among them."""

    head: Table
    records: pa.Table
    """The rows as the file stores them, for `LargeFile.table_of`."""
    row_numbers: Ints
    decoded: dict[int, Cells]
    """The columns that were asked for, by their index in the head."""

    def cells(self, indices: Sequence[int]) -> list[Cells]:
        return [self.decoded[index] for index in indices]

    def table(self, like: Table | None = None) -> Table:
        """The decoded columns, with the kinds, decimal mark and day order of `like`, or else of the head."""
        return table_like(self.head if like is None else like, self.decoded, self.row_numbers)


def table_like(like: Table, cells_by_index: dict[int, Cells], row_numbers: Ints) -> Table:
    """Other cells for some of a table's columns, read as those are."""

    def read(column: Column, cells: Cells) -> Column:
        if not column.filled:
            return like.read_cells(column, cells)
        return replace(like.read_cells(column, cells, column.kind), code=column.code)

    columns = tuple(read(like.columns[index], cells) for index, cells in cells_by_index.items())
    return Table(like.source, columns, row_numbers)


class LargeFile(ABC):
    head: Table
    """The first rows."""
    bytes_a_row: float
    sha256 = ""
    """Known once the file has been read to its end."""

    def __init__(self, path: Path) -> None:
        self.path = path

    def map(
        self, work: Callable[[Block], Result], progress: Progress, columns: Sequence[int] | None = None
    ) -> Iterator[Result]:
        """Yields `work(block)` through the whole file, in order. Only `columns` are decoded, if given."""
        indices = range(len(self.head.columns)) if columns is None else columns

        def decode_and_work(decode: Callable[[], Block]) -> list[Result]:
            with naming_failure(self.path.name):
                block = decode()
            return [work(block)] if len(block.row_numbers) else []

        for results in streamed_in_parallel(
            decode_and_work, self._read_unchanged(indices, progress), progress
        ):
            yield from results

    def _read_unchanged(self, columns: Sequence[int], progress: Progress) -> Iterator[Callable[[], Block]]:
        with naming_failure(self.path.name):
            before = self.path.stat()
            yield from self._read(columns, progress)
            after = self.path.stat()
            if (before.st_size, before.st_mtime_ns) != (after.st_size, after.st_mtime_ns):
                raise UserError("It changed while it was being read. Open it again once it is complete.")

    @abstractmethod
    def _read(self, columns: Sequence[int], progress: Progress) -> Iterator[Callable[[], Block]]:
        """Reads in order, and leaves the decoding of each block to a function that any thread may call."""

    @abstractmethod
    def table_of(self, records: pa.Table, row_numbers: Ints, progress: Progress) -> Table:
        """Records from any blocks, understood afresh like the rows of a small file."""
