"""The choice of target."""

from functools import partial

from PySide6.QtWidgets import QWidget

from engine import words
from engine.table.classes import is_measurement
from gui.draft import Draft
from gui.steps.opening import add_step
from gui.steps.target import TargetDialog
from gui.widgets import Choice, button, column, label, row, show_if_text
from gui.wizards.classes import ClassesDialog


class TargetPicker(QWidget):
    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft = draft
        self.problem = label(tone="problem")
        self.guess = label("This is a guess. Is it the column that you want to predict?", "aside")
        self.choice = Choice("Target column", lambda name: draft.edit(target=name))
        self.classes_button = button("Classes…", lambda: ClassesDialog(self, draft).open())
        self.classes_button.setToolTip(
            "Name the classes, choose the one of interest, merge them, or leave one out"
        )
        title = label("Target", "strong", wrap=False)
        picker = row(title, self.choice, self.classes_button, stretch=self.choice)
        self.make_button = button("Make a target…", lambda: add_step(self, draft, TargetDialog))
        self.make_button.setToolTip(
            "From a rule such as “Days late > 90”, from a top share, or from 0/1 columns"
        )
        self.setLayout(column(picker, self.guess, self.problem, row(self.make_button, None)))
        self.setToolTip("The target is the column that holds the classes, such as fraud or not")
        self._asked_for: str | None = None
        """The target of the edit that is being worked out, wherever it was chosen."""
        draft.changed.connect(self.refresh)
        draft.refused.connect(self._refuse)
        self.refresh()

    def _refuse(self, reason: str) -> None:
        asked_for, self._asked_for = self._asked_for, None
        columns = (each.column for each in self.draft.state.column_roles if each.name == asked_for)
        if asked_for and self.isVisible() and any(map(is_measurement, columns)):
            offer = f"{words.quoted(asked_for)} looks like a measurement, so make classes from it first."
            add_step(self, self.draft, partial(TargetDialog, name=asked_for, reason=offer))
        elif self.draft.dataset:
            show_if_text(self.problem, reason)

    def refresh(self) -> None:
        self.choice.update_options({each.name: each.name for each in self.draft.state.table.columns})
        if not self.draft.settled:
            self._asked_for = self.draft.recipe.target
        self.make_button.setVisible(self.draft.dataset is None and self.draft.settled)
        self.choice.select(self.draft.recipe.target)
        self.guess.setVisible(self.draft.state.is_target_a_guess)
        self.classes_button.setEnabled(self.draft.dataset is not None)
        show_if_text(self.problem, "" if self.draft.dataset else self.draft.problem)
