"""How recent each source's data is, by its own calendar."""

from collections.abc import Mapping
from dataclasses import dataclass
from datetime import date, timedelta

import pandas as pd

from regimewatch.models.options import Period
from regimewatch.storage.database import Connection
from regimewatch.storage.observations import last_dates, past_waits, stored_sources
from regimewatch.tasks.reader.publication import has_ended, last_days
from regimewatch.tasks.sources.base import Source

# Days after the last stored period ends: time for the next one to pass and be published.
_PATIENCE: dict[Period, int] = {"day": 7, "week": 21, "month": 65, "quarter": 200, "year": 730}
_REMEMBERED = 400  # days for which a late delivery counts as the source's habit
_HOLIDAYS = 3  # days by which they can put a delivery off further


@dataclass(frozen=True)
class Outcome:
    """How a source stands after a night."""

    name: str
    last_date: date | None = None
    stale: bool = False
    problems: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    changed: int = 0  # values that were added, revised or withdrawn


def freshness(db: Connection, sources: Mapping[str, Source], today: date) -> list[Outcome]:
    """Each source's last date, and whether that is too long ago."""
    stored, last = stored_sources(db), last_dates(db)
    waits = past_waits(db, today - timedelta(days=_REMEMBERED))
    return [
        Outcome(
            name,
            last[name],
            _is_stale(source, stored[name].period, last[name], today, waits.get(name, [])),
        )
        if name in last
        else Outcome(name)
        for name, source in sources.items()
    ]


def _is_stale(
    source: Source, period: Period, last: date, today: date, waits: list[tuple[date, date]]
) -> bool:
    if source.inputs and not source.stale_after:
        return False  # its inputs speak for it
    patience = source.stale_after or max(
        _PATIENCE[period] + source.delay, source.longest_wait(period)
    )
    if source.business_lag and not source.stale_after:
        # A publisher that has kept us waiting so long before, and then delivered, is on schedule.
        dates = pd.DatetimeIndex([dated for dated, _ in waits])
        days = [
            (night - end.date()).days
            for end, (_, night) in zip(last_days(dates, period), waits, strict=True)
        ]
        patience = max([patience, *(own + _HOLIDAYS for own in days if own <= 3 * patience)])
    return has_ended(pd.Timestamp(last), period, today - timedelta(days=patience))
