"""Whether rebalancing helped, in an analyst's words."""

from dataclasses import dataclass

from .. import words
from ..evaluation.evaluate import Evaluation, NoScores
from ..evaluation.verdict import Difference, Effect
from ..models import metrics
from ..recipe import Goal
from ..runs import Run
from .blocks import Tone
from .figures import as_shown, figure, goal_figure, goal_heading

_HEADLINES = {
    "helped": "Rebalancing helped.",
    "hurt": "Rebalancing hurt. The original rows give the better model.",
    "unclear": "Rebalancing made no clear difference.",
}
_TONES: dict[Effect, Tone] = {"helped": "good", "hurt": "bad", "unclear": "lead"}
_VISIBLE_GAIN = 0.02
"""A larger gain at the usual threshold gets an explanation. Scores closer than this count as matched."""
_MAX_SUSPECTS_NAMED = 20


@dataclass(frozen=True)
class Verdict:
    effect: Effect
    headline: str
    findings: tuple[str, ...]
    warnings: tuple[str, ...] = ()

    @property
    def tone(self) -> Tone:
        return _TONES[self.effect]

    @property
    def text(self) -> str:
        return " ".join([self.headline, *self.findings, *self.warnings])


@dataclass(frozen=True)
class _Tally:
    """One result's counts, as they are written in a sentence."""

    caught: str
    missed: str
    false_alarms: str
    """With its noun, such as "1 false alarm"."""

    @staticmethod
    def of(evaluation: Evaluation, result: str) -> "_Tally":
        counts = metrics.tallies(evaluation.scores[result].confusion, evaluation.rule.averaging)
        caught, missed, false_alarms = (round(float(count)) for count in counts)
        return _Tally(f"{caught:,}", f"{missed:,}", words.count(false_alarms, "false alarm"))


def verdict_on(run: Run) -> Verdict:
    warnings = _leak_warnings(run)
    evaluation = run.scored
    if evaluation is None:
        reason = run.evaluation.reason if isinstance(run.evaluation, NoScores) else "No model was trained."
        return Verdict("unclear", "The rows are ready, but there are no scores.", (reason,), warnings)

    opening = _how_scored(run, evaluation)
    if run.recipe.strategy == "none":
        if run.recipe.holds_a_threshold:
            headline = "The rows were not rebalanced, and the recipe's threshold was used."
        else:
            headline = "The rows were not rebalanced; only the threshold was tuned."
        return Verdict("unclear", headline, (opening, _usual_against_tuned(run, evaluation)), warnings)

    goal = run.recipe.goal
    effect = evaluation.tuned.effect
    findings = [
        f"{opening} {_balanced_against_original(run, evaluation)}",
        _change_in_goal(evaluation.tuned, goal),
    ]
    gains_at_usual_threshold = goal.metric != "pr_auc" and evaluation.untuned.gain.value > _VISIBLE_GAIN
    if gains_at_usual_threshold and effect != "helped":
        findings.append(_threshold_effect(evaluation, goal))
    return Verdict(effect, _HEADLINES[effect], tuple(findings), warnings)


def _leak_warnings(run: Run) -> tuple[str, ...]:
    if not run.dataset.suspects:
        return ()
    names = words.names((suspect.name for suspect in run.dataset.suspects), _MAX_SUSPECTS_NAMED)
    warning = (
        f"Still in use, and suspiciously good at predicting the class: {names}. "
        "If a column is only known after the outcome, these scores are too high."
    )
    return (warning,)


def _how_scored(run: Run, evaluation: Evaluation) -> str:
    averaging = evaluation.rule.averaging
    caught, missed, _ = metrics.tallies(evaluation.scores["original"].confusion, averaging)
    cases = words.count(caught + missed, "real case")
    if not averaging.binary:
        return f"Scored {evaluation.method}, with {cases} of the rarer classes."
    classes = run.dataset.classes
    class_name = words.quoted(classes.labels[classes.positive])
    return f"Scored {evaluation.method}, with {cases} of {class_name}."


def _usual_against_tuned(run: Run, evaluation: Evaluation) -> str:
    threshold = "the recipe's" if run.recipe.holds_a_threshold else "a tuned one"
    usual = _Tally.of(evaluation, "original")
    tuned = _Tally.of(evaluation, "original_tuned")
    return (
        f"At the usual threshold, the model caught {usual.caught} and missed {usual.missed}, "
        f"with {usual.false_alarms}. "
        f"With {threshold}, it caught {tuned.caught} and missed {tuned.missed}, with {tuned.false_alarms}."
    )


def _balanced_against_original(run: Run, evaluation: Evaluation) -> str:
    thresholds = "the recipe's threshold" if run.recipe.holds_a_threshold else "tuned thresholds"
    balanced = _Tally.of(evaluation, "balanced_tuned")
    original = _Tally.of(evaluation, "original_tuned")
    return (
        f"With {thresholds}, the model trained on the balanced rows "
        f"caught {balanced.caught} and missed {balanced.missed}, with {balanced.false_alarms}. "
        "The one trained on the original rows "
        f"caught {original.caught} and missed {original.missed}, with {original.false_alarms}."
    )


def _change_in_goal(difference: Difference, goal: Goal) -> str:
    before = goal_figure(difference.original, goal)
    after = goal_figure(difference.balanced, goal)
    gain = as_shown(difference.gain, goal)
    low = figure(gain.low, signed=True)
    high = figure(gain.high, signed=True)

    change = f"{goal_heading(goal)} went from {before} to {after}."
    if gain.low <= 0 <= gain.high:
        return f"{change} The true change is probably between {low} and {high}, so it could be luck."
    return f"{change} The true change is probably between {low} and {high}."


def _threshold_effect(evaluation: Evaluation, goal: Goal) -> str:
    """Why a gain at the usual threshold alone does not count."""
    before = goal_figure(evaluation.untuned.original, goal)
    after = goal_figure(evaluation.untuned.balanced, goal)
    tuning_matches_it = evaluation.tuned.original >= evaluation.untuned.balanced - _VISIBLE_GAIN
    if tuning_matches_it:
        reached = goal_figure(evaluation.tuned.original, goal)
        return (
            f"At the usual threshold of 0.5 it went from {before} to {after}, "
            "but a gain there alone is a threshold effect: "
            f"the original rows reach {reached} just by moving the threshold."
        )
    return (
        f"At the usual threshold of 0.5 it went from {before} to {after}, "
        "but a gain there alone counts as a threshold effect, "
        "since rebalancing gives one even on pure noise."
    )


def accuracy_paradox(run: Run, evaluation: Evaluation) -> str:
    common_label = evaluation.predictions["always_common"].predicted[0]
    common = words.quoted(run.dataset.classes.labels[common_label])
    baseline = words.percent(evaluation.scores["always_common"].overall["accuracy"].value)
    tuned = words.percent(evaluation.scores["balanced_tuned"].overall["accuracy"].value)
    return (
        f"Why accuracy misleads: always saying {common} is right for {baseline} of these rows, "
        "yet finds no other class. "
        f"The tuned model is right for {tuned}. "
        "Judge by cases caught and false alarms."
    )
