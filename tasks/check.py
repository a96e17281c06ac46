"""Find what a night would stumble on, with no writes, and no network unless asked."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from regimewatch.tasks.config import Settings
from regimewatch.tasks.delivery import outgoing, sending
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.history.fetching import failed, fetch
from regimewatch.tasks.present.wording import count
from regimewatch.tasks.sources.base import Fetched, Request, Unavailable
from regimewatch.tasks.sources.turns import Turns


class Finding(NamedTuple):
    """A sentence about one part of the settings."""

    subject: str
    text: str
    is_problem: bool = False


def check_sources(settings: Settings, folder: Path, *, online: bool) -> Iterator[Finding]:
    """Read every series' files as a first night would, and if `online`, try each service."""
    today, turns = settings.schedule.today(), Turns()
    for name, source in settings.series.items():
        if source.remote and not online:
            continue
        request = Request(name, source, folder, today, turns=turns, is_trial=True)
        try:
            fetched = fetch(request)
        except Unavailable as error:
            fetched = failed(request, error)
        if found := _what_came(fetched):
            yield Finding(name, found)
        yield from (Finding(name, note) for note in fetched.notes)
        yield from (Finding(name, problem, is_problem=True) for problem in fetched.problems)
    if not online and any(source.remote for source in settings.series.values()):
        yield Finding("series", "No service was asked. To try each one, add --online.")


def _what_came(fetched: Fetched) -> str | None:
    if dates := [export.values.index for export in fetched.new_files]:
        first, last = min(d[0] for d in dates), max(d[-1] for d in dates)
        return f"{count(len(dates), 'file')}, from {first:%Y-%m-%d} to {last:%Y-%m-%d}."
    values = fetched.days.values if fetched.days else fetched.series
    if values is None or (values := values.dropna(how="all")).empty:
        return None
    parts = len(values.columns.difference([fetched.request.name])) if fetched.days else 0
    what = f"{parts:,} series" if parts else "values"
    return f"It answered, with {what} up to {values.index[-1]:%Y-%m-%d}."


def check_urls(settings: Settings) -> Iterator[Finding]:
    """Check that each URL's variables are set, and that Apprise knows each destination."""
    for name, destination in settings.alerts.items():
        if cause := sending.problem(destination):
            yield Finding(f"alerts.{name}", f"{cause}.", is_problem=True)
    if not settings.alerts:
        yield Finding("alerts", "There is no destination, so alerts are only printed.")
    if settings.heartbeat:
        try:
            outgoing.reveal(settings.heartbeat)
        except SettingsError as error:
            yield Finding("heartbeat", f"{error}.", is_problem=True)
