"""The result of a query, which is read as a file's table is."""

from dataclasses import replace
from datetime import UTC, date, datetime, timedelta
from hashlib import sha256
from typing import ClassVar, Self

import pandas as pd
from pydantic import PositiveInt, SecretStr, model_validator

from regimewatch.models.options import Period
from regimewatch.storage.fetched_days import NO_DAYS
from regimewatch.storage.observations import StoredSource
from regimewatch.tasks.errors import faults_of
from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.dimensions import SplitBy, Where
from regimewatch.tasks.reader.options import Combine, Omitted, ReadOptions
from regimewatch.tasks.reader.publication import last_days
from regimewatch.tasks.reader.reading import Reading, holds_counts
from regimewatch.tasks.sources.analytics import settling
from regimewatch.tasks.sources.base import Days, Fetched, Request, Source
from regimewatch.tasks.sources.databases import SINCE, run_query
from regimewatch.tasks.sources.exports import as_stored
from regimewatch.tasks.sources.secrets import revealed

_OPTIONS = {"column", "columns", "split_by", "where", "date_column", "combine", "omitted", "period"}
_LONGEST_SILENCE = 35  # days. A table whose rows ended longer ago is stale, and not at zero


class SqlSource(Source):
    """A query, with the options for reading its result."""

    key: ClassVar = "sql"
    knows_kind: ClassVar = False

    sql: SecretStr
    query: str
    column: str | tuple[str, ...] | None = None
    columns: str | tuple[str, ...] | None = None
    split_by: SplitBy = None
    where: Where = None
    date_column: str | None = None
    combine: Combine | None = None
    omitted: Omitted | None = None
    period: Period | None = None
    since: date | None = None
    settles_after: PositiveInt = 1

    @model_validator(mode="after")
    def _check_options(self) -> Self:
        self._options()
        if self.since and not SINCE.search(self.query):
            raise ValueError("since is the first value of :since, which the query does not use.")
        return self

    def _options(self) -> ReadOptions:
        return ReadOptions(decimal=".", **{name: getattr(self, name) for name in _OPTIONS})

    @property
    def fans_out(self) -> bool:
        return bool(self.split_by or self.columns)

    @property
    def delay(self) -> int:
        return self.settles_after

    def fetch(self, request: Request) -> Fetched:
        definition = self._definition()
        found = (
            request.stored if request.stored and request.stored.definition == definition else None
        )
        record = request.days.get(definition, NO_DAYS)
        # Databases mostly count days in UTC, where yesterday may not be over yet.
        settled = min(request.as_of, datetime.now(UTC).date()) - timedelta(self.delay)
        first = self.since or date(request.as_of.year - 2, 1, 1)
        if request.is_trial:
            first = (settled - timedelta(65)).replace(day=1)
        elif found and found.period == "day":
            first = settling.first_to_ask(record, first, settled)
        reading = self._read(request, first, found)
        found = found or _first_use(request.name, definition, reading)
        are_zero = (self.omitted or _usually(reading)) == "zero"
        reading = replace(reading, omitted="zero" if are_zero else "missing")
        if found.period == "day" and are_zero:
            values = as_stored(reading.values, request, found)
            start = first if SINCE.search(self.query) else values.index[0].date()
            days = _with_zeros(values, reading, record, start, settled)
        else:
            values = as_stored(reading.filled(), request, found)
            days = _as_given(values[last_days(values.index, found.period) <= pd.Timestamp(settled)])
        if days.values.isna().all(axis=None):
            return Fetched(request, notes=(f"No {found.period} has settled yet.",))
        notes = () if found == request.stored else _notes(reading, self.omitted)
        return Fetched(request, found, notes=notes, days=days)

    def gave(self, stored: StoredSource, request: Request) -> bool:
        return stored.definition == self._definition()

    def _definition(self) -> str:
        """The URL is no part of it: it holds a password, and databases move."""
        options = self.model_dump_json(include=_OPTIONS, exclude_none=True)
        return f"sql {sha256((' '.join(self.query.split()) + options).encode()).hexdigest()[:12]}"

    def _read(self, request: Request, since: date, found: StoredSource | None) -> Reading:
        from regimewatch.tasks.reader.read import read_grid

        grid = run_query(revealed(self.sql.get_secret_value()), request.folder, self.query, since)
        options = self._options()
        if found:  # a few new rows may not show what the whole history did
            options = replace(options, period=found.period, column=found.file_columns or None)
        with faults_of("The query's result"):
            return read_grid(grid, options)


def _first_use(name: str, definition: str, reading: Reading) -> StoredSource:
    return StoredSource(name, definition, "rate", reading.period or "day", reading.column)


def _usually(reading: Reading) -> Omitted:
    """GROUP BY gives no row for a day on which there was nothing to count."""
    names = reading.column or reading.values.columns
    is_count = holds_counts(reading.values) and not any(map(words.is_rate, names))
    return "zero" if is_count else "missing"


def _notes(reading: Reading, given: Omitted | None) -> tuple[str, ...]:
    other = "missing" if reading.omitted == "zero" else "zero"
    note = f'Dates without a row count as {reading.omitted}; omitted = "{other}" changes that.'
    return (*(each for each in reading.notes if "omitted =" not in each), *[note] * (not given))


def _as_given(values: pd.DataFrame) -> Days:
    totals = values.sum(axis=1, min_count=1).dropna()
    return Days(values, pd.DataFrame({"total": totals, "tries_left": 0, "is_complete": True}))


def _with_zeros(
    values: pd.DataFrame, reading: Reading, record: pd.DataFrame, start: date, settled: date
) -> Days:
    """The last days are judged as a service's are. Of older ones, only the rows count."""
    totals = values.sum(axis=1, min_count=1).dropna()
    if (settled - totals.index[-1].date()).days > _LONGEST_SILENCE:
        settled = totals.index[-1].date()
    span = settling.days_from(settling.first_to_ask(record, start, settled), settled)
    nulls = values.index[:0] if reading.blank is None else values.index[reading.blank.any(axis=1)]
    days = settling.settle("The database", record, totals, span, ~span.isin(nulls))
    older = _as_given(values[values.index < span[0]] if len(span) else values[:0]).record
    older.loc[older.index.isin(nulls), "is_complete"] = False
    values = values.reindex(older.index.union(span))
    values.loc[span[days["total"].eq(0) & ~span.isin(totals.index)]] = 0.0
    return Days(
        values, pd.concat([older, settling.with_earlier(days, record)]), absent_is_zero=True
    )
