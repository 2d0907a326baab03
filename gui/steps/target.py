"""The dialog that makes a target from a rule, from a share of a number, or from several 0/1 columns."""

from collections.abc import Sequence

from msgspec.structs import replace
from PySide6.QtWidgets import QLineEdit, QTabWidget, QWidget

from engine.errors import UserError
from engine.prepare.targets import FLAGS_NAME
from engine.recipe import Recipe
from engine.steps import (
    MakeTarget,
    Step,
    TargetFromFlags,
    TargetFromRule,
    TargetFromShare,
    rule_name,
    share_name,
)
from gui.steps.base import Slot, StepDialog, TickList, column_choice
from gui.steps.condition import ConditionEditor
from gui.widgets import Choice, Number, column, form, label, panel, row

RULE, SHARE, FLAGS = range(3)
_USUAL_PERCENT = 10
_PERCENT_RANGE = (0.1, 99.9)


def _typed_name(step: Step | None) -> str:
    """Empty for a name that only restates the step, since that must follow an edit."""
    if isinstance(step, TargetFromRule) and step.name == rule_name(step.rule):
        return ""
    if isinstance(step, TargetFromShare) and step.name == share_name(step.column, step.percent, step.end):
        return ""
    return step.name if isinstance(step, MakeTarget) else ""


class TargetDialog(StepDialog):
    TITLE = "Make a target"
    PURPOSE = (
        "A new column says which rows are the cases that you want to catch. "
        "The columns that it comes from are set aside, since they would give the answer away."
    )
    CONFIRM = "Make the target"
    SIZE = (600, 480)

    def __init__(self, parent: QWidget, slot: Slot, name: str | None = None, reason: str = "") -> None:
        """`reason` says why the dialog opened, if the user did not ask for it."""
        super().__init__(parent, slot)
        old = slot.old
        self.name = QLineEdit(_typed_name(old))
        self.name.setPlaceholderText("Optional")
        self.name.setAccessibleName("Name of the new column")
        self.name.textChanged.connect(lambda _: self.changed())
        self.ways = QTabWidget()
        self.ways.insertTab(RULE, self._build_rule(name), "From a rule")
        self.ways.insertTab(SHARE, self._build_share(name), "From a top or bottom share")
        self.ways.insertTab(FLAGS, self._build_flags(), "From 0/1 columns")
        self.ways.setTabEnabled(SHARE, self.share_column.count() > 0)
        self.ways.setTabEnabled(FLAGS, self.flags.count() > 1)
        if isinstance(old, TargetFromShare):
            self.ways.setCurrentIndex(SHARE)
        elif isinstance(old, TargetFromFlags):
            self.ways.setCurrentIndex(FLAGS)
        self.ways.currentChanged.connect(lambda _: self.changed())
        why = label(reason, "warning")
        self.lay_out(column(why, self.ways, form({"Call the new column": self.name}), stretch=self.ways))
        why.setVisible(bool(reason))
        self.rule.value.setFocus()

    def _build_rule(self, name: str | None) -> QWidget:
        old = self.slot.old
        numbers = [each.name for each in self.slot.table.columns if each.kind == "number"]
        name = name or (numbers[-1] if numbers else None)
        self.rule = ConditionEditor(
            self.slot, self.changed, old.rule if isinstance(old, TargetFromRule) else name
        )
        return panel(column(label("A row is a case if"), self.rule, margin=8, stretch=self.rule))

    def _build_share(self, name: str | None) -> QWidget:
        old = self.slot.old
        self.end = Choice("Which end", lambda _: self.changed(), {"top": "top", "bottom": "bottom"})
        self.percent = Number("Share of the rows", *_PERCENT_RANGE, 1, lambda _: self.changed())
        self.percent.setSuffix("%")
        self.percent.setKeyboardTracking(True)
        self.percent.show_value(_USUAL_PERCENT)
        if isinstance(old, TargetFromShare):
            name = self.slot.column(old.column).name
            self.end.select(old.end)
            self.percent.show_value(old.percent)
        measured = [each for each in self.slot.table.columns if each.measured]
        self.share_column = column_choice(
            "Number", measured, lambda _: self.changed(), name or self.rule.column.value
        )
        fields = row(
            self.end, self.percent, label("of", wrap=False), self.share_column, stretch=self.share_column
        )
        return panel(column(label("A row is a case if it is in the"), fields, None, margin=8))

    def _build_flags(self) -> QWidget:
        old = self.slot.old
        chosen = (
            {self.slot.column(name) for name in old.columns} if isinstance(old, TargetFromFlags) else set()
        )
        self.flags = TickList("0/1 columns", self.changed)
        for each in self.slot.table.columns:
            if each in chosen or 0 < each.distinct <= 2:
                self.flags.add(each.name, each in chosen)
        return panel(
            column(label("A row's class is the name of the column that is 1 in it"), self.flags, margin=8)
        )

    def _with_usual_name(self) -> MakeTarget:
        if self.ways.currentIndex() == RULE:
            rule = self.rule.condition()
            return TargetFromRule(rule_name(rule), rule)
        if self.ways.currentIndex() == SHARE:
            share = self.share_column.value, self.percent.value(), self.end.value
            return TargetFromShare(share_name(*share), *share)
        if len(self.flags.ticked) < 2:
            raise UserError("Tick at least two columns.")
        return TargetFromFlags(FLAGS_NAME, self.flags.ticked)

    def _step(self) -> MakeTarget:
        step = self._with_usual_name()
        self.name.setPlaceholderText(step.name)
        return replace(step, name=self.name.text().strip() or step.name)

    def steps(self) -> Sequence[Step]:
        return [self._step()]

    def recipe(self, steps: Sequence[Step]) -> Recipe:
        return super().recipe(steps).edited(target=self._step().name)
