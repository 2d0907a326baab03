"""The choice of what matters, shared by both wizards and the threshold page."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QWidget

from engine.recipe import Goal
from gui.widgets import Choice, Number, column, label, panel, row

_GOALS = {
    "f1": "Catching cases and avoiding false alarms alike (F1)",
    "pr_auc": "Putting the likeliest cases first (ranking quality)",
    "balanced_accuracy": "Being right about every class equally (balanced accuracy)",
    "kappa": "Agreeing with the truth beyond chance (kappa)",
    "recall": "Catching the most, with enough flags right",
    "precision": "The fewest false alarms, with enough cases caught",
    "cost": "The lowest cost of misses and false alarms",
}


class GoalEditor(QWidget):
    def __init__(self, changed: Callable[[Goal], None], ranking: bool = True) -> None:
        super().__init__()
        self.goal, self._changed = Goal(), changed
        self._options = {metric: title for metric, title in _GOALS.items() if ranking or metric != "pr_auc"}
        self.choice = Choice("What matters", lambda metric: self._edit(metric=metric), self._options)
        self.required = Number("Required share", 1, 100, 0, lambda share: self._edit(required=share / 100))
        self.required.setSuffix("%")
        self.miss_cost = Number("Cost of a miss", 0.01, 1e9, 2, lambda cost: self._edit(miss_cost=cost))
        self.alarm_cost = Number(
            "Cost of a false alarm", 0.01, 1e9, 2, lambda cost: self._edit(alarm_cost=cost)
        )
        self._demand = label(wrap=False)
        self._required = panel(row(label("At least", wrap=False), self.required, self._demand, None))
        self._costs = panel(
            row(
                label("A miss costs", wrap=False),
                self.miss_cost,
                label("an alarm", wrap=False),
                self.alarm_cost,
                None,
            )
        )
        self.setLayout(column(self.choice, self._required, self._costs))

    def _edit(self, **changes: Any) -> None:
        self.show_goal(replace(self.goal, **changes))
        self._changed(self.goal)

    def show_goal(self, goal: Goal) -> None:
        self.goal = goal = goal if goal.metric in self._options else replace(goal, metric="f1")
        self.choice.select(goal.metric)
        self.required.show_value(100 * goal.required)
        self.miss_cost.show_value(goal.miss_cost)
        self.alarm_cost.show_value(goal.alarm_cost)
        self._demand.setText(
            "of flags must be right (precision)"
            if goal.metric == "recall"
            else "of cases must be caught (recall)"
        )
        self._required.setVisible(goal.metric in ("recall", "precision"))
        self._costs.setVisible(goal.metric == "cost")
