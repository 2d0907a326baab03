"""How the new rows compare with real ones."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask, fingerprint, subsample, subsample_by_class
from ..progress import Progress
from ..table.distances import distance_view
from ..table.rows import Rows
from .builder import SyntheticRows

_MAPPED = 1_500
_COMPARED = 20_000


@dataclass(frozen=True, eq=False)
class Quality:
    real_points: Floats
    real_labels: Ints
    removed_points: Floats
    made_points: Floats
    share_equal_to_real: float
    real_sample: Rows
    """Real rows in the same class shares as the made ones, to compare a column's values with."""
    made_sample: Floats


def judge_quality(rows: Rows, kept_mask: Mask, made: SyntheticRows, progress: Progress) -> Quality:
    kept, removed = np.flatnonzero(kept_mask), np.flatnonzero(~kept_mask)
    kept, removed = (
        kept[subsample_by_class(rows.labels[kept], _MAPPED)],
        removed[subsample(len(removed), _MAPPED // 2)],
    )
    mapped = subsample(len(made), _MAPPED // 2)
    sample = rows.take(np.r_[kept, removed])
    sample = Rows(
        rows.columns,
        np.r_[sample.labels, made.labels[mapped]],
        sample.real,
        made.values[:, mapped],
    )
    points = _flatten(distance_view(sample).points(sample), sample.labels)
    progress.check()

    alike = np.flatnonzero(np.isin(rows.labels, np.unique(made.labels)))
    real = rows.take(alike)
    prints = fingerprint((real.values(place) for place in range(len(rows.columns))), len(real))
    compared = subsample(len(made), 10 * _COMPARED)
    equal = np.isin(fingerprint((values[compared] for values in made.values), len(compared)), prints)

    if len(np.unique(made.labels)) > 1:
        chances = np.bincount(made.labels)[real.labels] / np.bincount(real.labels)[real.labels]
        real = real.take(np.random.default_rng(0).choice(len(real), _COMPARED, p=chances / chances.sum()))
    real_points, removed_points, made_points = np.split(points, np.cumsum([len(kept), len(removed)]))
    return Quality(
        real_points, rows.labels[kept], removed_points, made_points, float(equal.mean()) if len(made) else 0.0,
        real.take(subsample(len(real), _COMPARED)), made.values[:, subsample(len(made), _COMPARED)],
    )  # fmt: skip


def _flatten(points: Floats, labels: Ints) -> Floats:
    """Two axes: the direction from the largest class to the others, and the widest spread across it."""
    points = (points - points.mean(axis=0)).clip(-4, 4).astype(float)
    across = points[labels != labels.min()].sum(axis=0)
    across /= np.linalg.norm(across) + 1e-12
    rest = points - np.outer(points @ across, across)
    widest = np.random.default_rng(0).standard_normal(points.shape[1])
    for _ in range(20):
        widest = rest.T @ (rest @ widest)
        widest /= np.linalg.norm(widest) + 1e-12
    return np.c_[points @ across, rest @ widest]
