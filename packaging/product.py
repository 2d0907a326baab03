"""What every installer says about EvenSheet, and where the build puts things."""

import runpy
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parent
BUILD = ROOT / "build" / "installers"
FROZEN = BUILD / "frozen"
DIST = ROOT / "dist"

NAME = "EvenSheet"
VERSION: str = runpy.run_path(str(ROOT / "engine" / "__init__.py"))["VERSION"]
SUMMARY = "Rebalance a spreadsheet that has a rare class"
NOTICES = "THIRD-PARTY-NOTICES.txt"

# The files for which the system offers "Open with EvenSheet". It never becomes their default.
FILE_TYPES = {
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "xlsm": "application/vnd.ms-excel.sheet.macroEnabled.12",
    "xlsb": "application/vnd.ms-excel.sheet.binary.macroEnabled.12",
    "xls": "application/vnd.ms-excel",
    "ods": "application/vnd.oasis.opendocument.spreadsheet",
    "csv": "text/csv",
    "tsv": "text/tab-separated-values",
    "parquet": "application/vnd.apache.parquet",
}
PROJECT_EXTENSION = "evensheet"
"""Unlike the types above, for which EvenSheet is only offered, it opens this one by default."""
PROJECT_TYPE = "application/x-evensheet-project"
