"""The Rebalance wizard."""

from PySide6.QtWidgets import QWidget

from engine.sampling.registry import STRATEGIES
from gui.state import State
from gui.tasks import TaskRunner
from gui.wizards.base import ColumnsPage, DraftPage, DraftWizard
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

    @property
    def _skips_ratio(self) -> bool:
        return STRATEGIES[self.draft.recipe.strategy].aim == "nothing"

    def route(self) -> list[DraftPage]:
        pages = super().route()
        if self._skips_ratio:
            del pages[RATIO]
        return pages

    def nextId(self) -> int:
        if self.currentId() == STRATEGY and self._skips_ratio:
            return REVIEW
        return super().nextId()
