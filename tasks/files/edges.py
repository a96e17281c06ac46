"""Whether a file shows its first and last periods whole. None means that it does not say."""

from datetime import date

import numpy as np
from numpy.typing import NDArray

from regimewatch.tasks.files.options import Period
from regimewatch.tasks.files.periods import SHORTEST, Days, shift
from regimewatch.tasks.files.timeline import DAY

Edges = tuple[bool | None, bool | None]


def edges_of_hours(stamps: NDArray[np.datetime64], values: NDArray[np.float64]) -> Edges:
    """An edge day is whole if it runs as long as the others. Tools fill hours to come with zeros."""
    days, times = np.divmod(stamps.astype(np.int64), DAY)
    first, last = days == days.min(), days == days.max()
    if first.all():
        return None, None
    active = (np.nan_to_num(values) != 0).any(axis=0)
    slack = 1800  # for rows that are events, and so fall at no fixed time
    starts = times[first].min() <= times.min() + slack
    ends = times[last & active].max(initial=-DAY) >= times.max() - slack
    return bool(starts), bool(ends)


def edges_of_periods(
    days: Days, period: Period, stated: tuple[date, date] | None, last_day: np.datetime64 | None
) -> Edges:
    """Part periods show in a short step, or against the range that the file states."""
    if period == "day":
        return None, None
    steps = np.diff(days).astype(int)
    shortest = 7 if period == "week" else SHORTEST[period]
    first = False if len(steps) and steps[0] < shortest else None
    last = False if len(steps) and steps[-1] < shortest else None
    if stated:
        first = first if first is False else bool(np.datetime64(stated[0]) <= days[0])
        last_day = np.datetime64(stated[1])
    if last_day is not None and last_day < shift(days[-1], np.array([1]), period)[0] - 1:
        last = False
    return first, last
