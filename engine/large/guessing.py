"""Guesses the target from a part of a large file, in which a rare class may not show at all."""

from dataclasses import replace

import numpy as np
import pyarrow as pa

from ..errors import UserError
from ..prepare.blocks import apply_to_block
from ..prepare.sources import Sources
from ..progress import Progress
from ..recipe import Recipe
from ..table import naming
from ..table.cells import Cells, Tag
from ..table.dataset import guess_roles
from ..table.roles import ColumnRole
from ..table.table import Table
from ..table.target import guess_target

_OTHER_ANSWER = {"0": "1", "1": "0", "no": "yes", "n": "y", "false": "true"}
_UNSEEN = "a class that has not been seen"


def guess_target_in_part(
    sources: Sources, recipe: Recipe, progress: Progress
) -> tuple[str | None, tuple[str, ...]]:
    """The target, or None if no column looks like classes; and the columns that came close."""
    table = apply_to_block(sources.main, recipe.steps, sources, progress)
    if not len(table):
        return None, ()
    roles = [_with_unseen_class(role, table) for role in guess_roles(table, recipe, progress)]
    try:
        guess = guess_target(roles)
    except UserError:
        return None, ()
    return roles[guess.index].name, guess.runners_up


def _with_unseen_class(role: ColumnRole, table: Table) -> ColumnRole:
    """A column with one value is given a second, if it could be a flag or is named like an outcome."""
    column, sample = role.column, table.sample
    was_counted = sample is not None and (sample.has_target(column.name) or not sample.undrawn)
    if column.distinct != 1 or was_counted:
        return role
    other = _OTHER_ANSWER.get(column.label(float(np.nanmax(column.by_level))).lower())
    if other is None and not naming.mentions(column.name, naming.OUTCOME | naming.EVENT):
        return role
    cells = column.cells.with_rows(np.array([0]), Cells.each(pa.array([other or _UNSEEN]), Tag.TEXT))
    return replace(role, column=table.read_cells(column, cells))
