"""The numbers by which a user can tune a strategy."""

from dataclasses import dataclass

from ..errors import UserError


@dataclass(frozen=True, kw_only=True)
class Setting:
    name: str
    title: str
    help: str
    default: float
    low: float
    high: float

    @property
    def is_integer(self) -> bool:
        """Whether only whole numbers are allowed, which the type of the default tells."""
        return isinstance(self.default, int)

    def check(self, value: float) -> None:
        in_range = self.low <= value <= self.high
        if self.is_integer and not (in_range and value % 1 == 0):
            raise UserError(
                f"The setting {self.name} must be a whole number from {self.low:,} to {self.high:,}."
            )
        if not in_range:
            raise UserError(f"The setting {self.name} must be a number from {self.low:,} to {self.high:,}.")


NEIGHBOURS = Setting(
    name="neighbours",
    title="Neighbours",
    help="How many similar rows a row may be mixed with.",
    default=5,
    low=1,
    high=50,
)
RARE_NEIGHBOURS = Setting(
    name="neighbours",
    title="Neighbours",
    help="How many rare rows each distance is measured to.",
    default=3,
    low=1,
    high=50,
)
BORDER_NEIGHBOURS = Setting(
    name="border_neighbours",
    title="Border neighbours",
    help="How many nearby rows show whether a row is on the border.",
    default=10,
    low=2,
    high=50,
)
EDIT_NEIGHBOURS = Setting(
    name="edit_neighbours",
    title="Judging neighbours",
    help="How many nearby rows must share a row's class.",
    default=3,
    low=1,
    high=50,
)
NOISE = Setting(
    name="noise",
    title="Noise",
    help="How far copies move, as a share of the class's own spread.",
    default=0.25,
    low=0.01,
    high=2.0,
)
CLUSTERS = Setting(
    name="clusters",
    title="Clusters",
    help="How many regions the rows are divided into.",
    default=30,
    low=1,
    high=500,
)
SHORTLIST = Setting(
    name="shortlist",
    title="Shortlist",
    help="How many common rows each rare row puts forward.",
    default=3,
    low=1,
    high=50,
)
SIZE = Setting(
    name="size",
    title="Rows to meet at",
    help="The size of the largest class afterwards. 0 picks the middle.",
    default=0,
    low=0,
    high=100_000_000,
)
BOTH_SIDES = Setting(
    name="both_sides",
    title="Add rows to the largest class too",
    help="With 0, only the rare classes get new rows.",
    default=1,
    low=0,
    high=1,
)

_ALL = (
    BOTH_SIDES,
    NEIGHBOURS,
    RARE_NEIGHBOURS,
    BORDER_NEIGHBOURS,
    EDIT_NEIGHBOURS,
    NOISE,
    CLUSTERS,
    SHORTLIST,
    SIZE,
)
SETTINGS = sorted({setting.name for setting in _ALL})
"""Every name that a recipe may set."""
