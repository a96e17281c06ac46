"""One series as sorted numbers without gaps, and two of them on common dates."""

from collections.abc import Mapping, Sequence
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from regimewatch.models.errors import FitError
from regimewatch.models.job import Floats, Ints, first_value
from regimewatch.models.options import MOST_REGRESSORS
from regimewatch.tasks.reader.calendars import in_common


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


def columns_of(given: Any) -> list[Column]:
    """What a series is set against: one series, or a table, mapping or list of them."""
    if isinstance(given, list | tuple) and given and isinstance(given[0], pd.Series):
        named = [(each.name, each) for each in given]
    elif isinstance(given, pd.DataFrame | Mapping):
        named = list(given.items())
    elif np.ndim(given) == 2:
        named = [(None, each) for each in np.transpose(given)]
    else:
        return [column_of(given, "x")]
    if not 0 < len(named) <= MOST_REGRESSORS:
        raise FitError(f"x must hold 1 to {MOST_REGRESSORS} series, not {len(named)}.")
    columns = [
        column_of(pd.Series(each, name=name), f"x{k}") for k, (name, each) in enumerate(named, 1)
    ]
    labels = [column.label for column in columns]
    if twice := [label for label in labels if labels.count(label) > 1]:
        raise FitError(f"Two series of x are named {twice[0]!r}.")
    return [column._replace(name=column.label) for column in columns]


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


def align(columns: Sequence[Column], notes: list[str], combine: str = "mean") -> list[Column]:
    """The observations that all have, on one index: by date if all are dated, else row by row."""
    dated = [each for each in columns if isinstance(each.index, pd.DatetimeIndex)]
    if len(dated) < len(columns):
        return _row_by_row(columns, (dated or columns)[0])
    if all(each.index.equals(columns[0].index) for each in columns[1:]):
        return list(columns)
    common = in_common([(each.index, each.values) for each in columns], combine)
    slow, period = columns[common.slowest], common.periods[common.slowest]
    word = "daily" if period == "day" else f"{period}ly"
    dating = f", dated by each week's {'last' if common.ending else 'first'} day"
    notes += [
        f"{slow.label} is {word}{dating if period == 'week' else ''}, "
        f"so {each.label} is taken as {word} {combine}s."
        for each, own in zip(columns, common.periods, strict=True)
        if own != period
    ]
    index = slow.index[common.places[common.slowest]]
    return [
        each._replace(index=index, rows=each.rows[places], values=values)
        for each, places, values in zip(columns, common.places, common.values, strict=True)
    ]


def _row_by_row(columns: Sequence[Column], leader: Column) -> list[Column]:
    y = columns[0]
    for x in columns[1:]:
        if y.length != x.length:
            raise FitError(
                f"{y.label} has {y.length} rows and {x.label} has {x.length}. "
                "Without dates on both, they must be equally long."
            )
    shared = reduce(np.intersect1d, (each.rows for each in columns))
    leader = leader.take(np.isin(leader.rows, shared))
    taken = [each.take(pd.Index(each.rows).get_indexer(leader.rows)) for each in columns]
    return [each._replace(index=leader.index) for each in taken]
