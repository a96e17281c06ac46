"""One series as sorted numbers without gaps, and two of them on common dates."""

from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regimewatch.models.errors import FitError
from regimewatch.models.job import Floats, Ints, first_value
from regimewatch.models.periods import CALENDAR_UNITS, DAYS, period_lasting, spacing_of


class Column(NamedTuple):
    """The values that are present, with each one's label and row in the caller's input."""

    index: pd.Index
    rows: Ints
    values: Floats
    name: str | None
    label: str  # for messages
    length: int  # of the input, missing rows included

    def take(self, places: Any) -> "Column":
        """The observations at `places`."""
        return self._replace(
            index=self.index[places], rows=self.rows[places], values=self.values[places]
        )


def column_of(given: Any, role: str) -> Column:
    """A Series or array as a `Column`. A missing value is left out, never filled."""
    if isinstance(given, pd.DataFrame) and given.shape[1] == 1:
        given = given.iloc[:, 0]
    if not isinstance(given, pd.Series):
        if np.ndim(given) != 1:
            raise FitError(f"{role} must be one series. For a table of them, use detect_many.")
        given = pd.Series(given)
    name = None if given.name is None else str(given.name)
    label = name or role
    try:
        if given.dtype.kind in "mMc":
            raise TypeError(f"they are {given.dtype}")
        values = given.to_numpy(dtype=float, na_value=np.nan)
    except (TypeError, ValueError) as error:
        raise FitError(f"The values of {label} must be numbers: {error}.") from None

    column = Column(
        _as_dates(given.index), np.arange(len(values)), values, name, label, len(values)
    )
    if not np.isfinite(values).all():
        if np.isinf(values).any():
            infinite = first_value(column.index, values, np.isinf(values))
            raise FitError(f"{label} is {infinite}. Make that value missing.")
        column = column.take(~np.isnan(values))
    if not len(column.values):
        raise FitError(f"{label} has no values{': all are missing' if len(values) else ''}.")
    return _in_date_order(column) if isinstance(column.index, pd.DatetimeIndex) else column


def _as_dates(index: pd.Index) -> pd.Index:
    if isinstance(index, pd.PeriodIndex):
        return index.to_timestamp()
    return pd.DatetimeIndex(index) if index.inferred_type in ("date", "datetime") else index


def _in_date_order(column: Column) -> Column:
    if column.index.hasnans:
        raise FitError(f"{column.label} has a value without a date.")
    if not column.index.is_monotonic_increasing:
        column = column.take(column.index.argsort())
    if not column.index.is_unique:
        twice = first_value(column.index, column.values, column.index.duplicated())
        raise FitError(
            f"{column.label} has a date twice: {twice}. Sum or average the values of each date."
        )
    return column


def align(y: Column, x: Column, notes: list[str], combine: str = "mean") -> tuple[Column, Column]:
    """The observations that both have: by date if both are dated, else row by row."""
    if not (isinstance(y.index, pd.DatetimeIndex) and isinstance(x.index, pd.DatetimeIndex)):
        if y.length != x.length:
            raise FitError(
                f"{y.label} has {y.length} rows and {x.label} has {x.length}. "
                "Without dates on both, they must be equally long."
            )
        _, in_y, in_x = np.intersect1d(y.rows, x.rows, return_indices=True)
        if isinstance(x.index, pd.DatetimeIndex):
            return y.take(in_y)._replace(index=x.index[in_x]), x.take(in_x)
        return y.take(in_y), x.take(in_x)

    if y.index.equals(x.index):
        return y, x
    periods = [_period(y), _period(x)]
    y_is_slow = DAYS.get(periods[0], 0) >= DAYS.get(periods[1], 0)
    slow, fast, period = (y, x, periods[0]) if y_is_slow else (x, y, periods[1])
    if periods[0] != periods[1]:
        word = "daily" if period == "day" else f"{period}ly"
        notes.append(f"{slow.label} is {word}, so {fast.label} is taken as {word} {combine}s.")
    # Each of the faster series' dates goes with the slower one's date in the same period.
    week = f"W-{(slow.index[-1] - pd.Timedelta(days=1)).day_name()[:3].upper()}"
    unit = {**CALENDAR_UNITS, "week": week, "day": "D"}.get(period, "ns")
    y, y_periods = _by_period(y, unit, combine)
    x, x_periods = _by_period(x, unit, combine)
    _, in_y, in_x = np.intersect1d(y_periods, x_periods, return_indices=True)
    y, x = y.take(in_y), x.take(in_x)
    return y._replace(index=(y if y_is_slow else x).index), x


def _period(column: Column) -> Any:
    """The period that one row lasts; None if a day has several."""
    days = spacing_of(column.index).days
    return period_lasting(days) if days >= 1 else None


def _by_period(column: Column, unit: str, combine: str) -> tuple[Column, Ints]:
    periods = column.index.tz_localize(None).to_period(unit).asi8
    periods, first, counts = np.unique(periods, return_index=True, return_counts=True)
    sums = np.add.reduceat(column.values, first)
    return column.take(first)._replace(values=sums if combine == "sum" else sums / counts), periods
