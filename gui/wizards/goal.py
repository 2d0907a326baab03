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
# What follows the required share, for the goals that have one.
_REQUIREMENTS = {
    "recall": "of flags must be right (precision)",
    "precision": "of cases must be caught (recall)",
}
_MIN_COST = 0.01
_MAX_COST = 1e9


def _cost_field(name: str, changed: Callable[[float], None]) -> Number:
    return Number(name, _MIN_COST, _MAX_COST, decimals=2, changed=changed)


class GoalEditor(QWidget):
    def __init__(self, changed: Callable[[Goal], None], ranking: bool = True) -> None:
        """Without `ranking`, the goal that no threshold can change is not offered."""
        super().__init__()
        self.goal = Goal()
        self._changed = changed
        self._options = {metric: title for metric, title in _GOALS.items() if ranking or metric != "pr_auc"}
        self.choice = Choice("What matters", lambda metric: self._edit(metric=metric), self._options)

        self.required = Number(
            "Required share", 1, 100, decimals=0, changed=lambda percent: self._edit(required=percent / 100)
        )
        self.required.setSuffix("%")
        self._requirement = label(wrap=False)
        self._required_panel = panel(
            row(label("At least", wrap=False), self.required, self._requirement, None)
        )

        self.miss_cost = _cost_field("Cost of a miss", lambda cost: self._edit(miss_cost=cost))
        self.alarm_cost = _cost_field("Cost of a false alarm", lambda cost: self._edit(alarm_cost=cost))
        miss_title = label("A miss costs", wrap=False)
        alarm_title = label("an alarm", wrap=False)
        self._costs_panel = panel(row(miss_title, self.miss_cost, alarm_title, self.alarm_cost, None))

        self.setLayout(column(self.choice, self._required_panel, self._costs_panel))

    def _edit(self, **changes: Any) -> None:
        self.show_goal(replace(self.goal, **changes))
        self._changed(self.goal)

    def show_goal(self, goal: Goal) -> None:
        if goal.metric not in self._options:
            goal = replace(goal, metric="f1")
        self.goal = goal
        self.choice.select(goal.metric)
        self.required.show_value(100 * goal.required)
        self.miss_cost.show_value(goal.miss_cost)
        self.alarm_cost.show_value(goal.alarm_cost)
        self._requirement.setText(_REQUIREMENTS.get(goal.metric, ""))
        self._required_panel.setVisible(goal.metric in _REQUIREMENTS)
        self._costs_panel.setVisible(goal.metric == "cost")
