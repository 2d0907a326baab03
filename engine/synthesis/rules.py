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


class Rule(ABC):
    @property
    @abstractmethod
    def places(self) -> tuple[int, ...]:
        """The columns that it ties together."""

    @abstractmethod
    def broken(self, values: Floats) -> Mask: ...

    @abstractmethod
    def sentence(self, columns: Columns) -> str: ...

    def key(self, columns: Columns) -> str:
        """How a recipe refers to the rule. It holds column names, and no cell data."""
        return (
            f"{type(self).__name__.lower()}: "
            f"{' | '.join(sorted(columns[place].name for place in self._named))}"
        )

    @property
    def _named(self) -> tuple[int, ...]:
        return self.places


def _name(columns: Columns, place: int) -> str:
    return words.quoted(columns[place].name)


@dataclass(frozen=True, eq=False)
class Lookup(Rule):
    """One column fixes another: city → country."""

    source: int
    target: int
    keys: Floats
    results: Floats

    @property
    def places(self) -> tuple[int, ...]:
        return self.source, self.target

    def expected(self, values: Floats) -> Floats:
        """The target's right value, or NaN where the rule says nothing."""
        found = np.searchsorted(self.keys, values[self.source]).clip(0, len(self.keys) - 1)
        applies = (self.keys[found] == values[self.source]) & ~np.isnan(values[self.target])
        return np.where(applies, self.results[found], np.nan)

    def broken(self, values: Floats) -> Mask:
        expected = self.expected(values)
        return ~np.isnan(expected) & (expected != values[self.target])

    def key(self, columns: Columns) -> str:
        return f"lookup: {columns[self.source].name} -> {columns[self.target].name}"

    def sentence(self, columns: Columns) -> str:
        return f"{_name(columns, self.target)} is fixed by {_name(columns, self.source)}."


@dataclass(frozen=True)
class Case:
    value: float
    target: int
    result: float

    def broken(self, source: Floats, target: Floats) -> Mask:
        return equal_nan(source, self.value) & ~np.isnan(target) & (target != self.result)


@dataclass(frozen=True, eq=False)
class When(Rule):
    """Some values of one column fix other columns: no internet → no streaming."""

    source: int
    cases: tuple[Case, ...]

    @property
    def places(self) -> tuple[int, ...]:
        return self.source, *dict.fromkeys(case.target for case in self.cases)

    @property
    def _named(self) -> tuple[int, ...]:
        return (self.source,)

    def broken(self, values: Floats) -> Mask:
        return np.any([case.broken(values[self.source], values[case.target]) for case in self.cases], axis=0)

    def sentence(self, columns: Columns) -> str:
        def state(place: int, value: float) -> str:
            shown = "blank or a stand-in" if columns[place].measured else "blank"
            return (
                f"{_name(columns, place)} is "
                f"{shown if np.isnan(value) else words.quoted(columns[place].label(value))}"
            )

        by_value: dict[str, list[str]] = {}
        for case in self.cases:
            by_value.setdefault(state(self.source, case.value), []).append(state(case.target, case.result))
        told = [f"Where {cause}, {words.listing(effects, 3)}." for cause, effects in by_value.items()]
        return " ".join(told[:2]) + (
            f" Likewise for {words.count(len(told) - 2, 'more value')}." if told[2:] else ""
        )


@dataclass(frozen=True, eq=False)
class Order(Rule):
    lower: int
    upper: int
    strict: bool

    @property
    def places(self) -> tuple[int, ...]:
        return self.lower, self.upper

    def broken(self, values: Floats) -> Mask:
        lower, upper = values[self.lower], values[self.upper]
        return lower >= upper if self.strict else lower > upper

    def sentence(self, columns: Columns) -> str:
        wording = (
            ("never after", "always before")
            if columns[self.lower].kind == "date"
            else ("never above", "always below")
        )
        return f"{_name(columns, self.lower)} is {wording[self.strict]} {_name(columns, self.upper)}."


@dataclass(frozen=True, eq=False)
class OneOf(Rule):
    members: tuple[int, ...]

    @property
    def places(self) -> tuple[int, ...]:
        return self.members

    def broken(self, values: Floats) -> Mask:
        return np.abs(values[list(self.members)].sum(axis=0) - 1) > 0

    def sentence(self, columns: Columns) -> str:
        return f"Exactly one of {words.names(columns[place].name for place in self.members)} is 1."


@dataclass(frozen=True, eq=False)
class Formula(Rule):
    """A column that is a sum of multiples of others, or a product of their powers."""

    target: int
    terms: dict[int, float]
    constant: float
    product: bool
    grid: ValueGrid
    rounded: bool = True
    """Whether the sheet rounds the result, rather than always landing on its grid."""
    blanks_are_zero: bool = False

    @property
    def places(self) -> tuple[int, ...]:
        return self.target, *self.terms

    def exact(self, values: Floats) -> Floats:
        inputs, factors = values[list(self.terms)], np.array(list(self.terms.values()))[:, None]
        with np.errstate(all="ignore"):
            if self.product:
                return self.constant * (inputs**factors).prod(axis=0)
            return self.constant + (
                (np.nan_to_num(inputs) if self.blanks_are_zero else inputs) * factors
            ).sum(axis=0)

    def expected(self, values: Floats) -> Floats:
        with np.errstate(all="ignore"):
            return np.where(np.isnan(values[self.target]), np.nan, self.grid.nearest(self.exact(values)))

    def broken(self, values: Floats) -> Mask:
        stated = values[self.target]
        slack = 1e-9 * (np.abs(stated) + self.grid.deviation) * (1 if self.grid.scale else 1000)
        return np.abs(stated - self.exact(values)) > slack + self.rounded * self.grid.unit / 2

    def sentence(self, columns: Columns) -> str:
        parts = []
        for place, factor in sorted(self.terms.items(), key=lambda term: term[1] < 0):
            name, size = _name(columns, place), abs(factor)
            if self.product:
                parts += ["×" if factor > 0 else "÷", name if size == 1 else f"{name} to the power {size:g}"]
            else:
                parts += ["+" if factor > 0 else "−", name if size == 1 else f"{size:g} × {name}"]
        if parts[0] in "÷−":
            parts.insert(0, f"{self.constant:g}")
        else:
            del parts[0]
            if self.constant != self.product:
                parts += (
                    ["×", f"{self.constant:g}"]
                    if self.product
                    else ["+−"[self.constant < 0], f"{abs(self.constant):g}"]
                )
        return f"{_name(columns, self.target)} = {' '.join(parts)}."


def linked_groups(links: Sequence[Sequence[int]], places: Sequence[int]) -> list[Ints]:
    """Splits `places` into the groups that the links tie together."""
    group_of = {place: {place} for place in places}
    for link in links:
        joined = set().union(*(group_of[place] for place in link if place in group_of))
        group_of.update(dict.fromkeys(joined, joined))
    return [np.array(sorted(group)) for place, group in group_of.items() if place == min(group)]
