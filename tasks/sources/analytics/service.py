"""The settings that every traffic service takes, and the little that each has to supply."""

import os
from collections.abc import Mapping
from datetime import date
from typing import ClassVar, Self

from pydantic import PositiveInt, model_validator

from regimewatch.storage.observations import StoredSource
from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader import words
from regimewatch.tasks.reader.dimensions import (
    SplitBy,
    Where,
    definition_of,
    dimensions_of,
    filters_of,
)
from regimewatch.tasks.sources.analytics.client import Client, Refused
from regimewatch.tasks.sources.analytics.queries import Answer, Query
from regimewatch.tasks.sources.base import Fetched, Request, Source
from regimewatch.tasks.sources.secrets import revealed


class Service(Source):
    """A service that counts traffic by day. It sets the class variables, and can `ask`."""

    knows_kind: ClassVar = False
    title: ClassVar[str]
    home: ClassVar[str | None] = None  # its address, unless each user has their own
    # From the common names to its own. The first metric is the default.
    metric_names: ClassVar[Mapping[str, str]]
    dimension_names: ClassVar[Mapping[str, str]] = {}
    usual_delay: ClassVar[int]  # how many days old a day is when it has settled
    patience: ClassVar[int] = 0  # more days for those after the last row, which may only be late
    history: ClassVar[int] = 4400  # days that a first run asks for
    longest_window: ClassVar[int] = 366  # days in one request for a split series
    quota_by_site: ClassVar[bool] = False

    metric: str | tuple[str, ...] | None = None
    split_by: SplitBy = None
    where: Where = None
    since: date | None = None
    settles_after: PositiveInt | None = None

    @model_validator(mode="after")
    def _check_split(self) -> Self:
        filters_of(self.where)
        if len(self._given_metrics()) > 1 and self.split_by:
            raise ValueError("split_by takes one metric. Give each metric a series of its own.")
        if len(set(self.dimensions())) < len(self.dimensions()) or "date" in self.dimensions():
            raise ValueError("split_by names the date, or one dimension twice.")
        return self

    def ask(self, client: Client, query: Query) -> Answer:
        """Every row of a query."""
        raise NotImplementedError

    def log_in(self, client: Client) -> None:
        """Give the client its credentials."""

    def advice(self, refused: Refused) -> str | None:
        """What the user can do about a refusal, if that is known."""
        return None

    def fetch(self, request: Request) -> Fetched:
        from regimewatch.tasks.sources.analytics.collecting import collect

        return collect(self, request)

    @property
    def site(self) -> str:
        """What the settings name: the property, site or article."""
        return str(getattr(self, self.key))

    @property
    def fans_out(self) -> bool:
        return bool(self.dimensions()) or len(self._given_metrics()) > 1

    @property
    def delay(self) -> int:
        return self.settles_after or self.usual_delay

    def address(self) -> str:
        """Where the requests go."""
        variable = f"REGIMEWATCH_{self.key.upper()}_URL"
        if address := os.environ.get(variable, "").strip() or getattr(self, "url", "") or self.home:
            return revealed(address)
        raise InputError(f'Give the address of your {self.title}, as url = "https://...".')

    def defined(self, request: Request) -> StoredSource:
        """What the series measures. With no `metric`, it goes on measuring the same."""
        before = request.stored.file_columns if request.stored else ()
        kept = self.own_metric(before[0]) if len(before) == 1 else None
        metrics = self._given_metrics() or (kept or next(iter(self.metric_names.values())),)
        what = " and ".join(sorted(metrics)) + definition_of(self.split_by, self.where)
        definition = f"{self.key} {self.site}: {what}"
        return StoredSource(request.name, definition, self.usual_kind, "day", metrics)

    def gave(self, stored: StoredSource, request: Request) -> bool:
        return stored.definition == self.defined(request).definition

    def own_metric(self, name: str) -> str | None:
        """The service's name for a metric, from any of its names, or an export's heading."""
        kind = words.metric(name)
        return _own(name, self.metric_names) or (
            None if kind is None else self.metric_names.get(kind.name.lower())
        )

    def dimensions(self) -> tuple[str, ...]:
        """Those of `split_by`, by the service's names."""
        return tuple(_own(n, self.dimension_names) or n for n in dimensions_of(self.split_by))

    def filters(self) -> dict[str, tuple[str, ...]]:
        """Those of `where`, by the service's names."""
        filters = filters_of(self.where).items()
        return {_own(name, self.dimension_names) or name: kept for name, kept in filters}

    def _given_metrics(self) -> tuple[str, ...]:
        given = dimensions_of(self.metric)
        return tuple(dict.fromkeys(_own(name, self.metric_names) or name for name in given))


def _own(name: str, names: Mapping[str, str]) -> str | None:
    known = {words.key(each): own for common, own in names.items() for each in (own, common)}
    return known.get(words.key(name))
