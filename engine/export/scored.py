"""Scored rows as a table, and the page that says how they were scored."""

import re
from dataclasses import replace
from datetime import date

import numpy as np

from .. import VERSION, words
from ..arrays import Ints
from ..files.sheet import OutputColumn, Sheet
from ..models.catalogue import MODELS
from ..models.reasons import MOST_REASONS
from ..report.blocks import Section, Text, TextTable
from ..report.doubts import scoring_doubt, set_aside_sentence, suspect_sentence
from ..report.drift import drift_sections
from ..report.ranked import promise_sentences
from ..sampling.registry import STRATEGIES
from ..scoring.ranking import RankedList
from ..scoring.scores import Scoring
from ..table import naming
from ..table.table import Table
from .column_output import ColumnOutput
from .rows import RealRows
from .sheets import number_output, word_output
from .shown_columns import LEADING_IDENTIFIERS, scored_identifiers

_PLAIN_INTEGER = re.compile(r"0|-?[1-9]\d{0,8}")
"""A class name that loses nothing by being written as a number: no leading zero, and nine digits at most."""
_PROBABILITY_DECIMALS = 9
_PROBABILITY_FORMAT = "0.0%"
_MONEY_FORMAT = "#,##0.00"
_NOT_CAUSES = (
    "The reasons are reasons for the score, not causes. They name the values that raise a row's probability "
    "most, beside typical training rows. Changing such a value need not change the outcome."
)


def scored_sheet(scoring: Scoring, rows: Ints, nominal_class: bool) -> Sheet:
    """With `nominal_class`, predicted classes like 0 and 1 are words too."""
    table = scoring.table
    class_names = scoring.trained_on.classes.labels
    target_key = naming.key_of(scoring.trained_on.target.name)
    real_rows = RealRows(rows)
    outputs = [
        ColumnOutput(column, table, naming.key_of(column.name) == target_key).of(real_rows)
        for column in table.columns
    ]
    added = []
    predicted = scoring.predicted[rows]
    if not nominal_class and all(_PLAIN_INTEGER.fullmatch(class_name) for class_name in class_names):
        class_numbers = np.array([int(class_name) for class_name in class_names])
        added.append(number_output("predicted", class_numbers[predicted]))
    else:
        added.append(word_output("predicted", class_names, predicted, holds_labels=True))
    for class_name, probabilities in zip(class_names, scoring.probabilities[rows].T, strict=True):
        rounded = np.round(probabilities, _PROBABILITY_DECIMALS)
        added.append(number_output(f"probability {class_name}", rounded, _PROBABILITY_FORMAT))
    return Sheet("Scored", _followed_by(outputs, added), len(rows))


def list_sheet(ranked: RankedList, suffix: str) -> Sheet:
    """A workbook is for people to read. Any other file starts with the columns of `scored_sheet`."""
    added = [number_output("rank", np.arange(1, len(ranked) + 1))]
    for index in range(MOST_REASONS):
        sentences = [reasons[index] if index < len(reasons) else "" for reasons in ranked.reasons]
        code_of = {sentence: code for code, sentence in enumerate(dict.fromkeys(sentences))}
        codes = np.array([code_of[sentence] for sentence in sentences])
        added.append(word_output(f"reason {index + 1}", list(code_of), codes))
    if ranked.expected_savings is not None:
        added.append(number_output("expected saving", ranked.expected_savings.round(2), _MONEY_FORMAT))
    scored = scored_sheet(ranked.scoring, ranked.rows, nominal_class=suffix == ".arff")
    fields = _followed_by(scored.fields, added)
    if suffix == ".xlsx":
        fields = _as_in_the_window(fields, ranked.scoring)
    return Sheet("Ranked list", fields, len(ranked))


def _as_in_the_window(fields: list[OutputColumn], scoring: Scoring) -> list[OutputColumn]:
    """What says whom to check first, and why, comes before the file's own columns."""
    classes = scoring.trained_on.classes
    own = {field.source: field for field in fields if field.source}
    predicted, *added = (field for field in fields if not field.source)
    probabilities, (rank, *explaining) = added[: len(classes.labels)], added[len(classes.labels) :]
    reasons, savings = explaining[:MOST_REASONS], explaining[MOST_REASONS:]
    of_interest = probabilities.pop(classes.positive)
    named_by = [own.pop(column) for column in scored_identifiers(scoring)]
    leading, others = named_by[:LEADING_IDENTIFIERS], named_by[LEADING_IDENTIFIERS:]
    return [
        rank,
        *leading,
        of_interest,
        *savings,
        *reasons,
        *others,
        predicted,
        *own.values(),
        *probabilities,
    ]


def _followed_by(outputs: list[OutputColumn], added: list[OutputColumn]) -> list[OutputColumn]:
    """An added column gives way if the file has one of its name."""
    taken = {naming.key_of(output.name) for output in outputs}
    return [*outputs, *(replace(output, name=naming.unused(output.name, taken)) for output in added)]


def about_list(ranked: RankedList) -> list[Section]:
    scoring = ranked.scoring
    dataset = scoring.trained_on
    doubts = [scoring_doubt(scoring), suspect_sentence(dataset)]
    notes = [set_aside_sentence(dataset), *scoring.notes, *ranked.notes]
    run = scoring.scored_by.run
    warnings = [Text(doubt, "warning") for doubt in doubts if doubt]
    return [
        Section("About this list", [*warnings, TextTable(["What", "Used"], _record(ranked), text_columns=2)]),
        Section("What to expect", [Text(promise_sentences(ranked))]),
        *drift_sections(scoring.shifts, scoring.outcomes, run.scored if run else None),
        Section("Reasons", [Text(_NOT_CAUSES)]),
        Section("Notes", [Text(note) for note in dict.fromkeys(notes) if note]),
    ]


def _record(ranked: RankedList) -> list[list[str]]:
    scoring = ranked.scoring
    model, dataset = scoring.scored_by, scoring.trained_on
    classes = dataset.classes
    if model.rule.averaging.binary:
        rule = ["Threshold", f"{model.rule.threshold:.3g}"]
    else:
        boosts = classes.named(model.rule.as_boosts())
        rule = ["Class boosts", ", ".join(f"{label}: {boost:.3g}" for label, boost in boosts.items())]
    return [
        ["Date", date.today().isoformat()],
        ["Scored file", _file_names(scoring.table)],
        ["Rows listed", f"{len(ranked):,} of {scoring.n_rows:,}"],
        ["Ranked by", "Probability" if ranked.expected_savings is None else "Expected saving"],
        ["Class of interest", f"{dataset.target.name} is {classes.labels[classes.positive]}"],
        ["Model", words.capital(MODELS[model.fitted.name].in_sentence)],
        rule,
        ["Training file", _file_names(dataset.table)],
        ["Training rows", f"{len(model.training):,}"],
        ["Strategy", STRATEGIES[model.recipe.strategy].title],
        ["Made by", f"EvenSheet {VERSION}"],
    ]


def _file_names(table: Table) -> str:
    return "; ".join(
        f"{source.file}, sheet {words.quoted(source.sheet)}" if source.sheet else source.file
        for source in table.row_sources
    )
