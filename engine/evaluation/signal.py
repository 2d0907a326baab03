"""Whether the predictors tell nothing, something, or more than can be believed.

It is judged on out-of-fold predictions for the training rows, so a run, a search and a scoring all agree.
"""

from typing import Literal

import numpy as np

from ..arrays import Floats
from ..models import metrics
from ..models.folds import groups_by_class
from ..models.threshold import Curve, DecisionRule
from ..models.training_set import TrainingSet
from ..recipe import Goal
from .scorer import Baseline, Scorer
from .verdict import unbeaten_baseline

Signal = Literal["none", "some", "too-good"]

_NEAR_PERFECT_F1 = 0.97
_NEAR_PERFECT_WITH_SUSPECTS = 0.95
"""Less is enough for doubt when some columns are suspicious by themselves."""
_FEWEST_ROWS = 10
"""A smaller class can be missed or found whole by luck."""


def judge_signal(out_of_fold: Floats, training: TrainingSet, has_suspects: bool) -> Signal:
    """`out_of_fold` has the probabilities of each training row."""
    counts = training.counts
    n_groups = groups_by_class(training.labels, training.groups, len(counts))
    rare_labels = [label for label in np.argsort(-counts, kind="stable")[1:] if counts[label]]
    judged = [label for label in rare_labels if counts[label] >= _FEWEST_ROWS] or rare_labels[:1]

    weights = training.averaging.weights(training.labels)
    recognised, best_f1s = [], []
    for label in judged:
        one_against_rest = metrics.Averaging(n_classes=2, positive=label)
        auc = metrics.ranking_score(out_of_fold, training.labels, one_against_rest, "roc_auc")
        recognised.append(metrics.beats_chance(auc, n_groups[label], n_groups.sum() - n_groups[label]))
        curve = Curve.of(out_of_fold[:, label], training.labels == label, weights=weights)
        best_f1s.append(metrics.goal_score(curve.confusions(), Goal("f1"), Curve.AVERAGING).max())
    if not any(recognised):
        return "none"
    near_perfect = _NEAR_PERFECT_WITH_SUSPECTS if has_suspects else _NEAR_PERFECT_F1
    return "too-good" if np.mean(best_f1s) >= near_perfect else "some"


def unbeaten_out_of_fold(
    out_of_fold: Floats, rule: DecisionRule, training: TrainingSet, goal: Goal
) -> Baseline | None:
    """For a model that has no test rows. Its threshold was tuned on these rows, which can only flatter it."""
    scorer = Scorer.of(training)
    score = scorer.goal(goal, out_of_fold, rule.predict(out_of_fold, training.amounts))
    return unbeaten_baseline(score, scorer.baselines(goal), goal)
