"""Real work, timed in whichever Regimewatch is first on the path. `benchmarks.against` runs it.

It uses only what release 0.1.0 had, and prints the wall and CPU seconds of a warm call, for each
series if there are several.
"""

import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import regimewatch as rw

LEAST_SECONDS = 2  # for which a call is repeated


class Work(NamedTuple):
    call: Callable
    count: int = 1
    warm_up: Callable | None = None  # where the call itself is too slow to make twice


def wikis(data):
    table = pd.read_parquet(data / "panels/wikimedia_sites.parquet")
    return table.loc[:, table.count() > 770]


def many(data):
    table = wikis(data)
    return Work(lambda: rw.detect_many(table, model="counts"), table.shape[1])


def ruptures(data):
    from benchmarks.peers import ruptures_kernel

    arrays = [y.dropna().to_numpy(float) for _, y in wikis(data).items()]
    return Work(lambda: [ruptures_kernel(y) for y in arrays], len(arrays))


def _articles(data):
    table = pd.read_parquet(data / "panels/wikipedia_parks.parquet").iloc[-1000:]
    return [y for _, y in table.dropna(axis="columns").iloc[:, :20].items()]


def _sites(_):
    from benchmarks.timing import site

    return [site(number, 1000) for number in range(20)]


def _counts(load, data):
    series = load(data)
    return Work(lambda: [rw.detect(y, model="counts").changepoints for y in series], len(series))


def _changepoint(load, data):
    from benchmarks.peers import changepoint

    arrays = [y.to_numpy(int) for y in load(data)]
    return Work(lambda: [changepoint(y) for y in arrays], len(arrays))


articles, articles_peer = partial(_counts, _articles), partial(_changepoint, _articles)
sites, sites_peer = partial(_counts, _sites), partial(_changepoint, _sites)


def replay(data):
    y = rw.read_series(data / "traffic/matomo_daily_utf16.csv").asfreq("D", fill_value=0)[:-1]
    return Work(lambda: rw.replay(y, start=y.index[-365]))


def gold(data):
    price = rw.read_series(data / "market/GLD.csv", "close")
    real_yield = rw.read_series(data / "market/DFII10.csv")
    since = partial(rw.replay, price, real_yield, model="correlation", start="2024-01-01")
    # A night of each month meets the same compiled programs as all of them do.
    months = pd.date_range("2024-01-01", price.index[-1] + pd.Timedelta(days=31), freq="MS")
    return Work(since, warm_up=lambda: [rw.detect(price[:end], real_yield) for end in months])


def long(_):
    rng = np.random.default_rng(0)
    level = np.repeat(np.resize([500, 800], 1000), 100)
    y = rng.poisson(level * rng.lognormal(0, 0.05, len(level)))
    return Work(lambda: rw.detect(y))


def main(name, data):
    work, times = globals()[name](Path(data)), []
    (work.warm_up or work.call)()
    while sum(wall for wall, _ in times) < LEAST_SECONDS:
        wall, cpu = time.perf_counter(), time.process_time()
        work.call()
        times.append((time.perf_counter() - wall, time.process_time() - cpu))
    print(*np.median(times, axis=0) / work.count)


if __name__ == "__main__":
    main(*sys.argv[1:])
