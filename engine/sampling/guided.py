"""Guided rows: a good model labels made rows, so that the export teaches its border to any other model.

This is model compression (Bucilă, Caruana and Niculescu-Mizil, 2006), used as a sampler. Candidates are
recombined from real rows near the teacher's border, and each joins the class that the teacher is sure of.
"""

from dataclasses import dataclass, replace

import numpy as np

from .. import words
from ..arrays import (
    NO_ROWS,
    Floats,
    Ints,
    Mask,
    Random,
    fingerprint,
    is_among,
    rows_by_class,
    safe_divide,
    subsample_by_class,
)
from ..caching import cached_property
from ..progress import Progress, in_parallel
from ..recipe import Recipe
from ..synthesis.recombination import Recombiner, recombined_rows
from ..table.distances import fit_distance_encoder
from ..table.rows import Rows
from .neighbours import nearest_others, squared_distances
from .over_sampling import random_over
from .task import SamplingTask
from .teacher import Teacher

FEWEST_CASES = 15
"""With fewer rows of a class, a model's border around it is mostly chance."""
_BASE_ROWS = 24_000
"""At most. Each needs its neighbours, at a cost that grows with the square of their number."""
_NEIGHBOURS = 60
"""The rows that may give a base row their cells."""
_MOST_ROWS_ALL_PAIRED = 1_000
_LEAST_MARGIN = 0.4
"""In log-odds. A candidate nearer to the border is no clear example, and is dropped."""
_BORDER_DECAY = 1.5
"""How fast a base row's chance falls with its distance from the border, in log-odds."""
_SHARE_ANYWHERE = 0.15
"""Of the common side's base rows, this share ignores the border, to smooth over stray rare rows."""
_ROWS_FOR_ALL_FOLDS = 100_000
"""Judging by one fold's pipeline is five times quicker, and with more rows than this its errors even out."""
_CELLS_A_BATCH = 600_000
"""Every call of a forest has a fixed cost, during which other threads must wait."""
_FEWEST_A_BATCH = 500
_CELLS_A_ROUND = 8_000_000
"""Bounds the memory of the candidates that wait to be sorted into classes."""
_BATCHES_AT_ONCE = 2
"""A round has a multiple of this, whatever the cores, so that every computer makes the same rows."""
_LEAST_YIELD = 0.03
"""A class that gets under this share of the candidates drawn for it has run out of new rows."""
_SPARE = 1.15
"""A round draws this many times the rows that it expects to need."""
_UNCLEAR = -1


def guided(task: SamplingTask) -> None:
    training = task.cache.training
    if training.separate_cases < FEWEST_CASES or not training.rows.columns:
        cases = words.count(training.separate_cases, "separate rare row")
        _copy_rare_rows(task, f"With {cases}, no model can be trusted to guide new ones.")
        return
    teacher = task.cache.teacher(task.recipe, task.progress)
    is_known = np.array([teacher.recognises(label, FEWEST_CASES) for label in range(len(training.counts))])
    if not is_known[1:].any():
        _copy_rare_rows(task, "The columns tell too little about the classes for a model to guide new rows.")
        return

    missing = np.where(training.counts > 0, task.wanted - training.counts, 0).astype(np.int64)
    is_known[0] = True  # Whatever is not like a known class belongs to the largest.
    guide = _Guide(task, teacher)
    lacking_new_rows = guide.make(np.where(is_known, missing, 0), repeats=False)
    # A table of a few categories has only so many different rows. Repeats of clear ones then serve.
    still_missing = guide.make(lacking_new_rows, repeats=True)
    if n_repeats := (lacking_new_rows - still_missing).sum():
        task.note(f"The columns allow too few different rows, so up to {n_repeats:,} new ones repeat others.")

    to_copy = np.where(is_known, still_missing, missing)
    for label in np.flatnonzero(to_copy).tolist():
        name, rows = task.quoted_name(label), words.count(to_copy[label])
        if missing[label] == to_copy[label]:
            task.note(f"The model cannot pick out {name}, so its {rows} were added as copies of real ones.")
        else:
            task.note(f"The model found too few clear examples of {name}, so {rows} are copies of real ones.")
    random_over(replace(task, wanted=training.counts + to_copy))


def _copy_rare_rows(task: SamplingTask, reason: str) -> None:
    """Copies invent nothing. With no border to teach, the largest class needs no new rows either."""
    task.note(f"{reason} Real rows were copied instead, as in random oversampling.")
    wanted = wanted_when_copying(task.cache.counts, task.wanted.astype(np.int64), task.recipe)
    random_over(replace(task, wanted=wanted))


def wanted_when_copying(counts: Ints, wanted: Ints, recipe: Recipe) -> Ints:
    """The rows of each class, if no row can be guided."""
    if recipe.counts:
        return wanted
    return np.clip(int(counts.max() * recipe.ratio + 0.5), counts, wanted)


@dataclass(frozen=True, eq=False)
class _Candidates:
    values: Floats
    """As (columns, rows)."""
    parents: Ints
    labels: Ints
    fingerprints: Ints


class _Guide:
    def __init__(self, task: SamplingTask, teacher: Teacher) -> None:
        self._task = task
        self._teacher = teacher
        # Rows are indices among these bases, until they are handed to the plan.
        self._bases = subsample_by_class(teacher.training.labels, _BASE_ROWS)
        self._rows = teacher.training.rows.take(self._bases)
        self._columns = _columns_to_recombine(task, teacher)
        recombined = replace(self._rows, columns=[self._rows.columns[index] for index in self._columns])
        self._recombiner = Recombiner(recombined, task.constraints())
        self._seen = fingerprint(self._recombiner.values, len(self._rows))
        task.progress.step("Finding similar rows")
        points = fit_distance_encoder(self._rows).points(self._rows)
        self._neighbours = _similar_rows(points, task.progress)
        self._chances = _base_chances(teacher.margins_of_real_rows()[self._bases], self._rows.labels)

    def make(self, missing: Ints, repeats: bool) -> Ints:
        """Adds up to this many rows of each class to the plan, and returns how many are still missing.

        Without `repeats`, every row differs from the real ones and from all that were made before.
        """
        self._task.progress.step("Making and judging new rows")
        by_all_folds = missing.sum() <= _ROWS_FOR_ALL_FOLDS
        missing = missing.copy()
        yields = np.ones(len(missing))  # Usable rows for each candidate drawn, as of the last round.
        while (is_open := (missing > 0) & (yields >= _LEAST_YIELD)).any():
            draws = np.where(is_open, safe_divide(missing, yields), 0)
            n_drawn, candidates = self._draw_round(draws, by_all_folds)
            is_usable = np.ones(len(candidates.labels), dtype=bool)
            if not repeats:
                is_usable = _first_occurrences(candidates.fingerprints)
                is_usable &= ~is_among(candidates.fingerprints, self._seen)

            kept = []
            for label in np.flatnonzero(is_open).tolist():
                usable = np.flatnonzero(is_usable & (candidates.labels == label))
                kept.append(usable[: missing[label]])
                missing[label] -= len(kept[-1])
                drawn_for_class = n_drawn * draws[label] / draws.sum()
                # One row's grace, so that a class which had only a few draws is not given up.
                yields[label] = min(1, (len(usable) + 1) / (drawn_for_class + 1))
            self._add_to_plan(candidates, np.concatenate(kept))
        return missing

    def _draw_round(self, draws: Floats, by_all_folds: bool) -> tuple[int, _Candidates]:
        """About `draws` candidates around the base rows of each class, and how many were drawn in all."""
        n_columns = len(self._columns)
        wanted = min(_SPARE * draws.sum(), _CELLS_A_ROUND / n_columns)
        full_batch = max(_FEWEST_A_BATCH, _CELLS_A_BATCH / n_columns)
        n_batches = _BATCHES_AT_ONCE * int(np.ceil(wanted / full_batch / _BATCHES_AT_ONCE))
        batch_size = max(_FEWEST_A_BATCH, int(wanted / n_batches))
        chances = self._chances @ (draws / draws.sum())

        def draw_batch(random: Random) -> _Candidates:
            bases = random.choice(len(chances), batch_size, p=chances)
            values, parents = self._recombiner.draw(bases, self._neighbours[bases], random)
            is_sound = self._recombiner.keep_the_rules(values)
            values, parents = values[:, is_sound], parents[is_sound]
            labels = self._judge(self._whole_rows(values, parents[:, 0]), parents[:, 0], by_all_folds)
            return _Candidates(values, parents, labels, fingerprint(values, len(labels)))

        batches = list(in_parallel(draw_batch, self._task.random.spawn(n_batches), self._task.progress))
        return n_batches * batch_size, _Candidates(
            np.hstack([batch.values for batch in batches]),
            np.vstack([batch.parents for batch in batches]),
            np.concatenate([batch.labels for batch in batches]),
            np.concatenate([batch.fingerprints for batch in batches]),
        )

    @cached_property
    def _real_values(self) -> Floats:
        return self._rows.matrix()

    def _whole_rows(self, values: Floats, bases: Ints) -> Floats:
        """The recombined columns, with the base rows' cells in any others."""
        if len(values) == len(self._rows.columns):
            return values
        whole = self._real_values.take(bases, axis=1)
        whole[self._columns] = values
        return whole

    def _judge(self, values: Floats, bases: Ints, by_all_folds: bool) -> Ints:
        """Each candidate's class. A single pipeline is the one that did not learn from the base row."""
        teacher, progress = self._teacher, self._task.progress.quiet()
        rows = Rows(self._rows.columns, np.zeros(len(bases), dtype=np.int8), NO_ROWS, values)
        if by_all_folds:
            margins = teacher.margins(rows, None, progress)
        else:
            margins = np.empty((len(bases), teacher.training.averaging.n_classes))
            for fold, in_fold in enumerate(rows_by_class(teacher.fold_of_row[self._bases[bases]])):
                margins[in_fold] = teacher.margins(rows.take(in_fold), fold, progress)
        return np.where(margins.max(axis=1) >= _LEAST_MARGIN, margins.argmax(axis=1), _UNCLEAR)

    def _add_to_plan(self, candidates: _Candidates, rows: Ints) -> None:
        self._seen = np.r_[self._seen, candidates.fingerprints[rows]]
        parents = self._teacher.training_indices[self._bases[candidates.parents[rows]]]
        values = self._whole_rows(candidates.values[:, rows], candidates.parents[rows, 0])
        made = recombined_rows(values, parents, candidates.labels[rows], self._task.training_size)
        self._task.plan.made.append(made)


def _columns_to_recombine(task: SamplingTask, teacher: Teacher) -> list[int]:
    """All of them, unless only models will see the rows. Those read few of a wide table's columns."""
    training = task.cache.training
    if not task.makes_rough_rows:
        return list(range(len(training.rows.columns)))
    encoders = [training.deriving_encoder, training.plain_encoder]
    encoders += [pipeline.encoder for pipeline in teacher.fit.model.pipelines]
    return sorted({column for encoder in encoders for column in encoder.ranked_columns})


def _similar_rows(points: Floats, progress: Progress) -> Ints:
    n_points, n_axes = points.shape
    if n_points > min(n_axes, _MOST_ROWS_ALL_PAIRED):
        return nearest_others(points, _NEIGHBOURS, progress).indices
    # In a short, wide table, one product for all pairs is far quicker than measuring so many one by one.
    distances = squared_distances(points)
    np.fill_diagonal(distances, -np.inf)
    return np.argsort(distances, axis=1, kind="stable")[:, 1 : 1 + _NEIGHBOURS]


def _base_chances(margins: Floats, labels: Ints) -> Floats:
    """As (rows, classes): each row's chance of being the base of a candidate that is meant for the class.

    A rare class is made around its own rows, and all that the teacher puts in it or near it. The largest
    class is made mostly along its border, since its real rows cover the rest.
    """
    nearness = np.exp(-_BORDER_DECAY * np.abs(margins))
    is_member = labels[:, None] == np.arange(margins.shape[1])
    chances = np.where(margins > 0, 1, nearness) + np.where(is_member, 1, 0)
    along_border = nearness[:, 0] / nearness[:, 0].sum()
    chances[:, 0] = (1 - _SHARE_ANYWHERE) * along_border + _SHARE_ANYWHERE / len(labels)
    return chances / chances.sum(axis=0)


def _first_occurrences(fingerprints: Ints) -> Mask:
    is_first = np.zeros(len(fingerprints), dtype=bool)
    is_first[np.unique(fingerprints, return_index=True)[1]] = True
    return is_first
