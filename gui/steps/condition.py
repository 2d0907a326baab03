"""The fields of a condition: a column, and ticked values or a comparison."""

from collections.abc import Callable

import numpy as np
from PySide6.QtWidgets import QLineEdit, QWidget

from engine import limits, words
from engine.errors import UserError
from engine.steps import Condition
from engine.table.column import Column
from gui.steps.base import Slot, column_choice
from gui.steps.values import ValueTicks
from gui.widgets import Choice, column, panel, row

_TICKED = "ticked"
_FOR_ANY_KIND = {
    _TICKED: "is one of the ticked values",
    "is blank": "is blank",
    "is not blank": "is not blank",
}
_FOR_NUMBERS = {
    ">": "is above",
    ">=": "is at least",
    "<": "is below",
    "<=": "is at most",
    "=": "is",
    "!=": "is not",
}
_FOR_DATES = _FOR_NUMBERS | {
    ">": "is after",
    ">=": "is on or after",
    "<": "is before",
    "<=": "is on or before",
}
_FEW_VALUES = 12
"""A number with no more than these starts as a list to tick, as a category does."""


def _comparisons(tested: Column) -> dict[str, str]:
    if not tested.measured:
        return _FOR_ANY_KIND
    return (_FOR_DATES if tested.kind == "date" else _FOR_NUMBERS) | _FOR_ANY_KIND


class ConditionEditor(QWidget):
    def __init__(
        self, slot: Slot, changed: Callable[[], object], start: Condition | str | None, filters: bool = False
    ) -> None:
        """`start` is a condition to edit, or a column's name. One that `filters` starts with all values ticked."""
        super().__init__()
        self._slot = slot
        self._changed = changed
        self._filters = filters
        name = start.column if isinstance(start, Condition) else start
        self.column = column_choice(
            "Column", slot.table.columns, lambda _: self._show_column(), name and slot.column(name).name
        )
        self.comparison = Choice("Comparison", lambda _: self._show_comparison(), _FOR_ANY_KIND)
        self.value = QLineEdit()
        self.value.setAccessibleName("Value")
        self.value.textChanged.connect(lambda _: changed())
        self.ticks = ValueTicks(slot.draft.runner, changed)
        self._spare_room = panel(column(None))
        fields = row(self.column, self.comparison, self.value)
        self.setLayout(column(fields, self.ticks, self._spare_room))
        self._show_column(start if isinstance(start, Condition) else None)

    def _show_column(self, old: Condition | None = None) -> None:
        tested = self._slot.column(self.column.value)
        self.comparison.offer(_comparisons(tested))
        self.value.setPlaceholderText("Such as 2024-03-31" if tested.kind == "date" else "A number")
        self.value.clear()
        names_values = old is not None and old.comparison in ("=", "!=")
        if old and names_values:
            self.ticks.show_column(tested, old.values, are_ticked=old.comparison == "=")
        else:
            self.ticks.show_column(tested, (), are_ticked=not self._filters)

        if old is None:
            is_short_list = len(tested.by_level) <= _FEW_VALUES
            self.comparison.select(">" if tested.measured and not is_short_list else _TICKED)
        elif names_values and not (tested.measured and len(old.values) == 1 and old.values[0]):
            self.comparison.select(_TICKED)
        else:
            self.comparison.select(old.comparison)
            self.value.setText(old.values[0] if old.values else "")
        self._show_comparison()

    def _show_comparison(self) -> None:
        comparison = self.comparison.value
        self.value.setVisible(comparison in _FOR_NUMBERS)
        self.ticks.setVisible(comparison == _TICKED)
        self._spare_room.setVisible(comparison != _TICKED)
        if comparison in _FOR_NUMBERS:
            self.value.setFocus()
        self._changed()

    def condition(self) -> Condition:
        name, comparison = self.column.value, self.comparison.value
        if comparison == _TICKED:
            return self._ticked_condition(name)
        if comparison not in _FOR_NUMBERS:
            return Condition(name, comparison)
        if not self.value.text().strip():
            raise UserError("Type the value to compare with.")
        return Condition(name, comparison, (self.value.text().strip(),))

    def _ticked_condition(self, name: str) -> Condition:
        """A filter that drops a few values names those, so that a new value in next month's file is kept."""
        values, ticked = self.ticks.model.values, self.ticks.model.ticked
        if values is None:
            raise UserError("The values are being counted.")
        if not ticked.any():
            raise UserError("Tick at least one value.")
        if ticked.all():
            raise UserError("Untick at least one value.")
        n_ticked = np.count_nonzero(ticked)
        most_are_ticked = 2 * n_ticked > len(ticked)
        names_the_rest = most_are_ticked and (self._filters or n_ticked > limits.STEP_VALUES)
        named = ~ticked if names_the_rest else ticked
        if np.count_nonzero(named) > limits.STEP_VALUES:
            limit = words.count(limits.STEP_VALUES, "value")
            raise UserError(f"A step can name up to {limit}. Tick fewer, or untick fewer.")
        return Condition(name, "!=" if names_the_rest else "=", tuple(values.texts.filter(named).to_pylist()))
