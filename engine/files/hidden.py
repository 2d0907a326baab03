"""The rows and columns that a workbook hides, by hand or by a filter. calamine does not tell them."""

import re
from dataclasses import dataclass, field
from xml.etree import ElementTree

from .. import limits
from . import workbook_parts
from .workbook_parts import Part

_XLSX_HIDDEN = re.compile(rb'<(?P<tag>row|col) [^>]*?\bhidden="(?:1|true)"[^>]*>')
_XLSX_NUMBER = re.compile(rb' (r|min|max)="(\d+)"')
_ODS = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"


@dataclass
class Hidden:
    """Both count from 0, from the sheet's cell A1."""

    rows: list[int] = field(default_factory=list)
    columns: list[int] = field(default_factory=list)

    def add_xlsx_block(self, xml: bytes) -> None:
        if b'hidden="1"' not in xml and b'hidden="true"' not in xml:
            return
        for element in _XLSX_HIDDEN.finditer(xml):
            numbers = {name: int(number) for name, number in _XLSX_NUMBER.findall(element[0])}
            if b"r" in numbers:
                self.rows.append(numbers[b"r"] - 1)
            elif element["tag"] == b"col":
                last = min(numbers.get(b"max", 0), limits.COLUMNS)
                self.columns += range(numbers.get(b"min", 1) - 1, last)


def hidden_in_ods(part: Part, sheet_name: str, height: int) -> Hidden:
    hidden = Hidden()
    if not any(b":visibility=" in block for block in part.row_blocks(workbook_parts.ODS_ROW_END)):
        return hidden
    axes = {
        f"{_ODS}table-row": (hidden.rows, f"{_ODS}number-rows-repeated", height),
        f"{_ODS}table-column": (hidden.columns, f"{_ODS}number-columns-repeated", limits.COLUMNS),
    }
    reached = dict.fromkeys(axes, 0)
    in_sheet = False
    with part.open() as stream:
        for event, element in ElementTree.iterparse(stream, ("start", "end")):
            if event == "end":
                element.clear()
            elif element.tag == f"{_ODS}table":
                in_sheet = element.get(f"{_ODS}name") == sheet_name
            elif in_sheet and element.tag in axes:
                indices, repeats, limit = axes[element.tag]
                start = reached[element.tag]
                reached[element.tag] += int(element.get(repeats, 1))
                if element.get(f"{_ODS}visibility", "visible") != "visible":
                    indices += range(start, min(reached[element.tag], limit))
    return hidden


def hidden_in_xls(data: bytes, sheet_name: str) -> Hidden:
    sheet = workbook_parts.xls_sheet(data, sheet_name)
    if sheet is None:
        return Hidden()
    rows = [row for row, info in sheet.rowinfo_map.items() if info.hidden]
    columns = [column for column, info in sheet.colinfo_map.items() if info.hidden]
    return Hidden(rows, columns)
