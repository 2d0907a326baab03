"""Which line of a lineage each row of a table is, after whatever was done to the table in a spreadsheet.

A match gives each row its line, or NOT_FOUND.
"""

import numpy as np

from ..arrays import Floats, Ints, Mask, count_distinct, equal_nan, rank_within_key, subsample
from ..table.column import Column
from ..table.fingerprints import row_fingerprints, running_fingerprints
from ..table.reopened import COPY, MADE, REAL
from ..table.table import Table
from .lineage import BALANCED, NOT_FOUND, Lineage

_CELLS_SAMPLED = 200_000
_MAX_CHANGED_SHARE = 0.02
"""Changed rows are left out. With more of them than this, the rest would no longer stand for the file."""
_MIN_RECOGNISED_SHARE = 0.9
"""A table under another name is an export only if the lineage has a line for this share of its rows."""
_MIN_OF_ADDED_SHARE = 0.25
"""Of the export's share of made rows and copies. A source that has grown since may equal a few by chance."""
_MIN_DISTINCT_SHARE = 0.5
"""Where fewer of the real rows differ from each other, any table of the same kind would match them."""
_MADE_ROWS_COMPARED = 2_000
_MIN_NEARER_SHARE = 0.7
"""Of made rows, the share that must be nearer their own parent than another row's. Chance gives a half."""


def columns_fingerprinted(table: Table, fingerprints: Ints) -> int:
    """How many of the first columns give some rows these fingerprints, or 0. Any others were added since."""
    rows = subsample(len(table), 1 + _CELLS_SAMPLED // len(table.columns))
    ordered = np.sort(fingerprints)
    values = (column.values(rows) for column in table.columns)
    hits = [
        int(np.sum(np.searchsorted(ordered, running, "right") > np.searchsorted(ordered, running)))
        for running in running_fingerprints(table.columns, values)
    ]
    return int(np.argmax([0, *hits]))


def _fingerprints(table: Table, lineage_fingerprints: Ints) -> Ints:
    columns = table.columns[: columns_fingerprinted(table, lineage_fingerprints)] or table.columns
    return row_fingerprints(columns, (column.values() for column in columns))


def match_rows(table: Table, lineage: Lineage) -> Ints | None:
    """For a table that is known to hold the balanced rows. None if they cannot be matched safely."""
    if lineage.fingerprints is None:
        return match_by_position(table, lineage)
    fingerprints = _fingerprints(table, lineage.fingerprints)
    if np.array_equal(fingerprints, lineage.fingerprints[lineage.balanced]):
        return lineage.balanced
    # Rows that are equal take the real lines first, and test lines only when no balanced one is left.
    is_real = lineage.origins == REAL
    lines = _pair_off(fingerprints, lineage.fingerprints, np.lexsort((~is_real, lineage.parts)))
    real_lines = np.flatnonzero(is_real & (lineage.parts == BALANCED))
    few_changed = np.mean(lines == NOT_FOUND) <= _MAX_CHANGED_SHARE
    if few_changed or np.isin(real_lines, lines).all():
        return lines
    return match_by_position(table, lineage)


def holds_added_rows(table: Table, lineage: Lineage) -> bool:
    """Whether a table under any name holds made rows or copies of this export. Its source does not."""
    if lineage.fingerprints is None or not len(lineage.balanced):
        return False
    is_real = lineage.origins == REAL
    if count_distinct(lineage.fingerprints[is_real]) < _MIN_DISTINCT_SHARE * is_real.sum():
        return False
    fingerprints = _fingerprints(table, lineage.fingerprints)
    lines = _pair_off(fingerprints, lineage.fingerprints, np.argsort(~is_real, kind="stable"))
    matched = lines[lines != NOT_FOUND]
    if len(matched) < _MIN_RECOGNISED_SHARE * min(len(table), len(lineage.balanced)):
        return False
    return bool(np.mean(~is_real[matched]) >= _MIN_OF_ADDED_SHARE * np.mean(~is_real))


def _pair_off(of_rows: Ints, of_lines: Ints, preference: Ints) -> Ints:
    """Gives each row a line with its fingerprint, in the order of `preference`, and no line twice."""
    lines = preference[np.argsort(of_lines[preference], kind="stable")]
    rows = np.argsort(of_rows, kind="stable")
    ordered_lines, ordered_rows = of_lines[lines], of_rows[rows]
    positions = np.searchsorted(ordered_lines, ordered_rows) + rank_within_key(ordered_rows)
    has_line = positions < np.searchsorted(ordered_lines, ordered_rows, "right")
    line_of_row = np.full(len(of_rows), NOT_FOUND)
    line_of_row[rows[has_line]] = lines[positions[has_line]]
    return line_of_row


def match_by_position(table: Table, lineage: Lineage) -> Ints | None:
    """Row for line, if the copies and made rows bear out that no row has moved."""
    lines = lineage.balanced
    if len(lines) != len(table):
        return None
    origins = lineage.origins[lines]
    first, second = lineage.parents_among(lines, origins == REAL)
    has_parent = first != NOT_FOUND  # A cleaner may have removed it.
    copies = np.flatnonzero((origins == COPY) & has_parent)
    made = np.flatnonzero((origins == MADE) & has_parent)
    varied = [column for column in table.columns if column.distinct > 1]
    if (origins != REAL).any() and not (len(copies) or len(made)):
        return None
    if not all(_same_values(column, copies, first[copies]) for column in varied):
        return None
    if len(made) and not _follow_their_parents(varied, made, first[made], second[made]):
        return None
    return lines


def _same_values(column: Column, rows: Ints, others: Ints) -> bool:
    return bool(equal_nan(column.values(rows), column.values(others)).all())


def _follow_their_parents(columns: list[Column], made: Ints, first: Ints, second: Ints) -> bool:
    has_class_of_parent = any(_same_values(column, made, first) for column in columns)
    if not has_class_of_parent:
        return False
    # Sorting leaves a row like the one above it, which is where its first parent was. A second is anywhere.
    has_second = second != NOT_FOUND
    if has_second.any():
        return _are_near(columns, made[has_second], second[has_second])
    return _are_near(columns, made, first) and not any(_is_sorted(column.values(made)) for column in columns)


def _is_sorted(values: Floats) -> bool:
    steps = np.diff(values[~np.isnan(values)])
    return bool((steps > 0).any() != (steps < 0).any())


def _are_near(columns: list[Column], made: Ints, parents: Ints) -> bool:
    chosen = subsample(len(made), _MADE_ROWS_COMPARED)
    made, parents = made[chosen], parents[chosen]
    other_parents = np.random.default_rng(0).permutation(parents)
    to_own, to_other = _distances(columns, made, parents), _distances(columns, made, other_parents)
    differs: Mask = to_own != to_other
    return bool(differs.any() and np.mean(to_own[differs] < to_other[differs]) >= _MIN_NEARER_SHARE)


def _distances(columns: list[Column], rows: Ints, others: Ints) -> Floats:
    """Each column adds up to 1: for a measurement, the share of `rows` that lie between the two values."""
    distances = np.zeros(len(rows))
    for column in columns:
        values, other_values = column.values(rows), column.values(others)
        if column.measured:
            ordered = np.sort(values)
            distances += np.abs(
                np.searchsorted(ordered, values) - np.searchsorted(ordered, other_values)
            ) / len(rows)
        else:
            distances += np.where(equal_nan(values, other_values), 0, 1)
    return distances
