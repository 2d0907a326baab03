"""Probabilities for rows, each from a model that did not learn from it."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from .. import words
from ..arrays import Floats, Ints
from ..caching import cached_property
from ..drift.dates import dates_gone_by
from ..drift.outcomes import Outcomes, score_outcomes
from ..drift.shifts import score_shifts, worst_first
from ..errors import UserError
from ..models.fitted import FittedModel, FittedPipeline
from ..models.money import check_amounts, filled_amounts, usual_amount
from ..progress import Progress
from ..table.column import Column
from ..table.dataset import Dataset
from ..table.schema import NewRows, Shift
from ..table.table import Table
from .learned import NOT_LEARNED
from .model import ScoringModel
from .totals import Totals, only_value


@dataclass(frozen=True, eq=False)
class WholeFile:
    """What was learned of a large file as its rows streamed by."""

    totals: Totals
    outcomes: Outcomes | None
    blank_amount: float | None
    """If the rows were ranked by expected saving: what a miss costs where the amount is blank."""
    amount_notes: tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Scoring:
    scored_by: ScoringModel
    new: NewRows
    probabilities: Floats
    predicted: Ints
    learned: Ints
    """For each row, the row of the model's training set that it is or equals, or NOT_LEARNED."""
    notes: tuple[str, ...]
    whole: WholeFile | None = None
    """For a large file. The fields above then hold only its highest rows, in the file's order."""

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
        if self.whole:
            return self.whole.totals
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
        """In the columns and the scores, worst first, and then in dates. None for rows of the open file."""
        if self.new.shifts is None:
            return None
        shifts = list(self.new.shifts)
        if not self.new.is_picked:
            shifts += score_shifts(self.trained_on.classes, self.totals.expected, self.n_rows)
        features = [feature for pipeline in self.model.pipelines for feature in pipeline.encoder.features]
        gone_by = dates_gone_by(self.trained_on.predictors, features)
        # Dates move every month, and must not hide a shift that is news.
        return (*worst_first(shifts), *(shift for shift in self.new.date_shifts if shift.column in gone_by))

    @cached_property
    def outcomes(self) -> Outcomes | None:
        if self.whole:
            return self.whole.outcomes
        return score_outcomes(
            self.new.outcomes, self.probabilities, self.predicted, self.model.rule.averaging
        )


def amount_column(table: Table, name: str) -> Column:
    """Raises UserError unless it is there, and holds amounts."""
    index = table.find(name)
    if index is None:
        raise UserError(
            f"{words.quoted(table.source.name)} lacks {words.quoted(name)}, which says what a miss costs. "
            "Add it, or choose another column."
        )
    check_amounts(table.columns[index])
    return table.columns[index]


def amounts_as_read(table: Table, name: str) -> Floats:
    """NaN for a blank. In a part of a large file, all may be."""
    return table.read_as(table.index_of(name), "number").values()


def training_amount(name: str, model: ScoringModel) -> float | None:
    """A blank costs the training file's average, so that no row's saving depends on the other new rows."""
    dataset = model.dataset
    if dataset.table.find(name) is None:
        return None
    # All the training rows, since the model's own may be a sample that favours the rare class.
    rows = model.run.plan.split.training if model.run else dataset.classes.rows
    return usual_amount(dataset.column(name).values(rows))


def score_with(model: ScoringModel, new: NewRows, progress: Progress) -> Scoring:
    progress.step(f"Scoring {new.table.source.name}")
    check_scorable(model, new)
    scoring = score_part(model, new, progress)
    return replace(scoring, notes=scoring_notes(model, new.notes, scoring.n_learned))


def check_scorable(model: ScoringModel, new: NewRows) -> None:
    if name := model.recipe.goal.amount_column:
        amount_column(new.table, name)


def score_part(model: ScoringModel, new: NewRows, progress: Progress) -> Scoring:
    """Without notes. No row's score depends on the rows beside it."""
    learned = model.learned_rows.find(new)
    is_learned = learned != NOT_LEARNED
    probabilities = np.empty((len(learned), len(model.dataset.classes.labels)))
    probabilities[is_learned] = model.fit.out_of_fold[learned[is_learned]]
    probabilities[~is_learned] = model.fitted.probabilities(
        new.rows.take(np.flatnonzero(~is_learned)), progress
    )
    amounts = None
    if name := model.recipe.goal.amount_column:
        amounts = filled_amounts(amounts_as_read(new.table, name), training_amount(name, model))
    return Scoring(model, new, probabilities, model.rule.predict(probabilities, amounts), learned, ())


def scoring_notes(model: ScoringModel, on_new_rows: Sequence[str], n_learned: int) -> tuple[str, ...]:
    dataset = model.dataset
    notes = [*dataset.changes, *dataset.table.reopened.notes, *on_new_rows, *model.notes]
    if n_learned:
        notes.append(
            f"The model learned from {n_learned:,} of these rows, and would flatter them. Each has the score "
            "of a model that was trained in the same way without it."
        )
    return tuple(notes)
