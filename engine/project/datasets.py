"""Roles and classes, to records and back. They are stored, since a later release may guess them otherwise."""

from dataclasses import replace

from .. import limits
from ..table.classes import Classes
from ..table.column import Column
from ..table.dataset import Dataset
from ..table.roles import ColumnRole
from ..table.stray_labels import Stray
from ..table.table import Table
from . import records
from .container import Packer, Unpacker, require
from .records import by_field_names, copy_fields
from .tables import pack_values, unpack_values


def _pack_role(column_role: ColumnRole, packer: Packer) -> records.ColumnRole:
    return copy_fields(column_role, records.ColumnRole, values=pack_values(column_role.column, packer))


def _unpack_role(record: records.ColumnRole, prepared: Column, unpacker: Unpacker) -> ColumnRole:
    require(record.name == prepared.name, "a column's name")
    column = unpack_values(record.name, record.values, len(prepared.cells), unpacker)
    column = replace(column, sheet_format=prepared.sheet_format, stored_type=prepared.stored_type)
    return copy_fields(record, ColumnRole, column=column)


def _pack_classes(classes: Classes, packer: Packer) -> records.Classes:
    strays = by_field_names(classes.strays, list[records.Stray])
    return copy_fields(classes, records.Classes, of_row=packer.array(classes.of_row), strays=strays)


def pack_dataset(dataset: Dataset, preparation: int, packer: Packer) -> records.Dataset:
    return copy_fields(
        dataset,
        records.Dataset,
        preparation=preparation,
        column_roles=[_pack_role(column_role, packer) for column_role in dataset.column_roles],
        classes=_pack_classes(dataset.classes, packer),
    )


def _unpack_classes(record: records.Classes, n_rows: int, unpacker: Unpacker) -> Classes:
    n_classes = len(record.labels)
    require(2 <= n_classes <= limits.CLASSES and len(record.names) == n_classes, "the list of classes")
    require(all(0 <= label < n_classes for label in (record.positive, *record.tiny)), "a class")
    require(len(record.undrawn) in (0, n_classes) and min(record.undrawn, default=0) >= 0, "the class counts")
    of_row = unpacker.ints(record.of_row, n_rows, n_classes, lowest=-limits.CLASSES)
    return copy_fields(
        record, Classes, of_row=of_row, strays=tuple(by_field_names(record.strays, list[Stray]))
    )


def unpack_dataset(record: records.Dataset, table: Table, unpacker: Unpacker) -> Dataset:
    require([each.role for each in record.column_roles].count("target") == 1, "the target")
    pairs = zip(record.column_roles, table.columns, strict=True)
    return copy_fields(
        record,
        Dataset,
        table=table,
        column_roles=tuple(_unpack_role(role, column, unpacker) for role, column in pairs),
        classes=_unpack_classes(record.classes, len(table), unpacker),
    )
