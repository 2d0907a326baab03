"""Draws the sample that a recipe needs from a large file."""

from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from msgspec import structs

from .. import limits, words
from ..arrays import Ints
from ..errors import UserError
from ..files.large import open_large
from ..files.lineage_search import find_export
from ..files.streaming import Block, LargeFile
from ..prepare.blocks import apply_to_block
from ..prepare.replay import StepError, apply_steps
from ..prepare.sources import Sources
from ..progress import Progress
from ..recipe import Recipe
from ..steps import LookUp, Step
from ..table.cells import Cells
from ..table.classes import check_fit_as_target, find_classes
from ..table.column import Column, category_keys
from ..table.dataset import guess_column
from ..table.reuse import fit_recipe
from ..table.sample import Sample, Stratum
from ..table.table import Table
from .guessing import guess_target_in_part
from .pool import Fate, Offer, Pool, Rates
from .rates import class_rates, room_for_rows, witness_rate
from .steps import check_all_stream, deciding_steps

_MOST_LABELS = 10 * limits.CLASSES
"""A class can be spelled in several ways, but a column with more labels than this holds no classes."""
_ROWS_TO_JUDGE = 2 * limits.CLASSES
"""In fewer rows, true classes could seem to repeat too seldom."""
_NO_TARGET = "any"
"""The label of every row, when there is no target."""


def needs_drawing(sources: Sources, recipe: Recipe) -> bool:
    table, sample = sources.main, sources.main.sample
    if sample is None:
        return table.source.is_large
    if sample.seed != recipe.seed or (recipe.target and not sample.has_target(recipe.target)):
        return True
    deciding, _ = deciding_steps(recipe.steps, sample.target, table)
    if tuple(recipe.steps[index] for index in deciding) != sample.steps:
        return True
    # Only the deciding columns are prepared, since this is asked after every edit.
    return _rates_of(sample) != _rates_wanted(_prepared(sources, Progress()), recipe)


def draw_sample(sources: Sources, recipe: Recipe, progress: Progress) -> Sources:
    """The same sources, if they hold a small file or the very sample that the recipe needs."""
    path = sources.main.source.path
    if path is None or not sources.main.source.is_large:
        return sources
    check_all_stream(recipe.steps)
    if not needs_drawing(sources, recipe):
        return sources
    if not path.exists():
        raise UserError(f"The file {path} is missing, and another sample must be drawn from it. Put it back.")
    file = open_large(path, recipe.reading, progress)
    sources = replace(sources, main=file.head)
    for step in recipe.steps:
        if isinstance(step, LookUp):
            sources.table(step.file, step.sheet, progress)  # Once, and not by every thread.
    if recipe.target:
        drawn = _Draw(file, sources, recipe, recipe.target, progress).run()
    else:
        drawn = _draw_for_guessed_target(file, sources, recipe, progress)
    export = find_export(drawn.main, path, progress)
    if export and export.lineage and export.lineage.fingerprints is not None:
        raise UserError(
            f"{words.quoted(path.name)} holds rows that EvenSheet made, as {words.quoted(export.lineage_name)} shows, "
            "and in a sample they would pass for real ones. Open the file that it was made from, or read it whole "
            "(--no-sample)."
        )
    return drawn


def _draw_for_guessed_target(
    file: LargeFile, sources: Sources, recipe: Recipe, progress: Progress
) -> Sources:
    """The head may mislead, as in a sorted file. The sample then corrects the guess."""
    first_guess, _ = guess_target_in_part(sources, recipe, progress)
    drawn = _Draw(file, sources, recipe, first_guess, progress).run()
    target, runners_up = guess_target_in_part(drawn, recipe, progress)
    if target != first_guess:
        drawn = _Draw(file, sources, recipe, target, progress).run()
    assert drawn.main.sample is not None
    return replace(
        drawn, main=replace(drawn.main, sample=structs.replace(drawn.main.sample, runners_up=runners_up))
    )


@dataclass
class _Draw:
    file: LargeFile
    sources: Sources
    recipe: Recipe
    target: str | None
    progress: Progress

    def __post_init__(self) -> None:
        self.step_indices, self.columns = deciding_steps(self.recipe.steps, self.target, self.file.head)
        self.steps: tuple[Step, ...] = tuple(self.recipe.steps[index] for index in self.step_indices)
        self.room = room_for_rows(len(self.file.head.columns), self.file.bytes_a_row)

    def run(self) -> Sources:
        try:
            return self._run()
        except StepError as error:
            # It was counted among the deciding steps, but the user knows it by its place among all.
            raise StepError(error.reason, error.step, self.step_indices[error.index]) from error

    def _run(self) -> Sources:
        like = self.file.head
        self._check_on_head()
        pool = self._read(like)
        drawn, fates = self._sample(pool, self._provisional_rates(pool.counts))
        if self._reads_differently(drawn.main, like) or not self._agrees(drawn, fates):
            like = drawn.main
            pool = self._read(like)
            drawn, fates = self._sample(pool, self._provisional_rates(pool.counts))
            if not self._agrees(drawn, fates):
                names = words.names(like.columns[index].name for index in self.columns)
                raise UserError(
                    f"The steps cannot be applied while this large file is read, since its parts write {names} in "
                    "different ways. Set the decimal mark and the day order in the import options, or tidy the source."
                )
        assert drawn.main.sample is not None
        rates = _rates_wanted(_prepared(drawn, self.progress), self.recipe)
        if rates == _rates_of(drawn.main.sample):
            return drawn
        del drawn
        if pool.within_reach(rates) != rates:
            del pool
            pool = self._read(like, rates)
        return self._sample(pool, rates)[0]

    def _check_on_head(self) -> None:
        """A mistyped name, or a target of too many values, is refused before the long read."""
        prepared = apply_to_block(self.file.head, self.steps, self.sources, self.progress)
        if not self.target or not len(prepared):
            return
        column = _target_column(prepared, self.target, self.recipe)
        if column.distinct > 1 and column.filled >= _ROWS_TO_JUDGE:
            check_fit_as_target(column)

    def _provisional_rates(self, counts: dict[Fate, int]) -> Rates:
        """Until the classes are known, each label is taken for one."""
        labels = [fate.label for fate in counts if fate.label]
        return _rates(counts, {label: index for index, label in enumerate(labels)}, self.recipe, self.room)

    def _read(self, like: Table, rates: Rates | None = None) -> Pool:
        self.progress.step(f"Counting and sampling the rows of {self.file.path.name}")
        pool = Pool(self.recipe.seed, (lambda _: rates) if rates else self._provisional_rates)
        quiet = self.progress.quiet()

        def sift(block: Block) -> Offer:
            prepared = apply_to_block(block.table(like), self.steps, self.sources, quiet)
            return pool.sift(block, *_fates(prepared, block.row_numbers, self.target))

        for offer in self.file.map(sift, self.progress, self.columns):
            pool.add(offer)
            if len(pool.counts) > _MOST_LABELS:
                raise UserError(
                    f"{words.quoted(self.target or '')} has over {_MOST_LABELS:,} different values, too many to be "
                    f"classes (at most {limits.CLASSES}). Make a target from it with a rule, or choose another column."
                )
        return pool

    def _sample(self, pool: Pool, rates: Rates) -> tuple[Sources, tuple[list[Fate], Ints]]:
        """With the fate that the pass found for each of its rows."""
        self.progress.step("Reading the sample")
        rates = pool.within_reach(rates)
        held = pool.draw(rates)
        drawn = np.bincount(held.strata, minlength=len(pool.counts)).tolist()
        strata = tuple(
            Stratum(fate.label, fate.removed_by, rows, count, rates[fate])
            for (fate, rows), count in zip(pool.counts.items(), drawn, strict=True)
        )
        needed_bytes = limits.MEMORY_PER_FILE_BYTE * held.records.nbytes
        limits.check_memory(needed_bytes, "Reading the sample", "Close other programs, or add a filter.")
        table = self.file.table_of(held.records, held.row_numbers, self.progress)
        sample = Sample(
            self.target, self.steps, self.recipe.seed, tuple(sorted(strata, key=_in_order)), self.room
        )
        return replace(self.sources, main=replace(table, sample=sample)), (list(pool.counts), held.strata)

    def _reads_differently(self, sample: Table, like: Table) -> bool:
        """Such as where all the head's dates could have the day or the month first."""
        if not self.steps:
            return False
        pairs = [(sample.columns[index], like.columns[index]) for index in self.columns]
        return any(
            own.measured != other.measured or (own.measured and _marks(sample, own) != _marks(like, other))
            for own, other in pairs
        )

    def _agrees(self, drawn: Sources, found: tuple[list[Fate], Ints]) -> bool:
        """Whether the steps, applied to the sample as to a small file, give each row the fate that the pass did."""
        fates, strata = _fates(_prepared(drawn, self.progress), drawn.main.row_numbers, self.target)
        found_fates, found_strata = found
        as_found = np.array([found_fates.index(fate) if fate in found_fates else -1 for fate in fates])
        return bool((as_found[strata] == found_strata).all())


def _marks(table: Table, column: Column) -> tuple[str, str | bool]:
    locale = table.locale_of(column)
    return column.kind, locale.day_first if column.kind == "date" else locale.decimal


def _in_order(stratum: Stratum) -> tuple[str, int]:
    return stratum.label, -1 if stratum.removed_by is None else stratum.removed_by


def _prepared(drawn: Sources, progress: Progress) -> Table:
    """The deciding columns of the sample, after the deciding steps."""
    table, sample = drawn.main, drawn.main.sample
    assert sample is not None
    _, columns = deciding_steps(sample.steps, sample.target, table)
    narrow = replace(table, columns=tuple(table.columns[index] for index in columns))
    return apply_steps(replace(drawn, main=narrow), sample.steps, progress.quiet())


def _fates(prepared: Table, row_numbers: Ints, target: str | None) -> tuple[list[Fate], Ints]:
    """The fates of the rows that went into the steps, and for each row the index of its own."""
    fates: list[Fate] = []
    of_kept: Ints = np.zeros(len(prepared), dtype=np.int32)
    if len(prepared) and target is None:
        fates = [Fate(_NO_TARGET)]
    elif len(prepared) and target:
        column = prepared.columns[prepared.index_of(target)]
        if len(column.cells.texts) > _MOST_LABELS:
            check_fit_as_target(column)
        labels = Cells.of(category_keys(column.cells.texts))
        fates = [Fate(label) for label in labels.texts.to_pylist()]
        of_kept = labels.codes[column.cells.codes]
    if not prepared.preparation.removed:
        return fates, of_kept
    strata = np.full(len(row_numbers), -1, dtype=np.int32)
    for removed in prepared.preparation.removed:
        strata[np.searchsorted(row_numbers, removed.row_numbers)] = len(fates)
        fates.append(Fate("", removed.step))
    strata[strata < 0] = of_kept
    return fates, strata


def _rates_of(sample: Sample) -> Rates:
    return {Fate(stratum.label, stratum.removed_by): stratum.rate for stratum in sample.strata}


def _rates_wanted(prepared: Table, recipe: Recipe) -> Rates:
    sample = prepared.sample
    assert sample is not None
    counts = {Fate(stratum.label, stratum.removed_by): stratum.rows for stratum in sample.strata}
    class_of_label = {fate.label: index for index, fate in enumerate(counts) if fate.label}
    if sample.target:
        # What is wrong with the classes is said when the recipe is applied.
        with suppress(UserError):
            class_of_label = _class_of_label(prepared, sample.target, recipe)
    return _rates(counts, class_of_label, recipe, sample.room)


def _target_column(prepared: Table, target: str, recipe: Recipe) -> Column:
    index = prepared.index_of(target)
    kinds = {
        prepared.index_of(name): kind
        for name, kind in recipe.kinds.items()
        if prepared.find(name) is not None
    }
    return guess_column(prepared, kinds, index).column


def _class_of_label(prepared: Table, target: str, recipe: Recipe) -> dict[str, int]:
    """Without the labels that are left out."""
    column = _target_column(prepared, target, recipe)
    kinds = {target: column.kind}
    recipe, _ = fit_recipe(prepared, replace(recipe, target=target, kinds=kinds, seen_columns=()))
    class_of_level = np.zeros(len(column.cells.texts), dtype=int)
    class_of_level[column.cells.codes] = find_classes(column, recipe, prepared.sample).of_row
    pairs = zip(category_keys(column.cells.texts).to_pylist(), class_of_level.tolist(), strict=True)
    return {label: index for label, index in pairs if index >= 0}


def _rates(counts: dict[Fate, int], class_of_label: dict[str, int], recipe: Recipe, room: int) -> Rates:
    """The labels of one class share a rate, so that the class is drawn evenly."""
    sizes: Counter[int] = Counter()
    for label, index in class_of_label.items():
        sizes[index] += counts[Fate(label)]
    rates = class_rates(np.array(list(sizes.values())), recipe, room).tolist() if sizes else []
    rate_of_class = dict(zip(sizes, rates, strict=True))
    of_labels = {Fate(label): rate_of_class[index] for label, index in class_of_label.items()}
    return {fate: of_labels.get(fate, witness_rate(rows)) for fate, rows in counts.items()}
