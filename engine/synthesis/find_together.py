"""Finds columns that must come from one real row: the parts of a date, a location, the ends of a short period."""

from collections.abc import Iterator
from itertools import combinations

import numpy as np

from ..arrays import Floats, safe_divide
from ..table import naming
from . import calendar
from .derived_rules import Tie, Together
from .find_derived import Pairs, followers_of
from .find_links import BLANK, LinkFinder, closest_columns

_YEAR_WORDS = {"year", "yr", "yyyy", "jahr", "année", "annee", "año", "ano", "anno", "jaar"}
_MONTH_WORDS = {"month", "mon", "mm", "monat", "mois", "mes", "mês", "mese", "maand"}
_DAY_WORDS = {"day", "dd", "dom", "dayofmonth", "dayof", "tag", "jour", "día", "dia", "giorno", "dag"}
_LATITUDE_WORDS = {"lat", "latitude", "latitud", "breitengrad", "northing"}
_LONGITUDE_WORDS = {"lon", "lng", "long", "longitude", "longitud", "längengrad", "easting"}
_SHORTEST_MONTH = 28
_MAX_PARTS_APART = 2
"""Without telling names, the parts of a date stand this close in the sheet."""

_ROWS_COMPARED = 2_000
_MIN_ROWS_PER_CATEGORY = 3
_MAX_SPREAD_OF_A_PLACE = 0.5
_MAX_SPREAD_OF_A_LEVEL = 0.1
"""A number's standard deviation within categories, over its whole one: for a coordinate, and for any other."""
_MAX_SPREAD_OF_A_PERIOD = 0.25
"""The standard deviation of the time between two dates, over that of the dates."""
_MAX_DATES_PAIRED = 40


def find_together(finder: LinkFinder, explained: Pairs) -> list[Together]:
    """Rules of one sort that share a column are joined."""
    locations = list(_locations(finder))
    located = {column for members in locations for column in members}
    member_sets: dict[Tie, list[set[int]]] = {
        "date": list(_dates_in_parts(finder)),
        "location": locations,
        "period": list(_short_periods(finder, explained)),
        "level": [members for members in _levels(finder, explained) if not members <= located],
    }
    return [
        Together(tuple(sorted(members)), tie)
        for tie, sets in member_sets.items()
        for members in _joined(sets)
    ]


def _joined(sets: list[set[int]]) -> list[set[int]]:
    joined: list[set[int]] = []
    for members in sets:
        overlapping = [other for other in joined if other & members]
        joined = [other for other in joined if not other & members]
        joined.append(members.union(*overlapping))
    return joined


def _named(finder: LinkFinder, vocabulary: set[str]) -> list[int]:
    return [
        column
        for column in finder.varied.tolist()
        if naming.mentions(finder.columns[column].name, vocabulary)
    ]


def _whole_numbers_within(finder: LinkFinder, low: int, high: int) -> list[int]:
    return [
        column
        for column in finder.varied.tolist()
        if finder.columns[column].kind == "number" and _are_whole_within(finder.levels[column][1:], low, high)
    ]


def _are_whole_within(ordered: Floats, low: int, high: int) -> bool:
    return bool(low <= ordered[0] and ordered[-1] <= high and not (ordered % 1).any())


def _nearest(column: int, others: list[int]) -> int | None:
    return min(
        (other for other in others if other != column), key=lambda other: abs(other - column), default=None
    )


def _dates_in_parts(finder: LinkFinder) -> Iterator[set[int]]:
    """A day, its month, its year if there is one, and what follows from the three."""
    years = _whole_numbers_within(finder, *calendar.YEARS)
    months = _whole_numbers_within(finder, 1, calendar.MONTHS_A_YEAR)
    named_days = _named(finder, _DAY_WORDS)
    named_months = [
        column
        for column in _named(finder, _MONTH_WORDS)
        if len(finder.levels[column][1:]) <= calendar.MONTHS_A_YEAR
    ]
    for day in _whole_numbers_within(finder, 1, calendar.MAX_DAYS_A_MONTH):
        if finder.levels[day][-1] < _SHORTEST_MONTH:
            continue
        is_named = day in named_days and bool(named_months)
        month = _nearest(day, named_months if is_named else months)
        year = _nearest(day, years or _named(finder, _YEAR_WORDS))
        if month is None:
            continue
        if year not in years or month not in months:
            if is_named:
                yield {part for part in (year, month, day) if part is not None}
            continue

        days = calendar.from_parts(finder.values[year], finder.values[month], finder.values[day])
        overflows = np.count_nonzero(calendar.day_of_month(days) < finder.values[day])
        are_adjacent = max(year, month, day) - min(year, month, day) <= _MAX_PARTS_APART
        if is_named or (are_adjacent and not overflows):
            yield {year, month, day, *(target for target, *_ in followers_of(days, day, finder))}


def _locations(finder: LinkFinder) -> Iterator[set[int]]:
    """A latitude, its longitude, and the categories that say where they are."""
    longitudes = [
        column for column in _named(finder, _LONGITUDE_WORDS) if finder.columns[column].kind == "number"
    ]
    for latitude in _named(finder, _LATITUDE_WORDS):
        later_first = sorted(longitudes, reverse=True)
        longitude = _nearest(latitude, later_first)
        if finder.columns[latitude].kind != "number" or longitude is None:
            continue
        places = [
            category
            for category in closest_columns(latitude, np.array(_categories(finder), dtype=np.int64))
            if _spreads_within(finder, category, [latitude, longitude]).min() < _MAX_SPREAD_OF_A_PLACE
        ]
        yield {latitude, longitude, *places}


def _categories(finder: LinkFinder) -> list[int]:
    return [column for column in finder.varied.tolist() if not finder.columns[column].measured]


def _levels(finder: LinkFinder, explained: Pairs) -> Iterator[set[int]]:
    """A category, and a number that keeps to a narrow range for each of its values."""
    numbers = np.array(
        [column for column in finder.varied.tolist() if finder.columns[column].kind == "number"],
        dtype=np.int64,
    )
    for category in _categories(finder):
        finder.progress.check()
        nearby = closest_columns(category, numbers)
        for number, spread in zip(nearby, _spreads_within(finder, category, nearby).tolist(), strict=True):
            if spread < _MAX_SPREAD_OF_A_LEVEL and (category, number) not in explained:
                yield {category, number}


def _spreads_within(finder: LinkFinder, category: int, numbers: list[int]) -> Floats:
    """Each number's standard deviation within the categories, as a share of its whole one."""
    codes = finder.codes[:_ROWS_COMPARED, category]
    rows = np.argsort(codes, kind="stable")[np.count_nonzero(codes == BLANK) :]
    if not len(rows):
        return np.ones(len(numbers))
    starts = np.flatnonzero(np.diff(codes[rows], prepend=BLANK))
    values = finder.values[numbers, :_ROWS_COMPARED][:, rows]
    is_filled = ~np.isnan(values)
    # Starting from one of the values keeps the sums of squares exact enough to subtract.
    values = np.where(is_filled, values - np.fmin.reduce(values, axis=1, keepdims=True), 0)

    counts = np.add.reduceat(is_filled, starts, axis=1, dtype=np.int64)
    sums = np.add.reduceat(values, starts, axis=1)
    row_counts, category_counts = counts.sum(axis=1), (counts > 0).sum(axis=1)
    squares = np.einsum("ij,ij->i", values, values)
    within = squares - (sums**2 / np.maximum(counts, 1)).sum(axis=1)
    overall = squares - sums.sum(axis=1) ** 2 / np.maximum(row_counts, 1)
    ratios = safe_divide(within * row_counts, overall * (row_counts - category_counts))
    can_tell = (row_counts > _MIN_ROWS_PER_CATEGORY * category_counts) & (overall > 0)
    return np.where(can_tell, np.sqrt(ratios.clip(0)), 1)


def _short_periods(finder: LinkFinder, explained: Pairs) -> Iterator[set[int]]:
    """Two dates so close that choosing each by itself would spoil the time between them."""
    dates = [column for column in finder.varied.tolist() if finder.columns[column].kind == "date"]
    for start, end in combinations(dates[:_MAX_DATES_PAIRED], 2):
        finder.progress.check()
        lengths = finder.values[end] - finder.values[start]
        is_filled = ~np.isnan(lengths)
        if (start, end) in explained or not is_filled.any():
            continue
        if lengths[is_filled].std() < _MAX_SPREAD_OF_A_PERIOD * finder.values[start, is_filled].std():
            yield {start, end}
