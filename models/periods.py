"""How far apart a series' dates lie, for the reader, the aligning and the models alike."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimewatch.models.options import Period

DAYS: dict[Period, float] = {"year": 365.25, "quarter": 91.31, "month": 30.44, "week": 7, "day": 1}
# A little under each period's length, for rows that a weekend or a holiday has moved.
SHORTEST: dict[Period, int] = {"year": 360, "quarter": 86, "month": 26, "week": 5, "day": 1}
# pandas' names for the periods that are dated anywhere within themselves.
CALENDAR_UNITS = {"month": "M", "quarter": "Q", "year": "Y"}


class Spacing(NamedTuple):
    """The calendar that a series keeps. Dates that keep none are days."""

    period: Period
    days: float  # from a row to the next, gaps aside: 14 for every second week, 1 / 24 for hours


def spacing_of(dates: pd.DatetimeIndex | NDArray[np.datetime64]) -> Spacing:
    """The spacing of sorted, distinct dates. The first and the last step may be part periods."""
    stamps = local_times(dates) if isinstance(dates, pd.Index) else dates
    days = stamps.astype("M8[D]")
    steps = np.diff(days).astype(int)
    if not len(steps):
        return Spacing("day", 1)
    steps = np.sort(steps[1:-1] if len(steps) > 3 else steps)
    short = _short(steps)
    if short == 0:
        return Spacing("day", float(np.median(np.diff(stamps) / np.timedelta64(1, "D"))))
    period, weeks = period_lasting(short), steps[(steps % 7 == 0) & (steps > 0)]
    if period in CALENDAR_UNITS:  # as against a few busy days, far apart
        if short < 1.3 * SHORTEST[period] or (days == days.astype("M8[M]")).all():
            return Spacing(period, round(short / DAYS[period]) * DAYS[period])
    elif len(weeks) >= (0.5 if period == "week" else 0.6) * len(steps):  # a few may be off the grid
        return Spacing("week", _short(weeks))
    return Spacing("day", short)


def local_times(dates: pd.DatetimeIndex) -> NDArray[np.datetime64]:
    """The dates by their own clock."""
    return np.asarray((dates if dates.tz is None else dates.tz_localize(None)).array)


def period_lasting(days: float) -> Period:
    """The longest period that fits into so many days."""
    return next((period for period, length in SHORTEST.items() if days >= length), "day")


def _short(steps: NDArray[np.int64]) -> int:
    """The shortest of sorted steps, but for one in twenty."""
    return int(steps[(len(steps) - 1) // 20])
