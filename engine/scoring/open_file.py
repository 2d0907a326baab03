"""Rows of the training file itself, to be scored."""

from dataclasses import replace
from typing import Literal

import numpy as np

from .. import words
from ..arrays import Mask
from ..errors import UserError
from ..prepare.conditions import condition_notes, describe, rows_meeting
from ..steps import Condition
from ..table.dataset import Dataset
from ..table.rows import Rows
from ..table.schema import NewRows
from ..table.table import Table

WhichRows = Literal["all", "no outcome"] | Condition


def rows_of_dataset(dataset: Dataset, which: WhichRows) -> NewRows:
    """The rows after the recipe's steps, with their predictors just as the model read them."""
    n_rows = len(dataset.table)
    table = replace(dataset.table, columns=tuple(each.column for each in dataset.column_roles))
    every_row = NewRows(table, Rows(dataset.predictors, np.zeros(n_rows, np.int8), np.arange(n_rows)), ())
    return choose_rows(every_row, which, dataset.target.name)


def choose_rows(new: NewRows, which: WhichRows, target: str) -> NewRows:
    """Raises UserError if there are none."""
    table = new.table
    if which == "all":
        return new
    if which == "no outcome":
        is_chosen = _lacks_outcome(table, target)
        description, notes = f"{words.quoted(target)} is blank", list[str]()
    else:
        is_chosen = rows_meeting(which, table)
        description, notes = describe(which), list(condition_notes(which, table))
    if not is_chosen.any():
        raise UserError(" ".join([f"There is no row to score where {description}.", *notes]))
    notes.append(
        f"Scored only where {description}: {np.count_nonzero(is_chosen):,} of {words.count(len(table))}."
    )
    return replace(_take(new, is_chosen), notes=(*new.notes, *notes))


def _lacks_outcome(table: Table, target: str) -> Mask:
    index = table.find(target)
    if index is None:
        return np.ones(len(table), dtype=bool)
    return np.isnan(table.columns[index].values())


def _take(new: NewRows, is_chosen: Mask) -> NewRows:
    """Unlike a filter step, this reads no column again, so every value keeps its meaning."""
    rows = np.flatnonzero(is_chosen)
    table = new.table
    is_test = table.preparation.is_test
    preparation = replace(
        table.preparation,
        source_indices=table.source_indices[rows],
        is_test=None if is_test is None else is_test[rows],
    )
    columns = tuple(column.take(rows) for column in table.columns)
    table = replace(table, columns=columns, row_numbers=table.row_numbers[rows], preparation=preparation)
    predictors = [column.take(rows) for column in new.rows.columns]
    outcomes = new.outcomes[rows] if new.outcomes is not None and (new.outcomes[rows] >= 0).any() else None
    picked = Rows(predictors, new.rows.labels[rows], np.arange(len(rows)))
    return replace(new, table=table, rows=picked, outcomes=outcomes, is_picked=True)
