"""What a formula can do with dated series. None of it looks ahead, or fills a gap."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from regimewatch.models.job import first_value
from regimewatch.models.periods import CALENDAR_UNITS, DAYS, spacing_of
from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader.calendars import in_common


def combine(operator: Callable[[Any, Any], Any], left: Any, right: Any) -> Any:
    """Arithmetic on numbers or series. Of two series, the faster is averaged."""
    if isinstance(left, pd.Series) and isinstance(right, pd.Series):
        common = in_common([(own.index, own.to_numpy()) for own in (left, right)])
        index = (left, right)[common.slowest].index[common.places[common.slowest]]
        left, right = (pd.Series(values, index) for values in common.values)
    with np.errstate(all="ignore"):
        return operator(left, right)


def log(x: pd.Series) -> pd.Series:
    """The natural logarithm."""
    return np.log(_positive(x))


def diff(x: pd.Series) -> pd.Series:
    """The change since the period before."""
    return x - lag(x)


def returns(x: pd.Series) -> pd.Series:
    """The same as a share: 0.01 is 1%."""
    return _positive(x) / lag(x) - 1


def yoy(x: pd.Series) -> pd.Series:
    """The change since a year before, in percent."""
    period = spacing_of(x.index).period
    if period in CALENDAR_UNITS:
        return 100 * (_positive(x) / _periods_back(x, round(DAYS["year"] / DAYS[period])) - 1)
    then = x.index - (pd.Timedelta(weeks=52) if period == "week" else pd.DateOffset(years=1))
    before = x.reindex(then, method="ffill", tolerance=pd.Timedelta(days=6))
    return 100 * (_positive(x) / before.to_numpy() - 1)


def lag(x: pd.Series, n: int = 1) -> pd.Series:
    """The value `n` periods before. Days count by rows, since markets close."""
    period, days = spacing_of(x.index)
    return x.shift(n) if period == "day" else _periods_back(x, n * round(days / DAYS[period]))


def weekly(x: pd.Series) -> pd.Series:
    """The mean of each week that ends on a Friday, dated by that day as on FRED."""
    return _means(x, "week", "W-FRI", "end")


def monthly(x: pd.Series) -> pd.Series:
    """The mean of each month, dated by its first day."""
    return _means(x, "month", "M", "start")


def _periods_back(x: pd.Series, count: int) -> Any:
    """By date and not by rows, because periods can be missing: US CPI has no October 2025."""
    periods = x.index.to_period(CALENDAR_UNITS.get(spacing_of(x.index).period, "W"))
    by_period = x.groupby(periods).last()
    return pd.Series(by_period.reindex(periods - count).to_numpy(), x.index)


def _means(x: pd.Series, period: Any, unit: str, dated_by: str) -> pd.Series:
    own = spacing_of(x.index).period
    if DAYS[own] >= DAYS[period]:
        return x
    means = x.groupby(x.index.to_period(unit)).mean()
    # The last period is over once the next value would fall outside it.
    step: Any = pd.Timedelta(weeks=1) if own == "week" else pd.Timedelta(days=1)
    if own == "day" and (x.index.day_of_week < 5).all():
        step = pd.offsets.BDay()
    means = means[means.index < (x.index[-1] + step).to_period(unit)]
    return means.set_axis(means.index.to_timestamp(how=dated_by).normalize())


def _positive(x: pd.Series) -> pd.Series:
    if (x <= 0).any():
        raise InputError(f"needs values above 0, and got {first_value(x.index, x.values, x <= 0)}")
    return x


FUNCTIONS: dict[str, Callable[..., pd.Series]] = {
    each.__name__: each for each in (log, diff, returns, yoy, lag, weekly, monthly)
}
