"""What share of each class is drawn. It depends on the counts and the recipe alone."""

import math

import numpy as np

from .. import limits, words
from ..arrays import Floats, Ints
from ..errors import UserError
from ..recipe import Recipe
from ..sampling.registry import strategy_named
from ..table.classes import Classes

_RARE_BELOW = 0.5
"""A class is rare if it has at most this share of the largest one's rows."""
_FULL_CLASSES = 3
"""More common classes than this share as many rows between them."""
_SPARE = 1.25
"""Chance and whole groups move a class's training rows a little, so more are drawn than must be there."""
_WITNESS_SHARE = 0.01
"""Of `limits.SAMPLE_ROWS`: the rows drawn of those that are removed, left out, or have no class."""
_SAFE_SHARE = 0.1
"""Of the sample's room. A rare class of up to this size never makes way for common rows."""
_CASES_A_STEP = 50
"""With a fifth of the rows tested on, a false alarm then counts for a tenth of the test cases."""
_FINE_ENOUGH = 25
"""Rows of the file for each drawn one. Scores alone call for no denser a sample…"""
_FINE_SHARE = 0.25
"""…nor for more than this share of the room."""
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
    # Whatever the strategy: a ratio or a count that the file does not meet must not seem met in the sample.
    common_per_rare = _SPARE / training_share / recipe.ratio
    asked_rows = max([recipe.settings.get("size", 0), *recipe.counts.values()])
    wanted = max(
        limits.SAMPLE_ROWS * min(1.0, _FULL_CLASSES / np.count_nonzero(~is_rare)),
        _rows_for_fine_scores(int(counts.max()), int(counts[is_rare].sum()), room),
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
        fitting, too_many = (middle, too_many) if math.fsum(sizes(middle)) <= room else (fitting, middle)
    return sizes(fitting) / counts


def _rows_for_fine_scores(common_rows: int, rare_rows: int, room: int) -> float:
    """Precision moves in steps of what one false alarm stands for, which should be few beside the cases."""
    stands_for = max(_FINE_ENOUGH, rare_rows / _CASES_A_STEP)
    return min(common_rows / stands_for, _FINE_SHARE * room)


def check_sample_suffices(before: Ints, classes: Classes, recipe: Recipe) -> None:
    """Refuses a ratio or a count that calls for more of the file's real rows than the sample has."""
    if not any(classes.undrawn) or strategy_named(recipe.strategy).aim == "nothing":
        return
    needed = {classes.index(name): rows for name, rows in recipe.counts.items()}
    if not needed and classes.undrawn[0]:
        needed[0] = round(before[classes.rarest] / recipe.ratio)
    for label, rows in needed.items():
        if classes.undrawn[label] and rows > before[label]:
            raise UserError(
                f"That calls for {rows:,} training rows of {words.quoted(classes.names[label])}, and the sample "
                f"of this large file has {before[label]:,}. Ask for a more even ratio, or for fewer rows."
            )
