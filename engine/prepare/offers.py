"""What the window offers while a step is written: a column's values, and the key that two tables share."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Ints, Mask
from ..table.cells import Texts, to_mask
from ..table.column import Column, category_keys
from ..table.table import Table

# With no name in common, a key is looked for among this many columns of each table, by this many values.
_COLUMNS_COMPARED = 50
_VALUES_COMPARED = 2_000


@dataclass(frozen=True, eq=False)
class ValueCounts:
    """A column's different values in order, each in its commonest spelling. The blanks come last, as ""."""

    texts: Texts
    counts: Ints
    spellings: Ints
    """In how many ways each category is written, such as `Phone` and `phone `. It is 1 for any other value."""

    def __len__(self) -> int:
        return len(self.counts)

    def containing(self, text: str) -> Mask:
        return to_mask(pc.match_substring(self.texts, text, ignore_case=True))

    def among(self, texts: tuple[str, ...]) -> Mask:
        wanted = category_keys(pa.array(texts, pa.string()))
        return to_mask(pc.is_in(category_keys(self.texts), value_set=wanted))


def count_values(column: Column) -> ValueCounts:
    by_row = column.values()
    values, counts = np.unique(by_row[~np.isnan(by_row)], return_counts=True)
    texts = pc.utf8_trim_whitespace(column.usual_cells(values).by_row())
    spellings = np.ones(len(values), dtype=int)
    if not column.measured:
        _, spellings = np.unique(column.by_level[~np.isnan(column.by_level)], return_counts=True)
        order = pc.sort_indices(pc.utf8_lower(texts)).to_numpy()
        texts, counts, spellings = texts.take(order), counts[order], spellings[order]
    if column.blanks:
        texts = pa.concat_arrays([texts, pa.array([""], texts.type)])
        counts = np.append(counts, column.blanks)
        spellings = np.append(spellings, 1)
    return ValueCounts(texts, counts, spellings)


def suggest_key(table: Table, other: Table) -> tuple[str, str] | None:
    """The key's name in each table: one that both use if there is any, and else by the values that they share."""
    namesakes = [
        (table.columns[index], theirs)
        for theirs in other.columns
        if (index := table.find(theirs.name)) is not None
    ]
    pairs = namesakes or [
        (ours, theirs)
        for ours in table.columns[:_COLUMNS_COMPARED]
        for theirs in other.columns[:_COLUMNS_COMPARED]
    ]
    our_keys = {
        ours: category_keys(ours.cells.texts[:_VALUES_COMPARED]) for ours in {pair[0] for pair in pairs}
    }
    their_keys = {theirs: category_keys(theirs.cells.texts) for theirs in {pair[1] for pair in pairs}}

    def merit(pair: tuple[Column, Column]) -> float:
        """A key has our values, and has each of them once."""
        ours, theirs = pair
        shared = pc.filter(their_keys[theirs], pc.is_in(their_keys[theirs], value_set=our_keys[ours]))
        share_matched = len(pc.unique(shared)) / max(len(our_keys[ours]), 1)
        return share_matched * theirs.distinct / max(len(other), 1)

    best = max(pairs, key=merit, default=None)
    if best is None or not (namesakes or merit(best)):
        return None
    return best[0].name, best[1].name
