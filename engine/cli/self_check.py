"""Runs each part of EvenSheet once. In an installed app, this finds any module or file that was left behind."""

import tempfile
from collections.abc import Callable, Iterator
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
from . import answers
from .command import Answer, Check, Context, Facts
from .options import build_parser
from .score import score

_FORMATS = RESOURCES / "formats"
_SUFFIXES = (".arff", ".gz", ".html", ".ods", ".parquet", ".sav", ".tab", ".xls", ".xml", ".zip")
"""One for each reader. That of .sav reads Stata and SAS files too, and that of .ods reads .xlsb."""
_AMOUNTS = [1.5, 2.5, 3.5]
"""The first column of every table in that folder."""
# Python keeps each of these in a compiled module of its own.
_ENCODINGS = ("cp932", "gb18030", "cp949", "big5hkscs")
_PROJECT = f"check{PROJECT_SUFFIX}"


def self_check(context: Context) -> Answer:
    lines = []
    try:
        with tempfile.TemporaryDirectory() as folder:
            for part, passed in _check_all(Path(folder), context):
                if not passed:
                    raise RuntimeError(f"The self-check failed at: {part}.")
                lines.append(f"ok  {part}")
    finally:
        context.progress.saved.clear()  # They are gone, so a failure must not name them as written.
    return Answer({}, [*lines, "The self-check passed."], [])


def _check_all(folder: Path, context: Context) -> Iterator[Check]:
    progress = context.progress
    yield from _check_readers(folder, progress)
    sources = jobs.open_sources(SAMPLE, Recipe(), progress)
    dataset, recipe = jobs.open_dataset(sources, Recipe(), progress)
    yield from _check_strategies(dataset, recipe, progress)
    yield from _check_models(dataset, recipe, progress)
    yield from _check_exports(sources, dataset, recipe, folder, context)
    yield from _check_commands(folder, context)
    yield from context.qt.check_window(folder / _PROJECT)


def _check_readers(folder: Path, progress: Progress) -> Iterator[Check]:
    for suffix in _SUFFIXES:
        table = jobs.open_table(_FORMATS / f"check{suffix}", Reading(), progress)
        yield f"reading {suffix}", table.columns[0].values().tolist() == _AMOUNTS

    noon_utc = jobs.open_table(_FORMATS / "check.parquet", Reading(), progress).columns[1].cells.at([0])[0]
    yield "time zones", noon_utc == "2024-07-01 14:00:00+0200"

    for encoding in _ENCODINGS:
        path = folder / f"{encoding}.csv"
        path.write_text("金,class\n1,no\n2,yes\n", encoding=encoding)
        table = jobs.open_table(path, Reading(encoding=encoding), progress)
        yield f"encoding {encoding}", table.columns[0].name == "金"


def _check_strategies(dataset: Dataset, recipe: Recipe, progress: Progress) -> Iterator[Check]:
    for name in STRATEGIES:
        run = jobs.balance(jobs.plan_run(dataset, replace(recipe, strategy=name)), progress)
        yield f"strategy {name}", bool(run.after.all())


def _check_models(dataset: Dataset, recipe: Recipe, progress: Progress) -> Iterator[Check]:
    """Fits each model directly: a job would fit it in every fold, and one fit loads all its modules."""
    training = jobs.plan_run(dataset, recipe).training_set()
    recipe = replace(recipe, bagging=Bagging("neural"))
    for name in MODELS:
        pipeline = fit_pipeline(name, training, None, recipe, progress)
        log_probabilities = member_log_probabilities([pipeline], training.rows, progress)
        predictions_vary = log_probabilities.std(axis=1).all()
        yield f"model {name}", bool(predictions_vary)


def _check_exports(
    sources: Sources, dataset: Dataset, recipe: Recipe, folder: Path, context: Context
) -> Iterator[Check]:
    """Leaves the exports and a project in `folder`, for the checks that follow."""
    progress = context.progress
    run = jobs.evaluate_in_full(jobs.balance(jobs.plan_run(dataset, recipe), progress), progress)
    report = jobs.build_report(run)
    printer = context.qt.printer()
    pictures = printer.pictures(report)
    for suffix in FORMATS:
        destination = Destination(folder / f"check{suffix}", overwrite=True)
        files = jobs.export_run(run, destination, progress, report, pictures).files
        read_back = jobs.open_table(files["rows"], Reading(), progress)
        # An export of ours opens as its real rows alone.
        made_rows = len(read_back.reopened.left_out_numbers) if read_back.reopened else 0
        yield f"writing and reading {suffix}", len(read_back) + made_rows == int(run.after.sum())
    yield "HTML report with charts", b"image/svg+xml" in files["report"].read_bytes()
    yield "PDF report with its fonts", b"/FontFile" in printer.pdf(report, pictures)

    jobs.save_project(Project.of_run(run, sources), folder / _PROJECT, False, progress)
    reopened = jobs.open_project(folder / _PROJECT, progress).runs[0]
    yield "saving and opening a project", verdict_on(reopened) == verdict_on(run)


def _check_commands(folder: Path, context: Context) -> Iterator[Check]:
    """On the exported test rows, which are few, under names that do not mark them as an export."""

    def run(command: Callable[[Context], Answer], *arguments: str | Path) -> Facts:
        options = build_parser().parse_args([command.__name__, *map(str, arguments)])
        return command(replace(context, options=options)).facts

    text = (folder / "check.test.csv").rename(folder / "claims.csv")
    parquet = (folder / "check.test.parquet").rename(folder / "claims.parquet")
    n_rows = run(answers.inspect, text)["rows"]

    covers = folder / "covers.csv"
    covers.write_text("Cover,Limit\nBasic,1000\nStandard,5000\nPremium,9000\n", encoding="utf-8")
    combining = ("--append", parquet, "--join", covers, "--on", "Cover")
    cleaning = ("--recode", "Cause: Theft = Stolen", "--where", "Limit > 0", "--remove-duplicates")
    prepared = run(answers.inspect, text, *combining, *cleaning, "--target-rule", "Limit > 5000")
    yield "preparing steps", prepared["rows"] == n_rows and len(prepared["classes"]) == 2

    for path in (text, parquet):
        sampled = run(answers.inspect, path, "--sample")
        yield f"sampling a large {path.suffix}", sampled["large_file"]["rows"] == n_rows

    search = ["--effort", "quick", "--model", "logistic", "--group-by", "Incident date"]
    yield "finding the best", bool(run(answers.compare, text, *search)["ranking"])

    top_ten = ("--top", "10", "-o", folder / "top.xlsx")
    listed = run(score, text, "--project", folder / _PROJECT, *top_ten, "--rescale", "Parts cost = 2")
    yield "scoring with reasons", listed["listed"] == 10
    yield "drift", "Parts cost" in [shift["column"] for shift in listed["drift"]]
    streamed = run(
        score, parquet, "--train", text, "--model", "logistic", "--stream", "-o", folder / "all.csv"
    )
    yield "scoring a large file", streamed["rows"] == n_rows
