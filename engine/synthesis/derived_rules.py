"""Rules for columns that follow from dates, from bands, or from a formula with a condition."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from .. import words
from ..arrays import Floats, Mask
from . import calendar
from .grids import ValueGrid
from .rules import Columns, Derivation, Formula, Lookup, Rule, describe_value, first_cases, quoted_name


@dataclass(frozen=True, eq=False)
class CalendarPart(Lookup):
    """A part of a date fixes another column: date → weekday. The keys are values of that part."""

    part: calendar.Part
    in_digits: bool
    """Whether the source is a number like 20240131."""

    def source_keys(self, values: Floats) -> Floats:
        dates = values[self.source]
        return self.part(calendar.from_digits(dates) if self.in_digits else dates)

    def broken(self, values: Floats) -> Mask:
        """A part that no real row has breaks it too, since nothing says how that is written."""
        is_filled = ~np.isnan(values[self.source]) & ~np.isnan(values[self.target])
        return is_filled & (self.expected(values) != values[self.target])

    def sentence(self, columns: Columns) -> str:
        return f"{quoted_name(columns, self.target)} follows from {quoted_name(columns, self.source)}."


@dataclass(frozen=True, eq=False)
class Bands(Lookup):
    """Each value of the target covers one stretch of the source: date → fiscal year, score → grade."""

    def expected(self, values: Floats) -> Floats:
        above = np.searchsorted(self.keys, values[self.source]).clip(0, len(self.keys) - 1)
        is_blank = np.isnan(values[self.source]) | np.isnan(values[self.target])
        return np.where(is_blank, np.nan, self.results[above])

    def broken(self, values: Floats) -> Mask:
        """So does a value between two bands, which could belong to either."""
        below = np.searchsorted(self.keys, values[self.source], side="right") - 1
        expected = self.expected(values)
        is_between = self.results[np.maximum(below, 0)] != expected
        return ~np.isnan(expected) & (is_between | (expected != values[self.target]))

    def sentence(self, columns: Columns) -> str:
        return f"{quoted_name(columns, self.target)} follows from {quoted_name(columns, self.source)}."


@dataclass(frozen=True, eq=False)
class Elapsed(Derivation):
    """A column is the time between two dates: an age, or a stay."""

    target: int
    start: int
    end: int
    span: str
    """A key of `calendar.SPANS`."""
    rounding: Literal["down", "up", "nearest"]
    grid: ValueGrid
    """The target's."""

    @property
    def column_indices(self) -> tuple[int, ...]:
        return self.target, self.start, self.end

    def expected(self, values: Floats) -> Floats:
        _, count = calendar.SPANS[self.span]
        elapsed = count(values[self.start], values[self.end])
        if self.rounding == "nearest":
            elapsed = self.grid.round_to_nearest(elapsed)
        else:
            elapsed = np.floor(elapsed) if self.rounding == "down" else np.ceil(elapsed)
        return np.where(np.isnan(values[self.target]), np.nan, elapsed)

    def broken(self, values: Floats) -> Mask:
        expected = self.expected(values)
        return ~np.isnan(expected) & ~np.isclose(expected, values[self.target])

    def sentence(self, columns: Columns) -> str:
        unit, _ = calendar.SPANS[self.span]
        target, start, end = (quoted_name(columns, index) for index in self.column_indices)
        return f"{target} is the {unit} from {start} to {end}."

    def key(self, columns: Columns) -> str:
        return f"elapsed: {self._sorted_names(columns)}"


@dataclass(frozen=True, eq=False)
class ConditionalFormula(Derivation):
    """A column that is a multiple of another where a third has some value: where tenure is 1, total = monthly."""

    target: int
    term: int
    source: int
    formulas: dict[float, Formula]
    """For each value of the source that has one."""

    @property
    def column_indices(self) -> tuple[int, ...]:
        return self.target, self.term, self.source

    def expected(self, values: Floats) -> Floats:
        expected = np.full(values.shape[1], np.nan)
        for value, formula in self.formulas.items():
            expected = np.where(values[self.source] == value, formula.expected(values), expected)
        return expected

    def broken(self, values: Floats) -> Mask:
        cases = [
            (values[self.source] == value) & formula.broken(values)
            for value, formula in self.formulas.items()
        ]
        return np.any(cases, axis=0)

    def sentence(self, columns: Columns) -> str:
        return first_cases(
            [
                f"Where {describe_value(columns[self.source], value)}, {formula.sentence(columns)}"
                for value, formula in self.formulas.items()
            ]
        )

    def key(self, columns: Columns) -> str:
        return f"conditional formula: {self._sorted_names(columns)}"


_TOGETHER_SENTENCES = {
    "date": "{names} make a real date, so they stay together.",
    "location": "{names} give a real location, so they stay together.",
    "period": "{names} lie close in time, so they stay together.",
    "level": "{names} nearly fix each other, so they stay together.",
}
Tie = Literal["date", "location", "period", "level"]


@dataclass(frozen=True, eq=False)
class Together(Rule):
    """Columns that make sense only as one real row has them: a year, month and day, or a point on a map."""

    members: tuple[int, ...]
    tie: Tie

    @property
    def column_indices(self) -> tuple[int, ...]:
        return self.members

    def broken(self, values: Floats) -> Mask:
        """Values cannot show it. It is kept by taking all the members from one row."""
        return np.zeros(values.shape[1], dtype=bool)

    def sentence(self, columns: Columns) -> str:
        names = words.names(columns[index].name for index in sorted(self.members))
        return _TOGETHER_SENTENCES[self.tie].format(names=names)

    def key(self, columns: Columns) -> str:
        return f"together: {self._sorted_names(columns)}"
