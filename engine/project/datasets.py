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
from .records import by_field_names
from .tables import pack_values, unpack_values


def _pack_role(column_role: ColumnRole, packer: Packer) -> records.ColumnRole:
    return records.ColumnRole(
        name=column_role.name,
        values=pack_values(column_role.column, packer),
        role=column_role.role,
        reason=column_role.reason,
        moves=column_role.moves,
        links_rows=column_role.links_rows,
        suspicion=column_role.suspicion,
        is_repeated_key=column_role.is_repeated_key,
        weighs_rows=column_role.weighs_rows,
        is_leak=column_role.is_leak,
    )


def _unpack_role(record: records.ColumnRole, prepared: Column, unpacker: Unpacker) -> ColumnRole:
    require(record.name == prepared.name, "a column's name")
    column = unpack_values(record.name, record.values, len(prepared.cells), unpacker)
    return ColumnRole(
        column=replace(column, sheet_format=prepared.sheet_format, stored_type=prepared.stored_type),
        role=record.role,
        reason=record.reason,
        moves=record.moves,
        links_rows=record.links_rows,
        suspicion=record.suspicion,
        is_repeated_key=record.is_repeated_key,
        weighs_rows=record.weighs_rows,
        is_leak=record.is_leak,
    )


def pack_dataset(dataset: Dataset, preparation: int, packer: Packer) -> records.Dataset:
    classes = dataset.classes
    return records.Dataset(
        preparation=preparation,
        column_roles=[_pack_role(column_role, packer) for column_role in dataset.column_roles],
        classes=records.Classes(
            labels=classes.labels,
            names=classes.names,
            of_row=packer.array(classes.of_row),
            positive=classes.positive,
            counts_in_file=classes.counts_in_file,
            grouping=classes.grouping,
            notes=classes.notes,
            strays=by_field_names(classes.strays, list[records.Stray]),
            tiny=classes.tiny,
            undrawn=classes.undrawn,
        ),
        changes=dataset.changes,
        runners_up=dataset.runners_up,
    )


def _unpack_classes(record: records.Classes, n_rows: int, unpacker: Unpacker) -> Classes:
    n_classes = len(record.labels)
    require(2 <= n_classes <= limits.CLASSES and len(record.names) == n_classes, "the list of classes")
    require(all(0 <= label < n_classes for label in (record.positive, *record.tiny)), "a class")
    require(len(record.undrawn) in (0, n_classes) and min(record.undrawn, default=0) >= 0, "the class counts")
    return Classes(
        labels=record.labels,
        names=record.names,
        of_row=unpacker.ints(record.of_row, n_rows, n_classes, lowest=-limits.CLASSES),
        positive=record.positive,
        counts_in_file=record.counts_in_file,
        grouping=record.grouping,
        notes=record.notes,
        strays=tuple(by_field_names(record.strays, list[Stray])),
        tiny=record.tiny,
        undrawn=record.undrawn,
    )


def unpack_dataset(record: records.Dataset, table: Table, unpacker: Unpacker) -> Dataset:
    require([each.role for each in record.column_roles].count("target") == 1, "the target")
    pairs = zip(record.column_roles, table.columns, strict=True)
    return Dataset(
        table=table,
        column_roles=tuple(_unpack_role(role, column, unpacker) for role, column in pairs),
        classes=_unpack_classes(record.classes, len(table), unpacker),
        changes=record.changes,
        runners_up=record.runners_up,
    )
