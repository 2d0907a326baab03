"""Finds dates beyond those that a model learned from. They matter only if it goes by them."""

from collections.abc import Sequence

import numpy as np

from .. import words
from ..models.features import DatePart, Feature, Number
from ..table import dates
from ..table.column import Column
from ..table.schema import Shift
from .comparing import FALSE_ALARMS, count_p_values
from .shifts import SMALLEST_SHIFT

_DAYS_A_YEAR = 365


def date_shifts(training: Sequence[Column], new: Sequence[Column]) -> tuple[Shift, ...]:
    """For every date column, whether or not a model uses it."""
    level = FALSE_ALARMS / max(len(training), 1)
    shifts = []
    for before, after in zip(training, new, strict=True):
        if before.kind != "date" or not before.filled or not after.filled:
            continue
        first, last = _first_and_last_day(before)
        days = np.floor(after.values())
        outside = np.count_nonzero((days < first) | (days > last))
        share = outside / len(days)
        (p_value,) = count_p_values(np.array([outside]), after.filled, np.zeros(1), before.filled)
        if share >= SMALLEST_SHIFT or p_value < level:
            sentence = (
                f"{words.quoted(before.name)} is outside the training dates ({dates.in_words(first)} to "
                f"{dates.in_words(last)}) in {words.percent(share)} of the rows. The model goes by this date, "
                "and can only guess at other times."
            )
            shifts.append(Shift(before.name, sentence, share))
    return tuple(shifts)


def dates_gone_by(predictors: Sequence[Column], features: Sequence[Feature]) -> set[str]:
    """Weekdays, hours and gaps between dates come round again. Months do once a whole year was seen."""
    names = set()
    for feature in features:
        column = predictors[feature.column]
        if isinstance(feature, Number) and column.kind == "date":
            names.add(column.name)
        elif isinstance(feature, DatePart) and feature.part == "month":
            first, last = _first_and_last_day(column)
            if last - first + 1 < _DAYS_A_YEAR:
                names.add(column.name)
    return names


def _first_and_last_day(column: Column) -> tuple[int, int]:
    days = np.floor(column.values())
    return int(np.nanmin(days)), int(np.nanmax(days))
