"""The demo's folder and its simulated data."""

from datetime import date, timedelta
from itertools import chain, count
from os.path import lexists
from pathlib import Path
from typing import NamedTuple

import pandas as pd

from regimewatch.models.simulate import Site, market_pair, traffic
from regimewatch.models.simulated_shop import Mishap, shop

SETTINGS = "regimewatch.toml"

_OURS = (SETTINGS, "regimes.duckdb", "regimes.html", "simulated")
_DAYS, _RISE, _FALL = 560, 200, 546  # the blog's length, and the days on which it changes
_TRADING_DAYS, _REVERSAL = 2000, 1300


class Demo(NamedTuple):
    """What was simulated."""

    first_night: date  # before the blog's fall
    truth: list[str]


def free_folder(wanted: Path) -> Path:
    """`wanted`, or else a new folder inside it, so that no file is ever overwritten."""
    folders = chain([wanted], (wanted / f"demo-{n}" for n in count(2)))
    return next(folder for folder in folders if not any(lexists(folder / name) for name in _OURS))


def write_data(folder: Path, today: date) -> Demo:
    """Write the same series every time, moved by whole weeks so that they end in the last one."""
    gold, rate = market_pair(1, _TRADING_DAYS, {0: -0.7, _REVERSAL: 0.3})
    blog = traffic(2, _DAYS, {_RISE: 2.0, _FALL: 0.5}, Site(noise=0.08))
    gold, rate, blog = (_ending_before(today, series) for series in (gold.round(2), rate, blog))
    (folder / "simulated").mkdir(parents=True)
    for name, series in {"gold": gold, "real_yield": rate, "blog": blog}.items():
        series.to_csv(folder / "simulated" / f"{name}.csv")
    lost = Mishap({"channel": "Organic Search", "device": "mobile"}, _FALL, None, 0.3)
    shop(3, blog.index, [lost], {"products": 4, "docs": 3}).to_csv(
        folder / "simulated" / "shop.csv"
    )
    release = f"date,name\n{blog.index[_FALL - 1]:%Y-%m-%d},Release 4.2\n"
    (folder / "simulated" / "events.csv").write_text(release, encoding="utf-8")
    rise, fall, reversal = (
        day.date() for day in (blog.index[_RISE], blog.index[_FALL], gold.index[_REVERSAL])
    )
    return Demo(
        first_night=fall - timedelta(days=1),
        truth=[
            f"gold's correlation with the yield goes from -0.7 to 0.3 on {reversal}",
            f"the blog's traffic doubles on {rise}, and halves on {fall}",
            "on that day too, the shop loses 70% of its mobile visitors from search",
        ],
    )


def _ending_before(today: date, series: pd.Series) -> pd.Series:
    weeks = ((today - series.index[-1].date()).days - 1) // 7
    return series.shift(7 * weeks, freq="D")
