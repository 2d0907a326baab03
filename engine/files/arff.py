"""Weka's ARFF, and KEEL's dialect of it."""

import io
import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import pyarrow as pa

from .. import limits, words
from ..errors import UserError
from ..progress import Progress
from ..table.cells import Cells, Texts, matches, replace_where
from .declared import DeclaredColumn, DeclaredTable

_START = re.compile(rb"(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)\s", re.IGNORECASE)
_DATA_LINE = re.compile(r"^[ \t]*@data\b.*", re.IGNORECASE | re.MULTILINE)
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*" """.strip()
_ATTRIBUTE = re.compile(
    rf"^[ \t]*@attribute\s+(?P<name>{_QUOTED}|[^\s{{]+)\s*(?P<type>.*)", re.IGNORECASE | re.MULTILINE
)
_FIRST_VALUE = re.compile(rf"\{{\s*({_QUOTED}|[^,}}]*)")
_OUTPUTS = re.compile(r"^[ \t]*@outputs?\s+(.*)", re.IGNORECASE | re.MULTILINE)
_DAY_AND_MONTH = re.compile(r"""(?i:date)\s+['"]?(?:(?P<day_first>d+\W+M)|M+\W+d)""")
_EMPTY_VALUE = r"(?:^|(?<=,))(?=\s*(?:,|$))"
_TOKEN = re.compile(rf"{_QUOTED}|%.*|[{{}}]|[^\s,{{}}]+|{_EMPTY_VALUE}")
"""A quoted value, a remark, a brace or a bare value. Commas or spaces part them."""
_NEEDS_TOKENS = re.compile(r"""['"{%\s]""")
_ESCAPE = re.compile(r"\\(u00[0-9a-fA-F]{2}|.)")
"""Weka writes only control characters by their number."""
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_MISSING = ("?", "<null>")
"""Weka's and KEEL's."""
_CELLS_A_BATCH = 100_000


class Attribute(NamedTuple):
    name: str
    type: str
    """As it is written: `real [0, 1]`, `{yes, no}`."""

    @property
    def is_nominal(self) -> bool:
        return self.type.startswith("{")

    @property
    def zero(self) -> str:
        """What a sparse row leaves out. For a nominal attribute, that is its first value."""
        if first_value := _FIRST_VALUE.match(self.type):
            return first_value[1].strip()
        return "" if self.type.lower().startswith(("string", "date")) else "0"


def is_arff(utf8: bytes) -> bool:
    return _START.match(utf8) is not None


def read_arff(utf8: bytes, progress: Progress) -> DeclaredTable:
    text = io.StringIO(utf8.decode(), newline=None).read()
    data_line = _DATA_LINE.search(text)
    header = text[: data_line.start()] if data_line else ""
    attributes = [Attribute(_unquoted(line["name"]), line["type"]) for line in _ATTRIBUTE.finditer(header)]
    if not data_line or not attributes:
        raise UserError("It is an ARFF file that lacks its @attribute or @data lines. Get a fresh copy.")
    if any(attribute.type.lower().startswith("relational") for attribute in attributes):
        raise UserError("It is an ARFF file with a table in each row. Flatten it in Weka, and save it again.")
    lines = text[data_line.end() :].split("\n")
    limits.check_size(len(lines), len(attributes))
    rows = _rows(lines, header.count("\n") + 1, attributes)

    chunks_by_column: list[list[Texts]] = [[] for _ in attributes]
    while batch := list(islice(rows, 1 + _CELLS_A_BATCH // len(attributes))):
        progress.check()
        for chunks, values in zip(chunks_by_column, zip(*batch, strict=True), strict=True):
            chunks.append(pa.array(values, pa.string()))

    targets = _target_names(header, attributes)
    columns = [
        DeclaredColumn(
            attribute.name,
            _cells(pa.chunked_array(chunks, pa.string())),
            "category" if attribute.is_nominal else None,
            attribute.name in targets,
        )
        for attribute, chunks in zip(attributes, chunks_by_column, strict=True)
    ]
    has_weights = any(_ends_in_weight(_tokens(line)) for line in lines if "}" in line)
    notes = ["The weights of the rows were passed over."] if has_weights else []
    return DeclaredTable(columns, notes, day_first=_day_first(attributes))


def _rows(lines: list[str], first_line_number: int, attributes: list[Attribute]) -> Iterator[list[str]]:
    """Each row's values, as they are written."""
    zeros = [attribute.zero for attribute in attributes]
    for number, line in enumerate(map(str.strip, lines), first_line_number):
        if not line or line.startswith("%"):
            continue
        tokens = _tokens(line)
        if _ends_in_weight(tokens):
            del tokens[-3:]
        row = _sparse_row(tokens, zeros) if line.startswith("{") else tokens
        if len(row) != len(attributes):
            raise UserError(
                f"Line {number:,} of this ARFF file does not hold one value for each of its "
                f"{words.count(len(attributes), 'attribute')}: {words.quoted(line)}. "
                "Mend or remove it, and open the file again."
            )
        yield row


def _tokens(line: str) -> list[str]:
    if not _NEEDS_TOKENS.search(line):
        return line.split(",")
    tokens = _TOKEN.findall(line)
    return tokens[:-1] if tokens[-1].startswith("%") else tokens


def _ends_in_weight(tokens: list[str]) -> bool:
    """Such as {2.5}."""
    return len(tokens) > 3 and tokens[-3] == "{" and tokens[-1] == "}"


def _sparse_row(tokens: list[str], zeros: list[str]) -> list[str]:
    """From pairs of an index and a value, as in {0 red, 3 2.5}. Empty if the tokens are anything else."""
    indices, values = tokens[1:-1:2], tokens[2:-1:2]
    if tokens[-1] != "}" or len(indices) != len(values):
        return []
    row = list(zeros)
    for index, value in zip(indices, values, strict=True):
        if not index.isdecimal() or int(index) >= len(row):
            return []
        row[int(index)] = value
    return row


def _cells(written: Texts) -> Cells:
    cells = Cells.of(written)
    is_coded = matches(cells.texts, r"""^['"?<]""")
    values = [
        "" if text in _MISSING else _unquoted(text) for text in cells.texts.filter(is_coded).to_pylist()
    ]
    return replace(cells, texts=replace_where(cells.texts, is_coded, values)).merged() if values else cells


def _unquoted(text: str) -> str:
    def unescaped(escape: re.Match[str]) -> str:
        code = escape[1]
        return chr(int(code[1:], 16)) if len(code) > 1 else _ESCAPED.get(code, code)

    return _ESCAPE.sub(unescaped, text[1:-1]) if re.fullmatch(_QUOTED, text) else text


def _day_first(attributes: list[Attribute]) -> bool | None:
    """By formats like "dd/MM/yyyy". None if there is none, or they differ."""
    formats = filter(None, (_DAY_AND_MONTH.match(attribute.type) for attribute in attributes))
    orders = {bool(date_format["day_first"]) for date_format in formats}
    return orders.pop() if len(orders) == 1 else None


def _target_names(header: str, attributes: list[Attribute]) -> list[str]:
    """KEEL names its outputs. In Weka the class is the attribute so called, or else the last."""
    if outputs := _OUTPUTS.search(header):
        return [_unquoted(name.strip()) for name in outputs[1].split(",")]
    if called_class := [attribute.name for attribute in attributes if attribute.name.lower() == "class"]:
        return called_class
    return [attributes[-1].name] if attributes[-1].is_nominal else []
