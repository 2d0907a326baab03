"""The values that a number or date column can really take."""

import math
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..table.dates import SECONDS_A_DAY
from .special_values import find_heaps, find_outlying_ends

_MAX_CLOSED_VALUES = 2_000
_MAX_SINGLETON_SHARE = 0.005
_MIN_ROWS_PER_CLOSED_VALUE = 5
"""A column's values are all there are if they are this few, this seldom seen only once, and this often seen."""

_MAX_DECIMALS = 15
_WHOLE_TOLERANCE = 1e-13
"""The relative error within which a scaled value counts as a whole number."""
_MAX_SCALED_FRACTION = 1e11
"""Beyond this, that tolerance would let too many values pass as whole."""
_MAX_WHOLE_NUMBER = 1e18
"""Steps are worked out in 64-bit integers."""
_MIN_SHARE_ON_GRID = 0.5
_NEGLIGIBLE_SHARE = 0.002
"""A column has a grid if half its values lie on one. It gets no more decimals for so few values as this."""

_MIN_VALUES_FOR_OFFSET = 9
"""With fewer values, a common step between them could be chance; one that starts from zero is less so."""
_MIN_VALUES_FOR_STEP = 3
"""With fewer, the step is no more than 1, or one day."""


def _no_values() -> Floats:
    return np.zeros(0)


@dataclass(frozen=True, eq=False, kw_only=True)
class ValueGrid:
    """Values are `(anchor + steps × step) / scale`, with whole numbers above the line so that they are exact."""

    low: float
    high: float
    deviation: float
    scale: float = 0.0
    """0 for a column of full-precision numbers, which has no grid."""
    anchor: float = 0.0
    step: float = 1.0
    distinct: Floats = field(default_factory=_no_values)
    """The ordinary values, sorted: neither sentinels nor heaps."""
    closed: bool = False
    """Whether those are all there are, like terms of 12, 36 and 60 months."""
    sentinels: Floats = field(default_factory=_no_values)
    """Values like 999 that mean "none", and are treated as blanks. Users know them as stand-ins."""
    heaps: Floats = field(default_factory=_no_values)
    """True values like 0 that very many rows share. They are copied, and never interpolated."""

    @property
    def holds_only_times(self) -> bool:
        """For a column of dates, where a time of day is a fraction of day 0."""
        return self.low >= 0 and self.high < 1

    @property
    def unit(self) -> float:
        """One step, in the column's own units."""
        return self.step / self.scale if self.scale else 0.0

    def steps_of(self, values: Floats) -> Floats:
        """How many whole steps each value lies from the anchor."""
        return np.round((values * self.scale - self.anchor) / self.step)

    def round_to_nearest(self, values: Floats) -> Floats:
        return self._round(values, 0.5)

    def round_at_random(self, values: Floats, draws: Floats) -> Floats:
        """Each value goes up with the chance of how far up it is, so means are kept. `draws` are uniform."""
        return self._round(values, draws).clip(self.low, self.high)

    def _round(self, values: Floats, offset: Floats | float) -> Floats:
        if not self.scale:
            return values
        steps = np.floor((values * self.scale - self.anchor) / self.step + offset)
        return (steps * self.step + self.anchor) / self.scale


def snap_indices(values: Floats, allowed: Floats, draws: Floats) -> Ints:
    """The index of one of the two allowed values around each value, without bias. `draws` are uniform."""
    above = np.searchsorted(allowed, values).clip(0, len(allowed) - 1)
    below = np.maximum(above - 1, 0)
    goes_up = values - allowed[below] >= (1 - draws) * (allowed[above] - allowed[below])
    return np.where(goes_up, above, below)


def find_grid(values: Floats, is_date: bool) -> ValueGrid:
    distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if not len(distinct):
        return ValueGrid(low=0, high=0, deviation=0)

    # A zero that stands apart is a true value, such as nothing spent. Any other is a sentinel.
    is_outlying = find_outlying_ends(distinct, counts, is_date)
    is_sentinel = is_outlying & (distinct != 0)
    is_heap = (is_outlying | find_heaps(counts)) & ~is_sentinel
    sentinels = distinct[is_sentinel]
    heaps = distinct[is_heap]
    low, high = distinct[~is_sentinel][[0, -1]]

    is_ordinary = ~is_sentinel & ~is_heap
    if not is_ordinary.any():
        is_ordinary = ~is_sentinel
    distinct, counts = distinct[is_ordinary], counts[is_ordinary]
    if is_outlying.any() and len(heaps) and not low < heaps[0] < high:
        low, high = distinct[0], distinct[-1]  # Nothing lies between the zero and the ordinary values.

    scale = SECONDS_A_DAY if is_date else _decimal_scale(distinct, counts)
    anchor, step = _find_step(distinct, counts, scale) if scale else (0.0, 1.0)
    fills_its_grid = scale > 0 and round((distinct[-1] - distinct[0]) * scale / step) + 1 == len(distinct)
    return ValueGrid(
        low=low,
        high=high,
        deviation=float(np.repeat(distinct, counts).std()),
        scale=scale,
        anchor=anchor,
        step=step,
        distinct=distinct,
        closed=_all_values_seen(counts) and not fills_its_grid,
        sentinels=sentinels,
        heaps=heaps,
    )


def _all_values_seen(counts: Ints) -> bool:
    """The share of values seen only once is the chance that the next row brings a new one (Good-Turing)."""
    row_count = counts.sum()
    return bool(
        len(counts) <= _MAX_CLOSED_VALUES
        and np.count_nonzero(counts == 1) <= _MAX_SINGLETON_SHARE * row_count
        and row_count >= _MIN_ROWS_PER_CLOSED_VALUE * len(counts)
    )


def _is_whole(scaled: Floats) -> Mask:
    return np.abs(scaled - np.round(scaled)) <= _WHOLE_TOLERANCE * np.abs(scaled)


def _decimal_scale(distinct: Floats, counts: Ints) -> float:
    """The power of ten that makes the values whole, or 0 if none does."""
    magnitude = np.abs(distinct).max()
    whole_shares = []
    for decimals in range(_MAX_DECIMALS + 1):
        limit = _MAX_SCALED_FRACTION if decimals else _MAX_WHOLE_NUMBER
        if magnitude * 10**decimals > limit:
            break
        whole_shares.append(counts[_is_whole(distinct * 10**decimals)].sum() / counts.sum())
        if whole_shares[-1] == 1:
            break
    if not whole_shares or whole_shares[-1] < _MIN_SHARE_ON_GRID:
        return 0.0
    enough = whole_shares[-1] - _NEGLIGIBLE_SHARE
    fewest_decimals = next(decimals for decimals, share in enumerate(whole_shares) if share >= enough)
    return float(10**fewest_decimals)


def _find_step(distinct: Floats, counts: Ints, scale: float) -> tuple[float, float]:
    """The anchor and the step, in ticks: values times `scale`."""
    if scale != SECONDS_A_DAY:
        on_grid = _is_whole(distinct * scale)
        distinct, counts = distinct[on_grid], counts[on_grid]
    ticks = np.round(distinct * scale).astype(np.int64)
    origin = int(ticks[np.argmax(counts)]) if len(ticks) >= _MIN_VALUES_FOR_OFFSET else 0
    step = max(1, int(np.gcd.reduce(ticks - origin)))
    if len(ticks) < _MIN_VALUES_FOR_STEP:
        step = math.gcd(step, int(scale))
    return float(origin % step), float(step)
