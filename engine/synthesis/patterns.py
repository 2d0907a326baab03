"""Learns what real rows are like: each column's grid, and the rules between columns."""

from collections.abc import Collection
from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, fingerprint, subsample_by_class
from ..progress import Progress
from ..table.rows import Rows
from .evidence import Evidence
from .find_formulas import find_formulas
from .find_links import LinkFinder
from .grids import ValueGrid, find_grid
from .rules import Columns, Lookup, Rule

_MOST_ROWS = 20_000
_MOST_CELLS = 6_000_000


@dataclass(frozen=True, eq=False)
class Patterns:
    columns: Columns
    grids: dict[int, ValueGrid]
    rules: list[Rule]

    def without(self, keys: Collection[str]) -> "Patterns":
        return replace(self, rules=[rule for rule in self.rules if rule.key(self.columns) not in keys])

    def blank_stand_ins(self, values: Floats) -> Floats:
        for place, grid in self.grids.items():
            if grid.stand_ins is not None and len(grid.stand_ins):
                values[place, np.isin(values[place], grid.stand_ins)] = np.nan
        return values

    def fixed_columns(self) -> set[int]:
        """Columns that are taken from a parent rather than blended: categories, flags, and what those fix."""
        fixed = set(range(len(self.columns))) - set(self.grids)
        for place, grid in self.grids.items():
            if grid.known is None or len(grid.known) + (0 if grid.heaps is None else len(grid.heaps)) <= 2:
                fixed.add(place)
        lookups = [rule for rule in self.rules if isinstance(rule, Lookup)]
        while more := {rule.target for rule in lookups if rule.source in fixed} - fixed:
            fixed |= more
        return fixed


def learn_patterns(rows: Rows, progress: Progress) -> Patterns:
    most = int(np.clip(_MOST_CELLS // max(len(rows.columns), 1), 2_000, _MOST_ROWS))
    sample = rows.take(subsample_by_class(rows.labels, most))
    values, columns = sample.matrix(), rows.columns
    # Repeated rows would make any coincidence look like a rule.
    different = np.unique(fingerprint(values, len(sample)), return_index=True)[1]
    grids = {}
    for place, column in enumerate(columns):
        progress.check()
        if column.measured:
            grids[place] = find_grid(values[place], column.kind == "date")
    patterns = Patterns(columns, grids, [])
    order = np.random.default_rng(0).permutation(np.sort(different))
    evidence = Evidence(patterns.blank_stand_ins(values.take(order, axis=1)), sample.labels[order])

    finder = LinkFinder(evidence, columns, progress)
    groups = list(finder.one_of_groups())
    explained = {(one, two) for group in groups for one in group.members for two in group.members}
    lookups = [rule for rule in finder.lookups() if rule.places not in explained]
    explained |= {(rule.source, rule.target) for rule in lookups}
    patterns.rules.extend([*groups, *lookups])
    patterns.rules[:0] = find_formulas(evidence, grids, patterns.fixed_columns(), progress)
    patterns.rules.extend([*finder.conditions(explained), *finder.orders("date"), *finder.orders("number")])
    return patterns
