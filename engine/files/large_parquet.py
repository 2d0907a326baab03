"""A Parquet file, a batch of rows at a time."""

import hashlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from functools import partial
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .. import disk, limits
from ..arrays import Ints
from ..errors import UserError
from ..progress import Progress
from ..recipe import Reading
from ..table.cells import Cells
from ..table.table import Source, Table
from .parquet import DAMAGED, FIRST_ROW, cells_from_arrow, understand_stored
from .streaming import Block, LargeFile

_BYTES_A_CELL = 8
_MIN_ROWS_A_BATCH = 200
_BUFFER_BYTES = 2**16
"""For each column. Without a buffer, Arrow holds a whole row group, which can be the whole file."""


@contextmanager
def _open(path: Path) -> Iterator[pq.ParquetFile]:
    with pa.OSFile(disk.input_descriptor(path)) as stream:
        try:
            file = pq.ParquetFile(stream, buffer_size=_BUFFER_BYTES, pre_buffer=False)
        except (pa.ArrowException, OSError):
            raise UserError(DAMAGED) from None
        yield file


def parquet_size(path: Path) -> tuple[int, int]:
    """Its unpacked bytes and its cells."""
    with _open(path) as file:
        metadata = file.metadata
        groups = map(metadata.row_group, range(metadata.num_row_groups))
        return sum(group.total_byte_size for group in groups), metadata.num_rows * len(file.schema_arrow)


class LargeParquet(LargeFile):
    def __init__(self, path: Path, asked: Reading, progress: Progress) -> None:
        super().__init__(path)
        self._source = Source(path.name, path.resolve(), "", "parquet", asked, is_large=True)
        with _open(path) as file:
            schema, self._rows = file.schema_arrow, file.metadata.num_rows
        limits.check_size(0, len(schema))
        self.bytes_a_row = _BYTES_A_CELL * max(len(schema), 1)
        if not self._rows:
            raise UserError("It has no rows. Choose a file with data.")
        records, _ = next(self._batches(limits.HEAD_BYTES))
        self.bytes_a_row = max(self.bytes_a_row, records.nbytes / len(records))
        self.head = self.table_of(records, np.arange(len(records)) + FIRST_ROW, progress)

    def _batches(self, batch_bytes: int) -> Iterator[tuple[pa.Table, int]]:
        """Each with the number of its first row."""
        rows_a_batch = max(_MIN_ROWS_A_BATCH, int(batch_bytes / self.bytes_a_row))
        first_row = FIRST_ROW
        with _open(self.path) as file:
            try:
                for batch in file.iter_batches(rows_a_batch):
                    yield pa.Table.from_batches([batch]), first_row
                    first_row += len(batch)
            except (pa.ArrowException, OSError):
                raise UserError(
                    f"It is damaged in row {first_row:,} or soon after it. Get a fresh copy."
                ) from None

    def _read(self, columns: Sequence[int], progress: Progress) -> Iterator[Callable[[], Block]]:
        digest, size = hashlib.sha256(), self.path.stat().st_size
        with disk.open_input(self.path) as stream:
            for records, first_row in self._batches(limits.BLOCK_BYTES):
                share_done = (first_row - FIRST_ROW + len(records)) / self._rows
                # The hash keeps step with the rows, so that the disk delivers each byte once.
                digest.update(stream.read(max(0, int(share_done * size) - stream.tell())))
                progress.advance(share_done)
                yield partial(self._block, records, first_row, columns)
            digest.update(stream.read())
        self.sha256 = digest.hexdigest()

    def _block(self, records: pa.Table, first_row: int, columns: Sequence[int]) -> Block:
        decoded = {index: _cells(records.field(index).name, records[index]) for index in columns}
        return Block(self.head, records, np.arange(first_row, first_row + len(records)), decoded)

    def table_of(self, records: pa.Table, row_numbers: Ints, progress: Progress) -> Table:
        return understand_stored(records, row_numbers, replace(self._source, sha256=self.sha256), progress)


def _cells(name: str, column: pa.ChunkedArray) -> Cells:
    """Words, whole numbers and flags, as targets are, tend to have few values. Each is then spelled once."""
    kinds = (pa.types.is_string, pa.types.is_large_string, pa.types.is_integer, pa.types.is_boolean)
    if not any(is_kind(column.type) for is_kind in kinds):
        return cells_from_arrow(name, column)
    encoded = pc.dictionary_encode(column.combine_chunks(), null_encoding="encode")
    levels = cells_from_arrow(name, pa.chunked_array([encoded.dictionary]))
    return replace(levels, codes=levels.codes[encoded.indices.to_numpy()])
