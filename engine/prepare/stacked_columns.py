"""Makes one column of the columns that several tables have under one name, and says how they differ."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Ints
from ..files.sheet import StoredType
from ..table.cells import Cells, Tag, matches
from ..table.column import Column, category_keys
from ..table.numbers import NumberSpelling
from ..table.table import Table
from .conventions import Part, adapt, read_like, shared_convention
from .formats import combined_formats

_FEW_CATEGORIES = 12
"""With more, two files may well share none and still spell them alike."""

# How a table's column differs. Each is followed by the names of such columns.
MISSING = "these columns are missing, and are left blank"
EXTRA = "these columns are new, and are blank in the other rows"
OTHER_KIND = "these columns hold another kind of value, such as words for numbers"
OTHER_LOCALE = "these columns have another decimal mark or day order, and were rewritten with the same values"
FOLLOWED = "these columns could be read in two ways, and were read like the other rows"
OTHER_PADDING = "these codes differ from the other rows in their leading zeros, and 007 is not taken for 7"
OTHER_UNIT = "these columns have another currency or unit, so check that they compare"
OTHER_CATEGORIES = "these columns share no value with the rows above, so they may need recoding"


@dataclass(frozen=True, eq=False)
class StackedColumn:
    column: Column
    is_guessed: bool
    differences: list[str | None]
    """One for each table."""


def stack_column(name: str, tables: Sequence[Table], row_keys: Sequence[Ints]) -> StackedColumn:
    """`row_keys` has each table's keys in the stacked table. The first table is the one that grows."""
    host = tables[0]
    own_columns = {table: table.columns[index] for table in tables if (index := table.find(name)) is not None}
    filled = {table: column for table, column in own_columns.items() if column.distinct} or own_columns
    model = _deciding_column(filled)
    parts = {table: _as_part(table, column, model) for table, column in own_columns.items()}
    convention = shared_convention(host, [parts[table] for table in filled])
    adapted = {table: adapt(part, host, convention) for table, part in parts.items()}

    pieces = [adapted[table].cells if table in adapted else blank_cells(host, len(table)) for table in tables]
    formats = [
        adapted[table].lend_formats(keys)
        for table, keys in zip(tables, row_keys, strict=True)
        if table in adapted
    ]
    column = replace(
        read_like(model, _concatenated(pieces), convention),
        name=name,
        sheet_format=combined_formats(formats),
        stored_type=_shared_type(list(own_columns.values())) if len(own_columns) == len(tables) else None,
    )

    first = next(iter(filled.values()))

    def difference(table: Table) -> str | None:
        if table not in own_columns:
            return MISSING if host in own_columns else None
        if host not in own_columns:
            return EXTRA
        if not parts[table].is_written_in(convention.locale):
            return FOLLOWED if parts[table].is_guessed else OTHER_LOCALE
        return _difference(filled[table], first) if table in filled else None

    return StackedColumn(column, convention.is_guessed, [difference(table) for table in tables])


def _deciding_column(columns: dict[Table, Column]) -> Column:
    """The one whose kind the stacked column takes. If they disagree, all their cells decide together."""
    host, first = next(iter(columns.items()))
    if codes := [column for column in columns.values() if column.code]:
        return codes[0]
    if len({column.kind for column in columns.values()}) == 1:
        return first
    return host.read_cells(first, _concatenated([column.cells for column in columns.values()]))


def _as_part(table: Table, column: Column, model: Column) -> Part:
    """Read as the model's kind, but in the table's own locale."""
    if model.measured:
        return Part(table, table.read_as(table.index_of(column.name), model.kind))
    return Part(table, replace(column, kind=model.kind, spelling=None))


def blank_cells(host: Table, rows: int) -> Cells:
    """As the host's own format has them."""
    blanks = Cells.blanks(rows)
    return replace(blanks, tags=np.array([Tag.TEXT], np.uint8)) if host.source.format == "text" else blanks


def _concatenated(pieces: Sequence[Cells]) -> Cells:
    levels = Cells.of(
        pa.concat_arrays([piece.texts for piece in pieces]), np.concatenate([piece.tags for piece in pieces])
    )
    first_levels = np.cumsum([0, *(len(piece.texts) for piece in pieces)])
    codes = [levels.codes[first:][piece.codes] for piece, first in zip(pieces, first_levels, strict=False)]
    stacked = Cells(levels.texts, levels.tags, np.concatenate(codes))
    return stacked if all(map(len, pieces)) else stacked.take(slice(None))


def _shared_type(columns: Sequence[Column]) -> object:
    """The Parquet type that all of them have, if there is one."""
    types = [column.stored_type for column in columns]
    fields = [stored.field for stored in types if isinstance(stored, StoredType)]
    is_shared = len(fields) == len(columns) and all(field.equals(fields[0]) for field in fields)
    return types[0] if is_shared else None


def _difference(column: Column, first: Column) -> str | None:
    if column is first:
        return None
    if (column.measured or first.measured) and column.kind != first.kind:
        if not column.code and not first.code:
            return OTHER_KIND
        code = column if column.code else first
        return OTHER_PADDING if matches(code.cells.texts, r"^\s*0\d").any() else None
    if column.measured:
        is_written = not column.source_is_typed and not first.source_is_typed
        return OTHER_UNIT if is_written and _unit(column) != _unit(first) else None
    if all(1 < each.distinct <= _FEW_CATEGORIES for each in (column, first)):
        filled = column.cells.texts.filter(~np.isnan(column.by_level))
        is_shared = pc.is_in(category_keys(filled), category_keys(first.cells.texts))
        return None if pc.any(is_shared).as_py() else OTHER_CATEGORIES
    return None


def _unit(column: Column) -> str:
    spelling = column.spelling
    return (spelling.prefix + spelling.suffix).strip() if isinstance(spelling, NumberSpelling) else ""
