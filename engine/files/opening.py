"""Opens any supported file, or pasted text, as a Table."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from .. import disk, limits, words
from ..errors import UserError
from ..progress import Progress
from ..recipe import Reading
from ..table.table import Source, Table
from . import archives, formats
from .arff import is_arff, read_arff
from .declared import DeclaredTable, understand_declared
from .decoding import Decoded, as_utf8
from .delimited import read_delimited
from .extraction import extract_table
from .headers import name_keys
from .number_formats import ColumnFormats, SheetFormats
from .orange import orange_table
from .quoting import requote_pasted
from .raw_sheet import RawSheet
from .workbook import read_like_sheets, read_workbook

PASTED = "Pasted table"
_PASTED_HEAD = 100_000
"""The characters that are searched for tabs."""


def open_table(origin: Path | str, asked: Reading, progress: Progress) -> Table:
    """Opens the file at a Path, or reads a str as pasted cells. Content decides the format, not the name."""
    name = origin.name if isinstance(origin, Path) else PASTED
    progress.step(f"Reading {name}")
    with naming_failure(name):
        return _open(origin, name, asked, progress)


def open_like_sheets(table: Table, progress: Progress) -> list[Table]:
    """The other visible sheets of the table's workbook that have its columns, read with the same options."""
    source = table.source
    if source.path is None or source.format != "workbook" or len(source.sheets) < 2:
        return []
    header = set(name_keys(column.name for column in table.columns))
    # The decimal mark and the day order may have been guessed, so each sheet shows its own.
    reading = replace(source.reading, header_row=None, decimal=None, day_first=None)
    with naming_failure(source.name):
        data = _file_bytes(source.path)
        fresh = replace(source, sha256=hashlib.sha256(data).hexdigest(), like_sheets=(), reading=reading)
        data, file_format = archives.unpacked(data, progress)
        if file_format == "text":
            return []
        return [
            _sheet_table(data, sheet, name, fresh, progress)
            for sheet, name in read_like_sheets(data, reading.sheet, header, progress)
        ]


@contextmanager
def naming_failure(name: str) -> Iterator[None]:
    try:
        yield
    except UserError as error:
        raise type(error)(f"{words.quoted(name)} cannot be opened. {error}") from None
    except OSError as error:
        raise UserError(f"{words.quoted(name)} cannot be opened. {disk.why_unreadable(error)}") from None
    except BaseException as error:
        # Each library in Rust has its own class of this name, and none can be imported.
        if type(error).__name__ != "PanicException":
            raise
        raise UserError(
            f"{words.quoted(name)} cannot be opened. It is damaged in a way that its reader cannot get past. "
            "Get a fresh copy, or open it in Excel and save it again."
        ) from None


def _open(origin: Path | str, name: str, asked: Reading, progress: Progress) -> Table:
    if isinstance(origin, Path):
        data = _file_bytes(origin)
        path = origin.resolve()
    else:
        asked = _reading_for_pasted(origin, asked)
        text = requote_pasted(origin) if asked.separator == "\t" else origin
        data = text.encode(errors="replace")
        path = None
    source = Source(name, path, hashlib.sha256(data).hexdigest(), "text", asked)
    data, file_format = archives.unpacked(data, progress)
    if not data or data.isspace():
        raise UserError("It is empty. Choose a file with a table in it.")
    if file_format == "parquet":
        return _parquet_table(data, source, progress)
    if file_format in ("zip", "xls"):
        return _workbook_table(data, source, progress)
    if file_format != "text":
        return _statistical_table(data, file_format, source, progress)

    needed_bytes = limits.MEMORY_PER_FILE_BYTE * len(data)
    limits.check_memory(needed_bytes, "Opening it", "Close other programs, or split the file.")
    decoded = as_utf8(data, asked.encoding)
    del data
    content, source = _read_text(decoded, source, progress)
    encoding_notes = decoded.notes
    del decoded  # Frees the bytes before the columns are read.
    if isinstance(content, RawSheet):
        table, _ = extract_table(content, source, progress)
    else:
        table = understand_declared(content, source, progress)
    return replace(table, layout_notes=(*encoding_notes, *table.layout_notes))


def _read_text(
    decoded: Decoded, source: Source, progress: Progress
) -> tuple[RawSheet | DeclaredTable, Source]:
    """What a text file holds, and the source with the settings that it was read with."""
    reading = replace(source.reading, encoding=decoded.encoding)
    formats.check_text_is_a_table(decoded.data)
    if is_arff(decoded.data):
        return read_arff(decoded.data, progress), replace(source, reading=replace(reading, separator=None))
    if markup := formats.markup_of(decoded.data):
        from .markup import read_markup

        is_xml = markup == "xml"
        sheet, sheet_name, sheet_names = read_markup(decoded.data, is_xml, reading.sheet, progress)
        reading = replace(reading, sheet=sheet_name, separator=None)
        return sheet, replace(
            source, format="workbook" if is_xml else "text", sheets=sheet_names, reading=reading
        )
    sheet, reading = read_delimited(decoded.data, replace(reading, sheet=None), progress)
    declared = orange_table(sheet) if reading.header_row is None else None
    return declared or sheet, replace(source, reading=reading)


def _statistical_table(data: bytes, file_format: formats.Format, source: Source, progress: Progress) -> Table:
    from .statistical import read_statistical

    declared = read_statistical(data, file_format, source.reading.encoding, progress)
    reading = replace(source.reading, separator=None)
    return understand_declared(declared, replace(source, format="statistical", reading=reading), progress)


def _reading_for_pasted(text: str, asked: Reading) -> Reading:
    """Spreadsheets put tabs between the cells that they copy."""
    first_lines = text[:_PASTED_HEAD].splitlines()
    lines_with_tabs = sum("\t" in line for line in first_lines)
    has_tabs = lines_with_tabs and ("\t" in first_lines[0] or 2 * lines_with_tabs > len(first_lines))
    if not asked.separator and has_tabs:
        asked = replace(asked, separator="\t")
    return replace(asked, encoding="utf-8")


def _file_bytes(path: Path) -> bytes:
    if path.stat().st_size > limits.FILE_BYTES:
        raise UserError(
            f"It is larger than {limits.FILE_BYTES / 1e9:.0f} GB, the most that is read whole. "
            f"{limits.SAMPLED_INSTEAD}"
        )
    return disk.read_input(path)


def _parquet_table(data: bytes, source: Source, progress: Progress) -> Table:
    from .parquet import read_parquet

    return read_parquet(data, source, progress)


def _workbook_table(data: bytes, source: Source, progress: Progress) -> Table:
    sheet, sheet_name, sheet_names = read_workbook(data, source.reading.sheet, progress)
    return _sheet_table(data, sheet, sheet_name, replace(source, sheets=sheet_names), progress)


def _sheet_table(data: bytes, sheet: RawSheet, sheet_name: str, source: Source, progress: Progress) -> Table:
    reading = replace(source.reading, sheet=sheet_name, separator=None, encoding=None)
    source = replace(source, format="workbook", reading=reading)
    table, column_indices = extract_table(sheet, source, progress)

    sheet_formats = SheetFormats(data, sheet_name)
    columns = tuple(
        replace(column, sheet_format=ColumnFormats(sheet_formats, sheet.first_column + index))
        for column, index in zip(table.columns, column_indices, strict=True)
    )
    return replace(table, columns=columns)
