"""95% intervals: by formula, and by resampling groups of rows."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats, Ints, Mask
from ..caching import cached_property

Z_95 = 1.959964
_PERCENTILES = (0.025, 0.975)
RESAMPLES = 600
"""Fifteen of them then lie beyond each end of an interval."""
_MOST_BUNDLES = 2_000
"""Random bundles of groups are as independent as the groups, and far fewer to resample."""
_AUC_GRID = np.linspace(0.0005, 0.9995, 1000)

Interval = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @staticmethod
    def of(value: Floats | float, resampled: Floats, at_least: Interval | None = None) -> "Estimate":
        """The percentile interval, widened to hold the value itself and `at_least`."""
        ends = [float(value), *percentile_interval(resampled), *(at_least or ())]
        return Estimate(float(value), min(ends), max(ends))

    def negated(self) -> "Estimate":
        # Subtracting from zero never gives -0.0, which would be printed with its sign.
        return Estimate(0.0 - self.value, 0.0 - self.high, 0.0 - self.low)


@dataclass(frozen=True, eq=False)
class BootstrapScore:
    value: float
    resampled: Floats

    @property
    def error(self) -> float:
        """The standard error."""
        return float(np.std(self.resampled))

    def estimate(self) -> Estimate:
        return Estimate.of(self.value, self.resampled)

    def __sub__(self, other: "BootstrapScore") -> "BootstrapScore":
        """The paired difference. Both must come from one `Scorer`."""
        return BootstrapScore(self.value - other.value, self.resampled - other.resampled)


def percentile_interval(resampled: Floats) -> Interval:
    low, high = np.quantile(resampled, _PERCENTILES)
    return float(low), float(high)


def mean_score(scores: list[BootstrapScore]) -> BootstrapScore:
    value = float(np.mean([score.value for score in scores]))
    return BootstrapScore(value, np.mean([score.resampled for score in scores], axis=0))


def wilson(share: float, rows: float) -> Interval:
    if rows <= 0:
        return 0.0, 1.0
    shrinkage = 1 + Z_95**2 / rows
    centre = (share + Z_95**2 / (2 * rows)) / shrinkage
    half_width = Z_95 * np.sqrt(share * (1 - share) / rows + Z_95**2 / (4 * rows**2)) / shrinkage
    return max(0.0, float(centre - half_width)), min(1.0, float(centre + half_width))


def auc_interval(auc: float, positives: float, negatives: float) -> Interval:
    """Every true AUC that could have given this one (Hanley and McNeil's variance). It holds up near 1."""
    true = _AUC_GRID
    from_positives = (positives - 1) * (1 - true) / (2 - true)
    from_negatives = (negatives - 1) * true / (1 + true)
    variance = true * (1 - true) * (1 + from_positives + from_negatives) / max(positives * negatives, 1)
    plausible = np.r_[auc, true[(auc - true) ** 2 <= Z_95**2 * variance]]
    return float(plausible.min()), float(plausible.max())


class Bootstrap:
    """Resamples whole groups, and always in the same way, so that results on the same rows pair up."""

    def __init__(self, groups: Ints, weights: Floats | None, repeats: int) -> None:
        """`weights` are the real rows that each row stands for, and `repeats` how often each is there."""
        self._weights = weights
        self._repeats = repeats
        self._group_of_row = np.unique(groups, return_inverse=True)[1]
        random = np.random.default_rng(0)
        bundle_of_group = random.permutation(self._group_of_row.max() + 1) % _MOST_BUNDLES
        self._bundle_of_row = bundle_of_group[self._group_of_row]
        n_bundles = self._bundle_of_row.max() + 1
        times_drawn = random.multinomial(n_bundles, np.full(n_bundles, 1 / n_bundles), RESAMPLES)
        self._times_drawn = times_drawn.T.astype(float, order="C")

    def bincount(self, bins: Ints, n_bins: int, values: Floats | None = None) -> Floats:
        """np.bincount in every resample at once, as (resamples, bins)."""
        return (self._by_bundle(bins, n_bins, values) @ self._times_drawn).T

    def bincount_in_halves(self, bins: Ints, n_bins: int, values: Floats | None = None) -> Floats:
        """The same in random halves of the groups, each of which is in or out by the toss of a coin."""
        return (self._by_bundle(bins, n_bins, values) @ self._is_in_half).T

    @cached_property
    def _is_in_half(self) -> Floats:
        return np.random.default_rng(0).integers(0, 2, self._times_drawn.shape).astype(float)

    def _by_bundle(self, bins: Ints, n_bins: int, values: Floats | None) -> csr_array:
        values = np.ones(len(bins)) if values is None else values
        if self._weights is not None:
            values = values * self._weights
        return csr_array((values, (bins, self._bundle_of_row)), (n_bins, len(self._times_drawn)))

    def effective_rows(self, among: Mask, hits: Mask | None = None) -> float:
        """How many independent rows these are worth. With no hits to go by, a group is worth one."""
        sizes = np.bincount(self._group_of_row[among]).astype(float)
        total = sizes.sum()
        if not total:
            return 0.0
        if hits is None or hits[among].all() or not hits[among].any():
            return float(total**2 / (sizes**2).sum())
        share = hits[among].mean()
        hits_by_group = np.bincount(self._group_of_row[among], hits[among])
        clustered_variance = ((hits_by_group - share * sizes) ** 2).sum() / total**2
        separate_rows = total / self._repeats
        if not clustered_variance:
            return float(separate_rows)
        return float(min(separate_rows, share * (1 - share) / clustered_variance))
