"""Conditions on a column, such as "Year >= 2023": reading them, testing rows, and putting them in words."""

import operator
import re
from collections.abc import Callable, Sequence
from difflib import get_close_matches

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import words
from ..arrays import Floats, Mask
from ..errors import UserError
from ..recipe import Kind
from ..steps import Comparison, Condition
from ..table import dates, durations, kinds, naming, numbers
from ..table.cells import Cells, to_mask
from ..table.column import Column, category_key, category_keys
from ..table.dates import DateSpelling
from ..table.durations import DurationSpelling
from ..table.numbers import NumberSpelling
from ..table.table import Table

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
_LEVELS_SEARCHED = 2000
"""How many of a column's commonest values are searched for one that is spelled like a missing one."""


def unquoted(text: str) -> str:
    text = text.strip()
    return text[1:-1] if re.fullmatch(QUOTED, text) else text


def parse_condition(text: str, column_names: Sequence[str] = ()) -> Condition:
    """A name that holds an operator needs quotes, unless it is among `column_names`."""
    text = text.strip()
    if blank_test := _BLANK_TEST.fullmatch(text):
        return Condition(
            unquoted(blank_test["column"]), "is not blank" if blank_test["negated"] else "is blank"
        )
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
        "anything. Test it with = or !=, or recode the words as numbers first."
    )


def _levels_meeting(condition: Condition, column: Column) -> Mask:
    comparison = condition.comparison
    is_blank = np.isnan(column.by_level)
    if comparison == "is blank":
        return is_blank
    if comparison == "is not blank":
        return ~is_blank
    if comparison == "=":
        return _levels_among(condition.values, column)
    if comparison == "!=":
        return ~_levels_among(condition.values, column)
    if len(condition.values) != 1:
        raise UserError(f"{words.quoted(column.name)} {comparison} needs exactly one value to compare with.")
    if is_blank.all():
        return ~is_blank
    text = condition.values[0]
    limit = read_value(text, column)
    if np.isnan(limit):
        raise _unreadable(text, column)
    return _ORDERINGS[comparison](_as_precise_as(text, column), limit)


def _levels_among(texts: Sequence[str], column: Column) -> Mask:
    filled_texts = [text for text in texts if text.strip()]
    if column.measured:
        is_among = np.zeros(len(column.by_level), dtype=bool)
        for text in filled_texts:
            is_equal = levels_equal_to(text, column)
            if not is_equal.any() and np.isnan(read_value(text, column)) and not kinds.means_blank(text):
                raise _unreadable(text, column)
            is_among |= is_equal
    else:
        is_among = _levels_written_as(filled_texts, column)
    if len(filled_texts) < len(texts):
        return is_among | np.isnan(column.by_level)
    return is_among


def levels_equal_to(text: str, column: Column) -> Mask:
    """By value where the text is a number or date of the column. A word such as "n/a" is found as written."""
    value = read_value(text, column)
    if np.isnan(value):
        return _levels_written_as([text], column)
    return _as_precise_as(text, column) == value


def _levels_written_as(texts: Sequence[str], column: Column) -> Mask:
    keys = category_keys(pa.array(texts, pa.string()))
    return to_mask(pc.is_in(category_keys(column.cells.texts), keys))


def _as_precise_as(text: str, column: Column) -> Floats:
    """A date with no time stands for its whole day."""
    is_whole_day = column.kind == "date" and ":" not in text
    return np.floor(column.by_level) if is_whole_day else column.by_level


def read_value(text: str, column: Column) -> float:
    """The number or date that the text stands for, as the column spells it or in plain form. Or NaN."""
    cells = Cells.of_words([text.strip()], np.zeros(1, dtype=np.int8))
    spelling = column.spelling
    if spelling is None:
        return np.nan
    if isinstance(spelling, DateSpelling):
        return float(dates.read_dates(cells, dates.with_century(spelling, column.name, column.by_level))[0])
    if isinstance(spelling, DurationSpelling):
        values = durations.read_durations(cells, spelling)
    else:
        values = numbers.read_numbers(cells, spelling)
    if np.isnan(values[0]):
        values = numbers.read_numbers(cells, NumberSpelling())
    if isinstance(spelling, NumberSpelling) and spelling.percent:
        values = numbers.with_bare_percentages(cells, values, numbers.typical_size(column.by_level))
    return float(values[0])


def _unreadable(text: str, column: Column) -> UserError:
    example = words.quoted(column.label(float(np.nanmax(column.by_level))))
    return UserError(
        f"{words.quoted(text)} cannot be read as a {column.kind} of {words.quoted(column.name)}. "
        f"Write it like {example}."
    )


def condition_notes(condition: Condition, table: Table) -> tuple[str, ...]:
    """Says which of the condition's categories no row has, since they may be typing mistakes."""
    column = tested_column(condition, table)
    return () if column.measured else absent_value_notes(condition.values, column)


def absent_value_notes(texts: Sequence[str], column: Column) -> tuple[str, ...]:
    keys = category_keys(pa.array(texts, pa.string()))
    is_held = to_mask(pc.is_in(keys, category_keys(column.cells.texts)))
    absent = [text for text, held in zip(texts, is_held, strict=True) if text.strip() and not held]
    if not absent:
        return ()
    note = f"No row has {words.listing(map(words.quoted, absent), last='or')} in {words.quoted(column.name)}."
    commonest = column.cells.texts.take(np.argsort(-column.cells.counts())[:_LEVELS_SEARCHED])
    text_by_key = dict(zip(category_keys(commonest).to_pylist(), commonest.to_pylist(), strict=True))
    if close_keys := get_close_matches(category_key(absent[0]), text_by_key, 1):
        return (f"{note} Did you mean {words.quoted(text_by_key[close_keys[0]])}?",)
    return (note,)
