"""The alerts' state, from the database and back."""

from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import fields
from datetime import date as Date
from typing import Any

import pandas as pd

from regimewatch.models.causes.explaining import Cause
from regimewatch.storage import causes, changepoints, outbox
from regimewatch.storage.database import Connection
from regimewatch.storage.tables import Row
from regimewatch.tasks.incidents.state import Seen, State, Tracked

# Stored as dates, and compared with a fit's index as timestamps.
_LABELS = frozenset(
    ["date", "earliest", "latest", "prior_date", "missing_since", "covered_through", "last_date"]
) | {"start_date", "end_date", "return_date"}


@contextmanager
def stored_state(db: Connection, as_of: Date) -> Iterator[State]:
    """Yield the state that the last night left, and store what has changed in it on leaving."""
    state, before = State(troubles=outbox.read_troubles(db), is_stored=True), {}
    for row in changepoints.read_changes(db):
        before[row["changepoint_id"]] = change = Tracked(**_fields(Tracked, row))
        state.changes.setdefault(change.watch, []).append(copy(change))
    for row in changepoints.read_baselines(db):
        state.seen[row["watch"]] = Seen(**_fields(Seen, row))
    state.causes.update(stored_causes(db))
    explained = set(state.causes)
    yield state
    new = [event for event in state.causes if event not in explained]
    causes.add(db, {event: [cause._asdict() for cause in state.causes[event]] for event in new})
    altered = [
        {**vars(change), "direction": change.direction}
        for changes in state.changes.values()
        for change in changes
        if change != before.get(change.changepoint_id)
    ]
    changepoints.write_changes(db, altered, as_of)
    changepoints.write_expected(db, state.expected)
    changepoints.write_baselines(db, [{"watch": w, **vars(s)} for w, s in state.seen.items()])
    outbox.write_troubles(db, state.troubles)


def stored_causes(db: Connection) -> dict[str, list[Cause]]:
    """Each event's causes, best first."""
    found: dict[str, list[Cause]] = {}
    for row in causes.read(db):
        found.setdefault(row["event_id"], []).append(Cause(**{f: row[f] for f in Cause._fields}))
    return found


def _fields(record: type, row: Row) -> dict[str, Any]:
    values = ((field.name, row[field.name]) for field in fields(record))
    return {name: pd.Timestamp(v) if v and name in _LABELS else v for name, v in values}
