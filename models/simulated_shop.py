"""A simulated shop's sessions by channel, device and page, for the demo and the tests."""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple

import numpy as np
import pandas as pd

CHANNELS = {"Organic Search": 0.55, "Direct": 0.25, "Paid Search": 0.12, "Email": 0.08}
DEVICES = {"mobile": 0.62, "desktop": 0.33, "tablet": 0.05}
SECTIONS = {"products": 20, "blog": 10, "docs": 8}  # pages, beside the home page and the basket
_WEEK = np.array([1.1, 1.1, 1.05, 1.05, 1.0, 0.8, 0.9])


class Mishap(NamedTuple):
    """From day `start` up to day `end`, a segment keeps this share. A page may be a prefix."""

    segment: Mapping[str, str]
    start: int
    end: int | None
    kept: float
    of: str = "sessions"  # or "orders", for the rate of conversion alone


def shop(
    seed: int,
    dates: pd.DatetimeIndex,
    mishaps: Sequence[Mishap] = (),
    pages: Mapping[str, int] = SECTIONS,
) -> pd.DataFrame:
    """About 10,000 sessions a day, with a row for each date, channel, device and page."""
    rng = np.random.default_rng(seed)
    paths = [
        "/",
        "/basket",
        *(f"/{name}/{n:02}" for name, size in pages.items() for n in range(size)),
    ]
    sizes = {
        "channel": pd.Series(CHANNELS),
        "device": pd.Series(DEVICES),
        "page": pd.Series(np.r_[6.0, 3.0, rng.lognormal(0, 0.6, len(paths) - 2)], paths),
    }
    leaves = pd.DataFrame(product(*(each.index for each in sizes.values())), columns=list(sizes))
    rates = 10_000 * _WEEK[dates.day_of_week] * rng.lognormal(0, 0.03, len(dates))
    for name, each in sizes.items():  # every value has good and bad days of its own
        own = (each / each.sum()).to_numpy()[:, None] * rng.lognormal(
            0, 0.04, (len(each), len(dates))
        )
        rates = rates * own[each.index.get_indexer(leaves[name])]
    amounts = {"sessions": rates, "orders": np.full(rates.shape, 0.03)}
    amounts["orders"][leaves["device"] == "desktop"] = 0.05
    for segment, start, end, kept, of in mishaps:
        hit = np.ones(len(leaves), bool)
        for name, value in segment.items():
            hit &= leaves[name].str.startswith(value).to_numpy()
        amounts[of][hit, start:end] *= kept
    sessions = rng.poisson(amounts["sessions"])
    rows = leaves.merge(pd.DataFrame({"date": dates}), how="cross")
    rows["sessions"], rows["orders"] = (
        sessions.ravel(),
        rng.binomial(sessions, amounts["orders"]).ravel(),
    )
    return rows.sort_values("date", kind="stable").set_index("date")
