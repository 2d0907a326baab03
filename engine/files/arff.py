"""Weka's ARFF, and KEEL's dialect of it."""

import io
import re
from collections.abc import Iterator
from itertools import chain, groupby, islice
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

    @property
    def zero(self) -> str:
        """What a sparse row leaves out. For a nominal attribute, that is its first value."""
        first_value = _FIRST_VALUE.match(self.type)
        return _unquoted(first_value[1]) if first_value else "0"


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
    has_weights = any(_ROW_WEIGHT.search(line) for line in lines if "}" in line)
    return DeclaredTable(columns, ["The weights of the rows were passed over."] if has_weights else [])


def _unquoted(text: str) -> str:
    text = text.strip()
    return re.sub(r"\\(.)", r"\1", text[1:-1]) if text.startswith(("'", '"')) else text


def _rows(
    lines: list[str], first_line_number: int, attributes: list[Attribute]
) -> Iterator[list[str | None]]:
    """The library knows neither dates nor KEEL's header, and rounds numbers. So it is told of text alone."""
    from sklearn.externals import _arff

    plain_header = [
        "@relation table",
        *(f"@attribute a{index} string" for index in range(len(attributes))),
        "@data",
    ]
    left_out = dict(enumerate(attribute.zero for attribute in attributes))
    numbered = enumerate(map(str.strip, lines), first_line_number)
    data_lines = ((number, line) for number, line in numbered if line and not line.startswith("%"))
    for is_sparse, run in groupby(data_lines, key=lambda numbered_line: numbered_line[1].startswith("{")):
        numbered_run = list(run)
        plain_lines = (_ROW_WEIGHT.sub("", line).replace(_KEEL_MISSING, "?") for _, line in numbered_run)
        shape = _arff.LOD_GEN if is_sparse else _arff.DENSE_GEN
        rows = _arff.load(chain(plain_header, plain_lines), return_type=shape)["data"]
        for number, line in numbered_run:
            try:
                row = next(rows)
            except (_arff.ArffException, ValueError):
                raise UserError(
                    f"Line {number:,} of this ARFF file does not hold one value for each of its "
                    f"{words.count(len(attributes), 'attribute')}: {words.quoted(line)}. "
                    "Mend or remove it, and open the file again."
                ) from None
            yield list((left_out | row).values()) if is_sparse else row


def _target_names(header: str, attributes: list[Attribute]) -> list[str]:
    """KEEL names its outputs. In Weka the class is the attribute so called, or else the last."""
    if outputs := _OUTPUTS.search(header):
        return [_unquoted(name) for name in outputs[1].split(",")]
    if called_class := [attribute.name for attribute in attributes if attribute.name.lower() == "class"]:
        return called_class
    return [attributes[-1].name] if attributes[-1].is_nominal else []
