"""Arithmetic in days, weeks, months, quarters and years."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimewatch.models.options import Period
from regimewatch.models.periods import SHORTEST

Days = NDArray[np.datetime64]

MONTHS = {"month": 1, "quarter": 3, "year": 12}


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
