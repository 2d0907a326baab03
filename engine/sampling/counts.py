"""How many rows each class should have afterwards, worked out once and in whole rows."""

import numpy as np

from .. import words
from ..arrays import Ints
from ..errors import UserError
from ..recipe import Recipe, ratio_text
from ..table.classes import Classes
from .registry import strategy_named


def present_ratio(counts: Ints) -> float:
    return float(counts[counts > 0].min() / counts.max())


def weighs_by_cost(recipe: Recipe) -> bool:
    return (
        strategy_named(recipe.strategy).aim == "weigh" and recipe.goal.metric == "cost" and not recipe.counts
    )


def wanted_counts(counts: Ints, classes: Classes, recipe: Recipe) -> Ints:
    """For class weights, these are what the weighted classes add up to."""
    strategy = strategy_named(recipe.strategy)
    largest, smallest = counts.max(), counts[counts > 0].min()
    if strategy.aim == "nothing":
        return counts
    if weighs_by_cost(recipe):
        missed = (
            np.arange(len(counts)) == classes.positive if len(counts) == 2 else np.arange(len(counts)) > 0
        )
        return counts * np.where(missed, recipe.goal.miss_cost, recipe.goal.alarm_cost)
    if strategy.aim == "shrink":
        ceiling, floor = _nearest(smallest / recipe.ratio), 0
    else:
        ceiling = largest
        if strategy.aim == "meet":
            middle = np.sqrt(largest * min(largest, smallest / recipe.ratio))
            ceiling = min(largest, _nearest(strategy.settings_from(recipe.settings)["size"] or middle))
        floor = max(1, _nearest(ceiling * recipe.ratio))
    wanted = np.where(counts > 0, np.clip(counts, floor, ceiling), 0)

    for label, rows in recipe.counts.items():
        place = classes.index(label)
        if (
            (rows > counts[place])
            if strategy.aim == "shrink"
            else (rows < counts[place] and strategy.aim == "grow")
        ):
            verb = "removes" if strategy.aim == "shrink" else "adds"
            raise UserError(
                f"{strategy.title} only {verb} rows, so {words.quoted(label)} cannot go from "
                f"{counts[place]:,} "
                f"training rows to {rows:,}. Change the count, or use SMOTE and undersampling (smote-under)."
            )
        wanted[place] = rows if counts[place] else 0
    if not recipe.counts and (wanted == counts).all():
        remedy = (
            "It needs no rebalancing" if smallest == largest else "Ask for a more even ratio, such as 50:50"
        )
        raise UserError(
            f"The training rows are already at {ratio_text(present_ratio(counts))}, which meets "
            f"{ratio_text(recipe.ratio)}. {remedy}, or choose the strategy “none”."
        )
    return wanted


def scaled_counts(wanted: Ints, counts: Ints, part: Ints) -> Ints:
    """The same change for a part of the rows, such as a fold."""
    scaled = wanted * part / np.maximum(counts, 1)
    return scaled if wanted.dtype.kind == "f" else np.maximum(np.round(scaled), part > 0).astype(np.int64)


def _nearest(number: float) -> int:
    return int(number + 0.5 + 1e-9)
