"""Choosing a threshold, on training rows that the model did not see. Test rows come in only afterwards."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QSlider, QTabWidget, QWidget

from engine import words
from engine.arrays import Numbers
from engine.evaluation.evaluate import Evaluation
from engine.models.threshold import DecisionRule, tune
from engine.recipe import Goal
from engine.report import charts
from engine.report.blocks import Plot
from engine.report.money import WEIGHTED_THRESHOLD, money_chart, prices
from engine.report.scaling import out_of_fold_source
from engine.report.tables import confusion_table, figures_table, thresholds_table
from engine.runs import Run
from gui.chart_view import ChartView
from gui.matrix_view import MatrixView
from gui.report_view import TextTableView
from gui.tasks import TaskRunner
from gui.widgets import Number, button, column, label, panel, row, scrolling
from gui.wizards.goal import GoalEditor

_SLIDER_STEPS = 500
_SLIDER_PAGE_STEP = 25
_THRESHOLD_STEP = 0.01
_THRESHOLD_DECIMALS = 4
_MIN_BOOST = 0.01
_MAX_BOOST = 100_000_000
_CONTROLS_WIDTH = 490
_MAX_NAME_IN_FORM = 16
_MAX_NAME_IN_MATRIX = 11
_MAX_NAME_IN_LEGEND = 20


class _Page(QWidget):
    """What the pages for two classes and for several have in common."""

    def __init__(
        self, run: Run, evaluation: Evaluation, runner: TaskRunner, retune: Callable[[DecisionRule], None]
    ) -> None:
        super().__init__()
        self.run = run
        self.rule = evaluation.rule
        self._runner = runner
        self.probabilities = evaluation.model.out_of_fold
        self.labels = evaluation.model.labels
        self.amounts = evaluation.model.amounts
        self.averaging = evaluation.model.tuned_rule.averaging
        self.curve = evaluation.model.curve
        self._source = out_of_fold_source(evaluation.model)
        self.figures = TextTableView("Metrics")
        self.goal = GoalEditor(self._find_best, ranking=False)
        self.goal.show_dataset(run.dataset, amounts=False)
        self.goal.show_goal(replace(run.recipe.goal, miss_cost_column=run.recipe.goal.amount_column))
        self.best_button = button("Find the best", lambda: self._find_best(self.goal.goal))
        self.use_button = button(
            "Use this, and score it on the test rows" if evaluation.on_test_rows else "Use this",
            lambda: retune(self.rule),
            primary=True,
        )
        runner.busy_changed.connect(self._follow_runner)
        self._follow_runner()

    def _follow_runner(self) -> None:
        self.use_button.setEnabled(not self._runner.busy)

    def _lay_out(self, explanation: str, controls: QLayout, right: QWidget) -> None:
        source = self._source
        if self.rule.weighting:
            source = f"{source} {WEIGHTED_THRESHOLD}"
        left = column(
            label(explanation),
            self.goal,
            row(self.best_button, self.use_button, stretch=self.use_button),
            controls,
            label(source, "aside"),
            None,
            margin=4,
        )
        side = scrolling(panel(left))
        side.setFixedWidth(_CONTROLS_WIDTH)
        self.setLayout(row(side, right, stretch=right))

    def _find_best(self, goal: Goal) -> None:
        rule = self.rule
        self._runner.start(
            lambda _: tune(
                self.probabilities,
                self.labels,
                goal,
                self.averaging,
                exact=True,
                amounts=self.amounts,
                weighting=rule.weighting,
            ),
            self.show_rule,
            lane=self,
        )

    def show_rule(self, rule: DecisionRule) -> None:
        self._runner.cancel(self)  # A late answer to "Find the best" must not undo the user's move.
        self.rule = rule
        predicted = rule.predict(self.probabilities, self.amounts)
        counts = self.averaging.confusion(self.labels, predicted)
        sums = self.averaging.amount_confusion(self.labels, predicted, self.amounts)
        self._show_matrix(counts)
        self.figures.show_table(figures_table(counts, rule.averaging, self.goal.goal, sums))

    def _show_matrix(self, counts: Numbers) -> None:
        raise NotImplementedError


class ThresholdPage(_Page):
    def __init__(
        self, run: Run, evaluation: Evaluation, runner: TaskRunner, retune: Callable[[DecisionRule], None]
    ) -> None:
        super().__init__(run, evaluation, runner, retune)
        self._curve = self.curve()
        # Rare classes have their useful thresholds near 0, so the slider gives that end more room.
        self._stops = np.linspace(0, 1, _SLIDER_STEPS + 1) ** 2
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMaximum(_SLIDER_STEPS)
        self.slider.setPageStep(_SLIDER_PAGE_STEP)
        self.slider.setAccessibleName("Threshold")
        self.slider.valueChanged.connect(lambda stop: self._set(float(self._stops[stop])))
        self.number = Number("Threshold", 0, 1, _THRESHOLD_DECIMALS, self._set)
        self.number.setSingleStep(_THRESHOLD_STEP)
        self.charts = [ChartView(chart) for chart in self._charts()]
        table = self.table = TextTableView("Table of thresholds", whole=False)
        self.money = ChartView(self._money_chart())
        self._prices = label("", "aside")
        self._priced_goal: Goal | None = None
        precision_recall, roc, gains = self.charts
        tabs = QTabWidget()
        tabs.addTab(panel(row(precision_recall, roc)), "Curves")
        tabs.addTab(gains, "Gains")
        tabs.addTab(panel(column(self.money, self._prices, margin=4, stretch=self.money)), "Money")
        tabs.addTab(panel(column(table, row(None, button("Copy table", table.copy)))), "Table of thresholds")
        name = words.quoted(run.dataset.classes.names[evaluation.rule.averaging.positive])
        explanation = (
            f"A row is flagged as {name} when its probability reaches the threshold. "
            "A lower one catches more cases, with more false alarms."
        )
        self.matrix = TextTableView("Confusion matrix")
        controls = column(row(self.slider, self.number, stretch=self.slider), self.matrix, self.figures)
        self._lay_out(explanation, controls, tabs)
        self.show_rule(self.rule)

    def _show_matrix(self, counts: Numbers) -> None:
        # Names that are long, or begin alike, would be cut to the same words in this narrow table.
        classes = self.run.dataset.classes
        roles = ("other", "case") if classes.positive else ("case", "other")
        choices = (classes.names, classes.labels, roles)
        names = next(names for names in choices if max(map(len, names)) <= _MAX_NAME_IN_MATRIX)
        self.matrix.show_table(confusion_table(counts, names))

    def _money_chart(self) -> Plot:
        return money_chart(self._curve, self.goal.goal, self._curve.index_of(self.rule.threshold))

    def _show_money(self) -> None:
        goal = self.goal.goal
        if goal == self._priced_goal:
            self.money.move_last_line(self._money_chart())
            return
        self._priced_goal = goal
        self.money.show_chart(self._money_chart())
        self._prices.setText(f"With {prices(goal)}. To change these, choose the goal of lowest cost.")
        self.table.show_table(thresholds_table(self._curve, goal))

    def _charts(self) -> list[Plot]:
        threshold_index = self._curve.index_of(self.rule.threshold)
        return charts.curve_charts({"Model": (self._curve, "after")}, threshold_index)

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
        self._show_money()


class BoostPage(_Page):
    def __init__(
        self, run: Run, evaluation: Evaluation, runner: TaskRunner, retune: Callable[[DecisionRule], None]
    ) -> None:
        super().__init__(run, evaluation, runner, retune)
        classes = run.dataset.classes
        self.numbers = [
            Number(f"Boost for {name}", _MIN_BOOST, _MAX_BOOST, 2, partial(self._set, class_index))
            for class_index, name in enumerate(classes.names)
        ]
        fields = QGridLayout()
        for class_index, (name, number) in enumerate(zip(classes.names, self.numbers, strict=True)):
            grid_row, side = divmod(class_index, 2)
            fields.addWidget(label(words.shorten(name, _MAX_NAME_IN_FORM), wrap=False), grid_row, 2 * side)
            fields.addWidget(number, grid_row, 2 * side + 1)
        positive = words.shorten(classes.names[classes.positive], _MAX_NAME_IN_LEGEND)
        title = f"{positive} against the rest"
        precision_recall, roc, _gains = charts.curve_charts({title: (self.curve(), "after")})
        explanation = (
            "Each class's probability is multiplied by its boost, and the highest wins. "
            "A larger boost catches more of that class, with more false alarms."
        )
        self.matrix = MatrixView(classes.names)
        key = (
            "Each row is a real class, and each column what the model said. Green is right, and orange wrong."
        )
        tabs = QTabWidget()
        tabs.addTab(
            panel(column(label(key, "aside"), self.matrix, margin=4, stretch=self.matrix)), "Confusion matrix"
        )
        tabs.addTab(panel(row(ChartView(precision_recall), ChartView(roc))), "Curves")
        self._lay_out(explanation, column(self.figures, fields), tabs)
        self.show_rule(self.rule)

    def _show_matrix(self, counts: Numbers) -> None:
        self.matrix.show_counts(counts)

    def _set(self, class_index: int, boost: float) -> None:
        boosts = np.ones(len(self.numbers)) if self.rule.boosts is None else self.rule.boosts.astype(float)
        boosts[class_index] = boost
        self.show_rule(replace(self.rule, boosts=boosts))

    def show_rule(self, rule: DecisionRule) -> None:
        super().show_rule(rule)
        if rule.boosts is not None:
            for number, boost in zip(self.numbers, rule.boosts, strict=False):
                number.show_value(boost)


def threshold_page(
    run: Run, evaluation: Evaluation, runner: TaskRunner, retune: Callable[[DecisionRule], None]
) -> QWidget:
    if evaluation.rule.averaging.binary:
        return ThresholdPage(run, evaluation, runner, retune)
    return BoostPage(run, evaluation, runner, retune)
