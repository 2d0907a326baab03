"""The values that a number or date column can really take."""

import re
from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..table.dates import SECONDS_A_DAY

_MOST_LISTED = 2_000
_MULTIPLES = sorted(
    {base * 10**power for base in (1, 2, 4, 5, 25) for power in range(7)} | {60, 900, 3600, 86400}
)
_STAND_IN = re.compile(r"-1|-?9+[789]?|-?88+|-?77+")


@dataclass(frozen=True, eq=False)
class ValueGrid:
    """Values are `(anchor + steps × step) / scale`, with whole numbers above the line so that they are exact."""

    low: float
    high: float
    deviation: float
    scale: float = 0.0
    """0 for a column of full-precision numbers, which has no grid."""
    anchor: float = 0.0
    step: float = 1.0
    coarse_step: float = 0.0
    """The step that most values keep to, where a few are finer."""
    known: Floats | None = None
    """The different values, sorted."""
    listed: bool = False
    """Whether the known values are all there are, like terms of 12, 36 and 60 months."""
    stand_ins: Floats | None = None
    """Values like 999 that mean "none", and are treated as blanks."""
    heaps: Floats | None = None
    """True values like 0 that very many rows share. They are copied, and never blended."""

    @property
    def unit(self) -> float:
        return self.step / self.scale if self.scale else 0.0

    def is_coarse(self, values: Floats) -> Mask:
        return (np.round(values * self.scale) - self.anchor) % self.coarse_step == 0

    def nearest(self, values: Floats) -> Floats:
        return self._round(values, self.step, 0.5) if self.scale else values

    def _round(self, values: Floats, step: Floats | float, luck: Floats | float) -> Floats:
        steps = np.floor((values * self.scale - self.anchor) / step + luck)
        return (steps * step + self.anchor) / self.scale

    def settle(self, values: Floats, parents: Floats, luck: Floats) -> Floats:
        """Puts values on the grid. Each goes up with the chance of how far up it is, so means are kept."""
        if self.scale:
            step: Floats | float = self.step
            if self.coarse_step and self.known is not None:
                above = np.searchsorted(self.known, values).clip(1, len(self.known) - 1)
                coarse = self.is_coarse(self.known)
                step = np.where(
                    self.is_coarse(parents) | (coarse[above] & coarse[above - 1]), self.coarse_step, step
                )
            values = self._round(values, step, luck)
        if self.listed and self.known is not None:
            # Fresh luck, or the two roundings would lean the same way.
            return snap(values, self.known, luck * 4096 % 1)
        return values.clip(self.low, self.high)


def snap(values: Floats, allowed: Floats, luck: Floats) -> Floats:
    """One of the two allowed values around each value, without bias."""
    above = np.searchsorted(allowed, values).clip(0, len(allowed) - 1)
    lower, upper = allowed[np.maximum(above - 1, 0)], allowed[above]
    return np.where(
        np.isnan(values), np.nan, np.where(values - lower >= (1 - luck) * (upper - lower), upper, lower)
    )


def find_grid(values: Floats, is_date: bool) -> ValueGrid:
    known, counts = np.unique(values[~np.isnan(values)], return_counts=True)
    if not len(known):
        return ValueGrid(0, 0, 0)
    apart = _set_apart(known, counts, is_date)
    stand_ins = known[apart & (known != 0)]
    heaped = (apart & (known == 0)) | _heaped(counts)
    true = ~np.isin(known, stand_ins)
    low, high = known[true][[0, -1]]
    heaps = known[heaped & true]
    usual = true & ~heaped if (true & ~heaped).any() else true
    known, counts = known[usual], counts[usual]
    deviation = float(np.repeat(known, counts).std())
    scale = SECONDS_A_DAY if is_date else _decimal_scale(known, counts)
    anchor, step, coarse_step = _steps(known, counts, scale) if scale else (0.0, 1.0, 0.0)
    # The share of values seen only once is the chance that the next row brings a new one.
    closed = len(known) <= _MOST_LISTED and np.count_nonzero(counts == 1) <= 0.005 * counts.sum()
    gapless = bool(scale) and round((known[-1] - known[0]) * scale / step) + 1 == len(known)
    if apart.any() and len(heaps) and not low < heaps[0] < high:
        low, high = known[0], known[-1]  # Nothing lies between "0" and the true values.
    listed = bool(closed and not gapless and counts.sum() >= 5 * len(known))
    return ValueGrid(low, high, deviation, scale, anchor, step, coarse_step, known, listed, stand_ins, heaps)


def _set_apart(known: Floats, counts: Ints, is_date: bool) -> Mask:
    """Marks repeated values at either end that stand apart from all the others."""
    apart = np.zeros(len(known), dtype=bool)
    for side in (slice(None), slice(None, None, -1)):
        for taken in (3, 2, 1):
            ends, rest = known[side][:taken], known[~apart][side][taken:]
            if len(rest) < 3 or apart[side][:taken].any():
                continue
            gap, span = abs(rest[0] - ends[-1]), abs(rest[-1] - rest[0])
            familiar = not is_date and all(_STAND_IN.fullmatch(f"{end:g}") or end <= -99 for end in ends)
            negative = familiar and (ends < 0).all() and rest.min() >= 0
            widest = np.abs(np.diff(rest)).max()
            repeated = counts[side][:taken].min() >= max(3, 0.005 * counts.sum())
            expected = familiar or not ends.any()
            far = gap > 2 * widest and (gap > 0.1 * span if expected else gap > span and len(rest) >= 10)
            if (negative and (repeated or len(rest) > 20)) or (
                far and (repeated or (familiar and gap > span))
            ):
                apart[side][:taken] = True
                break
    return apart


def _heaped(counts: Ints) -> Mask:
    if len(counts) < 10:
        return np.zeros(len(counts), dtype=bool)
    padded = np.r_[0, counts, 0]
    return (counts >= max(5, 0.03 * counts.sum())) & (counts >= 8 * np.maximum(padded[:-2], padded[2:]))


def _whole(scaled: Floats) -> Mask:
    return np.abs(scaled - np.round(scaled)) <= 1e-13 * np.abs(scaled)


def _decimal_scale(known: Floats, counts: Ints) -> float:
    size = np.abs(known).max()
    shares = [0.0]
    for decimals in range(16):
        if size * 10**decimals > (1e11 if decimals else 1e18) or shares[-1] == 1:
            break
        shares.append(counts[_whole(known * 10**decimals)].sum() / counts.sum())
    if shares[-1] < 0.5:
        return 0.0
    return float(10 ** (np.argmax(np.array(shares) >= shares[-1] - 0.002) - 1))


def _steps(known: Floats, counts: Ints, scale: float) -> tuple[float, float, float]:
    on_grid = _whole(known * scale) | (scale == SECONDS_A_DAY)
    ticks, counts = np.round(known[on_grid] * scale).astype(np.int64), counts[on_grid]
    # With few values, a common step between them could be chance; one that starts from zero is less so.
    anchor = ticks[np.argmax(counts)] if len(ticks) > 8 else 0
    step = max(1, int(np.gcd.reduce(ticks - anchor)))
    if len(ticks) < 3:
        step = int(np.gcd(step, int(scale)))
    anchor = anchor % step if anchor % step else 0
    counts = np.where(ticks == 0, 0, np.minimum(counts, 1 + counts.sum() // 20))  # No one value may decide.
    best, coarse = 0.25 + 1 / np.sqrt(max(counts.sum(), 1)), 0
    for multiple in _MULTIPLES[1:] if not anchor else ():
        larger = step * multiple
        if 6 * larger > ticks[-1] - ticks[0]:
            break
        if (beyond_chance := counts[ticks % larger == 0].sum() / counts.sum() - 1 / multiple) > best:
            best, coarse = beyond_chance, larger
    return float(anchor), float(step), float(coarse)
