"""CSV, TSV and other delimited text, to a raw sheet."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.csv as arrow_csv

from .. import limits, words
from ..errors import UserError
from ..progress import Progress
from ..recipe import Reading
from ..table.by_column import for_each_column
from ..table.cells import Cells, Texts
from . import quoting
from .raw_sheet import RawSheet

SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "spaces"}
"""Where several fit a file, the first wins."""
END_OF_FILE = b"\x1a"
"""Windows' copy command puts it after the files that it joins."""
_ROW_NAMES = "Row ID"
_NUMBER = re.compile(r"-?[\d.,]*\d")
_QUOTED_TEXT = re.compile(r'"[^"\r\n]*"')
_SEP_LINE = re.compile(r'"?sep=(?P<separator>.)"?[ \t,;]*[\r\n]', re.IGNORECASE)
"""A first line by which a file tells Excel its separator."""

# The head of the file, from which the separator and the width are guessed.
_HEAD_BYTES = 256 * 2**10
_HEAD_GROWTH = 4
_MIN_HEAD_LINES = 40
_RECORDS_JUDGED = 300

# Guessing the separator.
_ONE_FIELD_WEIGHT = 0.25
"""Titles and notes have one field, so such lines count for less."""
_MIN_STEADINESS_OF_SPACES = 0.9
_MAX_STEADINESS_BESIDE_SPACES = 0.3
_STEADINESS_MARGIN = 0.1
_MIN_WIDTH_SHARE = 0.5
"""Of the width that the widest of the steady separators gives."""
_MIN_PADDED_SHARE = 0.9
"""When more of the separators are followed by a space, the spaces are not part of the cells."""

# Parsing.
_RECORDS_A_BATCH = 2000
_MIN_BLOCK_BYTES = 4 * 2**20
_BLOCK_BYTES_A_COLUMN = 8 * 2**10
"""A row must fit in one of Arrow's blocks, so a wide table takes larger ones."""

csv.field_size_limit(limits.FILE_BYTES)


class Shape(NamedTuple):
    """What a separator makes of the head of a file."""

    width: int
    """The commonest number of fields."""
    steadiness: float
    """The share of records that have it."""


class Dialect(NamedTuple):
    """How a file's lines are split into fields."""

    separator: str
    width: int
    is_padded: bool
    """Whether the spaces after a separator are no part of the cells."""


def find_dialect(data: bytes, asked: Reading) -> Dialect:
    head = _head(data)
    declared_separator = None
    if sep_line := _SEP_LINE.match(head):
        declared_separator = sep_line["separator"]
        head = head[sep_line.end() :]
    separator = asked.separator or declared_separator or _guess_separator(head)
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise UserError(
            f"{words.quoted(separator)} cannot be a separator. Use one plain character, such as ;"
        )
    width = _shape(head, separator).width
    limits.check_size(0, width)
    return Dialect(separator, width, _is_padded(head, separator))


def read_delimited(data: bytes, asked: Reading, progress: Progress) -> tuple[RawSheet, Reading]:
    """The cells of UTF-8 text, and the settings that they were read with."""
    data = data.removesuffix(END_OF_FILE)
    dialect = find_dialect(data, asked)
    separator, width, _ = dialect
    head = _head(data)
    if sep_line := _SEP_LINE.match(head):
        # Its line end stays, so that the rows keep their numbers.
        data = data[len(sep_line[0].encode()) - 1 :]
    notes = []
    if (
        width > 1
        and not sep_line
        and asked.header_row in (None, 1)
        and _lacks_row_names_heading(head, separator, width)
    ):
        data = f'"{_ROW_NAMES}"{separator}'.encode() + data.lstrip(b"\r\n")
        notes.append(
            "The header is one name short, as R writes it. "
            f"The first field of each row is its name, and is called {words.quoted(_ROW_NAMES)}."
        )
    sheet = parse_lines(data, dialect, progress)
    if b'"' in data and quoting.may_have_open_quote(sheet, separator, width):
        doubtful_rows = quoting.doubtful_quotes(data, separator, width, progress)
        sheet.body_notes.extend(quoting.doubtful_quote_notes(doubtful_rows))
    sheet.notes.extend(notes)
    return sheet, replace(asked, separator=separator)


def _head(data: bytes) -> str:
    """Enough whole lines to judge the file by, however wide it is."""
    size = _HEAD_BYTES
    while size < len(data):
        line_count = max(data.count(b"\n", 0, size), data.count(b"\r", 0, size))
        if line_count >= _MIN_HEAD_LINES:
            head = data[:size].decode(errors="ignore")
            last_line_end = max(head.rfind("\n"), head.rfind("\r"))
            return head[:last_line_end]
        size *= _HEAD_GROWTH
    return data.decode(errors="ignore")


def _records(text: str, separator: str) -> Iterator[list[str]]:
    lines: Iterable[str] = io.StringIO(text, newline="")
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _shape(head: str, separator: str) -> Shape:
    records = islice(_records(head, separator), _RECORDS_JUDGED)
    width_counts = Counter(len(fields) for fields in records if "".join(fields).strip())
    if not width_counts:
        return Shape(width=1, steadiness=0.0)

    def support(width: int) -> float:
        return width_counts[width] * _ONE_FIELD_WEIGHT if width == 1 else width_counts[width]

    usual_width = max(width_counts, key=lambda width: (support(width), width))
    return Shape(usual_width, width_counts[usual_width] / width_counts.total())


def _guess_separator(head: str) -> str:
    outside_quotes = _QUOTED_TEXT.sub("", head)
    shapes = {separator: _shape(head, separator) for separator in SEPARATORS if separator in outside_quotes}
    candidates = {separator: shape for separator, shape in shapes.items() if shape.width > 1}
    # Any prose has spaces, so they win only where nothing else comes near.
    spaces = candidates.pop(" ", None)
    others_fail = all(shape.steadiness < _MAX_STEADINESS_BESIDE_SPACES for shape in candidates.values())
    if spaces and spaces.steadiness >= _MIN_STEADINESS_OF_SPACES and others_fail:
        return " "
    if not candidates:
        return ","
    # Decimal commas can be as regular as the true separator, so a comma must be clearly steadier to win.
    min_steadiness = max(shape.steadiness for shape in candidates.values()) - _STEADINESS_MARGIN
    steady = {
        separator: shape for separator, shape in candidates.items() if shape.steadiness >= min_steadiness
    }
    min_width = _MIN_WIDTH_SHARE * max(shape.width for shape in steady.values())
    return next(separator for separator, shape in steady.items() if shape.width >= min_width)


def _is_padded(head: str, separator: str) -> bool:
    return separator == " " or head.count(separator + " ") > _MIN_PADDED_SHARE * head.count(separator)


def _without_padding(data: bytes, separator: str, progress: Progress) -> bytes:
    """Arrow's parser cannot skip the spaces after a separator; Python's can."""
    unpadded = io.StringIO(newline="")
    writer = csv.writer(unpadded, delimiter=separator)
    records = _records(data.decode(), separator)
    while batch := list(islice(records, _RECORDS_A_BATCH)):
        progress.check()
        writer.writerows(batch)
    return unpadded.getvalue().encode()


def parse_lines(
    data: bytes, dialect: Dialect, progress: Progress, wanted: Sequence[int] | None = None
) -> RawSheet:
    """A sheet of the `wanted` fields of each line, or else of all."""
    separator, width, is_padded = dialect
    if is_padded:
        data = _without_padding(data, separator, progress)
    # Even if no field is wanted, one must count the rows.
    decoded = range(width) if wanted is None else [index for index in wanted if index < width] or [0]
    chunks_by_column, ragged = _split_fields(data, dialect, decoded, progress)
    regular_count = sum(map(len, chunks_by_column[decoded[0]]))
    height = regular_count + len(ragged)
    full_width = max([width, *map(len, ragged.values())])
    limits.check_size(height, full_width)

    # Each column is built with the ragged rows last, and then put back in the file's order.
    if ragged:
        is_ragged = np.zeros(height, dtype=bool)
        is_ragged[list(ragged)] = True
        built_order = np.r_[np.flatnonzero(~is_ragged), np.flatnonzero(is_ragged)]
        file_order = np.argsort(built_order, kind="stable")

    def build_column(index: int) -> Cells:
        # Popping frees the text as soon as it is encoded.
        chunks = chunks_by_column.pop(index) if index < width else [pa.repeat("", regular_count)]
        ragged_texts = [fields[index] if index < len(fields) else "" for fields in ragged.values()]
        cells = Cells.of(pa.chunked_array([*chunks, pa.array(ragged_texts, pa.string())], pa.string()))
        if ragged:
            cells = replace(cells, codes=cells.codes[file_order])
        return cells

    columns = for_each_column(
        build_column, range(full_width) if wanted is None else wanted, height, progress.quiet()
    )
    return RawSheet(columns, ragged_rows=list(ragged))


def _split_fields(
    data: bytes, dialect: Dialect, decoded: Sequence[int], progress: Progress
) -> tuple[dict[int, list[Texts]], dict[int, list[str]]]:
    """The rows that have `width` fields, as chunks of each column, and the fields of each other row."""
    separator, width, _ = dialect
    chunks_by_column: dict[int, list[Texts]] = {index: [] for index in decoded}
    ragged: dict[int, list[str]] = {}

    def set_aside(row: arrow_csv.InvalidRow) -> str:
        records = csv.reader(io.StringIO(row.text, newline=""), delimiter=separator)
        ragged[row.number - 1] = next(records, [])
        return "skip"

    names = [str(index) for index in range(width)]
    block_bytes = max(_MIN_BLOCK_BYTES, _BLOCK_BYTES_A_COLUMN * width)
    read_options = arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=block_bytes)
    parse_options = arrow_csv.ParseOptions(
        delimiter=separator, newlines_in_values=True, ignore_empty_lines=False, invalid_row_handler=set_aside
    )
    included = [names[index] for index in decoded]
    all_as_text = arrow_csv.ConvertOptions(
        column_types=dict.fromkeys(included, pa.string()), include_columns=included, check_utf8=False
    )
    if not data.endswith((b"\n", b"\r")):
        data += b"\n"
    rows_read = 0
    try:
        blocks = arrow_csv.open_csv(pa.BufferReader(data), read_options, parse_options, all_as_text)
        for blocks_read, block in enumerate(blocks, 1):
            for index, chunk in zip(decoded, block.columns, strict=True):
                chunks_by_column[index].append(chunk)
            rows_read += block.num_rows
            limits.check_size(rows_read, width)
            progress.advance(min(1.0, blocks_read * block_bytes / len(data)))
    except pa.ArrowInvalid:
        row_number = rows_read + len(ragged) + 1
        raise UserError(
            f'A quotation mark (") in row {row_number:,} or soon after it is never closed, '
            "so the rows after it run together. Close or remove it, and open the file again."
        ) from None
    return chunks_by_column, ragged


def _lacks_row_names_heading(head: str, separator: str, width: int) -> bool:
    """R's write.table starts each row with its name, and writes no heading over those."""
    records = islice(filter(None, _records(head, separator)), _RECORDS_JUDGED)
    header = next(records)
    if len(header) != width - 1:
        return False
    rows = list(records)
    if len(rows) < 2 or any(len(row) != width for row in rows):
        return False
    row_names = {row[0] for row in rows}
    has_trailing_separators = not any(row[-1] for row in rows)
    if len(row_names) < len(rows) or has_trailing_separators or any(map(_NUMBER.fullmatch, header)):
        return False
    # A title can have as many fields, but then the next row is the header, and holds no number.
    data_follows = any(map(_NUMBER.fullmatch, rows[0]))
    return data_follows or (head.startswith('"') and len(header) > 1)
