"""Settings for the test rows and the model, shared by both wizards."""

from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.models.catalogue import AUTO, MODELS
from engine.table.column import Column
from engine.table.dataset import Dataset
from engine.table.roles import ColumnRole
from gui.draft import Draft
from gui.notices import suspects_notice
from gui.widgets import Banner, Choice, Number, column, form, panel, row, tick_box

_MIN_GROUPS = 5
_MAX_GROUPS_PER_ROW = 0.9
"""A column with more distinct values than this hardly groups the rows at all."""
_MAX_MEMBERS = 500

_Split = tuple[str | None, str | None]
"""A recipe's `group_by` and `test_latest`."""


def _can_group_by(candidate: Column) -> bool:
    max_groups = _MAX_GROUPS_PER_ROW * len(candidate.cells)
    return candidate.kind != "date" and _MIN_GROUPS <= candidate.distinct <= max_groups


class SplitChoice(Choice):
    """How the test rows are picked."""

    def __init__(self, draft: Draft) -> None:
        super().__init__("How test rows are picked", self._choose)
        self._draft = draft
        self._offered_for: tuple[ColumnRole, ...] = ()

    def _choose(self, split: _Split) -> None:
        group_by, test_latest = split
        self._draft.edit(group_by=group_by, test_latest=test_latest)

    def refresh(self) -> None:
        current = (self._draft.recipe.group_by, self._draft.recipe.test_latest)
        if self._offered_for is not self._draft.state.column_roles or current not in self._values:
            self._offered_for = self._draft.state.column_roles
            self._offer_splits(current)
        self.select(current)

    def _offer_splits(self, current: _Split) -> None:
        candidates = [
            column_role.column
            for column_role in self._draft.state.column_roles
            if column_role.role != "target" and column_role.column.distinct > 1
        ]
        date_names = [candidate.name for candidate in candidates if candidate.kind == "date"]
        group_names = [candidate.name for candidate in candidates if _can_group_by(candidate)]

        splits: dict[_Split, str] = {(None, None): "At random, keeping the class shares"}
        splits |= {(None, name): f"The latest rows by {name}" for name in date_names}
        splits |= {(name, None): f"Whole groups of {name}" for name in group_names}
        if self._draft.state.table.preparation.is_test is not None:
            splits = {(None, None): "Your own test rows"}
            splits |= {(name, None): f"Your own, and no training on their {name}" for name in group_names}
        splits.setdefault(current, "As in the recipe")
        self.offer(splits)


class ModelEditor(QWidget):
    def __init__(self, draft: Draft, auto_title: str) -> None:
        super().__init__()
        self._draft = draft
        titles = {AUTO: auto_title} | {name: model.title for name, model in MODELS.items()}
        self.model = Choice("Model", lambda model: draft.edit(model=model), titles)
        self.base = Choice(
            "Each member",
            lambda base: self._edit_bagging(base=base),
            {"tree": "A tree", "linear": "A linear model", "neural": "A small neural network"},
        )
        self.sampling = Choice(
            "Sampling",
            lambda sampling: self._edit_bagging(sampling=sampling),
            {"under": "Shrink the common class", "over": "Grow the rare class"},
        )
        self.members = Number(
            "Members", 1, _MAX_MEMBERS, 0, lambda members: self._edit_bagging(members=members)
        )
        self.replacement = tick_box("Draw with replacement", lambda on: self._edit_bagging(replacement=on))
        self.voting = tick_box("Vote, not average", lambda on: self._edit_bagging(voting=on))
        fields = form({"Each member": self.base, "Sampling": self.sampling, "Members": self.members})
        self._bagging = panel(column(fields, row(self.replacement, self.voting, None)))
        self.setLayout(column(self.model, self._bagging))

    def _edit_bagging(self, **changes: Any) -> None:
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
        notice = suspects_notice([column_role.name for column_role in dataset.suspects])
        (set_aside,) = notice.alternatives
        action = (set_aside.title, lambda: self._draft.adopt(set_aside.edit(self._draft.recipe)))
        self.tell(notice.text if dataset.suspects else "", "warning", [action])
