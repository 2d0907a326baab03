"""Each test has a process of its own, since a process has one Qt application, and that one screen."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FINDER = """
import sys
from PySide6.QtGui import QFileOpenEvent
from gui.application import Application

sys.platform, sys.argv = "darwin", ["main.py", "claims.csv"]
app = Application()
app.files_opened.connect(lambda paths: print(*paths))
for names in (["may.csv", "june.csv"], ["work.evensheet"]):
    for name in names:
        app.sendEvent(app, QFileOpenEvent(name))
    app.processEvents()
"""
PRINTING = """
from pathlib import Path
from PySide6.QtWidgets import QApplication
from engine.report.blocks import Bars, BarSeries, Line, Plot, Report, Section
from gui import printing

app = QApplication([])
curve = Plot("Curve", "x", "y", [Line("Real", [0, 0.1, 0.3], [0.1, 0.2, 0], "rare")])
bars = Bars("Rows", ["No", "Yes"], [BarSeries("Rows", [9, 1], ["9", "1"], "after")])
report = Report("Report", "", [Section("Charts", [curve, bars])])
Path("report.pdf").write_bytes(printing.pdf(report, printing.pictures(report)))
"""


def run(script, **variables):
    environment = os.environ | {"PYTHONPATH": str(ROOT), **variables}
    command = [sys.executable, "-c", script]
    return subprocess.run(command, env=environment, stdout=subprocess.PIPE, text=True, check=True).stdout


def test_files_that_the_finder_opens_together_arrive_together():
    assert run(FINDER).splitlines() == ["may.csv june.csv", "work.evensheet"]


def test_a_pdf_is_the_same_on_a_retina_screen(folder):
    def drawing(dpi, scale):
        screen = {"width": 1920, "height": 1080, "logicalDpi": dpi, "logicalBaseDpi": dpi}
        (folder / "screen.json").write_text(json.dumps({"screens": [screen]}))
        run(PRINTING, QT_QPA_PLATFORM="offscreen:configfile=screen.json", QT_SCALE_FACTOR=scale)
        packed = re.findall(
            rb"/FlateDecode\s*>>\s*stream\n(.*?)endstream", (folder / "report.pdf").read_bytes(), re.S
        )
        return packed[0]  # The page. Fonts and the date follow.

    assert drawing(dpi=72, scale="2") == drawing(dpi=96, scale="1")
