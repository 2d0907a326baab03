"""What a strategy returns: which rows to keep, copy, make and weigh. Rows are places among the training rows."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np
from scipy.sparse import csr_array, vstack

from ..arrays import NO_ROWS, Floats, Ints, Random


@dataclass(frozen=True, eq=False)
class Parentage:
    """Rows to make."""

    shares: csr_array
    """A line for each, giving its parents' shares, which add up to 1."""
    first: Ints
    """The parent that gives it its class, categories and blanks."""
    noise: Floats
    """How far to shake it, in standard deviations of its class."""

    def __len__(self) -> int:
        return len(self.first)

    @staticmethod
    def between(start: Ints, end: Ints, gaps: Floats, rows: int) -> "Parentage":
        """Rows `gaps` of the way from `start` to `end`. The nearer one is the first parent."""
        shares = np.c_[1 - gaps, gaps].ravel(), np.c_[start, end].ravel(), np.arange(0, 2 * len(gaps) + 1, 2)
        return Parentage(
            csr_array(shares, (len(gaps), rows)), np.where(gaps > 0.5, end, start), np.zeros(len(gaps))
        )

    @staticmethod
    def around(parents: Ints, noise: float, rows: int) -> "Parentage":
        shares = np.ones(len(parents)), parents, np.arange(len(parents) + 1)
        return Parentage(csr_array(shares, (len(parents), rows)), parents, np.full(len(parents), noise))

    @staticmethod
    def averages(members: Ints, groups: Ints, weights: Floats, rows: int, random: Random) -> "Parentage":
        """One row for each group, with a first parent drawn fairly so that categories keep their shares."""
        _, lines = np.unique(groups, return_inverse=True)
        totals = np.bincount(lines, weights)
        shares = csr_array((weights / totals[lines], (lines, members)), (len(totals), rows))
        return Parentage(shares, draw_parents(shares, random), np.zeros(len(totals)))

    @staticmethod
    def joined(parts: Sequence["Parentage"], rows: int) -> "Parentage":
        if not parts:
            return Parentage.around(NO_ROWS, 0, rows)
        return Parentage(
            vstack([part.shares for part in parts], format="csr"),
            np.concatenate([part.first for part in parts]),
            np.concatenate([part.noise for part in parts]),
        )

    def take(self, lines: Ints | slice) -> "Parentage":
        return Parentage(self.shares[lines], self.first[lines], self.noise[lines])


def draw_parents(shares: csr_array, random: Random) -> Ints:
    """One parent for each line, with the chance of its share."""
    running = np.r_[0, np.cumsum(np.abs(shares.data))]
    low, high = running[shares.indptr[:-1]], running[shares.indptr[1:]]
    drawn = np.searchsorted(running, low + random.random(len(low)) * (high - low), side="right") - 1
    return shares.indices[np.minimum(drawn, shares.indptr[1:] - 1)].astype(np.int64)


@dataclass(eq=False)
class SamplingPlan:
    removed: list[Ints] = field(default_factory=list)
    copies: list[Ints] = field(default_factory=list)
    blends: list[Parentage] = field(default_factory=list)
    class_weights: Floats | None = None
    notes: list[str] = field(default_factory=list)
