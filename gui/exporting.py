"""Everything that the window writes: exports, reports, recipes and scored rows."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QUrl
from PySide6.QtGui import QDesktopServices
from PySide6.QtWidgets import QWidget

from engine import jobs, limits, words
from engine.errors import UserError
from engine.export.destination import FORMATS, Destination, Exported
from engine.files.saving import check_targets, save_all
from engine.progress import Progress
from engine.recipe import Recipe
from engine.report.blocks import Report
from engine.report.html import Pictures, render_html
from engine.report.verdict import verdict_on
from engine.table.dataset import Dataset
from engine.table.table import Source
from gui import dialogs, printing
from gui.pages.results import Result
from gui.plotting import picture
from gui.tasks import TaskRunner
from gui.widgets import Action, Banner, confirm


def _opener(title: str, path: Path) -> Action:
    return title, lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path))


def _stem(source: Source, purpose: str) -> str:
    return f"{Path(source.name).stem} {purpose}"


class Exporter:
    def __init__(self, parent: QWidget, runner: TaskRunner, banner: Banner) -> None:
        self.parent, self.runner, self.banner = parent, runner, banner

    def _consented(self, paths: Iterable[Path], inputs: list[Path | None]) -> bool | None:
        """Whether existing files may be replaced; None if the user would rather not go on."""
        paths = list(paths)
        try:
            check_targets(paths, inputs, overwrite=True)
        except UserError as error:
            self.runner.failed.emit(error)
            return None
        return any(path.exists() for path in paths) if dialogs.may_replace(self.parent, paths) else None

    def _pictures(self, report: Report, progress: Progress) -> Pictures:
        progress.step("Drawing the charts")
        return {
            chart: dialogs.png(self.runner.on_main_thread(progress, partial(picture, chart)))
            for chart in report.charts()
        }

    def export(self, result: Result) -> None:
        run, report, source = result.run, result.report, result.run.dataset.table.source
        verdict = verdict_on(run)
        if verdict.effect == "hurt" and not confirm(
            self.parent,
            f"{verdict.headline} Export the balanced rows anyway?",
            verdict.findings[0],
            "Export anyway",
        ):
            return
        formats = {
            suffix: name
            for suffix, name in FORMATS.items()
            if suffix != ".xlsx" or run.plan.lineage_rows <= limits.SHEET_ROWS
        }
        path = dialogs.ask_to_save(
            self.parent, "Export the balanced rows", _stem(source, "balanced"), formats
        )
        if (
            not path
            or (
                overwrite := self._consented(
                    Destination(path, report=bool(report)).files(run.plan).values(), [source.path]
                )
            )
            is None
        ):
            return

        def work(progress: Progress) -> Exported:
            pictures = self._pictures(report, progress) if report else None
            return jobs.export_run(
                run, Destination(path, overwrite, bool(report)), progress, report, pictures
            )

        def done(exported: Exported) -> None:
            result.exported = True
            beside = words.count(len(exported.files) - 1, "file")
            actions = [_opener("Open the report", exported.files["report"])] if report else []
            self.banner.tell(
                " ".join([f"Exported {words.quoted(path.name)}, and {beside} beside it.", *exported.notes]),
                actions=[*actions, _opener("Open the folder", path.parent)],
            )

        self.runner.start(work, done)

    def _save_one(
        self,
        source: Source,
        purpose: str,
        formats: dict[str, str],
        content: Callable[[Path, Progress], bytes],
    ) -> None:
        path = dialogs.ask_to_save(self.parent, f"Save the {purpose}", _stem(source, purpose), formats)
        if not path or (overwrite := self._consented([path], [source.path])) is None:
            return
        actions = [_opener("Open the report", path)] if purpose == "report" else []
        self.runner.start(
            lambda progress: save_all(
                {path: lambda stream: stream.write(content(path, progress))},
                [source.path],
                overwrite,
                progress,
            ),
            lambda _: self.banner.tell(
                f"Saved {words.quoted(path.name)}.",
                actions=[*actions, _opener("Open the folder", path.parent)],
            ),
        )

    def save_report(self, source: Source, report: Report) -> None:
        def content(path: Path, progress: Progress) -> bytes:
            as_pdf = path.suffix.lower() == ".pdf"
            page = render_html(report, self._pictures(report, progress), as_pdf)
            return printing.pdf(page) if as_pdf else page.encode()

        self._save_one(source, "report", {".pdf": "PDF document", ".html": "Web page"}, content)

    def save_recipe(self, source: Source, recipe: Recipe) -> None:
        self._save_one(source, "recipe", {".json": "Recipe"}, lambda *_: recipe.to_json())

    def score(self, dataset: Dataset, recipe: Recipe) -> None:
        new = dialogs.ask_to_open(self.parent, "Choose the file of new rows to score")
        path = new and dialogs.ask_to_save(self.parent, "Save the scored rows", f"{new.stem} scored", FORMATS)
        if (
            not (new and path)
            or (overwrite := self._consented([path], [new, dataset.table.source.path])) is None
        ):
            return

        def work(progress: Progress) -> str:
            new_rows = jobs.open_for_scoring(new, dataset, recipe, progress)
            scoring, exported = jobs.score_file(
                dataset, recipe, new_rows, Destination(path, overwrite), progress
            )
            counts = words.listing(f"{rows:,} {words.quoted(name)}" for name, rows in scoring.counts.items())
            return " ".join(
                [f"Scored {words.count(len(new_rows.table))}: {counts}.", *scoring.notes, *exported.notes]
            )

        self.runner.start(
            work,
            lambda text: self.banner.tell(
                text, actions=[_opener("Open the file", path), _opener("Open the folder", path.parent)]
            ),
        )
