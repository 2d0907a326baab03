"""Columns that the window shows beside a table's own: what a model made of some of its rows."""

from collections.abc import Callable, Sequence

import numpy as np
import pyarrow as pa

from .. import words
from ..arrays import Floats, Ints, Mask
from ..models.reasons import MOST_REASONS
from ..runs import Run
from ..scoring.ranking import RankedList
from ..scoring.scores import Scoring
from ..table.cells import Cells, Tag, Texts, number_texts
from ..table.column import Column
from ..table.dataset import Dataset
from .browsing import Browsable
from .rows import RealRows

LEADING_IDENTIFIERS = 1
"""More would push the reasons off the screen, so the others follow those."""
_WHOLE_AMOUNTS_FROM = 1_000
"""Beside savings this large, cents are noise."""
_PROBABILITY_DECIMALS = 6
"""The most that `words.percent` shows. Rows that agree this far share one text."""
_PERCENT_DECIMALS = 3
"""A tenth of a percent, which is all that it shows away from 0 and 1."""


class ShownColumns:
    """Makes columns as long as the table, from values for some of its rows. The other rows are blank."""

    def __init__(self, n_table_rows: int, rows: Ints) -> None:
        self._n_table_rows = n_table_rows
        self._rows = rows

    def _cells(self, texts: Texts, codes: Ints, tag: Tag) -> Cells:
        """The last level is the blank."""
        all_codes = np.full(self._n_table_rows, len(texts))
        all_codes[self._rows] = codes
        levels = pa.concat_arrays([texts.cast(pa.string()), pa.array([""])])
        return Cells(levels, np.append(np.full(len(texts), tag), Tag.EMPTY).astype(np.uint8), all_codes)

    def categories(self, name: str, texts: Sequence[str], codes: Ints) -> Column:
        cells = self._cells(pa.array(texts, pa.string()), codes, Tag.TEXT)
        return Column(name, cells, "text", np.append(np.arange(len(texts)), np.nan))

    def numbers(self, name: str, values: Floats, spell: Callable[[float], str] | None = None) -> Column:
        levels, codes = np.unique(values, return_inverse=True)
        if spell:
            cells = self._cells(pa.array(map(spell, levels.tolist()), pa.string()), codes, Tag.TEXT)
        else:
            cells = self._cells(number_texts(levels), codes, Tag.NUMBER)
        return Column(name, cells, "number", np.append(levels, np.nan))

    def probabilities(self, name: str, values: Floats) -> Column:
        coarse = values.round(_PERCENT_DECIMALS)
        fine = values.round(_PROBABILITY_DECIMALS).clip(
            10**-_PROBABILITY_DECIMALS, 1 - 10**-_PROBABILITY_DECIMALS
        )
        return self.numbers(name, np.where((coarse == 0) | (coarse == 1), fine, coarse), words.percent)


def identifiers(dataset: Dataset) -> list[Column]:
    return [column_role.column for column_role in dataset.column_roles if column_role.role == "identifier"]


def browsable_test_rows(run: Run) -> Browsable:
    """Identifiers first, then the class and what the report's model predicted, if it was scored on them."""
    dataset, rows = run.dataset, run.plan.split.test
    leading = [*identifiers(dataset), dataset.target]
    others = [column_role.column for column_role in dataset.column_roles if column_role.column not in leading]
    if not run.scored or not run.scored.on_test_rows:
        return Browsable(RealRows(rows), [*leading, *others], dataset.table, dataset.classes)

    predictions = run.scored.predictions["balanced_tuned"]
    averaging, names = run.scored.rule.averaging, dataset.classes.names
    shown = ShownColumns(len(dataset.table), rows)
    if averaging.binary:
        title = f"Probability of {words.quoted(names[averaging.positive])}"
        probabilities = predictions.probabilities[:, averaging.positive]
    else:
        title = "Probability of the predicted class"
        probabilities = predictions.probabilities[np.arange(len(rows)), predictions.predicted]
    added = [
        shown.categories("Predicted", names, predictions.predicted),
        shown.probabilities(title, probabilities),
    ]
    subsets = _mistakes(run.scored.labels, predictions.predicted, averaging.unflagged)
    return Browsable(RealRows(rows), [*leading, *added, *others], dataset.table, dataset.classes, subsets)


def scored_identifiers(scoring: Scoring) -> list[Column]:
    """The scored file's columns that are identifiers in the training file."""
    indices = [scoring.table.find(identifier.name) for identifier in identifiers(scoring.trained_on)]
    return [scoring.table.columns[index] for index in indices if index is not None]


def browsable_list(ranked: RankedList) -> Browsable:
    """Every scored row, highest first, with the reasons of those in the list. The file's columns follow."""
    scoring, order = ranked.scoring, ranked.full_order
    table, classes = scoring.table, scoring.trained_on.classes
    named_by = scored_identifiers(scoring)
    shown = ShownColumns(len(table), order)
    columns = [
        shown.numbers("Rank", np.arange(1.0, len(order) + 1)),
        *named_by[:LEADING_IDENTIFIERS],
        shown.probabilities("Probability", scoring.probabilities[order, classes.positive]),
    ]
    if ranked.savings_by_row is not None:
        columns.append(_savings_column(shown, ranked.savings_by_row[order]))
    for position in range(MOST_REASONS):
        sentences = [reasons[position] if position < len(reasons) else "" for reasons in ranked.reasons]
        listed = ShownColumns(len(table), ranked.rows)
        columns.append(listed.categories(f"Reason {position + 1}", sentences, np.arange(len(ranked))))
    columns += named_by[LEADING_IDENTIFIERS:]
    columns.append(shown.categories("Predicted", classes.names, scoring.predicted[order]))
    columns += [column for column in table.columns if column not in columns]
    subsets = {
        "The top rows": np.arange(len(order)) < len(ranked),
        "Flagged rows": scoring.predicted[order] != scoring.model.rule.averaging.unflagged,
    }
    return Browsable(RealRows(order), columns, table, subsets=subsets)


def _savings_column(shown: ShownColumns, savings: Floats) -> Column:
    decimals = 0 if np.abs(savings).max() >= _WHOLE_AMOUNTS_FROM else 2
    return shown.numbers(
        "Expected saving", savings.round(decimals), lambda saving: f"{saving:z,.{decimals}f}"
    )


def _mistakes(labels: Ints, predicted: Ints, unflagged: int) -> dict[str, Mask]:
    is_case = labels != unflagged
    is_flagged = predicted != unflagged
    subsets = {"Misses": is_case & ~is_flagged, "False alarms": ~is_case & is_flagged}
    is_mixed_up = is_case & is_flagged & (labels != predicted)
    if is_mixed_up.any():
        subsets["Flagged as another class"] = is_mixed_up
    return subsets
