"""Probabilities for rows, each from a model that did not learn from it."""

from dataclasses import dataclass

import numpy as np

from .. import words
from ..arrays import Floats, Ints
from ..caching import cached_property
from ..drift.outcomes import Outcomes, score_outcomes
from ..drift.shifts import score_shifts, worst_first
from ..errors import UserError
from ..models.fitted import FittedModel, FittedPipeline
from ..models.money import amounts_in, usual_amount
from ..progress import Progress
from ..table.column import Column
from ..table.dataset import Dataset
from ..table.schema import NewRows, Shift
from ..table.table import Table
from .learned import NOT_LEARNED
from .model import ScoringModel
from .totals import Totals, only_value


@dataclass(frozen=True, eq=False)
class Scoring:
    scored_by: ScoringModel
    new: NewRows
    probabilities: Floats
    predicted: Ints
    learned: Ints
    """For each row, the row of the model's training set that it is or equals, or NOT_LEARNED."""
    notes: tuple[str, ...]

    @property
    def trained_on(self) -> Dataset:
        return self.scored_by.dataset

    @property
    def model(self) -> FittedModel:
        """With the threshold that was used."""
        return self.scored_by.fitted

    @property
    def table(self) -> Table:
        return self.new.table

    @cached_property
    def totals(self) -> Totals:
        return Totals(
            np.bincount(self.predicted, minlength=self.probabilities.shape[1]),
            self.probabilities.sum(axis=0),
            int(np.count_nonzero(self.learned != NOT_LEARNED)),
            only_value(self.table, self.trained_on.target.name),
        )

    @property
    def n_rows(self) -> int:
        return self.totals.n_rows

    @property
    def counts(self) -> dict[str, int]:
        return self.trained_on.classes.named(self.totals.predicted)

    @property
    def n_learned(self) -> int:
        return self.totals.n_learned

    def pipelines_of(self, rows: Ints) -> list[FittedPipeline | None]:
        """For each of these rows, the fold's pipeline that scored it, or None if the whole model did."""
        model = self.scored_by
        return [
            None if learned == NOT_LEARNED else model.fit.fold_fits[model.fold_of_row[learned]].pipeline
            for learned in self.learned[rows]
        ]

    @cached_property
    def shifts(self) -> tuple[Shift, ...] | None:
        """In the columns and the scores, worst first. None for rows of the open file."""
        if self.new.shifts is None or self.new.is_picked:
            return self.new.shifts
        in_scores = score_shifts(self.trained_on.classes, self.totals.expected, self.n_rows)
        return worst_first([*self.new.shifts, *in_scores])

    @cached_property
    def outcomes(self) -> Outcomes | None:
        return score_outcomes(
            self.new.outcomes, self.probabilities, self.predicted, self.model.rule.averaging
        )


def amounts_of(table: Table, name: str, model: ScoringModel) -> tuple[Column, Floats]:
    """A blank costs the training file's average, so that no row's saving depends on the other new rows."""
    dataset = model.dataset
    index = table.find(name)
    if index is None:
        raise UserError(
            f"{words.quoted(table.source.name)} lacks {words.quoted(name)}, which says what a miss costs. "
            "Add it, or choose another column."
        )
    column = table.columns[index]
    if_blank = None
    if dataset.table.find(name) is not None:
        if_blank = usual_amount(dataset.column(name).values(model.training.rows.real))
    return column, amounts_in(column, if_blank)


def score_with(model: ScoringModel, new: NewRows, progress: Progress) -> Scoring:
    progress.step(f"Scoring {new.table.source.name}")
    dataset = model.dataset
    learned = model.learned_rows.find(new)
    is_learned = learned != NOT_LEARNED
    probabilities = np.empty((len(learned), len(dataset.classes.labels)))
    probabilities[is_learned] = model.fit.out_of_fold[learned[is_learned]]
    probabilities[~is_learned] = model.fitted.probabilities(
        new.rows.take(np.flatnonzero(~is_learned)), progress
    )

    notes = [*dataset.changes, *dataset.table.reopened.notes, *new.notes, *model.notes]
    if n_learned := np.count_nonzero(is_learned):
        notes.append(
            f"The model learned from {n_learned:,} of these rows, and would flatter them. Each has the score "
            "of a model that was trained in the same way without it."
        )
    amounts = None
    if name := model.recipe.goal.amount_column:
        _, amounts = amounts_of(new.table, name, model)
    return Scoring(
        model, new, probabilities, model.rule.predict(probabilities, amounts), learned, tuple(notes)
    )
