"""What a job is doing, how far it is, and the button that stops it."""

from collections.abc import Callable

from PySide6.QtWidgets import QProgressBar, QWidget

from gui.widgets import button, label, row

_PROGRESS_STEPS = 1000
_STEP_WIDTH = 300  # In pixels, so that the bar does not move with every step.


class ProgressStrip(QWidget):
    def __init__(self, cancel: Callable[[], object], margin: int = 8) -> None:
        super().__init__()
        self.step = label(wrap=False)
        self.step.setMinimumWidth(_STEP_WIDTH)
        self.bar = QProgressBar()
        self.bar.setTextVisible(False)
        self.bar.setMaximum(_PROGRESS_STEPS)
        self.bar.setAccessibleName("Progress")
        self.cancel_button = button("Cancel", cancel)
        self.setLayout(row(self.step, self.bar, self.cancel_button, margin=margin, stretch=self.bar))

    def show_progress(self, step: str, share_done: float) -> None:
        self.step.setText(f"{step}…")
        # With a maximum of 0, the bar shows only that something is going on.
        self.bar.setMaximum(_PROGRESS_STEPS if share_done else 0)
        self.bar.setValue(round(_PROGRESS_STEPS * share_done))
