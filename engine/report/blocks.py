"""A report is data. The window, the HTML page, the PDF and the workbook all show this one value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["plain", "lead", "aside", "good", "bad", "warning"]
"""How a text is styled."""
ColourRole = Literal["common", "rare", "made", "removed", "before", "after", "guide"]
"""What a colour in a chart stands for. The theme picks the colour."""


@dataclass(frozen=True)
class Text:
    text: str
    tone: Tone = "plain"


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]


@dataclass(frozen=True)
class Listing:
    """Text for a program, such as a recipe."""

    text: str


@dataclass(frozen=True)
class TextTable:
    header: Sequence[str]
    rows: Sequence[Sequence[str]]
    title: str = ""
    text_columns: int = 1
    """How many columns, from the left, hold words rather than figures."""


@dataclass(frozen=True, eq=False)
class BarSeries:
    name: str
    values: Sequence[float]
    labels: Sequence[str]
    """The text at the end of each bar."""
    colour_role: ColourRole


@dataclass(frozen=True, eq=False)
class Bars:
    title: str
    categories: Sequence[str]
    series: Sequence[BarSeries]
    highlight: int | None = None
    """The category that is drawn as the rare one."""


@dataclass(frozen=True, eq=False)
class Line:
    name: str
    x: Sequence[float]
    y: Sequence[float]
    colour_role: ColourRole
    style: Literal["solid", "dashed", "dots", "marked"] = "solid"


@dataclass(frozen=True, eq=False)
class Plot:
    title: str
    x_label: str
    y_label: str
    lines: Sequence[Line]
    x_ticks: Sequence[tuple[float, str]] = ()
    """Positions and their labels, to replace the numbers on the x axis."""
    bare: bool = False
    """The axes have no meaning that could be put in numbers."""


Chart = Bars | Plot
Block = Text | Bullets | Listing | TextTable | Bars | Plot


@dataclass(frozen=True)
class Section:
    title: str
    blocks: Sequence[Block]
    detail: bool = False
    """On screen, it stays folded until the reader asks for it."""


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    sections: Sequence[Section]

    def charts(self) -> Iterator[Chart]:
        return (block for section in self.sections for block in section.blocks if isinstance(block, Chart))
