"""Fits a model on training rows alone: its classifiers, their weights, the correction and the threshold."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ..arrays import NO_ROWS, Floats, Ints, safe_divide, subsample
from ..progress import Progress, in_parallel
from ..recipe import Recipe
from ..synthesis.resampled import ResampledRows
from ..table.rows import Rows
from .calibration import Calibration, fit_member_weights, pool
from .catalogue import BLEND, MODELS
from .design_matrix import DesignMatrix, FitSettings
from .fitted import FittedMember, FittedModel, FittedPipeline, member_log_probabilities
from .threshold import tune
from .training_set import Fold, TrainingSet

Resample = Callable[[TrainingSet], ResampledRows | None]
"""Rebalances any part of the training rows. None leaves them as they are."""

_PLENTY_OF_ROWS = 15_000
"""With fewer, leaving out easy rows would save little time."""
_ROWS_FOR_LEVELLING = 4_000
"""Enough to show a shift in the average probability."""


@dataclass(frozen=True, eq=False)
class FoldFit:
    fold: Fold
    pipeline: FittedPipeline
    log_probabilities: Floats
    """For the held-out rows, as (members, rows, classes)."""


@dataclass(frozen=True, eq=False)
class CrossFit:
    """A model, with the cross-validation that its weights, correction and threshold came from."""

    model: FittedModel
    fold_fits: Sequence[FoldFit]
    labels: Ints
    out_of_fold: Floats
    """Corrected probabilities for the training rows, each from a pipeline that did not learn from it.

    The blend's booster does stop early on them, which flatters them slightly. Reported scores never use them.
    """
    amounts: Floats | None = None


def no_resampling(_: TrainingSet) -> None:
    return None


def fit_pipeline(
    model: str,
    training: TrainingSet,
    resampled: ResampledRows | None,
    recipe: Recipe,
    progress: Progress,
    held_out: Rows | None = None,
) -> FittedPipeline:
    """Learns from the resampled rows, with the encoder and the model size of the original ones."""
    from sklearn import config_context
    from sklearn.dummy import DummyClassifier

    from .blend import blend_members
    from .classifiers import CLASSIFIERS

    n_classes = training.averaging.n_classes
    if model == BLEND:
        encoder, classifiers = training.deriving_encoder, blend_members(n_classes)
    else:
        # A named model stands for the one that the user will train, so it gets no derived features.
        encoder, classifiers, held_out = training.plain_encoder, [CLASSIFIERS[model]], None

    rows = resampled.rows if resampled else training.rows
    first_parents = resampled.first_parents if resampled else np.arange(len(rows))
    class_weights = resampled.class_weights if resampled else None
    weights = None if class_weights is None else class_weights[rows.labels]
    forms = list(dict.fromkeys(classifier.form for classifier in classifiers))
    matrices = encoder.transform(encoder.inputs(rows, first_parents), forms)

    validation = None
    if held_out:
        points = encoder.transform(encoder.inputs(held_out), ["binned"])["binned"]
        learned_counts = np.bincount(rows.labels, weights, n_classes).astype(float)
        validation = _validation_matrix(points, held_out.labels, safe_divide(learned_counts, training.counts))
    settings = FitSettings(len(training), recipe.seed, recipe.bagging, progress, validation)

    members: list[FittedMember] = []
    for classifier in classifiers:
        progress.check()
        matrix = DesignMatrix(matrices[classifier.form], rows.labels, weights)
        if classifier.skips_easy_rows and len(rows) > _PLENTY_OF_ROWS:
            pilot = members[0]
            matrix = matrix.without_easy_rows(
                pilot.estimator.predict_proba(matrices[pilot.form]), recipe.seed
            )
        if matrix.has_nothing_to_learn:
            estimator = DummyClassifier().fit(matrix.points, matrix.labels, weights)
        else:
            # The encoder leaves no blanks, and the checks take as long as a small tree does to grow.
            with config_context(assume_finite=True, skip_parameter_validation=True):
                estimator = classifier.fit(matrix, settings)
        members.append(FittedMember(estimator, classifier.form, classifier.resolution))
    shift = None if MODELS[model].balances_itself else prior_shift(training, resampled)
    return FittedPipeline(encoder, members, n_classes, shift)


def prior_shift(training: TrainingSet, resampled: ResampledRows | None) -> Floats | None:
    """From the class shares of the rows that a model learns from, to those of the rows that they stand for."""
    if resampled:
        return resampled.stands_for
    return training.averaging.class_weights if training.averaging.stands_for else None


def _validation_matrix(points: Floats, labels: Ints, class_growth: Floats) -> DesignMatrix | None:
    """Held-out rows, weighted to the class shares that the model learns from.

    Unweighted, a rebalanced model's loss would go on falling as it memorised the rare rows.
    """
    is_learned = class_growth[labels] > 0
    if not is_learned.any():
        return None
    labels = labels[is_learned]
    return DesignMatrix(points[is_learned], labels, class_growth[labels])


def fit_fold(
    model: str, fold: Fold, resampled: ResampledRows | None, recipe: Recipe, progress: Progress
) -> FoldFit:
    pipeline = fit_pipeline(model, fold.training, resampled, recipe, progress, fold.held_out)
    return FoldFit(fold, pipeline, member_log_probabilities([pipeline], fold.held_out, progress.quiet()))


def cross_fit(
    model: str,
    training: TrainingSet,
    folds: Sequence[Fold],
    recipe: Recipe,
    progress: Progress,
    resample: Resample = no_resampling,
    fold_fits: Sequence[FoldFit] = (),
) -> CrossFit:
    """`fold_fits` are this model's fits on these folds, if a search has made them already."""
    return cross_fit_each(model, training, folds, recipe, progress, [resample], fold_fits)[0]


def cross_fit_each(
    model: str,
    training: TrainingSet,
    folds: Sequence[Fold],
    recipe: Recipe,
    progress: Progress,
    resamplers: Sequence[Resample],
    fold_fits: Sequence[FoldFit] = (),
) -> list[CrossFit]:
    """A model for each way of resampling. All their folds share the cores, so that none stands idle."""
    to_fit = [] if fold_fits else list(folds)
    if model != BLEND:
        # The final fit is one more fold, with nothing held out, so that it runs beside the others.
        to_fit.insert(0, Fold(training, training.rows.take(NO_ROWS), NO_ROWS))

    def fit(task: tuple[Resample, Fold]) -> FoldFit:
        resample, fold = task
        return fit_fold(model, fold, resample(fold.training), recipe, progress)

    fits = list(in_parallel(fit, list(product(resamplers, to_fit)), progress))
    cross_fits = []
    for index in range(len(resamplers)):
        own_fits = fits[index * len(to_fit) : (index + 1) * len(to_fit)]
        cross_fits.append(_assemble(model, training, [*own_fits, *fold_fits], recipe, progress))
    return cross_fits


def _assemble(
    model: str, training: TrainingSet, fits: Sequence[FoldFit], recipe: Recipe, progress: Progress
) -> CrossFit:
    """Learns the members' weights, the correction and the threshold. A named model's final fit comes first."""
    if model == BLEND:
        fold_fits, pipelines = fits, [fit.pipeline for fit in fits]
    else:
        fold_fits, pipelines = fits[1:], [fits[0].pipeline]
    in_row_order = np.argsort(np.concatenate([fit.fold.held_out_indices for fit in fold_fits]))
    log_probabilities = np.concatenate([fit.log_probabilities for fit in fold_fits], axis=1)[:, in_row_order]
    member_weights = fit_member_weights(log_probabilities, training.labels)
    raw = pool(log_probabilities, member_weights)
    calibration = Calibration.fit(raw, training.labels, training.averaging.stands_for)
    out_of_fold = calibration.apply(raw)
    rule = tune(out_of_fold, training.labels, recipe.goal, training.averaging, amounts=training.amounts)

    if model != BLEND:
        calibration = _levelled(calibration, pipelines[0], fold_fits, training, progress.quiet())
    fitted = FittedModel(model, pipelines, member_weights, calibration, rule)
    return CrossFit(fitted, fold_fits, training.labels, out_of_fold, training.amounts)


def _levelled(
    calibration: Calibration,
    final: FittedPipeline,
    fold_fits: Sequence[FoldFit],
    training: TrainingSet,
    progress: Progress,
) -> Calibration:
    """A refitted model can be bolder or shyer than the folds' models, most of all after picky undersampling.

    Each model's average over its own training rows shows by how much.
    """

    def raw(pipeline: FittedPipeline, rows: Ints) -> Floats:
        return np.exp(member_log_probabilities([pipeline], training.rows.take(rows), progress)[0])

    sample = subsample(len(training), _ROWS_FOR_LEVELLING)
    learned = [np.setdiff1d(sample, fit.fold.held_out_indices) for fit in fold_fits]
    in_folds = np.vstack([raw(fit.pipeline, rows) for fit, rows in zip(fold_fits, learned, strict=True)])
    weights = training.averaging.weights
    means = np.average(calibration.apply(in_folds), 0, weights(training.labels[np.concatenate(learned)]))
    return calibration.levelled(raw(final, sample), means, weights(training.labels[sample]))
