"""setuptools drops an unlisted package or data file without a word, so the built wheel is looked into."""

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
