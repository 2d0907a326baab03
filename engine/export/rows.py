"""The balanced rows in their order, with each one's cells and origin."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints, equal_nan, rank_within_key
from ..caching import cached_property
from ..runs import Run
from ..table.cells import Cells, Texts, join, replace_where
from ..table.column import Column

ORIGINS = ("real", "copy", "made")
REAL, COPY, MADE = range(3)
_MOST_PARENTS_LISTED = 100

Selection = Ints | slice


@dataclass(frozen=True, eq=False)
class ExportRows:
    run: Run
    sources: Ints
    """Each row's place in the table; for a made row, its first parent's."""
    origins: Ints
    lines: Ints
    """Each made row's place among the made ones."""

    @staticmethod
    def of(run: Run) -> "ExportRows":
        balanced = run.resampled
        parts = [np.flatnonzero(balanced.kept_mask), balanced.copies, balanced.made.blends.first]
        parents = np.concatenate(parts)
        if run.recipe.shuffle:
            order = np.random.default_rng([run.recipe.seed, 4]).permutation(len(parents))
        else:
            order = np.argsort(parents, kind="stable")
        origins = np.repeat(np.arange(3, dtype=np.int8), [len(part) for part in parts])
        return ExportRows(
            run, balanced.training.real[parents[order]], origins[order], order - len(parts[0]) - len(parts[1])
        )

    def __len__(self) -> int:
        return len(self.sources)

    @cached_property
    def _made_values(self) -> dict[Column, Floats]:
        return dict(zip(self.run.dataset.predictors, self.run.resampled.made.values, strict=True))

    def values(self, column: Column, rows: Selection) -> Floats:
        values, made = column.values(self.sources[rows]), self.origins[rows] == MADE
        if column in self._made_values:
            values[made] = self._made_values[column][self.lines[rows][made]]
        return values

    def cells(self, column: Column, rows: Selection) -> Cells:
        """A made row has its first parent's cell wherever it has that parent's value."""
        sources, cells = self.sources[rows], column.cells.pick(self.sources[rows])
        if column in self._made_values and len(made := np.flatnonzero(self.origins[rows] == MADE)):
            values = self._made_values[column][self.lines[rows][made]]
            changed = ~equal_nan(values, column.values(sources[made]))
            if changed.any():
                return cells.with_rows(made[changed], column.write(values[changed]))
        return cells

    def parents(self, row: int) -> Ints:
        """Places in the table, the first parent first."""
        if self.origins[row] != MADE:
            return self.sources[[row]]
        balanced = self.run.resampled
        others = balanced.training.real[balanced.made.blends.shares[[self.lines[row]]].indices]
        return np.r_[self.sources[row], others[others != self.sources[row]]]

    def other_parents(self, rows: Selection) -> Texts:
        """Their row numbers, with spaces between. A centre of thousands of rows lists the first hundred."""
        made, balanced = self.origins[rows] == MADE, self.run.resampled
        blends = balanced.made.blends.take(self.lines[rows][made])
        owners = np.repeat(np.arange(len(blends)), np.diff(blends.shares.indptr))
        others = blends.shares.indices != blends.first[owners]
        owners, parents = owners[others], blends.shares.indices[others]
        listed = rank_within_key(owners) < _MOST_PARENTS_LISTED
        numbers = pc.cast(
            pa.array(self.run.dataset.table.row_numbers[balanced.training.real[parents[listed]]]), pa.string()
        )
        ends = np.r_[0, np.cumsum(np.bincount(owners[listed], minlength=len(blends)))].astype(np.int32)
        texts = pc.binary_join(pa.ListArray.from_arrays(pa.array(ends), numbers), " ")
        unlisted = np.bincount(owners[~listed], minlength=len(blends))
        tails = pa.array([f" and {count} more" for count in unlisted[unlisted > 0]], pa.string())
        texts = replace_where(texts, unlisted > 0, join(texts.filter(unlisted > 0), tails))
        return replace_where(pa.repeat("", len(made)), made, texts)
