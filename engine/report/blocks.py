"""A report is data. The window, the HTML page, the PDF and the workbook all show this one value."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

Tone = Literal["plain", "lead", "strong", "aside", "good", "bad", "warning"]
"""How a text is styled."""
ColourRole = Literal["common", "rare", "made", "removed", "before", "after", "guide"]
"""What a colour in a chart stands for."""
INKS: dict[ColourRole, str] = {
    "common": "#0072b2",
    "rare": "#e69f00",
    "made": "#009e73",
    "removed": "#b9c1c9",
    "before": "#9aa5b1",
    "after": "#0072b2",
    "guide": "#7b8794",
}
"""On white. They are Okabe and Ito's, which colour-blind readers can tell apart."""


@dataclass(frozen=True)
class Text:
    text: str
    tone: Tone = "plain"
    copyable: bool = False
    """On screen, it has a button that copies it."""


@dataclass(frozen=True)
class Bullets:
    items: Sequence[str]
    copyable: bool = False


@dataclass(frozen=True)
class Listing:
    """Text for a program, such as a recipe."""

    text: str
    readable: "TextTable"
    """The same for a person. The workbook shows this instead."""


@dataclass(frozen=True)
class Figure:
    """A number in a table, and how it is shown. `figures` has a constructor for each usual kind."""

    value: float
    decimals: int = 0
    percent: bool = False
    signed: bool = False
    interval: "Interval | None" = None

    @property
    def text(self) -> str:
        """Without the interval."""
        sign = "+" if self.signed else ""
        notation = "%" if self.percent else "f"
        # The z keeps a value that rounds to zero from being shown as -0.000.
        return f"{self.value:{sign}z,.{self.decimals}{notation}}"

    def __str__(self) -> str:
        return f"{self.text}\n{self.interval}" if self.interval else self.text


@dataclass(frozen=True)
class Interval:
    """A 95% interval, under its figure or in a column of its own."""

    low: Figure
    high: Figure

    def __str__(self) -> str:
        return f"{self.low} to {self.high}"


Cell = str | Figure | Interval


@dataclass(frozen=True)
class TextTable:
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]
    title: str = ""
    text_columns: int = 1
    """How many columns, from the left, hold words rather than figures."""

    def texts(self) -> list[list[str]]:
        """The rows as they are shown."""
        return [[str(cell) for cell in row] for row in self.rows]


@dataclass(frozen=True, eq=False)
class BarSeries:
    name: str
    values: Sequence[float]
    labels: Sequence[str | Figure]
    """The text at the end of each bar."""
    colour_role: ColourRole


@dataclass(frozen=True, eq=False)
class Bars:
    title: str
    categories: Sequence[str]
    series: Sequence[BarSeries]
    highlight: int | None = None
    """The category that is drawn as the rare one."""
    full_length: float | None = None
    """The value that fills the axis, for charts that are read side by side. Otherwise the longest bar does."""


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
    ends_page: bool = False
    """On paper, the next section starts a new page."""
    is_opening: bool = False
    """It comes with the verdict, and changes as the rest fills in. No other changes once it is there."""


@dataclass(frozen=True)
class Report:
    title: str
    subtitle: str
    sections: Sequence[Section]

    def charts(self) -> Iterator[Chart]:
        return (block for section in self.sections for block in section.blocks if isinstance(block, Chart))
