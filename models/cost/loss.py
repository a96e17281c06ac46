"""What a change cost: expected less observed, with a 90% interval."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from regimewatch.models.cost.forecast import Calendar, forecast
from regimewatch.models.job import Floats
from regimewatch.models.moments import Moments

_DAYS_SEEN = 4 * 364


class Cost(NamedTuple):
    """A gain is a negative loss."""

    expected: Floats  # for each observation of the stretch, had nothing changed
    lost: float
    low: float
    high: float


def cost_of(
    y: Floats,
    index: pd.Index,
    start: int,
    end: int | None = None,
    shape: Floats | None = None,
    controls: Floats | None = None,
) -> Cost:
    """The cost of `y[start:end]`, from `y[:start]`, which must hold a value. NaN is skipped.

    `shape` is what each observation would be at a level of 1, such as a ratio's trials. Without
    one, the week's is learnt. `controls` is (series, observations).
    """
    moments = Moments(index[:end])
    days, slots = moments.days, moments.slots
    year = round((364 if days < 28 else 365.25) / days) if days and days < 200 else None
    calendar = Calendar(max(1 / (days or 1), 0.4), moments.cycles, year)
    first = min(
        int(slots.searchsorted(slots[start] - _DAYS_SEEN * calendar.day)), max(start - 8, 0)
    )
    slots = slots[first:] - slots[first]
    before, after = max(int(slots[start - first]), 1), slots[start - first :]

    def spread(values: Floats, fill: float = np.nan) -> Floats:
        grid = np.full((*values.shape[:-1], max(slots[-1], before) + 1), fill)
        grid[..., slots] = values[..., first:end]
        return grid

    lift = _lift(y[:start])
    others = None if controls is None else spread(controls + _lift(controls)[:, None])
    exposure = None if shape is None else spread(shape, 0.0)
    found = forecast(spread(y + lift), before, calendar, exposure, others)
    expected, observed = found.expected[np.maximum(after - before, 0)], y[start:end] + lift
    known = ~np.isnan(observed)
    total, seen = expected[known].sum(), observed[known].sum()
    return Cost(expected - lift, *(float(total * x - seen) for x in (1, found.low, found.high)))


def _lift(values: Floats) -> Floats:
    """Series that go below zero are raised so far that shares of them act as differences."""
    low, high = np.nanmin(values, axis=-1), np.nanmax(values, axis=-1)
    return np.where(low < 0, 10 * (high - low) - 2 * low, 0.0)
