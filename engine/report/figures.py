"""Scores as users see them."""

from .. import words
from ..evaluation.intervals import Estimate
from ..evaluation.verdict import Effect
from ..models import metrics
from ..recipe import Goal
from .blocks import Tone

EFFECT_TONES: dict[Effect, Tone] = {"helped": "good", "hurt": "bad", "unclear": "lead"}


def sign_of(goal: Goal) -> int:
    """Costs are negative inside the engine, so that higher is always better. Users see them positive."""
    return -1 if goal.metric == "cost" else 1


def as_shown(estimate: Estimate, goal: Goal) -> Estimate:
    return estimate.negated() if sign_of(goal) < 0 else estimate


def figure(value: float, signed: bool = False) -> str:
    """Three decimals up to 1, and two beyond."""
    rounded = round(value, 3) + 0.0  # Adding zero turns -0.0 into 0.0.
    decimals = 3 if abs(value) <= 1 else 2
    sign = "+" if signed else ""
    return f"{rounded:{sign},.{decimals}f}"


def goal_figure(score: float, goal: Goal) -> str:
    return figure(sign_of(goal) * score)


def goal_heading(goal: Goal) -> str:
    return words.capital(metrics.goal_title(goal))


def guessing_name(n_classes: int) -> str:
    """What `Scorer.guessing` stands for."""
    return "flagging every row" if n_classes == 2 else "blind guessing"
