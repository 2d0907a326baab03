"""Naming the classes, choosing the one of interest, merging classes and leaving some out."""

from collections.abc import Iterable

from PySide6.QtCore import Qt, QTimer
from PySide6.QtWidgets import QDialog, QGridLayout, QLineEdit, QWidget

from engine import words
from engine.errors import UserError
from engine.table.class_names import default_name, display_names, label_key
from gui.draft import Draft
from gui.screen import resize_within_screen
from gui.widgets import (
    REPAINT_PAUSE_MS,
    Choice,
    button,
    column,
    form,
    label,
    panel,
    row,
    scrolling,
    show_if_text,
    tick_box,
)

_LEAVE_OUT = None
_CLASS_NAME_LENGTH = 36
_CLASSES_A_TURN = 12
_HEADINGS = ("In the file", "Rows", "Name in reports", "What to do with it")

# In pixels: the dialog grows with each class, up to a limit.
_BASE_HEIGHT = 240
_HEIGHT_A_CLASS = 40
_MAX_HEIGHT = 620


class ClassesDialog(QDialog):
    def __init__(self, parent: QWidget, draft: Draft) -> None:
        super().__init__(parent)
        self.setWindowTitle("Classes")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.draft = draft
        recipe = draft.recipe
        class_counts = draft.dataset.classes.counts_in_file if draft.dataset else {}
        strays = draft.dataset.classes.strays if draft.dataset else ()
        self._strays = {stray.label: stray.meant if stray.is_synonym else _LEAVE_OUT for stray in strays}
        """The fate that each stray label has without being asked."""
        self.fates: dict[str, Choice] = {}
        """For each class in the file, the class that it is to count as."""
        self.names: dict[str, QLineEdit] = {}
        """For each class in the file, what reports are to call it."""

        grid = QGridLayout()
        for grid_column, title in enumerate(_HEADINGS):
            grid.addWidget(label(title, "strong", wrap=False), 0, grid_column)
        grid.setColumnStretch(2, 1)
        grid.setHorizontalSpacing(16)
        self.problem = label(tone="problem")
        self.problem.hide()

        self.positive = Choice("Class of interest", lambda _: None)
        self.against_rest = tick_box("Set it against all the others, as two classes", lambda _: None)
        self.against_rest.setChecked(recipe.against_rest)
        self.against_rest.setEnabled(len(class_counts) > 2)

        table = scrolling(panel(column(grid, None)))
        self._apply_button = button("Apply", self.accept, primary=True)
        self._apply_button.setDefault(True)
        layout = column(
            table,
            label("A name changes only the wording. Exported cells keep the labels.", "aside"),
            form({"Class of interest": self.positive}),
            label("The one that you want to catch. The report counts its cases.", "aside"),
            self.against_rest,
            self.problem,
            row(None, button("Cancel", self.reject), self._apply_button),
            margin=16,
            stretch=table,
        )
        self.setLayout(layout)
        resize_within_screen(self, 720, min(_MAX_HEIGHT, _BASE_HEIGHT + _HEIGHT_A_CLASS * len(class_counts)))
        self._add_classes(grid, class_counts)

    def _add_classes(self, grid: QGridLayout, class_counts: dict[str, int]) -> None:
        """A few in each turn of the event loop, since a hundred at once would stall the window."""
        for name in list(class_counts)[len(self.fates) :][:_CLASSES_A_TURN]:
            self.names[name] = self._build_name_field(name)
            self.fates[name] = self._build_fate_choice(name, class_counts)
            grid_row = len(self.fates)
            grid.addWidget(label(words.shorten(name, _CLASS_NAME_LENGTH), wrap=False), grid_row, 0)
            grid.addWidget(label(f"{class_counts[name]:,}", "aside", wrap=False), grid_row, 1)
            grid.addWidget(self.names[name], grid_row, 2)
            grid.addWidget(self.fates[name], grid_row, 3)
        has_all = len(self.fates) == len(class_counts)
        self._apply_button.setEnabled(has_all)
        if has_all:
            self._follow_fates(self.draft.recipe.positive)
        else:
            QTimer.singleShot(REPAINT_PAUSE_MS, self, lambda: self._add_classes(grid, class_counts))

    def _build_name_field(self, class_label: str) -> QLineEdit:
        recipe = self.draft.recipe
        given = {label_key(named): name for named, name in recipe.class_names.items()}
        field = QLineEdit(given.get(label_key(class_label), ""))
        field.setPlaceholderText(default_name(recipe.target or "", class_label, recipe.steps))
        field.setAccessibleName(f"Name of {class_label} in reports")
        return field

    def _given_names(self) -> dict[str, str]:
        """With the recipe's names for classes that have no field, such as all others together."""
        with_field = {label_key(class_label) for class_label in self.names}
        stored = self.draft.recipe.class_names
        others = {named: name for named, name in stored.items() if label_key(named) not in with_field}
        typed = {class_label: field.text().strip() for class_label, field in self.names.items()}
        return others | {class_label: name for class_label, name in typed.items() if name}

    def _build_fate_choice(self, name: str, all_names: Iterable[str]) -> Choice:
        recipe = self.draft.recipe
        options = {name: "Keep as its own class", _LEAVE_OUT: "Leave out"}
        for other in (*all_names, *recipe.merge.values()):
            options.setdefault(other, f"Count as {other}")
        choice = Choice(f"What to do with {name}", lambda _: self._follow_fates(), options)
        asked = _LEAVE_OUT if name in recipe.leave_out else recipe.merge.get(name, name)
        choice.select(self._strays.get(name, asked))
        return choice

    def _final_class(self, name: str) -> str | None:
        """Follows "count as" to its end. A circle ends at the largest class in it."""
        path: list[str] = []
        current: str | None = name
        while current in self.fates:
            if current in path:
                circle = path[path.index(current) :]
                return next(member for member in self.fates if member in circle)  # Listed largest first.
            path.append(current)
            current = self.fates[current].value
        return current

    def _final_classes(self) -> dict[str, str | None]:
        return {name: self._final_class(name) for name in self.fates}

    def _follow_fates(self, chosen: str | None = None) -> None:
        """Only a class that remains can be named, or be the class of interest."""
        chosen = chosen or self.positive.value
        remaining = {final: final for final in self._final_classes().values() if final is not _LEAVE_OUT}
        for class_label, field in self.names.items():
            field.setEnabled(class_label in remaining)
        self.positive.offer({None: "The rarest", **remaining})
        self.positive.select(chosen if chosen in remaining else None)

    def accept(self) -> None:
        finals = self._final_classes()
        remaining = [final for final in dict.fromkeys(finals.values()) if final is not _LEAVE_OUT]
        recipe = self.draft.recipe
        try:
            display_names(recipe.target or "", remaining, self._given_names(), recipe.steps)
        except UserError as error:
            show_if_text(self.problem, str(error))
            return
        self.draft.edit(
            class_names=self._given_names(),
            positive=self.positive.value,
            against_rest=self.against_rest.isChecked(),
            merge={name: final for name, final in finals.items() if final not in (name, _LEAVE_OUT)},
            leave_out=tuple(
                name
                for name, final in finals.items()
                if final is _LEAVE_OUT and self._strays.get(name, name) is not _LEAVE_OUT
            ),
            keep_classes=(
                *self.draft.recipe.keep_classes,
                *(name for name in self._strays if finals[name] == name),
            ),
        )
        super().accept()
