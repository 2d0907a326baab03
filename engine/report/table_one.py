"""Table 1 of a paper: each class's columns summarised, real rows beside made ones."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import words
from ..arrays import Floats
from ..runs import Run
from ..table.column import Column
from ..table.dates import DateSpelling
from ..table.numbers import NumberSpelling
from . import figures
from .blocks import Block, Cell, Figure, Section, Text, TextTable

_MAX_CLASSES = 6
_MAX_COLUMNS = 25
_MAX_CATEGORIES = 5
"""Lines for one column. With more categories, the last line holds all the others."""
_MAX_NAME_LENGTH = 28
_UNDEFINED = "–"
_HEADER = ("Column", "Real", "SD", "Blank", "Made", "SD", "Blank", "Std. diff.")
_HEADER_WITHOUT_MADE = _HEADER[:4]


class _Summary(NamedTuple):
    """Of the cells that are not blank. NaN where they are too few."""

    mean: float
    variance: float


def table_one_section(run: Run) -> Section:
    n_classes, n_columns = len(run.dataset.classes.names), len(run.dataset.predictors)
    labels, columns = _classes_shown(run), _columns_shown(run)
    legend = [
        "Real rows are the training rows before rebalancing. "
        "Numbers and dates have their mean and standard deviation (SD, in days for dates), "
        "and categories their share, all among the cells that are not blank."
    ]
    if len(run.resampled.made):
        legend.append(
            "The standardised difference is made minus real, over the root of their mean variance. "
            "Within ±0.1 is usually taken as negligible."
        )
    if len(labels) < n_classes:
        legend.append(
            f"Of {n_classes} classes, {len(labels)} are shown: the class of interest and the largest."
        )
    tables = [_class_table(run, label, columns, n_columns - len(columns)) for label in labels]
    blocks: list[Block] = [Text(" ".join(legend), "aside"), *tables]
    return Section("Table 1", blocks, detail=True)


def _classes_shown(run: Run) -> list[int]:
    labels = dict.fromkeys([run.dataset.classes.positive, *range(len(run.plan.before))])
    return [label for label in labels if run.plan.before[label]][:_MAX_CLASSES]


def _columns_shown(run: Run) -> list[int]:
    """Those that the model leans on most, in the file's order."""
    predictors = run.dataset.predictors
    importance = run.scored.importance if run.scored else {}
    losses = np.array([importance.get(column.name, -np.inf) for column in predictors])
    return np.sort(np.argsort(-losses, kind="stable")[:_MAX_COLUMNS]).tolist()


def _class_table(run: Run, label: int, columns: Sequence[int], n_left_out: int) -> TextTable:
    training, made = run.resampled.training, run.resampled.made
    real_rows = training.take(np.flatnonzero(training.labels == label))
    made_rows = np.flatnonzero(made.labels == label)
    header = _HEADER if len(made_rows) else _HEADER_WITHOUT_MADE

    counts: list[Cell] = ["Rows", figures.count(len(real_rows)), "", "", figures.count(len(made_rows))]
    lines = [counts]
    for index in columns:
        column = training.columns[index]
        samples = [real_rows.values(index)]
        if len(made_rows):
            samples.append(made.values[index, made_rows])
        if column.measured and column.distinct > 2:
            lines.append(_measured_line(column, samples))
        else:
            lines += _category_lines(column, samples, training.values(index))
    if n_left_out:
        lines.append([f"Not shown: {words.count(n_left_out, 'more column')}"])
    padding = [""] * len(header)
    rows = [[*line, *padding][: len(header)] for line in lines]
    return TextTable(header, rows, f"Class {words.quoted(run.dataset.classes.names[label])}")


def _filled(values: Floats) -> Floats:
    return values[~np.isnan(values)]


def _blank_share(values: Floats) -> Figure:
    return figures.share(np.isnan(values).mean())


def _standardised_difference(summaries: Sequence[_Summary]) -> Cell:
    if len(summaries) < 2:
        return ""
    real, made = summaries
    deviation = np.sqrt((real.variance + made.variance) / 2)
    if deviation > 0:
        return Figure(float((made.mean - real.mean) / deviation), decimals=2, signed=True)
    return Figure(0.0, decimals=2, signed=True) if made.mean == real.mean else _UNDEFINED


def _summarise(filled: Floats) -> _Summary:
    if len(filled) < 2:
        return _Summary(filled[0] if len(filled) else np.nan, np.nan)
    # The mean of equal values can be off in its last digit, which would pass for a spread.
    if filled.min() == filled.max():
        return _Summary(filled[0], 0.0)
    return _Summary(float(filled.mean()), float(filled.var(ddof=1)))


def _measured_line(column: Column, samples: Sequence[Floats]) -> list[Cell]:
    summaries = [_summarise(_filled(values)) for values in samples]
    line: list[Cell] = [words.shorten(column.name, 2 * _MAX_NAME_LENGTH)]
    for values, (mean, variance) in zip(samples, summaries, strict=True):
        line += [_mean(column, mean), _quantity(column, np.sqrt(variance)), _blank_share(values)]
    return [*line, _standardised_difference(summaries)]


def _mean(column: Column, mean: float) -> Cell:
    if isinstance(column.spelling, DateSpelling) and not np.isnan(mean):
        return column.spell(round(mean) if column.spelling.timeless else mean)
    return _quantity(column, mean)


def _quantity(column: Column, value: float) -> Cell:
    if np.isnan(value):
        return _UNDEFINED
    if isinstance(column.spelling, NumberSpelling) and column.spelling.percent:
        return Figure(float(value), decimals=1, percent=True)
    return figures.number(value)


def _category_sets(column: Column, all_values: Floats) -> list[tuple[str, Floats]]:
    """Each line's name and its categories, the same for every class. Of two categories, one tells all."""
    categories, counts = np.unique(_filled(all_values), return_counts=True)
    categories = categories[np.argsort(-counts, kind="stable")]
    if len(categories) == 2:
        categories = categories[1:]
    n_named = len(categories) if len(categories) <= _MAX_CATEGORIES else _MAX_CATEGORIES - 1
    sets = [
        (words.shorten(column.label(category), _MAX_NAME_LENGTH), np.array([category]))
        for category in categories[:n_named]
    ]
    if len(others := categories[n_named:]):
        sets.append((f"{len(others):,} others", others))
    return sets


def _category_lines(column: Column, samples: Sequence[Floats], all_values: Floats) -> list[list[Cell]]:
    filled_samples = [_filled(values) for values in samples]
    lines: list[list[Cell]] = []
    for name, categories in _category_sets(column, all_values):
        line: list[Cell] = [f"{words.shorten(column.name, _MAX_NAME_LENGTH)}: {name}"]
        summaries = []
        for values, filled in zip(samples, filled_samples, strict=True):
            share = float(np.isin(filled, categories).mean()) if len(filled) else np.nan
            summaries.append(_Summary(share, share * (1 - share)))
            # A column's blanks are given once, on its first line.
            blanks = "" if lines else _blank_share(values)
            line += [figures.share(share) if len(filled) else _UNDEFINED, "", blanks]
        lines.append([*line, _standardised_difference(summaries)])
    return lines
