"""Builds this system's installers into dist/.

uv run --group installers python packaging/build.py
"""

import argparse
import platform
import shutil
import subprocess
import sys

import linux
import macos
import windows
from product import BUILD, DIST, FROZEN, HERE

_SYSTEMS = {"Linux": linux, "Windows": windows, "Darwin": macos}


def freeze() -> None:
    folders = ["--distpath", str(FROZEN), "--workpath", str(BUILD / "work")]
    subprocess.run([sys.executable, "-m", "PyInstaller", *folders, str(HERE / "evensheet.spec")], check=True)


def main() -> None:
    parser = argparse.ArgumentParser(description="Builds this system's installers into dist/.")
    parser.add_argument("--app-only", action="store_true", help="freeze the app, and make no installer")
    options = parser.parse_args()
    system = _SYSTEMS[platform.system()]
    if not options.app_only and (missing := [tool for tool in system.TOOLS if not shutil.which(tool)]):
        sys.exit(f"The build needs {', '.join(missing)} on the PATH. See docs/installers.md.")

    if BUILD.exists():
        shutil.rmtree(BUILD)
    BUILD.mkdir(parents=True)
    freeze()
    if not options.app_only:
        DIST.mkdir(exist_ok=True)
        for installer in system.package(FROZEN):
            print(f"{installer.stat().st_size / 1e6:6.1f} MB  {installer}")


if __name__ == "__main__":
    main()
