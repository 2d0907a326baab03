"""The first pass through a large file of new rows, which finds whatever must be known before any is scored.

A fair sample is compared with the training file, as a small file would be. What is decided from the sample
then holds for every block, so that no row's score depends on the block that it falls in.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from .. import words
from ..arrays import NO_ROWS, Ints
from ..drift.applying import with_matched_columns, with_matched_values
from ..drift.outcomes import read_outcomes
from ..drift.review import Decisions, Review, review_table
from ..files.streaming import Block, LargeFile
from ..prepare.replay import StepError
from ..prepare.scoring import Findings, LeftOut, no_row_passes, prepare_block
from ..prepare.sources import Sources
from ..progress import Progress
from ..recipe import Recipe
from ..table.dataset import Dataset
from ..table.schema import NewRows, Schema
from ..table.table import Table
from .keeping import Highest, block_table, numbered_records, random_keys, table_of
from .large_rows import LargeRows, rows_held


@dataclass(frozen=True, eq=False)
class _Preparer:
    """Does to a block what `review_table` does to a whole table."""

    dataset: Dataset
    recipe: Recipe
    sources: Sources
    decisions: Decisions
    failures: Mapping[int, str]

    def after_steps(self, block: Table, progress: Progress) -> tuple[Table | None, dict[int, LeftOut]]:
        dataset, matches, decisions = self.dataset, self.recipe.matches, self.decisions
        renamed, _ = with_matched_columns(block, matches.columns, dataset)
        matched = with_matched_values(
            renamed, matches, dataset, decisions.as_read, None, decisions.rescaled
        ).table
        table, left_out = prepare_block(
            matched, self.recipe.steps, dataset, self.sources, self.failures, progress
        )
        if table is not None:
            table = with_matched_values(
                table, matches, dataset, decisions.prepared, matched, decisions.rescaled
            ).table
        return table, left_out

    def new_rows(self, block: Table, progress: Progress) -> NewRows | None:
        table, _ = self.after_steps(block, progress)
        if table is None:
            return None
        outcomes, _ = read_outcomes(table, self.dataset, self.recipe.steps, progress)
        return replace(self.decisions.prepared.transform(table), outcomes=outcomes)


@dataclass(frozen=True, eq=False)
class Survey:
    file: LargeFile
    as_read: Table
    """A fair sample of all its rows."""
    sample: Table
    """A fair sample of the rows that the steps keep, as they were before the steps."""
    n_rows: int
    """That the steps keep."""
    findings: Findings


@dataclass(frozen=True, eq=False, kw_only=True)
class LargeReview(Review):
    file: LargeFile
    survey: Survey | None
    """None if the first rows already showed that a column is missing."""


def review_large(
    origin: LargeFile | Survey,
    schema: Schema,
    dataset: Dataset,
    recipe: Recipe,
    sources: Sources,
    progress: Progress,
) -> LargeReview:
    """An earlier `Survey` spares the pass, if the recipe has no steps for other matches to change."""
    if isinstance(origin, Survey) and not recipe.steps:
        survey = origin
    else:
        file = origin.file if isinstance(origin, Survey) else origin
        of_head = review_table(_as_whole(file.head), schema, dataset, recipe, sources, progress, Findings())
        if of_head.decisions is None:
            return LargeReview(**vars(of_head), file=file, survey=None)
        survey = _survey(file, _Preparer(dataset, recipe, sources, of_head.decisions, {}), progress)

    review = review_table(survey.sample, schema, dataset, recipe, sources, progress, survey.findings)
    if review.new is None or review.decisions is None:
        return LargeReview(**vars(review), file=survey.file, survey=survey)
    notes = review.new.notes
    if len(survey.sample) < survey.n_rows:
        notes = (_sample_note(survey), *notes)
    preparer = _Preparer(dataset, recipe, sources, review.decisions, survey.findings.failures)
    new = LargeRows(
        **vars(replace(review.new, notes=notes)),
        file=survey.file,
        as_read=survey.as_read,
        prepare=preparer.new_rows,
        rows_after_steps=survey.n_rows,
        removed_by_step={
            dataset.table.preparation.applied[index].sentence: rows.count
            for index, rows in survey.findings.left_out.items()
        },
    )
    return LargeReview(**vars(replace(review, new=new)), file=survey.file, survey=survey)


def _sample_note(survey: Survey) -> str:
    rows = words.count(survey.n_rows)
    whole = f"the {rows} that the steps keep" if survey.findings.left_out else f"its {rows}"
    return (
        f"{words.quoted(survey.sample.source.name)} is large, so it is scored a part at a time. What has moved in "
        f"its columns, and the notes on their values, are from a fair sample of {len(survey.sample):,} of {whole}."
    )


def _as_whole(table: Table) -> Table:
    """The steps would otherwise speak of it as the first rows of a file to learn from."""
    return replace(table, source=replace(table.source, is_large=False))


def _survey(file: LargeFile, preparer: _Preparer, progress: Progress) -> Survey:
    """With steps, the file may have to be read again, since what they do can depend on rows far into it."""
    steps = preparer.recipe.steps
    survey = _draw(file, _as_whole(file.head), preparer, progress)
    if steps and _marks(survey.as_read) != _marks(file.head):
        survey = _draw(file, survey.as_read, preparer, progress)
    return survey


def _marks(table: Table) -> list[object]:
    return [(column.measured, table.locale_of(column)) for column in table.columns]


def _draw(file: LargeFile, like: Table, preparer: _Preparer, progress: Progress) -> Survey:
    """As in a small file, a step that fails is skipped, and so is a filter that no row passes."""
    while True:
        try:
            return _draw_once(file, like, preparer, progress)
        except StepError as error:
            preparer = replace(preparer, failures={**preparer.failures, error.index: error.reason})


def _draw_once(file: LargeFile, like: Table, preparer: _Preparer, progress: Progress) -> Survey:
    progress.step(f"Counting and sampling the rows of {file.path.name}")
    steps, quiet = preparer.recipe.steps, progress.quiet()

    def sift(block: Block) -> tuple[Block, Ints, dict[int, LeftOut]]:
        if not steps:
            return block, np.arange(len(block.row_numbers)), {}
        table, left_out = preparer.after_steps(block_table(block, like), quiet)
        kept = NO_ROWS if table is None else np.searchsorted(block.row_numbers, table.row_numbers)
        return block, kept, left_out

    of_all, of_kept = Highest(rows_held(like)), Highest(rows_held(like))
    n_rows = 0
    left_out: dict[int, LeftOut] = {}
    for block, kept, of_block in file.map(sift, progress, None if steps else []):
        keys = random_keys(block.row_numbers)
        of_all.offer(keys, partial(numbered_records, block), np.arange(len(keys)))
        of_kept.offer(keys[kept], partial(numbered_records, block), kept)
        n_rows += len(kept)
        for index, rows in of_block.items():
            left_out[index] = left_out[index] + rows if index in left_out else rows

    progress.step("Reading the sample")
    as_read = _as_whole(table_of(file, of_all.rows(), progress))
    if not n_rows:
        # No step after the one that left no row was reached.
        raise no_row_passes(steps, max(left_out))
    sample = table_of(file, of_kept.rows(), progress, as_read) if left_out else as_read
    return Survey(file, as_read, sample, n_rows, Findings(preparer.failures, left_out))
