"""What the report says about the steps, and about the user's own test rows."""

from .. import words
from ..evaluation.evaluate import FEWEST_TEST_CASES, count_cases
from ..evaluation.own_split import shared_identifier_warnings
from ..runs import Run
from ..table.table import Table
from .blocks import Bullets, Section, Text


def steps_section(table: Table) -> Section:
    steps = [f"Step {number}: {line}" for number, line in enumerate(table.preparation.lines, 1)]
    summary = f"Of the {words.count(table.rows_read)} read, these steps kept {table.whole_rows:,}."
    return Section("How the rows were prepared", [Text(summary), Bullets(steps)])


def source_rows(table: Table) -> list[list[str]]:
    """For a table of inputs: each file and sheet that was read, and each file's checksum."""
    sources = [*table.row_sources, *table.preparation.looked_up]
    rows = []
    for file, sha256 in dict.fromkeys((source.file, source.sha256) for source in sources):
        sheets = list(dict.fromkeys(each.sheet for each in sources if each.sha256 == sha256 and each.sheet))
        noun = "sheet" if len(sheets) == 1 else "sheets"
        rows += [["File", f"{file}, {noun} {', '.join(sheets)}" if sheets else file], ["SHA-256", sha256]]
    return rows


def own_test_warnings(run: Run) -> list[str]:
    """For page one."""
    dataset, split = run.dataset, run.plan.split
    if dataset.table.preparation.is_test is None:
        return []
    classes = dataset.classes
    warnings = shared_identifier_warnings(dataset, split.training, split.test)
    if overlap := len(classes.rows) - len(split.training) - len(split.test):
        warnings.append(
            "Your training and test rows overlap. "
            f"To keep the scores honest, training left out {words.count(overlap)} found in both."
        )
    cases = count_cases(classes.of_row[split.test], split.groups[split.test], len(classes.labels))
    if run.scored and not run.scored.on_test_rows:
        warnings.append(
            "Your own test rows are all of one class, so the scores come from cross-validation instead."
        )
    elif run.scored and cases < FEWEST_TEST_CASES:
        warnings.append(
            f"Your own test rows hold only {words.count(cases, 'separate rare row')}. "
            "The scores and their intervals are rough, and could be quite different on other rows."
        )
    return warnings
