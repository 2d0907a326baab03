"""The recipe that the options spell."""

import argparse
from dataclasses import replace
from typing import Any

from ..recipe import Recipe, load_recipe
from ..table import naming
from .goal_options import implied_by
from .match_options import with_matches
from .output_options import csv_choices
from .step_options import with_steps

_ROLE_OPTIONS = {
    "ignore": "ignored",
    "use": "predictor",
    "identifier": "identifier",
    "set_aside": "set-aside",
}


def recipe_from(options: argparse.Namespace, stored: Recipe | None = None) -> Recipe:
    """A project's `stored` recipe, a saved one or the defaults, with every option that was given on top."""
    if stored:
        recipe = stored
    elif options.recipe:
        recipe = load_recipe(options.recipe)
    else:
        recipe = Recipe(strategy="none" if options.command == "score" else "smote")
    recipe = with_matches(with_steps(recipe, options), options)

    given = {name: value for name, value in vars(options).items() if value is not None}
    given.update(implied_by(given, recipe.goal) | given)
    given.update(csv_choices(given) | given)
    given.pop("target", None)
    scalars = {name: value for name, value in given.items() if not isinstance(value, list)}
    roles = {name: role for option, role in _ROLE_OPTIONS.items() for name in given[option]}
    recipe = recipe.edited(
        **_values_for(recipe, scalars),
        reading=replace(recipe.reading, **_values_for(recipe.reading, scalars)),
        goal=replace(recipe.goal, **_values_for(recipe.goal, scalars)),
        bagging=replace(recipe.bagging, **_values_for(recipe.bagging, scalars, prefix="bagging_")),
        roles=recipe.roles | roles,
        kinds=recipe.kinds | dict(options.kind),
        merge=recipe.merge | dict(options.merge),
        class_names=recipe.class_names | {label.strip(): name for label, name in options.class_name},
        keep=_extended(_without(recipe.keep, options.drop), options.keep),
        drop=_extended(_without(recipe.drop, options.keep), options.drop),
        leave_out=_extended(recipe.leave_out, options.leave_out),
        keep_classes=_extended(recipe.keep_classes, options.keep_class),
        rules_off=_extended(recipe.rules_off, given.get("rule_off", [])),
        rules_added=_extended(recipe.rules_added, given.get("rule", [])),
    )
    # These come last, so that they add to whatever the changes above have left.
    return recipe.edited(
        counts=recipe.counts | dict(given.get("count", [])),
        settings=recipe.settings | dict(given.get("setting", [])),
        class_boosts=recipe.class_boosts | dict(given.get("boost", [])),
    )


def _values_for(settings: object, given: dict[str, Any], prefix: str = "") -> dict[str, Any]:
    """The options that are named like a field of `settings`."""
    return {name: given[prefix + name] for name in vars(settings) if prefix + name in given}


def _without(names: tuple[str, ...], others: list[str]) -> tuple[str, ...]:
    keys = {naming.key_of(name) for name in others}
    return tuple(name for name in names if naming.key_of(name) not in keys)


def _extended(names: tuple[str, ...], more: list[str]) -> tuple[str, ...]:
    return tuple(dict.fromkeys([*names, *more]))
