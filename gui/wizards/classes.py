"""Choosing the class of interest, merging classes and leaving some out."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QDialog, QGridLayout, QWidget

from engine import words
from gui.draft import Draft
from gui.widgets import Choice, button, column, form, label, panel, row, scrolling, tick_box

_LEAVE_OUT = None


class ClassesDialog(QDialog):
    def __init__(self, parent: QWidget, draft: Draft) -> None:
        super().__init__(parent)
        self.setWindowTitle("Classes")
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.draft, recipe = draft, draft.recipe
        found = draft.dataset.classes.found if draft.dataset else {}
        grid = QGridLayout()
        self.fates: dict[str, Choice] = {}
        for line, (name, rows) in enumerate(found.items()):
            others = dict.fromkeys([*found, *recipe.merge.values()])
            options = {name: "Keep as its own class", _LEAVE_OUT: "Leave out"} | {
                other: f"Count as {other}" for other in others if other != name
            }
            self.fates[name] = Choice(f"What to do with {name}", lambda _: self._offer_positives(), options)
            self.fates[name].select(_LEAVE_OUT if name in recipe.leave_out else recipe.merge.get(name, name))
            for place, cell in enumerate(
                (
                    label(words.shorten(name, 36), wrap=False),
                    label(words.count(rows), "aside", wrap=False),
                    self.fates[name],
                )
            ):
                grid.addWidget(cell, line, place)
        self.positive = Choice("Class of interest", lambda _: None)
        self.against_rest = tick_box("Set it against all the others, as two classes", lambda _: None)
        self.against_rest.setChecked(recipe.against_rest)
        self.against_rest.setEnabled(len(found) > 2)
        self._offer_positives(recipe.positive)
        table = scrolling(panel(column(grid, None)))
        self.setLayout(
            column(
                table,
                form({"Class of interest": self.positive}),
                label(("The one that you want to catch. The report counts its cases."), "aside"),
                self.against_rest,
                row(None, button("Cancel", self.reject), button("Apply", self.accept, primary=True)),
                margin=16,
                stretch=table,
            )
        )
        self.resize(640, min(620, 220 + 34 * len(found)))

    def _final(self, name: str) -> str | None:
        """Follows "count as" to its end. A circle ends at the largest class in it."""
        seen: list[str] = []
        into: str | None = name
        while into in self.fates and into not in seen:
            seen.append(into)
            into = self.fates[into].value
        return (
            next(known for known in self.fates if known in seen[seen.index(into) :]) if into in seen else into
        )

    def _offer_positives(self, chosen: str | None = None) -> None:
        chosen = chosen or self.positive.value
        kept = {into: into for name in self.fates if (into := self._final(name)) is not None}
        self.positive.offer({None: "The rarest", **kept})
        self.positive.select(chosen if chosen in kept else None)

    def accept(self) -> None:
        fates = {name: self._final(name) for name in self.fates}
        self.draft.edit(
            positive=self.positive.value,
            against_rest=self.against_rest.isChecked(),
            merge={name: into for name, into in fates.items() if into is not None and into != name},
            leave_out=tuple(name for name, into in fates.items() if into is _LEAVE_OUT),
        )
        super().accept()
