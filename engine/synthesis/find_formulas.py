"""Finds columns that are sums, differences, products or ratios of others.

A product is a sum of logarithms, so one search serves both. It proposes *relations*, which are
columns with factors that add up to a constant, and then works out which column is the result.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..arrays import Floats, Ints, fingerprint
from ..progress import Progress
from .evidence import Evidence
from .grids import ValueGrid
from .rules import Formula

Relation = dict[int, float]

_TRIPLE_WINDOW = 40
_TRIPLE_ROWS = 48
_WINDOWS = (8, 30)
_SPARE_ROWS = 50
_NEARLY_EXPLAINED = 0.06
_EXACT = 1e-7
_MOST_TRIED = 400


def find_formulas(
    evidence: Evidence, grids: dict[int, ValueGrid], fixed: set[int], progress: Progress
) -> list[Formula]:
    """`fixed` columns are copied from a parent, so they are taken as results only if no other fits."""
    places = np.array([place for place, grid in grids.items() if grid.deviation > 0], dtype=int)
    if len(places) < 2:
        return []
    values = evidence.values[places]
    logarithms = np.log(np.abs(np.where(values == 0, np.nan, values)))
    spaces = [(values, False), (logarithms, True)]
    if np.isnan(values).any():
        spaces.insert(1, (np.nan_to_num(values), False))
    found: list[list[Formula]] = []
    for space, product in spaces:
        proposed = {frozenset(relation): relation for relation in _propose(space, progress)}
        for relation in sorted(proposed.values(), key=len)[:_MOST_TRIED]:
            progress.check()
            relation = {int(places[member]): factor for member, factor in relation.items()}
            if set(relation) <= fixed or _follows(
                relation, [known for known, *_ in found if known.product == product]
            ):
                continue
            if readings := _readings(relation, product, evidence, grids):
                found.append(readings)
    # Products choose first: a sum can be solved for any of its columns, but a quotient seldom comes out even.
    chosen: list[Formula] = []
    for readings in sorted(found, key=lambda readings: not readings[0].product):
        chosen.append(
            min(readings, key=lambda formula: (formula.target in fixed, not _can_add(formula, chosen)))
        )
    return chosen


def working_order(formulas: list[Formula]) -> list[Formula]:
    """Those that can be worked out, inputs first. The others can only be checked."""
    usable: list[Formula] = []
    for formula in formulas:
        if _can_add(formula, usable):
            usable.append(formula)
    return sorted(usable, key=lambda formula: len(_inputs(formula, usable)))


def _inputs(formula: Formula, formulas: list[Formula]) -> set[int]:
    """Every column that the result depends on, however indirectly."""
    by_target = {known.target: known for known in reversed(formulas)}
    found, waiting = set(), list(formula.terms)
    while waiting:
        if (place := waiting.pop()) not in found:
            found.add(place)
            waiting += by_target[place].terms if place in by_target else []
    return found


def _can_add(formula: Formula, formulas: list[Formula]) -> bool:
    taken = any(known.target == formula.target for known in formulas)
    return not taken and formula.target not in _inputs(formula, formulas)


def _follows(relation: Relation, formulas: list[Formula]) -> bool:
    """Whether the relation is only a combination of these formulas."""
    relations = [{known.target: -1.0, **known.terms} for known in formulas]
    places = sorted(set(relation).union(*relations))
    if not relations:
        return False
    matrix = np.array([[line.get(place, 0.0) for place in places] for line in [*relations, relation]])
    return bool(np.linalg.matrix_rank(matrix, 1e-6) == np.linalg.matrix_rank(matrix[:-1], 1e-6))


def _windows(count: int, size: int) -> list[Ints]:
    return [
        np.arange(start, min(start + size, count)) for start in range(0, max(count - size // 2, 1), size // 2)
    ]


def _propose(space: Floats, progress: Progress) -> Iterator[Relation]:
    random = np.random.default_rng(0)
    count = len(space)
    # Several tries at each set of columns, since one stray row or many blanks can spoil a try.
    sets: list[Ints] = [np.arange(count)] * (2 if count > 300 else 5)
    sets += [window for size in _WINDOWS if size < count for window in _windows(count, size) * 2]
    for members in sets:
        progress.check()
        yield from _by_regression(space, members, random)
    for window in _windows(count, _TRIPLE_WINDOW):
        progress.check()
        yield from _by_triples(space, window)


def _by_triples(space: Floats, window: Ints) -> Iterator[Relation]:
    """Every a + b = c, tried on the changes from row to row. Blanks and stray rows do not upset it."""
    changes = np.diff(space[window, : _TRIPLE_ROWS + 1], axis=1)
    changes[changes == 0] = np.nan
    sizes = np.nan_to_num(np.abs(changes)).sum(axis=1) / np.maximum((~np.isnan(changes)).sum(axis=1), 1)
    one, two = np.triu_indices(len(window), 1)
    sums, slack = changes[one] + changes[two], np.minimum(sizes[one], sizes[two])
    for result, change in enumerate(changes):
        errors = np.abs(sums[:, :12] - change[:12])
        limits = 0.2 * np.minimum(slack, sizes[result])[:, None]
        pairs = np.flatnonzero(
            (np.count_nonzero(errors > limits, axis=1) <= 4) & (one != result) & (two != result)
        )
        errors = np.abs(sums[pairs] - change)
        hits, misses = (errors <= limits[pairs]).sum(axis=1), (errors > limits[pairs]).sum(axis=1)
        for pair in pairs[(hits >= 5) & (hits >= 3 * misses)]:
            yield {int(window[result]): -1.0, int(window[one[pair]]): 1.0, int(window[two[pair]]): 1.0}


def _by_regression(space: Floats, members: Ints, random: np.random.Generator) -> Iterator[Relation]:
    """Relations of any length: one QR factoring shows each column that those before it explain."""
    rows = random.permutation(space.shape[1])[: 4 * len(members) + 400]
    block = space[members][:, rows]
    blank = np.isnan(block)
    if blank.any():
        order = np.argsort(blank.mean(axis=1) * random.uniform(0.3, 1, len(members)))
        complete = np.logical_and.accumulate(~blank[order]).sum(axis=1)
        affordable = np.sort(order[complete >= np.arange(len(members)) + 15])
        members, block = members[affordable], block[affordable]
    block = block[:, ~np.isnan(block).any(axis=0)][:, : len(members) + _SPARE_ROWS]
    if block.shape[1] < len(members) + 10:
        return
    deviations = block.std(axis=1)
    varied = deviations > 1e-12 * np.abs(block).max(axis=1, initial=0)
    members, block, deviations = members[varied], block[varied], deviations[varied]
    if len(members) < 2:
        return
    scaled = (block - block.mean(axis=1)[:, None]) / deviations[:, None]
    triangle = np.asarray(np.linalg.qr(scaled.T, mode="r"))
    leftover = np.abs(np.diag(triangle)) / np.sqrt(block.shape[1] - 1 - np.arange(len(members)))
    basis, explained = np.flatnonzero(leftover >= _EXACT), np.flatnonzero(leftover < _NEARLY_EXPLAINED)
    if not len(explained):
        return
    weights = np.linalg.solve(triangle[np.ix_(basis, basis)], np.triu(triangle, 1)[np.ix_(basis, explained)])
    for column, weight in zip(explained, weights.T, strict=True):
        matters = np.abs(weight) > max(1e-9, 4 * leftover[column])
        factors = np.r_[-1, weight[matters] * deviations[column] / deviations[basis[matters]]]
        factors /= np.abs(factors).min()
        tidy = factors.round(6 if leftover[column] < _EXACT and len(factors) < 6 else 0)
        if len(factors) > 1 and np.abs(factors - tidy).max() < 0.1:
            yield dict(zip(members[np.r_[column, basis[matters]]].tolist(), tidy.tolist(), strict=True))


def _readings(
    relation: Relation, product: bool, evidence: Evidence, grids: dict[int, ValueGrid]
) -> list[Formula]:
    """The ways to read the relation as "this column is worked out from the rest" that hold, best first."""
    ranked = []
    for target, own in relation.items():
        terms = {place: -factor / own for place, factor in relation.items() if place != target}
        if product and any(factor % 1 or abs(factor) > 3 for factor in terms.values()):
            continue
        formula = _confirmed(Formula(target, terms, float(product), product, grids[target]), evidence)
        if formula:
            # The true result shows the most rounding, or has no grid at all. Else it is the plain total,
            # or the widest column, which the others are least likely to push out of its range.
            errors = np.abs(evidence.values[target] - formula.exact(evidence.values))
            unit = formula.grid.unit
            rounding = round(float(np.mean(errors[errors <= unit]) / unit), 2) if unit else 1.0
            plain = all(factor > 0 for factor in terms.values())
            ranked.append(((-rounding, 0 if product else unit, not plain, -formula.grid.deviation), formula))
    return [formula for _, formula in sorted(ranked, key=lambda entry: entry[0])]


def _confirmed(bare: Formula, evidence: Evidence) -> Formula | None:
    values = evidence.values
    # A handful of different combinations can always be fitted by some formula.
    if len(np.unique(fingerprint(values[list(bare.places), :1_000], min(evidence.rows, 1_000)))) < 4 * len(
        bare.places
    ):
        return None
    stated, worked = values[bare.target], bare.exact(values)
    with np.errstate(all="ignore"):
        constants = stated / worked if bare.product else stated - worked
    usable = np.isfinite(constants)
    candidates = [float(bare.product)]
    if usable.any():
        # Large values show a factor with the least rounding.
        usable &= np.abs(stated) >= np.quantile(np.abs(stated[usable]), 0.7 if bare.product else 0)
        if constant := float(np.median(constants[usable])):
            candidates += [float(f"{constant:.{digits}g}") for digits in (1, 2, 3, 4, 6, 10)]
            candidates += [1 / float(f"{1 / constant:.{digits}g}") for digits in (2, 5) if bare.product]
    with_blanks = not bare.product and np.isnan(worked).any()
    for constant in dict.fromkeys(candidates):
        for blanks_are_zero in (True, False) if with_blanks else (False,):
            formula = replace(bare, constant=constant, blanks_are_zero=blanks_are_zero)
            if formula.broken(values[:, :100]).sum() > 5:
                continue
            applies = ~np.isnan(stated) & ~np.isnan(worked := formula.exact(values))
            by_chance = np.abs(np.roll(stated[applies], 1) - worked[applies]) > formula.grid.unit
            for attempt in (replace(formula, rounded=False), formula):
                if applies.any() and evidence.supports(applies, attempt.broken(values), by_chance.mean()):
                    return attempt
    return None
