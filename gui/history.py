"""Undo and redo. A recipe says everything, so a change is just the recipes before and after it."""

from collections.abc import Callable

from PySide6.QtGui import QUndoCommand

from engine.recipe import Recipe

_WHAT_CHANGED = {
    "the import options": ("reading",),
    "the steps": ("steps",),
    "the target": ("target",),
    "a column's role": ("roles",),
    "the export": ("keep", "drop", "fill_blanks", "one_label_a_class", "csv_separator", "csv_decimal"),
    "a column's kind": ("kinds",),
    "the classes": ("positive", "against_rest", "merge", "leave_out", "keep_classes", "class_names"),
    "the strategy": ("strategy", "settings"),
    "the ratio": ("ratio", "counts"),
}
"""In order, since one change can reset the settings after it."""


def _describe(before: Recipe, after: Recipe) -> str:
    for what, fields in _WHAT_CHANGED.items():
        if any(getattr(before, name) != getattr(after, name) for name in fields):
            return f"the change to {what}"
    return "the change to the settings"


class RecipeChange(QUndoCommand):
    """For a change that has been made already."""

    def __init__(self, before: Recipe, after: Recipe, restore: Callable[[Recipe], None]) -> None:
        super().__init__(_describe(before, after))
        self._before = before
        self._after = after
        self._restore = restore
        self._is_undone = False

    def undo(self) -> None:
        self._is_undone = True
        self._restore(self._before)

    def redo(self) -> None:
        # Qt also calls this when the command is pushed.
        if self._is_undone:
            self._restore(self._after)
