"""One open file, and the jobs that can be run on it."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path

from PySide6.QtWidgets import QTabWidget

from engine import jobs, words
from engine.evaluation.leaderboard import Entry, Leaderboard
from engine.models.threshold import DecisionRule
from engine.prepare.sources import Sources
from engine.progress import Progress
from engine.recipe import Reading, Recipe, load_recipe
from engine.runs import RunPlan
from engine.table.dataset import Dataset
from engine.table.table import Table
from gui import dialogs
from gui.draft import PASTED_ONCE, Draft
from gui.export_choices import ExportChoices
from gui.exporting import Exporter
from gui.filling_in import FillInJob
from gui.pages.comparison import ComparisonPage
from gui.pages.data import DataPage
from gui.pages.results import Result, ResultsPage
from gui.pages.stages import DATA, REBALANCE, RESULTS, SCORE, TITLES, rebalance_stage, results_stage
from gui.pages.threshold import ThresholdActions
from gui.scoring import ScoreJobs
from gui.state import State, difference_in_data
from gui.tasks import TaskRunner, priority
from gui.widgets import Banner
from gui.wizards.compare import CompareWizard
from gui.wizards.importing import ImportDialog
from gui.wizards.rebalance import RebalanceWizard


class Workspace(QTabWidget):
    def __init__(
        self,
        runner: TaskRunner,
        banner: Banner,
        origin: Path | str,
        state: State,
    ) -> None:
        super().__init__()
        self.tabBar().setObjectName("steps")
        self.runner = runner
        self.banner = banner
        self.draft = Draft(self, runner, state, origin)
        self.exporter = Exporter(self, runner, banner)
        self.data = DataPage(self.draft, self.rebalance, self.compare, self.reimport)
        self.scoring = ScoreJobs(self)
        self.stages = {
            REBALANCE: rebalance_stage(self.rebalance, self.compare),
            RESULTS: results_stage(self.rebalance),
            SCORE: self.scoring.stage,
        }
        for title, stage in zip(TITLES, [self.data, *self.stages.values()], strict=True):
            self.addTab(stage, title)
        self.results: ResultsPage | None = None
        self.comparison: ComparisonPage | None = None
        self._filling_in: FillInJob | None = None
        self._evaluating = False
        self._export_when_evaluated = False
        self._renaming: tuple[Result, tuple[str, ...]] | None = None
        """The last attempt, which is not repeated if it is cancelled."""
        self.draft.changed.connect(self._follow_class_names)
        runner.busy_changed.connect(self._follow_class_names)
        runner.busy_changed.connect(self._enable_buttons)
        self.draft.changed.connect(self._warn_if_outdated)
        runner.busy_changed.connect(self._warn_if_outdated)
        self._enable_buttons()

    @property
    def result(self) -> Result | None:
        return self.results.current if self.results else None

    @property
    def can_start(self) -> bool:
        return self.draft.dataset is not None and self.draft.settled and not self.runner.busy

    @property
    def can_export(self) -> bool:
        return self.result is not None and (self._awaits_verdict or not self.runner.busy)

    @property
    def _awaits_verdict(self) -> bool:
        return self._evaluating and self.result is not None and not self.result.report

    @property
    def has_unexported_work(self) -> bool:
        if not self.results:
            return False
        latest = self.results.results[-1]
        return not latest.exported and not self.results.current.exported

    def _enable_buttons(self) -> None:
        self.data.rebalance_button.setEnabled(self.can_start)
        self.data.compare_button.setEnabled(self.can_start)
        for stage in self.stages.values():
            for stage_button in stage.buttons:
                stage_button.setEnabled(self.can_start)
        if self.results:
            self.results.export_button.setEnabled(self.can_export)

    def _warn_if_outdated(self) -> None:
        other = difference_in_data(self.result.run.recipe, self.draft.state.recipe) if self.result else ""
        text = other and f"This run was made with {other} than the data now has."
        self.stages[RESULTS].banner.tell(text, "warning", [("Rebalance again…", self.rebalance)])
        self.scoring.follow_runs()

    def reimport(self) -> None:
        draft = self.draft
        if not draft.origin:
            self.banner.tell(PASTED_ONCE)
            return

        def answer(refusal: str) -> None:
            self.banner.tell(refusal and f"Nothing was changed. {refusal}", "problem")

        def reread(table: Table, reading: Reading) -> None:
            if reading != draft.state.recipe.reading:
                draft.reread(table, reading, answer)

        state = draft.state
        ImportDialog(self, self.runner, draft.origin, state.recipe.reading, state.sources.main, reread).open()

    def rebalance(self) -> None:
        if not self.can_start:
            return
        has_chosen = self.result is not None or self.draft.recipe.strategy != Recipe.strategy
        wizard = RebalanceWizard(self, self.runner, self.draft.state, preselect=not has_chosen)
        wizard.accepted.connect(lambda: self.run(wizard.draft.state))
        wizard.open()

    def run(self, state: State) -> None:
        self.draft.take(state)
        if plan := self.draft.plan:
            self._balance(plan)

    def _run_again(self, recipe: Recipe) -> None:
        """On the data of the run on screen, for another goal."""
        if not self.result:
            return
        old = self.result.run
        self._balance(jobs.plan_run(old.dataset, recipe, old.plan.split))
        if not difference_in_data(recipe, self.draft.recipe):
            self.draft.edit(goal=recipe.goal)

    def _balance(self, plan: RunPlan) -> None:
        """Shows the rows as soon as they are made, and evaluates them afterwards."""
        self.banner.hide()
        priority.claim()  # For what the wizard leaves to be painted.
        self.runner.start(lambda progress: Result.of(jobs.balance(plan, progress)), self._show_and_evaluate)
        self.free_the_cores()

    def free_the_cores(self) -> None:
        if self._filling_in:
            self._filling_in.postpone()

    def _show_and_evaluate(self, result: Result) -> None:
        earlier = self.results.current_index if self.results else None
        self.show_result(result)
        self.evaluate(earlier)

    def show_result(self, result: Result) -> None:
        if self.results is None:
            self.results = ResultsPage(
                self.runner, self.export, self.evaluate, ThresholdActions(self._retune, self._run_again)
            )
            self.export_choices = ExportChoices(self.draft, self.results)
            self.results.beside_export.addWidget(self.export_choices)
            self._filling_in = FillInJob(self.results, self.runner)
            self.results.selected.connect(self._follow_class_names)
            self.results.selected.connect(self._warn_if_outdated)
            self.results.selected.connect(self._enable_buttons)
            self.stages[RESULTS].show_page(self.results)
        self.results.add(result)
        self.setCurrentIndex(RESULTS)

    def evaluate(self, earlier: int | None = None) -> None:
        """Gives the run on screen its verdict. If that is stopped, goes back to the run at index `earlier`."""
        page = self.results
        if not page:
            return
        old = page.current

        def stopped() -> None:
            self._evaluating = False
            self._export_when_evaluated = False
            if earlier is not None:
                page.select(earlier)

        def done(new: Result) -> None:
            export_waits = self._export_when_evaluated
            self._evaluating = False
            self._export_when_evaluated = False
            page.update_result(old, new)
            if export_waits:
                if page.current is not new:
                    page.select(page.results.index(new))
                self.banner.hide()
                self.export()

        self._evaluating = True
        self.runner.start(
            lambda progress: Result.of(jobs.judge(old.run, progress), old.export_rows),
            done,
            stopped=stopped,
        )

    def _retune(self, rule: DecisionRule) -> None:
        if page := self.results:
            old = page.current
            self.runner.start(
                lambda _: Result.of(jobs.with_rule(old.run, rule), old.export_rows),
                partial(page.update_result, old),
            )

    def _follow_class_names(self) -> None:
        """Words the result on screen anew when its classes have been renamed."""
        page, dataset, recipe = self.results, self.draft.dataset, self.draft.state.recipe
        if not page or not page.results or not dataset or self.runner.busy:
            return
        old, classes = page.current, dataset.classes
        shown = old.run.dataset.classes
        same_classes = old.run.recipe.target == recipe.target and shown.labels == classes.labels
        if not same_classes or shown.names == classes.names or self._renaming == (old, classes.names):
            return
        self._renaming = (old, classes.names)
        self.runner.start(
            lambda _: Result.of(jobs.with_class_names(old.run, dataset, recipe), old.export_rows),
            partial(page.update_result, old),
        )

    def compare(self) -> None:
        if not self.can_start:
            return
        wizard = CompareWizard(self, self.runner, self.draft.state)
        wizard.accepted.connect(lambda: self._search(wizard))
        wizard.open()

    def show_comparison(self, sources: Sources, dataset: Dataset, recipe: Recipe) -> ComparisonPage:
        page = ComparisonPage(dataset, recipe, partial(self._use_entry, sources))
        self.comparison = page
        self.stages[REBALANCE].show_page(page)
        again = [("Search again…", self.compare), ("Choose myself…", self.rebalance)]
        text = "The strategies that EvenSheet tried: those tested on the most folds first, and then by score."
        self.stages[REBALANCE].banner.tell(text, actions=again)
        self.setCurrentIndex(REBALANCE)
        return page

    def _search(self, wizard: CompareWizard) -> None:
        self.draft.take(wizard.draft.state)
        dataset = self.draft.dataset
        recipe = self.draft.recipe
        if dataset is None:
            return
        effort = wizard.search.effort.value
        movable = wizard.search.movable.isChecked()
        page = self.show_comparison(self.draft.state.sources, dataset, recipe)
        self.banner.hide()

        def work(progress: Progress) -> Leaderboard:
            def show(leaderboard: Leaderboard) -> None:
                self.runner.post(progress, partial(page.show_leaderboard, leaderboard))

            return jobs.compare(dataset, recipe, effort, movable, progress, show)

        def done(leaderboard: Leaderboard) -> None:
            page.show_leaderboard(leaderboard)
            if leaderboard.recommended:
                self._run_entry(page, leaderboard.recommended, page.show_pick, page.stop)
            else:
                page.stop()

        self.runner.start(work, done, stopped=page.stop)
        self.free_the_cores()

    def _run_entry(
        self,
        page: ComparisonPage,
        entry: Entry,
        done: Callable[[Result], None],
        stopped: Callable[[], None] | None = None,
    ) -> None:
        if leaderboard := page.leaderboard:
            work = partial(jobs.run_candidate, page.dataset, page.recipe, entry.candidate, leaderboard)
            self.runner.start(lambda progress: Result.of(work(progress)), done, stopped=stopped)

    def _use_entry(self, sources: Sources, page: ComparisonPage, entry: Entry) -> None:
        def adopt(result: Result) -> None:
            plan = result.run.plan
            dataset = page.dataset
            self.draft.take(
                State(sources, dataset.table, plan.recipe, dataset.column_roles, dataset, plan.split)
            )
            self.show_result(result)

        if self.runner.busy and not page.working:
            self.banner.tell("Another job is running. Wait for it, or cancel it first.")
        elif page.pick and page.leaderboard and entry is page.leaderboard.recommended:
            adopt(replace(page.pick))
        else:
            self._run_entry(page, entry, adopt)

    def export(self) -> None:
        if self._awaits_verdict:
            self._export_when_evaluated = True
            self.banner.tell("The export will start as soon as the report is ready.")
        elif self._filling_in and self.result:
            self._filling_in.when_complete(
                self.result,
                lambda result: self.exporter.export(
                    result, self.draft.recipe, self.export_choices.format.value
                ),
            )

    def save_report(self) -> None:
        def save(result: Result) -> None:
            if result.report:
                self.exporter.save_report(self.draft.state.table, result.report)

        if self._filling_in and self.result:
            self._filling_in.when_complete(self.result, save)

    def save_recipe(self) -> None:
        """That of the run on screen, unless the user is looking at data that has been changed since."""
        recipe = self.draft.recipe
        if self.result:
            of_run = self.result.run.recipe
            if self.currentIndex() != DATA or not difference_in_data(of_run, recipe):
                recipe = replace(of_run, matches=recipe.matches)
        self.exporter.save_recipe(self.draft.state.table, recipe)

    def score(self) -> None:
        self.scoring.score_file()

    def apply_recipe(self) -> None:
        path = dialogs.ask_to_open(self, "Apply a saved recipe to this file", dialogs.RECIPES)
        if not path:
            return
        sources = self.draft.state.sources
        reading = self.draft.recipe.reading

        def work(progress: Progress) -> State:
            recipe = load_recipe(path)
            read = sources
            if recipe.reading != reading:
                read = Sources(self.draft.read(recipe.reading, progress))
            read = jobs.draw_sample(read, recipe, progress)
            dataset, recipe = jobs.apply_recipe(
                jobs.apply_steps(read, recipe.steps, progress), recipe, progress
            )
            jobs.plan_run(dataset, recipe)  # Raises if the recipe cannot be run on this table.
            return State.for_dataset(read, dataset, recipe)

        def done(state: State) -> None:
            self.run(state)
            changes = state.dataset.changes if state.dataset else ()
            message = " ".join([f"Applied {words.quoted(path.name)}.", *changes])
            self.banner.tell(message, "warning" if changes else "plain")

        self.runner.start(work, done)
