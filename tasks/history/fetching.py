"""Fetch each source apart from the database, so that it can be retried and can fail alone."""

from collections.abc import Mapping
from datetime import date
from pathlib import Path

from regimewatch.storage import fetched_days
from regimewatch.storage.database import Connection
from regimewatch.storage.exports import forgotten, read_before
from regimewatch.storage.observations import stored_sources
from regimewatch.tasks.errors import InputError
from regimewatch.tasks.sources import base
from regimewatch.tasks.sources.base import Fetched, Request, Source, Unavailable
from regimewatch.tasks.sources.turns import Turns

RETRY_DELAYS = base.RETRY_DELAYS


def plan(db: Connection, sources: Mapping[str, Source], folder: Path, as_of: date) -> list[Request]:
    """A request for each source."""
    stored, exports, ignored = stored_sources(db), read_before(db), forgotten(db)
    days, turns = fetched_days.read_all(db), Turns()
    series = fetched_days.series_with_values(db) if days else {}
    return [
        Request(
            *(name, source, folder, as_of, stored.get(name), exports[name], ignored.get(name, ())),
            days=days[name],
            series=series.get(name, ()),
            turns=turns,
        )
        for name, source in sources.items()
    ]


def fetch(request: Request) -> Fetched:
    """Fetch one source. Only a failure that is worth a retry is raised, as `Unavailable`."""
    try:
        return request.source.fetch(request)
    except Unavailable:
        raise
    except Exception as error:  # even a fault in one source must not cost the others their night
        return failed(request, error)


def failed(request: Request, error: BaseException) -> Fetched:
    """The answer of a source that gave nothing."""
    # Only our own messages are known to hold no key or URL.
    cause = str(error) if isinstance(error, InputError) else f"Unexpected {type(error).__name__}."
    if request.stored:
        cause += " The stored values are used."
    return Fetched(request, problems=(cause,))
