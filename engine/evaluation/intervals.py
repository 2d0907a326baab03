"""Scores with 95% intervals. Groups are resampled, not rows, and always the same way, so results pair up."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats, Ints, Mask
from ..models import metrics
from ..models.metrics import Averaging, Ranking
from ..recipe import Goal
from .undrawn import undrawn_at_top, undrawn_errors

Z_95 = 1.959964
_PERCENTILES = (0.025, 0.975)
RESAMPLES = 600
"""Fifteen of them then lie beyond each end of an interval."""
_MOST_BUNDLES = 2_000
"""Random bundles of groups are as independent as the groups, and far fewer to resample."""
_MOST_RANKS = 1_000
"""Finer ranks change the areas under the curves by less than their intervals show."""
_AUC_GRID = np.linspace(0.0005, 0.9995, 1000)
_WORST_SQUARED_ERROR = 2
"""Of one row: certain of a wrong class, and so certain that it is not in its own."""

Interval = tuple[float, float]


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @staticmethod
    def of(value: Floats | float, resampled: Floats, at_least: Interval | None = None) -> "Estimate":
        """The percentile interval, widened to hold the value itself and `at_least`."""
        ends = [float(value), *_percentile_interval(resampled), *(at_least or ())]
        return Estimate(float(value), min(ends), max(ends))

    def negated(self) -> "Estimate":
        # Subtracting from zero never gives -0.0, which would be printed with its sign.
        return Estimate(0.0 - self.value, 0.0 - self.high, 0.0 - self.low)


@dataclass(frozen=True, eq=False)
class Scores:
    overall: dict[str, Estimate]
    by_class: dict[int, dict[str, Estimate]]
    confusion: Floats
    """For one pass over the rows, however often cross-validation was repeated."""


@dataclass(frozen=True, eq=False)
class BootstrapScore:
    value: float
    resampled: Floats

    @property
    def error(self) -> float:
        """The standard error."""
        return float(np.std(self.resampled))

    def estimate(self) -> Estimate:
        return Estimate.of(self.value, self.resampled)

    def __sub__(self, other: "BootstrapScore") -> "BootstrapScore":
        """The paired difference. Both must come from one `Scorer`."""
        return BootstrapScore(self.value - other.value, self.resampled - other.resampled)


@dataclass(frozen=True, eq=False)
class Baseline:
    """What can be done with no model, and its score on the goal."""

    kind: Literal["flag_all", "flag_none", "guess"]
    score: BootstrapScore


def _percentile_interval(resampled: Floats) -> Interval:
    low, high = np.quantile(resampled, _PERCENTILES)
    return float(low), float(high)


def mean_score(scores: list[BootstrapScore]) -> BootstrapScore:
    value = float(np.mean([score.value for score in scores]))
    return BootstrapScore(value, np.mean([score.resampled for score in scores], axis=0))


def wilson(share: float, rows: float) -> Interval:
    if rows <= 0:
        return 0.0, 1.0
    shrinkage = 1 + Z_95**2 / rows
    centre = (share + Z_95**2 / (2 * rows)) / shrinkage
    half_width = Z_95 * np.sqrt(share * (1 - share) / rows + Z_95**2 / (4 * rows**2)) / shrinkage
    return max(0.0, float(centre - half_width)), min(1.0, float(centre + half_width))


def _auc_interval(auc: float, positives: float, negatives: float) -> Interval:
    """Every true AUC that could have given this one (Hanley and McNeil's variance). It holds up near 1."""
    true = _AUC_GRID
    from_positives = (positives - 1) * (1 - true) / (2 - true)
    from_negatives = (negatives - 1) * true / (1 + true)
    variance = true * (1 - true) * (1 + from_positives + from_negatives) / max(positives * negatives, 1)
    plausible = np.r_[auc, true[(auc - true) ** 2 <= Z_95**2 * variance]]
    return float(plausible.min()), float(plausible.max())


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
        self._group_of_row = np.unique(groups, return_inverse=True)[1]
        random = np.random.default_rng(0)
        bundle_of_group = random.permutation(self._group_of_row.max() + 1) % _MOST_BUNDLES
        self._bundle_of_row = bundle_of_group[self._group_of_row]
        n_bundles = self._bundle_of_row.max() + 1
        times_drawn = random.multinomial(n_bundles, np.full(n_bundles, 1 / n_bundles), RESAMPLES)
        self._times_drawn = times_drawn.T.astype(float, order="C")

    def score(self, probabilities: Floats, predicted: Ints) -> Scores:
        averaging, labels = self.averaging, self.labels
        counts = averaging.confusion(labels, predicted)
        resampled = self._resampled_confusions(predicted)
        padded = self._with_unseen_errors(resampled, counts)

        values, draws, padded_draws = (
            metrics.count_metrics(matrices, averaging) for matrices in (counts, resampled, padded)
        )
        overall = {
            name: Estimate.of(values[name], draws[name], _percentile_interval(padded_draws[name]))
            for name in values
        }
        if self.weights is None:
            overall["accuracy"] = self.proportion(np.ones(len(labels), dtype=bool), labels == predicted)
        overall["brier"] = self._brier(probabilities)

        class_values, class_draws, padded_class_draws = map(
            metrics.class_metrics, (counts, resampled, padded)
        )

        def of_class(name: str, label: int) -> Estimate:
            at_least = _percentile_interval(padded_class_draws[name][:, label])
            return Estimate.of(class_values[name][label], class_draws[name][:, label], at_least)

        # A class that is too small for the averages still gets its own figures.
        unscored = [label for label in averaging.unscored if label in labels]
        areas = {label: self._areas(probabilities, label) for label in [*self._classes_present(), *unscored]}
        by_class = {}
        for label, area in areas.items():
            is_actual, is_flagged = labels == label, predicted == label
            positives, negatives = self._effective_rows(is_actual), self._effective_rows(~is_actual)
            roc, pr = area["roc_auc"], area["pr_auc"]
            by_class[label] = {
                "recall": self.proportion(is_actual, is_flagged),
                "precision": self.proportion(is_flagged, is_actual),
                "f1": of_class("f1", label),
                "specificity": self.proportion(~is_actual, ~is_flagged),
                "roc_auc": Estimate.of(
                    roc.value, roc.resampled, _auc_interval(roc.value, positives, negatives)
                ),
                "pr_auc": Estimate.of(pr.value, pr.resampled, wilson(pr.value, positives)),
            }
            if self.weights is not None:
                # These mix classes, whose rows count unequally, so Wilson's interval does not hold.
                by_class[label] |= {name: of_class(name, label) for name in ("precision", "specificity")}
        if averaging.binary and averaging.positive not in by_class:
            # A month may have no case at all.
            overall["specificity"] = self.proportion(labels != averaging.positive, labels == predicted)
            overall |= dict.fromkeys(("roc_auc", "pr_auc"), Estimate(0.0, 0.0, 1.0))
        elif averaging.binary:
            overall |= by_class[averaging.positive]
        else:
            for name in ("roc_auc", "pr_auc"):
                overall[name] = mean_score(
                    [areas[label][name] for label in self._classes_present()]
                ).estimate()
        return Scores({name: overall[name] for name in metrics.METRICS}, by_class, counts / self.repeats)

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

    def baselines(self, goal: Goal) -> list[Baseline]:
        """Best first. Flagging no row, and flagging every row or with several classes the best blind guess."""
        n_classes = self.averaging.n_classes
        class_sizes = np.bincount(self.labels, self.weights, n_classes)
        resampled_sizes = self._resampled_bincount(self.labels, n_classes)

        def expected_score(shares_guessed: Floats) -> BootstrapScore:
            if goal.judges_ranking:
                return self.goal(goal, np.tile(shares_guessed, (len(self.labels), 1)), self.labels)
            sums = resampled_sums = None
            if self.amounts is not None:
                sums = self.averaging.scaled(
                    np.outer(np.bincount(self.labels, self.amounts, n_classes), shares_guessed)
                )
                by_class = self._resampled_bincount(self.labels, n_classes, self.amounts)
                resampled_sums = by_class[:, :, None] * shares_guessed
            return BootstrapScore(
                float(
                    metrics.goal_score(
                        np.outer(class_sizes, shares_guessed), goal, self.averaging, amounts=sums
                    )
                ),
                metrics.goal_score(
                    resampled_sizes[:, :, None] * shares_guessed, goal, self.averaging, amounts=resampled_sums
                ),
            )

        always = np.eye(n_classes)
        if self.averaging.binary:
            flagging = Baseline("flag_all", expected_score(always[self.averaging.positive]))
        else:
            guesses = [class_sizes / class_sizes.sum()]
            if goal.metric != "pr_auc":  # Every blind guess ranks alike.
                guesses += list(always[1:])
            flagging = Baseline("guess", max(map(expected_score, guesses), key=lambda score: score.value))
        flag_none = Baseline("flag_none", expected_score(always[self.averaging.unflagged]))
        return sorted([flagging, flag_none], key=lambda baseline: -baseline.score.value)

    def pr_auc(self, probabilities: Floats) -> BootstrapScore:
        return mean_score([self._areas(probabilities, label)["pr_auc"] for label in self._classes_present()])

    def _classes_present(self) -> list[int]:
        return [label for label in self.averaging.scored_classes if label in self.labels]

    def _resampled_bincount(self, bins: Ints, n_bins: int, weights: Floats | None = None) -> Floats:
        """np.bincount in every resample at once, as (resamples, bins)."""
        weights = np.ones(len(bins)) if weights is None else weights
        if self.weights is not None:
            weights = weights * self.weights
        by_bundle = csr_array((weights, (bins, self._bundle_of_row)), (n_bins, len(self._times_drawn)))
        return (by_bundle @ self._times_drawn).T

    def _resampled_confusions(self, predicted: Ints, weights: Floats | None = None) -> Floats:
        n_classes = self.averaging.n_classes
        cells = self.labels.astype(np.int64) * n_classes + predicted
        return self._resampled_bincount(cells, n_classes**2, weights).reshape(-1, n_classes, n_classes)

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
        counts = self._resampled_bincount(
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
        resampled = self._resampled_bincount(one_bin, 1, errors) / self._resampled_bincount(one_bin, 1)
        mean = float(np.average(errors, weights=self.weights))
        real_rows = len(errors) if self.weights is None else self.weights.sum()
        blunder = _WORST_SQUARED_ERROR * self.repeats * self.averaging.class_weights.max()
        return Estimate.of(mean, resampled, (mean, mean + blunder / real_rows))

    def proportion(self, among: Mask, hits: Mask) -> Estimate:
        share = float(hits[among].mean()) if among.any() else 0.0
        return Estimate(share, *wilson(share, self._effective_rows(among, hits)))

    def share_of(self, label: int, among: Mask) -> Estimate:
        """How common the class is in the real rows that these stand for."""
        is_member = self.labels == label
        in_sample = self.proportion(among, is_member)
        if self.weights is None or is_member.all():
            return in_sample
        others = among & ~is_member if (among & ~is_member).any() else ~is_member
        # Thinning multiplied the class's odds by this, and did the same to each end of their interval.
        factor = float(self.weights[others].mean() / self.averaging.class_weights[label])
        ends = (in_sample.value, in_sample.low, in_sample.high)
        return Estimate(*(share / (share + (1 - share) * factor) for share in ends))

    def _effective_rows(self, among: Mask, hits: Mask | None = None) -> float:
        """How many independent rows these are worth. With no hits to go by, a group is worth one."""
        sizes = np.bincount(self._group_of_row[among]).astype(float)
        total = sizes.sum()
        if not total:
            return 0.0
        if hits is None or hits[among].all() or not hits[among].any():
            return float(total**2 / (sizes**2).sum())
        share = hits[among].mean()
        hits_by_group = np.bincount(self._group_of_row[among], hits[among])
        clustered_variance = ((hits_by_group - share * sizes) ** 2).sum() / total**2
        separate_rows = total / self.repeats
        if not clustered_variance:
            return float(separate_rows)
        return float(min(separate_rows, share * (1 - share) / clustered_variance))
