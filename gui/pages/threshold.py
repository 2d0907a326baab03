"""Choosing a threshold, on training rows that the model did not see. Test rows come in only afterwards."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QSlider, QTabWidget, QWidget

from engine import words
from engine.arrays import Numbers
from engine.evaluation.evaluate import Evaluation
from engine.models.threshold import DecisionRule, tune
from engine.recipe import Goal, Recipe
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
_NO_PREVIEW = "This run counted a miss another way. The figures for this goal come with the next run."


class ThresholdActions(NamedTuple):
    retune: Callable[[DecisionRule], None]
    run_again: Callable[[Recipe], None]


class _Page(QWidget):
    """What the pages for two classes and for several have in common.

    Another goal needs another run: the whole report judges by the goal, and some strategies' rows follow it.
    """

    def __init__(
        self, run: Run, evaluation: Evaluation, runner: TaskRunner, actions: ThresholdActions
    ) -> None:
        super().__init__()
        self.run = run
        self.rule = evaluation.rule
        self._runner = runner
        self._actions = actions
        self._is_best = False
        """Whether the rule on screen was found for the goal, and not set by hand."""
        self.probabilities = evaluation.model.out_of_fold
        self.labels = evaluation.model.labels
        self.amounts = evaluation.model.amounts
        self.averaging = evaluation.model.tuned_rule.averaging
        self.curve = evaluation.model.curve
        self._source = out_of_fold_source(evaluation.model)
        self.figures = TextTableView("Metrics")
        self.goal = GoalEditor(lambda _: self._follow_goal(), ranking=False)
        self.goal.show_dataset(run.dataset)
        self.goal.show_goal(replace(run.recipe.goal, miss_cost_column=run.recipe.goal.amount_column))
        self._own_goal = self.goal.goal
        self.best_button = button("Find the best", self._find_best)
        self._use_title = "Use this, and score it on the test rows" if evaluation.on_test_rows else "Use this"
        self.use_button = button(self._use_title, self._use, primary=True)
        runner.busy_changed.connect(self._follow_runner)
        self._follow_runner()

    def _follow_runner(self) -> None:
        self.use_button.setEnabled(not self._runner.busy)

    def _lay_out(self, explanation: str, controls: QLayout, right: QWidget) -> None:
        source = self._source
        if self.rule.weighting:
            source = f"{source} {WEIGHTED_THRESHOLD}"
        figures = panel(column(controls, label(source, "aside")))
        self._preview = (self.best_button, figures, right)
        self._no_preview = label(_NO_PREVIEW, "note")
        self._no_preview.hide()
        left = column(
            label(explanation),
            self.goal,
            row(self.best_button, self.use_button, stretch=self.use_button),
            figures,
            self._no_preview,
            None,
            margin=4,
        )
        side = scrolling(panel(left))
        side.setFixedWidth(_CONTROLS_WIDTH)
        beside = panel(column(right))
        self.setLayout(row(side, beside, stretch=beside))

    def _follow_goal(self) -> None:
        goal = self.goal.goal
        self.use_button.setText(self._use_title if goal == self._own_goal else "Run again for this goal")
        has_amounts = goal.miss_cost_column == self._own_goal.miss_cost_column
        for widget in self._preview:
            widget.setVisible(has_amounts)
        self._no_preview.setVisible(not has_amounts)
        self._is_best = True
        if has_amounts:
            self._find_best()
        else:
            self._runner.cancel(self)

    def _use(self) -> None:
        if self.goal.goal == self._own_goal:
            self._actions.retune(self.rule)
            return
        recipe = self.run.recipe.edited(goal=self.goal.goal).untuned()
        self._actions.run_again(
            recipe if self._is_best else self.rule.stored_in(recipe, self.run.dataset.classes)
        )

    def _find_best(self) -> None:
        self._is_best = True
        best_rule = partial(
            tune,
            self.probabilities,
            self.labels,
            self.goal.goal,
            self.averaging,
            exact=True,
            amounts=self.amounts,
            weighting=self.rule.weighting,
        )
        self._runner.start(lambda _: best_rule(), self.show_rule, lane=self)

    def _set_by_hand(self, rule: DecisionRule) -> None:
        self._runner.cancel(self)  # A late answer to "Find the best" must not undo the user's move.
        self._is_best = False
        self.show_rule(rule)

    def show_rule(self, rule: DecisionRule) -> None:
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
        self, run: Run, evaluation: Evaluation, runner: TaskRunner, actions: ThresholdActions
    ) -> None:
        super().__init__(run, evaluation, runner, actions)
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
        hint = "" if goal.metric == "cost" else " To change these, choose the goal of lowest cost."
        self._prices.setText(f"With {prices(goal)}.{hint}")
        self.table.show_table(thresholds_table(self._curve, goal))

    def _charts(self) -> list[Plot]:
        threshold_index = self._curve.index_of(self.rule.threshold)
        return charts.curve_charts({"Model": (self._curve, "after")}, threshold_index)

    def _set(self, threshold: float) -> None:
        self._set_by_hand(replace(self.rule, threshold=threshold))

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
        self, run: Run, evaluation: Evaluation, runner: TaskRunner, actions: ThresholdActions
    ) -> None:
        super().__init__(run, evaluation, runner, actions)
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
        self._set_by_hand(replace(self.rule, boosts=boosts))

    def show_rule(self, rule: DecisionRule) -> None:
        super().show_rule(rule)
        if rule.boosts is not None:
            for number, boost in zip(self.numbers, rule.boosts, strict=False):
                number.show_value(boost)


def threshold_page(
    run: Run, evaluation: Evaluation, runner: TaskRunner, actions: ThresholdActions
) -> QWidget:
    if evaluation.rule.averaging.binary:
        return ThresholdPage(run, evaluation, runner, actions)
    return BoostPage(run, evaluation, runner, actions)
