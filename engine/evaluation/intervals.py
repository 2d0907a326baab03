"""Scores with 95% intervals. Groups are resampled, not rows, and always the same way, so results pair up."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from ..arrays import Floats, Ints, Mask
from ..models import metrics
from ..models.metrics import Averaging, Ranking
from ..recipe import Goal

_DRAWS = 600
_MOST_BUNDLES = 2_000
_MOST_RUNGS = 1_000
_Z = 1.959964


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float

    @staticmethod
    def of(value: Floats | float, draws: Floats, *wider: tuple[float, float]) -> "Estimate":
        ends = [
            float(value),
            *np.quantile(draws, [0.025, 0.975]).tolist(),
            *(end for pair in wider for end in pair),
        ]
        return Estimate(float(value), min(ends), max(ends))

    def negated(self) -> "Estimate":
        return Estimate(0.0 - self.value, 0.0 - self.high, 0.0 - self.low)


@dataclass(frozen=True, eq=False)
class Scores:
    overall: dict[str, Estimate]
    by_class: dict[int, dict[str, Estimate]]
    confusion: Floats
    """For one pass over the rows, however often cross-validation was repeated."""


def wilson(share: float, rows: float) -> tuple[float, float]:
    if rows <= 0:
        return 0.0, 1.0
    centre, reach = (
        share + _Z**2 / (2 * rows),
        _Z * np.sqrt(share * (1 - share) / rows + _Z**2 / (4 * rows**2)),
    )
    return max(0.0, float((centre - reach) / (1 + _Z**2 / rows))), min(
        1.0, float((centre + reach) / (1 + _Z**2 / rows))
    )


def _auc_interval(auc: float, cases: float, others: float) -> tuple[float, float]:
    """Every true AUC that could have given this one (Hanley and McNeil's variance). It holds up near 1."""
    true = np.linspace(0.0005, 0.9995, 1000)
    variance = (
        true * (1 - true) * (1 + (cases - 1) * (1 - true) / (2 - true) + (others - 1) * true / (1 + true))
    )
    plausible = np.r_[auc, true[(auc - true) ** 2 * max(cases * others, 1) <= _Z**2 * variance]]
    return float(plausible.min()), float(plausible.max())


class Scorer:
    """Scores predictions for one set of rows."""

    def __init__(self, labels: Ints, groups: Ints, averaging: Averaging, repeats: int = 1) -> None:
        self.labels, self.averaging, self.repeats = labels, averaging, repeats
        self.group_of = np.unique(groups, return_inverse=True)[1]
        random = np.random.default_rng(0)
        # Random bundles of groups are as independent as the groups, and far fewer.
        self.bundle_of = (random.permutation(self.group_of.max() + 1) % _MOST_BUNDLES)[self.group_of]
        bundles = self.bundle_of.max() + 1
        self.weights = random.multinomial(bundles, np.full(bundles, 1 / bundles), _DRAWS).T.astype(
            float, order="C"
        )

    def _redrawn(self, cells: Ints, size: int, amounts: Floats | None = None) -> Floats:
        """For each draw, the total in each cell."""
        amounts = np.ones(len(cells)) if amounts is None else amounts
        return (csr_array((amounts, (cells, self.bundle_of)), (size, len(self.weights))) @ self.weights).T

    def _confusions(self, predicted: Ints) -> Floats:
        classes = self.averaging.classes
        return self._redrawn(self.labels.astype(np.int64) * classes + predicted, classes**2).reshape(
            -1, classes, classes
        )

    def _ranks(self, scores: Floats, label: int) -> tuple[dict[str, Floats], dict[str, Floats]]:
        is_case = self.labels == label
        ranking = Ranking.of(scores, is_case)
        # Rungs that hold no case can be merged without changing either area.
        has_case = ranking.cases > 0
        merged = np.cumsum(has_case | np.r_[False, has_case[:-1]])
        merged = merged * min(_MOST_RUNGS, merged[-1] + 1) // (merged[-1] + 1)
        drawn = self._redrawn(2 * merged[ranking.rung_of] + is_case, 2 * merged[-1] + 2)
        return metrics.rank_metrics(ranking.cases, ranking.others), metrics.rank_metrics(
            drawn[:, 1::2], drawn[:, ::2]
        )

    def _effective_rows(self, among: Mask, hits: Mask | None = None) -> float:
        """How many independent rows these are worth. With no hits to go by, a group is worth one."""
        sizes = np.bincount(self.group_of[among]).astype(float)
        total = sizes.sum()
        if not total:
            return 0.0
        share = 0.0 if hits is None else hits[among].mean()
        if hits is None or share in (0, 1):
            return float(total**2 / (sizes**2).sum())
        variance = ((np.bincount(self.group_of[among], hits[among]) - share * sizes) ** 2).sum() / total**2
        return float(min(total / self.repeats, share * (1 - share) / max(variance, 1e-300)))

    def _proportion(self, among: Mask, hits: Mask) -> Estimate:
        share = float(hits[among].mean()) if among.any() else 0.0
        return Estimate(share, *wilson(share, self._effective_rows(among, hits)))

    def score(self, probabilities: Floats, predicted: Ints) -> Scores:
        averaging, labels = self.averaging, self.labels
        counts, drawn = metrics.confusion(labels, predicted, averaging.classes), self._confusions(predicted)
        # A kind of error that happens not to occur is still possible, so intervals also allow for half of one.
        seen = np.outer(counts.sum(axis=1) > 0, counts.sum(axis=1) > 0)
        padded = drawn + self.repeats * seen * np.random.default_rng(0).gamma(
            1 / averaging.classes, size=drawn.shape
        )
        drawn = np.r_[drawn, padded]

        def estimate(value: Floats, draws: Floats) -> Estimate:
            return Estimate.of(
                value, draws[:_DRAWS], tuple(np.quantile(draws[_DRAWS:], [0.025, 0.975]).tolist())
            )

        found, redrawn = metrics.count_metrics(counts, averaging), metrics.count_metrics(drawn, averaging)
        overall = {name: estimate(value, redrawn[name]) for name, value in found.items()}
        overall["accuracy"] = self._proportion(np.ones(len(labels), dtype=bool), labels == predicted)
        f1, f1_drawn = metrics.class_metrics(counts)["f1"], metrics.class_metrics(drawn)["f1"]

        by_class, rank_draws = {}, []
        for label in (label for label in averaging.judged if counts[label].any()):
            actual, flagged = labels == label, predicted == label
            areas, draws = self._ranks(probabilities[:, label], label)
            cases, roc, pr = self._effective_rows(actual), float(areas["roc_auc"]), float(areas["pr_auc"])
            by_class[label] = {
                "recall": self._proportion(actual, flagged),
                "precision": self._proportion(flagged, actual),
                "f1": estimate(f1[label], f1_drawn[:, label]),
                "specificity": self._proportion(~actual, ~flagged),
                "roc_auc": Estimate.of(
                    roc, draws["roc_auc"], _auc_interval(roc, cases, self._effective_rows(~actual))
                ),
                "pr_auc": Estimate.of(pr, draws["pr_auc"], wilson(pr, cases)),
            }
            rank_draws.append(draws)
        if averaging.binary:
            overall |= by_class[averaging.positive]
        else:
            for name in ("roc_auc", "pr_auc"):
                value = float(np.mean([found[name].value for found in by_class.values()]))
                overall[name] = Estimate.of(value, np.mean([draws[name] for draws in rank_draws], axis=0))

        errors, whole = (
            metrics.squared_errors(probabilities, labels, averaging),
            np.zeros(len(labels), dtype=np.int64),
        )
        one_more_blunder = errors.mean(), (errors.sum() + 2 * self.repeats) / len(errors)
        overall["brier"] = Estimate.of(
            errors.mean(), self._redrawn(whole, 1, errors) / self._redrawn(whole, 1), one_more_blunder
        )
        return Scores({name: overall[name] for name in metrics.METRICS}, by_class, counts / self.repeats)

    def goal(self, goal: Goal, probabilities: Floats, predicted: Ints) -> tuple[float, Floats]:
        """The goal's score, and its score in each draw."""
        if goal.metric == "pr_auc":
            ranks = [
                self._ranks(probabilities[:, label], label)
                for label in self.averaging.judged
                if label in self.labels
            ]
            found, draws = (
                np.mean([areas["pr_auc"] for areas in side], axis=0) for side in zip(*ranks, strict=True)
            )
            return float(found), draws
        counts = metrics.confusion(self.labels, predicted, self.averaging.classes)
        return float(metrics.goal_score(counts, goal, self.averaging)), metrics.goal_score(
            self._confusions(predicted), goal, self.averaging
        )
