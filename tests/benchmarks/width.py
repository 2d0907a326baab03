"""Every strategy, model, reader, writer, the rule search and the report, at three sizes and on odd shapes."""

import threading
import time
from dataclasses import replace

from engine import jobs
from engine.errors import Cancelled, UserError
from engine.evaluation.evaluate import MOST_TRAINING_ROWS
from engine.export.destination import Destination
from engine.export.writing import export_run
from engine.files.opening import open_table
from engine.models.catalogue import MODELS
from engine.models.training import fit_fold
from engine.progress import Progress
from engine.recipe import Reading, Recipe
from engine.report.sections import build_report
from engine.sampling.registry import STRATEGIES
from tests.benchmarks.common import CACHE, heading, line, make_file

TABLES = {
    "5,000": ("mixed", 5_000),
    "50,000": ("mixed", 50_000),
    "500,000": ("mixed", 500_000),
    "Wide": ("wide", 5_000),
    "Text": ("text", 50_000),
    "30 classes": ("classes", 20_000, 0.3),
    "30% rare": ("mixed", 50_000, 0.3),
}
PATIENCE = 15


def limited(work):
    """The seconds taken; past PATIENCE the work is cancelled."""
    progress, start = Progress(), time.perf_counter()
    timer = threading.Timer(PATIENCE, progress.cancel)
    timer.start()
    try:
        work(progress)
    except Cancelled:
        return f">{PATIENCE}"
    except UserError:
        return "refused"
    finally:
        timer.cancel()
    return f"{time.perf_counter() - start:.2f}"


def column_of_times(shape):
    dataset, recipe = jobs.open_dataset(make_file(*shape), Recipe(target="class"), Progress())
    plan = jobs.plan_run(dataset, recipe)
    plain = jobs.balance(jobs.plan_run(dataset, replace(recipe, strategy="none"), plan.split), Progress())
    for suffix in (".csv", ".xlsx", ".parquet"):
        out = Destination(CACHE / f"width{suffix}", overwrite=True, report=False)
        yield f"write {suffix}", limited(lambda progress, out=out: export_run(plain, out, progress))
        yield f"read {suffix}", limited(lambda progress, out=out: open_table(out.path, Reading(), progress))
    yield "rule search", limited(lambda progress: jobs.find_rules(dataset, plan.split, progress))
    for name in STRATEGIES:
        chosen = replace(recipe, strategy=name)
        yield (
            name,
            limited(
                lambda progress, chosen=chosen: jobs.balance(
                    jobs.plan_run(dataset, chosen, plan.split), progress
                )
            ),
        )
    fold = plan.training_set().sampled(MOST_TRAINING_ROWS, 0).folds(0)[0]
    for name in MODELS:
        yield f"fit {name}", limited(lambda progress, name=name: fit_fold(name, fold, None, recipe, progress))
    yield (
        "SMOTE and report",
        limited(lambda progress: build_report(jobs.evaluate(jobs.balance(plan, progress), progress))),
    )


def main():
    dict(column_of_times(("mixed", 1_000)))  # Loads every library.
    columns = [dict(column_of_times(shape)) for shape in TABLES.values()]
    heading("Seconds", *TABLES)
    for name in columns[0]:
        line(name, *(column[name] for column in columns))
