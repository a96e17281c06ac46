"""The outbox: messages are stored with their night, and marked once a destination takes them."""

from collections.abc import Collection, Mapping, Sequence
from datetime import date as Date
from functools import partial

from regimewatch.models.fit import Fit
from regimewatch.storage import outbox
from regimewatch.storage.database import Connection, Store, reading
from regimewatch.tasks.delivery.sending import Failure, send
from regimewatch.tasks.present.messages import Message
from regimewatch.tasks.settings.alerts import Destination

CHART_OBSERVATIONS = 730


def enqueue(
    db: Connection, messages: Sequence[Message], as_of: Date, destinations: Collection[str]
) -> None:
    """Owe each destination these messages. Call it in the transaction that writes the regimes."""
    for message in messages:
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
    from regimewatch.tasks.present.chart import (
        png,  # matplotlib loads only on a night that needs it
    )

    return png(fit, title, last=CHART_OBSERVATIONS)
