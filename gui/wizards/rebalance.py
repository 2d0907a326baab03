"""The Rebalance wizard."""

from PySide6.QtWidgets import QWidget

from engine.sampling.registry import STRATEGIES
from gui.draft import State
from gui.tasks import TaskRunner
from gui.wizards.base import ColumnsPage, DraftWizard
from gui.wizards.ratio import RatioPage
from gui.wizards.review import ReviewPage
from gui.wizards.strategy import StrategyPage

COLUMNS, STRATEGY, RATIO, REVIEW = range(4)


class RebalanceWizard(DraftWizard):
    def __init__(self, parent: QWidget, runner: TaskRunner, state: State) -> None:
        super().__init__(parent, runner, state, "Rebalance", "Run")
        for page in (ColumnsPage, StrategyPage, RatioPage, ReviewPage):
            self.addPage(page(self.draft))

    def nextId(self) -> int:
        """A strategy that aims at no ratio skips that page."""
        if self.currentId() == STRATEGY and STRATEGIES[self.draft.recipe.strategy].aim == "nothing":
            return REVIEW
        return super().nextId()
