"""Tables as they were read, to records and back."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import pyarrow as pa

from .. import limits
from ..arrays import Ints
from ..files.sheet import StoredType
from ..recipe import Recipe
from ..table.cells import Cells, Tag
from ..table.column import Column, Spelling
from ..table.dates import DateSpelling
from ..table.durations import DurationSpelling
from ..table.notices import Alternative, Notice
from ..table.numbers import NumberSpelling
from ..table.reopened import ORIGINS, Reopened
from ..table.sample import Sample
from ..table.table import Source, Table
from . import records
from .container import Packer, Unpacker, require
from .records import by_field_names, copy_fields

_ROW_NUMBERS = 2**31
_ROW_NUMBERS_OF_A_LARGE_FILE = 2**48


@dataclass(frozen=True, eq=False)
class _StoredFormats:
    """One column's number formats, without the workbook that they came from and its other sheets."""

    formats: list[str]
    by_row_number: Ints

    def at(self, row_numbers: Ints) -> tuple[list[str], Ints]:
        return self.formats, self.by_row_number.take(row_numbers, mode="clip")


def pack_values(column: Column, packer: Packer) -> records.Values:
    cells, spelling = column.cells, column.spelling
    record = records.Values(
        texts=packer.texts(cells.texts),
        tags=packer.array(cells.tags),
        codes=packer.array(cells.codes),
        kind=column.kind,
        by_level=packer.array(column.by_level),
        is_code=column.code,
    )
    if isinstance(spelling, NumberSpelling):
        record.number_spelling = by_field_names(spelling, records.NumberSpelling)
    elif isinstance(spelling, DateSpelling):
        record.date_spelling = by_field_names(spelling, records.DateSpelling)
    elif isinstance(spelling, DurationSpelling):
        record.duration_spelling = by_field_names(spelling, records.DurationSpelling)
    return record


def _spelling(record: records.Values) -> Spelling | None:
    if record.number_spelling:
        return by_field_names(record.number_spelling, NumberSpelling)
    if record.date_spelling:
        return by_field_names(record.date_spelling, DateSpelling)
    if record.duration_spelling:
        return by_field_names(record.duration_spelling, DurationSpelling)
    return None


def unpack_values(name: str, record: records.Values, n_rows: int, unpacker: Unpacker) -> Column:
    texts = unpacker.texts(record.texts)
    tags = unpacker.ints(record.tags, len(texts), len(Tag), dtype="uint8")
    codes = unpacker.ints(record.codes, n_rows, len(texts), dtype="int32")
    by_level = unpacker.floats(record.by_level, len(texts))
    column = Column(name, Cells(texts, tags, codes), record.kind, by_level, _spelling(record), record.is_code)
    if not column.measured:
        require(not ((by_level < 0) | (by_level > limits.CELLS)).any(), record.by_level)
    return column


def _pack_column(column: Column, row_numbers: Ints, packer: Packer) -> records.Column:
    record = records.Column(column.name, pack_values(column, packer), None, None)
    if column.sheet_format:
        formats, codes = column.sheet_format.at(np.arange(row_numbers.max(initial=0) + 1))
        record.cell_formats = records.CellFormats(formats, packer.array(codes))
    if isinstance(stored := column.stored_type, StoredType):
        record.parquet_type = records.ParquetType(
            arrow_schema=pa.schema([stored.field]).serialize().to_pybytes(),
            categories=None if stored.categories is None else packer.texts(stored.categories),
            pandas_entry=None if stored.pandas_entry is None else dict(stored.pandas_entry),
        )
    return record


def _unpack_column(record: records.Column, n_rows: int, unpacker: Unpacker) -> Column:
    column = unpack_values(record.name, record.values, n_rows, unpacker)
    if formats := record.cell_formats:
        codes = unpacker.ints(formats.by_row_number, None, len(formats.formats), dtype="int32")
        require(len(codes), formats.by_row_number)
        column = replace(column, sheet_format=_StoredFormats(formats.formats, codes))
    if stored := record.parquet_type:
        field = pa.ipc.read_schema(pa.py_buffer(stored.arrow_schema)).field(0)
        categories = None
        if stored.categories:
            # Parquet keeps a dictionary only for texts and bytes.
            categories = unpacker.binaries(stored.categories).cast(field.type.value_type)
        column = replace(column, stored_type=StoredType(field, categories, stored.pandas_entry))
    return column


def _pack_notice(notice: Notice) -> records.Notice:
    """The alternatives to a layout change nothing but the reading."""
    alternatives = [
        records.Rereading(each.title, each.hint, each.edit(Recipe()).reading) for each in notice.alternatives
    ]
    return records.Notice(notice.text, alternatives)


def _alternative(record: records.Rereading) -> Alternative:
    changes = {name: value for name, value in vars(record.changes).items() if value is not None}
    return Alternative(
        record.title, record.hint, lambda recipe: recipe.edited(reading=replace(recipe.reading, **changes))
    )


def pack_table(table: Table, packer: Packer) -> records.Table:
    source, reopened = table.source, table.reopened
    return records.Table(
        name=source.name,
        path=str(source.path) if source.path else None,
        sha256=source.sha256,
        format=source.format,
        reading=source.reading,
        sheets=source.sheets,
        like_sheets=source.like_sheets,
        row_numbers=packer.array(table.row_numbers),
        columns=[_pack_column(column, table.row_numbers, packer) for column in table.columns],
        notes=table.layout_notes,
        notices=[_pack_notice(notice) for notice in table.layout_notices],
        doubts=table.doubts,
        doubtful_columns=table.doubtful_columns,
        declared_target=table.declared_target,
        reopened=copy_fields(
            reopened,
            records.Reopened,
            left_out_numbers=packer.array(reopened.left_out_numbers),
            left_out_origins=packer.array(reopened.left_out_origins),
        ),
        is_large=source.is_large,
        sample=by_field_names(table.sample, records.Sample) if table.sample else None,
    )


def _unpack_reopened(record: records.Reopened, unpacker: Unpacker) -> Reopened:
    numbers = unpacker.ints(record.left_out_numbers, None, _ROW_NUMBERS)
    return copy_fields(
        record,
        Reopened,
        left_out_numbers=numbers,
        left_out_origins=unpacker.ints(record.left_out_origins, len(numbers), len(ORIGINS)),
    )


def _unpack_sample(record: records.Sample, n_rows: int) -> Sample:
    strata = record.strata
    are_counts = all(0 <= each.drawn <= each.rows and each.rows > 0 for each in strata)
    require(are_counts and sum(each.drawn for each in strata) == n_rows, "the sample")
    return by_field_names(record, Sample)


def unpack_table(record: records.Table, unpacker: Unpacker) -> Table:
    highest = _ROW_NUMBERS_OF_A_LARGE_FILE if record.is_large else _ROW_NUMBERS
    row_numbers = unpacker.ints(record.row_numbers, None, highest)
    limits.check_size(len(row_numbers), len(record.columns))
    require(record.columns and "\0" not in (record.path or ""), "a table")
    source = copy_fields(record, Source, path=Path(record.path) if record.path else None)
    return Table(
        source=source,
        columns=tuple(_unpack_column(column, len(row_numbers), unpacker) for column in record.columns),
        row_numbers=row_numbers,
        layout_notes=record.notes,
        layout_notices=tuple(
            Notice(notice.text, tuple(map(_alternative, notice.alternatives))) for notice in record.notices
        ),
        doubts=record.doubts,
        declared_target=record.declared_target,
        doubtful_columns=record.doubtful_columns,
        reopened=_unpack_reopened(record.reopened, unpacker),
        sample=_unpack_sample(record.sample, len(row_numbers)) if record.sample else None,
    )
