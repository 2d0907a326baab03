"""Tables that the report and the window's own pages share."""

from collections.abc import Sequence

import numpy as np

from .. import words
from ..arrays import Floats, Numbers
from ..evaluation.evaluate import RESULTS, Evaluation
from ..evaluation.intervals import Estimate
from ..evaluation.leaderboard import Leaderboard
from ..evaluation.scorer import Baseline
from ..models import metrics
from ..models.catalogue import MODELS
from ..models.metrics import Averaging
from ..models.threshold import Curve
from ..recipe import Goal
from ..runs import Run
from . import figures
from .blocks import Cell, Figure, TextTable
from .figures import baseline_name, goal_heading
from .recommendation import describe, standing
from .run_description import run_title

_WIDEST_MATRIX = 8
"""With more classes, each gets a summary in place of the full confusion matrix."""
_MAX_LABEL_LENGTH = 24
_GOALS_WITH_OWN_COLUMN = ("cost", "capacity", "kappa", "balanced_accuracy")
"""These cannot be read from the figures under OUTCOME_HEADER."""
_THRESHOLDS = (
    0.001,
    0.002,
    0.005,
    0.01,
    0.02,
    0.03,
    0.05,
    0.075,
    0.1,
    0.15,
    0.2,
    0.25,
    0.3,
    0.4,
    0.5,
    0.6,
    0.7,
    0.8,
    0.9,
)
"""Closer together near 0, where rare classes have their useful thresholds."""
OUTCOME_HEADER = ("Caught", "Missed", "False alarms", "Recall", "Precision", "Accuracy", "F1")
_MEANS_HEADER = ("Mean recall", "Mean precision", "Accuracy", "Mean F1")


def result_titles(run: Run) -> dict[str, str]:
    """A recipe's threshold is not called tuned, since it may be the user's own or the usual one."""
    if not run.recipe.holds_a_threshold:
        return RESULTS
    return RESULTS | {
        "original_tuned": "Original, set threshold",
        "balanced_tuned": "Balanced, set threshold",
    }


def shown_results(run: Run) -> dict[str, str]:
    """The titles of the results worth showing. Without rebalancing, the balanced ones would be repeats."""
    scored = run.scored.scores if run.scored else {}
    titles = {result: title for result, title in result_titles(run).items() if result in scored}
    if run.recipe.strategy != "none":
        return titles
    return {result: title for result, title in titles.items() if "balanced" not in result}


def class_counts_table(run: Run) -> TextTable:
    classes = run.dataset.classes
    stages = {"In the file": classes.whole_counts}
    if any(classes.undrawn):
        stages["Drawn"] = classes.counts
    stages |= {"Test": classes.count(run.plan.split.test), "Training": run.plan.before}
    if run.resampled.before_cleaning is not None:
        stages["Before cleaning"] = run.resampled.before_cleaning
    stages["Balanced"] = run.after

    columns: dict[str, list[Cell]] = {"Class": [*classes.names, "All"]}
    for title, counts in stages.items():
        columns[title] = [figures.count(count) for count in (*counts, counts.sum())]
    if run.resampled.class_weights is not None:
        columns["Weight"] = [*map(figures.number, run.resampled.class_weights), ""]
    return TextTable(list(columns), [list(row) for row in zip(*columns.values(), strict=True)])


def outcomes_table(run: Run, evaluation: Evaluation) -> TextTable:
    """A line for each result. With several classes it has only means, which no count would add up to."""
    goal = run.recipe.goal
    averaging = evaluation.rule.averaging
    shows_goal = goal.metric in _GOALS_WITH_OWN_COLUMN
    model = f"Model: {MODELS[evaluation.model.name].title}"
    header = [model, *(OUTCOME_HEADER if averaging.binary else _MEANS_HEADER)]
    if shows_goal:
        header.append(goal_heading(goal))
    rows: list[list[Cell]] = []
    for result, title in shown_results(run).items():
        counts = evaluation.scores[result].confusion
        cells = outcome_cells(counts, averaging) if averaging.binary else _mean_cells(counts, averaging)
        row: list[Cell] = [title, *cells]
        if shows_goal:
            row.append(figures.goal_score(evaluation.goal_score(result, goal), goal))
        rows.append(row)
    return TextTable(header, rows)


def _mean_cells(counts: Numbers, averaging: Averaging) -> list[Figure]:
    scores = metrics.count_metrics(counts, averaging)
    shares = [figures.share(scores[metric]) for metric in ("recall", "precision", "accuracy")]
    return [*shares, figures.score(scores["f1"])]


def class_outcomes_table(run: Run, evaluation: Evaluation, result: str) -> TextTable:
    counts = evaluation.scores[result].confusion
    scores = metrics.class_metrics(counts)
    whole = metrics.whole_counts(counts)
    rows: list[list[Cell]] = []
    for label, name in enumerate(run.dataset.classes.names):
        actual, caught, flagged = whole[label].sum(), whole[label, label], whole[:, label].sum()
        tallies = [figures.count(tally) for tally in (actual, caught, actual - caught, flagged - caught)]
        recall: Cell = figures.share(scores["recall"][label]) if actual else ""
        precision: Cell = figures.share(scores["precision"][label]) if counts[:, label].any() else ""
        f1: Cell = figures.score(scores["f1"][label]) if actual else ""
        rows.append([name, *tallies, recall, precision, f1])
    header = ["Class", "Rows", "Caught", "Missed", "Wrong flags", "Recall", "Precision", "F1"]
    return TextTable(header, rows, result_titles(run)[result])


def leaderboard_table(leaderboard: Leaderboard, goal: Goal) -> TextTable:
    """A row for each of `leaderboard.lines`."""
    rows: list[list[Cell]] = []
    for line in leaderboard.lines:
        if isinstance(line, Baseline):
            estimate: Estimate | None = line.score.estimate()
            texts = [f"No model: {baseline_name(line)}", "", standing(line, leaderboard)]
        else:
            estimate = line.score
            threshold = "Tuned" if line.candidate.tuned else "0.5"
            texts = [describe(line.candidate, leaderboard.n_classes), threshold, standing(line, leaderboard)]
        scores: list[Cell] = ["", ""]
        if estimate:
            scores = [figures.goal_score(estimate.value, goal), figures.goal_interval(estimate, goal)]
        rows.append([*texts, *scores])
    header = ["Candidate", "Threshold", "Standing", goal_heading(goal), "95% interval"]
    return TextTable(header, rows, text_columns=3)


def confusion_table(counts: Numbers, labels: tuple[str, ...], title: str = "") -> TextTable:
    counts = metrics.whole_counts(counts)
    if len(labels) > _WIDEST_MATRIX:
        return _confusion_summary(counts, labels, title)
    header = ["", *(f"Said {words.shorten(label, _MAX_LABEL_LENGTH)}" for label in labels)]
    rows: list[list[Cell]] = [
        [f"Really {label}", *map(figures.count, row)] for label, row in zip(labels, counts, strict=True)
    ]
    return TextTable(header, rows, title)


def _confusion_summary(counts: Numbers, labels: tuple[str, ...], title: str) -> TextTable:
    right_counts = np.diag(counts)
    wrong_counts = counts - np.diag(right_counts)
    rows: list[list[Cell]] = []
    for label, right, wrong in zip(labels, right_counts, wrong_counts, strict=True):
        mistaken_for = labels[wrong.argmax()] if wrong.any() else ""
        rows.append([label, mistaken_for, figures.count(right), figures.count(wrong.sum())])
    return TextTable(["Really", "Most often mistaken for", "Right", "Wrong"], rows, title, text_columns=2)


def outcome_cells(counts: Numbers, averaging: Averaging) -> list[Figure]:
    """The figures under OUTCOME_HEADER. With several classes, recall and precision are for all cases together."""
    scores = metrics.count_metrics(counts, averaging)
    tallies = [figures.count(tally) for tally in metrics.tallies(metrics.whole_counts(counts), averaging)]
    shares = [figures.share(share) for share in (*metrics.flag_shares(counts, averaging), scores["accuracy"])]
    return [*tallies, *shares, figures.score(scores["f1"])]


def figures_table(
    counts: Numbers, averaging: Averaging, goal: Goal, amounts: Floats | None = None
) -> TextTable:
    scores = metrics.count_metrics(counts, averaging)
    recall, precision = metrics.flag_shares(counts, averaging)
    rows: list[list[Cell]] = [
        ["Cases caught (recall)", figures.share(recall)],
        ["Flags that are right (precision)", figures.share(precision)],
    ]
    for metric in ("f1", "balanced_accuracy", "kappa"):
        title, _ = metrics.METRICS[metric]
        rows.append([title, figures.score(scores[metric])])
    if goal.metric == "cost":
        rows.append(["Total cost", figures.count(metrics.total_cost(counts, goal, averaging, amounts))])
    return TextTable(["At this setting", ""], rows)


def thresholds_table(curve: Curve, goal: Goal) -> TextTable:
    header = ["Threshold", *OUTCOME_HEADER]
    if goal.metric == "cost":
        header.insert(1, "Total cost")
    costs = curve.costs(goal)
    rows: list[list[Cell]] = []
    for threshold in _THRESHOLDS:
        index = curve.index_of(threshold)
        row: list[Cell] = [
            figures.number(threshold),
            *outcome_cells(curve.confusions(index), Curve.AVERAGING),
        ]
        if goal.metric == "cost":
            row.insert(1, figures.count(costs[index]))
        rows.append(row)
    return TextTable(header, rows)


def runs_side_by_side(runs: Sequence[Run]) -> TextTable:
    """With each run's goal and threshold, since one that was tuned for costs has a low F1 on purpose."""
    rows: list[list[Cell]] = []
    for number, run in enumerate(runs, 1):
        model, effect = "", "not scored"
        threshold: Cell = ""
        outcomes: Sequence[Cell] = [""] * len(OUTCOME_HEADER)
        if evaluation := run.scored:
            rule = evaluation.rule
            model = MODELS[evaluation.model.name].title
            effect = "" if run.recipe.strategy == "none" else evaluation.tuned.effect
            threshold = figures.small_score(rule.threshold) if rule.averaging.binary else ""
            outcomes = outcome_cells(evaluation.scores["balanced_tuned"].confusion, rule.averaging)
        texts = [
            f"{number}: {run_title(run)}",
            run.dataset.target.name,
            model,
            goal_heading(run.recipe.goal),
            effect,
        ]
        rows.append([*texts, figures.count(run.after.sum()), threshold, *outcomes])
    text_header = ["Run", "Target", "Model", "Goal", "Effect"]
    return TextTable(
        [*text_header, "Rows", "Threshold", *OUTCOME_HEADER], rows, text_columns=len(text_header)
    )
