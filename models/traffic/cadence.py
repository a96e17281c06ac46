"""How often a series is counted, and what that makes of a cycle, a spike and a regime."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from regimewatch.models.job import Ints, Job

DAYS_IN_YEAR = 365.25
SPARSEST = 8  # periods for each observation, beyond which dates are too irregular to use


class Cadence(NamedTuple):
    """Lengths in periods."""

    cycle: int  # the week or the day; 1 for none
    year: float  # 0 where the series is too short to show a calendar, or undated
    dip: int  # a fall that passes within this many periods is no regime,
    spike: int  # nor is a rise that passes within this many
    periods_per_change: int  # a priori


DAILY = Cadence(7, DAYS_IN_YEAR, 6, 14, 1000)
_BY_DAYS = (  # the typical gap between observations in days, from the longest
    (365.25, Cadence(1, 0, 2, 2, 100)),
    (91.31, Cadence(1, 4, 2, 2, 100)),
    (30.44, Cadence(1, 12, 2, 2, 100)),
    (7.0, Cadence(1, DAYS_IN_YEAR / 7, 2, 4, 300)),
    (1.0, DAILY),
    (1 / 24, Cadence(24, 0, 6, 14, 5000)),
)


def lay_out(job: Job) -> tuple[Ints, Cadence]:
    """Each observation's period, counted from the first, and the cadence."""
    if isinstance(job.index, pd.DatetimeIndex) and len(job.index) > 1:
        stamps = job.index.tz_localize(None).to_numpy()
        days = (stamps - stamps[0]) / np.timedelta64(1, "D")
        gap = np.diff(days).min()
        for period, cadence in _BY_DAYS:
            if not 0.9 * period <= gap <= 1.1 * period:
                continue
            slots = np.rint(days / period).astype(np.int64)
            if slots[-1] < SPARSEST * len(slots) and np.diff(slots).all():
                return slots, cadence if days[-1] > DAYS_IN_YEAR else cadence._replace(year=0)
    # Undated rows may well be days. A weekly cycle that is not there is estimated as none.
    slots = job.rows - job.rows[0]
    regular = slots[-1] < SPARSEST * len(slots) and (np.diff(slots) > 0).all()
    return slots if regular else np.arange(len(slots)), DAILY._replace(year=0)
