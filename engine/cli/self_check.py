"""Runs every strategy, model and file format once. In a frozen app, this finds any module left behind."""

import tempfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from .. import PROJECT_SUFFIX, RESOURCES, SAMPLE, jobs
from ..export.destination import FORMATS, Destination
from ..models.catalogue import MODELS
from ..models.fitted import member_log_probabilities
from ..models.training import fit_pipeline
from ..prepare.sources import Sources
from ..progress import Progress
from ..project.contents import Project
from ..recipe import Bagging, Reading, Recipe
from ..report.verdict import verdict_on
from ..sampling.registry import STRATEGIES
from ..table.dataset import Dataset
from .command import Answer, Context


def _require(passed: object, what: str) -> str:
    if not passed:
        raise RuntimeError(f"The self-check failed at {what}.")
    return f"ok  {what}"


def self_check(context: Context) -> Answer:
    progress = context.progress
    sources = jobs.open_sources(SAMPLE, Recipe(), progress)
    dataset, recipe = jobs.open_dataset(sources, Recipe(), progress)
    lines = [
        *_check_strategies(dataset, recipe, progress),
        *_check_models(dataset, recipe, progress),
        *_check_exports(sources, dataset, recipe, context),
        *_check_readers(progress),
        "The self-check passed.",
    ]
    return Answer({}, lines, [])


def _check_strategies(dataset: Dataset, recipe: Recipe, progress: Progress) -> Iterator[str]:
    for name in STRATEGIES:
        run = jobs.balance(jobs.plan_run(dataset, replace(recipe, strategy=name)), progress)
        yield _require(run.after.all(), f"strategy {name}")


def _check_models(dataset: Dataset, recipe: Recipe, progress: Progress) -> Iterator[str]:
    """Fits each model directly: a job would fit it in every fold, and one fit loads all its modules."""
    training = jobs.plan_run(dataset, recipe).training_set()
    recipe = replace(recipe, bagging=Bagging("neural"))
    for name in MODELS:
        pipeline = fit_pipeline(name, training, None, recipe, progress)
        log_probabilities = member_log_probabilities([pipeline], training.rows, progress)
        predictions_vary = log_probabilities.std(axis=1).all()
        yield _require(predictions_vary, f"model {name}")


def _check_exports(sources: Sources, dataset: Dataset, recipe: Recipe, context: Context) -> Iterator[str]:
    progress = context.progress
    run = jobs.evaluate_in_full(jobs.balance(jobs.plan_run(dataset, recipe), progress), progress)
    report = jobs.build_report(run)
    printer = context.printer()
    pictures = printer.pictures(report)
    with tempfile.TemporaryDirectory() as folder:
        for suffix in FORMATS:
            destination = Destination(Path(folder) / f"check{suffix}", overwrite=True, pdf=True)
            files = jobs.export_run(run, destination, progress, report, pictures, printer.pdf).files
            read_back = jobs.open_table(files["rows"], Reading(), progress)
            # An export of ours opens as its real rows alone.
            made_rows = len(read_back.reopened.left_out_numbers) if read_back.reopened else 0
            yield _require(len(read_back) + made_rows == run.after.sum(), f"format {suffix}")
        is_pdf = files["pdf"].read_bytes().startswith(b"%PDF")
        yield _require(is_pdf and pictures, "report, charts and PDF")
        path = Path(folder) / f"check{PROJECT_SUFFIX}"
        jobs.save_project(Project.of_run(run, sources), path, False, progress)
        reopened = jobs.open_project(path, progress).runs[0]
        yield _require(verdict_on(reopened) == verdict_on(run), "saving and opening a project")


def _check_readers(progress: Progress) -> Iterator[str]:
    for path in sorted((RESOURCES / "formats").iterdir()):
        table = jobs.open_table(path, Reading(), progress)
        yield _require(len(table) > 0, f"format {path.suffix}")
