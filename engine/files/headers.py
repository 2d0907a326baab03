"""Compares rows of names: a header that comes again, and a row of codes over the real names."""

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ..arrays import Ints, Mask
from ..table import naming
from ..table.cells import Texts, to_mask
from .row_judge import RowJudge, has_letters, used_levels

_MIN_SHARED_NAMES = 0.75
"""Two headers are of one table when they share more than this share of the longer one's names."""
_COLUMNS_SEARCHED = 3
"""A repeated header has one of the names in at least one of this many columns."""
_CODE = re.compile(r"(?P<stem>[^\W\d]{1,8})[ .]?\d+([._]\w+|[a-z])?")
"""Like X1, var_2, Q3a or Q4_1."""
_MIN_CODES = 2
_MIN_CODE_SHARE = 0.5
_MIN_DISTINCT_SHARE = 0.8
_MAX_USUAL_UNIT_LENGTH = 2
_UNIT = re.compile(r"[(\[].*[)\]]|\w{1,3}/\w{1,3}|[A-Z]{3}|years|days|hours|min")


def name_key(text: str) -> str:
    """Where files were joined, a byte-order mark precedes a name, and keeps its quotes from being parsed."""
    return naming.key_of(text.replace("\ufeff", "").strip('" '))


def name_keys(texts: Iterable[str]) -> list[str]:
    return [key for key in map(name_key, texts) if key]


def are_alike(names: set[str], others: set[str]) -> bool:
    return len(names & others) > _MIN_SHARED_NAMES * max(len(names), len(others))


def has_header(top_rows: list[list[str]], names: set[str]) -> bool:
    """Whether one of a sheet's top rows is like these names, and has a row under it."""
    return any(are_alike(set(name_keys(texts)), names) for texts in top_rows[:-1])


def repeated_headers(judge: RowJudge, header: int, body: Ints) -> list[int]:
    """The rows that have the header's names, in any order or case, unless data could do so by chance."""
    names = set(name_keys(judge.sheet.texts_in(header)))
    if len(names) < 2 or not _stands_out(judge, header):
        return []
    judged_names = set(name_keys(judge.profile(header).texts))
    allowed_misses = min(_COLUMNS_SEARCHED - 1, int((1 - _MIN_SHARED_NAMES) * len(judged_names)))
    named_columns = [column.cells for column in judge.columns if column.cells.at([header])[0].strip()]
    rows = body
    misses = np.zeros(len(rows), dtype=np.int8)
    # The columns with the fewest levels rule out nearly every row, at little cost.
    for cells in sorted(named_columns, key=lambda cells: len(cells.texts)):
        if not len(rows):
            break
        codes = cells.codes[rows]
        levels = used_levels(codes)
        is_name = np.zeros(len(cells.texts), dtype=bool)
        is_name[levels] = among(cells.texts.take(levels), names)
        misses += ~is_name[codes]
        possible = misses <= allowed_misses
        rows = rows[possible]
        misses = misses[possible]
    return [
        row
        for row in rows.tolist()
        if are_alike(set(name_keys(judge.sheet.texts_in(row))), names) and _stands_out(judge, row)
    ]


def among(texts: Texts, names: set[str]) -> Mask:
    """Which texts are one of the names. Plain numbers are compared as they are, which is much faster."""
    is_name = to_mask(pc.is_in(texts, pa.array(names, pa.string())))
    worded = np.flatnonzero(has_letters(texts))
    is_name[worded] = [name_key(text) in names for text in texts.take(worded).to_pylist()]
    return is_name


def _stands_out(judge: RowJudge, row: int) -> bool:
    profile = judge.profile(row)
    return profile.atypical > 0 or not profile.typical


def width_before_repeat(texts: list[str]) -> int | None:
    """Where a header starts over with the same names, as that of two tables side by side does."""
    keys = [name_key(text) for text in texts]
    seen: set[str] = set()
    for index, key in enumerate(keys):
        if key in seen:
            return index if len(seen) >= 2 and set(filter(None, keys[index:])) == seen else None
        if key:
            seen.add(key)
    return None


def has_names_under_codes(judge: RowJudge, header: int) -> bool:
    """Whether the header only numbers the columns, and the next row names them."""
    if header + 1 not in judge.used_rows[:-1]:
        return False
    codes = judge.profile(header).texts
    stems = Counter(code["stem"].lower() for code in map(_CODE.fullmatch, codes) if code)
    if max(stems.values(), default=0) < max(_MIN_CODES, _MIN_CODE_SHARE * len(codes)):
        return False
    below = judge.profile(header + 1)
    if below.typical or not below.atypical or len(below.texts) < len(codes):
        return False
    are_distinct = len(below.possible_names) >= _MIN_DISTINCT_SHARE * len(codes)
    are_units = [len(text) <= _MAX_USUAL_UNIT_LENGTH or _UNIT.fullmatch(text) for text in below.texts]
    return are_distinct and sum(map(bool, are_units)) <= len(codes) / 2
