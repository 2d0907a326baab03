"""xlsx, xlsm, xlsb, xls and ods, to a raw sheet."""

import datetime
import io
import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import python_calamine as calamine
from numpy.typing import NDArray

from .. import limits, words
from ..arrays import Ints
from ..errors import UserError
from ..progress import Progress, in_parallel
from ..table import naming
from ..table.cells import Cells, Tag, Texts, number_texts
from . import workbook_checks, workbook_parts
from .headers import has_header
from .hidden import Hidden, hidden_in_ods, hidden_in_xls
from .raw_sheet import Merge, RawSheet

_ABOUT_THE_DATA = re.compile(
    r"read ?me|note|descri|dictionar|cover|about|info|legend|codebook|glossar|instruction|summary|pivot|lookup",
    re.IGNORECASE,
)
_SHEETS_LISTED = 12
SHEET_CHOICE_NOTE = "Read the sheet"
"""How the note on the sheets that were passed over begins."""

# Choosing the sheet that holds the data.
_ROWS_JUDGED = 50
_SHORT_SHEET_ROWS = 30
_PROSE_SHARE = 0.5
"""A sheet is prose when its different texts number more than this share of its filled cells."""
_MARKDOWN = 0.1
"""What a sheet's size is multiplied by, for each sign that it is only about the data."""
_DWARFING_RATIO = 20

# Reading it.
_CELLS_A_BATCH = 50_000
_SPARSE_AREA = 5_000_000
_MIN_FILLED_SHARE = 0.01
"""A sheet that is emptier than this after _SPARSE_AREA cells owes its size to a stray cell."""


def _duration_text(span: datetime.timedelta) -> str:
    minutes, seconds = divmod(abs(span.total_seconds()), 60)
    hours, minutes = divmod(int(minutes), 60)
    clock = f"{hours}:{minutes:02}:{seconds:09.6f}".removesuffix(".000000")
    return "-" + clock if span.days < 0 else clock


def _each(spell: Callable[[Any], str]) -> Callable[[NDArray[np.object_]], Texts]:
    return lambda values: pa.array(list(map(spell, values)), pa.string())


_CELL_TYPES: dict[type, tuple[Tag, Callable[[NDArray[np.object_]], Texts]]] = {
    str: (Tag.TEXT, lambda values: pa.array(values, pa.string())),
    type(None): (Tag.EMPTY, lambda values: pa.repeat("", len(values))),
    float: (Tag.NUMBER, lambda values: number_texts(values.astype(float))),
    int: (Tag.NUMBER, _each(str)),
    bool: (Tag.BOOLEAN, _each(lambda value: "TRUE" if value else "FALSE")),
    datetime.date: (Tag.DATE, _each(str)),
    datetime.datetime: (Tag.DATE, _each(str)),
    datetime.time: (Tag.TIME, _each(str)),
    datetime.timedelta: (Tag.DURATION, _each(_duration_text)),
    calamine.CellError: (Tag.ERROR, _each(lambda error: error.value)),
}
"""For each type that calamine gives: its tag, and how an array of such values becomes text."""
_TYPE_NUMBERS = {cell_type: number for number, cell_type in enumerate(_CELL_TYPES)}
_TAGS = np.array([tag for tag, _ in _CELL_TYPES.values()], dtype=np.uint8)


def read_workbook(
    data: bytes, asked_sheet: str | None, progress: Progress
) -> tuple[RawSheet, str, tuple[str, ...]]:
    """The cells of the sheet that holds the data, that sheet's name, and the names of all."""
    with _explaining_failure(data):
        book, names, visible = _open_book(data)
        wanted = (match_sheet(asked_sheet, names),) if asked_sheet else (visible or names)
        candidates = [_load_sheet(book, data, name, progress) for name in wanted]
        if not candidates:
            raise UserError("It has no worksheet. Choose a workbook with a table in it.")
        chosen = _data_sheet(candidates)
        sheet = _whole_sheet(chosen, data, progress)
        other_sheets = {
            other.name: _top_rows(other) for other in candidates if other is not chosen and other.height
        }
    notes = list(sheet.notes)
    if other_sheets:
        notes.append(
            f"{SHEET_CHOICE_NOTE} {words.quoted(chosen.name)}, and passed over {words.names(other_sheets)}."
        )
    return replace(sheet, notes=notes, other_sheets=other_sheets), chosen.name, names


def read_like_sheets(
    data: bytes, own_sheet: str | None, header: set[str], progress: Progress
) -> Iterator[tuple[RawSheet, str]]:
    """Each other visible sheet that has these names for a header, with its own name. Each is parsed once."""
    with _explaining_failure(data):
        book, _, visible = _open_book(data)
        for name in (name for name in visible if name != own_sheet):
            sheet = _load_sheet(book, data, name, progress)
            if sheet.height and has_header(_top_rows(sheet), header):
                yield _whole_sheet(sheet, data, progress), name


def _whole_sheet(loaded: calamine.CalamineSheet, data: bytes, progress: Progress) -> RawSheet:
    sheet = _raw_sheet(loaded, progress)
    hidden, notes = _what_calamine_omits(data, loaded.name, sheet, progress)
    return replace(sheet, notes=notes, hidden=hidden)


def _top_rows(sheet: calamine.CalamineSheet) -> list[list[str]]:
    return [_convert(row)[0].to_pylist() for row in sheet.to_python(nrows=_ROWS_JUDGED)]


def _what_calamine_omits(
    data: bytes, name: str, sheet: RawSheet, progress: Progress
) -> tuple[Hidden, list[str]]:
    """What the sheet hides, and notes on its formulas. An xlsx is unpacked once for both."""
    if not workbook_parts.is_zipped(data):
        return hidden_in_xls(data, name), []
    if content := workbook_parts.ods_content(data):
        return hidden_in_ods(content, name, sheet.height), []
    hidden = Hidden()
    part = workbook_parts.xlsx_sheet(data, name)
    if part is None:
        return hidden, []  # No library of ours reads this much of an xlsb.
    # A formula that was never calculated reads as blank, or as 0 in every row under the header.
    may_have_unsaved = any(cells.empty.any() or len(cells.texts) <= 2 for cells in sheet.columns)
    formulas = workbook_checks.FormulaCheck()
    for block in part.row_blocks():
        progress.check()
        hidden.add_xlsx_block(block)
        if may_have_unsaved and b"<f" in block:
            formulas.add_block(block)
    return hidden, formulas.notes(part)


def _open_book(data: bytes) -> tuple[calamine.CalamineWorkbook, tuple[str, ...], tuple[str, ...]]:
    """The workbook, the names of its sheets, and those of the visible ones."""
    workbook_checks.check_unpacked_size(data)
    workbook_checks.check_ods_extent(data)
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    worksheets = [sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet]
    names = tuple(sheet.name for sheet in worksheets)
    visible = tuple(sheet.name for sheet in worksheets if sheet.visible == calamine.SheetVisibleEnum.Visible)
    return book, names, visible


def _load_sheet(
    book: calamine.CalamineWorkbook, data: bytes, name: str, progress: Progress
) -> calamine.CalamineSheet:
    progress.check()
    workbook_checks.check_xlsx_extent(data, name)
    is_ods = workbook_parts.ods_content(data) is not None
    return book.get_sheet_by_name(name, load_merged_cells=not is_ods)


@contextmanager
def _explaining_failure(data: bytes) -> Iterator[None]:
    try:
        yield
    except OverflowError:
        raise UserError(
            "A cell that is formatted as a duration holds a number too large for one, and Excel shows it "
            "as ####. Give it the format General, save, and open the file again."
        ) from None
    except (calamine.PasswordError, calamine.CalamineError, *workbook_parts.DAMAGE) as error:
        raise _explain_failure(data, error) from None


def _explain_failure(data: bytes, error: Exception) -> UserError:
    if isinstance(error, calamine.PasswordError) or workbook_checks.is_encrypted(data):
        return UserError(
            "It is password-protected. Open it in Excel, save a copy without the password, and use that."
        )
    if "limit exceeded" in str(error).lower():
        return workbook_checks.stray_cell_error()
    return UserError(
        "It is damaged, cut short or not a workbook. Get a fresh copy, or open it in Excel and save it again."
    )


def match_sheet(asked_sheet: str, names: tuple[str, ...]) -> str:
    if asked_sheet in names:
        return asked_sheet  # A workbook can have both "May" and "May ".
    for name in names:
        if naming.key_of(name) == naming.key_of(asked_sheet):
            return name
    listed = words.names(names, _SHEETS_LISTED)
    raise UserError(f"It has no sheet {words.quoted(asked_sheet)}. Its sheets are {listed}.")


def _data_sheet(sheets: list[calamine.CalamineSheet]) -> calamine.CalamineSheet:
    """The first sheet that is not dwarfed by another, once covers and dictionaries are marked down."""
    weights = [_weight(sheet) for sheet in sheets]
    heaviest = max(weights)
    weighed = zip(sheets, weights, strict=True)
    return next(sheet for sheet, weight in weighed if _DWARFING_RATIO * weight >= heaviest)


def _weight(sheet: calamine.CalamineSheet) -> float:
    """About how many filled cells the sheet has, marked down if it seems to be only about the data."""
    if not sheet.height:
        return 0.0
    cells = list(chain.from_iterable(sheet.to_python(nrows=_ROWS_JUDGED)))
    filled = [cell for cell in cells if cell != ""]
    size = sheet.height * sheet.width * len(filled) / max(len(cells), 1)
    different_texts = {cell for cell in filled if isinstance(cell, str)}
    is_short = sheet.height < _SHORT_SHEET_ROWS
    is_prose = len(different_texts) > _PROSE_SHARE * len(filled)
    named_as_notes = _ABOUT_THE_DATA.search(sheet.name) is not None
    signs = [is_short, is_prose, named_as_notes].count(True)
    return size * _MARKDOWN**signs


def _raw_sheet(sheet: calamine.CalamineSheet, progress: Progress) -> RawSheet:
    if sheet.start is None or sheet.end is None:
        return RawSheet([])
    # calamine gives the empty rows above the first cell, but not the empty columns before it.
    _, first_column = sheet.start
    last_row, _ = sheet.end
    height, width = last_row + 1, sheet.width
    limits.check_size(height, width)
    texts, tags = _all_cells(sheet, height, progress)

    def build_column(index: int) -> Cells:
        positions = np.arange(index, len(tags), width)
        return Cells.of(texts.take(positions).cast(pa.string()), tags[positions])

    columns = list(in_parallel(build_column, range(width), progress.quiet()))
    return RawSheet(columns, first_column, _merges(sheet, first_column))


def _all_cells(sheet: calamine.CalamineSheet, height: int, progress: Progress) -> tuple[Texts, Ints]:
    """The text and the tag of every cell, row after row."""
    rows = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
    rows_a_batch = 1 + _CELLS_A_BATCH // sheet.width
    text_batches: list[Texts] = []
    tag_batches: list[Ints] = []
    cells_filled = 0
    while batch := list(chain.from_iterable(islice(rows, rows_a_batch))):
        texts, tags = _convert(batch)
        # Together they can pass the 2 GB that an ordinary array of strings holds.
        text_batches.append(texts.cast(pa.large_string()))
        tag_batches.append(tags)
        cells_seen = len(tag_batches) * len(tag_batches[0])
        cells_filled += int(np.count_nonzero(tags != Tag.EMPTY))
        if cells_seen > _SPARSE_AREA and cells_filled < _MIN_FILLED_SHARE * cells_seen:
            raise workbook_checks.stray_cell_error(sheet.name)
        progress.advance(min(1.0, cells_seen / (height * sheet.width)))
    return pa.concat_arrays(text_batches), np.concatenate(tag_batches)


def _convert(cells: Sequence[object]) -> tuple[Texts, Ints]:
    """Converts each type of cell in one go, which is several times faster than cell by cell."""
    type_numbers = np.frombuffer(bytes(map(_TYPE_NUMBERS.__getitem__, map(type, cells))), dtype=np.uint8)
    values = np.fromiter(cells, dtype=object, count=len(cells))
    texts_by_type = [
        to_texts(values[type_numbers == number]) for number, (_, to_texts) in enumerate(_CELL_TYPES.values())
    ]
    original_order = np.empty(len(cells), dtype=np.int64)
    original_order[np.argsort(type_numbers, kind="stable")] = np.arange(len(cells))
    return pa.concat_arrays(texts_by_type).take(original_order), _TAGS[type_numbers]


def _merges(sheet: calamine.CalamineSheet, first_column: int) -> list[Merge]:
    try:
        ranges = sheet.merged_cell_ranges
    except calamine.MergedCellsNotSupported:
        return []
    return [
        Merge(top, bottom, left - first_column, right - first_column)
        for (top, left), (bottom, right) in ranges
    ]
