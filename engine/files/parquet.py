"""Parquet, in and out."""

from collections.abc import Callable
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .. import limits, words
from ..errors import UserError
from ..progress import Progress, in_parallel
from ..table.cells import Cells, Tag, Texts, join, number_texts, to_mask
from .sheet import OutputColumn, Sheet

_TAGS: list[tuple[Callable[[pa.DataType], bool], Tag]] = [
    (pa.types.is_boolean, Tag.BOOLEAN),
    (pa.types.is_integer, Tag.NUMBER),
    (pa.types.is_floating, Tag.NUMBER),
    (pa.types.is_decimal, Tag.NUMBER),
    (pa.types.is_date, Tag.DATE),
    (lambda stored: pa.types.is_timestamp(stored) and stored.tz is None, Tag.DATE),
    (pa.types.is_time, Tag.TIME),
]
_TYPES_TO_TRY = {
    Tag.NUMBER: [pa.int64(), pa.float64()],
    Tag.TIME: [pa.time64("us")],
    Tag.BOOLEAN: [pa.bool_()],
    Tag.DATE: [pa.date32(), pa.timestamp("us")],
}
"""For a column that did not come from Parquet. The first type that holds every cell is used."""
_ROWS_A_BATCH = 250_000


def read_parquet(data: bytes, progress: Progress) -> tuple[list[str], list[Cells], list[object]]:
    """The names, cells and stored types of the columns."""
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        limits.check_size(file.metadata.num_rows, len(file.schema_arrow))
        table = file.read()
    except (pa.ArrowException, OSError):
        raise UserError("It is a damaged or cut-short Parquet file. Get a fresh copy.") from None

    def read_column(index: int) -> Cells:
        return typed_cells(table.field(index).name, table[index])

    cells = list(in_parallel(read_column, range(table.num_columns), progress))
    return table.column_names, cells, list(table.schema.types)


def typed_cells(name: str, column: pa.ChunkedArray) -> Cells:
    """A typed Arrow column as cells. Nulls and NaN become empty ones."""
    column = column.combine_chunks()
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    tag = next((tag for fits, tag in _TAGS if fits(column.type)), Tag.TEXT)
    try:
        texts = pc.cast(column, pa.string())
    except pa.ArrowException:
        raise UserError(
            f"The column {words.quoted(name)} holds lists or raw bytes ({column.type}), not single values. "
            "Flatten or remove it."
        ) from None
    missing = to_mask(pc.is_null(column, nan_is_null=True))
    if pa.types.is_float64(column.type):
        texts = number_texts(column.to_numpy(zero_copy_only=False))
    elif tag == Tag.BOOLEAN:
        texts = pc.ascii_upper(texts)
    elif pa.types.is_timestamp(column.type) or tag == Tag.TIME:
        # Arrow writes fractions of a second even where they are zero.
        texts = pc.replace_substring_regex(texts, r"\.0+($|[-+Z])", r"\1")
    tags = np.where(missing, Tag.EMPTY, tag).astype(np.uint8)
    return Cells.of(pc.if_else(missing, "", texts), tags)


def write_parquet(stream: BinaryIO, sheet: Sheet, progress: Progress) -> None:
    rows = slice(0, sheet.rows)

    def build_column(field: OutputColumn) -> pa.Array:
        return _stored(field.cells(rows, True), field.stored_type)

    columns = list(in_parallel(build_column, sheet.fields, progress))
    table = pa.table(columns, names=[field.name for field in sheet.fields])
    with pq.ParquetWriter(stream, table.schema) as writer:
        for batch in table.to_batches(_ROWS_A_BATCH):
            progress.check()
            writer.write_batch(batch)


def _stored(cells: Cells, stored_type: object) -> pa.Array:
    """The cells in the one type that holds them all. Mixed types are stored as text, which loses none."""
    texts = pc.if_else(cells.tags == Tag.EMPTY, pa.scalar(None, pa.string()), cells.texts)
    for candidate in _candidate_types(cells, stored_type):
        try:
            return _cast(texts, candidate).take(cells.codes)
        except pa.ArrowException:
            continue
    return texts.take(cells.codes)


def _candidate_types(cells: Cells, stored_type: object) -> list[pa.DataType]:
    if stored_type:
        return [stored_type]
    tags_in_use = set(cells.tags[cells.counts() > 0].tolist()) - {Tag.EMPTY}
    if len(tags_in_use) != 1:
        return []
    return _TYPES_TO_TRY.get(tags_in_use.pop(), [])


def _cast(texts: Texts, arrow_type: pa.DataType) -> pa.Array:
    if pa.types.is_time(arrow_type):
        # Arrow reads a time only as part of a timestamp.
        moments = pc.cast(join("1970-01-01 ", texts), pa.timestamp("ns"))
        return pc.cast(moments, arrow_type)
    return pc.cast(texts, arrow_type)
