"""The calendar of a series: what each date stands for, and when its value becomes known."""

from datetime import date

import pandas as pd

from regimewatch.models.options import Period
from regimewatch.models.periods import CALENDAR_UNITS

_RELEASE_DAYS = 15  # CPI, the slowest common monthly series, is out by the 15th of the next month


def last_days(index: pd.DatetimeIndex, period: Period) -> pd.DatetimeIndex:
    """The day on which each row's period ends. A week is taken to be dated by its first day."""
    if period in CALENDAR_UNITS:
        return index.to_period(CALENDAR_UNITS[period]).end_time.normalize()
    return index.normalize() + pd.Timedelta(days=6 if period == "week" else 0)


def has_ended(row: pd.Timestamp, period: Period, by: date | None = None) -> bool:
    """Whether a row's period was over before that day, by default today, began."""
    return bool(last_days(pd.DatetimeIndex([row]), period)[0].date() < (by or date.today()))


def published_on(
    index: pd.DatetimeIndex, period: Period, business_lag: bool = False
) -> pd.DatetimeIndex:
    """The first night on which each row would have been known.

    A night closes its date, so it knows that day's value, unless `business_lag` says that days
    come out on the next business day.
    """
    ends = last_days(index, period)
    if period in CALENDAR_UNITS:
        return ends + pd.Timedelta(days=_RELEASE_DAYS)
    return ends + pd.offsets.BDay() if business_lag and period == "day" else ends


def known_rows(
    index: pd.DatetimeIndex, as_of: date, period: Period, business_lag: bool = False
) -> int:
    """How many of the first rows the night of `as_of` may use."""
    # What is in hand tonight has been published, whatever the usual lag. Twelve hours behind
    # UTC is the last place where it can still be that date.
    tonight = as_of >= (pd.Timestamp.now("UTC") - pd.Timedelta(hours=12)).date()
    known = index if tonight else published_on(index, period, business_lag)
    return int(known.searchsorted(pd.Timestamp(as_of), side="right"))
