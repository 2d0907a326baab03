"""The wizard's choice of strategy."""

from functools import partial
from itertools import groupby, pairwise

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QButtonGroup, QLayout, QRadioButton, QVBoxLayout, QWidget

from engine.sampling.advice import advise, slowness
from engine.sampling.registry import STRATEGIES, Strategy
from engine.sampling.settings import BOTH_SIDES, Setting
from engine.table.dataset import Dataset
from gui.draft import Draft
from gui.widgets import (
    Number,
    button,
    clear,
    column,
    folded,
    form,
    label,
    panel,
    row,
    scrolling,
    show_if_text,
    tick_box,
)
from gui.wizards.base import DraftPage
from gui.wizards.counts import CountsBanner, choose_strategy
from gui.wizards.strategy_picture import StrategyPicture, picture_key


def _advanced_settings(strategy: Strategy) -> list[Setting]:
    return [setting for setting in strategy.settings if setting is not BOTH_SIDES]


class StrategyPage(DraftPage):
    TITLE = "Strategy"
    STEP = "Strategy"

    def __init__(self, draft: Draft, preselect: bool) -> None:
        """With `preselect`, the choice follows the advice until the user makes one."""
        super().__init__(draft)
        self._follows_advice = preselect

    def build(self, draft: Draft) -> QLayout:
        self.options: dict[str, QRadioButton] = {}
        self._group = QButtonGroup(self)
        self._list = column(margin=12)
        self._offered_for: Dataset | None = None
        self._advised: tuple[str, ...] = ()
        self._settings = column()
        self._settings_for = ""
        self.numbers: dict[Setting, Number] = {}
        self.slow = label(tone="warning")
        self.advanced = folded("Advanced", panel(self._settings))
        self.caveat = label(tone="strong")
        self.rare_only = tick_box(
            "Add rare rows only, which gives a smaller file and helps less",
            lambda ticked: self._change_setting(BOTH_SIDES.name, 0 if ticked else 1),
        )
        self.listing = listing = scrolling(panel(column(self._list, None), "paper"))
        # The arrow keys are to choose a strategy, not to scroll.
        listing.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.unmet = CountsBanner(draft)
        return column(
            listing,
            picture_key(),
            self.unmet,
            self.caveat,
            self.rare_only,
            self.slow,
            self.advanced,
            stretch=listing,
        )

    def _build_option(self, strategy: Strategy) -> QWidget:
        choice = QRadioButton(strategy.title)
        self.options[strategy.name] = choice
        choice.setStyleSheet("font-weight: 600")
        choice.clicked.connect(partial(self._choose, strategy.name))
        self._group.addButton(choice)
        trade_off = f"{strategy.suits} {strategy.drawback}"
        choice.setAccessibleDescription(f"{strategy.does} {trade_off}")
        choice.setFixedWidth(240)
        about = column(None, label(strategy.does), label(trade_off, "aside"), None)
        about.setSpacing(0)
        return panel(row(choice, StrategyPicture(strategy.name), about, stretch=about))

    def _choose(self, name: str) -> None:
        self._follows_advice = False
        self.listing.ensureWidgetVisible(self.options[name])
        choose_strategy(self.draft, name)

    def _follow_advice(self, dataset: Dataset) -> None:
        advice = advise(dataset)
        self.purpose.setText(" ".join(advice.reasons[1:]))  # The first page gave the first reason.
        self._advised = advice.strategies
        self.options.clear()
        if self._follows_advice and not self.draft.recipe.counts:
            self.draft.edit(strategy=advice.strategies[0])

    def _offer(self) -> None:
        """Lists the advised strategies and the chosen one. The others wait behind a button."""
        clear(self._list)
        self.options.clear()
        for name in dict.fromkeys([*self._advised, self.draft.recipe.strategy]):
            self._list.addWidget(self._build_option(STRATEGIES[name]))
        more = column()
        self.more_button = button("More strategies", partial(self._show_more, more))
        self._list.addLayout(row(self.more_button, None))
        self._list.addLayout(more)
        self._put_options_first()

    def _put_options_first(self) -> None:
        """They are made after the rest of the page, so Tab would come to them last."""
        for earlier, later in pairwise([self.listing, *self.options.values(), self.more_button]):
            QWidget.setTabOrder(earlier, later)

    def _show_more(self, layout: QVBoxLayout) -> None:
        self.options[self.draft.recipe.strategy].setFocus()
        self.more_button.hide()
        others = [strategy for strategy in STRATEGIES.values() if strategy.name not in self.options]
        for family, members in groupby(others, lambda strategy: strategy.family):
            layout.addWidget(label(family, "heading"))
            for strategy in members:
                layout.addWidget(self._build_option(strategy))
        self._put_options_first()

    def refresh(self) -> None:
        draft = self.draft
        if draft.dataset and draft.dataset is not self._offered_for:
            self._offered_for = draft.dataset
            self._follow_advice(draft.dataset)
        if draft.recipe.strategy not in self.options:
            self._offer()
        strategy = STRATEGIES[draft.recipe.strategy]
        self.options[strategy.name].setChecked(True)
        for name, option in self.options.items():
            # The wizard gives the focus to the first one that Tab can reach.
            is_chosen = name == strategy.name
            option.setFocusPolicy(Qt.FocusPolicy.StrongFocus if is_chosen else Qt.FocusPolicy.ClickFocus)
        self.unmet.refresh()
        show_if_text(self.caveat, strategy.caveat)
        self.rare_only.setVisible(BOTH_SIDES in strategy.settings)
        self.rare_only.setChecked(draft.recipe.settings.get(BOTH_SIDES.name) == 0)
        plan = draft.plan
        show_if_text(self.slow, slowness(plan.dataset, strategy, plan.before, plan.wanted) if plan else "")
        self.advanced.setVisible(bool(_advanced_settings(strategy)))
        if strategy.name != self._settings_for:
            self._settings_for = strategy.name
            self._build_settings(strategy)
        for setting, number in self.numbers.items():
            number.show_value(draft.recipe.settings.get(setting.name, setting.default))

    def _build_settings(self, strategy: Strategy) -> None:
        clear(self._settings)
        self.numbers = {}
        fields = {}
        for setting in _advanced_settings(strategy):
            decimals = 0 if setting.is_integer else 2
            changed = partial(self._change_setting, setting.name)
            number = Number(setting.title, setting.low, setting.high, decimals, changed)
            self.numbers[setting] = number
            about = label(setting.help, "aside")
            fields[setting.title] = row(number, about, stretch=about)
        self._settings.addLayout(form(fields))

    def _change_setting(self, name: str, value: float) -> None:
        self.draft.edit(settings=self.draft.recipe.settings | {name: value})
