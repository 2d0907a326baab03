"""Rules between columns. They work on values laid out as (columns, rows), with NaN for blanks."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from .. import words
from ..arrays import Floats, Ints, Mask, equal_nan
from ..table.column import Column
from .grids import ValueGrid

Columns = Sequence[Column]

_VALUES_DESCRIBED = 2
_EFFECTS_LISTED = 3
"""The sentence for a condition spells out this many values, and this many effects of each."""
_TOLERANCE_ON_A_GRID = 1e-9
_TOLERANCE_WITHOUT_A_GRID = 1e-6
"""The relative error allowed in a formula's result, apart from rounding to its grid."""


class Rule(ABC):
    @property
    @abstractmethod
    def column_indices(self) -> tuple[int, ...]:
        """The columns that it ties together."""

    @abstractmethod
    def broken(self, values: Floats) -> Mask:
        """Marks the rows that break it."""

    @abstractmethod
    def sentence(self, columns: Columns) -> str: ...

    @abstractmethod
    def key(self, columns: Columns) -> str:
        """How a saved recipe refers to the rule. It holds column names, and no cell data."""

    def _sorted_names(self, columns: Columns) -> str:
        return " | ".join(sorted(columns[index].name for index in self.column_indices))


class Derivation(Rule):
    """A rule that gives one column's value, so that a new row can be made to keep it."""

    target: int

    @abstractmethod
    def expected(self, values: Floats) -> Floats:
        """The target's right value, or NaN where the rule says nothing."""


def quoted_name(columns: Columns, index: int) -> str:
    return words.quoted(columns[index].name)


@dataclass(frozen=True, eq=False)
class Lookup(Derivation):
    """One column fixes another: city → country."""

    source: int
    target: int
    keys: Floats
    """The source's values, sorted."""
    results: Floats
    """The target's value for each."""

    @property
    def column_indices(self) -> tuple[int, ...]:
        return self.source, self.target

    def source_keys(self, values: Floats) -> Floats:
        return values[self.source]

    def expected(self, values: Floats) -> Floats:
        keys = self.source_keys(values)
        positions = np.searchsorted(self.keys, keys).clip(0, len(self.keys) - 1)
        applies = (self.keys[positions] == keys) & ~np.isnan(values[self.target])
        return np.where(applies, self.results[positions], np.nan)

    def broken(self, values: Floats) -> Mask:
        expected = self.expected(values)
        return ~np.isnan(expected) & (expected != values[self.target])

    def sentence(self, columns: Columns) -> str:
        return f"{quoted_name(columns, self.target)} is fixed by {quoted_name(columns, self.source)}."

    def key(self, columns: Columns) -> str:
        return f"lookup: {columns[self.source].name} -> {columns[self.target].name}"


@dataclass(frozen=True)
class Case:
    """Where a condition's source has `value`, the column `target` has `result` or is blank."""

    value: float
    target: int
    result: float
    coincidence: bool = False
    """Whether it seems to hold by accident. It is kept all the same, but not listed."""

    def broken(self, source_values: Floats, target_values: Floats) -> Mask:
        applies = equal_nan(source_values, self.value) & ~np.isnan(target_values)
        return applies & (target_values != self.result)


@dataclass(frozen=True, eq=False)
class Condition(Rule):
    """Some values of one column fix other columns: no internet → no streaming."""

    source: int
    cases: tuple[Case, ...]

    @property
    def column_indices(self) -> tuple[int, ...]:
        targets = dict.fromkeys(case.target for case in self.cases)
        return self.source, *targets

    def broken(self, values: Floats) -> Mask:
        return np.any([case.broken(values[self.source], values[case.target]) for case in self.cases], axis=0)

    def sentence(self, columns: Columns) -> str:
        effects_by_cause: dict[str, list[str]] = {}
        for case in self.cases:
            cause = describe_value(columns[self.source], case.value)
            effect = describe_value(columns[case.target], case.result)
            effects_by_cause.setdefault(cause, []).append(effect)
        sentences = [
            f"Where {cause}, {words.listing(effects, _EFFECTS_LISTED)}."
            for cause, effects in effects_by_cause.items()
        ]
        return first_cases(sentences)

    def key(self, columns: Columns) -> str:
        return f"when: {columns[self.source].name}"


def first_cases(sentences: list[str]) -> str:
    """Joins a sentence for each value of a condition, or only the first few."""
    if len(sentences) > _VALUES_DESCRIBED:
        more_values = words.count(len(sentences) - _VALUES_DESCRIBED, "more value")
        sentences = [*sentences[:_VALUES_DESCRIBED], f"Likewise for {more_values}."]
    return " ".join(sentences)


def describe_value(column: Column, value: float) -> str:
    name = words.quoted(column.name)
    if not np.isnan(value):
        return f"{name} is {words.quoted(column.label(value))}"
    if column.measured:
        return f"{name} is blank or a stand-in"
    return f"{name} is blank"


@dataclass(frozen=True, eq=False)
class Order(Rule):
    """One column is never above another: start ≤ end."""

    lower: int
    upper: int
    strict: bool
    coincidence: bool = False
    """Whether the two measure unlike things. It is kept all the same, but not listed."""

    @property
    def column_indices(self) -> tuple[int, ...]:
        return self.lower, self.upper

    def broken(self, values: Floats) -> Mask:
        lower, upper = values[self.lower], values[self.upper]
        return lower >= upper if self.strict else lower > upper

    def sentence(self, columns: Columns) -> str:
        lower, upper = quoted_name(columns, self.lower), quoted_name(columns, self.upper)
        if columns[self.lower].kind == "date":
            return f"{lower} is always before {upper}." if self.strict else f"{lower} is never after {upper}."
        return f"{lower} is always below {upper}." if self.strict else f"{lower} is never above {upper}."

    def key(self, columns: Columns) -> str:
        return f"order: {self._sorted_names(columns)}"


@dataclass(frozen=True, eq=False)
class OneOf(Rule):
    """A category that is one-hot encoded: exactly one of its 0/1 columns is set."""

    members: tuple[int, ...]

    @property
    def column_indices(self) -> tuple[int, ...]:
        return self.members

    def broken(self, values: Floats) -> Mask:
        totals = values[list(self.members)].sum(axis=0)
        return ~np.isnan(totals) & (totals != 1)

    def sentence(self, columns: Columns) -> str:
        names = words.names(columns[index].name for index in self.members)
        return f"Exactly one of {names} is 1."

    def key(self, columns: Columns) -> str:
        return f"oneof: {self._sorted_names(columns)}"


@dataclass(frozen=True, eq=False)
class Formula(Derivation):
    """A column that is a sum of multiples of others, or a product of their powers."""

    target: int
    terms: dict[int, float]
    """Each input column's coefficient in a sum, or its exponent in a product."""
    constant: float
    """Added to a sum, or multiplied into a product."""
    is_product: bool
    grid: ValueGrid
    """The target's."""
    rounded: bool = True
    """Whether the sheet rounds the result, rather than always landing on its grid."""
    blanks_are_zero: bool = False

    @property
    def column_indices(self) -> tuple[int, ...]:
        return self.target, *self.terms

    def exact(self, values: Floats) -> Floats:
        """The result before any rounding."""
        inputs = values[list(self.terms)]
        coefficients = np.array(list(self.terms.values()))[:, None]
        with np.errstate(all="ignore"):
            if self.is_product:
                return self.constant * (inputs**coefficients).prod(axis=0)
            if self.blanks_are_zero:
                inputs = np.nan_to_num(inputs)
            return self.constant + (inputs * coefficients).sum(axis=0)

    def expected(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            results = self.grid.round_to_nearest(self.exact(values))
        return np.where(np.isnan(values[self.target]), np.nan, results)

    def broken(self, values: Floats) -> Mask:
        stated = values[self.target]
        relative_tolerance = _TOLERANCE_ON_A_GRID if self.grid.scale else _TOLERANCE_WITHOUT_A_GRID
        tolerance = relative_tolerance * (np.abs(stated) + self.grid.deviation)
        if self.rounded:
            tolerance += self.grid.unit / 2
        return np.abs(stated - self.exact(values)) > tolerance

    def sentence(self, columns: Columns) -> str:
        positive_first = sorted(self.terms.items(), key=lambda term: term[1] < 0)
        terms = [(quoted_name(columns, index), coefficient) for index, coefficient in positive_first]
        write = _write_product if self.is_product else _write_sum
        return f"{quoted_name(columns, self.target)} = {write(terms, self.constant)}."

    def key(self, columns: Columns) -> str:
        return f"formula: {self._sorted_names(columns)}"


def neutral_constant(is_product: bool) -> float:
    """The constant that changes nothing."""
    return 1.0 if is_product else 0.0


def _digits(number: float) -> str:
    """Never with an exponent, and with as many digits as a constant is sought to."""
    return np.format_float_positional(number, precision=10, fractional=False, trim="-")


def _write_sum(terms: list[tuple[str, float]], constant: float) -> str:
    parts = []
    for name, coefficient in terms:
        sign = "+" if coefficient > 0 else "−"
        multiple = name if abs(coefficient) == 1 else f"{_digits(abs(coefficient))} × {name}"
        parts.append(f"{sign} {multiple}")
    text = " ".join(parts)
    if text.startswith("−"):
        return f"{_digits(constant)} {text}"
    text = text.removeprefix("+ ")
    if constant > 0:
        return f"{text} + {_digits(constant)}"
    if constant < 0:
        return f"{text} − {_digits(-constant)}"
    return text


def _write_product(terms: list[tuple[str, float]], constant: float) -> str:
    parts = []
    for name, exponent in terms:
        sign = "×" if exponent > 0 else "÷"
        power = name if abs(exponent) == 1 else f"{name} to the power {_digits(abs(exponent))}"
        parts.append(f"{sign} {power}")
    text = " ".join(parts)
    if text.startswith("÷"):
        return f"{_digits(constant)} {text}"
    text = text.removeprefix("× ")
    return text if constant == 1 else f"{text} × {_digits(constant)}"


def broken_by_any(rules: Sequence[Rule], values: Floats) -> Mask:
    broken = np.zeros(values.shape[1], dtype=bool)
    if len(broken):
        for rule in rules:
            broken |= rule.broken(values)
    return broken


def linked_groups(rules: Sequence[Rule], columns: Sequence[int]) -> list[Ints]:
    """Splits `columns` into the groups that the rules tie together."""
    group_of = {column: {column} for column in columns}
    for rule in rules:
        tied = [group_of[column] for column in rule.column_indices if column in group_of]
        joined = set().union(*tied)
        group_of.update(dict.fromkeys(joined, joined))
    return [np.array(sorted(group)) for column, group in group_of.items() if column == min(group)]
