"""The parts of an export that are for reading: the read-me, and the report as a sheet."""

from collections.abc import Mapping

from .. import VERSION, words
from ..files.sheet import PageLine
from ..report.blocks import Bullets, Listing, Report, Text, TextTable
from ..report.sections import CROSS_VALIDATION_WARNING, NOT_ANONYMOUS
from ..report.verdict import reconciliation, run_title, verdict_on
from ..runs import Run
from .sheets import moved_columns, weight_name


def read_me(run: Run, places: Mapping[str, str], notes: list[str]) -> list[PageLine]:
    """`places` says what the balanced rows, test rows and lineage are called in this export."""
    dataset, classes = run.dataset, run.dataset.classes
    shares = (
        f"{words.quoted(label)} {words.percent(rows / len(classes.rows))}"
        for label, rows in classes.named(classes.counts).items()
    )
    testing = (
        f"Test on {places['test']}: real rows that nothing was learned from."
        if "test" in places
        else "No rows were set aside, so test on fresh real rows."
    )
    using = [f"Train on {places['rows']}. {testing}", CROSS_VALIDATION_WARNING]
    if run.resampled.class_weights is not None:
        using.append(
            f"Give {words.quoted(weight_name(run))} to your model as row weights. It is no predictor: it "
            "gives the class away."
        )
    moved = moved_columns(run)
    if unused := [
        column_role.name
        for column_role in dataset.column_roles
        if column_role.role in ("identifier", "ignored") and column_role not in moved
    ]:
        using.append(
            f"Carried along, but not predictors, so leave them out of your model: {words.names(unused, 50)}."
        )
    parts = {
        "What this is": [
            f"Rows from {words.quoted(dataset.table.source.name)}, prepared by EvenSheet {VERSION} for "
            "predicting "
            f"{words.quoted(dataset.target.name)}: {run_title(run)}.",
            reconciliation(run),
            *([verdict_on(run).text] if run.evaluation else []),
        ],
        "How to use it": using,
        "What is not real": [
            f"The real class shares are {words.listing(shares, 100)}.",
            "Totals, averages and rates from balanced rows are not real. Take those from the source file.",
            *([NOT_ANONYMOUS] if len(run.resampled.made) else []),
        ],
        "Where each row came from": [
            f"See {places['lineage']}: a line for each balanced row, in order, then each test row, then "
            "each row left out.",
            *(
                f"{words.quoted(column_role.name)} was moved there, as it could give the class away. "
                f"{column_role.reason}"
                for column_role in moved
            ),
        ],
        "Notes": [*run.notes, *notes],
    }
    return [
        line
        for title, texts in parts.items()
        if texts
        for line in [PageLine([title], True), *(PageLine([text]) for text in texts), PageLine([])]
    ]


def report_lines(report: Report) -> list[PageLine]:
    lines = [PageLine([report.title], True), PageLine([report.subtitle])]
    for section in report.sections:
        lines += [PageLine([]), PageLine([section.title], True)]
        for block in section.blocks:
            if isinstance(block, Text):
                lines.append(PageLine([block.text]))
            elif isinstance(block, Bullets):
                lines += [PageLine([f"• {item}"]) for item in block.items]
            elif isinstance(block, Listing):
                lines.append(PageLine([block.text]))
            elif isinstance(block, TextTable) and len(block.header) == block.text_columns:
                lines += [PageLine([": ".join(row)]) for row in block.rows]
            elif isinstance(block, TextTable):
                lines += [
                    PageLine([block.title] if block.title else []),
                    PageLine(block.header, True),
                    *map(PageLine, block.rows),
                    PageLine([]),
                ]
    return lines
