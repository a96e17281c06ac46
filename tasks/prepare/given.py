"""Series that a caller has in hand, as the watches and observations that a night would see."""

from collections.abc import Mapping, Sequence
from numbers import Integral
from typing import Any, NamedTuple

import pandas as pd

from regimewatch.models.errors import FitError
from regimewatch.models.job import Kinds
from regimewatch.models.periods import spacing_of
from regimewatch.tasks.history.loading import Observed
from regimewatch.tasks.prepare.aligning import Column, align, column_of, columns_of
from regimewatch.tasks.prepare.watches import Watch
from regimewatch.tasks.reader.publication import published_on
from regimewatch.tasks.settings.watches import WatchSettings


class Given(NamedTuple):
    """The watches, their series, and the night on which each value of those becomes known."""

    watches: list[Watch]
    observed: dict[str, Observed]
    published: list[pd.Index]

    def add(self, name: str, column: Column) -> str:
        """Observe a column, under a name that is returned."""
        index = published = column.index
        if isinstance(index, pd.DatetimeIndex):
            published = published_on(index.tz_localize(None), spacing_of(index).period)
        elif not (index.inferred_type == "integer" and (index[1:] > index[:-1]).all()):
            published = index = pd.Index(column.rows)
        as_label = pd.Timestamp if isinstance(index, pd.DatetimeIndex) else int

        def known_rows(_: pd.Index, night: Any) -> int:
            return int(published.searchsorted(as_label(night), side="right"))

        values = pd.Series(column.values, index, name=column.label)
        self.observed[name] = Observed({name: values}, Kinds(), "", known_rows)
        self.published.append(published)
        return name

    def nights(self, start: Any, end: Any) -> list[Any]:
        """The first night, and each later one that brings data. Others would send nothing."""
        published = self.published[0].append(self.published[1:]).unique().sort_values()
        dated = isinstance(published, pd.DatetimeIndex)
        first = _night(start, "start", dated)
        last = published[-1] if end is None else min(published[-1], _night(end, "end", dated))
        if first > last:
            raise FitError(
                f"start must not be after {last.date() if dated else last}, the last night."
            )
        nights = [first, *published[(published > first) & (published <= last)].tolist()]
        return [night.date() for night in nights] if dated else nights


def as_if_stored(series: Sequence[Any], x: Any, settings: Mapping[str, Any], site: str) -> Given:
    """A watch of each series, with these settings, and against `x` if there is one."""
    given, columns = Given([], {}, []), [column_of(y, "y") for y in series]
    if not columns or len({own.label for own in columns}) < len(columns):
        raise FitError(f"There must be at least one series in {site}, each with a name of its own.")
    for own in columns:
        others = [] if x is None else columns_of(x)
        if others and not all(isinstance(each.index, pd.DatetimeIndex) for each in (own, *others)):
            own, *others = align([own, *others], [])  # row by row: nothing comes from later rows
        against = tuple(given.add(f"{other.label} beside {own.label}", other) for other in others)
        name = given.add(own.label, own)
        watch = WatchSettings.model_construct(
            series=name,
            against=against if len(against) > 1 else next(iter(against), None),
            **settings,
        )
        for end, each in watch.apart().items():
            part = name + end.removesuffix(f" beside {own.label}")
            metrics = (own.label, others[0].label) if len(others) == 1 else ()
            given.watches.append(Watch(part, site + part.removeprefix(name), name, each, metrics))
    return given


def _night(given: Any, name: str, dated: bool) -> Any:
    if not dated:
        if not isinstance(given, Integral):
            raise FitError(f"The series has no dates, so {name} must be a row, not {given}.")
        return given
    night = pd.NaT if isinstance(given, Integral) else pd.to_datetime(given, errors="coerce")
    if pd.isna(night):
        raise FitError(f"{name} must be a date such as 2025-01-31, not {given!r}.")
    return night.tz_localize(None).normalize()
