"""Whether rebalancing helped, in an analyst's words."""

from dataclasses import dataclass

from .. import words
from ..evaluation.evaluate import Evaluation, NoScores
from ..evaluation.other_tool import UsualScores
from ..evaluation.verdict import Difference, Effect
from ..models import metrics
from ..recipe import Goal
from ..runs import Run
from .blocks import Text
from .figures import EFFECT_TONES, goal_figure, goal_heading
from .other_tool import other_tool_answer, true_change

_HEADLINES = {
    "helped": "Rebalancing helped, even compared with moving the threshold.",
    "hurt": "Rebalancing hurt, compared with moving the threshold on the original rows.",
    "unclear": "Rebalancing made no clear difference, compared with moving the threshold.",
}
_VISIBLE_GAIN = 0.02
"""A larger gain at the usual threshold gets an explanation. Scores closer than this count as matched."""
_MAX_SUSPECTS_NAMED = 20


@dataclass(frozen=True)
class Verdict:
    effect: Effect
    headline: str
    """Like `effect`, whether anything is gained over moving the threshold."""
    findings: tuple[str, ...]
    warnings: tuple[str, ...] = ()
    in_another_tool: Text | None = None
    """What the rows do for a tool that is left at its defaults."""

    @property
    def lead(self) -> list[Text]:
        """A line for each question that has an answer."""
        headline = Text(self.headline, EFFECT_TONES[self.effect])
        return [self.in_another_tool, headline] if self.in_another_tool else [headline]

    @property
    def sentences(self) -> list[str]:
        return [*(line.text for line in self.lead), *self.findings, *self.warnings]

    @property
    def text(self) -> str:
        return " ".join(self.sentences)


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
    return Verdict(effect, _HEADLINES[effect], tuple(findings), warnings, other_tool_answer(run))


def only_hurts(run: Run) -> bool:
    """Whether rebalancing lost to moving the threshold, and does not help a tool at its defaults either."""
    helps_another_tool = isinstance(run.usual_models, UsualScores) and run.usual_models.effect == "helped"
    return verdict_on(run).effect == "hurt" and not helps_another_tool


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
    class_name = words.quoted(classes.names[classes.positive])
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
    return f"{goal_heading(goal)} went from {before} to {after}. {true_change(difference, goal)}"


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
    common = words.quoted(run.dataset.classes.names[common_label])
    baseline = words.percent(evaluation.scores["always_common"].overall["accuracy"].value)
    tuned = words.percent(evaluation.scores["balanced_tuned"].overall["accuracy"].value)
    return (
        f"Why accuracy misleads: always saying {common} is right for {baseline} of these rows, "
        "yet finds no other class. "
        f"The tuned model is right for {tuned}. "
        "Judge by cases caught and false alarms."
    )
