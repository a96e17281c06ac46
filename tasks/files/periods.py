"""Days, weeks, months, quarters and years."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimewatch.tasks.files.options import Period

Days = NDArray[np.datetime64]

MONTHS = {"month": 1, "quarter": 3, "year": 12}
# A little under each period's length, for rows that a weekend or a holiday has moved.
SHORTEST: dict[Period, int] = {"year": 360, "quarter": 86, "month": 26, "week": 5, "day": 1}


def infer_period(days: Days) -> Period:
    """The period of sorted, distinct days. The first and the last step may be part periods."""
    steps = np.diff(days).astype(int)
    if not len(steps):
        return "day"
    inner = steps[1:-1] if len(steps) > 3 else steps
    short = np.quantile(inner, 0.05, method="lower")
    period = period_lasting(short)
    if period == "week":
        regular = np.quantile(inner, 0.5, method="lower") % 7 == 0
    else:  # as against a few busy days, far apart
        regular = short < 1.3 * SHORTEST[period] or (days == days.astype("M8[M]")).all()
    return period if regular else "day"


def period_lasting(days: int) -> Period:
    return next((period for period, length in SHORTEST.items() if days >= length), "day")


def shift(start: np.datetime64, steps: NDArray[np.int64], period: Period) -> Days:
    """The days that lie so many periods after `start`. A month's last day stays the last."""
    day = start.astype("M8[D]")
    if period not in MONTHS:
        return np.asarray(day + steps * (7 if period == "week" else 1))
    month = day.astype("M8[M]")
    months = month + steps * MONTHS[period]
    ends = (months + 1).astype("M8[D]") - 1
    if (day + 1).astype("M8[M]") != month:
        return np.asarray(ends)
    return np.asarray(np.minimum(months.astype("M8[D]") + (day - month), ends))


def count_periods(first: np.datetime64, last: np.datetime64, period: Period) -> int:
    """How many periods run from one day to another, both included."""
    if period in MONTHS:
        return int((last.astype("M8[M]") - first.astype("M8[M]")).astype(int)) // MONTHS[period] + 1
    days = int((last.astype("M8[D]") - first.astype("M8[D]")).astype(int))
    return days // (7 if period == "week" else 1) + 1


def every_period(index: pd.DatetimeIndex, period: Period) -> pd.DatetimeIndex:
    """The index, with a date for each period that it skips."""
    days = index.to_numpy().astype("M8[D]")
    gaps = np.flatnonzero(np.diff(days).astype(int) >= 2 * SHORTEST[period])
    skipped = [
        shift(days[gap], np.arange(1, count_periods(days[gap], days[gap + 1], period) - 1), period)
        for gap in gaps
    ]
    return date_index(np.sort(np.concatenate([days, *skipped])))


def date_index(days: Days) -> pd.DatetimeIndex:
    return pd.DatetimeIndex(days.astype("M8[s]"), name="date")
