"""The part of `score`'s answer that compares the scored file with the training file."""

from ..evaluation.evaluate import Evaluation
from ..models.metrics import METRICS
from ..report.blocks import Text, TextTable
from ..report.drift import outcome_blocks
from ..scoring.scores import Scoring
from .command import Facts, aligned
from .facts import metric_facts


def drift_answer(scoring: Scoring, promised: Evaluation | None) -> tuple[Facts, list[str]]:
    shifts = scoring.shifts or ()
    sentences = [f"{shift.sentence} {shift.hint}".strip() for shift in shifts]
    facts: Facts = {
        "drift": [
            {"column": shift.column, "sentence": sentence}
            for shift, sentence in zip(shifts, sentences, strict=True)
        ]
    }
    lines = (
        ["", "What has moved, worst first:", *(f"  {sentence}" for sentence in sentences)] if shifts else []
    )
    if outcomes := scoring.outcomes:
        labels = scoring.trained_on.classes.labels
        undefined = {metric: None for metric in METRICS if metric not in outcomes.defined}
        facts["metrics"] = metric_facts(outcomes.scores, labels) | undefined
        if promised:
            facts["promised"] = metric_facts(promised.scores["balanced_tuned"], labels)
        lines.append("")
        for block in outcome_blocks(outcomes, promised):
            if isinstance(block, TextTable):
                lines += aligned(block)
            elif isinstance(block, Text):
                lines.append(block.text)
    return facts, lines
