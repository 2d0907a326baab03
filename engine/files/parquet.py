"""Parquet, in and out."""

from collections.abc import Callable
from typing import Any, BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .. import limits, words
from ..errors import UserError
from ..progress import Progress, in_parallel
from ..table.cells import Cells, Tag, flags, join, number_texts
from .sheet import Sheet

_TAGS: list[tuple[Callable[[Any], bool], Tag]] = [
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


def read_parquet(data: bytes, progress: Progress) -> tuple[list[str], list[Cells], list[object]]:
    """The names, cells and stored types of the columns."""
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        limits.check_size(file.metadata.num_rows, len(file.schema_arrow))
        table = file.read()
    except (pa.ArrowException, OSError):
        raise UserError("It is a damaged or cut-short Parquet file. Get a fresh copy.") from None
    cells = in_parallel(
        lambda place: _cells(table.field(place).name, table[place]), range(table.num_columns), progress
    )
    return table.column_names, list(cells), list(table.schema.types)


def _cells(name: str, column: Any) -> Cells:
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
    missing = flags(pc.is_null(column, nan_is_null=True))
    if pa.types.is_float64(column.type):
        texts = number_texts(column.to_numpy(zero_copy_only=False))
    elif tag == Tag.BOOLEAN:
        texts = pc.ascii_upper(texts)
    elif pa.types.is_timestamp(column.type) or tag == Tag.TIME:
        texts = pc.replace_substring_regex(texts, r"\.0+($|[-+Z])", r"\1")
    return Cells.of(pc.if_else(missing, "", texts), np.where(missing, Tag.EMPTY, tag).astype(np.uint8))


def write_parquet(stream: BinaryIO, sheet: Sheet, progress: Progress) -> None:
    rows = slice(0, sheet.rows)

    def column(place: int) -> Any:
        field = sheet.fields[place]
        return _stored(field.cells(rows, True), field.stored_type)

    columns = list(in_parallel(column, range(len(sheet.fields)), progress))
    table = pa.table(columns, names=[field.name for field in sheet.fields])
    with pq.ParquetWriter(stream, table.schema) as writer:
        for batch in table.to_batches(250_000):
            progress.check()
            writer.write_batch(batch)


def _stored(cells: Cells, stored_type: object) -> Any:
    """The one type that holds every cell. A column that mixes types is stored as text, losing none."""
    texts = pc.if_else(cells.tags == Tag.EMPTY, pa.scalar(None, pa.string()), cells.texts)
    tags = set(cells.tags[cells.counts() > 0].tolist()) - {Tag.EMPTY}
    candidates = [stored_type] if stored_type else _TYPES_TO_TRY.get(tags.pop(), []) if len(tags) == 1 else []
    for candidate in candidates:
        try:
            if pa.types.is_time(candidate):  # Arrow reads a time only as part of a timestamp.
                return pc.cast(pc.cast(join("1970-01-01 ", texts), pa.timestamp("ns")), candidate).take(
                    cells.codes
                )
            return pc.cast(texts, candidate).take(cells.codes)
        except pa.ArrowException:
            continue
    return texts.take(cells.codes)
