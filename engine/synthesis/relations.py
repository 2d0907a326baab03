"""Proposes linear relations between columns, quickly and on few rows. They still have to be confirmed."""

from collections.abc import Iterator

import numpy as np

from ..arrays import Floats, Ints, Random
from ..progress import Progress

Relation = dict[int, float]
"""Columns, and the coefficients with which they add up to a constant."""

# One stray row or many blanks can spoil a regression, so each set of columns gets several tries.
_TRIES = 5
_TRIES_IF_WIDE = 2
_WIDE_COLUMNS = 300
_TRIES_PER_WINDOW = 2
_REGRESSION_WINDOWS = (8, 30)
"""Besides all the columns together, runs of this many adjacent ones are tried."""
_VERY_WIDE_COLUMNS = 2_000
_VERY_WIDE_WINDOW = 24
"""With so many columns, only runs of this many are tried, for any relation."""

_ROWS_DRAWN_PER_COLUMN = 4
_EXTRA_ROWS_DRAWN = 400
"""A regression draws this many rows, to find complete ones among."""
_MAX_SPARE_ROWS = 50
_MIN_SPARE_ROWS = 10
"""It uses a complete row for each column, and this many more."""
_SPARE_ROWS_WHEN_DROPPING = 15
"""Columns with many blanks are dropped until this many spare rows are complete."""
_MIN_BLANKS_WEIGHT = 0.3
"""A column's share of blanks is weighted at random, from this to 1, so that tries drop different columns."""
_CONSTANT_TOLERANCE = 1e-12
"""A column that varies less than this share of its size is constant."""
_EXACT_RESIDUAL = 1e-7
_ROUNDED_RESIDUAL = 0.06
"""In standard deviations: other columns explain a column exactly, or well enough for the rest to be rounding."""
_MIN_WEIGHT = 1e-9
_MIN_WEIGHT_OVER_RESIDUAL = 4
"""A column takes part in a relation if its standardised weight exceeds both."""
_MAX_COLUMNS_WITH_FRACTIONS = 5
_COEFFICIENT_DECIMALS = 6
_COEFFICIENT_TOLERANCE = 0.1
"""A short, exact relation may have fractions as coefficients. All others must be this close to whole numbers."""

_TRIPLE_WINDOW = 40
_TRIPLE_CHANGES = 48
"""Triples are sought among this many adjacent columns, in this many changes from row to row."""
_TRIPLE_TOLERANCE = 0.2
"""As a share of the typical change in the steadiest of the three columns."""
_SCREENING_CHANGES = 12
_SCREENING_MISSES = 4
"""A triple that misses more often in the first few changes is dropped at once."""
_MIN_HITS = 5
_MIN_HITS_PER_MISS = 3


def propose_relations(values: Floats, progress: Progress) -> Iterator[Relation]:
    """`values` is laid out as (columns, rows). A relation may be proposed more than once."""
    random = np.random.default_rng(0)
    column_count = len(values)
    tries = _TRIES_IF_WIDE if column_count > _WIDE_COLUMNS else _TRIES
    column_sets: list[Ints] = [np.arange(column_count)] * tries
    is_very_wide = column_count > _VERY_WIDE_COLUMNS
    for size in [_VERY_WIDE_WINDOW] if is_very_wide else _REGRESSION_WINDOWS:
        if size < column_count:
            column_sets += _windows(column_count, size) * _TRIES_PER_WINDOW
    for columns in column_sets:
        progress.check()
        yield from _by_regression(values, columns, random)
    for columns in _windows(column_count, _VERY_WIDE_WINDOW if is_very_wide else _TRIPLE_WINDOW):
        progress.check()
        yield from _by_triples(values, columns)


def _windows(count: int, size: int) -> list[Ints]:
    """Runs of `size` indices below `count`, each overlapping the next by half."""
    stride = size // 2
    starts = range(0, max(count - stride, 1), stride)
    return [np.arange(start, min(start + size, count)) for start in starts]


def _by_triples(values: Floats, columns: Ints) -> Iterator[Relation]:
    """Every a + b = c, tried on the changes from row to row. Blanks and stray rows do not upset it."""
    changes = np.diff(values[columns, : _TRIPLE_CHANGES + 1], axis=1)
    changes[changes == 0] = np.nan
    change_counts = np.maximum((~np.isnan(changes)).sum(axis=1), 1)
    typical_changes = np.nan_to_num(np.abs(changes)).sum(axis=1) / change_counts

    left, right = np.triu_indices(len(columns), 1)
    pair_sums = changes[left] + changes[right]
    pair_typical_changes = np.minimum(typical_changes[left], typical_changes[right])
    # As (results, pairs).
    tolerances = _TRIPLE_TOLERANCE * np.minimum(pair_typical_changes, typical_changes[:, None])

    # A blank is neither a hit nor a miss.
    first_misses = np.zeros(tolerances.shape, dtype=np.int8)
    for sums, result_changes in zip(pair_sums.T[:_SCREENING_CHANGES].copy(), changes.T, strict=False):
        first_misses += np.abs(sums - result_changes[:, None]) > tolerances
    trials = (~np.isnan(changes)).astype(np.float32) @ (~np.isnan(pair_sums.T)).astype(np.float32)
    is_promising = (first_misses <= _SCREENING_MISSES) & (trials >= _MIN_HITS)
    is_promising &= trials >= (1 + _MIN_HITS_PER_MISS) * first_misses
    results, pairs = np.nonzero(is_promising)

    errors = np.abs(pair_sums[pairs] - changes[results])
    hits = (errors <= tolerances[results, pairs, None]).sum(axis=1)
    misses = trials[results, pairs] - hits
    holds = (hits >= _MIN_HITS) & (hits >= _MIN_HITS_PER_MISS * misses)
    holds &= (left[pairs] != results) & (right[pairs] != results)
    for result, pair in zip(results[holds], pairs[holds], strict=True):
        yield {int(columns[result]): -1.0, int(columns[left[pair]]): 1.0, int(columns[right[pair]]): 1.0}


def _by_regression(values: Floats, columns: Ints, random: Random) -> Iterator[Relation]:
    """Relations of any length: one QR factoring shows each column that those before it explain."""
    columns, block = _complete_block(values, columns, random)
    row_count = block.shape[1]
    if row_count < len(columns) + _MIN_SPARE_ROWS:
        return
    deviations = block.std(axis=1)
    varied = deviations > _CONSTANT_TOLERANCE * np.abs(block).max(axis=1, initial=0)
    columns, block, deviations = columns[varied], block[varied], deviations[varied]
    if len(columns) < 2:
        return

    standardised = (block - block.mean(axis=1)[:, None]) / deviations[:, None]
    triangle = np.asarray(np.linalg.qr(standardised.T, mode="r"))
    degrees_of_freedom = row_count - 1 - np.arange(len(columns))
    residuals = np.abs(np.diag(triangle)) / np.sqrt(degrees_of_freedom)
    basis = np.flatnonzero(residuals >= _EXACT_RESIDUAL)
    explained = np.flatnonzero(residuals < _ROUNDED_RESIDUAL)
    if not len(explained):
        return

    all_weights = np.linalg.solve(
        triangle[np.ix_(basis, basis)], np.triu(triangle, 1)[np.ix_(basis, explained)]
    )
    for result, weights in zip(explained, all_weights.T, strict=True):
        takes_part = np.abs(weights) > max(_MIN_WEIGHT, _MIN_WEIGHT_OVER_RESIDUAL * residuals[result])
        inputs = basis[takes_part]
        if not len(inputs):
            continue
        coefficients = np.r_[-1, weights[takes_part] * deviations[result] / deviations[inputs]]
        coefficients /= np.abs(coefficients).min()
        allows_fractions = (
            residuals[result] < _EXACT_RESIDUAL and len(coefficients) <= _MAX_COLUMNS_WITH_FRACTIONS
        )
        rounded = coefficients.round(_COEFFICIENT_DECIMALS if allows_fractions else 0)
        if np.abs(coefficients - rounded).max() < _COEFFICIENT_TOLERANCE:
            yield dict(zip(columns[np.r_[result, inputs]].tolist(), rounded.tolist(), strict=True))


def _complete_block(values: Floats, columns: Ints, random: Random) -> tuple[Ints, Floats]:
    """As many of the columns as their blanks allow, and their values in some random rows with no blank."""
    rows = random.permutation(values.shape[1])[: _ROWS_DRAWN_PER_COLUMN * len(columns) + _EXTRA_ROWS_DRAWN]
    block = values[columns][:, rows]
    is_blank = np.isnan(block)
    if is_blank.any():
        fullest_first = np.argsort(
            is_blank.mean(axis=1) * random.uniform(_MIN_BLANKS_WEIGHT, 1, len(columns))
        )
        complete_counts = np.logical_and.accumulate(~is_blank[fullest_first]).sum(axis=1)
        needed_counts = np.arange(len(columns)) + _SPARE_ROWS_WHEN_DROPPING
        kept = np.sort(fullest_first[complete_counts >= needed_counts])
        columns, block = columns[kept], block[kept]
    is_complete = ~np.isnan(block).any(axis=0)
    return columns, block[:, is_complete][:, : len(columns) + _MAX_SPARE_ROWS]
