"""Notes on what was assumed in turning a column's texts into values."""

from collections.abc import Sequence

import numpy as np

from .. import words
from ..arrays import Ints, Mask
from ..recipe import Kind
from . import dates, kinds, number_reading
from .cells import Tag
from .column import Column
from .dates import DateSpelling
from .durations import DurationSpelling
from .numbers import NumberSpelling

_EXAMPLES = 3
# How far `example_readings` searches.
_EXAMPLE_COLUMNS = 200
_EXAMPLE_LEVELS = 50


def assumption_notes(column: Column) -> list[str]:
    """Those that concern single cells, in the training file as in one that is scored."""
    if not isinstance(column.spelling, NumberSpelling):
        return []
    notes = [
        _limits_note(column),
        _percent_note(column, column.spelling),
        _units_note(column, column.spelling),
    ]
    return list(filter(None, notes))


def spelling_note(column: Column) -> str:
    """What was settled for the whole column, or ""."""
    name = words.quoted(column.name)
    spelling = column.spelling
    if isinstance(spelling, DateSpelling) and spelling.last_year and column.filled:
        years = dates.years_of(column.by_level)
        first, last = years.min(), years.max()
        if first == last:
            return f"{name} has two-digit years, which were read as {first}."
        return f"{name} has two-digit years, which were read so that its dates run from {first} to {last}."
    if isinstance(spelling, DurationSpelling):
        example = _example(column, column.by_level > 0)
        return f"{name} holds durations, which are counted in {spelling.unit}s. {example}".strip()
    return ""


def unreadable_note(column: Column) -> str:
    """On the words among its numbers or dates, or ""."""
    strays = kinds.stray_levels(column.cells, column.by_level) if column.measured else []
    if not strays:
        return ""
    cells, examples = _cells_and_examples(column, np.array(strays))
    return f"{words.quoted(column.name)} has {cells} with no readable {column.kind}, such as {examples}."


def example_readings(columns: Sequence[Column]) -> list[str]:
    """One date and one number as written and as understood, so that a wrong assumption shows."""
    examples: dict[Kind, str] = {}
    for column in columns[:_EXAMPLE_COLUMNS]:
        if not column.measured or column.kind in examples:
            continue
        if example := _example_reading(column):
            examples[column.kind] = example
    return list(examples.values())


def _example_reading(column: Column) -> str:
    """A sentence on the first text that could have been read another way, or ""."""
    values = column.by_level[:_EXAMPLE_LEVELS]
    written = column.cells.tags[:_EXAMPLE_LEVELS] == Tag.TEXT
    for level in np.flatnonzero(written & ~np.isnan(values)).tolist():
        text = column.cells.texts[level].as_py().strip()
        value = values[level]
        is_time_of_day = abs(value) <= 1
        if column.kind == "date" and not is_time_of_day:
            return f"{words.quoted(text)} is read as {dates.in_words(value)}."
        if column.kind == "number" and ("," in text or "." in text):
            return f"{words.quoted(text)} is read as the number {value:.15g}."
    return ""


def _example(column: Column, levels: Mask) -> str:
    if not levels.any():
        return ""
    level = int(levels.argmax())
    text = words.quoted(column.cells.texts[level].as_py().strip())
    return f"{text} is read as {column.by_level[level]:.15g}."


def _cells_and_examples(column: Column, levels: Ints) -> tuple[str, str]:
    cells = words.count(column.cells.counts()[levels].sum(), "cell")
    return cells, words.names(column.cells.texts.take(levels[:_EXAMPLES]).to_pylist())


def _limits_note(column: Column) -> str:
    limits = number_reading.limit_levels(column.cells, column.by_level)
    if not limits.any():
        return ""
    cells, examples = _cells_and_examples(column, np.flatnonzero(limits))
    return (
        f"{words.quoted(column.name)} has {cells} with only a limit, such as {examples}. "
        "They are counted at their limit, and exported as they are."
    )


def _percent_note(column: Column, spelling: NumberSpelling) -> str:
    if not spelling.percent:
        return ""
    bare = number_reading.bare_levels(column.cells, column.by_level)
    if not bare.any():
        return ""
    cells, _ = _cells_and_examples(column, np.flatnonzero(bare))
    level = int(bare.argmax())
    text = words.quoted(column.cells.texts[level].as_py().strip())
    return (
        f"{words.quoted(column.name)} holds percentages, and has {cells} with no percent sign. "
        f"{text} is read as {100 * column.by_level[level]:.10g}%."
    )


def _units_note(column: Column, spelling: NumberSpelling) -> str:
    converted = number_reading.converted_levels(column.cells, spelling) & ~np.isnan(column.by_level)
    if not converted.any():
        return ""
    unit = words.quoted(spelling.suffix.strip())
    return f"{words.quoted(column.name)} mixes units, and is counted in {unit}. {_example(column, converted)}"
