"""What every command is given, what it returns, and the steps that commands share."""

from argparse import Namespace
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Protocol

from .. import jobs, words
from ..errors import UserError
from ..prepare.sources import Sources
from ..progress import Progress
from ..project.contents import Project
from ..project.saving import check_project_path
from ..recipe import Recipe
from ..report.blocks import Report, TextTable
from ..report.html import Pictures
from ..sampling.counts import change_of_strategy, strategy_for_counts
from ..table.classes import match_label
from ..table.dataset import Dataset
from ..table.table import Table
from .recipe_options import recipe_from

Facts = dict[str, Any]
"""What --json prints."""
Check = tuple[str, bool]
"""A part that the self-check has tried, and whether it worked."""

_MAX_CELL_WIDTH = 90


class Printer(Protocol):
    def pictures(self, report: Report) -> Pictures: ...
    def pdf(self, report: Report, pictures: Pictures) -> bytes: ...


class Qt(Protocol):
    """What only Qt can do, which the engine never imports."""

    def printer(self) -> Printer:
        """Raises UserError where Qt cannot be loaded."""

    def check_window(self, project: Path) -> list[Check]:
        """Needs `printer` to have started Qt."""


@dataclass(frozen=True)
class Context:
    options: Namespace
    progress: Progress
    qt: Qt
    tell: Callable[[str], None]


@dataclass(frozen=True)
class Answer:
    facts: Facts
    lines: list[str]
    notes: list[str]


def aligned(table: TextTable) -> list[str]:
    """The table as lines of text, with words to the left and figures to the right."""
    rows = [[words.shorten(cell, _MAX_CELL_WIDTH) for cell in row] for row in [table.header, *table.texts()]]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]

    def padded(cell: str, column: int) -> str:
        return cell.ljust(widths[column]) if column < table.text_columns else cell.rjust(widths[column])

    return ["  ".join(padded(cell, column) for column, cell in enumerate(row)).rstrip() for row in rows]


def open_dataset(context: Context, origin: Path | Sources) -> tuple[Dataset, Recipe, list[str]]:
    """The dataset, the recipe as it fits, and notes for the user."""
    asked = recipe_from(context.options)
    dataset, recipe = jobs.open_dataset(origin, asked, context.progress)
    check_named_classes(context, dataset)
    notes = []
    if not asked.target:
        target = words.quoted(dataset.target.name)
        notes.append(f"The target was guessed to be {target}. Name another with --target.")
    options = vars(context.options)
    if options.get("count") and not options.get("strategy"):
        before = dataset.classes.count(jobs.split_rows(dataset, recipe).training)
        able = strategy_for_counts(before, dataset.classes, recipe)
        if able != recipe.strategy:
            notes.append(f"{change_of_strategy(recipe.strategy, able)} Name another with --strategy.")
            recipe = replace(recipe, strategy=able)
    return dataset, recipe, notes


def open_sources(context: Context) -> Sources:
    """For a command that can save a project, whose name is checked before any work is done."""
    options = context.options
    if options.save_project:
        check_project_path(options.save_project, [options.file, options.recipe], options.overwrite)
    recipe = recipe_from(options)
    return jobs.draw_sample(
        jobs.open_sources(options.file, recipe, context.progress), recipe, context.progress
    )


def save_project(context: Context, project: Project) -> list[str]:
    """The file that was written, if one was asked for."""
    path = context.options.save_project
    if not path:
        return []
    jobs.save_project(project, path, context.options.overwrite, context.progress)
    return [str(path)]


def check_named_classes(context: Context, dataset: Dataset) -> None:
    """A recipe may hold names for classes that are gone, but in an option that is a typing mistake."""
    labels = list(dict.fromkeys([*dataset.classes.labels, *dataset.classes.counts_in_file]))
    for label, _ in context.options.class_name:
        match_label(label.strip(), labels)


def with_hints(notes: Iterable[str], dataset: Dataset | Table) -> list[str]:
    """Each note once. Where the window offers a button, the note names the option that does the same."""
    hinted = {notice.text: notice.with_hints for notice in dataset.notices}
    return [hinted.get(note, note) for note in dict.fromkeys(notes)]


def draw_charts(context: Context, report: Report, notes: list[str]) -> Pictures:
    """Where Qt cannot be loaded, draws none and says so in `notes`."""
    context.progress.step("Drawing the charts")
    try:
        return context.qt.printer().pictures(report)
    except UserError as error:
        notes.append(f"The HTML report has no charts. {error}")
        return {}
