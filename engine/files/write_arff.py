"""ARFF, for Weka. Attributes are declared from the file's whole columns, so training and test files match."""

import re
from collections.abc import Callable
from dataclasses import replace
from typing import BinaryIO, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Floats
from ..progress import Progress
from ..table import dates
from ..table.cells import Cells, Tag, Texts, join, number_texts
from ..table.column import Column
from .sheet import OutputColumn, Sheet

_MISSING = "?"
# Weka takes either quote anywhere, but SciPy does not.
_NAME_QUOTE = "'"
_VALUE_QUOTE = '"'
_BARE_WORD = re.compile(r"[\w.+-]+", re.ASCII)
_ESCAPES = {"\\": "\\\\", "\n": "\\n", "\r": "\\r", "\t": "\\t"}
_DATE_TYPES = {"D": "yyyy-MM-dd", "s": "yyyy-MM-dd HH:mm:ss"}
"""Java's pattern for each of numpy's units."""
_MILLISECONDS_A_DAY = 1000 * dates.SECONDS_A_DAY


class _Attribute(NamedTuple):
    declaration: str
    cells: Callable[[slice], Cells]
    """Those of some rows, spelled for the file."""


def write_arff(stream: BinaryIO, sheet: Sheet, relation: str, progress: Progress) -> None:
    """A column of weights becomes the rows' own weights. As an attribute, it would give the class away."""
    lines = [f"@relation {_quoted(relation, _NAME_QUOTE)}", ""]
    fields = []
    for field in sheet.fields:
        attribute = _attribute(field)
        if not field.holds_weights:
            lines.append(f"@attribute {_quoted(field.name, _NAME_QUOTE)} {attribute.declaration}")
        fields.append(_with_cells(field, attribute))
    stream.write("\n".join([*lines, "", "@data", ""]).encode())

    def encode_levels(index: int, cells: Cells) -> Texts:
        return join("{", cells.texts, "}") if fields[index].holds_weights else cells.texts

    def join_cells(_rows: slice, columns: list[Texts]) -> Texts:
        return join(*columns[:-1], join(columns[-1], "\n"), separator=",")

    for batch in replace(sheet, fields=fields).encoded_rows(encode_levels, join_cells, "text", progress):
        stream.write(batch)


def _with_cells(field: OutputColumn, attribute: _Attribute) -> OutputColumn:
    return replace(field, cells=lambda rows, _: attribute.cells(rows))


def _quoted(text: str, quote: str = _VALUE_QUOTE) -> str:
    if _BARE_WORD.fullmatch(text):
        return text
    return quote + text.translate(str.maketrans(_ESCAPES | {quote: "\\" + quote})) + quote


def _attribute(field: OutputColumn) -> _Attribute:
    column, values = field.source, field.values
    if column is None or values is None:
        return _own_attribute(field)
    if field.holds_labels or not column.measured:
        return _nominal(column, values)
    if not isinstance(column.spelling, dates.DateSpelling):
        return _measured("numeric", values, number_texts)
    if column.spelling.dayless:
        return _measured("numeric", values, lambda days: number_texts(_milliseconds(days) / 1000))
    real_days = column.by_level[~np.isnan(column.by_level)]
    if (_milliseconds(real_days) % 1000).any():
        # This is how Weka holds a date, and other readers have no pattern for fractions of a second.
        return _measured("numeric", values, lambda days: number_texts(_milliseconds(days)))
    unit = "s" if (real_days % 1).any() else "D"

    def spell(days: Floats) -> Texts:
        moments = _milliseconds(days).astype("datetime64[ms]").astype(f"datetime64[{unit}]")
        texts = pc.cast(pa.array(moments), pa.string())
        return texts if unit == "D" else join('"', texts, '"')

    return _measured(f'date "{_DATE_TYPES[unit]}"', values, spell)


def _milliseconds(days: Floats) -> Floats:
    return np.round(days * _MILLISECONDS_A_DAY)


def _measured(
    declaration: str, values: Callable[[slice], Floats], spell: Callable[[Floats], Texts]
) -> _Attribute:
    def cells(rows: slice) -> Cells:
        numbers = values(rows)
        is_missing = np.isnan(numbers)
        return Cells.each(pc.if_else(is_missing, _MISSING, spell(np.where(is_missing, 0, numbers))), Tag.TEXT)

    return _Attribute(declaration, cells)


def _nominal(column: Column, values: Callable[[slice], Floats]) -> _Attribute:
    """Each value has its commonest spelling, since Weka would take Yes and yes for two."""
    categories = np.unique(column.by_level[~np.isnan(column.by_level)])
    if not len(categories):
        return _measured("numeric", values, number_texts)
    names = [_quoted(text.strip()) for text in column.usual_cells(categories).by_row().to_pylist()]
    levels = Cells.of_words([*names, _MISSING], np.arange(len(names) + 1))
    # NaN sorts last, where the missing value stands.
    return _Attribute(_listed(names), lambda rows: levels.pick(np.searchsorted(categories, values(rows))))


def _own_attribute(field: OutputColumn) -> _Attribute:
    """For a column that EvenSheet adds: numbers, or the predicted class."""
    if not field.holds_labels:
        return _Attribute("numeric", lambda rows: field.cells(rows, "stored"))
    names = [_quoted(label) for label in field.cells(slice(0, 0), "text").texts.to_pylist()]
    return _Attribute(_listed(names), lambda rows: Cells.of_words(names, field.cells(rows, "text").codes))


def _listed(names: list[str]) -> str:
    return "{" + ",".join(names) + "}"
