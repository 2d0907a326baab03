"""Guesses which column holds the classes. Each candidate gets points, which act like log-odds."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ..arrays import Ints, subsample
from ..errors import UserError
from . import naming
from .classes import unfit_as_target
from .column import Column, category_key
from .roles import ColumnRole

# Points for the name.
_OUTCOME_NAME = 3.0
"""For a name like "churn", "is fraud" or "class"."""
_OUTCOME_WORD = 0.7
"""For each such word, so that "churn label" beats "churn reason"."""
_OUTCOME_HINT = 1.2
"""For an outcome's word in a longer name, like "travel class", or for an event, like "complained"."""
_TRAIT_NAME = -2.5
"""For what a row is, like its sex or region, and not what happened to it."""

# Points for the position, among the columns that are no identifiers.
_LAST_COLUMN = 1.2
_FIRST_COLUMN = 1.2

# Points for the cells.
_EACH_DOUBLING_OF_CLASSES = -0.8
_NUMBERS_OF_MANY_VALUES = -1.0
"""Such a column is more often a count or a rating."""
_YES_OR_NO = 0.5
_ONLY_WORDS = 2.0
"""For the one column of words at either end of a table of measurements."""
_DATES = -10.0
_ALL_BLANK = -4.0
"""Times the share of blank cells."""
_EACH_DOUBLING_OF_LOOKALIKES = -0.25
"""One of many columns with the same labels is one of a list of flags."""
_FULL_IMBALANCE = 0.7

# Points for what the other columns say of it. This is slower, so only the best candidates get them.
_SHORTLIST_LENGTH = 12
_ROWS_SAMPLED = 3_000
_COLUMNS_COMPARED = 40
_BINS = 5
_MOST_LEVELS = 12
"""A category's rarer values are pooled."""
_RELATED_Z = 3.0
_ALL_RELATED = 2.0
"""Times the share of the other columns that bear on it: an outcome has many causes."""
_ALL_EXPLAINED = 2.5
"""Times the share of it that the best other column explains, short of restating it."""
_FILLED_BY_CLASS = 1.5
"""For another column that is blank for some classes and filled for others, as after an outcome."""
_DETERMINED = 0.9
"""A column that explains this share of another restates it."""

_VAGUE_WORDS = {"status", "flag", "event", "case"}
"""They can name an outcome, but many a table without one has such a column."""
_CLOSE_CALL = 1.0
_MOST_RUNNERS_UP = 3
_YES_OR_NO_LABELS = ({"yes", "no"}, {"y", "n"}, {"true", "false"}, {"0", "1"}, {"-1", "1"})


@dataclass(frozen=True)
class TargetGuess:
    index: int
    runners_up: tuple[str, ...] = ()
    """The names of the columns that came close, best first."""


def guess_target(column_roles: list[ColumnRole]) -> TargetGuess:
    usable = _usable(column_roles)
    columns = {index: column_roles[index].column for index in usable}
    candidates = [index for index in usable if not unfit_as_target(columns[index])]
    if not candidates:
        raise UserError(
            "No column looks like classes. The table needs one with a few values, such as yes and no."
        )
    labels = {index: _two_labels(columns[index]) for index in candidates}
    lookalikes = Counter(labels.values())
    points = {}
    for index in candidates:
        n_lookalikes = lookalikes[labels[index]] if labels[index] else 1
        points[index] = _name_points(columns[index].name) + _cell_points(columns[index], labels[index])
        points[index] += _EACH_DOUBLING_OF_LOOKALIKES * np.log2(n_lookalikes)
    if usable[0] in points:
        points[usable[0]] += _FIRST_COLUMN
    if usable[-1] in points:
        points[usable[-1]] += _LAST_COLUMN
    of_words = [index for index in usable if not columns[index].measured]
    if of_words in ([usable[0]], [usable[-1]]) and of_words[0] in points:
        points[of_words[0]] += _ONLY_WORDS

    shortlist = sorted(candidates, key=lambda index: -points[index])[:_SHORTLIST_LENGTH]
    if len(shortlist) > 1:
        compared = [usable[position] for position in subsample(len(usable), _COLUMNS_COMPARED)]
        rows = subsample(len(columns[usable[0]].cells), _ROWS_SAMPLED)
        bins = {index: _bins(columns[index], rows) for index in {*compared, *shortlist}}
        for index in shortlist:
            points[index] += _data_points(bins[index], [bins[other] for other in compared if other != index])
    best, *others = sorted(shortlist, key=lambda index: -points[index])
    close = [columns[index].name for index in others if points[index] > points[best] - _CLOSE_CALL]
    return TargetGuess(best, tuple(close[:_MOST_RUNNERS_UP]))


def looks_like_an_outcome(name: str, column_roles: Sequence[ColumnRole]) -> bool:
    """By its name or its place. Its cells cannot tell, since a table with no outcome has uneven columns too."""
    usable = _usable(column_roles)
    is_at_an_end = name in [column_roles[index].name for index in usable[:1] + usable[-1:]]
    is_vague = set(naming.words_of(name)) <= _VAGUE_WORDS
    is_named = _name_points(name) >= _OUTCOME_NAME or naming.starts_with(name, "is")
    return is_at_an_end or (is_named and not is_vague)


def _usable(column_roles: Sequence[ColumnRole]) -> list[int]:
    return [
        index
        for index, column_role in enumerate(column_roles)
        if column_role.role != "identifier" and column_role.column.distinct
    ]


def _two_labels(column: Column) -> frozenset[str]:
    """Empty if it has more."""
    if column.distinct != 2:
        return frozenset()
    ends = np.nanmin(column.by_level), np.nanmax(column.by_level)
    return frozenset(category_key(column.label(float(value))) for value in ends)


def _name_points(name: str) -> float:
    words = naming.words_of(name)
    if naming.mentions(name, naming.TRAIT):
        return _TRAIT_NAME
    outcome_words = [word for word in words if word in naming.OUTCOME]
    if naming.mentions(name, naming.EVENT) or (outcome_words and len(outcome_words) == len(words)):
        return _OUTCOME_NAME + _OUTCOME_WORD * sum(word in naming.OUTCOME | naming.EVENT for word in words)
    is_past_event = any(word.endswith("ed") and not word.endswith("eed") and len(word) > 3 for word in words)
    return _OUTCOME_HINT if outcome_words or is_past_event or naming.starts_with(name, "is") else 0.0


def _cell_points(column: Column, two_labels: frozenset[str]) -> float:
    points = _ALL_BLANK * column.blanks / len(column.cells)
    # A column like "failure type" is expected to have several classes.
    if column.measured or not naming.mentions(column.name, naming.EVENT):
        points += _EACH_DOUBLING_OF_CLASSES * np.log2(column.distinct / 2)
    if column.kind == "date":
        points += _DATES
    if column.kind == "number" and column.distinct > 2:
        points += _NUMBERS_OF_MANY_VALUES
    if two_labels in _YES_OR_NO_LABELS:
        points += _YES_OR_NO
    if two_labels & naming.TRAIT:
        points += _TRAIT_NAME
    return float(points)


def _bins(column: Column, rows: Ints) -> Ints:
    """Bin 0 holds the blanks."""
    values = column.values(rows)
    is_filled = ~np.isnan(values)
    bins = np.zeros(len(rows), dtype=np.int64)
    if column.measured and column.distinct > _MOST_LEVELS and is_filled.any():
        edges = np.quantile(values[is_filled], np.linspace(0, 1, _BINS + 1)[1:-1])
        bins[is_filled] = 1 + np.searchsorted(edges, values[is_filled])
    else:
        _, levels, counts = np.unique(values[is_filled], return_inverse=True, return_counts=True)
        rank_by_size = np.argsort(np.argsort(-counts, kind="stable"))
        bins[is_filled] = 1 + np.minimum(rank_by_size[levels], _MOST_LEVELS)
    return bins


def _data_points(candidate: Ints, others: list[Ints]) -> float:
    """An outcome tends to be uneven, to depend on many columns, and to decide which cells are filled in."""
    has_class = candidate > 0
    labels = candidate[has_class]
    sizes = np.bincount(labels)
    sizes = sizes[sizes > 0]
    if len(sizes) < 2:
        return 0.0
    explained = [_share_explained(labels, other[has_class]) for other in others]
    related = [share for share in explained if 0 < share < _DETERMINED]
    points = _FULL_IMBALANCE * (1 - sizes.min() / sizes.max())
    points += _ALL_RELATED * len(related) / max(len(others), 1) + _ALL_EXPLAINED * max(related, default=0)
    blanks = ((other[has_class] == 0).astype(np.int64) for other in others if not other.all())
    if any(_share_explained(is_blank, labels) >= _DETERMINED for is_blank in blanks):
        points += _FILLED_BY_CLASS
    return float(points)


def _share_explained(one: Ints, other: Ints) -> float:
    """Theil's U: the share of `one`'s entropy that `other` removes. It is 0 where chance would explain it."""
    width = int(other.max()) + 1
    counts = np.bincount(one * width + other, minlength=(int(one.max()) + 1) * width).reshape(-1, width)
    counts = counts[counts.any(axis=1)][:, counts.any(axis=0)]
    if min(counts.shape) < 2:
        return 0.0
    own_entropy = _entropy(counts.sum(axis=1))
    information = own_entropy + _entropy(counts.sum(axis=0)) - _entropy(counts)
    # The G-test, with its statistic taken as normal.
    freedom = (counts.shape[0] - 1) * (counts.shape[1] - 1)
    beyond_chance = 2 * len(one) * information > freedom + _RELATED_Z * np.sqrt(2 * freedom)
    return information / own_entropy if beyond_chance else 0.0


def _entropy(counts: Ints) -> float:
    shares = counts[counts > 0] / counts.sum()
    return float(-(shares * np.log(shares)).sum())
