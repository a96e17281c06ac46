"""A series' level as it looked from each past period, and how the stretch after that turned out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import solve_banded
from scipy.ndimage import median_filter

from regimewatch.models.job import Floats

_HALF_LIVES = (2.0, 10.0, 70.0)  # days
_CYCLES_SEEN = 16
_TINY = 1e-12


class Levels(NamedTuple):
    """Arrays of (series, periods). A period that is not known has no exposure."""

    values: Floats
    ordinary: Floats  # the values, with bursts and outages drawn in
    exposure: Floats
    floor: Floats  # a rate too small to tell from none
    short: Floats  # log rates, from the periods before each
    middle: Floats
    long: Floats

    def outcome(self, periods: int, ordinary: bool = False) -> Floats:
        """The log rate of so many periods from each on, less the middle level. NaN if unknown."""
        values = self.ordinary if ordinary else self.values
        seen, exposure = _ahead(values, periods), _ahead(self.exposure, periods)
        rates = np.log(seen / (exposure + _TINY) + self.floor)
        return np.where(exposure > 0, rates - self.middle, np.nan)


def levels_of(values: Floats, shape: Floats, per_day: float) -> Levels:
    """`values` are NaN where unknown, and `shape` is what each would be at a rate of 1."""
    exposure = np.where(np.isnan(values), 0, shape)
    values = np.nan_to_num(values)
    unit = np.where(values > 0, values, np.inf).min(axis=1, keepdims=True).clip(max=1)
    rates = _filled(values / (exposure + _TINY), exposure > 0)

    def drawn_in(back: float, forth: float) -> Floats:
        usual = exposure * _medians(rates, int(back * per_day), int(forth * per_day))
        reach = 3 * np.sqrt(unit * (usual + unit))
        return np.asarray(np.clip(values, 0.7 * usual - reach, 1.4 * usual + reach))

    # A level may only look back. An outcome looks both ways, which lets a lasting move stand.
    so_far, ordinary = drawn_in(28, 0), drawn_in(8, 8)
    typical = exposure.sum(1, keepdims=True) / ((exposure > 0).sum(1, keepdims=True) + _TINY)
    floor = unit / (28 * per_day * typical + _TINY)

    def level(half_life: float) -> Floats:
        kept = 0.5 ** (1 / (half_life * per_day))
        seen, exposed = (_fading_sums(each, kept) for each in (so_far, exposure))
        return np.asarray(np.log(seen / (exposed + _TINY**2) + floor))

    return Levels(values, ordinary, exposure, floor, *map(level, _HALF_LIVES))


def _fading_sums(values: Floats, kept: float) -> Floats:
    """sums[t] = values[t - 1] + kept * sums[t - 1]. `scipy.signal` is slow to import."""
    bands, earlier = np.tile([[1.0], [-kept]], values.shape[1]), np.pad(values, [(0, 0), (1, 0)])
    return np.asarray(solve_banded((1, 0), bands, earlier[:, :-1].T, check_finite=False).T)


def cycle_factors(values: Floats, before: int, cycles: tuple[int, ...]) -> Floats:
    """Each period's usual share of its week or day, learnt from those `before`. They average 1."""
    cycle = next((each for each in cycles if before >= 2 * each), 1)
    count = min(before // cycle, _CYCLES_SEEN)
    recent = values[:, before - count * cycle : before].reshape(len(values), count, cycle)
    table = np.ma.masked_invalid(recent)
    means = table.mean(axis=2, keepdims=True)
    usual = np.ma.median(table / means, axis=1)[:, None]  # type: ignore[no-untyped-call]
    shares = np.ma.minimum(table / means, 3 * usual + 1)
    factors = (shares.mean(axis=1) + _TINY).filled(1.0)
    # What chance alone would make of a flat week is taken out.
    chance = (shares.var(axis=1).mean(axis=1, keepdims=True) / count).filled(0.0)
    kept = np.clip(1 - chance / (factors.var(axis=1, keepdims=True) + _TINY), 0, 1)
    factors = 1 + kept * (factors / factors.mean(axis=1, keepdims=True) - 1)
    return np.asarray(factors[:, (np.arange(values.shape[1]) - before) % cycle] + 1e-3)


def _medians(rates: Floats, back: int, forth: int) -> Floats:
    padded = np.pad(rates, ((0, 0), (back, forth)), "symmetric")
    size = back + forth + 1
    medians = np.array([median_filter(row, size) for row in padded])  # fast only in one dimension
    return medians[:, size // 2 : size // 2 + rates.shape[1]]


def _filled(rates: Floats, known: NDArray[np.bool_]) -> Floats:
    places = np.maximum.accumulate(np.where(known, np.arange(rates.shape[1]), 0), axis=1)
    return np.take_along_axis(rates, np.maximum(places, known.argmax(axis=1)[:, None]), axis=1)


def _ahead(values: Floats, periods: int) -> Floats:
    sums = np.cumsum(np.pad(values, ((0, 0), (1, periods - 1))), axis=1)
    return np.maximum(sums[:, periods:] - sums[:, :-periods], 0)
