"""What every source is asked, and what it answers."""

import re
import unicodedata
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from pathlib import Path
from typing import ClassVar

import pandas as pd
from pydantic import AfterValidator, PositiveInt

from regimewatch.models.options import Kind, Period
from regimewatch.models.periods import spacing_of
from regimewatch.storage.exports import Export
from regimewatch.storage.observations import StoredSource
from regimewatch.tasks.errors import InputError
from regimewatch.tasks.reader.publication import known_rows
from regimewatch.tasks.settings.base import BaseSettings
from regimewatch.tasks.sources.turns import Turns

TIMEOUT = 20  # seconds that a service may stay silent
RETRY_DELAYS = [2.0, 5.0, 15.0]  # seconds


class Unavailable(InputError):
    """A service failed in a way that may pass, so the request is worth repeating."""


@dataclass(frozen=True)
class Request:
    """One source to fetch, with what is already stored of it."""

    name: str
    source: "Source"
    folder: Path
    as_of: date
    stored: StoredSource | None = None
    exports: Mapping[int, Export] = field(default_factory=dict)
    forgotten: Sequence[str] = ()  # digests of files to pass over
    days: Mapping[str, pd.DataFrame] = field(default_factory=dict)  # fetched before, by definition
    series: Sequence[str] = ()  # the names of those that have values
    turns: Turns = field(default_factory=Turns)
    is_trial: bool = False  # nothing will be stored, so the last weeks are enough


@dataclass(frozen=True)
class NewExport:
    """An export that is yet to be merged."""

    export: Export
    values: pd.DataFrame  # a column for each series
    is_trusted: bool  # merge it even if it disagrees with what is stored


@dataclass(frozen=True)
class Days:
    """Settled days from a service or a query, which are yet to be merged."""

    values: pd.DataFrame  # a column for each series; NaN where the reply had no row
    record: pd.DataFrame  # their rows of `fetched_days`
    absent_is_zero: bool = False  # on the days that the record calls complete


@dataclass(frozen=True)
class Fetched:
    """What a source gave: one series, or exports or days to merge, or only the reasons why not."""

    request: Request
    found: StoredSource | None = None  # what the values were read as
    series: pd.Series | None = None
    new_files: Sequence[NewExport] = ()
    problems: tuple[str, ...] = ()
    notes: tuple[str, ...] = ()
    days: Days | None = None


def identifier(pattern: str, wanted: str) -> AfterValidator:
    """A check for a service's name of a series, which goes into URLs in upper case."""

    def check(text: str) -> str:
        text = unicodedata.normalize("NFKC", text).strip()  # East Asian keyboards type full-width
        if not re.fullmatch(pattern, text, re.ASCII):
            raise ValueError(f"it should be {wanted}.")
        return text.upper()

    return AfterValidator(check)


class Source(BaseSettings):
    """A `[series.X]` table. A service sets `key`, has a field of that name, and can `download`."""

    key: ClassVar[str]
    usual_kind: ClassVar[Kind] = "rate"
    knows_kind: ClassVar[bool] = True  # or it is left to the data
    remote: ClassVar[bool] = True
    business_lag: ClassVar[bool] = False  # a day's value comes out on the next business day
    least_patience: ClassVar[int] = 0  # days without data that are never stale

    kind: Kind | None = None
    stale_after: PositiveInt | None = None

    @property
    def fans_out(self) -> bool:
        """Whether it gives a series for each page."""
        return False

    @property
    def delay(self) -> int:
        """How many days pass before a day's value is final, and so is used."""
        return 0

    @property
    def inputs(self) -> tuple[str, ...]:
        """The sources that it is derived from."""
        return ()

    @property
    def recipe(self) -> str:
        """How it is derived from them. Another recipe starts a new history."""
        return self.key

    def longest_wait(self, period: Period) -> int:
        """Days without data that are never stale."""
        return self.least_patience

    def download(self) -> pd.Series:
        """The whole history, by date. Raises `Unavailable` or `InputError`, with no key or URL."""
        raise NotImplementedError

    def derive(self, inputs: Mapping[str, pd.Series]) -> pd.Series:
        """The whole history, from the stored series of `inputs`."""
        raise NotImplementedError

    def fetch(self, request: Request) -> Fetched:
        """Get what is new, without the database. A derived series waits for its inputs."""
        if self.inputs:
            return Fetched(request)
        history, definition = self.download().sort_index(), self._asked_for()
        stored, period = request.stored, spacing_of(history.index).period
        if stored and stored.definition == definition and stored.period != period:
            raise InputError(f"Got a value for each {period}, not each {stored.period}.")
        return self.published(request, history, definition)

    def gave(self, stored: StoredSource, request: Request) -> bool:
        """Whether what is stored under the request's name is this source's own history."""
        return stored.definition == self._asked_for()

    def _asked_for(self) -> str:
        return f"{self.key} {getattr(self, self.key)}"

    def published(self, request: Request, history: pd.Series, definition: str) -> Fetched:
        """The part of a whole history that was published by the night in hand."""
        found = StoredSource(
            request.name, definition, self.usual_kind, spacing_of(history.index).period
        )
        known = known_rows(history.index, request.as_of, found.period, self.business_lag)
        return Fetched(request, found, history.iloc[:known])
