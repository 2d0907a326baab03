"""Orange's tables: delimited text whose header also gives each column's type and role."""

import re
from dataclasses import replace
from typing import NamedTuple

import pyarrow.compute as pc

from .. import words
from ..recipe import Kind
from ..table.cells import Cells
from .declared import DeclaredColumn, DeclaredTable
from .raw_sheet import RawSheet

_KINDS: dict[str, Kind | None] = {
    **dict.fromkeys(["d", "discrete", "categorical"], "category"),
    **dict.fromkeys(["c", "continuous", "numeric", "s", "string", "text", "t", "time", ""]),
}
_CLASS_FLAGS = {"c", "class"}
_NO_PREDICTOR_FLAGS = {"m", "meta", "i", "ignore", "w", "weight"}
_PREFIXED_NAME = re.compile(r"(?P<flag>[cmi]?)(?P<type>[CDST]?)(?<=.)#(?P<name>.+)")
"""The short header has one row, of names like cD#fraud."""
_LONG_HEADER_ROWS = 3


class Heading(NamedTuple):
    name: str
    type: str
    """A word of _KINDS, or a list of the column's values."""
    flags: set[str]


def orange_table(sheet: RawSheet) -> DeclaredTable | None:
    """None for any other delimited text."""
    if sheet.height <= _LONG_HEADER_ROWS:
        return None
    tops = [[text.strip() for text in cells.at(range(_LONG_HEADER_ROWS))] for cells in sheet.columns]
    if headings := _long_header(tops):
        header_rows = _LONG_HEADER_ROWS
    elif headings := _short_header([top[0] for top in tops]):
        header_rows = 1
    else:
        return None

    last_row = int(sheet.used_rows[-1])
    columns = [
        _column(heading, cells.take(slice(header_rows, last_row + 1)))
        for heading, cells in zip(headings, sheet.columns, strict=True)
    ]
    notes = [*sheet.notes, *sheet.body_notes]
    if carried := [heading.name for heading in headings if heading.flags & _NO_PREDICTOR_FLAGS]:
        notes.append(
            f"Columns that the file does not count as predictors are read as text: {words.names(carried)}."
        )
    return DeclaredTable(columns, notes, first_row_number=header_rows + 1)


def _long_header(tops: list[list[str]]) -> list[Heading]:
    """A row of names, one of types and one of flags. A flag with = in it is only a remark."""
    headings = [
        Heading(name, column_type, {flag for flag in flags.split() if "=" not in flag})
        for name, column_type, flags in tops
    ]
    types_fit = all(heading.type in _KINDS or " " in heading.type for heading in headings)
    flags_fit = all(heading.flags <= _CLASS_FLAGS | _NO_PREDICTOR_FLAGS for heading in headings)
    names_a_type = any(heading.type and heading.type in _KINDS for heading in headings)
    names_the_class = any("class" in heading.flags for heading in headings)
    # Rows of single letters could be data, but then they would be full.
    could_be_data = all(len(flags) == 1 for _, _, flags in tops)
    return (
        headings
        if types_fit and flags_fit and (names_a_type or names_the_class) and not could_be_data
        else []
    )


def _short_header(names: list[str]) -> list[Heading]:
    prefixed = [_PREFIXED_NAME.fullmatch(name) for name in names]
    names_the_class = any(parts and parts["flag"] == "c" and parts["type"] for parts in prefixed)
    if not names_the_class and not all(prefixed):
        return []
    return [
        Heading(parts["name"], parts["type"].lower(), {parts["flag"]}) if parts else Heading(name, "", set())
        for name, parts in zip(names, prefixed, strict=True)
    ]


def _column(heading: Heading, cells: Cells) -> DeclaredColumn:
    kind = "text" if heading.flags & _NO_PREDICTOR_FLAGS else _KINDS.get(heading.type, "category")
    with_blanks = replace(cells, texts=pc.replace_substring_regex(cells.texts, r"^[?~]$", ""))
    return DeclaredColumn(heading.name, with_blanks.merged(), kind, bool(heading.flags & _CLASS_FLAGS))
