"""Every metric with its interval, the goal's score, and the baselines, for one set of rows."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from ..arrays import Floats, Ints, Mask
from ..caching import cached_property
from ..models import metrics
from ..models.metrics import Averaging, Ranking
from ..models.training_set import TrainingSet
from ..recipe import Goal
from .intervals import (
    RESAMPLES,
    Bootstrap,
    BootstrapScore,
    Estimate,
    auc_interval,
    mean_score,
    percentile_interval,
    wilson,
)
from .undrawn import undrawn_at_top, undrawn_errors

_MOST_RANKS = 1_000
"""Finer ranks change the areas under the curves by less than their intervals show."""
_WORST_SQUARED_ERROR = 2
"""Of one row: certain of a wrong class, and so certain that it is not in its own."""


@dataclass(frozen=True, eq=False)
class Scores:
    overall: dict[str, Estimate]
    by_class: dict[int, dict[str, Estimate]]
    confusion: Floats
    """For one pass over the rows, however often cross-validation was repeated."""


@dataclass(frozen=True, eq=False)
class Baseline:
    """What can be done with no model, and its score on the goal."""

    kind: Literal["flag_all", "flag_none", "guess"]
    score: BootstrapScore


class Scorer:
    """Scores predictions for one set of rows. `repeats` is how often each row stands in it.

    If the rows are a sample, scores and counts are for the real rows that they stand for, as `averaging` says.
    The intervals still come from resampling the rows themselves.
    """

    def __init__(
        self,
        labels: Ints,
        groups: Ints,
        averaging: Averaging,
        repeats: int = 1,
        amounts: Floats | None = None,
    ) -> None:
        self.amounts = amounts
        self.labels = labels
        self.groups = groups
        self.averaging = averaging
        self.repeats = repeats
        self.weights = averaging.weights(labels)
        self._bootstrap = Bootstrap(groups, self.weights, repeats)

    @staticmethod
    def of(rows: TrainingSet, repeats: int = 1) -> "Scorer":
        return Scorer(rows.labels, rows.groups, rows.averaging, repeats, rows.amounts)

    def score(self, probabilities: Floats, predicted: Ints) -> Scores:
        averaging, labels = self.averaging, self.labels
        counts = averaging.confusion(labels, predicted)
        resampled = self._resampled_confusions(predicted)
        confusions = counts, resampled, self._with_unseen_errors(resampled, counts)

        values, draws, padded = (metrics.count_metrics(each, averaging) for each in confusions)
        overall = {
            name: Estimate.of(values[name], draws[name], percentile_interval(padded[name])) for name in values
        }
        if self.weights is None:
            overall["accuracy"] = self._proportion(np.ones(len(labels), dtype=bool), labels == predicted)
        overall["brier"] = self._brier(probabilities)

        # A class that is too small for the averages still gets its own figures.
        unscored = [label for label in averaging.unscored if label in labels]
        areas = {label: self._areas(probabilities, label) for label in [*self._classes_present(), *unscored]}
        class_values, class_draws, class_padded = map(metrics.class_metrics, confusions)
        by_class = {}
        for label in areas:
            by_resampling = {
                name: Estimate.of(
                    class_values[name][label],
                    class_draws[name][:, label],
                    percentile_interval(class_padded[name][:, label]),
                )
                for name in class_values
            }
            by_class[label] = (
                by_resampling
                | self._proportions(predicted, label)
                | self._area_estimates(areas[label], label)
            )

        if not averaging.binary:
            for name in ("roc_auc", "pr_auc"):
                of_classes = [areas[label][name] for label in self._classes_present()]
                overall[name] = mean_score(of_classes).estimate()
        elif averaging.positive in by_class:
            overall |= by_class[averaging.positive]
        else:
            # A month may have no case at all.
            overall["specificity"] = self._proportion(labels != averaging.positive, labels == predicted)
            overall |= dict.fromkeys(("roc_auc", "pr_auc"), Estimate(0.0, 0.0, 1.0))
        return Scores({name: overall[name] for name in metrics.METRICS}, by_class, counts / self.repeats)

    def _proportions(self, predicted: Ints, label: int) -> dict[str, Estimate]:
        """Those of a class's metrics for which Wilson's interval holds: their rows must all count alike."""
        is_actual, is_flagged = self.labels == label, predicted == label
        estimates = {"recall": self._proportion(is_actual, is_flagged)}
        if self.weights is None:
            estimates["precision"] = self._proportion(is_flagged, is_actual)
            estimates["specificity"] = self._proportion(~is_actual, ~is_flagged)
        return estimates

    def _area_estimates(self, areas: dict[str, BootstrapScore], label: int) -> dict[str, Estimate]:
        """Widened by formula, since resampling a few cases is too sure of them."""
        is_actual = self.labels == label
        positives, negatives = map(self._bootstrap.effective_rows, (is_actual, ~is_actual))
        roc, pr = areas["roc_auc"], areas["pr_auc"]
        return {
            "roc_auc": Estimate.of(roc.value, roc.resampled, auc_interval(roc.value, positives, negatives)),
            "pr_auc": Estimate.of(pr.value, pr.resampled, wilson(pr.value, positives)),
        }

    def goal(self, goal: Goal, probabilities: Floats, predicted: Ints) -> BootstrapScore:
        if goal.metric == "pr_auc":
            return self.pr_auc(probabilities)
        if goal.metric == "capacity":
            return self._precision_at_top(probabilities, goal.checked_share)
        averaging = self.averaging
        counts = averaging.confusion(self.labels, predicted)
        sums = averaging.amount_confusion(self.labels, predicted, self.amounts)
        resampled_sums = None if sums is None else self._resampled_confusions(predicted, self.amounts)
        resampled = self._resampled_confusions(predicted)
        if self.weights is not None:
            resampled = resampled + self.repeats * undrawn_errors(
                predicted, counts, averaging.class_weights, RESAMPLES
            )
        return BootstrapScore(
            float(metrics.goal_score(counts, goal, averaging, amounts=sums)),
            metrics.goal_score(resampled, goal, averaging, amounts=resampled_sums),
        )

    def gaps_by_luck(self, goal: Goal, one: Ints, other: Ints) -> Floats:
        """The gaps on the goal when two models swap predictions in random groups (a randomisation test)."""
        averaging, n_classes = self.averaging, self.averaging.n_classes

        def swapped(amounts: Floats | None) -> Floats:
            """Confusion matrices, as (models, swaps, classes, classes)."""
            cells = [self._cells(one), self._cells(other)]
            whole = np.array([np.bincount(each, amounts, n_classes**2) for each in cells])
            whole = averaging.scaled(whole.reshape(2, 1, n_classes, n_classes))
            given = np.array(
                [self._bootstrap.bincount_in_halves(each, n_classes**2, amounts) for each in cells]
            )
            given = given.reshape(2, -1, n_classes, n_classes)
            # Rounding could leave an emptied cell just below zero.
            return np.maximum(whole - given + given[::-1], 0)

        sums = None if self.amounts is None else swapped(self.amounts)
        of_one, of_other = metrics.goal_score(swapped(None), goal, averaging, amounts=sums)
        return np.abs(of_one - of_other)

    def baselines(self, goal: Goal) -> list[Baseline]:
        """Best first. Flagging no row, and flagging every row or with several classes the best blind guess."""
        averaging = self.averaging
        always = np.eye(averaging.n_classes)
        if averaging.binary:
            flagging = Baseline("flag_all", self._guessing(goal, always[averaging.positive]))
        else:
            class_sizes = np.bincount(self.labels, self.weights, averaging.n_classes)
            guesses = [class_sizes / class_sizes.sum()]
            if goal.metric != "pr_auc":  # Every blind guess ranks alike.
                guesses += list(always[1:])
            scores = [self._guessing(goal, guess) for guess in guesses]
            flagging = Baseline("guess", max(scores, key=lambda score: score.value))
        flag_none = Baseline("flag_none", self._guessing(goal, always[averaging.unflagged]))
        return sorted([flagging, flag_none], key=lambda baseline: -baseline.score.value)

    def _guessing(self, goal: Goal, shares: Floats) -> BootstrapScore:
        """The score to expect from naming each class at random, for its share of the rows."""
        labels, averaging, n_classes = self.labels, self.averaging, self.averaging.n_classes
        if goal.judges_ranking:
            return self.goal(goal, np.tile(shares, (len(labels), 1)), labels)
        counts = np.outer(np.bincount(labels, self.weights, n_classes), shares)
        resampled = self._resampled_class_sizes[:, :, None] * shares
        sums = resampled_sums = None
        if self.amounts is not None:
            sums = averaging.scaled(np.outer(np.bincount(labels, self.amounts, n_classes), shares))
            resampled_sums = self._bootstrap.bincount(labels, n_classes, self.amounts)[:, :, None] * shares
        return BootstrapScore(
            float(metrics.goal_score(counts, goal, averaging, amounts=sums)),
            metrics.goal_score(resampled, goal, averaging, amounts=resampled_sums),
        )

    @cached_property
    def _resampled_class_sizes(self) -> Floats:
        return self._bootstrap.bincount(self.labels, self.averaging.n_classes)

    def pr_auc(self, probabilities: Floats) -> BootstrapScore:
        return mean_score([self._areas(probabilities, label)["pr_auc"] for label in self._classes_present()])

    def _classes_present(self) -> list[int]:
        return [label for label in self.averaging.scored_classes if label in self.labels]

    def _resampled_confusions(self, predicted: Ints, amounts: Floats | None = None) -> Floats:
        n_classes = self.averaging.n_classes
        counts = self._bootstrap.bincount(self._cells(predicted), n_classes**2, amounts)
        return counts.reshape(-1, n_classes, n_classes)

    def _cells(self, predicted: Ints) -> Ints:
        """Each row's place in a flattened confusion matrix."""
        return self.labels.astype(np.int64) * self.averaging.n_classes + predicted

    def _with_unseen_errors(self, resampled: Floats, counts: Floats) -> Floats:
        """A kind of error that happens not to occur is still possible, so each class gains about one row."""
        is_present = counts.sum(axis=1) > 0
        prior = np.random.default_rng(0).gamma(1 / self.averaging.n_classes, size=resampled.shape)
        return resampled + self.repeats * self.averaging.scaled(np.outer(is_present, is_present) * prior)

    def _ranks(self, probabilities: Floats, label: int) -> tuple[Ranking, Floats, Floats]:
        """One class against the rest, with the positives and the negatives at each rank of each resample."""
        is_positive = self.labels == label
        ranking = Ranking.of(probabilities[:, label], is_positive, self.weights)
        # Neighbouring ranks that hold no positive can be merged without changing either area.
        has_positive = ranking.positives > 0
        merged_rank = np.cumsum(has_positive | np.r_[False, has_positive[:-1]])
        n_ranks = merged_rank[-1] + 1
        merged_rank = merged_rank * min(_MOST_RANKS, n_ranks) // n_ranks
        # Even bins count each rank's negatives, and odd ones its positives.
        counts = self._bootstrap.bincount(
            2 * merged_rank[ranking.rank_of_row] + is_positive, 2 * merged_rank[-1] + 2
        )
        positives, negatives = counts[:, 1::2], counts[:, ::2]
        if self.weights is not None and is_positive.any() and not is_positive.all():
            negatives = negatives + self.repeats * undrawn_at_top(
                positives, negatives, self.weights[~is_positive].max()
            )
        return ranking, positives, negatives

    def _precision_at_top(self, probabilities: Floats, share: float) -> BootstrapScore:
        ranking, positives, negatives = self._ranks(probabilities, self.averaging.positive)
        value = metrics.precision_at_top(ranking.positives, ranking.negatives, share)
        return BootstrapScore(float(value), metrics.precision_at_top(positives, negatives, share))

    def _areas(self, probabilities: Floats, label: int) -> dict[str, BootstrapScore]:
        """ROC AUC and PR AUC for one class against the rest."""
        ranking, positives, negatives = self._ranks(probabilities, label)
        values = metrics.rank_metrics(ranking.positives, ranking.negatives)
        resampled = metrics.rank_metrics(positives, negatives)
        return {name: BootstrapScore(float(values[name]), resampled[name]) for name in values}

    def _brier(self, probabilities: Floats) -> Estimate:
        errors = metrics.squared_errors(probabilities, self.labels, self.averaging)
        one_bin = np.zeros(len(errors), dtype=np.int64)
        resampled = self._bootstrap.bincount(one_bin, 1, errors) / self._bootstrap.bincount(one_bin, 1)
        mean = float(np.average(errors, weights=self.weights))
        real_rows = len(errors) if self.weights is None else self.weights.sum()
        blunder = _WORST_SQUARED_ERROR * self.repeats * self.averaging.class_weights.max()
        return Estimate.of(mean, resampled, (mean, mean + blunder / real_rows))

    def _proportion(self, among: Mask, hits: Mask) -> Estimate:
        share = float(hits[among].mean()) if among.any() else 0.0
        return Estimate(share, *wilson(share, self._bootstrap.effective_rows(among, hits)))

    def share_of(self, label: int, among: Mask) -> Estimate:
        """How common the class is in the real rows that these stand for."""
        is_member = self.labels == label
        in_sample = self._proportion(among, is_member)
        if self.weights is None or is_member.all():
            return in_sample
        others = among & ~is_member if (among & ~is_member).any() else ~is_member
        # Thinning multiplied the class's odds by this, and did the same to each end of their interval.
        factor = float(self.weights[others].mean() / self.averaging.class_weights[label])
        ends = (in_sample.value, in_sample.low, in_sample.high)
        return Estimate(*(share / (share + (1 - share) * factor) for share in ends))
