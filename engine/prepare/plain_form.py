"""Rewrites a step's typed numbers and dates so that they mean the same in a file of any locale.

A typed 1.200 or 01/02/2024 is read as its column writes such things, and next month's column may differ.
"""

import re

from msgspec import structs

from ..steps import Condition, CorrectCell, Filter, OwnTestRows, Recode, Step, TargetFromRule
from ..table import dates
from ..table.column import Column
from ..table.dates import DateSpelling
from ..table.numbers import NumberSpelling
from ..table.table import Table
from .conditions import tested_column
from .matching import is_whole_day, read_values

_LIKE_THOUSANDS = re.compile(r"(?<![\d.])[1-9]\d{0,2}\.\d{3}(?!\d)")
_BARE = re.compile(r"[-\d.: ]+")
"""A number or an ISO date with no currency or unit. Typed into a cell, it takes the column's own spelling."""


def in_plain_form(step: Step, table: Table) -> Step:
    """`table` is the one that the step is applied to."""
    if isinstance(step, Filter):
        return Filter(_plain_condition(step.keep, table))
    if isinstance(step, TargetFromRule):
        return structs.replace(step, rule=_plain_condition(step.rule, table))
    if isinstance(step, OwnTestRows):
        return OwnTestRows(_plain_condition(step.where, table))
    if not isinstance(step, Recode | CorrectCell):
        return step
    column = table.columns[table.index_of(step.column)]
    if isinstance(step, CorrectCell):
        return structs.replace(step, value=_plain_cell(step.value, column))
    pairs = {_plain(old, column): _plain_cell(new, column) for old, new in step.replacements.items()}
    return structs.replace(step, replacements=pairs)


def _plain_condition(condition: Condition, table: Table) -> Condition:
    column = tested_column(condition, table)
    return structs.replace(condition, values=tuple(_plain(text, column) for text in condition.values))


def _plain_cell(text: str, column: Column) -> str:
    plain = _plain(text, column)
    return plain if _BARE.fullmatch(plain) else text


def _plain(text: str, column: Column) -> str:
    """The text itself, unless the column reads its plain form as the very same value."""
    spelling = column.spelling
    if isinstance(spelling, NumberSpelling):
        plain = _with_decimal_point(text, spelling.decimal)
    elif isinstance(spelling, DateSpelling) and spelling.shows_order:
        iso = DateSpelling(dates.ISO_DATE if is_whole_day(text, column) else dates.ISO_MOMENT)
        plain = iso.write(read_values([text], column))[0].as_py() or text
    else:
        return text
    if plain == text:
        return text
    as_typed, as_plain = read_values([text, plain], column)
    return plain if as_typed == as_plain else text


def _with_decimal_point(text: str, decimal: str) -> str:
    """And with no thousands mark. 1.125 becomes 1.1250, which cannot be taken for 1125."""
    thousands = "." if decimal == "," else ","
    text = re.sub(rf"(?<=\d)[{thousands}](?=\d)", "", text)
    text = re.sub(r",(?=\d)", ".", text)
    return _LIKE_THOUSANDS.sub(r"\g<0>0", text)
