"""Suggests which of a new file's columns are the training file's under another name."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import subsample
from ..table.column import Column
from ..table.dataset import Dataset
from ..table.fields import CategoryField
from ..table.table import Table
from .comparing import best_pairs, ks_distance, name_likeness, sampled_values

_ROWS_COMPARED = 500
_MOST_COLUMNS_COMPARED = 100
"""Of each file. Every pair is compared, so the time grows with the square."""
_LIKELY = 0.8
"""Of name and values together, each from 0 to 1: either can be enough alone."""
_VERY_LIKELY = 1.3
"""For a column that scoring can do without, both must speak for it."""
_SAME_KIND = 0.3
"""Later dates and other identifiers share no value with the old ones, but are still of their kind."""


@dataclass(frozen=True)
class MissingColumn:
    name: str
    suggestion: str | None
    is_needed: bool


def spare_columns(table: Table, dataset: Dataset) -> tuple[str, ...]:
    """Those that the training file does not have."""
    return tuple(column.name for column in table.columns if dataset.table.find(column.name) is None)


def missing_columns(table: Table, dataset: Dataset, needed: Sequence[str]) -> tuple[MissingColumn, ...]:
    """The needed ones that the table lacks, and any others that it seems to have renamed."""
    absent = [each.name for each in dataset.column_roles if table.find(each.name) is None]
    absent.sort(key=lambda name: name not in needed)
    spare_names = spare_columns(table, dataset)[:_MOST_COLUMNS_COMPARED] if absent else ()
    spare = [_sample(table.columns[table.index_of(name)]) for name in spare_names]
    likeness = {}
    for name in absent[:_MOST_COLUMNS_COMPARED] if spare else []:
        training = _sample(dataset.column(name))
        for column, by_values in zip(spare, _value_likeness(training, spare), strict=True):
            together = name_likeness(name, column.name) + by_values
            if name in needed or together >= _VERY_LIKELY:
                likeness[name, column.name] = together
    pairs = best_pairs(likeness, _LIKELY)
    return tuple(
        MissingColumn(name, pairs.get(name), name in needed)
        for name in absent
        if name in needed or name in pairs
    )


def _sample(column: Column) -> Column:
    return column.take(subsample(len(column.cells), _ROWS_COMPARED))


def _value_likeness(training: Column, candidates: Sequence[Column]) -> list[float]:
    training_values = sampled_values(training)
    field = None if training.measured else CategoryField.fit(training)
    likeness = []
    for column in candidates:
        values = sampled_values(field.read(column.cells) if field else column)
        is_same_kind = column.kind == training.kind
        if not len(values) or not len(training_values):
            overlap = 0.0
        elif field:
            overlap = float(np.mean(values != field.unseen_code))
        else:
            overlap = 1 - ks_distance(training_values, values) if is_same_kind else 0.0
        likeness.append(max(overlap, _SAME_KIND) if is_same_kind else overlap)
    return likeness
