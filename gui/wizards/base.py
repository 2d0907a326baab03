"""What both wizards share: a private draft, and pages that follow it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QAbstractButton, QLayout, QWidget, QWizard, QWizardPage

from engine.sampling.advice import advise
from gui.draft import Draft
from gui.large_files import PassProgress, SampleNote
from gui.pages.columns import ColumnList
from gui.pages.target import TargetPicker
from gui.screen import resize_within_screen
from gui.state import State
from gui.tasks import TaskRunner
from gui.widgets import clear, column, label, restyle, row, undo_and_redo

_SIZE = (1100, 660)
_ADVICE_SENTENCES = 2  # The strategy page gives the rest.


class DraftPage(QWizardPage):
    """Is built when it is first shown, and redraws whenever the draft changes while it is shown."""

    TITLE = ""
    STEP = ""
    """A word for it among the wizard's steps."""
    PURPOSE = ""
    SHOWS_SAMPLE = False
    """Whether the page itself says what was drawn from a large file."""
    SHOWS_REFUSALS = False
    """Whether the page itself says why an edit was refused."""

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self.draft = draft
        self.heading = label(self.TITLE, "lead")
        self.purpose = label(self.PURPOSE, "aside")
        self._trail = row()
        self.shown_state: State | None = None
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
            top = row(self.heading, self._trail, stretch=self.heading)
            layout = column(top, self.purpose, body, margin=14, stretch=body)
            if self.draft.state.table.sample:
                note = SampleNote(self.draft, not self.SHOWS_SAMPLE, not self.SHOWS_REFUSALS)
                layout.insertWidget(layout.indexOf(self.purpose) + 1, note)
                layout.addWidget(PassProgress(self.draft))
            self.setLayout(layout)
        self.shown_state = self.draft.state
        self.refresh()
        self._show_trail()
        self.completeChanged.emit()

    def _show_trail(self) -> None:
        wizard = self.wizard()
        assert isinstance(wizard, DraftWizard)
        pages = wizard.route()
        if self not in pages:
            return  # An undo has just taken this page off the route.
        clear(self._trail)
        for page in pages:
            self._trail.addWidget(label(page.STEP, "step" if page is self else "aside", wrap=False))
            if page is not pages[-1]:
                self._trail.addWidget(label("›", "aside", wrap=False))
        self._trail.addSpacing(12)
        self._trail.addWidget(label(f"Step {pages.index(self) + 1} of {len(pages)}", "strong", wrap=False))

    def refresh(self) -> None:
        """Shows the draft as it is now."""

    def isComplete(self) -> bool:
        return self.draft.settled and self.draft.dataset is not None


class ColumnsPage(DraftPage):
    TITLE = "Target and columns"
    STEP = "Columns"
    SHOWS_REFUSALS = True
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
        # On Windows, Qt starts in another style, and leaves that style's back arrow on top of the pages.
        for arrow in self.findChildren(QAbstractButton, options=Qt.FindChildOption.FindDirectChildrenOnly):
            arrow.hide()
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.draft = Draft(self, runner, state)
        self.addActions(undo_and_redo(self.draft.history, self))
        self.setOption(QWizard.WizardOption.NoBackButtonOnStartPage)
        self.setButtonText(QWizard.WizardButton.FinishButton, finish)
        for which in (QWizard.WizardButton.NextButton, QWizard.WizardButton.FinishButton):
            self.button(which).setProperty("primary", True)
            restyle(self.button(which))
        self.finished.connect(lambda: runner.cancel(self.draft))
        self.currentIdChanged.connect(self._refresh_current_page)
        resize_within_screen(self, *_SIZE)

    def route(self) -> list[DraftPage]:
        """The pages that the present choices lead through."""
        return [page for page in map(self.page, self.pageIds()) if isinstance(page, DraftPage)]

    def _refresh_current_page(self) -> None:
        """Going back also shows the draft as it is now."""
        page = self.currentPage()
        if isinstance(page, DraftPage) and (
            page.shown_state is not self.draft.state or not self.draft.settled
        ):
            page.initializePage()
