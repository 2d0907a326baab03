"""What has moved in a scored file, and how the model did on it beside what the report promised."""

from collections.abc import Mapping, Sequence

from .. import words
from ..drift.outcomes import Outcomes
from ..evaluation.evaluate import Evaluation
from ..evaluation.intervals import Estimate
from ..models.metrics import METRICS, tallies, whole_counts
from ..table.schema import Shift
from . import figures
from .blocks import Block, Bullets, Cell, Section, Text, TextTable

_COMPARED = ("recall", "precision", "f1", "specificity", "roc_auc", "pr_auc")


def drift_sections(
    shifts: Sequence[Shift] | None, outcomes: Outcomes | None, promised: Evaluation | None
) -> list[Section]:
    sections = []
    if outcomes:
        sections.append(Section("How the model did", outcome_blocks(outcomes, promised)))
    if shifts:
        sections.append(Section("What has moved", [Bullets([shift.sentence for shift in shifts])]))
    elif shifts is not None:
        sections.append(Section("What has moved", [Text("Nothing: these rows are like the training rows.")]))
    return sections


def outcome_blocks(outcomes: Outcomes, promised: Evaluation | None) -> list[Block]:
    compared = [metric for metric in _COMPARED if metric in outcomes.defined]
    now = outcomes.scores.overall
    caught, missed, false_alarms = tallies(whole_counts(outcomes.scores.confusion), outcomes.averaging)
    blocks: list[Block] = [
        Text(
            f"Checked on {words.count(outcomes.rows)} with a known outcome. The model caught "
            f"{words.count(caught, 'case')} and missed {missed:,}, with {words.count(false_alarms, 'false alarm')}."
        )
    ]
    if outcomes.ranked_rows:
        sample = (
            f"The AUCs are from a fair sample of {outcomes.ranked_rows:,} of the rows, weighted by class."
        )
        blocks.append(Text(sample, "aside"))
    if len(outcomes.defined) < len(METRICS):
        blocks.append(Text("The outcomes are all of one class, so most scores cannot be measured.", "aside"))
    header = ["Score", "This file", "95% interval"]
    rows = [[METRICS[metric][0], *_cells(now[metric])] for metric in compared]
    if promised:
        before = promised.scores["balanced_tuned"].overall
        header += ["The report", "95% interval"]
        rows = [[*row, *_cells(before[metric])] for row, metric in zip(rows, compared, strict=True)]
        blocks.insert(0, against_the_report({metric: now[metric] for metric in compared}, before))
    return [*blocks, TextTable(header, rows)]


def against_the_report(now: Mapping[str, Estimate], before: Mapping[str, Estimate]) -> Text:
    """With few cases the intervals overlap even when a score has halved, and that must not pass for good news."""
    if worse := [METRICS[metric][0] for metric in now if now[metric].high < before[metric].low]:
        return Text(f"The model did clearly worse than the report promised: {words.listing(worse)}.", "bad")
    if lower := [METRICS[metric][0] for metric in now if now[metric].value < before[metric].low]:
        return Text(
            f"The model did worse than the report promised, though that could be chance: {words.listing(lower)}. "
            "Check it again on more rows.",
            "warning",
        )
    return Text("No score is below the range that the report promised.", "strong")


def _cells(estimate: Estimate) -> list[Cell]:
    return [figures.score(estimate.value), figures.score_interval(estimate)]
