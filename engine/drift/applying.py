"""Puts a new file into the training file's terms, as the user has matched the two."""

from collections.abc import Collection, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from .. import words
from ..arrays import Floats
from ..errors import UserError
from ..prepare.matching import NO_MATCH, match_levels
from ..prepare.recoding import with_texts
from ..recipe import Matches
from ..table import units
from ..table.column import Column
from ..table.dataset import Dataset
from ..table.schema import Schema
from ..table.table import Table
from .scales import needs_rescaling, plain_number


class MatchedValues(NamedTuple):
    table: Table
    notes: list[str]
    rescaled: list[str]


def with_matched_columns(
    table: Table, matches: Mapping[str, str], dataset: Dataset
) -> tuple[Table, list[str]]:
    """A stored match that this file has no use for is passed over. Two columns can change places."""
    names: dict[int, str] = {}
    for new_name, old_name in matches.items():
        if table.find(new_name) is not None:
            name = dataset.column(old_name).name
            if name in names.values():
                raise UserError(f"Two columns are matched to {words.quoted(name)}. Keep one of the matches.")
            names[table.index_of(new_name)] = name
    notes = []
    columns = list(table.columns)
    for index, name in names.items():
        holder = table.find(name)
        if holder is not None and holder not in names:
            unused = f"{columns[holder].name} (not used)"
            notes.append(f"The file's own {words.quoted(name)} is now called {words.quoted(unused)}.")
            columns[holder] = replace(columns[holder], name=unused)
        notes.append(f"The column {words.quoted(columns[index].name)} was taken as {words.quoted(name)}.")
        columns[index] = replace(columns[index], name=name)
    new_names = {old.name: new.name for old, new in zip(table.columns, columns, strict=True)}
    doubtful = tuple(new_names[name] for name in table.doubtful_columns)
    return replace(table, columns=tuple(columns), doubtful_columns=doubtful), notes


def with_matched_values(
    table: Table,
    matches: Matches,
    dataset: Dataset,
    schema: Schema,
    done: Table | None = None,
    to_rescale: Collection[str] | None = None,
) -> MatchedValues:
    """Maps categories and rescales, in the columns that the table has and `done` did not.

    `to_rescale` is for a block of a large file: the columns that were rescaled in its sample.
    """

    def is_due(name: str) -> bool:
        is_in_both = table.find(name) is not None and dataset.table.find(name) is not None
        return is_in_both and (done is None or done.find(name) is None)

    notes = []
    unknown = [name for name in (*matches.categories, *matches.scales) if dataset.table.find(name) is None]
    if unknown and done is None:
        notes.append(
            f"Not mapped or rescaled, since the training file has no such column: {words.names(unknown)}."
        )
    for name, mapping in matches.categories.items():
        if is_due(name):
            table, column_notes = _with_categories(table, name, mapping)
            notes += column_notes
    rescaled = []
    for name, factor in matches.scales.items():
        if not is_due(name) or factor == 1:
            continue
        training = dataset.column(name)
        quoted = words.quoted(training.name)
        if training.kind != "number":
            raise UserError(f"{quoted} does not hold numbers, so it cannot be rescaled.")
        column = schema.read_like(training, table)
        converted = replace(column, by_level=units.convert(column.by_level, factor))
        if needs_rescaling(training, column, converted) if to_rescale is None else name in to_rescale:
            table = _with_values(table, name, column, converted.by_level)
            rescaled.append(name)
            notes.append(f"{quoted} was multiplied by {plain_number(factor)}.")
        else:
            notes.append(f"{quoted} is on the training file's scale already, so it was not rescaled.")
    return MatchedValues(table, notes, rescaled)


def _with_categories(table: Table, name: str, mapping: Mapping[str, str]) -> tuple[Table, list[str]]:
    index = table.index_of(name)
    column = table.columns[index]
    mapping_of_row = match_levels(list(mapping), column)[column.cells.codes]
    rows = np.flatnonzero(mapping_of_row != NO_MATCH)
    counts = np.bincount(mapping_of_row[rows], minlength=len(mapping))
    notes = [
        f"In {words.quoted(column.name)}, {words.quoted(new)} was taken as {words.quoted(old)} ({words.count(count)})."
        for (new, old), count in zip(mapping.items(), counts, strict=True)
        if count
    ]
    table, _, _ = with_texts(table, index, rows, list(mapping.values()), mapping_of_row[rows])
    return table, notes


def _with_values(table: Table, name: str, column: Column, by_level: Floats) -> Table:
    levels = np.flatnonzero(~np.isnan(by_level))
    cell_of_level = replace(column.cells, codes=np.arange(len(by_level)))
    cell_of_level = cell_of_level.with_rows(levels, column.typed_cells(by_level[levels]))
    cells = cell_of_level.take(column.cells.codes).merged()
    columns = list(table.columns)
    index = table.index_of(name)
    columns[index] = replace(table.read_cells(columns[index], cells, "number"), stored_type=None)
    return replace(table, columns=tuple(columns))
