"""Learns what real rows are like: each column's grid and habits, and the rules between columns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import permutations

import numpy as np

from ..arrays import Floats, fingerprint, subsample_by_class
from ..caching import cached_property
from ..progress import Progress
from ..recipe import Recipe
from ..table.rows import Rows
from . import find_derived
from .derived_rules import Bands, CalendarPart, Together
from .find_formulas import find_formulas
from .find_habits import find_real_values
from .find_links import LinkFinder
from .find_together import find_together
from .grids import ValueGrid, find_grid
from .habits import RealValues
from .parse_rule import parse_rule
from .rule_sample import RuleSample
from .rules import Columns, Lookup, Rule
from .summaries import summarise
from .user_rules import check_against_real_rows

# Patterns are learned from a sample of the rows, which is smaller for a wide table.
_MIN_ROWS = 2_000
_MAX_ROWS = 20_000
_MAX_CELLS = 6_000_000


@dataclass(frozen=True, eq=False)
class Constraints:
    rows: Rows
    """The training rows that all this was learned from."""
    grids: dict[int, ValueGrid]
    """For each number or date column, by its index."""
    rules: list[Rule]

    @property
    def columns(self) -> Columns:
        return self.rows.columns

    def for_recipe(self, recipe: Recipe, is_fold: bool = False) -> "Constraints":
        """Less the rules that the user has turned off, and with those that the user has added.

        A fold does not judge the user's rules: by chance, it may hold the few rows that break one.
        """
        keys_off = set(recipe.rules_off)
        if keys_off:
            for summary in summarise(self.rules, self.columns):
                if summary.key in recipe.rules_off:
                    keys_off.update(summary.rule_keys)
        kept = [rule for rule in self.rules if rule.key(self.columns) not in keys_off]
        added = [
            parse_rule(text, self.columns, self.grids) if is_fold else self.user_rule(text)
            for text in recipe.rules_added
        ]
        return replace(self, rules=[*kept, *added])

    def user_rule(self, text: str) -> Rule:
        """Raises UserError for a rule that cannot be read, or that the real rows do not bear out."""
        rule = parse_rule(text, self.columns, self.grids)
        values = self.rows.matrix()
        self.blank_sentinels(values)
        check_against_real_rows(rule, values, self.rows.labels)
        return rule

    def real_values(self, column: int) -> RealValues | None:
        """The values that new rows choose among, if the column has habits or fixes another."""
        return find_real_values(
            self.rows.values(column),
            self.rows.labels,
            self.columns[column].currencies(self.rows.real),
            self.grids[column],
            is_date=self.columns[column].kind == "date",
            is_a_key=column in self._key_columns,
        )

    @cached_property
    def _key_columns(self) -> set[int]:
        lookups = [rule for rule in self.rules if isinstance(rule, Lookup)]
        return {rule.source for rule in lookups if not isinstance(rule, CalendarPart)}

    def columns_with_sentinels(self) -> list[int]:
        return [column for column, grid in self.grids.items() if len(grid.sentinels)]

    def blank_sentinels(self, values: Floats) -> None:
        """Changes `values`, laid out as (columns, rows), in place."""
        for column in self.columns_with_sentinels():
            values[column, np.isin(values[column], self.grids[column].sentinels)] = np.nan

    def inherited_columns(self) -> set[int]:
        """Columns that are not interpolated: categories, flags, those that stay together, and what those fix."""
        categories = set(range(len(self.columns))) - set(self.grids)
        flags = {column for column, grid in self.grids.items() if len(grid.distinct) + len(grid.heaps) <= 2}
        inherited = self._with_dependents(categories | flags)
        with_together = self._with_dependents(inherited | self._together_columns())
        # With nothing else to interpolate, new rows would only repeat real ones.
        return with_together if len(with_together) < len(self.columns) else inherited

    def _together_columns(self) -> set[int]:
        return {column for rule in self.rules if isinstance(rule, Together) for column in rule.members}

    def _with_dependents(self, columns: set[int]) -> set[int]:
        lookups = [rule for rule in self.rules if isinstance(rule, Lookup)]
        while dependent := {rule.target for rule in lookups if rule.source in columns} - columns:
            columns = columns | dependent
        return columns

    def date_followers(self) -> set[int]:
        """Columns that change with an interpolated date, even if they are categories: a weekday, a fiscal year."""
        inherited = self.inherited_columns()
        followers = {
            rule.target
            for rule in self.rules
            if isinstance(rule, CalendarPart | Bands)
            and rule.source not in inherited
            and (isinstance(rule, CalendarPart) or self.columns[rule.source].kind == "date")
        }
        return followers - self._together_columns()


def learn_constraints(rows: Rows, progress: Progress) -> Constraints:
    max_rows = int(np.clip(_MAX_CELLS // max(len(rows.columns), 1), _MIN_ROWS, _MAX_ROWS))
    rows = rows.take(subsample_by_class(rows.labels, max_rows))
    values = rows.matrix()
    grids = {}
    for index, column in enumerate(rows.columns):
        progress.check()
        if column.measured:
            grids[index] = find_grid(values[index], is_date=column.kind == "date")
    constraints = Constraints(rows, grids, rules=[])

    # Repeated rows would make any coincidence look like a rule.
    _, distinct_rows = np.unique(fingerprint(values, len(rows)), return_index=True)
    order = np.random.default_rng(0).permutation(np.sort(distinct_rows))
    values = values.take(order, axis=1)
    constraints.blank_sentinels(values)
    sample = RuleSample(values, rows.labels[order])
    return replace(constraints, rules=_find_rules(sample, constraints, progress))


def _find_rules(sample: RuleSample, constraints: Constraints, progress: Progress) -> list[Rule]:
    """A pair of columns that one rule explains gets no weaker rule that says the same."""
    finder = LinkFinder(sample, constraints.columns, progress)
    groups = list(finder.one_of_groups())
    explained = {(source, target) for group in groups for source in group.members for target in group.members}
    parts = list(find_derived.calendar_parts(finder))
    explained |= {(rule.source, rule.target) for rule in parts}
    lookups = [rule for rule in finder.lookups() if (rule.source, rule.target) not in explained]
    explained |= {(rule.source, rule.target) for rule in lookups}

    inherited = replace(constraints, rules=[*lookups]).inherited_columns()
    formulas = find_formulas(sample, constraints.grids, inherited, progress)
    in_formulas = _pairs_in(formulas)
    elapsed = list(find_derived.elapsed_times(finder, constraints.grids, in_formulas))
    together = find_together(finder, explained | in_formulas | _pairs_in(parts))
    bands = find_derived.bands(finder, explained | in_formulas | _pairs_in([*elapsed, *together]))
    return [
        *formulas,
        *elapsed,
        *find_derived.conditional_formulas(finder, constraints.grids, explained | in_formulas),
        *parts,
        *bands,
        *groups,
        *lookups,
        *together,
        *finder.conditions(explained),
        *finder.orders("date"),
        *finder.orders("number"),
    ]


def _pairs_in(rules: Sequence[Rule]) -> set[tuple[int, int]]:
    return {pair for rule in rules for pair in permutations(rule.column_indices, 2)}
