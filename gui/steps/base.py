"""What the steps' dialogs share: a preview of what the step would do, and its refusal in place."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QLayout, QListWidget, QListWidgetItem, QWidget

from engine import jobs, words
from engine.errors import UserError
from engine.progress import Progress
from engine.recipe import Recipe
from engine.steps import Step
from engine.table.column import Column
from engine.table.preparation import AppliedStep
from engine.table.table import Table
from gui.draft import Draft
from gui.large_files import PassProgress, about_counts
from gui.screen import resize_within_screen
from gui.widgets import Choice, button, column, label, row, show_if_text

_TYPING_PAUSE_MS = 150
_PREVIEW_LINES = 4
_PREVIEW_LINE_LENGTH = 240


@dataclass(frozen=True, eq=False)
class Slot:
    """Where in the recipe a dialog's steps go."""

    draft: Draft
    position: int
    table: Table
    """As the steps before that position leave it."""
    old: Step | None = None
    """The step that stands there, if it is being edited."""

    def with_steps(self, steps: Sequence[Step]) -> tuple[Step, ...]:
        current = self.draft.recipe.steps
        rest = self.position if self.old is None else self.position + 1
        return (*current[: self.position], *steps, *current[rest:])

    def column(self, name: str) -> Column:
        return self.table.columns[self.table.index_of(name)]


def column_choice(
    title: str, columns: Iterable[Column], chosen: Callable[[str], object], name: str | None = None
) -> Choice:
    choice = Choice(title, chosen, {each.name: each.name for each in columns})
    choice.select(name)
    choice.setCurrentIndex(max(choice.currentIndex(), 0))
    return choice


class TickList(QListWidget):
    """A short list of names to tick."""

    def __init__(self, title: str, changed: Callable[[], object]) -> None:
        super().__init__()
        self.setAccessibleName(title)
        self.setUniformItemSizes(True)
        self.setSpacing(2)
        self.itemChanged.connect(lambda _: changed())

    def add(self, name: str, ticked: bool) -> None:
        item = QListWidgetItem(name)
        item.setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)
        self.addItem(item)

    def tick_all(self, ticked: bool) -> None:
        for index in range(self.count()):
            self.item(index).setCheckState(Qt.CheckState.Checked if ticked else Qt.CheckState.Unchecked)

    def with_buttons(self) -> QLayout:
        tick = button("Tick all", lambda: self.tick_all(True))
        untick = button("Untick all", lambda: self.tick_all(False))
        return column(self, row(tick, untick, None))

    @property
    def ticked_indices(self) -> list[int]:
        return [
            index for index in range(self.count()) if self.item(index).checkState() == Qt.CheckState.Checked
        ]

    @property
    def ticked(self) -> tuple[str, ...]:
        return tuple(self.item(index).text() for index in self.ticked_indices)


class StepDialog(QDialog):
    """A subclass builds its fields, calls `lay_out`, and calls `changed` whenever the user changes one."""

    TITLE = ""
    PURPOSE = ""
    CONFIRM = ""
    SIZE = (540, 500)

    def __init__(self, parent: QWidget, slot: Slot) -> None:
        super().__init__(parent)
        self.setWindowTitle(self.TITLE)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.slot = slot
        self.runner = slot.draft.runner
        self.effect = label(tone="strong")
        self.remarks = label(tone="aside")
        self.problem = label(tone="problem")
        self.problem.hide()
        self.confirm = button("Change the step" if slot.old else self.CONFIRM, self._submit, primary=True)
        self.confirm.setDefault(True)
        self._is_submitted = False
        self.pause = QTimer(self, singleShot=True, interval=_TYPING_PAUSE_MS)
        self.pause.timeout.connect(self._preview)
        slot.draft.changed.connect(self._follow_draft)

    def lay_out(self, body: QLayout) -> None:
        buttons = row(None, button("Cancel", self.reject), self.confirm)
        heading = column(label(self.TITLE, "heading"), label(self.PURPOSE, "aside"))
        outcome = column(self.effect, self.remarks, self.problem)
        if self.slot.table.source.is_large:
            heading.addWidget(label(about_counts(self.slot.table), "note"))
            outcome.addWidget(PassProgress(self.slot.draft, has_cancel=False))
        self.setLayout(column(heading, body, outcome, buttons, margin=14, stretch=body))
        resize_within_screen(self, *self.SIZE)
        self.changed()

    def steps(self) -> Sequence[Step]:
        """As the fields stand. Raises UserError with what is still to be filled in."""
        raise NotImplementedError

    def recipe(self, steps: Sequence[Step]) -> Recipe:
        return self.slot.draft.recipe.edited(steps=self.slot.with_steps(steps))

    def changed(self) -> None:
        self.runner.cancel(self)
        self.pause.start()

    def _preview(self) -> None:
        try:
            steps = self.steps()
        except UserError as missing:
            self.tell(remarks=str(missing))
            return
        table, sources = self.slot.table, self.slot.draft.state.sources

        def work(progress: Progress) -> Sequence[AppliedStep]:
            after = table
            for step in steps:
                after = jobs.apply_step(step, after, sources, progress)
            return after.preparation.applied[len(table.preparation.applied) :]

        self.runner.start(work, self._show_preview, lane=self, refused=self.refuse)

    def _show_preview(self, applied: Sequence[AppliedStep]) -> None:
        notes = [words.shorten(note, _PREVIEW_LINE_LENGTH) for each in applied for note in each.notes]
        effects = words.listing([each.effect for each in applied], _PREVIEW_LINES)
        self.tell(words.capital(effects), "\n".join(notes[:_PREVIEW_LINES]))

    def tell(self, effect: str = "", remarks: str = "", problem: str = "") -> None:
        show_if_text(self.effect, effect)
        show_if_text(self.remarks, remarks)
        show_if_text(self.problem, problem)

    def refuse(self, reason: str) -> None:
        self.tell(problem=reason)

    def stop_previewing(self) -> None:
        self.pause.stop()
        self.runner.cancel(self)

    def _submit(self) -> None:
        self.stop_previewing()
        try:
            recipe = self.recipe(self.steps())
        except UserError as missing:
            self.refuse(str(missing))
            return
        self._is_submitted = True
        self.tell(remarks="Working…")
        self.slot.draft.adopt(recipe, self._hear)

    def _follow_draft(self) -> None:
        self.confirm.setEnabled(self.slot.draft.settled or not self._is_submitted)

    def _hear(self, refusal: str) -> None:
        self._is_submitted = False
        if refusal:
            self.refuse(refusal)
        else:
            self.accept()

    def done(self, result: int) -> None:
        self.stop_previewing()
        if self._is_submitted:
            self.slot.draft.stop()
        super().done(result)
