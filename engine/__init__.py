"""Everything EvenSheet computes. No Qt here."""

from pathlib import Path

VERSION = "1.0.0"
RESOURCES = Path(__file__).resolve().parent.parent / "resources"
SAMPLE = RESOURCES / "Sample claims (invented).xlsx"
