"""Parquet, in and out."""

import json
import uuid
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from decimal import Decimal
from itertools import chain
from typing import BinaryIO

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
from .sheet import OutputColumn, Sheet, StoredType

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
_TYPES_TO_TRY = {
    Tag.NUMBER: [pa.int64(), pa.float64()],
    Tag.TIME: [pa.time64("us")],
    Tag.DURATION: [pa.duration("us")],
    Tag.BOOLEAN: [pa.bool_()],
    Tag.DATE: [pa.date32(), pa.timestamp("us")],
}
"""For a column that did not come from Parquet. The first type that holds every cell is used."""
_SECOND_DECIMALS = {"s": 0, "ms": 3, "us": 6, "ns": 9}
_CLOCK = r"^(?P<sign>-?)(?P<hours>\d+):(?P<minutes>\d+):(?P<seconds>\d+)\.?(?P<fraction>\d*)$"
_ROWS_A_BATCH = 250_000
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
    if pa.types.is_duration(column.type):
        return _duration_texts(column)
    return pc.cast(column, pa.string())


def _duration_texts(column: pa.Array) -> Texts:
    """Like -26:05:00.25, as a workbook's durations are held."""

    def padded(numbers: Ints, width: int) -> Texts:
        return pc.ascii_lpad(pc.cast(pa.array(numbers), pa.string()), width, "0")

    ticks = pc.cast(column, pa.int64()).fill_null(0).to_numpy()
    decimals = _SECOND_DECIMALS[column.type.unit]
    seconds, fractions = np.divmod(np.abs(ticks), 10**decimals)
    minutes, seconds = np.divmod(seconds, 60)
    hours, minutes = np.divmod(minutes, 60)
    clocks = join(padded(hours, 1), padded(minutes, 2), padded(seconds, 2), separator=":")
    endings = pc.if_else(fractions > 0, join(".", padded(fractions, decimals)), "")
    return join(pc.if_else(ticks < 0, "-", ""), clocks, endings)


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
    decimals = _SECOND_DECIMALS[arrow_type.unit]
    sign, *clock, fraction = pc.extract_regex(texts, _CLOCK).flatten()
    fraction = pc.utf8_slice_codeunits(pc.ascii_rpad(fraction, decimals, "0"), 0, decimals)
    hours, minutes, seconds, ticks = (
        pc.cast(part, pa.int64()).fill_null(0).to_numpy() for part in (*clock, join("0", fraction))
    )
    ticks = ticks + ((hours * 60 + minutes) * 60 + seconds) * 10**decimals
    return pc.if_else(pc.equal(sign, "-"), -ticks, ticks).cast(arrow_type)
