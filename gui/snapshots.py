"""Turns a workspace into a project, and a project into what a workspace shows."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from engine import jobs
from engine.prepare.sources import Sources
from engine.progress import Progress
from engine.project.contents import Comparison, Project
from engine.table.table import Table
from gui.pages.results import REPORT, Result
from gui.pages.stages import DATA, SCORE
from gui.state import State
from gui.workspace import Workspace

# What a project calls the pages, in the order of their tabs.
_STAGES = ("data", "rebalance", "results", "score")
_RESULTS_TABS = ("report", "balanced rows", "test rows", "real against new", "threshold", "all runs")


def project_of(workspace: Workspace, sources_of: Mapping[Table, Sources]) -> Project:
    state, results, page = workspace.draft.state, workspace.results, workspace.comparison
    comparison = None
    if page and page.leaderboard:
        comparison = Comparison(
            page.dataset, page.recipe, page.leaderboard, page.pick.run if page.pick else None
        )
    return Project(
        table=state.table,
        recipe=state.recipe,
        dataset=state.dataset,
        sources_of=dict(sources_of),
        runs=tuple(result.run for result in results.results) if results else (),
        chosen_index=results.current_index if results else None,
        comparison=comparison,
        stage=_STAGES[workspace.currentIndex()],
        results_tab=_RESULTS_TABS[results.tabs.currentIndex() if results else REPORT],
        scored_file=workspace.scoring.scored_file,
    )


@dataclass(frozen=True, eq=False)
class OpenedProject:
    """A project with everything that is worked out on the worker thread."""

    project: Project
    state: State
    results: list[Result]
    pick: Result | None

    @staticmethod
    def read(path: Path, progress: Progress) -> "OpenedProject":
        project = jobs.open_project(path, progress)
        progress.step("Laying out the reports")
        with jobs.refusing_damage(path):
            if project.dataset:
                state = State.for_dataset(project.sources, project.dataset, project.recipe)
            else:
                state = State.for_table(project.sources, project.table, project.recipe, progress)
            results = []
            for run in project.runs:
                progress.check()
                results.append(Result.of(run))
            pick = project.comparison.pick if project.comparison else None
            return OpenedProject(project, state, results, Result.of(pick) if pick else None)

    def show_in(self, workspace: Workspace) -> None:
        project = self.project
        if comparison := project.comparison:
            sources = project.sources_of[comparison.dataset.table]
            page = workspace.show_comparison(sources, comparison.dataset, comparison.recipe)
            page.working = False
            page.show_leaderboard(comparison.leaderboard, stopped=not comparison.leaderboard.finished)
            if self.pick:
                page.show_pick(self.pick)
        for result in self.results:
            workspace.show_result(result)
        if workspace.results and project.chosen_index is not None:
            tab = _RESULTS_TABS.index(project.results_tab) if project.results_tab in _RESULTS_TABS else REPORT
            workspace.results.select(project.chosen_index, tab)
        workspace.setCurrentIndex(_STAGES.index(project.stage) if project.stage in _STAGES else DATA)
        if project.scored_file or workspace.currentIndex() == SCORE:
            workspace.scoring.note_lost_list(project.scored_file)
