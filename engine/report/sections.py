"""Puts a run's report together."""

import json
import platform
from datetime import date
from importlib import metadata

from .. import VERSION, words
from ..arrays import Ints
from ..evaluation.evaluate import RESULTS, Evaluation
from ..evaluation.leaderboard import Leaderboard
from ..models import metrics
from ..models.catalogue import MODELS
from ..models.threshold import Curve
from ..recipe import Goal
from ..runs import Run
from ..sampling.counts import present_ratio
from . import charts
from .blocks import Block, Bullets, ColourRole, Listing, Plot, Report, Section, Text, TextTable
from .tables import OUTCOME_HEADER, confusion_grid, leaderboard, outcome_cells, with_interval
from .verdict import (
    accuracy_paradox,
    figure,
    recommendation,
    reconciliation,
    run_title,
    sign_of,
    verdict_on,
)  # fmt: skip

CROSS_VALIDATION_WARNING = (
    "Do not cross-validate on the balanced rows, or split them again: a row and those made from it would "
    "land on both sides, and the scores would be inflated. Train on the balanced rows, and test on real "
    "ones that were set aside."
)
NOT_ANONYMOUS = "New rows are not anonymised. They are built from real rows, and deserve the same care."
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "imbalanced-learn", "pandas", "pyarrow")
_MOST_LISTED = 60


def build_report(run: Run) -> Report:
    found = run.scored
    sections = [_verdict(run), _rows(run)]
    if found:
        sections += [_catching(run, found), _probabilities(run, found), _columns(run, found)]
    if len(run.resampled.made) or not run.resampled.kept_mask.all():
        sections.append(_new_rows(run))
    if run.leaderboard:
        sections.append(_comparison(run, run.leaderboard))
    sections.append(Section("Notes", [Bullets([*run.notes, CROSS_VALIDATION_WARNING])]))
    if found:
        sections += [_all_metrics(run, found), _confusions(run, found)]
    if run.resampled.rules:
        sections.append(_rules(run))
    sections.append(_to_repeat(run))
    subtitle = f"{run_title(run)} · target {words.quoted(run.dataset.target.name)} · {date.today():%d %B %Y}"
    return Report(f"Rebalancing report: {run.dataset.table.source.name}", subtitle, sections)


def _shown_results(run: Run) -> dict[str, str]:
    return {
        name: title
        for name, title in RESULTS.items()
        if run.recipe.strategy != "none" or "balanced" not in name
    }


def _verdict(run: Run) -> Section:
    verdict, found = verdict_on(run), run.scored
    blocks: list[Block] = [Text(verdict.headline, verdict.tone), *map(Text, verdict.findings)]
    blocks += [Text(warning, "warning") for warning in verdict.warnings]
    if found:
        rows = [
            [title, *outcome_cells(found.scores[name].confusion, found.rule.averaging)]
            for name, title in _shown_results(run).items()
        ]
        header = [f"Model: {MODELS[found.original.model.name].title}", *OUTCOME_HEADER]
        if (goal := run.recipe.goal).metric in ("cost", "kappa", "balanced_accuracy"):
            header.append(words.capital(metrics.goal_title(goal)))
            for cells, name in zip(rows, _shown_results(run), strict=True):
                cells.append(
                    figure(
                        sign_of(goal)
                        * float(metrics.goal_score(found.scores[name].confusion, goal, found.rule.averaging))
                    )
                )
        legend = (
            "Recall is the share of real cases caught; precision, the share of flags that were right; F1 "
            "combines them."
        )
        averaged = (
            ""
            if found.rule.averaging.binary
            else " With several classes, each is the average over the classes."
        )
        blocks += [
            TextTable(header, rows),
            Text(f"{legend}{averaged} {accuracy_paradox(run, found)}", "aside"),
        ]
    return Section("Verdict", blocks)


def _rows(run: Run) -> Section:
    classes, plan, weights = run.dataset.classes, run.plan, run.resampled.class_weights
    columns = {
        "In the file": classes.counts,
        "Test": classes.count(plan.split.test),
        "Training": plan.before,
    }
    if run.resampled.before_cleaning is not None:
        columns["Before cleaning"] = run.resampled.before_cleaning
    columns["Balanced"] = run.after
    rows = [
        [label, *(f"{counts[place]:,}" for counts in columns.values())]
        for place, label in enumerate(classes.labels)
    ]
    rows.append(["All", *(f"{counts.sum():,}" for counts in columns.values())])
    header = ["Class", *columns]
    if weights is not None:
        header.append("Weight")
        rows = [
            [*row, weight]
            for row, weight in zip(rows, [*(f"{weight:.4g}" for weight in weights), ""], strict=True)
        ]
    chart = charts.before_and_after(
        classes, plan.before, run.after * (1 if weights is None else weights), weights is not None
    )
    return Section("Rows", [Text(reconciliation(run)), TextTable(header, rows), chart])


def _catching(run: Run, found: Evaluation) -> Section:
    classes = run.dataset.classes
    positive = classes.positive
    colour_roles: dict[str, ColourRole] = {"original": "before", "balanced": "after"}
    curves = {
        RESULTS[name]: (
            Curve.of(found.predictions[name].probabilities[:, positive], found.labels == positive),
            colour_role,
        )
        for name, colour_role in colour_roles.items()
        if name in _shown_results(run)
    }
    if found.rule.boosts is None:
        line = (
            f"The tuned model flags a row when its corrected probability is {found.rule.threshold:.3g} or "
            "more."
        )
    else:
        boosts = words.listing(
            (
                f"{words.quoted(label)} × {boost:.3g}"
                for label, boost in classes.named(found.rule.boosts).items()
            ),
            12,
        )
        line = (
            "The tuned model picks the class with the highest corrected probability, after boosts of "
            f"{boosts}."
        )
    chosen = run.recipe.threshold is not None or run.recipe.class_boosts
    origin = (
        "That comes from the recipe."
        if chosen
        else f"That was tuned for {metrics.goal_title(run.recipe.goal)} on training rows alone."
    )
    reading = (
        f"The curves show every possible threshold for {words.quoted(classes.labels[positive])}. Higher is "
        "better."
    )
    return Section("Threshold", [Text(f"{line} {origin} {reading}"), *charts.curve_charts(curves)[:2]])


def _probabilities(run: Run, found: Evaluation) -> Section:
    classes = run.dataset.classes
    raw, corrected = (
        found.predictions[name].probabilities[:, classes.positive] for name in ("balanced", "balanced_tuned")
    )
    is_case = found.labels == classes.positive
    before, after = (found.scores[name].overall["brier"].value for name in ("balanced", "balanced_tuned"))
    text = (
        f"{words.quoted(classes.labels[classes.positive])} is really {words.percent(is_case.mean())} of the "
        "scored rows. "
        f"As trained, the model gives it an average probability of {words.percent(raw.mean())}; corrected "
        "to the real "
        f"class shares, {words.percent(corrected.mean())}. The Brier score, where lower is better, goes "
        f"from {before:.4f} to {after:.4f}."
    )
    aside = (
        "Any model trained on rebalanced rows overstates the rare class. Scoring new rows in EvenSheet "
        "corrects for that."
    )
    return Section(
        "Probabilities", [Text(text), Text(aside, "aside"), charts.calibration(raw, corrected, is_case)]
    )


def _columns(run: Run, found: Evaluation) -> Section:
    chart = charts.importance(found.importance)
    blocks: list[Block] = (
        [
            Text(
                "How much worse the model ranks rows when one column is scrambled. This shows reliance, "
                "not cause."
            ),
            chart,
        ]
        if chart.categories
        else [Text("No single column makes a measurable difference to the model.")]
    )
    if unused := [
        [column_role.name, column_role.reason]
        for column_role in run.dataset.column_roles
        if column_role.role in ("identifier", "ignored")
    ]:
        blocks.append(TextTable(["Not used to predict", "Why"], unused[:_MOST_LISTED], text_columns=2))
    return Section("The columns that matter most", blocks)


def _new_rows(run: Run) -> Section:
    quality, predictors, rules = run.quality, run.dataset.predictors, run.resampled.rules
    blocks: list[Block] = [charts.row_map(quality, run.dataset.classes)] if quality and predictors else []
    if not len(run.resampled.made):
        return Section("The removed rows", blocks)
    if quality and predictors:
        equal = words.percent(quality.share_equal_to_real)
        blocks.insert(
            0,
            Text(
                f"{words.count(len(run.resampled.made))} were made. {equal} of them equal a real row on "
                "every predictor."
            ),
        )
        names = [column.name for column in predictors]
        leading = next(iter(run.scored.importance), names[0]) if run.scored else names[0]
        blocks.append(charts.real_against_new(quality, names.index(leading)))
    blocks.append(Text(NOT_ANONYMOUS, "warning"))
    if rules:
        blocks.insert(
            1, Text(f"They keep {words.count(len(rules), 'rule')} between columns, listed in the details.")
        )
    return Section("The new rows", blocks)


def _rules(run: Run) -> Section:
    rules = run.resampled.rules
    sentences = [rule.sentence(run.dataset.predictors) for rule in rules[:_MOST_LISTED]]
    more = [f"And {words.count(len(rules) - _MOST_LISTED, 'more rule')}."] if rules[_MOST_LISTED:] else []
    return Section("Rules that new rows keep", [Bullets([*sentences, *more])], detail=True)


def board_charts(board: Leaderboard, goal: Goal, counts: Ints) -> list[Plot]:
    return charts.comparison_charts(
        board, present_ratio(counts), words.capital(metrics.goal_title(goal)), sign_of(goal)
    )


def _comparison(run: Run, board: Leaderboard) -> Section:
    goal = run.recipe.goal
    grid = leaderboard(board, goal)
    method = (
        f"{len(board.entries)} candidates were compared on folds of "
        f"{words.count(board.rows, 'training row')}, never on the test rows."
    )
    leading = [
        row
        for place, (row, entry) in enumerate(zip(grid.rows, board.entries, strict=True))
        if place < 12 or entry.failure
    ]
    answer = Text(" ".join([method, *recommendation(board, goal)]))
    return Section(
        "Comparison",
        [
            answer,
            TextTable(grid.header, leading, text_columns=3),
            *board_charts(board, goal, run.plan.before),
        ],
    )


def _all_metrics(run: Run, found: Evaluation) -> Section:
    rows = [
        [title, *(with_interval(found.scores[name].overall[metric]) for name in RESULTS)]
        for metric, (title, _) in metrics.METRICS.items()
    ]
    blocks: list[Block] = [
        Text(
            "Under each figure is its 95% interval: the range that other test rows could plausibly give.",
            "aside",
        ),
        TextTable(["Metric", *RESULTS.values()], rows),
        TextTable(["Metric", "What it means"], list(metrics.METRICS.values()), text_columns=2),
    ]
    for name, title in _shown_results(run).items() if not found.rule.averaging.binary else ():
        by_class = [
            [
                run.dataset.classes.labels[label],
                *(with_interval(scores[metric]) for metric in metrics.CLASS_METRICS),
            ]
            for label, scores in found.scores[name].by_class.items()
        ]
        if name != "always_common":
            blocks.append(
                TextTable(
                    ["Class", *(metrics.METRICS[metric][0] for metric in metrics.CLASS_METRICS)],
                    by_class,
                    title,
                )
            )
    return Section("Every metric", blocks, detail=True)


def _confusions(run: Run, found: Evaluation) -> Section:
    labels, shown = run.dataset.classes.labels, list(_shown_results(run).items())[1:]
    return Section(
        "Confusion matrices",
        [confusion_grid(found.scores[name].confusion, labels, title) for name, title in shown],
        detail=True,
    )


def _to_repeat(run: Run) -> Section:
    source = run.dataset.table.source
    versions = ", ".join(f"{library} {metadata.version(library)}" for library in _LIBRARIES)
    facts = [
        ["File", source.name + (f", sheet {source.reading.sheet}" if source.reading.sheet else "")],
        ["SHA-256", source.sha256],
        ["Versions", f"EvenSheet {VERSION}, Python {platform.python_version()}, {versions}"],
    ]
    blocks: list[Block] = [
        Text("The same file, recipe and versions give the same rows and scores. The recipe is below."),
        TextTable(["Input", ""], facts, text_columns=2),
        Listing(json.dumps(json.loads(run.recipe.to_json()), ensure_ascii=False)),
    ]
    return Section("To repeat this", blocks, detail=True)
