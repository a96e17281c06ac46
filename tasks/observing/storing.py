"""Store what the sources delivered."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from itertools import zip_longest
from shlex import quote

from regimewatch.storage import exports, merging, observations
from regimewatch.storage.database import Connection
from regimewatch.tasks.errors import InputError
from regimewatch.tasks.observing.fetching import failed
from regimewatch.tasks.observing.freshness import Outcome, freshness
from regimewatch.tasks.observing.loading import load
from regimewatch.tasks.sources.base import Delivery

__all__ = ["Outcome", "Stored", "store", "store_deliveries"]


@dataclass
class Stored:
    """What storing did, by source."""

    changed: Counter[str]
    held: defaultdict[str, list[str]]


def store(
    db: Connection, deliveries: Sequence[Delivery], run_id: int, as_of: date
) -> list[Outcome]:
    """Store a night's deliveries and the series derived from them. Gives each source's outcome."""
    fetched = [_noting_gaps(db, d) for d in deliveries if not d.request.source.inputs]
    first = store_deliveries(db, fetched, run_id)
    derived = [_derive(db, d, deliveries) for d in deliveries if d.request.source.inputs]
    changed = first.changed + store_deliveries(db, derived, run_id).changed
    by_name = {delivery.request.name: delivery for delivery in (*fetched, *derived)}
    return [
        replace(
            outcome,
            problems=(*by_name[outcome.name].problems, *first.held[outcome.name]),
            notes=by_name[outcome.name].notes,
            changed=changed[outcome.name],
        )
        for outcome in freshness(db, {d.request.name: d.request.source for d in deliveries}, as_of)
    ]


def store_deliveries(db: Connection, deliveries: Sequence[Delivery], run_id: int | None) -> Stored:
    """Write the values. A source that was redefined starts afresh."""
    redefined = [
        d.found
        for d in deliveries
        if d.found and d.found != d.request.stored and (d.exports or d.series is not None)
    ]
    observations.define(db, redefined, run_id)
    changed = _withdraw_outdated(db, deliveries, {found.source for found in redefined}, run_id)
    series = {d.request.name: d.series for d in deliveries if d.series is not None}
    changed += observations.write(db, series, run_id)
    held = defaultdict(list)
    # Each export is compared with those that end before it, whatever the files are called.
    queues = [sorted(d.exports, key=_oldest_first) for d in deliveries]
    for turn in zip_longest(*queues):
        merged, disagreements = merging.merge(db, list(filter(None, turn)), run_id)
        changed += merged
        for disagreement in disagreements:
            held[disagreement.export.source].append(_explain(disagreement))
    return Stored(changed, held)


def _oldest_first(export: exports.Export) -> tuple[object, ...]:
    return export.reach, export.tiebreak, export.values.index[0], export.file.digest


def _withdraw_outdated(
    db: Connection, deliveries: Sequence[Delivery], redefined: set[str], run_id: int | None
) -> Counter[str]:
    """Take out the earlier readings of files that were read again with other options."""
    outdated, affected = [], []
    for delivery in deliveries:
        again = {(e.file.digest, e.definition): e.options for e in delivery.exports}
        reread = [
            known.export_id
            for known in delivery.request.exports
            if again.get((known.file.digest, known.definition or ""), known.options)
            != known.options
        ]
        outdated += reread
        # Going back to an earlier definition brings back its exports, deleted ones too.
        if reread or (delivery.request.name in redefined and delivery.request.exports):
            affected.append(delivery.request.name)
    if outdated:
        exports.set_status(db, outdated, "reread")
    return merging.rebuild(db, affected, run_id)


def _explain(held: merging.Disagreement) -> str:
    path = held.export.file.path
    return (
        f"{path} is held back: from {held.first} to {held.last} it differs from the stored values "
        f"by {held.difference:.0%} (mean {held.mean:,.6g} against {held.stored_mean:,.6g}). It may "
        f"be another site, filter or metric. If it is right, run `regimewatch accept "
        f"{quote(path)}`. If not, delete it."
    )


def _noting_gaps(db: Connection, delivery: Delivery) -> Delivery:
    """Say so if a service's reply lacks dates that are stored."""
    if delivery.series is None or delivery.found != delivery.request.stored:
        return delivery
    name = delivery.request.name
    stored = load(db, {name: delivery.request.source}, delivery.request.as_of).get(name)
    lacking = len(stored.series[name].index.difference(delivery.series.index)) if stored else 0
    if not lacking:
        return delivery
    return replace(delivery, notes=(f"The reply lacks {lacking:,} stored dates, which are kept.",))


def _derive(db: Connection, delivery: Delivery, others: Sequence[Delivery]) -> Delivery:
    request, source = delivery.request, delivery.request.source
    parts = {d.request.name: d.request.source for d in others if d.request.name in source.inputs}
    loaded = load(db, parts, request.as_of)
    try:
        if absent := [name for name in parts if name not in loaded]:
            raise InputError(f"It needs {' and '.join(absent)}, of which nothing is stored.")
        derived = source.deliver(request, source.derive({n: loaded[n].series[n] for n in parts}))
    except InputError as error:
        return failed(request, error)
    # Unlike a service's, a derived value that has gone was withdrawn on purpose: NaN says so.
    for _, stored in observations.read(db, [request.name]):
        derived = replace(derived, series=stored.align(derived.series)[1])
    return derived
