"""The choice of a CSV export's separator and decimal mark."""

from collections.abc import Callable
from functools import partial

from PySide6.QtCore import QLocale
from PySide6.QtGui import QActionGroup
from PySide6.QtWidgets import QMenu, QWidget

from engine import words
from engine.export.csv_style import (
    CONTINENTAL,
    INTERNATIONAL,
    CsvStyle,
    computer_style,
    has_own_style,
    style_for,
)
from engine.recipe import Recipe
from engine.table.table import Source
from gui.draft import Draft


def local_style() -> CsvStyle:
    return computer_style(QLocale.system().decimalPoint())


def with_csv_default(recipe: Recipe, source: Source) -> Recipe:
    """Until the user chooses, a CSV source keeps its style, and any other gets this computer's."""
    local = local_style()
    if (
        recipe.csv_separator
        or recipe.csv_decimal
        or has_own_style(source)
        or local == style_for(recipe, source)
    ):
        return recipe
    return recipe.edited(csv_separator=local.separator, csv_decimal=local.decimal)


def chosen_style(recipe: Recipe, source: Source) -> CsvStyle:
    return style_for(with_csv_default(recipe, source), source)


class CsvMenu(QMenu):
    """It edits the draft, so one choice holds for the balanced rows and for scored lists."""

    def __init__(self, parent: QWidget, draft: Draft, source: Callable[[], Source]) -> None:
        super().__init__("Write CSV with", parent)
        self._draft = draft
        self._source = source
        self._group = QActionGroup(self)
        self.aboutToShow.connect(self._list_styles)

    def _list_styles(self) -> None:
        self.clear()
        source = self._source()
        chosen = chosen_style(self._draft.recipe, source)
        own = style_for(Recipe(), source) if has_own_style(source) else None
        uses = {
            "as in the source": own,
            "for Excel on this computer": local_style(),
            "for most other tools": INTERNATIONAL,
        }
        for style in dict.fromkeys([INTERNATIONAL, CONTINENTAL, *filter(None, uses.values()), chosen]):
            suits = ", ".join(use for use, suited in uses.items() if suited == style)
            title = words.capital(style.in_words)
            action = self.addAction(
                f"{title} ({suits})" if suits else title,
                partial(self._choose, None if style == own else style),
            )
            action.setCheckable(True)
            action.setChecked(style == chosen)
            self._group.addAction(action)

    def _choose(self, style: CsvStyle | None) -> None:
        """None leaves the source's cells as they are."""
        separator, decimal = style or (None, None)
        self._draft.edit(csv_separator=separator, csv_decimal=decimal)
