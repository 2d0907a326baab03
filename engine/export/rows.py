"""The balanced rows in their order, with each one's cells and origin."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints, equal_nan, rank_within_key
from ..caching import cached_property
from ..files.lineage import IN_SOURCE
from ..runs import Run
from ..table.cells import Cells, Texts, join, replace_where
from ..table.column import Column
from ..table.reopened import COPY as COPY
from ..table.reopened import MADE as MADE
from ..table.reopened import REAL as REAL
from ..table.table import Table

_MAX_PARENTS_LISTED = 100
"""A cluster's centre can have thousands of parents, too many for one cell."""
_SHUFFLE_STREAM = 4
"""Joined to the recipe's seed, so that shuffling does not repeat the sampler's random draws."""

Selection = Ints | slice


@dataclass(frozen=True, eq=False)
class RealRows:
    """Some rows of the file, with the same ways to fetch cells as `ExportRows`."""

    sources: Ints
    """Each row's index in the table."""

    def __len__(self) -> int:
        return len(self.sources)

    def values(self, column: Column, rows: Selection) -> Floats:
        return column.values(self.sources[rows])

    def source_cells(self, column: Column, rows: Selection) -> Cells:
        return column.cells.pick(self.sources[rows])

    def cells(self, column: Column, rows: Selection) -> Cells:
        return self.source_cells(column, rows)


@dataclass(frozen=True, eq=False)
class ExportRows:
    run: Run
    sources: Ints
    """Each row's index in the table; for a made row, its first parent's."""
    labels: Ints
    origins: Ints
    made_indices: Ints
    """Each made row's index among the made rows. It is negative for the others."""

    @staticmethod
    def of(run: Run) -> "ExportRows":
        resampled = run.resampled
        parents = resampled.first_parents
        if run.recipe.shuffle:
            order = np.random.default_rng([run.recipe.seed, _SHUFFLE_STREAM]).permutation(len(parents))
        else:
            order = np.argsort(parents, kind="stable")
        kept_count = int(resampled.kept_mask.sum())
        sizes = [kept_count, len(resampled.copies), len(resampled.made)]
        origins = np.repeat(np.array([REAL, COPY, MADE], dtype=np.int8), sizes)
        return ExportRows(
            run,
            sources=resampled.training.real[parents[order]],
            labels=resampled.rows.labels[order],
            origins=origins[order],
            made_indices=order - kept_count - len(resampled.copies),
        )

    def __len__(self) -> int:
        return len(self.sources)

    @cached_property
    def _made_values(self) -> dict[Column, Floats]:
        return dict(zip(self.run.dataset.predictors, self.run.resampled.made.values, strict=True))

    @cached_property
    def _target_sources(self) -> Ints:
        """Like `sources`, but a row of another class than its first parent points to one of its own."""
        relabelled = self.labels != self.run.dataset.classes.of_row[self.sources]
        if not relabelled.any():
            return self.sources
        sources = self.sources.copy()
        for label in np.unique(self.labels[relabelled]):
            sources[relabelled & (self.labels == label)] = self._row_with_usual_target(label)
        return sources

    def _row_with_usual_target(self, label: int) -> int:
        """A row of the table whose target cell is the commonest one in this class."""
        dataset = self.run.dataset
        members = np.flatnonzero(dataset.classes.of_row == label)
        codes = dataset.target.cells.codes[members]
        commonest = np.bincount(codes).argmax()
        return int(members[codes == commonest][0])

    def _sources_for(self, column: Column, rows: Selection) -> Ints:
        sources = self._target_sources if column is self.run.dataset.target else self.sources
        return sources[rows]

    def values(self, column: Column, rows: Selection) -> Floats:
        values = column.values(self._sources_for(column, rows))
        if column in self._made_values:
            is_made = self.origins[rows] == MADE
            values[is_made] = self._made_values[column][self.made_indices[rows][is_made]]
        return values

    def source_cells(self, column: Column, rows: Selection) -> Cells:
        """The file's own cells that the rows start from, without any made value."""
        return column.cells.pick(self._sources_for(column, rows))

    def cells(self, column: Column, rows: Selection) -> Cells:
        """A made row has its first parent's cell wherever it has that parent's value."""
        cells = self.source_cells(column, rows)
        if column not in self._made_values:
            return cells
        made = np.flatnonzero(self.origins[rows] == MADE)
        values = self._made_values[column][self.made_indices[rows][made]]
        first_parents = self.sources[rows][made]
        changed = ~equal_nan(values, column.values(first_parents))
        # A guided row can take a blank from another parent.
        blanked, rewritten = changed & np.isnan(values), changed & ~np.isnan(values)
        if blanked.any():
            cells = cells.with_rows(made[blanked], column.usual_cells(values[blanked]))
        if rewritten.any():
            cells = cells.with_rows(
                made[rewritten], column.write(values[rewritten], first_parents[rewritten])
            )
        return cells

    def parents(self, row: int) -> Ints:
        """Their indices in the table, the first parent first."""
        if self.origins[row] != MADE:
            return self.sources[[row]]
        resampled = self.run.resampled
        shares = resampled.made.parentage.shares[[self.made_indices[row]]]
        parents = resampled.training.real[shares.indices]
        first = self.sources[row]
        return np.r_[first, parents[parents != first]]

    def other_parents(self, rows: Selection) -> Texts:
        """Their row numbers, with spaces between. A long list is cut short, and says by how many."""
        resampled = self.run.resampled
        is_made = self.origins[rows] == MADE
        parentage = resampled.made.parentage.take(self.made_indices[rows][is_made])

        # One entry for each pair of a made row and a parent other than its first.
        children = np.repeat(np.arange(len(parentage)), np.diff(parentage.shares.indptr))
        is_other = parentage.shares.indices != parentage.first[children]
        children = children[is_other]
        parents = resampled.training.real[parentage.shares.indices[is_other]]
        is_listed = rank_within_key(children) < _MAX_PARENTS_LISTED

        row_numbers = _row_references(self.run.dataset.table, parents[is_listed])
        listed_counts = np.bincount(children[is_listed], minlength=len(parentage))
        offsets = np.r_[0, np.cumsum(listed_counts)].astype(np.int32)
        texts = pc.binary_join(pa.ListArray.from_arrays(pa.array(offsets), row_numbers), " ")

        unlisted_counts = np.bincount(children[~is_listed], minlength=len(parentage))
        is_cut = unlisted_counts > 0
        endings = pa.array([f" and {count} more" for count in unlisted_counts[is_cut]], pa.string())
        texts = replace_where(texts, is_cut, join(texts.filter(is_cut), endings))
        return replace_where(pa.repeat("", len(is_made)), is_made, texts)


def _row_references(table: Table, rows: Ints) -> Texts:
    """Row numbers. With several sources, each is followed by its source's number, as in 17@2."""
    numbers = pc.cast(pa.array(table.row_numbers[rows]), pa.string())
    if not table.preparation.stacked:
        return numbers
    return join(numbers, IN_SOURCE, pc.cast(pa.array(table.source_indices[rows] + 1), pa.string()))
