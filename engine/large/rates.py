"""What share of each class is drawn. It depends on the counts and the recipe alone."""

import numpy as np

from .. import limits
from ..arrays import Floats, Ints
from ..recipe import Recipe
from ..sampling.registry import strategy_named

_RARE_BELOW = 0.5
"""A class is rare if it has at most this share of the largest one's rows."""
_SPARE = 1.25
"""Chance and whole groups move a class's training rows a little, so more are drawn than must be there."""
_WITNESS_SHARE = 0.01
"""Of `limits.SAMPLE_ROWS`: the rows drawn of those that are removed, left out, or have no class."""
_SAFE_SHARE = 0.1
"""Of the sample's room. A rare class of up to this size never makes way for common rows."""
_BISECTIONS = 40


def room_for_rows(width: int, bytes_a_row: float) -> int:
    return int(min(limits.SAMPLE_CELLS / width, limits.SAMPLE_BYTES / bytes_a_row))


def witness_rate(rows: int) -> float:
    """For rows that no model uses. A few show what the steps do to them."""
    return min(1.0, _WITNESS_SHARE * limits.SAMPLE_ROWS / rows)


def class_rates(counts: Ints, recipe: Recipe, room: int) -> Floats:
    """Every rare row, and of each other class enough to outnumber them and to undersample from."""
    is_rare = counts <= _RARE_BELOW * counts.max()
    training_share = 1 - recipe.test_share / 100
    common_per_rare = _SPARE / training_share
    if strategy_named(recipe.strategy).aim == "shrink" and not recipe.counts:
        # The ratio is about the smallest class that is not tiny, which is at most the largest rare one.
        common_per_rare /= recipe.ratio
    asked_rows = max(recipe.counts.values(), default=0) if _only_real_rows_meet_counts(recipe) else 0
    wanted = max(
        limits.SAMPLE_ROWS,
        common_per_rare * counts[is_rare].max(initial=0),
        _SPARE * asked_rows / training_share,
    )

    def sizes(common_rows: float) -> Floats:
        rare_rows = max(common_rows / common_per_rare, min(_SAFE_SHARE * room, common_rows / _SPARE))
        return np.minimum(counts, np.where(is_rare, rare_rows, common_rows))

    if np.minimum(counts, wanted).sum() <= room:
        return np.minimum(1.0, wanted / counts)
    fitting, too_many = 0.0, float(wanted)
    for _ in range(_BISECTIONS):
        middle = (fitting + too_many) / 2
        fitting, too_many = (middle, too_many) if sizes(middle).sum() <= room else (fitting, middle)
    return sizes(fitting) / counts


def _only_real_rows_meet_counts(recipe: Recipe) -> bool:
    """A strategy that removes rows must not find a class smaller than it is in the file."""
    return strategy_named(recipe.strategy).aim in ("shrink", "meet")
