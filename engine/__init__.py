"""Everything EvenSheet computes. No Qt here."""

import importlib
import os
import warnings
from pathlib import Path

VERSION = "2.0.0"
PROJECT_SUFFIX = ".evensheet"
RESOURCES = Path(__file__).resolve().parent.parent / "resources"
SAMPLE = RESOURCES / "Sample claims (invented).xlsx"


def __getattr__(name: str) -> type:
    """Loads `Resampler` on first use, since imbalanced-learn takes over a second to import."""
    if name != "Resampler":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    # As they load, scikit-learn sets KMP_* variables, and numpy and scipy add warning filters.
    variables = set(os.environ)
    try:
        with warnings.catch_warnings():
            return importlib.import_module(".resampler", __name__).Resampler
    finally:
        for variable in set(os.environ) - variables:
            del os.environ[variable]
