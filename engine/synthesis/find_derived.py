"""Finds columns that follow from a date, from bands of a measurement, or from a formula with a condition."""

from collections.abc import Iterator
from functools import cache
from itertools import permutations

import numpy as np

from ..arrays import Floats, Ints
from . import calendar
from .derived_rules import Bands, CalendarPart, ConditionalFormula, Elapsed
from .find_formulas import confirm_formula
from .find_links import BLANK, LinkFinder, closest_columns, gini_impurity
from .grids import ValueGrid
from .rule_sample import RuleSample
from .rules import Formula

Pairs = set[tuple[int, int]]

_SCREENING_ROWS = 300
_SCREENING_EXCEPTIONS = 6
_MAX_PART_VALUES = 366
"""No part of a date has more values than the days of a year."""
_MIN_VALUES_PER_BAND = 2
_MIN_ROWS_PER_BAND = 3
_MAX_DATES_PAIRED = 12
_ROUGH_MATCH_SHARE = 0.9
"""A column is tried as the time between two dates if it is within one unit of that in this share of rows."""

_MIN_FORMULA_VALUES = 20
"""A column with fewer values takes no part in a conditional formula: conditions cover it."""
_RATIO_ROWS = 12
_RATIO_TOLERANCE = 0.005
_MIN_RATIO_MATCHES = 9
"""Two columns seem proportional if, in a condition's first rows, this many have nearly the same ratio."""
_STEP_TOLERANCE = 2.1 * _RATIO_TOLERANCE
"""Two rows that match may be off in opposite directions."""
_MAX_PAIRS_TRIED = 40
_MAX_SOURCES_TRIED = 3


def calendar_parts(finder: LinkFinder) -> Iterator[CalendarPart]:
    for source in finder.varied.tolist():
        in_digits = finder.columns[source].kind == "number" and calendar.are_digits_of_dates(
            finder.levels[source][1:]
        )
        if finder.columns[source].kind != "date" and not in_digits:
            continue
        finder.progress.check()
        days = calendar.from_digits(finder.values[source]) if in_digits else finder.values[source]
        for target, part, keys, results in followers_of(days, source, finder):
            yield CalendarPart(source, target, keys, results, part, in_digits)


def followers_of(
    days: Floats, source: int, finder: LinkFinder
) -> Iterator[tuple[int, calendar.Part, Floats, Floats]]:
    """The columns near `source` that a part of these dates fixes: each with that part, its keys and results."""
    few_valued = [
        column
        for column in finder.within_reach(source).tolist()
        if finder.columns[column].kind != "date" and len(finder.levels[column][1:]) <= _MAX_PART_VALUES
    ]
    targets = closest_columns(source, np.array(few_valued, dtype=np.int64))
    for part in calendar.PARTS:
        part_values = part(days)
        part_codes = np.nan_to_num(part_values + 1, nan=BLANK).astype(np.int64)
        for target in list(targets):
            if not _seems_fixed(part_codes, finder.codes[:, target]):
                continue
            if table := finder.lookup_table(part_codes, target):
                key_codes, results = table
                targets.remove(target)
                yield target, part, key_codes - 1.0, results


def _seems_fixed(key_codes: Ints, target_codes: Ints) -> bool:
    keys, targets = key_codes[:_SCREENING_ROWS], target_codes[:_SCREENING_ROWS]
    is_filled = (keys != BLANK) & (targets != BLANK)
    keys, targets = keys[is_filled].tolist(), targets[is_filled].tolist()
    return len(set(zip(keys, targets, strict=True))) <= len(set(keys)) + _SCREENING_EXCEPTIONS


def bands(finder: LinkFinder, explained: Pairs) -> Iterator[Bands]:
    value_counts = np.array([len(levels) - 1 for levels in finder.levels])
    has_full_bands = _MIN_ROWS_PER_BAND * value_counts <= len(finder.sample)
    coarser_columns = cache(
        lambda count: np.flatnonzero((_MIN_VALUES_PER_BAND * value_counts <= count) & has_full_bands)
    )
    for source in finder.varied.tolist():
        if not finder.columns[source].measured:
            continue
        finder.progress.check()
        targets = np.array(closest_columns(source, coarser_columns(value_counts[source])), dtype=np.int64)
        if not len(targets):
            continue

        # In the source's order, a target changes only to begin a band.
        rows = np.flatnonzero(finder.codes[:_SCREENING_ROWS, source] != BLANK)
        codes = finder.codes[:_SCREENING_ROWS, targets][rows[np.argsort(finder.codes[rows, source])]]
        changes = ((codes[1:] != codes[:-1]) & (codes[1:] != BLANK) & (codes[:-1] != BLANK)).sum(axis=0)
        is_possible = changes <= value_counts[targets] + _SCREENING_EXCEPTIONS
        if not is_possible.any():
            continue
        band_counts = np.count_nonzero(np.diff(np.sort(codes, axis=0), axis=0), axis=0)
        for target in targets[changes <= band_counts + _SCREENING_EXCEPTIONS].tolist():
            if (source, target) not in explained and (rule := _confirm_bands(finder.sample, source, target)):
                yield rule


def _confirm_bands(sample: RuleSample, source: int, target: int) -> Bands | None:
    applies = ~np.isnan(sample.values[source]) & ~np.isnan(sample.values[target])
    keys, first_rows = np.unique(sample.values[source, applies], return_index=True)
    results = sample.values[target, applies][first_rows]
    # A lone value inside another's band is an exception.
    is_stray = np.zeros(len(keys), dtype=bool)
    is_stray[1:-1] = (results[:-2] == results[2:]) & (results[1:-1] != results[2:])
    keys, results = keys[~is_stray], results[~is_stray]
    band_count = len(np.unique(results))
    if band_count < 2 or np.count_nonzero(np.diff(results)) >= band_count:
        return None
    rule = Bands(source, target, keys, results)
    chance = gini_impurity(np.unique(sample.values[target, applies], return_counts=True)[1])
    trials = int(applies.sum()) - band_count
    return rule if sample.supports(applies, rule.broken(sample.values), chance, trials) else None


def elapsed_times(finder: LinkFinder, grids: dict[int, ValueGrid], explained: Pairs) -> Iterator[Elapsed]:
    dates = [column for column in finder.varied.tolist() if finder.columns[column].kind == "date"]
    numbers = np.array(
        [column for column in grids if finder.columns[column].kind == "number"], dtype=np.int64
    )
    first_rows = finder.values[:, :_SCREENING_ROWS]
    candidates: dict[int, list[Elapsed]] = {}
    for start, end in permutations(dates[:_MAX_DATES_PAIRED], 2):
        finder.progress.check()
        for span, (_, count) in calendar.SPANS.items():
            errors = np.abs(first_rows[numbers] - count(first_rows[start], first_rows[end]))
            is_close = (errors <= 1).sum(axis=1) > _ROUGH_MATCH_SHARE * (~np.isnan(errors)).sum(axis=1)
            for target in numbers[is_close].tolist():
                if not {(start, target), (end, target)} <= explained:
                    candidates.setdefault(target, []).extend(
                        Elapsed(target, start, end, span, rounding, grids[target])
                        for rounding in ("down", "nearest", "up")
                    )
    for target, rules in candidates.items():
        finder.progress.check()
        best = min(rules, key=lambda rule: int(rule.broken(finder.values).sum()))
        applies = ~np.isnan(best.expected(finder.values))
        if finder.sample.supports(applies, best.broken(finder.values), finder.impurities[target]):
            yield best


def conditional_formulas(
    finder: LinkFinder, grids: dict[int, ValueGrid], explained: Pairs
) -> Iterator[ConditionalFormula]:
    """For each pair of columns, only the source that accounts for the most rows."""
    codes_by_pair: dict[tuple[int, int], dict[int, list[int]]] = {}
    for source, code, left, right in _proportional_pairs(finder):
        if (left, right) not in explained:
            codes_by_pair.setdefault((left, right), {}).setdefault(source, []).append(code)

    for pair, codes_by_source in list(codes_by_pair.items())[:_MAX_PAIRS_TRIED]:
        finder.progress.check()
        row_counts = {source: finder.counts[source][codes].sum() for source, codes in codes_by_source.items()}
        sources = sorted(row_counts, key=lambda source: -row_counts[source])[:_MAX_SOURCES_TRIED]
        # The wider column is the likelier result, but a rounded result holds only one way round.
        wider, narrower = sorted(pair, key=lambda column: -grids[column].deviation)
        rules = [
            _confirm_cases(
                finder,
                source,
                codes_by_source[source],
                Formula(target, {term: 1.0}, 1.0, True, grids[target]),
            )
            for source in sources
            for target, term in ((wider, narrower), (narrower, wider))
        ]
        best = max(rules, key=lambda rule: np.isin(finder.values[rule.source], list(rule.formulas)).sum())
        if best.formulas:
            yield best


def _confirm_cases(finder: LinkFinder, source: int, codes: list[int], draft: Formula) -> ConditionalFormula:
    formulas = {}
    for code in codes:
        rows = finder.codes[:, source] == code
        if formula := confirm_formula(draft, RuleSample(finder.values[:, rows], finder.sample.labels[rows])):
            formulas[float(finder.levels[source][code])] = formula
    (term,) = draft.terms
    return ConditionalFormula(draft.target, term, source, formulas)


def _proportional_pairs(finder: LinkFinder) -> Iterator[tuple[int, int, int, int]]:
    """A column and one of its codes, with two columns that seem proportional in those rows."""
    is_candidate = [
        column.kind == "number" and len(levels) > _MIN_FORMULA_VALUES
        for column, levels in zip(finder.columns, finder.levels, strict=True)
    ]
    candidates = np.flatnonzero(is_candidate)
    for source in finder.varied.tolist():
        finder.progress.check()
        codes = [
            code
            for code in finder.frequent_codes(source)
            if code != BLANK and finder.counts[source][code] >= _RATIO_ROWS
        ]
        if not codes:
            continue
        partners = np.array(closest_columns(source, candidates[candidates != source]), dtype=np.int64)
        rows = np.array([np.flatnonzero(finder.codes[:, source] == code)[:_RATIO_ROWS] for code in codes])
        blocks = finder.values[partners[:, None], rows[:, None, :]]
        for index, left, right in zip(*_proportional_lines(blocks), strict=True):
            yield source, codes[index], int(partners[left]), int(partners[right])


def _proportional_lines(blocks: Floats) -> tuple[Ints, Ints, Ints]:
    """`blocks` are laid out as (blocks, lines, rows). Gives the block and the two lines of each pair."""
    with np.errstate(all="ignore"):
        # Proportional lines grow alike from one row to the next, which is far quicker to see. Each row
        # that does not match spoils one step at most.
        steps = (
            np.log(np.abs(blocks[..., ::2] / blocks[..., 1::2])).transpose(2, 0, 1).astype(np.float32, "C")
        )
        alike = np.abs(steps[..., :, None] - steps[..., None, :]) < _STEP_TOLERANCE
        is_likely = alike.sum(axis=0, dtype=np.int8) >= len(steps) - (_RATIO_ROWS - _MIN_RATIO_MATCHES)
        indices, left, right = np.nonzero(np.triu(is_likely, 1))
        if not len(indices):
            return indices, left, right
        ratios = np.sort(blocks[indices, left] / blocks[indices, right], axis=1)
        matches = np.abs(ratios / ratios[:, [_RATIO_ROWS // 2]] - 1) < _RATIO_TOLERANCE
    varies = (np.diff(np.sort(blocks)) > 0).sum(axis=2) >= _RATIO_ROWS // 2
    found = (matches.sum(axis=1) >= _MIN_RATIO_MATCHES) & varies[indices, left] & varies[indices, right]
    return indices[found], left[found], right[found]
