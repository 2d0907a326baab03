"""Tells a quoted cell of several lines from a quotation mark that would swallow rows."""

import csv
import io
import re
from collections import Counter

import numpy as np
import pyarrow.compute as pc

from .. import words
from ..errors import UserError
from ..progress import Progress
from ..table.cells import Cells, containing
from .raw_sheet import RawSheet

_MIN_SWALLOWED_ROWS = 3
"""A line or two of an address can have as many separators as a row by chance."""
_OPENING_QUOTE = re.compile(r'(?<![^\t\r\n])"')
_QUOTED_CELL = re.compile(r'"((?:[^"]++|"")*+)"(?![^\t\r\n])')
_CELL_END = re.compile(r"[\t\r\n]")
_LINE_END = re.compile(r"[\r\n]")


def may_have_open_quote(sheet: RawSheet, separator: str, width: int) -> bool:
    """A quick look that spares most files `doubtful_quotes`."""
    return any(_has_suspect_cell(cells, sheet.ragged_rows, separator, width) for cells in sheet.columns)


def _has_suspect_cell(cells: Cells, ragged_rows: list[int], separator: str, width: int) -> bool:
    is_multiline = containing(cells.texts, "\r\n")
    if not is_multiline.any():
        return False
    texts = cells.texts.take(np.flatnonzero(is_multiline))
    separator_counts = pc.count_substring(texts, separator).to_numpy()
    return bool((separator_counts >= width - 1).any() or is_multiline[cells.codes[ragged_rows]].any())


def doubtful_quotes(
    utf8: bytes, separator: str, width: int, progress: Progress, first_row: int = 1
) -> list[int]:
    """The numbers of the rows in which a quoted cell may have swallowed a row or two.

    A quote that runs over a line's end and is not closed at a cell's end is refused.
    """
    record_lines: list[str] = []

    def noted(line: str) -> str:
        record_lines.append(line)
        # Spaces after a closing quote do no harm.
        return re.sub(rf'" +(?={re.escape(separator)}|\s*$)', '"', line) if '" ' in line else line

    lines = io.TextIOWrapper(io.BytesIO(utf8), encoding="utf-8", newline="")
    records = csv.reader(map(noted, lines), delimiter=separator, skipinitialspace=True, strict=True)
    doubtful_rows = []
    row_number = first_row - 1
    while True:
        progress.check()
        record_lines.clear()
        row_number += 1
        try:
            if next(records, None) is None:
                break
        except csv.Error:
            if len(record_lines) > 1:
                raise never_closed(row_number) from None
            continue
        # Two stray marks, such as dittos, pair up like real quotes. But each line is then a whole row.
        if len(record_lines) > 1 and all(line.count(separator) == width - 1 for line in record_lines):
            if len(record_lines) > _MIN_SWALLOWED_ROWS and width > 1:
                raise never_closed(row_number)
            doubtful_rows.append(row_number)
    return doubtful_rows if width > 1 else []


def doubtful_quote_notes(doubtful_rows: list[int]) -> list[str]:
    if not doubtful_rows:
        return []
    return [
        f"A quoted cell holds lines that look like rows of their own ({words.row_list(doubtful_rows)}). "
        "If they are, remove its quotation marks and open the file again."
    ]


def never_closed(row_number: int) -> UserError:
    return UserError(
        f'A quotation mark (") in row {row_number:,} is never closed, '
        "so the rows after it run together. Close or remove it, and open the file again."
    )


def requote_pasted(text: str) -> str:
    """Spreadsheets copy a cell like `"Big" Ltd` as it is. They add quotes only around tabs and line breaks."""
    if '"' not in text or "\t" not in text:
        return text
    lines = text.splitlines()
    usual_tabs = Counter(line.count("\t") for line in lines if "\t" in line).most_common(1)[0][0]
    quotes_all_text = all(_QUOTED_CELL.fullmatch(name) for name in lines[0].split("\t") if name)
    parts = []
    position = 0
    while opening := _OPENING_QUOTE.search(text, position):
        parts.append(text[position : opening.start()])
        quoted = _QUOTED_CELL.match(text, opening.start())
        if quoted and _is_quoted_by_writer(quoted, usual_tabs, quotes_all_text):
            parts.append(quoted[0])
            position = quoted.end()
        else:
            position = _next(_CELL_END, text, opening.start())
            cell = text[opening.start() : position]
            parts.append('"' + cell.replace('"', '""') + '"')
    return "".join([*parts, text[position:]])


def _is_quoted_by_writer(quoted: re.Match[str], usual_tabs: int, quotes_all_text: bool) -> bool:
    content, text = quoted[1], quoted.string
    if "\t" in content:
        line_start = text.rfind("\n", 0, quoted.start()) + 1
        line_is_whole_row = text.count("\t", line_start, _next(_LINE_END, text, quoted.start())) == usual_tabs
        return not line_is_whole_row
    return quotes_all_text or any(mark in content for mark in '\r\n"')


def _next(end: re.Pattern[str], text: str, position: int) -> int:
    found = end.search(text, position)
    return found.start() if found else len(text)
