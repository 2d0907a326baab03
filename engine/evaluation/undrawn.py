"""The mistakes that a sample may have left out. Resampling its rows can never bring those back."""

import zlib

import numpy as np

from ..arrays import Floats, Ints, safe_divide

_JEFFREYS_PRIOR = 0.5
"""What was never seen counts as half a row."""


def undrawn_errors(predicted: Ints, counts: Floats, stands_for: Floats, n_resamples: int) -> Floats:
    """To add to resampled confusion matrices. Or a bolder model would win whenever none of its own was drawn."""
    n_classes = len(counts)
    is_possible = np.outer(counts.any(axis=1), counts.any(axis=0)) & ~np.eye(n_classes, dtype=bool)
    # Models that predict alike get the same draws, and any others their own.
    random = np.random.default_rng(zlib.crc32(predicted.astype(np.int8).tobytes()))
    errors = random.gamma(_JEFFREYS_PRIOR / (n_classes - 1), size=(n_resamples, n_classes, n_classes))
    return errors * is_possible * (stands_for[:, None] - 1)


def undrawn_at_top(positives: Floats, negatives: Floats, stands_for: float) -> Floats:
    """Negatives that outrank all those drawn, as (resamples, ranks). Or the top would look certainly clean."""
    is_top = np.arange(negatives.shape[1]) <= np.argmax(negatives.any(axis=0))
    at_top = positives.mean(axis=0) * is_top
    undrawn = np.random.default_rng(0).gamma(_JEFFREYS_PRIOR, stands_for - 1, len(negatives))
    return np.outer(undrawn, safe_divide(at_top, at_top.sum()))
