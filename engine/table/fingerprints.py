"""Fingerprints of rows that stay the same in any file format, and when a spreadsheet saves them again."""

import zlib
from collections import deque
from collections.abc import Iterator, Sequence

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats, Ints, extend_fingerprints
from .cells import Texts, matches
from .column import Column, category_keys

_BITS_DROPPED = np.uint64(16)
"""The 48 that are left are short to write, and tell millions of rows apart."""
_PLAIN_NUMBER = r"^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d{1,2})?$"
_ERROR_VALUE = r"^#[a-z/0_]+[!?]$|^#n/a$"
_MIDNIGHT_TOLERANCE = 1e-6
"""In days. A midnight that was stored a little early still belongs to its day."""


def running_fingerprints(columns: Sequence[Column], values: Iterator[Floats]) -> Iterator[Ints]:
    """The rows' fingerprints by the first column, by the first two, and so on. `values` follows `columns`."""
    fingerprints: Ints = np.zeros(1, dtype=np.uint64)
    for column, column_values in zip(columns, values, strict=True):
        fingerprints = extend_fingerprints(fingerprints, _lasting_values(column, column_values))
        yield (fingerprints >> _BITS_DROPPED).astype(np.int64)


def row_fingerprints(columns: Sequence[Column], values: Iterator[Floats]) -> Ints:
    return deque(running_fingerprints(columns, values), maxlen=1).pop()


def _lasting_values(column: Column, values: Floats) -> Floats:
    """Without what spreadsheets lose: the last digits of a number, and the time of day."""
    if column.kind == "date":
        return np.floor(values + _MIDNIGHT_TOLERANCE)
    if column.kind == "number":
        return _single_precision(values)
    # A category's index depends on the other rows, so its text stands in for it.
    is_filled = ~np.isnan(values)
    categories, category_of_row = np.unique(values[is_filled], return_inverse=True)
    lasting = np.full(len(values), np.nan)
    lasting[is_filled] = _text_values(column.usual_cells(categories).by_row())[category_of_row]
    return lasting


def _text_values(texts: Texts) -> Floats:
    """A code such as 007 counts as its number, which is what a spreadsheet may make of it."""
    keys = category_keys(pc.utf8_ltrim(texts, "'"))  # A CSV may guard a cell with an apostrophe.
    keys = pc.replace_substring(keys, ",", ".")  # It may also have the other decimal mark.
    values = np.array([zlib.crc32(key.encode()) for key in keys.to_pylist()], dtype=float)
    is_number = matches(keys, _PLAIN_NUMBER)
    values[is_number] = _single_precision(pc.cast(keys.filter(is_number), pa.float64()).to_numpy())
    values[matches(keys, _ERROR_VALUE)] = np.nan  # An error cell is a blank, and may be exported as text.
    return values


def _single_precision(values: Floats) -> Floats:
    with np.errstate(over="ignore"):
        return values.astype(np.float32).astype(float)
