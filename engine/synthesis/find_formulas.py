"""Finds columns that are sums, differences, products or ratios of others.

A product is a sum of logarithms, so one search for linear relations serves both. Each relation is then
solved for the column that is most likely its result, and confirmed on the whole sample.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from ..arrays import Floats, fingerprint
from ..progress import Progress
from .grids import ValueGrid
from .relations import Relation, propose_relations
from .rule_sample import RuleSample
from .rules import Formula, neutral_constant

_MAX_RELATIONS_TRIED = 400
"""Of each sort, the shortest first."""
_MAX_EXPONENT = 3
_RANK_TOLERANCE = 1e-6
"""Proposed coefficients are rounded to six decimals."""

_ROWS_FOR_VARIETY = 1_000
_MIN_COMBINATIONS_PER_COLUMN = 4
"""A handful of different combinations can always be fitted by some formula, so the first rows must show more."""
_LARGE_QUANTILE = 0.7
"""A product's constant is estimated from the results above this quantile, which rounding disturbs least."""
_CONSTANT_DIGITS = (1, 2, 3, 4, 6, 10)
_DIVISOR_DIGITS = (2, 5)
"""The estimate is tried with this many significant digits, and so is its inverse for a product."""
_SCREENING_ROWS = 100
_SCREENING_EXCEPTIONS = 5
"""A constant that more of the first rows break is dropped at once."""


def find_formulas(
    sample: RuleSample, grids: dict[int, ValueGrid], inherited: set[int], progress: Progress
) -> list[Formula]:
    """`inherited` columns are copied from a parent, so they are taken as results only if no other fits."""
    columns = [column for column, grid in grids.items() if grid.deviation > 0]
    if len(columns) < 2:
        return []

    # For each relation that holds, the formulas that it can be solved as, best first.
    sums: list[list[Formula]] = []
    products: list[list[Formula]] = []
    for values, is_product in _search_spaces(sample.values[columns]):
        confirmed = products if is_product else sums
        for relation in _shortest_relations(values, columns, progress):
            progress.check()
            if set(relation) <= inherited or _follows_from(
                relation, [solutions[0] for solutions in confirmed]
            ):
                continue
            if solutions := _solutions(relation, is_product, sample, grids):
                confirmed.append(solutions)

    # Products choose first: a sum can be solved for any of its columns, but a quotient seldom comes out even.
    chosen: list[Formula] = []
    for solutions in [*products, *sums]:
        best = min(
            solutions, key=lambda formula: (formula.target in inherited, not _can_add(formula, chosen))
        )
        chosen.append(best)
    return chosen


def _search_spaces(values: Floats) -> Iterator[tuple[Floats, bool]]:
    """Versions of the values in which a formula is linear, and whether that formula is a product."""
    yield values, False
    if np.isnan(values).any():
        yield np.nan_to_num(values), False  # A spreadsheet's sum takes a blank as 0.
    yield np.log(np.abs(np.where(values == 0, np.nan, values))), True


def _shortest_relations(values: Floats, columns: list[int], progress: Progress) -> list[Relation]:
    """One for each set of columns. `values` has only `columns`, and the relations use the table's indices."""
    by_columns = {frozenset(relation): relation for relation in propose_relations(values, progress)}
    shortest = sorted(by_columns.values(), key=len)[:_MAX_RELATIONS_TRIED]
    return [{columns[index]: coefficient for index, coefficient in relation.items()} for relation in shortest]


def evaluation_order(formulas: list[Formula]) -> list[Formula]:
    """Those that can be worked out, inputs first. The others can only be checked."""
    usable: list[Formula] = []
    for formula in formulas:
        if _can_add(formula, usable):
            usable.append(formula)
    return sorted(usable, key=lambda formula: len(_all_inputs(formula, usable)))


def _all_inputs(formula: Formula, formulas: list[Formula]) -> set[int]:
    """Every column that the result depends on, however indirectly."""
    first_by_target = {other.target: other for other in reversed(formulas)}
    inputs = set()
    to_visit = list(formula.terms)
    while to_visit:
        column = to_visit.pop()
        if column in inputs:
            continue
        inputs.add(column)
        if column in first_by_target:
            to_visit.extend(first_by_target[column].terms)
    return inputs


def _can_add(formula: Formula, formulas: list[Formula]) -> bool:
    """Whether its result has no formula yet, and would not depend on itself."""
    is_taken = any(other.target == formula.target for other in formulas)
    return not is_taken and formula.target not in _all_inputs(formula, formulas)


def _follows_from(relation: Relation, formulas: list[Formula]) -> bool:
    """Whether the relation is only a linear combination of these formulas."""
    if not formulas:
        return False
    equations = [{formula.target: -1.0, **formula.terms} for formula in formulas]
    equations.append(relation)
    columns = sorted(set().union(*equations))
    matrix = np.array([[equation.get(column, 0.0) for column in columns] for equation in equations])
    rank_with = np.linalg.matrix_rank(matrix, _RANK_TOLERANCE)
    rank_without = np.linalg.matrix_rank(matrix[:-1], _RANK_TOLERANCE)
    return bool(rank_with == rank_without)


def _solutions(
    relation: Relation, is_product: bool, sample: RuleSample, grids: dict[int, ValueGrid]
) -> list[Formula]:
    """The ways to solve the relation for one of its columns that hold in the sample, best first."""
    formulas = []
    for target, target_coefficient in relation.items():
        terms = {
            column: -coefficient / target_coefficient
            for column, coefficient in relation.items()
            if column != target
        }
        if is_product and not all(
            exponent % 1 == 0 and abs(exponent) <= _MAX_EXPONENT for exponent in terms.values()
        ):
            continue
        draft = Formula(target, terms, neutral_constant(is_product), is_product, grids[target])
        if formula := confirm_formula(draft, sample):
            formulas.append(formula)
    return sorted(formulas, key=lambda formula: _preference(formula, sample.values))


def _preference(formula: Formula, values: Floats) -> tuple[float, float, bool, float]:
    """A sort key that puts first the formula whose target is most likely the true result.

    That one shows the most rounding, or has no grid at all. Else it is a sum's finest column, or the plain
    total, or the widest column, which the others are least likely to push out of its range.
    """
    unit = formula.grid.unit
    rounding = 1.0
    if unit:
        errors = np.abs(values[formula.target] - formula.exact(values))
        rounding = round(float(np.mean(errors[errors <= unit]) / unit), 2)
    coarseness = 0 if formula.is_product else unit
    subtracts = not all(coefficient > 0 for coefficient in formula.terms.values())
    return -rounding, coarseness, subtracts, -formula.grid.deviation


def confirm_formula(draft: Formula, sample: RuleSample) -> Formula | None:
    """The draft with the simplest constant and the strictest rounding for which it holds, if there are any."""
    values = sample.values
    if not _has_enough_variety(draft, values):
        return None
    stated = values[draft.target]
    computed = draft.exact(values)
    may_sum_blanks = not draft.is_product and np.isnan(computed).any()
    blank_options = (True, False) if may_sum_blanks else (False,)
    for constant in _candidate_constants(stated, computed, draft.is_product):
        for blanks_are_zero in blank_options:
            formula = replace(draft, constant=constant, blanks_are_zero=blanks_are_zero)
            if formula.broken(values[:, :_SCREENING_ROWS]).sum() > _SCREENING_EXCEPTIONS:
                continue
            if confirmed := _confirm_rounding(formula, sample):
                return confirmed
    return None


def _has_enough_variety(formula: Formula, values: Floats) -> bool:
    first_rows = values[list(formula.column_indices), :_ROWS_FOR_VARIETY]
    column_count, row_count = first_rows.shape
    combinations = len(np.unique(fingerprint(first_rows, row_count)))
    return combinations >= _MIN_COMBINATIONS_PER_COLUMN * column_count


def _candidate_constants(stated: Floats, computed: Floats, is_product: bool) -> list[float]:
    """Constants that may turn `computed` into `stated`, the simplest first."""
    candidates = [neutral_constant(is_product)]
    with np.errstate(all="ignore"):
        implied = stated / computed if is_product else stated - computed
    usable = np.isfinite(implied)
    if not usable.any():
        return candidates
    if is_product:
        usable &= np.abs(stated) >= np.quantile(np.abs(stated[usable]), _LARGE_QUANTILE)
    estimate = float(np.median(implied[usable]))
    if estimate == 0:
        return candidates
    candidates += [_round_significant(estimate, digits) for digits in _CONSTANT_DIGITS]
    if is_product:
        candidates += [1 / _round_significant(1 / estimate, digits) for digits in _DIVISOR_DIGITS]
    return list(dict.fromkeys(candidates))


def _round_significant(number: float, digits: int) -> float:
    return float(f"{number:.{digits}g}")


def _confirm_rounding(formula: Formula, sample: RuleSample) -> Formula | None:
    """The formula as exact if it holds so, or else as rounded."""
    stated = sample.values[formula.target]
    computed = formula.exact(sample.values)
    applies = ~np.isnan(stated) & ~np.isnan(computed)
    if not applies.any():
        return None
    # How often the result of another row would be wrong shows how much a match means.
    chance = (np.abs(np.roll(stated[applies], 1) - computed[applies]) > formula.grid.unit).mean()
    for rounded in (False, True):
        variant = replace(formula, rounded=rounded)
        if sample.supports(applies, variant.broken(sample.values), chance):
            return variant
    return None
