"""Scores a large file a block at a time, keeping only its totals and its highest rows."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TypeVar

import numpy as np

from .. import limits, words
from ..errors import UserError
from ..files.streaming import Block
from ..models.money import filled_amounts, odd_amount_notes, odd_amounts
from ..progress import Progress
from ..recipe import Goal
from ..table import kinds
from ..table.fields import CategoryField
from ..table.schema import NewRows
from .keeping import Highest, block_table, numbered_records, table_of
from .large_rows import LargeRows
from .model import ScoringModel
from .open_file import Pick, pick_rows
from .ranking import ranking_keys
from .scores import (
    Scoring,
    WholeFile,
    amount_column,
    amounts_as_read,
    check_scorable,
    score_part,
    scoring_notes,
    training_amount,
)
from .tallied_outcomes import OutcomeTally
from .totals import Totals

Result = TypeVar("Result")


class Pass:
    """One reading of the file, through the rows that are to be scored."""

    def __init__(self, large: LargeRows, target: str) -> None:
        self._large = large
        self._target = target
        self.notes: list[str] = []
        """On the picks, once it is over."""

    def map(self, work: Callable[[NewRows], Result], progress: Progress) -> Iterator[tuple[Block, Result]]:
        """In the file's order, on all cores. A block with no such row is passed over."""
        large, quiet = self._large, progress.quiet()

        def pick_and_work(block: Block) -> tuple[list[Pick], list[tuple[Block, Result]]]:
            new = large.prepare(block_table(block, large.as_read), quiet)
            picks = []
            for which in large.picks:
                if new:
                    new, pick = pick_rows(new, which, self._target)
                    picks.append(pick)
            return picks, [(block, work(new))] if new else []

        picks: dict[int, Pick] = {}
        for of_block, results in large.file.map(pick_and_work, progress):
            for index, pick in enumerate(of_block):
                picks[index] = picks[index] + pick if index in picks else pick
            yield from results
        source = large.as_read.source
        if large.file.sha256 != source.sha256:
            raise UserError(f"{words.quoted(source.name)} has changed since it was opened. Open it again.")
        self.notes = [note for pick in picks.values() for note in pick.notes()]


class StreamedScoring:
    """Run through `parts`, and then ask for the `result`."""

    def __init__(self, model: ScoringModel, large: LargeRows, rows_kept: int, goal: Goal) -> None:
        """`goal` ranks the rows."""
        check_scorable(model, large)
        self._amount_name = goal.miss_cost_column and amount_column(large.table, goal.miss_cost_column).name
        self._model, self._large, self._goal = model, large, goal
        self._pass = Pass(large, model.dataset.target.name)
        self._highest = Highest(rows_kept)
        self._outcomes = OutcomeTally(model.rule.averaging)
        self._totals: Totals | None = None
        self._blank_amount: float | None = None
        self._odd_amounts = np.zeros(2, dtype=np.int64)
        self._unreadable: Counter[str] = Counter()
        self._unseen: Counter[str] = Counter()
        self._unseen_codes = {
            column.name: CategoryField.fit(column).unseen_code
            for column in model.dataset.predictors
            if not column.measured
        }

    def parts(self, progress: Progress) -> Iterator[Scoring]:
        """Each block's rows with their scores, in the file's order."""
        if name := self._amount_name:
            self._blank_amount = training_amount(name, self._model)
            if self._blank_amount is None:
                self._blank_amount = self._mean_amount(name, progress)
        progress.step(f"Scoring {self._large.table.source.name}")
        score = partial(score_part, self._model, progress=progress.quiet())
        for block, part in self._pass.map(score, progress):
            self._add(block, part)
            yield part

    def _mean_amount(self, name: str, progress: Progress) -> float:
        """For a column that the training file lacks. It takes a pass of its own."""

        def sum_and_count(new: NewRows) -> tuple[float, int]:
            values = amounts_as_read(new.table, name)
            filled = values[np.isfinite(values)]
            return float(np.maximum(filled, 0).sum()), len(filled)

        progress.step(f"Finding the average of {words.quoted(name)}")
        total, count = np.sum([sums for _, sums in self._pass.map(sum_and_count, progress)], axis=0)
        return float(total / max(count, 1))

    def _add(self, block: Block, part: Scoring) -> None:
        self._totals = self._totals + part.totals if self._totals else part.totals
        if part.new.outcomes is not None:
            self._outcomes.add(part.new.outcomes, part.probabilities, part.predicted)
        amounts = None
        if self._amount_name:
            values = amounts_as_read(part.table, self._amount_name)
            self._odd_amounts += odd_amounts(values)
            amounts = filled_amounts(values, self._blank_amount)
        positions = np.searchsorted(block.row_numbers, part.table.row_numbers)
        self._highest.offer(
            ranking_keys(part, self._goal, amounts), partial(numbered_records, block), positions
        )
        for column in part.new.rows.columns:
            if not column.measured:
                is_unseen = column.values() == self._unseen_codes[column.name]
                self._unseen[column.name] += int(is_unseen.sum())
            elif strays := kinds.stray_levels(column.cells, column.by_level):
                self._unreadable[column.name] += int(column.cells.counts()[strays].sum())

    def result(self, progress: Progress) -> Scoring:
        """Only the highest rows' cells were kept, so those rows are prepared and scored once more."""
        large, model, totals = self._large, self._model, self._totals
        progress.step("Gathering the highest rows")
        kept = large.prepare(table_of(large.file, self._highest.rows(), progress, large.as_read), progress)
        assert kept, "These rows have been prepared before."
        assert totals, "The pass refuses a file with no row to score."
        large = replace(large, table=kept.table, rows=kept.rows, outcomes=kept.outcomes)
        on_amounts = odd_amount_notes(self._amount_name, self._odd_amounts) if self._amount_name else []
        return replace(
            score_part(model, large, progress),
            notes=scoring_notes(
                model, [*large.notes, *self._pass.notes, *self._odd_cell_notes()], totals.n_learned
            ),
            whole=WholeFile(totals, self._outcomes.outcomes(), self._blank_amount, tuple(on_amounts)),
        )

    def _odd_cell_notes(self) -> list[str]:
        """The notes from a sample would miss a few odd cells among millions."""
        if len(self._large.table) == self._large.n_rows:
            return []
        findings = {
            "cells with no readable value were scored as blanks": +self._unreadable,
            "values that training never saw count as none of the known ones": +self._unseen,
        }
        return [
            f"Among all the scored rows, {finding}: "
            f"{words.listing(f'{rows:,} in {words.quoted(name)}' for name, rows in counts.most_common())}."
            for finding, counts in findings.items()
            if counts
        ]


def score_large(
    model: ScoringModel, large: LargeRows, rows_kept: int, goal: Goal, progress: Progress
) -> Scoring:
    check_can_hold(min(rows_kept, large.n_rows), large)
    streamed = StreamedScoring(model, large, rows_kept, goal)
    for _ in streamed.parts(progress):
        pass
    return streamed.result(progress)


def check_can_hold(rows: int, large: LargeRows) -> None:
    most = limits.SAMPLE_CELLS // len(large.table.columns)
    if rows > most:
        raise UserError(
            f"Of a file as large and as wide as {words.quoted(large.table.source.name)}, at most "
            f"{words.count(most)} can be listed, or put in a workbook or an ARFF file. "
            "Ask for fewer, or export every row as CSV or Parquet."
        )
