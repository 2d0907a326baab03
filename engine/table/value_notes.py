"""Notes on what was assumed in turning a column's texts into values."""

import numpy as np

from .. import words
from ..arrays import Mask
from . import dates, numbers
from .column import Column
from .dates import DateSpelling
from .durations import DurationSpelling
from .numbers import NumberSpelling

_EXAMPLES = 3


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
    if isinstance(spelling, DateSpelling) and spelling.last_year:
        years = dates.years_of(column.by_level)
        first, last = years.min(), years.max()
        if first == last:
            return f"{name} has two-digit years, which were read as {first}."
        return f"{name} has two-digit years, which were read so that its dates run from {first} to {last}."
    if isinstance(spelling, DurationSpelling):
        example = _example(column, column.by_level > 0)
        return f"{name} holds durations, which are counted in {spelling.unit}s. {example}".strip()
    return ""


def _example(column: Column, levels: Mask) -> str:
    if not levels.any():
        return ""
    level = int(levels.argmax())
    text = words.quoted(column.cells.texts[level].as_py().strip())
    return f"{text} is read as {column.by_level[level]:.15g}."


def _cells_and_examples(column: Column, levels: Mask) -> tuple[str, str]:
    cells = words.count(column.cells.counts()[levels].sum(), "cell")
    return cells, words.names(column.cells.texts.take(np.flatnonzero(levels)[:_EXAMPLES]).to_pylist())


def _limits_note(column: Column) -> str:
    limits = numbers.limit_levels(column.cells, column.by_level)
    if not limits.any():
        return ""
    cells, examples = _cells_and_examples(column, limits)
    return (
        f"{words.quoted(column.name)} has {cells} with only a limit, such as {examples}. "
        "They are counted at their limit, and exported as they are."
    )


def _percent_note(column: Column, spelling: NumberSpelling) -> str:
    if not spelling.percent:
        return ""
    bare = numbers.bare_levels(column.cells, column.by_level)
    if not bare.any():
        return ""
    cells, _ = _cells_and_examples(column, bare)
    level = int(bare.argmax())
    text = words.quoted(column.cells.texts[level].as_py().strip())
    return (
        f"{words.quoted(column.name)} holds percentages, and has {cells} with no percent sign. "
        f"{text} is read as {100 * column.by_level[level]:.10g}%."
    )


def _units_note(column: Column, spelling: NumberSpelling) -> str:
    converted = numbers.converted_levels(column.cells, spelling) & ~np.isnan(column.by_level)
    if not converted.any():
        return ""
    unit = words.quoted(spelling.suffix.strip())
    return f"{words.quoted(column.name)} mixes units, and is counted in {unit}. {_example(column, converted)}"
