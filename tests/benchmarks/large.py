"""Files larger than memory, beside a chunked pandas script. The files take 13 GB of disk."""

import gzip
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import psutil
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet as pq

from engine import jobs
from engine.progress import Progress
from engine.recipe import Reading

from .common import CACHE, ROOT, Timing, heading, line, seconds, time_balance, time_process

RARE_ROWS = 4_000
ROWS_A_PART = 1_000_000
MEMORY_CAP_BYTES = 2_000_000_000


def make_part(random, rare_share):
    is_rare = random.random(ROWS_A_PART) < rare_share
    points = random.standard_normal((7, ROWS_A_PART))
    points[:4] += 1.5 * is_rare
    columns = {f"amount{place}": np.exp(7 + place + points[place] / 2).round(2) for place in range(4)}
    columns |= {f"level{place}": points[place].round(5) for place in range(4, 7)}
    columns["count"] = random.poisson(14 + 3 * is_rare)
    columns["region"] = pa.array(["North", "South", "East", "West"]).take(random.integers(0, 4, ROWS_A_PART))
    return pa.table(columns | {"class": pa.array(["no", "yes"]).take(is_rare.astype(int))})


def make_large_file(rows, suffix=".csv", rare_rows=RARE_ROWS):
    path = CACHE / f"large-{rows}-{rare_rows}{suffix}"
    if path.exists():
        return path
    CACHE.mkdir(exist_ok=True)
    draft = path.with_name(f"draft-{path.name}")
    random = np.random.default_rng(rows)
    parts = (make_part(random, rare_rows / rows) for _ in range(rows // ROWS_A_PART))
    if suffix == ".csv.gz":
        with (
            make_large_file(rows, ".csv", rare_rows).open("rb") as plain,
            gzip.open(draft, "wb", 1) as packed,
        ):
            shutil.copyfileobj(plain, packed, 2**24)
    elif suffix == ".parquet":
        first = next(parts)
        with pq.ParquetWriter(draft, first.schema) as writer:
            writer.write_table(first)
            for part in parts:
                writer.write_table(part)
    else:
        with draft.open("wb") as stream:
            for index, part in enumerate(parts):
                options = pyarrow.csv.WriteOptions(include_header=index == 0, quoting_style="none")
                pyarrow.csv.write_csv(part, stream, options)
    draft.rename(path)
    return path


def read_once(path):
    """So that the first to be timed does not pay for the disk alone."""
    with path.open("rb") as stream:
        while stream.read(2**24):
            pass


def time_under_cap(*arguments):
    """The process is ended as soon as it holds more than the cap, as a container's would be."""
    process = psutil.Popen([sys.executable, *map(str, arguments)], cwd=ROOT, stdout=subprocess.DEVNULL)
    peak = 0

    def watch():
        nonlocal peak
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            if peak > MEMORY_CAP_BYTES:
                process.kill()
            time.sleep(0.01)

    elapsed = seconds(watch)
    assert process.returncode == 0, f"It failed, holding {peak / 1e9:.2f} GB."
    return Timing(elapsed, peak / 1e9)


def main():
    heading("40 million × 10, undersampled", "Size", "First rows", "Chunked pandas", "EvenSheet")
    for suffix in (".csv", ".csv.gz", ".parquet"):
        source = make_large_file(40_000_000, suffix)
        out_suffix = suffix.removesuffix(".gz")
        read_once(source)
        first_rows = seconds(lambda source=source: jobs.open_table(source, Reading(), Progress()))
        script = time_process(Path(__file__).with_name("chunked.py"), source, CACHE / f"out{out_suffix}")
        ours = time_balance(source, "random-under", "--no-report", suffix=out_suffix)
        line(suffix, f"{source.stat().st_size / 1e9:.1f} GB", f"{first_rows:.1f} s", script, ours)

    print()
    heading("100 million × 10, with the report, under a 2 GB cap", "Size", "EvenSheet")
    source = make_large_file(100_000_000)
    read_once(source)
    options = ["--target", "class", "--strategy", "random-under", "-o", CACHE / "out.csv", "--overwrite"]
    line(
        ".csv",
        f"{source.stat().st_size / 1e9:.1f} GB",
        time_under_cap("main.py", "balance", source, *options),
    )
