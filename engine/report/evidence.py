"""The counts and scores behind the verdict, in sentences and in the lead table."""

from dataclasses import dataclass

from .. import words
from ..evaluation.evaluate import TUNED_RESULTS, Evaluation
from ..evaluation.verdict import Difference
from ..models import metrics
from ..recipe import Goal
from ..runs import Run
from .blocks import Block, Section, Text, TextTable
from .figures import baseline_scores, figure, goal_figure, goal_heading
from .other_tool import true_change
from .scaling import scaled_counts
from .tables import class_outcomes_table, outcomes_table, shown_results

_VISIBLE_GAIN = 0.02
"""A larger gain at the usual threshold gets an explanation. Scores closer than this count as matched.

For costs, it is a share.
"""
_LEGEND = (
    "Recall is the share of real cases caught; precision, the share of flags that were right; "
    "F1 combines them."
)
_SEVERAL_CLASSES = (
    "A false alarm is a row of the largest class that was given another. "
    "A class's wrong flags are all the rows that were given it wrongly. In the means, each class counts the same."
)
_ROUNDED_COUNTS = "Counts are averaged over the repeats, and rounded."


@dataclass(frozen=True)
class _Tally:
    """One result's counts, as they are written in a sentence."""

    caught: str
    missed: str
    false_alarms: str
    """With its noun, such as "1 false alarm"."""

    @staticmethod
    def of(evaluation: Evaluation, result: str) -> "_Tally":
        counts = metrics.whole_counts(evaluation.scores[result].confusion)
        caught, missed, false_alarms = metrics.tallies(counts, evaluation.rule.averaging)
        return _Tally(f"{caught:,}", f"{missed:,}", words.count(false_alarms, "false alarm"))


def findings(run: Run, evaluation: Evaluation) -> list[str]:
    goal = run.recipe.goal
    opening = " ".join([_how_scored(run, evaluation), *scaled_counts(run.dataset.classes, evaluation)])
    if evaluation.signal == "none":
        # Catching every case by flagging every row is no finding.
        sentences = [f"{opening} {_ranking(evaluation)}"]
    elif run.recipe.strategy == "none":
        sentences = [f"{opening} {_usual_against_tuned(run, evaluation)}"]
    else:
        sentences = [
            f"{opening} {_balanced_against_original(run, evaluation)}",
            _change_in_goal(evaluation.tuned, goal),
        ]
    gains_at_usual_threshold = evaluation.untuned.gain.value > _visible_gain(evaluation, goal)
    if gains_at_usual_threshold and not goal.judges_ranking and evaluation.tuned.effect != "helped":
        sentences.append(_threshold_effect(evaluation, goal))
    sentences.append(baseline_scores(evaluation.baselines, goal))
    if without := evaluation.without_suspects:
        before, after = goal_figure(evaluation.tuned.original, goal), goal_figure(without.score, goal)
        sentences.append(
            f"Without the suspicious columns, {metrics.goal_title(goal)} on the original rows is {after}, "
            f"against {before} with them."
        )
    return sentences


def lead_tables(run: Run, evaluation: Evaluation) -> list[TextTable]:
    """With several classes, a line for each class comes before the averages."""
    by_class = []
    if not evaluation.rule.averaging.binary:
        shown = [result for result in reversed(TUNED_RESULTS) if result in shown_results(run)]
        by_class = [class_outcomes_table(run, evaluation, result) for result in shown]
    return [*by_class, outcomes_table(run, evaluation)]


def evidence_section(run: Run, evaluation: Evaluation) -> Section:
    legend = [_LEGEND]
    if not evaluation.rule.averaging.binary:
        legend.append(_SEVERAL_CLASSES)
    if evaluation.scorer.repeats > 1:
        legend.append(_ROUNDED_COUNTS)
    legend.append(_accuracy_paradox(run, evaluation))
    blocks: list[Block] = [Text(finding) for finding in findings(run, evaluation)]
    blocks += [*lead_tables(run, evaluation), Text(" ".join(legend), "aside")]
    return Section("The evidence", blocks)


def _ranking(evaluation: Evaluation) -> str:
    auc = evaluation.scores["original_tuned"].overall["roc_auc"]
    return (
        f"The model's ROC AUC is {figure(auc.value)}, probably between {figure(auc.low)} and "
        f"{figure(auc.high)}. Tossing a coin gives 0.5."
    )


def _how_scored(run: Run, evaluation: Evaluation) -> str:
    averaging = evaluation.rule.averaging
    cases = words.count(
        (evaluation.labels != averaging.unflagged).sum() / evaluation.scorer.repeats, "real case"
    )
    if not averaging.binary:
        return f"Scored {evaluation.method}, with {cases} of the rarer classes."
    classes = run.dataset.classes
    class_name = words.quoted(classes.names[classes.positive])
    return f"Scored {evaluation.method}, with {cases} of {class_name}."


def _usual_against_tuned(run: Run, evaluation: Evaluation) -> str:
    threshold = "the chosen one" if run.recipe.holds_a_threshold else "a tuned one"
    usual = _Tally.of(evaluation, "original")
    tuned = _Tally.of(evaluation, "original_tuned")
    return (
        f"At the usual threshold, the model caught {usual.caught} and missed {usual.missed}, "
        f"with {usual.false_alarms}. "
        f"With {threshold}, it caught {tuned.caught} and missed {tuned.missed}, with {tuned.false_alarms}."
    )


def _balanced_against_original(run: Run, evaluation: Evaluation) -> str:
    thresholds = "the chosen threshold" if run.recipe.holds_a_threshold else "tuned thresholds"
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
    if difference.is_identical:
        return f"{goal_heading(goal)} is identical on both sides: {after}."
    return f"{goal_heading(goal)} went from {before} to {after}. {true_change(difference, goal)}"


def _visible_gain(evaluation: Evaluation, goal: Goal) -> float:
    return _VISIBLE_GAIN * abs(evaluation.untuned.original) if goal.metric == "cost" else _VISIBLE_GAIN


def _threshold_effect(evaluation: Evaluation, goal: Goal) -> str:
    """Why a gain at the usual threshold alone does not count."""
    before = goal_figure(evaluation.untuned.original, goal)
    after = goal_figure(evaluation.untuned.balanced, goal)
    change = f"At the usual threshold of 0.5, {metrics.goal_title(goal)} went from {before} to {after}"
    if evaluation.tuned.original >= evaluation.untuned.balanced - _visible_gain(evaluation, goal):
        reached = goal_figure(evaluation.tuned.original, goal)
        return (
            f"{change}, but a gain there alone is a threshold effect: "
            f"the original rows reach {reached} just by moving the threshold."
        )
    return (
        f"{change}, but a gain there alone counts as a threshold effect, "
        "since rebalancing gives one even on pure noise."
    )


def _accuracy_paradox(run: Run, evaluation: Evaluation) -> str:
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
