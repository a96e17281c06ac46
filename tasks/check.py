"""Find what a night would stumble on, with no network and no writes."""

from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from regimewatch.tasks.config import Settings
from regimewatch.tasks.delivery import outgoing, sending
from regimewatch.tasks.errors import SettingsError
from regimewatch.tasks.history.fetching import fetch
from regimewatch.tasks.present.wording import count
from regimewatch.tasks.sources.base import Request


class Finding(NamedTuple):
    """A sentence about one part of the settings."""

    subject: str
    text: str
    is_problem: bool = False


def check_files(settings: Settings, folder: Path) -> Iterator[Finding]:
    """Read every series' files as a first night would."""
    for name, source in settings.series.items():
        if source.remote:
            continue
        read = fetch(Request(name, source, folder, settings.schedule.today()))
        if dates := [export.values.index for export in read.new_files]:
            first, last = min(d[0] for d in dates), max(d[-1] for d in dates)
            files = count(len(dates), "file")
            yield Finding(name, f"{files}, from {first:%Y-%m-%d} to {last:%Y-%m-%d}.")
        yield from (Finding(name, note) for note in read.notes)
        yield from (Finding(name, problem, is_problem=True) for problem in read.problems)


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
