"""Learns what real rows are like: each column's grid, and the rules between columns."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, fingerprint, subsample_by_class
from ..progress import Progress
from ..recipe import Recipe
from ..table.rows import Rows
from .find_formulas import find_formulas
from .find_links import LinkFinder
from .grids import ValueGrid, find_grid
from .rule_sample import RuleSample
from .rules import Columns, Lookup, Rule

# Patterns are learned from a sample of the rows, which is smaller for a wide table.
_MIN_ROWS = 2_000
_MAX_ROWS = 20_000
_MAX_CELLS = 6_000_000


@dataclass(frozen=True, eq=False)
class Constraints:
    columns: Columns
    grids: dict[int, ValueGrid]
    """For each number or date column, by its index."""
    rules: list[Rule]

    def for_recipe(self, recipe: Recipe) -> "Constraints":
        """Less the rules that the user has turned off."""
        return replace(
            self, rules=[rule for rule in self.rules if rule.key(self.columns) not in recipe.rules_off]
        )

    def columns_with_sentinels(self) -> list[int]:
        return [column for column, grid in self.grids.items() if len(grid.sentinels)]

    def blank_sentinels(self, values: Floats) -> None:
        """Changes `values`, laid out as (columns, rows), in place."""
        for column in self.columns_with_sentinels():
            values[column, np.isin(values[column], self.grids[column].sentinels)] = np.nan

    def inherited_columns(self) -> set[int]:
        """Columns that are taken from a parent, not interpolated: categories, flags, and what those fix."""
        categories = set(range(len(self.columns))) - set(self.grids)
        flags = {column for column, grid in self.grids.items() if len(grid.distinct) + len(grid.heaps) <= 2}
        inherited = categories | flags
        lookups = [rule for rule in self.rules if isinstance(rule, Lookup)]
        while dependent := {rule.target for rule in lookups if rule.source in inherited} - inherited:
            inherited |= dependent
        return inherited


def learn_constraints(rows: Rows, progress: Progress) -> Constraints:
    max_rows = int(np.clip(_MAX_CELLS // max(len(rows.columns), 1), _MIN_ROWS, _MAX_ROWS))
    rows = rows.take(subsample_by_class(rows.labels, max_rows))
    values = rows.matrix()
    grids = {}
    for index, column in enumerate(rows.columns):
        progress.check()
        if column.measured:
            grids[index] = find_grid(values[index], is_date=column.kind == "date")
    constraints = Constraints(rows.columns, grids, rules=[])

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
    lookups = [rule for rule in finder.lookups() if (rule.source, rule.target) not in explained]
    explained |= {(rule.source, rule.target) for rule in lookups}
    inherited = replace(constraints, rules=[*lookups]).inherited_columns()
    return [
        *find_formulas(sample, constraints.grids, inherited, progress),
        *groups,
        *lookups,
        *finder.conditions(explained),
        *finder.orders("date"),
        *finder.orders("number"),
    ]
