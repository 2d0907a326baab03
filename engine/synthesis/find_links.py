"""Finds lookups, conditions, orders and one-of groups.

Every search first screens all pairs of columns on a few rows at once, and checks only the survivors in full.
"""

from collections.abc import Iterator

import numpy as np

from ..arrays import NO_ROWS, Floats, Ints, Mask, equal_nan
from ..progress import Progress
from ..recipe import Kind
from .coincidences import measure_alike
from .rule_sample import RuleSample
from .rules import Case, Columns, Condition, Lookup, OneOf, Order

BLANK = 0
"""The code of a blank. A column's values have codes from 1, in order."""
_MAX_PARTNERS = 40
"""Of one column. Each adds little, and a wide table could have thousands."""

_MAX_PAIRS = 1_000_000
_MIN_REACH = 100
"""Up to a thousand columns, each is screened against all others. Beyond that it reaches less far to either
side, or the time would grow with the square of the width."""

_SCREENING_ROWS = (24, 400)
_SCREENING_EXCEPTIONS = 2
_SCREENING_CLASH_SHARE = 0.02
_SCREENING_DISORDER_SHARE = 0.01
"""Each round of screening allows that many exceptions, plus a share of its rows: the last share for orders."""

_LOOKUP_SURPRISE_DIVISOR = 20
"""A lookup's target is tried if chance would make it clash this fraction of the surprise needed."""

_MAX_CONDITION_VALUES = 20
_MIN_CONDITION_ROWS = 8
"""Conditions are sought for a column's commonest values, if they have this many rows."""
_MAX_CODES_LIKE_A_CATEGORY = 12
_MAX_MEASURED_CONDITION_VALUES = 3
_MIN_MEASURED_CONDITION_SHARE = 0.03
"""A measurement with more codes than that offers only a few values, each with this share of the rows."""
_MOSTLY_BLANK = 0.9
"""From this share of blanks, the condition to try is "is blank"."""
_LOWEST = 1
_MIN_TELLING_CHANCE = 0.08
"""A case is a coincidence if fewer rows than this have any other result, or if it starts from a value
of a measurement that is not blank, zero or the lowest."""

_MAX_OVERLAP_SHARE = 0.25
"""Two flags exclude each other only if they are set together in no more than this share of the rarer one's rows."""
_CHANCE_OF_BREAKING_ONE_OF = 0.3
"""How often unrelated flags are taken not to have exactly one set."""

_MIN_ORDERED_VALUES = 3
"""A column with fewer is a flag, for which an order is a condition."""
_FEWEST_ROWS_PER_SURPRISE = 0.4
"""A row that could have broken an order adds well under the inverse of this to its surprise."""
_MAX_ORDERS_UNREDUCED = 10 * _MAX_PARTNERS
"""Beyond this many, orders that follow from others are dropped."""


class LinkFinder:
    def __init__(self, sample: RuleSample, columns: Columns, progress: Progress) -> None:
        self.sample = sample
        self.columns = columns
        self.progress = progress
        self.values = sample.values
        # For each column, the value that each code stands for, and the rows that have it.
        self.levels: list[Floats] = []
        self.counts: list[Ints] = []
        # As (rows, columns), so that a few rows of every column are quick to fetch.
        self.codes = np.zeros((len(sample), len(columns)), dtype=np.int16)
        for column, values in enumerate(self.values):
            filled = ~np.isnan(values)
            distinct, codes, counts = np.unique(values[filled], return_inverse=True, return_counts=True)
            self.levels.append(np.r_[np.nan, distinct])
            self.counts.append(np.r_[len(values) - len(codes), counts])
            self.codes[filled, column] = codes + 1
        self.impurities = np.array([gini_impurity(counts[1:]) for counts in self.counts])
        self.varied = np.flatnonzero([np.count_nonzero(counts) > 1 for counts in self.counts])
        self._reach = max(_MIN_REACH, _MAX_PAIRS // max(len(columns), 1))
        self._frequent_codes: dict[int, list[int]] = {}
        # All columns' counts end to end, to look up one code of each of many columns.
        self._all_counts = np.concatenate([NO_ROWS, *self.counts])
        self._count_starts = np.cumsum([0, *map(len, self.counts)])
        self._usual_codes = np.array([counts.argmax() for counts in self.counts])

    def within_reach(self, column: int) -> Ints:
        """The other varied columns that are screened as its partners."""
        start, stop = self.varied.searchsorted([column - self._reach, column + self._reach + 1])
        nearby = self.varied[start:stop]
        return nearby[nearby != column]

    def _columns_that_agree(self, left_rows: Ints, right_rows: Ints, candidates: Ints) -> Ints:
        """The columns among `candidates` in which these pairs of rows seem to agree, blanks aside."""
        for size in _SCREENING_ROWS:
            if not len(candidates):
                break
            # Whole stretches of rows are quicker to compare than single columns are to pick out.
            stretch = slice(candidates[0], candidates[-1] + 1)
            left, right = self.codes[left_rows[:size], stretch], self.codes[right_rows[:size], stretch]
            clashes = ((left != right) & (left != BLANK) & (right != BLANK)).sum(axis=0, dtype=np.int16)
            allowed = _SCREENING_EXCEPTIONS + _SCREENING_CLASH_SHARE * len(left)
            candidates = candidates[clashes[candidates - stretch.start] <= allowed]
        return candidates

    def lookups(self) -> Iterator[Lookup]:
        for source in self.varied.tolist():
            self.progress.check()
            if not self._can_be_a_key(source):
                continue
            left_rows, right_rows = self._pairs_with_equal_values(source)
            candidates = self.within_reach(source)
            clashes_by_chance = self.impurities[candidates] * len(left_rows)
            testable = clashes_by_chance > self.sample.surprise_needed / _LOOKUP_SURPRISE_DIVISOR
            targets = self._columns_that_agree(left_rows, right_rows, candidates[testable])
            for target in closest_columns(source, targets):
                if rule := self._confirm_lookup(source, target):
                    yield rule

    def _can_be_a_key(self, column: int) -> bool:
        counts = self.counts[column][1:]
        if len(counts) < 2:
            return False
        if not self.columns[column].measured:
            return True
        # A measurement that repeats only its zeros fixes nothing; that is a condition. So its
        # other values must have about two rows each.
        rows_of_other_values = counts.sum() - counts.max()
        return bool(len(counts) <= rows_of_other_values / 2 + 2)

    def _pairs_with_equal_values(self, column: int) -> tuple[Ints, Ints]:
        """Each row and the next with the same value, in the sample's random order."""
        codes = self.codes[:, column]
        by_code = np.argsort(codes, kind="stable")
        left, right = by_code[:-1], by_code[1:]
        is_pair = (codes[left] == codes[right]) & (codes[left] != BLANK)
        left, right = left[is_pair], right[is_pair]
        order = np.argsort(left)
        return left[order], right[order]

    def _confirm_lookup(self, source: int, target: int) -> Lookup | None:
        table = self.lookup_table(self.codes[:, source].astype(np.int64), target)
        if table is None:
            return None
        key_codes, results = table
        return Lookup(source, target, self.levels[source][key_codes], results)

    def lookup_table(self, source_codes: Ints, target: int) -> tuple[Ints, Floats] | None:
        """If these codes fix the target: the different ones, sorted, and the target's value for each."""
        target_codes = self.codes[:, target]
        applies = (source_codes != BLANK) & (target_codes != BLANK)

        # Each key gets the result that it has most often. A pair of codes is packed into one number.
        base = len(self.levels[target])
        pairs, counts = np.unique((source_codes * base + target_codes)[applies], return_counts=True)
        commonest_first = pairs[np.argsort(-counts, kind="stable")]
        key_codes, first_positions = np.unique(commonest_first // base, return_index=True)
        if len(key_codes) < 2:
            return None
        result_codes = commonest_first[first_positions] % base
        broken = applies.copy()
        broken[applies] = (
            target_codes[applies] != result_codes[np.searchsorted(key_codes, source_codes[applies])]
        )

        chance = gini_impurity(np.bincount(target_codes[applies]))
        trials = int(applies.sum()) - len(key_codes)  # The first row of each key cannot break the rule.
        if not self.sample.supports(applies, broken, chance, trials):
            return None
        return key_codes, self.levels[target][result_codes]

    def conditions(self, explained: set[tuple[int, int]]) -> Iterator[Condition]:
        """`explained` has the pairs of a source and a target that other rules cover, except for blanks."""
        for source in self.varied.tolist():
            self.progress.check()
            cases = []
            for code in self.frequent_codes(source):
                for target in closest_columns(source, self._steady_columns(source, code)):
                    if code != BLANK and (source, target) in explained:
                        continue
                    if case := self._confirm_case(source, code, target):
                        cases.append(case)
            if cases:
                yield Condition(source, tuple(cases))

    def frequent_codes(self, column: int) -> list[int]:
        if column not in self._frequent_codes:
            self._frequent_codes[column] = self._find_frequent_codes(column)
        return self._frequent_codes[column]

    def _find_frequent_codes(self, column: int) -> list[int]:
        counts = self.counts[column]
        codes = np.argsort(-counts, kind="stable")[:_MAX_CONDITION_VALUES]
        if self.columns[column].measured and len(counts) > _MAX_CODES_LIKE_A_CATEGORY:
            is_heaped = counts[codes] >= _MIN_MEASURED_CONDITION_SHARE * len(self.sample)
            codes = codes[is_heaped][:_MAX_MEASURED_CONDITION_VALUES]
        return codes[counts[codes] >= _MIN_CONDITION_ROWS].tolist()

    def _steady_columns(self, source: int, code: int) -> Ints:
        """The columns that seem to have one value wherever `source` has this code."""
        rows = np.flatnonzero(self.codes[:, source] == code)
        targets = self._columns_that_agree(rows[:-1], rows[1:], self.within_reach(source))
        if not len(targets):
            return targets
        # Finding a column's value in all these rows must be a surprise, or it proves nothing.
        first_rows = rows[: _SCREENING_ROWS[-1], None]
        median_codes = np.sort(self.codes[first_rows, targets], axis=0)[len(first_rows) // 2]
        shares = self._all_counts[self._count_starts[targets] + median_codes] / len(self.sample)
        is_surprising = -np.log(shares) * len(rows) >= self.sample.surprise_needed
        # Behind many blanks there may be one value that is a surprise.
        may_hide_a_value = (median_codes == BLANK) & (self._usual_codes[targets] != BLANK)
        return targets[is_surprising | may_hide_a_value]

    def _confirm_case(self, source: int, code: int, target: int) -> Case | None:
        applies = self.codes[:, source] == code
        counts_overall = self.counts[target]
        counts_here = np.bincount(self.codes[applies, target], minlength=2)
        if counts_here[BLANK] >= _MOSTLY_BLANK * counts_here.sum():
            result_code = BLANK
            chance = 1 - counts_overall[BLANK] / counts_overall.sum()
        else:
            result_code = int(counts_here[1:].argmax()) + 1
            chance = 1 - counts_overall[result_code] / counts_overall[1:].sum()
            applies &= self.codes[:, target] != BLANK
        value = float(self.levels[source][code])
        is_one_of_many = (
            self.columns[source].measured and len(self.counts[source]) > _MAX_CODES_LIKE_A_CATEGORY
        )
        is_arbitrary = is_one_of_many and code > _LOWEST and value != 0
        coincidence = bool(is_arbitrary or chance < _MIN_TELLING_CHANCE)
        case = Case(value, target, float(self.levels[target][result_code]), coincidence)
        broken = case.broken(self.values[source], self.values[target])
        return case if self.sample.supports(applies, broken, chance) else None

    def one_of_groups(self) -> Iterator[OneOf]:
        """From each flag in turn, gathers the following flags that exclude all so far, until every row has one."""
        flags = [column for column in self.varied.tolist() if self._is_flag(column)]
        is_set = (self.values[flags] == 1).astype(np.float32)
        set_counts = is_set.sum(axis=1)
        filled_counts = np.count_nonzero(~np.isnan(self.values[flags]), axis=1)
        overlaps = is_set @ is_set.T
        rarer_counts = np.minimum.outer(set_counts, set_counts)
        excludes = overlaps <= np.minimum(self.sample.exceptions_allowed, _MAX_OVERLAP_SHARE * rarer_counts)

        ungrouped = np.ones(len(flags), dtype=bool)
        for start in range(len(flags)):
            self.progress.check()
            if not ungrouped[start]:
                continue
            group = [start]
            can_join = ungrouped & excludes[start]
            while can_join.any() and set_counts[group].sum() < filled_counts[start]:
                offset = int(np.argmax(np.roll(can_join, -start)))
                group.append((start + offset) % len(flags))
                can_join &= excludes[group[-1]]
            if len(group) < 2:
                continue
            rule = OneOf(tuple(flags[member] for member in group))
            applies = ~np.isnan(self.values[list(rule.members)].sum(axis=0))
            if self.sample.supports(applies, rule.broken(self.values), _CHANCE_OF_BREAKING_ONE_OF):
                ungrouped[group] = False
                yield rule

    def _is_flag(self, column: int) -> bool:
        return self.columns[column].kind == "number" and self.levels[column][1:].tolist() == [0, 1]

    def orders(self, kind: Kind) -> Iterator[Order]:
        columns = [
            column
            for column in self.varied.tolist()
            if self.columns[column].kind == kind and len(self.levels[column][1:]) >= _MIN_ORDERED_VALUES
        ]
        seems_below = self._screen_orders(columns)
        # If a ≤ b and b ≤ c, a ≤ c need not be said; in a wide table it could not be afforded.
        if seems_below.sum() > _MAX_ORDERS_UNREDUCED:
            seems_below = self._without_chains(seems_below)
        for lower in range(len(columns)):
            self.progress.check()
            for upper in closest_columns(lower, np.flatnonzero(seems_below[lower])):
                if rule := self._confirm_order(columns[lower], columns[upper]):
                    yield rule

    def _without_chains(self, seems_below: Mask) -> Mask:
        direct = seems_below.copy()
        for lower, uppers in enumerate(seems_below):
            nearby = self._around(lower)
            direct[lower, nearby] &= ~seems_below[nearby, nearby][uppers[nearby]].any(axis=0)
        return direct

    def _around(self, position: int) -> slice:
        return slice(max(position - self._reach, 0), position + self._reach + 1)

    def _screen_orders(self, columns: list[int]) -> Mask:
        """As (lower, upper), among `columns`. Those whose ranges hardly overlap need no rule."""
        values = self.values[columns]
        minima = np.array([self.levels[column][1] for column in columns])
        # Only rows above the other column's minimum could break an order, and too few prove nothing.
        fewest_rows = min(int(self.sample.surprise_needed * _FEWEST_ROWS_PER_SURPRISE), len(self.sample))
        nearly_maxima = np.sort(np.nan_to_num(values, nan=-np.inf))[:, -fewest_rows]
        seems_below = np.zeros((len(columns), len(columns)), dtype=bool)
        for lower in range(len(columns)):
            self.progress.check()
            nearby = self._around(lower)
            uppers = nearby.start + np.flatnonzero(minima[nearby] < nearly_maxima[lower])
            uppers = uppers[uppers != lower]
            for size in _SCREENING_ROWS:
                exceptions = (values[lower, :size] > values[uppers, :size]).sum(axis=1)
                allowed = _SCREENING_EXCEPTIONS + _SCREENING_DISORDER_SHARE * size
                uppers = uppers[exceptions <= min(allowed, self.sample.exceptions_allowed)]
            seems_below[lower, uppers] = True
        return seems_below

    def _confirm_order(self, lower: int, upper: int) -> Order | None:
        lower_values, upper_values = self.values[lower], self.values[upper]
        applies = ~np.isnan(lower_values) & ~np.isnan(upper_values)
        broken = lower_values > upper_values
        if broken.sum() > self.sample.exceptions_allowed or not applies.any():
            return None
        # The chance that the order would be broken if the two columns were shuffled.
        smaller_counts = np.searchsorted(np.sort(upper_values[applies]), lower_values[applies])
        chance = smaller_counts.mean() / applies.sum()
        if not self.sample.supports(applies, broken, chance):
            return None
        ever_equal = equal_nan(lower_values, upper_values)[applies].any()
        alike = measure_alike(
            self.columns[lower], self.columns[upper], lower_values[applies], upper_values[applies]
        )
        return Order(lower, upper, strict=not ever_equal, coincidence=not alike)


def gini_impurity(counts: Ints) -> float:
    """The chance that two random rows have different values."""
    return float(1 - counts @ counts / max(counts.sum(), 1) ** 2)


def closest_columns(column: int, others: Ints) -> list[int]:
    """The partners that stand closest to the column in the sheet, in their order. `others` are sorted."""
    if len(others) <= _MAX_PARTNERS:
        return others.tolist()
    middle = others.searchsorted(column)
    others = others[max(middle - _MAX_PARTNERS, 0) : middle + _MAX_PARTNERS]
    by_closeness = others[np.argsort(np.abs(others - column), kind="stable")]
    return sorted(by_closeness[:_MAX_PARTNERS].tolist())
