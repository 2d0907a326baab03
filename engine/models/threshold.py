"""Turning probabilities into classes, and tuning that for a goal."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints, Mask, safe_divide, subsample_by_class
from ..recipe import Goal, Recipe
from ..table.classes import Classes
from . import metrics
from .metrics import Averaging, Ranking
from .money import AmountWeighting

_LEAST_BOOST, _MOST_BOOST = 1 / 8, 128
"""A rare class may need far more lifting than any class needs damping. A rarer one may be lifted to even odds."""
_BOOST_PASSES = 2
"""A class's best boost depends on the others', so each is tuned again once they all have one."""
_ROWS_FOR_BOOSTS = 20_000
"""Every trial boost counts the rows again, and more rows than this hardly move the choice."""
_BOOST_NOISE = 0.25
"""Scaled by a class's standard error, this is the gain that a row or two could explain."""
_TRUST_IN_PROBABILITIES = 0.75
"""When tuning, a row counts this much as its calibrated probability of being a case, and the rest as its label.

The best threshold for the labels alone is largely luck where cases are few. The probabilities give a smooth
curve, and the labels guard against their being off.
"""


@dataclass(frozen=True, eq=False)
class DecisionRule:
    """A threshold for the class of interest; or with several classes, a boost for each."""

    averaging: Averaging
    threshold: float = 0.5
    boosts: Floats | None = None
    weighting: AmountWeighting | None = None
    """Set when a miss costs its row's amount."""

    @staticmethod
    def in_recipe(recipe: Recipe, classes: Classes) -> "DecisionRule | None":
        """None if the recipe leaves the rule to be tuned."""
        averaging = Averaging.of(classes)
        if averaging.binary:
            return None if recipe.threshold is None else DecisionRule(averaging, recipe.threshold)
        if not recipe.class_boosts:
            return None
        boosts = np.ones(averaging.n_classes)
        for label, boost in recipe.class_boosts.items():
            boosts[classes.index(label)] = boost
        return DecisionRule(averaging, boosts=boosts)

    def stored_in(self, recipe: Recipe, classes: Classes) -> Recipe:
        if self.boosts is None:
            return recipe.edited(threshold=self.threshold)
        return recipe.edited(class_boosts=classes.named(self.boosts))

    def as_boosts(self) -> Floats:
        """What to multiply each class's probability by, for the largest to be the one predicted."""
        if not self.averaging.binary:
            return np.ones(self.averaging.n_classes) if self.boosts is None else self.boosts
        boosts = np.full(2, self.threshold)
        boosts[self.averaging.positive] = 1 - self.threshold
        return boosts

    def weighted(self, probabilities: Floats, amounts: Floats | None) -> Floats:
        """What the threshold or the boosts apply to. Rows without amounts count as average ones."""
        if self.weighting is None or amounts is None:
            return probabilities
        return self.weighting.apply(probabilities, amounts, self.averaging.unflagged)

    def predict(self, probabilities: Floats, amounts: Floats | None = None) -> Ints:
        probabilities = self.weighted(probabilities, amounts)
        if self.averaging.binary:
            positive = self.averaging.positive
            return np.where(probabilities[:, positive] >= self.threshold, positive, 1 - positive)
        boosted = probabilities if self.boosts is None else probabilities * self.boosts
        return boosted.argmax(axis=1)


@dataclass(frozen=True, eq=False)
class Curve:
    """One class against the rest, at every threshold that makes a difference, from the highest down."""

    scores: Floats
    thresholds: Floats
    caught: Floats
    """True positives at each threshold."""
    alarms: Floats
    """False positives at each threshold."""
    amounts: Floats | None = None
    """The sum of the true positives' amounts at each threshold."""

    AVERAGING = Averaging(n_classes=2, positive=1)

    @staticmethod
    def of(
        scores: Floats, is_positive: Mask, amounts: Floats | None = None, weights: Floats | None = None
    ) -> "Curve":
        """`weights` are the real rows that each row stands for."""
        weights = np.ones(len(scores)) if weights is None else weights
        return Curve.of_parts(scores, weights * is_positive, weights * ~is_positive, amounts)

    @staticmethod
    def of_parts(scores: Floats, cases: Floats, others: Floats, amounts: Floats | None) -> "Curve":
        """Each row counts as so many cases, and so many other rows."""
        ranking = Ranking.of(scores, cases > 0)

        def running_total(by_row: Floats) -> Floats:
            return np.r_[0, np.cumsum(np.bincount(ranking.rank_of_row, by_row))]

        # Halfway between scores, so that a slightly different model still falls on the same side.
        edges = np.r_[1.0, ranking.scores, 0.0]
        above, below = edges[:-1], edges[1:]
        thresholds = np.maximum((above + below) / 2, np.nextafter(below, np.inf))
        return Curve(
            scores=ranking.scores,
            thresholds=np.minimum(thresholds, 1),
            caught=running_total(cases),
            alarms=running_total(others),
            amounts=None if amounts is None else running_total(cases * amounts),
        )

    def confusions(self, indices: Ints | slice | int = slice(None)) -> Floats:
        caught, alarms = self.caught[indices], self.alarms[indices]
        cells = np.stack([self.alarms[-1] - alarms, alarms, self.caught[-1] - caught, caught], axis=-1)
        return cells.reshape(*np.shape(caught), 2, 2)

    def costs(self, goal: Goal) -> Floats:
        """The total at each threshold."""
        amounts = None if self.amounts is None else replace(self, caught=self.amounts).confusions()
        return metrics.total_cost(self.confusions(), goal, Curve.AVERAGING, amounts)

    def index_of(self, threshold: float) -> int:
        """The point of the curve at which just the rows scoring this much or more are flagged."""
        return int(np.count_nonzero(self.scores >= threshold))

    def best(self, goal: Goal) -> int:
        if goal.metric == "cost":
            return int(np.argmin(self.costs(goal)))
        if goal.metric == "capacity":
            flagged = self.caught + self.alarms
            # Flagging nothing is never the nearest, however small the capacity.
            return 1 + int(np.argmin(np.abs(flagged[1:] - goal.checked_share * flagged[-1])))
        return int(np.argmax(metrics.goal_score(self.confusions(), goal, Curve.AVERAGING, strict=True)))


def tune(
    probabilities: Floats,
    labels: Ints,
    goal: Goal,
    averaging: Averaging,
    exact: bool = False,
    amounts: Floats | None = None,
    weighting: AmountWeighting | None = None,
) -> DecisionRule:
    """From calibrated probabilities. `exact` gives the best threshold for these very rows, not for new ones.

    `weighting` is one to keep, in place of the one that suits the goal and the amounts.
    """
    rule = DecisionRule(
        averaging, weighting=weighting or AmountWeighting.of(goal, amounts, averaging.weights(labels))
    )
    weighted = rule.weighted(probabilities, amounts)
    if not averaging.binary:
        return replace(rule, boosts=_tune_boosts(weighted, labels, goal, averaging, amounts))
    positive = averaging.positive
    case_weight, other_weight = averaging.class_weights[[positive, 1 - positive]]
    # A required precision or recall must be met by the real labels…
    trust = 0 if exact or goal.metric in ("recall", "precision") else _TRUST_IN_PROBABILITIES
    if goal.metric == "recall" and not exact:
        # …but only the probabilities can speak for the false alarms that a sample leaves out.
        trust = max(0, 1 - case_weight / other_weight)
    # Where common rows were thinned out, a row that is left is likelier to be a case than a real one is.
    chance = probabilities[:, positive]
    chance = chance / (chance + (1 - chance) * case_weight / other_weight)
    is_case = trust * chance + (1 - trust) * (labels == positive)
    curve = Curve.of_parts(
        weighted[:, positive], case_weight * is_case, other_weight * (1 - is_case), amounts
    )
    return replace(rule, threshold=float(curve.thresholds[curve.best(goal)]))


def _tune_boosts(
    probabilities: Floats, labels: Ints, goal: Goal, averaging: Averaging, amounts: Floats | None
) -> Floats:
    """Tries boosts for one class at a time, preferring the mildest of those that do about as well."""
    n_classes = averaging.n_classes
    class_sizes = np.bincount(labels, minlength=n_classes)
    sample = subsample_by_class(labels, _ROWS_FOR_BOOSTS)
    probabilities, labels = probabilities[sample], labels[sample].astype(np.int64)
    weights = safe_divide(class_sizes, np.bincount(labels, minlength=n_classes))[labels]
    if amounts is not None:
        amounts = amounts[sample] * weights
    real_sizes = (class_sizes * averaging.class_weights)[class_sizes > 0]
    most = max(_MOST_BOOST, real_sizes.max() / real_sizes.min())
    tried = 2.0 ** np.arange(np.log2(_LEAST_BOOST), np.log2(most) + 0.5, 0.5)
    mildest_first = tried[np.argsort(np.abs(np.log(tried)), kind="stable")]

    boosts = np.ones(n_classes)
    for _ in range(_BOOST_PASSES):
        # The largest class keeps a boost of 1, since only the ratios matter.
        for label in range(1, n_classes):
            rivals = probabilities * boosts
            rivals[:, label] = 0
            best_rival, to_beat = rivals.argmax(axis=1), rivals.max(axis=1)
            scores = np.empty(len(mildest_first))
            for trial, boost in enumerate(mildest_first):
                predicted = np.where(probabilities[:, label] * boost > to_beat, label, best_rival)
                counts = np.bincount(labels * n_classes + predicted, weights, n_classes**2)
                sums = averaging.amount_confusion(labels, predicted, amounts)
                scores[trial] = metrics.goal_score(
                    averaging.scaled(counts.reshape(n_classes, n_classes)),
                    goal,
                    averaging,
                    strict=True,
                    amounts=sums,
                )
            noise = _BOOST_NOISE / (n_classes * np.sqrt(1 + class_sizes[label]))
            if goal.metric == "cost":
                noise *= abs(scores[0])
            boosts[label] = mildest_first[np.argmax(scores >= scores.max() - noise)]
    return boosts
