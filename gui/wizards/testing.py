"""Settings for the test rows and the model, shared by both wizards."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from engine import words
from engine.models.catalogue import AUTO, MODELS
from engine.table.dataset import Dataset
from gui.draft import Draft
from gui.widgets import Banner, Choice, Number, column, form, panel, row, tick_box


class SplitChoice(Choice):
    """How the test rows are picked."""

    def __init__(self, draft: Draft) -> None:
        super().__init__(
            "How test rows are picked", lambda way: draft.edit(group_by=way[0], test_latest=way[1])
        )
        self._draft = draft

    def refresh(self) -> None:
        columns = [
            column_role.column
            for column_role in self._draft.state.column_roles
            if column_role.role != "target" and column_role.column.distinct > 1
        ]
        recipe = self._draft.recipe
        ways: dict[tuple[str | None, str | None], str] = {(None, None): "At random, keeping the class shares"}
        ways |= {
            (None, found.name): f"The latest rows by {found.name}"
            for found in columns
            if found.kind == "date"
        }
        groupable = [
            found
            for found in columns
            if found.kind != "date" and 5 <= found.distinct <= 0.9 * len(found.cells)
        ]
        ways |= {(found.name, None): f"Whole groups of {found.name}" for found in groupable}
        ways.setdefault((recipe.group_by, recipe.test_latest), "As in the recipe")
        self.offer(ways)
        self.select((recipe.group_by, recipe.test_latest))


class ModelEditor(QWidget):
    def __init__(self, draft: Draft, automatic: str) -> None:
        super().__init__()
        self._draft = draft
        titles = {AUTO: automatic} | {name: model.title for name, model in MODELS.items()}
        self.model = Choice("Model", lambda model: draft.edit(model=model), titles)
        self.base = Choice(
            "Each member",
            lambda base: self._bag(base=base),
            {"tree": "A tree", "linear": "A linear model", "neural": "A small neural network"},
        )
        self.sampling = Choice(
            "Sampling",
            lambda way: self._bag(sampling=way),
            {"under": "Shrink the common class", "over": "Grow the rare class"},
        )
        self.members = Number("Members", 1, 500, 0, lambda members: self._bag(members=members))
        self.replacement = tick_box("Draw with replacement", lambda on: self._bag(replacement=on))
        self.voting = tick_box("Vote, not average", lambda on: self._bag(voting=on))
        fields = form({"Each member": self.base, "Sampling": self.sampling, "Members": self.members})
        self._bagging = panel(column(fields, row(self.replacement, self.voting, None)))
        self.setLayout(column(self.model, self._bagging))

    def _bag(self, **changes: Any) -> None:
        self._draft.edit(bagging=replace(self._draft.recipe.bagging, **changes))

    def refresh(self) -> None:
        recipe = self._draft.recipe
        self.model.select(recipe.model)
        self._bagging.setVisible(recipe.model == "balanced-bagging")
        self.base.select(recipe.bagging.base)
        self.sampling.select(recipe.bagging.sampling)
        self.members.show_value(recipe.bagging.members)
        self.replacement.setChecked(recipe.bagging.replacement)
        self.voting.setChecked(recipe.bagging.voting)


class SuspectBanner(Banner):
    def __init__(self, draft: Draft) -> None:
        super().__init__(closable=False)
        self._draft = draft

    def refresh(self, dataset: Dataset) -> None:
        names, draft = [column_role.name for column_role in dataset.suspects], self._draft
        text = (
            f"Suspiciously good at predicting the class: {words.names(names)}. A column that is only known "
            "after "
            "the outcome makes every score too high."
        )
        set_aside = (
            "Set aside",
            lambda: draft.edit(roles=draft.recipe.roles | dict.fromkeys(names, "set-aside")),
        )
        self.tell(text if names else "", "warning", [set_aside])
