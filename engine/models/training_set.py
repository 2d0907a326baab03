"""Rows to learn from, and their folds."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..caching import cached_property
from ..table.classes import Classes
from ..table.rows import Rows
from .encoder import Encoder
from .folds import draw_folds, draw_share, groups_by_class
from .metrics import Averaging
from .usual_encoder import fit_usual_encoder

_FOLDS = 5
_FOLDS_WHEN_LARGE = 3
_LARGE = 20_000
"""Above this many rows, two thirds of them teach a model about as much as four fifths do."""
_RARE_ROWS_WANTED = 600
"""A sample grows until it has this many rare rows…"""
_MOST_GROWTH = 4
"""…but to no more than this many times its usual size."""
_USUAL_COLUMNS = 100
"""A table with more gives up rows in proportion…"""
_FEWEST_SAMPLED = 5_000
"""…down to this many."""
_WORTH_SAMPLING = 0.8
"""A larger share would save too little to be worth the loss."""
_SAMPLE_STREAM, _FOLD_STREAM = 2, 3
"""Added to the seed, so that these draws do not share random numbers with the split or a sampler."""


@dataclass(frozen=True, eq=False)
class TrainingSet:
    """Original rows, with the groups that folds must keep whole."""

    rows: Rows
    groups: Ints
    classes: Classes
    is_fold: bool = False
    """Whether these are the training rows of one fold of a cross-validation."""
    table_amounts: Floats | None = None
    """What a miss costs in each row of the whole table, if the goal names a column for that."""

    def amounts_of(self, rows: Rows) -> Floats | None:
        return None if self.table_amounts is None else self.table_amounts[rows.real]

    @property
    def amounts(self) -> Floats | None:
        return self.amounts_of(self.rows)

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def labels(self) -> Ints:
        return self.rows.labels

    @property
    def averaging(self) -> Averaging:
        return Averaging(len(self.classes.labels), self.classes.positive, self.classes.tiny)

    @cached_property
    def counts(self) -> Ints:
        return np.bincount(self.labels, minlength=len(self.classes.labels))

    @cached_property
    def separate_cases(self) -> int:
        """Independent rows of the second most plentiful class: what limits every estimate."""
        return int(np.sort(groups_by_class(self.labels, self.groups, len(self.counts)))[-2])

    @cached_property
    def plain_encoder(self) -> Encoder:
        return Encoder.fit(self.rows, self.groups, derive=False)

    @cached_property
    def deriving_encoder(self) -> Encoder:
        return Encoder.fit(self.rows, self.groups, derive=True)

    @cached_property
    def usual_encoder(self) -> Encoder:
        return fit_usual_encoder(self.rows, self.plain_encoder.ranked_columns)

    def take(self, rows: Ints, is_fold: bool = False) -> "TrainingSet":
        return TrainingSet(self.rows.take(rows), self.groups[rows], self.classes, is_fold, self.table_amounts)

    def sampled(self, n_rows: int, seed: int, most_growth: int = _MOST_GROWTH) -> "TrainingSet":
        """About `n_rows` in the real class shares, or more if rare rows are scarce."""
        n_columns = max(len(self.rows.columns), 1)
        n_rows = min(n_rows, max(_FEWEST_SAMPLED, _USUAL_COLUMNS * n_rows // n_columns))
        usual_share = n_rows / len(self)
        share_for_rare_rows = _RARE_ROWS_WANTED / max(np.sort(self.counts)[-2], 1)
        share = float(np.clip(share_for_rare_rows, usual_share, most_growth * usual_share))
        if share > _WORTH_SAMPLING:
            return self
        # Drawing what is left out, since a draw always leaves a group of every class behind.
        left_out = draw_share(
            self.labels, self.groups, 1 - share, np.random.default_rng([seed, _SAMPLE_STREAM])
        )
        return self.take(np.flatnonzero(~left_out))

    def folds(self, seed: int, n_folds: int = _FOLDS, repeat: int = 0) -> list["Fold"]:
        if len(self) > _LARGE:
            n_folds = min(n_folds, _FOLDS_WHEN_LARGE)
        n_folds = max(2, min(n_folds, self.separate_cases))
        random = np.random.default_rng([seed, _FOLD_STREAM, repeat])
        fold_of_row = draw_folds(self.labels, self.groups, n_folds, random)
        folds = []
        for fold in range(n_folds):
            held_out = np.flatnonzero(fold_of_row == fold)
            folds.append(
                Fold(
                    self.take(np.flatnonzero(fold_of_row != fold), is_fold=True),
                    self.rows.take(held_out),
                    held_out,
                )
            )
        return folds


@dataclass(frozen=True, eq=False)
class Fold:
    training: TrainingSet
    held_out: Rows
    held_out_indices: Ints
    """Within the training set that the fold was drawn from."""
