"""The commands. Each runs the window's jobs, and answers in JSON and in text."""

from argparse import Namespace
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Protocol

from .. import jobs, words
from ..errors import UserError
from ..evaluation.evaluate import RESULTS, Evaluation
from ..evaluation.leaderboard import Entry
from ..export.destination import Destination
from ..export.sheets import moved_columns
from ..files.saving import Writer, check_targets, save_all
from ..models.metrics import METRICS
from ..progress import Progress
from ..recipe import Goal, Recipe, ratio_text
from ..report.blocks import Report, TextTable
from ..report.html import Pictures, render_html
from ..report.tables import leaderboard
from ..report.verdict import as_shown, recommendation, reconciliation, run_title, verdict_on
from ..runs import Run
from ..sampling.advice import advise, slowness
from ..table.dataset import Dataset
from ..table.roles import ColumnRole
from .options import recipe_from


class Printer(Protocol):
    """Draws with Qt, which the engine never imports."""

    def pictures(self, report: Report) -> Pictures: ...
    def pdf(self, html: str) -> bytes: ...


@dataclass(frozen=True)
class Context:
    options: Namespace
    progress: Progress
    printer: Callable[[], Printer]
    """Raises UserError where Qt cannot be loaded."""
    tell: Callable[[str], None]


@dataclass(frozen=True)
class Answer:
    facts: dict[str, Any]
    lines: list[str]
    notes: list[str]


def _aligned(grid: TextTable) -> list[str]:
    rows = [[words.shorten(cell, 90) for cell in row] for row in [grid.header, *grid.rows]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return [
        "  ".join(
            cell.ljust(widths[at]) if at < grid.text_columns else cell.rjust(widths[at])
            for at, cell in enumerate(row)
        ).rstrip()
        for row in rows
    ]


def _open(context: Context, path: Path) -> tuple[Dataset, Recipe, list[str]]:
    asked = recipe_from(context.options)
    dataset, recipe = jobs.open_dataset(path, asked, context.progress)
    guessed = (
        []
        if asked.target
        else [
            f"The target was guessed to be {words.quoted(dataset.target.name)}. Name another with --target."
        ]
    )
    return dataset, recipe, guessed


def _pictures(context: Context, report: Report, notes: list[str]) -> Pictures:
    context.progress.step("Drawing the charts")
    try:
        return context.printer().pictures(report)
    except UserError as error:
        notes.append(f"The report has no charts. {error}")
        return {}


def _column_facts(column_role: ColumnRole) -> dict[str, Any]:
    column = column_role.column
    return {
        "name": column.name,
        "kind": column.kind,
        "role": column_role.role,
        "blanks": column.blanks,
        "distinct": column.distinct,
        "reason": column_role.suspicion or column_role.reason,
        "suspicious": bool(column_role.suspicion),
    }


def inspect(context: Context) -> Answer:
    recipe, progress = recipe_from(context.options), context.progress
    recipe.check()
    table = jobs.open_table(context.options.file, recipe.reading, progress)
    reading = table.source.reading
    facts: dict[str, Any] = vars(reading) | {"header_row": reading.header_row or None, "rows": len(table)}
    try:
        dataset, recipe = jobs.apply_recipe(table, recipe, progress)
    except UserError as error:
        if recipe.target:
            raise
        column_roles, notes = (
            jobs.guess_roles(table, recipe, progress),
            [*table.doubts, *table.notes, str(error)],
        )
        facts |= {"target": None, "classes": {}, "advice": ""}
    else:
        column_roles, notes, advice = list(dataset.column_roles), list(dataset.notes), advise(dataset)
        classes = dataset.classes.named(dataset.classes.counts)
        facts |= {
            "target": dataset.target.name,
            "classes": classes,
            "advice": " ".join(advice.sentences),
            "strategies": advice.strategies,
        }
        if context.options.rules:
            facts["rules"] = jobs.find_rules(dataset, jobs.split_rows(dataset, recipe), progress)
    facts["columns"] = [_column_facts(column_role) for column_role in column_roles]

    sheet = f", sheet {words.quoted(reading.sheet)}" if reading.sheet else ""
    header = f"header in row {reading.header_row}" if reading.header_row else "no header"
    shown = ("name", "kind", "role", "blanks", "distinct", "reason")
    lines = [
        f"{table.source.name}{sheet}: {words.count(len(table))}, {words.count(len(column_roles), 'column')}, "
        f"{header}",
        "",
    ]
    lines += _aligned(
        TextTable(shown, [[str(column[key]) for key in shown] for column in facts["columns"]], text_columns=6)
    )
    if facts["target"]:
        counts = [[label, f"{rows:,}"] for label, rows in facts["classes"].items()]
        lines += ["", *_aligned(TextTable([facts["target"], "rows"], counts)), "", *advice.sentences]
    lines += [f"[{key}] {sentence}" for key, sentence in facts.get("rules", {}).items()]
    return Answer(facts, lines, notes)


def balance(context: Context) -> Answer:
    options, progress = context.options, context.progress
    destination = Destination(
        options.output, options.overwrite, not options.no_report, options.pdf, [options.recipe]
    )
    check_targets([destination.possible_files()["rows"]], [options.file, options.recipe], options.overwrite)
    dataset, recipe, notes = _open(context, options.file)
    plan = jobs.plan_run(dataset, recipe)
    destination.check(plan)
    to_pdf = context.printer().pdf if destination.report and destination.pdf else None
    if slow := slowness(dataset, plan.strategy, plan.before, plan.wanted):
        context.tell(slow)
    run, report, pictures = jobs.balance(plan, progress), None, None
    if destination.report:
        run = jobs.evaluate(run, progress)
        report = jobs.build_report(run)
        pictures = _pictures(context, report, notes)
    exported = jobs.export_run(run, destination, progress, report, pictures, to_pdf)

    classes = dataset.classes
    facts: dict[str, Any] = {
        "before": classes.named(plan.before),
        "after": classes.named(run.after),
        "test": classes.named(classes.count(plan.split.test)),
        "files": [str(path) for path in exported.files.values()],
        "rules": [rule.sentence(dataset.predictors) for rule in run.resampled.rules],
    }
    if run.resampled.before_cleaning is not None:
        facts["before_cleaning"] = classes.named(run.resampled.before_cleaning)
    if run.resampled.class_weights is not None:
        facts["weights"] = classes.named(run.resampled.class_weights)
    counts = [
        [label, *(f"{facts[part][label]:,}" for part in ("before", "after", "test"))]
        for label in classes.labels
    ]
    lines = [
        run_title(run),
        *_aligned(TextTable(["class", "before", "after", "test"], counts)),
        reconciliation(run),
    ]
    if report:
        verdict = verdict_on(run)
        facts |= {"verdict": verdict.text, "effect": verdict.effect, "metrics": None, "intervals": None}
        facts |= _score_facts(run, run.scored) if run.scored else {}
        lines += ["", verdict.headline, *verdict.findings, *verdict.warnings]
        lines += [
            line
            for block in report.sections[0].blocks
            if isinstance(block, TextTable)
            for line in ["", *_aligned(block)]
        ]
    if moved := moved_columns(run):
        names = words.names((column_role.name for column_role in moved), 20)
        notes.append(f"Moved to the lineage: {names}. Use --keep to keep one in the data.")
    return Answer(
        facts,
        [*lines, "", *(f"Wrote {path}" for path in facts["files"])],
        [*run.notes, *notes, *exported.notes],
    )


def _score_facts(run: Run, found: Evaluation) -> dict[str, Any]:
    labels, gain = run.dataset.classes.labels, as_shown(found.tuned.gain, run.recipe.goal)
    results: dict[str, dict[str, Any]] = {}
    for name in RESULTS:
        scores = found.scores[name]
        results[name] = {metric: scores.overall[metric].value for metric in METRICS}
        results[name]["confusion"] = [[round(count) for count in line] for line in scores.confusion.tolist()]
        results[name]["per_class"] = {
            labels[label]: {metric: estimate.value for metric, estimate in estimates.items()}
            for label, estimates in scores.by_class.items()
        }
    intervals = {
        name: {metric: [e.low, e.high] for metric, e in found.scores[name].overall.items()}
        for name in RESULTS
    }
    return {
        "metrics": results,
        "intervals": intervals,
        "difference": {"metric": run.recipe.goal.metric, **vars(gain)},
        "labels": labels,
        "model": found.original.model.name,
        "scored": found.method,
        "threshold": found.rule.threshold if found.rule.averaging.binary else None,
        "mean_probability": {
            key: dict(zip(labels, found.predictions[name].probabilities.mean(axis=0).tolist(), strict=True))
            for key, name in (("as_trained", "balanced"), ("corrected", "balanced_tuned"))
        },
    }


def _entry_facts(entry: Entry, goal: Goal) -> dict[str, Any]:
    candidate, shown = entry.candidate, as_shown(entry.score, goal) if entry.score else None
    return {
        "strategy": candidate.strategy,
        "ratio": ratio_text(candidate.ratio) if candidate.ratio else None,
        "model": candidate.model,
        "score": shown and shown.value,
        "low": shown and shown.low,
        "high": shown and shown.high,
        "tuned": candidate.tuned,
        "folds": entry.folds,
        "tied": entry.tied,
    }


def compare(context: Context) -> Answer:
    options, progress = context.options, context.progress
    inputs = [options.file, options.recipe]
    check_targets(filter(None, [options.save_recipe, options.report]), inputs, options.overwrite)
    dataset, recipe, notes = _open(context, options.file)
    board = jobs.compare(dataset, recipe, options.effort, not options.fixed_threshold, progress)
    if board.recommended is None:
        raise UserError(f"Every candidate failed: {board.entries[0].failure}")
    run = jobs.run_candidate(dataset, recipe, board.recommended.candidate, board, progress)

    writers: dict[Path, Writer] = {}
    if options.save_recipe:
        writers[options.save_recipe] = lambda stream: stream.write(run.recipe.to_json())
    if options.report:
        report = jobs.build_report(run)
        page = render_html(report, _pictures(context, report, notes))
        writers[options.report] = lambda stream: stream.write(page.encode())
    save_all(writers, inputs, options.overwrite, progress)

    answer = [*recommendation(board, recipe.goal, run), *verdict_on(run).warnings]
    facts = {
        "ranking": [_entry_facts(entry, recipe.goal) for entry in board.entries if entry.score],
        "failed": [
            _entry_facts(entry, recipe.goal) | {"reason": entry.failure}
            for entry in board.entries
            if entry.failure
        ],
        "recommended": _entry_facts(board.recommended, recipe.goal) | {"threshold": run.recipe.threshold},
        "verdict": " ".join(answer),
        "files": [str(path) for path in writers],
    } | (_score_facts(run, run.scored) if run.scored else {})
    return Answer(
        facts,
        [*_aligned(leaderboard(board, recipe.goal)), "", *answer, *(f"Wrote {path}" for path in writers)],
        [*run.notes, *notes],
    )


def score(context: Context) -> Answer:
    options, progress = context.options, context.progress
    destination = Destination(options.output, options.overwrite, inputs=[options.recipe])
    check_targets(
        [destination.possible_files()["rows"]],
        [options.file, options.train, options.recipe],
        options.overwrite,
    )
    dataset, recipe, notes = _open(context, options.train)
    new = jobs.open_for_scoring(
        options.file, dataset, recipe, progress, options.new_sheet, options.new_header_row
    )
    scoring, exported = jobs.score_file(dataset, recipe, new, destination, progress)
    facts = {"rows": len(new.table), "predicted": scoring.counts, "files": [str(destination.path)]}
    lines = _aligned(
        TextTable(["predicted", "rows"], [[label, f"{rows:,}"] for label, rows in scoring.counts.items()])
    )
    return Answer(
        facts,
        [*lines, f"Wrote {destination.path}"],
        list(dict.fromkeys([*notes, *dataset.notes, *scoring.notes, *exported.notes])),
    )
