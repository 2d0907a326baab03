"""Fills the predictors' blanks in an export. A filled cell is a copy of one training row's cell."""

import numpy as np

from ..arrays import Floats, Ints
from ..runs import Run
from ..table.column import Column


def filler_rows(run: Run, columns: list[Column]) -> dict[Column, int | None]:
    """For each predictor among `columns` that is to be filled, the training row whose cell fills it.

    That is None for a column with no value in the training rows.
    """
    if not run.recipe.fill_blanks:
        return {}
    predictors = set(run.dataset.predictors)
    return {
        column: _typical_row(column, run.plan.split.training)
        for column in columns
        if column in predictors and column.blanks and _has_blanks(column, run.dataset.classes.rows)
    }


def _has_blanks(column: Column, rows: Ints) -> bool:
    return bool(np.isnan(column.values(rows)).any())


def _typical_row(column: Column, training: Ints) -> int | None:
    """One with the median, or the commonest category, in its commonest spelling."""
    rows = training[~np.isnan(column.values(training))]
    if not len(rows):
        return None
    values = column.values(rows)
    # The lower median is a value that the column has, so a column of whole numbers stays whole.
    typical = np.quantile(values, 0.5, method="lower") if column.measured else values[_commonest(values)]
    rows = rows[values == typical]
    return int(rows[_commonest(column.cells.codes[rows])])


def _commonest(values: Floats | Ints) -> int:
    """The index of the commonest value. In a tie it is the earliest, which other rows cannot change."""
    _, first_indices, counts = np.unique(values, return_index=True, return_counts=True)
    return int(first_indices[counts == counts.max()].min())
