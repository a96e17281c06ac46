"""First runs and real series, here and in a checkout of release 0.1.0, compiled as for AVX2.

    python -m benchmarks.against CHECKOUT [PART ...] [--data FOLDER]

Run `make peers` first. All parts take some 12 minutes on 2 cores, mostly for the old release.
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
        scale, unit = (1000, "ms") if self.wall < 0.1 else (1, "s")
        wall, cpu = self.wall * scale, self.cpu * scale
        return f"{wall:.2f} {unit}, {cpu:.2f} CPU {unit}, {self.gigabytes:.2f} GB"

    def against(self, other):
        return f"{other}; {self.wall / other.wall:.2f} and {self.cpu / other.cpu:.2f} of that"


class Trial(NamedTuple):
    """One checkout, in a folder of its own."""

    checkout: Path
    folder: Path
    data: Path

    def fresh(self, name):
        """In a folder in which nothing has been compiled."""
        (self.folder / name).mkdir()
        return self._replace(folder=self.folder / name)

    def run(self, *arguments, program=sys.executable):
        """The cost of a process, and what it printed."""
        path = self.checkout, HERE, os.environ.get("PYTHONPATH")
        environment = os.environ | {
            "PYTHONPATH": os.pathsep.join(map(str, filter(None, path))),
            "REGIMEWATCH_CACHE": str(self.folder / "compiled"),
            "XLA_FLAGS": "--xla_cpu_max_isa=AVX2",
            "PREFECT_HOME": str(self.folder / "prefect"),
        }
        environment.pop("PREFECT_API_URL", None)
        command, started = [program, *map(str, arguments)], time.perf_counter()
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
    trial = trial.fresh("detect")
    trial.export("site", load(trial.data)["StatCounter"][0][:400])
    yield "first detect on 400 rows", trial.command("detect", "site.csv")
    yield "the same again", min(trial.command("detect", "site.csv") for _ in range(3))


def night(trial):
    """Both gold watches, five real sites and 70 real pages."""
    trial = trial.fresh("night")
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


def sparse(trial, count=5000):
    """A year of simulated pages, most of which have no row on most days."""
    trial, rng = trial.fresh("sparse"), np.random.default_rng(0)
    days = pd.date_range(end=pd.Timestamp.today().normalize(), periods=367)[:-1]
    views = pd.DataFrame(rng.poisson(rng.lognormal(-2, 1, count), (len(days), count)), days)
    views = views.add_prefix("/page-").replace(0, np.nan)
    (trial.folder / "regimewatch.toml").write_text(TRAFFIC.format("pages", BY_PAGE))
    for title, end in [(f"first night of {count:,} sparse pages", -1), ("the next", None)]:
        trial.export("pages", views.iloc[:end])
        yield title, trial.command("run")


def demo(trial):
    """In a copy of the checkout, from the packages that pip and uv have cached."""
    copy = trial.folder / "demo"
    shutil.copytree(
        trial.checkout, copy, symlinks=True, ignore=shutil.ignore_patterns(".*", "__py*")
    )
    trial = trial._replace(checkout=copy, folder=copy)
    yield "make demo", trial.run("demo", f"PYTHON={sys.executable}", program="make")[0]


def _warm(name, trial):
    whole, printed = trial.run(HERE / "benchmarks/workloads.py", name, trial.data)
    return Cost(*map(float, printed.split()), whole.gigabytes)


def _workload(name, trial):
    yield WORKLOADS[name], _warm(name, trial)


def long(trial):
    trial = trial.fresh("long")
    for title in (
        "100,000 points with 1,000 changes, in a process that compiles",
        "in a later one",
    ):
        yield title, _warm("long", trial)


WORKLOADS = {
    "articles": "detect, for each of 20 real articles of 1,000 days",
    "sites": "detect, for each of 20 simulated sites of 1,000 days",
    "many": "detect_many, for each real wiki",
    "replay": "replay of a year of a real site",
    "gold": "replay of GLD against DFII10 from 2024",
}
PEERS = {
    "articles": ("changepoint", "articles_peer"),
    "sites": ("changepoint", "sites_peer"),
    "many": ("ruptures' KernelCPD", "ruptures"),
}
PARTS = {
    **{name: partial(_workload, name) for name in WORKLOADS},
    **{part.__name__: part for part in (detect, night, sparse, demo, long)},
}


def report(name, now, before):
    """Memory is held to a limit, and not to the old release."""
    own, old = dict(PARTS[name](now)), {} if name == "long" else dict(PARTS[name](before))
    for title, cost in own.items():
        print(f"{title}: {cost}" + (f"; before {cost.against(old[title])}" if old else ""))
        if name in PEERS:
            print(f"  {PEERS[name][0]} {cost.against(_warm(PEERS[name][1], now))}")
    sys.stdout.flush()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--data", type=Path, default=os.environ.get("REGIMEWATCH_TEST_DATA"))
    arguments = parser.parse_args()
    if not arguments.data:
        parser.error("--data or REGIMEWATCH_TEST_DATA must name the folder of real files")
    with tempfile.TemporaryDirectory() as folder:
        now = Trial(HERE, Path(folder), arguments.data.absolute())
        trials = now.fresh("now"), now._replace(checkout=arguments.checkout.absolute()).fresh("old")
        for name in arguments.parts or PARTS:
            report(name, *trials)


if __name__ == "__main__":
    main()
