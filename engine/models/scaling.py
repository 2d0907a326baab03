"""Puts a feature on the scale that a kind of classifier needs. All of it is learned from original rows."""

from dataclasses import dataclass

import numpy as np
from scipy.special import ndtri

from ..arrays import Floats, Ints, batches

_BINS = 96
"""A booster's time grows with the bins, and more than this ranked no better."""
_EDGE_QUANTILES = (1 - np.cos(np.linspace(0, np.pi, _BINS + 1)[1:-1])) / 2
"""Closer together towards the ends, where a rare class often lives."""
_MOST_EXTREME_RANK = 0.001
"""Normal scores stop at about three standard deviations, so no outlier pulls a linear model."""
_FARTHEST = 1e4
"""In standard deviations. An absurd value in a new row must not overflow anything."""
_VALUES_A_BLOCK = 10_000
"""Their comparisons with every edge stay in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Scale:
    """For one feature. scikit-learn's KBinsDiscretizer refuses blanks, and its QuantileTransformer would
    search every value again for what the bin already tells.
    """

    mean: float
    deviation: float
    median: float
    edges: Floats
    bin_scores: Floats
    """The normal score of each bin's middle rank. The bin of the blanks comes first, and is at the median."""
    has_blanks: bool

    @staticmethod
    def fit(values: Floats) -> "Scale":
        ordered = np.sort(values[~np.isnan(values)])
        has_blanks = len(ordered) < len(values)
        finite = ordered[np.isfinite(ordered)]
        if not len(finite):
            return Scale(0, 1, 0, np.zeros(0), np.zeros(2), has_blanks)

        distinct = np.unique(finite)
        if len(distinct) > _BINS:
            at_quantiles = finite[(_EDGE_QUANTILES * len(finite)).astype(int)]
            below_edge = np.unique(np.searchsorted(distinct, at_quantiles))
            # A value that fills several bins by itself, as 0 often does, is also cut off from those below.
            repeated = np.searchsorted(distinct, at_quantiles[1:][np.diff(at_quantiles) == 0])
            below_edge = np.union1d(below_edge, repeated - 1).clip(0, len(distinct) - 2)
        else:
            below_edge = np.arange(len(distinct) - 1)
        edges = np.unique(distinct[below_edge] / 2 + distinct[below_edge + 1] / 2)

        ranks = np.r_[0, np.searchsorted(ordered, edges), len(ordered)] / len(ordered)
        middle_ranks = ((ranks[:-1] + ranks[1:]) / 2).clip(_MOST_EXTREME_RANK, 1 - _MOST_EXTREME_RANK)
        scores = ndtri(middle_ranks) if len(edges) > 1 else np.arange(len(edges) + 1.0)
        median = float(finite[len(finite) // 2])
        size = max(abs(finite[0]), abs(finite[-1])) or 1.0  # Dividing by it first keeps the squares in range.
        return Scale(
            mean=float((finite / size).mean() * size),
            deviation=float((finite / size).std() * size) or 1.0,
            median=median,
            edges=edges,
            bin_scores=np.r_[scores[np.searchsorted(edges, median)], scores],
            has_blanks=has_blanks,
        )

    def standardised(self, values: Floats) -> Floats:
        filled = np.where(np.isnan(values), self.median, values)
        return ((filled - self.mean) / self.deviation).clip(-_FARTHEST, _FARTHEST)

    def bins(self, values: Floats) -> Ints:
        """From 1 up. Blanks are in bin 0, unless training saw none; then they count as the median."""
        blank_bin = 0 if self.has_blanks else np.searchsorted(self.edges, self.median) + 1
        bins = np.empty(len(values), dtype=np.intp)
        for block in batches(len(values), _VALUES_A_BLOCK):
            # Counting the edges below is four times faster than a binary search. There are under 256.
            is_above = values[block] > self.edges[:, None]
            bins[block] = is_above.view(np.uint8).sum(axis=0, dtype=np.uint8, initial=1)
        bins[np.isnan(values)] = blank_bin
        return bins
