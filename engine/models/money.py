"""What a miss costs in each row, and what checking a row is expected to save."""

from dataclasses import dataclass

import numpy as np

from .. import words
from ..arrays import Floats, Ints, safe_divide
from ..errors import UserError
from ..recipe import Goal
from ..table.column import Column


def usual_amount(values: Floats) -> float:
    """What stands in for a blank amount: the mean, since costs add up."""
    filled = values[np.isfinite(values)]
    return float(np.maximum(filled, 0).mean()) if len(filled) else 0.0


def amounts_in(column: Column, if_blank: float | None = None) -> Floats:
    """What a miss costs in each row."""
    check_amounts(column)
    return filled_amounts(column.values(), if_blank)


def check_amounts(column: Column) -> None:
    if column.kind != "number" or not column.filled:
        raise UserError(
            f"{words.quoted(column.name)} does not hold numbers, so it cannot say what a miss costs. "
            "Choose a column of amounts."
        )


def filled_amounts(values: Floats, if_blank: float | None = None) -> Floats:
    """A negative amount counts as 0, and a blank by default as the mean."""
    if if_blank is None:
        if_blank = usual_amount(values)
    return np.where(np.isfinite(values), np.maximum(values, 0), if_blank)


def odd_amounts(values: Floats) -> Ints:
    """How many are blank, and how many negative."""
    return np.array([np.count_nonzero(np.isnan(values)), np.count_nonzero(values < 0)])


def amount_notes(column: Column) -> list[str]:
    """What `amounts_in` had to decide."""
    return odd_amount_notes(column.name, odd_amounts(column.values()))


def odd_amount_notes(name: str, odd: Ints) -> list[str]:
    blanks, negatives = odd.tolist()
    notes = []
    if blanks:
        notes.append(
            f"{words.quoted(name)} is blank in {words.count(blanks)}, where a miss costs the average amount."
        )
    if negatives:
        notes.append(
            f"{words.quoted(name)} is negative in {words.count(negatives)}, where a miss costs nothing."
        )
    return notes


def expected_saving(probability: Floats, goal: Goal, amounts: Floats | None = None) -> Floats:
    """What checking each row saves on average, given its calibrated probability of being a case.

    `amounts` come from `amounts_in`. Without them, every miss costs the goal's `miss_cost`.
    """
    at_stake = goal.miss_cost if amounts is None else amounts
    return probability * goal.saved_share * at_stake - goal.check_cost - (1 - probability) * goal.alarm_cost


@dataclass(frozen=True)
class AmountWeighting:
    """Weighs each row's odds of being a case by what catching it would gain, beside the usual gain.

    One threshold on the weighted probabilities then flags just the rows whose expected saving is positive.
    """

    saved_share: float
    check_cost: float
    usual_gain: float

    @staticmethod
    def of(goal: Goal, amounts: Floats | None, row_weights: Floats | None = None) -> "AmountWeighting | None":
        if amounts is None:
            return None
        gains = AmountWeighting(goal.saved_share, goal.check_cost, 1.0).weights(amounts)
        return AmountWeighting(
            goal.saved_share, goal.check_cost, float(np.average(gains, weights=row_weights)) or 1.0
        )

    def weights(self, amounts: Floats) -> Floats:
        return np.maximum(self.saved_share * amounts - self.check_cost, 0) / self.usual_gain

    def apply(self, probabilities: Floats, amounts: Floats, unflagged: int) -> Floats:
        weighted = probabilities * self.weights(amounts)[:, None]
        weighted[:, unflagged] = probabilities[:, unflagged]
        return safe_divide(weighted, weighted.sum(axis=1, keepdims=True))
