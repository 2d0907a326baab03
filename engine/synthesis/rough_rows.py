"""Makes the rows of a wide table's folds, which only a model ever sees.

Finding thousands of columns' grids, habits and rules again in every fold would take far longer than the
models do. So all columns are treated alike and at once: parents' ranks are interpolated, and the real
value at that rank is taken, which needs no grid. Categories, flags and blanks come from the first parent,
as they do in exported rows.
"""

import numpy as np

from ..arrays import Floats, Random, batches, rows_by_class, subsample
from ..progress import Progress
from ..table.rows import Rows
from .plan import Parentage, SyntheticRows, draw_parents

_ROWS_OFFERING_VALUES = 500
"""Besides the parents, whose own values may be too few to choose among."""
_CELLS_A_BATCH = 100_000


def build_roughly(training: Rows, parentage: Parentage, random: Random, progress: Progress) -> SyntheticRows:
    kept = np.union1d(parentage.shares.indices, subsample(len(training), _ROWS_OFFERING_VALUES))
    real, among_real = training.take(kept), parentage.among(kept)
    real_values = real.matrix()
    lows, highs = (extreme.reduce(real_values, axis=1, keepdims=True) for extreme in (np.fmin, np.fmax))
    is_a_flag = ~((real_values > lows) & (real_values < highs)).any(axis=1)
    interpolated = np.flatnonzero(np.array([column.measured for column in real.columns]) & ~is_a_flag)
    if not len(interpolated):
        # With nothing to interpolate, rows are new by taking different columns from different parents.
        mixed = [cells[draw_parents(among_real.shares, random)] for cells in real_values]
        return SyntheticRows(parentage, np.array(mixed))

    values = real_values.take(among_real.first, axis=1)
    for batch in batches(len(interpolated), _CELLS_A_BATCH // (len(real) + len(parentage))):
        progress.check()
        columns = interpolated[batch]
        values[columns] = _interpolate_ranks(real_values[columns], real, among_real, random)
    return SyntheticRows(parentage, values)


def _interpolate_ranks(values: Floats, real: Rows, parentage: Parentage, random: Random) -> Floats:
    """Both `values` and the result are laid out as (columns, rows)."""
    is_filled = ~np.isnan(values)
    order = np.argsort(np.where(is_filled, values, np.inf), axis=1)
    ranks = np.empty(values.shape)
    np.put_along_axis(ranks, order, np.arange(len(real)), axis=1)
    ranks *= is_filled

    # The parents that have a value share the weight of those that do not.
    changes = is_filled[:, parentage.first]
    filled_shares = is_filled @ parentage.shares.T
    new_ranks = ranks @ parentage.shares.T / np.where(changes, filled_shares, 1)
    if parentage.noise.any():
        deviations = np.zeros((len(values), real.labels.max() + 1))
        for label, rows in enumerate(rows_by_class(real.labels)):
            deviations[:, label] = np.ma.array(ranks[:, rows], mask=~is_filled[:, rows]).std(axis=1).filled(0)
        scales = parentage.noise * deviations[:, real.labels[parentage.first]]
        new_ranks += scales * random.standard_normal(new_ranks.shape)

    highest_ranks = is_filled.sum(axis=1, keepdims=True) - 1
    whole_ranks = np.minimum(new_ranks.round(), highest_ranks).clip(0).astype(np.intp)
    donors = np.take_along_axis(order, whole_ranks, axis=1)
    return np.where(changes, np.take_along_axis(values, donors, axis=1), np.nan)
