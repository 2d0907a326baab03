"""Decides whether a column has habits, and so must give new rows only its real values."""

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats, Ints, count_distinct, rows_by_class
from ..table.dates import SECONDS_A_DAY
from . import calendar
from .grids import ValueGrid
from .habits import RealValues, Styles

_MIN_DATES_TO_TEST = 100
"""Fewer dates could hide a habit, so they are taken to have one."""
_DATE_PARTS = (calendar.weekday, calendar.hour, calendar.minute, calendar.day_of_month, calendar.month)
_EVEN_DATES = 20_000
_CHI_SQUARE_DEVIATIONS = 4
"""Real dates favour some part if they differ by this much from that many evenly spread ones."""
_UNIX_SECONDS = (5e8, 2.5e9)
"""Numbers in this range, from 1985 to 2049, may be times. So may a thousand times those."""

_MIN_ROWS_OF_AN_ENDING = 8
_MIN_STEPS_FOR_TWO_DIGITS = 1_000
"""An ending is the last two digits in a column that spans this many steps, and else the last one."""
_ENDING_OVER_ADJACENT = 2
_ENDING_STANDARD_ERRORS = 4
"""A favoured ending has this many times the rows of the endings next to it, with this margin."""

_REPEATS_OVER_ADJACENT = 1.5
_MIN_EXCESS_REPEATS = 20
"""Values recur if equal pairs of rows outnumber pairs one step apart by this factor, and this many more."""
_CLOCK_LIMIT = 60
_MIN_CLOCK_ENDINGS = 6
_MIN_CLOCK_VALUES = 24
_MIN_CLOCK_SPAN = 100
"""Digits like 1559 or 202412 never end in 60 or more, among this many endings and values over this span."""
_GAP_WINDOW = 21
_GAP_OVER_USUAL = 20
_MIN_GAP_SHARE = 0.2
"""A gap is this many times the median of the spacings around it. Gaps matter from this share of the range."""
_MIN_EVENNESS = 0.97
"""The correlation of values with their ranks, from which interpolating ranks leaves the mean as it is."""


def find_real_values(
    values: Floats, labels: Ints, currencies: Ints, grid: ValueGrid, is_date: bool, is_a_key: bool
) -> RealValues | None:
    """None for a column without habits, where any value on the grid passes for real.

    A column that `is_a_key` fixes another, whose value is known only for the real keys.
    """
    if not len(grid.distinct):
        return None
    is_ordinary = grid.distinct.take(grid.distinct.searchsorted(values), mode="clip") == values
    values, labels, currencies = values[is_ordinary], labels[is_ordinary], currencies[is_ordinary]
    if is_date:
        if not (is_a_key or grid.closed or _dates_have_habits(values, labels, grid)):
            return None
        styles = Styles(grid, is_date=True, has_times=bool((values % 1).any()))
        return RealValues(values, currencies, styles, by_rank=True)
    if _numbers_tell_the_time(values, labels, grid) or _has_regular_gaps(values, grid):
        return RealValues(values, currencies, Styles(grid, is_date=False), by_rank=True)

    styles = _number_styles(values, grid)
    mixes_currencies = currencies.min() < currencies.max()
    if is_a_key or grid.closed or mixes_currencies or styles.favoured_endings or _values_recur(values, grid):
        # Ranks would pull the mean of a skewed column towards its median.
        return RealValues(values, currencies, styles, by_rank=False)
    return None


def _dates_have_habits(days: Floats, labels: Ints, grid: ValueGrid) -> bool:
    has_milliseconds = bool((np.round(days * SECONDS_A_DAY, 3) % 1).any())
    return (
        len(days) < _MIN_DATES_TO_TEST
        or has_milliseconds
        or _favours_a_part(days, labels, _spread_evenly(grid), _DATE_PARTS)
        or _values_recur(days, grid)
    )


def _numbers_tell_the_time(numbers: Floats, labels: Ints, grid: ValueGrid) -> bool:
    """As 20240131 and 1559 do, and Unix times that keep to some hours or weekdays."""
    for units_a_second in (1, 1_000):
        if (
            _UNIX_SECONDS[0] < numbers.min() / units_a_second
            and numbers.max() / units_a_second < _UNIX_SECONDS[1]
        ):
            units_a_day = units_a_second * SECONDS_A_DAY
            even_days = _spread_evenly(grid) / units_a_day
            return _favours_a_part(
                numbers / units_a_day, labels, even_days, (calendar.weekday, calendar.hour)
            )
    return calendar.are_digits_of_dates(grid.distinct) or _looks_like_a_clock(grid)


def _spread_evenly(grid: ValueGrid) -> Floats:
    return grid.round_to_nearest(
        np.random.default_rng(0).uniform(grid.distinct[0], grid.distinct[-1], _EVEN_DATES)
    )


def _favours_a_part(days: Floats, labels: Ints, even_days: Floats, parts: Sequence[calendar.Part]) -> bool:
    """By Pearson's chi-square test for two samples, in all the rows or in those of one class."""
    row_sets = [np.arange(len(days)), *(rows for rows in rows_by_class(labels) if len(rows))]
    for part in parts:
        levels, codes = np.unique(part(np.r_[days, even_days]), return_inverse=True)
        even_counts = np.bincount(codes[len(days) :], minlength=len(levels))
        degrees_of_freedom = max(len(levels) - 1, 1)
        limit = degrees_of_freedom + _CHI_SQUARE_DEVIATIONS * np.sqrt(2 * degrees_of_freedom)
        for rows in row_sets:
            counts = np.bincount(codes[rows], minlength=len(levels))
            differences = counts / len(rows) - even_counts / len(even_days)
            chi_square = (
                len(rows) * len(even_days) * (differences**2 / np.maximum(counts + even_counts, 1)).sum()
            )
            if chi_square > limit:
                return True
    return False


def _number_styles(values: Floats, grid: ValueGrid) -> Styles:
    if not grid.scale:
        return Styles(grid, is_date=False)
    steps = np.abs(grid.steps_of(values))
    modulus = 100 if np.ptp(steps) >= _MIN_STEPS_FOR_TWO_DIGITS else 10
    distinct, counts = np.unique(steps, return_counts=True)
    endings = (distinct % modulus).astype(np.int64)

    # One frequent value makes no habit of its ending, so each ending's commonest value is left out.
    top_counts = np.zeros(modulus)
    np.maximum.at(top_counts, endings, counts)
    votes = np.bincount(endings, counts, minlength=modulus) - top_counts
    # The second largest of four neighbours, since 98 may be favoured as well as 99.
    adjacent = np.sort(votes[(np.arange(modulus)[:, None] + np.array([-2, -1, 1, 2])) % modulus])[:, -2]
    needed = _ENDING_OVER_ADJACENT * adjacent + _ENDING_STANDARD_ERRORS * np.sqrt(adjacent + 1)
    favoured = np.flatnonzero(votes > np.maximum(needed, _MIN_ROWS_OF_AN_ENDING))
    return Styles(grid, is_date=False, modulus=modulus, favoured_endings=tuple(favoured.tolist()))


def _values_recur(values: Floats, grid: ValueGrid) -> bool:
    """Whether rows return to the same values, as to the prices in a catalogue."""
    if not grid.scale:
        return False
    steps, counts = np.unique(grid.steps_of(values), return_counts=True)
    equal_pairs = (counts * (counts - 1)).sum()
    adjacent_pairs = (counts[:-1] * counts[1:])[np.diff(steps) == 1].sum()
    fills_its_grid = np.ptp(steps) + 1 == len(steps)
    return not fills_its_grid and bool(
        equal_pairs > _REPEATS_OVER_ADJACENT * adjacent_pairs + _MIN_EXCESS_REPEATS
    )


def _looks_like_a_clock(grid: ValueGrid) -> bool:
    ticks = np.round(grid.distinct * grid.scale)
    endings = ticks % 100
    return bool(
        len(ticks) >= _MIN_CLOCK_VALUES
        and endings.max() < _CLOCK_LIMIT
        and count_distinct(endings) >= _MIN_CLOCK_ENDINGS
        and np.ptp(ticks) >= _MIN_CLOCK_SPAN
    )


def _has_regular_gaps(values: Floats, grid: ValueGrid) -> bool:
    """Whether the values are spread evenly but for many gaps, as seconds of office hours are."""
    spacings = np.diff(grid.distinct)
    if not grid.scale or len(spacings) < _GAP_WINDOW:
        return False
    from scipy.ndimage import median_filter  # Opening a file does not need it.

    is_gap = spacings > _GAP_OVER_USUAL * median_filter(spacings, _GAP_WINDOW, mode="mirror")
    if spacings[is_gap].sum() <= _MIN_GAP_SHARE * spacings.sum():
        return False
    return bool(np.corrcoef(np.sort(values), np.arange(len(values)))[0, 1] >= _MIN_EVENNESS)
