"""Whether the files that a project was read from have changed since."""

import hashlib
from pathlib import Path

from .. import disk, limits
from ..prepare.sources import Sources
from ..progress import Progress
from ..table.table import Source


def is_local(path: Path) -> bool:
    """Merely asking for a network path can hand the user's credentials to its host, and a project may name any."""
    starts_like_a_share = str(path).replace("\\", "/").startswith(("//", "/??/", "/net/"))
    return path.is_absolute() and not starts_like_a_share


def _has_changed(path: Path, source: Source, progress: Progress) -> bool:
    """A file that is gone or cannot be read has nothing to reload."""
    try:
        # Devices and the system's endless files are no regular files, or have no size.
        if not is_local(path) or not path.is_file() or not (size := path.stat().st_size):
            return False
        if size > limits.FILE_BYTES and not source.is_large:
            return False
        digest = hashlib.sha256()
        with disk.open_input(path) as stream:
            while block := stream.read(limits.BLOCK_BYTES):
                progress.check()
                digest.update(block)
        return digest.hexdigest() != source.sha256
    except OSError:
        return False


def changed_files(sources: Sources, progress: Progress) -> list[Path]:
    """Of a large file whose end was never reached, nothing is known."""
    tables = [table for table in (sources.main, *sources.others.values()) if not table.is_head]
    by_path = {table.source.path: table.source for table in tables if table.source.path}
    return [path for path, source in by_path.items() if _has_changed(path, source, progress)]
