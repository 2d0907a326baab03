"""One pass through a large file: it counts every stratum, and holds the rows that may be drawn.

Each row has a ticket between 0 and 1, made from its number and the seed, and is drawn if that is below its
stratum's rate. The rates only fall as the counts grow, so a row that is let go is never missed, and the
sample is the same whatever the size of the blocks.
"""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from ..arrays import Floats, Ints, Mask
from ..files.streaming import Block

_MARGIN = 1.3
"""More rows are held than the counts so far call for, since the final counts may call for a few more."""
_GROWTH_BEFORE_PRUNING = 1.3


class Fate(NamedTuple):
    """What names a stratum."""

    label: str
    removed_by: int | None = None


Rates = dict[Fate, float]


def tickets(row_numbers: Ints, seed: int) -> Floats:
    """SplitMix64, which gives any position of its sequence directly."""
    start = np.random.default_rng(seed).integers(2**63, dtype=np.uint64)
    mixed = row_numbers.astype(np.uint64)
    mixed *= np.uint64(0x9E3779B97F4A7C15)
    mixed += start
    for shift, multiplier in ((30, 0xBF58476D1CE4E5B9), (27, 0x94D049BB133111EB)):
        mixed ^= mixed >> np.uint64(shift)
        mixed *= np.uint64(multiplier)
    return (mixed >> np.uint64(11)).view(np.int64) / 2**53


@dataclass(frozen=True, eq=False)
class Held:
    """Rows in the file's order."""

    records: pa.Table
    row_numbers: Ints
    tickets: Floats
    strata: Ints
    """For each row, an index into a list of fates."""

    def where(self, is_kept: Mask) -> "Held":
        if is_kept.all():
            return self
        rows = np.flatnonzero(is_kept)
        return Held(self.records.take(rows), self.row_numbers[rows], self.tickets[rows], self.strata[rows])


class Offer(NamedTuple):
    """What one block adds."""

    fates: list[Fate]
    counts: Ints
    held: Held


class Pool:
    def __init__(self, seed: int, rates_for: Callable[[dict[Fate, int]], Rates]) -> None:
        """`rates_for` gives the rates that some counts call for."""
        self.counts: Counter[Fate] = Counter()
        self._seed = seed
        self._rates_for = rates_for
        self._cut_offs: Rates = {}
        self._first_rows: dict[Fate, int] = {}
        """Always held, in case none of a stratum's rows is drawn."""
        self._parts: list[Held] = []
        self._rows_held = self._rows_after_pruning = 0

    def sift(self, block: Block, fates: list[Fate], strata: Ints) -> Offer:
        """Any thread may call this: a cut-off that is out of date only holds more rows."""
        cut_offs = np.array([self._cut_offs.get(fate, 1.0) for fate in fates])
        rows = Held(block.records, block.row_numbers, tickets(block.row_numbers, self._seed), strata)
        return Offer(
            fates, np.bincount(strata, minlength=len(fates)), rows.where(rows.tickets < cut_offs[strata])
        )

    def add(self, offer: Offer) -> None:
        """In the file's order."""
        held = offer.held
        for index, (fate, count) in enumerate(zip(offer.fates, offer.counts.tolist(), strict=True)):
            if fate not in self.counts:
                self._first_rows[fate] = int(held.row_numbers[np.argmax(held.strata == index)])
            self.counts[fate] += count
        index_of = {fate: index for index, fate in enumerate(self.counts)}
        strata = np.array([index_of[fate] for fate in offer.fates], dtype=np.int16)[held.strata]
        self._parts.append(Held(held.records, held.row_numbers, held.tickets, strata))
        self._rows_held += len(strata)
        if self._rows_held > _GROWTH_BEFORE_PRUNING * self._rows_after_pruning:
            self._prune()

    def _prune(self) -> None:
        rates = self._rates_for(self.counts)
        self._keep({fate: _MARGIN * rate for fate, rate in rates.items()})
        self._rows_held = self._rows_after_pruning = sum(len(part.strata) for part in self._parts)

    def _keep(self, rates: Rates) -> None:
        self._cut_offs = self.within_reach(rates)
        by_stratum = np.array(list(self._cut_offs.values()))
        first_rows = list(self._first_rows.values())
        # One by one, so that the parts are never all held twice.
        for index, part in enumerate(self._parts):
            is_drawn = part.tickets < by_stratum[part.strata]
            self._parts[index] = part.where(is_drawn | np.isin(part.row_numbers, first_rows))
        self._parts = [part for part in self._parts if len(part.strata)]

    def within_reach(self, rates: Rates) -> Rates:
        """The same, unless rows that they would draw have been let go."""
        return {fate: min(rates[fate], self._cut_offs.get(fate, 1.0)) for fate in self.counts}

    def draw(self, rates: Rates) -> Held:
        """It lets the other rows go, so only lower rates can follow. The strata are indices into `counts`."""
        self._keep(rates)
        tickets = np.concatenate([part.tickets for part in self._parts])
        strata = np.concatenate([part.strata for part in self._parts])
        row_numbers = np.concatenate([part.row_numbers for part in self._parts])
        is_drawn = tickets < np.array(list(self._cut_offs.values()))[strata]
        has_none = np.bincount(strata[is_drawn], minlength=len(self.counts)) == 0
        is_kept = is_drawn | has_none[strata]
        starts = np.cumsum([len(part.strata) for part in self._parts])[:-1]
        parts = zip(self._parts, np.split(is_kept, starts), strict=True)
        records = pa.concat_tables(part.where(mask).records for part, mask in parts)
        return Held(records, row_numbers[is_kept], tickets[is_kept], strata[is_kept])
