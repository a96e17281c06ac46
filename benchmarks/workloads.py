"""Real work, timed in whichever Regimewatch is first on the path. `benchmarks.against` runs it.

It uses only what release 0.1.0 had, and prints the wall and CPU seconds of a warm call.
"""

import sys
import time
from pathlib import Path

import numpy as np
import pandas as pd

import regimewatch as rw


def wikis(data):
    table = pd.read_parquet(data / "panels/wikimedia_sites.parquet")
    return table.loc[:, table.count() > 770]


def many(data):
    table = wikis(data)
    return lambda: rw.detect_many(table, model="counts")


def ruptures(data):
    from benchmarks.peers import ruptures_kernel

    arrays = [y.dropna().to_numpy(float) for _, y in wikis(data).items()]
    return lambda: [ruptures_kernel(y) for y in arrays]


def counts(data):
    series = _thousand_days(data)
    return lambda: [rw.detect(y, model="counts").changepoints for y in series]


def changepoint(data):
    from benchmarks import peers

    arrays = [y.to_numpy(int) for y in _thousand_days(data)]
    return lambda: [peers.changepoint(y) for y in arrays]


def _thousand_days(data):
    table = pd.read_parquet(data / "panels/wikipedia_parks.parquet").iloc[-1000:]
    return [y for _, y in table.dropna(axis="columns").iloc[:, :20].items()]


def replay(data):
    y = rw.read_series(data / "traffic/matomo_daily_utf16.csv").asfreq("D", fill_value=0)[:-1]
    return lambda: rw.replay(y, start=y.index[-365])


def gold(data):
    price = rw.read_series(data / "market/GLD.csv", "close")
    real_yield = rw.read_series(data / "market/DFII10.csv")
    return lambda: rw.replay(price, real_yield, model="correlation", start="2024-01-01")


def long(_):
    rng = np.random.default_rng(0)
    level = np.repeat(np.resize([500, 800], 1000), 100)
    y = rng.poisson(level * rng.lognormal(0, 0.05, len(level)))
    return lambda: rw.detect(y)


if __name__ == "__main__":
    work = globals()[sys.argv[1]](Path(sys.argv[2]))
    work()
    wall, cpu = time.perf_counter(), time.process_time()
    work()
    print(time.perf_counter() - wall, time.process_time() - cpu)
