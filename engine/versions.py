"""The software that makes a run. A reopened run still names the versions that made it."""

import platform
from functools import cache
from importlib import metadata

from . import VERSION

_LIBRARIES = ("numpy", "scipy", "scikit-learn", "imbalanced-learn", "pandas", "pyarrow")


@cache
def installed_versions() -> dict[str, str]:
    libraries = {name: metadata.version(name) for name in _LIBRARIES}
    return {"EvenSheet": VERSION, "Python": platform.python_version(), **libraries}
