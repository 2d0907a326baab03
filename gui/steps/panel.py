"""The list of applied steps, and the button that adds one."""

from collections.abc import Callable, Sequence
from functools import partial

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QFrame, QMenu, QPushButton, QToolButton, QWidget

from engine.recipe import Recipe
from engine.table.preparation import AppliedStep
from gui.draft import Draft
from gui.steps.opening import Builder, add_step, edit_step
from gui.steps.rows import DuplicatesDialog, FilterDialog, RecodeDialog
from gui.steps.tables import LookUpDialog, StackDialog, TestFileDialog, TestRowsDialog
from gui.steps.target import TargetDialog
from gui.widgets import REPAINT_PAUSE_MS, clear, column, label, panel, row, scrolling, show_if_text

_WIDTH = 264
_MENU: tuple[dict[str, Builder], ...] = (
    {"&Stack sheets or files…": StackDialog, "&Look up columns…": LookUpDialog},
    {
        "&Filter rows…": FilterDialog,
        "Remove &duplicate rows…": DuplicatesDialog,
        "&Recode or merge values…": RecodeDialog,
    },
    {"&Make a target…": TargetDialog},
    {"&Test on another sheet or file…": TestFileDialog, "Test on marked r&ows…": TestRowsDialog},
)


def prepare_button(page: QWidget, draft: Draft) -> QPushButton:
    button = QPushButton("Prepare")
    button.setToolTip("Stack, look up, filter, recode or make a target. Your file is never changed.")
    menu = QMenu(button)
    for group in _MENU:
        menu.addSeparator()
        for title, build in group.items():
            menu.addAction(title, partial(add_step, page, draft, build))
    button.setMenu(menu)
    return button


def _link(title: str, name: str, clicked: Callable[[], object]) -> QToolButton:
    button = QToolButton()
    button.setObjectName("link")
    button.setText(title)
    button.setAccessibleName(name)
    button.setCursor(Qt.CursorShape.PointingHandCursor)
    button.clicked.connect(lambda: clicked())
    return button


class StepList(QFrame):
    """Is hidden while it has nothing to say."""

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.setObjectName("card")
        self.setAccessibleName("Applied steps")
        self.setFixedWidth(_WIDTH)
        self.draft = draft
        self._shown: Sequence[AppliedStep] = ()
        self._entries = column()
        self._scroll = scrolling(panel(column(self._entries, None), "paper"))
        self._scroll.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.problem = label(tone="problem")
        title = label("Applied steps", "strong")
        self.setLayout(column(title, self.problem, self._scroll, margin=10, stretch=self._scroll))
        draft.changed.connect(self.refresh)
        self.hide()

    def refresh(self) -> None:
        draft = self.draft
        applied = draft.state.table.preparation.applied
        self.setEnabled(draft.recipe.steps == draft.state.recipe.steps)
        if applied != self._shown:
            has_grown = len(applied) > len(self._shown)
            self._shown = applied
            clear(self._entries)
            for position, step in enumerate(applied):
                self._entries.addWidget(self._entry(position, step))
            if has_grown:
                QTimer.singleShot(REPAINT_PAUSE_MS, self, self._scroll_to_end)
        self._tell("")

    def _scroll_to_end(self) -> None:
        bar = self._scroll.verticalScrollBar()
        bar.setValue(bar.maximum())

    def _entry(self, position: int, step: AppliedStep) -> QWidget:
        number = position + 1
        edit = _link("Edit", f"Edit step {number}", partial(edit_step, self, self.draft, position))
        remove = _link("Remove", f"Remove step {number}", partial(self._remove, position))
        effect = label(step.effect, "aside")
        texts = [label(f"{number}. {step.sentence}"), effect, *(label(note, "note") for note in step.notes)]
        for text in texts:
            # A long name with no space in it must not widen the list.
            text.setMinimumWidth(1)
        actions = row(effect, edit, remove, stretch=effect)
        actions.setSpacing(0)
        layout = column(texts[0], actions, *texts[2:])
        layout.setSpacing(2)
        layout.setContentsMargins(0, 6, 4, 0)
        return panel(layout, "step")

    def _remove(self, position: int) -> None:
        steps = self.draft.recipe.steps
        self.adopt(self.draft.recipe.edited(steps=steps[:position] + steps[position + 1 :]))

    def adopt(self, recipe: Recipe) -> None:
        """A change to the steps, or one that they may not survive, that has no dialog to show its refusal."""
        self.draft.adopt(recipe, lambda refusal: self._tell(refusal and f"Nothing was changed. {refusal}"))

    def _tell(self, problem: str) -> None:
        show_if_text(self.problem, problem)
        self.setVisible(bool(self._shown or problem))
