"""Which columns a model leans on."""

import numpy as np

from ..arrays import subsample_by_class
from ..models.catalogue import class_separation
from ..models.metrics import ranking_score
from ..progress import Progress
from .training import FittedModel

_MOST_COLUMNS = 40
_MOST_ROWS = 1_500


def column_importance(predictor: FittedModel, progress: Progress) -> dict[str, float]:
    """The ROC AUC lost when a column is shuffled, on held-out training rows. Largest first."""
    random, averaging = np.random.default_rng(0), predictor.rule.averaging
    losses: dict[str, float] = {}
    for done, (fitted, rows) in enumerate(predictor.fold_models):
        progress.advance(done / len(predictor.fold_models))
        rows = rows.take(subsample_by_class(rows.labels, _MOST_ROWS // len(predictor.fold_models)))
        if not fitted.view.width:
            continue
        points, owners = fitted.points(rows), fitted.view.owners[fitted.axes]
        promising = owners[np.argsort(-class_separation(points, rows.labels), kind="stable")]
        places = list(dict.fromkeys(promising.tolist()))[:_MOST_COLUMNS]
        shuffled = points[random.permutation(len(points))]
        variants = np.vstack([points, *(np.where(owners == place, shuffled, points) for place in places)])
        whole, *scores = (
            ranking_score(probabilities, rows.labels, averaging, "roc_auc")
            for probabilities in np.split(fitted.probabilities_at(variants), len(places) + 1)
        )
        for place, score in zip(places, scores, strict=True):
            name = rows.columns[place].name
            losses[name] = losses.get(name, 0) + (whole - score) / len(predictor.fold_models)
    return dict(sorted(losses.items(), key=lambda loss: -loss[1]))
