"""First runs and real series, here and in a checkout of release 0.1.0, compiled as for AVX2.

    python -m benchmarks.against CHECKOUT [PART ...] [--data FOLDER]

Run nothing else meanwhile, or trust only the CPU seconds.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

from benchmarks.real_traffic import load

HERE = Path(__file__).parents[1]
MARKETS = """
[series]
gold = { files = "GC_F.csv", column = "Close" }
real_yield.files = "DFII10.csv"
fed_funds.files = "FEDFUNDS.csv"
cpi.files = "CPIAUCSL.csv"
real_rate.real_rate = { nominal = "fed_funds", prices = "cpi" }

[watch.gold_vs_real_yield]
series = "gold"
against = "real_yield"
model = "correlation"

[watch.real_rate_eras]
series = "real_rate"
against = "gold"
model = "correlation"
basis = "levels"
errors = "independent"
blocks = 5
min_length = 12
method = "nuts"
"""
TRAFFIC = '[series.{0}]\nfiles = "{0}.csv"\n{1}\n[watch.{0}]\nseries = "{0}"\nmodel = "counts"\n'
BY_PAGE = 'split_by = "page"'


class Cost(NamedTuple):
    wall: float
    cpu: float
    gigabytes: float

    def __str__(self):
        return f"{self.wall:.2f} s, {self.cpu:.2f} CPU s, {self.gigabytes:.2f} GB"


class Trial(NamedTuple):
    """One checkout, in a folder of its own in which nothing has been compiled."""

    checkout: Path
    folder: Path
    data: Path

    def run(self, *arguments):
        """The cost of a Python process, and what it printed."""
        path = self.checkout, HERE, os.environ.get("PYTHONPATH")
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(map(str, filter(None, path))),
            "REGIMEWATCH_CACHE": str(self.folder / "compiled"),
            "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
            "PREFECT_HOME": str(self.folder / "prefect"),
        }
        environment.pop("PREFECT_API_URL", None)
        command, started = [sys.executable, *map(str, arguments)], time.perf_counter()
        with subprocess.Popen(
            command, cwd=self.folder, env=environment, stdout=subprocess.PIPE, text=True
        ) as process:
            printed = process.stdout.read()
            _, status, usage = os.wait4(process.pid, 0)
        wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
        # A night ends with 1 for stale data, as these files are, and has still done its work.
        if status and not printed.startswith("Night of"):
            raise SystemExit(f"{command} failed")
        return Cost(wall, cpu, usage.ru_maxrss / 1e6), printed

    def command(self, *arguments):
        return self.run("-m", "regimewatch", *arguments)[0]

    def export(self, name, views):
        if isinstance(views, pd.DataFrame):
            views = views.rename_axis(index="date", columns="page").stack().dropna()
        else:
            views = views.rename_axis("date")
        views.rename("views").to_csv(self.folder / f"{name}.csv")


def detect(trial):
    trial.export("site", load(trial.data)["StatCounter"][0][:400])
    for title in ("first detect on 400 rows", "the same again"):
        yield title, trial.command("detect", "site.csv")


def night(trial):
    """Both gold watches, five real sites and 70 real pages."""
    for name in ("GC_F", "DFII10", "FEDFUNDS", "CPIAUCSL"):
        shutil.copy(trial.data / f"market/{name}.csv", trial.folder)
    sites = {f"site{n}": y for n, (y, _) in enumerate(list(load(trial.data).values())[:5])}
    pages = pd.read_parquet(trial.data / "panels/wikipedia_parks.parquet").iloc[:, :70]
    watches = [*(TRAFFIC.format(name, "") for name in sites), TRAFFIC.format("pages", BY_PAGE)]
    (trial.folder / "regimewatch.toml").write_text(MARKETS + "".join(watches))
    for title, end in [("first night", -1), ("a day more of traffic", None), ("no new data", None)]:
        for name, views in (sites | {"pages": pages}).items():
            trial.export(name, views.iloc[:end])
        yield title, trial.command("run")


def sparse(trial, count=20_000):
    """A year of simulated pages, most of which have no row on most days."""
    rng = np.random.default_rng(0)
    days = pd.date_range(end=pd.Timestamp.today().normalize(), periods=367)[:-1]
    views = pd.DataFrame(rng.poisson(rng.lognormal(-2, 1, count), (len(days), count)), days)
    views = views.add_prefix("/page-").replace(0, np.nan)
    (trial.folder / "regimewatch.toml").write_text(TRAFFIC.format("pages", BY_PAGE))
    for title, end in [(f"first night of {count:,} sparse pages", -1), ("the next", None)]:
        trial.export("pages", views.iloc[:end])
        yield title, trial.command("run")


def _warm(name, title, trial):
    whole, printed = trial.run(HERE / "benchmarks/workloads.py", name, trial.data)
    yield title, Cost(*map(float, printed.split()), whole.gigabytes)


WORKLOADS = {
    "many": "detect_many on real wikis",
    "ruptures": "ruptures' KernelCPD on the same",
    "counts": "detect on 20 real articles of 1,000 days",
    "changepoint": "the changepoint package on the same",
    "replay": "replay of a year of a real site",
    "gold": "replay of GLD against DFII10 from 2024",
    "long": "100,000 points with 1,000 changes",
}
PARTS = {
    **{part.__name__: part for part in (detect, night, sparse)},
    **{name: partial(_warm, name, title) for name, title in WORKLOADS.items()},
}


def costs(part, checkout, data):
    with tempfile.TemporaryDirectory() as folder:
        return dict(part(Trial(checkout.absolute(), Path(folder), data.absolute())))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--data", type=Path, default=os.environ.get("REGIMEWATCH_TEST_DATA"))
    arguments = parser.parse_args()
    if not arguments.data:
        parser.error("--data or REGIMEWATCH_TEST_DATA must name the folder of real files")
    for name in arguments.parts or PARTS:
        now, then = (costs(PARTS[name], own, arguments.data) for own in (HERE, arguments.checkout))
        for title, own in now.items():
            wall, cpu = own.wall / then[title].wall, own.cpu / then[title].cpu
            print(f"{title}: {own}; before {then[title]}; {wall:.2f} and {cpu:.2f} of that")
        sys.stdout.flush()


if __name__ == "__main__":
    main()
