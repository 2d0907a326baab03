"""The wizard's choice of ratio, or of a count for each class."""

import math
from collections.abc import Callable
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QSlider, QWidget

from engine import words
from engine.recipe import parse_ratio, ratio_text
from engine.report.charts import before_and_after
from engine.runs import RunPlan
from engine.sampling.advice import cautions
from engine.sampling.counts import present_ratio, weighs_by_cost
from engine.sampling.registry import SIZE
from engine.table.classes import Classes
from gui.chart_view import ChartView
from gui.draft import Draft
from gui.plotting import natural_height
from gui.widgets import Number, button, clear, column, label, panel, row, scrolling, show_if_text
from gui.wizards.base import DraftPage

PRESETS = ("80:20", "70:30", "60:40", "50:50")
_EVEN_PERCENT = 50  # The slider gives the rare class's percentage, and stops at even classes.
_MIN_CHART_HEIGHT = 240
_CLASS_NAME_LENGTH = 24


def _rare_percent(ratio: float) -> float:
    return 100 * ratio / (1 + ratio)


def _count_field(name: str, changed: Callable[[int], None]) -> Number:
    return Number(name, 1, SIZE.high, decimals=0, changed=changed)


def _warnings(plan: RunPlan) -> str:
    warnings = cautions(plan.dataset, plan.strategy, plan.before, plan.wanted)
    if plan.strategy.aim == "grow" and not plan.recipe.counts and plan.wanted[0] > plan.before[0]:
        warnings.append("The largest class grows too, so that a model sees both sides of the border.")
    if plan.strategy.cleaner:
        warnings.append("These are the counts before cleaning, which then removes some rows.")
    if weighs_by_cost(plan.recipe):
        warnings.append(
            "The weights follow your costs. To use a ratio, choose another goal on the next page."
        )
    return " ".join(warnings)


class RatioPage(DraftPage):
    TITLE = "Target ratio"
    PURPOSE = (
        "How many common rows to rare ones there should be afterwards. "
        "Even is usual, but a gentler ratio often does as well."
    )

    def build(self, draft: Draft) -> QLayout:
        self._ratio_panel = self._build_ratio_panel()
        self._size_panel = self._build_size_panel()
        self.chart = ChartView()
        self.counts: dict[str, Number] = {}
        self._counts_grid = QGridLayout()
        self.message = label(tone="warning")
        chart_and_counts = row(self.chart, column(self._counts_grid, None), stretch=self.chart)
        body = scrolling(panel(column(chart_and_counts, None, margin=12), "paper"))
        return column(self._ratio_panel, self._size_panel, body, self.message, stretch=body)

    def _build_ratio_panel(self) -> QWidget:
        self.shown = label(tone="lead", wrap=False)
        self.shown.setMinimumWidth(90)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMinimum(1)
        self.slider.setMaximum(_EVEN_PERCENT)
        self.slider.setPageStep(5)
        self.slider.setAccessibleName("Rare rows in every hundred")
        self.slider.valueChanged.connect(lambda percent: self._set_ratio(percent / (100 - percent)))
        self.presets = {text: button(text, partial(self._set_ratio, parse_ratio(text))) for text in PRESETS}
        for preset in self.presets.values():
            preset.setCheckable(True)
        return panel(row(self.shown, self.slider, *self.presets.values(), stretch=self.slider))

    def _build_size_panel(self) -> QWidget:
        self.size_field = _count_field(SIZE.title, self._set_size)
        unit = label("rows of the largest class", wrap=False)
        return panel(row(label("Meet at", wrap=False), self.size_field, unit, None))

    def _set_ratio(self, ratio: float) -> None:
        self.draft.edit(ratio=ratio)

    def _set_size(self, size: int) -> None:
        self.draft.edit(settings=self.draft.recipe.settings | {SIZE.name: size}, counts={})

    def _set_count(self, name: str, count: int) -> None:
        self.draft.edit(counts=self.draft.recipe.counts | {name: count})

    def isComplete(self) -> bool:
        """A split that failed is mended on the next page, so it must not block this one."""
        return self.draft.settled and (self.draft.plan is not None or self.draft.state.split is None)

    def refresh(self) -> None:
        draft = self.draft
        recipe = draft.recipe
        if draft.dataset and draft.state.split:
            training_counts = draft.dataset.classes.count(draft.state.split.training)
            self._offer_ratios_above(present_ratio(draft.dataset.classes.without_tiny(training_counts)))
        self.shown.setText("Custom" if recipe.counts else ratio_text(recipe.ratio))
        self._ratio_panel.setEnabled(not weighs_by_cost(recipe))
        self._size_panel.setVisible(recipe.strategy == "smote-under")
        if draft.plan:
            self._show_plan(draft.plan)
            show_if_text(self.message, _warnings(draft.plan))
        else:
            show_if_text(self.message, draft.problem)

    def _offer_ratios_above(self, present: float) -> None:
        recipe = self.draft.recipe
        for text, preset in self.presets.items():
            ratio = parse_ratio(text)
            preset.setEnabled(ratio > present)
            preset.setToolTip("" if preset.isEnabled() else f"The rows are already at {ratio_text(present)}")
            preset.setChecked(not recipe.counts and math.isclose(ratio, recipe.ratio))
        lowest_percent = math.floor(_rare_percent(present)) + 1
        self.slider.blockSignals(True)
        self.slider.setMinimum(min(lowest_percent, _EVEN_PERCENT))
        self.slider.setValue(round(_rare_percent(recipe.ratio)))
        self.slider.blockSignals(False)

    def _show_plan(self, plan: RunPlan) -> None:
        classes = plan.dataset.classes
        chart = before_and_after(classes, plan.before, plan.wanted, weighted=plan.strategy.aim == "weigh")
        self.chart.show_chart(chart)
        self.chart.setFixedHeight(max(_MIN_CHART_HEIGHT, natural_height(chart)))
        self.size_field.show_value(plan.wanted.max())
        if tuple(self.counts) != classes.labels:
            self._build_count_fields(classes)
        for field, count in zip(self.counts.values(), plan.wanted, strict=True):
            field.show_value(count)

    def _build_count_fields(self, classes: Classes) -> None:
        grid = self._counts_grid
        clear(grid)
        grid.addWidget(label("Or set exact counts", "strong", wrap=False), 0, 0, 1, 2)  # Over both columns.
        self.counts = {}
        for grid_row, (class_label, name) in enumerate(zip(classes.labels, classes.names, strict=True), 1):
            self.counts[class_label] = _count_field(f"Rows of {name}", partial(self._set_count, class_label))
            grid.addWidget(label(words.shorten(name, _CLASS_NAME_LENGTH), wrap=False), grid_row, 0)
            grid.addWidget(self.counts[class_label], grid_row, 1)
