"""Rows to learn from, and their folds."""

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Floats, Ints, subsample_in_real_shares
from ..caching import cached_property
from ..table.classes import Classes
from ..table.rows import Rows
from .encoder import Encoder
from .folds import draw_folds, draw_share, groups_by_class, thin_classes
from .metrics import Averaging
from .usual_encoder import fit_usual_encoder

_FOLDS = 5
_FOLDS_WHEN_LARGE = 3
_LARGE = 20_000
"""Above this many rows, two thirds of them teach a model about as much as four fifths do."""
_FEWEST_COMMON_A_RARE = 5
"""Thinning leaves the largest class this many times any other's size, so that there is still a gap to rebalance."""
_RARE_ROWS_WANTED = 600
"""An even sample grows until it has this many rare rows…"""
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
    thinned_by: Floats | None = None
    """If classes were thinned unevenly: how many of the table's training rows one row of each stands for."""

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

    @cached_property
    def averaging(self) -> Averaging:
        """With the real rows that each of these stands for."""
        return Averaging.of(self.classes, self.thinned_by)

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

    @cached_property
    def typical_rows(self) -> Rows:
        """As many as have the classes in their real shares."""
        if not self.averaging.stands_for:
            return self.rows
        return self.rows.take(subsample_in_real_shares(self.labels, self.averaging.class_weights))

    def take(self, rows: Ints, is_fold: bool = False) -> "TrainingSet":
        return replace(self, rows=self.rows.take(rows), groups=self.groups[rows], is_fold=is_fold)

    def thinned(self, n_rows: int, seed: int, most_growth: int = 1) -> "TrainingSet":
        """About `n_rows`: every rare row that fits, and a sample of each plentiful class that stands for it."""
        n_rows = round(len(self) * self._share_to_sample(n_rows, most_growth, _RARE_ROWS_WANTED))
        if n_rows > _WORTH_SAMPLING * len(self):
            return self
        random = np.random.default_rng([seed, _SAMPLE_STREAM])
        is_kept = thin_classes(self.labels, self.groups, _shares_to_keep(self.counts, n_rows), random)
        sample = self.take(np.flatnonzero(is_kept))
        thinned_by = np.maximum(self.counts, 1) / np.maximum(sample.counts, 1)
        return replace(sample, thinned_by=thinned_by * (1 if self.thinned_by is None else self.thinned_by))

    def _share_to_sample(self, n_rows: int, most_growth: int, rare_rows: int) -> float:
        """For `n_rows`: fewer in a wide table, and more if so few would hold under `rare_rows` of them."""
        n_columns = max(len(self.rows.columns), 1)
        usual_share = min(n_rows, max(_FEWEST_SAMPLED, _USUAL_COLUMNS * n_rows // n_columns)) / len(self)
        share_for_rare_rows = rare_rows / max(np.sort(self.counts)[-2], 1)
        return float(np.clip(share_for_rare_rows, usual_share, most_growth * usual_share))

    def sampled(
        self, n_rows: int, seed: int, most_growth: int = _MOST_GROWTH, rare_rows: int = _RARE_ROWS_WANTED
    ) -> "TrainingSet":
        """About `n_rows` in these rows' own class shares, or more if rare rows are scarce.

        Unlike `thinned`, it suits samplers that go by the density of each class, and models that take no weights.
        """
        share = self._share_to_sample(n_rows, most_growth, rare_rows)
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


def _shares_to_keep(counts: Ints, n_rows: int) -> Floats:
    """Of each class, for `n_rows` in all. No class is thinned more than the largest."""
    from scipy.optimize import brentq

    favour = np.maximum(counts.max() / (_FEWEST_COMMON_A_RARE * np.maximum(counts, 1)), 1)
    share_of_largest = brentq(lambda share: np.minimum(share * favour, 1) @ counts - n_rows, 0, 1)
    return np.minimum(share_of_largest * favour, 1)


@dataclass(frozen=True, eq=False)
class Fold:
    training: TrainingSet
    held_out: Rows
    held_out_indices: Ints
    """Within the training set that the fold was drawn from."""
