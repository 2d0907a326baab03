"""What the Methods paragraph says of the model, its decision rule and its scores."""

import numpy as np

from .. import citations, words
from ..evaluation.evaluate import Evaluation
from ..evaluation.intervals import RESAMPLES
from ..models import metrics
from ..models.catalogue import BLEND, MODELS
from ..models.summary import ModelSummary
from ..recipe import Bagging, Goal
from ..runs import Run
from ..table.rows import is_wide
from .figures import by_class
from .money import WEIGHTED_THRESHOLD, prices
from .scaling import row_weights

MODEL_CITATIONS = {
    "balanced-forest": citations.CHEN,
    "easy-ensemble": citations.LIU,
    "rusboost": citations.SEIFFERT,
}
_BLEND_MEMBERS = (
    "logistic regression with splines",
    "extremely randomised trees",
    "a small neural network",
    "gradient boosting",
)
"""In the blend's order. With many classes it lacks the last."""
_BAGGED_MODELS = {"tree": "decision trees", "linear": "logistic regressions", "neural": "neural networks"}


def model_sentences(run: Run, evaluation: Evaluation) -> list[str]:
    return [*_model(run, evaluation), *_decision_rule(run, evaluation), *_scoring(run, evaluation)]


def _model(run: Run, evaluation: Evaluation) -> list[str]:
    model = evaluation.model
    n_folds = model.n_folds
    sentences = [f"The classifier was {_classifier(model, run.recipe.bagging)}."]
    if model.name == BLEND:
        sentences.append(
            f"It was fitted in each of {n_folds} folds and averaged, with its members weighted by their "
            "out-of-fold predictions, and could derive features from dates and pairs of columns. "
            "It used a date itself only where the class shares changed with it."
        )
    if run.leaderboard:
        sentences.append(
            f"The strategy and classifier were chosen from {len(run.leaderboard.entries)} candidates, "
            "compared by cross-validation on the training rows."
        )
    if len(model.labels) < len(run.plan.split.training):
        sentences.append(f"It learned from a stratified sample of {len(model.labels):,} training rows.")
    if model.tuned_rule.averaging.stands_for:
        sentences.append("Its calibration and decision rule were weighted to the real class shares.")
    has_many_predictors = is_wide(run.dataset.predictors)
    if has_many_predictors:
        sentences.append(
            "It could be limited to the features that best separated the classes, which were chosen again "
            "inside every training fold."
        )
    if run.recipe.strategy != "none":
        sentences.append(
            "It was trained with and without rebalancing, which was redone inside every training fold."
        )
    if has_many_predictors and len(run.resampled.made):
        sentences.append(
            "Rows made inside a fold took real values of each column, "
            "and were not held to the rules between columns."
        )
    sentences.append(
        f"Probabilities were calibrated by a form of Platt scaling ({citations.PLATT.in_text}), "
        f"on out-of-fold predictions for real training rows ({n_folds} folds)."
    )
    return sentences


def _classifier(model: ModelSummary, bagging: Bagging) -> str:
    name = MODELS[model.name].in_sentence
    if model.name == BLEND:
        return f"an ensemble of {words.listing(_BLEND_MEMBERS[: len(model.member_forms)])}"
    if model.name == "balanced-bagging":
        details = [
            f"{bagging.members} {_BAGGED_MODELS[bagging.base]}",
            f"{bagging.sampling}sampling",
            "with replacement" if bagging.replacement else "without replacement",
            "majority vote" if bagging.voting else "averaged probabilities",
        ]
        return f"{name} ({'; '.join(details)})"
    details = [MODEL_CITATIONS[model.name].in_text] if model.name in MODEL_CITATIONS else []
    details += [f"{parameter} = {value:.3g}" for parameter, value in model.parameters.items()]
    return f"{name} ({'; '.join(details)})" if details else name


def tuning_aim(goal: Goal) -> str:
    if goal.metric == "capacity":
        return f"flag {goal.capacity:,} of every {goal.capacity_of:,} rows"
    if goal.metric == "cost" and (goal.amount_column or goal.check_cost or goal.saved_share < 1):
        return f"minimise the cost, with {prices(goal)}"
    if goal.metric == "cost":
        return f"minimise the cost ({goal.miss_cost:,.10g} a miss, {goal.alarm_cost:,.10g} a false alarm)"
    # PR AUC has no threshold, so F1 stands in for it.
    return "maximise F1" if goal.metric == "pr_auc" else f"maximise {metrics.goal_title(goal)}"


def _decision_rule(run: Run, evaluation: Evaluation) -> list[str]:
    rule, classes = evaluation.rule, run.dataset.classes
    if rule.boosts is None:
        name = words.quoted(classes.names[classes.positive])
        sentence = f"A row was classed as {name} at a calibrated probability of {rule.threshold:.3g} or more."
    else:
        boosts = by_class(run.dataset.classes, [f"{boost:.3g} for" for boost in rule.boosts])
        sentence = f"A row got the class whose calibrated probability was highest when weighted by {boosts}."

    if rule.weighting:
        sentence = f"{sentence} {WEIGHTED_THRESHOLD}"

    # A search stores the rule that it tuned in the recipe.
    is_as_tuned = np.array_equal(rule.as_boosts(), evaluation.model.tuned_rule.as_boosts())
    if run.recipe.holds_a_threshold and not (run.leaderboard and is_as_tuned):
        return [sentence, "This rule was given as a setting, and not tuned in this run."]
    origin = f"This rule was tuned on the out-of-fold training predictions to {tuning_aim(run.recipe.goal)}."
    if run.recipe.strategy == "none" or run.recipe.holds_a_threshold:
        return [sentence, origin]
    return [sentence, origin, "The model without rebalancing had its own rule, tuned in the same way."]


def _scoring(run: Run, evaluation: Evaluation) -> list[str]:
    sentences = []
    if evaluation.on_test_rows:
        sentences.append("Performance was measured on the test set, which was not rebalanced.")
    else:
        if len(run.plan.split.test):
            sentences.append("The test set held too few rare rows to score on.")
        design = f"stratified {evaluation.model.n_folds}-fold cross-validation"
        passes = words.count(evaluation.scorer.repeats, "pass", "passes")
        sentences.append(
            f"Performance was measured by {design} of the real training rows ({passes}), "
            "with all fitting and tuning repeated inside each fold."
        )
    proportions = "proportions"
    if evaluation.scorer.averaging.stands_for:
        proportions = "each class's recall"
        weights = row_weights(run.dataset.classes, evaluation.scorer.averaging)
        sentences.append(f"Scored rows were weighted by the inverse of their sampling fraction: {weights}.")
    if not evaluation.rule.averaging.binary:
        sentences.append("Precision, recall, F1 and the areas under curves were macro-averaged.")
    sentences.append(
        f"The 95% intervals are Wilson intervals for {proportions} ({citations.WILSON_INTERVAL.in_text}), "
        f"and otherwise percentile intervals from {RESAMPLES} bootstrap resamples that keep related rows "
        "together, widened where cases are few."
    )
    if run.recipe.strategy != "none":
        goal = run.recipe.goal
        difference = f"the paired difference in {metrics.goal_title(goal)}"
        if not goal.judges_ranking:
            difference += ", whose interval was widened to agree with a paired randomisation test"
        sentences.append(f"The effect of rebalancing was judged by {difference}.")
    return sentences


def blank_numbers_in(model: ModelSummary) -> str:
    forms = set(model.member_forms)
    if forms == {"binned"}:
        return "The model put missing numbers and dates in a bin of their own."
    if "binned" in forms:
        return (
            "Gradient boosting put missing numbers and dates in a bin of their own; "
            "the other models got the training median and a missing-value indicator."
        )
    return "For the model, a missing number or date got the training median and a missing-value indicator."
