"""How many rows each class should have afterwards, worked out once and in whole rows."""

import numpy as np

from .. import words
from ..arrays import Ints
from ..errors import UserError
from ..recipe import Goal, Recipe, ratio_in_words, ratio_text
from ..table.classes import Classes
from .registry import strategy_named
from .strategy import Strategy

_FEWEST_COMMON_ADDED = 8_000
"""Guided rows double the largest class, but a small table needs this many to cover its border…"""
_MOST_COMMON_GROWTH = 10
"""…as far as its rows allow: this many new ones for each."""
_MOST_COMMON_ADDED = 50_000
"""A large table's own rows already cover most of its border."""
_HALF_TOLERANCE = 1e-9
"""A count that falls short of a half only by floating-point error still rounds up."""


def present_ratio(counts: Ints) -> float:
    """The smallest class over the largest."""
    return float(counts[counts > 0].min() / counts.max())


def weighs_by_cost(recipe: Recipe) -> bool:
    weighs = strategy_named(recipe.strategy).aim == "weigh"
    goal = recipe.goal
    # Rows with their own amounts have no one cost for a class to be weighted by.
    has_class_costs = goal.metric == "cost" and not goal.amount_column and _gain_of_a_catch(goal) > 0
    return weighs and has_class_costs and not recipe.counts


def _gain_of_a_catch(goal: Goal) -> float:
    return goal.saved_share * goal.miss_cost - goal.check_cost


def wanted_counts(counts: Ints, classes: Classes, recipe: Recipe) -> Ints:
    """For class weights, these are what the weighted classes add up to: by cost, not whole numbers."""
    strategy = strategy_named(recipe.strategy)
    if strategy.aim == "nothing":
        return counts
    if weighs_by_cost(recipe):
        labels = np.arange(len(counts))
        # With several classes, a miss is a row of any class but the largest.
        can_be_missed = labels == classes.positive if len(counts) == 2 else labels > 0
        goal = recipe.goal
        costs = np.where(can_be_missed, _gain_of_a_catch(goal), goal.alarm_cost + goal.check_cost)
        return np.multiply(counts * classes.stands_for, costs)

    balanced = classes.without_tiny(counts)
    floor, ceiling = _size_limits(balanced, strategy, recipe)
    wanted = np.where(balanced > 0, np.clip(counts, floor, ceiling), counts)
    if strategy.aim == "grow":
        wanted[counts.argmax()] = ceiling
    for name, chosen in recipe.counts.items():
        label = classes.index(name)
        _check_direction(strategy, name, counts[label], chosen)
        wanted[label] = chosen if counts[label] else 0
    if not recipe.counts and (wanted == counts).all():
        raise UserError(_already_met(balanced, recipe.ratio))
    return wanted


def strategy_for_counts(counts: Ints, classes: Classes, recipe: Recipe) -> str:
    """The recipe's own strategy if it can meet the recipe's counts, or else the plainest that can."""
    changes = [chosen - counts[classes.index(name)] for name, chosen in recipe.counts.items()]
    adds = any(change > 0 for change in changes)
    removes = any(change < 0 for change in changes)
    aim = strategy_named(recipe.strategy).aim
    if aim == "grow" and removes:
        return "smote-under" if adds else "random-under"
    if aim == "shrink" and adds:
        return "smote-under" if removes else "smote"
    return recipe.strategy


def change_of_strategy(unable: str, able: str) -> str:
    old, new = strategy_named(unable), strategy_named(able)
    if old.aim == "grow":
        return f"{old.title} only adds rows, so the strategy is now {new.title}, which can meet these counts."
    return f"{old.title} only removes rows, so the strategy is now {new.title}, which can meet these counts."


def _size_limits(counts: Ints, strategy: Strategy, recipe: Recipe) -> tuple[int, int]:
    """The fewest and the most rows that a class may have, for the ratio to be met."""
    largest = int(counts.max())
    smallest = int(counts[counts > 0].min())
    largest_if_shrunk = smallest / recipe.ratio
    if strategy.aim == "shrink":
        return 0, _round_half_up(largest_if_shrunk)
    ceiling = largest + _common_rows_added(counts, strategy, recipe)
    if strategy.aim == "meet":
        geometric_middle = np.sqrt(largest * min(largest, largest_if_shrunk))
        chosen_size = strategy.settings_from(recipe.settings)["size"]
        ceiling = min(largest, _round_half_up(chosen_size or geometric_middle))
    return max(1, _round_half_up(ceiling * recipe.ratio)), ceiling


def _common_rows_added(counts: Ints, strategy: Strategy, recipe: Recipe) -> int:
    """For a strategy that teaches the border from both sides. With exact counts, the user decides."""
    both_sides = strategy.settings_from(recipe.settings).get("both_sides")
    if not both_sides or recipe.counts or present_ratio(counts) >= recipe.ratio:
        return 0
    largest = int(counts.max())
    fewest = min(_FEWEST_COMMON_ADDED, _MOST_COMMON_GROWTH * largest)
    return min(max(largest, fewest), _MOST_COMMON_ADDED)


def _check_direction(strategy: Strategy, class_name: str, before: int, after: int) -> None:
    title, name = strategy.title, words.quoted(class_name)
    if strategy.aim == "shrink" and after > before:
        problem = (
            f"{title} only removes rows, so {name} cannot go from {before:,} training rows to {after:,}."
        )
    elif strategy.aim == "grow" and after < before:
        problem = f"{title} only adds rows, so {name} cannot go from {before:,} training rows to {after:,}."
    else:
        return
    raise UserError(f"{problem} Change the count, or use SMOTE and undersampling (smote-under).")


def _already_met(counts: Ints, ratio: float) -> str:
    present = present_ratio(counts)
    if len(counts) > 2 and present == 1:
        return "The classes are already equal, and need no rebalancing. Choose the strategy “none”."
    if len(counts) > 2:
        return (
            f"The training rows already have {ratio_in_words(present, len(counts))}, which meets the ratio. "
            "Ask for more even classes, or choose the strategy “none”."
        )
    problem = f"The training rows are already at {ratio_text(present)}, which meets {ratio_text(ratio)}."
    if present == 1:
        return f"{problem} It needs no rebalancing, or choose the strategy “none”."
    return f"{problem} Ask for a more even ratio, such as 50:50, or choose the strategy “none”."


def scaled_counts(wanted: Ints, counts: Ints, part: Ints) -> Ints:
    """The same change for a part of the rows, such as a fold. No class in the part is scaled to nothing."""
    scaled = wanted * part / np.maximum(counts, 1)
    weighted_by_cost = wanted.dtype.kind == "f"
    if weighted_by_cost:
        return scaled
    at_least = np.minimum(part, 1)
    return np.maximum(np.round(scaled), at_least).astype(np.int64)


def thinned_counts(wanted: Ints, counts: Ints, sample: Ints) -> Ints:
    """For a sample whose plentiful classes were thinned: the wanted shares, as nearly as it allows.

    Scaling each class by itself would grow a rare class, which was kept whole, to its full size in the export.
    """
    kept = sample / np.maximum(counts, 1)
    largest = counts.argmax()
    # The largest class sets the scale: it grows as it does in the export, and otherwise keeps what it can.
    scale = min(kept.max(), kept[largest] * max(1, counts[largest] / max(wanted[largest], 1)))
    scaled = np.maximum(np.round(scale * wanted), 1).astype(np.int64)
    return np.select(
        [(wanted == counts) | (sample == 0), wanted > counts],
        [sample, np.maximum(scaled, sample)],
        np.minimum(scaled, sample),
    )


def with_fewer_added(wanted: Ints, counts: Ints, most_added: int) -> Ints:
    """Every class that grows does so by the same smaller share, so that about `most_added` rows are added."""
    added = np.maximum(wanted - counts, 0)
    if added.sum() <= most_added:
        return wanted
    return wanted - added + added * most_added // added.sum()


def _round_half_up(number: float) -> int:
    return int(number + 0.5 + _HALF_TOLERANCE)
