"""Which night it is, when the clock and the stored nights disagree."""

from datetime import date, timedelta
from typing import NamedTuple

from regimewatch.storage import amending, runs
from regimewatch.storage.database import Connection

ZONES_APART = timedelta(days=2)  # the most that a change of time zone can put the date back


class Reckoning(NamedTuple):
    """What the stored nights say about today's date."""

    latest: date = date.min  # the last stored night whose date is believed
    was_ahead: bool = False  # the nights after it were dated by a wrong clock
    note: str | None = None


def reckon(db: Connection, today: date) -> Reckoning:
    """A night after today means that the clock was ahead then, or is behind now."""
    last = runs.last_run(db)
    latest = last["as_of"] if last else date.min
    if latest - today <= ZONES_APART:
        return Reckoning(latest)
    before, after, data_ends = amending.nights_after(db, today)
    assert after
    # A clock that has fallen behind lands among the nights, and before data that has been seen.
    leapt = before is not None and after - today > max(today - before, latest - after)
    if leapt or (data_ends or today) - today <= ZONES_APART:
        note = f"Nights up to {latest} were stored while the clock was ahead. They are dated anew."
        return Reckoning(before or date.min, True, note)
    note = f"The clock says {today}, but there is data from {data_ends}. This night is {latest}."
    return Reckoning(latest, note=note)
