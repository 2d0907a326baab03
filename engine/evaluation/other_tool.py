"""In another tool: what the balanced rows do for the usual models, at the default threshold."""

from dataclasses import dataclass, replace

import numpy as np

from .. import words
from ..arrays import Floats
from ..models.catalogue import USUAL_MODELS
from ..models.fitted import FittedPipeline, member_log_probabilities
from ..models.training_set import Fold, TrainingSet
from ..models.usual import MOST_ROWS, UsualSettings, fit_usual_models
from ..models.usual_encoder import MOST_CATEGORIES
from ..progress import Progress, in_parallel
from ..recipe import Goal
from ..sampling.config import SamplerConfig
from ..sampling.task import NeighbourCache
from ..synthesis.resampled import ResampledRows
from ..table.rows import Rows, is_wide
from .intervals import BootstrapScore, mean_score
from .predicting import held_out_rows
from .scorer import Baseline, Scorer
from .verdict import Difference, Effect, unbeaten_baseline

_MOST_ROWS = 26_000
"""On the larger side, which is usually the balanced one. A larger table is sampled."""
_MOST_CELLS = 1_500_000
"""A table with many features gives up rows in proportion."""
_FEWEST_SAMPLED = 2_000
_RARE_ROWS_WANTED = 400
_MOST_GROWTH = 3
"""To hold that many rare rows, a sample may be this many times its usual size."""
_CROSS_VALIDATION_SHARE = 0.5
"""Of the usual sample, since every model is then fitted once a fold."""
_USUAL_TEST_ROWS = 5_000
_MOST_TEST_ROWS = 100_000
"""The neighbours model compares each of them with every training row."""
_FALSE_ALARMS_TO_MATCH_THE_CASES = 50
"""Enough test rows stay that it takes this many false alarms among them to outweigh all the cases.

With fewer, a model often raises none by luck, and its precision is far too high.
"""
_ROWS_IN_ALL_TREES = 600_000
"""The forest is by far the slowest model, so it gives up trees as the rows grow…"""
_FEWEST_TREES = 25
"""…down to this many."""


@dataclass(frozen=True, eq=False)
class UsualScores:
    """All on the goal, where higher is better."""

    method: str
    """Follows "scored", as in "on 200 untouched test rows"."""
    by_model: dict[str, Difference]
    """By the names in USUAL_MODELS."""
    mean: Difference
    baseline: Baseline
    """One that the mean score on the balanced rows does not clearly beat, or else the best."""
    beats_baselines: bool
    confusions: tuple[Floats, Floats]
    """On the original and on the balanced rows, summed over the models."""
    notes: tuple[str, ...]

    @property
    def gain_is_hollow(self) -> bool:
        """Rebalancing makes a model flag more rows, which raises F1 even on pure noise."""
        return self.mean.effect == "helped" and not self.beats_baselines

    @property
    def effect(self) -> Effect:
        return "unclear" if self.gain_is_hollow else self.mean.effect


def scores_at_default_threshold(
    log_probabilities: Floats, scorer: Scorer, goal: Goal
) -> list[BootstrapScore]:
    """One for each model. `log_probabilities` are (models, rows, classes)."""
    return [scorer.goal(goal, of_model, of_model.argmax(axis=1)) for of_model in np.exp(log_probabilities)]


def score_usual_models(
    whole: TrainingSet,
    test: TrainingSet | None,
    sampler: SamplerConfig,
    exported: ResampledRows,
    progress: Progress,
) -> UsualScores:
    """`exported` is `whole` as resampled. With no `test` rows, the scores come from cross-validation."""
    progress.step("Trying the rows in the usual models")
    seed, goal = sampler.recipe.seed, sampler.recipe.goal
    growth = max(1.0, len(exported.rows) / len(whole))
    training = _sample(whole, growth, test is None, seed)
    if test is None:
        folds = training.folds(seed)
        # Each row is learned from in all folds but one.
        settings = _settings(training, growth * (len(folds) - 1))

        def predict_fold(fold: Fold) -> Floats:
            resampled = sampler.resample(NeighbourCache(fold.training), progress)
            return _predict_both(fold.training, resampled, fold.held_out, settings, seed, progress)

        original, balanced = np.concatenate(list(in_parallel(predict_fold, folds, progress)), axis=2)
        scored = held_out_rows(training, folds)
        method = f"by {len(folds)}-fold cross-validation on {words.count(len(training), 'real row')}"
    else:
        settings = _settings(training, growth)
        scored = _thinned_test_rows(test, seed)
        resampled = exported if training is whole else sampler.resample(NeighbourCache(training), progress)
        original, balanced = _predict_both(training, resampled, scored.rows, settings, seed, progress)
        method = f"on {words.count(len(scored), 'untouched test row')}"

    scorer = Scorer.of(scored)
    before = scores_at_default_threshold(original, scorer, goal)
    after = scores_at_default_threshold(balanced, scorer, goal)
    baselines = scorer.baselines(goal)
    unbeaten = unbeaten_baseline(mean_score(after), baselines, goal)
    return UsualScores(
        method=method,
        by_model={
            name: Difference.of(before[index], after[index], goal) for index, name in enumerate(USUAL_MODELS)
        },
        mean=Difference.of(mean_score(before), mean_score(after), goal),
        baseline=unbeaten or baselines[0],
        beats_baselines=unbeaten is None,
        confusions=(_summed_confusion(original, scorer), _summed_confusion(balanced, scorer)),
        notes=tuple(_shortcuts(whole, training, growth, settings)),
    )


def _summed_confusion(log_probabilities: Floats, scorer: Scorer) -> Floats:
    predicted = log_probabilities.argmax(axis=2)
    labels = np.tile(scorer.labels, len(predicted))
    return scorer.averaging.confusion(labels, predicted.ravel())


def _sample(whole: TrainingSet, growth: float, cross_validated: bool, seed: int) -> TrainingSet:
    """The original rows that both sides start from. `growth` is the balanced rows for each of them."""
    width = len(whole.sampled(_FEWEST_SAMPLED, seed).usual_encoder.features)
    n_rows = min(_MOST_ROWS, _MOST_CELLS / max(width, 1)) / growth
    if cross_validated:
        n_rows *= _CROSS_VALIDATION_SHARE
    return whole.sampled(max(_FEWEST_SAMPLED, int(n_rows)), seed, _MOST_GROWTH, _RARE_ROWS_WANTED)


def _thinned_test_rows(test: TrainingSet, seed: int) -> TrainingSet:
    real_counts = test.counts * test.averaging.class_weights
    rare_share = 1 - real_counts.max() / real_counts.sum()
    n_rows = np.clip(_FALSE_ALARMS_TO_MATCH_THE_CASES / rare_share, _USUAL_TEST_ROWS, _MOST_TEST_ROWS)
    return test.thinned(round(n_rows), seed)


def _settings(training: TrainingSet, growth: float) -> UsualSettings:
    """The same for both sides. `growth` is the rows that forests learn from, for each training row."""
    defaults = UsualSettings()
    trees = int(np.clip(_ROWS_IN_ALL_TREES / (growth * len(training)), _FEWEST_TREES, defaults.trees))
    if is_wide(training.rows.columns):
        trees = _FEWEST_TREES
    return replace(defaults, trees=trees).for_classes(training.averaging.n_classes)


def _predict_both(
    training: TrainingSet,
    resampled: ResampledRows | None,
    rows: Rows,
    settings: UsualSettings,
    seed: int,
    progress: Progress,
) -> Floats:
    """Log-probabilities as (original and balanced, models, rows, classes)."""
    pipelines = fit_usual_models(training, [None, resampled], settings, seed, progress)

    def predict(pipeline: FittedPipeline) -> Floats:
        return member_log_probabilities([pipeline], rows, progress.quiet())

    return np.array(list(in_parallel(predict, pipelines, progress.quiet())))


def _shortcuts(
    whole: TrainingSet, training: TrainingSet, growth: float, settings: UsualSettings
) -> list[str]:
    """A sentence for each departure from the defaults, and from the whole file."""
    defaults = UsualSettings()
    notes = []
    if any(whole.classes.undrawn):
        notes.append(
            "The original side stands for the whole file: its models learn from the sample, and their odds are "
            "moved to the real class shares. With all the rows they could do better, the single tree most of all."
        )
    if training is not whole:
        notes.append(
            f"To save time, both sides start from a sample of {len(training):,} of the {len(whole):,} "
            "training rows, which is rebalanced in the same way as the export."
        )
    if growth * len(training) > MOST_ROWS:
        notes.append(f"To save time, no model learns from more than {MOST_ROWS:,} rows, drawn at random.")
    if settings.trees < defaults.trees:
        notes.append(f"To save time, both forests have {settings.trees} trees instead of {defaults.trees}.")
    if settings.rounds < defaults.rounds:
        notes.append(f"To save time, boosting has {settings.rounds} rounds instead of {defaults.rounds}.")
    columns = training.rows.columns
    n_used = len(training.usual_encoder.ranked_columns)
    if n_used < len(columns):
        notes.append(
            f"The models get {n_used:,} of the {len(columns):,} predictors: "
            "those that separate the training classes best."
        )
    if any(not column.measured and column.distinct > MOST_CATEGORIES for column in columns):
        notes.append(f"Only the {MOST_CATEGORIES} commonest categories of a column are told apart.")
    return notes
