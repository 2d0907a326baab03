"""The hidden files in which an export is written before it takes its name."""

import hashlib
import os
import re
import secrets
import socket
import stat
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from .. import disk

_PRIVATE = 0o600
_DRAFT_NAME = re.compile(r"\.evensheet-(?P<writer>[0-9a-f]{12})-(?P<process>\d{1,9})-[0-9a-f]{12}\.tmp")


def _writer() -> str:
    """Stands for this user on this computer. In a shared folder, a process number means nothing without it."""
    return hashlib.sha256(os.fsencode(f"{socket.gethostname()} {os.path.expanduser('~')}")).hexdigest()[:12]  # noqa: PTH111


def draft_beside(target: Path) -> Path:
    return target.with_name(f".evensheet-{_writer()}-{os.getpid()}-{secrets.token_hex(6)}.tmp")


def backup_beside(target: Path) -> Path:
    """It may be the only copy of an earlier file, so it is not named like a draft, and is never cleared."""
    return draft_beside(target).with_suffix(".old")


def open_private(draft: Path) -> BinaryIO:
    return open(draft, "xb", opener=lambda path, flags: os.open(path, flags, _PRIVATE))


def clear_abandoned(folder: Path) -> None:
    """Deletes this user's drafts whose process has ended, as after a kill or a power cut."""
    for path in folder.glob(".evensheet-*.tmp"):
        import psutil

        name = _DRAFT_NAME.fullmatch(path.name)
        if name and name["writer"] == _writer() and not psutil.pid_exists(int(name["process"])):
            disk.discard(path)


def grant_access(draft: Path, like: Path | None) -> None:
    """Lets those read the draft who may read `like`, or else those who may read any new file there."""
    model = like.stat() if like else _new_file_status(draft)
    mode = stat.S_IMODE(model.st_mode)
    if model.st_gid != draft.stat().st_gid:
        try:
            os.chown(draft, -1, model.st_gid)
        except OSError:
            mode &= ~stat.S_IRWXG  # These rights were meant for another group.
    with suppress(OSError):  # Some drives have no permissions.
        draft.chmod(mode)


def _new_file_status(neighbour: Path) -> os.stat_result:
    """Asked of an empty file, since the umask cannot be read without changing it for every thread."""
    empty = draft_beside(neighbour)
    empty.touch(exist_ok=False)
    try:
        return empty.stat()
    finally:
        disk.discard(empty)
