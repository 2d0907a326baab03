"""Which installed Python libraries belong in the app, and which are only tools."""

import tomllib
from importlib import metadata

from packaging.requirements import Requirement
from product import ROOT


def required() -> list[metadata.Distribution]:
    """The dependencies in pyproject.toml, and theirs."""
    waiting = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]["dependencies"]
    found: dict[str, metadata.Distribution] = {}
    while waiting:
        requirement = Requirement(waiting.pop())
        if requirement.marker and not requirement.marker.evaluate({"extra": ""}):
            continue
        library = metadata.distribution(requirement.name)
        if library.name not in found:
            found[library.name] = library
            waiting += library.requires or []
    return [found[name] for name in sorted(found, key=str.lower)]


def other_modules() -> list[str]:
    """Libraries import pytest and the like where they find them, and PyInstaller would follow."""
    wanted = {library.name for library in required()}
    return [
        module for module, owners in metadata.packages_distributions().items() if wanted.isdisjoint(owners)
    ]
