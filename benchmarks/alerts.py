"""How often alerts are false and how soon true ones come, by replaying simulated and real nights.

    python -m benchmarks.alerts [--quick | --share X] [--seed N] [--data FOLDER] [PART ...]

Figures use seed 3. `benchmarks.incidents` measures the same on many real series.
"""

import argparse
import math
import os
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd

import regimewatch as rw
from regimewatch.models import simulate

YEAR = 365
PAGES = 300
QUICK = 0.05  # the share of the series that --quick simulates


class Figure(NamedTuple):
    """A measurement, and the most that it may be."""

    what: str
    value: float
    most: float = math.inf


class Trial(NamedTuple):
    """How much to simulate, from which seed, and where the real files are."""

    seed: int = 3
    share: float = 1.0
    data: Path | None = None

    def seeds(self, part: int, count: int) -> list[np.random.Generator]:
        """A generator for each of a part's series."""
        return np.random.default_rng([self.seed, part]).spawn(math.ceil(count * self.share))


def traffic(rng: np.random.Generator, days: int, steps: dict[int, float]) -> pd.Series:
    """A random site's daily counts."""
    return simulate.traffic(rng, days, steps, simulate.random_site(rng))


def alerts(y: pd.Series | pd.DataFrame, x: pd.Series | None = None, *, start: int) -> pd.DataFrame:
    """Every alert after a first night that sees `start` rows."""
    return rw.replay(y, x, start=y.index[start - 1])


def announced(table: pd.DataFrame) -> pd.DataFrame:
    """The alerts that tell of something new."""
    return table[~table["kind"].isin(["recovery", "retraction"])]


def quiet(trial: Trial) -> Iterator[Figure]:
    """Two years of traffic without a change, watched from its 30th day."""
    sites = [traffic(rng, 2 * YEAR, {}) for rng in trial.seeds(0, 55)]
    raised = sum(len(announced(alerts(y, start=30))) for y in sites)
    years = len(sites) * (2 * YEAR - 30) / YEAR
    yield Figure(f"Alerts a series-year, in {years:.0f} without a change", raised / years, 0.1)


def steps(trial: Trial) -> Iterator[Figure]:
    """A lasting step in a site's second year, followed for 45 nights."""
    told: list[pd.DataFrame] = []

    def delays(part: int, count: int, factor: float) -> np.ndarray:
        days = []
        for rng in trial.seeds(part, count):
            at = int(rng.integers(YEAR, 2 * YEAR - 60))
            y = traffic(rng, at + 45, {at: factor})
            table = alerts(y, start=at - 3)
            way = table["direction"] == ("up" if factor > 1 else "down")
            told.append(table[way & (table["raised_on"] >= y.index[at])])
            nights = announced(told[-1])["raised_on"]
            days.append((nights.min() - y.index[at]).days if len(nights) else math.inf)
        return np.array(days)

    fall, collapse, rise = delays(1, 200, 0.7), delays(2, 50, 0.1), delays(3, 50, 1.5)
    yield Figure(f"Median days to the alert, {len(fall)} drops of 30%", np.median(fall), 6)
    yield Figure("Share of them not announced within 14 days", np.mean(fall > 14), 0.1)
    yield Figure(f"Most days to the alert, {len(collapse)} drops of 90%", collapse.max(), 3)
    yield Figure(f"Median days to the alert, {len(rise)} rises of 50%", np.median(rise))
    twice = np.mean([len(announced(table)) > 1 for table in told])
    yield Figure(f"Share of these {len(told)} changes announced twice", twice, 0.02)
    yield Figure("Share withdrawn", np.mean([(t["kind"] == "retraction").any() for t in told]))


def markets(trial: Trial) -> Iterator[Figure]:
    """Pairs with fat tails and moving volatility, watched for two years after four."""
    year, raised, late = 261, [], []
    for rng in trial.seeds(4, 20):
        pair = simulate.market_pair(rng, 6 * year, {0: rng.uniform(-0.7, 0.3)})
        raised.append(len(announced(alerts(*pair, start=4 * year))) / 2)
    yield Figure(f"Alerts a year, {len(raised)} change-free market pairs", np.mean(raised), 0.1)
    for rng in trial.seeds(5, 7):
        y, x = simulate.market_pair(rng, 6 * year, {0: -0.5, 4 * year: -0.1})
        nights = announced(alerts(y, x, start=4 * year))["raised_on"]
        late.append((nights.min() - y.index[4 * year]).days if len(nights) else math.inf)
    yield Figure(f"Median days to the alert, {len(late)} moves of 0.4 in r", np.median(late), 180)


def pages(trial: Trial) -> Iterator[Figure]:
    """One site's pages: a year without a change from their 90th day, and a drop that they share."""

    def messages(part: int, days: int, shared: dict[int, float], start: int) -> int:
        site = {
            page: traffic(rng, days, shared) for page, rng in enumerate(trial.seeds(part, PAGES))
        }
        return int(alerts(pd.DataFrame(site), start=start)["message_id"].nunique())

    count = math.ceil(PAGES * trial.share)
    yield Figure(
        f"Messages in a year, {count} change-free pages", messages(6, 90 + YEAR, {}, 90), 2
    )
    shared = messages(7, YEAR + 45, {YEAR: 0.7}, YEAR - 3)
    yield Figure("Messages in the 45 days after they all drop 30%", shared, 2)


def real(trial: Trial) -> Iterator[Figure]:
    """The long real series, each watched for its last two years, but never in its first."""
    if trial.data is None:
        return
    for name, (y, x) in real_series(trial.data).items():
        start = max(y.index[YEAR], y.index[-1] - pd.Timedelta(days=2 * YEAR))
        years = (y.index[-1] - start).days / YEAR
        sent = rw.replay(y, x, start=start).query("kind != 'recovery'")["message_id"].nunique()
        yield Figure(f"Messages a year over {years:.1f} years, {name}", sent / years, 4)


def real_series(data: Path) -> dict[str, tuple[pd.Series, pd.Series | None]]:
    """Each real series of over two years, with its partner if it has one."""
    files = data / "traffic"
    articles = files / "wikipedia_tool_two_articles.csv"
    single = {
        "StatCounter": rw.read_series(files / "statcounter_daily_website_visitors.csv"),
        **{name: rw.read_series(articles, name) for name in pd.read_csv(articles).columns[1:]},
        "Peyton Manning": np.exp(
            rw.read_series(files / "prophet_wp_log_peyton_manning.csv")
        ).round(),
        "Matomo": rw.read_series(files / "matomo_daily_utf16.csv"),
        "GA4": rw.read_series(files / "ga4_report_nthday_947d.csv"),
    }
    gold, real_yield = (
        rw.read_series(data / "market" / name) for name in ("GLD.csv", "DFII10.csv")
    )
    return {name: (y, None) for name, y in single.items()} | {"GLD and DFII10": (gold, real_yield)}


def speed(trial: Trial) -> Iterator[Figure]:
    """The second year of one series, once the programs are compiled."""
    y = traffic(trial.seeds(8, 1)[0], 2 * YEAR, {500: 0.7})
    alerts(y, start=YEAR)
    began = time.perf_counter()
    alerts(y, start=YEAR)
    yield Figure("Seconds to replay a year of one series", time.perf_counter() - began, 3)


PARTS: dict[str, Callable[[Trial], Iterator[Figure]]] = {
    part.__name__: part for part in (quiet, steps, markets, pages, real, speed)
}


def main() -> None:
    """Print each figure beside its target."""
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=", ".join(PARTS))
    parser.add_argument("--quick", action="store_true", help="simulate a twentieth as much")
    parser.add_argument("--share", type=float, default=1.0, help="simulate this share as much")
    parser.add_argument("--seed", type=int, default=Trial().seed)
    parser.add_argument("--data", type=Path, default=os.environ.get("REGIMEWATCH_TEST_DATA"))
    given = parser.parse_args()
    trial = Trial(given.seed, QUICK if given.quick else given.share, given.data)
    for name in given.parts or PARTS:
        for what, value, most in PARTS[name](trial):
            verdict = (
                "" if most == math.inf else f"{'met' if value <= most else 'MISSED'}: {most:g}"
            )
            print(f"{what:<70}{value:>8.3g}  {verdict}", flush=True)


if __name__ == "__main__":
    main()
