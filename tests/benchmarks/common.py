"""Generated files, and timing whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

ROOT = Path(__file__).resolve().parents[2]
CACHE = Path(tempfile.gettempdir()) / "evensheet-benchmarks"


def make_frame(shape, rows, rare):
    """`shape` is mixed, numbers, wide, text or classes. The classes overlap, as real ones do."""
    random = np.random.default_rng(rows)
    is_rare = random.permutation(rows) < rows * rare
    width = {"numbers": 15, "wide": 2_000}.get(shape, 10)
    points = random.standard_normal((rows, width))
    points[:, :4] += 0.9 * is_rare[:, None]
    points[:, 4] += is_rare * np.sign(points[:, 0] - 0.9)
    labels = np.where(is_rare, "yes", "no")
    if shape in ("numbers", "wide"):
        return (
            pd.DataFrame(points.round(6 if shape == "numbers" else 3))
            .add_prefix("x")
            .assign(**{"class": labels})
        )
    columns = {
        f"amount{place}": np.exp(4 + 0.3 * place + points[:, place] / 2).round(2) for place in range(7)
    }
    columns |= {f"level{place}": points[:, place].round(4) for place in range(7, 10)}
    columns["amount6"][random.random(rows) < 0.05] = np.nan
    columns |= {f"count{place}": random.poisson(2 + 12 * place + is_rare) for place in range(3)}
    for place, size in enumerate((2, 3, 5, 8, 20)):
        columns[f"kind{place}"] = np.array([f"type {n}" for n in range(size)])[
            (random.zipf(1.6, rows) + is_rare * random.integers(0, 2, rows)) % size
        ]
    columns["opened"] = np.datetime64("2018-01-01") + random.integers(0, 2_500, rows)
    if shape == "text":
        words = np.array(
            ["late", "paid", "called", "about", "the", "invoice", "again", "twice", "refund", "account"]
        )
        for place in range(5):
            columns[f"remark{place}"] = [" ".join(line) for line in words[random.integers(0, 10, (rows, 14))]]
    if shape == "classes":
        labels = np.where(is_rare, np.char.add("fault ", random.integers(1, 30, rows).astype(str)), "no")
    return pd.DataFrame(columns | {"class": labels})


def make_file(shape, rows, rare=0.03, suffix=".csv"):
    path = CACHE / f"{shape}-{rows}-{rare}{suffix}"
    if not path.exists():
        CACHE.mkdir(exist_ok=True)
        frame, draft = make_frame(shape, rows, rare), path.with_stem("draft")
        {".csv": frame.to_csv, ".xlsx": frame.to_excel, ".parquet": frame.to_parquet}[suffix](
            draft, index=False
        )
        draft.rename(path)
    return path


@dataclass
class Timing:
    seconds: float
    gigabytes: float

    def __str__(self):
        return f"{self.seconds:.1f} s, {self.gigabytes:.2f} GB"


# A child starts with its parent's peak memory, so a small process in between does the measuring.
_MEASURE = (
    "import resource, subprocess, sys; status = subprocess.call(sys.argv[1:], stdout=subprocess.DEVNULL); "
    "print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss); sys.exit(status)"
)


def time_process(*arguments):
    """Runs Python with these arguments, with the libraries' thread pools at their defaults."""
    environment = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    command = [sys.executable, "-c", _MEASURE, sys.executable, *map(str, arguments)]
    start = time.perf_counter()
    done = subprocess.run(command, env=environment, capture_output=True, text=True, cwd=ROOT, check=False)
    assert done.returncode == 0, done.stderr
    return Timing(
        time.perf_counter() - start, int(done.stdout) * (1 if sys.platform == "darwin" else 1024) / 1e9
    )


def time_balance(source, strategy, *options, suffix=None):
    out = CACHE / f"out{suffix or source.suffix}"
    return time_process(
        "main.py",
        "balance",
        source,
        "--target",
        "class",
        "--strategy",
        strategy,
        "-o",
        out,
        "--overwrite",
        *options,
    )


def median_of_three(time_it, *arguments):
    return sorted((time_it(*arguments) for _ in range(3)), key=lambda timing: timing.seconds)[1]


def seconds(work):
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def heading(*cells):
    line(*cells)
    line(*["---"] * len(cells))


def line(*cells):
    print("| " + " | ".join(map(str, cells)) + " |", flush=True)
