"""Builds a rule from lists, so that nobody has to learn how one is written."""

from collections.abc import Callable
from typing import Literal

import numpy as np
from PySide6.QtCore import QDate, Qt
from PySide6.QtWidgets import QDateEdit, QDialog, QFrame, QTimeEdit, QWidget

from engine.errors import UserError
from engine.synthesis.constraints import Constraints
from engine.synthesis.parse_rule import quote
from gui.widgets import Choice, Number, button, column, label, row, show_if_text, tick_box

_SIGNS = {
    "number": {"<=": "is at most", "<": "is below", ">=": "is at least", ">": "is above", "=": "equals",
               "!=": "differs from"},
    "date": {"<=": "is not after", "<": "is before", ">=": "is not before", ">": "is after", "=": "equals",
             "!=": "differs from"},
}  # fmt: skip
_CATEGORY_SIGNS = {"is": "is", "is not": "is not"}
_OPERATIONS = {"": "as it is", "+": "plus", "-": "minus", "*": "times", "/": "divided by"}
_CONSTANT = -1
"""In a list of columns, the entry for a value that the user gives."""
_MAX_CATEGORIES = 1_000
_LARGEST_NUMBER = 1e12
_DECIMALS = 6
_MILLISECONDS_A_DAY = 86_400_000

_ConstantKind = Literal["number", "date", "time"]


class _Amount(Number):
    def textFromValue(self, value: float) -> str:
        """Without the zeros that fill up its decimals."""
        return super().textFromValue(value).rstrip("0").removesuffix(self.locale().decimalPoint())


class _Operand(QFrame):
    """A column, or else a number, a date or a time of day."""

    def __init__(self, name: str, constraints: Constraints, changed: Callable[[], None]) -> None:
        super().__init__()
        self._columns = constraints.columns
        self._kind: _ConstantKind = "number"
        self.choice = Choice(name, lambda _: changed())
        self.number = _Amount(
            f"{name}: number", -_LARGEST_NUMBER, _LARGEST_NUMBER, _DECIMALS, lambda _: changed()
        )
        self.date = QDateEdit()
        self.date.setCalendarPopup(True)
        self.date.setDisplayFormat("yyyy-MM-dd")
        self.date.setAccessibleName(f"{name}: date")
        self.date.setDate(QDate.currentDate())
        self.date.dateChanged.connect(lambda _: changed())
        self.time = QTimeEdit()
        self.time.setDisplayFormat("HH:mm")
        self.time.setAccessibleName(f"{name}: time")
        self.time.timeChanged.connect(lambda _: changed())
        self.setLayout(row(self.choice, self.number, self.date, self.time))

    def offer(self, indices: list[int], kind: _ConstantKind) -> None:
        self._kind = kind
        titles = {index: self._columns[index].name for index in indices}
        self.choice.offer(titles | {_CONSTANT: f"the {kind}…"})

    def refresh(self) -> None:
        is_constant = self.choice.value == _CONSTANT
        for kind, field in (("number", self.number), ("date", self.date), ("time", self.time)):
            field.setVisible(is_constant and kind == self._kind)

    def text(self) -> str:
        if self.choice.value != _CONSTANT:
            return quote(self._columns[self.choice.value].name)
        if self._kind == "date":
            return self.date.date().toString(Qt.DateFormat.ISODate)
        if self._kind == "time":  # A rule counts in days.
            return np.format_float_positional(
                self.time.time().msecsSinceStartOfDay() / _MILLISECONDS_A_DAY, trim="-"
            )
        return np.format_float_positional(self.number.value(), trim="-")


class ComparisonEditor(QFrame):
    def __init__(self, name: str, constraints: Constraints, changed: Callable[[], None]) -> None:
        super().__init__()
        self._constraints = constraints
        self._changed = changed
        names = {index: predictor.name for index, predictor in enumerate(constraints.columns)}
        self.subject = Choice(f"{name}: column", self._choose_subject, names)
        self.sign = Choice(f"{name}: comparison", lambda _: changed())
        self.category = Choice(f"{name}: value", lambda _: changed())
        self.first = _Operand(f"{name}: compared with", constraints, self._edited)
        self.operation = Choice(f"{name}: arithmetic", lambda _: self._edited(), _OPERATIONS)
        self.second = _Operand(f"{name}: second term", constraints, self._edited)
        self.setLayout(
            row(self.subject, self.sign, self.category, self.first, self.operation, self.second, None)
        )
        self._offer_for(0)

    def _choose_subject(self, index: int) -> None:
        self._offer_for(index)
        self._changed()

    def _offer_for(self, index: int) -> None:
        columns = self._constraints.columns
        subject = columns[index]
        self.sign.offer(_SIGNS.get(subject.kind, _CATEGORY_SIGNS))
        if subject.measured:
            others = [other for other in self._constraints.grids if other != index]
            alike_first = sorted(others, key=lambda other: columns[other].kind != subject.kind)
            self.first.offer(alike_first, self._constant_kind(index))
            self.second.offer(others, "number")
        else:
            values = self._constraints.rows.values(index)
            distinct, counts = np.unique(values[~np.isnan(values)], return_counts=True)
            commonest = distinct[np.argsort(-counts, kind="stable")[:_MAX_CATEGORIES]]
            labels = [text.strip() for text in subject.usual_cells(commonest).by_row().to_pylist()]
            self.category.offer({quote(text): text for text in labels} | {"blank": "(blank)"})
        self._show_fields()

    def _constant_kind(self, index: int) -> _ConstantKind:
        if self._constraints.columns[index].kind != "date":
            return "number"
        return "time" if self._constraints.grids[index].holds_only_times else "date"

    def _edited(self) -> None:
        self._show_fields()
        self._changed()

    @property
    def _is_measured(self) -> bool:
        return self._constraints.columns[self.subject.value].measured

    def _show_fields(self) -> None:
        self.category.setVisible(not self._is_measured)
        self.first.setVisible(self._is_measured)
        self.operation.setVisible(self._is_measured)
        self.second.setVisible(self._is_measured and bool(self.operation.value))
        self.first.refresh()
        self.second.refresh()

    def text(self) -> str:
        parts = [quote(self._constraints.columns[self.subject.value].name), self.sign.value]
        parts.append(self.first.text() if self._is_measured else self.category.value)
        if self._is_measured and self.operation.value:
            parts += [self.operation.value, self.second.text()]
        return " ".join(parts)


class RuleDialog(QDialog):
    def __init__(self, parent: QWidget, constraints: Constraints, add: Callable[[str], None]) -> None:
        super().__init__(parent)
        self.setWindowTitle("Add a rule")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self._constraints = constraints
        self._add = add
        self.demand = ComparisonEditor("Rule", constraints, self._refresh)
        self.conditional = tick_box("Only in rows where…", lambda _: self._refresh())
        self.condition = ComparisonEditor("Condition", constraints, self._refresh)
        self.problem = label(tone="warning")
        self.add_button = button("Add", self._try_to_add, primary=True)
        self.add_button.setDefault(True)
        self.setLayout(
            column(
                label("In every new row:", "strong"),
                self.demand,
                self.conditional,
                self.condition,
                self.problem,
                None,
                row(None, button("Cancel", self.reject), self.add_button),
                margin=12,
            )
        )
        self._refresh()

    def text(self) -> str:
        if self.conditional.isChecked():
            return f"if {self.condition.text()} then {self.demand.text()}"
        return self.demand.text()

    def _refresh(self) -> None:
        self.condition.setEnabled(self.conditional.isChecked())
        self.problem.hide()

    def _try_to_add(self) -> None:
        try:
            self._constraints.user_rule(self.text())
        except UserError as error:
            show_if_text(self.problem, str(error))
            # A window does not grow by itself for text that wraps.
            self.resize(self.width(), max(self.height(), self.heightForWidth(self.width())))
            return
        self._add(self.text())
        self.accept()
