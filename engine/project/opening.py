"""Reads a project, and no other file."""

import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from .. import disk, words
from ..errors import UserError
from ..prepare.replay import apply_steps
from ..prepare.sources import Sources
from ..progress import Progress
from ..runs import Run
from ..table.table import Table
from . import records
from .container import Unpacker, require
from .contents import Comparison, Project, ScoredFile
from .datasets import unpack_dataset
from .runs import unpack_run
from .scores import unpack_leaderboard
from .tables import unpack_table

_MAX_REASON_LENGTH = 80


class _StoredSources(Sources):
    """A project's steps get only the tables that it holds, whatever files they name."""

    def table(self, file: str | None, sheet: str | None, progress: Progress) -> Table:
        require((file, sheet) in self.others, "the list of tables")
        return self.others[file, sheet]

    def _read_like_sheets(self, progress: Progress) -> list[Table]:
        return []


@contextmanager
def refusing_damage(path: Path) -> Iterator[None]:
    """Around the first use of what a project holds. Whatever fails there is the file's fault."""
    opening = f"{words.quoted(path.name)} cannot be opened."
    try:
        yield
    except UserError as error:
        raise UserError(f"{opening} {error}") from None
    except (FileNotFoundError, PermissionError, IsADirectoryError) as error:
        raise UserError(f"{opening} {disk.why_unreadable(error)}") from None
    except MemoryError:
        raise
    except Exception as error:
        reason = words.shorten(str(error), _MAX_REASON_LENGTH)
        raise UserError(
            f"{opening} It is damaged ({reason}). Get a fresh copy, or open its source file."
        ) from error


def open_project(path: Path, progress: Progress) -> Project:
    progress.step(f"Reading {path.name}")
    with refusing_damage(path), disk.open_input(path) as stream, zipfile.ZipFile(stream) as archive:
        unpacker = Unpacker(archive, path.stat().st_size, progress)
        return _unpack(unpacker.document(records.Project), unpacker, progress)


def _unpack_sources(record: records.Sources, unpacker: Unpacker) -> Sources:
    others = {(other.file, other.sheet): unpack_table(other.table, unpacker) for other in record.others}
    return Sources(unpack_table(record.main, unpacker), others)


def _unpack(record: records.Project, unpacker: Unpacker, progress: Progress) -> Project:
    record.recipe.check()
    choices = range(len(record.runs)) if record.runs else [None]
    require(record.chosen_run in choices, "the chosen run")
    require(record.preparations[record.preparation].steps == record.recipe.steps, "the list of steps")
    all_sources = [_unpack_sources(sources, unpacker) for sources in record.sources]
    tables, sources_of = [], {}
    for preparation in record.preparations:
        sources = all_sources[preparation.sources]
        table = apply_steps(_StoredSources(sources.main, sources.others), preparation.steps, progress)
        tables.append(table)
        sources_of[table] = sources
    datasets = [unpack_dataset(dataset, tables[dataset.preparation], unpacker) for dataset in record.datasets]

    def run(stored: records.Run) -> Run:
        return unpack_run(stored, datasets[stored.dataset], unpacker)

    comparison = None
    if stored := record.comparison:
        compared = datasets[stored.dataset]
        leaderboard = unpack_leaderboard(stored.leaderboard, len(compared.classes.labels), unpacker)
        pick = run(stored.pick) if stored.pick else None
        comparison = Comparison(compared, stored.recipe, leaderboard, pick)
    table = tables[record.preparation]
    dataset = None if record.dataset is None else datasets[record.dataset]
    require(dataset is None or dataset.table is table, "the dataset")
    scored = record.scored_file
    return Project(
        table=table,
        recipe=record.recipe,
        dataset=dataset,
        sources_of=sources_of,
        runs=tuple(map(run, record.runs)),
        chosen_index=record.chosen_run,
        comparison=comparison,
        stage=record.stage,
        results_tab=record.results_tab,
        scored_file=ScoredFile(Path(scored.path), scored.reading) if scored else None,
    )
