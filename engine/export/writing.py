"""Writes an export's files, all of them or none."""

from collections.abc import Callable
from functools import partial
from typing import BinaryIO

from .. import words
from ..files.saving import Writer, save_all
from ..files.sheet import Sheet
from ..files.write_csv import write_csv
from ..progress import Progress
from ..report.blocks import Report
from ..report.html import Pictures, render_html
from ..runs import Run, Scoring
from ..table.table import Source
from . import sheets
from .destination import Destination, Exported
from .pages import read_me, report_lines
from .rows import ExportRows

_GUARDED = (
    "Some text began like a formula, and was given a leading apostrophe so that Excel does not run it. "
    "That can be turned off (--no-formula-guard)."
)


def _table_writer(
    sheet: Sheet, suffix: str, source: Source, guard: bool, notes: list[str], progress: Progress
) -> Writer:
    def write(stream: BinaryIO) -> None:
        if suffix == ".csv":
            if (
                write_csv(stream, sheet, source.reading.separator or ",", guard, progress)
                and _GUARDED not in notes
            ):
                notes.append(_GUARDED)
        elif suffix == ".parquet":
            from ..files.parquet import write_parquet

            write_parquet(stream, sheet, progress)
        else:
            from ..files.write_xlsx import write_xlsx

            write_xlsx(stream, [sheet], {}, progress)

    return write


def export_run(
    run: Run, destination: Destination, progress: Progress, report: Report | None = None,
    pictures: Pictures | None = None, to_pdf: Callable[[str], bytes] | None = None,
) -> Exported:  # fmt: skip
    destination.check(run.plan)
    files, source, notes = destination.files(run.plan), run.dataset.table.source, list[str]()
    export_rows = ExportRows.of(run)
    tables = {
        "rows": sheets.balanced_sheet(export_rows),
        "test": sheets.held_out_sheet(run),
        "lineage": sheets.lineage_sheet(export_rows),
    }
    tables = {part: sheet for part, sheet in tables.items() if sheet.rows}
    writers: dict[str, Writer] = {}
    if destination.suffix == ".xlsx":
        from ..files.write_xlsx import write_xlsx

        pages = {
            "Read me": read_me(
                run, {part: f"the sheet “{sheet.name}”" for part, sheet in tables.items()}, notes
            )
        }
        pages |= {"Report": report_lines(report)} if report else {}
        writers["rows"] = partial(write_xlsx, sheets=list(tables.values()), pages=pages, progress=progress)
    else:
        for part, sheet in tables.items():
            writers[part] = _table_writer(
                sheet, destination.suffix, source, run.recipe.guard_formulas, notes, progress
            )
        names = {part: path.name for part, path in files.items()}
        # Made only when its turn comes, so that it has the notes from writing the tables.
        writers["readme"] = lambda stream: stream.write(
            "\r\n".join(
                "".join(line.cells).upper() if line.bold else "".join(line.cells)
                for line in read_me(run, names, notes)
            ).encode("utf-8-sig")
        )
    if report:
        writers["report"] = lambda stream: stream.write(render_html(report, pictures or {}).encode())
        if to_pdf:
            writers["pdf"] = lambda stream: stream.write(
                to_pdf(render_html(report, pictures or {}, for_pdf=True))
            )
    writers["recipe"] = lambda stream: stream.write(run.recipe.to_json())

    written = {part: path for part, path in files.items() if part in writers}
    save_all(
        {path: writers[part] for part, path in written.items()},
        [source.path, *destination.inputs],
        destination.overwrite,
        progress,
    )
    stale = [
        path.name
        for part, path in destination.possible_files().items()
        if part not in (*written, "recipe") and path.exists()
    ]
    if stale:
        notes.append(f"Left over from an earlier export, and not about these rows: {words.names(stale)}.")
    return Exported(written, notes)


def export_scores(
    scoring: Scoring, destination: Destination, guard_formulas: bool, progress: Progress
) -> Exported:
    source, notes = scoring.table.source, list[str]()
    writer = _table_writer(
        sheets.scored_sheet(scoring), destination.suffix, source, guard_formulas, notes, progress
    )
    inputs = [source.path, scoring.trained_on.table.source.path, *destination.inputs]
    save_all({destination.path: writer}, inputs, destination.overwrite, progress)
    return Exported({"rows": destination.path}, notes)
