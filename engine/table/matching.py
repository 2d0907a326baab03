"""Reads another table's rows in terms of the columns that a model was trained on."""

from dataclasses import replace

import numpy as np
import pyarrow.compute as pc

from .. import words
from ..errors import UserError
from .column import Column, category_keys
from .dataset import Dataset
from .rows import Rows
from .table import Table


def match_rows(dataset: Dataset, new: Table) -> tuple[Rows, list[str]]:
    name = words.quoted(new.source.name)
    if missing := [column.name for column in dataset.predictors if new.find(column.name) is None]:
        raise UserError(
            f"{name} lacks the {'column' if len(missing) == 1 else 'columns'} {words.names(missing, 20)}. "
            "Add what is missing, or set it to be ignored in the training file."
        )
    if not len(new):
        raise UserError(f"{name} has no rows to score. Choose a file with data.")
    columns, unseen, unread = [], [], []
    for known in dataset.predictors:
        column = new.read_as(new.index_of(known.name), known.kind)
        if not known.measured:
            column = _in_known_categories(column, known)
            if (column.by_level > np.nanmax(known.by_level, initial=0)).any():
                unseen.append(known.name)
        elif not column.distinct and known.distinct:
            unread.append(known.name)
        columns.append(column)
    notes = []
    if unseen:
        notes.append(
            f"Values that training never saw, in {words.names(unseen)}, count as none of the known ones."
        )
    if unread:
        notes.append(
            f"{name} has no readable number or date in {words.names(unread)}, so all count as blank."
        )
    return Rows(columns, np.zeros(len(new), dtype=np.int8), np.arange(len(new))), notes


def _in_known_categories(column: Column, known: Column) -> Column:
    found = pc.index_in(category_keys(column.cells.texts), value_set=category_keys(known.cells.texts))
    values = np.r_[known.by_level, np.nanmax(known.by_level, initial=0) + 1][found.fill_null(-1).to_numpy()]
    return replace(column, by_level=np.where(np.isnan(column.by_level), np.nan, values))
