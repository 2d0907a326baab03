"""What is known about a strategy: how to describe it, and how to run it."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

from .. import words
from ..citations import Citation
from ..errors import UserError
from .cleaning import Cleaner
from .settings import SETTINGS, Setting
from .task import SamplingTask

Aim = Literal["nothing", "grow", "shrink", "meet", "weigh"]
"""How a strategy reaches the ratio. Cleaners aim at nothing."""

Search = Literal["none", "within rare", "rare to all", "made to all", "all to all"]
"""The neighbour search that takes most of its time."""


@dataclass(frozen=True, kw_only=True)
class Strategy:
    name: str
    title: str
    family: str
    does: str
    suits: str
    drawback: str
    """Like `does` and `suits`, a whole sentence."""
    formal_name: str
    """What a paper would call it, in the middle of a sentence."""
    citation: Citation
    aim: Aim = "nothing"
    steps: tuple[Callable[[SamplingTask], None], ...] = ()
    """Each adds to the task's plan."""
    cleaner: Cleaner | None = None
    """Runs last, on real and made rows together."""
    makes_rows: bool = False
    caveat: str = ""
    """What whoever gets its rows must know about them, in whole sentences."""
    settings: tuple[Setting, ...] = ()
    search: Search = "none"
    suits_thinning: bool = False
    """Whether it acts alike on rows whose plentiful classes were thinned. One that asks the neighbours does not."""

    def settings_from(self, chosen: dict[str, float]) -> dict[str, float]:
        """Its own settings, with defaults. Those of other strategies are passed over."""
        if unknown := set(chosen) - set(SETTINGS):
            allowed = words.listing(SETTINGS, len(SETTINGS))
            raise UserError(f"There is no setting {words.names(unknown)}. The settings are {allowed}.")
        values = {setting.name: chosen.get(setting.name, setting.default) for setting in self.settings}
        for setting in self.settings:
            setting.check(values[setting.name])
        return values
