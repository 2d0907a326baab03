"""Choices that EvenSheet made for the user, each with the ways to choose otherwise."""

from collections.abc import Callable
from dataclasses import dataclass

from .. import words
from ..recipe import Recipe
from .roles import ColumnRole
from .stray_labels import Stray

_NAME_ON_A_BUTTON = 24
"""In characters."""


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


def stray_notice(stray: Stray) -> Notice:
    def keep(recipe: Recipe) -> Recipe:
        return recipe.edited(keep_classes=(*recipe.keep_classes, stray.label))

    left_out = f"Left out: {words.count(stray.rows)} labelled {words.quoted(stray.label)}"
    as_a_class = Alternative("Keep as a class", "To keep it as a class, use --keep-class.", keep)
    meant = stray.meant
    if meant is None:
        return Notice(f"{left_out}, which seems to mean that the class is not known.", (as_a_class,))

    def merge(recipe: Recipe) -> Recipe:
        return recipe.edited(merge=recipe.merge | {stray.label: recipe.merge.get(meant, meant)})

    title = f"Count as {words.quoted(words.shorten(meant, _NAME_ON_A_BUTTON))}"
    merged = Alternative(title, "To count it as that, use --merge.", merge)
    return Notice(f"{left_out}, which looks like a slip for {words.quoted(meant)}.", (merged, as_a_class))
