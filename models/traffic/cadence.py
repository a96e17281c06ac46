"""How often a series is counted, and what that makes of a cycle, a spike and a regime."""

from typing import NamedTuple

import numpy as np

from regimewatch.models.job import Ints, Job
from regimewatch.models.periods import DAYS, Spacing, local_times, period_lasting

LONGEST_CYCLE = 100  # periods in a day
FEWEST_WEEKS = 3  # of hourly rows, from which their cycle is the week
SPARSEST = 8  # periods for each observation, beyond which dates are too irregular to use


class Cadence(NamedTuple):
    """Lengths in periods."""

    cycle: int  # the week or the day; 1 for none
    year: float  # 0 where the series is too short to show a calendar, or undated
    dip: int  # a fall that passes within this many periods is no regime,
    spike: int  # nor is a rise that passes within this many
    periods_per_change: int  # a priori


DAILY = Cadence(7, DAYS["year"], 6, 14, 1000)
HOURLY = Cadence(24, 0, 6, 14, 5000)
LONGER = {
    "week": Cadence(1, DAYS["year"] / 7, 2, 4, 300),
    "month": Cadence(1, 12, 2, 2, 100),
    "quarter": Cadence(1, 4, 2, 2, 100),
    "year": Cadence(1, 0, 2, 2, 100),
}


def lay_out(job: Job) -> tuple[Ints, Cadence]:
    """Each observation's period, counted from the first, and the cadence."""
    order = np.arange(len(job.y))
    if job.spacing is None:
        # Undated rows may well be days. A weekly cycle that is not there is estimated as none.
        slots = job.rows - job.rows[0]
        regular = slots[-1] < SPARSEST * len(slots) and (np.diff(slots) > 0).all()
        return slots if regular else order, DAILY._replace(year=0)
    stamps = local_times(job.index)
    days = (stamps - stamps[0]) / np.timedelta64(1, "D")
    step, cadence = _cadence(job.spacing)
    # By the local clock, which traffic follows. The hour that autumn repeats has two rows.
    slots = np.maximum.accumulate(np.rint(days / step).astype(np.int64))
    if step < 1 < cadence.cycle and days[-1] >= 7 * FEWEST_WEEKS:
        cadence = cadence._replace(cycle=7 * cadence.cycle)
    if slots[-1] >= SPARSEST * len(slots):
        return order, cadence._replace(cycle=1, year=0)
    return slots, cadence if days[-1] > DAYS["year"] else cadence._replace(year=0)


def _cadence(spacing: Spacing) -> tuple[float, Cadence]:
    """The days in one period of the grid, and the cadence on it."""
    period, days = period_lasting(spacing.days), spacing.days
    if days < 1:
        return days, HOURLY._replace(cycle=round(1 / days) if days * LONGEST_CYCLE > 1 else 1)
    if period == "day":
        return 1, DAILY
    year = LONGER[period].year / round(days / DAYS[period]) if period == spacing.period else 0
    return days, LONGER[period]._replace(year=year if year >= 4 else 0)
