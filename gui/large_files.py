"""What the window says of a file that is too large to hold: how far it has been read, and what its sample is."""

from PySide6.QtWidgets import QWidget

from engine import words
from engine.table.table import Table
from gui.draft import Draft
from gui.progress_strip import ProgressStrip
from gui.widgets import Banner, column, label, show_if_text


def rows_held(table: Table) -> str:
    """Empty for a table that holds its whole file."""
    if table.is_head:
        return "the first rows"
    return "the sample" if table.sample else ""


def about_counts(table: Table) -> str:
    """For a step's dialog."""
    return (
        f"The values and counts here are those of {rows_held(table)}, and are not in proportion to the file. "
        "The step itself applies to every row."
    )


class PassProgress(ProgressStrip):
    """Shows while an edit has the file read again. That is no main job, and stops none."""

    def __init__(self, draft: Draft, has_cancel: bool = True) -> None:
        super().__init__(draft.stop, margin=0)
        self._draft = draft
        self.cancel_button.setVisible(has_cancel)
        draft.progressed.connect(self._follow_pass)
        draft.changed.connect(self._hide_if_settled)
        self.hide()

    def _follow_pass(self, step: str, share_done: float) -> None:
        draft = self._draft
        if draft.state.table.source.is_large or draft.recipe.reading != draft.state.recipe.reading:
            self.show_progress(step, share_done)
            self.show()

    def _hide_if_settled(self) -> None:
        if self._draft.settled:
            self.hide()


class FirstRowsBanner(Banner):
    """Shows until the file has been read to its end, and offers to go on if that was stopped."""

    def __init__(self, draft: Draft) -> None:
        super().__init__(closable=False)
        self._draft = draft
        draft.changed.connect(self.refresh)
        draft.refused.connect(self.refresh)

    def refresh(self, refusal: str = "") -> None:
        draft = self._draft
        table = draft.state.table
        first_rows = f"its first {words.count(len(table))}"
        if not table.is_head:
            self.hide()
        elif draft.settled:
            why = refusal or "To count the classes and rebalance, it must be read to its end."
            self.tell(
                f"The file is large, and these are only {first_rows}. {why}",
                "problem" if refusal else "warning",
                [("Try again" if refusal else "Read the whole file", draft.read_to_the_end)],
            )
        else:
            self.tell(f"The file is large. These are {first_rows}, while its classes are counted.")


class SampleNote(QWidget):
    """For a wizard's page: what the sample is, and why another could not be drawn."""

    def __init__(self, draft: Draft, shows_sample: bool, shows_refusals: bool) -> None:
        super().__init__()
        self._draft = draft
        self._shows_sample = shows_sample
        self._note = label(tone="note")
        self._problem = label(tone="problem")
        self.setLayout(column(self._note, self._problem))
        draft.changed.connect(self._refresh)
        if shows_refusals:
            draft.refused.connect(self._refuse)
        self._refresh()

    def _refresh(self) -> None:
        dataset = self._draft.dataset
        show_if_text(self._note, dataset.sample_note if dataset and self._shows_sample else "")
        self._problem.hide()

    def _refuse(self, reason: str) -> None:
        show_if_text(self._problem, reason)
