"""Conditions on a column, such as "Year >= 2023": reading them, testing rows, and putting them in words."""

import operator
import re
from collections.abc import Callable, Sequence

import numpy as np
from msgspec import structs

from .. import words
from ..arrays import Floats, Mask
from ..errors import UserError
from ..recipe import Kind
from ..steps import Comparison, Condition
from ..table import kinds, naming, numbers
from ..table.column import Column
from ..table.table import Table
from .matching import (
    NO_MATCH,
    absent_value_notes,
    check_dates_are_clear,
    is_whole_day,
    match_levels,
    read_values,
)

QUOTED = r"""(?:"[^"]*"|“[^”]*”|'[^']*')"""
_OPERATORS: dict[str, Comparison] = {
    "==": "=", "!=": "!=", "<>": "!=", "≠": "!=", "<=": "<=", "=<": "<=", "≤": "<=",
    ">=": ">=", "=>": ">=", "≥": ">=", "=": "=", "<": "<", ">": ">",
}  # fmt: skip
_OPERATOR = re.compile("|".join(_OPERATORS))
_BLANK_TEST = re.compile(r"(?is)(?P<column>.+?)\s+is\s+(?P<negated>not\s+)?(?:blank|empty)")
_QUOTED_LIST = re.compile(rf"{QUOTED}(?:\s*(?:,|or|, or)\s*{QUOTED})+")
_ORDERINGS: dict[Comparison, Callable[[Floats, float], Mask]] = {
    "<": operator.lt,
    "<=": operator.le,
    ">": operator.gt,
    ">=": operator.ge,
}
_WORDINGS: dict[Comparison, str] = {
    "=": "{column} is {values}",
    "!=": "{column} is not {values}",
    "<": "{column} is below {values}",
    "<=": "{column} is at most {values}",
    ">": "{column} is above {values}",
    ">=": "{column} is at least {values}",
    "is blank": "{column} is blank",
    "is not blank": "{column} is not blank",
}
_ORDERED_KINDS: tuple[Kind, ...] = ("number", "date")


def unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if re.fullmatch(QUOTED, text) else text


def parse_condition(text: str, column_names: Sequence[str] = ()) -> Condition:
    """A name that holds an operator needs quotes, unless it is among `column_names`."""
    text = text.strip()
    if blank_test := _BLANK_TEST.fullmatch(text):
        comparison: Comparison = "is not blank" if blank_test["negated"] else "is blank"
        return Condition(unquoted(blank_test["column"]), comparison)
    sign = _find_operator(text, column_names)
    if sign is None:
        raise UserError(
            f"{words.quoted(text)} is not a usable condition. Write a column, one of =, !=, <, <=, > and >=, "
            "and a value, such as “Year >= 2023”. Or write a column and “is blank” or “is not blank”."
        )
    return Condition(unquoted(text[: sign.start()]), _OPERATORS[sign[0]], parse_values(text[sign.end() :]))


def parse_values(text: str) -> tuple[str, ...]:
    """One value, or several that each stand in quotes, as in `"North" or "South"`."""
    if _QUOTED_LIST.fullmatch(text.strip()):
        return tuple(map(unquoted, re.findall(QUOTED, text)))
    return (unquoted(text),)


def _find_operator(text: str, column_names: Sequence[str]) -> re.Match[str] | None:
    """The one after a column's name, or else the first with spaces around it, or else the first."""
    quoted_name = re.match(QUOTED, text)
    signs = _OPERATOR.finditer(text, quoted_name.end() if quoted_name else 1)
    with_value = [sign for sign in signs if sign.end() < len(text)]
    if quoted_name:
        return next(iter(with_value), None)
    keys = set(map(naming.key_of, column_names))
    after_a_name = [sign for sign in with_value if naming.key_of(text[: sign.start()]) in keys]
    spaced = [sign for sign in with_value if text[sign.start() - 1].isspace() and text[sign.end()].isspace()]
    return next(iter([*reversed(after_a_name), *spaced, *with_value]), None)


def describe(condition: Condition) -> str:
    """Such as "“Year” is at least 2023", to follow "where" in a sentence."""
    values = words.listing(map(describe_value, condition.values), last="or") or "any value at all"
    return _WORDINGS[condition.comparison].format(column=words.quoted(condition.column), values=values)


def describe_value(value: str) -> str:
    if not value.strip():
        return "blank"
    return words.shorten(value) if numbers.looks_numeric(value) else words.quoted(value)


def rows_meeting(condition: Condition, table: Table) -> Mask:
    """Blanks meet `is blank` and `!=`, and no other comparison with a value."""
    column = tested_column(condition, table)
    return _levels_meeting(condition, column)[column.cells.codes]


def tested_column(condition: Condition, table: Table) -> Column:
    """The condition's column. To be put in order, labels that are all numbers or dates are read as such."""
    index = table.index_of(condition.column)
    return measured_column(table, index) if condition.comparison in _ORDERINGS else table.columns[index]


def measured_column(table: Table, index: int) -> Column:
    """That column as numbers or dates. Words have no order, so they are the user's mistake."""
    column = table.columns[index]
    if column.measured:
        return column
    for kind in _ORDERED_KINDS:
        reread = table.read_as(index, kind)
        if not kinds.stray_levels(reread.cells, reread.by_level):
            return reread
    strays = kinds.stray_levels(column.cells, table.read_as(index, "number").by_level)
    example = words.quoted(column.cells.texts[strays[0]].as_py())
    raise UserError(
        f"{words.quoted(column.name)} holds words, such as {example}, which are neither above nor below "
        "anything. Recode the words as numbers first, or use a condition with = or !=."
    )


def _levels_meeting(condition: Condition, column: Column) -> Mask:
    comparison = condition.comparison
    is_blank = np.isnan(column.by_level)
    if comparison == "is blank":
        return is_blank
    if comparison == "is not blank":
        return ~is_blank
    check_dates_are_clear(condition.values, column)
    if comparison == "=":
        return _levels_among(condition.values, column)
    if comparison == "!=":
        return ~_levels_among(condition.values, column)
    if len(condition.values) != 1:
        raise UserError(f"{words.quoted(column.name)} {comparison} needs exactly one value to compare with.")
    if is_blank.all():
        return ~is_blank
    text = condition.values[0]
    limit = read_values([text], column)[0]
    if np.isnan(limit):
        raise _unreadable(text, column)
    values = np.floor(column.by_level) if is_whole_day(text, column) else column.by_level
    return _ORDERINGS[comparison](values, limit)


def _levels_among(texts: Sequence[str], column: Column) -> Mask:
    matches = match_levels(texts, column)
    if column.measured:
        unread = np.flatnonzero(np.isnan(read_values(texts, column)))
        for index in np.setdiff1d(unread, matches):
            if not kinds.means_blank(texts[index]):
                raise _unreadable(texts[index], column)
    return matches != NO_MATCH


def _unreadable(text: str, column: Column) -> UserError:
    example = words.quoted(column.label(float(np.nanmax(column.by_level))))
    return UserError(
        f"{words.quoted(text)} cannot be read as a {column.kind} of {words.quoted(column.name)}. "
        f"Write it like {example}."
    )


def without_absent_words(condition: Condition, table: Table) -> Condition:
    """A word that a column of numbers lacks is a mistake in a training file. A block or a new file may lack it."""
    column = table.columns[table.index_of(condition.column)]
    if not column.measured or condition.comparison not in ("=", "!="):
        return condition
    is_usable = ~np.isnan(read_values(condition.values, column))
    is_usable |= np.isin(np.arange(len(is_usable)), match_levels(condition.values, column))
    pairs = zip(condition.values, is_usable, strict=True)
    return structs.replace(
        condition, values=tuple(text for text, usable in pairs if usable or kinds.means_blank(text))
    )


def condition_notes(condition: Condition, table: Table) -> tuple[str, ...]:
    """Says which of the condition's categories no row has, since they may be typing mistakes."""
    column = tested_column(condition, table)
    return () if column.measured else absent_value_notes(condition.values, column)
