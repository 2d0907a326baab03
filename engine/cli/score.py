"""The `score` command."""

from argparse import Namespace
from dataclasses import dataclass

from .. import jobs, words
from ..errors import UserError
from ..export.destination import Destination
from ..export.scored_blocks import check_all_fit, check_fits
from ..files.saving import check_targets
from ..models.threshold import DecisionRule
from ..prepare.sources import Sources
from ..recipe import Reading, Recipe
from ..report.blocks import TextTable
from ..report.doubts import scoring_doubt
from ..report.ranked import promise_sentences
from ..runs import Run
from ..scoring.open_file import choose_rows
from ..scoring.ranking import RankedList
from ..scoring.scores import Scoring
from ..table.dataset import Dataset
from ..table.schema import NewRows
from .command import Answer, Context, Facts, aligned, open_dataset, with_hints
from .drift_answer import drift_answer
from .recipe_options import recipe_from

_FREE_WITH_A_PROJECT = (
    "goal",
    "threshold",
    "class_boosts",
    "matches",
    "guard_formulas",
    "csv_separator",
    "csv_decimal",
)
"""The recipe's fields that have no say in what the model learns."""
_ROWS_SHOWN = 5


@dataclass(frozen=True)
class _Origin:
    """Where the model comes from."""

    dataset: Dataset
    recipe: Recipe
    """With the options on top."""
    notes: list[str]
    run: Run | None = None
    sources: Sources | None = None


def score(context: Context) -> Answer:
    options, progress = context.options, context.progress
    inputs = [options.file, options.train, options.project, options.recipe]
    destination = Destination(options.output, options.overwrite, inputs=inputs)
    check_targets([destination.possible_files()["rows"]], inputs, options.overwrite)
    origin = _open_project(context) if options.project else _Origin(*open_dataset(context, options.train))
    dataset, recipe = origin.dataset, origin.recipe
    new = _rows_to_score(context, origin)
    if options.top:
        check_fits(min(new.n_rows, options.top), new, destination.suffix)
    else:
        check_all_fit(new, destination.suffix)

    if origin.run:
        model = jobs.model_for_scoring(origin.run, progress, options.on_all_rows)
    else:
        model = jobs.model_on_all_rows(dataset, recipe, progress)
    ranked = None
    if options.top:
        scoring = jobs.score_by(model, new, progress, options.top, recipe.goal)
        ranked = jobs.ranked_list(scoring, options.top, progress, recipe.goal)
        exported = jobs.export_list(ranked, destination, recipe, progress)
    else:
        scoring, exported = jobs.score_to_file(model, new, destination, recipe, progress)

    facts = _facts(scoring) | {"files": [str(destination.path)]}
    counts = [[label, f"{count:,}"] for label, count in scoring.counts.items()]
    lines = aligned(TextTable(["predicted", "rows"], counts))
    drift_facts, drift_lines = drift_answer(scoring, origin.run.scored if origin.run else None)
    facts |= drift_facts
    lines += drift_lines
    notes = [*origin.notes, *dataset.notes, *scoring.notes]
    if doubt := scoring_doubt(scoring):
        notes.insert(0, doubt)

    if ranked:
        facts["listed"] = len(ranked)
        facts["promise"] = vars(ranked.promise)
        lines += ["", *aligned(_first_rows(ranked)), "", promise_sentences(ranked)]
        notes += ranked.notes
    lines.append(f"Wrote {destination.path}")
    return Answer(facts, lines, with_hints([*notes, *exported.notes], dataset))


def _open_project(context: Context) -> _Origin:
    options = context.options
    project = jobs.open_project(options.project, context.progress)
    run = project.chosen_run
    if run is None:
        raise UserError(
            f"{words.quoted(options.project.name)} holds no run, and so no model. "
            "Open it, balance the rows, and save it again."
        )
    recipe = _recipe_for_project(options, run.recipe)
    notes = []
    if options.threshold is not None or options.boost:
        rule = DecisionRule.in_recipe(recipe, run.dataset.classes)
        if rule is None or rule.averaging.binary == bool(options.boost):
            raise UserError("Use --threshold with two classes, and --boost with more.")
        run = jobs.with_rule(run, rule)
        notes.append("Rows are flagged as the options ask, and not as the project's report describes.")
    elif recipe.goal != run.recipe.goal:
        notes.append("The goal's options apply to the list. The model and its threshold stay the project's.")
    return _Origin(run.dataset, recipe, notes, run, project.sources_of[run.dataset.table])


def _recipe_for_project(options: Namespace, stored: Recipe) -> Recipe:
    """An option that would change the model is refused, so that none is silently ignored."""
    recipe = recipe_from(options, stored)
    recipe.check()
    changed = {name for name, value in vars(stored).items() if getattr(recipe, name) != value}
    if options.recipe or not changed.issubset(_FREE_WITH_A_PROJECT):
        raise UserError(
            "A project's model is used as it is, so options that read, prepare or train do not go with "
            "--project. Use --score-where to choose the rows to score, or --train for a new model."
        )
    return recipe


def _rows_to_score(context: Context, origin: _Origin) -> NewRows:
    options, dataset = context.options, origin.dataset
    if options.file:
        reading = Reading(sheet=options.new_sheet, header_row=options.new_header_row, sample=options.stream)
        new = jobs.open_for_scoring(
            options.file, dataset, origin.recipe, context.progress, reading, origin.sources
        )
    elif options.new_sheet or options.new_header_row is not None or options.stream is not None:
        raise UserError(
            "--new-sheet, --new-header-row and --stream are about NEW. Name the file to score too."
        )
    else:
        new = jobs.rows_of_training_file(dataset, origin.recipe, context.progress, origin.sources)
    if options.no_outcome:
        new = choose_rows(new, "no outcome", dataset.target.name)
    for condition in options.score_where:
        new = choose_rows(new, condition, dataset.target.name)
    return new


def _facts(scoring: Scoring) -> Facts:
    model = scoring.scored_by
    return {
        "rows": scoring.n_rows,
        "predicted": scoring.counts,
        "signal": model.signal,
        "model": model.fitted.name,
        "threshold": model.rule.threshold if model.rule.averaging.binary else None,
        "as_reported": model.run is not None and not model.mismatch,
        "learned_rows": scoring.n_learned,
    }


def _first_rows(ranked: RankedList) -> TextTable:
    row_numbers = ranked.scoring.table.row_numbers[ranked.rows]
    rows = [
        [
            str(row_numbers[index]),
            "; ".join(ranked.reasons[index]),
            words.percent(ranked.probabilities[index]),
        ]
        for index in range(min(len(ranked), _ROWS_SHOWN))
    ]
    return TextTable(["row", "reasons for the score", "probability"], rows, text_columns=2)
