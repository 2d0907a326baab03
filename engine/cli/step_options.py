"""The options that prepare the table. Each becomes a step, after those of a saved recipe."""

import argparse

from ..prepare.conditions import parse_condition
from ..recipe import Recipe
from ..steps import Filter, Step


def add_step_options(parser: argparse.ArgumentParser) -> None:
    add = parser.add_argument_group("preparing (applied in this order, after a recipe's steps)").add_argument
    add(
        "--where",
        action="append",
        default=[],
        type=parse_condition,
        metavar="CONDITION",
        help='keep the rows that pass, such as "Year >= 2023" or "Region is not blank"; repeatable',
    )


def with_steps(recipe: Recipe, options: argparse.Namespace) -> Recipe:
    """The order is: stack, test file, look up, recode, filter, duplicates, target, test rows."""
    steps: list[Step] = []
    steps += [Filter(condition) for condition in options.where]
    return recipe.edited(steps=(*recipe.steps, *steps))
