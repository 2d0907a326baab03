"""The rules that new rows keep: those found in the sheet, and the user's own."""

from functools import partial

from PySide6.QtCore import QRect, QSize, Qt
from PySide6.QtWidgets import QFrame, QListWidget, QListWidgetItem

from engine import jobs
from engine.errors import UserError
from engine.evaluation.split import Split
from engine.progress import Progress
from engine.runs import RunPlan
from engine.synthesis.constraints import Constraints
from engine.synthesis.summaries import RuleSummary, summarise
from gui.draft import Draft
from gui.tasks import priority
from gui.widgets import button, column, label, row
from gui.wizards.rule_dialog import RuleDialog

_MAX_RULES_SHOWN = 1_000
# In pixels.
_WIDTH = 320
_TEXT_WIDTH = _WIDTH - 56  # Beside a tick and a scroll bar.
_ITEM_PADDING = 12


def _find_rules(plan: RunPlan, progress: Progress) -> tuple[Constraints, list[RuleSummary]]:
    constraints = jobs.find_constraints(plan.dataset, plan.split, progress)
    return constraints, summarise(constraints.rules, constraints.columns)[:_MAX_RULES_SHOWN]


def _check_state(summary: RuleSummary, keys_off: tuple[str, ...]) -> Qt.CheckState:
    """A recipe may turn off only some of a line's rules."""
    are_off = [key in keys_off for key in summary.rule_keys]
    if summary.key in keys_off or all(are_off):
        return Qt.CheckState.Unchecked
    return Qt.CheckState.PartiallyChecked if any(are_off) else Qt.CheckState.Checked


class RulesPanel(QFrame):
    """The list holds the user's rules first, and then those that were found."""

    def __init__(self, draft: Draft) -> None:
        super().__init__()
        self._draft = draft
        self._split: Split | None = None
        self._constraints: Constraints | None = None
        self._summaries: list[RuleSummary] = []
        self._added: tuple[str, ...] = ()
        self._keys_off: tuple[str, ...] = ()
        """With `_added`, what the list shows. An undo leaves the recipe with others."""

        self._title = label(tone="strong")
        self.list = QListWidget()
        self.list.setWordWrap(True)
        self.list.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.list.setAlternatingRowColors(True)
        self.list.setAccessibleName("Rules that new rows keep")
        self.list.itemChanged.connect(self._switch_rule)
        self.list.currentRowChanged.connect(self._enable_buttons)
        self.add_button = button("Add a rule…", self._ask_for_rule)
        self.remove_button = button("Remove", self._remove_rule)
        self.setLayout(column(self._title, self.list, row(self.add_button, self.remove_button, None)))
        self.setFixedWidth(_WIDTH)

    def show_plan(self, plan: RunPlan) -> None:
        """Rules are learned from the training rows, so each new split needs a new search."""
        self.setVisible(plan.strategy.makes_rows)
        if not plan.strategy.makes_rows:
            return
        if plan.split is not self._split:
            self._split = plan.split
            self._constraints = None
            self._title.setText("Looking for rules between columns…")
            self._enable_buttons()
            priority.claim()  # For the page that is being put up.
            self._draft.runner.start(partial(_find_rules, plan), self._take_rules, lane=self)
        elif (plan.recipe.rules_added, plan.recipe.rules_off) != (self._added, self._keys_off):
            self._fill_list()

    def _take_rules(self, rules: tuple[Constraints, list[RuleSummary]]) -> None:
        self._constraints, self._summaries = rules
        if self._summaries:
            self._title.setText(
                "New rows keep these rules of your sheet. Untick any that is only a coincidence."
            )
        else:
            self._title.setText("No rule between columns was found. You can add your own.")
        self._fill_list()

    def _fill_list(self) -> None:
        if self._constraints is None:
            return
        recipe = self._draft.recipe
        self._added = recipe.rules_added
        self._keys_off = recipe.rules_off
        self.list.clear()
        for text in self._added:
            try:
                sentence = self._constraints.user_rule(text).sentence(self._constraints.columns)
            except UserError as error:
                sentence = str(error)
            self.list.addItem(self._item(sentence))
        for summary in self._summaries:
            item = self._item(summary.sentence)
            item.setCheckState(_check_state(summary, recipe.rules_off))
            self.list.addItem(item)
        self.list.setCurrentRow(len(self._added) - 1)
        self._enable_buttons()

    def _item(self, sentence: str) -> QListWidgetItem:
        """Qt measures a wrapped text without its tick, and then cuts the last line off."""
        item = QListWidgetItem(sentence)
        room = QRect(0, 0, _TEXT_WIDTH, 0)
        height = self.fontMetrics().boundingRect(room, Qt.TextFlag.TextWordWrap, sentence).height()
        item.setSizeHint(QSize(_TEXT_WIDTH, height + _ITEM_PADDING))
        return item

    def _enable_buttons(self) -> None:
        self.add_button.setEnabled(self._constraints is not None)
        self.remove_button.setVisible(bool(self._added))
        self.remove_button.setEnabled(0 <= self.list.currentRow() < len(self._added))

    def _switch_rule(self, item: QListWidgetItem) -> None:
        summary = self._summaries[self.list.row(item) - len(self._added)]
        own_keys = {summary.key, *summary.rule_keys}
        keys_off = [key for key in self._draft.recipe.rules_off if key not in own_keys]
        if item.checkState() != Qt.CheckState.Checked:
            keys_off.append(summary.key)
        self._keys_off = tuple(keys_off)
        self._draft.edit(rules_off=self._keys_off)

    def _ask_for_rule(self) -> None:
        if self._constraints:
            RuleDialog(self, self._constraints, self._add_rule).open()

    def _add_rule(self, text: str) -> None:
        self._draft.edit(rules_added=tuple(dict.fromkeys([*self._added, text])))

    def _remove_rule(self) -> None:
        removed = self._added[self.list.currentRow()]
        self._draft.edit(rules_added=tuple(text for text in self._added if text != removed))
