"""Runs every strategy, model and file format once. In a frozen app, this finds any module left behind."""

import tempfile
from dataclasses import replace
from pathlib import Path

from .. import RESOURCES, SAMPLE, jobs
from ..export.destination import FORMATS, Destination
from ..models.catalogue import MODELS
from ..models.fitted import member_log_probabilities
from ..models.training import fit_pipeline
from ..recipe import Bagging, Reading, Recipe
from ..sampling.registry import STRATEGIES
from .answers import Answer, Context


def _require(passed: object, what: str) -> str:
    if not passed:
        raise RuntimeError(f"The self-check failed at {what}.")
    return f"ok  {what}"


def self_check(context: Context) -> Answer:
    progress = context.progress
    dataset, recipe = jobs.open_dataset(SAMPLE, Recipe(), progress)
    lines = []
    for name in STRATEGIES:
        run = jobs.balance(jobs.plan_run(dataset, replace(recipe, strategy=name)), progress)
        lines.append(_require(run.after.all(), f"strategy {name}"))

    training = jobs.plan_run(dataset, recipe).training_set()
    for name in MODELS:
        pipeline = fit_pipeline(name, training, None, replace(recipe, bagging=Bagging("neural")), progress)
        predicted = member_log_probabilities([pipeline], training.rows, progress)
        lines.append(_require(predicted.std(axis=1).all(), f"model {name}"))

    run = jobs.evaluate(jobs.balance(jobs.plan_run(dataset, recipe), progress), progress)
    report, printer = jobs.build_report(run), context.printer()
    pictures = printer.pictures(report)
    with tempfile.TemporaryDirectory() as folder:
        for suffix in FORMATS:
            destination = Destination(Path(folder) / f"check{suffix}", overwrite=True, pdf=True)
            files = jobs.export_run(run, destination, progress, report, pictures, printer.pdf).files
            lines.append(
                _require(
                    len(jobs.open_table(files["rows"], Reading(), progress)) == run.after.sum(),
                    f"format {suffix}",
                )
            )
        lines.append(
            _require(files["pdf"].read_bytes().startswith(b"%PDF") and pictures, "report, charts and PDF")
        )
    for path in sorted((RESOURCES / "formats").iterdir()):
        lines.append(_require(len(jobs.open_table(path, Reading(), progress)), f"format {path.suffix}"))
    return Answer({}, [*lines, "The self-check passed."], [])
