"""Choices that EvenSheet made for the user, each with the ways to choose otherwise."""

from collections.abc import Callable
from dataclasses import dataclass

from .. import words
from ..recipe import Recipe
from .roles import ColumnRole


@dataclass(frozen=True)
class Alternative:
    title: str
    """For a button."""
    hint: str
    """A sentence that names the command line's option."""
    edit: Callable[[Recipe], Recipe]


@dataclass(frozen=True)
class Notice:
    """Unlike a note, it is shown where the user is looking."""

    text: str
    alternatives: tuple[Alternative, ...] = ()

    @property
    def with_hints(self) -> str:
        return " ".join([self.text, *(alternative.hint for alternative in self.alternatives)])


def leak_notice(leak: ColumnRole) -> Notice:
    def use(recipe: Recipe) -> Recipe:
        return recipe.edited(roles=recipe.roles | {leak.name: "predictor"})

    alternative = Alternative("Use it anyway", "To use it anyway, name it with --use.", use)
    text = f"{words.quoted(leak.name)} is set aside. {leak.reason}"
    return Notice(text, (alternative,))
