"""Writes a project."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from .. import PROJECT_SUFFIX, words
from ..errors import UserError
from ..files.saving import check_targets, save_all
from ..prepare.sources import SourceKey, Sources, is_like_sheet
from ..progress import Progress
from ..recipe import Recipe
from ..runs import Run
from ..steps import AllSheets, Append, LookUp, OwnTestFile, Step
from ..table.dataset import Dataset
from ..table.table import Table
from . import records
from .container import Packer
from .contents import Project
from .datasets import pack_dataset
from .runs import pack_run
from .scores import pack_leaderboard
from .tables import pack_table


def _is_read_by(steps: Sequence[Step], key: SourceKey) -> bool:
    if is_like_sheet(key):
        return any(isinstance(step, AllSheets) for step in steps)
    return any(
        (step.file, step.sheet) == key for step in steps if isinstance(step, Append | LookUp | OwnTestFile)
    )


class _Recorder:
    """Numbers the sources, prepared tables and datasets, so that what several runs share is stored once."""

    def __init__(self, project: Project) -> None:
        self.packer = Packer()
        self._project = project
        self._sources: list[Sources] = []
        self._preparations: dict[Table, records.Preparation] = {}
        self._datasets: dict[Dataset, records.Dataset] = {}

    def _preparation(self, table: Table, recipe: Recipe) -> int:
        sources = self._project.sources_of[table]
        if sources not in self._sources:
            self._sources.append(sources)
        self._preparations.setdefault(table, records.Preparation(self._sources.index(sources), recipe.steps))
        return list(self._preparations).index(table)

    def _dataset(self, dataset: Dataset, recipe: Recipe) -> int:
        if dataset not in self._datasets:
            self._datasets[dataset] = pack_dataset(
                dataset, self._preparation(dataset.table, recipe), self.packer
            )
        return list(self._datasets).index(dataset)

    def _run(self, run: Run) -> records.Run:
        return pack_run(run, self._dataset(run.dataset, run.recipe), self.packer)

    def _comparison(self) -> records.Comparison | None:
        comparison = self._project.comparison
        if comparison is None:
            return None
        return records.Comparison(
            dataset=self._dataset(comparison.dataset, comparison.recipe),
            recipe=comparison.recipe,
            leaderboard=pack_leaderboard(comparison.leaderboard, self.packer),
            pick=self._run(comparison.pick) if comparison.pick else None,
        )

    def _pack_sources(self, sources: Sources) -> records.Sources:
        """A table whose step was removed is not handed on."""
        steps = [step for preparation in self._preparations.values() for step in preparation.steps]
        others = [
            records.OtherTable(*key, pack_table(table, self.packer))
            for key, table in list(sources.others.items())
            if _is_read_by(steps, key)
        ]
        return records.Sources(pack_table(sources.main, self.packer), others)

    def record(self) -> records.Project:
        project = self._project
        preparation = self._preparation(project.table, project.recipe)
        dataset = self._dataset(project.dataset, project.recipe) if project.dataset else None
        runs = [self._run(run) for run in project.runs]
        comparison = self._comparison()
        scored = project.scored_file
        return records.Project(
            sources=[self._pack_sources(sources) for sources in self._sources],
            preparations=list(self._preparations.values()),
            datasets=list(self._datasets.values()),
            recipe=project.recipe,
            preparation=preparation,
            dataset=dataset,
            runs=runs,
            chosen_run=project.chosen_index,
            comparison=comparison,
            stage=project.stage,
            results_tab=project.results_tab,
            scored_file=records.ScoredFile(str(scored.path), scored.reading) if scored else None,
        )


def check_project_path(path: Path, inputs: Iterable[Path | None], overwrite: bool) -> None:
    if path.suffix.lower() != PROJECT_SUFFIX:
        raise UserError(
            f"A project's name must end in {PROJECT_SUFFIX}, and {words.quoted(path.name)} does not."
        )
    check_targets([path], inputs, overwrite)


def save_project(project: Project, path: Path, overwrite: bool, progress: Progress) -> None:
    inputs = [
        table.source.path
        for sources in project.sources_of.values()
        for table in (sources.main, *sources.others.values())
    ]
    check_project_path(path, inputs, overwrite)
    progress.step(f"Writing {path.name}")
    recorder = _Recorder(project)
    record = recorder.record()
    save_all(
        {path: lambda stream: recorder.packer.write(stream, record, progress)}, inputs, overwrite, progress
    )
