"""Which dates of several series stand for the same period."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimewatch.models.job import Floats, Ints
from regimewatch.models.options import Period
from regimewatch.models.periods import CALENDAR_UNITS, DAYS, period_lasting, spacing_of

MONDAY, FRIDAY, SUNDAY = 0, 4, 6
_CLEARLY = 2.5  # standard errors, by which the data must favour the unusual dating of weeks

Dated = tuple[pd.DatetimeIndex, Floats]


class Common(NamedTuple):
    """Series over the periods that they all have."""

    periods: list[Period | None]  # that each one's rows last; None if a day has several
    slowest: int  # the series that sets the period
    places: list[Ints]  # in each series, of its first row in each period
    values: list[Floats]
    ending: bool  # whether the slowest's dates are the last days of weeks


def in_common(series: Sequence[Dated], combine: str = "mean") -> Common:
    """Average or sum the faster series over the slowest one's periods."""
    periods = [_period(index) for index, _ in series]
    slowest = int(np.argmax([DAYS[period] if period else 0 for period in periods]))
    usual = _common(series, periods, slowest, combine, _ends_weeks(series[slowest][0]))
    weekday = series[slowest][0][-1].day_of_week
    if periods[slowest] != "week" or set(periods) == {"week"} or weekday == FRIDAY:
        return usual
    # Sources date a week by either end, and only the data can tell which.
    other = _common(series, periods, slowest, combine, not usual.ending)
    margin = _CLEARLY * np.sqrt(2 / max(len(usual.values[0]), 1))
    return other if _closeness(other) > _closeness(usual) + margin else usual


def _ends_weeks(index: pd.DatetimeIndex) -> bool:
    """Weeks start on a Sunday or Monday, so any other day is likelier to end one, as on FRED."""
    return index[-1].day_of_week not in (SUNDAY, MONDAY)


def _period(index: pd.DatetimeIndex) -> Period | None:
    days = spacing_of(index).days
    return period_lasting(days) if days >= 1 else None


def _common(
    series: Sequence[Dated], periods: list[Period | None], slowest: int, combine: str, ending: bool
) -> Common:
    period = periods[slowest]
    anchor = series[slowest][0][-1] - pd.Timedelta(days=0 if ending else 1)
    week = f"W-{anchor.day_name()[:3].upper()}"
    unit = {**CALENDAR_UNITS, "week": week, "day": "D"}.get(str(period), "ns")
    grouped = []
    for k, (index, values) in enumerate(series):
        days = index.tz_localize(None)
        if (
            periods[k] == period == "week"
            and days[-1].day_of_week != (anchor.day_of_week + (not ending)) % 7
        ):
            days += pd.Timedelta(days=-3 if _ends_weeks(index) else 3)  # to the week's middle
        numbers, first, counts = np.unique(
            days.to_period(unit).asi8, return_index=True, return_counts=True
        )
        sums = np.add.reduceat(values, first)
        grouped.append((numbers, first, sums if combine == "sum" else sums / counts))
    shared: NDArray[np.int64] = grouped[0][0]
    for numbers, _, _ in grouped[1:]:
        shared = np.intersect1d(shared, numbers, assume_unique=True)
    kept = [(first, values, numbers.searchsorted(shared)) for numbers, first, values in grouped]
    places, combined = [first[at] for first, _, at in kept], [own[at] for _, own, at in kept]
    return Common(periods, slowest, places, combined, ending)


def _closeness(common: Common) -> float:
    """How closely the slowest series' changes follow another's, as Fisher's z."""
    changes = pd.DataFrame(dict(enumerate(common.values))).diff()
    r = changes.corr("spearman")[common.slowest].drop(common.slowest).abs().fillna(0).max()
    return float(np.arctanh(min(r, 0.999)))
