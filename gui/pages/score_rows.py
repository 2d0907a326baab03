"""Asks which rows of the open file to score."""

from collections.abc import Callable

import numpy as np
from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QRadioButton, QWidget

from engine import words
from engine.errors import UserError
from engine.prepare.conditions import rows_meeting
from engine.scoring.large_rows import WhichRows
from engine.table.dataset import Dataset
from engine.table.table import Table
from gui.draft import Draft
from gui.screen import resize_within_screen
from gui.steps.base import Slot, StepDialog
from gui.steps.condition import ConditionEditor
from gui.widgets import Item, button, column, label, row, show_if_text

_TYPING_PAUSE_MS = 150
_ABOUT_THE_SAMPLE = (
    "The values and counts below are the sample's. Every row of the file that passes is scored."
)


def _effect(count: int, table: Table) -> str:
    if table.sample:
        return f"Passed by {count:,} of the sample's {words.count(len(table))}."
    return f"Scores {count:,} of {words.count(len(table))}."


class WhichRowsDialog(QDialog):
    def __init__(
        self, parent: QWidget, draft: Draft, dataset: Dataset, chosen: Callable[[WhichRows], None]
    ) -> None:
        super().__init__(parent)
        self.setWindowTitle("Score rows of this file")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._runner = draft.runner
        self._table = dataset.table
        self._chosen = chosen
        self._pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self._pause.timeout.connect(self._count)

        n_blank = dataset.target.blanks
        if sample := dataset.table.sample:
            n_blank += int(sample.undrawn_by_level(dataset.target)[np.isnan(dataset.target.by_level)].sum())
        self.no_outcome = QRadioButton(f"The rows that have no outcome yet ({n_blank:,})")
        self.no_outcome.setEnabled(n_blank > 0)
        self.every_row = QRadioButton(f"Every row ({dataset.table.whole_rows:,})")
        self.filtered = QRadioButton("The rows that pass a filter, such as current customers:")
        slot = Slot(draft, len(draft.recipe.steps), dataset.table)
        self.editor = ConditionEditor(slot, self._pause.start, dataset.target.name)
        self.effect = label(tone="strong")
        self.confirm = button("Score", self._submit, primary=True)
        self.confirm.setDefault(True)
        self.filtered.toggled.connect(self._follow_choice)
        (self.no_outcome if n_blank else self.filtered).setChecked(True)
        self._follow_choice()

        heading = label(self.windowTitle(), "heading")
        purpose = label(
            "A row that the model learned from is scored by a model that did not see it.", "aside"
        )
        options = column(self.no_outcome, self.every_row, self.filtered)
        if dataset.table.sample:
            options.addWidget(label(_ABOUT_THE_SAMPLE, "aside"))
        buttons = row(None, button("Cancel", self.reject), self.confirm)
        parts: list[Item] = [heading, purpose, options, self.editor, self.effect, buttons]
        self.setLayout(column(*parts, margin=14, stretch=self.editor))
        resize_within_screen(self, *StepDialog.SIZE)

    def _follow_choice(self) -> None:
        self.editor.setEnabled(self.filtered.isChecked())
        self._pause.start()

    def _which(self) -> WhichRows:
        if self.filtered.isChecked():
            return self.editor.condition()
        return "no outcome" if self.no_outcome.isChecked() else "all"

    def _count(self) -> None:
        self._runner.cancel(self)
        self.effect.hide()
        if not self.filtered.isChecked():
            return
        try:
            condition = self.editor.condition()
        except UserError as missing:
            self._tell(str(missing))
            return
        table = self._table
        self._runner.start(
            lambda _: int(np.count_nonzero(rows_meeting(condition, table))),
            lambda count: self._tell(_effect(count, table)),
            lane=self,
            refused=self._tell,
        )

    def _tell(self, text: str) -> None:
        show_if_text(self.effect, text)

    def _submit(self) -> None:
        try:
            which = self._which()
        except UserError as missing:
            self._tell(str(missing))
            return
        self.accept()
        self._chosen(which)
