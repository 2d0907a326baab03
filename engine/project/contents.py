"""What a project holds."""

from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path

from ..evaluation.leaderboard import Leaderboard
from ..prepare.sources import Sources
from ..recipe import Reading, Recipe
from ..runs import Run
from ..table.dataset import Dataset
from ..table.table import Table


@dataclass(frozen=True, eq=False)
class Comparison:
    dataset: Dataset
    recipe: Recipe
    leaderboard: Leaderboard
    pick: Run | None = None
    """The recommended line, run in full."""


@dataclass(frozen=True)
class ScoredFile:
    """Where it was and how it was read. Its rows and their scores are not kept."""

    path: Path
    reading: Reading


@dataclass(frozen=True, eq=False)
class Project:
    table: Table
    """After the recipe's steps."""
    recipe: Recipe
    dataset: Dataset | None
    sources_of: Mapping[Table, Sources]
    """What each prepared table came from. An earlier run may have been made before its file was read again."""
    runs: tuple[Run, ...] = ()
    chosen_index: int | None = None
    comparison: Comparison | None = None
    stage: str = "data"
    """With `results_tab`, the page that was showing."""
    results_tab: str = "report"
    scored_file: ScoredFile | None = None

    @staticmethod
    def of_run(run: Run, sources: Sources, comparison: Comparison | None = None) -> "Project":
        table = run.dataset.table
        return Project(
            table, run.recipe, run.dataset, {table: sources}, (run,), 0, comparison, stage="results"
        )

    @property
    def sources(self) -> Sources:
        return self.sources_of[self.table]

    @property
    def chosen_run(self) -> Run | None:
        return None if self.chosen_index is None else self.runs[self.chosen_index]
