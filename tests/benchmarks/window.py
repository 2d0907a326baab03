"""How long the window takes, and the longest that it stops answering."""

import os
import subprocess
import sys
import time

from tests.benchmarks.common import CACHE, ROOT, heading, line, make_file
from tests.tables import SHARED

_LAUNCH = """
import os, main
from PySide6.QtWidgets import QWidget
from gui.pages.start import StartPage
StartPage.paintEvent = lambda *_: os._exit(0)
main.main([])
"""


def main():
    if sys.platform == "linux" and "DISPLAY" not in os.environ:
        os.environ["QT_QPA_PLATFORM"] = "offscreen"
    heading("Step", "Takes", "Longest stall")
    launches = []
    for _ in range(5):
        start = time.perf_counter()
        subprocess.run([sys.executable, "-c", _LAUNCH], cwd=ROOT, check=True)
        launches.append(time.perf_counter() - start)
    line("Launch to first paint", f"{sorted(launches)[2]:.2f} s", "")
    files = (
        make_file("mixed", 1_000_000),
        make_file("mixed", 100_000, suffix=".xlsx"),
        SHARED / "tables" / "telco_churn.csv",
    )
    # In a process of its own, with no library loaded beforehand.
    subprocess.run(
        [sys.executable, "-m", "tests.benchmarks.window_steps", *files, CACHE], cwd=ROOT, check=True
    )
