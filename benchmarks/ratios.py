"""The `ratio` model beside `counts`, on real click-through rates that are halved.

python -m benchmarks.ratios FOLDER [--trials N] [--seed N]
"""

import argparse
from pathlib import Path

import numpy as np
import pandas as pd

import regimewatch as rw

HISTORY, WAIT = 130, 14  # days


def days_to_alert(y, x, at, directions=("down",)):
    model = "counts" if x is None else "ratio"
    told = rw.replay(y, x, start=at - pd.Timedelta(days=3), model=model)
    told = told[told["direction"].isin(directions) & (told["raised_on"] >= at)]
    return (told["raised_on"].min() - at).days if len(told) else np.inf


def trial(rng, site):
    first = rng.integers(HISTORY, len(site) - WAIT)
    site = site.iloc[: first + WAIT]
    clicks, shown, at = site["clicks"], site["impressions"], site.index[-WAIT]
    kept = np.where(site.index < at, 1, 0.5)
    fewer = pd.Series(rng.binomial(clicks, kept), site.index)
    fewer_shown = fewer + rng.binomial(shown - clicks, kept)
    either = ("down", "up")
    return {
        "clicks halved, counts": days_to_alert(fewer, None, at),
        "clicks halved, ratio": days_to_alert(fewer, shown, at),
        "both halved, ratio": days_to_alert(fewer, fewer_shown, at, either),
        "untouched, ratio": days_to_alert(clicks, shown, at, either),
    }


def trials(data, rng, count):
    """Days to the first alert, by site and trial."""
    table = pd.read_parquet(data / "panels" / "search_console.parquet").set_index("date")
    sites = table.sort_index().groupby("site")
    rows = {(name, n): trial(rng, site) for name, site in sites for n in range(count)}
    return pd.DataFrame(rows).T


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of real data")
    parser.add_argument("--trials", type=int, default=20, help="for each site")
    parser.add_argument("--seed", type=int, default=2027)
    given = parser.parse_args()
    days = trials(given.data, np.random.default_rng(given.seed), given.trials)
    for name, rows in [*days.groupby(level=0), ("all", days)]:
        found = (f"{k}: {np.isfinite(v).mean():.0%}, {v.median():g}" for k, v in rows.items())
        print(name, *found, sep=" | ")
    added = np.isfinite(days["both halved, ratio"]) & np.isinf(days["untouched, ratio"])
    print(f"Alerts in {WAIT} days, and median days. Halving both added one in {added.mean():.0%}.")


if __name__ == "__main__":
    main()
