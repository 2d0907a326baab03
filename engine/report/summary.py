"""The facts on page one, for a reader who knows no metric: how rare the class is, and what flags would catch."""

import numpy as np

from .. import words
from ..evaluation.evaluate import Evaluation
from ..models import metrics
from ..runs import Run
from ..table.classes import Classes
from .blocks import Bars, BarSeries
from .figures import baseline_name, goal_figure
from .money import prices

_FLAGS = 100
_CLASSES_NAMED = 8


def rarity(classes: Classes) -> str:
    total = int(classes.whole_counts.sum())
    if len(classes.labels) == 2:
        cases = int(classes.whole_counts[classes.positive])
        name = words.quoted(classes.names[classes.positive])
        return f"The cases, {name}, are {cases:,} of the {total:,} rows: {words.percent(cases / total)}."
    cases = int(classes.whole_counts[1:].sum())
    rarer = words.names(classes.names[1:], _CLASSES_NAMED)
    return (
        f"The cases are all classes but {words.quoted(classes.names[0])}, counted together: {rarer}. "
        f"They are {cases:,} of the {total:,} rows: {words.percent(cases / total)}."
    )


def class_of_interest(classes: Classes, evaluation: Evaluation | None) -> str:
    """With several classes, the other sentences count them together, and could hide that this one is missed."""
    label = classes.positive
    name = words.quoted(classes.names[label])
    size = f"The class of interest, {name}, has {words.count(classes.whole_counts[label])}."
    if evaluation is None or evaluation.signal == "none":
        return size
    counts = metrics.whole_counts(evaluation.scores["balanced_tuned"].confusion)
    scored, caught = counts[label].sum(), counts[label, label]
    if not scored:
        return f"{size} None of them was tested."
    wrong = words.count(counts[:, label].sum() - caught, "other row")
    return f"{size} Scoring here finds {caught:,} of the {scored:,} tested, and gives that class to {wrong}."


def _share_by_chance(evaluation: Evaluation) -> float:
    """The most flags that can be right with no model: with several classes, by naming the commonest rare one."""
    class_sizes = evaluation.scores["balanced_tuned"].confusion.sum(axis=1)
    cases = np.delete(class_sizes, evaluation.rule.averaging.unflagged)
    return float(cases.max() / class_sizes.sum())


def _in_100(share: float) -> str:
    """With a decimal below 1, which would otherwise read as none."""
    cases = _FLAGS * share
    if cases >= 1:
        return f"{cases:.0f}"
    return np.format_float_positional(cases, 1, fractional=False, trim="-")


def hundred_flags(evaluation: Evaluation) -> str:
    averaging = evaluation.rule.averaging
    scores = evaluation.scores["balanced_tuned"]
    at_random = _in_100(_share_by_chance(evaluation))
    recall, precision = metrics.flag_shares(scores.confusion, averaging)
    if averaging.binary:
        interval = scores.overall["precision"]
        right = f"would be real cases (probably {_in_100(interval.low)} to {_in_100(interval.high)})"
        by_chance = f"Of {_FLAGS} picked at random, {at_random} would be cases."
    else:
        right = "would be real cases of the class that it names"
        by_chance = f"Of {_FLAGS} picked at random, a blind guess would get {at_random} right at best."
    if not np.delete(scores.confusion, averaging.unflagged, axis=1).any():
        return f"The model flags no row. {by_chance}"
    return (
        f"Of {_FLAGS} rows that EvenSheet flags, {_in_100(precision)} {right}. {by_chance} "
        f"The flags catch {words.whole_percent(recall)} of all the cases."
    )


def hundred_flags_chart(evaluation: Evaluation) -> Bars:
    """The model against chance, where rebalancing was not done or is beside the point."""
    averaging = evaluation.rule.averaging
    by_chance = _share_by_chance(evaluation)
    recall, precision = metrics.flag_shares(evaluation.scores["original_tuned"].confusion, averaging)
    labels = [_in_100(by_chance), f"{_in_100(precision)}, catching {words.whole_percent(recall)} of all"]
    series = BarSeries("Real cases", [_FLAGS * by_chance, _FLAGS * precision], labels, "common")
    counted = "Real cases" if averaging.binary else "Cases given the right class"
    return Bars(
        f"{counted} in {_FLAGS} rows", ["Picked at random", "Flagged by the model"], [series], highlight=1
    )


def cost_of_flags(run: Run, evaluation: Evaluation) -> str:
    goal = run.recipe.goal
    baselines = [
        f"{baseline_name(baseline)} costs {goal_figure(baseline.score.value, goal)}"
        for baseline in evaluation.baselines
    ]
    return (
        f"With {prices(goal)}, the model costs "
        f"{goal_figure(evaluation.tuned.balanced, goal)} a row. With no model, {words.listing(baselines)}."
    )
