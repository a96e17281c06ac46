"""What the dates say about a daily series: its weekly patterns, its months and its holidays.

These are divided out in NumPy before the compiled model sees the series, since they depend on
dates and countries, and most series have none of them.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import median_filter

from regimewatch.models.job import Floats, Ints, Job
from regimewatch.models.traffic.holidays import Days, holiday_effect, holidays_over
from regimewatch.models.traffic.patterns import weekly_patterns

MONTH = 31
FEWEST_MONTHS = 4
PLAIN_CYCLE = 6.0  # times the variance that chance gives the means of its days
CLOSED = 0.05  # a day that is expected to bring under this share says nothing about the level


class Known(NamedTuple):
    """A series' factor for each observation, and where its weekly pattern changes."""

    factor: Floats
    new_patterns: list[int]

    @classmethod
    def none(cls, length: int) -> "Known":
        """For a series that is not daily."""
        return cls(np.ones(length), [])

    def divided(self, y: Floats) -> Floats:
        """`y` without the factors. On closed days, the open ones around stand in."""
        is_open = self.factor > CLOSED
        if is_open.all():
            return y / self.factor
        kept = np.flatnonzero(is_open)
        return np.interp(np.arange(len(y)), kept, y[kept] / self.factor[kept])


def known_factors(job: Job, counts: Floats, slots: Ints) -> Known:
    """For daily `counts`, on the grid of `slots`."""
    starts, factor = weekly_patterns(counts, slots)
    if job.period != "day" or len(counts) < 2 * MONTH:
        return Known(factor, starts)
    days = days_of(job)
    passing, noise = _passing(Known(factor, starts).divided(counts), slots % 7)
    effect = np.zeros(len(days))
    if len(days) >= FEWEST_MONTHS * MONTH:
        effect += _cycle(passing, noise, (days - days.astype("M8[M]")).astype(int))
    if job.options.countries:
        known = holidays_over(days, job.options.countries)
        effect += holiday_effect(days, passing - effect, noise, known)
    return Known(factor * np.exp(effect), starts)


def has_cycle(job: Job) -> bool:
    """Whether a dated series plainly follows the days of the week or month, or the hours."""
    if job.spacing is None or job.spacing.days > 1 or len(job.y) < MONTH:
        return False
    index = job.index
    stray = job.y - median_filter(job.y, MONTH, mode="mirror")
    keys = [index.hour] if job.spacing.days < 1 else [index.day_of_week, index.day]
    return any(_cycle(stray, _noise(stray), np.asarray(key)).any() for key in keys)


def on_holidays(job: Job) -> NDArray[np.bool_]:
    """Which observations fall on a public holiday of the job's countries."""
    if not job.options.countries or job.spacing is None or job.spacing.days > 1:
        return np.zeros(len(job.y), bool)
    days = days_of(job)
    return holidays_over(days, job.options.countries).among(days)


def days_of(job: Job) -> Days:
    """Each observation's day, by the series' own clock."""
    index = job.index if job.index.tz is None else job.index.tz_localize(None)
    days: Days = index.to_numpy().astype("M8[D]")
    return days


def _passing(counts: Floats, weekday: Ints) -> tuple[Floats, float]:
    """Each day's log against the month around it and its weekday, and the usual size of that."""
    logs = np.log(counts + 1)
    rough = _means(logs, weekday)
    rest = logs - (rough - rough.mean())[weekday]
    rest -= median_filter(rest, MONTH, mode="mirror")
    noise = _noise(rest)
    rest -= _means(np.clip(rest, -3 * noise, 3 * noise), weekday)[weekday]
    return rest, noise


def _cycle(stray: Floats, noise: float, key: Ints) -> Floats:
    """Each observation's mean over those with the same key, if the means plainly differ."""
    tamed = np.clip(stray, -3 * noise, 3 * noise)
    tamed -= tamed.mean()
    effect = _means(tamed, key)[key]
    groups = int(np.count_nonzero(np.bincount(key)))
    chance = np.sum((tamed - effect) ** 2) / max(len(key) - groups, 1) * (groups - 1)
    if len(key) < FEWEST_MONTHS * groups or not effect @ effect > PLAIN_CYCLE * chance:
        return np.zeros(len(key))
    # The median, since a day that always stands far out was clipped above.
    medians = {own: np.median(stray[key == own]) for own in np.unique(key)}
    return np.array([medians[own] for own in key])


def _means(values: Floats, key: Ints) -> Floats:
    return np.bincount(key, values) / np.maximum(np.bincount(key), 1)


def _noise(stray: Floats) -> float:
    return float(1.48 * np.partition(np.abs(stray), len(stray) // 2)[len(stray) // 2])
