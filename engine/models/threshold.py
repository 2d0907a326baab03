"""Where to draw the line between classes."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints, Mask, Numbers, subsample_by_class
from ..recipe import Goal
from . import metrics
from .metrics import Averaging, Ranking

_BOOSTS = 2.0 ** np.arange(-3, 7.5, 0.5)
_ROWS_FOR_BOOSTS = 20_000
_PLACES_TRIED = 200
_RESAMPLES = 48


@dataclass(frozen=True, eq=False)
class DecisionRule:
    """A threshold for the class of interest; or with several classes, a boost for each."""

    averaging: Averaging
    threshold: float = 0.5
    boosts: Floats | None = None

    def predict(self, probabilities: Floats) -> Ints:
        if self.averaging.binary:
            positive = self.averaging.positive
            return np.where(probabilities[:, positive] >= self.threshold, positive, 1 - positive)
        return np.argmax(probabilities * (1 if self.boosts is None else self.boosts), axis=1)


@dataclass(frozen=True, eq=False)
class Curve:
    """One class against the rest, at every threshold that makes a difference, from the highest down."""

    scores: Floats
    thresholds: Floats
    caught: Floats
    alarms: Floats

    AVERAGING = Averaging(2, 1)

    @staticmethod
    def of(scores: Floats, is_case: Mask) -> "Curve":
        ranking = Ranking.of(scores, is_case)
        # Halfway between scores, so that a slightly different model still falls on the same side.
        edges = np.r_[1.0, ranking.scores, 0.0]
        thresholds = np.maximum((edges[:-1] + edges[1:]) / 2, np.nextafter(edges[1:], 2))
        return Curve(
            ranking.scores,
            np.minimum(thresholds, 1),
            np.r_[0, np.cumsum(ranking.cases)],
            np.r_[0, np.cumsum(ranking.others)],
        )

    def confusions(self, places: Ints | slice | int = slice(None)) -> Floats:
        return _confusions(self.caught[places], self.alarms[places], self.caught[-1], self.alarms[-1])

    def index_of(self, threshold: float) -> int:
        """The place at which just the rows scoring this much or more are flagged."""
        return int(np.count_nonzero(self.scores >= threshold))

    def best(self, goal: Goal) -> int:
        return int(np.argmax(metrics.goal_score(self.confusions(), goal, Curve.AVERAGING, strict=True)))

    def steadiest(self, goal: Goal) -> int:
        """The middle of the best thresholds over resamples of the rows. A single best is largely luck."""
        places = np.flatnonzero(np.diff(self.caught)) + 1
        places = np.unique(
            np.r_[
                0,
                places[:: 1 + len(places) // _PLACES_TRIED],
                places[-1:],
                self.best(goal),
                len(self.caught) - 1,
            ]
        )
        random = np.random.default_rng(0)
        caught, alarms = (
            random.gamma(np.diff(counts[places], prepend=0), size=(_RESAMPLES, len(places))).cumsum(axis=1)
            for counts in (self.caught, self.alarms)
        )
        scores = metrics.goal_score(
            _confusions(caught, alarms, caught[:, -1:], alarms[:, -1:]), goal, Curve.AVERAGING
        )
        bests = np.sort(scores.argmax(axis=1))[_RESAMPLES // 6 : -_RESAMPLES // 6]
        return int(places[round(bests.mean())])


def _confusions(caught: Numbers, alarms: Numbers, cases: Numbers, others: Numbers) -> Floats:
    return np.stack([others - alarms, alarms, cases - caught, caught], axis=-1).reshape(
        *np.shape(caught), 2, 2
    )


def tune(
    probabilities: Floats, labels: Ints, goal: Goal, averaging: Averaging, exact: bool = False
) -> DecisionRule:
    """`exact` gives the very best threshold for these rows, rather than the one likeliest to suit others."""
    if averaging.binary:
        curve = Curve.of(probabilities[:, averaging.positive], labels == averaging.positive)
        place = curve.best(goal) if exact or goal.metric in ("recall", "precision") else curve.steadiest(goal)
        return DecisionRule(averaging, float(curve.thresholds[place]))
    return DecisionRule(averaging, boosts=_tune_boosts(probabilities, labels, goal, averaging))


def _tune_boosts(probabilities: Floats, labels: Ints, goal: Goal, averaging: Averaging) -> Floats:
    """Tries boosts for one class at a time, preferring the mildest of those that do about as well."""
    classes, sample = averaging.classes, subsample_by_class(labels, _ROWS_FOR_BOOSTS)
    weights = (np.bincount(labels) / np.maximum(np.bincount(labels[sample]), 1))[labels[sample]]
    probabilities, cells = probabilities[sample], labels[sample].astype(np.int64) * classes
    trials, boosts = _BOOSTS[np.argsort(np.abs(np.log(_BOOSTS)), kind="stable")], np.ones(classes)
    for label in [*range(1, classes)] * 2:
        rivals = probabilities * np.where(np.arange(classes) == label, 0, boosts)
        rival, to_beat = rivals.argmax(axis=1), rivals.max(axis=1)
        counts = [
            np.bincount(
                cells + np.where(probabilities[:, label] * boost > to_beat, label, rival), weights, classes**2
            )
            for boost in trials
        ]
        scores = metrics.goal_score(np.reshape(counts, (-1, classes, classes)), goal, averaging, strict=True)
        # A gain that a row or two could explain would not carry over to new rows.
        luck = 0.25 / (classes * np.sqrt(1 + np.count_nonzero(labels == label)))
        luck *= abs(scores[0]) if goal.metric == "cost" else 1
        boosts[label] = trials[np.argmax(scores >= scores.max() - luck)]
    return boosts
