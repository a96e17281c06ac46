"""One night's decisions, with no I/O. The nightly run and replay both come through here."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date as Date

from regimewatch.models.fit import Fit
from regimewatch.tasks.incidents.events import Event
from regimewatch.tasks.incidents.health import Health
from regimewatch.tasks.incidents.lives import Lives, Turns, abandon
from regimewatch.tasks.incidents.rule import Rule
from regimewatch.tasks.incidents.split_sites import SplitSite
from regimewatch.tasks.incidents.state import State, Tracked
from regimewatch.tasks.incidents.tracking import Tracker
from regimewatch.tasks.incidents.wide_tables import WideSite
from regimewatch.tasks.prepare.watches import Result


def advance(
    state: State,
    as_of: Date,
    results: Sequence[Result],
    health: Sequence[Health] = (),
    ends_whole: bool = True,
) -> list[Event | Health]:
    """Move `state` on by one night, and return its news.

    Unless the data `ends_whole`, its last observation may be of an unfinished period.
    """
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
        replace(event, watches={page.watch.name: page.watch for page in pages})
        for site, pages in sites.items()
        for event in _events(state, as_of, pages, told[site], ends_whole)
    ]
    return [*_turned(state, health), *events]


def _events(
    state: State, as_of: Date, pages: Sequence[Rule], told: Sequence[Tracked], ends_whole: bool
) -> Iterator[Event]:
    rules = {page.watch.name: page for page in pages}
    recent: list[Tracked] = []
    lives, turns = {}, Turns()
    for name, rule in rules.items():
        tracker = Tracker(state, rule, as_of)
        in_mind = tracker.in_mind()
        found = tracker.advance()
        turns.withdrawn += [change for change in in_mind if change.status == "retracted"]
        if rule.course:
            lives[name] = Lives(tracker, rule.course, ends_whole)
            lives[name].follow(turns)
            found = lives[name].candidates(found)
        elif tracker.baseline:
            abandon(tracker.known)
        recent += found
    split = pages[0].watch.split
    known = rules, told, as_of, state.causes
    site = SplitSite(*known, split) if split else WideSite(*known)
    yield from site.recoveries(turns.ended, turns.eased)
    # Announcements first: a change that another has replaced within its event needs no follow-up.
    announced = list(site.announcements(recent))
    for change in recent:
        if change.watch in lives and change.status == "confirmed" and not change.incident_id:
            lives[change.watch].open(change)
    yield from map(site.with_background, announced)
    yield from site.retractions(turns.withdrawn)


def _turned(state: State, health: Sequence[Health]) -> Iterator[Health]:
    """The sources whose trouble began or ended tonight."""
    for source in health:
        if bool(source.trouble) != (source.name in state.troubles):
            yield source
        if source.trouble:
            state.troubles[source.name] = source.trouble
        else:
            state.troubles.pop(source.name, None)
