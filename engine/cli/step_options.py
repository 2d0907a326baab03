"""The options that prepare the table. Each becomes a step, after those of a saved recipe."""

import argparse

from ..prepare.conditions import parse_condition
from ..recipe import Recipe
from ..steps import Filter, OwnTestRows
from .combine_options import add_combine_options, combining_steps


def add_step_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("preparing (applied in this order, after a recipe's steps)")
    add_combine_options(group)
    add = group.add_argument
    add(
        "--where",
        action="append",
        default=[],
        type=parse_condition,
        metavar="CONDITION",
        help='keep the rows that pass, such as "Year >= 2023" or "Region is not blank"; repeatable',
    )
    add(
        "--test-where",
        type=parse_condition,
        metavar="CONDITION",
        help='test on the rows that pass, such as "split = test", instead of a random share',
    )


def with_steps(recipe: Recipe, options: argparse.Namespace) -> Recipe:
    """The order is: stack, test file, look up, recode, filter, duplicates, target, test rows."""
    steps = combining_steps(options)
    steps += [Filter(condition) for condition in options.where]
    if options.test_where:
        steps.append(OwnTestRows(options.test_where))
    return recipe.edited(steps=(*recipe.steps, *steps))
