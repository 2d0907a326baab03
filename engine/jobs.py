"""The jobs that the window and the command line both run. They start no work any other way.

A name imported `as` itself is a job that is complete where it stands.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from .drift.review import Review, fit_schema, review_table
from .errors import UserError
from .evaluation import evaluate as evaluation
from .evaluation.leaderboard import USUAL, Candidate, Leaderboard
from .evaluation.search import Effort, Search
from .evaluation.split import Split
from .evaluation.split import split_rows as split_rows
from .export.destination import Destination, Exported
from .export.scored_blocks import check_fits, export_large
from .export.writing import export_held_rows
from .export.writing import export_list as export_list
from .export.writing import export_run as export_run
from .files import opening
from .files.large import is_large, open_large
from .files.lineage_search import is_named_as_export
from .files.reopening import open_real_rows
from .judging import add_details as add_details
from .judging import evaluate as evaluate
from .judging import evaluate_in_full as evaluate_in_full
from .judging import fill_in as fill_in
from .judging import judge as judge
from .judging import try_usual_models as try_usual_models
from .large.drawing import draw_sample as draw_sample
from .large.drawing import needs_drawing as needs_drawing
from .models.threshold import DecisionRule
from .models.training_set import TrainingSet
from .prepare.corrections import pin_corrections
from .prepare.replay import apply_step as apply_step
from .prepare.replay import apply_steps as apply_steps
from .prepare.sources import Sources
from .progress import Progress
from .project import saving
from .project.changes import changed_files as changed_files
from .project.contents import Project
from .project.opening import open_project as open_project
from .project.opening import refusing_damage as refusing_damage
from .recipe import Goal, Reading, Recipe
from .report.sections import build_report as build_report
from .runs import Run, RunPlan
from .runs import plan_run as plan_run
from .sampling.resample import resample
from .sampling.task import NeighbourCache
from .scoring.large_rows import LargeRows, WhichRows, rows_held
from .scoring.model import ScoringModel, model_of_run
from .scoring.model import model_on_all_rows as model_on_all_rows
from .scoring.open_file import choose_rows, rows_of_dataset, rows_of_large_file
from .scoring.ranking import explain_rows as explain_rows
from .scoring.ranking import ranked_list as ranked_list
from .scoring.scores import Scoring, score_with
from .scoring.streaming import score_large
from .scoring.survey import LargeReview, review_large
from .synthesis.constraints import Constraints, learn_constraints
from .synthesis.summaries import summarise
from .table.dataset import Dataset, prepare
from .table.dataset import guess_roles as guess_roles
from .table.reuse import fit_recipe
from .table.schema import NewRows
from .table.table import Table


def open_table(origin: Path | str, reading: Reading, progress: Progress) -> Table:
    """A table to learn from. Of an export of ours, that is only the real rows. Of a large file, the head."""
    if isinstance(origin, Path):
        # The made rows of an export can only be told from the real ones with all of them at hand.
        if is_large(origin, reading) and not is_named_as_export(origin):
            return open_large(origin, reading, progress).head
        return open_real_rows(origin, reading, progress)
    return opening.open_table(origin, reading, progress)


def open_sources(origin: Path | str, recipe: Recipe, progress: Progress) -> Sources:
    recipe.check()
    return Sources(open_table(origin, recipe.reading, progress))


def open_dataset(origin: Path | str | Sources, recipe: Recipe, progress: Progress) -> tuple[Dataset, Recipe]:
    sources = origin if isinstance(origin, Sources) else open_sources(origin, recipe, progress)
    sources = draw_sample(sources, recipe, progress)
    recipe = replace(recipe, steps=pin_corrections(recipe.steps, sources.main))
    return apply_recipe(apply_steps(sources, recipe.steps, progress), recipe, progress)


def reload_sources(sources: Sources, changed: list[Path], reading: Reading, progress: Progress) -> Sources:
    """The other tables of a changed file are read when a step asks for them."""
    main, path = sources.main, sources.main.source.path
    if path and path in changed:
        main = open_table(path, reading, progress)
    return Sources(
        main, {key: table for key, table in sources.others.items() if table.source.path not in changed}
    )


def apply_recipe(table: Table, recipe: Recipe, progress: Progress) -> tuple[Dataset, Recipe]:
    """The prepared table as the recipe sees it, and the recipe as it fits this table."""
    recipe, changes = fit_recipe(table, recipe)
    dataset = replace(prepare(table, recipe, progress), changes=changes)
    return dataset, dataset.stamp(recipe)


def balance(plan: RunPlan, progress: Progress) -> Run:
    cache = NeighbourCache(plan.training_set())
    resampled = resample(cache, plan.wanted, plan.recipe, progress)
    return Run(plan, resampled, teacher=cache.teacher_of_all_rows(plan.recipe))


def with_rule(run: Run, rule: DecisionRule) -> Run:
    """The same run with this threshold or these boosts, in its recipe and in its scores alike."""
    recipe = rule.stored_in(run.recipe, run.dataset.classes)
    scores = run.scored.with_rule(rule, recipe.goal) if run.scored else run.evaluation
    return replace(run, plan=replace(run.plan, recipe=recipe), evaluation=scores)


def with_class_names(run: Run, dataset: Dataset, recipe: Recipe) -> Run:
    """The same run under the display names of a dataset with the same classes. Nothing is trained again."""
    classes = replace(run.dataset.classes, names=dataset.classes.names)
    plan = replace(
        run.plan,
        dataset=replace(run.dataset, classes=classes),
        recipe=replace(run.recipe, class_names=recipe.class_names),
    )
    return replace(run, plan=plan)


def with_export_choices(run: Run, chosen: Recipe) -> Run:
    """The run with what another recipe says to export. If that changes nothing, it is the very same run."""
    table = run.dataset.table
    recipe = replace(
        run.recipe,
        keep=tuple(name for name in chosen.keep if table.find(name) is not None),
        drop=tuple(name for name in chosen.drop if table.find(name) is not None),
        fill_blanks=chosen.fill_blanks,
        one_label_a_class=chosen.one_label_a_class,
        csv_separator=chosen.csv_separator,
        csv_decimal=chosen.csv_decimal,
    )
    return run if recipe == run.recipe else replace(run, plan=replace(run.plan, recipe=recipe))


def _learnable(plan: RunPlan) -> TrainingSet:
    training = plan.training_set()
    if reason := evaluation.why_unscorable(training):
        raise UserError(reason)
    return training


def compare(
    dataset: Dataset,
    recipe: Recipe,
    effort: Effort,
    threshold_movable: bool,
    progress: Progress,
    show: Callable[[Leaderboard], None] = lambda _: None,
) -> Leaderboard:
    """`show` is called with the standings so far, each time that they change.

    A tool that is left at its defaults cannot move its threshold, whatever `threshold_movable` says.
    """
    training = _learnable(plan_run(dataset, recipe.untuned().edited(strategy="none")))
    return Search(training, recipe, effort, threshold_movable, bool(dataset.suspects), progress, show).run()


def run_candidate(
    dataset: Dataset, recipe: Recipe, candidate: Candidate, leaderboard: Leaderboard, progress: Progress
) -> Run:
    """Runs one line of a comparison in full. Its recipe gains the threshold, and so repeats its scores."""
    run = balance(plan_run(dataset, candidate.recipe(recipe)), progress)
    first_fit = leaderboard.first_fit
    original = first_fit if first_fit and first_fit.model.name == candidate.model else None
    run = evaluate(replace(run, leaderboard=leaderboard), progress, original)
    # The usual models leave the threshold to the other tool, so the recipe has none to hold.
    if candidate.model == USUAL:
        return run
    # Cross-validated scores must not use a threshold that was tuned on the very rows that they are for.
    if not run.scored or not run.scored.balanced or (candidate.tuned and not run.scored.on_test_rows):
        return run
    model = run.scored.balanced.model
    recommended, baseline = leaderboard.recommended, leaderboard.winning_baseline
    is_recommended = recommended is not None and candidate == recommended.candidate
    if is_recommended and baseline and candidate.tuned and model.rule.averaging.binary:
        # The recipe must do what was recommended, and that needs no model.
        return with_rule(run, replace(model.rule, threshold=0.0 if baseline.kind == "flag_all" else 1.0))
    return with_rule(run, model.rule if candidate.tuned else model.untuned_rule())


def save_project(project: Project, path: Path, overwrite: bool, progress: Progress) -> None:
    """A run's details need its fitted models, which a project does not keep, so they are finished first."""
    runs = tuple(add_details(run, progress) for run in project.runs)
    saving.save_project(replace(project, runs=runs), path, overwrite, progress)


def model_for_scoring(run: Run, progress: Progress, on_all_rows: bool = False) -> ScoringModel:
    """The run's own model and threshold. `on_all_rows` trains again, on the test rows too."""
    if run.evaluation is None:
        run = evaluate(run, progress)
    if not on_all_rows:
        return model_of_run(run, progress)
    return model_on_all_rows(run.dataset, run.recipe, progress, run.scored.rule if run.scored else None)


def score_by(
    model: ScoringModel, new: NewRows, progress: Progress, top: int | None = None, goal: Goal | None = None
) -> Scoring:
    """Of a large file, only the `top` rows as `goal` ranks them are kept: by default, enough to browse."""
    if isinstance(new, LargeRows):
        return score_large(model, new, top or rows_held(new.table), goal or model.recipe.goal, progress)
    return score_with(model, new, progress)


def score_rows(run: Run, new: NewRows, progress: Progress, on_all_rows: bool = False) -> Scoring:
    return score_by(model_for_scoring(run, progress, on_all_rows), new, progress)


def rows_of_open_file(
    run: Run, which: WhichRows, progress: Progress, sources: Sources | None = None
) -> NewRows:
    every_row = rows_of_training_file(run.dataset, run.recipe, progress, sources)
    return choose_rows(every_row, which, run.dataset.target.name)


def rows_of_training_file(
    dataset: Dataset, recipe: Recipe, progress: Progress, sources: Sources | None = None
) -> NewRows:
    """Of a large file, those that were not drawn too. `sources` spares reading a look-up again."""
    progress.step("Finding the rows to score")
    if dataset.table.sample is None:
        return rows_of_dataset(dataset)
    return rows_of_large_file(dataset, recipe, sources or Sources(dataset.table), progress)


def score_to_file(
    model: ScoringModel, new: NewRows, destination: Destination, chosen: Recipe, progress: Progress
) -> tuple[Scoring, Exported]:
    """Writes every row, in the file's order. `chosen` says how a CSV file is written."""
    if isinstance(new, LargeRows):
        return export_large(model, new, destination, chosen, progress)
    scoring = score_with(model, new, progress)
    return scoring, export_held_rows(scoring, destination, chosen, progress)


def export_scores(scoring: Scoring, destination: Destination, chosen: Recipe, progress: Progress) -> Exported:
    """The same after scoring. A large file whose rows were not all kept is scored again."""
    if len(scoring.table) == scoring.n_rows:
        return export_held_rows(scoring, destination, chosen, progress)
    check_fits(scoring.n_rows, scoring.new, destination.suffix)
    return score_to_file(scoring.scored_by, scoring.new, destination, chosen, progress)[1]


def find_constraints(dataset: Dataset, split: Split, progress: Progress) -> Constraints:
    progress.step("Finding the rules between columns")
    return learn_constraints(dataset.rows(split.training), progress)


def find_rules(dataset: Dataset, split: Split, progress: Progress) -> dict[str, str]:
    """The rules that made rows would keep: each line's key, and its sentence."""
    constraints = find_constraints(dataset, split, progress)
    return {summary.key: summary.sentence for summary in summarise(constraints.rules, constraints.columns)}


def review_for_scoring(
    origin: Path | Review,
    dataset: Dataset,
    recipe: Recipe,
    progress: Progress,
    reading: Reading | None = None,
    sources: Sources | None = None,
) -> Review:
    """Reads and prepares a file of new rows as the training file was.

    `reading` has the file's own sheet and header row, and whether to take it for large. An earlier review
    spares reading the file again, and `sources` a look-up.
    """
    schema, sources = fit_schema(dataset, recipe), sources or Sources(dataset.table)
    if isinstance(origin, LargeReview):
        return review_large(origin.survey or origin.file, schema, dataset, recipe, sources, progress)
    if isinstance(origin, Review):
        return review_table(origin.table, schema, dataset, recipe, sources, progress)
    own = reading or Reading()
    reading = replace(schema.reading, sheet=own.sheet, header_row=own.header_row, sample=own.sample)
    if is_large(origin, reading):
        return review_large(open_large(origin, reading, progress), schema, dataset, recipe, sources, progress)
    table = opening.open_table(origin, reading, progress)
    return review_table(table, schema, dataset, recipe, sources, progress)


def open_for_scoring(
    path: Path,
    dataset: Dataset,
    recipe: Recipe,
    progress: Progress,
    reading: Reading | None = None,
    sources: Sources | None = None,
) -> NewRows:
    """The same, where nobody can be asked: what is left to decide is refused."""
    return review_for_scoring(path, dataset, recipe, progress, reading, sources).rows_or_refusal()
