"""Which columns a model leans on: permutation importance, on rows that it did not learn from."""

from collections import defaultdict
from functools import partial

import numpy as np

from ..arrays import subsample_by_class
from ..models.calibration import pool
from ..models.features import Inputs
from ..models.fitted import FittedModel
from ..models.metrics import ranking_score
from ..models.training import CrossFit, FoldFit
from ..progress import Progress, in_parallel

_MOST_COLUMNS = 40
_MOST_ROWS = 1_500
"""Over all folds. Every row is predicted once more for each column."""


def column_importance(fit: CrossFit, progress: Progress) -> dict[str, float]:
    """The ROC AUC lost when a column is shuffled, averaged over the folds. Largest first."""
    n_folds = len(fit.fold_fits)
    in_one_fold = partial(_losses_in_fold, fit.model, _MOST_ROWS // n_folds)
    losses: dict[str, float] = defaultdict(float)
    for fold_losses in in_parallel(in_one_fold, fit.fold_fits, progress):
        for name, loss in fold_losses.items():
            losses[name] += loss / n_folds
    return dict(sorted(losses.items(), key=lambda item: -item[1]))


def _losses_in_fold(model: FittedModel, n_rows: int, fold_fit: FoldFit) -> dict[str, float]:
    pipeline, held_out = fold_fit.pipeline, fold_fit.fold.held_out
    rows = held_out.take(subsample_by_class(held_out.labels, n_rows))
    shuffled_columns = pipeline.encoder.ranked_columns[:_MOST_COLUMNS]
    shuffle = np.random.default_rng(0).permutation(len(rows))

    # All variants are predicted at once: first the rows as they are, then with each column shuffled in turn.
    variants = [None, *shuffled_columns]
    stacked = {
        column: np.concatenate([values[shuffle] if column == variant else values for variant in variants])
        for column, values in pipeline.encoder.inputs(rows).values.items()
    }
    by_member = pipeline.member_probabilities(Inputs(stacked, len(variants) * len(rows)))
    probabilities = pool(np.log(by_member), model.member_weights)
    intact, *shuffled = (
        ranking_score(of_variant, rows.labels, model.rule.averaging, "roc_auc")
        for of_variant in np.split(probabilities, len(variants))
    )
    return {
        rows.columns[column].name: intact - score
        for column, score in zip(shuffled_columns, shuffled, strict=True)
    }
