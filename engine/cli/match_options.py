"""The options that match a scored file to the training file."""

import argparse
from collections.abc import Mapping
from dataclasses import replace
from functools import partial
from typing import TypeVar

from .. import words
from ..errors import UserError
from ..prepare.conditions import unquoted
from ..prepare.recoding import parse_recode, split_at_equals
from ..recipe import Recipe
from ..table import naming
from .arguments import add_repeatable

Value = TypeVar("Value")


def add_match_options(parser: argparse.ArgumentParser) -> None:
    group = parser.add_argument_group("matching NEW to the training file (repeatable)")
    add = partial(add_repeatable, group)
    add("--match", "PAIR", 'a renamed column, as "New name = Old name"', _sides)
    add("--match-category", "PAIR", 'a renamed category, as "Column: New = Old"', parse_recode)
    add("--rescale", "COLUMN=FACTOR", 'multiply a column, as "Amount = 0.01"; 1 scores it as it is', _factor)


def _sides(text: str) -> tuple[str, str]:
    left, right = map(unquoted, split_at_equals(text) or ("", ""))
    if not left or not right:
        raise UserError(f"{words.quoted(text)} is not a usable pair. Write both sides, with = between them.")
    return left, right


def _factor(text: str) -> tuple[str, float]:
    column, factor = _sides(text)
    try:
        return column, float(factor)
    except ValueError:
        raise UserError(
            f"{words.quoted(factor)} is not a usable factor. Write a number, such as 0.01."
        ) from None


def with_matches(recipe: Recipe, options: argparse.Namespace) -> Recipe:
    """The recipe's own matches, with those of the options on top."""
    if options.command != "score":
        return recipe
    stored = recipe.matches
    categories = dict(stored.categories)
    for recode in options.match_category:
        categories[recode.column] = _overlaid(categories.get(recode.column, {}), recode.replacements)
    matches = replace(
        stored,
        columns=_overlaid(stored.columns, dict(options.match)),
        categories=categories,
        scales=_overlaid(stored.scales, dict(options.rescale)),
        day_first=stored.day_first if options.day_first is None else options.day_first,
    )
    recipe = replace(recipe, matches=matches)
    recipe.check()
    return recipe


def _overlaid(stored: Mapping[str, Value], given: Mapping[str, Value]) -> dict[str, Value]:
    keys = set(map(naming.key_of, given))
    return {name: value for name, value in stored.items() if naming.key_of(name) not in keys} | dict(given)
