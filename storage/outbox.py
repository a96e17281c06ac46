"""Messages, what each one tells, and its delivery to each destination."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date
from typing import Any, NamedTuple

import pyarrow as pa

from regimewatch.storage.connection import Connection
from regimewatch.storage.tables import append

CONSOLE = "console"  # stands in where the settings have no destination


class Owed(NamedTuple):
    """A message that a destination has not taken yet."""

    message_id: str
    destination: str
    title: str
    body: str
    chart: str | None
    attempts: int
    error: str | None


def count_raised(db: Connection, as_of: date) -> int:
    """How many messages bear this date."""
    rows = db.execute("SELECT count(*) FROM messages WHERE raised_on = ?", [as_of]).fetchall()
    return int(rows[0][0])


def add(
    db: Connection,
    message: Mapping[str, Any],
    alerts: Sequence[Mapping[str, Any]],
    destinations: Collection[str],
) -> None:
    """Store a message as owed to each destination."""
    db.execute(
        "INSERT INTO messages (message_id, position, raised_on, title, body, chart) "
        "SELECT $message_id, count(*) + 1, $raised_on, $title, $body, $chart FROM messages",
        message,
    )
    append(db, "message_alerts", pa.Table.from_pylist(alerts))
    db.execute(
        "INSERT INTO deliveries (message_id, destination, status, attempts) "
        "SELECT ?, unnest(?), 'pending', 0",
        [message["message_id"], list(destinations) or [CONSOLE]],
    )
    if not destinations:
        mark(db, message["message_id"], CONSOLE, error=None)


def undelivered(db: Connection, destinations: Collection[str]) -> list[Owed]:
    """What is owed to these destinations, oldest first."""
    rows = db.execute(
        """
        SELECT message_id, destination, title, body, chart, attempts, error
        FROM deliveries JOIN messages USING (message_id)
        WHERE status IN ('pending', 'failed') AND list_contains(?::VARCHAR[], destination)
        ORDER BY position, destination
        """,
        [list(destinations)],
    ).fetchall()
    return [Owed(*row) for row in rows]


def mark(db: Connection, message_id: str, destination: str, error: str | None) -> None:
    """Record an attempt at delivery, which succeeded if there is no error."""
    db.execute(
        """
        UPDATE deliveries
        SET attempts = attempts + 1, error = $error, status = if($error IS NULL, 'sent', 'failed'),
            sent_at = if($error IS NULL, now() AT TIME ZONE 'UTC', NULL)
        WHERE message_id = $message_id AND destination = $destination
        """,
        {"message_id": message_id, "destination": destination, "error": error},
    )


def give_up(db: Connection, attempts: int) -> list[tuple[str, str]]:
    """Stop owing what failed this often, although earlier runs delivered a later message there.

    Gives the id and the destination of each.
    """
    return db.execute(
        """
        UPDATE deliveries SET status = 'refused' FROM messages AS this
        WHERE this.message_id = deliveries.message_id AND status = 'failed' AND attempts >= ?
            AND EXISTS (
                FROM deliveries AS other JOIN messages USING (message_id)
                WHERE other.destination = deliveries.destination AND position > this.position
                    AND other.sent_at < (SELECT max(started_at) FROM runs)
            )
        RETURNING message_id, destination
        """,
        [attempts],
    ).fetchall()


def read_troubles(db: Connection) -> dict[str, str]:
    """The trouble of each source that was reported and has not recovered."""
    return dict(db.sql("SELECT source, trouble FROM troubles").fetchall())


def write_troubles(db: Connection, troubles: Mapping[str, str]) -> None:
    """Replace what `read_troubles` gives."""
    db.execute("DELETE FROM troubles")
    db.execute(
        "INSERT INTO troubles (source, trouble) SELECT unnest(?::VARCHAR[]), unnest(?::VARCHAR[])",
        [list(troubles), list(troubles.values())],
    )
