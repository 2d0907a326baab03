"""The ranked list: scored rows, highest first, with their reasons."""

from dataclasses import dataclass

import numpy as np

from .. import words
from ..arrays import Floats, Ints
from ..evaluation.promise import Promise, promise_of
from ..models.money import amount_notes, expected_saving, filled_amounts
from ..models.reasons import Explanation, explain
from ..progress import Progress
from ..recipe import Goal
from .scores import Scoring, amount_column, amounts_as_read, training_amount

_ROWS_EXPLAINED_UNASKED = 1_000
"""In a list of every row. Reasons take far longer than scores do."""
_DECIMALS_RANKED = 12
"""Of a probability. Beyond them is rounding error, which could put equal rows out of the file's order."""


@dataclass(frozen=True, eq=False)
class RankedList:
    scoring: Scoring
    goal: Goal
    rows: Ints
    """Indices in the scored table, highest first. The other fields are in this order."""
    probabilities: Floats
    """Of the class of interest."""
    amounts: Floats | None
    """What a miss costs in each row, if the goal names a column for that."""
    expected_savings: Floats | None
    """With `amounts`. The rows are then ranked by it."""
    explanation: Explanation
    reasons: list[tuple[str, ...]]
    notes: tuple[str, ...]
    """Besides the scoring's."""
    full_order: Ints
    """Every row of the scoring, highest first. It starts with `rows`."""
    savings_by_row: Floats | None
    """Of every scored row, in the table's order."""

    def __len__(self) -> int:
        return len(self.rows)

    @property
    def promise(self) -> Promise:
        """How many real cases the list should hold, judged by the model's out-of-fold probabilities."""
        fit, positive = self.scoring.scored_by.fit, self.scoring.trained_on.classes.positive
        base_rate = float(self.scoring.totals.expected[positive]) / self.scoring.n_rows
        weights = fit.model.rule.averaging.weights(fit.labels)
        return promise_of(
            self.probabilities, base_rate, fit.out_of_fold[:, positive], fit.labels == positive, weights
        )


def ranked_list(
    scoring: Scoring, top: int | None, progress: Progress, goal: Goal | None = None
) -> RankedList:
    """The `top` highest rows, or all of them. `goal` has other costs than the model's recipe does."""
    goal = goal or scoring.scored_by.recipe.goal
    probabilities = scoring.probabilities[:, scoring.trained_on.classes.positive]
    amounts = savings = None
    notes: list[str] = []
    if goal.miss_cost_column:
        amounts, notes = _amounts(scoring, goal.miss_cost_column)
        savings = expected_saving(probabilities, goal, amounts)
    # Stable, so that equal rows keep the file's order.
    full_order = np.argsort(-ranking_keys(scoring, goal, amounts), kind="stable")
    rows = full_order[:top]
    if savings is not None and (n_losing := np.count_nonzero(savings[rows] <= 0)):
        notes.append(f"Checking is not expected to pay for the last {words.count(n_losing)} of the list.")

    explained = rows[: top or _ROWS_EXPLAINED_UNASKED]
    progress.step("Finding the reasons")
    explanation = explain_rows(scoring, explained, progress)
    if len(explained) < len(rows):
        notes.append(f"Only the first {words.count(len(explained))} have reasons.")
    return RankedList(
        scoring=scoring,
        goal=goal,
        rows=rows,
        probabilities=probabilities[rows],
        amounts=None if amounts is None else amounts[rows],
        expected_savings=None if savings is None else savings[rows],
        explanation=explanation,
        reasons=explanation.reasons + [()] * (len(rows) - len(explained)),
        notes=tuple(notes),
        full_order=full_order,
        savings_by_row=savings,
    )


def ranking_keys(scoring: Scoring, goal: Goal, amounts: Floats | None) -> Floats:
    probabilities = scoring.probabilities[:, scoring.trained_on.classes.positive].round(_DECIMALS_RANKED)
    return probabilities if amounts is None else expected_saving(probabilities, goal, amounts)


def explain_rows(scoring: Scoring, rows: Ints, progress: Progress) -> Explanation:
    """Each row by the model that scored it."""
    training, pipelines = scoring.scored_by.training, scoring.pipelines_of(rows)
    return explain(scoring.model, scoring.new.rows.take(rows), training, progress, pipelines)


def _amounts(scoring: Scoring, name: str) -> tuple[Floats, list[str]]:
    table, whole = scoring.table, scoring.whole
    if whole:
        if_blank, notes = whole.blank_amount, list(whole.amount_notes)
    else:
        if_blank, notes = training_amount(name, scoring.scored_by), amount_notes(amount_column(table, name))
    title = words.quoted(table.columns[table.index_of(name)].name)
    ranked_by = f"The rows are ranked by expected saving, with {title} as the cost of a miss."
    return filled_amounts(amounts_as_read(table, name), if_blank), [ranked_by, *notes]
