"""Columns with habits, such as office hours, month ends or prices that end in 99.

A value between two real ones would break the habit, so such a column gives new rows only real values.
Each value has a *style*: its ending, its currency, its time of the week. A new row takes a value in
the style of its first parent, so a habit that only one class has is kept too.
"""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from . import calendar
from .grids import ValueGrid, snap_indices

_PLAIN = -1
"""The style of a value that has nothing special about it."""
_MIN_ROWS_OF_A_STYLE = 8
"""Styles with fewer rows offer too little choice, and count as one."""
_STYLES_PER_CURRENCY = 1_000
"""More than there are styles of number or of date."""
_FIRST_OF_MONTH = 100
_LAST_OF_MONTH = 101
_WEEKEND_HOURS = 24
"""Styles of date. Those below are weekdays, or hours with this added at weekends."""

_MAX_ZEROS = 9
"""Round numbers are told apart by their zeros, up to this many."""


@dataclass(frozen=True, eq=False)
class Styles:
    """Tells the style of each value of one column."""

    grid: ValueGrid
    is_date: bool
    has_times: bool = False
    modulus: int = 10
    favoured_endings: tuple[int, ...] = ()

    def of(self, values: Floats) -> Ints:
        filled = np.nan_to_num(values, posinf=0, neginf=0)
        return self._of_dates(filled) if self.is_date else self._of_numbers(filled)

    def _of_dates(self, days: Floats) -> Ints:
        if self.has_times:
            styles = calendar.hour(days) + np.where(calendar.is_weekend(days), _WEEKEND_HOURS, 0)
        else:
            styles = calendar.weekday(days)
            styles[calendar.day_of_month(days) == 1] = _FIRST_OF_MONTH
            styles[calendar.day_of_month(days + 1) == 1] = _LAST_OF_MONTH
        return styles.astype(np.int64)

    def _of_numbers(self, numbers: Floats) -> Ints:
        if not self.favoured_endings:
            return np.full(len(numbers), _PLAIN)
        steps = np.abs(self.grid.steps_of(numbers))
        endings = (steps % self.modulus).astype(np.int64)
        styles = np.where(np.isin(endings, self.favoured_endings), endings, _PLAIN)
        round_rows = np.flatnonzero(styles == 0)
        for zeros in range(1, _MAX_ZEROS):
            round_rows = round_rows[steps[round_rows] % (self.modulus * 10**zeros) == 0]
            styles[round_rows] = self.modulus + zeros
        return styles


class RealValues:
    """The training values of one column, among which new rows choose."""

    def __init__(self, values: Floats, currencies: Ints, styles: Styles, by_rank: bool) -> None:
        """`by_rank` suits a column with regular gaps, like nights, at whose edges values would pile up."""
        order = np.argsort(values)
        self._sorted = values[order]
        self._styles = styles
        self._by_rank = by_rank
        self.low, self.high = float(self._sorted[0]), float(self._sorted[-1])

        value_styles = styles.of(self._sorted)
        self._seen_styles = np.unique(value_styles)
        keys, counts = np.unique(_style_keys(value_styles, currencies[order]), return_counts=True)
        self._common_keys = keys[counts >= _MIN_ROWS_OF_A_STYLE]
        self._rare_keys = keys[counts < _MIN_ROWS_OF_A_STYLE]

        # All groups lie on one axis, each in a stretch of its own, so that one search serves them all.
        groups = self.groups_of(self._sorted, currencies[order])
        positions = np.linspace(self.low, self.high, len(values)) if by_rank else self._sorted
        self._axis, rows = np.unique(self._on_axis(positions, groups), return_index=True)
        self._values = self._sorted[rows]
        self._group_starts = np.searchsorted(groups[rows], np.arange(len(self._common_keys) + 2))

    def groups_of(self, values: Floats, currencies: Ints) -> Ints:
        """Each common style is a group, and the rare ones are one more. An unseen style joins the last group."""
        keys = _style_keys(self._styles.of(values), currencies)
        last_group = len(self._common_keys) if len(self._rare_keys) else len(self._common_keys) - 1
        return np.where(
            np.isin(keys, self._common_keys), np.searchsorted(self._common_keys, keys), last_group
        )

    def positions_of(self, values: Floats) -> Floats:
        """What is interpolated: the values, or else their ranks, stretched over the same range."""
        if not self._by_rank:
            return values
        first = np.searchsorted(self._sorted, values, side="left")
        last = np.searchsorted(self._sorted, values, side="right") - 1
        return np.interp((first + last) / 2, [0, len(self._sorted) - 1], [self.low, self.high])

    def near(self, positions: Floats, groups: Ints, draws: Floats) -> Floats:
        """One of the group's two values around each position, without bias. `draws` are uniform."""
        lowest = self._axis[self._group_starts[groups]]
        highest = self._axis[self._group_starts[groups + 1] - 1]
        wanted = self._on_axis(positions, groups).clip(lowest, highest)
        return self._values[snap_indices(wanted, self._axis, draws)]

    def out_of_style(self, values: Floats) -> Mask:
        """Marks computed values that no real one is like, such as a Sunday among working days."""
        return ~np.isin(self._styles.of(values), self._seen_styles) & ~np.isnan(values)

    def _on_axis(self, positions: Floats, groups: Ints) -> Floats:
        span = (self.high - self.low) or 1.0
        return (positions - self.low) / span + 2.0 * groups


def _style_keys(styles: Ints, currencies: Ints) -> Ints:
    return styles + _STYLES_PER_CURRENCY * currencies.astype(np.int64)
