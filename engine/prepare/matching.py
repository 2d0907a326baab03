"""Finds the values that a user typed among a column's cells."""

from collections.abc import Sequence
from difflib import get_close_matches

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import words
from ..arrays import Floats, Ints
from ..errors import UserError
from ..table import dates, durations, number_reading, units
from ..table.cells import Cells, Tag, Texts
from ..table.column import Column, category_key, category_keys
from ..table.date_patterns import pattern_of
from ..table.dates import DateSpelling
from ..table.durations import DurationSpelling
from ..table.numbers import NumberSpelling

NO_MATCH = -1
_LEVELS_SEARCHED = 2000
"""How many of a column's commonest values are searched for one that is spelled like a missing one."""


def read_values(texts: Sequence[str], column: Column) -> Floats:
    """The number or date that each text stands for, as the column spells it or in plain form. Or NaN."""
    cells = Cells.of_words([text.strip() for text in texts], np.arange(len(texts)))
    spelling = column.spelling
    if spelling is None or not texts:
        return np.full(len(texts), np.nan)
    if isinstance(spelling, DateSpelling):
        return dates.read_dates(cells, dates.with_century(spelling, column.name, column.by_level))
    if isinstance(spelling, DurationSpelling):
        values = durations.read_durations(cells, spelling)
    else:
        values = number_reading.read_numbers(cells, spelling)
    values = np.where(np.isnan(values), number_reading.read_numbers(cells, NumberSpelling()), values)
    if isinstance(spelling, NumberSpelling) and spelling.percent:
        return _as_percentages(cells, values, column)
    return values


def _as_percentages(typed: Cells, values: Floats, column: Column) -> Floats:
    """A bare 3 is 3%, as in Excel. A bare 0.3 is 30% or 0.3%, whichever suits the column."""
    from_one_up = number_reading.bare_levels(typed, values) & (np.abs(values) >= 1)
    fractions = np.where(from_one_up, np.nan, values)
    percentages = number_reading.with_bare_percentages(
        typed, fractions, number_reading.typical_size(column.by_level)
    )
    percentages[from_one_up] = units.convert(values[from_one_up], 0.01)
    # A ticked cell keeps the value that it has.
    levels = _index_in(typed.texts, column.cells.texts)
    return np.where(levels == NO_MATCH, percentages, column.by_level[levels])


def check_dates_are_clear(texts: Sequence[str], column: Column) -> None:
    """Refuses a typed date that would be read by a guess. One of the column's own cells is always clear."""
    spelling = column.spelling
    if not isinstance(spelling, DateSpelling):
        return
    for text in texts:
        doubt = _date_doubt(text, spelling)
        if doubt and pc.index(pc.utf8_trim_whitespace(column.cells.texts), text.strip()).as_py() == NO_MATCH:
            raise UserError(
                f"{words.quoted(text)} {doubt}. Write the year, the month and the day, like 2024-03-31."
            )


def _date_doubt(text: str, of_column: DateSpelling) -> str:
    pattern = pattern_of(text, of_column.day_first)
    if pattern is None:
        return ""
    typed = DateSpelling(pattern)
    if not typed.dayless and "%d" not in pattern and "%d" in of_column.pattern:
        return "is no whole date"
    needs_an_order = typed.shows_order and not of_column.shows_order
    if needs_an_order and dates.order_votes(Cells.each(pa.array([text]), Tag.TEXT))["?"]:
        return "could have the day or the month first"
    return ""


def is_whole_day(text: str, column: Column) -> bool:
    """A date with no time stands for all of its day."""
    return column.kind == "date" and ":" not in text


def match_levels(texts: Sequence[str], column: Column) -> Ints:
    """For each level, the index of the text that names it, or NO_MATCH.

    Numbers and dates match by value, and words whatever their case. An empty text gets the remaining blanks.
    """
    is_blank = np.isnan(column.by_level)
    matches = np.full(len(is_blank), NO_MATCH)
    is_word = is_blank if column.measured else np.ones(len(is_blank), dtype=bool)
    keys = category_keys(pa.array(texts, pa.string())) if texts else pa.array([], pa.string())
    if is_word.any():
        matches[is_word] = _index_in(category_keys(column.cells.texts.filter(is_word)), keys)
    if column.measured:
        matches[~is_blank] = _match_values(texts, column, column.by_level[~is_blank])
    empty_texts = [index for index, text in enumerate(texts) if not text.strip()]
    if empty_texts:
        matches[is_blank & (matches == NO_MATCH)] = empty_texts[0]
    return matches


def _match_values(texts: Sequence[str], column: Column, held: Floats) -> Ints:
    # Adding 0.0 turns -0.0 into 0.0.
    wanted = read_values(texts, column) + 0.0
    exact = _index_in(held + 0.0, wanted)
    if column.kind != "date":
        return exact
    days = np.where([is_whole_day(text, column) for text in texts], wanted, np.nan)
    return np.where(exact == NO_MATCH, _index_in(np.floor(held), days), exact)


def _index_in(values: Texts | Floats, wanted: Texts | Floats) -> Ints:
    return pc.index_in(values, pa.array(wanted)).fill_null(NO_MATCH).to_numpy()


def absent_value_notes(texts: Sequence[str], column: Column) -> tuple[str, ...]:
    """Says which of the texts no row has, with the closest value to the first of them."""
    matches = match_levels(texts, column)
    held_keys = {category_key(texts[index]) for index in np.unique(matches[matches != NO_MATCH])}
    absent = [text for text in texts if text.strip() and category_key(text) not in held_keys]
    if not absent:
        return ()
    note = f"No row has {words.listing(map(words.quoted, absent), last='or')} in {words.quoted(column.name)}."
    if column.measured:
        return (note,)
    commonest = column.cells.texts.take(np.argsort(-column.cells.counts())[:_LEVELS_SEARCHED])
    text_by_key = dict(zip(category_keys(commonest).to_pylist(), commonest.to_pylist(), strict=True))
    if close_keys := get_close_matches(category_key(absent[0]), text_by_key, 1):
        return (f"{note} Did you mean {words.quoted(text_by_key[close_keys[0]])}?",)
    return (note,)
