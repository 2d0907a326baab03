"""The jobs that the window and the command line both run. They start no work any other way.

A name imported `as` itself is a job that is complete where it stands.
"""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np

from . import words
from .errors import UserError
from .evaluation.search import Candidate, Effort, Leaderboard, Search
from .evaluation.split import Split
from .evaluation.split import split_rows as split_rows
from .evaluation.training import TrainingSet, chosen_rule, learn
from .evaluation.verdict import (
    MOST_TRAINING_ROWS,
    assess,
    why_unscorable,
    with_rule,
)
from .export.destination import Destination, Exported
from .export.writing import export_run as export_run
from .export.writing import export_scores
from .files.opening import open_table as open_table
from .files.sheet import check_fits_a_sheet
from .models import catalogue
from .progress import Progress
from .recipe import Recipe
from .report.sections import build_report as build_report
from .runs import Run, RunPlan, Scoring
from .runs import plan_run as plan_run
from .sampling.resample import resample
from .synthesis.patterns import learn_patterns
from .synthesis.quality import judge_quality
from .table.dataset import Dataset, prepare
from .table.dataset import guess_roles as guess_roles
from .table.reuse import fit_recipe
from .table.schema import NewRows, Schema
from .table.table import Table


def open_dataset(origin: Path | str, recipe: Recipe, progress: Progress) -> tuple[Dataset, Recipe]:
    recipe.check()
    return apply_recipe(open_table(origin, recipe.reading, progress), recipe, progress)


def apply_recipe(table: Table, recipe: Recipe, progress: Progress) -> tuple[Dataset, Recipe]:
    """The table as the recipe sees it, and the recipe as it fits this table."""
    recipe, changes = fit_recipe(table, recipe)
    dataset = replace(prepare(table, recipe, progress), changes=changes)
    return dataset, dataset.stamp(recipe)


def balance(plan: RunPlan, progress: Progress) -> Run:
    return Run(plan, resample(plan.pool().ground, plan.wanted, plan.recipe, progress))


def evaluate(run: Run, progress: Progress) -> Run:
    plan, test = run.plan, run.plan.split.test
    progress.step("Checking the new rows")
    quality = judge_quality(run.resampled.training, run.resampled.kept_mask, run.resampled.made, progress)
    test_rows, test_groups = run.dataset.rows(test), plan.split.groups[test]
    evaluation = assess(plan.pool(), test_rows, test_groups, plan.treatment, run.resampled, progress)
    return replace(run, evaluation=evaluation, quality=quality)


def retune(run: Run, recipe: Recipe) -> Run:
    """The same run, scored with the threshold or boosts in `recipe`."""
    rule = chosen_rule(recipe, run.dataset.classes)
    evaluation = with_rule(run.scored, rule, recipe.goal) if run.scored and rule else run.evaluation
    return replace(run, plan=replace(run.plan, recipe=recipe), evaluation=evaluation)


def _learnable(plan: RunPlan) -> TrainingSet:
    pool = plan.pool()
    if reason := why_unscorable(pool):
        raise UserError(reason)
    return pool


def compare(
    dataset: Dataset, recipe: Recipe, effort: Effort, movable: bool, progress: Progress,
    show: Callable[[Leaderboard], None] = lambda _: None,
) -> Leaderboard:  # fmt: skip
    pool = _learnable(plan_run(dataset, replace(recipe.untuned(), strategy="none")))
    return Search(pool, recipe, effort, movable, progress, show).run()


def run_candidate(
    dataset: Dataset, recipe: Recipe, candidate: Candidate, board: Leaderboard, progress: Progress
) -> Run:
    """Runs one line of a comparison in full. Its recipe gains the threshold that it was scored with."""
    run = evaluate(
        replace(balance(plan_run(dataset, candidate.recipe(recipe)), progress), board=board), progress
    )
    if not run.scored:
        return run
    rule = run.scored.rule
    if rule.boosts is None:
        # A model whose threshold cannot move draws the line where its own probability is one half.
        plain = run.scored.balanced.calibration.apply(np.array([[0.5, 0.5]]))[0, rule.averaging.positive]
        tuned = replace(run.recipe, threshold=rule.threshold if candidate.tuned else float(plain))
    else:
        tuned = replace(
            run.recipe, class_boosts=dataset.classes.named(rule.boosts) if candidate.tuned else {}
        )
    return replace(run, plan=replace(run.plan, recipe=tuned))


def score(dataset: Dataset, recipe: Recipe, new: NewRows, progress: Progress) -> Scoring:
    """Trains on every labelled row, and predicts the rows of another table."""
    notes = []
    plan = plan_run(dataset, replace(recipe, test_share=0, counts={}))
    if recipe.counts:
        # Counts were set for the training rows; all the rows get the same change.
        made_for = plan_run(dataset, recipe)
        plan = replace(plan, before=made_for.before, wanted=made_for.wanted)
    whole = _learnable(plan)
    pool = whole.sampled(5 * MOST_TRAINING_ROWS, recipe.seed)
    if pool is not whole:
        notes.append(f"To save time, the model was trained on a sample of {words.count(len(pool.labels))}.")
    progress.step("Training the model")
    folds, model = pool.folds(recipe.seed), recipe.model
    if model == "auto" and recipe.strategy != "none":
        model = learn(pool, folds, plan.treatment.untreated(), model, progress).model
    predictor = learn(pool, folds, plan.treatment, model, progress)
    progress.step(f"Scoring {new.table.source.name}")
    corrected = predictor.predict(new.rows, progress)[1]
    rule = chosen_rule(recipe, dataset.classes) or predictor.rule
    at = f", at a threshold of {rule.threshold:.3g}" if rule.averaging.binary else ""
    notes.append(
        f"Predicted by {catalogue.MODELS[predictor.model].lower()}, trained on "
        f"{words.count(len(pool.labels))}{at}."
    )
    return Scoring(
        dataset,
        new.table,
        corrected,
        rule.predict(corrected),
        predictor,
        (*dataset.changes, *new.notes, *notes),
    )


def score_file(
    dataset: Dataset, recipe: Recipe, new: NewRows, destination: Destination, progress: Progress
) -> tuple[Scoring, Exported]:
    """Scores the rows of `new`, and writes them out."""
    if destination.suffix == ".xlsx":
        check_fits_a_sheet(len(new.table))
    scoring = score(dataset, recipe, new, progress)
    return scoring, export_scores(scoring, destination, recipe.guard_formulas, progress)


def find_rules(dataset: Dataset, split: Split, progress: Progress) -> dict[str, str]:
    """The rules that made rows would keep: each one's key, and its sentence."""
    progress.step("Finding the rules between columns")
    patterns = learn_patterns(dataset.rows(split.training), progress)
    return {rule.key(patterns.columns): rule.sentence(patterns.columns) for rule in patterns.rules}


def open_for_scoring(
    path: Path,
    dataset: Dataset,
    recipe: Recipe,
    progress: Progress,
    sheet: str | None = None,
    header_row: int | None = None,
) -> NewRows:
    """Reads a file of new rows the way that the training file was read."""
    schema = Schema.fit(dataset, recipe.reading)
    table = open_table(path, replace(schema.reading, sheet=sheet, header_row=header_row), progress)
    return schema.transform(table)
