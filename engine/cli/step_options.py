"""The options that prepare the table. Each becomes a step, after those of a saved recipe."""

import argparse
from collections.abc import Sequence

from msgspec import structs

from ..prepare.conditions import parse_condition
from ..prepare.corrections import parse_correction
from ..prepare.recoding import parse_recode
from ..prepare.targets import FLAGS_NAME, parse_share
from ..recipe import Recipe
from ..steps import (
    Filter,
    MakeTarget,
    OwnTestRows,
    Recode,
    RemoveDuplicates,
    TargetFromFlags,
    TargetFromRule,
    rule_name,
)
from ..table import naming
from .arguments import add_repeatable
from .combine_options import add_combine_options, combining_steps


def add_step_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("preparing (applied in this order, after a recipe's steps)")
    add_combine_options(group)
    add = group.add_argument
    add_repeatable(
        group,
        "--correct",
        "CELL",
        'set one cell of FILE by its row\'s number, such as "17: Age = 45"; repeatable',
        parse_correction,
    )
    add_repeatable(
        group,
        "--recode",
        "CHANGE",
        'replace a value, such as "Gender: F = Female"; an empty side is a blank; repeatable',
        parse_recode,
    )
    add_repeatable(
        group,
        "--where",
        "CONDITION",
        'keep the rows that pass, such as "Year >= 2023" or "Region is not blank"; repeatable',
        parse_condition,
    )
    add("--remove-duplicates", action="store_true", help="keep the first of rows that are equal throughout")
    add_repeatable(
        group,
        "--duplicates-by",
        "COLUMN",
        "keep the first of rows that are equal in these columns; repeatable",
    )
    add_target = group.add_mutually_exclusive_group().add_argument
    add_target(
        "--target-rule",
        type=parse_condition,
        metavar="CONDITION",
        help='make a yes/no target, such as "Days late > 90"; --target names it',
    )
    add_target(
        "--target-share",
        type=parse_share,
        metavar="SHARE",
        help='make a yes/no target, such as "top 10%% of Spend" or "bottom 5%% of Score"',
    )
    add_target(
        "--target-flag",
        action="append",
        metavar="COLUMN",
        help="make a target from 0/1 columns, one for each class; give it for each",
    )
    add(
        "--test-where",
        type=parse_condition,
        metavar="CONDITION",
        help='test on the rows that pass, such as "split = test", instead of a random share',
    )


def with_steps(recipe: Recipe, options: argparse.Namespace) -> Recipe:
    """The recipe with the options' steps, and with the target that they make or name.

    The order is: stack, test file, look up, correct, recode, filter, test rows, duplicates, target.
    """
    steps = [*recipe.steps, *combining_steps(options), *options.correct, *_by_column(options.recode)]
    steps += [Filter(condition) for condition in options.where]
    # Marked first, test rows are no duplicates of training rows, and have no say in where a share is cut off.
    if options.test_where:
        steps.append(OwnTestRows(options.test_where))
    if options.remove_duplicates or options.duplicates_by:
        steps.append(RemoveDuplicates(tuple(options.duplicates_by)))
    target = options.target
    if made := _target_step(options):
        # A recipe's own step for a target of this name gives way.
        steps = [step for step in steps if not (isinstance(step, MakeTarget) and _same(step.name, made.name))]
        steps.append(made)
        target = made.name
    recipe = recipe.edited(steps=tuple(steps))
    return recipe.edited(target=target) if target and not _same(target, recipe.target or "") else recipe


def _same(name: str, other: str) -> bool:
    return naming.key_of(name) == naming.key_of(other)


def _by_column(recodes: Sequence[Recode]) -> list[Recode]:
    """One step for each column, so that two values can change places."""
    merged: dict[str, Recode] = {}
    for recode in recodes:
        key = naming.key_of(recode.column)
        earlier = merged[key].replacements if key in merged else {}
        merged[key] = Recode(recode.column, earlier | recode.replacements)
    return list(merged.values())


def _target_step(options: argparse.Namespace) -> MakeTarget | None:
    """--target names the new column, unless it names one that the target is made from."""
    step: MakeTarget
    if options.target_rule:
        step = TargetFromRule(rule_name(options.target_rule), options.target_rule)
        inputs = [options.target_rule.column]
    elif options.target_share:
        step = options.target_share
        inputs = [options.target_share.column]
    elif options.target_flag:
        step = TargetFromFlags(FLAGS_NAME, tuple(options.target_flag))
        inputs = options.target_flag
    else:
        return None
    if not options.target or any(_same(options.target, name) for name in inputs):
        return step
    return structs.replace(step, name=options.target)
