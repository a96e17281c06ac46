"""Tracked changes, how the belief in each one moved, and what each watch had last seen."""

from collections.abc import Mapping, Sequence
from datetime import date
from typing import Any

import numpy as np
import pyarrow as pa

from regimewatch.storage.connection import Connection
from regimewatch.storage.errors import StorageError
from regimewatch.storage.tables import Row, append, rows, staged

_RECORD_MOVES = """
INSERT INTO changepoint_history (changepoint_id, as_of, date, earliest, latest, probability, status)
SELECT changepoint_id, $as_of, c.date, c.earliest, c.latest, c.probability, c.status
FROM changepoints c
LEFT JOIN (
    SELECT DISTINCT ON (changepoint_id) * FROM changepoint_history ORDER BY as_of DESC
) h USING (changepoint_id)
WHERE h.status IS DISTINCT FROM c.status OR h.date <> c.date
    OR abs(h.probability - c.probability) >= 0.02
"""


def read_changes(db: Connection) -> list[Row]:
    """Every tracked change, in the order in which they were first seen."""
    return rows(db, "FROM changepoints ORDER BY first_seen, changepoint_id")


def read_baselines(db: Connection) -> list[Row]:
    """What each watch last tracked."""
    return rows(db, "FROM baselines")


def write_changes(db: Connection, changes: Sequence[Row], as_of: date) -> None:
    """Store new and altered changes, and add to the history of those that moved."""
    if changes:
        _merge(db, "changepoints", "changepoint_id", changes)
        db.execute("DELETE FROM changepoint_history WHERE as_of = ?", [as_of])  # an earlier run's
        db.execute(_RECORD_MOVES, {"as_of": as_of})


def write_expected(db: Connection, expected: Mapping[str, tuple[Any, Any]]) -> None:
    """Replace the dates and expected values of these incidents."""
    if not expected:
        return
    dates, values = zip(*expected.values(), strict=True)
    db.execute("DELETE FROM incident_days WHERE incident_id IN (SELECT unnest(?))", [[*expected]])
    days = {
        "incident_id": np.repeat([*expected], [len(each) for each in values]),
        "date": np.concatenate([np.asarray(each, "datetime64[D]") for each in dates]),
        "expected": np.concatenate(values),
    }
    append(db, "incident_days", days)


def write_baselines(db: Connection, baselines: Sequence[Row]) -> None:
    """Store what these watches tracked tonight."""
    if baselines:
        _merge(db, "baselines", "watch", baselines)


def acknowledge(db: Connection, prefix: str, note: str | None) -> list[Row]:
    """Mark as known the change whose id starts with `prefix`, and the rest of its event."""
    found = db.execute(
        "SELECT changepoint_id, event_id FROM changepoints WHERE starts_with(changepoint_id, ?)",
        [prefix.strip().lower()],
    ).fetchall()
    if len(found) != 1:
        raise StorageError(
            f"{len(found) or 'No'} changes have an id that starts with {prefix!r}. "
            'To list the ids: regimewatch sql "from changepoints"'
        )
    db.execute(
        """
        UPDATE changepoints SET acknowledged_at = now() AT TIME ZONE 'UTC', note = coalesce(?, note)
        WHERE changepoint_id = ? OR event_id = ?
        """,
        [note, *found[0]],
    )
    return rows(db, "FROM changepoints WHERE changepoint_id = ? OR event_id = ?", found[0])


def _merge(db: Connection, table: str, key: str, new: Sequence[Row]) -> None:
    # Updating in place, unlike deleting and inserting, leaves no dead rows in the file.
    with staged(db, pa.Table.from_pylist(new)) as incoming:
        db.execute(
            f"MERGE INTO {table} USING {incoming} USING ({key}) "
            "WHEN MATCHED THEN UPDATE BY NAME WHEN NOT MATCHED THEN INSERT BY NAME"
        )
