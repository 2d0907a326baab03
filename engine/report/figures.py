"""Numbers as users see them: in the cells of tables, and in sentences."""

from collections.abc import Iterable
from dataclasses import replace
from typing import SupportsFloat

import numpy as np

from .. import words
from ..evaluation.intervals import Estimate
from ..evaluation.scorer import Baseline
from ..evaluation.verdict import Effect
from ..models import metrics
from ..recipe import Goal
from ..table.classes import Classes
from .blocks import Figure, Interval, Tone

EFFECT_TONES: dict[Effect, Tone] = {"helped": "good", "hurt": "bad", "unclear": "lead"}
_BASELINE_NAMES = {
    "flag_all": "flagging every row",
    "flag_none": "flagging no row",
    "guess": "blind guessing",
}
_MAX_CLASSES_LISTED = 12
_SIGNIFICANT_DIGITS = 4
_NEGLIGIBLE = 1e-9
_DECIMALS_UNDER_A_SCORE = 2


def count(value: SupportsFloat) -> Figure:
    return Figure(float(value))


def share(value: SupportsFloat) -> Figure:
    """From 0 to 1, shown as a percentage."""
    return Figure(float(value), words.percent_decimals(float(value)), percent=True)


def score(value: SupportsFloat) -> Figure:
    """Three decimals up to 1, and two beyond."""
    decimals = 3 if abs(float(value)) <= 1 else 2
    return Figure(float(value), decimals)


def small_score(value: SupportsFloat, decimals: int = 3) -> Figure:
    """A Brier score or a cost a row, which shrinks with the rare class. It keeps two significant digits."""
    size = abs(float(value))
    if not _NEGLIGIBLE < size <= 1:
        return score(value)
    return Figure(float(value), max(decimals, 1 - int(np.floor(np.log10(size)))))


def change(value: SupportsFloat) -> Figure:
    """A difference between scores, always with its sign."""
    return replace(score(value), signed=True)


def number(value: SupportsFloat) -> Figure:
    """Of any size: the whole part, and decimals up to four significant digits with no zeros at the end."""
    digits = np.format_float_positional(float(value), _SIGNIFICANT_DIGITS, fractional=False, trim="-")
    _, _, decimals = digits.partition(".")
    return Figure(float(value), len(decimals))


def with_interval(estimate: Estimate, decimals: int = 3) -> Figure:
    """A score with its interval under it, to one decimal fewer."""
    low, high = (
        Figure(end, max(decimals - 1, _DECIMALS_UNDER_A_SCORE)) for end in (estimate.low, estimate.high)
    )
    return Figure(estimate.value, decimals, interval=Interval(low, high))


def score_interval(estimate: Estimate) -> Interval:
    return Interval(score(estimate.low), score(estimate.high))


def change_interval(estimate: Estimate, goal: Goal) -> Interval:
    return Interval(goal_change(estimate.low, goal), goal_change(estimate.high, goal))


def sign_of(goal: Goal) -> int:
    """Costs are negative inside the engine, so that higher is always better. Users see them positive."""
    return -1 if goal.metric == "cost" else 1


def as_shown(estimate: Estimate, goal: Goal) -> Estimate:
    return estimate.negated() if sign_of(goal) < 0 else estimate


def figure(value: float, signed: bool = False) -> str:
    """A score or a change, for a sentence."""
    return str(change(value) if signed else score(value))


def goal_score(value: SupportsFloat, goal: Goal) -> Figure:
    return small_score(-float(value)) if goal.metric == "cost" else score(value)


def goal_interval(estimate: Estimate, goal: Goal) -> Interval:
    ends = [goal_score(estimate.low, goal), goal_score(estimate.high, goal)]
    return Interval(*sorted(ends, key=lambda end: end.value))


def goal_change(value: SupportsFloat, goal: Goal) -> Figure:
    """Of an estimate that is already `as_shown`."""
    return replace(small_score(value), signed=True) if goal.metric == "cost" else change(value)


def goal_figure(value: float, goal: Goal) -> str:
    """For a sentence."""
    return str(goal_score(value, goal))


def goal_heading(goal: Goal) -> str:
    return words.capital(metrics.goal_title(goal))


def by_class(classes: Classes, texts: Iterable[str]) -> str:
    """Such as "900 “no” and 100 “yes”", from a text for each class."""
    pairs = zip(texts, classes.names, strict=True)
    return words.listing((f"{text} {words.quoted(name)}" for text, name in pairs), _MAX_CLASSES_LISTED)


def baseline_name(baseline: Baseline) -> str:
    return _BASELINE_NAMES[baseline.kind]


def baseline_scores(baselines: Iterable[Baseline], goal: Goal) -> str:
    scores = [f"{goal_figure(each.score.value, goal)} for {baseline_name(each)}" for each in baselines]
    return f"With no model at all, {metrics.goal_title(goal)} is {words.listing(scores)}."
