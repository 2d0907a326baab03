"""The Score stage's jobs: choosing rows, scoring them with a run's model, and keeping the list true to it."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from engine import jobs, words
from engine.progress import Progress
from engine.project.contents import ScoredFile
from engine.recipe import Goal, Reading
from engine.scoring.large_rows import WhichRows, rows_held
from engine.table.schema import NewRows
from engine.table.table import Source
from gui import dialogs
from gui.csv_menu import CsvMenu
from gui.matching import open_new_rows
from gui.pages.results import Result
from gui.pages.score import ListActions, ListPage, ShownList
from gui.pages.score_rows import WhichRowsDialog
from gui.pages.stages import SCORE, score_stage
from gui.state import difference_in_data
from gui.widgets import Action, confirm
from gui.wizards.importing import ScoredFileDialog

if TYPE_CHECKING:
    from gui.workspace import Workspace

_USUAL_TOP = 100
"""Until the user or the goal says how many rows can be checked."""
_NO_REPORT = (
    "A report says how far a list can be trusted. EvenSheet will train a model on your rows as they are, "
    "with no rebalancing, test it, and then score with that very model."
)


def _default_top(goal: Goal) -> int:
    return goal.capacity if goal.metric == "capacity" else _USUAL_TOP


class _Origin(NamedTuple):
    """How to get at the rows of a list again."""

    score_with: Callable[[Result], None]
    reimport: Callable[[], None] | None = None
    file: ScoredFile | None = None
    """These two are only for another file."""


class ScoreJobs:
    def __init__(self, workspace: "Workspace") -> None:
        self._workspace = workspace
        self._runner = workspace.runner
        self.stage = score_stage(self.score_file, self.score_open_file)
        self.page: ListPage | None = None
        self._origin: _Origin | None = None
        self._chosen_top: int | None = None
        self.scored_file: ScoredFile | None = None
        """The other file that was scored last, also if that was before the project was saved."""
        self._list_is_lost = False

    def note_lost_list(self, scored_file: ScoredFile | None) -> None:
        """For a project that has just been opened."""
        self.scored_file, self._list_is_lost = scored_file, True
        self.follow_runs()

    def score_file(self) -> None:
        if path := dialogs.ask_to_open(self._workspace, "Choose the file of new rows to score"):
            self._score_file(path, Reading())

    def _score_file(self, path: Path, reading: Reading) -> None:
        workspace = self._workspace

        def reimport() -> None:
            ScoredFileDialog(
                workspace, self._runner, path, reading, None, lambda _, chosen: self._score_file(path, chosen)
            ).open()

        def open_file(result: Result) -> None:
            def score(new: NewRows) -> None:
                self._score(
                    result, lambda _: new, _Origin(open_file, reimport, ScoredFile(path.absolute(), reading))
                )

            open_new_rows(workspace, result.run, path, reading, score, reimport)

        self._with_report(open_file)

    def score_open_file(self) -> None:
        workspace = self._workspace

        def chosen(which: WhichRows) -> None:
            def score(result: Result) -> None:
                sources = workspace.draft.state.sources
                self._score(
                    result,
                    partial(jobs.rows_of_open_file, result.run, which, sources=sources),
                    _Origin(score),
                )

            self._with_report(score)

        if dataset := workspace.result.run.dataset if workspace.result else workspace.draft.dataset:
            WhichRowsDialog(workspace, workspace.draft, dataset, chosen).open()

    def _with_report(self, then: Callable[[Result], None]) -> None:
        """Goes on with the run on screen, once there is one and it has been evaluated."""
        workspace = self._workspace
        old, page, dataset = workspace.result, workspace.results, workspace.draft.dataset
        if old and old.report:
            then(old)
        elif old and page:

            def evaluated(result: Result) -> None:
                page.update_result(old, result)
                then(result)

            self._runner.start(
                lambda progress: Result.of(jobs.evaluate(old.run, progress), old.export_rows), evaluated
            )
        elif dataset and confirm(
            workspace, "There is no run yet. Make one?", _NO_REPORT, "Make a run and score"
        ):
            recipe = workspace.draft.recipe.edited(strategy="none")

            def work(progress: Progress) -> Result:
                return Result.of(
                    jobs.evaluate(jobs.balance(jobs.plan_run(dataset, recipe), progress), progress)
                )

            def made(result: Result) -> None:
                workspace.show_result(result)
                workspace.setCurrentIndex(SCORE)
                then(result)

            self._runner.start(work, made)

    def _score(
        self,
        result: Result,
        new_rows: Callable[[Progress], NewRows],
        origin: _Origin,
        on_all_rows: bool = False,
    ) -> None:
        top = self._chosen_top or _default_top(result.run.recipe.goal)

        def work(progress: Progress) -> ShownList:
            new = new_rows(progress)
            model = jobs.model_for_scoring(result.run, progress, on_all_rows)
            scoring = jobs.score_by(model, new, progress, max(top, rows_held(new.table)))
            return ShownList.of(result, scoring, top, progress)

        def done(shown: ShownList) -> None:
            self._origin, self.scored_file = origin, origin.file
            self._show(shown)
            self._workspace.setCurrentIndex(SCORE)

        self._workspace.banner.hide()
        self._runner.start(work, done)
        self._workspace.free_the_cores()

    def _show(self, shown: ShownList) -> None:
        if self.page is None:
            actions = ListActions(
                self.score_file,
                self.score_open_file,
                self._switch_model,
                self._set_top,
                self._reimport,
                export_top=partial(self._export, whole=False),
                export_all=partial(self._export, whole=True),
            )
            self.page = ListPage(self._runner, actions)
            self.page.export_menu.addSeparator()
            self.page.export_menu.addMenu(CsvMenu(self.page, self._workspace.draft, self._scored_source))
            self.stage.show_page(self.page)
            self.stage.buttons += [*self.page.buttons, self.page.import_button]
        self.page.show_list(shown, self._run_name(shown.result))
        self.page.import_button.setVisible(bool(self._origin and self._origin.reimport))
        self.follow_runs()

    def _reimport(self) -> None:
        if self._origin and self._origin.reimport:
            self._origin.reimport()

    @property
    def _shown(self) -> ShownList | None:
        return self.page.shown if self.page else None

    def _scored_source(self) -> Source:
        assert self._shown
        return self._shown.ranked.scoring.table.source

    def _switch_model(self) -> None:
        if (shown := self._shown) and self._origin:
            scoring = shown.ranked.scoring
            self._score(shown.result, lambda _: scoring.new, self._origin, scoring.scored_by.run is not None)

    def _set_top(self, top: int) -> None:
        if not self.page or not (shown := self.page.shown):
            return

        def done(longer: ShownList) -> None:
            self._chosen_top = top
            self._show(longer)

        work = partial(ShownList.of, shown.result, shown.ranked.scoring, top)
        self._runner.start(work, done, stopped=self.page.show_top)

    def _export(self, whole: bool) -> None:
        if shown := self._shown:
            self._workspace.exporter.export_list(shown.ranked, self._workspace.draft.recipe, whole)

    def _run_name(self, result: Result) -> str:
        """A result keeps its rows when its threshold or its class names change."""
        page = self._workspace.results
        export_rows = [each.export_rows for each in page.results] if page else []
        return f"run {export_rows.index(result.export_rows) + 1}"

    def follow_runs(self) -> None:
        """Says which run will score; or of a list on screen, that it belongs to another run."""
        workspace = self._workspace
        current, shown = workspace.result, self._shown
        if self.page:
            self.page.top.setReadOnly(self._runner.busy)
        if current is None:
            return
        name = self._run_name(current)
        again: list[Action] = []
        if self._origin and not self._runner.busy:
            again = [("Score again", partial(self._with_report, self._origin.score_with))]
        if shown and shown.result.export_rows is not current.export_rows:
            text = f"This list belongs to {self._run_name(shown.result)}. Results now shows {name}."
            self.stage.banner.tell(text, "warning", again)
        elif shown and shown.result is not current:
            text = f"This list was made before the threshold or the class names of {name} were changed."
            self.stage.banner.tell(text, "warning", again)
        elif other := difference_in_data(current.run.recipe, workspace.draft.state.recipe):
            text = f"The model of {name} was made with {other} than the data now has."
            self.stage.banner.tell(text, "warning")
        elif shown:
            self.stage.banner.hide()
        else:
            self._tell_before_scoring(name)

    def _tell_before_scoring(self, run_name: str) -> None:
        text = f"Rows will be scored by the model and threshold of {run_name}, which Results shows."
        if self._list_is_lost:
            text = f"A project keeps no list of scored rows, so score them again to get it. {text}"
        again: list[Action] = []
        if (file := self.scored_file) and not self._runner.busy:
            name = words.quoted(words.shorten(file.path.name))
            again = [(f"Score {name} again", partial(self._score_file, file.path, file.reading))]
        self.stage.banner.tell(text, actions=again)
