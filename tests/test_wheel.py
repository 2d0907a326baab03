"""setuptools drops an unlisted package or data file without a word, so the built wheel is looked into."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
SHIPPED = ("main.py", "engine/**/*.py", "gui/**/*.py", "resources/**/*", "docs/*.md", "docs/images/*")
BY_PRODUCTS = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist", "venv")


@pytest.fixture(scope="module")
def source(tmp_path_factory: pytest.TempPathFactory) -> Path:
    """A copy, since a build leaves files behind."""
    return shutil.copytree(ROOT, tmp_path_factory.mktemp("wheel") / "source", ignore=BY_PRODUCTS)


@pytest.fixture(scope="module")
def wheel(source: Path) -> Path:
    """The wheel, unpacked as an installer would."""
    build = "from setuptools import build_meta; build_meta.build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True)
    (built,) = (source / "dist").glob("*.whl")
    with zipfile.ZipFile(built) as archive:
        archive.extractall(unpacked := source.parent / "site-packages")
    return unpacked


def files(folder: Path, *patterns: str) -> set[Path]:
    return {
        path.relative_to(folder) for pattern in patterns for path in folder.glob(pattern) if path.is_file()
    }


def test_the_wheel_adds_one_name(wheel: Path) -> None:
    assert [path.name for path in wheel.iterdir() if path.suffix != ".dist-info"] == ["evensheet"]


def test_the_wheel_holds_every_source_file_and_resource_and_no_more(source: Path, wheel: Path) -> None:
    assert files(wheel / "evensheet", "**/*") == files(source, *SHIPPED)


def test_the_command_starts_at_main(wheel: Path) -> None:
    (entry_points,) = wheel.glob("*.dist-info/entry_points.txt")
    assert "evensheet = evensheet.main:main" in entry_points.read_text(encoding="utf-8")


USE_AS_A_LIBRARY = """
import os, sys, warnings

def state():
    return list(sys.path), dict(os.environ), list(warnings.filters)

before = state()
import evensheet.engine
assert "numpy" not in sys.modules
from evensheet.engine import Resampler
assert state() == before, "importing changed something"
assert evensheet.engine.__file__.startswith(os.environ["PYTHONPATH"])

import numpy as np, pandas as pd
from evensheet.engine.sampling.registry import STRATEGIES
X = pd.DataFrame(np.random.default_rng(0).normal(size=(200, 3))).assign(plan=["a", "b"] * 100)
for strategy in STRATEGIES:
    Resampler(strategy).fit_resample(X, np.arange(200) < 40)
    assert state() == before, f"{strategy} changed something"
assert not {"PySide6", "pyqtgraph", "engine", "gui"} & set(sys.modules)
"""


def test_the_resampler_loads_no_qt_and_leaves_the_process_as_it_was(wheel: Path, tmp_path: Path) -> None:
    # This process has imported scikit-learn, and would hand on the variables that it sets.
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("KMP_", "OMP_", "OPENBLAS_"))
    }
    result = subprocess.run(
        [sys.executable, "-c", USE_AS_A_LIBRARY],
        cwd=tmp_path,
        env=inherited | {"PYTHONPATH": str(wheel)},
        capture_output=True,
        text=True,
    )
    assert (result.returncode, result.stderr) == (0, "")
