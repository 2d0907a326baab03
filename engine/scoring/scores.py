"""Probabilities for rows, each from a model that did not learn from it."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..models.fitted import FittedModel
from ..progress import Progress
from ..table.dataset import Dataset
from ..table.schema import NewRows
from ..table.table import Table
from .learned import NOT_LEARNED, find_learned
from .model import ScoringModel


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

    @property
    def counts(self) -> dict[str, int]:
        classes = self.trained_on.classes
        return classes.named(np.bincount(self.predicted, minlength=len(classes.labels)))

    def models_of(self, rows: Ints) -> list[tuple[FittedModel, Ints]]:
        """Each model that scored some of these rows, with their positions in `rows`."""
        learned = self.learned[rows]
        folds = np.where(learned == NOT_LEARNED, NOT_LEARNED, self.scored_by.fold_of_row[learned])
        models: list[tuple[FittedModel, Ints]] = []
        for fold in np.unique(folds):
            model = self.model if fold == NOT_LEARNED else self.scored_by.fold_models[fold]
            models.append((model, np.flatnonzero(folds == fold)))
        return models


def score_with(model: ScoringModel, new: NewRows, progress: Progress) -> Scoring:
    progress.step(f"Scoring {new.table.source.name}")
    dataset = model.dataset
    learned = find_learned(new, dataset, model.training.rows)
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
    return Scoring(model, new, probabilities, model.rule.predict(probabilities), learned, tuple(notes))
