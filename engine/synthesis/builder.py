"""Turns parentage into rows that could be real. Every strategy's new rows are made here."""

import numpy as np

from ..arrays import Random, batches, rows_by_class
from ..progress import Progress, in_parallel
from ..table.rows import Rows
from .constraints import Constraints
from .plan import Parentage, SyntheticRows
from .row_maker import Flaw, RowMaker

# Rows are made in batches, on all cores. Each batch has its own random draws, so these sizes shape the rows.
_CELLS_PER_BATCH = 1_000_000
_MIN_ROWS_PER_BATCH = 2_000


def build(
    training: Rows, parentage: Parentage, constraints: Constraints, random: Random, progress: Progress
) -> SyntheticRows:
    parents = np.flatnonzero(np.bincount(parentage.shares.indices))
    among_parents = parentage.among(parents)
    maker = RowMaker(training.take(parents), constraints)
    column_count = len(training.columns)
    values = np.empty((column_count, len(parentage)))
    flaws = np.empty(len(parentage), dtype=np.int8)

    def make_batch(job: tuple[slice, Random]) -> None:
        batch, batch_random = job
        values[:, batch], flaws[batch] = maker.make(among_parents.take(batch), batch_random, progress)

    batch_size = max(_MIN_ROWS_PER_BATCH, _CELLS_PER_BATCH // max(column_count, 1))
    row_batches = batches(len(parentage), batch_size)
    jobs = list(zip(row_batches, random.spawn(len(row_batches)), strict=True))
    list(in_parallel(make_batch, jobs, progress))

    is_broken = flaws == Flaw.BREAKS_A_RULE
    if not is_broken.any():
        return SyntheticRows(parentage, values)

    # A parent that is itself an exception to a rule hands its turn to the parents of other new rows.
    made_like = np.arange(len(parentage))
    for same_class in rows_by_class(parentage.labels):
        broken = same_class[is_broken[same_class]]
        sound = same_class[~is_broken[same_class]]
        if len(broken) and len(sound):
            substitutes = random.choice(sound, len(broken))
            new_values, new_flaws = maker.make(among_parents.take(substitutes), random, progress)
            values[:, broken] = np.where(new_flaws == Flaw.BREAKS_A_RULE, values[:, substitutes], new_values)
            made_like[broken] = substitutes
    return SyntheticRows(parentage.take(made_like), values)
