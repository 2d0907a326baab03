"""What must be said before any score: that it is too good, that it is nothing, or that no model is needed."""

from collections.abc import Mapping

from .. import words
from ..evaluation.evaluate import TUNED_RESULTS, Evaluation
from ..evaluation.scorer import Baseline
from ..models import metrics
from ..models.catalogue import BLEND, MODELS
from ..recipe import Goal
from ..runs import Run
from ..scoring.model import ScoringModel
from ..scoring.scores import Scoring
from ..table.dataset import Dataset
from .figures import baseline_name, goal_figure

_MAX_COLUMNS_NAMED = 20
_MAX_LEANED_ON = 6
_LEANED_ON_SHARE = 0.1
"""Of the largest importance. A column that matters less is not what gives the class away."""


def leaned_on(importance: Mapping[str, float], dataset: Dataset) -> list[str]:
    """The columns behind a near-perfect score. `importance` has the most important first."""
    suspects = [column_role.name for column_role in dataset.suspects]
    enough = _LEANED_ON_SHARE * max(importance.values(), default=0.0)
    leading = [name for name, loss in importance.items() if loss >= enough][:_MAX_LEANED_ON]
    return list(dict.fromkeys([*leading, *suspects]))


def too_good(columns: list[str]) -> str:
    if not columns:
        return "The scores are too good to be true."
    names = words.names(columns, _MAX_COLUMNS_NAMED)
    if len(columns) == 1:
        return f"The scores are too good to be true: {names} gives the class away."
    return f"The scores are too good to be true: {names} together give the class away."


def predicts_nothing(model: str) -> str:
    """A named model may miss what the blend would find."""
    if model in MODELS and model != BLEND:
        return f"These columns predict nothing, as far as {MODELS[model].in_sentence} can tell."
    return "These columns predict nothing, as far as these rows can tell."


def not_above(baseline: Baseline, model_score: float, goal: Goal) -> str:
    name = baseline_name(baseline)
    if goal.metric != "cost":
        return f"No model clearly beats {name}."
    without_model = goal_figure(baseline.score.value, goal)
    with_model = goal_figure(model_score, goal)
    return f"No model clearly beats {name}, which costs {without_model} a row. The model costs {with_model}."


def doubt(run: Run, evaluation: Evaluation) -> str:
    """The headline, if the scores cannot be taken as they stand."""
    if evaluation.signal == "too-good":
        return too_good(leaned_on(evaluation.importance, run.dataset))
    if evaluation.signal == "none":
        return predicts_nothing(evaluation.model.name)
    if evaluation.unbeaten:
        goal = run.recipe.goal
        best = max(evaluation.goal_score(result, goal) for result in TUNED_RESULTS)
        return not_above(evaluation.unbeaten, best, goal)
    return ""


def scoring_doubt(scoring: Scoring) -> str:
    """The same for scored rows, and that a project's model did not come out as it was saved."""
    model = scoring.scored_by
    return " ".join(filter(None, [_model_doubt(model), model.mismatch]))


def _model_doubt(model: ScoringModel) -> str:
    if model.signal == "too-good":
        headline = too_good(leaned_on(model.importance, model.dataset))
        return f"{headline} If that is only known after the outcome, these predictions mean nothing."
    if model.signal == "none":
        return f"{predicts_nothing(model.fitted.name)} Do not act on these predictions."
    if not model.unbeaten:
        return ""
    name = baseline_name(model.unbeaten)
    if model.run:
        return f"In its report, the model does not clearly beat {name}. Do not rely on its flags."
    return f"On its training rows, the model does not clearly beat {name}. Do not rely on its flags."


def suspect_sentence(dataset: Dataset) -> str:
    if not dataset.suspects:
        return ""
    names = words.names((column_role.name for column_role in dataset.suspects), _MAX_COLUMNS_NAMED)
    return (
        f"Still in use, and suspiciously good at predicting the class: {names}. "
        "If a column is only known after the outcome, the scores are too high."
    )


def suspect_warnings(run: Run) -> tuple[str, ...]:
    suspects = [column_role.name for column_role in run.dataset.suspects]
    if not suspects:
        return ()
    sentences = [suspect_sentence(run.dataset)]
    if run.scored and run.scored.without_suspects:
        averaging = run.scored.rule.averaging
        with_them = metrics.flag_shares(run.scored.scores["original_tuned"].confusion, averaging)
        without = metrics.flag_shares(run.scored.without_suspects.confusion, averaging)
        recall_with, precision_with = map(words.whole_percent, with_them)
        recall, precision = map(words.whole_percent, without)
        left_out = words.quoted(suspects[0]) if len(suspects) == 1 else "them"
        sentences.append(
            f"Without {left_out}, a model on the original rows catches {recall} of the cases instead of "
            f"{recall_with}, and {precision} of its flags are right instead of {precision_with}."
        )
        if run.suspects_are_cleared:
            sentences.append(f"That is no worse, so the scores do not rest on {left_out}.")
    return (" ".join(sentences),)


def set_aside_sentence(dataset: Dataset) -> str:
    leaks = [column_role.name for column_role in dataset.column_roles if column_role.is_leak]
    if not leaks:
        return ""
    return (
        f"Set aside for giving the class away, and not used here: {words.names(leaks, _MAX_COLUMNS_NAMED)}."
    )
