"""Which of several orders of day, month and year a column of dates is written in."""

import numpy as np

from regimewatch.models.periods import spacing_of
from regimewatch.tasks.reader.dates.damage import DateError
from regimewatch.tasks.reader.periods import Days, count_periods
from regimewatch.tasks.reader.remarks import Range


def choose_order(
    readings: list[Days], stated: Range | None, day_first: bool | None, months_named: bool
) -> Days:
    """The reading that alone fits the stated range, or that makes a far fuller calendar.

    `readings` are the days that each order gives, the likeliest first.
    """
    if stated:
        first, last = map(np.datetime64, stated)
        readings = [
            days for days in readings if first <= days.min() <= days.max() <= last
        ] or readings
    # Beside a named month only the day and the year can trade places, which scatters any calendar.
    merit, least = (_density_on_month_edges, 0.0) if months_named else (_density, 0.6)
    best = max(readings, key=merit)
    for rival in readings:
        if (differ := rival != best).any() and merit(best) < max(least, 2 * merit(rival)):
            if day_first is not None:
                return readings[0]
            index = int(differ.argmax())
            raise DateError(
                index,
                f"may be {best[index]} or {rival[index]}. Set day_first = true if the day comes "
                "before the month, or false if after.",
            )
    return best


def _density(days: Days, may_be_yearly: bool = False) -> float:
    """The share of its periods that a reading fills. Yearly rows fall on New Year's Day or Eve."""
    days = np.unique(days)
    period = spacing_of(days).period
    if period == "year" and not may_be_yearly:
        period = "year" if {str(day)[5:] for day in days} <= {"01-01", "12-31"} else "month"
    return len(days) / count_periods(days[0], days[-1], period)


def _density_on_month_edges(days: Days) -> float:
    """A year of "01-Jan-24" is monthly either way, but months are dated by their first or last."""
    on_edge = (days - 1).astype("M8[M]") != (days + 1).astype("M8[M]")
    return 2 * _density(days, may_be_yearly=True) if on_edge.all() else _density(days)
