"""Every metric, from counts. All work on stacks of counts, so resampling and tuning need no loops."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask, Numbers, safe_divide
from ..recipe import Goal
from ..table.classes import Classes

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
_Z_FOR_SIGNAL = 3.0
"""In standard errors of a guessing model's ROC AUC. The blend's weights were fitted to these same rows, so
the usual 2 would be too easily reached.
"""
_ROUNDING = 1e-12
"""A precision of 3 in 5 must meet a required 0.6, however the division rounds."""


@dataclass(frozen=True)
class Averaging:
    """scikit-learn's `average`: "binary" for the class of interest with two classes, "macro" with more."""

    n_classes: int
    positive: int
    unscored: tuple[int, ...] = ()
    """Classes that are too small to enter an average."""
    stands_for: tuple[float, ...] = ()
    """If the rows are a sample: how many real rows one row of each class stands for."""

    @staticmethod
    def of(classes: Classes, thinned_by: Floats | None = None) -> "Averaging":
        """For rows of the table; or for a sample of them, in which each stands for `thinned_by` of its class."""
        stands_for = classes.stands_for if thinned_by is None else classes.stands_for * thinned_by
        is_sample = bool((stands_for > 1).any())
        return Averaging(
            len(classes.labels),
            classes.positive,
            classes.tiny,
            tuple(stands_for.tolist()) if is_sample else (),
        )

    @property
    def class_weights(self) -> Floats:
        return np.array(self.stands_for or np.ones(self.n_classes))

    def weights(self, labels: Ints) -> Floats | None:
        """scikit-learn's `sample_weight` for rows of these classes."""
        return self.class_weights[labels] if self.stands_for else None

    def scaled(self, counts: Numbers) -> Floats:
        """Confusion matrices of these rows, as those of the real rows that they stand for."""
        return counts * self.class_weights[:, None]

    def confusion(self, labels: Ints, predicted: Ints) -> Floats:
        return self.scaled(confusion(labels, predicted, self.n_classes))

    def amount_confusion(self, labels: Ints, predicted: Ints, amounts: Floats | None) -> Floats | None:
        """A confusion matrix that sums the rows' amounts, if they have any."""
        if amounts is None:
            return None
        cells = labels.astype(np.int64) * self.n_classes + predicted
        return self.scaled(np.bincount(cells, amounts, self.n_classes**2).reshape(self.n_classes, -1))

    @property
    def binary(self) -> bool:
        return self.n_classes == 2

    @property
    def unflagged(self) -> int:
        """The class of the rows that are left alone. With several classes, all but the largest are cases."""
        return 1 - self.positive if self.binary else 0

    @property
    def scored_classes(self) -> list[int]:
        return (
            [self.positive]
            if self.binary
            else [label for label in range(self.n_classes) if label not in self.unscored]
        )


def confusion(labels: Ints, predicted: Ints, n_classes: int) -> Ints:
    """Rows are the true classes, and columns the predicted ones."""
    cells = labels.astype(np.int64) * n_classes + predicted
    return np.bincount(cells, minlength=n_classes**2).reshape(n_classes, n_classes)


def class_metrics(counts: Numbers) -> dict[str, Floats]:
    """Each class against the rest. The last two axes of `counts` are a confusion matrix."""
    matrices: Floats = counts.astype(float, copy=False)
    true_positives = np.diagonal(matrices, axis1=-2, axis2=-1)
    actual = matrices.sum(axis=-1)
    predicted = matrices.sum(axis=-2)
    negatives = actual.sum(axis=-1, keepdims=True) - actual
    false_positives = predicted - true_positives
    return {
        "recall": safe_divide(true_positives, actual),
        "precision": safe_divide(true_positives, predicted),
        "f1": safe_divide(2 * true_positives, actual + predicted),
        "specificity": safe_divide(negatives - false_positives, negatives),
    }


def count_metrics(counts: Numbers, averaging: Averaging) -> dict[str, Floats]:
    """Every metric that a confusion matrix gives."""
    counts = counts.astype(float)
    actual = counts.sum(axis=-1)
    predicted = counts.sum(axis=-2)
    total = actual.sum(axis=-1)
    correct = np.trace(counts, axis1=-2, axis2=-1)
    # Only classes that occur are averaged, or two models that guess differently would not be comparable.
    is_present = (actual > 0) & ~np.isin(np.arange(averaging.n_classes), averaging.unscored)
    n_present = is_present.sum(axis=-1)

    by_class = class_metrics(counts)
    if averaging.binary:
        scores = {name: values[..., averaging.positive] for name, values in by_class.items()}
    else:
        scores = {
            name: safe_divide(np.where(is_present, values, 0).sum(axis=-1), n_present)
            for name, values in by_class.items()
        }

    by_chance = (actual * predicted).sum(axis=-1)
    covariance = correct * total - by_chance
    actual_variance = total**2 - (actual**2).sum(axis=-1)
    predicted_variance = total**2 - (predicted**2).sum(axis=-1)
    recall_product = np.where(is_present, by_class["recall"], 1).prod(axis=-1)
    return scores | {
        "accuracy": safe_divide(correct, total),
        "balanced_accuracy": safe_divide(np.where(is_present, by_class["recall"], 0).sum(axis=-1), n_present),
        "kappa": safe_divide(covariance, total**2 - by_chance),
        "mcc": safe_divide(covariance, np.sqrt(np.maximum(actual_variance * predicted_variance, 0))),
        "g_mean": recall_product ** (1 / np.maximum(n_present, 1)),
    }


def tallies(counts: Numbers, averaging: Averaging) -> tuple[Floats, Floats, Floats]:
    """Cases caught, cases missed and false alarms. A case that is given another rare class is missed."""
    common = averaging.unflagged
    common_rows = counts[..., common, :].sum(axis=-1)
    true_negatives = counts[..., common, common]
    cases = counts.sum(axis=(-1, -2)) - common_rows
    caught = np.trace(counts, axis1=-2, axis2=-1) - true_negatives
    return caught, cases - caught, common_rows - true_negatives


def flag_shares(counts: Numbers, averaging: Averaging) -> tuple[float, float]:
    """Recall and precision over all cases together, whatever their class."""
    caught, missed, _ = tallies(counts, averaging)
    flags = counts.sum() - counts[:, averaging.unflagged].sum()
    return float(safe_divide(caught, caught + missed)), float(safe_divide(caught, flags))


def whole_counts(counts: Numbers) -> Ints:
    """An averaged confusion matrix in whole rows. Each class keeps its total (largest remainder method)."""
    whole = np.floor(counts)
    missing = np.round(counts.sum(axis=1) - whole.sum(axis=1))
    rank_of_remainder = np.argsort(np.argsort(whole - counts, axis=1, kind="stable"), axis=1)
    return (whole + (rank_of_remainder < missing[:, None])).astype(np.int64)


def total_cost(counts: Numbers, goal: Goal, averaging: Averaging, amounts: Floats | None = None) -> Floats:
    """`amounts` is the `amount_confusion` that goes with `counts`."""
    caught, missed, false_alarms = tallies(counts, averaging)
    if amounts is not None:
        caught_amount, missed_amount, _ = tallies(amounts, averaging)
    elif goal.amount_column:
        raise ValueError("This goal's cost needs the rows' amounts.")
    else:
        caught_amount, missed_amount = goal.miss_cost * caught, goal.miss_cost * missed
    checked = counts.sum(axis=(-1, -2)) - counts[..., averaging.unflagged].sum(axis=-1)
    lost = missed_amount + (1 - goal.saved_share) * caught_amount
    return lost + goal.alarm_cost * false_alarms + goal.check_cost * checked


def goal_score(
    counts: Numbers, goal: Goal, averaging: Averaging, strict: bool = False, amounts: Floats | None = None
) -> Floats:
    """Higher is better, so costs are negative. PR AUC has no threshold; F1 stands in for it.

    A required precision or recall that is missed scales the score down, or if `strict`, rules it out.
    """
    if goal.metric == "cost":
        return -safe_divide(total_cost(counts, goal, averaging, amounts), counts.sum(axis=(-1, -2)))
    scores = count_metrics(counts, averaging)
    if goal.metric == "pr_auc":
        return scores["f1"]
    if goal.metric == "capacity":
        return scores["precision"]
    if goal.metric not in ("recall", "precision"):
        return scores[goal.metric]

    required_metric = "precision" if goal.metric == "recall" else "recall"
    share_met = np.minimum(scores[required_metric] / goal.required, 1)
    if strict:
        # Negative, so any threshold that meets the requirement wins; failing that, the nearest miss does.
        return np.where(share_met < 1 - _ROUNDING, share_met - 1, scores[goal.metric])
    return scores[goal.metric] * share_met**2


def goal_title(goal: Goal) -> str:
    required = f"{100 * goal.required:g}%"
    titles = {
        "f1": "F1",
        "kappa": "Cohen's kappa",
        "pr_auc": "ranking quality (PR AUC)",
        "balanced_accuracy": "balanced accuracy",
        "recall": f"recall at {required} precision",
        "precision": f"precision at {required} recall",
        "cost": "cost per row",
        "capacity": f"precision in the top {goal.capacity:,}",
    }
    return titles[goal.metric]


@dataclass(frozen=True, eq=False)
class Ranking:
    """Rows in falling order of score. Equal scores share a rank."""

    scores: Floats
    rank_of_row: Ints
    positives: Floats
    """How many at each rank."""
    negatives: Floats

    @staticmethod
    def of(scores: Floats, is_positive: Mask, weights: Floats | None = None) -> "Ranking":
        negated_scores, rank_of_row = np.unique(-scores, return_inverse=True)
        counts = np.bincount(2 * rank_of_row + is_positive, weights, 2 * len(negated_scores)).astype(float)
        return Ranking(-negated_scores, rank_of_row, positives=counts[1::2], negatives=counts[::2])


def rank_metrics(positives: Floats, negatives: Floats) -> dict[str, Floats]:
    """ROC AUC and average precision, from the rows at each rank, best rank first."""
    true_positives = np.cumsum(positives, axis=-1)
    false_positives = np.cumsum(negatives, axis=-1)
    pairs = true_positives[..., -1] * false_positives[..., -1]
    # A positive and a negative of the same rank count as half a pair in the right order.
    ordered_pairs = (negatives * (true_positives - positives / 2)).sum(axis=-1)
    precision = safe_divide(true_positives, true_positives + false_positives)
    return {
        "roc_auc": np.where(pairs > 0, safe_divide(ordered_pairs, pairs), 0.5),
        "pr_auc": safe_divide((positives * precision).sum(axis=-1), true_positives[..., -1]),
    }


def precision_at_top(positives: Floats, negatives: Floats, share: float) -> Floats:
    """In this share of the rows, best rank first. A rank that only partly fits is taken at random."""
    rows = positives + negatives
    wanted = share * rows.sum(axis=-1, keepdims=True)
    taken = np.clip(wanted - (np.cumsum(rows, axis=-1) - rows), 0, rows)
    return safe_divide((taken * safe_divide(positives, rows)).sum(axis=-1), wanted[..., 0])


def ranking_score(probabilities: Floats, labels: Ints, averaging: Averaging, metric: str = "pr_auc") -> float:
    areas = []
    for label in averaging.scored_classes:
        if label in labels:
            ranking = Ranking.of(probabilities[:, label], labels == label, averaging.weights(labels))
            areas.append(float(rank_metrics(ranking.positives, ranking.negatives)[metric]))
    return sum(areas) / max(len(areas), 1)


def beats_chance(out_of_fold_auc: float, cases: int, others: int) -> bool:
    """The Mann-Whitney test, for so many independent cases and other rows."""
    error_if_guessing = np.sqrt((cases + others + 1) / (12 * cases * others))
    return bool(out_of_fold_auc > 0.5 + _Z_FOR_SIGNAL * error_if_guessing)


def squared_errors(probabilities: Floats, labels: Ints, averaging: Averaging) -> Floats:
    """Each row's part of the Brier score."""
    errors = [(probabilities[:, label] - (labels == label)) ** 2 for label in averaging.scored_classes]
    return np.sum(errors, axis=0)
