"""The wizard's choice of ratio, or of a count for each class."""

import math
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QGridLayout, QLayout, QSlider

from engine import words
from engine.recipe import parse_ratio, ratio_text
from engine.report.charts import before_and_after
from engine.runs import RunPlan
from engine.sampling.advice import cautions
from engine.sampling.counts import present_ratio, weighs_by_cost
from engine.sampling.registry import SIZE
from gui.chart_view import ChartView
from gui.draft import Draft
from gui.plotting import natural_height
from gui.widgets import Number, button, clear, column, label, panel, row, say, scrolling
from gui.wizards.base import DraftPage

PRESETS = ("80:20", "70:30", "60:40", "50:50")


class RatioPage(DraftPage):
    TITLE = "Target ratio"
    PURPOSE = (
        "How many common rows to rare ones there should be afterwards. Even is usual, but a gentler "
        "ratio often does as well."
    )

    def build(self, draft: Draft) -> QLayout:
        self.slider = QSlider(Qt.Orientation.Horizontal)
        self.slider.setMinimum(1)
        self.slider.setMaximum(50)
        self.slider.setPageStep(5)
        self.slider.setAccessibleName("Rare rows in every hundred")
        self.slider.valueChanged.connect(lambda rare: self._choose(rare / (100 - rare)))
        self.presets = {text: button(text, partial(self._choose, parse_ratio(text))) for text in PRESETS}
        for preset in self.presets.values():
            preset.setCheckable(True)
        self.shown, self.chart, self.message = (
            label(tone="lead", wrap=False),
            ChartView(),
            label(tone="warning"),
        )
        self.shown.setMinimumWidth(90)
        self.size_field = Number(
            SIZE.title,
            1,
            SIZE.high,
            0,
            lambda size: draft.edit(settings=draft.recipe.settings | {SIZE.name: size}, counts={}),
        )
        self._size = panel(
            row(
                label("Meet at", wrap=False),
                self.size_field,
                label("rows of the largest class", wrap=False),
                None,
            )
        )
        self.counts: dict[str, Number] = {}
        self._counts = QGridLayout()
        self._controls = panel(row(self.shown, self.slider, *self.presets.values(), stretch=self.slider))
        body = scrolling(
            panel(
                column(row(self.chart, column(self._counts, None), stretch=self.chart), None, margin=12),
                "paper",
            )
        )
        return column(self._controls, self._size, body, self.message, stretch=body)

    def _choose(self, ratio: float) -> None:
        self.draft.edit(ratio=ratio)

    def _set_count(self, name: str, rows: int) -> None:
        self.draft.edit(counts=self.draft.recipe.counts | {name: rows})

    def isComplete(self) -> bool:
        return self.draft.settled and (self.draft.plan is not None or self.draft.state.split is None)

    def refresh(self) -> None:
        draft, recipe, plan = self.draft, self.draft.recipe, self.draft.plan
        if draft.dataset and draft.state.split:
            present = present_ratio(draft.dataset.classes.count(draft.state.split.training))
            for text, preset in self.presets.items():
                preset.setEnabled(parse_ratio(text) > present)
                preset.setToolTip(
                    "" if preset.isEnabled() else f"The rows are already at {ratio_text(present)}"
                )
                preset.setChecked(not recipe.counts and math.isclose(parse_ratio(text), recipe.ratio))
            self.slider.blockSignals(True)
            self.slider.setMinimum(min(50, math.floor(100 * present / (1 + present)) + 1))
            self.slider.setValue(round(100 * recipe.ratio / (1 + recipe.ratio)))
            self.slider.blockSignals(False)
        self.shown.setText("Custom" if recipe.counts else ratio_text(recipe.ratio))
        self._controls.setEnabled(not weighs_by_cost(recipe))
        self._size.setVisible(recipe.strategy == "smote-under")
        say(self.message, self._show(plan) if plan else draft.problem)

    def _show(self, plan: RunPlan) -> str:
        classes, strategy = plan.dataset.classes, plan.strategy
        chart = before_and_after(classes, plan.before, plan.wanted, strategy.aim == "weigh")
        self.chart.show_chart(chart)
        self.chart.setFixedHeight(max(240, natural_height(chart)))
        self.size_field.show_value(plan.wanted.max())
        if tuple(self.counts) != classes.labels:
            clear(self._counts)
            self._counts.addWidget(label("Or set exact counts", "strong", wrap=False), 0, 0, 1, 2)
            self.counts = {
                name: Number(f"Rows of {name}", 1, SIZE.high, 0, partial(self._set_count, name))
                for name in classes.labels
            }
            for line, (name, number) in enumerate(self.counts.items(), 1):
                self._counts.addWidget(label(words.shorten(name, 24), wrap=False), line, 0)
                self._counts.addWidget(number, line, 1)
        for number, rows in zip(self.counts.values(), plan.wanted, strict=True):
            number.show_value(rows)
        warnings = cautions(plan.dataset, strategy, plan.before, plan.wanted)
        if strategy.cleaner:
            warnings.append("These are the counts before cleaning, which then removes some rows.")
        if weighs_by_cost(plan.recipe):
            warnings.append(
                "The weights follow your costs. To use a ratio, choose another goal on the next page."
            )
        return " ".join(warnings)
