"""Finds lookups, conditions, orders and one-of groups.

Every search first tries all pairs of columns on a few rows at once, and checks only the survivors in full.
"""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints, Mask, equal_nan
from ..progress import Progress
from .evidence import Evidence
from .rules import Case, Columns, Lookup, OneOf, Order, When

_PROBES = (24, 400)
_VALUES_A_COLUMN = 20
_MOST_PARTNERS = 40
"""Of one column. Each adds little, and a wide table could have thousands."""


class LinkFinder:
    def __init__(self, evidence: Evidence, columns: Columns, progress: Progress) -> None:
        self.evidence, self.columns, self.progress = evidence, columns, progress
        self.values = evidence.values
        # Codes by row, with 0 for blanks, so that a few rows of every column are quick to fetch.
        self.known: list[Floats] = []
        self.counts: list[Ints] = []
        self.codes = np.zeros(self.values.shape[::-1], dtype=np.int16)
        for place, values in enumerate(self.values):
            filled = ~np.isnan(values)
            known, codes, counts = np.unique(values[filled], return_inverse=True, return_counts=True)
            self.known.append(np.r_[np.nan, known])
            self.counts.append(np.r_[len(values) - len(codes), counts])
            self.codes[filled, place] = codes + 1
        self.disagreement = np.array(
            [1 - ((counts[1:] / max(counts[1:].sum(), 1)) ** 2).sum() for counts in self.counts]
        )
        self.varied = np.flatnonzero([np.count_nonzero(counts) > 1 for counts in self.counts])

    def _steady_between(self, left: Ints, right: Ints, others: Ints) -> Ints:
        """The columns among `others` in which these pairs of rows agree, blanks aside."""
        for probes in _PROBES:
            one, two = self.codes[left[:probes]][:, others], self.codes[right[:probes]][:, others]
            clashes = np.count_nonzero((one != two) & (one > 0) & (two > 0), axis=0)
            others = others[clashes <= 2 + 0.02 * len(one)]
        return others

    def lookups(self) -> Iterator[Lookup]:
        for source in self.varied.tolist():
            self.progress.check()
            counts, codes = self.counts[source][1:], self.codes[:, source]
            # A measurement that repeats only its zeros fixes nothing; that is a condition.
            if len(counts) < 2 or (
                self.columns[source].measured and len(counts) > (counts.sum() - counts.max()) / 2 + 2
            ):
                continue
            order = np.argsort(codes, kind="stable")
            paired = np.flatnonzero((codes[order[1:]] == codes[order[:-1]]) & (codes[order[1:]] > 0))
            paired = paired[np.argsort(order[paired])]
            others = self.varied[
                self.disagreement[self.varied] * len(paired) > self.evidence.surprise_needed / 20
            ]
            targets = self._steady_between(order[paired], order[paired + 1], others[others != source])
            for target in _nearest_to(source, targets):
                if rule := self._lookup(int(source), target):
                    yield rule

    def _lookup(self, source: int, target: int) -> Lookup | None:
        keys, results = self.codes[:, source].astype(np.int64), self.codes[:, target]
        applies, width = (keys > 0) & (results > 0), len(self.known[target])
        pairs, counts = np.unique((keys * width + results)[applies], return_counts=True)
        pairs = pairs[np.argsort(-counts, kind="stable")]
        found, first = np.unique(pairs // width, return_index=True)
        if len(found) < 2:
            return None
        rule = Lookup(source, target, self.known[source][found], self.known[target][pairs[first] % width])
        chance = 1 - ((np.bincount(results[applies]) / applies.sum()) ** 2).sum()
        trials = int(applies.sum()) - len(found)
        return rule if self.evidence.supports(applies, rule.broken(self.values), chance, trials) else None

    def conditions(self, explained: set[tuple[int, int]]) -> Iterator[When]:
        top_share = np.array([counts.max() / self.evidence.rows for counts in self.counts])
        for source in self.varied.tolist():
            self.progress.check()
            counts, cases = self.counts[source], []
            frequent = np.argsort(-counts, kind="stable")[:_VALUES_A_COLUMN]
            if self.columns[source].measured and len(counts) > 12:
                frequent = frequent[counts[frequent] >= 0.03 * self.evidence.rows][:3]
            for code in frequent[counts[frequent] >= 8]:
                rows = np.flatnonzero(self.codes[:, source] == code)
                targets = self._steady_between(rows[:-1], rows[1:], self.varied[self.varied != source])
                # Finding a column's usual value in these rows must be a surprise, or it proves nothing.
                usual = self.codes[rows[: _PROBES[1]]][:, targets]
                dull = -np.log(top_share[targets]) * len(rows) < self.evidence.surprise_needed
                dull &= np.median(usual, axis=0) == [self.counts[target].argmax() for target in targets]
                for target in _nearest_to(source, targets[~dull]):
                    if (not code or (source, target) not in explained) and (
                        case := self._case(source, code, target)
                    ):
                        cases.append(case)
            if cases:
                yield When(source, tuple(cases))

    def _case(self, source: int, code: int, target: int) -> Case | None:
        applies, counts = self.codes[:, source] == code, self.counts[target]
        tally = np.bincount(self.codes[applies, target], minlength=2)
        if tally[0] >= 0.9 * tally.sum():
            result, chance = 0, 1 - counts[0] / counts.sum()
        else:
            result = int(tally[1:].argmax()) + 1
            chance = 1 - counts[result] / counts[1:].sum()
            applies = applies & (self.codes[:, target] > 0)
        case = Case(float(self.known[source][code]), target, float(self.known[target][result]))
        broken = case.broken(self.values[source], self.values[target])
        return case if self.evidence.supports(applies, broken, chance) else None

    def one_of_groups(self) -> Iterator[OneOf]:
        flags = [
            place for place in self.varied.tolist()
            if self.columns[place].kind == "number" and self.known[place][1:].tolist() == [0, 1]
        ]  # fmt: skip
        set_in = (self.values[flags] == 1).astype(np.float32)
        sizes, together = set_in.sum(axis=1), set_in @ set_in.T
        apart = together <= np.minimum(self.evidence.strays_allowed, np.minimum.outer(sizes, sizes) / 4)
        complete = np.count_nonzero(~np.isnan(self.values[flags]), axis=1)
        free = np.ones(len(flags), dtype=bool)
        for start in range(len(flags)):
            self.progress.check()
            group, open_to = [start], free & apart[start] & free[start]
            while open_to.any() and sizes[group].sum() < complete[start]:
                group.append(int(np.argmax(np.roll(open_to, -start)) + start) % len(flags))
                open_to &= apart[group[-1]]
            rule = OneOf(tuple(flags[member] for member in group))
            applies = ~np.isnan(self.values[list(rule.members)].sum(axis=0))
            if len(group) > 1 and self.evidence.supports(applies, rule.broken(self.values), 0.3):
                free[group] = False
                yield rule

    def orders(self, kind: str) -> Iterator[Order]:
        places: Ints = np.array(
            [p for p in self.varied.tolist() if self.columns[p].kind == kind and len(self.known[p]) > 3],
            dtype=int,
        )
        values = self.values[places]
        low, high = np.array([self.known[place][[1, -1]] for place in places]).reshape(-1, 2).T
        below = np.zeros((len(places), len(places)), dtype=np.float32)
        for lower, mine in enumerate(values):
            self.progress.check()
            uppers = np.flatnonzero((high[lower] >= low) & (np.arange(len(places)) != lower))
            for probes in _PROBES:
                above = np.count_nonzero(mine[:probes] > values[uppers, :probes], axis=1)
                uppers = uppers[above <= 2 + 0.01 * probes]
            below[lower, uppers] = 1
        # If a ≤ b and b ≤ c, a ≤ c need not be said; in a wide table it could not be afforded.
        if below.sum() > 10 * _MOST_PARTNERS:
            below[(below @ below > 0)] = 0
        for lower in range(len(places)):
            self.progress.check()
            for upper in _nearest_to(lower, np.flatnonzero(below[lower])):
                if rule := self._order(int(places[lower]), int(places[upper])):
                    yield rule

    def _order(self, lower: int, upper: int) -> Order | None:
        left, right = self.values[lower], self.values[upper]
        applies: Mask = ~np.isnan(left) & ~np.isnan(right)
        broken = left > right
        if broken.sum() > self.evidence.strays_allowed or not applies.any():
            return None
        chance = np.searchsorted(np.sort(right[applies]), left[applies]).mean() / applies.sum()
        if self.evidence.supports(applies, broken, chance):
            return Order(lower, upper, strict=not equal_nan(left, right)[applies].any())
        return None


def _nearest_to(place: int, others: Ints) -> list[int]:
    return sorted(others[np.argsort(np.abs(others - place), kind="stable")[:_MOST_PARTNERS]].tolist())
