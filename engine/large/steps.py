"""Which of a recipe's steps can be applied to a large file, and which of them its sample depends on."""

from collections.abc import Sequence

from ..prepare.replay import check_streams, naming_step
from ..steps import (
    Filter,
    LookUp,
    MakeTarget,
    Recode,
    Step,
    TargetFromFlags,
    TargetFromRule,
)
from ..table.naming import key_of
from ..table.table import Table


def check_all_stream(steps: Sequence[Step]) -> None:
    for index, step in enumerate(steps):
        with naming_step(step, index):
            check_streams(step)


def deciding_steps(steps: Sequence[Step], target: str | None, as_read: Table) -> tuple[list[int], list[int]]:
    """The indices of the steps that decide whether a row stays and what its class is, and of their columns."""
    own_names = [key_of(column.name) for column in as_read.columns]
    made_names = {key_of(step.name) for step in steps if isinstance(step, MakeTarget)}
    needed = {key_of(target)} if target else set()
    deciding = []
    for index, step in reversed(list(enumerate(steps))):
        match step:
            case Filter():
                inputs = [step.keep.column]
            case Recode() if key_of(step.column) in needed:
                inputs = []
            case TargetFromRule() if key_of(step.name) in needed:
                inputs = [step.rule.column]
            case TargetFromFlags() if key_of(step.name) in needed:
                inputs = list(step.columns)
            case LookUp() if needed - made_names - set(own_names):
                # Its columns are renamed if the table has their names, so those must be there too.
                renamed = [name for name in own_names if any(each.startswith(name) for each in needed)]
                inputs = [step.on, *renamed]
            case _:
                continue
        deciding.append(index)
        needed.update(map(key_of, inputs))
    return deciding[::-1], [index for index, name in enumerate(own_names) if name in needed]
