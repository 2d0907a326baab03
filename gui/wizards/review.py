"""The wizard's last page: the test rows, and all that is about to happen."""

from functools import partial

from PySide6.QtWidgets import QLayout, QRadioButton, QWidget

from engine import limits, words
from engine.recipe import Recipe
from engine.report.run_description import expected_counts, forecast, tiny_classes_note
from engine.runs import RunPlan
from engine.sampling.advice import cautions, slowness
from gui.draft import Draft
from gui.roles import LINEAGE
from gui.widgets import (
    Number,
    bullets,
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
from gui.wizards.counts import CountsBanner
from gui.wizards.goal import GoalEditor
from gui.wizards.rules import RulesPanel
from gui.wizards.testing import ModelEditor, SplitChoice, SuspectBanner

_MAX_TEST_PERCENT = 90
_MAX_SEED = 2**31 - 1  # The largest signed 32-bit integer.
# A longer list is cut short.
_MAX_MOVABLE_COLUMNS_SHOWN = 20


def _warnings(plan: RunPlan) -> str:
    warnings = cautions(plan.dataset, plan.strategy, plan.before, expected_counts(plan))
    if slow := slowness(plan.dataset, plan.strategy, plan.before, plan.wanted):
        warnings.append(slow)
    if tiny := tiny_classes_note(plan):
        warnings.append(tiny)
    if plan.lineage_rows > limits.SHEET_ROWS:
        warnings.append("That is more rows than an Excel sheet holds, so the export will be CSV or Parquet.")
    return " ".join(warnings)


def _with_membership(items: tuple[str, ...], item: str, included: bool) -> tuple[str, ...]:
    others = tuple(other for other in items if other != item)
    return (*others, item) if included else others


class ReviewPage(DraftPage):
    TITLE = "Test rows and review"
    STEP = "Review"
    SHOWS_SAMPLE = True
    PURPOSE = (
        "Test rows are real rows that are set aside first and never touched. "
        "They show whether rebalancing helped."
    )

    def build(self, draft: Draft) -> QLayout:
        # Kept while the recipe's own share is 0, for a user who goes back to holding rows out.
        self._test_percent = Recipe.test_share
        self.hold_out = QRadioButton()
        self.hold_out.clicked.connect(lambda: draft.edit(test_share=self._test_percent))
        self.use_all = QRadioButton()
        self.use_all.clicked.connect(lambda: draft.edit(test_share=0))
        self.own_test_rows = label()
        self.goal = GoalEditor(lambda goal: draft.edit(goal=goal))
        self.suspects = SuspectBanner(draft)
        self.unmet = CountsBanner(draft)
        self.message = label(tone="warning")
        self._summary = column()
        self._movable_columns = column()
        self.rules_panel = RulesPanel(draft)
        self.rules = self.rules_panel.list

        questions = column(
            self.hold_out,
            self.use_all,
            self.own_test_rows,
            label("What matters most to you?", "strong"),
            self.goal,
            label("What will happen", "strong"),
            self._summary,
            self._movable_columns,
            folded("More options", self._build_more_options(draft)),
            None,
            margin=12,
        )
        page = scrolling(panel(questions, "paper"))
        middle = row(page, self.rules_panel, stretch=page)
        return column(self.suspects, middle, self.unmet, self.message, stretch=middle)

    def _build_more_options(self, draft: Draft) -> QWidget:
        self.share = Number(
            "Share of test rows", 1, _MAX_TEST_PERCENT, 0, lambda percent: draft.edit(test_share=percent)
        )
        self.share.setSuffix("%")
        self.split = SplitChoice(draft)
        self.model = ModelEditor(draft, "Our best: the blend of models")
        self.seed = Number("Seed", 0, _MAX_SEED, decimals=0, changed=lambda seed: draft.edit(seed=seed))
        self.shuffle = tick_box("Shuffle the balanced rows", lambda on: draft.edit(shuffle=on))
        self.guard = tick_box(
            "In CSV, keep text like =A1 from running as a formula", lambda on: draft.edit(guard_formulas=on)
        )
        fields: dict[str, QWidget | QLayout] = {
            "Test rows": row(self.share, self.split, stretch=self.split),
            "Model to test with": self.model,
            "Seed": row(self.seed, label("The same seed gives the same rows.", "aside", wrap=False), None),
        }
        return panel(column(form(fields), self.shuffle, self.guard))

    def isComplete(self) -> bool:
        return self.draft.settled and self.draft.plan is not None

    def refresh(self) -> None:
        draft = self.draft
        if draft.dataset is None:
            return
        self._test_percent = draft.recipe.test_share or self._test_percent
        self._show_test_choice(len(draft.dataset.classes.rows))
        self._show_options(draft.recipe)
        self.suspects.refresh(draft.dataset)
        if not draft.settled:
            return
        clear(self._summary)
        clear(self._movable_columns)
        counts_are_unmet = self.unmet.refresh()
        if plan := draft.plan:
            self._summary.addLayout(bullets([*forecast(plan), *plan.split.notes]))
            self._show_movable_columns(plan)
            self.rules_panel.show_plan(plan)
            show_if_text(self.message, _warnings(plan))
        else:
            show_if_text(self.message, "" if counts_are_unmet else draft.problem)

    def _show_test_choice(self, row_count: int) -> None:
        split = self.draft.state.split
        actual_count = len(split.test) if split else 0
        # While no rows are held out, the button says how many would be.
        test_count = actual_count or round(row_count * self._test_percent / 100)
        of_sample = " of the sample" if self.draft.state.table.sample else ""
        self.hold_out.setText(
            f"Keep {self._test_percent:g}%{of_sample} aside (recommended): "
            f"{row_count - test_count:,} rows to balance, {test_count:,} to test on"
        )
        self.use_all.setText(
            f"Balance all {row_count:,} rows{of_sample}, and estimate the scores by cross-validation"
        )
        chosen = self.hold_out if self.draft.recipe.test_share else self.use_all
        chosen.setChecked(True)

        has_own = self.draft.state.table.preparation.is_test is not None
        for choice in (self.hold_out, self.use_all, self.share):
            choice.setVisible(not has_own)
        self.own_test_rows.setVisible(has_own)
        self.own_test_rows.setText(
            f"Your own test rows are used: {len(split.training) if split else 0:,} rows to balance, "
            f"{actual_count:,} to test on. To pick them another way, remove that step from the data."
        )

    def _show_options(self, recipe: Recipe) -> None:
        if self.draft.dataset:
            self.goal.show_dataset(self.draft.dataset)
        self.goal.show_goal(recipe.goal)
        self.share.show_value(self._test_percent)
        self.seed.show_value(recipe.seed)
        self.shuffle.setChecked(recipe.shuffle)
        self.guard.setChecked(recipe.guard_formulas)
        self.split.refresh()
        self.model.refresh()

    def _show_movable_columns(self, plan: RunPlan) -> None:
        movable = plan.dataset.moved((), plan.strategy.makes_rows)
        if not movable:
            return
        explanation = (
            f"These columns could give the class away, so they move to the lineage. {LINEAGE} "
            "Tick a column to keep it in the data."
        )
        self._movable_columns.addWidget(label(explanation))
        moved = plan.dataset.moved(plan.recipe.keep, plan.strategy.makes_rows)
        for column_role in movable[:_MAX_MOVABLE_COLUMNS_SHOWN]:
            title = f"Keep {words.quoted(column_role.name)}"
            box = tick_box(title, partial(self._keep_column, column_role.name))
            box.setChecked(column_role not in moved)
            self._movable_columns.addWidget(box)

    def _keep_column(self, name: str, kept: bool) -> None:
        self.draft.edit(keep=_with_membership(self.draft.recipe.keep, name, kept))
