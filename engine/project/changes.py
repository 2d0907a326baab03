"""Whether the files that a project was read from have changed since."""

import hashlib
from pathlib import Path

from .. import limits
from ..prepare.sources import Sources
from ..progress import Progress


def is_local(path: Path) -> bool:
    """Merely asking for a network path can hand the user's credentials to its host, and a project may name any."""
    starts_like_a_share = str(path).replace("\\", "/").startswith(("//", "/??/", "/net/"))
    return path.is_absolute() and not starts_like_a_share


def _has_changed(path: Path, sha256: str) -> bool:
    """A file that is gone or cannot be read has nothing to reload."""
    try:
        # Devices and the system's endless files are no regular files, or have no size.
        if not is_local(path) or not path.is_file() or not 0 < path.stat().st_size <= limits.FILE_BYTES:
            return False
        with path.open("rb") as stream:
            return hashlib.file_digest(stream, "sha256").hexdigest() != sha256
    except OSError:
        return False


def changed_files(sources: Sources, progress: Progress) -> list[Path]:
    tables = (sources.main, *sources.others.values())
    digests = {table.source.path: table.source.sha256 for table in tables if table.source.path}
    changed = []
    for path, sha256 in digests.items():
        progress.check()
        if _has_changed(path, sha256):
            changed.append(path)
    return changed
