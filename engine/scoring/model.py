"""The model that scores: a run's own, or one that is trained again on all the rows."""

from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from .. import words
from ..arrays import Ints
from ..caching import cached_property
from ..errors import UserError
from ..evaluation.evaluate import MOST_TRAINING_ROWS, Evaluation, why_unscorable
from ..evaluation.importance import column_importance
from ..evaluation.predicting import fit_balanced
from ..evaluation.scorer import Baseline
from ..evaluation.signal import Signal, judge_signal, unbeaten_out_of_fold
from ..evaluation.split import without_test_rows
from ..models.catalogue import MODELS
from ..models.fitted import FittedModel
from ..models.summary import ModelSummary
from ..models.threshold import DecisionRule
from ..models.training import CrossFit
from ..models.training_set import TrainingSet
from ..progress import Progress
from ..recipe import Recipe
from ..runs import Run, plan_run
from ..sampling.registry import strategy_named
from ..table.dataset import Dataset
from ..versions import installed_versions
from .learned import LearnedRows

_MOST_ROWS_FOR_SCORING = 400_000
"""Five times a report's, since only one model is trained, and its predictions are acted on."""
_ROUNDING = 1e-6
"""Probabilities that differ by no more than this are the same."""

_REFITS: WeakKeyDictionary[ModelSummary, tuple[CrossFit, float]] = WeakKeyDictionary()
"""A reopened run's model is trained again only once, however many files it scores."""


@dataclass(frozen=True, eq=False)
class ScoringModel:
    dataset: Dataset
    recipe: Recipe
    training: TrainingSet
    """The real rows that it learned from, which may be a sample."""
    fit: CrossFit
    rule: DecisionRule
    signal: Signal
    unbeaten: Baseline | None
    """The best baseline that it does not clearly beat."""
    importance: dict[str, float]
    """Needed only when the signal is too good."""
    notes: tuple[str, ...]
    run: Run | None = None
    """The run whose report describes it. None if it was trained on all the rows."""
    mismatch: str = ""
    """If training again did not give a project's stored probabilities, the sentences that say so."""

    @cached_property
    def fitted(self) -> FittedModel:
        return replace(self.fit.model, rule=self.rule)

    @cached_property
    def learned_rows(self) -> LearnedRows:
        return LearnedRows(self.dataset, self.training.rows)

    @cached_property
    def fold_of_row(self) -> Ints:
        """For each row of `training`, the fold that held it out."""
        folds = np.empty(len(self.training), dtype=np.int8)
        for fold, fold_fit in enumerate(self.fit.fold_fits):
            folds[fold_fit.fold.held_out_indices] = fold
        return folds


def model_of_run(run: Run, progress: Progress) -> ScoringModel:
    """The model and threshold that an evaluated run's report describes."""
    whole = _learnable(run.plan.training_set())
    evaluation = run.scored
    assert evaluation, "A run that can be learned from has scores once it is evaluated."
    training = run.plan.sampler.sample(whole, MOST_TRAINING_ROWS)
    notes = [_predicted_by(evaluation.model.name, training, run.recipe, evaluation.rule)]

    fit, mismatch = evaluation.balanced, ""
    if fit:
        notes.append("This is the run's own model.")
    else:
        if evaluation.model not in _REFITS:
            _REFITS[evaluation.model] = _refit(run, evaluation, training, progress)
        fit, difference = _REFITS[evaluation.model]
        if difference <= _ROUNDING:
            notes.append(
                "This is the project's model: trained again, it gives the probabilities that were saved."
            )
        else:
            mismatch = _mismatch_sentences(run, difference)
    return ScoringModel(
        dataset=run.dataset,
        recipe=run.recipe,
        training=training,
        fit=fit,
        rule=evaluation.rule,
        signal=evaluation.signal,
        unbeaten=evaluation.unbeaten,
        importance=evaluation.importance,
        notes=tuple(notes),
        run=run,
        mismatch=mismatch,
    )


def _refit(
    run: Run, evaluation: Evaluation, training: TrainingSet, progress: Progress
) -> tuple[CrossFit, float]:
    """The model, and the largest difference between its probabilities and the stored ones."""
    progress.step("Training the project's model again")
    folds = training.folds(run.recipe.seed, evaluation.model.n_folds)
    exported = run.resampled if len(training) == len(run.plan.split.training) else None
    fit = fit_balanced(training, folds, run.plan.sampler, progress, exported)
    if fit.out_of_fold.shape != evaluation.model.out_of_fold.shape:
        return fit, 1.0
    differences = [fit.out_of_fold - evaluation.model.out_of_fold]
    if evaluation.on_test_rows:
        on_test_rows = fit.model.probabilities(run.dataset.rows(run.plan.split.test), progress)
        differences.append(on_test_rows - evaluation.predictions["balanced_tuned"].probabilities)
    return fit, float(np.abs(np.vstack(differences)).max())


def _mismatch_sentences(run: Run, difference: float) -> str:
    sentences = [
        "This is not quite the model that the report describes: trained again, its probabilities differ "
        f"from the saved ones by up to {difference:.2g}."
    ]
    installed = installed_versions()
    changed = [
        f"{name} {version}" for name, version in run.versions.items() if installed.get(name) != version
    ]
    if changed:
        sentences.append(f"The project was made with other releases: {words.listing(changed)}.")
    sentences.append("Balance again for a report on the model that now scores.")
    return " ".join(sentences)


def model_on_all_rows(
    dataset: Dataset, recipe: Recipe, progress: Progress, reported_rule: DecisionRule | None = None
) -> ScoringModel:
    """Learns from the test rows too. Without a report's rule or a recipe's, it tunes its own."""
    on_all_rows = plan_run(
        dataset, replace(recipe, test_share=0, counts={}), without_test_rows(dataset, recipe)
    )
    # Counts were set for the training rows, so all the rows get the change that those would.
    sampler = plan_run(dataset, recipe).sampler if recipe.counts else on_all_rows.sampler
    whole = _learnable(on_all_rows.training_set())
    training = sampler.sample(whole, _MOST_ROWS_FOR_SCORING)
    progress.step("Training the model")
    fit = fit_balanced(training, training.folds(recipe.seed), sampler, progress)
    recipe_rule = DecisionRule.in_recipe(recipe, dataset.classes)
    rule = reported_rule or replace(recipe_rule or fit.model.rule, weighting=fit.model.rule.weighting)
    signal = judge_signal(fit.out_of_fold, training, bool(dataset.suspects))

    notes = []
    if training is not whole:
        notes.append(f"To save time, the model was trained on a sample of {words.count(len(training))}.")
    notes.append(_predicted_by(fit.model.name, training, recipe, rule))
    notes.append("This is a new model, trained on all rows with none held out, so no report describes it.")
    if rule.averaging.binary:
        notes.append(_threshold_origin(reported_rule, recipe_rule))
    return ScoringModel(
        dataset=dataset,
        recipe=recipe,
        training=training,
        fit=fit,
        rule=rule,
        signal=signal,
        unbeaten=unbeaten_out_of_fold(fit.out_of_fold, rule, training, recipe.goal),
        importance=column_importance(fit, progress) if signal == "too-good" else {},
        notes=tuple(notes),
    )


def _predicted_by(model: str, training: TrainingSet, recipe: Recipe, rule: DecisionRule) -> str:
    parts = [f"Predicted by {MODELS[model].in_sentence}", f"trained on {words.count(len(training))}"]
    if recipe.strategy != "none":
        parts.append(f"which were rebalanced ({strategy_named(recipe.strategy).title})")
    if rule.averaging.binary:
        parts.append(f"at a threshold of {rule.threshold:.3g}")
    return f"{', '.join(parts)}."


def _threshold_origin(reported_rule: DecisionRule | None, recipe_rule: DecisionRule | None) -> str:
    if reported_rule:
        return "The threshold is the run's, and was not tuned again."
    if recipe_rule:
        return "The threshold is the one that was set."
    return "The threshold was tuned afresh, and may differ from a report's. A project keeps the report's."


def _learnable(training: TrainingSet) -> TrainingSet:
    if reason := why_unscorable(training):
        raise UserError(reason)
    return training
