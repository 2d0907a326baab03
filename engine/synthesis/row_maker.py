"""Works out the values of new rows.

A new row takes its categories, flags, blanks and special values from its first parent, which keeps
most rules by itself. Its other values are interpolated, put on their grids or moved to real values,
and completed by the rules that give a value. A row that still breaks a rule, or equals a parent, is drawn again.
"""

from dataclasses import replace
from enum import IntEnum

import numpy as np

from ..arrays import Floats, Ints, Mask, Random, fingerprint
from ..caching import cached_property
from ..progress import Progress
from ..table.rows import Rows
from .constraints import Constraints
from .find_formulas import evaluation_order
from .grids import ValueGrid
from .habits import RealValues
from .plan import Parentage, draw_parents
from .rules import Condition, Derivation, Formula, Lookup, Rule, broken_by_any, linked_groups

_MAX_REDRAWS = 8
"""After these, a row is its least flawed draw."""
_DEVIATION_PER_MEAN_ABSOLUTE = 1.25
"""In a normal distribution, the standard deviation over the mean absolute one, which outliers sway less."""
_MIN_DEVIATION_SHARE = 0.1
"""A class too small to show a spread gets this share of the column's."""
_NUDGE_IN_DEVIATIONS = 0.03
_NUDGE_IN_STEPS = 0.5
"""Each time that a row equals a parent, its noise grows by the larger of these. The steps are for the whole row."""
_GENTLE_NUDGES = 4
"""The first nudges leave alone the values at an end of their range."""
_REDRAWS_OF_REPEATS = 2
"""Few, since some tables have no more different rows to give."""


class Flaw(IntEnum):
    """What is wrong with a new row, from the least to the worst."""

    NONE = 0
    PARTLY_COPIED = 1
    """Some columns keep the first parent's values, since new ones broke a rule."""
    EQUALS_A_PARENT = 2
    BREAKS_A_RULE = 3


class RowMaker:
    """Values are laid out as (columns, rows), and a `Parentage` here has indices among `parents`."""

    def __init__(self, parents: Rows, constraints: Constraints) -> None:
        self.rules = constraints.rules
        self.sentinel_columns = constraints.columns_with_sentinels()
        self.original_values = parents.matrix()
        self.parent_values = self.original_values.copy() if self.sentinel_columns else self.original_values
        constraints.blank_sentinels(self.parent_values)
        self.parent_breaks_a_rule = broken_by_any(self.rules, self.parent_values)

        all_columns = list(range(len(parents.columns)))
        inherited = constraints.inherited_columns()
        interpolated = [column for column in all_columns if column not in inherited]
        # With nothing to interpolate, rows are new by taking different columns from different parents.
        self.changing_columns = sorted({*interpolated, *constraints.date_followers()}) or all_columns
        self.parent_fingerprints = fingerprint(self.parent_values[self.changing_columns], len(parents))
        self.groups = linked_groups(self.rules, self.changing_columns)
        self.rules_by_group = _rules_by_group(self.rules, self.groups)

        self.derivations = _derivations(self.rules, set(self.changing_columns)) if interpolated else []

        held_values = _held_values(constraints)
        self.interpolators = {
            column: _Interpolator(
                self.parent_values[column],
                parents.labels,
                constraints.grids[column],
                held_values[column],
                constraints.real_values(column),
                parents.columns[column].currencies(parents.real),
                column_count=len(interpolated),
            )
            for column in interpolated
        }

    def make(self, parentage: Parentage, random: Random, progress: Progress) -> tuple[Floats, Ints]:
        """The values of the new rows, and each row's `Flaw`."""
        nudges = np.zeros(len(parentage))
        values, flaws = self._draw(parentage, nudges, random)
        for _ in range(_MAX_REDRAWS):
            progress.check()
            flawed = np.flatnonzero(flaws != Flaw.NONE)
            if not len(flawed):
                break
            nudges[flaws == Flaw.EQUALS_A_PARENT] += 1
            new_values, new_flaws = self._draw(parentage.take(flawed), nudges[flawed], random)
            improved = new_flaws < flaws[flawed]
            values[:, flawed[improved]] = new_values[:, improved]
            flaws[flawed[improved]] = new_flaws[improved]
        if any(interpolator.real_values for interpolator in self.interpolators.values()):
            self._redraw_repeats(values, flaws, parentage, random)

        for column in self.sentinel_columns:
            is_blank = np.isnan(values[column])
            values[column, is_blank] = self.original_values[column, parentage.first[is_blank]]
        return values, flaws

    def _redraw_repeats(self, values: Floats, flaws: Ints, parentage: Parentage, random: Random) -> None:
        """Real values are fewer than those of a grid, so new rows can come out alike. Works in place."""
        fingerprints = fingerprint(values, len(parentage))
        for nudge in range(1, _REDRAWS_OF_REPEATS + 1):
            order = np.argsort(fingerprints, kind="stable")
            repeats = order[1:][np.diff(fingerprints[order]) == 0]
            if not len(repeats):
                break
            nudges = np.full(len(repeats), float(nudge))
            new_values, new_flaws = self._draw(parentage.take(repeats), nudges, random)
            no_worse = new_flaws <= flaws[repeats]
            redrawn = repeats[no_worse]
            values[:, redrawn] = new_values[:, no_worse]
            flaws[redrawn] = new_flaws[no_worse]
            fingerprints[redrawn] = fingerprint(values[:, redrawn], len(redrawn))

    def _draw(self, parentage: Parentage, nudges: Floats, random: Random) -> tuple[Floats, Ints]:
        if self.interpolators:
            values = self._interpolate(parentage, nudges, random)
        else:
            values = self._recombine(parentage, random)
        implausible = self._derive(values)

        flaws = np.zeros(len(parentage), dtype=np.int8)
        for group, rules in zip(self.groups, self.rules_by_group, strict=True):
            if not rules:
                continue
            invalid = broken_by_any(rules, values)
            for column in group:
                if column in implausible:
                    invalid |= implausible[column]
            values[np.ix_(group, invalid)] = self.parent_values[np.ix_(group, parentage.first[invalid])]
            flaws[invalid] = Flaw.PARTLY_COPIED
        flaws[self._equals_a_parent(values, parentage)] = Flaw.EQUALS_A_PARENT

        # By now a row can break a rule only if its first parent does.
        suspects = np.flatnonzero(self.parent_breaks_a_rule[parentage.first])
        flaws[suspects[broken_by_any(self.rules, values[:, suspects])]] = Flaw.BREAKS_A_RULE
        return values, flaws

    def _interpolate(self, parentage: Parentage, nudges: Floats, random: Random) -> Floats:
        values = self.parent_values.take(parentage.first, axis=1)
        for group in self.groups:
            # Columns under one rule round the same way, which keeps their order.
            rounding_draws = random.random(len(parentage))
            for column in group:
                if interpolator := self.interpolators.get(column):
                    values[column] = interpolator.draw(
                        parentage, values[column], nudges, rounding_draws, random
                    )
        return values

    def _recombine(self, parentage: Parentage, random: Random) -> Floats:
        """Each group of linked columns comes whole from one of the parents."""
        values = self.parent_values.take(parentage.first, axis=1)
        for group in self.groups:
            values[group] = self.parent_values[np.ix_(group, draw_parents(parentage.shares, random))]
        return values

    def _derive(self, values: Floats) -> dict[int, Mask]:
        """Applies the derivations in place. For each result column, marks the values that it could not have."""
        implausible: dict[int, Mask] = {}
        for rule in self.derivations:
            expected = rule.expected(values)
            values[rule.target] = np.where(np.isfinite(expected), expected, values[rule.target])
            if interpolator := self.interpolators.get(rule.target):
                implausible[rule.target] = interpolator.implausible(values[rule.target])
        return implausible

    def _equals_a_parent(self, values: Floats, parentage: Parentage) -> Mask:
        shares = parentage.shares
        fingerprints = fingerprint((values[column] for column in self.changing_columns), len(parentage))
        parent_counts = np.diff(shares.indptr)
        pair_is_equal = np.repeat(fingerprints, parent_counts) == self.parent_fingerprints[shares.indices]
        return np.logical_or.reduceat(pair_is_equal, shares.indptr[:-1])


def _derivations(rules: list[Rule], changing: set[int]) -> list[Derivation]:
    """The rules that give a changing column's value, in the order to apply them."""
    derivations = [rule for rule in rules if isinstance(rule, Derivation)]
    lookups = [rule for rule in derivations if isinstance(rule, Lookup) and rule.source in changing]
    formulas = evaluation_order([rule for rule in derivations if isinstance(rule, Formula)])
    others = [rule for rule in derivations if not isinstance(rule, Lookup | Formula)]
    # One rule's result may be another's input, as a computed date is for its weekday. So those run again.
    results = {rule.target for rule in [*formulas, *others]}
    ordered: list[Derivation] = [*lookups, *formulas, *others]
    again = [rule for rule in ordered if results & (set(rule.column_indices) - {rule.target})]
    if others or any(isinstance(rule, Lookup) for rule in again):
        ordered += again
    return [rule for rule in ordered if rule.target in changing]


def _rules_by_group(rules: list[Rule], groups: list[Ints]) -> list[list[Rule]]:
    """A rule's changing columns all lie in one group. A rule with none is left out."""
    group_of = {column: index for index, group in enumerate(groups) for column in group.tolist()}
    by_group: list[list[Rule]] = [[] for _ in groups]
    for rule in rules:
        if changing := [column for column in rule.column_indices if column in group_of]:
            by_group[group_of[changing[0]]].append(rule)
    return by_group


def _held_values(constraints: Constraints) -> dict[int, list[float]]:
    """For each measured column, the values that a new row takes over unchanged: heaps, and those of conditions."""
    held = {column: grid.heaps.tolist() for column, grid in constraints.grids.items()}
    conditions = [rule for rule in constraints.rules if isinstance(rule, Condition)]
    for condition in conditions:
        for case in condition.cases:
            for column, value in ((condition.source, case.value), (case.target, case.result)):
                if column in held and not np.isnan(value):
                    held[column].append(value)
    return held


class _Interpolator:
    """Draws new values for one number or date column."""

    def __init__(
        self,
        parent_values: Floats,
        parent_labels: Ints,
        grid: ValueGrid,
        held_values: list[float],
        real_values: RealValues | None,
        parent_currencies: Ints,
        column_count: int,
    ) -> None:
        """With no `real_values`, any value on the grid will do. `column_count` columns are interpolated."""
        self.parent_labels = parent_labels
        self.real_values = real_values
        self.is_ordinary = ~np.isnan(parent_values)
        if held_values:
            self.is_ordinary &= ~np.isin(parent_values, held_values)
        positions = parent_values
        if real_values:
            positions = real_values.positions_of(parent_values)
            self.parent_groups = real_values.groups_of(parent_values, parent_currencies)
        self.ordinary_or_zero = np.where(self.is_ordinary, positions, 0)
        self.held_values = held_values
        # The grid was learned from a sample, which may lack the most extreme parents.
        low = parent_values[self.is_ordinary].min(initial=grid.low)
        high = parent_values[self.is_ordinary].max(initial=grid.high)
        self.grid = replace(grid, low=low, high=high)
        self.limits = min([low, *held_values]), max([high, *held_values])
        self.min_nudge = _NUDGE_IN_STEPS * grid.unit / np.sqrt(column_count)

    def implausible(self, values: Floats) -> Mask:
        """Marks the computed values that leave the column's range or break its habits."""
        low, high = self.limits
        implausible = (values < low) | (values > high)
        if self.real_values:
            implausible |= self.real_values.out_of_style(values) & ~np.isin(values, self.held_values)
        return implausible

    @cached_property
    def class_deviations(self) -> Floats:
        labels = self.parent_labels
        counts = np.maximum(np.bincount(labels, self.is_ordinary), 1)
        means = np.bincount(labels, self.ordinary_or_zero) / counts
        distances = np.where(self.is_ordinary, np.abs(self.ordinary_or_zero - means[labels]), 0)
        mean_absolute = np.bincount(labels, distances) / counts
        return np.maximum(
            _DEVIATION_PER_MEAN_ABSOLUTE * mean_absolute, _MIN_DEVIATION_SHARE * self.grid.deviation
        )

    def draw(
        self,
        parentage: Parentage,
        first_values: Floats,
        nudges: Floats,
        rounding_draws: Floats,
        random: Random,
    ) -> Floats:
        """A row whose first parent has a blank or a held value keeps it, as given in `first_values`."""
        changes = self.is_ordinary[parentage.first]
        values = parentage.shares @ self.ordinary_or_zero
        if not self.is_ordinary.all():
            # The parents that have an ordinary value share the weight of those that do not.
            ordinary_shares = parentage.shares @ self.is_ordinary.astype(float)
            values /= np.where(changes, ordinary_shares, 1)
        if parentage.noise.any() or nudges.any():
            values = self._with_noise(values, parentage, nudges, random)
        if self.real_values:
            values = self.real_values.near(values, self.parent_groups[parentage.first], rounding_draws)
        else:
            values = self.grid.round_at_random(values, rounding_draws)
        return np.where(changes, values, first_values)

    def _with_noise(self, values: Floats, parentage: Parentage, nudges: Floats, random: Random) -> Floats:
        deviations = self.class_deviations[self.parent_labels[parentage.first]]
        nudge_sizes = np.maximum(_NUDGE_IN_DEVIATIONS * deviations, self.min_nudge)
        # Noise can move a value at the end of its range only inward, which would shift the column's mean.
        room = np.maximum(np.minimum(values - self.grid.low, self.grid.high - values), 0)
        limits = np.where(nudges <= _GENTLE_NUDGES, room / 2, np.inf)
        scales = parentage.noise * deviations + np.minimum(nudges * nudge_sizes, limits)
        values = values + scales * random.standard_normal(len(values))
        # Reflecting at the ends keeps values from piling up there.
        low, high = self.grid.low, self.grid.high
        above_low = np.abs(values - low)
        return high - np.abs(high - low - above_low)
