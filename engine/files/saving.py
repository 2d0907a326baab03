"""Writes a set of files so that all of them appear whole, or none is touched."""

import errno
import os
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import BinaryIO

from .. import disk, words
from ..errors import UserError
from ..progress import Progress
from .drafts import backup_beside, clear_abandoned, draft_beside, grant_access, open_private

Writer = Callable[[BinaryIO], object]

_NO_SPACE = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_NO_CHANGE = "No file was changed."


def check_targets(targets: Iterable[Path], inputs: Iterable[Path | None], overwrite: bool) -> None:
    """Raises whatever can be known before any work is done."""
    protected = [path for path in inputs if path]
    existing = []
    for target in targets:
        try:
            _check_target(target, protected)
        except OSError as error:
            raise _write_error(target, error) from None
        if os.path.lexists(target):
            existing.append(target.name)
    if overwrite or not existing:
        return
    if len(existing) == 1:
        raise UserError(f"{words.names(existing)} already exists. Choose another name, or add --overwrite.")
    raise UserError(f"{words.names(existing)} already exist. Choose another name, or add --overwrite.")


def _check_target(target: Path, protected: list[Path]) -> None:
    name = words.quoted(target.name)
    if not target.parent.is_dir():
        raise UserError(f"The folder {target.parent} does not exist. Create it, or choose another.")
    if target.is_dir():
        raise UserError(f"{name} is a folder. Choose another name.")
    if any(disk.is_same_file(target, path) for path in protected):
        raise UserError(f"{name} is an input, and inputs are never replaced. Choose another name.")


def save_all(
    writers: Mapping[Path, Writer], inputs: Iterable[Path | None], overwrite: bool, progress: Progress
) -> None:
    inputs = list(inputs)
    check_targets(writers, inputs, overwrite)
    for folder in {target.parent for target in writers}:
        clear_abandoned(folder)
    drafts = {target: draft_beside(target) for target in writers}
    try:
        for target, write in writers.items():
            progress.step(f"Writing {target.name}")
            try:
                _write_draft(drafts[target], write)
            except OSError as error:
                raise _write_error(target, error) from None
        progress.check()
        # Writing takes time, in which another program may have made one of the files.
        check_targets(writers, inputs, overwrite)
        _swap_in(drafts)
        progress.saved.extend(writers)
    finally:
        for draft in drafts.values():
            disk.discard(draft)


def _write_draft(draft: Path, write: Writer) -> None:
    with open_private(draft) as stream:
        write(stream)
        stream.flush()
        os.fsync(stream.fileno())


def _swap_in(drafts: dict[Path, Path]) -> None:
    """Moves old files aside first, so that one that is locked leaves every other as it was."""
    backups: dict[Path, Path] = {}
    placed: list[Path] = []
    # A new file of the set holds the same data as one that is replaced, so it is no less private.
    first_replaced = next((target for target in drafts if target.exists()), None)
    try:
        for target, draft in drafts.items():
            grant_access(draft, like=target if target.exists() else first_replaced)
        for target in drafts:
            if os.path.lexists(target):
                backup = backup_beside(target)
                disk.move(target, backup)
                backups[target] = backup
        for target, draft in drafts.items():
            disk.move(draft, target)
            placed.append(target)
    except BaseException as error:
        not_undone = _roll_back(placed, backups)
        if isinstance(error, OSError):
            raise _write_error(target, error, " ".join(not_undone) or _NO_CHANGE) from None
        if not_undone:
            raise UserError(" ".join(["The saving was stopped.", *not_undone])) from error
        raise
    for backup in backups.values():
        disk.discard(backup)


def _roll_back(placed: list[Path], backups: dict[Path, Path]) -> list[str]:
    """Undoes all that it can, and returns a sentence for each file that is not as it was."""
    not_undone = {}
    for target in placed:
        try:
            disk.remove(target)
        except OSError:
            not_undone[target] = f"The new {words.quoted(target.name)} could not be removed: delete it."
    for target, backup in backups.items():
        try:
            disk.move(backup, target)
            not_undone.pop(target, None)
        except OSError:
            not_undone[target] = (
                f"The earlier {words.quoted(target.name)} could not be put back. It is kept as {backup}: rename it."
            )
    return list(not_undone.values())


def _write_error(target: Path, error: OSError, outcome: str = _NO_CHANGE) -> UserError:
    name = words.quoted(target.name)
    if error.errno in _NO_SPACE:
        problem = f"{name} could not be written: the disk is full."
        remedy = "Free some space, or choose another folder."
    elif isinstance(error, PermissionError):
        problem = f"{name} could not be written: it is open in another program, or the folder is read-only."
        remedy = "Close it, or choose another folder."
    else:
        problem = f"{name} could not be written: {error.strerror or error}."
        remedy = "Choose another name or folder."
    return UserError(f"{problem} {remedy} {outcome}")
