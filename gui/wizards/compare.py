"""The Compare wizard: "Find the best for me"."""

from PySide6.QtWidgets import QLayout, QWidget

from gui.draft import Draft, State
from gui.tasks import TaskRunner
from gui.widgets import Choice, column, label, panel, scrolling, show_if_text, tick_box
from gui.wizards.base import ColumnsPage, DraftPage, DraftWizard
from gui.wizards.goal import GoalEditor
from gui.wizards.testing import ModelEditor, SplitChoice, SuspectBanner

_EFFORTS = {
    "quick": "Quick: the commonest strategies, in a few seconds",
    "normal": "Normal: about ten seconds",
    "thorough": "Thorough: every strategy and every model, in a minute or more",
}


class SearchPage(DraftPage):
    TITLE = "What to search for"
    PURPOSE = (
        "Strategies, ratios and models are compared on training rows. "
        "Only the one that you pick is scored on the test rows."
    )

    def build(self, draft: Draft) -> QLayout:
        self.goal = GoalEditor(lambda goal: draft.edit(goal=goal))
        self.model = ModelEditor(draft, "Any: find the best model too")
        self.split = SplitChoice(draft)
        self.movable = tick_box(
            "It lets me move the threshold: the probability from which a row is flagged", lambda _: None
        )
        self.movable.setChecked(True)
        self.effort = Choice("How long to search", lambda _: None, _EFFORTS)
        self.effort.select("normal")
        self.suspects = SuspectBanner(draft)
        self.message = label(tone="warning")
        questions = column(
            label("What matters most to you?", "strong"),
            self.goal,
            label("Which model will you use afterwards?", "strong"),
            self.model,
            self.movable,
            label("How long should the search take?", "strong"),
            self.effort,
            label("How should test rows be picked?", "strong"),
            self.split,
            None,
            margin=12,
        )
        page = scrolling(panel(questions, "paper"))
        return column(self.suspects, page, self.message, stretch=page)

    def isComplete(self) -> bool:
        return self.draft.settled and self.draft.state.split is not None

    def refresh(self) -> None:
        self.goal.show_goal(self.draft.recipe.goal)
        self.model.refresh()
        self.split.refresh()
        show_if_text(self.message, self.draft.state.problem)
        if self.draft.dataset:
            self.suspects.refresh(self.draft.dataset)


class CompareWizard(DraftWizard):
    def __init__(self, parent: QWidget, runner: TaskRunner, state: State) -> None:
        super().__init__(parent, runner, state, "Find the best for me", "Search")
        self.search = SearchPage(self.draft)
        self.addPage(ColumnsPage(self.draft))
        self.addPage(self.search)
