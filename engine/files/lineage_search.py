"""Finds the lineage that a table was exported with: on another sheet, or in a file beside it."""

import zipfile
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from .. import disk
from ..errors import UserError
from ..progress import Progress
from ..recipe import Reading
from ..table.table import Table
from .lineage import TEST, Lineage, first_fingerprints
from .lineage_matching import columns_fingerprinted, holds_added_rows
from .opening import naming_failure, open_table

BALANCED_SHEET, TEST_SHEET, LINEAGE_SHEET = "Balanced", "Test", "Lineage"
_OUR_MARK = b">EvenSheet</dc:creator>"
_LINEAGE_ENDINGS = (".lineage.csv", ".lineage.parquet")
_LINEAGES_TRIED = 8
"""Of those in a folder, the newest. More would slow the opening of every file in it."""


@dataclass(frozen=True)
class Export:
    lineage: Lineage | None
    """None if it has been deleted or damaged."""
    lineage_name: str
    """The name of the sheet or file that should hold it."""


def find_export(table: Table, path: Path, progress: Progress) -> Export | None:
    """None unless the table holds the balanced rows of an export."""
    if Lineage.of(table):
        return None
    if table.source.format == "workbook":
        export = _in_workbook(table, path, progress)
    else:
        export = _under_its_own_name(path, progress)
    return export or _under_another_name(table, path, progress)


def lineage_beside(path: Path) -> Path:
    """That of an ARFF file is a CSV file, since it is for people and not for Weka."""
    suffix = path.suffix.lower()
    return path.with_name(f"{path.stem}.lineage{'.csv' if suffix == '.arff' else suffix}")


def written_by_us(path: Path) -> bool:
    """Spreadsheets keep a workbook's author when they save it."""
    with naming_failure(path.name), disk.open_input(path) as stream, suppress(zipfile.BadZipFile, KeyError):
        return _OUR_MARK in zipfile.ZipFile(stream).read("docProps/core.xml")
    return False


def _read(path: Path, sheet: str | None, progress: Progress) -> Lineage | None:
    try:
        return Lineage.of(open_table(path, Reading(sheet=sheet, header_row=1), progress))
    except UserError:
        return None


def _in_workbook(table: Table, path: Path, progress: Progress) -> Export | None:
    opened, sheets = table.source.reading.sheet or "", table.source.sheets
    if opened == TEST_SHEET:
        return None
    is_ours = written_by_us(path)
    named_as_balanced = opened.startswith(BALANCED_SHEET)  # Excel calls a copy "Balanced (2)".
    candidates = [name for name in sheets if name != opened and (is_ours or name == LINEAGE_SHEET)]
    for name in sorted(candidates, key=lambda name: name != LINEAGE_SHEET):
        if lineage := _read(path, name, progress):
            as_long_as_test = len(table) == np.count_nonzero(lineage.parts == TEST)
            was_renamed = BALANCED_SHEET not in sheets and not as_long_as_test
            is_balanced = named_as_balanced or was_renamed or _describes(lineage, table)
            return Export(lineage, name) if is_balanced else None
    return Export(None, LINEAGE_SHEET) if is_ours and named_as_balanced else None


def _under_its_own_name(path: Path, progress: Progress) -> Export | None:
    lineage_path = lineage_beside(path)
    if lineage_path.is_file() and (lineage := _read(lineage_path, None, progress)):
        return Export(lineage, lineage_path.name)
    return Export(None, lineage_path.name) if _has_read_me(path) else None


def is_named_as_export(path: Path) -> bool:
    """A quick look, which reads no lineage."""
    return lineage_beside(path).is_file() or _has_read_me(path)


def _has_read_me(path: Path) -> bool:
    with suppress(OSError):
        read_me = disk.read_input(path.with_name(f"{path.stem}.readme.txt")).decode(errors="replace")
        return "prepared by EvenSheet" in read_me and f"Train on {path.name}." in read_me
    return False


def _under_another_name(table: Table, path: Path, progress: Progress) -> Export | None:
    """For an export that was renamed, or saved as a new file, in the folder of its lineage."""
    for lineage_path in _lineages_in(path.parent):
        fingerprints = first_fingerprints(lineage_path)
        stem = lineage_path.stem.removesuffix(".lineage")
        if len(fingerprints):
            may_match = columns_fingerprinted(table, fingerprints) > 0
        else:
            may_match = not lineage_path.with_stem(stem).exists()
        lineage = _read(lineage_path, None, progress) if may_match else None
        if lineage and _describes(lineage, table):
            return Export(lineage, lineage_path.name)
    return None


def _describes(lineage: Lineage, table: Table) -> bool:
    if lineage.fingerprints is None:
        # Whether the rows are still in order is checked later, so that a sorted export is refused.
        return len(table) == len(lineage.balanced)
    return holds_added_rows(table, lineage)


def _lineages_in(folder: Path) -> list[Path]:
    with suppress(OSError):
        paths = [path for path in folder.glob("*.lineage.*") if path.name.endswith(_LINEAGE_ENDINGS)]
        return sorted(paths, key=lambda path: -path.stat().st_mtime)[:_LINEAGES_TRIED]
    return []
