"""The alerts' part of a night: decide from what is stored, store the decision, deliver."""

from collections.abc import Collection, Mapping, Sequence
from copy import copy
from dataclasses import dataclass, fields
from datetime import date as Date
from functools import partial
from typing import Any

import pandas as pd

from regimewatch.models.fit import Fit
from regimewatch.storage import changepoints, outbox
from regimewatch.storage.database import Connection, Store, reading
from regimewatch.storage.tables import Row
from regimewatch.tasks.alerts.deciding import advance
from regimewatch.tasks.alerts.delivery import Failure, send
from regimewatch.tasks.alerts.inputs import Health, Watched
from regimewatch.tasks.alerts.messages import Message
from regimewatch.tasks.alerts.settings import Destination
from regimewatch.tasks.alerts.state import Seen, State, Tracked

CHART_OBSERVATIONS = 730

# Stored as dates, and compared with a fit's index as timestamps.
_LABELS = frozenset(
    ["date", "earliest", "latest", "prior_date", "missing_since", "covered_through", "last_date"]
)


@dataclass(frozen=True)
class Decision:
    """A night's messages, and the state that they leave."""

    as_of: Date
    messages: list[Message]
    state: State
    altered: list[Tracked]


def decide(
    db: Connection, as_of: Date, watched: Sequence[Watched], health: Sequence[Health]
) -> Decision:
    """Match tonight's fits against the stored changes. Writes nothing."""
    state = State(troubles=outbox.read_troubles(db))
    stored = {}
    for row in changepoints.read_changes(db):
        stored[row["changepoint_id"]] = change = Tracked(**_fields(Tracked, row))
        state.changes.setdefault(change.watch, []).append(copy(change))
    for row in changepoints.read_baselines(db):
        state.seen[row["watch"]] = Seen(**_fields(Seen, row))
    messages = advance(state, as_of, watched, health, outbox.count_raised(db, as_of))
    altered = [
        change
        for changes in state.changes.values()
        for change in changes
        if change != stored.get(change.changepoint_id)
    ]
    return Decision(as_of, messages, state, altered)


def store(db: Connection, decision: Decision, destinations: Collection[str]) -> None:
    """Write a decision. Call it in the transaction that writes the regimes."""
    state, as_of = decision.state, decision.as_of
    changes = [{**vars(change), "direction": change.direction} for change in decision.altered]
    changepoints.write_changes(db, changes, as_of)
    changepoints.write_baselines(db, [{"watch": w, **vars(s)} for w, s in state.seen.items()])
    outbox.write_troubles(db, state.troubles)
    for message in decision.messages:
        text = {name: getattr(message, name) for name in ("message_id", "title", "body", "chart")}
        alerts = [
            {
                "message_id": message.message_id,
                "watch": alert.watch,
                "kind": alert.kind,
                "changepoint_id": alert.change and alert.change.changepoint_id,
            }
            for alert in message.alerts
        ]
        outbox.add(db, {**text, "raised_on": as_of}, alerts, destinations)


def deliver(
    database: Store, destinations: Mapping[str, Destination], fits: Mapping[str, Fit]
) -> list[str]:
    """Send all that is owed, marking each message once it is taken. Returns what failed."""
    with reading(database.path) as db:
        backlog = outbox.undelivered(db, destinations)
    causes: dict[outbox.Owed, str] = {}
    unreachable: dict[str, Failure] = {}  # so that a dead host costs one timeout, not many
    for owed in backlog:
        # A retry goes without its chart, which may be what the destination refused.
        fit = fits.get(owed.chart) if owed.chart and not owed.attempts else None
        chart = partial(_chart, fit, owed.chart) if fit else None
        failure = unreachable.get(owed.destination) or send(
            destinations[owed.destination], owed.title, owed.body, chart
        )
        if failure is None:
            _mark(database, {owed: None})
            continue
        causes[owed] = failure.cause
        if not failure.answered:
            unreachable[owed.destination] = failure
    if causes:
        _mark(database, causes)
    failed = {owed.destination: cause for owed, cause in causes.items()}
    return [
        f"Alerts to {name} were not delivered: {cause}. The next run tries again."
        for name, cause in failed.items()
    ]


def _mark(database: Store, errors: Mapping[outbox.Owed, str | None]) -> None:
    with database.transaction() as db:
        for owed, error in errors.items():
            outbox.mark(db, owed.message_id, owed.destination, error)


def _chart(fit: Fit, title: str | None) -> bytes:
    from regimewatch.tasks.chart import png  # matplotlib loads only on a night that needs it

    return png(fit, title, last=CHART_OBSERVATIONS)


def _fields(record: type, row: Row) -> dict[str, Any]:
    values = ((field.name, row[field.name]) for field in fields(record))
    return {name: pd.Timestamp(v) if v and name in _LABELS else v for name, v in values}
