"""Choosing a threshold, on training rows that the model did not see. Test rows come in only afterwards."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QSlider, QTabWidget, QWidget

from engine import words
from engine.evaluation.evaluate import Evaluation
from engine.models.metrics import confusion
from engine.models.threshold import Curve, DecisionRule, tune
from engine.recipe import Goal
from engine.report import charts
from engine.report.blocks import Plot
from engine.report.tables import confusion_grid, figures_grid, thresholds_grid
from engine.runs import Run
from gui.chart_view import ChartView
from gui.report_view import TextTableView
from gui.tasks import TaskRunner
from gui.widgets import Number, button, column, form, label, panel, row, scrolling
from gui.wizards.goal import GoalEditor

_SLIDER_STEPS = 500


class _Page(QWidget):
    def __init__(
        self, run: Run, found: Evaluation, runner: TaskRunner, retune: Callable[[DecisionRule], None]
    ) -> None:
        super().__init__()
        self.run, self.rule, self._runner = run, found.rule, runner
        self.probabilities, self.labels = found.balanced.out_of_fold, found.balanced.labels
        self.matrix, self.figures = TextTableView("Confusion matrix"), TextTableView("Metrics")
        self.goal = GoalEditor(self._find_best, ranking=False)
        self.goal.show_goal(run.recipe.goal)
        self.best_button = button("Find the best", lambda: self._find_best(self.goal.goal))
        self.use_button = button(
            "Use this, and score it on the test rows" if found.on_test_rows else "Use this",
            lambda: retune(self.rule),
            primary=True,
        )
        runner.busy_changed.connect(self._follow_runner)
        self._follow_runner()

    def _follow_runner(self) -> None:
        self.use_button.setEnabled(not self._runner.busy)

    def _lay_out(self, explanation: str, controls: QLayout, right: QWidget) -> None:
        source = (
            f"These figures are for {words.count(len(self.labels), 'training row')}, each predicted by a "
            "model that never saw it."
        )
        left = column(
            label(explanation),
            self.goal,
            row(self.best_button, self.use_button, stretch=self.use_button),
            controls,
            self.matrix,
            self.figures,
            label(source, "aside"),
            None,
            margin=4,
        )
        side = scrolling(panel(left))
        side.setFixedWidth(490)
        self.setLayout(row(side, right, stretch=right))

    def _find_best(self, goal: Goal) -> None:
        self._runner.start(
            lambda _: tune(self.probabilities, self.labels, goal, self.rule.averaging, exact=True),
            self.show_rule,
            lane=self,
        )

    def show_rule(self, rule: DecisionRule) -> None:
        self.rule = rule
        counts = confusion(self.labels, rule.predict(self.probabilities), rule.averaging.n_classes)
        self.matrix.show_table(confusion_grid(counts, self.run.dataset.classes.labels))
        self.figures.show_table(figures_grid(counts, rule.averaging, self.goal.goal))

    def curve(self) -> Curve:
        positive = self.rule.averaging.positive
        return Curve.of(self.probabilities[:, positive], self.labels == positive)


class ThresholdPage(_Page):
    def __init__(
        self, run: Run, found: Evaluation, runner: TaskRunner, retune: Callable[[DecisionRule], None]
    ) -> None:
        super().__init__(run, found, runner, retune)
        self._curve = self.curve()
        # Rare classes have their useful thresholds near 0, so the slider gives that end more room.
        self._stops = np.linspace(0, 1, _SLIDER_STEPS + 1) ** 2
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_SLIDER_STEPS)
        self.slider.setPageStep(25)
        self.slider.setAccessibleName("Threshold")
        self.slider.valueChanged.connect(lambda stop: self._set(float(self._stops[stop])))
        self.number = Number("Threshold", 0, 1, 4, self._set)
        self.number.setSingleStep(0.01)
        self.charts = [ChartView(chart) for chart in self._charts()]
        table = TextTableView("Table of thresholds", whole=False)
        table.show_table(thresholds_grid(self._curve))
        tabs = QTabWidget()
        tabs.addTab(panel(row(*self.charts[:2])), "Curves")
        tabs.addTab(self.charts[2], "Gains")
        tabs.addTab(panel(column(table, row(None, button("Copy table", table.copy)))), "Table of thresholds")
        name = words.quoted(run.dataset.classes.labels[found.rule.averaging.positive])
        explanation = (
            f"A row is flagged as {name} when its probability reaches the threshold. A lower one catches "
            "more cases, with more false alarms."
        )
        self._lay_out(explanation, row(self.slider, self.number, stretch=self.slider), tabs)
        self.show_rule(self.rule)

    def _charts(self) -> list[Plot]:
        return charts.curve_charts(
            {"Model": (self._curve, "after")}, self._curve.index_of(self.rule.threshold)
        )

    def _set(self, threshold: float) -> None:
        self.show_rule(replace(self.rule, threshold=threshold))

    def show_rule(self, rule: DecisionRule) -> None:
        super().show_rule(rule)
        self.number.show_value(rule.threshold)
        self.slider.blockSignals(True)
        self.slider.setValue(int(np.searchsorted(self._stops, rule.threshold)))
        self.slider.blockSignals(False)
        for view, chart in zip(self.charts, self._charts(), strict=True):
            view.move_last_line(chart)


class BoostPage(_Page):
    def __init__(
        self, run: Run, found: Evaluation, runner: TaskRunner, retune: Callable[[DecisionRule], None]
    ) -> None:
        super().__init__(run, found, runner, retune)
        classes = run.dataset.classes
        self.numbers = [
            Number(f"Boost for {name}", 0.01, 1_000, 2, partial(self._set, place))
            for place, name in enumerate(classes.labels)
        ]
        fields = form({})
        for name, number in zip(classes.labels, self.numbers, strict=True):
            fields.addRow(label(words.shorten(name, 30), wrap=False), number)
        curves = charts.curve_charts(
            {
                f"{words.shorten(classes.labels[classes.positive], 20)} against the rest": (
                    self.curve(),
                    "after",
                )
            }
        )
        explanation = (
            "Each class's probability is multiplied by its boost, and the highest wins. A larger boost "
            "catches more of that class, with more false alarms."
        )
        self._lay_out(explanation, fields, panel(row(*map(ChartView, curves[:2]))))
        self.show_rule(self.rule)

    def _set(self, place: int, boost: float) -> None:
        boosts = np.where(
            np.arange(len(self.numbers)) == place, boost, 1 if self.rule.boosts is None else self.rule.boosts
        )
        self.show_rule(replace(self.rule, boosts=boosts))

    def show_rule(self, rule: DecisionRule) -> None:
        super().show_rule(rule)
        for number, boost in zip(self.numbers, [] if rule.boosts is None else rule.boosts, strict=False):
            number.show_value(boost)


def threshold_page(
    run: Run, found: Evaluation, runner: TaskRunner, retune: Callable[[DecisionRule], None]
) -> QWidget:
    return (ThresholdPage if found.rule.averaging.binary else BoostPage)(run, found, runner, retune)
