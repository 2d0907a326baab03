"""An export's read-me."""

from collections.abc import Mapping, Sequence

import numpy as np
import pyarrow.compute as pc

from .. import VERSION, limits, words
from ..files.lineage import SOURCE_LABEL
from ..files.lineage_search import BALANCED_SHEET
from ..report.blocks import Section, Text
from ..report.run_description import reconciliation, run_title, sampled_test_note
from ..report.sections import NOT_ANONYMOUS, retesting_warning
from ..report.verdict import verdict_on
from ..runs import Run
from .filling import filler_rows
from .labelling import is_relabelled
from .sheets import data_columns, moved_columns, weight_name

_MAX_COLUMNS_NAMED = 50  # Any more are only counted.


def read_me(run: Run, part_names: Mapping[str, str], notes: list[str]) -> list[Section]:
    """`part_names` says what the balanced rows, test rows and lineage are called in this export."""
    sections = {
        "What this is": _what_this_is(run),
        "How the rows were prepared": _steps(run),
        "How to use it": _how_to_use(run, part_names),
        "What is not real": _what_is_not_real(run, part_names["rows"]),
        "Labels that were changed": _changed_labels(run, part_names["lineage"]),
        "Blanks that were filled": _filled_blanks(run),
        "Where each row came from": _where_rows_came_from(run, part_names["lineage"]),
        "Notes": [note for note in [*run.notes, *notes] if note != run.dataset.sample_note],
    }
    return [Section(title, [*map(Text, paragraphs)]) for title, paragraphs in sections.items() if paragraphs]


def _what_this_is(run: Run) -> list[str]:
    source = words.names(dict.fromkeys(source.file for source in run.dataset.table.row_sources))
    target = words.quoted(run.dataset.target.name)
    paragraphs = [
        f"Rows from {source}, prepared by EvenSheet {VERSION} for predicting {target}: {run_title(run)}.",
        reconciliation(run),
    ]
    if run.dataset.sample_note:
        paragraphs.insert(1, run.dataset.sample_note)
    if run.evaluation:
        paragraphs.append(verdict_on(run).text)
    return paragraphs


def _steps(run: Run) -> list[str]:
    return [f"Step {number}: {line}" for number, line in enumerate(run.dataset.table.preparation.lines, 1)]


def labels_note(run: Run, rows_name: str) -> str:
    """Another tool would count more classes than the report did, if some are merged or spelled in several ways."""
    if run.recipe.one_label_a_class:
        return ""
    target, classes = run.dataset.target, run.dataset.classes
    cells = target.cells.take(classes.rows)
    if rows_name.lower().endswith(".arff"):  # It has one spelling a value.
        cells = target.usual_cells(np.unique(target.values(classes.rows)))
    labels = pc.unique(cells.texts.take(np.unique(cells.codes))).to_pylist()
    if len(labels) <= len(classes.labels):
        return ""
    return (
        f"Cells are exported as found, so {words.quoted(target.name)} has {len(labels):,} labels for its "
        f"{len(classes.labels):,} classes: {words.names(labels)}. Another tool would take each for a class. "
        "To prevent that, tick “One label a class” beside Export (--one-label-a-class)."
    )


def spellings_note(run: Run, rows_name: str) -> str:
    """The same for the predictors' categories, such as `Phone` and `phone `."""
    if rows_name.lower().endswith(".arff"):
        return ""
    exported = set(data_columns(run))
    names = [
        column.name
        for column in run.dataset.predictors
        if column.kind == "category"
        and column in exported
        and len(pc.unique(column.cells.texts.filter(~np.isnan(column.by_level)))) > column.distinct
    ]
    if not names:
        return ""
    return (
        f"Some values in {words.names(names)} are spelled in several ways, and another tool may count each apart. "
        "To prevent that, use “Spell each value one way” in Recode (--recode)."
    )


def _changed_labels(run: Run, lineage: str) -> list[str]:
    if not is_relabelled(run):
        return []
    labels = words.names(run.dataset.classes.labels, limits.CLASSES)
    return [
        f"{words.quoted(run.dataset.target.name)} has one label for each class, in the balanced and the test "
        f"rows alike: {labels}. The label that each real row has in the source is kept in {lineage}, "
        f"as {words.quoted(SOURCE_LABEL)}."
    ]


def _how_to_use(run: Run, part_names: Mapping[str, str]) -> list[str]:
    training = f"Train on {part_names['rows']}."
    if "test" in part_names and run.dataset.table.preparation.is_test is not None:
        testing = f"Test on {part_names['test']}: your own test rows, which nothing was learned from."
    elif "test" in part_names:
        testing = f"Test on {part_names['test']}: real rows that nothing was learned from."
    else:
        testing = "No rows were set aside, so test on fresh real rows."
    notes = [
        labels_note(run, part_names["rows"]),
        spellings_note(run, part_names["rows"]),
        sampled_test_note(run, weight_name(run)),
        retesting_warning(run),
    ]
    paragraphs = [f"{training} {testing}", *filter(None, notes)]

    if run.resampled.class_weights is not None and part_names["rows"].lower().endswith(".arff"):
        paragraphs.append("Each row ends with its weight in braces, which Weka uses by itself.")
    elif run.resampled.class_weights is not None:
        paragraphs.append(
            f"Give {words.quoted(weight_name(run))} to your model as row weights. "
            "It is no predictor: it gives the class away."
        )

    moved = moved_columns(run)
    unused = [
        column_role.name
        for column_role in run.dataset.column_roles
        if column_role.role in ("identifier", "ignored") and column_role not in moved
    ]
    if unused:
        names = words.names(unused, _MAX_COLUMNS_NAMED)
        paragraphs.append(
            f"Carried along for reference, but not predictors, so leave them out of your model: {names}."
        )
    return paragraphs


def _what_is_not_real(run: Run, rows_name: str) -> list[str]:
    classes = run.dataset.classes
    shares = [
        f"{words.quoted(name)} {words.percent(count / classes.whole_counts.sum())}"
        for name, count in classes.by_name(classes.whole_counts).items()
    ]
    listed = words.listing(shares, limits.CLASSES)
    real_shares = f"The real class shares are {listed}."
    if run.dataset.table.reopened.undersampled:
        real_shares = f"The source was itself undersampled, so its class shares are not real: {listed}."
    paragraphs = [
        real_shares,
        "Totals, averages and rates from balanced rows are not real. Take those from the source file.",
    ]
    if len(run.resampled.made):
        paragraphs += filter(None, [run.plan.strategy.caveat, NOT_ANONYMOUS])
    has_added_rows = len(run.resampled.made) + len(run.resampled.copies) > 0
    if has_added_rows and rows_name == sheet_in_words(BALANCED_SHEET):
        paragraphs.append("New rows and copies are tinted green.")
    return paragraphs


def sheet_in_words(name: str) -> str:
    return f"the sheet “{name}”"


def _filled_blanks(run: Run) -> list[str]:
    fillers = filler_rows(run, data_columns(run))
    if not fillers:
        return []
    paragraphs = [
        "The predictors' blanks are filled, in the balanced and the test rows alike: numbers and dates with "
        "the median of the training rows, and categories with their commonest value. "
        "Fill new rows with the same values. The report's scores were made without this filling."
    ]
    for column, row in fillers.items():
        name = words.quoted(column.name)
        if row is None:
            paragraphs.append(f"{name} keeps its blanks, as no training row has a value in it.")
        else:
            paragraphs.append(f"{name} is filled with {words.quoted(column.cells.at([row])[0])}.")
    return paragraphs


def _where_rows_came_from(run: Run, lineage: str) -> list[str]:
    paragraphs = [
        f"See {lineage}: a line for each balanced row, in order, then each test row, then each row left out."
    ]
    if run.dataset.table.rows_read > run.dataset.table.rows_listed:
        paragraphs.append("Its last lines count the rows that were not drawn, without listing them.")
    if run.dataset.table.preparation.stacked:
        paragraphs.append(
            "It names each row's file and sheet, and numbers those sources. "
            "Among the other parents, 17@2 is row 17 of source 2."
        )
    unasked = run.dataset.moved((), makes_rows=len(run.resampled.made) > 0)
    for column_role in moved_columns(run):
        name = words.quoted(column_role.name)
        if column_role in unasked:
            paragraphs.append(
                f"{name} was moved there, as it could give the class away. {column_role.reason}"
            )
        elif column_role.role == "predictor":
            paragraphs.append(f"{name} was moved there on request. The report's scores were made with it.")
        else:
            paragraphs.append(f"{name} was moved there on request.")
    return paragraphs


def as_plain_text(sections: Sequence[Section]) -> str:
    """For sections of paragraphs. Capitals stand in for bold."""
    lines = []
    for section in sections:
        paragraphs = [block.text for block in section.blocks if isinstance(block, Text)]
        lines += [section.title.upper(), *paragraphs, ""]
    return "\r\n".join(lines)
