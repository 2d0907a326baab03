"""Writes a set of files so that all of them appear whole, or none is touched."""

import errno
import os
import secrets
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from .. import words
from ..errors import UserError
from ..progress import Progress

Writer = Callable[[BinaryIO], object]


def check_targets(targets: Iterable[Path], inputs: Iterable[Path | None], overwrite: bool) -> None:
    """Raises whatever can be known before any work is done."""
    protected = [path for path in inputs if path and path.exists()]
    existing = []
    for target in targets:
        name = words.quoted(target.name)
        try:
            if not target.parent.is_dir():
                raise UserError(f"The folder {target.parent} does not exist. Create it, or choose another.")
            if target.is_dir():
                raise UserError(f"{name} is a folder. Choose another name.")
            if target.exists() and any(target.samefile(path) for path in protected):
                raise UserError(f"{name} is an input, and inputs are never replaced. Choose another name.")
        except OSError as error:
            raise _failure(target, error) from None
        if os.path.lexists(target):
            existing.append(target.name)
    if existing and not overwrite:
        raise UserError(
            f"{words.names(existing)} already {'exists' if len(existing) == 1 else 'exist'}. "
            "Choose another name, or add --overwrite."
        )


def save_all(
    writers: Mapping[Path, Writer], inputs: Iterable[Path | None], overwrite: bool, progress: Progress
) -> None:
    inputs = list(inputs)
    check_targets(writers, inputs, overwrite)
    drafts = {target: _beside(target) for target in writers}
    try:
        for target, write in writers.items():
            progress.step(f"Writing {target.name}")
            try:
                with drafts[target].open("xb") as stream:
                    write(stream)
                    stream.flush()
                    os.fsync(stream.fileno())
            except OSError as error:
                raise _failure(target, error) from None
        progress.check()
        check_targets(writers, inputs, overwrite)
        _swap_in(drafts)
    finally:
        for draft in drafts.values():
            with suppress(OSError):
                draft.unlink()


def _beside(target: Path) -> Path:
    return target.with_name(f".evensheet-{secrets.token_hex(6)}.tmp")


def _swap_in(drafts: dict[Path, Path]) -> None:
    """Moves old files aside first, so that one that is locked leaves every other as it was."""
    aside: dict[Path, Path] = {}
    placed: list[Path] = []
    try:
        for target in drafts:
            if os.path.lexists(target):
                aside[target] = target.replace(_beside(target))
        for target, draft in drafts.items():
            placed.append(draft.replace(target))
    except BaseException as error:
        for new in placed:
            new.unlink()
        for original, old in aside.items():
            old.replace(original)
        if isinstance(error, OSError):
            raise _failure(target, error) from None
        raise
    for old in aside.values():
        with suppress(OSError):
            old.unlink()


def _failure(target: Path, error: OSError) -> UserError:
    if error.errno in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
        cause = "the disk is full. Free some space, or choose another folder"
    elif isinstance(error, PermissionError):
        cause = (
            "it is open in another program, or the folder is read-only. Close it, or choose another folder"
        )
    else:
        cause = f"{error.strerror or error}. Choose another name or folder"
    return UserError(f"{words.quoted(target.name)} could not be written: {cause}. No file was changed.")
