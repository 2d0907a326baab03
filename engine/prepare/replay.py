"""Applies the steps in order."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from ..progress import Progress
from ..steps import Step
from ..table.preparation import AppliedStep
from ..table.table import Table
from .sources import Sources

Applier = Callable[[Any, Table, Sources, Progress], tuple[Table, AppliedStep]]
"""Takes a step of its own kind. It raises UserError if the step cannot be applied."""

_APPLIERS: dict[type, Applier] = {}


def apply_steps(sources: Sources, steps: Sequence[Step], progress: Progress) -> Table:
    table = sources.main
    for step in steps:
        progress.check()
        table, applied = _APPLIERS[type(step)](step, table, sources, progress)
        preparation = replace(table.preparation, applied=(*table.preparation.applied, applied))
        table = replace(table, preparation=preparation)
    return table
