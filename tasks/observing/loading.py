"""The stored series as a night may use them."""

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date

import pandas as pd

from regimewatch.models.options import Kind
from regimewatch.storage import observations
from regimewatch.storage.database import Connection
from regimewatch.storage.exports import last_whole_dates
from regimewatch.tasks.files.options import Period
from regimewatch.tasks.periods import known_rows
from regimewatch.tasks.sources.base import Source


@dataclass(frozen=True)
class Observed:
    """One source's series, by name. None is empty or holds NaN."""

    series: dict[str, pd.Series]
    kind: Kind
    definition: str
    period: Period = "day"
    business_lag: bool = False

    def until(self, as_of: date) -> "Observed":
        """What had been published by that night."""
        known: dict[int, int] = {}  # by index, which a site's pages share
        kept = {}
        for name, series in self.series.items():
            if (index := id(series.index)) not in known:
                known[index] = known_rows(series.index, as_of, self.period, self.business_lag)
            if known[index]:
                kept[name] = series.iloc[: known[index]] if known[index] < len(series) else series
        return replace(self, series=kept)


def load(db: Connection, sources: Mapping[str, Source], as_of: date) -> dict[str, Observed]:
    """What each source had published by that night, less a last period that may be unfinished."""
    whole = last_whole_dates(db)
    series: dict[str, dict[str, pd.Series]] = defaultdict(dict)
    for source, one in observations.read(db, list(sources), whole):
        series[source][one.name] = one
    found = {
        name: Observed(
            series[name],
            sources[name].kind or stored.kind,
            stored.definition,
            stored.period,
            sources[name].business_lag,
        ).until(as_of)
        for name, stored in observations.stored_sources(db).items()
        if name in series
    }
    return {name: observed for name, observed in found.items() if observed.series}
