"""CSV that Excel opens properly, quoting only the cells that need it."""

import codecs
from typing import BinaryIO

import numpy as np
import pyarrow.compute as pc

from ..progress import Progress
from ..table.cells import Cells, Tag, Texts, containing, join, matches, replace_where
from .sheet import Sheet

# A sign is harmless before a number or a plain word. It takes a bracket, bar or bang to call something.
_FORMULA = r"^\s*(=|[-+@](?s:.*)([A-Za-z_][\w.]*\s*\(|[|!=]))"
_FORMULA_CHARACTERS = "=(|!"
"""Every match of _FORMULA has one of these, and they are far quicker to search for."""


def write_csv(
    stream: BinaryIO, sheet: Sheet, separator: str, guard_formulas: bool, progress: Progress
) -> bool:
    """Returns whether any text was given an apostrophe to keep it from running as a formula."""
    guarded = False
    # An empty cell would vanish between spaces, or leave an empty line where it is the only one.
    quote_empty = separator == " " or len(sheet.fields) == 1

    def encode_levels(_column: int, cells: Cells) -> Texts:
        nonlocal guarded
        texts = cells.texts
        if guard_formulas and containing(texts, _FORMULA_CHARACTERS).any():
            is_formula = matches(texts, _FORMULA) & (cells.tags == Tag.TEXT)
            if is_formula[cells.codes].any():
                guarded = True
            texts = replace_where(texts, is_formula, join("'", texts.filter(is_formula)))
        needs_quotes = containing(texts, f'"\r\n{separator}')
        if quote_empty:
            needs_quotes |= cells.empty
        escaped = pc.replace_substring(texts.filter(needs_quotes), '"', '""')
        return replace_where(texts, needs_quotes, join('"', escaped, '"'))

    def join_cells(_rows: slice, columns: list[Texts]) -> Texts:
        return join(*columns[:-1], join(columns[-1], "\r\n"), separator=separator)

    names = Cells.of_words([field.name for field in sheet.fields], np.arange(len(sheet.fields)))
    header = separator.join(encode_levels(0, names).to_pylist()) + "\r\n"
    stream.write(codecs.BOM_UTF8 + header.encode())
    for batch in sheet.encoded_rows(encode_levels, join_cells, typed=False, progress=progress):
        stream.write(batch)
    return guarded
