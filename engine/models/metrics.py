"""Every metric, from counts. All work on stacks of counts, so resampling and tuning need no loops."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask, Numbers, safe_divide
from ..recipe import Goal

METRICS = {
    "recall": ("Recall", "Of the real cases, the share that was caught."),
    "precision": ("Precision", "Of the rows that were flagged, the share that were real cases."),
    "f1": ("F1", "Recall and precision in one number. It is high only when both are."),
    "specificity": ("Specificity", "Of the other rows, the share that was rightly left alone."),
    "accuracy": ("Accuracy", "The share of all rows that were right. It flatters when a class is rare."),
    "balanced_accuracy": ("Balanced accuracy", "The average recall of all classes, each counting the same."),
    "kappa": ("Cohen's kappa", "Agreement with the truth beyond chance: 0 is guessing, 1 is perfect."),
    "mcc": ("Matthews correlation", "Correlation with the truth: 0 is guessing, 1 is perfect."),
    "g_mean": ("G-mean", "The geometric mean of all classes' recalls. It is 0 if any class is never caught."),
    "roc_auc": ("ROC AUC", "The chance that a real case outranks another row: 0.5 is guessing."),
    "pr_auc": ("PR AUC", "Average precision over all thresholds. Guessing gives the rare class's share."),
    "brier": ("Brier score", "The squared error of the probabilities. Lower is better."),
}
CLASS_METRICS = ("recall", "precision", "f1", "specificity", "roc_auc", "pr_auc")


@dataclass(frozen=True)
class Averaging:
    """Which class the metrics are about: the one of interest with two classes, their average with more."""

    classes: int
    positive: int

    @property
    def binary(self) -> bool:
        return self.classes == 2

    @property
    def judged(self) -> list[int]:
        return [self.positive] if self.binary else list(range(self.classes))


def confusion(labels: Ints, predicted: Ints, classes: int) -> Ints:
    """Rows are the true classes, and columns the predicted ones."""
    return np.bincount(labels.astype(np.int64) * classes + predicted, minlength=classes**2).reshape(
        classes, classes
    )


def class_metrics(counts: Numbers) -> dict[str, Floats]:
    right, actual, flagged = np.einsum("...ii->...i", counts), counts.sum(axis=-1), counts.sum(axis=-2)
    others = actual.sum(axis=-1, keepdims=True) - actual
    return {
        "recall": safe_divide(right, actual),
        "precision": safe_divide(right, flagged),
        "f1": safe_divide(2 * right, actual + flagged),
        "specificity": safe_divide(others - flagged + right, others),
    }


def count_metrics(counts: Numbers, averaging: Averaging) -> dict[str, Floats]:
    counts = counts.astype(float)
    actual, flagged = counts.sum(axis=-1), counts.sum(axis=-2)
    total, right, chance = actual.sum(axis=-1), np.einsum("...ii", counts), (actual * flagged).sum(axis=-1)
    by_class, seen = class_metrics(counts), actual + flagged > 0
    found = {
        name: values[..., averaging.positive]
        if averaging.binary
        else safe_divide((values * seen).sum(axis=-1), seen.sum(axis=-1))
        for name, values in by_class.items()
    }
    spreads = (total**2 - (actual**2).sum(axis=-1)) * (total**2 - (flagged**2).sum(axis=-1))
    return found | {
        "accuracy": safe_divide(right, total),
        "balanced_accuracy": safe_divide(by_class["recall"].sum(axis=-1), (actual > 0).sum(axis=-1)),
        "kappa": safe_divide(right * total - chance, total**2 - chance),
        "mcc": safe_divide(right * total - chance, np.sqrt(np.maximum(spreads, 0))),
        "g_mean": np.where(seen, by_class["recall"], 1).prod(axis=-1)
        ** (1 / np.maximum(seen.sum(axis=-1), 1)),
    }


def tallies(counts: Numbers, averaging: Averaging) -> tuple[Floats, Floats, Floats]:
    """Cases caught, cases missed and false alarms. With several classes, all but the largest are cases."""
    common = 1 - averaging.positive if averaging.binary else 0
    right = np.einsum("...ii", counts) - counts[..., common, common]
    commons = counts[..., common, :].sum(axis=-1)
    return right, counts.sum(axis=(-1, -2)) - commons - right, commons - counts[..., common, common]


def goal_score(counts: Numbers, goal: Goal, averaging: Averaging, strict: bool = False) -> Floats:
    """Higher is better, so costs are negative. Ranking has no threshold; F1 stands in for it.

    A required precision or recall that is missed scales the score down, or if `strict`, rules it out.
    """
    if goal.metric == "cost":
        _, missed, alarms = tallies(counts, averaging)
        return -safe_divide(goal.miss_cost * missed + goal.alarm_cost * alarms, counts.sum(axis=(-1, -2)))
    found = count_metrics(counts, averaging)
    if goal.metric not in ("recall", "precision"):
        return found["f1" if goal.metric == "pr_auc" else goal.metric]
    met = np.minimum(found["precision" if goal.metric == "recall" else "recall"] / goal.required, 1)
    return np.where(met < 1 - 1e-12, met - 1, found[goal.metric]) if strict else found[goal.metric] * met**2


def goal_title(goal: Goal) -> str:
    return {
        "pr_auc": "ranking quality (PR AUC)",
        "balanced_accuracy": "balanced accuracy",
        "recall": f"recall at {goal.required:.0%} precision",
        "precision": f"precision at {goal.required:.0%} recall",
        "cost": "cost per row",
    }.get(goal.metric) or METRICS[goal.metric][0]


@dataclass(frozen=True, eq=False)
class Ranking:
    """Rows in falling order of score, with equal scores on one rung."""

    scores: Floats
    rung_of: Ints
    cases: Floats
    others: Floats

    @staticmethod
    def of(scores: Floats, is_case: Mask) -> "Ranking":
        negated, rung_of = np.unique(-scores, return_inverse=True)
        cases = np.bincount(rung_of[is_case], minlength=len(negated)).astype(float)
        return Ranking(-negated, rung_of, cases, np.bincount(rung_of) - cases)


def rank_metrics(cases: Floats, others: Floats) -> dict[str, Floats]:
    """From the cases and the other rows on each rung, best rung first."""
    caught, alarms = np.cumsum(cases, axis=-1), np.cumsum(others, axis=-1)
    pairs = caught[..., -1] * alarms[..., -1]
    return {
        "roc_auc": np.where(pairs > 0, safe_divide((others * (caught - cases / 2)).sum(axis=-1), pairs), 0.5),
        "pr_auc": safe_divide((cases * safe_divide(caught, caught + alarms)).sum(axis=-1), caught[..., -1]),
    }


def ranking_score(probabilities: Floats, labels: Ints, averaging: Averaging, metric: str = "pr_auc") -> float:
    rankings = [
        Ranking.of(probabilities[:, label], labels == label) for label in averaging.judged if label in labels
    ]
    areas = [float(rank_metrics(ranking.cases, ranking.others)[metric]) for ranking in rankings]
    return sum(areas) / max(len(areas), 1)


def squared_errors(probabilities: Floats, labels: Ints, averaging: Averaging) -> Floats:
    return np.sum([(probabilities[:, label] - (labels == label)) ** 2 for label in averaging.judged], axis=0)
