"""How long the window takes, and the longest that it stops answering."""

import os
import subprocess
import sys
import time

from tests.benchmarks.common import ROOT, heading, line, make_file
from tests.benchmarks.large import make_large_file
from tests.benchmarks.shapes import wide_file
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
    million, everyday = make_file("mixed", 1_000_000), SHARED / "tables" / "telco_churn.csv"
    results = "run results threshold export project"
    tours = {
        everyday.name: (everyday, f"columns {results} workbook score runs"),
        "10,000 rows": (make_file("mixed", 10_000), "steps"),
        "100,000-row workbook": (make_file("mixed", 100_000, suffix=".xlsx"), "run workbook"),
        "1,000,000 rows": (million, f"columns steps {results} score runs compare cancel"),
        "300 × 10,000": (wide_file(300, 10_000, mixed=True), f"columns steps {results} score"),
        "30 classes": (make_file("classes", 20_000, rare=0.3), f"columns {results} workbook score"),
        "40,000,000 rows": (make_large_file(40_000_000), f"columns filter_again {results}"),
    }
    for title, (path, names) in tours.items():
        if path.exists():
            # In a process of its own, with no library loaded beforehand.
            command = [sys.executable, "-m", "tests.benchmarks.window_steps", path, title, *names.split()]
            subprocess.run(command, cwd=ROOT, check=True)
