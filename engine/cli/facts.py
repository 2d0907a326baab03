"""The parts of the answers that --json prints."""

import numpy as np

from ..evaluation.evaluate import Evaluation
from ..evaluation.leaderboard import Entry
from ..evaluation.other_tool import UsualScores
from ..evaluation.scorer import Scores
from ..models.metrics import METRICS, whole_counts
from ..recipe import Goal, ratio_text
from ..report.figures import as_shown, sign_of
from ..runs import Run
from ..table.roles import ColumnRole
from .command import Facts


def column_facts(column_role: ColumnRole) -> Facts:
    column = column_role.column
    return {
        "name": column.name,
        "kind": column.kind,
        "role": column_role.role,
        "blanks": column.blanks,
        "distinct": column.distinct,
        "reason": column_role.suspicion or column_role.reason,
        "suspicious": bool(column_role.suspicion),
    }


def score_facts(run: Run, evaluation: Evaluation) -> Facts:
    labels = run.dataset.classes.labels
    gain = as_shown(evaluation.tuned.gain, run.recipe.goal)
    facts: Facts = {
        "metrics": {result: metric_facts(scores, labels) for result, scores in evaluation.scores.items()},
        "intervals": {result: _intervals(evaluation, result) for result in evaluation.scores},
        "difference": {"metric": run.recipe.goal.metric, **vars(gain)},
        "signal": evaluation.signal,
        "beats_baselines": evaluation.unbeaten is None,
        "labels": labels,
        "model": evaluation.model.name,
        "scored": evaluation.method,
        "stands_for": run.dataset.classes.named(evaluation.scorer.averaging.class_weights),
        "threshold": evaluation.rule.threshold if evaluation.rule.averaging.binary else None,
        "mean_probability": {
            "as_trained": _mean_probabilities(evaluation, "balanced", labels),
            "corrected": _mean_probabilities(evaluation, "balanced_tuned", labels),
        },
    }
    if evaluation.without_suspects:
        facts["without_suspects"] = sign_of(run.recipe.goal) * evaluation.without_suspects.score
    if isinstance(run.usual_models, UsualScores):
        facts |= _usual_model_facts(run.usual_models, run.recipe.goal)
    return facts


def _usual_model_facts(scores: UsualScores, goal: Goal) -> Facts:
    sign = sign_of(goal)
    return {
        "usual_models": {
            name: {"original": sign * difference.original, "balanced": sign * difference.balanced}
            for name, difference in scores.by_model.items()
        },
        "usual_difference": {
            "metric": goal.metric,
            **vars(as_shown(scores.mean.gain, goal)),
            "guessing": sign * scores.baseline.score.value,
            "effect": scores.effect,
            "notes": scores.notes,
        },
    }


def metric_facts(scores: Scores, labels: tuple[str, ...]) -> Facts:
    facts: Facts = {metric: scores.overall[metric].value for metric in METRICS}
    facts["confusion"] = whole_counts(scores.confusion).tolist()
    facts["per_class"] = {
        labels[label]: {metric: estimate.value for metric, estimate in estimates.items()}
        for label, estimates in scores.by_class.items()
    }
    return facts


def _intervals(evaluation: Evaluation, result: str) -> Facts:
    estimates = evaluation.scores[result].overall
    return {metric: [estimate.low, estimate.high] for metric, estimate in estimates.items()}


def _mean_probabilities(evaluation: Evaluation, result: str, labels: tuple[str, ...]) -> Facts:
    means = np.average(
        evaluation.predictions[result].probabilities, axis=0, weights=evaluation.scorer.weights
    )
    return dict(zip(labels, means.tolist(), strict=True))


def entry_facts(entry: Entry, goal: Goal) -> Facts:
    candidate = entry.candidate
    score = as_shown(entry.score, goal) if entry.score else None
    return {
        "strategy": candidate.strategy,
        "ratio": ratio_text(candidate.ratio) if candidate.ratio else None,
        "model": candidate.model,
        "score": score.value if score else None,
        "low": score.low if score else None,
        "high": score.high if score else None,
        "tuned": candidate.tuned,
        "folds": entry.folds,
        "tied": entry.tied,
    }
