"""One night's decisions, with no I/O. The nightly run and replay both come through here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date as Date

from regimewatch.tasks.alerts.events import Event, Site
from regimewatch.tasks.alerts.inputs import Health, Watched
from regimewatch.tasks.alerts.messages import Message, compose
from regimewatch.tasks.alerts.rule import Rule
from regimewatch.tasks.alerts.state import State, Tracked
from regimewatch.tasks.alerts.tracking import Tracker


def advance(
    state: State,
    as_of: Date,
    watched: Sequence[Watched],
    health: Sequence[Health] = (),
    earlier: int = 0,
) -> list[Message]:
    """Move `state` on by one night, and return the messages to send.

    `earlier` counts the messages that runs for the same date have already raised.
    """
    sites: dict[str, list[Watched]] = defaultdict(list)
    for watch in sorted(watched, key=lambda watch: watch.name):
        if watch.fit.converged:
            sites[watch.site or watch.name].append(watch)
    told: dict[str, list[Tracked]] = defaultdict(list)
    for changes in state.changes.values():
        for change in changes:
            if change.event_id:
                told[change.site].append(change)
    events = [
        event for site, pages in sites.items() for event in _events(state, as_of, pages, told[site])
    ]
    return compose(events, list(_turned(state, health)), as_of, earlier)


def _events(
    state: State, as_of: Date, pages: Sequence[Watched], told: Sequence[Tracked]
) -> Iterator[Event]:
    rules = {page.name: Rule(page) for page in pages}
    recent, withdrawn = [], []
    for rule in rules.values():
        tracker = Tracker(state, rule, as_of)
        in_mind = tracker.in_mind()
        recent += tracker.advance()
        withdrawn += [change for change in in_mind if change.status == "retracted"]
    site = Site(rules, told, as_of)
    # Announcements first: a change that another has replaced within its event needs no follow-up.
    yield from site.announcements(recent)
    yield from site.retractions(withdrawn)


def _turned(state: State, health: Sequence[Health]) -> Iterator[Health]:
    """The sources whose trouble began or ended tonight."""
    for source in health:
        if bool(source.trouble) != (source.name in state.troubles):
            yield source
        if source.trouble:
            state.troubles[source.name] = source.trouble
        else:
            state.troubles.pop(source.name, None)
