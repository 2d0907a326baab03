"""Fits a model with and without rebalancing, and predicts rows that neither saw."""

from collections.abc import Sequence

import numpy as np

from ..models.catalogue import resolve_model
from ..models.fitted import FittedModel
from ..models.training import CrossFit, Resample, cross_fit, cross_fit_each, no_resampling
from ..models.training_set import Fold, TrainingSet
from ..progress import Progress, in_parallel
from ..sampling.config import SamplerConfig
from ..sampling.task import NeighbourCache
from ..synthesis.resampled import ResampledRows
from ..table.rows import Rows, is_wide
from .scorer import Scorer
from .verdict import Predictions

_REPEATED_BELOW = 100
"""With fewer rare rows than this, how they happen to fall into folds moves the scores."""
_NESTED_FOLDS = 3
"""Inside each fold of a cross-validation, where the usual five would take nearly twice as long."""


def fit_both(
    training: TrainingSet,
    folds: Sequence[Fold],
    sampler: SamplerConfig,
    progress: Progress,
    original: CrossFit | None = None,
    exported: ResampledRows | None = None,
) -> tuple[CrossFit, CrossFit]:
    """Both sides have the same folds, and with them the same encoders and model size. Only the rows differ."""
    recipe = sampler.recipe
    model = resolve_model(recipe.model)
    if recipe.strategy == "none":
        progress.step("Training the model")
        original = original or cross_fit(model, training, folds, recipe, progress)
        return original, original
    progress.step("Training with and without rebalancing")
    if original:
        return original, fit_balanced(training, folds, sampler, progress, exported)
    # The slower first, so that the cores finish together.
    resamplers = [_resampler(training, sampler, progress, exported), no_resampling]
    balanced, original = cross_fit_each(model, training, folds, recipe, progress, resamplers)
    return original, balanced


def fit_balanced(
    training: TrainingSet,
    folds: Sequence[Fold],
    sampler: SamplerConfig,
    progress: Progress,
    exported: ResampledRows | None = None,
) -> CrossFit:
    """The recipe's model, with each fold rebalanced by itself. `exported` is `training` as resampled."""
    resample = _resampler(training, sampler, progress, exported)
    return cross_fit(resolve_model(sampler.recipe.model), training, folds, sampler.recipe, progress, resample)


def _resampler(
    training: TrainingSet, sampler: SamplerConfig, progress: Progress, exported: ResampledRows | None
) -> Resample:
    def resample(part: TrainingSet) -> ResampledRows | None:
        if exported and part is training:
            return exported
        return sampler.resample(NeighbourCache(part), progress)

    return resample


def predict_results(
    training: TrainingSet, original: FittedModel, balanced: FittedModel, rows: Rows, progress: Progress
) -> dict[str, Predictions]:
    """With no model, and by each model at the usual and at its tuned threshold."""
    real_counts = training.counts * training.averaging.class_weights
    shares = real_counts / real_counts.sum()
    no_model = np.tile(shares, (len(rows), 1))
    predictions = {"always_common": Predictions(no_model, np.full(len(rows), shares.argmax()))}
    if training.averaging.binary:
        predictions["always_rare"] = Predictions(no_model, np.full(len(rows), training.averaging.positive))
    raw_by_model = {
        model: model.raw_probabilities(rows, progress) for model in dict.fromkeys([original, balanced])
    }
    for name, model in (("original", original), ("balanced", balanced)):
        raw = raw_by_model[model]
        corrected = model.calibration.apply(raw)
        predictions[name] = Predictions(raw, raw.argmax(axis=1))
        predictions[f"{name}_tuned"] = Predictions(
            corrected, model.rule.predict(corrected, training.amounts_of(rows))
        )
    return predictions


def repeats_for(training: TrainingSet) -> int:
    """In a wide table, a second round would add half again to the whole job's time."""
    return 2 if training.separate_cases < _REPEATED_BELOW and not is_wide(training.rows.columns) else 1


def cross_validate(
    training: TrainingSet, sampler: SamplerConfig, repeats: int, progress: Progress
) -> tuple[dict[str, Predictions], Scorer]:
    """Nested: the resampling, the correction and the threshold are all redone inside each fold."""
    seed = sampler.recipe.seed
    folds = [fold for repeat in range(1, repeats + 1) for fold in training.folds(seed, repeat=repeat)]

    def predict_fold(fold: Fold) -> dict[str, Predictions]:
        nested_folds = fold.training.folds(seed, _NESTED_FOLDS)
        original, balanced = fit_both(fold.training, nested_folds, sampler, progress.quiet())
        return predict_results(fold.training, original.model, balanced.model, fold.held_out, progress.quiet())

    by_fold = list(in_parallel(predict_fold, folds, progress))
    predictions = {
        name: Predictions(
            np.vstack([of_fold[name].probabilities for of_fold in by_fold]),
            np.concatenate([of_fold[name].predicted for of_fold in by_fold]),
        )
        for name in by_fold[0]
    }
    return predictions, Scorer.of(held_out_rows(training, folds), repeats)


def held_out_rows(training: TrainingSet, folds: Sequence[Fold]) -> TrainingSet:
    """In the order in which the folds' predictions are stacked."""
    return training.take(np.concatenate([fold.held_out_indices for fold in folds]))
