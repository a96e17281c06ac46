"""The dates that a caller names, among dates or numbers that keep a regular step."""

from functools import cached_property
from typing import Any

import numpy as np
import pandas as pd

from regimewatch.models.errors import FitError
from regimewatch.models.job import Ints
from regimewatch.models.periods import spacing_of


def times_of(column: pd.Series) -> tuple[Ints, pd.Index]:
    """Each row's place among the distinct times, and those in order. Numbers stay numbers."""
    which, times = pd.factorize(column)
    if (which < 0).any():
        raise FitError(f"Row {column.index[which.argmin()]} has no {column.name or 'date'}.")
    times = pd.Index(np.asarray(times)) if isinstance(times, pd.CategoricalIndex) else times
    if isinstance(times, pd.PeriodIndex):
        times = times.to_timestamp()
    if times.dtype.kind not in "iuf" and not isinstance(times, pd.DatetimeIndex):
        try:
            times = _parsed(times)
        except (TypeError, ValueError):
            raise FitError(
                f"{column.name or 'The index'} must hold dates, or text like 2025-01-31, "
                f"but starts with {times[0]!r}."
            ) from None
    order, times = pd.factorize(times, sort=True)
    return order[which], times


def _parsed(times: pd.Index) -> pd.DatetimeIndex:
    """Where the offset from UTC changes with the season, the wall clock is kept."""
    labels = times.astype(object)
    try:
        return pd.DatetimeIndex(pd.to_datetime(labels, format="ISO8601"))
    except ValueError:
        clock = labels.map(str).str.replace(r"(:\d\d)[+-]\d\d:?\d\d$", r"\1", regex=True)
        return pd.DatetimeIndex(pd.to_datetime(clock, format="ISO8601"))


class Moments:
    """Distinct times in order."""

    def __init__(self, times: pd.Index) -> None:
        self.times = times
        self.days = spacing_of(times).days if isinstance(times, pd.DatetimeIndex) else None

    @cached_property
    def slots(self) -> Ints:
        """Each time's period, from 0. They follow the wall clock, as the cycles do."""
        if not self.days or self.days > 7:
            return np.arange(len(self.times))
        clock = self.times.tz_localize(None)
        clock = clock.normalize() if self.days >= 1 else clock
        slots = np.rint((clock - clock[0]) / pd.Timedelta(days=1) / self.days).astype(int)
        return np.asarray(np.maximum.accumulate(slots))

    @property
    def cycles(self) -> tuple[int, ...]:
        """The periods in a week and in a day, where those are whole numbers above 1."""
        lengths = (7 / self.days, 1 / self.days) if self.days else ()
        return tuple(round(n) for n in lengths if n > 1.5 and abs(n - round(n)) < 1e-3)

    def span(self, at: Any, end: Any, fewest_before: int) -> tuple[int, int]:
        """The places of the first time from `at` on, and of the last one up to `end`."""
        first, last = int(self.times.searchsorted(self._like(at, "at"))), len(self.times) - 1
        if first > last:
            raise FitError(f"at ({at}) is after the last date, {self._shown(last)}.")
        if first < fewest_before:
            raise FitError(
                f"at ({at}) needs {fewest_before} periods before it, and has {first}: the data "
                f"starts on {self._shown(0)}."
            )
        if end is not None:
            last = int(self.times.searchsorted(self._like(end, "end"), "right")) - 1
        if last < first:
            raise FitError(f"There is no data from at ({at}) to end ({end}).")
        return first, last

    def _like(self, given: Any, name: str) -> Any:
        is_number = isinstance(given, int | float | np.number)
        if self.days is None:
            if not is_number:
                raise FitError(f"The data has numbers for dates, so {name} must be one too.")
            return given
        try:
            time = pd.NaT if is_number else pd.Timestamp(given)
        except (TypeError, ValueError):
            time = pd.NaT
        if time is pd.NaT:
            raise FitError(f"{name} must be a date such as 2025-01-31, not {given!r}.")
        if time.tz and self.times.tz:
            return time.tz_convert(self.times.tz)
        return time.tz_localize(None).tz_localize(self.times.tz, True, "shift_forward")

    def _shown(self, place: int) -> str:
        return str(self.times[place]).removesuffix(" 00:00:00")
