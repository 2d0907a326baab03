"""Opens any supported file, or pasted text, as a Table."""

import hashlib
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import limits, words
from ..errors import UserError
from ..progress import Progress
from ..recipe import Reading
from ..table.table import Source, Table, understand
from .delimited import read_delimited
from .extraction import extract_table, unique_names
from .number_formats import read_number_formats
from .workbook import read_workbook
from .workbook_checks import unsaved_formula_notes

PASTED = "Pasted table"
_PARQUET_START = b"PAR1"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
"""A zip archive, and the container of an xls."""
_OTHER_STARTS = (b"%PDF", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff", b"{\\rtf", b'{"', b"[{")
"""PDF, gzip, PNG, JPEG, RTF and JSON."""


def open_table(origin: Path | str, asked: Reading, progress: Progress) -> Table:
    """Opens the file at a Path, or reads a str as pasted cells. Content decides the format, not the name."""
    name = origin.name if isinstance(origin, Path) else PASTED
    progress.step(f"Reading {name}")
    try:
        return _open(origin, name, asked, progress)
    except UserError as error:
        raise type(error)(f"{words.quoted(name)} cannot be opened. {error}") from None


def _open(origin: Path | str, name: str, asked: Reading, progress: Progress) -> Table:
    if isinstance(origin, Path):
        data = _file_bytes(origin)
        path = origin.resolve()
    else:
        data = origin.encode(errors="replace")
        path = None
        asked = _reading_for_pasted(origin, asked)
    if not data or data.isspace():
        raise UserError("It is empty. Choose a file with a table in it.")
    if data.startswith(_OTHER_STARTS):
        raise UserError("It is neither a workbook nor a text table. Save the table as .xlsx or .csv.")
    source = Source(name, path, hashlib.sha256(data).hexdigest(), "text", asked)
    if data.startswith(_PARQUET_START):
        return _parquet_table(data, source, progress)
    if data.startswith(_WORKBOOK_STARTS):
        return _workbook_table(data, source, progress)
    needed_bytes = limits.MEMORY_PER_FILE_BYTE * len(data)
    limits.check_memory(needed_bytes, "Opening it", "Close other programs, or split the file.")
    sheet, reading = read_delimited(data, replace(asked, sheet=None), progress)
    del data  # Frees the bytes before the columns are read.
    table, _ = extract_table(sheet, replace(source, reading=reading), progress)
    return table


def _reading_for_pasted(text: str, asked: Reading) -> Reading:
    """Spreadsheets put tabs between the cells that they copy."""
    first_line = text.partition("\n")[0]
    if not asked.separator and "\t" in first_line:
        asked = replace(asked, separator="\t")
    return replace(asked, encoding="utf-8")


def _file_bytes(path: Path) -> bytes:
    try:
        if path.stat().st_size > limits.FILE_BYTES:
            raise UserError(
                f"It is larger than {limits.FILE_BYTES / 1e9:.0f} GB. Remove rows or columns first."
            )
        return path.read_bytes()
    except FileNotFoundError:
        raise UserError("There is no such file. Check its name and folder.") from None
    except OSError as error:
        raise UserError(
            f"{error.strerror}. Check that it is a file, and that no other program locks it."
        ) from None


def _parquet_table(data: bytes, source: Source, progress: Progress) -> Table:
    from .parquet import read_parquet

    names, cells, stored_types = read_parquet(data, progress)
    source = replace(source, format="parquet", reading=replace(source.reading, sheet=None, header_row=1))
    row_count = len(cells[0]) if cells else 0
    row_numbers = np.arange(row_count) + 2  # As in a sheet, under a header in row 1.
    table = understand(source, unique_names(names), cells, row_numbers, progress)
    columns = tuple(
        replace(column, stored_type=stored_type)
        for column, stored_type in zip(table.columns, stored_types, strict=True)
    )
    return replace(table, columns=columns)


def _workbook_table(data: bytes, source: Source, progress: Progress) -> Table:
    sheet, sheet_name, sheet_names = read_workbook(data, source.reading.sheet, progress)
    reading = replace(source.reading, sheet=sheet_name, separator=None, encoding=None)
    source = replace(source, format="workbook", sheets=sheet_names, reading=reading)
    has_blanks = any(cells.empty.any() for cells in sheet.columns)
    table, column_indices = extract_table(sheet, source, progress)

    formats = read_number_formats(data, sheet_name, int(table.row_numbers[0])) if len(table) else {}
    columns = tuple(
        replace(column, sheet_format=formats.get(sheet.first_column + index))
        for column, index in zip(table.columns, column_indices, strict=True)
    )
    # A formula that was never calculated reads as blank or as 0, so a sheet with neither has none.
    may_have_unsaved = has_blanks or any(column.distinct == 1 for column in columns)
    formula_notes = unsaved_formula_notes(data, sheet_name, progress) if may_have_unsaved else []
    return replace(table, columns=columns, layout_notes=(*formula_notes, *table.layout_notes))
