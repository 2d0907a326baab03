"""The facts on page one, for a reader who knows no metric: how rare the class is, and what flags would catch."""

import numpy as np

from .. import words
from ..arrays import Floats
from ..evaluation.evaluate import Evaluation
from ..evaluation.other_tool import UsualScores
from ..models import metrics
from ..runs import Run
from ..table.classes import Classes
from .blocks import Bars, BarSeries
from .figures import baseline_name, goal_figure
from .money import prices

_FLAGS = 100


def rarity(classes: Classes) -> str:
    total = int(classes.whole_counts.sum())
    if len(classes.labels) == 2:
        cases = int(classes.whole_counts[classes.positive])
        name = words.quoted(classes.names[classes.positive])
        return f"The cases, {name}, are {cases:,} of the {total:,} rows: {words.percent(cases / total)}."
    cases = int(classes.whole_counts[1:].sum())
    common, rarest = words.quoted(classes.names[0]), words.quoted(classes.names[-1])
    return (
        f"The cases are the {len(classes.labels) - 1} classes other than {common}: {cases:,} of the "
        f"{total:,} rows, or {words.percent(cases / total)}. "
        f"The rarest, {rarest}, has {words.count(classes.whole_counts[-1])}."
    )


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
        f"Of {_FLAGS} rows that the model flags, {_in_100(precision)} {right}. {by_chance} "
        f"Its flags catch {words.whole_percent(recall)} of all the cases."
    )


def hundred_flags_chart(run: Run, evaluation: Evaluation) -> Bars:
    sides = {"original_tuned": "Flagged by the model"}
    if run.recipe.strategy != "none":
        sides = {"original_tuned": "Flagged, original rows", "balanced_tuned": "Flagged, balanced rows"}
    shares = {"Picked at random": _share_by_chance(evaluation)}
    labels = [_in_100(_share_by_chance(evaluation))]
    for result, title in sides.items():
        recall, precision = metrics.flag_shares(
            evaluation.scores[result].confusion, evaluation.rule.averaging
        )
        shares[title] = precision
        labels.append(f"{_in_100(precision)}, catching {words.whole_percent(recall)} of all")
    series = BarSeries("Real cases", [_FLAGS * share for share in shares.values()], labels, "common")
    counted = "Real cases" if evaluation.rule.averaging.binary else "Cases given the right class"
    return Bars(f"{counted} in {_FLAGS} rows", list(shares), [series], highlight=len(shares) - 1)


def at_default_settings(run: Run, evaluation: Evaluation, scores: UsualScores) -> str:
    """What lies behind the answer about another tool."""
    goal = run.recipe.goal
    if goal.metric == "cost":
        before, after = goal_figure(scores.mean.original, goal), goal_figure(scores.mean.balanced, goal)
        return (
            f"Left at their defaults, five usual models cost {before} a row on the original rows, "
            f"and {after} on the balanced ones."
        )

    def shares(confusion: Floats) -> list[str]:
        return [
            words.whole_percent(share) for share in metrics.flag_shares(confusion, evaluation.rule.averaging)
        ]

    (recall_before, precision_before), (recall, precision) = map(shares, scores.confusions)
    return (
        f"Left at their defaults, five usual models catch {recall} of the cases with the balanced rows, "
        f"against {recall_before} with the original ones. {precision} of their flags are right, "
        f"against {precision_before}."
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
