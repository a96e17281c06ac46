"""Releases, campaigns and ranking updates."""

from collections.abc import Sequence
from datetime import date as Date
from datetime import timedelta
from typing import NamedTuple

from regimewatch.storage.connection import Connection
from regimewatch.storage.tables import append_rows

# As in the view `coinciding_events`.
LEAD = timedelta(days=1)  # what happens late on one day shows on the next
LONGEST_ROLLOUT = timedelta(days=45)


class Occasion(NamedTuple):
    """A row of `calendar_events`."""

    origin: str
    key: str
    date: Date
    end_date: Date | None
    name: str

    def coincides(self, earliest: Date, latest: Date) -> bool:
        """Whether it lies within a change's date interval."""
        end = self.end_date or self.date + LONGEST_ROLLOUT
        return self.date <= latest and end >= earliest - LEAD


def read(db: Connection) -> list[Occasion]:
    """Every event, in order."""
    query = f"SELECT {', '.join(Occasion._fields)} FROM calendar_events ORDER BY date, origin, key"
    return [Occasion(*row) for row in db.execute(query).fetchall()]


def replace(db: Connection, origin: str, occasions: Sequence[Occasion]) -> None:
    """Make these the events of one origin."""
    if {each for each in read(db) if each.origin == origin} != set(occasions):
        db.execute("DELETE FROM calendar_events WHERE origin = ?", [origin])
        append_rows(db, "calendar_events", [each._asdict() for each in occasions])
