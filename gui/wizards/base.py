"""What both wizards share: a private draft, and pages that follow it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QWidget, QWizard, QWizardPage

from engine.sampling.advice import advise
from gui.draft import Draft, State
from gui.pages.columns import ColumnList
from gui.pages.target import TargetPicker
from gui.tasks import TaskRunner
from gui.widgets import column, label, restyle, undo_and_redo

_ADVICE_SENTENCES = 2  # The strategy page gives the rest.


class DraftPage(QWizardPage):
    """Is built when it is first shown, and redraws whenever the draft changes while it is shown."""

    TITLE = ""
    PURPOSE = ""

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft = draft
        self.heading = label(self.TITLE, "lead")
        self.purpose = label(self.PURPOSE, "aside")
        self.setAccessibleName(self.TITLE)
        draft.changed.connect(self._follow_draft)

    def build(self, draft: Draft) -> QLayout:
        raise NotImplementedError

    def _follow_draft(self) -> None:
        if self.wizard() and self.wizard().currentPage() is self:
            self.initializePage()

    def initializePage(self) -> None:
        if self.layout() is None:
            body = self.build(self.draft)
            self.setLayout(column(self.heading, self.purpose, body, margin=14, stretch=body))
        self.refresh()
        self.completeChanged.emit()

    def refresh(self) -> None:
        """Shows the draft as it is now."""

    def isComplete(self) -> bool:
        return self.draft.settled and self.draft.dataset is not None


class ColumnsPage(DraftPage):
    TITLE = "Target and columns"
    PURPOSE = (
        "The target holds the classes. Predictors are the columns that a model may learn them from. "
        "Click a kind or a role to change it."
    )

    def build(self, draft: Draft) -> QLayout:
        self.target = TargetPicker(draft)
        self.columns = ColumnList(draft)
        self.advice = label()
        return column(self.target, self.advice, self.columns, stretch=self.columns)

    def refresh(self) -> None:
        dataset = self.draft.dataset
        sentences = advise(dataset).sentences[:_ADVICE_SENTENCES] if dataset else []
        self.advice.setText(" ".join(sentences))


class DraftWizard(QWizard):
    def __init__(self, parent: QWidget, runner: TaskRunner, state: State, title: str, finish: str) -> None:
        super().__init__(parent)
        self.setWindowTitle(title)
        self.setWizardStyle(QWizard.WizardStyle.ModernStyle)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.draft = Draft(self, runner, state)
        self.addActions(undo_and_redo(self.draft.history, self))
        self.setOption(QWizard.WizardOption.NoBackButtonOnStartPage)
        self.setButtonText(QWizard.WizardButton.FinishButton, finish)
        for which in (QWizard.WizardButton.NextButton, QWizard.WizardButton.FinishButton):
            self.button(which).setProperty("primary", True)
            restyle(self.button(which))
        self.currentIdChanged.connect(self._refresh_current_page)
        self.resize(960, 650)

    def _refresh_current_page(self) -> None:
        """Going back also shows the draft as it is now."""
        page = self.currentPage()
        if isinstance(page, DraftPage):
            page.initializePage()
