"""Turns parentage into values that could be real. Every strategy's rows are made here.

A new row takes its categories, flags, blanks and special values from its first parent, which keeps
most rules by itself. Its other values are blended, put on their grids, and completed by formulas
and lookups. A row that still breaks a rule, or equals a parent, is drawn again.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats, Ints, Mask, Random, batches, fingerprint, rows_by_class
from ..progress import Progress, in_parallel
from ..table.rows import Rows
from .find_formulas import working_order
from .grids import snap
from .patterns import Patterns
from .plan import Parentage, draw_parents
from .rules import Formula, Lookup, Rule, When, linked_groups

_TRIES = 8
_CELLS_A_PIECE = 1_000_000
_SOUND, _PARTLY_COPIED, _COPY, _BROKEN = range(4)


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

    def take(self, lines: Ints) -> "SyntheticRows":
        return SyntheticRows(self.parentage.take(lines), self.values[:, lines])


def build(
    rows: Rows, parentage: Parentage, patterns: Patterns, random: Random, progress: Progress
) -> SyntheticRows:
    is_parent = np.zeros(len(rows), dtype=bool)
    is_parent[parentage.shares.indices] = True
    renumbered = np.cumsum(is_parent) - 1
    shares = parentage.shares
    compact = csr_array(
        (shares.data, renumbered[shares.indices], shares.indptr), (len(parentage), is_parent.sum())
    )
    local = replace(parentage, shares=compact, first=renumbered[parentage.first])
    builder = _Builder(rows.take(np.flatnonzero(is_parent)), patterns)

    values, flaws = np.empty((len(rows.columns), len(parentage))), np.empty(len(parentage), dtype=np.int8)
    parts = batches(len(parentage), max(2_000, _CELLS_A_PIECE // max(len(rows.columns), 1)))

    def fill(job: tuple[slice, Random]) -> None:
        values[:, job[0]], flaws[job[0]] = builder.make(local.take(job[0]), job[1], progress)

    list(in_parallel(fill, list(zip(parts, random.spawn(len(parts)), strict=True)), progress))

    # A parent that is itself an exception to a rule hands its turn to others of its class.
    lines = np.arange(len(parentage))
    for members in rows_by_class(parentage.labels):
        broken, sound = members[flaws[members] == _BROKEN], members[flaws[members] != _BROKEN]
        if len(broken) and len(sound):
            stand_ins = random.choice(sound, len(broken))
            again, again_flaws = builder.make(local.take(stand_ins), random, progress)
            values[:, broken] = np.where(again_flaws == _BROKEN, values[:, stand_ins], again)
            lines[broken] = stand_ins
    return SyntheticRows(parentage.take(lines) if (flaws == _BROKEN).any() else parentage, values)


class _Builder:
    def __init__(self, parents: Rows, patterns: Patterns) -> None:
        self.labels, self.rules = parents.labels, patterns.rules
        self.as_found = parents.matrix()
        self.with_stand_ins = [
            p for p, grid in patterns.grids.items() if grid.stand_ins is not None and len(grid.stand_ins)
        ]
        self.parents = (
            patterns.blank_stand_ins(self.as_found.copy()) if self.with_stand_ins else self.as_found
        )
        every, fixed = range(len(self.parents)), patterns.fixed_columns()
        self.free = [place for place in every if place not in fixed]
        # With nothing to blend, rows are new by taking different columns from different parents.
        self.moving = self.free or list(every)
        self.groups = linked_groups([rule.places for rule in self.rules], self.moving)
        group_of = {place: number for number, group in enumerate(self.groups) for place in group}
        self.rules_of: list[list[Rule]] = [[] for _ in self.groups]
        for rule in self.rules:
            if touched := [group_of[place] for place in rule.places if place in group_of]:
                self.rules_of[touched[0]].append(rule)
        self.exceptions = _broken(self.rules, self.parents)
        self.prints = fingerprint(self.parents[self.moving], len(parents))

        formulas = working_order([rule for rule in self.rules if isinstance(rule, Formula)])
        lookups = [rule for rule in self.rules if isinstance(rule, Lookup) and rule.source not in fixed]
        self.keys = {rule.source: rule.keys for rule in lookups}
        workings: list[Lookup | Formula] = [*lookups, *formulas]
        self.workings = [rule for rule in workings if rule.target not in fixed]

        held = {
            place: [] if (heaps := patterns.grids[place].heaps) is None else list(heaps)
            for place in self.free
        }
        for rule in self.rules:
            for case in rule.cases if isinstance(rule, When) else ():
                held.get(rule.places[0], []).append(case.value)
                held.get(case.target, []).append(case.result)
        self.grids, self.plain, self.blendable, self.limits = {}, {}, {}, {}
        for place in self.free:
            values, grid = self.parents[place], patterns.grids[place]
            blendable = ~np.isnan(values) & ~np.isin(values, held[place])
            self.blendable[place], self.plain[place] = blendable, np.where(blendable, values, 0)
            low, high = values[blendable].min(initial=grid.low), values[blendable].max(initial=grid.high)
            self.grids[place] = replace(grid, low=low, high=high)
            self.limits[place] = min([low, *held[place]]), max([high, *held[place]])

    def _deviations(self, place: int) -> Floats:
        """The column's spread within each class, with a floor for classes too small to show one."""
        blendable, plain = self.blendable[place], self.plain[place]
        counts = np.maximum(np.bincount(self.labels, blendable), 1)
        means = np.bincount(self.labels, plain) / counts
        typical = np.bincount(self.labels, np.abs(plain - means[self.labels]) * blendable) / counts
        return np.maximum(1.25 * typical, 0.1 * self.grids[place].deviation)

    def make(self, parentage: Parentage, random: Random, progress: Progress) -> tuple[Floats, Ints]:
        values, flaws = self._attempt(parentage, np.zeros(len(parentage)), random)
        shake = np.zeros(len(parentage))
        for _ in range(_TRIES):
            progress.check()
            if not len(again := np.flatnonzero(flaws != _SOUND)):
                break
            shake[again] += flaws[again] == _COPY
            new_values, new_flaws = self._attempt(parentage.take(again), shake[again], random)
            better = new_flaws < flaws[again]
            values[:, again[better]], flaws[again[better]] = new_values[:, better], new_flaws[better]
        for place in self.with_stand_ins:
            values[place] = np.where(
                np.isnan(values[place]), self.as_found[place, parentage.first], values[place]
            )
        return values, flaws

    def _attempt(self, parentage: Parentage, shake: Floats, random: Random) -> tuple[Floats, Ints]:
        values = self.parents.take(parentage.first, axis=1)
        flaws = np.zeros(len(parentage), dtype=np.int8)
        for group in self.groups:
            if not self.free:
                values[group] = self.parents[np.ix_(group, draw_parents(parentage.shares, random))]
                continue
            # Columns under one rule round the same way, which keeps their order.
            luck = random.random(len(parentage))
            for place in group:
                values[place] = self._blend(place, parentage, values[place], shake, luck, random)
        out_of_range = {}
        for rule in self.workings:
            expected, (low, high) = rule.expected(values), self.limits[rule.target]
            out_of_range[rule.target] = (expected < low) | (expected > high)
            values[rule.target] = np.where(np.isfinite(expected), expected, values[rule.target])
        for group, rules in zip(self.groups, self.rules_of, strict=True):
            if rules:
                wrong = np.any(
                    [_broken(rules, values), *(out_of_range[p] for p in group if p in out_of_range)], axis=0
                )
                values[np.ix_(group, wrong)] = self.parents[np.ix_(group, parentage.first[wrong])]
                flaws[wrong] = _PARTLY_COPIED

        prints = np.repeat(
            fingerprint((values[place] for place in self.moving), len(parentage)),
            np.diff(parentage.shares.indptr),
        )
        flaws[
            np.logical_or.reduceat(
                prints == self.prints[parentage.shares.indices], parentage.shares.indptr[:-1]
            )
        ] = _COPY
        doubtful = np.flatnonzero(self.exceptions[parentage.first])
        flaws[doubtful[_broken(self.rules, values[:, doubtful])]] = _BROKEN
        return values, flaws

    def _blend(
        self, place: int, parentage: Parentage, first: Floats, shake: Floats, luck: Floats, random: Random
    ) -> Floats:
        grid, blendable = self.grids[place], self.blendable[place]
        values, moves = parentage.shares @ self.plain[place], blendable[parentage.first]
        if not blendable.all():
            values /= np.where(moves, parentage.shares @ blendable.astype(float), 1)
        if parentage.noise.any() or shake.any():
            deviations = self._deviations(place)[self.labels[parentage.first]]
            nudge = shake * np.maximum(0.03 * deviations, 0.5 * grid.unit / np.sqrt(len(self.free)))
            values += (parentage.noise * deviations + nudge) * random.standard_normal(len(values))
            # Bouncing off the ends keeps values from piling up there.
            values = grid.high - np.abs(grid.high - grid.low - np.abs(values - grid.low))
        values = (
            snap(values, self.keys[place], luck) if place in self.keys else grid.settle(values, first, luck)
        )
        return np.where(moves, values, first)


def _broken(rules: list[Rule], values: Floats) -> Mask:
    broken = np.zeros(values.shape[1], dtype=bool)
    for rule in rules if values.shape[1] else ():
        broken |= rule.broken(values)
    return broken
