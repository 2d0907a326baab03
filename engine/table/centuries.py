"""The century of two-digit years, which is chosen once for a whole column."""

import datetime

import numpy as np

from ..arrays import Ints
from . import naming

CENTURY = 100
_BIRTH = {
    "birth", "born", "dob", "birthday", "birthdate", "dateofbirth", "geburtsdatum", "naissance", "nacimiento",
}  # fmt: skip
_DEADLINE = {"expiry", "expires", "expiration", "exp", "due", "maturity", "renewal", "until", "retirement"}
_MIN_GAP = 10
"""This many years with no date show where a column's years end and begin."""
_MAX_YEARS_AHEAD = 20
"""How far in the future the middle of a column's years may lie."""
_MAX_YEARS_AHEAD_OF_DEADLINES = 50


def choose_last_year(name: str, years: Ints) -> int:
    """The last of the hundred years that two digits stand for. Only the last two digits of `years` count.

    The years are kept together, and as recent as they can be without lying far in the future.
    """
    this_year = datetime.date.today().year
    endings = np.unique(years % CENTURY)
    gaps = np.diff(endings, append=endings[0] + CENTURY)
    gap = int(gaps.max())
    last_ending = int(endings[gaps.argmax()])
    if gap < _MIN_GAP:
        return this_year
    if naming.mentions(name, _BIRTH):
        runs_past_this_year = np.isin(np.array([this_year, this_year + 1]) % CENTURY, endings).all()
        if not runs_past_this_year:
            return this_year
        limit = this_year
    else:
        is_deadline = naming.mentions(name, _DEADLINE)
        years_ahead = _MAX_YEARS_AHEAD_OF_DEADLINES if is_deadline else _MAX_YEARS_AHEAD
        limit = this_year + years_ahead + (CENTURY - gap) // 2
    latest = limit - (limit - last_ending) % CENTURY
    # Half of the gap is left on each side, for the years of rows that are scored later.
    return latest + gap // 2


def full_years(endings: Ints, last_year: int) -> Ints:
    return last_year - (last_year - endings) % CENTURY
