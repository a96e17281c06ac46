"""Seeded series with known changes, for the demo, the tests and the benchmarks."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd

from regimewatch.models.job import Floats

Seed = int | np.random.Generator


class Site(NamedTuple):
    """What a simulated site's daily traffic is like."""

    level: float = 1000.0  # visits a day
    noise: float = 0.12  # the standard deviation of the log rate
    persistence: float = 0.25  # its lag-one correlation
    weekend: float = 0.7  # Saturday's and Sunday's share of a weekday
    spikes: float = 0.01  # the share of days with 2 to 6 times the traffic
    decay: float = 0.0  # the share of a spike's extra traffic that is left a day later
    growth: float = 0.0  # in a year


def random_site(seed: Seed) -> Site:
    """20 to 50,000 a day, noise of 0.08 to 0.16, persistence up to 0.5, and growth in a third."""
    rng = np.random.default_rng(seed)
    return Site(
        level=float(np.exp(rng.uniform(np.log(20), np.log(50_000)))),
        noise=rng.uniform(0.08, 0.16),
        persistence=rng.uniform(0.0, 0.5),
        weekend=rng.uniform(0.5, 1.2),
        growth=rng.uniform(0.0, 0.5) * (rng.random() < 1 / 3),
    )


def random_steps(seed: Seed, days: int, count: int, apart: int = 30) -> dict[int, float]:
    """`count` steps up or down by a factor of 1.35 to 2, `apart` from each other and the ends."""
    rng = np.random.default_rng(seed)
    slack = np.sort(rng.integers(0, days - (count + 1) * apart + 1, count))
    factors = rng.uniform(1.35, 2.0, count) ** rng.choice([-1, 1], count)
    return dict(
        zip((slack + apart * np.arange(1, count + 1)).tolist(), factors.tolist(), strict=True)
    )


def traffic(
    seed: Seed,
    days: int = 730,
    steps: Mapping[int, float] | None = None,
    site: Site | None = None,
    start: str = "2024-01-01",
) -> pd.Series:
    """Daily counts whose rate is multiplied by `steps[day]` from each such day on."""
    rng, site = np.random.default_rng(seed), site or Site()
    index = pd.date_range(start, periods=days, name="date")
    weekday = np.exp(rng.normal(0, 0.04, 7)) * np.where(np.arange(7) < 5, 1.0, site.weekend)
    shocks = rng.normal(0, site.noise * np.sqrt(1 - site.persistence**2), days)
    spikes = (rng.random(days) < site.spikes) * rng.uniform(1, 5, days)
    rate = site.level * (weekday / weekday.mean())[index.day_of_week]
    rate *= np.exp(_carried(shocks, site.persistence)) * (1 + _carried(spikes, site.decay))
    rate *= (1 + site.growth) ** (np.arange(days) / 365.25)
    for day, factor in (steps or {}).items():
        rate[day:] *= factor
    return pd.Series(rng.poisson(rate), index=index, name="visits")


def market_pair(
    seed: Seed,
    days: int = 2000,
    correlations: Mapping[int, float] | None = None,
    start: str = "2018-01-01",
    *,
    rough: bool = True,
) -> tuple[pd.Series, pd.Series]:
    """A price and a rate on business days, whose changes have `correlations[day]` from that day.

    A `rough` pair has Student tails with 5 degrees of freedom, volatility that moves about
    threefold, and a rate rounded to a hundredth.
    """
    rng = np.random.default_rng(seed)
    rho = np.zeros(days)
    for day, value in sorted((correlations or {}).items()):
        rho[day:] = value
    first, second = rng.normal(size=(2, days))
    moves = np.stack([first, rho * first + np.sqrt(1 - rho**2) * second])
    if rough:
        shared, *own = (_carried(rng.normal(0, 0.04, days), 0.99) for _ in range(3))
        moves *= np.exp(shared + np.array(own)) * np.sqrt(3 / rng.chisquare(5, days))
    index = pd.bdate_range(start, periods=days, name="date")
    price, rate = 1500 * np.exp(np.cumsum(0.009 * moves[0])), 1 + np.cumsum(0.045 * moves[1])
    rate = rate.round(2) if rough else rate
    return pd.Series(price, index, name="price"), pd.Series(rate, index, name="rate")


def _carried(shocks: Floats, share: float) -> Floats:
    """Each shock, plus `share` of the total a step earlier."""
    from scipy.signal import lfilter  # slow to import

    return np.asarray(lfilter([1.0], [1.0, -share], shocks))
