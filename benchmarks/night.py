"""A whole night against an empty Prefect flow, and the quick commands against importing DuckDB.

python -m benchmarks.night [SERIES ...]
"""

import os
import subprocess
import sys
import tempfile
import time
from datetime import date, timedelta
from pathlib import Path

import pandas as pd

from regimewatch.models.simulate import random_site, random_steps, traffic

DAYS = 1095
SETTINGS = """
[series.site]
files = "exports"
split_by = "page"

[watch.site]
series = "site"
"""
EMPTY_FLOW = """
import regimewatch.flows
from prefect import flow
flow(lambda: None, name="empty")()
"""
REGIMEWATCH = str(Path(sys.executable).with_name("regimewatch"))


def measure(folder, *command):
    """Wall seconds, and the peak memory in GB of the largest process."""
    environment = os.environ | {
        "PREFECT_HOME": str(folder.parent / "prefect"),
        "PREFECT_LOGGING_LEVEL": "ERROR",
        "PREFECT_SERVER_EPHEMERAL_STARTUP_TIMEOUT_SECONDS": "300",
    }
    environment.pop("PREFECT_API_URL", None)
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, env=environment, stdout=subprocess.DEVNULL) as run:
        _, status, usage = os.wait4(run.pid, 0)
    if status:
        raise SystemExit(f"{command} failed")
    return time.perf_counter() - started, usage.ru_maxrss / 1e6


def fastest(repeats, folder, *command):
    return min(measure(folder, *command)[0] for _ in range(repeats))


def site(pages):
    """Three years and two days for each page, with up to three changes."""
    days, start = DAYS + 2, str(date.today() - timedelta(days=DAYS + 3))
    series = {
        f"/post-{n}": traffic(n, days, random_steps(n, days, n % 4), random_site(n), start)
        for n in range(pages)
    }
    return pd.DataFrame(series).rename_axis(columns="page")


def nights(folder, pages, empty):
    """The first night reads three years. Each later one gets a file with the last four weeks."""
    (folder / "exports").mkdir(parents=True)
    (folder / "regimewatch.toml").write_text(SETTINGS)
    views = site(pages)
    exports = {"first night": views[:-2], "next night": views[-29:-1], "and the next": views[-28:]}
    for name, export in exports.items():
        export.stack().rename("views").to_csv(folder / "exports" / f"{name}.csv")
        as_of = str(export.index[-1].date() + timedelta(days=1))
        seconds, peak = measure(folder, REGIMEWATCH, "run", "--as-of", as_of)
        size = (folder / "regimes.duckdb").stat().st_size / 1e6
        print(
            f"{pages:,} series, {name}: {seconds:.1f} s, {seconds / empty:.1f} times the empty "
            f"flow; peak {peak:.2f} GB; database {size:.0f} MB"
        )


def quick_commands(folder):
    floor = fastest(20, folder, sys.executable, "-c", "import duckdb")
    print(f"import duckdb: {floor * 1000:.0f} ms")
    for arguments in (["--help"], ["sql", "from regimes limit 20"]):
        seconds = fastest(20, folder, REGIMEWATCH, *arguments)
        print(f"{arguments[0]}: {seconds * 1000:.0f} ms, {seconds / floor:.1f} times that")


def main(sizes):
    with tempfile.TemporaryDirectory() as name:
        root = Path(name)
        (root / "empty").mkdir()
        empty = fastest(3, root / "empty", sys.executable, "-c", EMPTY_FLOW)
        print(f"empty flow on the embedded server: {empty:.1f} s")
        for pages in sizes:
            nights(root / str(pages), pages, empty)
        quick_commands(root / str(sizes[0]))


if __name__ == "__main__":
    main([int(size) for size in sys.argv[1:]] or [1_000, 10_000])
