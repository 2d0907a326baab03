"""Replaces values in a column."""

import re
from collections.abc import Sequence
from dataclasses import replace

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from .. import words
from ..arrays import Ints
from ..errors import UserError
from ..progress import Progress
from ..steps import Recode
from ..table import kinds
from ..table.cells import Cells, Tag
from ..table.column import Column
from ..table.preparation import AppliedStep
from ..table.table import Table
from .conditions import QUOTED, describe_value, parse_values, unquoted
from .matching import NO_MATCH, absent_value_notes, check_dates_are_clear, match_levels, read_values
from .rows import read_afresh
from .sources import Sources

_PLAIN_NUMBER = re.compile(r"-?(0|[1-9]\d{0,14})(\.\d+)?")
"""With no leading zero, and no more digits than a workbook keeps."""
_REPLACEMENTS_LISTED = 4
_KIND_NOTES = {
    "number": "{name} now holds numbers.",
    "date": "{name} now holds dates.",
    "category": "{name} now holds categories.",
    "text": "{name} now holds free text.",
}


def parse_recode(text: str) -> Recode:
    """Reads "Gender: F = Female". A side that is left empty stands for blanks."""
    head = re.match(rf"\s*({QUOTED})\s*:|(.+?):\s|(.+?):", text)
    sides = split_at_equals(text[head.end() :]) if head else None
    if head is None or sides is None:
        raise UserError(
            f"{words.quoted(text)} is not a usable recoding. Write a column, a colon, the old value, = and "
            "the new value, such as “Gender: F = Female”."
        )
    old, new = sides
    return Recode(unquoted(head[1] or head[2] or head[3]), dict.fromkeys(parse_values(old), unquoted(new)))


def split_at_equals(text: str) -> tuple[str, str] | None:
    """At the first = outside quotes that stands by itself, or else at the first."""
    masked = re.sub(rf"(?<!\w){QUOTED}", lambda quoted: "_" * len(quoted[0]), text)
    sign = re.search(r"(?<!\S)=(?!\S)", masked) or re.search("=", masked)
    return (text[: sign.start()], text[sign.end() :]) if sign else None


def recode(step: Recode, table: Table, _: Sources, progress: Progress) -> tuple[Table, AppliedStep]:
    """All the replacements are made at once, so two values can change places."""
    index = table.index_of(step.column)
    column = table.columns[index]
    old_texts, new_texts = list(step.replacements), list(step.replacements.values())
    check_dates_are_clear(old_texts, column)
    replacement_of_row = match_levels(old_texts, column)[column.cells.codes]
    rows = np.flatnonzero(replacement_of_row != NO_MATCH)
    table, changed, notes = with_texts(table, index, rows, new_texts, replacement_of_row[rows])
    changes = [_describe_change(old, new) for old, new in step.replacements.items()]
    sentence = f"In {words.quoted(column.name)}, replace {words.listing(changes, _REPLACEMENTS_LISTED)}"
    notes = (*absent_value_notes(old_texts, column), *notes)
    return table, AppliedStep(sentence, f"{words.count(changed)} changed", notes)


def _describe_change(old: str, new: str) -> str:
    replaced = "other spellings" if old == new else describe_value(old)
    return f"{replaced} with {describe_value(new)}"


def with_texts(
    table: Table, index: int, rows: Ints, texts: Sequence[str], text_of_row: Ints
) -> tuple[Table, int, tuple[str, ...]]:
    """The table with what the user typed in those rows of a column, how many cells differ, and notes."""
    column = table.columns[index]
    if not len(rows):
        return table, 0, ()
    check_dates_are_clear(texts, column)
    typed_in = _cells_for(texts, column, table)
    new_cells = replace(typed_in, codes=typed_in.codes[text_of_row])
    changed = pc.sum(pc.not_equal(column.cells.pick(rows).by_row(), new_cells.by_row())).as_py()
    new_column = read_afresh(table, column, column.cells.with_rows(rows, new_cells).merged())
    is_familiar = pc.is_in(typed_in.by_row(), pa.concat_arrays([column.cells.texts, pa.array([""])]))
    if not pc.all(is_familiar).as_py():
        # A Parquet type such as whole numbers may not hold the new values.
        new_column = replace(new_column, stored_type=None)
    columns = (*table.columns[:index], new_column, *table.columns[index + 1 :])
    return replace(table, columns=columns), changed, _reading_notes(column, new_column, rows)


def _cells_for(texts: Sequence[str], column: Column, table: Table) -> Cells:
    """A cell for each text, stored the way that the column stores its own."""
    texts = [text.strip() for text in texts]
    is_text_file = table.source.format == "text"
    is_plain = np.array([bool(_PLAIN_NUMBER.fullmatch(text)) for text in texts])
    cells = Cells.each(pa.array(texts, pa.string()), Tag.TEXT)
    if not is_text_file:
        levels = pc.index_in(cells.texts, column.cells.texts).fill_null(NO_MATCH).to_numpy()
        tags = np.where(is_plain & (not column.code), Tag.NUMBER, Tag.TEXT)
        tags = np.where(levels == NO_MATCH, tags, column.cells.tags[levels])
        cells = replace(cells, tags=np.where(cells.empty, Tag.EMPTY, tags).astype(np.uint8))

    values = read_values(texts, column)
    # A number that was typed with its own currency or unit stays as it is, unless the column has no such text.
    is_respelled = ~np.isnan(values)
    if column.kind == "number" and not column.source_is_typed:
        is_respelled &= is_plain
    if not is_respelled.any():
        return cells
    spelled = column.write(values[is_respelled])
    if column.source_is_typed:
        return cells.with_rows(is_respelled, spelled)
    # A spelling with no time of day, or with two digits for the year, cannot hold every value.
    is_exact = read_values(spelled.by_row().to_pylist(), column) == values[is_respelled]
    return cells.with_rows(np.flatnonzero(is_respelled)[is_exact], spelled.pick(np.flatnonzero(is_exact)))


def _reading_notes(old: Column, new: Column, rows: Ints) -> tuple[str, ...]:
    name = words.quoted(new.name)
    notes = [] if new.kind == old.kind else [_KIND_NOTES[new.kind].format(name=name)]
    if new.measured:
        all_strays = np.array(kinds.stray_levels(new.cells, new.by_level), dtype=int)
        strays = np.intersect1d(all_strays, new.cells.codes[rows])
        if len(strays):
            examples = words.names(new.cells.texts.take(strays).to_pylist())
            notes.append(f"In {name}, what is no {new.kind} counts as blank: {examples}.")
    return tuple(notes)
