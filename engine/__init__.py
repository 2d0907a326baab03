"""Everything EvenSheet computes. No Qt here."""

import os
from pathlib import Path

VERSION = "1.0.0"
RESOURCES = Path(__file__).resolve().parent.parent / "resources"
SAMPLE = RESOURCES / "Sample claims (invented).xlsx"

# The engine spreads work over the cores itself, in pieces that can be cancelled. Native thread
# pools inside those pieces would only fight for the same cores.
for _pool in ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS"):
    os.environ.setdefault(_pool, "1")
