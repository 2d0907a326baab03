"""The benchmarks: uv run python -m tests.benchmarks [NAME ...]. Each prints a table for docs/performance.md."""

import importlib
import sys

import main

main.prepare_process()

NAMES = (
    "whole_job",
    "script",
    "window",
    "width",
    "shapes",
    "large",
    "steps",
    "scoring",
    "samplers",
    "search",
    "quality",
    "guided",
    "honesty",
    "promise",
    "chawla",
    "reasons",
)

if __name__ == "__main__":
    if not set(sys.argv[1:]) <= set(NAMES):
        sys.exit(f"Choose from: {' '.join(NAMES)}")
    for name in sys.argv[1:] or NAMES:
        print(f"\n## {name}\n")
        importlib.import_module(f"tests.benchmarks.{name}").main()
