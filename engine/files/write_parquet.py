"""Sheets, to a Parquet file."""

import json
import uuid
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from typing import BinaryIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from ..progress import Progress, in_parallel
from ..table.cells import Cells, Tag, Texts, join
from .parquet import SECOND_DECIMALS
from .sheet import OutputColumn, Sheet, StoredType

_TYPES_TO_TRY = {
    Tag.NUMBER: [pa.int64(), pa.float64()],
    Tag.TIME: [pa.time64("us")],
    Tag.DURATION: [pa.duration("us")],
    Tag.BOOLEAN: [pa.bool_()],
    Tag.DATE: [pa.date32(), pa.timestamp("us")],
}
"""For a column that did not come from Parquet. The first type that holds every cell is used."""
_CLOCK = r"^(?P<sign>-?)(?P<hours>\d+):(?P<minutes>\d+):(?P<seconds>\d+)\.?(?P<fraction>\d*)$"
_ROWS_A_BATCH = 250_000


def write_parquet(stream: BinaryIO, sheets: Iterable[Sheet], progress: Progress) -> None:
    """The rows of all the sheets as one table. They must have the same columns, of the same stored types."""
    tables = (_arrow_table(sheet, progress) for sheet in sheets)
    first = next(tables)
    with pq.ParquetWriter(stream, first.schema) as writer:
        for table in chain([first], tables):
            for batch in table.to_batches(_ROWS_A_BATCH):
                progress.check()
                writer.write_batch(batch)


def _arrow_table(sheet: Sheet, progress: Progress) -> pa.Table:
    rows = slice(0, sheet.rows)

    def build_column(field: OutputColumn) -> pa.Array:
        return _stored(field.cells(rows, "stored"), field.stored_type())

    columns = list(in_parallel(build_column, sheet.fields, progress))
    return pa.table(columns, schema=_schema(sheet.fields, columns))


def _schema(outputs: list[OutputColumn], columns: list[pa.Array]) -> pa.Schema:
    fields = []
    pandas_entries = []
    for output, column in zip(outputs, columns, strict=True):
        stored = output.stored_type()
        nullable = stored.field.nullable or column.null_count > 0
        fields.append(pa.field(output.name, column.type, nullable, stored.field.metadata))
        if stored.pandas_entry and column.type == stored.field.type:
            pandas_entries.append({**stored.pandas_entry, "name": output.name, "field_name": output.name})
    for_pandas = {"index_columns": [], "column_indexes": [], "columns": pandas_entries}
    return pa.schema(fields, {"pandas": json.dumps(for_pandas)} if pandas_entries else None)


def type_holding(cells: Cells) -> StoredType:
    """The one type that holds all these cells. Mixed types are stored as text, which loses none."""
    is_used = (cells.counts() > 0) & (cells.tags != Tag.EMPTY)
    tags = np.unique(cells.tags[is_used]).tolist()
    candidates = _TYPES_TO_TRY.get(tags[0], []) if len(tags) == 1 else []
    for candidate in candidates:
        with suppress(pa.ArrowException):
            _cast(cells.texts.filter(is_used), candidate)
            return StoredType.of(candidate)
    return StoredType.of(pa.string())


def common_type(types: Sequence[StoredType]) -> StoredType:
    """The one that holds the cells of all these parts of a column, and blanks too."""
    arrow_types = {stored.field.type for stored in types}
    if len(arrow_types) == 1:
        return replace(types[0], field=types[0].field.with_nullable(True))
    for narrow_to_wide in _TYPES_TO_TRY.values():
        if arrow_types == set(narrow_to_wide):
            return StoredType.of(narrow_to_wide[-1])
    return StoredType.of(pa.string())


def _stored(cells: Cells, stored: StoredType) -> pa.Array:
    is_unused = (cells.tags == Tag.EMPTY) | (cells.counts() == 0)
    texts = pc.if_else(is_unused, pa.scalar(None, pa.string()), cells.texts)
    arrow_type = stored.field.type
    try:
        if stored.categories is None:
            return _cast_rounding(texts, arrow_type).take(cells.codes)
        values = _cast_rounding(texts, arrow_type.value_type)
        categories = pc.unique(pa.concat_arrays([stored.categories, values.drop_null()]))
        indices = pc.index_in(values, categories).cast(arrow_type.index_type).take(cells.codes)
        return pa.DictionaryArray.from_arrays(indices, categories, ordered=arrow_type.ordered)
    except pa.ArrowException:
        return texts.take(cells.codes)  # A made value that the type cannot hold is still not lost.


def _cast_rounding(texts: Texts, arrow_type: pa.DataType) -> pa.Array:
    """A made value can be finer than its column's type."""
    with suppress(pa.ArrowInvalid):
        return _cast(texts, arrow_type)
    if pa.types.is_integer(arrow_type) or pa.types.is_decimal(arrow_type):
        decimals = getattr(arrow_type, "scale", 0)
        texts = pa.array([text and f"{Decimal(text):.{decimals}f}" for text in texts.to_pylist()])
    elif pa.types.is_date(arrow_type):
        texts = pc.utf8_slice_codeunits(texts, 0, len("2024-01-31"))
    return _cast(texts, arrow_type)


def _cast(texts: Texts, arrow_type: pa.DataType) -> pa.Array:
    if pa.types.is_null(arrow_type):
        return pa.nulls(len(texts))
    if arrow_type == pa.uuid():
        return pa.array([text and uuid.UUID(text).bytes for text in texts.to_pylist()], arrow_type)
    if isinstance(arrow_type, pa.BaseExtensionType):
        return arrow_type.wrap_array(_cast(texts, arrow_type.storage_type))
    if pa.types.is_duration(arrow_type):
        return _durations(texts, arrow_type)
    if pa.types.is_time(arrow_type):
        # Arrow reads a time only as part of a timestamp.
        moments = pc.cast(join("1970-01-01 ", texts), pa.timestamp("ns"))
        return pc.cast(moments, arrow_type)
    return pc.cast(texts, arrow_type)


def _durations(texts: Texts, arrow_type: pa.DataType) -> pa.Array:
    decimals = SECOND_DECIMALS[arrow_type.unit]
    sign, *clock, fraction = pc.extract_regex(texts, _CLOCK).flatten()
    fraction = pc.utf8_slice_codeunits(pc.ascii_rpad(fraction, decimals, "0"), 0, decimals)
    hours, minutes, seconds, ticks = (
        pc.cast(part, pa.int64()).fill_null(0).to_numpy() for part in (*clock, join("0", fraction))
    )
    ticks = ticks + ((hours * 60 + minutes) * 60 + seconds) * 10**decimals
    return pc.if_else(pc.equal(sign, "-"), -ticks, ticks).cast(arrow_type)
