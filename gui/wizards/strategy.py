"""The wizard's choice of strategy."""

from functools import partial
from itertools import groupby

from PySide6.QtWidgets import QButtonGroup, QLayout, QRadioButton, QVBoxLayout, QWidget

from engine.sampling.advice import advise, slowness
from engine.sampling.registry import STRATEGIES, Strategy
from engine.table.dataset import Dataset
from gui.draft import Draft
from gui.widgets import Number, button, clear, column, folded, form, label, panel, row, say, scrolling
from gui.wizards.base import DraftPage


class StrategyPage(DraftPage):
    TITLE = "Strategy"

    def build(self, draft: Draft) -> QLayout:
        self.options: dict[str, QRadioButton] = {}
        self._group, self._list, self._settings = QButtonGroup(self), column(margin=12), column()
        self._offered_for: Dataset | None = None
        self._settings_for = ""
        self.slow, self.advanced = label(tone="warning"), folded("Advanced", panel(self._settings))
        listing = scrolling(panel(column(self._list, None), "paper"))
        return column(listing, self.slow, self.advanced, stretch=listing)

    def _option(self, strategy: Strategy) -> QWidget:
        choice = self.options[strategy.name] = QRadioButton(strategy.title)
        choice.setStyleSheet("font-weight: 600")
        choice.setChecked(strategy.name == self.draft.recipe.strategy)
        choice.clicked.connect(lambda: self.draft.edit(strategy=strategy.name))
        self._group.addButton(choice)
        fit = f"Suits when {strategy.suits}. The cost: {strategy.costs}."
        choice.setAccessibleDescription(f"{strategy.does} {fit}")
        choice.setFixedWidth(240)
        about = column(label(strategy.does), label(fit, "aside"))
        about.setSpacing(0)
        return panel(row(choice, about, margin=4, stretch=about))

    def _offer(self, dataset: Dataset) -> None:
        clear(self._list)
        self.options.clear()
        advice = advise(dataset)
        self.purpose.setText(" ".join(advice.reasons[1:]))
        for name in dict.fromkeys([*advice.strategies, self.draft.recipe.strategy]):
            self._list.addWidget(self._option(STRATEGIES[name]))
        self.more_button = button("More strategies", partial(self._show_more, rest := column()))
        self._list.addLayout(row(self.more_button, None))
        self._list.addLayout(rest)

    def _show_more(self, rest: QVBoxLayout) -> None:
        self.more_button.hide()
        others = [strategy for strategy in STRATEGIES.values() if strategy.name not in self.options]
        for family, members in groupby(others, lambda strategy: strategy.family):
            rest.addWidget(label(family, "heading"))
            for strategy in members:
                rest.addWidget(self._option(strategy))

    def refresh(self) -> None:
        draft, strategy = self.draft, STRATEGIES[self.draft.recipe.strategy]
        if draft.dataset and draft.dataset is not self._offered_for:
            self._offered_for = draft.dataset
            self._offer(draft.dataset)
        plan = draft.plan
        say(self.slow, slowness(plan.dataset, strategy, plan.before, plan.wanted) if plan else "")
        self.advanced.setVisible(bool(strategy.settings))
        if strategy.name != self._settings_for:
            self._settings_for = strategy.name
            clear(self._settings)
            fields = {}
            for setting in strategy.settings:
                number = Number(
                    setting.title,
                    setting.low,
                    setting.high,
                    0 if setting.whole else 2,
                    partial(self._set, setting.name),
                )
                number.show_value(draft.recipe.settings.get(setting.name, setting.default))
                fields[setting.title] = row(number, about := label(setting.help, "aside"), stretch=about)
            self._settings.addLayout(form(fields))

    def _set(self, name: str, value: float) -> None:
        self.draft.edit(settings=self.draft.recipe.settings | {name: value})
