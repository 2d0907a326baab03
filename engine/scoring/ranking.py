"""The ranked list: scored rows, highest first, with their reasons."""

from dataclasses import dataclass

import numpy as np

from ..arrays import Floats, Ints
from ..progress import Progress
from .scores import Scoring

REASONS_A_ROW = 3


@dataclass(frozen=True, eq=False)
class RankedList:
    scoring: Scoring
    rows: Ints
    """Indices in the scored table, highest first. The other fields are in this order."""
    probabilities: Floats
    """Of the class of interest."""
    expected_savings: Floats | None
    """If misses cost each row's own amount. The rows are then ranked by it."""
    reasons: list[tuple[str, ...]]
    """Up to REASONS_A_ROW sentences for each row."""

    def __len__(self) -> int:
        return len(self.rows)


def ranked_list(scoring: Scoring, top: int | None, progress: Progress) -> RankedList:
    """The `top` highest rows, or all of them. Equal rows keep the file's order."""
    probabilities = scoring.probabilities[:, scoring.trained_on.classes.positive]
    rows = np.argsort(-probabilities, kind="stable")[:top]
    return RankedList(scoring, rows, probabilities[rows], None, [()] * len(rows))
