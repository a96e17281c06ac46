"""One night's decisions, with no I/O. The nightly run and replay both come through here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from datetime import date as Date

from regimewatch.models.fit import Fit
from regimewatch.tasks.incidents.events import Event, Site
from regimewatch.tasks.incidents.health import Health
from regimewatch.tasks.incidents.rule import Rule
from regimewatch.tasks.incidents.state import State, Tracked
from regimewatch.tasks.incidents.tracking import Tracker
from regimewatch.tasks.prepare.watches import Result


def advance(
    state: State, as_of: Date, results: Sequence[Result], health: Sequence[Health] = ()
) -> list[Event | Health]:
    """Move `state` on by one night, and return its news."""
    sites: dict[str, list[Rule]] = defaultdict(list)
    for watch, fit, fingerprint in sorted(results, key=lambda result: result.watch.name):
        if isinstance(fit, Fit) and fit.converged:
            sites[watch.site or watch.name].append(Rule(watch, fit, fingerprint))
    told: dict[str, list[Tracked]] = defaultdict(list)
    for changes in state.changes.values():
        for change in changes:
            if change.event_id:
                told[change.site].append(change)
    events = [
        event for site, pages in sites.items() for event in _events(state, as_of, pages, told[site])
    ]
    return [*_turned(state, health), *events]


def _events(
    state: State, as_of: Date, pages: Sequence[Rule], told: Sequence[Tracked]
) -> Iterator[Event]:
    rules = {page.watch.name: page for page in pages}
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
