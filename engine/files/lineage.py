"""The lineage of an export, read back."""

import codecs
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from .. import disk
from ..arrays import NO_ROWS, Ints, Mask
from ..caching import cached_property
from ..table.cells import Cells, Texts, join, matches
from ..table.column import Column
from ..table.reopened import ORIGINS, REAL
from ..table.table import Table

HEADER = ("part", "origin", "source_row", "other_parents", "reason")
SOURCE_HEADER = ("source_file", "source_sheet", "source_number")
"""These follow if the rows came from several files or sheets."""
IN_SOURCE = "@"
"""It stands between another parent's row number and its source's number."""
PARTS = ("balanced", "test", "left out")
BALANCED, TEST, LEFT_OUT = range(len(PARTS))
COUNTED_AS = "counted_as"
SOURCE_LABEL = "source_label"
"""The target's cell in the source row, if the export has one label a class."""
FINGERPRINT = "row_fingerprint"
FINGERPRINT_PREFIX = "r"
"""It keeps a spreadsheet from rounding the fingerprint as a number."""
WEIGHT = "sample_weight"
"""The column that class weights add to the data."""
REMOVED = "removed by"
AVERAGED = "averaged into a made row"
FROM_UNDERSAMPLED = "from an undersampled export"
NOT_DRAWN = "not drawn from the large file"
"""Such a line counts many rows, and has no row number."""

NOT_FOUND = -1
_HEAD_COLUMNS = ["origin", FINGERPRINT]
_HEAD_BYTES = 1 << 20
_HEAD_LINES = 25_000
"""About as many as _HEAD_BYTES of a CSV hold."""


@dataclass(frozen=True, eq=False)
class Lineage:
    """Each array has an entry for each line."""

    table: Table

    @staticmethod
    def of(table: Table) -> "Lineage | None":
        """None for a table that is no lineage of ours."""
        if any(table.find(name) is None for name in HEADER):
            return None
        lineage = Lineage(table)
        is_ours = (lineage.parts != NOT_FOUND) & (lineage.origins != NOT_FOUND)
        return lineage if is_ours.any() else None

    def _cells(self, name: str) -> Cells:
        return self.table.columns[self.table.index_of(name)].cells

    def _indices(self, name: str, allowed: Sequence[str]) -> Ints:
        cells = self._cells(name)
        return _index_in(cells.texts, pa.array(allowed))[cells.codes]

    @cached_property
    def parts(self) -> Ints:
        return self._indices("part", PARTS)

    @cached_property
    def origins(self) -> Ints:
        return self._indices("origin", ORIGINS)

    @cached_property
    def balanced(self) -> Ints:
        """The lines of the balanced rows, in the order in which those were written."""
        return np.flatnonzero(self.parts == BALANCED)

    @cached_property
    def fingerprints(self) -> Ints | None:
        """Only an export with made rows or copies has them, and none from the first release does."""
        if self.table.find(FINGERPRINT) is None:
            return None
        return _parse_fingerprints(self._cells(FINGERPRINT).by_row())

    @property
    def _names_sources(self) -> bool:
        return all(self.table.find(name) is not None for name in SOURCE_HEADER)

    def gives_reason(self, beginning: str) -> bool:
        return any(reason.startswith(beginning) for reason in self._cells("reason").texts.to_pylist())

    def parents_among(self, lines: Ints, is_real: Mask) -> tuple[Ints, Ints]:
        """For each of the lines, where its first and its second parent stand among them, or NOT_FOUND."""
        source_rows = self._cells("source_row").by_row().take(lines)
        if self._names_sources:
            source_rows = join(source_rows, IN_SOURCE, self._cells("source_number").by_row().take(lines))
        second_parents = pc.replace_substring_regex(self._cells("other_parents").by_row(), " .*", "")
        real_rows = source_rows.filter(is_real)
        positions = np.r_[np.flatnonzero(is_real), NOT_FOUND]  # So that NOT_FOUND picks itself.
        first = positions[_index_in(source_rows, real_rows)]
        second = positions[_index_in(second_parents.take(lines), real_rows)]
        return first, second

    @property
    def moved_columns(self) -> list[Column]:
        ours = (
            *HEADER,
            *(SOURCE_HEADER if self._names_sources else ()),
            COUNTED_AS,
            SOURCE_LABEL,
            FINGERPRINT,
        )
        return [column for column in self.table.columns if column.name not in ours]


def first_fingerprints(path: Path) -> Ints:
    """Those of the first made rows and copies in a lineage file, if it has any. It is quick at any length."""
    try:
        head = _parquet_head(path) if path.suffix.lower() == ".parquet" else _csv_head(path)
        is_added = pc.not_equal(head["origin"], ORIGINS[REAL])
        return _parse_fingerprints(head[FINGERPRINT].filter(is_added).combine_chunks())
    except (OSError, pa.ArrowException, KeyError, StopIteration):
        return NO_ROWS


def _csv_head(path: Path) -> pa.Table:
    with disk.open_input(path) as stream:
        head = stream.read(_HEAD_BYTES).removeprefix(codecs.BOM_UTF8)
    separator = head[len(HEADER[0]) :][:1].decode("ascii", errors="ignore") or ","
    parsing = pyarrow.csv.ParseOptions(
        delimiter=separator, newlines_in_values=True, invalid_row_handler=lambda _: "skip"
    )
    as_texts = pyarrow.csv.ConvertOptions(
        include_columns=_HEAD_COLUMNS, column_types=dict.fromkeys(_HEAD_COLUMNS, pa.string())
    )
    return pyarrow.csv.read_csv(pa.BufferReader(head), None, parsing, as_texts)


def _parquet_head(path: Path) -> pa.Table:
    import pyarrow.parquet as pq

    with pa.OSFile(disk.input_descriptor(path)) as stream:
        return pa.table(next(pq.ParquetFile(stream).iter_batches(_HEAD_LINES, columns=_HEAD_COLUMNS)))


def _parse_fingerprints(texts: Texts) -> Ints:
    """NOT_FOUND for a line that has none."""
    texts = pc.fill_null(texts, "")
    is_whole = matches(texts, rf"^{FINGERPRINT_PREFIX}[0-9]{{1,15}}$")
    digits = pc.utf8_ltrim(texts.filter(is_whole), FINGERPRINT_PREFIX)
    fingerprints = np.full(len(texts), NOT_FOUND)
    fingerprints[is_whole] = pc.cast(digits, pa.int64()).to_numpy()
    return fingerprints


def _index_in(texts: Texts, allowed: Texts) -> Ints:
    return pc.index_in(texts, allowed).fill_null(NOT_FOUND).to_numpy()
