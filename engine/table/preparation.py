"""What the steps did to a table."""

from dataclasses import dataclass


@dataclass(frozen=True)
class AppliedStep:
    sentence: str
    """What the step does, such as "Keep the rows where “Year” is 2023 or more"."""
    effect: str
    """How many rows it touched, such as "120 rows removed"."""
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False)
class Preparation:
    """The default is that of a table as it was read."""

    applied: tuple[AppliedStep, ...] = ()
    """One for each of the recipe's steps."""
