"""The self-check is worth only what it loads, so that is compared with what the source imports."""

import ast
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SCRIPT = "import sys, main; status = main.main(['self-check']); print(*sys.modules); sys.exit(status)"
NOT_IN_THE_APP = ("resampler.py", "frame_dataset.py")  # The API for Python.
ON_WINDOWS_ONLY = {"msvcrt", "_winapi", "winreg"}


def libraries_imported():
    for path in [*ROOT.glob("engine/**/*.py"), *ROOT.glob("gui/**/*.py")]:
        if path.name in NOT_IN_THE_APP:
            continue
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import):
                yield from (alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and not node.level:
                yield node.module


def test_the_self_check_passes_and_loads_every_library_that_the_app_imports():
    done = subprocess.run(
        [sys.executable, "-c", SCRIPT], cwd=ROOT, stdout=subprocess.PIPE, text=True, check=True
    )
    *_, verdict, loaded = done.stdout.splitlines()
    assert verdict == "The self-check passed."
    libraries = {name for name in libraries_imported() if name.partition(".")[0] not in ("engine", "gui")}
    assert libraries - set(loaded.split()) <= ON_WINDOWS_ONLY
