"""A source that is split by dimensions, as its total, each value and each section of its paths.

The combinations of several dimensions are never fitted: they only serve to find a change's cause.
"""

from collections.abc import Iterator, Mapping
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from regimewatch.models.causes.explaining import FEWEST_BEFORE, Table
from regimewatch.models.causes.segments import Dimension, holds, levels_of
from regimewatch.models.job import Floats, Ints
from regimewatch.models.moments import Moments
from regimewatch.tasks.history.loading import Observed
from regimewatch.tasks.prepare.long_tables import leaves_of
from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.dimensions import Segment, part_name, segment_of

_RECENT = 28  # periods before a change, over which a segment's weight is taken
_HISTORY = 120
# One section's export may come later than the others'. A sum that lacks this share waits for it,
# for so many periods at most.
_LATE_SHARE, _LATEST = 0.1, 14


class Part(NamedTuple):
    """Something to watch. The total's segment is empty."""

    segment: Segment
    values: pd.Series
    leaves: Ints


def are_parts(source: Observed) -> bool:
    """Whether a source's series are shares of one whole, unlike prices, rates or audiences."""
    if not source.dimensions or words.is_rate(source.metric):
        return False
    labels = [name.partition("/")[2] for name in list(source.series)[:1000]]
    if not any(labels):
        return False
    mixed = (words.may_overlap(n) or words.mixes_measures(n, labels) for n in source.dimensions)
    return not any(mixed) and all(each.to_numpy().min() >= 0 for each in source.series.values())


class Split:
    """The leaves are the stored combinations. One that has no value on a date counts as 0."""

    def __init__(self, name: str, source: Observed) -> None:
        self.name, self.source = name, source
        self.adds_up = not words.counts_people(source.metric)
        stored = {
            series: segment_of(series.removeprefix(f"{name}/"), source.dimensions)
            for series in source.series
            if series != name
        }
        # Rows for "All" are sums of the others, unless one is a page that is so called.
        sums = {series: self._summed_over(series, stored) for series in stored}
        self._leaves = {series: stored[series] for series in stored if not sums[series]}
        self._stated: dict[str, Segment] = {name: {}} if name in source.series else {}
        self._stated |= {
            series: {key: value for key, value in stored[series].items() if key not in summed}
            for series, summed in sums.items()
            if summed
        }

    @cached_property
    def parts(self) -> dict[str, Part]:
        """What the source states comes first. Users are never summed: some would count twice."""
        dimensions, named, parts = self.source.dimensions, [], {}
        places = dict(zip(self._leaves, np.arange(len(self._leaves))[:, None], strict=True))
        as_stored = self._leaves if len(dimensions) == 1 or not self.adds_up else {}
        for series, segment in {**self._stated, **as_stored}.items():
            if len(segment) < 2 or not self.adds_up:
                named += [segment] * (series in self._stated)
                leaves = (
                    places[series] if series in places else np.flatnonzero(self.inside(segment))
                )
                parts[series] = Part(segment, self.source.series[series], leaves)
        for segment, values, leaves in self._sums() if self.adds_up and self._leaves else ():
            if segment not in named:
                name = f"{self.name}/{part_name(segment, dimensions)}" if segment else self.name
                parts.setdefault(name, Part(segment, values.rename(name), leaves))
        return parts

    def table(self, at: Any, trials: "Split | None" = None, *, lately: bool = False) -> Table:
        """The leaves around a change, with its first weeks, or the last ones if `lately`."""
        frames = [self._values] if trials is None else self._values.align(trials._values, "inner")
        dates = frames[0].index
        moments = Moments(dates)
        first, _ = moments.span(at, None, FEWEST_BEFORE)
        period, week = moments.slots - moments.slots[first], max(moments.cycles, default=1)
        if lately and (skipped := max(period[-1] + 1 - _RECENT // 2, 0) // week * week):
            period = np.where(
                period < 0, period, np.where(period < skipped, _RECENT, period - skipped)
            )
        rows = np.flatnonzero((period < _RECENT) & (period > -_HISTORY))
        leaves = self._values.columns
        events, *out_of = (
            each.iloc[rows].reindex(columns=leaves, fill_value=0).to_numpy().ravel()
            for each in frames
        )
        leaf, period = np.tile(np.arange(len(leaves)), len(rows)), period[rows].repeat(len(leaves))
        return Table(
            self.dimensions, leaf, period, events, next(iter(out_of), None), moments.cycles
        )

    def inside(self, segment: Mapping[Any, Any]) -> NDArray[np.bool_]:
        """Which leaves lie in a segment."""
        return holds(self.dimensions, segment)

    def usual(self, before: Any) -> Floats:
        """Each leaf's mean in the weeks before a date."""
        end = max(self._values.index.searchsorted(before), 1)
        return np.asarray(self._values.to_numpy()[max(end - _RECENT, 0) : end].mean(axis=0))

    @cached_property
    def dimensions(self) -> list[Dimension]:
        labels = pd.DataFrame(list(self._leaves.values()), columns=list(self.source.dimensions))
        return leaves_of(labels)[1]

    @cached_property
    def _values(self) -> pd.DataFrame:
        """(dates, leaves). Leaves on the same dates share an index, which is looked up once."""
        series = [self.source.series[name] for name in self._leaves]
        indexes = {id(each.index): each.index for each in series}
        first, *others = indexes.values()
        dates = first.append(others).unique().sort_values()
        places = {key: dates.get_indexer(index) for key, index in indexes.items()}
        values = np.zeros((len(series), len(dates)))
        for row, each in zip(values, series, strict=True):
            row[places[id(each.index)]] = each.to_numpy()
        return pd.DataFrame(
            values.T, dates, [n.removeprefix(self.name) for n in self._leaves], copy=False
        )

    def _sums(self) -> Iterator[Part]:
        """The total, each value of several dimensions, and each section of several paths."""
        dates, values = self._values.index, self._values.to_numpy().T
        ends, earlier = self._ends(), self.usual(dates[max(len(dates) - _LATEST, 0)])
        awaited = earlier * (ends >= len(dates) - _LATEST)

        def summed(leaves: Any) -> pd.Series:
            lacking = np.cumsum(np.bincount(ends[leaves], awaited[leaves], len(dates) + 1))
            end = lacking.searchsorted(_LATE_SHARE * earlier[leaves].sum(), "right")
            return pd.Series(values[leaves].sum(axis=0), dates).iloc[: min(end, ends[leaves].max())]

        if len(values) > 1 or len(self.dimensions) > 1:
            yield Part({}, summed(slice(None)), np.arange(len(values)))
        for dimension in self.dimensions:
            seen = set()  # a section may hold no more than one page or narrower section does
            for level in levels_of(dimension):
                is_stored = level is dimension and len(self.dimensions) == 1
                for code, leaves in pd.Series(level.codes).groupby(level.codes).indices.items():
                    if code < 0 or (key := (leaves[0], len(leaves))) in seen:
                        continue
                    seen.add(key)
                    if len(leaves) < len(values) and not is_stored:
                        segment = {str(level.name): level.values[code]}
                        yield Part(segment, _from_its_start(summed(leaves)), leaves)

    def _ends(self) -> Ints:
        """Where each leaf's values end, if the latest exports do not list it; else the end."""
        dates, own = self._values.index, self.source.series
        ends = np.full(len(self._leaves), len(dates))
        for place, name in enumerate(self._leaves):
            if name in self.source.behind:
                ends[place] = dates.searchsorted(own[name].index[-1], "right")
        return ends

    def _summed_over(self, series: str, stored: Mapping[str, Segment]) -> list[str]:
        summed = [name for name, value in stored[series].items() if words.is_total(value)]
        if not summed:
            return []
        own, rest = self.source.series, {k: v for k, v in stored[series].items() if k not in summed}
        parts = [own[n] for n, other in stored.items() if rest.items() <= other.items()]
        is_largest = own[series].max() >= max(part.max() for part in parts)
        return summed if len(parts) > 1 and is_largest else []


def _from_its_start(values: pd.Series) -> pd.Series:
    """A page that is new had no traffic before, and so has not risen from none."""
    first = int(np.argmax(values.to_numpy() > 0))
    return values.iloc[first:] if first > _RECENT else values
