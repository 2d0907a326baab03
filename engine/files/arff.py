"""Weka's ARFF, and KEEL's dialect of it."""

import io
import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

import pyarrow as pa

from .. import limits, words
from ..errors import UserError
from ..progress import Progress
from ..table.cells import Cells, Texts
from .declared import DeclaredColumn, DeclaredTable

_START = re.compile(rb"(?:\s|%[^\r\n]*+)*+@(?:relation|attribute)\s", re.IGNORECASE)
_DATA_LINE = re.compile(r"^[ \t]*@data\b.*", re.IGNORECASE | re.MULTILINE)
_QUOTED = r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*" """.strip()
_ATTRIBUTE = re.compile(
    rf"^[ \t]*@attribute\s+(?P<name>{_QUOTED}|[^\s{{]+)\s*(?P<type>.*)", re.IGNORECASE | re.MULTILINE
)
_FIRST_VALUE = re.compile(rf"\{{\s*({_QUOTED}|[^,}}]*)")
_OUTPUTS = re.compile(r"^[ \t]*@outputs?\s+(.*)", re.IGNORECASE | re.MULTILINE)
_ROW_WEIGHT = re.compile(r",\s*\{\s*[\d.]+\s*\}\s*$")
_KEEL_MISSING = "<null>"
_CELLS_A_BATCH = 100_000


class Attribute(NamedTuple):
    name: str
    type: str
    """As it is written: `real [0, 1]`, `{yes, no}`."""

    @property
    def is_nominal(self) -> bool:
        return self.type.startswith("{")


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
            chunks.append(pa.array(values, pa.string()).fill_null(""))

    targets = _target_names(header, attributes)
    columns = [
        DeclaredColumn(
            attribute.name,
            Cells.of(pa.chunked_array(chunks, pa.string())),
            "category" if attribute.is_nominal else None,
            attribute.name in targets,
        )
        for attribute, chunks in zip(attributes, chunks_by_column, strict=True)
    ]
    has_weights = any(line.endswith("}") and _ROW_WEIGHT.search(line) for line in lines)
    return DeclaredTable(columns, ["The weights of the rows were passed over."] if has_weights else [])


def _unquoted(text: str) -> str:
    text = text.strip()
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if text.startswith(("'", '"')) else text


def _rows(
    lines: list[str], first_line_number: int, attributes: list[Attribute]
) -> Iterator[list[str | None]]:
    """The library knows neither dates nor KEEL's header, and rounds numbers. So it is told of text alone."""
    from sklearn.externals import _arff

    line_number = first_line_number

    def plain_lines() -> Iterator[str]:
        nonlocal line_number
        yield "@relation table"
        for index in range(len(attributes)):
            yield f"@attribute a{index} string"
        yield "@data"
        for offset, line in enumerate(lines):
            line_number = first_line_number + offset
            yield _ROW_WEIGHT.sub("", line).replace(_KEEL_MISSING, "?")

    # What a sparse row leaves out is 0, which for a nominal attribute means its first value.
    first_values = {
        index: _unquoted(first_value[1])
        for index, attribute in enumerate(attributes)
        if (first_value := _FIRST_VALUE.match(attribute.type))
    }
    first_row = next((line.strip() for line in lines if line.strip() and line.strip()[0] != "%"), "")
    try:
        if first_row.startswith("{"):
            left_out = {index: first_values.get(index, "0") for index in range(len(attributes))}
            for stated in _arff.load(plain_lines(), return_type=_arff.LOD_GEN)["data"]:
                yield list((left_out | stated).values())
        else:
            yield from _arff.load(plain_lines(), return_type=_arff.DENSE_GEN)["data"]
    except (_arff.ArffException, ValueError):
        line = words.quoted(lines[line_number - first_line_number].strip())
        raise UserError(
            f"Line {line_number:,} of this ARFF file does not hold one value for each of its "
            f"{words.count(len(attributes), 'attribute')}: {line}. Mend or remove it, and open the file again."
        ) from None


def _target_names(header: str, attributes: list[Attribute]) -> list[str]:
    """KEEL names its outputs. In Weka the class is the attribute so called, or else the last."""
    if outputs := _OUTPUTS.search(header):
        return [_unquoted(name) for name in outputs[1].split(",")]
    if called_class := [attribute.name for attribute in attributes if attribute.name.lower() == "class"]:
        return called_class
    return [attributes[-1].name] if attributes[-1].is_nominal else []
