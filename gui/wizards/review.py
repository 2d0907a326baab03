"""The wizard's last page: the test rows, and all that is about to happen."""

from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QLayout, QListWidget, QListWidgetItem, QRadioButton

from engine import jobs, limits, words
from engine.evaluation.split import Split
from engine.recipe import Recipe
from engine.report.verdict import forecast
from engine.runs import RunPlan
from engine.sampling.advice import cautions, slowness
from gui.draft import Draft
from gui.widgets import (
    Number,
    bullets,
    clear,
    column,
    folded,
    form,
    label,
    no_mnemonic,
    panel,
    row,
    say,
    scrolling,
    tick_box,
)
from gui.wizards.base import DraftPage
from gui.wizards.goal import GoalEditor
from gui.wizards.testing import ModelEditor, SplitChoice, SuspectBanner

_KEY = Qt.ItemDataRole.UserRole


class ReviewPage(DraftPage):
    TITLE = "Test rows and review"
    PURPOSE = (
        "Test rows are real rows that are set aside first and never touched. They show whether "
        "rebalancing helped."
    )

    def build(self, draft: Draft) -> QLayout:
        self._share = draft.recipe.test_share or Recipe.test_share
        self.hold_out, self.use_all = QRadioButton(), QRadioButton()
        self.hold_out.clicked.connect(lambda: draft.edit(test_share=self._share))
        self.use_all.clicked.connect(lambda: draft.edit(test_share=0))
        self.goal = GoalEditor(lambda goal: draft.edit(goal=goal))
        self.suspects, self.message = SuspectBanner(draft), label(tone="warning")
        self._summary, self._moved = column(), column()

        self.rules = QListWidget()
        self.rules.setWordWrap(True)
        self.rules.setHorizontalScrollBarPolicy(Qt.ScrollBarPolicy.ScrollBarAlwaysOff)
        self.rules.setSpacing(2)
        self.rules.setAccessibleName("Rules that new rows keep")
        self.rules.itemChanged.connect(self._switch_rule)
        self._rules_title = label(tone="strong")
        self._rules_panel = panel(column(self._rules_title, self.rules))
        self._rules_panel.setFixedWidth(320)
        self._rules_for: Split | None = None
        self._has_rules = True

        self.share = Number("Share of test rows", 1, 90, 0, self._set_share)
        self.share.setSuffix("%")
        self.split, self.model = SplitChoice(draft), ModelEditor(draft, "Choose for me")
        self.seed = Number("Seed", 0, 2**31 - 1, 0, lambda seed: draft.edit(seed=seed))
        self.shuffle = tick_box("Shuffle the balanced rows", lambda on: draft.edit(shuffle=on))
        self.guard = tick_box(
            "In CSV, keep text like =A1 from running as a formula", lambda on: draft.edit(guard_formulas=on)
        )
        seed = row(self.seed, label("The same seed gives the same rows.", "aside", wrap=False), None)
        fields = form(
            {
                "Test rows": row(self.share, self.split, stretch=self.split),
                "Model to test with": self.model,
                "Seed": seed,
            }
        )
        more = folded("More options", panel(column(fields, self.shuffle, self.guard)))
        left = column(
            self.hold_out, self.use_all, label("What matters most to you?", "strong"), self.goal,
            label("What will happen", "strong"), self._summary, self._moved, more, None, margin=12,
        )  # fmt: skip
        middle = row(page := scrolling(panel(left, "paper")), self._rules_panel, stretch=page)
        return column(self.suspects, middle, self.message, stretch=middle)

    def isComplete(self) -> bool:
        return self.draft.settled and self.draft.plan is not None

    def _set_share(self, share: float) -> None:
        self._share = share
        self.draft.edit(test_share=share)

    def refresh(self) -> None:
        draft, recipe, split = self.draft, self.draft.recipe, self.draft.state.split
        if draft.dataset is None:
            return
        rows = len(draft.dataset.classes.rows)
        held = len(split.test) if split and len(split.test) else round(rows * self._share / 100)
        self.hold_out.setText(
            f"Keep {self._share:g}% aside (recommended): {rows - held:,} rows to balance, {held:,} to test on"
        )
        self.use_all.setText(f"Balance all {rows:,} rows, and estimate the scores by cross-validation")
        (self.hold_out if recipe.test_share else self.use_all).setChecked(True)
        self.goal.show_goal(recipe.goal)
        self.share.show_value(self._share)
        self.seed.show_value(recipe.seed)
        self.shuffle.setChecked(recipe.shuffle)
        self.guard.setChecked(recipe.guard_formulas)
        self.split.refresh()
        self.model.refresh()
        self.suspects.refresh(draft.dataset)
        if draft.settled:
            clear(self._summary)
            clear(self._moved)
            say(self.message, self._show(draft.plan) if draft.plan else draft.problem)

    def _show(self, plan: RunPlan) -> str:
        dataset, strategy = plan.dataset, plan.strategy
        self._summary.addLayout(bullets([*forecast(plan), *plan.split.notes]))
        if movable := dataset.moved((), strategy.makes_rows):
            self._moved.addWidget(
                label(
                    "These columns could give the class away, so they move to the lineage, which records "
                    "where each row came from. Tick one to keep it in the data."
                )
            )
        for column_role in movable[:20]:
            box = tick_box(
                no_mnemonic(f"Keep {words.quoted(column_role.name)}"), partial(self._keep, column_role.name)
            )
            box.setChecked(column_role not in dataset.moved(plan.recipe.keep, strategy.makes_rows))
            self._moved.addWidget(box)
        self._rules_panel.setVisible(
            strategy.makes_rows and (plan.split is not self._rules_for or self._has_rules)
        )
        if strategy.makes_rows and plan.split is not self._rules_for:
            self._rules_for, self._has_rules = plan.split, True
            self._rules_title.setText("Looking for rules between columns…")
            self.draft.runner.start(
                partial(jobs.find_rules, dataset, plan.split), self._list_rules, lane=self
            )
        warnings = [
            *cautions(dataset, strategy, plan.before, plan.wanted),
            slowness(dataset, strategy, plan.before, plan.wanted),
        ]
        if plan.lineage_rows > limits.SHEET_ROWS:
            warnings.append(
                "That is more rows than an Excel sheet holds, so the export will be CSV or Parquet."
            )
        return " ".join(filter(None, warnings))

    def _keep(self, name: str, kept: bool) -> None:
        others = tuple(known for known in self.draft.recipe.keep if known != name)
        self.draft.edit(keep=(*others, name) if kept else others)

    def _list_rules(self, rules: dict[str, str]) -> None:
        self._rules_title.setText(
            "New rows keep these rules of your sheet. Untick any that is only a coincidence."
        )
        self.rules.clear()
        self._has_rules = bool(rules)
        self.refresh()
        for key, sentence in list(rules.items())[:1_000]:
            item = QListWidgetItem(sentence)
            item.setData(_KEY, key)
            item.setCheckState(
                Qt.CheckState.Unchecked if key in self.draft.recipe.rules_off else Qt.CheckState.Checked
            )
            self.rules.addItem(item)

    def _switch_rule(self, item: QListWidgetItem) -> None:
        others = tuple(key for key in self.draft.recipe.rules_off if key != item.data(_KEY))
        self.draft.edit(
            rules_off=others if item.checkState() == Qt.CheckState.Checked else (*others, item.data(_KEY))
        )
