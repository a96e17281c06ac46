"""Where each event happened."""

import json
from collections.abc import Mapping, Sequence

from regimewatch.storage.connection import Connection
from regimewatch.storage.tables import Row, append_rows, rows


def read(db: Connection) -> list[Row]:
    """Every cause, each event's first one first."""
    found = rows(db, "FROM change_causes ORDER BY event_id, place")
    return [row | {"segment": json.loads(row["segment"])} for row in found]


def add(db: Connection, causes: Mapping[str, Sequence[Row]]) -> None:
    """Store the causes of new events, by event."""
    new = [
        cause
        | {"event_id": event, "place": place}
        | {"segment": json.dumps(cause["segment"], ensure_ascii=False)}
        for event, own in causes.items()
        for place, cause in enumerate(own, start=1)
    ]
    if new:
        append_rows(db, "change_causes", new)
