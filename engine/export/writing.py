"""Writes an export's files, all of them or none."""

from collections.abc import Callable, Iterable
from functools import partial
from pathlib import Path
from typing import BinaryIO

import numpy as np

from .. import words
from ..files.saving import Writer, save_all
from ..files.sheet import Sheet
from ..files.write_csv import write_csv
from ..progress import Progress
from ..recipe import Recipe
from ..report.blocks import Report
from ..report.html import Pictures, render_html
from ..runs import Run
from ..scoring.ranking import RankedList
from ..scoring.scores import Scoring
from ..table.table import Source
from . import scored, sheets
from .csv_style import INTERNATIONAL, restyled, style_for
from .destination import Destination, Exported
from .pages import as_plain_text, labels_note, read_me, sheet_in_words, spellings_note

_FORMULA_NOTE = (
    "Some text began like a formula, and was given a leading apostrophe so that Excel does not run it. "
    "That can be turned off (--no-formula-guard)."
)


def write_styled_csv(
    stream: BinaryIO,
    sheets: Iterable[Sheet],
    source: Source,
    chosen: Recipe,
    notes: list[str],
    progress: Progress,
) -> None:
    """The sheets under one header. What a reader would not expect of the file is added to `notes`, once."""
    style = style_for(chosen, source)
    new_notes = []
    if style not in (INTERNATIONAL, (source.reading.separator, source.reading.decimal)):
        new_notes.append(f"CSV is written with {style.in_words}.")
    for index, sheet in enumerate(sheets):
        styled = restyled(sheet, chosen, source)
        if write_csv(
            stream, styled, style.separator, chosen.guard_formulas, progress, with_header=index == 0
        ):
            new_notes.append(_FORMULA_NOTE)
    notes[:] = dict.fromkeys([*notes, *new_notes])


def _table_writer(
    sheet: Sheet, suffix: str, source: Source, chosen: Recipe, notes: list[str], progress: Progress
) -> Writer:
    def write(stream: BinaryIO) -> None:
        if suffix == ".csv":
            write_styled_csv(stream, [sheet], source, chosen, notes, progress)
        elif suffix == ".arff":
            from ..files.write_arff import write_arff

            write_arff(stream, sheet, Path(source.name).stem, progress)
        elif suffix == ".parquet":
            from ..files.write_parquet import write_parquet

            write_parquet(stream, [sheet], progress)
        else:
            from ..files.write_xlsx import write_xlsx

            write_xlsx(stream, [sheet], {}, progress)

    return write


def _tables(run: Run, suffix: str) -> dict[str, Sheet]:
    """The parts of the export that are tables, without any that has no rows."""
    # Weka takes the last attribute for the class.
    shared = sheets.RunOutputs.of(run, class_last=suffix == ".arff")
    tables = {
        "rows": sheets.balanced_sheet(shared),
        "test": sheets.held_out_sheet(shared),
        "lineage": sheets.lineage_sheet(shared),
    }
    return {part: sheet for part, sheet in tables.items() if sheet.rows}


def _workbook_writer(run: Run, report: Report | None, progress: Progress) -> Writer:
    """One file, with a sheet for each table, the read-me and the report."""
    from ..files.write_xlsx import write_xlsx
    from .cost_sheet import COST_SHEET, write_costs
    from .report_sheet import write_read_me, write_report

    tables = _tables(run, ".xlsx")
    part_names = {part: sheet_in_words(sheet.name) for part, sheet in tables.items()}
    pages = {"Read me": partial(write_read_me, read_me(run, part_names, []))}
    if report:
        pages["Report"] = partial(write_report, report)
    if run.scored and run.scored.rule.averaging.binary:
        pages[COST_SHEET] = partial(write_costs, run.scored.model, run.recipe.goal)
    return partial(write_xlsx, sheets=list(tables.values()), pages=pages, progress=progress)


def _separate_writers(
    run: Run, suffix: str, files: dict[str, Path], notes: list[str], progress: Progress
) -> dict[str, Writer]:
    """A file for each table, and one for the read-me."""
    source = run.dataset.table.source
    writers = {
        part: _table_writer(sheet, files[part].suffix.lower(), source, run.recipe, notes, progress)
        for part, sheet in _tables(run, suffix).items()
    }
    part_names = {part: path.name for part, path in files.items()}

    def write_read_me(stream: BinaryIO) -> None:
        # Made only when its turn comes, so that it has the notes from writing the tables.
        text = as_plain_text(read_me(run, part_names, notes))
        stream.write(text.encode("utf-8-sig"))

    writers["readme"] = write_read_me
    return writers


def _report_writers(
    report: Report, pictures: Pictures, to_pdf: Callable[[Report, Pictures], bytes] | None
) -> dict[str, Writer]:
    writers: dict[str, Writer] = {}
    writers["report"] = lambda stream: stream.write(render_html(report, pictures).encode())
    if to_pdf:
        writers["pdf"] = lambda stream: stream.write(to_pdf(report, pictures))
    return writers


def _leftover_files(destination: Destination, written: dict[str, Path]) -> list[str]:
    """A recipe that was not written is this job's own, and so is no leftover."""
    return [
        path.name
        for part, path in destination.possible_files().items()
        if part not in written and part != "recipe" and path.exists()
    ]


def export_run(
    run: Run,
    destination: Destination,
    progress: Progress,
    report: Report | None = None,
    pictures: Pictures | None = None,
    to_pdf: Callable[[Report, Pictures], bytes] | None = None,
) -> Exported:
    destination.check(run.plan)
    files = destination.files(run.plan)
    notes: list[str] = []

    if destination.suffix == ".xlsx":
        writers = {"rows": _workbook_writer(run, report, progress)}
    else:
        writers = _separate_writers(run, destination.suffix, files, notes, progress)
    if report:
        writers |= _report_writers(report, pictures or {}, to_pdf)
    writers["recipe"] = lambda stream: stream.write(run.recipe_json)

    written = {part: path for part, path in files.items() if part in writers}
    writers_by_path = {path: writers[part] for part, path in written.items()}
    inputs = [*run.dataset.table.input_paths, *destination.inputs]
    save_all(writers_by_path, inputs, destination.overwrite, progress)

    notes += filter(
        None, [labels_note(run, destination.path.name), spellings_note(run, destination.path.name)]
    )
    if leftovers := _leftover_files(destination, written):
        notes.append(f"Left over from an earlier export, and not about these rows: {words.names(leftovers)}.")
    return Exported(written, notes)


def export_held_rows(
    scoring: Scoring, destination: Destination, chosen: Recipe, progress: Progress
) -> Exported:
    """Every scored row, in the file's order."""
    notes: list[str] = []
    rows = np.arange(len(scoring.table))
    sheet = scored.scored_sheet(scoring, rows, nominal_class=destination.suffix == ".arff")
    writer = _table_writer(sheet, destination.suffix, scoring.table.source, chosen, notes, progress)
    return _save_scored(scoring, writer, destination, notes, progress)


def export_list(ranked: RankedList, destination: Destination, chosen: Recipe, progress: Progress) -> Exported:
    """A workbook also records how the list was made."""
    scoring = ranked.scoring
    notes: list[str] = []
    sheet = scored.list_sheet(ranked, destination.suffix)
    if destination.suffix == ".xlsx":
        writer = _list_workbook_writer(ranked, sheet, progress)
    else:
        writer = _table_writer(sheet, destination.suffix, scoring.table.source, chosen, notes, progress)
    return _save_scored(scoring, writer, destination, notes, progress)


def _list_workbook_writer(ranked: RankedList, sheet: Sheet, progress: Progress) -> Writer:
    from ..files.write_xlsx import write_xlsx
    from .report_sheet import write_read_me

    pages = {"About": partial(write_read_me, scored.about_list(ranked))}
    return partial(write_xlsx, sheets=[sheet], pages=pages, progress=progress)


def _save_scored(
    scoring: Scoring, writer: Writer, destination: Destination, notes: list[str], progress: Progress
) -> Exported:
    inputs = [*scoring.table.input_paths, *scoring.trained_on.table.input_paths, *destination.inputs]
    save_all({destination.path: writer}, inputs, destination.overwrite, progress)
    return Exported({"rows": destination.path}, notes)
