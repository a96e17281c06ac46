"""Store what the sources delivered."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

import pandas as pd

from regimewatch.storage import exports, observations
from regimewatch.storage.database import Connection
from regimewatch.tasks.errors import InputError
from regimewatch.tasks.observing.fetching import failed
from regimewatch.tasks.observing.freshness import Outcome, freshness
from regimewatch.tasks.observing.loading import load
from regimewatch.tasks.observing.merging import merge, merge_afresh, overlay
from regimewatch.tasks.periods import known_rows
from regimewatch.tasks.sources.base import Delivery, Request, Source


def store(
    db: Connection, deliveries: Sequence[Delivery], run_id: int, as_of: date
) -> list[Outcome]:
    """Store a night's deliveries and the series derived from them. Gives each source's outcome."""
    sources = {delivery.request.name: delivery.request.source for delivery in deliveries}
    stored = {}
    for delivery in sorted(deliveries, key=lambda delivery: bool(delivery.request.source.inputs)):
        if delivery.request.source.inputs:
            delivery = _derive(db, delivery.request, sources)
        stored[delivery.request.name] = store_delivery(db, delivery, run_id)
    return [
        replace(stored[fresh.name], last_date=fresh.last_date, stale=fresh.stale)
        for fresh in freshness(db, sources, as_of)
    ]


def store_delivery(db: Connection, delivery: Delivery, run_id: int | None) -> Outcome:
    """Write one source's values."""
    name, found = delivery.request.name, delivery.found
    outcome = Outcome(name, problems=delivery.problems, notes=delivery.notes)
    if not found or (delivery.series is None and not delivery.arrivals):
        return outcome
    values = before = observations.read(db, name)
    if reread := _read_with_other_options(delivery):
        exports.withdraw(db, reread, "reread")
    if reread or found != delivery.request.stored:
        # A new definition starts from nothing; an earlier one gets its exports back.
        observations.define(db, found)
        values = merge_afresh(db, name)
    if delivery.series is None:
        values, held = merge(db, name, values, delivery.arrivals, run_id)
        outcome = replace(outcome, problems=(*outcome.problems, *held))
    elif delivery.request.source.inputs:
        values = delivery.series.to_frame(name)
    else:  # days can vanish from a service's reply, so it never withdraws one
        dates = values.dropna().index
        known = known_rows(
            dates, delivery.request.as_of, found.period, delivery.request.source.business_lag
        )
        outcome = replace(outcome, notes=_gaps(dates[:known], delivery.series))
        values = overlay(values, delivery.series.to_frame(name))
    return replace(outcome, changed=observations.revise(db, name, before, values, run_id))


def _read_with_other_options(delivery: Delivery) -> list[int]:
    """The earlier readings that the delivery replaces."""
    again = {
        (a.export.file.digest, a.export.definition): a.export.options for a in delivery.arrivals
    }
    return [
        export_id
        for export_id, old in delivery.request.exports.items()
        if again.get((old.file.digest, old.definition), old.options) != old.options
    ]


def _gaps(stored: pd.DatetimeIndex, reply: pd.Series) -> tuple[str, ...]:
    lacking = len(stored.difference(reply.index))
    return (f"The reply lacks {lacking:,} stored dates, which are kept.",) if lacking else ()


def _derive(db: Connection, request: Request, sources: Mapping[str, Source]) -> Delivery:
    source = request.source
    loaded = load(db, {name: sources[name] for name in source.inputs}, request.as_of)
    try:
        if absent := [name for name in source.inputs if name not in loaded]:
            raise InputError(f"It needs {' and '.join(absent)}, of which nothing is stored.")
        history = source.derive({name: loaded[name].series[name] for name in loaded})
    except InputError as error:
        return failed(request, error)
    parts = "; ".join(loaded[name].definition for name in source.inputs)
    return source.deliver(request, history, f"{source.key} of {parts}")
