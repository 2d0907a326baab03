"""The choice of what matters, shared by both wizards and the threshold page."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from PySide6.QtWidgets import QFormLayout, QWidget

from engine.recipe import Goal
from engine.table.dataset import Dataset
from gui.widgets import Choice, Number, column, label, panel, row

_GOALS = {
    "f1": "Catching cases and avoiding false alarms alike (F1)",
    "pr_auc": "Putting the likeliest cases first (ranking quality)",
    "balanced_accuracy": "Being right about every class equally (balanced accuracy)",
    "kappa": "Agreeing with the truth beyond chance (kappa)",
    "recall": "Catching the most, with enough flags right",
    "precision": "The fewest false alarms, with enough cases caught",
    "cost": "The lowest cost of misses and false alarms",
    "capacity": "The most cases in the rows that we can check",
}
# What follows the required share, for the goals that have one.
_REQUIREMENTS = {
    "recall": "of flags must be right (precision)",
    "precision": "of cases must be caught (recall)",
}
_MIN_COST = 0.01
_MAX_COST = 1e9
_MAX_ROWS = 1e9


def _cost_field(name: str, changed: Callable[[float], None], lowest: float = _MIN_COST) -> Number:
    return Number(name, lowest, _MAX_COST, decimals=2, changed=changed)


class GoalEditor(QWidget):
    def __init__(self, changed: Callable[[Goal], None], ranking: bool = True) -> None:
        """Without `ranking`, the goals that no threshold or boost can change are not offered."""
        super().__init__()
        self.goal = Goal()
        self._changed = changed
        self._ranking = ranking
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
        self.alarm_cost = _cost_field("Cost of a false alarm", lambda cost: self._edit(alarm_cost=cost), 0)
        self.check_cost = _cost_field("Cost of every check", lambda cost: self._edit(check_cost=cost), 0)
        self.amount = Choice("What a miss costs", lambda name: self._edit(miss_cost_column=name))
        self._offer_amounts([])
        self.saved = Number("Share saved", 1, 100, 0, lambda percent: self._edit(saved_share=percent / 100))
        self.saved.setSuffix("%")
        costs = QFormLayout()
        costs.setContentsMargins(0, 0, 0, 0)
        costs.addRow("A miss costs", row(self.amount, self.miss_cost, stretch=self.amount))
        costs.addRow("Every check costs", self.check_cost)
        costs.addRow("A false alarm adds", self.alarm_cost)
        costs.addRow("Catching a case saves", self.saved)
        self._costs_panel = panel(costs)

        self._file_rows = 1
        self.capacity = Number("Rows to check", 1, _MAX_ROWS, 0, lambda rows: self._edit(capacity=rows))
        self.capacity_of = Number("Out of", 1, _MAX_ROWS, 0, lambda rows: self._edit(capacity_of=rows))
        self._capacity_panel = panel(
            row(
                label("We can check", wrap=False),
                self.capacity,
                label("rows of", wrap=False),
                self.capacity_of,
                None,
            )
        )

        self.setLayout(column(self.choice, self._required_panel, self._costs_panel, self._capacity_panel))

    def show_dataset(self, dataset: Dataset) -> None:
        self._file_rows = dataset.table.whole_rows
        self._offer_amounts(
            [
                each.name
                for each in dataset.column_roles
                if each.column.kind == "number" and each.role != "target"
            ]
        )
        if len(dataset.classes.labels) > 2 and not self._ranking:
            del self._options["capacity"]
            self.choice.offer(self._options)

    def _offer_amounts(self, names: Sequence[str]) -> None:
        self.amount.update_options({None: "A fixed sum", **{name: f"Its {name}" for name in names}})

    def _edit(self, **changes: Any) -> None:
        goal = replace(self.goal, **changes).for_file(self._file_rows)
        if not goal.alarm_cost and not goal.check_cost:
            goal = replace(goal, alarm_cost=_MIN_COST)  # With free checks, every row would be flagged.
        if goal.metric != "cost":
            goal = replace(goal, miss_cost_column=None)  # Hidden, it would still order the ranked list.
        self.show_goal(goal)
        self._changed(self.goal)

    def show_goal(self, goal: Goal) -> None:
        if goal.metric not in self._options:
            goal = replace(goal, metric="f1")
        self.goal = goal
        self.choice.select(goal.metric)
        self.required.show_value(100 * goal.required)
        self.miss_cost.show_value(goal.miss_cost)
        self.alarm_cost.show_value(goal.alarm_cost)
        self.check_cost.show_value(goal.check_cost)
        self.saved.show_value(100 * goal.saved_share)
        self.amount.select(goal.miss_cost_column)
        self.miss_cost.setVisible(goal.miss_cost_column is None)
        self.capacity.show_value(goal.capacity)
        self.capacity_of.show_value(goal.capacity_of or self._file_rows)
        self._capacity_panel.setVisible(goal.metric == "capacity")
        self._requirement.setText(_REQUIREMENTS.get(goal.metric, ""))
        self._required_panel.setVisible(goal.metric in _REQUIREMENTS)
        self._costs_panel.setVisible(goal.metric == "cost")
