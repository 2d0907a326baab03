"""A CSV file, gzipped or not, a block of lines at a time."""

import re
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain, pairwise
from pathlib import Path
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import limits, words
from ..arrays import NO_ROWS, Ints, Mask
from ..errors import UserError
from ..progress import Progress
from ..recipe import NO_HEADER, Reading
from ..table.cells import Cells, matches, raw_bytes
from ..table.notices import Notice
from ..table.table import Source, Table, understand
from . import formats, headers, layout_notices, quoting
from .delimited import find_dialect, parse_lines, read_delimited
from .extraction import extract_table
from .layout import find_layout
from .records import Records, TextReader
from .streaming import Block, LargeFile

_MIN_HEAD_ROWS = 200
_CONTEXT_ROWS = 200
"""Rows of the head, beside which others are judged to be data or not."""
_FOOT_ROWS = 100
"""Totals and notes are looked for among this many last rows."""
_ROWS_NAMED = 5

_Oddity = Literal["ragged", "totals", "headers", "quotes"]


@dataclass
class _Rows:
    """A count of odd rows, with the first few of them."""

    count: int = 0
    first: list[int] = field(default_factory=list)

    def __str__(self) -> str:
        more = [f"{self.count - len(self.first):,} more"] if self.count > len(self.first) else []
        noun = "row" if self.count == 1 else "rows"
        return f"{noun} {words.listing([*(f'{row:,}' for row in self.first), *more])}"


class LargeText(LargeFile):
    def __init__(self, path: Path, asked: Reading, progress: Progress) -> None:
        super().__init__(path)
        self._asked = replace(asked, sheet=None)
        self._found: dict[_Oddity, list[_Rows]] = {}
        with closing(TextReader(path, asked.encoding)) as reader:
            text = reader.first_text(limits.HEAD_BYTES)
            formats.check_text_is_a_table(text)
            self._dialect = find_dialect(text, asked)
        lines = self._first_lines()
        data = raw_bytes(lines).tobytes()
        self.bytes_a_row = len(data) / len(lines)

        sheet, reading = read_delimited(
            data, replace(self._asked, separator=self._dialect.separator), progress
        )
        reading = replace(reading, encoding=self._decoder.encoding)
        source = Source(path.name, path.resolve(), "", "text", reading, is_large=True)
        is_filled = sheet.filled_counts > 0
        head, self._fields = extract_table(sheet, source, progress)
        if not len(head):
            raise UserError("It has no rows under its header. Choose a file with data.")
        self.head = replace(head, layout_notes=(*self._decoder.notes, *head.layout_notes))
        self._own_head = head

        header_row = head.source.reading.header_row or NO_HEADER
        self._header = lines[header_row - 1].as_py() if header_row else ""
        self._names = self._names_in(self._header) if header_row else []
        self._context = self._header + "".join(lines.take(head.row_numbers[:_CONTEXT_ROWS] - 1).to_pylist())
        body = np.arange(head.row_numbers[0], max(head.row_numbers[0], len(lines) - _FOOT_ROWS))
        unread = np.setdiff1d(body[is_filled[body - 1]], head.row_numbers)
        self._has_subtotals = any(line != self._header for line in lines.take(unread - 1).to_pylist())

    def _first_lines(self) -> pa.Array:
        parts: list[pa.Array] = []
        with closing(TextReader(self.path, self._asked.encoding)) as reader:
            self._decoder = reader.decoder
            for records in reader.records(self._dialect, limits.HEAD_BYTES):
                parts.append(records.lines())
                if sum(map(len, parts)) >= _MIN_HEAD_ROWS + (self._asked.header_row or 0):
                    break
        if not parts:
            raise UserError("It is empty. Choose a file with a table in it.")
        return pa.concat_arrays(parts)

    def _names_in(self, line: str) -> list[str]:
        sheet = parse_lines(line.removeprefix("\ufeff").encode(), self._dialect, Progress())
        return sheet.texts_in(0)

    def _read(self, columns: Sequence[int], progress: Progress) -> Iterator[Callable[[], Block]]:
        self._found = {"ragged": [], "totals": [], "headers": [], "quotes": []}
        telling = self._telling_column(set(columns))
        with closing(TextReader(self.path, self._asked.encoding)) as reader:
            self._decoder = reader.decoder
            runs = reader.records(self._dialect, limits.BLOCK_BYTES)
            for records, following in pairwise(chain(runs, [None])):
                assert records is not None
                progress.advance(reader.share_read)
                # A last block of a few lines leaves some of the foot in the one before it.
                ends_file = following is None or (len(following) < _FOOT_ROWS and reader.share_read == 1)
                yield partial(self._block, records, columns, telling, ends_file, progress.quiet())
            self.sha256 = reader.sha256

    def _block(
        self, records: Records, columns: Sequence[int], telling: int, ends_file: bool, progress: Progress
    ) -> Block:
        self._check_quotes(records, progress)
        lines = records.lines()
        row_numbers = np.arange(records.first_row, records.first_row + len(records))
        wanted = list(columns) if telling in columns else [*columns, telling]
        sheet = parse_lines(records.data, self._dialect, progress, [self._fields[index] for index in wanted])
        telling_cells = sheet.columns[wanted.index(telling)]
        if sheet.height != len(records):
            raise UserError(f"It is damaged in row {records.first_row:,} or soon after it. Get a fresh copy.")

        is_data = row_numbers >= self.head.row_numbers[0]
        is_data[self._empty_lines(lines, telling_cells)] = False
        repeated = self._repeated_headers(lines, telling_cells, is_data, row_numbers)
        is_data[repeated] = False
        self._note("headers", row_numbers[repeated])
        if not self._asked.all_rows and (ends_file or self._has_subtotals):
            foot = np.flatnonzero(is_data)[-_FOOT_ROWS:]
            first_judged = 0 if self._has_subtotals else int(foot.min(initial=len(records) - 1))
            totals = first_judged + self._totals_and_notes(lines[first_judged:], progress)
            totals = totals[is_data[totals]]
            is_data[totals] = False
            self._note("totals", row_numbers[totals])
        ragged = np.array(sheet.ragged_rows, dtype=int)
        self._note("ragged", row_numbers[ragged[is_data[ragged]]])

        decoded = dict(zip(columns, sheet.columns, strict=False))
        if not is_data.all():
            rows = np.flatnonzero(is_data)
            lines, row_numbers = lines.take(rows), row_numbers[rows]
            decoded = {index: cells.take(rows) for index, cells in decoded.items()}
        return Block(self.head, pa.table([lines], ["line"]), row_numbers, decoded)

    def _telling_column(self, wanted: set[int]) -> int:
        """Where empty lines and repeated headers are looked for.

        It needs a name. It is quickest if it is decoded anyway, has no blanks, and has few values.
        """
        own_keys = set(headers.name_keys(self._names))
        columns = self.head.columns

        def cost(index: int) -> tuple[bool, bool, bool, int]:
            is_nameless = headers.name_key(columns[index].name) not in own_keys
            cells = columns[index].cells
            return is_nameless, index not in wanted, bool(cells.empty.any()), len(cells.texts)

        return min(range(len(columns)), key=cost)

    def _check_quotes(self, records: Records, progress: Progress) -> None:
        """A record of several lines with the separators of several rows may have swallowed them."""
        separator, width, _ = self._dialect
        rows = np.unique(np.searchsorted(records.ends, records.inner_breaks, side="right"))
        lines = records.lines().take(rows) if len(rows) else pa.array([], pa.string())
        is_suspect = pc.count_substring(lines, separator).to_numpy() >= 2 * (width - 1)
        for row, line in zip(rows[is_suspect].tolist(), lines.filter(is_suspect).to_pylist(), strict=True):
            doubtful = quoting.doubtful_quotes(
                line.encode(), separator, width, progress, records.first_row + row
            )
            self._note("quotes", np.array(doubtful, dtype=int))

    def _empty_lines(self, lines: pa.Array, cells: Cells) -> Ints:
        if not cells.empty.any():
            return NO_ROWS
        rows = np.flatnonzero(cells.empty[cells.codes])
        separator = f"\\x{ord(self._dialect.separator):02x}"
        return rows[matches(lines.take(rows), rf'^(?:[\s{separator}]|"\s*")*$')]

    def _repeated_headers(self, lines: pa.Array, cells: Cells, is_data: Mask, row_numbers: Ints) -> Ints:
        """Files that were joined end to end have them. Any one of their cells is a column's name."""
        own_keys = headers.name_keys(self._names)
        if not own_keys:
            return NO_ROWS
        is_name = headers.among(cells.texts, set(own_keys))
        if not is_name.any():
            return NO_ROWS
        rows = np.flatnonzero(is_name[cells.codes] & is_data)
        # Data can hold a column's name too, but hardly two.
        names = [name for name in self._names if name]
        for name in (names[0], names[-1]):
            up_to_a_quote = re.escape(name.partition('"')[0])
            rows = rows[matches(lines.take(rows), rf"(?i)(^|\W){up_to_a_quote}(\W|$)")]
        repeated = []
        for row in rows.tolist():
            keys = headers.name_keys(self._names_in(lines[row].as_py()))
            if keys == own_keys:
                repeated.append(row)
            elif headers.are_alike(set(keys), set(own_keys)):
                raise UserError(
                    f"Its columns change at row {row_numbers[row]:,}, where the header is repeated. "
                    "Give every part the same columns in the same order."
                )
        return np.array(repeated, dtype=int)

    def _totals_and_notes(self, lines: pa.Array, progress: Progress) -> Ints:
        """Those of the lines that a small file's layout would pass over, if they followed its first rows."""
        sheet = parse_lines(self._context.encode() + raw_bytes(lines), self._dialect, progress)
        layout = find_layout(sheet, replace(self._asked, header_row=1 if self._header else NO_HEADER))
        return np.setdiff1d(np.arange(len(lines)), layout.rows - (sheet.height - len(lines)))

    def _note(self, oddity: _Oddity, row_numbers: Ints) -> None:
        if len(row_numbers):
            self._found[oddity].append(_Rows(len(row_numbers), row_numbers[:_ROWS_NAMED].tolist()))

    def _rows_found(self, oddity: _Oddity) -> _Rows:
        parts = self._found.get(oddity, [])
        first = sorted(row for part in parts for row in part.first)[:_ROWS_NAMED]
        return _Rows(sum(part.count for part in parts), first)

    def _totals_notices(self) -> list[Notice]:
        totals = self._rows_found("totals")
        return [layout_notices.far_totals_notice(str(totals))] if totals.count else []

    def _layout_notes(self) -> list[str]:
        notes = [*self._decoder.notes, *quoting.doubtful_quote_notes(self._rows_found("quotes").first)]
        if (repeated := self._rows_found("headers")).count:
            notes.append(f"Passed over {repeated}, where the header is repeated.")
        if (ragged := self._rows_found("ragged")).count:
            notes.append(
                f"{words.count(ragged.count)} had more or fewer fields than the rest ({ragged}). "
                "Such rows count like any other: missing fields are blank, and extra ones are passed over. "
                "Check that their values are in the right columns."
            )
        return notes

    def table_of(self, records: pa.Table, row_numbers: Ints, progress: Progress) -> Table:
        head = self._own_head
        data = b"".join(raw_bytes(chunk) for chunk in records[0].chunks)
        cells = parse_lines(data, self._dialect, progress, self._fields).columns
        del data
        # The sample shows the decimal mark and the day order better than the head does.
        reading = replace(
            head.source.reading,
            encoding=self._decoder.encoding,
            decimal=self._asked.decimal,
            day_first=self._asked.day_first,
        )
        source = replace(head.source, sha256=self.sha256, reading=reading)
        table = understand(source, [column.name for column in head.columns], cells, row_numbers, progress)
        return replace(
            table,
            layout_notes=(*head.layout_notes, *self._layout_notes()),
            layout_notices=(*head.layout_notices, *self._totals_notices()),
        )
