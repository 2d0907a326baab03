"""The rules that a user adds: a comparison, perhaps under a condition."""

from dataclasses import dataclass

import numpy as np

from .. import words
from ..arrays import Floats, Ints, Mask, equal_nan, rows_by_class
from ..errors import UserError
from .grids import ValueGrid
from .rules import Columns, Derivation, Rule

_ARITHMETIC = {"+": np.add, "-": np.subtract, "*": np.multiply, "/": np.divide}
_TOLERANCE = 1e-11
"""The relative error within which two results are equal, so that 0.1 + 0.2 is 0.3."""
_MAX_BROKEN_SHARE = 0.5


@dataclass(frozen=True)
class ColumnTerm:
    index: int


@dataclass(frozen=True)
class Operation:
    sign: str
    left: "Expression"
    right: "Expression"


Expression = float | ColumnTerm | Operation


def _compute(expression: Expression, values: Floats) -> Floats:
    if isinstance(expression, ColumnTerm):
        return values[expression.index]
    if isinstance(expression, Operation):
        with np.errstate(all="ignore"):
            results = _ARITHMETIC[expression.sign](
                _compute(expression.left, values), _compute(expression.right, values)
            )
        return np.where(np.isfinite(results), results, np.nan)
    return np.full(values.shape[1], expression)


def columns_in(expression: Expression) -> list[int]:
    if isinstance(expression, Operation):
        return columns_in(expression.left) + columns_in(expression.right)
    return [expression.index] if isinstance(expression, ColumnTerm) else []


@dataclass(frozen=True)
class Comparison:
    left: Expression
    sign: str
    """One of <, <=, =, !=, >= and >."""
    right: Expression
    """NaN asks whether the left side is blank."""
    slack: float = 0.0
    """How far apart equal sides may be, since a sheet rounds a formula's result."""

    @property
    def column_indices(self) -> list[int]:
        return columns_in(self.left) + columns_in(self.right)

    def outcomes(self, values: Floats) -> tuple[Mask, Mask]:
        """The rows where it is true, and those where it is false. A blank makes it neither."""
        left, right = _compute(self.left, values), _compute(self.right, values)
        if isinstance(self.right, float) and np.isnan(self.right):
            is_equal = equal_nan(left, right)
            is_known = np.ones(len(left), dtype=bool)
        else:
            is_equal = np.abs(left - right) <= self.slack + _TOLERANCE * (np.abs(left) + np.abs(right))
            is_known = ~np.isnan(left) & ~np.isnan(right)
        is_true = {
            "=": is_equal,
            "!=": ~is_equal,
            "<": (left < right) & ~is_equal,
            "<=": (left < right) | is_equal,
            ">": (left > right) & ~is_equal,
            ">=": (left > right) | is_equal,
        }[self.sign]
        return is_known & is_true, is_known & ~is_true


@dataclass(frozen=True, eq=False)
class UserRule(Rule):
    text: str
    demand: Comparison
    condition: Comparison | None

    @property
    def column_indices(self) -> tuple[int, ...]:
        in_condition = self.condition.column_indices if self.condition else []
        return tuple(dict.fromkeys(self.demand.column_indices + in_condition))

    def applies(self, values: Floats) -> Mask:
        if self.condition is None:
            return np.ones(values.shape[1], dtype=bool)
        is_true, _ = self.condition.outcomes(values)
        return is_true

    def broken(self, values: Floats) -> Mask:
        _, is_false = self.demand.outcomes(values)
        return self.applies(values) & is_false

    def sentence(self, columns: Columns) -> str:
        return f"Your rule: {self.text}"

    def key(self, columns: Columns) -> str:
        return f"added: {self.text}"


@dataclass(frozen=True, eq=False)
class UserFormula(UserRule, Derivation):
    """A user's rule that says what a number or a date equals."""

    target: int
    grid: ValueGrid
    """The target's."""

    def expected(self, values: Floats) -> Floats:
        results = _compute(self.demand.right, values)
        if isinstance(self.demand.right, Operation):
            results = self.grid.round_to_nearest(results)
        return np.where(self.applies(values) & ~np.isnan(values[self.target]), results, np.nan)


def check_against_real_rows(rule: UserRule, values: Floats, labels: Ints) -> None:
    """New rows come from real ones, so they cannot keep a rule that those do not."""
    is_true, is_false = rule.demand.outcomes(values)
    is_tested = rule.applies(values) & (is_true | is_false)
    broken = rule.broken(values)
    quoted = words.quoted(rule.text)
    if broken.sum() > _MAX_BROKEN_SHARE * is_tested.sum():
        share = words.percent(broken.sum() / is_tested.sum())
        raise UserError(
            f"The rule {quoted} is broken by {share} of the real rows that it applies to. "
            "Check that it is the right way round, or remove it."
        )
    if any(len(rows) and broken[rows].all() for rows in rows_by_class(labels)):
        raise UserError(
            f"The rule {quoted} is broken by every real row of one class, so new rows cannot keep it. Remove it."
        )
