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


def write_csv(
    stream: BinaryIO, sheet: Sheet, separator: str, guard_formulas: bool, progress: Progress
) -> bool:
    """Returns whether any text was given an apostrophe to keep it from running as a formula."""
    guarded = False

    def encode(_: int, cells: Cells) -> Texts:
        nonlocal guarded
        texts = cells.texts
        if guard_formulas and containing(texts, "=(|!").any():
            formulas = matches(texts, _FORMULA) & (cells.tags == Tag.TEXT)
            guarded |= bool(formulas[cells.codes].any())
            texts = replace_where(texts, formulas, join("'", texts.filter(formulas)))
        quote = containing(texts, f'"\r\n{separator}')
        if separator == " " or len(sheet.fields) == 1:
            quote |= cells.empty
        return replace_where(
            texts, quote, join('"', pc.replace_substring(texts.filter(quote), '"', '""'), '"')
        )

    def finish(_: slice, columns: list[Texts]) -> Texts:
        return join(*columns[:-1], join(columns[-1], "\r\n"), separator=separator)

    header = encode(0, Cells.of_words([field.name for field in sheet.fields], np.arange(len(sheet.fields))))
    stream.write(codecs.BOM_UTF8 + (separator.join(header.to_pylist()) + "\r\n").encode())
    for lines in sheet.lines(encode, finish, False, progress):
        stream.write(lines)
    return guarded
