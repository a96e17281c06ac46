"""One night at a service: the daily totals first, then the parts of the days that are new."""

from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime, timedelta
from functools import partial
from zoneinfo import ZoneInfo

import pandas as pd

from regimewatch.storage.fetched_days import NO_DAYS
from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader import limits, words
from regimewatch.tasks.reader.dimensions import dimensions_of
from regimewatch.tasks.sources.analytics import parts, settling
from regimewatch.tasks.sources.analytics.client import Client, Refused
from regimewatch.tasks.sources.analytics.queries import Answer, Query, Unsampled
from regimewatch.tasks.sources.analytics.service import Service
from regimewatch.tasks.sources.base import Days, Fetched, Request, Unavailable

_SPLIT_HISTORY = 760  # days: enough to see each season twice
_TRIAL_HISTORY = 35


def collect(service: Service, request: Request) -> Fetched:
    """The days that have settled since the last night, and any that the backfill still owes."""
    address = service.address()
    turn = request.turns.at(service.key, address, service.site if service.quota_by_site else "")
    client = Client(service.title, address, turn)
    with client.session:
        service.log_in(client)
        ask = Unsampled(partial(_ask, service, client))
        try:
            fetched = _collect(service, request, ask)
        except Unavailable as error:  # the client has retried as often as the quotas allow
            raise InputError(str(error)) from None
    if ask.sampled_days:
        note = f"{service.title} has only sampled figures for some days, which are left out."
        return replace(fetched, notes=(*fetched.notes, note))
    return fetched


def _ask(service: Service, client: Client, query: Query) -> Answer:
    try:
        answer = service.ask(client, query)
    except Refused as refused:
        status = f" (HTTP {refused.status})" if refused.status >= 400 else ""
        plain = f"{service.title} refused the request{status}. {refused.said}".strip()
        raise InputError(service.advice(refused) or plain) from None
    except InputError:
        raise
    except (ValueError, TypeError, LookupError, AttributeError):
        raise Unavailable(f"{service.title}'s reply was not the report asked for.") from None
    return replace(answer, rows=answer.rows[answer.knows(answer.rows["date"])])


def _collect(service: Service, request: Request, ask: Unsampled) -> Fetched:
    found = service.defined(request)
    record, metrics = request.days.get(found.definition, NO_DAYS), found.file_columns
    latest = request.as_of - timedelta(service.delay)
    first = settling.first_to_ask(record, _since(service, request), latest)
    if first > latest:
        return Fetched(request, notes=("No day has settled yet.",))
    query = Query(first, request.as_of, metrics, (), service.filters())
    answer = ask(query)
    values = answer.rows.groupby("date")[list(metrics)].sum(min_count=1).dropna(how="all")
    totals = values.sum(axis=1)
    span = settling.days_from(first, _last_settled(service, answer, totals, request.as_of))
    if totals.empty and ask.sampled_days:
        return Fetched(request)
    if answer.withholds and settling.has_shrunk(record, totals):
        note = (
            f"{service.title} withholds part of the traffic that it gave before, so none is taken."
        )
        return Fetched(request, notes=(note,))
    may_be_zero = answer.knows(span) & (not answer.withholds)
    days = settling.settle(service.title, record, totals, span, may_be_zero)
    if days["total"].isna().all():
        if totals.empty:
            raise InputError(_nothing(service, first))
        return Fetched(request, notes=("No day has settled yet.",))

    values = values.reindex(span)
    counts = [metric for metric in metrics if not _is_rate(metric)]
    values.loc[days["total"] == 0, counts] = 0.0
    names = [f"{request.name}/{metric}" for metric in metrics]
    values.columns = names if len(metrics) > 1 else [request.name]
    fetched = Fetched(request, found, notes=_doubts(service, days))
    if not service.dimensions():
        return replace(fetched, days=Days(values, settling.with_earlier(days, record)))
    split = replace(query, dimensions=service.dimensions())
    return _with_parts(service, fetched, ask, split, Days(values, days, bool(counts)), record)


def _with_parts(
    service: Service,
    fetched: Fetched,
    ask: Callable[[Query], Answer],
    query: Query,
    totals: Days,
    record: pd.DataFrame,
) -> Fetched:
    """Ask for the parts of each day whose total is new. What came before a failure is kept."""
    name, days, known = fetched.request.name, totals.record, record.reindex(totals.record.index)
    is_new = days["total"].ne(known["total"])
    is_due = (days["total"] != 0) & days["total"].notna() & (is_new | (known["tries_left"] > 0))
    tries_left = days["tries_left"].mask(is_due, known["tries_left"].mask(is_new, settling.TRIES))
    owed, tables = days.index[is_due], []
    days = days.assign(tries_left=tries_left)[is_due | is_new]
    names = set(fetched.request.series if fetched.found == fetched.request.stored else ())
    try:
        for window, answer in parts.windows(ask, query, owed, service.longest_window):
            table = parts.side_by_side(answer.rows, window, name, dimensions_of(service.split_by))
            _check_size(names := names.union(table.columns))
            is_whole, is_lacking = parts.judge(answer, table, days["total"][window])
            days.loc[window, "is_complete"] = is_whole
            days.loc[window, "tries_left"] = (days["tries_left"] - 1).where(is_lacking, 0)
            tables.append(table)
            owed = owed[: -len(window)]
    except InputError as error:
        if not tables:
            raise
        left = f"The days before {tables[-1].index[0].date()} are left for the next run."
        fetched = replace(fetched, problems=(f"{error} {left}",))
        days.loc[owed, "is_complete"] = False
    values = totals.values.loc[days.index.difference(owed)]
    if tables:
        values = values.join(pd.concat(tables))
    if lacking := int((~days["is_complete"] & days["total"].notna()).drop(owed).sum()):
        note = f"{service.title} withheld rows on {lacking:,} of the days, so a part that has none"
        fetched = replace(fetched, notes=(*fetched.notes, f"{note} is missing there, not zero."))
    days = settling.with_earlier(days, record)
    return replace(fetched, days=Days(values, days, totals.absent_is_zero))


def _since(service: Service, request: Request) -> date:
    if request.is_trial:
        return request.as_of - timedelta(_TRIAL_HISTORY + service.delay)
    days = min(service.history, _SPLIT_HISTORY) if service.dimensions() else service.history
    return service.since or request.as_of - timedelta(days)


def _last_settled(service: Service, answer: Answer, totals: pd.Series, as_of: date) -> date:
    there = datetime.now(ZoneInfo(answer.zone or "Etc/GMT+12")).date()
    # In an unknown zone, all that is sure is which days are over everywhere.
    wait = service.delay if answer.zone else 1
    settled = min(as_of - timedelta(service.delay), there - timedelta(wait))
    if answer.first_unfinished:
        return min(settled, answer.first_unfinished - timedelta(1))
    return settling.last_settled(totals, settled, service.patience)


def _is_rate(metric: str) -> bool:
    """Whether a day without traffic has no value, as against a value of 0."""
    return words.is_rate(metric) or not {"depth", "on"}.isdisjoint(words.tokens(metric))


def _nothing(service: Service, first: date) -> str:
    also = ", and the values in `where`" if service.where else ""
    return f"{service.title} has nothing on {service.site} since {first}. Check the name{also}."


def _doubts(service: Service, days: pd.DataFrame) -> tuple[str, ...]:
    unheard = days["total"].isna() & (days["tries_left"] > 0)
    if not unheard.any():
        return ()
    return (
        f"{service.title} may have withheld rows, so {unheard.sum():,} of the days are missing, "
        "not zero.",
    )


def _check_size(names: set[str]) -> None:
    if len(names) > limits.MAX_SERIES:
        raise InputError(
            f"There are more than the limit of {limits.MAX_SERIES:,} series. Keep fewer with "
            "`where` or `since`, or split by something coarser."
        )
