"""The sections at the end of a report, which stay folded on screen."""

import json

from .. import words
from ..evaluation.evaluate import Evaluation
from ..models.metrics import CLASS_METRICS, METRICS
from ..runs import Run
from . import figures
from .blocks import Block, Bullets, Cell, Listing, Section, Text, TextTable
from .figures import with_interval
from .preparing import source_rows
from .settings import settings_table
from .tables import confusion_table, result_titles, shown_results

_MAX_RULES_LISTED = 60


def every_metric(run: Run, evaluation: Evaluation) -> Section:
    titles = shown_results(run)
    rows: list[list[Cell]] = [
        [title, *(_metric_cell(run, evaluation, result, metric) for result in titles)]
        for metric, (title, _) in METRICS.items()
    ]
    legend = (
        "Under each model's figure is its 95% interval: the range that other test rows could plausibly give."
    )
    blocks: list[Block] = [
        Text(legend, "aside"),
        TextTable(["Metric", *titles.values()], rows),
        TextTable(["Metric", "What it means"], list(METRICS.values()), text_columns=2),
    ]
    if not evaluation.rule.averaging.binary:
        blocks += [_metrics_by_class(run, evaluation, result) for result in _model_results(run)]
    return Section("Every metric", blocks, detail=True)


def _metric_cell(run: Run, evaluation: Evaluation, result: str, metric: str) -> Cell:
    """A baseline gets no interval, which would allow for errors that it cannot make."""
    estimate = evaluation.scores[result].overall[metric]
    shown = figures.small_score(estimate.value) if metric == "brier" else figures.score(estimate.value)
    return with_interval(estimate, shown.decimals) if result in _model_results(run) else shown


def _model_results(run: Run) -> list[str]:
    return [result for result in shown_results(run) if not result.startswith("always")]


def _metrics_by_class(run: Run, evaluation: Evaluation, result: str) -> TextTable:
    labels = run.dataset.classes.names
    titles = {metric: title for metric, (title, _) in METRICS.items()}
    header = ["Class", *(titles[metric] for metric in CLASS_METRICS)]
    rows: list[list[Cell]] = [
        [labels[label], *(with_interval(scores[metric]) for metric in CLASS_METRICS)]
        for label, scores in evaluation.scores[result].by_class.items()
    ]
    return TextTable(header, rows, result_titles(run)[result])


def confusion_matrices(run: Run, evaluation: Evaluation) -> Section:
    matrices = [
        confusion_table(
            evaluation.scores[result].confusion, run.dataset.classes.names, result_titles(run)[result]
        )
        for result in _model_results(run)
    ]
    return Section("Confusion matrices", matrices, detail=True)


def rules_kept(run: Run) -> Section:
    rules = run.rule_sentences
    sentences = rules[:_MAX_RULES_LISTED]
    if len(rules) > _MAX_RULES_LISTED:
        more_rules = words.count(len(rules) - _MAX_RULES_LISTED, "more rule")
        sentences.append(f"And {more_rules}.")
    return Section("Rules that new rows keep", [Bullets(sentences)], detail=True)


def how_to_repeat(run: Run) -> Section:
    table = run.dataset.table
    inputs = [
        *source_rows(table),
        ["Versions", ", ".join(f"{name} {version}" for name, version in run.versions.items())],
    ]
    recipe_on_one_line = json.dumps(json.loads(run.recipe_json), ensure_ascii=False)
    blocks: list[Block] = [
        Text("The same file, recipe and versions give the same rows and scores. The recipe is below."),
        TextTable(["Input", ""], inputs, text_columns=2),
        Listing(recipe_on_one_line, settings_table(run.recipe, len(run.plan.before), table.preparation)),
    ]
    return Section("To repeat this", blocks, detail=True)
