"""What a strategy decides: which rows to remove, copy, make and weigh. Rows are indices of training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from scipy.sparse import csr_array, vstack

from ..arrays import NO_ROWS, Floats, Ints, Random


@dataclass(frozen=True, eq=False)
class Parentage:
    """Rows to make: the training rows that each comes from, and the class that it belongs to."""

    shares: csr_array
    """As (new rows, training rows). The shares of a new row's parents add up to 1."""
    first: Ints
    """The parent that gives each new row its categories and blanks."""
    noise: Floats
    """How far to move each new row at random, in standard deviations of its first parent's class."""
    labels: Ints
    """The class of each new row, which need not be that of any parent."""

    def __len__(self) -> int:
        return len(self.first)

    @staticmethod
    def between(starts: Ints, ends: Ints, gaps: Floats, *, label: int, training_size: int) -> "Parentage":
        """Rows `gaps` of the way from `starts` to `ends`. The nearer of the two is the first parent."""
        count = len(gaps)
        weights = np.c_[1 - gaps, gaps].ravel()
        parents = np.c_[starts, ends].ravel()
        row_offsets = np.arange(0, 2 * count + 1, 2)
        return Parentage(
            shares=csr_array((weights, parents, row_offsets), shape=(count, training_size)),
            first=np.where(gaps > 0.5, ends, starts),
            noise=np.zeros(count),
            labels=np.full(count, label),
        )

    @staticmethod
    def around(parents: Ints, noise: float, *, label: int, training_size: int) -> "Parentage":
        """A noisy copy of each of `parents`."""
        count = len(parents)
        return Parentage(
            shares=csr_array((np.ones(count), parents, np.arange(count + 1)), shape=(count, training_size)),
            first=parents,
            noise=np.full(count, noise),
            labels=np.full(count, label),
        )

    @staticmethod
    def averages(
        members: Ints, groups: Ints, weights: Floats, random: Random, *, label: int, training_size: int
    ) -> "Parentage":
        """One row for each group, with a first parent drawn fairly so that categories keep their shares."""
        _, new_rows = np.unique(groups, return_inverse=True)
        totals = np.bincount(new_rows, weights)
        count = len(totals)
        shares = csr_array((weights / totals[new_rows], (new_rows, members)), shape=(count, training_size))
        return Parentage(
            shares=shares,
            first=draw_parents(shares, random),
            noise=np.zeros(count),
            labels=np.full(count, label),
        )

    @staticmethod
    def joined(parts: Sequence["Parentage"], training_size: int) -> "Parentage":
        if not parts:
            return Parentage(csr_array((0, training_size)), first=NO_ROWS, noise=np.zeros(0), labels=NO_ROWS)
        return Parentage(
            shares=vstack([part.shares for part in parts], format="csr"),
            first=np.concatenate([part.first for part in parts]),
            noise=np.concatenate([part.noise for part in parts]),
            labels=np.concatenate([part.labels for part in parts]),
        )

    def take(self, rows: Ints | slice) -> "Parentage":
        return Parentage(self.shares[rows], self.first[rows], self.noise[rows], self.labels[rows])

    def among(self, rows: Ints) -> "Parentage":
        """The same, with indices among these training rows. They are sorted, and include every parent."""
        new_indices = np.zeros(self.shares.shape[1], dtype=np.int64)
        new_indices[rows] = np.arange(len(rows))
        entries = self.shares.data, new_indices[self.shares.indices], self.shares.indptr
        shares = csr_array(entries, shape=(len(self), len(rows)))
        return replace(self, shares=shares, first=new_indices[self.first])


@dataclass(frozen=True, eq=False)
class SyntheticRows:
    parentage: Parentage
    values: Floats
    """As (columns, rows)."""

    def __len__(self) -> int:
        return len(self.parentage)

    @property
    def labels(self) -> Ints:
        return self.parentage.labels

    def take(self, rows: Ints) -> "SyntheticRows":
        return SyntheticRows(self.parentage.take(rows), self.values[:, rows])

    @staticmethod
    def joined(parts: Sequence["SyntheticRows"], training_size: int, n_columns: int) -> "SyntheticRows":
        if len(parts) == 1:
            return parts[0]
        parentage = Parentage.joined([part.parentage for part in parts], training_size)
        return SyntheticRows(
            parentage, np.hstack([np.zeros((n_columns, 0)), *(part.values for part in parts)])
        )


def draw_parents(shares: csr_array, random: Random) -> Ints:
    """One parent for each new row, with the chance of its share."""
    row_starts, row_ends = shares.indptr[:-1], shares.indptr[1:]
    cumulative = np.r_[0, np.cumsum(np.abs(shares.data))]
    low, high = cumulative[row_starts], cumulative[row_ends]
    draws = low + random.random(len(low)) * (high - low)
    entries = np.searchsorted(cumulative, draws, side="right") - 1
    # Rounding can carry a draw into the next row's entries.
    entries = np.minimum(entries, row_ends - 1)
    return shares.indices[entries].astype(np.int64)


@dataclass(eq=False)
class SamplingPlan:
    """Each step of a strategy appends to these lists, usually once for each class."""

    removed: list[Ints] = field(default_factory=list)
    copies: list[Ints] = field(default_factory=list)
    parentage: list[Parentage] = field(default_factory=list)
    made: list[SyntheticRows] = field(default_factory=list)
    """Rows whose values the strategy has already chosen."""
    class_weights: Floats | None = None
    notes: list[str] = field(default_factory=list)
