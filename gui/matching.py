"""Opens a file that is to be scored, and asks what must be decided about it first."""

from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from PySide6.QtWidgets import QWidget

from engine import jobs
from engine.prepare.sources import Sources
from engine.recipe import Matches
from engine.runs import Run
from engine.table.schema import NewRows
from gui.tasks import TaskRunner


def open_new_rows(
    parent: QWidget,
    runner: TaskRunner,
    run: Run,
    path: Path,
    sources: Sources | None,
    done: Callable[[NewRows, Matches], None],
    matches: Matches | None = None,
) -> None:
    """`done` gets the rows, and the decisions to keep in the recipe. It is not called if the user cancels.

    `matches` are earlier decisions, if not those of the run's recipe.
    """
    recipe = replace(run.recipe, matches=matches or run.recipe.matches)
    runner.start(
        lambda progress: jobs.open_for_scoring(path, run.dataset, recipe, progress, sources=sources),
        lambda new: done(new, recipe.matches),
    )
