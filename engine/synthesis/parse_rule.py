"""Reads a user's rule, such as `Paid <= Billed`, `Total = Price * Count` or `if Plan is basic then Fee is 0`.

The text is only ever matched against column names and a few signs. It is never run.
"""

import difflib
import math
import re
from typing import NoReturn

import numpy as np

from .. import words
from ..errors import UserError
from ..table import naming
from ..table.column import Column, category_key, category_keys
from .grids import ValueGrid
from .rules import Columns
from .user_rules import ColumnTerm, Comparison, Expression, Operation, UserFormula, UserRule, columns_in

_COMPARISONS = {
    "<=": "<=", "≤": "<=", ">=": ">=", "≥": ">=", "!=": "!=", "<>": "!=", "≠": "!=", "==": "=", "=": "=",
    "<": "<", ">": ">", "is not": "!=", "is": "=",
}  # fmt: skip
"""Each way to write one, before any that it begins with."""
_SUMS = {"+": "+", "-": "-", "−": "-"}
_PRODUCTS = {"*": "*", "×": "*", "/": "/", "÷": "/"}
_QUOTED = re.compile(r'"((?:[^"]|"")*)"|“([^”]*)”|\[([^\]]*)\]|\'([^\']*)\'|`([^`]*)`')
_DATE = re.compile(r"\d{4}-\d\d-\d\d(?:[ T]\d\d:\d\d(?::\d\d)?)?")
_NUMBER = re.compile(r"(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?(?P<percent>%)?(?!\w)")
_NUMBER_WITH_COMMA = re.compile(r"[\d.]+,\d[\d.,]*")
_UNKNOWN_NAME = re.compile(r"(?i).+?(?=\s*(?:[-+*/<>=!≤≥≠×÷()]|\bis\b|\bthen\b|$))")
_BARE_VALUE = re.compile(r"(?i).+?(?=\s+then\b|$)")
_PLAIN_WORD = re.compile(r"[^\W\d]\w*")
_KEYWORDS = ("if", "then", "is", "not", "blank")
_MAX_TERMS = 100
"""Terms nest, so a rule without end would exhaust the stack."""


def quote(text: str) -> str:
    """A name or a value as a rule can hold it, whatever its characters."""
    if _PLAIN_WORD.fullmatch(text) and text.casefold() not in _KEYWORDS:
        return text
    return '"' + text.replace('"', '""') + '"'


def parse_rule(text: str, columns: Columns, grids: dict[int, ValueGrid]) -> UserRule:
    text = text.strip()
    parser = _Parser(text, columns, grids)
    condition = None
    if parser.take("if"):
        condition = parser.comparison()
        parser.take(",")
        if not parser.take("then"):
            parser.fail("It has an “if” but no “then”. Write it like: if Plan is basic then Fee is 0.")
    demand = parser.comparison()
    if parser.rest:
        parser.fail(f"{words.quoted(parser.rest)} is left over. Give one comparison in each rule.")

    if demand.sign == "=" and isinstance(demand.left, ColumnTerm):
        target = demand.left.index
        if target in grids and target not in columns_in(demand.right):
            return UserFormula(text, demand, condition, target, grids[target])
    return UserRule(text, demand, condition)


class _Parser:
    """Each method takes what it reads off the front of `rest`."""

    def __init__(self, text: str, columns: Columns, grids: dict[int, ValueGrid]) -> None:
        self.text = text
        self.rest = text
        self.columns = columns
        self.grids = grids
        self.term_count = 0
        self.date_count = 0

    def fail(self, reason: str) -> NoReturn:
        raise UserError(f"The rule {words.quoted(self.text)} cannot be used. {reason}")

    def take(self, token: str) -> bool:
        """Whatever its case, but not from the middle of a word."""
        word_end = r"(?!\w)" if token[-1:].isalnum() else ""
        return self._match(re.compile(re.escape(token) + word_end, re.IGNORECASE)) is not None

    def _match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        match = pattern.match(self.rest)
        if match:
            self.rest = self.rest[match.end() :].lstrip()
        return match

    def _sign(self, signs: dict[str, str]) -> str | None:
        return next((sign for token, sign in signs.items() if self.take(token)), None)

    def _quoted(self) -> str | None:
        match = self._match(_QUOTED)
        return match[match.lastindex or 0].replace('""', '"') if match else None

    def comparison(self) -> Comparison:
        dates_before = self.date_count
        left = self._sum()
        sign = self._sign(_COMPARISONS)
        if sign is None:
            self.fail("It needs a comparison, such as <=, = or is. Write it like: Paid <= Billed.")
        if sign in ("=", "!=") and self.take("blank"):
            return Comparison(left, sign, math.nan)
        if isinstance(left, ColumnTerm) and left.index not in self.grids:
            return Comparison(left, sign, self._category(self.columns[left.index], sign))

        right = self._sum()
        if isinstance(right, ColumnTerm) and isinstance(left, Operation) and sign == "=":
            left, right = right, left
        self._check_measured(columns_in(left) + columns_in(right))
        self._check_dates(left, right, has_a_date=self.date_count > dates_before)
        if not isinstance(left, ColumnTerm):
            return Comparison(left, sign, right)
        grid = self.grids[left.index]
        if sign in ("=", "!=") and isinstance(right, float) and right in grid.sentinels:
            return Comparison(left, sign, math.nan)  # Rules see a sentinel as a blank.
        is_formula = sign == "=" and isinstance(right, Operation)
        return Comparison(left, sign, right, slack=grid.unit / 2 if is_formula else 0.0)

    def _check_measured(self, indices: list[int]) -> None:
        if not indices:
            self.fail("It compares no column. Write it like: Paid <= Billed.")
        for index in indices:
            if index not in self.grids:
                name = words.quoted(self.columns[index].name)
                self.fail(f"{name} holds categories, so it can only be compared with one of its values.")

    def _check_dates(self, left: Expression, right: Expression, has_a_date: bool) -> None:
        """Dates are counts of days, so 31/01/2024 would pass as a division, and 2024 as a day in 1975."""
        indices = columns_in(left) + columns_in(right)
        if has_a_date and not any(self.columns[index].kind == "date" for index in indices):
            self.fail("It has a date, but names no column of dates.")
        if has_a_date or len(indices) > 1 or ColumnTerm(indices[0]) not in (left, right):
            return
        column, grid = self.columns[indices[0]], self.grids[indices[0]]
        if column.kind == "date" and not grid.holds_only_times:
            self.fail(f"{words.quoted(column.name)} holds dates. Write a date like 2024-01-31.")

    def _category(self, column: Column, sign: str) -> float:
        name = words.quoted(column.name)
        if sign not in ("=", "!="):
            self.fail(f"{name} holds categories, which have no order. Use “is” or “is not”.")
        value = self._quoted()
        if value is None:
            match = self._match(_BARE_VALUE)
            value = match[0].removesuffix(",") if match else ""
        keys = category_keys(column.cells.texts).to_pylist()
        if category_key(value) not in keys:
            self.fail(f"{name} has no value {words.quoted(value)}. Check its spelling.")
        return float(column.by_level[keys.index(category_key(value))])

    def _sum(self) -> Expression:
        expression = self._product()
        while sign := self._sign(_SUMS):
            expression = Operation(sign, expression, self._product())
        return expression

    def _product(self) -> Expression:
        expression = self._term()
        while sign := self._sign(_PRODUCTS):
            expression = Operation(sign, expression, self._term())
        return expression

    def _term(self) -> Expression:
        self.term_count += 1
        if self.term_count > _MAX_TERMS:
            self.fail("It is too long. Split it into shorter rules.")
        if date := self._match(_DATE):
            self.date_count += 1
            return self._days(date[0])
        if column := self._bare_column():
            return column
        if number := self._match(_NUMBER_WITH_COMMA):
            self.fail(f"{words.quoted(number[0])} has a comma. Write numbers like 1000 or 0.5.")
        if number := self._match(_NUMBER):
            value = float(number[0].removesuffix("%"))
            return value / 100 if number["percent"] else value
        if self.take("("):
            expression = self._sum()
            if not self.take(")"):
                self.fail("A bracket is never closed. Add the missing one.")
            return expression
        if self.take("-") or self.take("−"):
            term = self._term()
            return -term if isinstance(term, float) else Operation("-", 0.0, term)
        return self._named_column()

    def _days(self, text: str) -> float:
        try:
            return float((np.datetime64(text) - np.datetime64(0, "D")) / np.timedelta64(1, "D"))
        except ValueError:
            self.fail(f"{words.quoted(text)} is not a date. Write it like 2024-01-31.")

    def _bare_column(self) -> ColumnTerm | None:
        """The longest name that fits. One that is a number must be in quotes."""
        longest_first = sorted(enumerate(self.columns), key=lambda entry: -len(entry[1].name))
        for index, column in longest_first:
            name = column.name.strip()
            if name and not _NUMBER.fullmatch(name) and self.take(name):
                return ColumnTerm(index)
        return None

    def _named_column(self) -> ColumnTerm:
        name = self._quoted()
        if name is None:
            match = self._match(_UNKNOWN_NAME)
            if match is None:
                self.fail("It ends too soon. Write it like: Paid <= Billed.")
            name = match[0]
        names = [column.name for column in self.columns]
        keys = [naming.key_of(candidate) for candidate in names]
        if naming.key_of(name) not in keys:
            choices = words.names(difflib.get_close_matches(name, names) or names)
            self.fail(
                f"No predictor is named {words.quoted(name)}. A rule can name only predictors, such as {choices}."
            )
        return ColumnTerm(keys.index(naming.key_of(name)))
