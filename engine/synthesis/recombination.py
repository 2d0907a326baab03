"""Makes rows out of real cells alone: a base row, with some of its cells taken from similar rows."""

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats, Ints, Mask, Random, batches, equal_nan
from ..table.rows import Rows
from .constraints import Constraints
from .plan import Parentage, SyntheticRows
from .rules import Order, broken_by_any, linked_groups

_DONORS = 8
"""For one new row. With fewer, new rows bunch together; with more, their lineage is hard to follow."""
_SWAP_CHANCES = (0.2, 1.0)
"""Each new row draws its own chance from this range, so some stay near their base and others go far."""
_CELLS_A_BLOCK = 30_000
"""They stay in the processor's cache."""


class Recombiner:
    def __init__(self, rows: Rows, constraints: Constraints) -> None:
        self.values = rows.matrix()
        self._constraints = constraints
        # Columns under one rule come from one row. An order often survives mixing, so it is only checked.
        ties = [rule for rule in constraints.rules if not isinstance(rule, Order)]
        groups = linked_groups(ties, range(len(rows.columns)))
        self._n_groups = len(groups)
        self._group_of_column = np.empty(len(rows.columns), dtype=np.int64)
        for index, columns in enumerate(groups):
            self._group_of_column[columns] = index

    def draw(self, bases: Ints, neighbours: Ints, random: Random) -> tuple[Floats, Ints]:
        """New values as (columns, rows), and their parents as (rows, parents) with the base first.

        `neighbours` has a line for each of `bases`. A donor that changed nothing is replaced by the base.
        """
        n_rows = len(bases)
        picks = random.integers(neighbours.shape[1], size=(n_rows, _DONORS))
        parents = np.c_[bases, np.take_along_axis(neighbours, picks, axis=1)]
        swap_chances = random.uniform(*_SWAP_CHANCES, n_rows)
        is_swapped = random.random((self._n_groups, n_rows), dtype=np.float32) < swap_chances
        donor_slots = random.integers(1, 1 + _DONORS, (self._n_groups, n_rows), dtype=np.int8)
        slots = donor_slots * is_swapped

        first_places = np.arange(n_rows) * parents.shape[1]
        values = np.empty((len(self.values), n_rows))
        slot_bits = np.zeros(n_rows, dtype=np.int16)  # A bit for each parent that gave a cell.
        for columns in batches(len(values), _CELLS_A_BLOCK // max(n_rows, 1)):
            real_values, slot = self.values[columns], slots[self._group_of_column[columns]]
            line_starts = np.arange(0, real_values.size, real_values.shape[1])[:, None]
            values[columns] = real_values.take(line_starts + parents.take(first_places + slot))
            is_changed = ~equal_nan(values[columns], real_values.take(bases, axis=1))
            slot_bits |= np.bitwise_or.reduce(is_changed.astype(np.int16) << slot, axis=0)
        gave_a_cell = slot_bits[:, None] >> np.arange(parents.shape[1]) & 1
        return values, np.where(gave_a_cell, parents, bases[:, None])

    def keep_the_rules(self, values: Floats) -> Mask:
        if self._constraints.columns_with_sentinels():
            values = values.copy()
            self._constraints.blank_sentinels(values)
        return ~broken_by_any(self._constraints.rules, values)


def recombined_rows(values: Floats, parents: Ints, labels: Ints, training_size: int) -> SyntheticRows:
    """`parents` are as `Recombiner.draw` gives them, but as indices among all the training rows."""
    n_rows, n_parents = parents.shape
    row_starts = np.arange(0, parents.size + 1, n_parents)
    shares = csr_array(
        (np.full(parents.size, 1 / n_parents), parents.flatten(), row_starts), shape=(n_rows, training_size)
    )
    shares.sum_duplicates()
    return SyntheticRows(Parentage(shares, parents[:, 0], np.zeros(n_rows), labels), values)
