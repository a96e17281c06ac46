"""The stored series as a night may use them."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from datetime import date, timedelta
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from regimewatch.models.job import Kinds
from regimewatch.models.options import Period
from regimewatch.storage import observations
from regimewatch.storage.database import Connection
from regimewatch.storage.exports import behind, partial_dates
from regimewatch.tasks.history import vanished
from regimewatch.tasks.reader.dimensions import dimensions_of
from regimewatch.tasks.reader.publication import known_rows
from regimewatch.tasks.sources.base import Source


@dataclass(frozen=True)
class Observed:
    """One source's series, by name. None is empty or holds NaN."""

    series: dict[str, pd.Series]
    kinds: Kinds
    definition: str
    known_rows: Callable[[pd.Index, Any], int]  # how many of these rows a night may use
    metric: str = ""  # its column's name, if it has one
    dimensions: tuple[str, ...] = ()
    behind: frozenset[str] = frozenset()  # the series that the latest exports do not list

    def until(self, as_of: Any) -> "Observed":
        """What had been published by that night."""
        known: dict[int, int] = {}  # by index, which a site's pages share
        kept = {}
        for name, series in self.series.items():
            if (index := id(series.index)) not in known:
                known[index] = self.known_rows(series.index, as_of)
            if known[index]:
                kept[name] = series.iloc[: known[index]] if known[index] < len(series) else series
        return replace(self, series=kept)


def load(db: Connection, sources: Mapping[str, Source], as_of: date) -> dict[str, Observed]:
    """What each source had published by that night, less periods that may be incomplete."""
    stored, unfinished = observations.stored_sources(db), partial_dates(db)
    found = {
        name: Observed(
            _columns(vanished.with_zeros(db, name, observations.read(db, name)), unfinished),
            Kinds(source.kind, stored[name].kind if source.remote and source.knows_kind else None),
            stored[name].definition,
            partial(_known_rows, _origins(source, sources), stored[name].period),
            " + ".join(stored[name].file_columns),
            dimensions_of(getattr(source, "split_by", None)),
            behind(db, name) if source.fans_out else frozenset(),
        ).until(as_of)
        for name, source in sources.items()
        if name in stored
    }
    return {name: observed for name, observed in found.items() if observed.series}


def _origins(source: Source, sources: Mapping[str, Source]) -> list[Source]:
    """The source and those behind it, since it is not published before them."""
    inputs = (sources[name] for name in source.inputs if name in sources)
    return [source, *(each for own in inputs for each in _origins(own, sources))]


def _known_rows(origins: list[Source], period: Period, index: pd.Index, as_of: date) -> int:
    delay, lags = max(own.delay for own in origins), any(own.business_lag for own in origins)
    return known_rows(index, as_of - timedelta(delay), period, lags)


def _columns(values: pd.DataFrame, unfinished: Mapping[str, list[date]]) -> dict[str, pd.Series]:
    """Each column's whole periods. Those on the same dates share an index."""
    days = values.index.to_numpy("datetime64[D]")
    indexes: dict[bytes, pd.DatetimeIndex] = {}
    series = {}
    for name, column in zip(values.columns, values.to_numpy().T, strict=True):
        kept = ~np.isnan(column)
        if name in unfinished:
            kept &= ~np.isin(days, np.array(unfinished[name], days.dtype))
        if (key := kept.tobytes()) not in indexes:
            indexes[key] = values.index[kept]
        series[name] = pd.Series(column[kept], indexes[key], name=name, copy=False)
    return series
