"""Scores a model with and without rebalancing, on rows that neither saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import words
from ..arrays import Floats, Ints
from ..models.folds import groups_by_class
from ..models.summary import ModelSummary
from ..models.threshold import DecisionRule
from ..models.training import CrossFit
from ..models.training_set import TrainingSet
from ..progress import Progress, in_parallel
from ..recipe import Goal
from ..sampling.config import SamplerConfig
from ..synthesis.resampled import ResampledRows
from ..table.column import Column
from ..table.rows import Rows
from .importance import column_importance
from .predicting import cross_validate, fit_both, predict_results, repeats_for
from .scorer import Baseline, Scorer, Scores
from .signal import Signal, judge_signal
from .verdict import Difference, Predictions, unbeaten_baseline

RESULTS = {
    "always_common": "Always “common”",
    "always_rare": "Flag every row",
    "original": "Original rows",
    "original_tuned": "Original, tuned threshold",
    "balanced": "Balanced rows",
    "balanced_tuned": "Balanced, tuned threshold",
}
"""“Flag every row” is there only with two classes."""
TUNED_RESULTS = ("original_tuned", "balanced_tuned")
MOST_TRAINING_ROWS = 80_000
"""A larger training set is sampled, which keeps a report to well under a minute."""
FEWEST_CASES = 5
"""With fewer, some fold would hold none."""
FEWEST_TEST_CASES = 10
"""With fewer, cross-validation on the training rows says more than the test rows do."""


@dataclass(frozen=True, eq=False)
class WithoutSuspects:
    """The model on the original rows, with a tuned threshold, when the suspicious columns are taken away."""

    confusion: Floats
    score: float
    """On the goal."""


@dataclass(frozen=True, eq=False)
class Evaluation:
    method: str
    """Follows "scored", as in "on 200 untouched test rows"."""
    on_test_rows: bool
    scorer: Scorer
    predictions: dict[str, Predictions]
    scores: dict[str, Scores]
    """Like `predictions`, by the names in RESULTS."""
    tuned: Difference
    untuned: Difference
    model: ModelSummary
    """Of the one that learned from the balanced rows."""
    rule: DecisionRule
    """The one that the balanced, tuned result uses."""
    importance: dict[str, float]
    baselines: list[Baseline]
    unbeaten: Baseline | None
    """The best baseline that neither tuned model clearly beats."""
    training_signal: Signal
    without_suspects: WithoutSuspects | None
    notes: tuple[str, ...]
    original: CrossFit | None = None
    balanced: CrossFit | None = None
    """The fitted models, which a reopened project lacks."""

    @property
    def signal(self) -> Signal:
        """A model that clearly beats the baselines has found something, though its training rows left a doubt."""
        if self.training_signal == "none" and self.unbeaten is None:
            return "some"
        return self.training_signal

    @property
    def labels(self) -> Ints:
        return self.scorer.labels

    def goal_score(self, result: str, goal: Goal) -> float:
        predictions = self.predictions[result]
        return self.scorer.goal(goal, predictions.probabilities, predictions.predicted).value

    def with_rule(self, rule: DecisionRule, goal: Goal) -> "Evaluation":
        """Scored with a threshold or boosts from the recipe.

        Both tuned results use it: their probabilities are corrected to the same scale, and a threshold
        that only one of them had would pass for an effect of rebalancing.
        """
        rule = replace(rule, weighting=self.rule.weighting)
        predictions, scores = dict(self.predictions), dict(self.scores)
        for name in TUNED_RESULTS:
            corrected = predictions[name].probabilities
            predictions[name] = Predictions(corrected, rule.predict(corrected, self.scorer.amounts))
            scores[name] = self.scorer.score(corrected, predictions[name].predicted)
        tuned = Difference.between(
            predictions["original_tuned"], predictions["balanced_tuned"], self.scorer, goal
        )
        unbeaten = _unbeaten(predictions, self.scorer, self.baselines, goal)
        return replace(
            self, predictions=predictions, scores=scores, tuned=tuned, rule=rule, unbeaten=unbeaten
        )


def _unbeaten(
    predictions: dict[str, Predictions], scorer: Scorer, baselines: list[Baseline], goal: Goal
) -> Baseline | None:
    unbeaten = []
    for name in TUNED_RESULTS:
        score = scorer.goal(goal, predictions[name].probabilities, predictions[name].predicted)
        unbeaten.append(unbeaten_baseline(score, baselines, goal))
    return None if None in unbeaten else unbeaten[0]


@dataclass(frozen=True)
class NoScores:
    reason: str


def why_unscorable(training: TrainingSet) -> str:
    if not training.rows.columns:
        return "No column is used as a predictor, so no model can be trained. Make at least one a predictor."
    if training.separate_cases < FEWEST_CASES:
        cases = words.count(training.separate_cases, "separate rare row")
        return (
            f"Training has only {cases}, and a model cannot be scored honestly with fewer than "
            f"{FEWEST_CASES}. Collect more real cases."
        )
    return ""


def evaluate(
    whole: TrainingSet,
    test: Rows,
    test_groups: Ints,
    sampler: SamplerConfig,
    exported: ResampledRows | None,
    suspects: Sequence[Column],
    progress: Progress,
    original: CrossFit | None = None,
    has_own_test_rows: bool = False,
) -> Evaluation | NoScores:
    """`exported` is `whole` as resampled. `original` is the recipe's model on `whole`, if already fitted.

    What the verdict can do without is left to `explain`.
    """
    if reason := why_unscorable(whole):
        return NoScores(reason)
    recipe, averaging = sampler.recipe, whole.averaging
    training = sampler.sample(whole, MOST_TRAINING_ROWS)
    notes = _sample_notes(whole, training)
    if training is not whole:
        # Both sides must learn from the same rows.
        original = exported = None
    folds = [fit.fold for fit in original.fold_fits] if original else training.folds(recipe.seed)
    original, balanced = fit_both(training, folds, sampler, progress, original, exported)

    test_cases = count_cases(test.labels, test_groups, averaging.n_classes)
    on_test_rows = are_enough(test_cases, has_own_test_rows)
    if on_test_rows:
        progress.step("Scoring the test rows")
        predictions = predict_results(training, original.model, balanced.model, test, progress)
        scorer = Scorer(test.labels, test_groups, averaging, amounts=training.amounts_of(test))
        method = f"on {words.count(len(test), 'untouched test row')}"
    else:
        progress.step("Cross-validating")
        predictions, scorer = cross_validate(training, sampler, repeats_for(training), progress)
        sort = "repeated cross-validation" if scorer.repeats > 1 else "cross-validation"
        method = f"by {sort} on {words.count(len(training), 'real row')}"
        notes.append(_cross_validation_note(len(test), test_cases, len(folds), scorer.repeats))

    def score(name: str) -> Scores:
        return scorer.score(predictions[name].probabilities, predictions[name].predicted)

    progress.step("Working out the intervals")
    scores = dict(zip(predictions, in_parallel(score, list(predictions), progress), strict=True))
    baselines = scorer.baselines(recipe.goal)
    evaluation = Evaluation(
        method=method,
        on_test_rows=on_test_rows,
        scorer=scorer,
        predictions=predictions,
        scores=scores,
        tuned=Difference.between(
            predictions["original_tuned"], predictions["balanced_tuned"], scorer, recipe.goal
        ),
        untuned=Difference.between(predictions["original"], predictions["balanced"], scorer, recipe.goal),
        original=original,
        balanced=balanced,
        model=ModelSummary.of(balanced),
        rule=balanced.model.rule,
        importance={},
        baselines=baselines,
        unbeaten=_unbeaten(predictions, scorer, baselines, recipe.goal),
        training_signal=judge_signal(original.out_of_fold, training, bool(suspects)),
        without_suspects=None,
        notes=tuple(notes),
    )
    if rule := DecisionRule.in_recipe(recipe, whole.classes):
        evaluation = evaluation.with_rule(rule, recipe.goal)
    # That verdict names the columns that give the class away.
    return _with_importance(evaluation, progress) if evaluation.signal == "too-good" else evaluation


def explain(
    evaluation: Evaluation,
    whole: TrainingSet,
    test: Rows,
    sampler: SamplerConfig,
    suspects: Sequence[Column],
    progress: Progress,
) -> Evaluation:
    """Adds the columns that matter, and the scores without the suspicious ones."""
    if 0 < len(suspects) < len(whole.rows.columns):
        progress.step("Training without the suspicious columns")
        training = sampler.sample(whole, MOST_TRAINING_ROWS)
        scored_rows = test if evaluation.on_test_rows else None
        without = _score_without(suspects, training, scored_rows, evaluation.scorer, sampler, progress)
        evaluation = replace(evaluation, without_suspects=without)
    return _with_importance(evaluation, progress)


def _with_importance(evaluation: Evaluation, progress: Progress) -> Evaluation:
    if evaluation.importance or not evaluation.balanced:
        return evaluation
    progress.step("Finding the columns that matter")
    return replace(evaluation, importance=column_importance(evaluation.balanced, progress))


def are_enough(test_cases: int, has_own_test_rows: bool) -> bool:
    """The user's own test rows are scored on however few they are, as long as they hold two classes."""
    return test_cases >= (1 if has_own_test_rows else FEWEST_TEST_CASES)


def count_cases(labels: Ints, groups: Ints, n_classes: int) -> int:
    """The separate rows outside the largest class."""
    return int(np.sort(groups_by_class(labels, groups, n_classes))[:-1].sum())


def _score_without(
    suspects: Sequence[Column],
    training: TrainingSet,
    test: Rows | None,
    scorer: Scorer,
    sampler: SamplerConfig,
    progress: Progress,
) -> WithoutSuspects:
    """On the rows of `scorer`: the test rows, or with none, the same folds again."""
    others = [column for column in training.rows.columns if column not in suspects]
    training = replace(training, rows=replace(training.rows, columns=others))
    as_it_is = replace(sampler, recipe=sampler.recipe.edited(strategy="none"))
    if test is None:
        predictions, _ = cross_validate(training, as_it_is, scorer.repeats, progress)
    else:
        fit, _ = fit_both(training, training.folds(sampler.recipe.seed), as_it_is, progress)
        predictions = predict_results(training, fit.model, fit.model, replace(test, columns=others), progress)
    tuned = predictions["original_tuned"]
    confusion = scorer.averaging.confusion(scorer.labels, tuned.predicted)
    score = scorer.goal(sampler.recipe.goal, tuned.probabilities, tuned.predicted)
    return WithoutSuspects(confusion / scorer.repeats, score.value)


def _sample_notes(whole: TrainingSet, training: TrainingSet) -> list[str]:
    notes = []
    if training is not whole:
        notes.append(
            f"To save time, the models were trained on a sample of {len(training):,} of the "
            f"{len(whole):,} training rows, rebalanced in the same way as the export."
        )
    if training.thinned_by is not None:
        notes.append(
            "That sample favours the rare rows, and the models are corrected to the real class shares."
        )
    return notes


def _cross_validation_note(test_rows: int, test_cases: int, n_folds: int, repeats: int) -> str:
    method = f"{n_folds}-fold cross-validation"
    if repeats > 1:
        method += ", repeated twice"
    if test_rows:
        cases = words.count(test_cases, "separate rare row")
        source = f"The test rows hold only {cases}, so the scores come from {method}."
    else:
        source = f"No rows were set aside, so the scores come from {method}."
    return f"{source} Rebalancing and tuning were redone inside every fold."
