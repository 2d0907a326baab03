"""How the new rows compare with real ones."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask, fingerprint, is_among, subsample, subsample_by_class
from ..progress import Progress
from ..table.distances import fit_distance_encoder
from ..table.rows import Rows
from .plan import SyntheticRows

# The most points of each sort on the map.
_KEPT_ROWS_MAPPED = 1_500
_REMOVED_ROWS_MAPPED = 750
_MADE_ROWS_MAPPED = 750

_ROWS_COMPARED = 20_000
"""Of real and of made rows, for the charts of one column."""
_ROWS_CHECKED_FOR_COPIES = 200_000

_MAX_DEVIATIONS = 4
"""Coordinates are clipped here, so that a few outliers cannot squeeze the map."""
_POWER_ITERATIONS = 4
"""Enough for a picture. More would slow a wide table."""
_TINY = 1e-12
"""Keeps identical points, which have no direction, from dividing by zero."""


@dataclass(frozen=True, eq=False)
class Quality:
    real_points: Floats
    """Like the other points, positions on a two-dimensional map."""
    real_labels: Ints
    removed_points: Floats
    made_points: Floats
    share_equal_to_real: float
    real_sample: Rows
    """Real rows in the same class shares as the made ones, to compare a column's values with."""
    made_sample: Floats


def judge_quality(rows: Rows, kept_mask: Mask, made: SyntheticRows, progress: Progress) -> Quality:
    kept = np.flatnonzero(kept_mask)
    kept = kept[subsample_by_class(rows.labels[kept], _KEPT_ROWS_MAPPED)]
    removed = np.flatnonzero(~kept_mask)
    removed = removed[subsample(len(removed), _REMOVED_ROWS_MAPPED)]
    points = _map(rows.take(np.r_[kept, removed]), made.take(subsample(len(made), _MADE_ROWS_MAPPED)))
    real_points, removed_points, made_points = np.split(points, np.cumsum([len(kept), len(removed)]))
    progress.check()

    same_classes = rows.take(np.flatnonzero(np.isin(rows.labels, np.unique(made.labels))))
    return Quality(
        real_points=real_points,
        real_labels=rows.labels[kept],
        removed_points=removed_points,
        made_points=made_points,
        share_equal_to_real=_share_equal(made, same_classes),
        real_sample=_sample_in_shares_of(made.labels, same_classes),
        made_sample=made.values[:, subsample(len(made), _ROWS_COMPARED)],
    )


def _share_equal(made: SyntheticRows, real: Rows) -> float:
    if not len(made):
        return 0.0
    checked = subsample(len(made), _ROWS_CHECKED_FOR_COPIES)
    made_fingerprints = fingerprint((values[checked] for values in made.values), len(checked))
    real_fingerprints = fingerprint((real.values(column) for column in range(len(real.columns))), len(real))
    return float(is_among(made_fingerprints, real_fingerprints).mean())


def _sample_in_shares_of(made_labels: Ints, real: Rows) -> Rows:
    if len(np.unique(made_labels)) <= 1:
        return real.take(subsample(len(real), _ROWS_COMPARED))
    weights = np.bincount(made_labels)[real.labels] / np.bincount(real.labels)[real.labels]
    return real.take(np.random.default_rng(0).choice(len(real), _ROWS_COMPARED, p=weights / weights.sum()))


def _map(real: Rows, made: SyntheticRows) -> Floats:
    """Two axes: the direction from the largest class to the others, and the first principal one across it."""
    from sklearn.utils.extmath import randomized_svd

    rows = Rows(real.columns, np.r_[real.labels, made.labels], real.real, made.values)
    points = fit_distance_encoder(rows).points(rows)
    points = (points - points.mean(axis=0)).clip(-_MAX_DEVIATIONS, _MAX_DEVIATIONS).astype(float)

    class_direction = points[rows.labels != rows.labels.min()].sum(axis=0)
    class_direction /= np.linalg.norm(class_direction) + _TINY
    residuals = points - np.outer(points @ class_direction, class_direction)
    _, _, (principal_direction,) = randomized_svd(residuals, 1, n_iter=_POWER_ITERATIONS, random_state=0)
    return np.c_[points @ class_direction, residuals @ principal_direction]
