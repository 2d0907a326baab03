"""The dialogs that filter rows, remove duplicates, recode values and correct a cell."""

from collections.abc import Sequence

from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit, QWidget

from engine import words
from engine.errors import UserError
from engine.steps import CorrectCell, Filter, Recode, RemoveDuplicates, Step
from gui.steps.base import Slot, StepDialog, TickList, column_choice
from gui.steps.condition import ConditionEditor
from gui.steps.values import ValueRecoder
from gui.widgets import column, form, label


class FilterDialog(StepDialog):
    TITLE = "Filter rows"
    PURPOSE = "Only the rows that pass are balanced and exported. Your file is not changed."
    CONFIRM = "Filter"

    def __init__(self, parent: QWidget, slot: Slot, name: str | None = None) -> None:
        super().__init__(parent, slot)
        start = slot.old.keep if isinstance(slot.old, Filter) else name
        self.editor = ConditionEditor(slot, self.changed, start, filters=True)
        self.lay_out(column(label("Keep the rows where"), self.editor, stretch=self.editor))

    def steps(self) -> Sequence[Step]:
        return [Filter(self.editor.condition())]


class DuplicatesDialog(StepDialog):
    TITLE = "Remove duplicate rows"
    PURPOSE = "Of the rows that are equal in all the ticked columns, the first is kept."
    CONFIRM = "Remove duplicates"

    def __init__(self, parent: QWidget, slot: Slot) -> None:
        super().__init__(parent, slot)
        old_names = slot.old.columns if isinstance(slot.old, RemoveDuplicates) else ()
        compared = {slot.column(name) for name in old_names}
        self.columns = TickList("Columns that must be equal", self.changed)
        for each in slot.table.columns:
            self.columns.add(each.name, not compared or each in compared)
        self.lay_out(self.columns.with_buttons())

    def steps(self) -> Sequence[Step]:
        names = self.columns.ticked
        if not names:
            raise UserError("Tick at least one column.")
        return [RemoveDuplicates(() if len(names) == self.columns.count() else names)]


class RecodeDialog(StepDialog):
    TITLE = "Recode or merge values"
    PURPOSE = "Click under “Becomes” and type the new value. Values that become the same are merged."
    CONFIRM = "Recode"

    def __init__(self, parent: QWidget, slot: Slot, name: str | None = None) -> None:
        super().__init__(parent, slot)
        old = slot.old if isinstance(slot.old, Recode) else None
        categories = (each.name for each in slot.table.columns if each.kind == "category")
        name = slot.column(old.column).name if old else name or next(categories, None)
        self.values = ValueRecoder(self.runner, self.changed)
        self.column = column_choice(
            "Column",
            slot.table.columns,
            lambda chosen: self.values.show_column(slot.column(chosen), {}),
            name,
        )
        self.values.show_column(slot.column(self.column.value), old.replacements if old else {})
        self.lay_out(column(form({"Column": self.column}), self.values, stretch=self.values))

    def steps(self) -> Sequence[Step]:
        if not self.values.model.replacements:
            raise UserError("Give at least one value a new one.")
        return [Recode(self.column.value, dict(self.values.model.replacements))]


class CellDialog(StepDialog):
    TITLE = "Correct a cell"
    PURPOSE = "The correction belongs to this very row, and never lands on another. Your file is not changed."
    CONFIRM = "Correct"
    SIZE = (460, 230)

    def __init__(self, parent: QWidget, slot: Slot, start: CorrectCell | None = None) -> None:
        """`start` is a correction to the value that the cell has now."""
        super().__init__(parent, slot)
        correction = start or slot.old
        assert isinstance(correction, CorrectCell)
        self._correction = correction
        self.value = QLineEdit(correction.value)
        self.value.setAccessibleName("New value")
        self.value.selectAll()
        self.value.textChanged.connect(lambda _: self.changed())
        cell = label(f"{words.quoted(correction.column)} in row {correction.row_number}")
        self.lay_out(column(cell, self.value, None))

    def steps(self) -> Sequence[Step]:
        if self.slot.old is None and self.value.text() == self._correction.value:
            raise UserError("Type the new value, or nothing for a blank.")
        return [replace(self._correction, value=self.value.text())]
