"""Works out the values of new rows.

A new row takes its categories, flags, blanks and special values from its first parent, which keeps
most rules by itself. Its other values are interpolated, put on their grids, and completed by formulas
and lookups. A row that still breaks a rule, or equals a parent, is drawn again.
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
from .grids import ValueGrid, snap
from .plan import Parentage, draw_parents
from .rules import Condition, Formula, Lookup, Rule, broken_by_any, linked_groups

_MAX_REDRAWS = 8
"""After these, a row is its least flawed draw."""
_DEVIATION_PER_MEAN_ABSOLUTE = 1.25
"""In a normal distribution, the standard deviation over the mean absolute one, which outliers sway less."""
_MIN_DEVIATION_SHARE = 0.1
"""A class too small to show a spread gets this share of the column's."""
_NUDGE_IN_DEVIATIONS = 0.03
_NUDGE_IN_STEPS = 0.5
"""Each time that a row equals a parent, its noise grows by the larger of these. The steps are for the whole row."""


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
        self.changing_columns = interpolated or all_columns
        self.parent_fingerprints = fingerprint(self.parent_values[self.changing_columns], len(parents))
        self.groups = linked_groups(self.rules, self.changing_columns)
        self.rules_by_group = _rules_by_group(self.rules, self.groups)

        lookups = [rule for rule in self.rules if isinstance(rule, Lookup) and rule.source not in inherited]
        formulas = evaluation_order([rule for rule in self.rules if isinstance(rule, Formula)])
        derivations: list[Lookup | Formula] = [*lookups, *formulas]
        self.derivations = [rule for rule in derivations if rule.target not in inherited]

        lookup_keys = {rule.source: rule.keys for rule in lookups}
        held_values = _held_values(constraints)
        self.interpolators = {
            column: _Interpolator(
                self.parent_values[column],
                parents.labels,
                constraints.grids[column],
                held_values[column],
                lookup_keys.get(column),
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

        for column in self.sentinel_columns:
            is_blank = np.isnan(values[column])
            values[column, is_blank] = self.original_values[column, parentage.first[is_blank]]
        return values, flaws

    def _draw(self, parentage: Parentage, nudges: Floats, random: Random) -> tuple[Floats, Ints]:
        if self.interpolators:
            values = self._interpolate(parentage, nudges, random)
        else:
            values = self._recombine(parentage, random)
        out_of_range = self._derive(values)

        flaws = np.zeros(len(parentage), dtype=np.int8)
        for group, rules in zip(self.groups, self.rules_by_group, strict=True):
            if not rules:
                continue
            invalid = broken_by_any(rules, values)
            for column in group:
                if column in out_of_range:
                    invalid |= out_of_range[column]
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
                interpolator = self.interpolators[column]
                values[column] = interpolator.draw(parentage, values[column], nudges, rounding_draws, random)
        return values

    def _recombine(self, parentage: Parentage, random: Random) -> Floats:
        """Each group of linked columns comes whole from one of the parents."""
        values = self.parent_values.take(parentage.first, axis=1)
        for group in self.groups:
            values[group] = self.parent_values[np.ix_(group, draw_parents(parentage.shares, random))]
        return values

    def _derive(self, values: Floats) -> dict[int, Mask]:
        """Applies lookups and formulas in place. For each result column, marks the rows that leave its range."""
        out_of_range = {}
        for rule in self.derivations:
            expected = rule.expected(values)
            low, high = self.interpolators[rule.target].limits
            out_of_range[rule.target] = (expected < low) | (expected > high)
            values[rule.target] = np.where(np.isfinite(expected), expected, values[rule.target])
        return out_of_range

    def _equals_a_parent(self, values: Floats, parentage: Parentage) -> Mask:
        shares = parentage.shares
        fingerprints = fingerprint((values[column] for column in self.changing_columns), len(parentage))
        parent_counts = np.diff(shares.indptr)
        pair_is_equal = np.repeat(fingerprints, parent_counts) == self.parent_fingerprints[shares.indices]
        return np.logical_or.reduceat(pair_is_equal, shares.indptr[:-1])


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
        lookup_keys: Floats | None,
        column_count: int,
    ) -> None:
        """A column that fixes another must take one of its `lookup_keys`. `column_count` are interpolated."""
        self.parent_labels = parent_labels
        self.lookup_keys = lookup_keys
        self.is_ordinary = ~np.isnan(parent_values) & ~np.isin(parent_values, held_values)
        self.ordinary_or_zero = np.where(self.is_ordinary, parent_values, 0)
        # The grid was learned from a sample, which may lack the most extreme parents.
        low = parent_values[self.is_ordinary].min(initial=grid.low)
        high = parent_values[self.is_ordinary].max(initial=grid.high)
        self.grid = replace(grid, low=low, high=high)
        self.limits = min([low, *held_values]), max([high, *held_values])
        self.min_nudge = _NUDGE_IN_STEPS * grid.unit / np.sqrt(column_count)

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
        if self.lookup_keys is None:
            values = self.grid.round_at_random(values, first_values, rounding_draws)
        else:
            values = snap(values, self.lookup_keys, rounding_draws)
        return np.where(changes, values, first_values)

    def _with_noise(self, values: Floats, parentage: Parentage, nudges: Floats, random: Random) -> Floats:
        deviations = self.class_deviations[self.parent_labels[parentage.first]]
        nudge_sizes = np.maximum(_NUDGE_IN_DEVIATIONS * deviations, self.min_nudge)
        scales = parentage.noise * deviations + nudges * nudge_sizes
        values = values + scales * random.standard_normal(len(values))
        # Reflecting at the ends keeps values from piling up there.
        low, high = self.grid.low, self.grid.high
        above_low = np.abs(values - low)
        return high - np.abs(high - low - above_low)
