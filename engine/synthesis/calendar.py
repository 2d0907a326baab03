"""Calendar arithmetic on days since 1970. A blank stays a blank."""

from collections.abc import Callable

import numpy as np

from ..arrays import Floats, Mask
from ..table.dates import SECONDS_A_DAY

MONTHS_A_YEAR = 12
MAX_DAYS_A_MONTH = 31
YEARS = (1800, 2200)
"""A number in this range may be a year."""
_DAYS_A_WEEK = 7
_DAYS_A_YEAR = 365.25
_HOURS_A_DAY = 24
_MINUTES_A_DAY = 1_440
_EPOCH_YEAR = 1970
_THURSDAY = 3
"""With Monday as 0. It is the weekday of 1 January 1970, and the day that decides a week's year."""
_SATURDAY = 5


def _convert(counts: Floats, unit: str, into: str) -> Floats:
    """From whole days, months or years since 1970 to another of those."""
    whole = np.floor(np.nan_to_num(counts)).astype(np.int64)
    converted = whole.astype(f"datetime64[{unit}]").astype(f"datetime64[{into}]").astype(np.int64)
    return np.where(np.isnan(counts), np.nan, converted)


def _months(days: Floats) -> Floats:
    return _convert(days, "D", "M")


def _years(days: Floats) -> Floats:
    return _convert(days, "D", "Y")


def weekday(days: Floats) -> Floats:
    return (np.floor(days) + _THURSDAY) % _DAYS_A_WEEK


def is_weekend(days: Floats) -> Mask:
    return weekday(days) >= _SATURDAY


def month(days: Floats) -> Floats:
    return _months(days) % MONTHS_A_YEAR + 1


def day_of_month(days: Floats) -> Floats:
    return np.floor(days) - _convert(_months(days), "M", "D") + 1


def day_of_year(days: Floats) -> Floats:
    return np.floor(days) - _convert(_years(days), "Y", "D") + 1


def iso_week(days: Floats) -> Floats:
    thursday = days - weekday(days) + _THURSDAY
    return (day_of_year(thursday) - 1) // _DAYS_A_WEEK + 1


def hour(days: Floats) -> Floats:
    seconds = np.round(days % 1 * SECONDS_A_DAY, 3)
    return seconds // (SECONDS_A_DAY / _HOURS_A_DAY)


def minute(days: Floats) -> Floats:
    seconds = np.round(days % 1 * SECONDS_A_DAY, 3)
    return seconds // 60 % 60


Part = Callable[[Floats], Floats]
PARTS: tuple[Part, ...] = (weekday, month, hour, day_of_month, iso_week, day_of_year)
"""The parts of a date that come round again. A quarter or a season follows from the month."""


def from_parts(years: Floats, months: Floats, days_of_month: Floats) -> Floats:
    first_of_month = _convert((years - _EPOCH_YEAR) * MONTHS_A_YEAR + months - 1, "M", "D")
    return first_of_month + days_of_month - 1


def from_digits(numbers: Floats) -> Floats:
    """Dates that are written like 20240131."""
    return from_parts(numbers // 10_000, numbers // 100 % 100, numbers % 100)


def are_digits_of_dates(numbers: Floats) -> bool:
    """`numbers` has no blanks."""
    years = numbers // 10_000
    if not len(numbers) or years.min() < YEARS[0] or years.max() > YEARS[1]:
        return False
    days = from_digits(numbers)
    return bool(((day_of_month(days) == numbers % 100) & (month(days) == numbers // 100 % 100)).all())


def _calendar_months(start: Floats, end: Floats) -> Floats:
    return _months(end) - _months(start)


def _full_months(start: Floats, end: Floats) -> Floats:
    months = _calendar_months(start, end)
    return np.where(day_of_month(end) < day_of_month(start), months - 1, months)


def _in_units_of(days: float) -> Callable[[Floats, Floats], Floats]:
    # Rounding keeps an exact hour from coming out a hair short.
    return lambda start, end: np.round((end - start) / days, 6)


SPANS: dict[str, tuple[str, Callable[[Floats, Floats], Floats]]] = {
    "birthdays": ("years", lambda start, end: _full_months(start, end) // MONTHS_A_YEAR),
    "new years": ("years", lambda start, end: _years(end) - _years(start)),
    "mean years": ("years", _in_units_of(_DAYS_A_YEAR)),
    "short years": ("years", _in_units_of(365)),
    "full months": ("months", _full_months),
    "new months": ("months", _calendar_months),
    "mean months": ("months", _in_units_of(_DAYS_A_YEAR / MONTHS_A_YEAR)),
    "short months": ("months", _in_units_of(30)),
    "weeks": ("weeks", _in_units_of(_DAYS_A_WEEK)),
    "midnights": ("days", lambda start, end: np.floor(end) - np.floor(start)),
    "days": ("days", _in_units_of(1)),
    "hours": ("hours", _in_units_of(1 / _HOURS_A_DAY)),
    "minutes": ("minutes", _in_units_of(1 / _MINUTES_A_DAY)),
}
"""The ways in which sheets count the time between two dates: each one's unit, and the count."""
