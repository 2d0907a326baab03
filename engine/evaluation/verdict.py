"""Scores a model with and without rebalancing, on rows that neither saw."""

from dataclasses import dataclass, replace
from typing import Literal

import numpy as np

from .. import words
from ..arrays import Floats, Ints
from ..models.catalogue import DesignMatrix
from ..models.threshold import DecisionRule
from ..progress import Progress, in_parallel
from ..recipe import Goal
from ..synthesis.resampled import ResampledRows
from ..table.rows import Rows
from .importance import column_importance
from .intervals import Estimate, Scorer, Scores
from .split import groups_by_class
from .training import FittedModel, Fold, SamplerConfig, TrainingSet, chosen_rule, learn, lesson_from

Effect = Literal["helped", "hurt", "unclear"]

RESULTS = {
    "always_common": "Always “common”",
    "original": "Original rows",
    "original_tuned": "Original, tuned threshold",
    "balanced": "Balanced rows",
    "balanced_tuned": "Balanced, tuned threshold",
}
MOST_TRAINING_ROWS = 80_000
FEWEST_CASES = 5
_FEWEST_TEST_CASES = 10
_SMALLEST_DIFFERENCE = 0.01


@dataclass(frozen=True, eq=False)
class Predictions:
    probabilities: Floats
    predicted: Ints


@dataclass(frozen=True, eq=False)
class Difference:
    """Balanced minus original, on the goal, where higher is better."""

    original: float
    balanced: float
    gain: Estimate
    effect: Effect


@dataclass(frozen=True, eq=False)
class Evaluation:
    method: str
    on_test_rows: bool
    labels: Ints
    predictions: dict[str, Predictions]
    scores: dict[str, Scores]
    tuned: Difference
    untuned: Difference
    original: FittedModel
    balanced: FittedModel
    rule: DecisionRule
    """The one that the balanced, tuned result uses."""
    importance: dict[str, float]
    notes: tuple[str, ...]
    scorer: Scorer


@dataclass(frozen=True)
class NoScores:
    reason: str


def why_unscorable(pool: TrainingSet) -> str:
    if not pool.ground.rows.columns:
        return "No column is used as a predictor, so no model can be trained. Make at least one a predictor."
    if (cases := pool.separate_cases()) < FEWEST_CASES:
        return (
            f"Training has only {words.count(cases, 'separate rare row')}, and a model cannot be scored "
            f"honestly with fewer than {FEWEST_CASES}. Collect more real cases."
        )
    return ""


def _learn_both(
    pool: TrainingSet, folds: int, treatment: SamplerConfig, whole: DesignMatrix | None, progress: Progress
) -> tuple[FittedModel, FittedModel]:
    """The model is chosen on the original rows and used for both, so only the rows differ."""
    recipe, inner = treatment.recipe, pool.folds(treatment.recipe.seed, folds)
    progress.step("Training on the original rows")
    original = learn(pool, inner, treatment.untreated(), recipe.model, progress)
    if recipe.strategy == "none":
        return original, original
    progress.step("Training on the balanced rows")
    return original, learn(pool, inner, treatment, original.model, progress, whole)


def _predict(
    pool: TrainingSet, both: tuple[FittedModel, FittedModel], rows: Rows, progress: Progress
) -> dict[str, Predictions]:
    shares = pool.ground.counts / len(pool.labels)
    found = {
        "always_common": Predictions(np.tile(shares, (len(rows), 1)), np.full(len(rows), shares.argmax()))
    }
    for name, predictor in zip(("original", "balanced"), both, strict=True):
        raw, corrected = predictor.predict(rows, progress)
        found[name] = Predictions(raw, raw.argmax(axis=1))
        found[f"{name}_tuned"] = Predictions(corrected, predictor.rule.predict(corrected))
    return found


def assess(
    training: TrainingSet,
    test: Rows,
    test_groups: Ints,
    treatment: SamplerConfig,
    balanced: ResampledRows,
    progress: Progress,
) -> Evaluation | NoScores:
    if reason := why_unscorable(training):
        return NoScores(reason)
    recipe, averaging, notes = treatment.recipe, training.averaging, []
    pool = training.sampled(MOST_TRAINING_ROWS, recipe.seed)
    if pool is not training:
        notes.append(
            f"To save time, the models were trained on a sample of {len(pool.labels):,} of the "
            f"{len(training.labels):,} training rows, rebalanced in the same way as the export."
        )
    both = _learn_both(pool, 5, treatment, lesson_from(balanced) if pool is training else None, progress)

    test_cases = np.sort(groups_by_class(test.labels, test_groups, averaging.classes))[:-1].sum()
    on_test_rows, repeats = bool(test_cases >= _FEWEST_TEST_CASES), 1
    if on_test_rows:
        progress.step("Scoring the test rows")
        labels, groups, predictions = test.labels, test_groups, _predict(pool, both, test, progress)
        method = f"on {words.count(len(test), 'untouched test row')}"
    else:
        repeats = 2 if pool.separate_cases() < 100 else 1
        folds = [fold for repeat in range(1, repeats + 1) for fold in pool.folds(recipe.seed, 5, repeat)]
        places = np.concatenate([fold.places for fold in folds])
        labels, groups, predictions = (
            pool.labels[places],
            pool.groups[places],
            _cross_validate(folds, treatment, progress),
        )
        method = (
            f"by {'repeated ' * (repeats > 1)}cross-validation on {words.count(len(pool.labels), 'real row')}"
        )
        cause = (
            f"The test rows hold only {words.count(test_cases, 'separate rare row')}"
            if len(test)
            else "No rows were set aside"
        )
        notes.append(
            f"{cause}, so the scores come from {len(folds) // repeats}-fold cross-validation"
            f"{', repeated twice' * (repeats > 1)}. Rebalancing and tuning were redone inside every fold."
        )

    progress.step("Working out the intervals")
    scorer = Scorer(labels, groups, averaging, repeats)
    scores = in_parallel(
        lambda name: scorer.score(predictions[name].probabilities, predictions[name].predicted),
        list(RESULTS),
        progress,
    )
    assessment = Evaluation(
        method, on_test_rows, labels, predictions, dict(zip(RESULTS, scores, strict=True)),
        _difference(scorer, recipe.goal, predictions["original_tuned"], predictions["balanced_tuned"]),
        _difference(scorer, recipe.goal, predictions["original"], predictions["balanced"]),
        *both, both[1].rule, column_importance(both[1], progress), tuple(notes), scorer,
    )  # fmt: skip
    rule = chosen_rule(recipe, training.classes)
    return with_rule(assessment, rule, recipe.goal) if rule else assessment


def _cross_validate(
    folds: list[Fold], treatment: SamplerConfig, progress: Progress
) -> dict[str, Predictions]:
    def run(fold: Fold) -> dict[str, Predictions]:
        both = _learn_both(fold.learning, 3, treatment, None, progress.quiet())
        return _predict(fold.learning, both, fold.held_out, progress)

    progress.step("Cross-validating")
    results = list(in_parallel(run, folds, progress))
    return {
        name: Predictions(
            np.vstack([result[name].probabilities for result in results]),
            np.concatenate([result[name].predicted for result in results]),
        )
        for name in RESULTS
    }


def with_rule(assessment: Evaluation, rule: DecisionRule, goal: Goal) -> Evaluation:
    """Scores a threshold that the user chose.

    Both tuned results use it: their probabilities are corrected to the same scale, and a threshold
    that only one of them had would pass for an effect of rebalancing.
    """
    predictions, scores = dict(assessment.predictions), dict(assessment.scores)
    for name in ("original_tuned", "balanced_tuned"):
        corrected = predictions[name].probabilities
        predictions[name] = Predictions(corrected, rule.predict(corrected))
        scores[name] = assessment.scorer.score(corrected, predictions[name].predicted)
    tuned = _difference(assessment.scorer, goal, predictions["original_tuned"], predictions["balanced_tuned"])
    return replace(assessment, predictions=predictions, scores=scores, tuned=tuned, rule=rule)


def _difference(scorer: Scorer, goal: Goal, original: Predictions, balanced: Predictions) -> Difference:
    before, before_draws = scorer.goal(goal, original.probabilities, original.predicted)
    after, after_draws = scorer.goal(goal, balanced.probabilities, balanced.predicted)
    gain = Estimate.of(after - before, after_draws - before_draws)
    matters = abs(gain.value) >= _SMALLEST_DIFFERENCE * (abs(before) if goal.metric == "cost" else 1)
    effect: Effect = (
        "helped" if matters and gain.low > 0 else "hurt" if matters and gain.high < 0 else "unclear"
    )
    return Difference(before, after, gain, effect)
