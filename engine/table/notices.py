"""Choices that EvenSheet made for the user, each with the ways to choose otherwise."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from .. import words
from ..recipe import Recipe
from ..steps import AllSheets
from .roles import ColumnRole
from .stray_labels import Stray

_SHEETS_OFFERED = 2
"""More buttons would not fit. The import options list every sheet."""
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
        return " ".join(
            [self.text, *(alternative.hint for alternative in self.alternatives if alternative.hint)]
        )


def use_notice(unused: ColumnRole, fate: str) -> Notice:
    def use(recipe: Recipe) -> Recipe:
        return recipe.edited(roles=recipe.roles | {unused.name: "predictor"})

    alternative = Alternative("Use it anyway", "To use it anyway, name it with --use.", use)
    text = f"{words.quoted(unused.name)} {fate}. {unused.reason}"
    return Notice(text, (alternative,))


def stray_notice(stray: Stray) -> Notice:
    def keep(recipe: Recipe) -> Recipe:
        return recipe.edited(keep_classes=(*recipe.keep_classes, stray.label))

    labelled = f"{words.count(stray.rows)} labelled {words.quoted(stray.label)}"
    left_out = f"Left out: {labelled}"
    as_a_class = Alternative("Keep as a class", "To keep it as a class, use --keep-class.", keep)
    meant = stray.meant
    if meant is None:
        return Notice(f"{left_out}, which seems to mean that the class is not known.", (as_a_class,))
    if stray.is_synonym:
        counted = f"Counted as {words.quoted(meant)}: {labelled}, which seems to mean the same."
        return Notice(counted, (as_a_class,))

    def merge(recipe: Recipe) -> Recipe:
        return recipe.edited(merge=recipe.merge | {stray.label: recipe.merge.get(meant, meant)})

    title = f"Count as {words.quoted(words.shorten(meant, _NAME_ON_A_BUTTON))}"
    merged = Alternative(title, "To count it as that, use --merge.", merge)
    return Notice(f"{left_out}, which looks like a slip for {words.quoted(meant)}.", (merged, as_a_class))


def target_notice(guess: str, runners_up: Sequence[str]) -> Notice:
    def choosing(name: str) -> Alternative:
        return Alternative(
            f"Predict {words.shorten(name, _NAME_ON_A_BUTTON)}", "", lambda recipe: recipe.edited(target=name)
        )

    others = words.listing(map(words.quoted, runners_up), last="or")
    text = f"The target is a close call: {words.quoted(guess)} was guessed, but it could be {others}."
    return Notice(text, tuple(map(choosing, (guess, *runners_up))))


def like_sheets_notice(sheets: Sequence[str]) -> Notice:
    def alternative(sheet: str) -> Alternative:
        def read_it(recipe: Recipe) -> Recipe:
            return replace(recipe, reading=replace(recipe.reading, sheet=sheet, header_row=None))

        hint = "To read another, name it with --sheet." if sheet == sheets[0] else ""
        return Alternative(f"Read {words.quoted(words.shorten(sheet, _NAME_ON_A_BUTTON))}", hint, read_it)

    def stack(recipe: Recipe) -> Recipe:
        # First, so that the stacked rows go through the other steps too.
        return recipe.edited(steps=(AllSheets(), *recipe.steps))

    stack_all = Alternative("Stack them all", "To stack them all, use --all-sheets.", stack)
    text = f"Only one sheet was read. Sheets of the same shape were passed over: {words.names(sheets)}."
    return Notice(text, (stack_all, *map(alternative, sheets[:_SHEETS_OFFERED])))
