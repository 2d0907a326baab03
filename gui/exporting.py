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
from engine.report.uses import headline
from engine.report.verdict import only_hurts, verdict_on
from engine.runs import Run, recipe_json
from engine.scoring.ranking import RankedList
from engine.scoring.unscored import why_misaligned
from engine.table.table import Table
from gui import dialogs, printing
from gui.csv_menu import with_csv_default
from gui.pages.results import Result
from gui.pictures import report_picture
from gui.tasks import TaskRunner
from gui.widgets import Action, Banner, confirm

_DO_NOT_PASTE = (
    "Do not paste the export's columns beside your sheet: scores would land on the wrong rows. "
    "Work in the export itself, which has your columns too, or look the scores up by an ID."
)


def _opener(title: str, path: Path) -> Action:
    return title, lambda: QDesktopServices.openUrl(QUrl.fromLocalFile(path))


def _stem(table: Table, purpose: str) -> str:
    return f"{Path(table.source.name).stem} {purpose}"


def formats_for(run: Run) -> dict[str, str]:
    return _formats_holding(run.plan.lineage_rows)


def _formats_holding(rows: int) -> dict[str, str]:
    formats = dict(FORMATS)
    if rows > limits.SHEET_ROWS:
        del formats[".xlsx"]
    return formats


class Exporter:
    def __init__(self, parent: QWidget, runner: TaskRunner, banner: Banner) -> None:
        self.parent = parent
        self.runner = runner
        self.banner = banner

    def _ask_to_overwrite(self, paths: Iterable[Path], inputs: list[Path | None]) -> bool | None:
        """Whether existing files may be replaced; None if the user would rather not go on."""
        paths = list(paths)
        try:
            check_targets(paths, inputs, overwrite=True)
        except UserError as error:
            self.runner.failed.emit(error)
            return None
        if not dialogs.may_replace(self.parent, paths):
            return None
        return any(path.exists() for path in paths)

    def _pictures(self, report: Report, progress: Progress) -> Pictures:
        progress.step("Drawing the charts")
        return {
            chart: self.runner.on_main_thread(progress, partial(report_picture, chart))
            for chart in report.charts()
        }

    def _confirm_if_hurt(self, run: Run) -> bool:
        """Whether to go on. It asks only if the report finds harm, and no use for the file."""
        if not run.scored or not only_hurts(run):
            return True
        question = f"{headline(run, run.scored).text} Export the balanced rows anyway?"
        return confirm(self.parent, question, verdict_on(run).findings[0], "Export anyway")

    def export(self, result: Result, chosen: Recipe, suffix: str) -> None:
        """`chosen` has the choices beside the Export button. `suffix` is offered first."""
        run = jobs.with_export_choices(result.run, chosen)
        report_is_current = run is result.run
        report = result.report
        table = run.dataset.table
        if not self._confirm_if_hurt(run):
            return
        formats = {suffix: FORMATS[suffix]} | formats_for(run)
        path = dialogs.ask_to_save(self.parent, "Export the balanced rows", _stem(table, "balanced"), formats)
        if not path:
            return
        if path.suffix.lower() == ".csv":
            run = jobs.with_export_choices(run, with_csv_default(chosen, table.source))
        files = Destination(path, report=bool(report)).files(run.plan)
        overwrite = self._ask_to_overwrite(files.values(), table.input_paths)
        if overwrite is None:
            return

        def work(progress: Progress) -> Exported:
            current = jobs.build_report(run) if report and not report_is_current else report
            pictures = self._pictures(current, progress) if current else None
            destination = Destination(path, overwrite, report=bool(report))
            return jobs.export_run(run, destination, progress, current, pictures)

        def done(exported: Exported) -> None:
            result.exported = True
            other_files = words.count(len(exported.files) - 1, "file")
            summary = f"Exported {words.quoted(path.name)}, and {other_files} beside it."
            actions = [_opener("Open the report", exported.files["report"])] if report else []
            actions.append(_opener("Open the folder", path.parent))
            self.banner.tell(" ".join([summary, *exported.notes]), actions=actions)

        self.runner.start(work, done)

    def _save_one(
        self, table: Table, path: Path, content: Callable[[Progress], bytes], actions: list[Action]
    ) -> None:
        overwrite = self._ask_to_overwrite([path], table.input_paths)
        if overwrite is None:
            return

        def work(progress: Progress) -> None:
            save_all(
                {path: lambda stream: stream.write(content(progress))}, table.input_paths, overwrite, progress
            )

        def done(_: None) -> None:
            open_folder = _opener("Open the folder", path.parent)
            self.banner.tell(f"Saved {words.quoted(path.name)}.", actions=[*actions, open_folder])

        self.runner.start(work, done)

    def save_report(self, table: Table, report: Report) -> None:
        formats = {".pdf": "PDF document", ".html": "Web page"}
        path = dialogs.ask_to_save(self.parent, "Save the report", _stem(table, "report"), formats)
        if not path:
            return

        def content(progress: Progress) -> bytes:
            pictures = self._pictures(report, progress)
            if path.suffix.lower() == ".pdf":
                return printing.pdf(report, pictures)
            return render_html(report, pictures).encode()

        self._save_one(table, path, content, actions=[_opener("Open the report", path)])

    def save_recipe(self, table: Table, recipe: Recipe) -> None:
        path = dialogs.ask_to_save(
            self.parent, "Save the recipe", _stem(table, "recipe"), {".json": "Recipe"}
        )
        if path:
            self._save_one(table, path, lambda _: recipe_json(recipe, table), actions=[])

    def export_list(self, ranked: RankedList, chosen: Recipe, whole: bool) -> None:
        """The top rows with their reasons; or if `whole`, every row as the `score` command writes it."""
        scoring = ranked.scoring
        gaps = why_misaligned(scoring) if whole else ""
        question = (
            f"These scores will not line up with the rows of {words.quoted(scoring.table.source.name)}."
        )
        if gaps and not confirm(
            self.parent, question, f"{gaps}\n\n{_DO_NOT_PASTE}", f"Export {words.count(scoring.n_rows)}"
        ):
            return
        chosen = with_csv_default(chosen, scoring.table.source)
        stem = _stem(scoring.table, "scored" if whole else f"top {len(ranked)}")
        formats = _formats_holding(scoring.n_rows if whole else len(ranked))
        path = dialogs.ask_to_save(self.parent, "Export the list", stem, formats)
        if not path:
            return
        overwrite = self._ask_to_overwrite(
            [path], [*scoring.table.input_paths, *scoring.trained_on.table.input_paths]
        )
        if overwrite is None:
            return

        def work(progress: Progress) -> Exported:
            destination = Destination(path, overwrite)
            if whole:
                return jobs.export_scores(scoring, destination, chosen, progress)
            return jobs.export_list(ranked, destination, chosen, progress)

        def done(exported: Exported) -> None:
            actions = [_opener("Open the file", path), _opener("Open the folder", path.parent)]
            warnings = [gaps, _DO_NOT_PASTE] if gaps else []
            text = " ".join([f"Exported {words.quoted(path.name)}.", *warnings, *exported.notes])
            self.banner.tell(text, "warning" if gaps else "plain", actions)

        self.runner.start(work, done)
