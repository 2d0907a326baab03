"""xlsx, xlsm, xlsb, xls and ods, to a grid."""

import datetime
import io
import re
from collections.abc import Callable
from itertools import chain, islice
from typing import Any

import numpy as np
import pyarrow as pa
import python_calamine as calamine

from .. import limits, words
from ..arrays import Ints
from ..errors import UserError
from ..progress import Progress, in_parallel
from ..table import naming
from ..table.cells import Cells, Tag, Texts, number_texts
from . import workbook_parts
from .raw_sheet import RawSheet

_ABOUT_THE_DATA = re.compile(
    r"read ?me|note|descri|dictionar|cover|about|info|legend|codebook|glossar|instruction|summary|pivot|lookup",
    re.IGNORECASE,
)
_CELLS_A_PIECE = 50_000
_SPARSE_AREA = 5_000_000


def _duration(span: datetime.timedelta) -> str:
    minutes, seconds = divmod(abs(span.total_seconds()), 60)
    clock = f"{int(minutes // 60)}:{int(minutes % 60):02}:{seconds:09.6f}".removesuffix(".000000")
    return "-" + clock if span.days < 0 else clock


def _each(spell: Callable[[Any], str]) -> Callable[[Any], Texts]:
    return lambda values: pa.array(list(map(spell, values)), pa.string())


_CELL_TYPES: dict[type, tuple[Tag, Callable[[Any], Texts]]] = {
    str: (Tag.TEXT, lambda values: pa.array(values, pa.string())),
    type(None): (Tag.EMPTY, lambda values: pa.repeat("", len(values))),
    float: (Tag.NUMBER, lambda values: number_texts(values.astype(float))),
    int: (Tag.NUMBER, _each(str)),
    bool: (Tag.BOOLEAN, _each(lambda value: "TRUE" if value else "FALSE")),
    datetime.date: (Tag.DATE, _each(str)),
    datetime.datetime: (Tag.DATE, _each(str)),
    datetime.time: (Tag.TIME, _each(str)),
    datetime.timedelta: (Tag.DURATION, _each(_duration)),
    calamine.CellError: (Tag.ERROR, _each(lambda error: error.value)),
}
_TYPE_NUMBERS = {cell_type: number for number, cell_type in enumerate(_CELL_TYPES)}
_TAGS = np.array([tag for tag, _ in _CELL_TYPES.values()], dtype=np.uint8)


def read_workbook(
    data: bytes, asked: str | None, progress: Progress
) -> tuple[RawSheet, str, tuple[str, ...]]:
    """The grid of the sheet that holds the data, that sheet's name, and the names of all."""
    try:
        workbook_parts.check_unpacked_size(data)
        workbook_parts.check_extent(data)
        book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
        worksheets = [
            sheet for sheet in book.sheets_metadata if sheet.typ == calamine.SheetTypeEnum.WorkSheet
        ]
        names = tuple(sheet.name for sheet in worksheets)
        visible = [sheet.name for sheet in worksheets if sheet.visible == calamine.SheetVisibleEnum.Visible]
        sheets = []
        for name in [_named(asked, names)] if asked else visible or names:
            progress.check()
            workbook_parts.check_extent(data, name)
            sheets.append(book.get_sheet_by_name(name, load_merged_cells=not workbook_parts.is_ods(data)))
    except calamine.PasswordError:
        raise _locked() from None
    except (calamine.CalamineError, *workbook_parts.DAMAGE) as error:
        if workbook_parts.is_encrypted(data):
            raise _locked() from None
        if "limit exceeded" in str(error).lower():
            raise workbook_parts.stray_cell() from None
        raise UserError(
            "It is damaged, cut short or not a workbook. Get a fresh copy, or open it in Excel and save it "
            "again."
        ) from None
    if not sheets:
        raise UserError("It has no worksheet. Choose a workbook with a table in it.")
    sheet = _data_sheet(sheets)
    grid = _grid(sheet, progress)
    if others := [other.name for other in sheets if other is not sheet and other.height]:
        grid.notes.append(
            f"Read the sheet {words.quoted(sheet.name)}, and passed over {words.names(others)}."
        )
    return grid, sheet.name, names


def _locked() -> UserError:
    return UserError(
        "It is password-protected. Open it in Excel, save a copy without the password, and use that."
    )


def _named(asked: str, names: tuple[str, ...]) -> str:
    for name in names:
        if naming.key_of(name) == naming.key_of(asked):
            return name
    raise UserError(f"It has no sheet {words.quoted(asked)}. Its sheets are {words.names(names, 12)}.")


def _data_sheet(sheets: list[calamine.CalamineSheet]) -> calamine.CalamineSheet:
    """The first sheet that is not dwarfed by another, once covers and dictionaries are marked down."""

    def weight(sheet: calamine.CalamineSheet) -> float:
        cells = list(chain.from_iterable(sheet.to_python(nrows=50))) if sheet.height else []
        filled = [cell for cell in cells if cell != ""]
        size = sheet.height * sheet.width * len(filled) / max(len(cells), 1)
        prose = len({cell for cell in filled if isinstance(cell, str)}) > 0.5 * len(filled)
        signs = (sheet.height < 30, prose, bool(_ABOUT_THE_DATA.search(sheet.name)))
        return size * 0.1 ** sum(signs)

    weights = [weight(sheet) for sheet in sheets]
    return next(sheet for sheet, mine in zip(sheets, weights, strict=True) if 20 * mine >= max(weights))


def _grid(sheet: calamine.CalamineSheet, progress: Progress) -> RawSheet:
    if sheet.start is None or sheet.end is None:
        return RawSheet([])
    width, height, left = sheet.width, sheet.end[0] + 1, sheet.start[1]
    limits.check_size(height, width)
    rows = sheet.iter_rows(preserve_errors=True, empty_as_none=True)
    texts, tags, filled = [], [], 0
    while piece := list(chain.from_iterable(islice(rows, 1 + _CELLS_A_PIECE // width))):
        piece_texts, piece_tags = _convert(piece)
        texts.append(piece_texts.cast(pa.large_string()))
        tags.append(piece_tags)
        filled += int(np.count_nonzero(piece_tags != Tag.EMPTY))
        seen = len(tags) * len(tags[0])
        if seen > _SPARSE_AREA and filled < seen / 100:
            raise workbook_parts.stray_cell()
        progress.advance(min(1.0, seen / (height * width)))
    every_text, every_tag = pa.concat_arrays(texts), np.concatenate(tags)
    del texts

    def column(place: int) -> Cells:
        places = np.arange(place, len(every_tag), width)
        return Cells.of(every_text.take(places).cast(pa.string()), every_tag[places])

    try:
        merges = [
            ((top, first - left), (bottom, last - left))
            for (top, first), (bottom, last) in sheet.merged_cell_ranges
        ]
    except calamine.MergedCellsNotSupported:
        merges = []
    return RawSheet(list(in_parallel(column, range(width), progress.quiet())), left, merges)


def _convert(cells: list[Any]) -> tuple[Texts, Ints]:
    """Converts each type of cell in one go, which is several times faster than cell by cell."""
    types = np.frombuffer(bytes(map(_TYPE_NUMBERS.__getitem__, map(type, cells))), dtype=np.uint8)
    values = np.fromiter(cells, dtype=object, count=len(cells))
    by_type = [spell(values[types == number]) for number, (_, spell) in enumerate(_CELL_TYPES.values())]
    places = np.empty(len(cells), dtype=np.int64)
    places[np.argsort(types, kind="stable")] = np.arange(len(cells))
    return pa.concat_arrays(by_type).take(places), _TAGS[types]
