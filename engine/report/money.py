"""Costs and capacity, in words and as a chart."""

import numpy as np

from .. import words
from ..evaluation.evaluate import Evaluation
from ..evaluation.promise import promise_for_share
from ..models.money import amount_notes
from ..models.threshold import Curve
from ..recipe import Goal
from ..runs import Run
from .blocks import Line, Plot

_MAX_CURVE_POINTS = 300
_COST_UNITS = {
    1e9: "Total cost, in billions",
    1e6: "Total cost, in millions",
    1e3: "Total cost, in thousands",
}
WEIGHTED_THRESHOLD = (
    "The threshold is for a row of average amount: each row's odds are first weighted by what catching it "
    "would save, so a larger amount is flagged at a lower probability."
)


def prices(goal: Goal) -> str:
    """Follows "With"."""
    if goal.miss_cost_column:
        parts = [f"a miss at its row's {words.quoted(goal.miss_cost_column)}"]
    else:
        parts = [f"a miss at {goal.miss_cost:,.10g}"]
    if not goal.check_cost:
        parts.append(f"a false alarm at {goal.alarm_cost:,.10g}")
    else:
        parts.append(f"every check at {goal.check_cost:,.10g}")
        if goal.alarm_cost:
            parts.append(f"a false alarm at {goal.alarm_cost:,.10g} more")
    if goal.saved_share < 1:
        parts.append(f"{100 * goal.saved_share:.4g}% of a caught case saved")
    return words.listing(parts)


def notes_on_amounts(run: Run) -> list[str]:
    name = run.recipe.goal.amount_column
    return amount_notes(run.dataset.column(name)) if name else []


def capacity_promise(goal: Goal, evaluation: Evaluation) -> str:
    """From every held-out row, since the top of the test rows alone is often a handful."""
    averaging = evaluation.model.tuned_rule.averaging
    positive = averaging.positive
    probabilities, labels = evaluation.model.out_of_fold, evaluation.model.labels
    weights = averaging.class_weights[labels]
    if evaluation.on_test_rows:
        probabilities = np.vstack([probabilities, evaluation.predictions["balanced_tuned"].probabilities])
        labels = np.r_[labels, evaluation.labels]
        weights = np.r_[weights, evaluation.scorer.averaging.class_weights[evaluation.labels]]
    out_of = goal.capacity_of or goal.capacity
    promise = promise_for_share(
        min(goal.capacity, out_of),
        goal.checked_share,
        probabilities[:, positive],
        labels == positive,
        weights,
    )
    return f"You can check {promise.rows:,} of every {words.count(out_of)}. {promise.sentence}"


def _unit_for(highest: float) -> tuple[float, str]:
    """Keeps the numbers on an axis short."""
    for unit, title in _COST_UNITS.items():
        if highest >= unit:
            return unit, title
    return 1.0, "Total cost"


def money_chart(curve: Curve, goal: Goal, threshold_index: int) -> Plot:
    checked, costs = curve.caught + curve.alarms, curve.costs(goal)
    unit, cost_title = _unit_for(float(costs.max()))
    costs = costs / unit
    evenly_spaced = np.linspace(0, len(costs) - 1, _MAX_CURVE_POINTS).astype(int)
    kept = np.union1d(evenly_spaced, [costs.argmin()])
    ends = [0, float(checked[-1])]
    lines = [
        Line("Model", checked[kept].tolist(), costs[kept].tolist(), "after"),
        Line("Checking none", ends, [float(costs[0])] * 2, "guide", "dashed"),
        Line("Checking all", ends, [float(costs[-1])] * 2, "made", "dashed"),
        Line("Threshold", [checked[threshold_index]], [costs[threshold_index]], "rare", "marked"),
    ]
    return Plot("Money against rows checked", "Rows checked", cost_title, lines)
