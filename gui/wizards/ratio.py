"""The wizard's choice of ratio, or of a count for each class."""

import math
from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np
from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QPushButton, QSlider, QWidget

from engine import words
from engine.arrays import Ints
from engine.recipe import parse_ratio, ratio_in_words, ratio_label
from engine.report.charts import before_and_after
from engine.report.run_description import expected_counts, tiny_classes_note
from engine.runs import RunPlan
from engine.sampling.advice import cautions
from engine.sampling.counts import (
    change_of_strategy,
    present_ratio,
    strategy_for_counts,
    wanted_counts,
    weighs_by_cost,
)
from engine.sampling.registry import SIZE
from engine.table.classes import Classes
from gui.chart_view import ChartView
from gui.draft import Draft
from gui.plotting import natural_height
from gui.widgets import Number, button, clear, column, label, panel, row, scrolling, show_if_text
from gui.wizards.base import DraftPage
from gui.wizards.counts import CountsBanner, typed_counts

PRESETS = tuple(map(parse_ratio, ("80:20", "70:30", "60:40", "50:50")))
_PRESETS_FOR_SEVERAL = (0.25, 0.5, 0.75, 1.0)
_PURPOSE_FOR_SEVERAL = (
    "How large the smallest class should be afterwards, beside the largest. "
    "Equal is usual, but a gentler ratio often does as well."
)
_MIN_CHART_HEIGHT = 240
_CLASS_NAME_LENGTH = 24


def _to_percent(ratio: float, n_classes: int) -> float:
    """The slider gives the rare class's share of two, or the smallest of several beside the largest."""
    return 100 * ratio / (1 + ratio) if n_classes == 2 else 100 * ratio


def _to_ratio(percent: int, n_classes: int) -> float:
    return percent / (100 - percent) if n_classes == 2 else percent / 100


def _count_field(name: str, changed: Callable[[int], None]) -> Number:
    return Number(name, 1, SIZE.high, decimals=0, changed=changed)


def _warnings(plan: RunPlan) -> str:
    after = expected_counts(plan)
    warnings = cautions(plan.dataset, plan.strategy, plan.before, after)
    if tiny := tiny_classes_note(plan):
        warnings.append(tiny)
    if plan.strategy.aim == "grow" and not plan.recipe.counts and after[0] > plan.before[0]:
        warnings.append(
            "The largest class grows too: a model also needs examples that look rare but are not."
        )
    if plan.strategy.cleaner:
        warnings.append("These are the counts before cleaning, which then removes some rows.")
    if weighs_by_cost(plan.recipe):
        warnings.append(
            "The weights follow your costs. To use a ratio, choose another goal on the next page."
        )
    return " ".join(warnings)


class RatioPage(DraftPage):
    TITLE = "Target ratio"
    STEP = "Ratio"
    PURPOSE = (
        "How many common rows to rare ones there should be afterwards. "
        "Even is usual, but a gentler ratio often does as well."
    )

    def build(self, draft: Draft) -> QLayout:
        self._n_classes = 0
        self._replaced: tuple[str, str] | None = None
        """The strategy that could not meet the counts, and the one that was picked in its stead."""
        self._ratio_panel = self._build_ratio_panel()
        self._size_panel = self._build_size_panel()
        self.chart = ChartView()
        self.counts: dict[str, Number] = {}
        self._counts_grid = QGridLayout()
        self._counts_grid.setVerticalSpacing(4)
        self._names: tuple[str, ...] = ()
        self.unmet = CountsBanner(draft)
        self.message = label(tone="warning")
        chart = column(self.chart, None)
        chart_and_counts = row(chart, column(self._counts_grid, None), margin=12, stretch=chart)
        body = scrolling(panel(chart_and_counts, "paper"))
        return column(self._ratio_panel, self._size_panel, body, self.unmet, self.message, stretch=body)

    def _build_ratio_panel(self) -> QWidget:
        self.shown = label(tone="lead", wrap=False)
        self.shown.setMinimumWidth(90)
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setPageStep(5)
        self.slider.setAccessibleName("Rare rows in every hundred")
        self.slider.valueChanged.connect(lambda percent: self._set_ratio(_to_ratio(percent, self._n_classes)))
        self.presets: dict[str, QPushButton] = {}
        self._presets_row = row()
        return panel(row(self.shown, self.slider, self._presets_row, stretch=self.slider))

    def _preset_ratios(self) -> dict[str, float]:
        ratios = PRESETS if self._n_classes == 2 else _PRESETS_FOR_SEVERAL
        return {ratio_label(ratio, self._n_classes): ratio for ratio in ratios}

    def _build_presets(self) -> None:
        self.purpose.setText(self.PURPOSE if self._n_classes == 2 else _PURPOSE_FOR_SEVERAL)
        clear(self._presets_row)
        self.presets = {}
        for text, ratio in self._preset_ratios().items():
            self.presets[text] = button(text, partial(self._set_ratio, ratio))
            self.presets[text].setCheckable(True)
            self._presets_row.addWidget(self.presets[text])

    def _build_size_panel(self) -> QWidget:
        self.size_field = _count_field(SIZE.title, self._set_size)
        unit = label("rows of the largest class", wrap=False)
        return panel(row(label("Meet at", wrap=False), self.size_field, unit, None))

    def _own_strategy(self) -> str:
        """The user's, even while another stands in for it."""
        strategy = self.draft.recipe.strategy
        if self._replaced and self._replaced[1] == strategy:
            return self._replaced[0]
        return strategy

    def _set_ratio(self, ratio: float) -> None:
        self.draft.edit(ratio=ratio, strategy=self._own_strategy())

    def _set_size(self, size: int) -> None:
        self.draft.edit(settings=self.draft.recipe.settings | {SIZE.name: size})

    def _set_count(self, class_label: str, count: int) -> None:
        """Picks a strategy that can meet it, and leaves every other class at the count that it shows."""
        draft = self.draft
        if not draft.dataset or not draft.state.split:
            return
        classes = draft.dataset.classes
        before = classes.count(draft.state.split.training)
        # Of a large file, more rows are drawn as they are asked for, and none need be made.
        typed_class = classes.index(class_label)
        before[typed_class] = round(before[typed_class] * classes.stands_for[typed_class])
        shown = {name: round(field.value()) for name, field in self.counts.items() if field.isEnabled()}
        own = replace(draft.recipe, strategy=self._own_strategy(), counts=shown)
        strategy = strategy_for_counts(before, classes, own)
        self._replaced = (own.strategy, strategy) if strategy != own.strategy else None

        # A class that comes out at its count anyway stays free to follow the number of training rows.
        typed = draft.recipe.edited(
            strategy=strategy, counts=typed_counts(draft.recipe, classes) | {class_label: count}
        )
        unaided = classes.named(wanted_counts(before, classes, typed))
        held = {name: rows for name, rows in shown.items() if rows != unaided[name]}
        draft.edit(strategy=strategy, counts=typed.counts | held)

    def isComplete(self) -> bool:
        """A split that failed is mended on the next page, so it must not block this one."""
        return self.draft.settled and (self.draft.plan is not None or self.draft.state.split is None)

    def refresh(self) -> None:
        draft = self.draft
        recipe = draft.recipe
        if draft.dataset is None:
            return
        classes = draft.dataset.classes
        if len(classes.labels) != self._n_classes:
            self._n_classes = len(classes.labels)
            self._build_presets()
        if draft.state.split:
            before = classes.count(draft.state.split.training)
            self._offer_ratios_above(present_ratio(classes.without_tiny(before)))
            self._show_counts(classes, before)
        self.shown.setText("Custom" if recipe.counts else ratio_label(recipe.ratio, self._n_classes))
        self._ratio_panel.setEnabled(not weighs_by_cost(recipe))
        self._size_panel.setVisible(recipe.strategy == "smote-under" and not recipe.counts)
        show_if_text(self.message, "" if self.unmet.refresh() else self._message())

    def _message(self) -> str:
        plan, own = self.draft.plan, self._own_strategy()
        if plan is None:
            return self.draft.problem
        if own == plan.recipe.strategy:
            return _warnings(plan)
        return f"{change_of_strategy(own, plan.recipe.strategy)} {_warnings(plan)}".strip()

    def _offer_ratios_above(self, present: float) -> None:
        recipe, n_classes = self.draft.recipe, self._n_classes
        rows = "The sample is" if self.draft.state.table.sample else "The rows are"
        already = f"{rows} already at {ratio_in_words(present, n_classes)}"
        for text, ratio in self._preset_ratios().items():
            preset = self.presets[text]
            preset.setEnabled(ratio > present)
            preset.setToolTip("" if preset.isEnabled() else already)
            preset.setChecked(not recipe.counts and math.isclose(ratio, recipe.ratio))
        even_percent = round(_to_percent(1, n_classes))
        lowest_percent = math.floor(_to_percent(present, n_classes)) + 1
        self.slider.blockSignals(True)
        self.slider.setRange(min(lowest_percent, even_percent), even_percent)
        self.slider.setValue(round(_to_percent(recipe.ratio, n_classes)))
        self.slider.blockSignals(False)

    def _show_counts(self, classes: Classes, before: Ints) -> None:
        """Without a plan, those that were typed, so that they can be put right."""
        plan = self.draft.plan
        typed = classes.named(before) | typed_counts(self.draft.state.recipe, classes)
        wanted = expected_counts(plan) if plan else np.array(list(typed.values()))
        chart = before_and_after(
            classes, before, wanted, weighted=bool(plan and plan.strategy.aim == "weigh")
        )
        if any(classes.undrawn):
            chart = replace(chart, title="The sample's training rows, before and after")
        self.chart.show_chart(chart)
        self.chart.setFixedHeight(max(_MIN_CHART_HEIGHT, natural_height(chart)))
        self.size_field.show_value(wanted.max())
        if (tuple(self.counts), self._names) != (classes.labels, classes.names):
            self._names = classes.names
            self._build_count_fields(classes)
        for field, rows, count in zip(self.counts.values(), before, wanted, strict=True):
            field.setEnabled(bool(rows))  # Nothing can be made of a class with no training rows.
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
