"""CSV that Excel opens properly, quoting only the cells that need it."""

import codecs
from typing import BinaryIO

import numpy as np
import pyarrow.compute as pc

from ..arrays import Mask
from ..progress import Progress
from ..table.cells import Cells, Tag, Texts, containing, join, matches, replace_where
from .sheet import OutputColumn, Sheet

_SIGNED = r"^\s*[-+@](?s:.*)"
_CELL_ADDRESS = r"\$?[A-Za-z]{1,3}\$?\d+\b"
# A sign is harmless before a number or a plain word. It takes a bracket, bar or bang to call something.
_CALLS = rf"^\s*=\s*\S|{_SIGNED}([A-Za-z_][\w.]*\s*\(|[|!=])"
_CALL_CHARACTERS = "=(|!"
"""Every match of _CALLS has one of these, and they are far quicker to search for."""
_REFERS = rf"^\s*[-+@]((?s:.*)[-+*/^&(])?\s*{_CELL_ADDRESS}"
_CALCULATES = r"^\s*[-+][-+\d.,\s(%]*[\d)%]\s*[-+*/^&][-+*/^&\d.,\s()%]*\d[)%\s]*$"
_WORDS_WITH_A_REMARK = r"^\s*[-+@][\pL\d /+-]* \((\pL+|\d+%?)([ ,/-]+(\pL+|\d+%?))*\)[\pL ]*$"
"""Like +ve (confirmed). With no quoted text, address or inner bracket, there is nothing to act on."""


def _formulas(texts: Texts, field: OutputColumn | None) -> Mask:
    """The texts to guard. A class label or a number is changed only if it could call something."""
    if field and (field.holds_labels or (field.source and field.source.measured)):
        if not containing(texts, _CALL_CHARACTERS).any():
            return np.zeros(len(texts), dtype=bool)
        return matches(texts, _CALLS) & ~matches(texts, _WORDS_WITH_A_REMARK)
    if not containing(texts, "=-+@").any():
        return np.zeros(len(texts), dtype=bool)
    return matches(texts, f"{_CALLS}|{_REFERS}|{_CALCULATES}")


def _rival_separators(separator: str, field: OutputColumn | None) -> str:
    """Outside quotes, a column of cells like a;b;c could make a reader guess another separator."""
    if separator == "\t":
        return ""  # For the clipboard, where nothing is guessed.
    holds_words = field and field.source and not field.source.measured and not field.source.source_is_typed
    return "\t;|," if holds_words else "\t;|"


def write_csv(
    stream: BinaryIO,
    sheet: Sheet,
    separator: str,
    guard_formulas: bool,
    progress: Progress,
    with_header: bool = True,
) -> bool:
    """Returns whether any text was given an apostrophe to keep it from running as a formula."""
    guarded = False
    quote_empty = len(sheet.fields) == 1  # An empty line would be passed over.

    def encode(cells: Cells, field: OutputColumn | None) -> Texts:
        nonlocal guarded
        texts = cells.texts
        if guard_formulas and (is_formula := _formulas(texts, field)).any():
            is_formula = is_formula & (cells.tags == Tag.TEXT)
            if is_formula[cells.codes].any():
                guarded = True
            texts = replace_where(texts, is_formula, join("'", texts.filter(is_formula)))
        needs_quotes = containing(texts, f'"\r\n{separator}{_rival_separators(separator, field)}')
        if quote_empty:
            needs_quotes |= cells.empty
        if not needs_quotes.any():
            return texts
        escaped = pc.replace_substring(texts.filter(needs_quotes), '"', '""')
        return replace_where(texts, needs_quotes, join('"', escaped, '"'))

    def encode_levels(index: int, cells: Cells) -> Texts:
        return encode(cells, sheet.fields[index])

    def join_cells(_rows: slice, columns: list[Texts]) -> Texts:
        return join(*columns[:-1], join(columns[-1], "\r\n"), separator=separator)

    if with_header:
        names = Cells.of_words([field.name for field in sheet.fields], np.arange(len(sheet.fields)))
        header = separator.join(encode(names, None).to_pylist()) + "\r\n"
        stream.write(codecs.BOM_UTF8 + header.encode())
    for batch in sheet.encoded_rows(encode_levels, join_cells, "text", progress):
        stream.write(batch)
    return guarded
