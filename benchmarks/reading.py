"""Time and peak memory of `read_series` at 1 and 10 million values.

python -m benchmarks.reading [MILLIONS ...]
"""

import json
import multiprocessing
import resource
import sys
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
import pyarrow.parquet

import regimewatch as rw

DAYS = 1000
RNG = np.random.default_rng(0)


def long_table(size):
    pages = pa.array([f"/blog/post-{number}" for number in range(size // DAYS)])
    days = np.datetime64("2023-01-01") + np.arange(size) // len(pages)
    page = pages.take(np.arange(size) % len(pages))
    return pa.table({"Date": days, "Page": page, "Views": RNG.poisson(300, size)})


def wide_table(size):
    pages = {f"/blog/post-{number}": RNG.poisson(300, DAYS) for number in range(size // DAYS)}
    return pa.table({"Date": np.datetime64("2023-01-01") + np.arange(DAYS), **pages})


def tick_table(size):
    """The worst case: no time and no value occurs twice."""
    times = np.datetime64("2023-01-01T00:00:00") + 7 * np.arange(size)
    return pa.table({"Time": times, "Price": RNG.lognormal(7, 0.1, size)})


def tenth_of_long_table(size):
    """10 million records of JSON would pass the limit of size."""
    return long_table(size // 10)


def write_json(table, path):
    path.write_text(json.dumps(table.to_pylist(), default=str))


FORMATS = {
    ".csv": (pyarrow.csv.write_csv, pd.read_csv),
    ".parquet": (pyarrow.parquet.write_table, pd.read_parquet),
    ".json": (write_json, pd.read_json),
}
CASES = {
    "long CSV, split by page": (long_table, "long.csv", {"split_by": "Page"}),
    "long CSV, summed": (long_table, "long.csv", {}),
    "long Parquet, split by page": (long_table, "long.parquet", {"split_by": "Page"}),
    "JSON records, a tenth as many": (tenth_of_long_table, "long.json", {"split_by": "Page"}),
    "wide CSV": (wide_table, "wide.csv", {"columns": "*"}),
    "CSV with every cell distinct": (tick_table, "ticks.csv", {"combine": "last"}),
}


def write(make, size, path):
    FORMATS[path.suffix][0](make(size), path)


def measure(read, path, options):
    """Seconds on the clock and on the processor, and the process's peak in MB."""
    start, used = time.perf_counter(), time.process_time()
    read(path, **options)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return time.perf_counter() - start, time.process_time() - used, peak


def alone(function, *arguments):
    """In a process of its own, so that each peak is that reading's."""
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        return pool.submit(function, *arguments).result()


def main(millions):
    print("| File | Values | MB | Seconds | CPU seconds | Peak MB | pandas alone, seconds |")
    print("|---|--:|--:|--:|--:|--:|--:|")
    with tempfile.TemporaryDirectory() as folder:
        for name, (make, file, options) in CASES.items():
            for size in (int(million * 10**6) for million in millions):
                path = Path(folder, file)
                alone(write, make, size, path)
                seconds, used, peak = alone(measure, rw.read_series, path, options)
                loading, _, _ = alone(measure, FORMATS[path.suffix][1], path, {})
                print(
                    f"| {name} | {size:,} | {path.stat().st_size / 1e6:.0f} | {seconds:.1f} "
                    f"| {used:.1f} | {peak:,.0f} | {loading:.1f} |",
                    flush=True,
                )


if __name__ == "__main__":
    main([float(argument) for argument in sys.argv[1:]] or [1, 10])
