"""Runs in the frozen Linux app before main.py.

The launcher points LD_LIBRARY_PATH at the app's own libraries. The loader has read it by now, and the
browser or file manager that opens a report must not inherit it.
"""

import os

if "LD_LIBRARY_PATH_ORIG" in os.environ:
    os.environ["LD_LIBRARY_PATH"] = os.environ.pop("LD_LIBRARY_PATH_ORIG")
else:
    os.environ.pop("LD_LIBRARY_PATH", None)
