"""The commands. Each runs the window's jobs, and answers in JSON and in text."""

from pathlib import Path

from .. import jobs, words
from ..errors import UserError
from ..evaluation.other_tool import UsualScores
from ..export.destination import Destination
from ..export.sheets import moved_columns, weight_name
from ..files.saving import Writer, check_targets, save_all
from ..project.contents import Comparison, Project
from ..report.blocks import TextTable
from ..report.evidence import lead_tables
from ..report.figures import sign_of
from ..report.html import render_html
from ..report.other_tool import other_tool_findings, other_tool_table
from ..report.recommendation import recommendation
from ..report.run_description import reconciliation, run_title, sampled_test_note
from ..report.tables import leaderboard_table
from ..report.verdict import verdict_on
from ..runs import Run
from ..sampling.advice import advise, slowness
from ..table.dataset import Dataset
from ..table.table import Table
from .command import (
    Answer,
    Context,
    Facts,
    aligned,
    check_named_classes,
    draw_charts,
    open_dataset,
    open_sources,
    save_project,
    with_hints,
)
from .facts import column_facts, entry_facts, score_facts
from .recipe_options import recipe_from

_COLUMN_FACTS_IN_TEXT = ("name", "kind", "role", "blanks", "distinct", "reason")
_MAX_MOVED_COLUMNS_NAMED = 20


def inspect(context: Context) -> Answer:
    progress = context.progress
    recipe = recipe_from(context.options)
    sources = jobs.draw_sample(jobs.open_sources(context.options.file, recipe, progress), recipe, progress)
    table = jobs.apply_steps(sources, recipe.steps, progress)
    reading = table.source.reading
    facts: Facts = vars(reading) | {"header_row": reading.header_row or None, "rows": table.whole_rows}
    try:
        dataset, recipe = jobs.apply_recipe(table, recipe, progress)
    except UserError as error:
        if recipe.target:
            raise
        # No target could be guessed, but the columns are still worth showing.
        columns = [column_facts(role) for role in jobs.guess_roles(table, recipe, progress)]
        facts |= {"target": None, "classes": {}, "advice": "", "columns": columns}
        notes = with_hints([*table.doubts, *table.notes, str(error)], table)
        return Answer(facts, _table_lines(table, columns), notes)

    check_named_classes(context, dataset)
    advice = advise(dataset)
    class_counts = dataset.classes.named(dataset.classes.whole_counts)
    columns = [column_facts(role) for role in dataset.column_roles]
    facts |= {
        "target": dataset.target.name,
        "classes": class_counts,
        "advice": " ".join(advice.sentences),
        "strategies": advice.strategies,
    }
    counts = [[label, f"{count:,}"] for label, count in class_counts.items()]
    lines = _table_lines(table, columns)
    lines += ["", *aligned(TextTable([dataset.target.name, "rows"], counts)), "", *advice.sentences]
    if context.options.rules:
        rules = jobs.find_rules(dataset, jobs.split_rows(dataset, recipe), progress)
        facts["rules"] = rules
        lines += [f"[{key}] {sentence}" for key, sentence in rules.items()]
    facts["columns"] = columns
    facts |= _sample_facts(dataset)
    return Answer(facts, lines, with_hints(dataset.notes, dataset))


def _sample_facts(dataset: Dataset) -> Facts:
    """Nothing for a file that was read whole."""
    classes = dataset.classes
    if dataset.table.sample is None:
        return {}
    return {
        "large_file": {
            "rows": dataset.table.rows_read,
            "classes": classes.named(classes.whole_counts),
            "drawn": classes.named(classes.counts),
            "stands_for": classes.named(classes.stands_for),
        }
    }


def _table_lines(table: Table, columns: list[Facts]) -> list[str]:
    """How the file was read, and a line for each column."""
    source = table.source
    reading = source.reading
    name = f"{source.name}, sheet {words.quoted(reading.sheet)}" if reading.sheet else source.name
    summary = f"{name}: {words.count(table.whole_rows)}, {words.count(len(columns), 'column')}"
    if len(table) < table.whole_rows:
        summary += f" (described from a sample of {len(table):,})"
    if reading.header_row is not None:
        summary += f", header in row {reading.header_row}" if reading.header_row else ", no header"
    rows = [[str(column[key]) for key in _COLUMN_FACTS_IN_TEXT] for column in columns]
    listing = TextTable(_COLUMN_FACTS_IN_TEXT, rows, text_columns=len(_COLUMN_FACTS_IN_TEXT))
    return [summary, "", *aligned(listing)]


def balance(context: Context) -> Answer:
    options = context.options
    progress = context.progress
    destination = Destination(
        options.output,
        options.overwrite,
        report=not options.no_report,
        pdf=options.pdf,
        inputs=[options.recipe],
    )
    check_targets([destination.possible_files()["rows"]], [options.file, options.recipe], options.overwrite)
    sources = open_sources(context)
    dataset, recipe, notes = open_dataset(context, sources)
    plan = jobs.plan_run(dataset, recipe)
    destination.check(plan)
    to_pdf = context.qt.printer().pdf if destination.report and destination.pdf else None
    if warning := slowness(dataset, plan.strategy, plan.before, plan.wanted):
        context.tell(warning)

    run = jobs.balance(plan, progress)
    report = None
    pictures = None
    if destination.report:
        run = jobs.evaluate_in_full(run, progress)
        report = jobs.build_report(run)
        pictures = draw_charts(context, report, notes)
    exported = jobs.export_run(run, destination, progress, report, pictures, to_pdf)

    files = [str(path) for path in exported.files.values()]
    files += save_project(context, Project.of_run(run, sources))
    facts, lines = _describe_rows(run, files)
    if report:
        verdict = verdict_on(run)
        facts |= {
            "verdict": verdict.text,
            "effect": verdict.effect,
            "metrics": None,
            "intervals": None,
            "signal": None,
        }
        lines += ["", *verdict.sentences]
    if run.scored:
        facts |= score_facts(run, run.scored)
        for table in lead_tables(run, run.scored):
            lines += ["", table.title] if table.title else [""]
            lines += aligned(table)
    if isinstance(run.usual_models, UsualScores):
        lines += ["", *other_tool_findings(run, run.usual_models), *run.usual_models.notes]
        lines += ["", *aligned(other_tool_table(run.usual_models, recipe.goal))]
    lines += ["", *(f"Wrote {path}" for path in files)]
    if note := sampled_test_note(run, weight_name(run)):
        notes.append(note)
    if moved := moved_columns(run):
        names = words.names((column_role.name for column_role in moved), _MAX_MOVED_COLUMNS_NAMED)
        notes.append(
            f"Moved to the lineage, the export's record of where each row came from: {names}. "
            "Use --keep to keep one in the data."
        )
    return Answer(facts, lines, with_hints([*run.notes, *notes, *exported.notes], dataset))


def _describe_rows(run: Run, files: list[str]) -> tuple[Facts, list[str]]:
    """The part of `balance`'s answer that needs no model."""
    classes = run.dataset.classes
    counts = {
        "before": classes.named(run.plan.before),
        "after": classes.named(run.after),
        "test": classes.named(classes.count(run.plan.split.test)),
    }
    facts: Facts = {**counts, "files": files, "rules": run.rule_sentences, **_sample_facts(run.dataset)}
    if any(classes.undrawn):
        counts = {"in the file": classes.named(classes.whole_counts), **counts}
    if run.resampled.before_cleaning is not None:
        facts["before_cleaning"] = classes.named(run.resampled.before_cleaning)
    if run.resampled.class_weights is not None:
        facts["weights"] = classes.named(run.resampled.class_weights)
    rows = [[label, *(f"{by_class[label]:,}" for by_class in counts.values())] for label in classes.labels]
    return facts, [run_title(run), *aligned(TextTable(["class", *counts], rows)), reconciliation(run)]


def compare(context: Context) -> Answer:
    options = context.options
    progress = context.progress
    inputs = [options.file, options.recipe]
    outputs = [path for path in (options.save_recipe, options.report, options.save_project) if path]
    # Whatever the case, which Windows and macOS do not heed.
    if len({str(path.resolve()).casefold() for path in outputs}) < len(outputs):
        raise UserError("The recipe, the report and the project each need a file name of their own.")
    check_targets(outputs, inputs, options.overwrite)
    sources = open_sources(context)
    dataset, recipe, notes = open_dataset(context, sources)
    inputs += dataset.table.input_paths
    check_targets(outputs, inputs, options.overwrite)
    leaderboard = jobs.compare(dataset, recipe, options.effort, not options.fixed_threshold, progress)
    best = leaderboard.recommended
    if best is None:
        raise UserError(f"Every candidate failed: {leaderboard.entries[0].failure}")
    run = jobs.run_candidate(dataset, recipe, best.candidate, leaderboard, progress)
    if options.report or options.save_project or recipe.predict_in == "elsewhere":
        run = jobs.try_usual_models(run, progress)

    writers: dict[Path, Writer] = {}
    if options.save_recipe:
        writers[options.save_recipe] = lambda stream: stream.write(run.recipe_json)
    if options.report:
        report = jobs.build_report(run)
        page = render_html(report, draw_charts(context, report, notes))
        writers[options.report] = lambda stream: stream.write(page.encode())
    save_all(writers, inputs, options.overwrite, progress)
    project = Project.of_run(run, sources, Comparison(dataset, recipe, leaderboard, run))
    files = [*map(str, writers), *save_project(context, project)]

    goal = recipe.goal
    sentences = recommendation(leaderboard, goal, run)
    failed = [entry for entry in leaderboard.entries if entry.failure]
    facts: Facts = {
        "ranking": [entry_facts(entry, goal) for entry in leaderboard.entries if entry.score],
        "failed": [entry_facts(entry, goal) | {"reason": entry.failure} for entry in failed],
        "recommended": entry_facts(best, goal) | {"threshold": run.recipe.threshold},
        "baselines": {each.kind: sign_of(goal) * each.score.value for each in leaderboard.baselines},
        "verdict": " ".join(sentences),
        "files": files,
        **_sample_facts(dataset),
    }
    if run.scored:
        facts |= score_facts(run, run.scored)
    facts |= {"signal": leaderboard.signal, "beats_baselines": leaderboard.unbeaten is None}
    lines = [*aligned(leaderboard_table(leaderboard, goal)), "", *sentences]
    lines += [f"Wrote {path}" for path in files]
    return Answer(facts, lines, with_hints([*run.notes, *notes], dataset))
