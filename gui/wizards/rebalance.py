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
    def __init__(self, parent: QWidget, runner: TaskRunner, state: State, preselect: bool) -> None:
        """`preselect` is for when the user has not yet chosen a strategy."""
        super().__init__(parent, runner, state, "Rebalance", "Run")
        self.addPage(ColumnsPage(self.draft))
        self.addPage(StrategyPage(self.draft, preselect))
        self.addPage(RatioPage(self.draft))
        self.addPage(ReviewPage(self.draft))

    def nextId(self) -> int:
        """A strategy that aims at no ratio skips that page."""
        if self.currentId() == STRATEGY and STRATEGIES[self.draft.recipe.strategy].aim == "nothing":
            return REVIEW
        return super().nextId()
