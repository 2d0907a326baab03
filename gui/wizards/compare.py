"""The Compare wizard: "Find the best for me"."""

from PySide6.QtWidgets import QLayout, QRadioButton, QWidget

from gui.draft import Draft
from gui.state import State
from gui.tasks import TaskRunner
from gui.widgets import Choice, column, label, panel, scrolling, show_if_text, tick_box
from gui.wizards.base import ColumnsPage, DraftPage, DraftWizard
from gui.wizards.goal import GoalEditor
from gui.wizards.testing import ModelEditor, SplitChoice, SuspectBanner

_EFFORTS = {
    "quick": "Quick: the commonest strategies, in a few seconds",
    "normal": "Normal: ten to twenty seconds",
    "thorough": "Thorough: every strategy and every model, in a minute or more",
}
_DESTINATIONS = {
    "here": (
        "Here, in EvenSheet",
        "The search finds the best model and threshold, and says whether rebalancing adds anything. "
        "Choose this too if you will tune the threshold yourself in another tool.",
    ),
    "elsewhere": (
        "Elsewhere, in a tool left at its defaults",
        "The search finds the file that does most for five usual models at their default threshold: "
        "logistic regression, a tree, nearest neighbours, a forest and boosting.",
    ),
}
_ANY_MODEL = {"here": "Any: find the best model too", "elsewhere": "Not sure: try five usual models"}
_EXPLANATION_INDENT = 24  # In pixels, to stand under a radio button's text.


class PredictInPage(DraftPage):
    TITLE = "Where will the predictions be made?"
    STEP = "Purpose"
    PURPOSE = "The best choice differs, because most tools flag a row only above a probability of 0.5."

    def build(self, draft: Draft) -> QLayout:
        self.options: dict[str, QRadioButton] = {}
        answers = column(margin=12)
        for predict_in, (title, explanation) in _DESTINATIONS.items():
            option = QRadioButton(title)
            option.clicked.connect(lambda _, chosen=predict_in: draft.edit(predict_in=chosen))
            self.options[predict_in] = option
            aside = label(explanation, "aside")
            aside.setIndent(_EXPLANATION_INDENT)
            answers.addWidget(option)
            answers.addWidget(aside)
            answers.addSpacing(12)
        answers.addStretch(1)
        page = panel(answers, "paper")
        return column(page, stretch=page)

    def isComplete(self) -> bool:
        """The next page is where a missing target is chosen."""
        return self.draft.settled

    def refresh(self) -> None:
        self.options[self.draft.recipe.predict_in].setChecked(True)


class SearchPage(DraftPage):
    TITLE = "What to search for"
    STEP = "Search"
    PURPOSE = (
        "Strategies, ratios and models are compared on training rows. "
        "Only the one that you pick is scored on the test rows."
    )

    def build(self, draft: Draft) -> QLayout:
        self.goal = GoalEditor(lambda goal: draft.edit(goal=goal))
        self.model = ModelEditor(draft, _ANY_MODEL["here"])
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
        if self.draft.dataset:
            self.goal.show_dataset(self.draft.dataset)
        self.goal.show_goal(self.draft.recipe.goal)
        predict_in = self.draft.recipe.predict_in
        self.model.model.setItemText(0, _ANY_MODEL[predict_in])
        self.model.refresh()
        self.movable.setVisible(predict_in == "here")
        self.split.refresh()
        show_if_text(self.message, self.draft.state.problem)
        if self.draft.dataset:
            self.suspects.refresh(self.draft.dataset)


class CompareWizard(DraftWizard):
    def __init__(self, parent: QWidget, runner: TaskRunner, state: State) -> None:
        super().__init__(parent, runner, state, "Find the best for me", "Search")
        self.search = SearchPage(self.draft)
        self.addPage(PredictInPage(self.draft))
        self.addPage(ColumnsPage(self.draft))
        self.addPage(self.search)
