"""Replay of series that are in hand, each night seeing only what was published by then."""

from collections.abc import Iterator, Sequence
from datetime import date as Date
from numbers import Integral
from typing import Any, NamedTuple

import pandas as pd

from regimewatch.models.errors import FitError
from regimewatch.models.options import Options
from regimewatch.tasks.alerts.replay import Planned, Replay, Unplanned, replay_nights, tracked_part
from regimewatch.tasks.alerts.settings import Thresholds
from regimewatch.tasks.alerts.state import Label
from regimewatch.tasks.align import Column, align, column_of
from regimewatch.tasks.periods import published_on
from regimewatch.tasks.standardize import prepare


class _History(NamedTuple):
    values: pd.Series
    published: pd.Index  # the night on which each value becomes known

    def until(self, night: Label) -> pd.Series:
        label = pd.Timestamp(night) if isinstance(night, Date) else night
        return self.values.iloc[: self.published.searchsorted(label, side="right")]


def replay_series(
    series: Sequence[Any],
    x: Any,
    start: Any,
    end: Any,
    options: Options,
    thresholds: Thresholds,
    site: str,
) -> Replay:
    """Replay each series, against `x` if there is one. Several are the pages of `site`."""
    pairs = [_histories(y, x) for y in series]
    names = [y.values.name for y, _ in pairs]
    if not names or len(set(names)) < len(names):
        raise FitError(f"There must be at least one series in {site}, each with a name of its own.")
    options = tracked_part(options)

    def plan(night: Label) -> Iterator[Planned | Unplanned]:
        for y, other in pairs:
            try:
                job = prepare(y.until(night), other.until(night) if other else None, options)
            except FitError as error:
                yield Unplanned(y.values.name, error)
            else:
                yield Planned(y.values.name, job, thresholds, repr(job.options), site)

    first, *rest = (history.published for pair in pairs for history in pair if history)
    return replay_nights(_nights(first.append(rest).unique().sort_values(), start, end), plan)


def _histories(y: Any, x: Any) -> tuple[_History, _History | None]:
    own = column_of(y, "y")
    if x is None:
        return _history(own), None
    other = column_of(x, "x")
    if not all(isinstance(column.index, pd.DatetimeIndex) for column in (own, other)):
        own, other = align(own, other, notes=[])  # row by row, which takes nothing from later rows
        other = other._replace(index=own.index)
    return _history(own), _history(other)


def _history(column: Column) -> _History:
    index = column.index
    if isinstance(index, pd.DatetimeIndex):
        published = published_on(index.tz_localize(None))
    elif index.inferred_type == "integer" and index.is_monotonic_increasing and index.is_unique:
        published = index
    else:
        published = index = pd.Index(column.rows)
    return _History(pd.Series(column.values, index, name=column.label), published)


def _nights(published: pd.Index, start: Any, end: Any) -> list[Label]:
    """The first night, and each later one that brings data. Other nights would send nothing."""
    dated = isinstance(published, pd.DatetimeIndex)
    first = _night(start, "start", dated)
    last = published[-1] if end is None else min(published[-1], _night(end, "end", dated))
    if first > last:
        raise FitError(f"start must not be after {last.date() if dated else last}, the last night.")
    nights = [first, *published[(published > first) & (published <= last)].tolist()]
    return [night.date() for night in nights] if dated else nights


def _night(given: Any, name: str, dated: bool) -> Label:
    if not dated:
        if not isinstance(given, Integral):
            raise FitError(f"The series has no dates, so {name} must be a row, not {given}.")
        return given
    night = pd.NaT if isinstance(given, Integral) else pd.to_datetime(given, errors="coerce")
    if pd.isna(night):
        raise FitError(f"{name} must be a date such as 2025-01-31, not {given!r}.")
    return night.tz_localize(None).normalize()
