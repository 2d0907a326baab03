"""Opens any supported file, or pasted text, as a Table."""

import hashlib
from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np

from .. import limits, words
from ..errors import UserError
from ..progress import Progress, in_parallel
from ..recipe import NO_HEADER, Reading
from ..table import naming
from ..table.cells import Cells
from ..table.table import Source, Table, understand
from . import workbook_parts
from .delimited import read_delimited
from .layout import Layout, find_layout
from .raw_sheet import RawSheet
from .workbook import read_workbook

PASTED = "Pasted table"
_WORKBOOK_STARTS = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_OTHER_STARTS = (b"%PDF", b"\x1f\x8b", b"\x89PNG", b"\xff\xd8\xff", b"{\\rtf", b'{"', b"[{")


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
        data, path = _file_bytes(origin), origin.resolve()
    else:
        data, path = origin.encode(errors="replace"), None
        asked = replace(
            asked,
            encoding="utf-8",
            separator=asked.separator or ("\t" if "\t" in origin.partition("\n")[0] else None),
        )
    if not data or data.isspace():
        raise UserError("It is empty. Choose a file with a table in it.")
    if data.startswith(_OTHER_STARTS):
        raise UserError("It is neither a workbook nor a text table. Save the table as .xlsx or .csv.")
    source = Source(name, path, hashlib.sha256(data).hexdigest(), "text", asked)
    if data.startswith(b"PAR1"):
        return _parquet_table(data, source, progress)
    if data.startswith(_WORKBOOK_STARTS):
        return _workbook_table(data, source, progress)
    limits.check_memory(3 * len(data), "Opening it", "Close other programs, or split the file.")
    grid, used = read_delimited(data, replace(asked, sheet=None), progress)
    del data
    return _table(grid, replace(source, reading=used), progress)[0]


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

    names, cells, types = read_parquet(data, progress)
    source = replace(source, format="parquet", reading=replace(source.reading, sheet=None, header_row=1))
    rows = np.arange(len(cells[0]) if cells else 0) + 2
    table = understand(source, _unique_names(names), cells, rows, progress)
    typed = (replace(column, stored_type=stored) for column, stored in zip(table.columns, types, strict=True))
    return replace(table, columns=tuple(typed))


def _workbook_table(data: bytes, source: Source, progress: Progress) -> Table:
    grid, sheet, sheets = read_workbook(data, source.reading.sheet, progress)
    reading = replace(source.reading, sheet=sheet, separator=None, encoding=None)
    source = replace(source, format="workbook", sheets=sheets, reading=reading)
    has_gaps = any(cells.empty.any() for cells in grid.columns)
    table, places = _table(grid, source, progress)
    formats = workbook_parts.number_formats(data, sheet, int(table.row_numbers[0])) if len(table) else {}
    columns = tuple(
        replace(column, sheet_format=formats.get(grid.first_column + place))
        for column, place in zip(table.columns, places, strict=True)
    )
    # A formula that was never calculated reads as blank or as 0, so a sheet with neither has none.
    suspect = has_gaps or any(column.distinct == 1 for column in columns)
    formulas = workbook_parts.unsaved_formulas(data, sheet, progress) if suspect else []
    return replace(table, columns=columns, notes=(*formulas, *table.notes))


def _table(grid: RawSheet, source: Source, progress: Progress) -> tuple[Table, list[int]]:
    """The table, and where each of its columns stands in the grid. Uses the grid up."""
    progress.step("Finding the table")
    layout = find_layout(grid, source.reading.header_row)
    names = _header_names(grid, layout)
    notes = [*grid.notes, *layout.notes, *_ragged_notes(grid, layout), *_fill_merged(grid, layout)]

    def body(place: int) -> Cells:
        grid.columns[place] = grid.columns[place].take(layout.rows)
        return grid.columns[place]

    cells = list(in_parallel(body, range(len(names)), progress))
    places = [place for place, name in enumerate(names) if name or not cells[place].empty.all()]
    if source.format == "text" and not grid.ragged_rows and places[-1:] == [len(names) - 2]:
        places.append(len(names) - 1)  # Every line ends in a separator, and so will the export's.
    if places and (spacers := places[-1] - places[0] + 1 - len(places)):
        notes.append(f"Passed over {words.count(spacers, 'empty column')} with no name.")
    found = [names[place] for place in places]
    unique = _unique_names(found)
    if layout.header is not None and (
        renamed := [new for old, new in zip(found, unique, strict=True) if old != new]
    ):
        notes.append(f"Columns with a blank or repeated name are called {words.names(renamed)}.")

    progress.step("Understanding the columns")
    header_row = NO_HEADER if layout.header is None else layout.header + 1
    source = replace(source, reading=replace(source.reading, header_row=header_row))
    table = understand(source, unique, [cells[place] for place in places], layout.rows + 1, progress)
    return replace(table, notes=(*notes, *table.notes)), places


def _header_names(grid: RawSheet, layout: Layout) -> list[str]:
    """The header's own names, helped by the rows around it where one is blank or repeated."""
    if layout.header is None:
        return [""] * len(grid.columns)
    band = [[text.strip() for text in cells.at(layout.header_band)] for cells in grid.columns]
    for place in range(1, len(band)):
        for level in range(len(layout.header_band) - 1):
            # A group's name is written once, over the first of its columns.
            if not band[place][level] and any(band[place][level + 1 :]) and any(band[place - 1][level + 1 :]):
                band[place][level] = band[place - 1][level]
    own = [parts[layout.header_band.index(layout.header)] for parts in band]
    times = Counter(own)
    return [
        name if name and times[name] == 1 else " ".join(dict.fromkeys(filter(None, parts)))
        for name, parts in zip(own, band, strict=True)
    ]


def _unique_names(names: list[str]) -> list[str]:
    taken: set[str] = set()
    return [naming.unused(name.strip() or f"Column {place + 1}", taken) for place, name in enumerate(names)]


def _ragged_notes(grid: RawSheet, layout: Layout) -> list[str]:
    ragged = layout.rows[np.isin(layout.rows, grid.ragged_rows)].tolist()
    if not ragged:
        return []
    return [
        f"{words.count(len(ragged))} had more or fewer fields than the rest "
        f"({words.row_list(row + 1 for row in ragged)}). "
        "They were kept: missing fields are blank, and extra ones are in columns of their own. "
        "Check that their values are in the right columns."
    ]


def _fill_merged(grid: RawSheet, layout: Layout) -> list[str]:
    """A value merged down one column belongs to each of those rows. Wider blocks are only decoration."""
    if not len(layout.rows):
        return []
    merges = [merge for merge in grid.merges if layout.rows[0] <= merge[0][0] <= layout.rows[-1]]
    if not merges:
        return []
    blocks = words.count(len(merges), "block")
    if any(first != last for (_, first), (_, last) in merges):
        return [
            f"The table has {blocks} of merged cells. Each value stays in its first cell; the rest are blank."
        ]
    codes = {
        place: grid.columns[place].codes.copy()
        for place in {merge[0][1] for merge in merges}
        if 0 <= place < len(grid.columns)
    }
    for (top, place), (bottom, _) in merges:
        if place in codes:
            codes[place][top : bottom + 1] = codes[place][top]
    for place, filled in codes.items():
        grid.columns[place] = replace(grid.columns[place], codes=filled)
    return [f"The table has {blocks} of cells merged down a column. Each of those rows was given the value."]
