"""CSV, TSV and other delimited text, to a grid."""

import codecs
import csv
import io
import locale
import re
import sys
from collections import Counter
from dataclasses import replace
from itertools import islice
from typing import Any

import chardet
import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv as arrow_csv

from .. import limits, words
from ..arrays import batches
from ..errors import NeedsImportOptions, UserError
from ..progress import Progress, in_parallel
from ..recipe import Reading
from ..table.cells import Cells, containing
from .raw_sheet import RawSheet

SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "bar", ",": "comma", " ": "spaces"}
_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_CODE_PAGE = locale.getencoding() if sys.platform == "win32" else "cp1252"
_HEAD_BYTES = 1 << 18
_HEAD_LINES = 300
_PIECE_BYTES = 1 << 21

csv.field_size_limit(limits.FILE_BYTES)


def read_delimited(data: bytes, asked: Reading, progress: Progress) -> tuple[RawSheet, Reading]:
    data, encoding = _as_utf8(data, asked.encoding)
    head = _head(data)
    if re.match(r"\s*<(\?xml|!doctype|html|table)", head, re.IGNORECASE):
        raise UserError("It is a web page or XML under another name. Open it in Excel and save it as .xlsx.")
    declared = re.match(r'"?sep=(.)"?[ \t,;]*[\r\n]', head, re.IGNORECASE)
    if declared:
        data, head = data[len(declared[0].encode()) - 1 :], head[declared.end() :]
    separator = asked.separator or (declared[1] if declared else _guess_separator(head))
    if len(separator.encode()) != 1 or separator in '"\r\n':
        raise UserError(
            f"{words.quoted(separator)} cannot be a separator. Use one plain character, such as ;"
        )
    width = _usual_width(head, separator)[0]
    limits.check_size(0, width)
    padded = separator == " " or head.count(separator + " ") > 0.9 * head.count(separator) > 0
    grid = _parse(_without_padding(data, separator, progress) if padded else data, separator, width, progress)
    return grid, replace(asked, separator=separator, encoding=encoding)


def _as_utf8(data: bytes, encoding: str | None) -> tuple[bytes, str]:
    # In pieces, since decoding holds the GIL. Only a piece beyond ASCII says anything about the encoding.
    parts = batches(len(data), _PIECE_BYTES)
    telling = next((part for part in parts if not data[part].isascii()), None)
    encoding = (
        encoding
        or chardet.detect(
            data,
            max_bytes=(telling or parts[0]).stop + _PIECE_BYTES,
            include_encodings=[*_UNICODE, _CODE_PAGE],
            compat_names=False,
        )["encoding"]
    )
    if encoding is None:
        raise UserError("It is neither a workbook nor text. Save the table as .xlsx or .csv, and open that.")
    try:
        if telling is None and encoding in ("utf-8", _CODE_PAGE):
            return data, "utf-8"
        texts = codecs.iterdecode((data[part] for part in parts), encoding)
        return b"".join([next(texts, "").removeprefix("\ufeff").encode(), *map(str.encode, texts)]), encoding
    except (LookupError, UnicodeError, TypeError):
        raise NeedsImportOptions(
            f"It cannot be read as {encoding} text. Choose its encoding in the import options (--encoding)."
        ) from None


def _head(data: bytes) -> str:
    """Enough whole lines to judge the file by, however wide it is."""
    size = _HEAD_BYTES
    while size < len(data) and max(data.count(end, 0, size) for end in (b"\n", b"\r")) < 40:
        size *= 4
    head = data[:size].decode(errors="ignore")
    return head if size >= len(data) else head[: max(head.rfind("\n"), head.rfind("\r"))]


def _records(text: str, separator: str) -> Any:
    lines: Any = io.StringIO(text, newline="")
    if separator == " ":
        lines = (line.strip() + "\n" for line in lines)
    return csv.reader(lines, delimiter=separator, skipinitialspace=True)


def _usual_width(head: str, separator: str) -> tuple[int, float]:
    """The commonest number of fields, and the share of lines that have it."""
    widths = [
        len(fields) for fields in islice(_records(head, separator), _HEAD_LINES) if "".join(fields).strip()
    ]
    if not widths:
        return 1, 0.0
    tally = Counter(widths)
    width = max(tally, key=lambda width: (tally[width] * (1 if width > 1 else 0.25), width))
    return width, tally[width] / len(widths)


def _guess_separator(head: str) -> str:
    shapes = {separator: _usual_width(head, separator) for separator in SEPARATORS if separator in head}
    steady = {separator: shape for separator, shape in shapes.items() if shape[0] > 1}
    if " " in steady and (len(steady) > 1 or steady[" "][1] < 0.9):
        spaces = steady.pop(" ")
        if spaces[1] >= 0.9 and all(share < 0.3 for _, share in steady.values()):
            return " "
    if not steady:
        return ","
    # Decimal commas can be as regular as the true separator, so a comma must be clearly steadier to win.
    best = max(share for _, share in steady.values())
    close = [separator for separator, (_, share) in steady.items() if share >= best - 0.1]
    widest = max(steady[separator][0] for separator in close)
    return next(separator for separator in close if 2 * steady[separator][0] >= widest)


def _without_padding(data: bytes, separator: str, progress: Progress) -> bytes:
    """Arrow's parser cannot skip the spaces after a separator; Python's can."""
    tidy = io.StringIO(newline="")
    writer, records = csv.writer(tidy, delimiter=separator), _records(data.decode(), separator)
    while batch := list(islice(records, 2000)):
        progress.check()
        writer.writerows(batch)
    return tidy.getvalue().encode()


def _parse(data: bytes, separator: str, width: int, progress: Progress) -> RawSheet:
    ragged: dict[int, list[str]] = {}

    def set_aside(row: Any) -> str:
        ragged[row.number - 1] = next(csv.reader(io.StringIO(row.text, newline=""), delimiter=separator), [])
        return "skip"

    names = [str(place) for place in range(width)]
    block = max(1 << 22, width << 13)
    batches, rows = [], 0
    try:
        for batch in arrow_csv.open_csv(
            pa.BufferReader(data if data.endswith((b"\n", b"\r")) else data + b"\n"),
            arrow_csv.ReadOptions(column_names=names, use_threads=False, block_size=block),
            arrow_csv.ParseOptions(
                delimiter=separator,
                newlines_in_values=True,
                ignore_empty_lines=False,
                invalid_row_handler=set_aside,
            ),
            arrow_csv.ConvertOptions(column_types=dict.fromkeys(names, pa.string()), check_utf8=False),
        ):
            batches.append(batch.columns)
            rows += batch.num_rows
            limits.check_size(rows, width)
            progress.advance(min(1.0, len(batches) * block / len(data)))
    except pa.ArrowInvalid:
        raise _open_quote(rows + len(ragged) + 1, "or soon after it") from None

    height = rows + len(ragged)
    full_width = max([width, *map(len, ragged.values())])
    limits.check_size(height, full_width)
    regular = np.ones(height, dtype=bool)
    regular[list(ragged)] = False
    order = np.argsort(np.r_[np.flatnonzero(regular), np.flatnonzero(~regular)], kind="stable")

    def column(place: int) -> Cells:
        chunks = [batch[place] for batch in batches] if place < width else [pa.repeat("", rows)]
        for batch in batches if place < width else []:
            batch[place] = None  # Frees the text as soon as it is encoded.
        extra = [fields[place] if place < len(fields) else "" for fields in ragged.values()]
        cells = Cells.of(pa.chunked_array([*chunks, pa.array(extra, pa.string())], pa.string()))
        cells = replace(cells, codes=cells.codes[order]) if ragged else cells
        _check_quotes(cells, separator, width)
        return cells

    columns = list(in_parallel(column, range(full_width), progress.quiet()))
    return RawSheet(columns, ragged_rows=list(ragged))


def _check_quotes(cells: Cells, separator: str, width: int) -> None:
    """A quote that is never closed swallows the rows after it, which would lose them silently."""
    broken = np.flatnonzero(containing(cells.texts, "\r\n"))
    broken = broken[pc.count_substring(cells.texts.take(broken), separator).to_numpy() >= max(width - 1, 1)]
    for level, text in zip(broken, cells.texts.take(broken).to_pylist(), strict=True):
        later = text.splitlines()[1:]
        whole_rows = sum(line.count(separator) == width - 1 for line in later)
        if whole_rows >= (1 if width > 4 else 3) and 2 * whole_rows >= len(later):
            raise _open_quote(int(np.argmax(cells.codes == level)) + 1)


def _open_quote(row: int, roughly: str = "") -> UserError:
    place = f"row {row:,} {roughly}".strip()
    return UserError(
        f'A quotation mark (") in {place} is never closed, so the rows after it run together. '
        "Close or remove it, and open the file again."
    )
