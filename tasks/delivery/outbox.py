"""The outbox: messages are stored with their night, and marked once a destination takes them."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import date as Date
from functools import partial

from regimewatch.models.fit import Fit
from regimewatch.storage import outbox
from regimewatch.storage.database import Connection, Store, reading
from regimewatch.tasks.delivery.sending import send
from regimewatch.tasks.present.messages import Message
from regimewatch.tasks.settings.alerts import Destination

CHART_OBSERVATIONS = 730
MOST_REFUSALS = 7
_MOST_STALLS = 2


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
    failures = [
        failure
        for name, destination in sorted(destinations.items())
        for failure in _deliver_to(
            database, destination, [owed for owed in backlog if owed.destination == name], fits
        )
    ]
    if not failures:
        return []
    with database.transaction() as db:
        for owed, cause in failures:
            outbox.mark(db, owed.message_id, owed.destination, cause)
        given_up = outbox.give_up(db, MOST_REFUSALS)
    failed = {o.destination: cause for o, cause in failures if o[:2] not in given_up}
    return [
        f"Alerts to {name} were not delivered: {cause}. The next run tries again."
        for name, cause in failed.items()
    ] + [
        f"{name} takes other messages, but never took {message_id}, which is given up. "
        "The table `messages` has its text."
        for message_id, name in given_up
    ]


def _deliver_to(
    database: Store, destination: Destination, queue: list[outbox.Owed], fits: Mapping[str, Fit]
) -> Iterator[tuple[outbox.Owed, str]]:
    """Try each message, whatever became of the one before, and yield those that fail.

    A dead host must not cost a timeout for all that has piled up. So after one, the messages that
    were tried least go first, and after a few, only those that were never tried.
    """
    stalls = 0
    while queue:
        owed = queue.pop(0)
        # A retry goes without its chart, which may be what the destination refused.
        fit = fits.get(owed.chart) if owed.chart and not owed.attempts else None
        chart = partial(_chart, fit, owed.chart) if fit else None
        failure = send(destination, owed.title, owed.body, chart)
        if failure is None:
            with database.transaction() as db:
                outbox.mark(db, owed.message_id, owed.destination, error=None)
            continue
        yield owed, failure.cause
        if failure.stalled:
            stalls += 1
            queue = [each for each in queue if stalls < _MOST_STALLS or not each.attempts]
            queue.sort(key=lambda each: each.attempts)


def _chart(fit: Fit, title: str | None) -> bytes:
    # Matplotlib loads only on a night that needs it.
    from regimewatch.tasks.present.chart import png

    return png(fit, title, last=CHART_OBSERVATIONS)
