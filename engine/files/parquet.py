"""Parquet, and any other typed Arrow columns, to cells."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from .. import limits, words
from ..arrays import Ints
from ..errors import UserError
from ..progress import Progress, in_parallel
from ..table.cells import Cells, Tag, Texts, containing, join, number_texts, replace_where, to_mask
from ..table.table import Source, Table, understand
from .extraction import unique_names
from .sheet import StoredType
from .time_zones import zoned_texts

_TAGS: list[tuple[Callable[[pa.DataType], bool], Tag]] = [
    (pa.types.is_boolean, Tag.BOOLEAN),
    (pa.types.is_integer, Tag.NUMBER),
    (pa.types.is_floating, Tag.NUMBER),
    (pa.types.is_decimal, Tag.NUMBER),
    (pa.types.is_date, Tag.DATE),
    (lambda stored: pa.types.is_timestamp(stored) and stored.tz is None, Tag.DATE),
    (pa.types.is_time, Tag.TIME),
    (pa.types.is_duration, Tag.DURATION),
]
SECOND_DECIMALS = {"s": 0, "ms": 3, "us": 6, "ns": 9}
DAMAGED = "It is a damaged or cut-short Parquet file. Get a fresh copy."
FIRST_ROW = 2
"""As in a sheet, under a header in row 1."""


def read_parquet(data: bytes, source: Source, progress: Progress) -> Table:
    try:
        file = pq.ParquetFile(pa.BufferReader(data))
        limits.check_size(file.metadata.num_rows, len(file.schema_arrow))
        table = file.read()
    except (pa.ArrowException, OSError):
        raise UserError(DAMAGED) from None
    return understand_stored(table, np.arange(len(table)) + FIRST_ROW, source, progress)


def understand_stored(stored: pa.Table, row_numbers: Ints, source: Source, progress: Progress) -> Table:
    def read_column(index: int) -> Cells:
        return cells_from_arrow(stored.field(index).name, stored[index])

    cells = list(in_parallel(read_column, range(stored.num_columns), progress))
    source = replace(source, format="parquet", reading=replace(source.reading, sheet=None, header_row=1))
    table = understand(source, unique_names(stored.column_names), cells, row_numbers, progress)
    columns = tuple(
        replace(column, stored_type=stored_type)
        for column, stored_type in zip(table.columns, _stored_types(stored), strict=True)
    )
    return replace(table, columns=columns)


def _stored_types(table: pa.Table) -> Iterator[StoredType]:
    entries = {}
    with suppress(ValueError, KeyError, TypeError):
        entries = {entry["field_name"]: entry for entry in table.schema.pandas_metadata["columns"]}
    for field, column in zip(table.schema, table.columns, strict=True):
        categories = column.combine_chunks().dictionary if pa.types.is_dictionary(field.type) else None
        yield StoredType(field, categories, entries.get(field.name))


def cells_from_arrow(name: str, column: pa.ChunkedArray) -> Cells:
    """A typed Arrow column as cells. Nulls and NaN become empty ones."""
    column = column.combine_chunks()
    if pa.types.is_dictionary(column.type):
        column = column.dictionary_decode()
    tag = next((tag for fits, tag in _TAGS if fits(column.type)), Tag.TEXT)
    try:
        texts = _texts(column)
    except pa.ArrowException:
        raise UserError(
            f"The column {words.quoted(name)} holds lists or raw bytes ({column.type}), not single values. "
            "Flatten or remove it."
        ) from None
    missing = to_mask(pc.is_null(column, nan_is_null=True))
    if tag == Tag.BOOLEAN:
        texts = pc.ascii_upper(texts)
    elif pa.types.is_timestamp(column.type) or tag == Tag.TIME:
        # Arrow writes fractions of a second even where they are zero.
        texts = pc.replace_substring_regex(texts, r"\.0+($|[-+Z])", r"\1")
    tags = np.where(missing, Tag.EMPTY, tag).astype(np.uint8)
    cells = Cells.of(pc.if_else(missing, "", texts), tags)
    return _without_exponents(cells) if pa.types.is_decimal(column.type) else cells


def _without_exponents(decimals: Cells) -> Cells:
    """Arrow writes a zero of ten decimals as 0E-10."""
    has_exponent = containing(decimals.texts, "E")
    in_full = [f"{Decimal(text):f}" for text in decimals.texts.filter(has_exponent).to_pylist()]
    return replace(decimals, texts=replace_where(decimals.texts, has_exponent, in_full))


def _texts(column: pa.Array) -> Texts:
    if pa.types.is_float64(column.type):
        return number_texts(column.to_numpy(zero_copy_only=False))
    if column.type == pa.uuid():
        return pa.array([str(value or "") for value in column.to_pylist()], pa.string())
    if pa.types.is_timestamp(column.type) and column.type.tz:
        return zoned_texts(column)
    if pa.types.is_duration(column.type):
        return _duration_texts(column)
    return pc.cast(column, pa.string())


def _duration_texts(column: pa.Array) -> Texts:
    """Like -26:05:00.25, as a workbook's durations are held."""

    def padded(numbers: Ints, width: int) -> Texts:
        return pc.ascii_lpad(pc.cast(pa.array(numbers), pa.string()), width, "0")

    ticks = pc.cast(column, pa.int64()).fill_null(0).to_numpy()
    decimals = SECOND_DECIMALS[column.type.unit]
    seconds, fractions = np.divmod(np.abs(ticks), 10**decimals)
    minutes, seconds = np.divmod(seconds, 60)
    hours, minutes = np.divmod(minutes, 60)
    clocks = join(padded(hours, 1), padded(minutes, 2), padded(seconds, 2), separator=":")
    endings = pc.if_else(fractions > 0, join(".", padded(fractions, decimals)), "")
    return join(pc.if_else(ticks < 0, "-", ""), clocks, endings)
