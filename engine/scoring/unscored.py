"""The rows of a scored file that got no score. Without them, the scores do not line up with its rows."""

import numpy as np

from .. import words
from ..table.table import Table
from .large_rows import LargeRows
from .scores import Scoring


def rows_in_file(scoring: Scoring) -> int:
    """Scored or not."""
    return scoring.n_rows + sum(_unscored_by_cause(scoring).values())


def unscored_sentence(scoring: Scoring) -> str:
    """How many rows got no score, and why. Empty if every row has one."""
    causes = [f"{words.count(rows)} {cause}" for cause, rows in _unscored_by_cause(scoring).items()]
    return f"Not scored: {'; '.join(causes)}." if causes else ""


def why_misaligned(scoring: Scoring) -> str:
    """Why an export of all the scores cannot be laid beside the file, row for row. Empty if it can."""
    if sentence := unscored_sentence(scoring):
        return sentence
    # The rows that are held of a large file have gaps anyway.
    if len(scoring.table) == scoring.n_rows and (n_skipped := _lines_skipped(scoring.table)):
        return f"Not read, such as for being blank, hidden or a total: {words.count(n_skipped)} among the others."
    return ""


def _lines_skipped(table: Table) -> int:
    in_same_source = np.diff(table.source_indices) == 0
    return int((np.diff(table.row_numbers)[in_same_source] - 1).sum())


def _unscored_by_cause(scoring: Scoring) -> dict[str, int]:
    new = scoring.new
    if isinstance(new, LargeRows):
        by_step, n_unpicked = new.removed_by_step, new.n_rows - scoring.n_rows
    else:
        by_step, n_unpicked = new.table.preparation.removed_by_step, new.n_unpicked
    causes = {f"left out by your step ({sentence})": rows for sentence, rows in by_step.items()}
    causes["that you did not choose"] = n_unpicked
    return {cause: rows for cause, rows in causes.items() if rows}
