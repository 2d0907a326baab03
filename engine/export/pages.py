"""The parts of an export that are for reading: the read-me, and the report as a sheet."""

from collections.abc import Mapping

from .. import VERSION, limits, words
from ..files.sheet import PageLine
from ..report.blocks import Block, Bullets, Listing, Report, Text, TextTable
from ..report.run_description import reconciliation, run_title
from ..report.sections import CROSS_VALIDATION_WARNING, NOT_ANONYMOUS
from ..report.verdict import verdict_on
from ..runs import Run
from .sheets import moved_columns, weight_name

_MAX_COLUMNS_NAMED = 50  # Any more are only counted.
_BLANK_LINE = PageLine([])


def read_me(run: Run, part_names: Mapping[str, str], notes: list[str]) -> list[PageLine]:
    """`part_names` says what the balanced rows, test rows and lineage are called in this export."""
    sections = {
        "What this is": _what_this_is(run),
        "How to use it": _how_to_use(run, part_names),
        "What is not real": _what_is_not_real(run),
        "Where each row came from": _where_rows_came_from(run, part_names["lineage"]),
        "Notes": [*run.notes, *notes],
    }
    lines = []
    for title, paragraphs in sections.items():
        if paragraphs:
            lines.append(PageLine([title], bold=True))
            lines += [PageLine([paragraph]) for paragraph in paragraphs]
            lines.append(_BLANK_LINE)
    return lines


def _what_this_is(run: Run) -> list[str]:
    source = words.quoted(run.dataset.table.source.name)
    target = words.quoted(run.dataset.target.name)
    paragraphs = [
        f"Rows from {source}, prepared by EvenSheet {VERSION} for predicting {target}: {run_title(run)}.",
        reconciliation(run),
    ]
    if run.evaluation:
        paragraphs.append(verdict_on(run).text)
    return paragraphs


def _how_to_use(run: Run, part_names: Mapping[str, str]) -> list[str]:
    training = f"Train on {part_names['rows']}."
    if "test" in part_names:
        testing = f"Test on {part_names['test']}: real rows that nothing was learned from."
    else:
        testing = "No rows were set aside, so test on fresh real rows."
    paragraphs = [f"{training} {testing}", CROSS_VALIDATION_WARNING]

    if run.resampled.class_weights is not None:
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
        paragraphs.append(f"Carried along, but not predictors, so leave them out of your model: {names}.")
    return paragraphs


def _what_is_not_real(run: Run) -> list[str]:
    classes = run.dataset.classes
    shares = [
        f"{words.quoted(name)} {words.percent(count / len(classes.rows))}"
        for name, count in classes.by_name(classes.counts).items()
    ]
    paragraphs = [
        f"The real class shares are {words.listing(shares, limits.CLASSES)}.",
        "Totals, averages and rates from balanced rows are not real. Take those from the source file.",
    ]
    if len(run.resampled.made):
        paragraphs += filter(None, [run.plan.strategy.caveat, NOT_ANONYMOUS])
    return paragraphs


def _where_rows_came_from(run: Run, lineage: str) -> list[str]:
    paragraphs = [
        f"See {lineage}: a line for each balanced row, in order, then each test row, then each row left out."
    ]
    for column_role in moved_columns(run):
        name = words.quoted(column_role.name)
        paragraphs.append(f"{name} was moved there, as it could give the class away. {column_role.reason}")
    return paragraphs


def as_plain_text(lines: list[PageLine]) -> str:
    """For a page of paragraphs. Capitals stand in for bold."""
    texts = []
    for line in lines:
        text = "".join(line.cells)
        texts.append(text.upper() if line.bold else text)
    return "\r\n".join(texts)


def report_lines(report: Report) -> list[PageLine]:
    lines = [PageLine([report.title], bold=True), PageLine([report.subtitle])]
    for section in report.sections:
        lines += [_BLANK_LINE, PageLine([section.title], bold=True)]
        for block in section.blocks:
            lines += _block_lines(block)
    return lines


def _block_lines(block: Block) -> list[PageLine]:
    if isinstance(block, Text | Listing):
        return [PageLine([block.text])]
    if isinstance(block, Bullets):
        return [PageLine([f"• {item}"]) for item in block.items]
    if isinstance(block, TextTable):
        return _table_lines(block)
    return []  # The sheet has no charts.


def _table_lines(table: TextTable) -> list[PageLine]:
    """A table that holds only words becomes a paragraph for each row."""
    if len(table.header) == table.text_columns:
        return [PageLine([": ".join(row)]) for row in table.texts()]
    title = PageLine([table.title]) if table.title else _BLANK_LINE
    return [title, PageLine(table.header, bold=True), *map(PageLine, table.texts()), _BLANK_LINE]
