"""Store what the sources gave."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date

import pandas as pd

from regimewatch.storage import exports, fetched_days, observations
from regimewatch.storage.database import Connection
from regimewatch.storage.observations import StoredSource
from regimewatch.tasks.errors import InputError
from regimewatch.tasks.history.days import merge_days
from regimewatch.tasks.history.fetching import failed
from regimewatch.tasks.history.freshness import Outcome, freshness
from regimewatch.tasks.history.loading import load
from regimewatch.tasks.history.merging import merge, merge_afresh, overlay
from regimewatch.tasks.history.switching import exported_history
from regimewatch.tasks.reader.publication import known_rows
from regimewatch.tasks.sources import in_order
from regimewatch.tasks.sources.base import Fetched, Request, Source


def store(
    db: Connection, all_fetched: Sequence[Fetched], run_id: int, as_of: date
) -> list[Outcome]:
    """Store what was fetched and the series derived from it. Gives each source's outcome."""
    sources = {fetched.request.name: fetched.request.source for fetched in all_fetched}
    stored = {}
    by_name = {fetched.request.name: fetched for fetched in all_fetched}
    for fetched in map(by_name.__getitem__, in_order(sources)):
        if fetched.request.source.inputs:
            fetched = _derive(db, fetched.request, sources)
        stored[fetched.request.name] = store_fetched(db, fetched, run_id)
    return [
        replace(stored[fresh.name], last_date=fresh.last_date, stale=fresh.stale)
        for fresh in freshness(db, sources, as_of)
    ]


def store_fetched(db: Connection, fetched: Fetched, run_id: int | None) -> Outcome:
    """Write one source's values."""
    name, found = fetched.request.name, fetched.found
    outcome = Outcome(name, problems=fetched.problems, notes=fetched.notes)
    if not found or (fetched.series is None and not fetched.new_files and not fetched.days):
        return outcome
    values = before = observations.read(db, name)
    if reread := _read_with_other_options(fetched):
        exports.withdraw(db, reread, "reread")
    if reread or found != fetched.request.stored:
        values, notes = _redefine(db, fetched, found)
        outcome = replace(outcome, notes=(*outcome.notes, *notes))
    if fetched.days:
        earlier = fetched.request.days.get(found.definition, fetched_days.NO_DAYS)
        values = merge_days(fetched.request, values, fetched.days, earlier)
        fetched_days.write(db, found, fetched.days.record)
    elif fetched.series is None:
        values, held = merge(db, name, values, fetched.new_files, run_id)
        outcome = replace(outcome, problems=(*outcome.problems, *held))
    elif fetched.request.source.inputs:
        values = fetched.series.to_frame(name)
    else:  # days can vanish from a service's reply, so it never withdraws one
        dates = values.dropna().index
        known = known_rows(
            dates, fetched.request.as_of, found.period, fetched.request.source.business_lag
        )
        outcome = replace(outcome, notes=_gaps(dates[:known], fetched.series))
        values = overlay(values, fetched.series.to_frame(name))
    return replace(outcome, changed=observations.revise(db, name, before, values, run_id))


def _redefine(
    db: Connection, fetched: Fetched, found: StoredSource
) -> tuple[pd.DataFrame, tuple[str, ...]]:
    """A new definition starts from nothing, and an earlier one gets its history back."""
    request, notes = fetched.request, tuple[str, ...]()
    if request.stored and request.stored.definition in request.days:
        fetched_days.shelve(db, request.stored)
    if not fetched.days:
        observations.define(db, found)
        return merge_afresh(db, request.name), notes
    if found.definition in request.days:
        values = fetched_days.unshelve(db, found)
    else:
        values, notes = exported_history(db, request, found, fetched.days.values)
    observations.define(db, found)
    return values, notes


def _read_with_other_options(fetched: Fetched) -> list[int]:
    """The earlier readings that these replace."""
    again = {
        (a.export.file.digest, a.export.definition): a.export.options for a in fetched.new_files
    }
    return [
        export_id
        for export_id, old in fetched.request.exports.items()
        if again.get((old.file.digest, old.definition), old.options) != old.options
    ]


def _gaps(stored: pd.DatetimeIndex, reply: pd.Series) -> tuple[str, ...]:
    lacking = len(stored.difference(reply.index))
    return (f"The reply lacks {lacking:,} stored dates, which are kept.",) if lacking else ()


def _derive(db: Connection, request: Request, sources: Mapping[str, Source]) -> Fetched:
    source = request.source
    loaded = load(db, {name: sources[name] for name in source.inputs}, request.as_of)
    try:
        if absent := [name for name in source.inputs if name not in loaded]:
            raise InputError(f"It needs {' and '.join(absent)}, of which nothing is stored.")
        history = source.derive({name: loaded[name].series[name] for name in loaded})
    except InputError as error:
        return failed(request, error)
    parts = "; ".join(loaded[name].definition for name in source.inputs)
    return source.published(request, history, f"{source.recipe} of {parts}")
