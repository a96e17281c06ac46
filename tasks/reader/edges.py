"""Whether a file shows its first and last periods whole. None means that it does not say."""

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimewatch.models.options import Period
from regimewatch.models.periods import SHORTEST
from regimewatch.tasks.reader.dates.row_times import DAY, RowTimes
from regimewatch.tasks.reader.periods import Days, shift
from regimewatch.tasks.reader.remarks import Range

Edges = tuple[bool | None, bool | None]


def find_edges(
    times: RowTimes,
    values: NDArray[np.float64],
    days: Days,
    period: Period,
    stated: Range | None,
) -> Edges:
    """`values` are (series, rows), and `days` the distinct days of the rows, in order."""
    if period != "day":
        return _edges_of_periods(days, period, stated, times.last_day)
    seconds = times.stamps.view(np.int64) % DAY
    is_hourly = np.ptp(seconds) > 0 and len(pd.unique(times.stamps)) > 1.5 * len(days)
    return _edges_of_hours(times.stamps, values) if is_hourly else (None, None)


def _edges_of_hours(stamps: NDArray[np.datetime64], values: NDArray[np.float64]) -> Edges:
    """A day is whole if it runs as long as the others. Tools fill the hours to come with zeros."""
    days, times = np.divmod(stamps.astype(np.int64), DAY)
    first, last = days == days.min(), days == days.max()
    if first.all():
        return None, None
    active = (np.nan_to_num(values) != 0).any(axis=0)
    slack = 1800  # for rows that are events, and so fall at no fixed time
    starts = times[first].min() <= times.min() + slack
    ends = times[last & active].max(initial=-DAY) >= times.max() - slack
    return bool(starts), bool(ends)


def _edges_of_periods(
    days: Days, period: Period, stated: Range | None, last_day: np.datetime64 | None
) -> Edges:
    """Part periods show in a short step, or against the range that the file states."""
    steps = np.diff(days).astype(int)
    shortest = 7 if period == "week" else SHORTEST[period]
    first = False if len(steps) and steps[0] < shortest else None
    last = False if len(steps) and steps[-1] < shortest else None
    if stated:
        first = first if first is False else bool(np.datetime64(stated.start) <= days[0])
        last_day = np.datetime64(stated.end)
    if last_day is not None and last_day < shift(days[-1], np.array([1]), period)[0] - 1:
        last = False
    return first, last
